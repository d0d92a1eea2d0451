//! Rows that hold no animal: comments, the rules of a Markdown table, and totals.

use super::cells::{is_among, is_error, is_like_comment, trimmed};
use super::columns::key;

const TOTALS: &str = "total totals grandtotal subtotal sum average mean count";

/// `has_sex` is whether the row has a word for a sex in the right column, which no comment has.
pub fn is_comment_or_rule(cells: &[&str], has_sex: bool) -> bool {
    let Some(first) = cells.iter().map(|cell| trimmed(cell)).find(|cell| !cell.is_empty()) else {
        return true;
    };
    if let Some(rest) = first.strip_prefix('#').map(str::trim_start) {
        let is_tag = !is_like_comment(first) && cells.len() > 1;
        return rest.is_empty() || !is_tag && !has_sex && !is_error(first) && trimmed(cells[0]) == first;
    }
    let is_rule = || cells.iter().all(|cell| cell.bytes().all(|byte| b"-=:+ ".contains(&byte)));
    first.starts_with("```") || first.len() > 1 && first.starts_with(['-', ':', '=', '+']) && is_rule()
}

/// Whether a row sums up those above it, as in `Total: 8`. It is for rows that state no sex.
pub fn is_total(cells: &[&str]) -> bool {
    let mut filled = cells.iter().map(|cell| trimmed(cell)).filter(|cell| !cell.is_empty());
    let is_label = |cell: &str| {
        let word = cell.split([' ', ':']).find(|word| !word.eq_ignore_ascii_case("grand"));
        cell.starts_with(char::is_alphabetic)
            && word.is_some_and(|word| is_among(&key(word), TOTALS))
            && cell
                .split([' ', ':'])
                .filter(|word| word.contains(char::is_alphabetic))
                .all(|word| is_among(&key(word), TOTALS) || is_among(&key(word), "grand animals head rows"))
    };
    filled.next().is_some_and(is_label)
        && filled.all(|cell| cell.starts_with(|letter: char| letter.is_ascii_digit()))
}
