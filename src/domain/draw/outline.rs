//! A picture as nested lists, which can be read where the picture is too large to.

use super::{Depicted, Origin, Picture};

/// One card.
pub struct Entry<'a> {
    pub heading: &'a str,
    pub notes: &'a [String],
    pub badge: Option<&'a str>,
    pub is_faulty: bool,
    pub depicted: Option<Depicted>,
    /// What it is to its child, such as `dam`. `None` for a root.
    pub role: Option<&'static str>,
    /// Positions in the outline.
    pub parents: Vec<usize>,
}

impl Picture {
    /// Each entry comes before those of its parents.
    pub fn outline(&self) -> Vec<Entry<'_>> {
        let mut entries: Vec<Entry<'_>> = Vec::new();
        for (position, card) in self.cards.iter().enumerate() {
            if let Some(child) = card.child {
                entries[child].parents.push(position);
            }
            entries.push(Entry {
                heading: &card.heading,
                notes: &card.notes,
                badge: card.badge.as_deref(),
                is_faulty: card.origin == Origin::Faulty,
                depicted: card.depicted,
                role: card.child.map(|_| self.subject.roles()[usize::from(!card.is_first_parent)]),
                parents: Vec::new(),
            });
        }
        entries
    }
}
