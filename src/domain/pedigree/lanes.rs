//! The numbers of several animals side by side, so that one sweep over a pedigree serves them all.

use std::array;

pub const LANES: usize = 16;

/// Aligned, so that it fills two cache lines and does not touch three.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub struct Lanes(pub [f64; LANES]);

impl Lanes {
    #[inline]
    pub fn plus(&self, weight: f64, other: &Self) -> Self {
        Self(array::from_fn(|lane| self.0[lane] + weight * other.0[lane]))
    }

    #[inline]
    pub fn mean(&self, other: &Self) -> Self {
        Self(array::from_fn(|lane| 0.5 * (self.0[lane] + other.0[lane])))
    }
}
