//! Tokens, their places, and what a reader has to say about them.

use std::collections::HashSet;
use std::fmt::Display;
use std::rc::Rc;

use super::RawFile;
use crate::domain::findings::Findings;
use crate::domain::formats::text::{self, CodePage, Encoding};
use crate::domain::game::caste_check::MAX_NUMBER;
use crate::domain::names::quote;

pub const MAX_TOKEN_BYTES: usize = 8_000;
/// Tokens copied, searched or applied, and body parts matched. It ends a runaway within seconds.
const MAX_WORK: usize = 400_000_000;

/// Raws that are no Unicode are in the game's own code page, 437, unless the user names another.
pub fn decode(bytes: &[u8], encoding: Encoding) -> String {
    text::decode(bytes, encoding.usually(CodePage::Dos(437))).replace('\0', " ")
}

pub fn looks_like_raws(text: &str) -> bool {
    text.lines().any(|line| {
        ["[OBJECT:", "[CREATURE:", "[BODY:"].iter().any(|start| line.trim_start().starts_with(start))
    })
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Place {
    pub file: usize,
    pub line: usize,
}

#[derive(Debug, Clone)]
pub struct Token {
    /// Without its brackets.
    pub text: Rc<str>,
    pub place: Place,
}

/// A token ends at `]`, or at the end of its line.
pub fn tokens(file: usize, text: &str) -> impl Iterator<Item = Token> {
    text.lines().zip(1..).flat_map(move |(line, number)| {
        line.split(']').filter_map(move |piece| {
            Some(Token {
                text: piece.split_once('[')?.1.trim_end().into(),
                place: Place { file, line: number },
            })
        })
    })
}

/// As the game reads one: the digits that it begins with, or a character in quotes. `NONE` is 0.
pub fn number(text: &str) -> Option<i64> {
    let text = text.trim();
    match text.as_bytes() {
        b"NONE" => Some(0),
        &[b'\'', character, b'\''] => Some(character.into()),
        bytes => {
            let sign = usize::from(text.starts_with(['-', '+']));
            let digits = bytes[sign..].iter().take_while(|byte| byte.is_ascii_digit()).count();
            let too_long = if text.starts_with('-') { i64::MIN } else { i64::MAX };
            (digits > 0).then(|| text[..sign + digits].parse().unwrap_or(too_long))
        }
    }
}

impl Token {
    pub fn name(&self) -> &str {
        self.text.split_once(':').map_or(&self.text, |(name, _)| name)
    }

    /// All that follows the name.
    pub fn rest(&self) -> &str {
        self.text.split_once(':').map_or("", |(_, rest)| rest)
    }

    pub fn arguments(&self) -> impl Iterator<Item = &str> {
        self.text.split(':').skip(1)
    }

    pub fn argument(&self, position: usize) -> &str {
        self.arguments().nth(position).unwrap_or_default()
    }

    pub fn is_flag(&self) -> bool {
        !self.text.is_empty() && self.text.len() <= 100 && !self.text.contains(':')
    }

    /// Whether it begins with these whole arguments.
    pub fn begins_with(&self, leading: &str) -> bool {
        self.text.strip_prefix(leading).is_some_and(|rest| rest.is_empty() || rest.starts_with(':'))
    }

    pub fn with_text(&self, text: &str) -> Self {
        Self { text: text.into(), place: self.place }
    }
}

/// A fault after which there is no use in reading on.
pub struct Refusal(pub String);

pub struct Reader<'a> {
    files: Vec<&'a RawFile>,
    pub findings: Findings,
    /// Copies and castes meet one token many times, and it is reported once.
    reported: HashSet<(Place, Rc<str>, &'static str)>,
    work: usize,
}

impl<'a> Reader<'a> {
    pub fn new(files: Vec<&'a RawFile>) -> Self {
        Self { files, findings: Findings::default(), reported: HashSet::new(), work: 0 }
    }

    pub fn file(&self, place: Place) -> &'a RawFile {
        self.files[place.file]
    }

    pub fn at(&self, place: Place) -> String {
        format!("{}:{}", self.file(place).name, place.line)
    }

    fn describe(&self, token: &Token) -> String {
        let quoted = quote(&token.text);
        format!("{} [{}]", self.at(token.place), quoted.replacen('"', "", 1).trim_end_matches('"'))
    }

    pub fn warn(&mut self, kind: &'static str, token: &Token) {
        self.warn_adding(kind, token, "");
    }

    /// The `remark` follows the token.
    pub fn warn_adding(&mut self, kind: &'static str, token: &Token, remark: impl Display) {
        if self.reported.insert((token.place, token.text.clone(), kind)) {
            let example = self.describe(token);
            self.findings.warn(kind, || format!("{example}{remark}"));
        }
    }

    pub fn fault(&mut self, token: &Token, reason: impl Display) {
        if self.reported.insert((token.place, token.text.clone(), "")) {
            let token = self.describe(token);
            self.findings.fault(0, format_args!("{token}: {reason}"));
        }
    }

    pub fn refusal(&self, token: &Token, reason: impl Display) -> Refusal {
        Refusal(format!("{}: {reason}", self.describe(token)))
    }

    pub fn spend(&mut self, work: usize, token: &Token) -> Result<(), Refusal> {
        self.work += work;
        match self.work > MAX_WORK {
            true => {
                Err(self
                    .refusal(token, "copies, variations, castes and bodies multiply past what can be read"))
            }
            false => Ok(()),
        }
    }

    /// The arguments from `start` on, as counts. Warns if they are not.
    pub fn counts<const N: usize>(&mut self, token: &Token, start: usize) -> Option<[u32; N]> {
        let count =
            |at: usize| u32::try_from(number(token.argument(start + at))?.min(MAX_NUMBER.into())).ok();
        let counts: Option<Vec<u32>> = (0..N).map(count).collect();
        if counts.is_none() {
            self.warn("tokens whose numbers are missing or negative, ignored", token);
        }
        counts?.try_into().ok()
    }

    /// A least and a most. As in the game's clutches, a most that is too small is raised.
    pub fn range(&mut self, token: &Token) -> Option<[u32; 2]> {
        let [least, most] = self.counts(token, 0)?;
        if least > most {
            self.warn("ranges whose most is below their least, raised to it", token);
        }
        Some([least, most.max(least)])
    }
}
