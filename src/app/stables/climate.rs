//! The temperatures of a stable's enclosures.

use std::collections::BTreeMap;

use crate::app::error::Mistakes;
use crate::app::{Code, limits};
use crate::domain::game::Rulebook;

impl Mistakes {
    pub(super) fn temperatures(
        &mut self,
        book: &Rulebook,
        changes: &[(Option<String>, Option<i32>)],
        temperatures: &mut BTreeMap<String, u16>,
    ) {
        if !changes.is_empty() && !book.passes_days() {
            return self.note(
                Code::Invalid,
                "temperatures",
                "no days pass in this game, so it has no temperatures",
            );
        }
        let most = limits::ENCLOSURES_WITH_TEMPERATURE;
        for (position, (enclosure, temperature)) in
            self.at_most("temperatures", changes, most).iter().enumerate()
        {
            self.place = vec!["temperatures".into(), position.to_string()];
            let enclosure =
                enclosure.as_ref().and_then(|name| self.text("enclosure", name)).unwrap_or_default();
            match temperature.and_then(|degrees| self.number("temperature", degrees, 0..=limits::TEMPERATURE))
            {
                Some(degrees) => temperatures.insert(enclosure, degrees),
                None => temperatures.remove(&enclosure),
            };
        }
        self.place.clear();
        if temperatures.len() > most {
            self.note(
                Code::Limit,
                "temperatures",
                format!("at most {most} enclosures can have a temperature"),
            );
        }
    }
}
