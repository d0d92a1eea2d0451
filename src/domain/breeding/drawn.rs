//! Skills and stats in a game where they pass by chance: drawing an egg's, and the odds of what is wanted.

use super::Dice;
use crate::domain::game::{Draws, Rulebook, SkillIx, SpeciesIx, StatDraw};
use crate::domain::stable::{Sex, Stats, Traits};

/// What an egg must have to be kept.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Keeper {
    pub skills: Vec<SkillIx>,
    /// The most skills that it may have beside those. `None` is any number.
    pub max_other_skills: Option<u8>,
    pub min_stats: Stats,
    pub sex: Option<Sex>,
}

impl Keeper {
    pub fn accepts(&self, monster: &Traits) -> bool {
        let others = monster.known_skills.iter().filter(|skill| !self.skills.contains(skill)).count();
        self.skills.iter().all(|skill| monster.known_skills.contains(skill))
            && self.max_other_skills.is_none_or(|most| others <= most.into())
            && monster.stats.iter().zip(&self.min_stats).all(|(has, least)| has >= least)
            && self.sex.is_none_or(|sex| sex == monster.sex)
    }

    /// The chance that an egg of these parents is kept. A wanted skill that comes by luck does not count.
    pub fn odds(
        &self,
        chances: Chances<'_>,
        parents: [&Traits; 2],
        child: SpeciesIx,
        is_boosted: bool,
    ) -> f64 {
        let pool = pool(parents);
        if !self.skills.iter().all(|skill| pool.contains(skill)) {
            return 0.0;
        }
        let others = self.max_other_skills.map_or(usize::from(u8::MAX), usize::from);
        let wanted_stat = |(stat, least): (usize, &Option<u16>)| {
            let holders = parents.iter().filter(|parent| parent.stats[stat] >= *least).count();
            Some(WantedStat { stat, least: (*least)?, holders })
        };
        let stats = Vec::from_iter(self.min_stats.iter().enumerate().filter_map(wanted_stat));
        chances.of_skills(pool.len(), self.skills.len(), others, is_boosted)
            * chances.of_stats(&stats)
            * self.sex.map_or(1.0, |sex| sex_share(chances.book, child, sex))
    }
}

/// A stat that an egg must have at some value.
#[derive(Debug, Clone, Copy)]
pub struct WantedStat {
    /// A position in [`crate::domain::stable::STAT_NAMES`].
    pub stat: usize,
    pub least: u16,
    /// How many of the two parents have that value.
    pub holders: usize,
}

/// The draws of one game.
#[derive(Clone, Copy)]
pub struct Chances<'a> {
    book: &'a Rulebook,
    draws: &'a Draws,
}

/// The different skills that two parents have between them.
fn pool(parents: [&Traits; 2]) -> Vec<SkillIx> {
    let mut pool = Vec::from_iter(parents.iter().flat_map(|parent| parent.known_skills.iter().copied()));
    pool.sort();
    pool.dedup();
    pool
}

fn binomial(all: usize, chosen: usize) -> f64 {
    (0..chosen).fold(1.0, |ways, taken| ways * (all - taken) as f64 / (taken + 1) as f64)
}

pub fn sex_share(book: &Rulebook, species: SpeciesIx, sex: Sex) -> f64 {
    let females = book[species].female_percent;
    f64::from(if sex == Sex::Female { females } else { 100 - females }) / 100.0
}

/// The fewest eggs among which there is a keeper nine times in ten. `probability` is above 0.
pub fn eggs_for_nine_in_ten(probability: f64) -> u32 {
    // Without the small deduction, rounding would ask for two eggs where one has just nine chances in ten.
    (0.1_f64.ln() / (-probability.min(1.0)).ln_1p() - 1e-9).ceil().max(1.0) as u32
}

impl<'a> Chances<'a> {
    /// `None` if nothing passes by chance in the game.
    pub fn of(book: &'a Rulebook) -> Option<Self> {
        Some(Self { book, draws: book.draws()? })
    }

    fn slots(self) -> usize {
        self.book.birth.max_skills.into()
    }

    /// Each number of skills that a draw can give, with its weight. A boost always gives the most.
    fn counts(self, weights: &[u16], first: usize, is_boosted: bool) -> Vec<(usize, u64)> {
        if is_boosted {
            vec![(self.slots(), 1)]
        } else {
            (first..).zip(weights.iter().map(|&weight| weight.into())).collect()
        }
    }

    /// The chance that an egg has `wanted` given skills of its parents' `pool`, and at most `others` more.
    pub fn of_skills(self, pool: usize, wanted: usize, others: usize, is_boosted: bool) -> f64 {
        let mean = |counts: &[(usize, u64)], value: &dyn Fn(usize) -> f64| {
            let total: u64 = counts.iter().map(|&(_, weight)| weight).sum();
            counts.iter().map(|&(count, weight)| weight as f64 * value(count)).sum::<f64>() / total as f64
        };
        let added = self.counts(&self.draws.added, 0, is_boosted);
        mean(&self.counts(&self.draws.inherited, 1, is_boosted), &|drawn| {
            let inherited = drawn.min(pool);
            if inherited < wanted {
                return 0.0;
            }
            let has_wanted = binomial(pool - wanted, inherited - wanted) / binomial(pool, inherited);
            has_wanted
                * mean(&added, &|added| f64::from((inherited + added).min(self.slots()) <= wanted + others))
        })
    }

    /// The chance that an egg has all of these stats.
    pub fn of_stats(self, wanted: &[WantedStat]) -> f64 {
        if wanted.is_empty() {
            return 1.0;
        }
        let values = f64::from(self.book.birth.stats.max) + 1.0;
        let weighted = |draw: &StatDraw| {
            let chance = |wanted: &WantedStat| match draw.copies(wanted.stat) {
                true => wanted.holders as f64 / 2.0,
                false => (values - f64::from(wanted.least)) / values,
            };
            f64::from(draw.weight) * wanted.iter().map(chance).product::<f64>()
        };
        let draws = self.draws.stats.iter();
        draws.clone().map(weighted).sum::<f64>() / draws.map(|draw| f64::from(draw.weight)).sum::<f64>()
    }

    /// An egg's skills and stats. The same seed gives the same on every platform and in every release.
    pub fn hatch(self, parents: [&Traits; 2], seed: i32, is_boosted: bool) -> (Vec<SkillIx>, Stats) {
        let mut dice = Dice::new("egg", seed, 0, "");
        (self.draw_skills(parents, is_boosted, &mut dice), self.draw_stats(parents, &mut dice))
    }

    fn draw_skills(self, parents: [&Traits; 2], is_boosted: bool, dice: &mut Dice) -> Vec<SkillIx> {
        let mut count = |weights: &[u16], first: usize| {
            dice.weighted(self.counts(weights, first, is_boosted).into_iter()).unwrap_or(0)
        };
        let [inherited, added] = [count(&self.draws.inherited, 1), count(&self.draws.added, 0)];
        let mut pool = pool(parents);
        let mut skills = Vec::new();
        while skills.len() < inherited && !pool.is_empty() {
            skills.push(pool.remove(dice.below(pool.len() as u64) as usize));
        }
        for _ in 0..added.min(self.slots().saturating_sub(skills.len())) {
            let lacking = (0..self.book.skills.len())
                .map(SkillIx::new)
                .filter(|skill| !self.book[*skill].retired && !skills.contains(skill));
            let drawn = dice.weighted(lacking.map(|skill| (skill, self.book[skill].weight.into())));
            skills.extend(drawn);
        }
        skills
    }

    /// A stat that is copied from a parent whose own is unknown is unknown too.
    fn draw_stats(self, parents: [&Traits; 2], dice: &mut Dice) -> Stats {
        let draw = dice.weighted(self.draws.stats.iter().map(|draw| (draw, draw.weight.into())));
        std::array::from_fn(|stat| match draw.filter(|_| self.draws.has_stat(stat))?.copies(stat) {
            true => parents[dice.below(2) as usize].stats[stat],
            false => Some(dice.within([0, self.book.birth.stats.max.into()]) as u16),
        })
    }
}
