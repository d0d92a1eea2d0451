//! The TOML rulebook. `docs/rulebook.md` describes the format.

mod castes;
mod fields;
mod read;
#[cfg(test)]
mod tests;
mod write;

pub use read::read;
pub use write::write;

/// The largest rulebook that is read.
pub const MAX_BYTES: usize = 64 << 20;
pub const MAX_SPECIES: usize = 10_000;
/// Counted after alternatives are multiplied out.
pub const MAX_RULES: usize = 200_000;
/// For editions, habitats and the lists within a species or a skill.
pub const MAX_LIST: usize = 500;

/// The version of the format. It changes only when an older release could misread a file.
const FORMAT: u8 = 1;
