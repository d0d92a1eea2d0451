//! The TOML rulebook. `docs/rulebook.md` describes the format.

mod castes;
mod fields;
mod mechanics;
mod read;
mod rules;
mod section;
#[cfg(test)]
mod tests;
mod write;

pub use self::read::read;
pub use self::write::write;

/// The largest rulebook that is read.
pub const MAX_BYTES: usize = 64 << 20;

/// The newest version of the format. It changes only when an older release could not read a file.
const FORMAT: u8 = 2;
/// A game that uses nothing newer is written in this version, which every release reads.
const FIRST_FORMAT: u8 = 1;
