//! A picture packed into a link. The link holds all that is shown, so it needs no access and never changes.

use super::{MAX_CARDS, Picture};
use crate::domain::formats::packing;

/// On one card.
const MAX_NOTES: usize = 100;

impl Picture {
    /// Gives `None` for a picture that does not fit in a link.
    pub fn packed(&self) -> Option<String> {
        packing::pack(self)
    }

    /// Gives `None` for what [`Self::packed`] cannot have made.
    pub fn unpack(packed: &str) -> Option<Self> {
        let picture: Self = packing::unpack(packed)?;
        let is_forest = picture
            .cards
            .iter()
            .enumerate()
            .all(|(position, card)| card.child.is_none_or(|child| child < position));
        let is_modest = picture.cards.len() <= MAX_CARDS
            && picture.cards.iter().all(|card| card.notes.len() <= MAX_NOTES);
        let texts = picture
            .cards
            .iter()
            .flat_map(|card| card.notes.iter().chain([&card.heading]).chain(&card.badge))
            .chain([&picture.title]);
        let is_plain = texts.into_iter().all(|text| !text.contains(char::is_control));
        (is_forest && is_modest && is_plain).then_some(picture)
    }
}
