//! Turns a file's bytes into text, however an editor saved them. Nothing else in broodbook does.

use std::borrow::Cow;
use std::str::FromStr;

use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use oem_cp::code_table::DECODING_TABLE_CP_MAP;

use crate::domain::names::quote;

pub const BYTE_ORDER_MARK: &str = "\u{feff}";

/// How a file's bytes are to be read. A byte order mark overrules it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Encoding {
    /// UTF-8 or UTF-16 if the bytes are that, and otherwise this code page. No code page is guessed,
    /// because a wrong guess would silently change names and tags.
    UnicodeOr(CodePage),
    /// The one that the user has named.
    Exactly(CodePage),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CodePage {
    /// One of those that browsers know.
    Web(&'static encoding_rs::Encoding),
    /// One of DOS's, by its number.
    Dos(u16),
}

#[derive(Debug, thiserror::Error)]
#[error("{} is no known encoding; examples are windows-1251, shift_jis, utf-16le and cp437", quote(.0))]
pub struct UnknownEncoding(String);

impl Default for Encoding {
    fn default() -> Self {
        Self::UnicodeOr(CodePage::Web(WINDOWS_1252))
    }
}

impl FromStr for Encoding {
    type Err = UnknownEncoding;

    fn from_str(label: &str) -> Result<Self, UnknownEncoding> {
        let web = encoding_rs::Encoding::for_label_no_replacement(label.as_bytes()).map(CodePage::Web);
        let lower_case = label.trim().to_ascii_lowercase();
        let number = ["cp", "ibm"].iter().find_map(|prefix| lower_case.strip_prefix(prefix)?.parse().ok());
        let dos = number.filter(|number| DECODING_TABLE_CP_MAP.get(number).is_some()).map(CodePage::Dos);
        web.or(dos).map(Self::Exactly).ok_or_else(|| UnknownEncoding(label.into()))
    }
}

impl Encoding {
    /// For a format whose old files are in another code page than Windows-1252. A named encoding stays.
    pub fn usually(self, code_page: CodePage) -> Self {
        match self {
            Self::UnicodeOr(_) => Self::UnicodeOr(code_page),
            Self::Exactly(_) => self,
        }
    }

    fn code_page_of(self, bytes: &[u8]) -> CodePage {
        if let Some((marked, _)) = encoding_rs::Encoding::for_bom(bytes) {
            return CodePage::Web(marked);
        }
        // The detectors that libraries offer lack UTF-16 without a mark and code page 437, or misread short files.
        match (self, bytes) {
            (Self::UnicodeOr(_), [1..=255, 0, ..]) => CodePage::Web(UTF_16LE),
            (Self::UnicodeOr(_), [0, 1..=255, ..]) => CodePage::Web(UTF_16BE),
            (Self::UnicodeOr(_), _) if str::from_utf8(bytes).is_ok() => CodePage::Web(UTF_8),
            (Self::UnicodeOr(code_page) | Self::Exactly(code_page), _) => code_page,
        }
    }
}

/// In the text, every line ends in `\n`.
pub fn decode(bytes: &[u8], encoding: Encoding) -> String {
    let text: Cow<'_, str> = match encoding.code_page_of(bytes) {
        CodePage::Web(encoding) => encoding.decode(bytes).0,
        CodePage::Dos(number) => DECODING_TABLE_CP_MAP
            .get(&number)
            .map(|table| table.decode_string_lossy(bytes))
            .unwrap_or_default()
            .into(),
    };
    normalize(&text)
}

/// Whether the bytes are read as UTF-8 or UTF-16 when no encoding is named.
pub fn is_unicode(bytes: &[u8]) -> bool {
    Encoding::default().code_page_of(bytes) != CodePage::Web(WINDOWS_1252)
}

/// For input that must be UTF-8, such as a backup or the body of a request.
pub fn without_byte_order_mark(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix(BYTE_ORDER_MARK.as_bytes()).unwrap_or(bytes)
}

/// Drops a byte order mark, and ends every line in `\n`.
pub fn normalize(text: &str) -> String {
    let text = text.trim_start_matches(BYTE_ORDER_MARK);
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text.into() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_of_saving_reads_alike() {
        let saved: [&[u8]; 7] = [
            b"a\xc3\xa9\nb",
            b"\xef\xbb\xbfa\xc3\xa9\r\nb",
            b"a\xe9\rb",
            b"\xff\xfea\0\xe9\0\r\0\n\0b\0",
            b"\xfe\xff\0a\0\xe9\0\n\0b",
            b"a\0\xe9\0\n\0b\0",
            b"\0a\0\xe9\0\n\0b",
        ];
        for bytes in saved {
            assert_eq!(decode(bytes, Encoding::default()), "aé\nb", "{bytes:?}");
        }
    }

    #[test]
    fn a_named_encoding_is_used_unless_the_file_has_a_byte_order_mark() {
        let read = |bytes: &[u8], label: &str| decode(bytes, label.parse().unwrap());
        assert_eq!(read(b"\xc7\xee\xf0\xff", "Windows-1251"), "Зоря");
        assert_eq!(read(b"\x82\xcd\x82\xc8", "shift_jis"), "はな");
        assert_eq!(read(b"gr\x81n", "cp437"), "grün");
        assert_eq!(read(b"\x9bre", "IBM850"), "øre");
        // These bytes are valid UTF-8 too.
        assert_eq!(read(b"\x17\x04\x3e\x04", "utf-16le"), "Зо");
        for label in ["windows-1251", "cp437"] {
            assert_eq!(read("\u{feff}Зоря".as_bytes(), label), "Зоря");
        }
        for label in ["klingon", "cp9", ""] {
            assert!(label.parse::<Encoding>().unwrap_err().to_string().contains(&quote(label).to_string()));
        }
    }
}
