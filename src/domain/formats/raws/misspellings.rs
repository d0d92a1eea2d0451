//! Tokens that are nearly one that is read here. The game has hundreds that play no part in breeding, so an
//! unknown token is no fault in itself.

use std::collections::HashMap;

use super::lexer::{Reader, Token};

const KNOWN: &str = "ASEXUAL BABY BIOME BODY BODYGLOSS BOTH_IMPREGNATED CAN_SPEAK CASTE CHILD CLUTCH_SIZE \
    CONCEPTION_ODDS COURTSHIP_DURATION EGG_BOILING_POINT EGG_COLDDAM_POINT EGG_FIXED_TEMP EGG_HEATDAM_POINT \
    EGG_IGNITE_POINT EGG_MELTING_POINT EQUIPS EXTERNAL_FERTILIZE EXTRAVISION FEMALE FEMALEOFFSPRING FLIER GESTATION \
    HARD_EGGS IMPOTENT IMPOTENT_ALL INNATESKILL INTELLIGENT INVOLUNTARY_EGGS LAYS_EGGS LITTERSIZE MALE MALEOFFSPRING \
    MAXAGE MULTIPLE_LITTER_RARE NAME NATURAL_SKILL NOBREATHE NOGENDER NOREPRODUCTION NOTHOUGHT NO_GENDER OFFSPRING \
    ORIENTATION OVIPAROUS OVIPOSITOR PARASITE_EGG PERSONALITY POP_RATIO PREGNANT_PERMANENT SAPOTROPH_EGG \
    SELECT_ADDITIONAL_CASTE SELECT_CASTE USE_CASTE APPLY_CREATURE_VARIATION COPY_TAGS_FROM";
/// From this length on, a name may be two slips away. Shorter ones would then meet real tokens.
const LONG_NAME: usize = 10;
/// Past this many different names, no more are compared.
const MAX_NAMES: usize = 10_000;

fn nearest(name: &str) -> Option<&'static str> {
    if KNOWN.split(' ').any(|known| known == name) {
        return None;
    }
    let name = name.trim().to_ascii_uppercase();
    let slips = |known: &'static str| {
        let allowed = if known.len() >= LONG_NAME { 2 } else { 1 };
        let slips =
            (known.len().abs_diff(name.len()) <= allowed).then(|| strsim::osa_distance(known, &name))?;
        (slips <= allowed).then_some((slips, known))
    };
    KNOWN.split(' ').filter_map(slips).min().map(|(_, known)| known)
}

/// What each name that has been seen is likely to mean.
#[derive(Default)]
pub struct Misspellings(HashMap<String, Option<&'static str>>);

impl Misspellings {
    pub fn check(&mut self, token: &Token, reader: &mut Reader<'_>) {
        if !self.0.contains_key(token.name()) && self.0.len() < MAX_NAMES {
            self.0.insert(token.name().into(), nearest(token.name()));
        }
        if let Some(Some(known)) = self.0.get(token.name()) {
            let kind = "unknown tokens that are spelled nearly like a known one, and have no effect";
            reader.warn_adding(kind, token, format_args!(", perhaps for {known}"));
        }
    }
}
