//! Names match whatever their case and spacing, and a miss suggests the nearest ones.

use std::fmt;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

/// The most characters in any name or tag.
pub const MAX_NAME_CHARS: usize = 100;

/// The likeness, from 0 to 1, from which one name may be a misspelling of another.
const NEAR: f64 = 0.6;
/// The least likeness of a name that holds the wanted text as a part.
const LIKENESS_OF_A_PART: f64 = 0.7;
const MAX_SUGGESTIONS: usize = 3;
/// A shorter text is one slip away from the start of too many names.
const LEAST_LETTERS_WITH_A_SLIP: usize = 4;

/// The form in which two spellings of one name are equal.
pub fn fold(name: &str) -> String {
    if name.bytes().all(|byte| byte.is_ascii_graphic()) {
        return name.to_ascii_lowercase();
    }
    name.nfkc().filter(|letter| !letter.is_whitespace()).flat_map(char::to_lowercase).collect()
}

/// Trims a name that a user gave, or says why it cannot be one.
pub fn clean(name: &str) -> Result<&str, String> {
    if (1..=MAX_NAME_CHARS).contains(&name.len()) && name.bytes().all(|byte| byte.is_ascii_graphic()) {
        return Ok(name);
    }
    let name = name.trim();
    if name.is_empty() {
        Err("must not be blank".into())
    } else if name.chars().count() > MAX_NAME_CHARS {
        Err(format!("must have at most {MAX_NAME_CHARS} characters"))
    } else if name.chars().any(char::is_control) {
        Err("must not hold line breaks or other control characters".into())
    } else {
        Ok(name)
    }
}

/// Quotes a user's text for a message, escaped and cut to the length of a name.
pub fn quote(text: &str) -> String {
    let shown: String = text.chars().take(MAX_NAME_CHARS).collect();
    let cut = if shown.len() < text.len() { "…" } else { "" };
    format!("{shown:?}{cut}")
}

/// `1 catch`, `2 catches`.
pub fn counted(count: usize, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}

/// Joins words as a sentence would: "a, b or c".
pub fn list<S: AsRef<str>>(words: impl IntoIterator<Item = S>, conjunction: &str) -> String {
    let words: Vec<S> = words.into_iter().collect();
    let words: Vec<&str> = words.iter().map(AsRef::as_ref).collect();
    match words.split_last() {
        None => String::new(),
        Some((last, [])) => (*last).to_owned(),
        Some((last, rest)) => format!("{} {conjunction} {last}", rest.join(", ")),
    }
}

/// Makes a sentence of a clause. Its first word is capitalised only if that cannot be a user's name for something.
pub fn sentence(clause: &str) -> String {
    const OPENERS: &str = "a an another at both cannot every expected in it line lines no one only parents \
                           plans revision the there these this until you your";
    let mut sentence = clause.to_owned();
    if let Some((first, rest)) = clause.split_once(' ')
        // What "must" be so is a field, as in "plus must be from 0 to 99".
        && (OPENERS.split(' ').any(|opener| opener == first)
            || rest.starts_with("must ") && first.bytes().all(|byte| byte.is_ascii_lowercase()))
        && let Some(initial) = sentence.get_mut(..1)
    {
        initial.make_ascii_uppercase();
    }
    let is_closed = clause.is_empty() || clause.ends_with(['.', '?', '!']) || clause.contains('\n');
    sentence + if is_closed { "" } else { "." }
}

/// The items whose name holds `text`: exact matches first, then those that start with it. If there
/// are none, those whose name, or else its start, is spelled nearly like it.
pub fn search<'a, T: Copy>(text: &str, items: impl Iterator<Item = (&'a str, T)>) -> Vec<T> {
    let wanted = fold(&text.chars().take(2 * MAX_NAME_CHARS).collect::<String>());
    let items: Vec<(String, T)> = items.map(|(name, item)| (fold(name), item)).collect();
    let mut found: Vec<&(String, T)> = items.iter().filter(|(name, _)| name.contains(&wanted)).collect();
    found.sort_by_key(|(name, _)| (*name != wanted, !name.starts_with(&wanted)));
    if found.is_empty() {
        found = items.iter().filter(|(name, _)| likeness(&wanted, name) >= NEAR).collect();
        found.sort_by(|(left, _), (right, _)| likeness(&wanted, right).total_cmp(&likeness(&wanted, left)));
    }
    if found.is_empty() {
        found = items.iter().filter(|(name, _)| starts_nearly_with(name, &wanted)).collect();
    }
    found.into_iter().map(|(_, item)| *item).collect()
}

/// Whether the start of a name is one slip away from what has been typed so far.
fn starts_nearly_with(name: &str, typed: &str) -> bool {
    let length = typed.chars().count();
    let start = |length: usize| String::from_iter(name.chars().take(length));
    (LEAST_LETTERS_WITH_A_SLIP..=name.len() + 1).contains(&length)
        && (length - 1..=length + 1).any(|length| strsim::osa_distance(&start(length), typed) <= 1)
}

/// A name that matches nothing, with the known names nearest to it.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub struct UnknownName {
    kind: String,
    /// As it was given, but no longer than shows that it is too long.
    pub name: String,
    pub nearest: Vec<String>,
}

impl UnknownName {
    pub fn new<'a>(kind: &str, name: &str, known: impl Iterator<Item = &'a str>) -> Self {
        let wanted = fold(&name.chars().take(MAX_NAME_CHARS).collect::<String>());
        let mut scored: Vec<(f64, &str)> = known
            .map(|candidate| (likeness(&wanted, &fold(candidate)), candidate))
            .filter(|(score, _)| *score >= NEAR)
            .collect();
        scored.sort_by(|(left_score, left), (right_score, right)| {
            right_score.total_cmp(left_score).then(left.cmp(right))
        });
        let nearest = scored.into_iter().take(MAX_SUGGESTIONS).map(|(_, candidate)| candidate.to_owned());
        Self {
            kind: kind.into(),
            name: name.chars().take(MAX_NAME_CHARS + 1).collect(),
            nearest: nearest.collect(),
        }
    }

    pub fn without_suggestions(&self) -> String {
        format!("there is no {} named {}", self.kind, quote(&self.name))
    }
}

fn likeness(wanted: &str, candidate: &str) -> f64 {
    // The distance is slow to work out, and names cannot be near if one is more than twice as long.
    let [wanted_length, length] = [wanted, candidate].map(|text| text.chars().count());
    let may_be_near = 2 * wanted_length.min(length) >= wanted_length.max(length);
    let spelling = if may_be_near { strsim::normalized_damerau_levenshtein(wanted, candidate) } else { 0.0 };
    let is_part = wanted.len() >= 3 && candidate.contains(wanted);
    if is_part { spelling.max(LIKENESS_OF_A_PART) } else { spelling }
}

impl fmt::Display for UnknownName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.without_suggestions())?;
        if !self.nearest.is_empty() {
            write!(f, "; did you mean {}?", list(&self.nearest, "or"))?;
        }
        Ok(())
    }
}

/// Finds things of one kind by name.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct NameIndex<T> {
    kind: String,
    /// By their folded names. It keeps its order, so that a rulebook always serialises alike.
    by_key: IndexMap<String, Named<T>, foldhash::fast::RandomState>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct Named<T> {
    name: String,
    value: T,
}

impl<T: Copy> NameIndex<T> {
    pub fn new(kind: &str) -> Self {
        Self { kind: kind.into(), by_key: IndexMap::default() }
    }

    pub fn kind(&self) -> &str {
        &self.kind
    }

    /// Returns false, and keeps the earlier entry, if the name is taken.
    pub fn insert(&mut self, name: &str, value: T) -> bool {
        let before = self.by_key.len();
        self.by_key.entry(fold(name)).or_insert_with(|| Named { name: name.to_owned(), value });
        self.by_key.len() > before
    }

    pub fn remove(&mut self, name: &str) {
        self.by_key.swap_remove(&fold(name));
    }

    pub fn get(&self, name: &str) -> Option<T> {
        self.by_key.get(&fold(name)).map(|entry| entry.value)
    }

    pub fn find(&self, name: &str) -> Result<T, UnknownName> {
        let known = self.by_key.values().map(|entry| entry.name.as_str());
        self.get(name).ok_or_else(|| UnknownName::new(&self.kind, name, known))
    }
}

pub fn capitalised(text: &str) -> String {
    let mut characters = text.chars();
    characters.next().into_iter().flat_map(char::to_uppercase).chain(characters).collect()
}

/// `a Slime`, or `an Orc`.
pub fn with_article(noun: &str) -> String {
    let article = if noun.starts_with(|letter: char| "aeiouAEIOU".contains(letter)) { "an" } else { "a" };
    format!("{article} {noun}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn case_spacing_and_composition_do_not_matter() {
        assert_eq!(fold(" Rain\u{a0}Hawk "), "rainhawk");
        assert_eq!(fold("Cafe\u{301}"), fold("CAFÉ"));
    }

    #[test]
    fn a_miss_suggests_near_names_only() {
        let known = ["RainHawk", "KiteHawk", "Slime"];
        let miss = |name| UnknownName::new("species", name, known.into_iter()).to_string();
        assert_eq!(
            miss("RianHawk"),
            "there is no species named \"RianHawk\"; did you mean RainHawk or KiteHawk?"
        );
        assert_eq!(miss("Zzz"), "there is no species named \"Zzz\"");
    }

    #[test]
    fn a_sentence_keeps_the_case_of_a_name() {
        for (clause, expected) in [
            ("iPod (Slime, tag 1) is level 1", "iPod (Slime, tag 1) is level 1."),
            ("élan is gone", "élan is gone."),
            ("there is no Slim; did you mean Slime?", "There is no Slim; did you mean Slime?"),
            ("plus must be from 0 to 99", "Plus must be from 0 to 99."),
            ("", ""),
        ] {
            assert_eq!(sentence(clause), expected);
        }
    }

    #[test]
    fn a_name_is_short_printable_text() {
        assert_eq!(clean("  Slib "), Ok("Slib"));
        for bad in ["", " ", "a\0b", "a\nb", &"x".repeat(101)] {
            assert!(clean(bad).is_err(), "{bad:?}");
        }
    }
}
