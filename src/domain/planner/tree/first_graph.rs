//! Step 1 of the search: the coarsest graph, which knows only species and sexes.
//!
//! It ignores plus, skills, and that a claim can be used only once. `refine` adds those later.

use super::graph::{Builder, Graph, Need, Role};
use super::problem::{ActIx, Leaf, Origin, Problem};
use super::sets::SetIx;
use crate::domain::breeding::{Link, Pair, Recipe, outcomes};
use crate::domain::game::{Couple, SpeciesIx};
use crate::domain::planner::means::OfferKind;
use crate::domain::stable::Sex;

/// How a monster's sex comes about, as bits. A need takes the monsters whose bit it has.
type Sexes = u8;
/// The player chooses its sex: it is bred, or it is a catch that costs the same in both sexes.
const CHOSEN: Sexes = 1;
/// It is male come what may: it is an owned male, or a catch of a male.
const MALE: Sexes = 2;
const FEMALE: Sexes = 4;
/// It is a gift, which is taken to be of the sex that is needed, or an owned animal in a game without sexes.
const GIVEN: Sexes = 8;
/// The same for a partner on loan, which is never the base.
const LENT: Sexes = 16;
const FIXED: Sexes = MALE | FEMALE;
const FREE: Sexes = CHOSEN | GIVEN;

/// The ways for a base and a mate to be of opposite sex. Each pair of monsters fits at most one.
const OPPOSITE_SEXES: [[Sexes; 2]; 4] =
    [[FREE, FREE | FIXED | LENT], [FIXED, FREE | LENT], [MALE, FEMALE], [FEMALE, MALE]];

/// Each number is a position in [`Problem::wishes`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key {
    Root,
    /// This wish and all later ones.
    Party(usize),
    Wish(usize),
    Result(usize),
    Parent(SetIx, Sexes),
    /// A parent of this species that is bred from this couple.
    BredFrom(Couple, SpeciesIx),
}

/// What the root of a graph asks for.
#[derive(Clone, Copy, PartialEq)]
pub enum Wishes {
    All,
    /// It has one arc for each wish, in their order.
    AnyOne,
}

/// Gives `None` if the graph is too large.
pub fn build(problem: &Problem<'_>, wishes: Wishes) -> Option<Graph> {
    let supply = Supply::new(problem);
    let count = problem.wishes.len();
    let from = |first: usize| if first + 1 == count { Key::Wish(first) } else { Key::Party(first) };
    Builder::build(Key::Root, |builder, key| {
        let role = match key {
            Key::Result(wish) => return supply.expand_result(builder, wish),
            Key::Parent(set, sexes) => return supply.expand_parent(builder, set, sexes),
            Key::BredFrom(couple, species) => return supply.expand_bred_from(builder, couple, species),
            Key::Root if wishes == Wishes::AnyOne => {
                (0..count).for_each(|wish| builder.pass(Key::Wish(wish)));
                Role::Party
            }
            Key::Root => {
                builder.pass(from(0));
                Role::Party
            }
            Key::Party(first) => {
                builder.join([Key::Wish(first), from(first + 1)]);
                Role::Party
            }
            Key::Wish(wish) => {
                builder.pass(Key::Result(wish));
                Role::Wish(wish as u16)
            }
        };
        Need { role, ..Need::default() }
    })
}

/// What the player owns and can catch.
struct Supply<'a> {
    problem: &'a Problem<'a>,
    /// For each set, the sexes in which one of its species may be had.
    sexes_by_set: Vec<Sexes>,
}

fn sex_bit(problem: &Problem<'_>, leaf: Leaf) -> Sexes {
    let is_loan = |animal: usize| {
        problem.request.owned[animal].offer.as_ref().is_some_and(|offer| offer.kind == OfferKind::Loan)
    };
    match (leaf.sex, leaf.origin) {
        (Some(Sex::Male), _) => MALE,
        (Some(_), _) => FEMALE,
        (None, Origin::Wild { .. }) => CHOSEN,
        (None, Origin::Owned(animal)) if is_loan(animal) => LENT,
        (None, Origin::Owned(_)) => GIVEN,
    }
}

/// The acts that take an owned child of a couple as a parent.
fn owned_children(problem: &Problem<'_>, couple: Couple) -> impl Iterator<Item = (ActIx, Leaf)> {
    let owned = problem.request.owned.iter().enumerate();
    owned.filter(move |(_, owned)| owned.traits.parent_species == Some(couple)).flat_map(|(animal, owned)| {
        problem
            .parent_leaves(owned.traits.species)
            .filter(move |(_, leaf)| leaf.origin == Origin::Owned(animal))
    })
}

impl<'a> Supply<'a> {
    fn new(problem: &'a Problem<'a>) -> Self {
        let sets = &problem.planner.sets;
        let species_count = problem.book.species.len();
        let of_species = |index| {
            let leaves = problem.parent_leaves(SpeciesIx::new(index));
            leaves.fold(CHOSEN, |all, (_, leaf)| all | sex_bit(problem, leaf))
        };
        let mut sexes_by_set: Vec<Sexes> = (0..species_count).map(of_species).collect();
        for set in species_count as SetIx..sets.count() as SetIx {
            sexes_by_set.push(match sets.couple(set) {
                Some(couple) => owned_children(problem, couple)
                    .fold(CHOSEN, |all, (_, leaf)| all | sex_bit(problem, leaf)),
                None => sets.parts(set).iter().fold(0, |all, &part| all | sexes_by_set[part as usize]),
            });
        }
        Self { problem, sexes_by_set }
    }

    /// The node for a parent from a set, or `None` if none of these sexes may be had.
    fn parent_key(&self, mut set: SetIx, sexes: Sexes) -> Option<Key> {
        let sexes = sexes & self.sexes_by_set[set as usize];
        // Monsters that are not bred can be rare, so many a union has them in one part only. That part stands for it.
        if sexes != CHOSEN && sexes.count_ones() == 1 {
            while let Some(part) = self.only_part_with(set, sexes) {
                set = part;
            }
        }
        (sexes != 0).then_some(Key::Parent(set, sexes))
    }

    fn only_part_with(&self, set: SetIx, sexes: Sexes) -> Option<SetIx> {
        let parts = self.problem.planner.sets.parts(set).iter().copied();
        let mut fitting = parts.filter(|&part| self.sexes_by_set[part as usize] & sexes != 0);
        let first = fitting.next()?;
        fitting.next().is_none().then_some(first)
    }

    fn expand_result(&self, builder: &mut Builder<Key>, wish: usize) -> Need {
        let problem = self.problem;
        problem.result_leaves(wish).for_each(|act| builder.leaf(act));
        let wish = &problem.wishes[wish];
        self.add_breeds(builder, wish.species, true);
        let pending_skills = problem.skill_bits(&wish.skills);
        Need { species: Some(wish.species), role: Role::Result, pending_skills, ..Need::default() }
    }

    /// Narrows a need first to one bit of `sexes`, and then to one species.
    fn expand_parent(&self, builder: &mut Builder<Key>, set: SetIx, sexes: Sexes) -> Need {
        let mut pass = |set, sexes| self.parent_key(set, sexes).into_iter().for_each(|key| builder.pass(key));
        if sexes.count_ones() > 1 {
            let lowest_bit = 1 << sexes.trailing_zeros();
            pass(set, lowest_bit);
            pass(set, sexes - lowest_bit);
            Need::default()
        } else if let Some(couple) = self.problem.planner.sets.couple(set) {
            self.expand_child_of(builder, couple, sexes)
        } else if set as usize >= self.problem.book.species.len() {
            self.problem.planner.sets.parts(set).iter().for_each(|&part| pass(part, sexes));
            Need::default()
        } else {
            self.expand_species(builder, SpeciesIx::new(set as usize), sexes)
        }
    }

    /// `sex` is a single bit.
    fn expand_species(&self, builder: &mut Builder<Key>, species: SpeciesIx, sex: Sexes) -> Need {
        let problem = self.problem;
        for (act, _) in problem.parent_leaves(species).filter(|&(_, leaf)| sex_bit(problem, leaf) == sex) {
            builder.leaf(act);
        }
        if sex != CHOSEN {
            return Need::default();
        }
        self.add_breeds(builder, species, false);
        Need { species: Some(species), ..Need::default() }
    }

    /// `sex` is a single bit.
    fn expand_child_of(&self, builder: &mut Builder<Key>, couple: Couple, sex: Sexes) -> Need {
        let problem = self.problem;
        let owned = owned_children(problem, couple).filter(|&(_, leaf)| sex_bit(problem, leaf) == sex);
        owned.for_each(|(act, _)| builder.leaf(act));
        if sex == CHOSEN {
            // Any species of the offer will do, and one of them may bring a wanted skill.
            let at_any_plus =
                Pair::of_species(problem.book, couple.species(), problem.book.birth.max_plus, false);
            for offered in outcomes(problem.book, at_any_plus) {
                builder.pass(Key::BredFrom(couple, offered.species));
            }
        }
        Need::default()
    }

    fn expand_bred_from(&self, builder: &mut Builder<Key>, couple: Couple, species: SpeciesIx) -> Need {
        let Problem { book, planner, .. } = self.problem;
        let [one, other] = couple.species();
        for recipe in planner.recipes_for(species) {
            let Recipe { bases, mates, .. } = &planner.recipes[recipe];
            let fits =
                |&[base, mate]: &[SpeciesIx; 2]| bases.contains(book, base) && mates.contains(book, mate);
            if let Some(parents) = [[one, other], [other, one]].into_iter().find(fits) {
                let act = self.problem.breed_act(recipe, false, false);
                self.add_pairs(builder, act, parents.map(|parent| parent.get() as SetIx), false);
            }
        }
        Need { species: Some(species), ..Need::default() }
    }

    fn add_breeds(&self, builder: &mut Builder<Key>, species: SpeciesIx, is_result: bool) {
        let problem = self.problem;
        for recipe in problem.planner.recipes_for(species) {
            let needs_link = problem.planner.recipes[recipe].link == Link::Only;
            let act = problem.breed_act(recipe, is_result, needs_link);
            if problem.request.link || !needs_link {
                self.add_pairs(builder, act, problem.planner.sets.parents(recipe), needs_link);
            }
        }
    }

    fn add_pairs(
        &self,
        builder: &mut Builder<Key>,
        act: ActIx,
        [bases, mates]: [SetIx; 2],
        needs_link: bool,
    ) {
        if !self.problem.is_allowed(act) {
            return;
        }
        for [base_sexes, mate_sexes] in OPPOSITE_SEXES {
            let mate_sexes = if needs_link { mate_sexes & !LENT } else { mate_sexes };
            if let Some(base) = self.parent_key(bases, base_sexes)
                && let Some(mate) = self.parent_key(mates, mate_sexes)
            {
                builder.breed(act, [base, mate]);
            }
        }
    }
}
