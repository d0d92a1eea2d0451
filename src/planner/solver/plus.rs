//! Refines a graph by plus and level, so that its trees meet every gate and the wanted plus.
//!
//! A need asks for a range, not a value. Most ask for nothing and stay one node.

use std::rc::Rc;

use super::graph::{Arc, Builder, Graph, Need, NodeIx, ROOT};
use super::problem::{Act, Problem, Scope};
use crate::breeding::Link;
use crate::model::{PlusBonus, SpeciesIx};

/// Both ends are included. An upper end of 255 is no limit.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Span(u8, u8);

const ANY: Span = Span(0, u8::MAX);

impl Span {
    fn has(self, value: u8) -> bool {
        (self.0..=self.1).contains(&value)
    }

    fn and(self, other: Self) -> Option<Self> {
        let both = Self(self.0.max(other.0), self.1.min(other.1));
        (both.0 <= both.1).then_some(both)
    }

    /// The values that lie in the span once `bonus` is added.
    fn before(self, bonus: u8) -> Option<Self> {
        let most = if self.1 == u8::MAX { u8::MAX } else { self.1.checked_sub(bonus)? };
        Some(Self(self.0.saturating_sub(bonus), most))
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Key {
    node: NodeIx,
    plus: Span,
    level: Span,
}

/// Needs for more plus than this are what makes the graph large.
pub const HIGH_PLUS: u8 = 8;

/// With `Scope::Simple`, a high plus is gained only on the cheapest line, by breeds that keep the species.
pub fn refine(problem: &Problem<'_>, graph: &Graph, scope: Scope) -> Option<Graph> {
    let birth = &problem.book.birth;
    let mut bonuses = birth.plus_bonuses.clone();
    if bonuses.first().is_none_or(|first| first.level_sum > 0) {
        bonuses.insert(0, PlusBonus { level_sum: 0, bonus: 0 });
    }
    let mut levels = vec![None; graph.needs.len()];
    let levels = (0..graph.nodes().end).map(|node| Levels::of(problem, graph, node, &mut levels)).collect();
    let cheapest_line = (scope == Scope::Simple).then(|| graph.cheapest(&problem.costs).via);
    let refiner = Refiner { problem, graph, bonuses, levels, cheapest_line };
    let root = Key { node: ROOT, plus: Span(problem.request.plus, u8::MAX), level: ANY };
    Builder::build(root, |builder, key| refiner.expand(builder, key))
}

/// The levels at which the monsters that meet a need may breed.
#[derive(Clone)]
struct Levels {
    ascending: Rc<[u8]>,
    /// The lowest level cap among their species.
    least_cap: u8,
}

impl Levels {
    fn of(problem: &Problem<'_>, graph: &Graph, node: NodeIx, known: &mut [Option<Self>]) -> Self {
        if let Some(levels) = &known[node as usize] {
            return levels.clone();
        }
        let (mut levels, mut least_cap) = (Vec::new(), u8::MAX);
        if let Some(species) = graph.needs[node as usize].species {
            let by_plus = (0..=problem.book.birth.max_plus).map(|plus| problem.level_at(species, plus));
            let highest = problem.level_at(species, problem.book.birth.max_plus);
            levels.extend(by_plus.take_while(|&level| level < highest).chain([highest]));
            least_cap = problem.book[species].max_level;
        } else {
            for arc in graph.arcs_of(node) {
                let mut leaf = |species: SpeciesIx, level| {
                    levels.push(level);
                    problem.book[species].max_level
                };
                least_cap = least_cap.min(match problem.act(arc.act) {
                    Act::Own(animal) => leaf(problem.owned(animal).species, problem.level_of(animal)),
                    Act::Catch(species) => leaf(species, problem.level_at(species, 0)),
                    Act::Pass | Act::Breed { .. } => {
                        // Passes follow the unions of `Sets`, which are shallow.
                        let part = Self::of(problem, graph, arc.inputs[0], known);
                        levels.extend(part.ascending.iter());
                        part.least_cap
                    }
                });
            }
        }
        levels.sort_unstable();
        levels.dedup();
        known[node as usize].insert(Self { ascending: levels.into(), least_cap }).clone()
    }
}

/// The one way to write a span for some ascending levels, so that equal needs share a node.
fn snap(levels: &[u8], span: Span) -> Option<Span> {
    let first = levels.partition_point(|&level| level < span.0);
    let end = levels.partition_point(|&level| level <= span.1);
    (first < end).then(|| {
        let least = if first == 0 { 0 } else { levels[first] };
        Span(least, if end == levels.len() { u8::MAX } else { levels[end - 1] })
    })
}

struct Refiner<'a> {
    problem: &'a Problem<'a>,
    graph: &'a Graph,
    bonuses: Vec<PlusBonus>,
    levels: Vec<Levels>,
    cheapest_line: Option<Vec<u32>>,
}

impl Refiner<'_> {
    /// Plus raises level caps, so it rules the lower levels out.
    fn levels_at(&self, node: NodeIx, plus: Span) -> &[u8] {
        let Levels { ascending, least_cap } = &self.levels[node as usize];
        let least = self.problem.book.birth.level_cap(*least_cap, plus.0).min(self.problem.request.level);
        &ascending[ascending.partition_point(|&level| level < least)..]
    }

    fn is_in_scope(&self, key: Key, position: usize) -> bool {
        let Some(line) = self.cheapest_line.as_ref().filter(|_| key.plus.0 > HIGH_PLUS) else { return true };
        match self.problem.act(self.graph.arcs[position].act) {
            _ if line[key.node as usize] as usize == position => true,
            Act::Breed { recipe, .. } => self.problem.planner.recipes[recipe].keeps_base(),
            Act::Own(_) => true,
            Act::Pass | Act::Catch(_) => false,
        }
    }

    fn key(&self, node: NodeIx, plus: Span, level: Span) -> Option<Key> {
        let level = if level == ANY { ANY } else { snap(self.levels_at(node, plus), level)? };
        let Some(species) = self.graph.needs[node as usize].species.filter(|_| level != ANY) else {
            return Some(Key { node, plus, level });
        };
        // A caught or bred monster's level follows from its plus, by way of its level cap.
        let max_plus = self.problem.book.birth.max_plus;
        let fits = |&plus: &u8| level.has(self.problem.level_at(species, plus));
        let least = (0..=max_plus).find(fits)?;
        let most = match level.1 {
            u8::MAX => u8::MAX,
            _ => (least..=max_plus).take_while(fits).last()?,
        };
        Some(Key { node, plus: plus.and(Span(least, most))?, level: ANY })
    }

    fn expand(&self, builder: &mut Builder<Key>, key: Key) -> Need {
        let problem = self.problem;
        let fits = |plus, level| key.plus.has(plus) && key.level.has(level);
        for position in self.graph.positions(key.node).filter(|&position| self.is_in_scope(key, position)) {
            let arc = self.graph.arcs[position];
            match problem.act(arc.act) {
                Act::Pass => {
                    self.key(arc.inputs[0], key.plus, key.level).into_iter().for_each(|to| builder.pass(to))
                }
                Act::Own(animal) if fits(problem.owned(animal).plus, problem.level_of(animal)) => {
                    builder.leaf(arc.act)
                }
                Act::Catch(species) if fits(0, problem.level_at(species, 0)) => builder.leaf(arc.act),
                Act::Breed { recipe, link } => {
                    self.breeds(builder, key.plus, arc, recipe, link);
                    // The link drops the mate's plus, which can keep the child under a gate.
                    let is_either = problem.planner.recipes[recipe].link == Link::Either;
                    if is_either && problem.request.link && key.plus.1 < u8::MAX {
                        self.breeds(builder, key.plus, arc, recipe, true);
                    }
                }
                Act::Own(_) | Act::Catch(_) => {}
            }
        }
        let need = self.graph.needs[key.node as usize];
        let least_plus = key.plus.0.max(problem.least_bonus());
        if let Some(species) = need.species.filter(|_| !need.is_target)
            && let Some(enough) = self.next_plus_for_a_skill(species, least_plus)
            && let Some(plus) = key.plus.and(Span(enough, u8::MAX))
        {
            builder.pass(Key { plus, ..key });
        }
        Need { least_plus, ..need }
    }

    /// The next plus at which a species' level cap lets it learn one more of the skills that matter.
    fn next_plus_for_a_skill(&self, species: SpeciesIx, plus: u8) -> Option<u8> {
        let book = self.problem.book;
        let levels = self.problem.skills.iter().map(|&skill| book[skill].level);
        let level = levels.filter(|&level| level > book.level_cap(species, plus)).min()?;
        (plus..=book.birth.max_plus).find(|&plus| book.level_cap(species, plus) >= level)
    }

    fn breeds(&self, builder: &mut Builder<Key>, mut child: Span, arc: Arc, recipe: usize, link: bool) {
        let problem = self.problem;
        let gate = &problem.planner.recipes[recipe].plus;
        let gate = Span(*gate.start(), *gate.end());
        if child.0 <= problem.least_bonus() {
            child.0 = 0;
        }
        for (position, step) in self.bonuses.iter().enumerate() {
            let Some(inherited) = child.before(step.bonus) else { break };
            let next_sum = self.bonuses.get(position + 1).map(|next| next.level_sum);
            // Only the ends that the child's span has can put ends on the parents' levels.
            let least_sum = if child.0 == 0 { 0 } else { step.level_sum };
            let most_sum = next_sum.filter(|_| child.1 < u8::MAX).map(|sum| sum - 1);
            for pluses in parent_pluses(inherited, gate, link).into_iter().flatten() {
                let levels = [0, 1].map(|side| self.levels_at(arc.inputs[side], pluses[side]));
                let [Some(&base), Some(&mate)] = levels.map(<[u8]>::first) else { continue };
                if inherited != ANY && next_sum.is_some_and(|sum| u16::from(base) + u16::from(mate) >= sum) {
                    continue;
                }
                for spans in level_pairs(levels, problem.book.birth.min_level, least_sum, most_sum) {
                    let [base, mate] =
                        [0, 1].map(|side| self.key(arc.inputs[side], pluses[side], spans[side]));
                    if let (Some(base), Some(mate)) = (base, mate) {
                        builder.breed(problem.breed(recipe, link), [base, mate]);
                    }
                }
            }
            if inherited == ANY {
                break;
            }
        }
    }
}

/// Covers the base's and the mate's levels that can breed, and whose sum is in range, with pairs of spans.
fn level_pairs(
    [bases, mates]: [&[u8]; 2],
    min_level: u8,
    least_sum: u16,
    most_sum: Option<u16>,
) -> impl Iterator<Item = [Span; 2]> {
    let mates_for = move |&level: &u8| {
        let least = u8::try_from(least_sum.saturating_sub(level.into())).ok()?;
        let most = most_sum.map_or(Some(u16::MAX), |most| most.checked_sub(level.into()))?;
        let span = Span(least.max(min_level), u8::try_from(most).unwrap_or(u8::MAX));
        snap(mates, span).filter(|_| level >= min_level)
    };
    bases.chunk_by(move |a, b| mates_for(a) == mates_for(b)).filter_map(move |run| {
        let most = if most_sum.is_some() { run[run.len() - 1] } else { u8::MAX };
        Some([Span(run[0], most), mates_for(&run[0])?])
    })
}

/// The base's and the mate's plus for which the child inherits a plus in `inherited` and the gate holds.
fn parent_pluses(inherited: Span, gate: Span, link: bool) -> [Option<[Span; 2]>; 2] {
    let both = inherited.and(gate);
    if link {
        let base_below_gate = gate.0.checked_sub(1).and_then(|most| inherited.and(Span(0, most)));
        [both.map(|base| [base, Span(0, gate.1)]), base_below_gate.map(|base| [base, gate])]
    } else {
        [
            both.map(|higher| [higher, Span(0, higher.1)]),
            both.filter(|higher| higher.0 > 0).map(|higher| [Span(0, higher.1), higher]),
        ]
    }
}
