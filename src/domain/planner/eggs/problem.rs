//! Restates a request in the search's terms: what it starts from, what it must reach, and what each sex costs.

use super::children::{Children, Species};
use super::classes::{Class, ClassIx, Classes, MixIx, Role, Terms};
use super::nursery::{Individual, MonsterIx, Nursery, Origin};
use crate::domain::breeding::drawn::{Chances, sex_share};
use crate::domain::game::{Rulebook, SkillIx};
use crate::domain::planner::{Policy, Request};
use crate::domain::stable::{Sex, Stats};

/// Where breeds are free an egg still counts this much, so that the fewest eggs break ties.
const FREE_EGG_COST: f64 = 1e-7;
/// The distance of a species from which no chain of breeds leads to the target.
pub const OUT_OF_REACH: u8 = u8::MAX;

/// A monster that a search starts from, at a price.
#[derive(Clone, Copy)]
pub struct Seed {
    pub monster: MonsterIx,
    pub individual: Individual,
    pub price: f64,
}

/// Two owned animals, by their positions among the seeds.
#[derive(Clone, Copy)]
pub struct OwnedPair {
    pub parents: [u32; 2],
    pub mix: MixIx,
    pub child: Species,
}

pub struct Problem<'a> {
    pub book: &'a Rulebook,
    pub children: &'a Children,
    pub request: &'a Request,
    pub classes: Classes<'a>,
    /// Whether a pair must be a male and a female as they are.
    pub minds_sexes: bool,
    /// The positions of the required animals in the request's `owned`.
    pub required: Vec<usize>,
    pub target: Species,
    pub goal: Class,
    pub goal_role: Role,
    /// The owned animals, and then the catches.
    pub seeds: Vec<Seed>,
    /// Their other skills have names, so one that both parents have counts once.
    pub owned_pairs: Vec<OwnedPair>,
    /// The seeds that are the goal as they are.
    pub ready: Vec<Seed>,
    /// By mix, the cost of hatching the goal from a pair that gives the target.
    pub goal_costs: Vec<f64>,
    /// By species, the fewest breeds that lead from it to the target. The last entry is for no child.
    pub distances: Vec<u8>,
    /// By species and [`Role`], the eggs that it takes for one of that sex.
    pub eggs_for_sex: Vec<[f64; 4]>,
}

fn bits(flags: impl Iterator<Item = bool>) -> u8 {
    flags.enumerate().fold(0, |bits, (bit, is_set)| bits | u8::from(is_set) << bit)
}

impl<'a> Problem<'a> {
    /// The request is within the limits on wanted skills and further wishes, and its target is not retired.
    pub fn new(
        book: &'a Rulebook,
        children: &'a Children,
        request: &'a Request,
        nursery: &mut Nursery,
    ) -> Option<Self> {
        let required = Vec::from_iter(
            (0..request.owned.len()).filter(|&at| request.owned[at].policy == Policy::MustUse),
        );
        let wanted_stats =
            request.eggs.min_stats.iter().enumerate().filter_map(|(stat, &least)| Some((stat, least?)));
        let classes = Classes::new(Terms {
            chances: Chances::of(book)?,
            slots: book.birth.max_skills,
            skill_count: request.skills.len(),
            required_count: required.len(),
            stats: wanted_stats.collect(),
            may_boost: request.eggs.may_boost,
            egg_cost: f64::from(request.breed_cost).max(FREE_EGG_COST),
        });
        let minds_sexes = book.has_sexes() && !request.eggs.may_change_sex;
        let eggs_for_sex = (0..children.count() as Species).map(|species| {
            let [male, female] =
                [Sex::Male, Sex::Female].map(|sex| 1.0 / sex_share(book, children.species(species), sex));
            if minds_sexes {
                [male, female, 1.0, male.max(female)]
            } else {
                [f64::INFINITY, f64::INFINITY, 1.0, f64::INFINITY]
            }
        });
        let mut problem = Self {
            book,
            children,
            request,
            minds_sexes,
            required,
            target: children.position(request.target)?,
            goal: classes.terms.goal(request.eggs.max_other_skills),
            goal_role: Role::of(request.sex.filter(|_| minds_sexes)),
            classes,
            seeds: Vec::new(),
            owned_pairs: Vec::new(),
            ready: Vec::new(),
            goal_costs: Vec::new(),
            distances: Vec::new(),
            eggs_for_sex: eggs_for_sex.collect(),
        };
        problem.add_owned(nursery);
        problem.add_catches(nursery);
        problem.distances = problem.distances_to_target();
        problem.owned_pairs = problem.pair_owned();
        let goal_cost =
            |mix: usize| problem.hatching_cost(problem.target, mix as MixIx, problem.goal, problem.goal_role);
        problem.goal_costs = (0..problem.classes.mix_count()).map(goal_cost).collect();
        Some(problem)
    }

    /// The chance that an egg of a mix is of this class and role, and whether that takes the boost.
    pub fn odds(&self, species: Species, mix: MixIx, class: Class, role: Role) -> (f64, bool) {
        let (chance, is_boosted) = self.classes.odds(mix, class);
        (chance / self.eggs_for_sex[usize::from(species)][role as usize], is_boosted)
    }

    pub fn hatching_cost(&self, species: Species, mix: MixIx, class: Class, role: Role) -> f64 {
        self.classes.terms.egg_cost / self.odds(species, mix, class, role).0
    }

    /// `None` for a monster with more skills than the game now allows.
    fn class_of(&self, skills: &[SkillIx], stats: Stats, owned: Option<usize>) -> Option<ClassIx> {
        let wanted = bits(self.request.skills.iter().map(|skill| skills.contains(skill)));
        let count = u8::try_from(skills.len()).ok().filter(|&count| count <= self.classes.terms.slots)?;
        Some(self.classes.index(Class {
            skills: wanted,
            others: count - wanted.count_ones() as u8,
            stats: bits(self.classes.terms.stats.iter().map(|&(stat, least)| stats[stat] >= Some(least))),
            required: bits(self.required.iter().map(|&required| Some(required) == owned)),
        }))
    }

    fn is_allowed(&self, species: Species) -> bool {
        !self.request.avoid.contains(&self.children.species(species))
    }

    fn add_seed(&mut self, individual: Individual, price: f64, nursery: &mut Nursery) {
        let seed = Seed { monster: nursery.add(individual, price), individual, price };
        let is_of_wanted_sex = self.goal_role == Role::Either || self.goal_role == individual.role;
        let is_goal = individual.species == self.target
            && self.classes.class(individual.class).is_as_good_as(self.goal);
        self.ready.extend((is_goal && is_of_wanted_sex && !self.request.fresh).then_some(seed));
        // An owned animal of unknown sex can be the result, but no parent.
        self.seeds.extend((!self.minds_sexes || individual.role != Role::Either).then_some(seed));
    }

    fn add_owned(&mut self, nursery: &mut Nursery) {
        for (position, owned) in
            self.request.owned.iter().enumerate().filter(|(_, owned)| owned.policy != Policy::Keep)
        {
            let traits = &owned.traits;
            let species = self.children.position(traits.species).filter(|&species| self.is_allowed(species));
            let Some((species, class)) =
                species.zip(self.class_of(&traits.known_skills, traits.stats, Some(position)))
            else {
                continue;
            };
            let role = Role::of(self.minds_sexes.then_some(traits.sex));
            self.add_seed(
                Individual { species, class, role, origin: Origin::Owned(position), only_for: None },
                0.0,
                nursery,
            );
        }
    }

    fn add_catches(&mut self, nursery: &mut Nursery) {
        let Self { book, request, children, .. } = *self;
        for species in 0..children.count() as Species {
            let index = children.species(species);
            if !request.can_catch(book, index) || !self.is_allowed(species) {
                continue;
            }
            let Some(class) = self.class_of(&book[index].skills, Stats::default(), None) else { continue };
            let roles: &[Role] =
                if self.minds_sexes { &[Role::Male, Role::Female, Role::Opposite] } else { &[Role::Either] };
            for &role in roles {
                if self.eggs_for_sex[usize::from(species)][role as usize].is_finite() {
                    let individual =
                        Individual { species, class, role, origin: Origin::Caught, only_for: None };
                    self.add_seed(individual, request.catch_cost.into(), nursery);
                }
            }
        }
    }

    /// The species that some chain of breeds gives, whatever the sexes and the skills.
    fn species_within_reach(&self) -> Vec<Species> {
        let count = self.children.count();
        let mut is_new =
            Vec::from_iter((0..=count).map(|species| species < count && self.is_allowed(species as Species)));
        let mut reached: Vec<Species> = Vec::new();
        let mut reach = |species: Species, reached: &mut Vec<Species>| {
            if std::mem::take(&mut is_new[usize::from(species)]) {
                reached.push(species);
            }
        };
        self.seeds.iter().for_each(|seed| reach(seed.individual.species, &mut reached));
        let mut paired = 0;
        while let Some(&parent) = reached.get(paired) {
            paired += 1;
            for row in self.children.rows(parent, None) {
                (0..paired).for_each(|mate| reach(row[usize::from(reached[mate])], &mut reached));
            }
        }
        reached
    }

    fn distances_to_target(&self) -> Vec<u8> {
        let within_reach = self.species_within_reach();
        let mut distances = vec![OUT_OF_REACH; self.children.count() + 1];
        if !within_reach.contains(&self.target) {
            return distances;
        }
        distances[usize::from(self.target)] = 0;
        let mut left = Vec::from_iter(within_reach.iter().copied().filter(|&species| species != self.target));
        for distance in (1..).map(|distance: usize| distance.min(usize::from(OUT_OF_REACH - 1)) as u8) {
            let leads_on = |&mut species: &mut Species| {
                let is_nearer = |child: Species| distances[usize::from(child)] != OUT_OF_REACH;
                self.children
                    .rows(species, None)
                    .any(|row| within_reach.iter().any(|&mate| is_nearer(row[usize::from(mate)])))
            };
            let next = Vec::from_iter(left.extract_if(.., leads_on));
            if next.is_empty() {
                break;
            }
            next.into_iter().for_each(|species| distances[usize::from(species)] = distance);
        }
        distances
    }

    /// One pair for each child and mix. For the target there is one for each two species, which are the
    /// alternatives when several plans are asked for.
    fn pair_owned(&self) -> Vec<OwnedPair> {
        let owned = (0..).zip(&self.seeds).filter_map(|(at, seed): (u32, &Seed)| {
            let Origin::Owned(position) = seed.individual.origin else { return None };
            let skills = self.request.owned[position].traits.known_skills.iter();
            Some((
                at,
                seed.individual,
                Vec::from_iter(skills.filter(|skill| !self.request.skills.contains(skill))),
            ))
        });
        let owned = Vec::from_iter(owned);
        let [sires, dams] = [Role::Female, Role::Male]
            .map(|unfit| Vec::from_iter(owned.iter().filter(|(_, individual, _)| individual.role != unfit)));
        let width = self.distances.len();
        let mut is_seen = vec![false; self.classes.mix_count() * width];
        let mut seen_for_target = std::collections::HashSet::new();
        let mut is_of_sire = vec![false; self.book.skills.len()];
        let mut pairs = Vec::new();
        for &&(sire_at, sire, ref sires_others) in &sires {
            sires_others.iter().for_each(|skill| is_of_sire[skill.get()] = true);
            let mixes = self.classes.mixes_with(sire.class);
            for row in self.children.rows(sire.species, self.minds_sexes.then_some(Role::Male)) {
                for &&(dam_at, dam, ref dams_others) in dams.iter().filter(|dam| dam.0 != sire_at) {
                    let mix = match dams_others.iter().filter(|skill| is_of_sire[skill.get()]).count() {
                        0 => mixes[usize::from(dam.class)],
                        overlap => self.classes.mix_with_overlap([sire.class, dam.class], overlap as u8),
                    };
                    let child = row[usize::from(dam.species)];
                    let is_new = match child == self.target {
                        true => seen_for_target.insert((mix, sire.species, dam.species)),
                        false => !std::mem::replace(
                            &mut is_seen[usize::from(mix) * width + usize::from(child)],
                            true,
                        ),
                    };
                    pairs.extend(is_new.then_some(OwnedPair { parents: [sire_at, dam_at], mix, child }));
                }
            }
            sires_others.iter().for_each(|skill| is_of_sire[skill.get()] = false);
        }
        pairs
    }

    /// The wanted skills that no seed has.
    pub fn missing_skills(&self) -> impl Iterator<Item = SkillIx> {
        let had =
            self.seeds.iter().fold(0, |bits, seed| bits | self.classes.class(seed.individual.class).skills);
        self.request
            .skills
            .iter()
            .enumerate()
            .filter(move |(bit, _)| had >> bit & 1 == 0)
            .map(|(_, &skill)| skill)
    }

    pub fn reaches_target(&self) -> bool {
        self.distances[usize::from(self.target)] == 0
    }

    /// It is false only if there is no plan.
    pub fn may_have_a_plan(&self) -> bool {
        !self.ready.is_empty() || self.reaches_target() && self.missing_skills().next().is_none()
    }
}
