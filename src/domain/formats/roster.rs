//! Reads a list of monsters as a player types it: `Frog M, Toad F +2 L15 x3 "Name" with Heal and Zap`.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::domain::game::Rulebook;
use crate::domain::names::{MAX_NAME_CHARS, fold, quote};
use crate::domain::stable::{STAT_NAMES, Sex};

const MAX_MONSTERS: usize = 100;
/// Phones curl the quotes that are typed on them.
const QUOTES: [char; 4] = ['"', '“', '”', '„'];
const LEVEL: [&str; 4] = ["level", "lvl", "lv", "l"];

#[derive(Debug, Clone, PartialEq)]
pub struct Entry {
    pub species: String,
    pub sex: Sex,
    pub plus: Option<i32>,
    pub level: Option<i32>,
    pub name: Option<String>,
    pub skills: Vec<String>,
}

/// Splits a list at commas and line breaks, other than in quotes or in the name of one of the game's species.
pub fn items<'a>(book: &Rulebook, text: &'a str) -> Vec<&'a str> {
    let names = book.current_species().map(|species| &book[species].name);
    let with_commas = Vec::from_iter(names.filter(|name| name.contains(',')).map(|name| fold(name)));
    let goes_on = |start: usize, comma: usize| {
        let fold_some = |part: &str| fold(&part[..part.floor_char_boundary(4 * MAX_NAME_CHARS)]);
        with_commas.iter().any(|name| {
            name.starts_with(&fold_some(&text[start..=comma])) && fold_some(&text[start..]).starts_with(name)
        })
    };
    let mut items = Vec::new();
    let mut start = 0;
    let mut is_quoted = false;
    for (at, character) in text.char_indices() {
        is_quoted ^= QUOTES.contains(&character);
        if !is_quoted && (character == '\n' || character == ',' && !goes_on(start, at)) {
            items.push(&text[start..at]);
            start = at + 1;
        }
    }
    items.push(&text[start..]);
    items.into_iter().map(str::trim).filter(|item| !item.is_empty()).collect()
}

/// Splits `Toad with Heal and Zap` into the monster and its skills. A species' own name may hold "with".
fn monster_and_skills<'a>(book: &Rulebook, text: &'a str) -> (&'a str, Vec<String>) {
    let ends = text.match_indices(' ').map(|(at, _)| at).chain([text.len()]).take(MAX_NAME_CHARS);
    let name_end = ends.filter(|&end| book.names.species.get(&text[..end]).is_some()).last().unwrap_or(0);
    let (rest, skills) = text[name_end..].split_once(" with ").unwrap_or((&text[name_end..], ""));
    let skills = skills.split(" and ").map(str::trim).filter(|skill| !skill.is_empty());
    (&text[..name_end + rest.len()], skills.map(String::from).collect())
}

/// One entry for each animal, with the repeats written out.
pub fn parse(book: &Rulebook, text: &str) -> Result<Vec<Entry>, String> {
    let mut entries = Vec::new();
    for part in items(book, text) {
        let (entry, count) = entry(book, part).map_err(|reason| format!("{} {reason}", quote(part)))?;
        if entries.len() + count > MAX_MONSTERS {
            return Err(format!("one list has at most {MAX_MONSTERS} monsters"));
        }
        entries.extend(std::iter::repeat_n(entry, count));
    }
    if entries.is_empty() { Err("name at least one monster".into()) } else { Ok(entries) }
}

fn sex(word: &str) -> Option<Sex> {
    match word {
        "m" | "(m)" | "male" | "♂" => Some(Sex::Male),
        "f" | "(f)" | "female" | "♀" => Some(Sex::Female),
        "neuter" => Some(Sex::Neuter),
        _ => None,
    }
}

fn number_after(prefixes: &[&str], word: &str) -> Option<i32> {
    let digits = prefixes.iter().find_map(|prefix| word.strip_prefix(prefix))?;
    // A number that is too large must be refused as too large, and not be taken for a name.
    (!digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit()))
        .then(|| digits.parse().unwrap_or(i32::MAX))
}

/// Sets a part that has not been given yet.
fn fill<T>(slot: &mut Option<T>, value: Option<T>) -> bool {
    let is_filled = slot.is_none() && value.is_some();
    if is_filled {
        *slot = value;
    }
    is_filled
}

/// The marks that plan files use need no space before them. Phone keyboards add an invisible selector to ♂ and ♀.
fn with_marks_apart(text: &str) -> String {
    let spaced = |text: String, mark: &str| text.replace(mark, &format!(" {mark}"));
    ["+", "(", "♂", "♀"].into_iter().fold(text.replace('\u{fe0f}', ""), spaced)
}

/// Reads one entry and how often it is repeated. It is read from its end, because a species' name may have
/// several words.
fn entry(book: &Rulebook, text: &str) -> Result<(Entry, usize), &'static str> {
    let (rest, name) = match Vec::from_iter(text.split(QUOTES))[..] {
        [rest] => (rest.to_owned(), None),
        [before, name, after] => (format!("{before} {after}"), Some(name.to_owned())),
        _ => return Err("must have no quotes, or one pair around its name"),
    };
    let (rest, skills) = monster_and_skills(book, &rest);
    let rest = with_marks_apart(rest);
    let mut words: Vec<String> = Vec::new();
    for word in rest.split_whitespace() {
        match words.last_mut() {
            // `level 15` is one part.
            Some(last) if LEVEL.contains(&last.to_lowercase().as_str()) && word.parse::<u32>().is_ok() => {
                last.push_str(word)
            }
            _ => words.push(word.into()),
        }
    }
    let mut found_sex = None;
    let mut plus = None;
    let mut level = None;
    let mut count = None;
    while let [_, .., last] = &words[..] {
        let word = last.to_lowercase();
        let is_part = fill(&mut found_sex, sex(&word))
            || fill(&mut plus, number_after(&["+"], &word))
            || fill(&mut level, number_after(&LEVEL, &word))
            || fill(&mut count, number_after(&["x", "×"], &word));
        if !is_part {
            break;
        }
        words.pop();
    }
    if words.len() > 1 && fill(&mut found_sex, sex(&words[0].to_lowercase())) {
        words.remove(0);
    }
    let sex = found_sex
        .or((!book.has_sexes()).then_some(Sex::Neuter))
        .ok_or(r#"must be a species and then M or F, which only +2, L15, x3 or a "name" may follow"#)?;
    let count =
        usize::try_from(count.unwrap_or(1)).ok().filter(|&count| count > 0).ok_or("adds no monster")?;
    Ok((Entry { species: words.join(" "), sex, plus, level, name, skills }, count))
}

/// Reads `hp 90, atk=100`: the least value of each of some stats, by its name.
pub fn least_stats(text: &str) -> Result<BTreeMap<String, i32>, String> {
    let stat = |item: &str| {
        let lower = item.to_lowercase();
        let stat = STAT_NAMES.into_iter().find_map(|name| {
            Some((name.to_owned(), lower.strip_prefix(name)?.trim_start_matches([' ', '=']).parse().ok()?))
        });
        stat.ok_or_else(|| format!("{} must be a stat and a number, such as: hp 90", quote(item)))
    };
    text.split(',').map(str::trim).filter(|item| !item.is_empty()).map(stat).collect()
}

/// A further monster that a plan is to end with.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Wanted {
    pub target: String,
    pub plus: Option<i32>,
    pub sex: Option<Sex>,
    pub skills: Vec<String>,
}

impl Wanted {
    /// Reads `Toad F +4 with Heal and Zap`, of which all but the species may be left out.
    pub fn parse(book: &Rulebook, text: &str) -> Self {
        let (monster, skills) = monster_and_skills(book, text);
        let mut wanted = Self { skills, ..Self::default() };
        let monster = with_marks_apart(monster);
        let mut words = Vec::from_iter(monster.split_whitespace());
        while let [_, .., last] = words[..]
            && (fill(&mut wanted.sex, sex(&last.to_lowercase()))
                || fill(&mut wanted.plus, number_after(&["+"], last)))
        {
            words.pop();
        }
        Self { target: words.join(" "), ..wanted }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::formats::rulebook;
    use crate::testing::dwm2;

    fn plain(species: &str, sex: Sex) -> Entry {
        Entry { species: species.into(), sex, plus: None, level: None, name: None, skills: Vec::new() }
    }

    #[test]
    fn parts_come_in_any_order_and_spelling() {
        let toad = Entry {
            plus: Some(2),
            level: Some(15),
            name: Some("Al, Jr".into()),
            ..plain("cave toad", Sex::Female)
        };
        for text in [
            r#"cave toad F +2 L15 "Al, Jr""#,
            "cave toad “Al, Jr” lv15 +2 female,",
            r#"Female cave toad Level 15 +2 "Al, Jr""#,
            r#"cave toad(f)+2 l15 "Al, Jr""#,
        ] {
            assert_eq!(parse(dwm2(), text).unwrap(), std::slice::from_ref(&toad), "{text}");
        }
        let frog = plain("Frog", Sex::Male);
        assert_eq!(
            parse(dwm2(), "Frog♂\u{fe0f} x2, M F").unwrap(),
            [frog.clone(), frog, plain("M", Sex::Female)]
        );
    }

    #[test]
    fn a_wanted_monster_needs_only_its_species() {
        assert_eq!(
            Wanted::parse(dwm2(), "cave toad"),
            Wanted { target: "cave toad".into(), ..Wanted::default() }
        );
        let skills = vec!["Heal".into(), "Big Zap".into()];
        assert_eq!(
            Wanted::parse(dwm2(), "cave toad♀+4 with Heal and Big Zap"),
            Wanted { target: "cave toad".into(), plus: Some(4), sex: Some(Sex::Female), skills }
        );
    }

    #[test]
    fn a_list_follows_the_names_and_the_sexes_of_its_game() {
        let species = "species.'Mor, Lord of Frogs'.family = 'f'\nspecies.'Box with Cheese'.family = 'f'\nspecies.Mor.family = 'f'";
        let book =
            rulebook::read(&format!("name = 'x'\nmechanics.sexes = 'none'\nfamilies.f = {{}}\n{species}"))
                .unwrap();
        let skills = vec!["Heal".into(), "Big Zap".into()];
        assert_eq!(
            parse(&book, "mor,lord of frogs L12, Mor\nBox with Cheese with Heal and Big Zap").unwrap(),
            [
                Entry { level: Some(12), ..plain("mor,lord of frogs", Sex::Neuter) },
                plain("Mor", Sex::Neuter),
                Entry { skills, ..plain("Box with Cheese", Sex::Neuter) }
            ]
        );
    }

    #[test]
    fn least_stats_are_a_name_and_a_number() {
        assert_eq!(least_stats("HP 90, atk=100,").unwrap(), [("hp".into(), 90), ("atk".into(), 100)].into());
        assert!(least_stats("luck 3").unwrap_err().contains("\"luck 3\" must be a stat"));
    }

    #[test]
    fn mistakes_are_named() {
        for (text, reason) in [
            ("Frog M, Toad", "\"Toad\" must be a species and then M or F"),
            ("Frog M \"Al", "one pair around its name"),
            ("Frog M x0", "adds no monster"),
            ("Frog M x99999999999999999999", "at most 100"),
            ("Frog M x60, Toad F x41", "at most 100"),
            (" , ", "at least one"),
        ] {
            assert!(parse(dwm2(), text).unwrap_err().contains(reason), "{text}");
        }
    }
}
