//! Plans and pedigrees as pictures.
//!
//! Everything is drawn as a forest of cards. Where one monster would be in two places, it gets a
//! card in each, and both are marked.

mod cards;
mod graphs;
mod layout;
mod link;
pub mod outline;
mod raster;
mod svg;
#[cfg(test)]
mod tests;

use serde::{Deserialize, Serialize};

use super::game::SpeciesIx;
use super::stable::Sex;
use crate::domain::ids::AnimalId;

pub const MAX_CARDS: usize = 1_000;

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum Error {
    #[error("the picture would have more than {MAX_CARDS} monsters, which is the limit")]
    TooManyCards,
    #[error("the picture is too large for a PNG, at {0} by {1} pixels; take SVG or PDF")]
    TooManyPixels(u32, u32),
    #[error("the picture could not be rendered: {0}")]
    Rendering(String),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Svg,
    Png,
    Pdf,
    Dot,
    Mermaid,
}

impl Format {
    /// From a name or a file's extension.
    pub fn parse(name: &str) -> Option<Self> {
        match name.to_ascii_lowercase().as_str() {
            "svg" => Some(Self::Svg),
            "png" => Some(Self::Png),
            "pdf" => Some(Self::Pdf),
            "dot" | "gv" => Some(Self::Dot),
            "mermaid" | "mmd" => Some(Self::Mermaid),
            _ => None,
        }
    }

    pub fn extension(self) -> &'static str {
        match self {
            Self::Svg => "svg",
            Self::Png => "png",
            Self::Pdf => "pdf",
            Self::Dot => "dot",
            Self::Mermaid => "mmd",
        }
    }
}

/// Shared links hold this as JSON. Fields may be added, with a default; none may change its meaning.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Picture {
    title: String,
    subject: Subject,
    /// Each card comes after that of its child.
    cards: Vec<Card>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
enum Subject {
    /// Flows from the left to the result on the right.
    Plan,
    /// Spreads from the animal on the left to its ancestors.
    Pedigree,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Card {
    /// The species, with sex and plus.
    heading: String,
    notes: Vec<String>,
    sex: Option<Sex>,
    origin: Origin,
    /// A step's number, or the letter that the cards of one animal share.
    badge: Option<String>,
    child: Option<usize>,
    /// Whether it is its child's base, or in a pedigree its sire.
    is_first_parent: bool,
    /// It is left out of a link to the picture, which anyone may be given.
    #[serde(skip)]
    depicted: Option<Depicted>,
}

/// What a card stands for, and so where it can lead on a page.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Depicted {
    Animal(AnimalId),
    Species(SpeciesIx),
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
enum Origin {
    Bred,
    Owned,
    Caught,
    /// Nothing says where it comes from, as with the first parents of a plan file.
    Given,
    /// Its line in a plan file has an error.
    Faulty,
    /// An ancestor that appears more than once.
    Repeated,
}

impl Card {
    /// The fill and the outline.
    fn colours(&self) -> (&'static str, &'static str) {
        let (fill, outline) = match self.sex {
            Some(Sex::Male) => ("#dcebff", "#2f6fc4"),
            Some(Sex::Female) => ("#ffe1ea", "#c23d6b"),
            _ => ("#eceef1", "#66707d"),
        };
        (fill, if self.origin == Origin::Faulty { "#d21f00" } else { outline })
    }
}

impl Subject {
    fn roles(self) -> [&'static str; 2] {
        if self == Self::Plan { ["base", "mate"] } else { ["sire", "dam"] }
    }
}

impl Picture {
    fn new(title: String, subject: Subject, cards: Vec<Card>) -> Result<Self, Error> {
        if cards.len() > MAX_CARDS { Err(Error::TooManyCards) } else { Ok(Self { title, subject, cards }) }
    }

    pub fn render(&self, format: Format) -> Result<Vec<u8>, Error> {
        match format {
            Format::Svg => Ok(self.svg().into()),
            Format::Png => raster::png(&self.svg()),
            Format::Pdf => raster::pdf(&self.svg()),
            Format::Dot => Ok(self.dot().into()),
            Format::Mermaid => Ok(self.mermaid().into()),
        }
    }
}
