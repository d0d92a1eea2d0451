//! What eggs cost, worked out by trying everything and without the planner's shortcuts.

use std::collections::HashMap;

use super::{GOOD_HP, HP, SLOTS};
use crate::domain::breeding::{Pair, outcome};
use crate::domain::game::{Rulebook, SkillIx, SpeciesIx};
use crate::domain::planner::{Plan, Policy, Request, Source};
use crate::domain::stable::{Sex, Traits};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Role {
    Is(Sex),
    Either,
    Opposite,
}

/// A monster as the model of costs sees it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Part {
    species: SpeciesIx,
    role: Role,
    /// A bit for each wanted skill, by its number in the game.
    skills: u8,
    others: usize,
    has_hp: bool,
    /// A bit for each required animal that went into it.
    required: u8,
    owned: Option<usize>,
}

pub(super) struct Model<'a> {
    book: &'a Rulebook,
    request: &'a Request,
    /// By pool, wanted skills and others.
    odds: HashMap<[usize; 3], f64>,
}

/// Goes through every set of the pool that can be inherited. The wanted skills are the lowest bits.
fn counted_odds(
    [pool, wanted, others]: [usize; 3],
    inherited: &[(usize, f64)],
    added: &[(usize, f64)],
) -> f64 {
    let mut total = 0.0;
    for &(drawn, chance) in inherited {
        let sets =
            Vec::from_iter((0..1_u32 << pool).filter(|set| set.count_ones() as usize == drawn.min(pool)));
        let good = sets.iter().filter(|set| set.trailing_ones() as usize >= wanted).count();
        let few_enough: f64 = added
            .iter()
            .filter(|(more, _)| (drawn.min(pool) + more).min(SLOTS) <= wanted + others)
            .map(|(_, chance)| chance)
            .sum();
        total += chance * good as f64 / sets.len() as f64 * few_enough;
    }
    total
}

fn bits(skills: &[SkillIx]) -> u8 {
    skills.iter().fold(0, |bits, skill| bits | 1 << skill.get())
}

impl<'a> Model<'a> {
    pub(super) fn new(book: &'a Rulebook, request: &'a Request) -> Self {
        let keys = (0..=2 * SLOTS).flat_map(|pool| {
            (0..=2).flat_map(move |wanted| (0..=SLOTS).map(move |others| [pool, wanted, others]))
        });
        let odds = keys.map(|key| {
            let plain = counted_odds(
                key,
                &[(1, 0.5), (2, 1.0 / 3.0), (3, 1.0 / 6.0)],
                &[(0, 0.5), (1, 0.25), (2, 0.25)],
            );
            let boosted = if request.eggs.may_boost {
                counted_odds(key, &[(SLOTS, 1.0)], &[(SLOTS, 1.0)])
            } else {
                0.0
            };
            (key, plain.max(boosted))
        });
        Self { book, request, odds: odds.collect() }
    }

    fn minds_sexes(&self) -> bool {
        self.book.has_sexes() && !self.request.eggs.may_change_sex
    }

    fn roles(&self) -> Vec<Role> {
        if self.minds_sexes() {
            vec![Role::Is(Sex::Male), Role::Is(Sex::Female), Role::Either, Role::Opposite]
        } else {
            vec![Role::Either]
        }
    }

    fn share(&self, species: SpeciesIx, role: Role) -> f64 {
        let females = f64::from(self.book[species].female_percent) / 100.0;
        match role {
            Role::Is(Sex::Female) => females,
            Role::Is(_) => 1.0 - females,
            Role::Either => 1.0,
            Role::Opposite => females.min(1.0 - females),
        }
    }

    fn part(&self, traits: &Traits, role: Role, owned: Option<usize>) -> Part {
        let skills = bits(&traits.known_skills) & bits(&self.request.skills);
        let is_required = |&position: &usize| self.request.owned[position].policy == Policy::MustUse;
        Part {
            species: traits.species,
            role,
            skills,
            owned,
            others: traits.known_skills.len() - skills.count_ones() as usize,
            has_hp: self.request.eggs.min_stats[HP].is_some() && traits.stats[HP] >= Some(GOOD_HP),
            required: owned.filter(is_required).map_or(0, |position| 1 << position),
        }
    }

    fn owned(&self, position: usize) -> Part {
        let traits = &self.request.owned[position].traits;
        self.part(
            traits,
            if self.minds_sexes() { Role::Is(traits.sex) } else { Role::Either },
            Some(position),
        )
    }

    fn wild(&self, species: SpeciesIx, role: Role) -> Part {
        self.part(
            &Traits { known_skills: self.book[species].skills.clone(), ..Traits::new(species, Sex::Unknown) },
            role,
            None,
        )
    }

    pub(super) fn leaves(&self) -> Vec<(Part, f64)> {
        let Self { book, request, .. } = *self;
        let owned =
            (0..request.owned.len()).filter(|&position| request.owned[position].policy != Policy::Keep);
        let mut leaves = Vec::from_iter(owned.map(|position| (self.owned(position), 0.0)));
        for species in book.current_species().filter(|&species| request.can_catch(book, species)) {
            let roles = self.roles().into_iter().filter(|&role| {
                self.share(species, role) > 0.0 && (role != Role::Either || !self.minds_sexes())
            });
            leaves.extend(roles.map(|role| (self.wild(species, role), f64::from(request.catch_cost))));
        }
        leaves.retain(|(part, _)| !request.avoid.contains(&part.species));
        leaves
    }

    /// With `base` as the base.
    fn species_of_children(&self, base: Part, mate: Part) -> Vec<SpeciesIx> {
        let with = |sex: Sex| {
            outcome(
                self.book,
                Pair {
                    base_sex: Some(sex),
                    ..Pair::of_species(self.book, [base.species, mate.species], 0, false)
                },
            )
            .species
        };
        match (base.role, mate.role) {
            _ if base.owned.is_some() && base.owned == mate.owned => Vec::new(),
            _ if !self.minds_sexes() => vec![with(Sex::Male), with(Sex::Female)],
            (Role::Is(own), Role::Is(other)) if own != other => vec![with(own)],
            (Role::Either, Role::Opposite) | (Role::Opposite, Role::Either)
                if with(Sex::Male) == with(Sex::Female) =>
            {
                vec![with(Sex::Male)]
            }
            _ => Vec::new(),
        }
    }

    fn eggs(&self, [base, mate]: [Part; 2], child: Part) -> f64 {
        let pool = match base.owned.zip(mate.owned) {
            Some(both) => <[usize; 2]>::from(both)
                .iter()
                .fold(0, |all, &at| all | bits(&self.request.owned[at].traits.known_skills))
                .count_ones() as usize,
            None => (base.skills | mate.skills).count_ones() as usize + base.others + mate.others,
        };
        let holders = f64::from(u8::from(base.has_hp) + u8::from(mate.has_hp));
        let hp = if child.has_hp { 2.0 / 3.0 * holders / 2.0 + 1.0 / 3.0 * 0.2 } else { 1.0 };
        let has_them = child.skills & !(base.skills | mate.skills) == 0;
        1.0 / (f64::from(has_them)
            * self.odds[&[pool, child.skills.count_ones() as usize, child.others]]
            * hp
            * self.share(child.species, child.role))
    }

    fn children(&self, base: Part, mate: Part) -> Vec<(Part, f64)> {
        let mut children = Vec::new();
        for species in self
            .species_of_children(base, mate)
            .into_iter()
            .filter(|species| !self.request.avoid.contains(species))
        {
            for skills in (0..4_u8).filter(|skills| skills & !(base.skills | mate.skills) == 0) {
                for others in 0..=SLOTS - skills.count_ones() as usize {
                    for has_hp in [false, true]
                        .into_iter()
                        .filter(|&has_hp| !has_hp || self.request.eggs.min_stats[HP].is_some())
                    {
                        let parts = self.roles().into_iter().map(|role| Part {
                            species,
                            role,
                            skills,
                            others,
                            has_hp,
                            required: base.required | mate.required,
                            owned: None,
                        });
                        children.extend(
                            parts
                                .map(|child| (child, self.eggs([base, mate], child)))
                                .filter(|(_, eggs)| eggs.is_finite()),
                        );
                    }
                }
            }
        }
        children
    }

    fn is_goal(&self, part: Part) -> bool {
        let request = self.request;
        let required = (0..request.owned.len())
            .filter(|&at| request.owned[at].policy == Policy::MustUse)
            .fold(0, |bits, at| bits | 1 << at);
        part.species == request.target
            && part.skills == bits(&request.skills)
            && part.required == required
            && request.eggs.max_other_skills.is_none_or(|most| part.others <= most.into())
            && part.has_hp == request.eggs.min_stats[HP].is_some()
            && request.sex.filter(|_| self.minds_sexes()).is_none_or(|sex| part.role == Role::Is(sex))
    }

    pub(super) fn ready_cost(&self) -> f64 {
        let ready = self.leaves().into_iter().filter(|&(part, _)| self.is_goal(part) && !self.request.fresh);
        ready.map(|(_, cost)| cost).fold(f64::INFINITY, f64::min)
    }

    /// Pairs every monster with every other, the cheapest first.
    pub(super) fn cheapest_tree(&self) -> f64 {
        let mut best = self.ready_cost();
        let mut waiting: HashMap<Part, f64> = self.leaves().into_iter().collect();
        let mut settled: HashMap<Part, f64> = HashMap::new();
        while let Some((&part, &cost)) =
            waiting.iter().min_by(|left, right| left.1.total_cmp(right.1)).filter(|(_, cost)| **cost < best)
        {
            waiting.remove(&part);
            settled.insert(part, cost);
            for (&mate, &mate_cost) in &settled {
                for (child, eggs) in self.children(part, mate).into_iter().chain(self.children(mate, part)) {
                    let total = cost + mate_cost + eggs;
                    best = if self.is_goal(child) { best.min(total) } else { best };
                    if !settled.contains_key(&child) {
                        let known = waiting.entry(child).or_insert(total);
                        *known = known.min(total);
                    }
                }
            }
        }
        best
    }

    /// Tries every list of at most so many more steps, in which any monster that is paid for may serve again.
    pub(super) fn cheapest_with_sharing(
        &self,
        at_hand: &[Part],
        spent: f64,
        steps_left: usize,
        best: &mut f64,
    ) {
        let pairs = Vec::from_iter((0..at_hand.len()).flat_map(|base| {
            (0..at_hand.len()).filter(move |&mate| mate != base).map(move |mate| [base, mate])
        }));
        let mut cheapest: HashMap<(Part, Option<usize>), f64> = HashMap::new();
        for pair in pairs {
            // A monster that opposes its mate's sex serves once.
            let used_up = pair.into_iter().find(|&parent| at_hand[parent].role == Role::Opposite);
            for (child, eggs) in self.children(at_hand[pair[0]], at_hand[pair[1]]) {
                let known = cheapest.entry((child, used_up)).or_insert(eggs);
                *known = known.min(eggs);
            }
        }
        for (&(child, _), eggs) in &cheapest {
            *best = if self.is_goal(child) { best.min(spent + eggs) } else { *best };
        }
        for ((child, used_up), eggs) in cheapest {
            if steps_left > 1 && spent + eggs + 1.0 < *best {
                let mut next = at_hand.to_vec();
                used_up.into_iter().for_each(|parent| _ = next.remove(parent));
                next.push(child);
                self.cheapest_with_sharing(&next, spent + eggs, steps_left - 1, best);
            }
        }
    }

    /// Works a plan's cost out again from its steps, and checks that each can be played.
    pub(super) fn cost_of(&self, plan: &Plan) -> f64 {
        let limits = &plan.hatching.as_ref().unwrap().limits;
        let mut parts: Vec<Part> = Vec::new();
        let mut cost = 0.0;
        for (position, monster) in plan.monsters.iter().enumerate() {
            let role = monster
                .sex
                .map_or(if limits[position].opposes_mate { Role::Opposite } else { Role::Either }, Role::Is);
            let uses = plan.steps.iter().filter(|step| step.parents().contains(&position));
            assert!(
                role != Role::Opposite
                    || std::collections::HashSet::<usize>::from_iter(uses.map(|step| step.base + step.mate))
                        .len()
                        == 1
            );
            parts.push(match (&monster.source, plan.step_of(position).map(|step| plan.steps[step])) {
                (Source::Owned { id, .. }, _) => self.owned(id.uuid().as_u128() as usize),
                (_, None) => {
                    cost += f64::from(self.request.catch_cost);
                    self.wild(monster.species, role)
                }
                (_, Some(step)) => {
                    let [base, mate] = step.parents().map(|parent| parts[parent]);
                    assert!(
                        step.base != step.mate
                            && self.species_of_children(base, mate).contains(&monster.species)
                    );
                    let skills = bits(&plan.skills_of(position));
                    let others = limits[position]
                        .max_other_skills
                        .map_or(SLOTS, usize::from)
                        .min(SLOTS - skills.count_ones() as usize);
                    let child = Part {
                        species: monster.species,
                        role,
                        skills,
                        others,
                        has_hp: limits[position].min_stats[HP].is_some(),
                        required: base.required | mate.required,
                        owned: None,
                    };
                    cost += self.eggs([base, mate], child);
                    child
                }
            });
        }
        assert!(self.is_goal(parts[plan.result()]) && plan.is_well_formed());
        cost
    }
}
