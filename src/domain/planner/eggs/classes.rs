//! All that matters of a monster beside its species and its sex, and the odds that follow from it.

use crate::domain::breeding::drawn::{Chances, WantedStat};
use crate::domain::stable::Sex;

pub type ClassIx = u16;
pub type MixIx = u16;

/// The sex that a monster has, or is hatched for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Role {
    Male,
    Female,
    /// Whichever it turns out to have. Its mate then takes [`Role::Opposite`], unless sexes do not matter.
    Either,
    /// The other one than its mate's. It is priced at its species' rarer sex.
    Opposite,
}

impl Role {
    pub const ALL: [Self; 4] = [Self::Male, Self::Female, Self::Either, Self::Opposite];

    pub fn of(sex: Option<Sex>) -> Self {
        match sex {
            Some(Sex::Male) => Self::Male,
            Some(Sex::Female) => Self::Female,
            _ => Self::Either,
        }
    }

    pub fn sex(self) -> Option<Sex> {
        match self {
            Self::Male => Some(Sex::Male),
            Self::Female => Some(Sex::Female),
            Self::Either | Self::Opposite => None,
        }
    }
}

/// What a monster has. Each field but `others` has a bit for each thing of its kind that the request names.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Class {
    pub skills: u8,
    /// The most skills that it has beside those.
    pub others: u8,
    pub stats: u8,
    /// The required animals that it is, or descends from.
    pub required: u8,
}

/// What two parents have between them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Mix {
    pub skills: u8,
    /// The number of their different skills, wanted or not.
    pub pool: u8,
    pub stats_of_one: u8,
    pub stats_of_both: u8,
    pub required: u8,
}

/// A class that a mix can give, and the expected cost of an egg of it, whatever its sex.
#[derive(Clone, Copy)]
pub struct Yield {
    pub class: ClassIx,
    pub cost: f64,
}

/// What a request wants of the result, and what an egg costs.
pub struct Terms<'a> {
    pub chances: Chances<'a>,
    /// The number of skills that a monster can hold.
    pub slots: u8,
    pub skill_count: usize,
    pub required_count: usize,
    /// Each stat with its least value.
    pub stats: Vec<(usize, u16)>,
    pub may_boost: bool,
    pub egg_cost: f64,
}

pub struct Classes<'a> {
    pub terms: Terms<'a>,
    all: Vec<Class>,
    mixes: indexmap::IndexSet<Mix, foldhash::fast::FixedState>,
    /// A row for each parent's class, with a cell for each of its mate's.
    mix_of_classes: Vec<MixIx>,
    /// By pool, number of wanted skills and others: the best chance, and whether it takes the boost.
    skill_odds: Vec<Vec<Vec<(f64, bool)>>>,
    yields: Vec<Vec<Yield>>,
    /// By class, those that are no better in any pair. It is one of them itself.
    no_better: Vec<Vec<ClassIx>>,
    /// By mix, the same mix with one more unwanted skill in its pool.
    thinner: Vec<Option<MixIx>>,
}

/// Every set of some of these bits.
fn subsets(bits: u8) -> impl Iterator<Item = u8> + Clone {
    (0..=bits).filter(move |subset| subset & !bits == 0)
}

fn first_bits(count: usize) -> u8 {
    (1 << count) - 1
}

impl Class {
    pub fn skill_count(self) -> u8 {
        self.skills.count_ones() as u8 + self.others
    }

    /// Whether it has all that another has, and no more skills in all. It then gives at least as good odds.
    pub fn is_as_good_as(self, other: Self) -> bool {
        let lacks = other.skills & !self.skills | other.stats & !self.stats | other.required & !self.required;
        lacks == 0 && self.skill_count() <= other.skill_count()
    }

    /// It takes none of the two parents' other skills to be the same.
    pub fn with(self, mate: Self) -> Mix {
        let skills = self.skills | mate.skills;
        Mix {
            skills,
            pool: skills.count_ones() as u8 + self.others + mate.others,
            stats_of_one: self.stats ^ mate.stats,
            stats_of_both: self.stats & mate.stats,
            required: self.required | mate.required,
        }
    }
}

impl Terms<'_> {
    /// All that is wanted, with at most so many other skills.
    pub fn goal(&self, max_other_skills: Option<u8>) -> Class {
        let room = self.slots.saturating_sub(self.skill_count as u8);
        Class {
            skills: first_bits(self.skill_count),
            others: max_other_skills.unwrap_or(room).min(room),
            stats: first_bits(self.stats.len()),
            required: first_bits(self.required_count),
        }
    }

    /// In the order of their fields, which [`Classes::index`] relies on.
    fn classes(&self) -> Vec<Class> {
        let goal = self.goal(None);
        let mut all = Vec::new();
        for skills in subsets(goal.skills) {
            for others in 0..=self.slots.saturating_sub(skills.count_ones() as u8) {
                for stats in subsets(goal.stats) {
                    all.extend(subsets(goal.required).map(|required| Class {
                        skills,
                        others,
                        stats,
                        required,
                    }));
                }
            }
        }
        all
    }

    fn skill_odds(&self, pool: usize, wanted: usize, others: usize) -> (f64, bool) {
        let chance = |is_boosted: bool| self.chances.of_skills(pool, wanted, others, is_boosted).min(1.0);
        let [plain, boosted] = [chance(false), if self.may_boost { chance(true) } else { 0.0 }];
        if boosted > plain + 1e-12 { (boosted, true) } else { (plain, false) }
    }

    fn stat_odds(&self, mix: Mix, wanted: u8) -> f64 {
        let asked = self.stats.iter().enumerate().filter(|(bit, _)| wanted >> bit & 1 == 1);
        let with_holders = asked.map(|(bit, &(stat, least))| {
            let holders = (mix.stats_of_one >> bit & 1) + 2 * (mix.stats_of_both >> bit & 1);
            WantedStat { stat, least, holders: holders.into() }
        });
        self.chances.of_stats(&Vec::from_iter(with_holders))
    }
}

impl<'a> Classes<'a> {
    pub fn new(terms: Terms<'a>) -> Self {
        let all = terms.classes();
        let slots = usize::from(terms.slots);
        let by_others = |pool: usize, wanted: usize| {
            Vec::from_iter((0..=slots).map(|others| terms.skill_odds(pool, wanted, others)))
        };
        let by_wanted =
            |pool: usize| Vec::from_iter((0..=terms.skill_count).map(|wanted| by_others(pool, wanted)));
        let no_better = |&class: &Class| {
            Vec::from_iter(
                (0..all.len() as ClassIx).filter(|&other| class.is_as_good_as(all[usize::from(other)])),
            )
        };
        let mut mixes = indexmap::IndexSet::default();
        let pairs = all.iter().flat_map(|&class| all.iter().map(move |&mate| class.with(mate)));
        let mix_of_classes = pairs.map(|mix| mixes.insert_full(mix).0 as MixIx).collect();
        let thinner = |mix: &Mix| Some(mixes.get_index_of(&Mix { pool: mix.pool + 1, ..*mix })? as MixIx);
        let mut classes = Self {
            skill_odds: (0..=2 * slots).map(by_wanted).collect(),
            no_better: all.iter().map(no_better).collect(),
            thinner: mixes.iter().map(thinner).collect(),
            yields: Vec::new(),
            mix_of_classes,
            mixes,
            all,
            terms,
        };
        classes.yields = classes.mixes.iter().map(|&mix| classes.list_yields(mix)).collect();
        classes
    }

    fn list_yields(&self, mix: Mix) -> Vec<Yield> {
        let mut yields = Vec::new();
        for stats in subsets(first_bits(self.terms.stats.len())) {
            let stat_odds = self.terms.stat_odds(mix, stats);
            for skills in subsets(mix.skills) {
                let mut best_so_far = 0.0;
                for others in 0..=self.terms.slots.saturating_sub(skills.count_ones() as u8) {
                    let class = Class { skills, others, stats, required: mix.required };
                    let chance = stat_odds * self.skill_odds_of(mix, class).0;
                    // To allow one more other skill is of use only if that improves the odds.
                    if chance > best_so_far {
                        best_so_far = chance;
                        yields.push(Yield { class: self.index(class), cost: self.terms.egg_cost / chance });
                    }
                }
            }
        }
        yields
    }

    fn skill_odds_of(&self, mix: Mix, class: Class) -> (f64, bool) {
        self.skill_odds[usize::from(mix.pool)][class.skills.count_ones() as usize][usize::from(class.others)]
    }

    /// The chance that an egg of a mix is of a class, and whether that takes the boost.
    pub fn odds(&self, mix: MixIx, class: Class) -> (f64, bool) {
        let mix = self.mixes[usize::from(mix)];
        if class.skills & !mix.skills != 0 || class.required & !mix.required != 0 {
            return (0.0, false);
        }
        let (chance, is_boosted) = self.skill_odds_of(mix, class);
        (chance * self.terms.stat_odds(mix, class.stats), is_boosted)
    }

    pub fn count(&self) -> usize {
        self.all.len()
    }

    pub fn mix_count(&self) -> usize {
        self.mixes.len()
    }

    pub fn class(&self, class: ClassIx) -> Class {
        self.all[usize::from(class)]
    }

    /// The class holds no more skills than a monster can.
    pub fn index(&self, class: Class) -> ClassIx {
        let fields = |Class { skills, others, stats, required }: Class| (skills, others, stats, required);
        self.all.partition_point(|&earlier| fields(earlier) < fields(class)) as ClassIx
    }

    /// By the mate's class.
    pub fn mixes_with(&self, class: ClassIx) -> &[MixIx] {
        &self.mix_of_classes[usize::from(class) * self.count()..][..self.count()]
    }

    /// The mix of two parents that have so many of their other skills in common.
    pub fn mix_with_overlap(&self, [class, mate]: [ClassIx; 2], overlap: u8) -> MixIx {
        let fewer = Class { others: self.class(mate).others - overlap, ..self.class(mate) };
        self.mixes_with(class)[usize::from(self.index(fewer))]
    }

    pub fn yields(&self, mix: MixIx) -> &[Yield] {
        &self.yields[usize::from(mix)]
    }

    pub fn no_better_than(&self, class: ClassIx) -> &[ClassIx] {
        &self.no_better[usize::from(class)]
    }

    /// The same mix with ever more unwanted skills.
    pub fn thinner_than(&self, mix: MixIx) -> impl Iterator<Item = MixIx> {
        std::iter::successors(self.thinner[usize::from(mix)], |&mix| self.thinner[usize::from(mix)])
    }
}
