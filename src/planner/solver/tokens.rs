//! Refines a graph by one skill or one owned animal.
//!
//! Both work alike. The target holds a token, each breed hands it to exactly one parent, and only
//! a source of the skill, or the animal itself, can take it. Every node splits in two: with and without.

use super::graph::{Builder, Graph, Need, NodeIx, ROOT};
use super::problem::{Act, ActIx, Problem};
use crate::model::{SkillIx, SpeciesIx};
use crate::planner::Policy;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Key {
    node: NodeIx,
    holds: bool,
    /// For the target: it will combine the skill, so it needs the ingredients instead.
    combines: bool,
}

impl Key {
    fn new(node: NodeIx, holds: bool) -> Self {
        Self { node, holds, combines: false }
    }
}

/// Copies a node's arcs. `leaf` says whether a catch or an owned animal stays, and `holder` gives
/// the key of an input that holds the token, if it can.
fn copy_arcs(
    builder: &mut Builder<Key>,
    graph: &Graph,
    key: Key,
    leaf: impl Fn(ActIx) -> bool,
    holder: impl Fn(NodeIx) -> Option<Key>,
    may_breed: bool,
) {
    let without = |node| Key::new(node, false);
    for arc in graph.arcs_of(key.node) {
        let [first, second] = arc.inputs;
        match (arc.needs().count(), key.holds) {
            (0, _) if leaf(arc.act) => builder.leaf(arc.act),
            (1, false) => builder.pass(without(first)),
            (1, true) => holder(first).into_iter().for_each(|to| builder.pass(to)),
            (2, false) => builder.breed(arc.act, [without(first), without(second)]),
            (2, true) if may_breed => {
                if let Some(base) = holder(first) {
                    builder.breed(arc.act, [base, without(second)]);
                }
                if let Some(mate) = holder(second) {
                    builder.breed(arc.act, [without(first), mate]);
                }
            }
            _ => {}
        }
    }
}

/// Keeps the trees that use an animal at most once, or exactly once if it must be used.
pub fn by_animal(problem: &Problem<'_>, graph: &Graph, animal: usize) -> Option<Graph> {
    let own = problem.own(animal);
    let can_use = graph.below(|_, act| u64::from(act == own));
    let holder = |node: NodeIx| (can_use[node as usize] != 0).then(|| Key::new(node, true));
    let may_skip = problem.request.owned[animal].policy != Policy::MustUse;
    Builder::build(Key::new(ROOT, false), |builder, key| {
        if key.node == ROOT {
            for target in graph.arcs_of(ROOT).iter().map(|arc| arc.inputs[0]) {
                let skipping = may_skip.then(|| Key::new(target, false));
                holder(target).into_iter().chain(skipping).for_each(|to| builder.pass(to));
            }
        } else {
            copy_arcs(builder, graph, key, |act| (act == own) == key.holds, holder, true);
        }
        graph.needs[key.node as usize]
    })
}

/// Keeps the trees in which the skill at `position` of the problem's reaches the target, or in
/// which the target now needs its ingredients instead.
pub fn by_skill(problem: &Problem<'_>, graph: &Graph, position: usize, combine: bool) -> Option<Graph> {
    let book = problem.book;
    let (skill, bit) = (problem.skills[position], 1 << position);
    let ingredients = if combine { problem.bits(&book[skill].combines) } else { 0 };
    let is_natural: Vec<bool> =
        (0..book.species.len()).map(|species| book.has_by_nature(SpeciesIx::new(species), skill)).collect();
    let is_natural_at =
        |node: NodeIx| graph.needs[node as usize].species.is_some_and(|s| is_natural[s.get()]);
    let is_source = |node: NodeIx, act| match problem.act(act) {
        Act::Catch(species) => is_natural[species.get()],
        Act::Own(animal) => {
            is_natural[problem.owned(animal).species.get()]
                || carries(problem, animal, skill, graph.needs[node as usize].is_target)
        }
        Act::Pass | Act::Breed { .. } => is_natural_at(node),
    };
    let has_source = graph.below(|node, act| u64::from(is_source(node, act)));
    let holder =
        |node: NodeIx| (has_source[node as usize] != 0).then(|| Key::new(node, !is_natural_at(node)));
    Builder::build(Key::new(ROOT, false), |builder, key| {
        let mut need = graph.needs[key.node as usize];
        if key.node == ROOT {
            for target in graph.arcs_of(ROOT).iter().map(|arc| arc.inputs[0]) {
                if graph.needs[target as usize].pending & bit == 0 {
                    builder.pass(Key::new(target, false));
                    continue;
                }
                let combines = ingredients != 0 && !is_natural_at(target);
                let combining = combines.then_some(Key { node: target, holds: false, combines });
                holder(target).into_iter().chain(combining).for_each(|to| builder.pass(to));
            }
            return need;
        }
        need.skills |= if key.holds { bit } else { 0 };
        need.pending = need.pending & !bit | if key.combines { ingredients } else { 0 };
        let leaf = |act| !key.holds || is_source(key.node, act) && has_room(problem, need, act);
        copy_arcs(builder, graph, key, leaf, holder, need.is_target || can_learn(problem, need, skill));
        need
    })
}

/// Whether an owned parent can know all that a need asks of it, beyond its species' own skills.
fn has_room(problem: &Problem<'_>, need: Need, act: ActIx) -> bool {
    let Act::Own(animal) = problem.act(act) else { return true };
    let natural = problem.bits(&problem.book[problem.owned(animal).species].skills);
    need.is_target || (need.skills & !natural).count_ones() <= problem.book.birth.max_skills.into()
}

/// Whether a bred parent has the room and the level cap to learn one more skill.
fn can_learn(problem: &Problem<'_>, need: Need, skill: SkillIx) -> bool {
    let book = problem.book;
    need.skills.count_ones() <= book.birth.max_skills.into()
        && need.species.is_some_and(|species| book.level_cap(species, need.least_plus) >= book[skill].level)
}

/// Whether an owned animal knows a skill, or inherited it and can still learn it.
fn carries(problem: &Problem<'_>, animal: usize, skill: SkillIx, is_target: bool) -> bool {
    let (book, traits) = (problem.book, problem.owned(animal));
    let can_reach_level = is_target || book.level_cap(traits.species, traits.plus) >= book[skill].level;
    traits.knows_line(book, skill) || can_reach_level && traits.inherited_skills.contains(&skill)
}
