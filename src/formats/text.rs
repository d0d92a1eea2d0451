//! Turns a file's bytes into text, however an editor saved them.

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE, WINDOWS_1252};

/// Reads UTF-8 or UTF-16, with or without a byte order mark, and else Windows-1252.
/// Every line ends in `\n`.
pub fn decode(bytes: &[u8]) -> String {
    decode_or(bytes, |bytes| WINDOWS_1252.decode(bytes).0.into())
}

/// As [`decode`], with another reading of what is no Unicode.
pub fn decode_or(bytes: &[u8], fallback: impl Fn(&[u8]) -> String) -> String {
    let text = match (Encoding::for_bom(bytes), bytes) {
        (Some((encoding, _)), _) => encoding.decode(bytes).0,
        (None, [1..=255, 0, ..]) => UTF_16LE.decode(bytes).0,
        (None, [0, 1..=255, ..]) => UTF_16BE.decode(bytes).0,
        (None, _) => match std::str::from_utf8(bytes) {
            Ok(text) => text.into(),
            Err(_) => fallback(bytes).into(),
        },
    };
    normalize(&text)
}

/// Drops a byte order mark, and ends every line in `\n`.
pub fn normalize(text: &str) -> String {
    let text = text.trim_start_matches('\u{feff}');
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text.into() }
}

#[cfg(test)]
mod tests {
    use super::decode;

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
            assert_eq!(decode(bytes), "aé\nb", "{bytes:?}");
        }
    }
}
