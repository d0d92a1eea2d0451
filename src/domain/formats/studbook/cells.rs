//! What one cell means.

use std::borrow::Cow;

use crate::domain::stable::Sex;

/// Whether this is a usual way to write "not known".
#[inline]
pub fn is_marker(text: &str) -> bool {
    matches!(text, "" | "0" | "*" | "-" | "." | "?" | "NA" | "N/A" | "NaN" | "<NA>" | "#N/A" | "NULL")
        || matches!(text, "na" | "n/a" | "nan" | "null" | "unknown" | "Unknown" | "UNKNOWN")
}

/// Drops the spaces around a cell, and the quotes that a space or an `=` hid from the CSV parser.
#[inline]
pub fn trimmed(cell: &str) -> &str {
    let is_plain = |byte: Option<&u8>| byte.is_none_or(u8::is_ascii_alphanumeric);
    if is_plain(cell.as_bytes().first()) && is_plain(cell.as_bytes().last()) {
        return cell;
    }
    let text = cell.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}'));
    let opened = text.strip_prefix("=\"").or(text.strip_prefix('"').filter(|_| cell.starts_with(' ')));
    opened.and_then(|text| text.strip_suffix('"')).map_or(text, str::trim)
}

/// Whether a cell needs an apostrophe before it to be read back as this text, here or in a spreadsheet.
#[inline]
fn needs_guard(text: &str, is_id: bool) -> bool {
    let text = text.trim_start_matches('\'');
    text.starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
        || is_id && !text.is_empty() && (is_marker(text) || is_like_comment(text))
}

/// Whether it starts with `#`, and is not like the `#12` that some keepers write for a tag.
pub fn is_like_comment(text: &str) -> bool {
    let is_tag = |rest: &str| rest.contains(|letter: char| letter.is_ascii_digit()) && !rest.contains(' ');
    text.strip_prefix('#').is_some_and(|rest| !is_tag(rest.trim_start()))
}

#[inline]
pub fn guarded(text: &str, is_id: bool) -> Cow<'_, str> {
    if needs_guard(text, is_id) { format!("'{text}").into() } else { text.into() }
}

/// Undoes [`guarded`]. Any other apostrophe is part of the text.
#[inline]
pub fn unguarded(cell: &str, is_id: bool) -> &str {
    cell.strip_prefix('\'').filter(|text| needs_guard(text, is_id)).unwrap_or(cell)
}

/// A whole number, without the `.0` that pandas adds in a column with gaps.
pub fn without_fraction(text: &str) -> &str {
    let is_number = |text: &&str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    text.strip_suffix(".0").filter(is_number).unwrap_or(text)
}

/// Whether two markers are equal but for a whole number's `.0`.
pub fn are_alike(a: &str, b: &str) -> bool {
    let (a, b) = a.strip_prefix('-').zip(b.strip_prefix('-')).unwrap_or((a, b));
    without_fraction(a) == without_fraction(b)
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SexCell {
    Blank,
    Word(Sex),
    /// A word such as `gelding`, which also says that the animal cannot breed.
    Altered(Sex),
    /// 0, 1 or 2, which the whole column gives a meaning.
    Code(u8),
}

const MALES: &str = "m male ♂ bull buck stallion ram boar dog colt tup billy tom cock cockerel rooster drake gander \
    stag jack hob boy sire man entire bullcalf ramlamb buckling intactmale maleintact";
const FEMALES: &str = "f female ♀ cow doe mare ewe sow bitch heifer hen filly nanny queen gilt pullet hind jenny jill \
    girl dam woman broodmare gimmer heifercalf ewelamb doeling intactfemale femaleintact";
const ALTERED_MALES: &str = "gelding gelded g steer bullock ox wether barrow capon castrate castrated mn nm mc \
    neuteredmale maleneutered castratedmale malecastrated";
const ALTERED_FEMALES: &str =
    "spayed fs sf fn spayedfemale femalespayed neuteredfemale femaleneutered freemartin";

/// Whether a word is one of a list that spaces part.
pub(super) fn is_among(word: &str, words: &str) -> bool {
    words.split(' ').any(|listed| listed == word)
}

pub fn sex(cell: &str) -> Option<SexCell> {
    match cell {
        "M" => return Some(SexCell::Word(Sex::Male)),
        "F" => return Some(SexCell::Word(Sex::Female)),
        "" => return Some(SexCell::Blank),
        _ => {}
    }
    let word =
        without_fraction(cell).replace([' ', '(', ')', ',', '/', '\u{fe0e}', '\u{fe0f}'], "").to_lowercase();
    Some(match word.as_str() {
        code @ ("0" | "1" | "2") => SexCell::Code(code.as_bytes()[0] - b'0'),
        // Zoos write 5 for an unknown sex, and programs for genetics the others.
        "3" | "5" | "9" | "99" | "-1" | "-9" => SexCell::Blank,
        "n" | "neuter" | "h" | "hermaphrodite" => SexCell::Word(Sex::Neuter),
        "u" | "unknown" | "unk" | "unsexed" | "undetermined" => SexCell::Word(Sex::Unknown),
        word if is_among(word, MALES) => SexCell::Word(Sex::Male),
        word if is_among(word, FEMALES) => SexCell::Word(Sex::Female),
        word if is_among(word, ALTERED_MALES) => SexCell::Altered(Sex::Male),
        word if is_among(word, ALTERED_FEMALES) => SexCell::Altered(Sex::Female),
        _ => return (is_marker(cell) || is_error(cell)).then_some(SexCell::Blank),
    })
}

impl SexCell {
    /// `None` unless a word gives it.
    pub fn stated(self) -> Option<Sex> {
        match self {
            Self::Word(sex) | Self::Altered(sex) => Some(sex),
            Self::Blank | Self::Code(_) => None,
        }
    }
}

pub fn sex_letter(sex: Sex) -> &'static str {
    match sex {
        Sex::Male => "M",
        Sex::Female => "F",
        Sex::Neuter => "N",
        Sex::Unknown => "U",
    }
}

/// A yes or a no.
pub fn flag(cell: &str) -> Option<bool> {
    let word = without_fraction(cell).to_lowercase();
    match is_among(&word, "yes y true t 1 x ✓ ✔") {
        true => Some(true),
        false => is_among(&word, "no n false f 0").then_some(false),
    }
}

/// Whether a spreadsheet wrote it for a formula that failed.
#[inline]
pub fn is_error(cell: &str) -> bool {
    cell.starts_with('#')
        && is_among(cell, "#N/A #REF! #VALUE! #NAME? #DIV/0! #NUM! #NULL! #SPILL! #CALC! #ERROR!")
        || cell.starts_with("Err:5")
}

/// Whether it stands for the cell above it.
#[inline]
pub fn is_ditto(cell: &str) -> bool {
    matches!(cell, "\"" | "\"\"" | "''" | "〃" | "”" | "“" | "„" | "″" | "-\"-" | "do." | "Do.")
        || ["ditto", "same", "as above", "same as above"].iter().any(|word| word.eq_ignore_ascii_case(cell))
}

/// The items of a list. No name holds a colon, so that one parts them.
pub fn items(cell: &str) -> Vec<String> {
    cell.split(':').map(str::trim).filter(|name| !name.is_empty()).map(String::from).collect()
}
