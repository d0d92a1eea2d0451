//! What each animal of a natural game draws for itself: personality, orientation and lifespan.

use super::Dice;
use crate::domain::game::{Caste, DAYS_PER_YEAR};
use crate::domain::stable::{Animal, Born, Facet, Interest, Life, Personality};

const INTEREST_IN_OTHER_SEX: [u32; 3] = [5, 20, 75];
const INTEREST_IN_OWN_SEX: [u32; 3] = [75, 20, 5];
const DAYS_PER_MONTH: i64 = 28;

pub fn days(years: u32) -> i64 {
    i64::from(years) * DAYS_PER_YEAR
}

/// A stable's day 0 is the first of the year 1, and each month has 28 days.
pub fn date(day: i64) -> Option<Born> {
    let parts = [day / DAYS_PER_YEAR, day % DAYS_PER_YEAR / DAYS_PER_MONTH, day % DAYS_PER_MONTH];
    let [year, month, day] = parts.map(|part| u32::try_from(part + 1).ok());
    Born::new(year?, month?, day?)
}

pub fn is_adult(caste: &Caste, birth_day: Option<i64>, today: i64) -> bool {
    birth_day.is_none_or(|born| today >= born + days(caste.ages.child))
}

/// Half are below each facet's median and half above, and most are near it.
fn draw_personality(caste: Option<&Caste>, dice: &mut Dice) -> Personality {
    Facet::ALL.map(|facet| {
        let (least, most) = facet.scale().into_inner();
        let spread = caste.and_then(|caste| caste.temperament.facets.get(&facet));
        let [least, median, most] = spread.unwrap_or(&[least, least + 50, most]).map(f64::from);
        let lean = dice.fraction() + dice.fraction() - 1.0;
        (median + lean * if lean < 0.0 { median - least } else { most - median }).round() as i8
    })
}

pub fn personality(animal: &Animal) -> Personality {
    let by_tag = || draw_personality(animal.caste(), &mut Dice::new("personality", 0, 0, &animal.tag));
    animal.life.personality.unwrap_or_else(by_tag)
}

/// Fixes the personality that an animal's tag draws, for before it gets another tag. A studbook's animals
/// are real, so none is stored for them.
pub fn keep_personality(animal: &mut Animal) {
    if animal.game.book.has_castes() && !animal.game.book.own_species {
        animal.life.personality = Some(personality(animal));
    }
}

/// The life of one that is born today. Where age does not matter, as in a studbook, none is kept.
pub fn newborn(caste: &Caste, today: i64, enclosure: Option<String>, dice: &mut Dice) -> Life {
    let personality = draw_personality(Some(caste), dice);
    match today == 0 && caste.ages == Default::default() && !caste.speaks {
        true => Life { enclosure, ..Life::default() },
        false => {
            Life { birth_day: Some(today), personality: Some(personality), enclosure, ..Life::default() }
        }
    }
}

/// Draws what is still open when time first passes for an animal.
pub fn settle(life: &mut Life, caste: &Caste, today: i64, dice: &mut Dice) {
    for (interest, sex) in life.interests.iter_mut().zip(Life::SEXES) {
        let usual = if sex == caste.sex { INTEREST_IN_OWN_SEX } else { INTEREST_IN_OTHER_SEX };
        let weights =
            caste.temperament.orientation.get(&sex).copied().or(caste.sex.opposite().map(|_| usual));
        let drawn = dice.weighted(Interest::ALL.into_iter().zip(weights.unwrap_or([0, 0, 1]).map(u64::from)));
        *interest = interest.or(drawn);
    }
    // One of unknown age is taken to have grown up today.
    let childhood = days(caste.ages.child);
    let born = life.birth_day;
    let born = born.unwrap_or(today - childhood);
    life.ready_day.get_or_insert(today.max(born + childhood));
    if let Some([least, most]) = caste.ages.lifespan.map(|years| years.map(days)) {
        let span = least + dice.below((most - least + 1) as u64) as i64;
        life.death_day.get_or_insert((born + span).max(today + 1));
    }
}
