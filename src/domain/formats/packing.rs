//! JSON that is packed to fit into an address.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// Servers refuse addresses that are much longer.
const MAX_PACKED_BYTES: usize = 32_000;
const MAX_JSON_BYTES: usize = 400_000;

/// Gives `None` for what does not fit.
pub fn pack(value: &impl Serialize) -> Option<String> {
    let json = serde_json::to_vec(value).ok().filter(|json| json.len() <= MAX_JSON_BYTES)?;
    Some(URL_SAFE_NO_PAD.encode(miniz_oxide::deflate::compress_to_vec_zlib(&json, 9)))
        .filter(|packed| packed.len() <= MAX_PACKED_BYTES)
}

pub fn unpack<T: DeserializeOwned>(packed: &str) -> Option<T> {
    let bytes = URL_SAFE_NO_PAD.decode(packed).ok().filter(|_| packed.len() <= MAX_PACKED_BYTES)?;
    let json = miniz_oxide::inflate::decompress_to_vec_zlib_with_limit(&bytes, MAX_JSON_BYTES).ok()?;
    serde_json::from_slice(&json).ok()
}
