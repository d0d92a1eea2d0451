//! Refines a graph by plus and level, so that its trees have the wanted plus and meet every recipe's gate.
//!
//! A child inherits its parents' higher plus, and gains a bonus for the sum of their levels. So a span of plus
//! for a child becomes spans of plus and of level for its parents. Most needs ask for neither, and stay one node.

use super::Scope;
use super::levels::{LevelSum, Levels, level_pairs};
use super::span::{Span, UNLIMITED};
use crate::domain::breeding::Link;
use crate::domain::deadline::Deadline;
use crate::domain::game::{PlusBonus, SpeciesIx};
use crate::domain::planner::tree::graph::{Builder, CheapestTrees, Graph, Need, NodeIx, ROOT, Role};
use crate::domain::planner::tree::problem::{Act, ActIx, Origin, Problem};

/// Needs for more plus than this are what makes a graph large.
pub const HIGH_PLUS: u8 = 8;

/// A node of the coarser graph, narrowed to the monsters with such a plus and level.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Key {
    node: NodeIx,
    plus: Span,
    level: Span,
}

impl Key {
    fn any(node: NodeIx) -> Self {
        Self { node, plus: Span::ANY, level: Span::ANY }
    }
}

/// An arc of the coarser graph that breeds.
#[derive(Clone, Copy)]
struct Breed {
    act: ActIx,
    recipe: usize,
    link: bool,
    parents: [NodeIx; 2],
}

/// For a high plus this takes long, so it also gives `None` once a `deadline` has passed.
pub fn by_plus(
    problem: &Problem<'_>,
    graph: &Graph,
    scope: Scope,
    deadline: Option<&Deadline>,
) -> Option<Graph> {
    let mut bonuses = problem.book.birth.plus_bonuses.clone();
    if bonuses.first().is_none_or(|first| first.level_sum > 0) {
        bonuses.insert(0, PlusBonus { level_sum: 0, bonus: 0 });
    }
    let refiner = Refiner {
        problem,
        graph,
        scope,
        bonuses,
        levels: Levels::of_every_node(problem, graph),
        cheapest_arcs: (scope == Scope::Simple).then(|| CheapestTrees::of(graph, &problem.costs).top_arcs),
    };
    let mut is_late = false;
    let graph = Builder::build(Key::any(ROOT), |builder, key| {
        is_late = is_late || key.plus.min > HIGH_PLUS && deadline.is_some_and(Deadline::has_passed);
        if is_late { Need::default() } else { refiner.expand(builder, key) }
    });
    graph.filter(|_| !is_late)
}

struct Refiner<'a> {
    problem: &'a Problem<'a>,
    graph: &'a Graph,
    scope: Scope,
    /// The game's bonuses in ascending order, beginning with one for the level sum 0.
    bonuses: Vec<PlusBonus>,
    /// One for each node.
    levels: Vec<Levels>,
    /// With [`Scope::Simple`], the position of each node's cheapest arc.
    cheapest_arcs: Option<Vec<u32>>,
}

impl Refiner<'_> {
    fn levels_at(&self, node: NodeIx, plus: Span) -> &[u8] {
        self.levels[node as usize].at_plus(self.problem, plus)
    }

    /// A simple plan gains a high plus only from an owned animal, by a node's cheapest arc, or by a breed that
    /// keeps the base's species.
    fn is_in_scope(&self, key: Key, position: usize) -> bool {
        let is_cheapest =
            self.cheapest_arcs.as_ref().is_some_and(|arcs| arcs[key.node as usize] as usize == position);
        if self.scope == Scope::All || key.plus.min <= HIGH_PLUS || is_cheapest {
            return true;
        }
        match self.problem.act(self.graph.arcs[position].act) {
            Act::Breed { recipe, .. } => self.problem.planner.recipes[recipe].keeps_base(),
            Act::Take { leaf, .. } => matches!(leaf.origin, Origin::Owned(_)),
            Act::Pass | Act::Join => self.scope == Scope::Quick,
        }
    }

    /// Writes equal needs in the same way, so that they share a node. `None` if no monster can meet the need.
    fn key(&self, node: NodeIx, plus: Span, level: Span) -> Option<Key> {
        let level = if level == Span::ANY { level } else { level.snapped_to(self.levels_at(node, plus))? };
        match self.graph.need(node).species {
            Some(species) if level != Span::ANY => {
                let plus = plus.intersection(self.plus_for_level(species, level)?)?;
                Some(Key { node, plus, level: Span::ANY })
            }
            _ => Some(Key { node, plus, level }),
        }
    }

    /// A caught or bred monster's level follows from its plus, so a span of levels is a span of plus.
    fn plus_for_level(&self, species: SpeciesIx, level: Span) -> Option<Span> {
        let max_plus = self.problem.book.birth.max_plus;
        let fits = |&plus: &u8| level.contains(self.problem.level_at(species, plus));
        let min = (0..=max_plus).find(fits)?;
        let max = if level.has_upper_limit() { (min..=max_plus).take_while(fits).last()? } else { UNLIMITED };
        Some(Span { min, max })
    }

    fn expand(&self, builder: &mut Builder<Key>, mut key: Key) -> Need {
        let need = *self.graph.need(key.node);
        if let Role::Wish(wish) = need.role {
            key.plus = Span::at_least(self.problem.wishes[usize::from(wish)].plus);
        }
        for position in self.graph.arc_positions(key.node) {
            if self.is_in_scope(key, position) {
                self.refine_arc(builder, key, position);
            }
        }
        let least_plus = key.plus.min.max(self.problem.least_bonus());
        // A parent may need more plus than this just to learn a skill. The refinement by skill will find
        // such a parent only if the graph has a node for it.
        if !need.is_result()
            && let Some(species) = need.species
            && let Some(enough) = self.next_plus_for_a_skill(species, least_plus)
            && let Some(plus) = key.plus.intersection(Span::at_least(enough))
        {
            builder.pass(Key { plus, ..key });
        }
        Need { least_plus, ..need }
    }

    fn refine_arc(&self, builder: &mut Builder<Key>, key: Key, position: usize) {
        let problem = self.problem;
        let arc = self.graph.arcs[position];
        match problem.act(arc.act) {
            Act::Pass => {
                if let Some(narrower) = self.key(arc.inputs[0], key.plus, key.level) {
                    builder.pass(narrower);
                }
            }
            Act::Join => builder.join(arc.inputs.map(Key::any)),
            Act::Take { leaf, .. } if key.plus.contains(leaf.plus) && key.level.contains(leaf.level) => {
                builder.leaf(arc.act);
            }
            Act::Take { .. } => {}
            Act::Breed { recipe, link } => {
                let breed = Breed { act: arc.act, recipe, link, parents: arc.inputs };
                self.add_breeds(builder, breed, key.plus);
                // Over the link the mate's plus is not inherited, which can keep the child under a limit.
                let recipe = &problem.planner.recipes[recipe];
                let has_limit = key.plus.has_upper_limit() || recipe.max_child_plus().is_some();
                if recipe.link == Link::Either && problem.request.link && has_limit {
                    self.add_breeds(
                        builder,
                        Breed { act: problem.over_the_link(arc.act), link: true, ..breed },
                        key.plus,
                    );
                }
            }
        }
    }

    /// The next plus at which a species' level cap lets it learn one more of the skills that matter.
    fn next_plus_for_a_skill(&self, species: SpeciesIx, plus: u8) -> Option<u8> {
        let book = self.problem.book;
        let skill_levels = self.problem.skill_lines.iter().map(|&skill| book[skill].level);
        let next_level = skill_levels.filter(|&level| level > book.level_cap(species, plus)).min()?;
        (plus..=book.birth.max_plus).find(|&plus| book.level_cap(species, plus) >= next_level)
    }

    /// Adds an arc for each way in which a breed gives the child such a plus: for each bonus, the plus that is
    /// left to inherit and the levels that earn the bonus.
    fn add_breeds(&self, builder: &mut Builder<Key>, breed: Breed, child: Span) {
        let problem = self.problem;
        let recipe = &problem.planner.recipes[breed.recipe];
        let gate = Span::from(&recipe.plus);
        let before_extra = child.before_adding(recipe.extra_plus);
        let Some(mut child) = before_extra.and_then(|span| span.intersection(Span::from(&recipe.child_plus)))
        else {
            return;
        };
        // Every breed gives this much, so it asks nothing of the parents.
        if child.min <= problem.least_bonus() {
            child.min = 0;
        }
        for (position, tier) in self.bonuses.iter().enumerate() {
            let Some(inherited) = child.before_adding(tier.bonus) else { break };
            let next_tier_sum = self.bonuses.get(position + 1).map(|next| next.level_sum);
            // The parents' levels need a lower or an upper limit only if the child's plus has one.
            let level_sum = LevelSum {
                min: if child.min == 0 { 0 } else { tier.level_sum },
                max: next_tier_sum.filter(|_| child.has_upper_limit()).map(|sum| sum - 1),
            };
            for pluses in parent_pluses(inherited, gate, breed.link).into_iter().flatten() {
                if self.scope == Scope::Quick && pluses[1].min > HIGH_PLUS {
                    continue;
                }
                let levels = [0, 1].map(|side| self.levels_at(breed.parents[side], pluses[side]));
                let [[lowest_base, ..], [lowest_mate, ..]] = levels else { continue };
                // If even the lowest levels earn the next bonus, that bonus's arcs cover these parents.
                let lowest_sum = u16::from(*lowest_base) + u16::from(*lowest_mate);
                if inherited != Span::ANY && next_tier_sum.is_some_and(|sum| lowest_sum >= sum) {
                    continue;
                }
                for spans in level_pairs(levels, problem.book.birth.min_level, level_sum) {
                    let keys = [0, 1].map(|side| self.key(breed.parents[side], pluses[side], spans[side]));
                    if let [Some(base), Some(mate)] = keys {
                        builder.breed(breed.act, [base, mate]);
                    }
                }
            }
            // If this bonus is enough for any parents, a higher one adds nothing.
            if inherited == Span::ANY {
                break;
            }
        }
    }
}

/// Up to two pairs of spans, for the base's and the mate's plus. With them the child inherits a plus in
/// `inherited`, and the parents' higher plus lies in `gate`.
fn parent_pluses(inherited: Span, gate: Span, link: bool) -> [Option<[Span; 2]>; 2] {
    let meets_both = inherited.intersection(gate);
    if link {
        // Only the base's plus is inherited. Either it meets the gate too, or the mate's must.
        let below_gate = gate.min.checked_sub(1).and_then(|max| inherited.intersection(Span::at_most(max)));
        [meets_both.map(|base| [base, Span::at_most(gate.max)]), below_gate.map(|base| [base, gate])]
    } else {
        // Either parent may have the higher plus. Without a lower limit the two cases are one.
        [
            meets_both.map(|base| [base, Span::at_most(base.max)]),
            meets_both.filter(|mate| mate.min > 0).map(|mate| [Span::at_most(mate.max), mate]),
        ]
    }
}
