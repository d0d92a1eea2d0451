//! Refines a graph by one skill. The duty to have it ends at a species that has it by nature, or at an owned
//! animal that carries it. Every monster on the way from there must be able to learn it.

use super::Scope;
use super::handover::{Key, copy_arcs};
use crate::domain::breeding::chosen::held_skills;
use crate::domain::game::{SkillIx, SpeciesIx};
use crate::domain::planner::tree::graph::{Builder, Graph, Need, NodeIx, ROOT, Role};
use crate::domain::planner::tree::problem::{Act, ActIx, Leaf, Origin, Problem, SkillBits};

/// Keeps the trees in which a skill reaches each result that wants it, unless that needs its ingredients instead.
/// `line` is the skill's position in [`Problem::skill_lines`].
pub fn by_skill(problem: &Problem<'_>, graph: &Graph, line: usize, scope: Scope) -> Option<Graph> {
    let skill = problem.skill_lines[line];
    let skill_bit: SkillBits = 1 << line;
    let may_combine = problem.request.combine && scope == Scope::All;
    let ingredients = if may_combine { problem.skill_bits(&problem.book[skill].combines) } else { 0 };

    let sources = Sources::new(problem, graph, skill);
    let has_source = graph.marks_below(|node, act| u64::from(sources.is_source(node, act)));
    // A species that has the skill by nature fulfils the duty itself, however it is bred.
    let hand_to =
        |node: NodeIx| (has_source[node as usize] != 0).then(|| Key::new(node, !sources.is_natural_at(node)));
    let expand_wish = |builder: &mut Builder<Key>, wish: NodeIx| {
        for result in graph.passed_to(wish) {
            if graph.need(result).pending_skills & skill_bit == 0 {
                builder.pass(Key::without_duty(result));
                continue;
            }
            let combines = ingredients != 0 && !sources.is_natural_at(result);
            let combining = combines.then_some(Key { node: result, has_duty: false, combines });
            hand_to(result).into_iter().chain(combining).for_each(|side| builder.pass(side));
        }
    };

    Builder::build(Key::without_duty(ROOT), |builder, key| {
        let mut need = *graph.need(key.node);
        if let Role::Wish(_) = need.role {
            expand_wish(builder, key.node);
            return need;
        }
        need.pending_skills &= !skill_bit;
        if key.has_duty {
            need.skills |= skill_bit;
        }
        if key.combines {
            need.pending_skills |= ingredients;
        }
        let keeps_leaf =
            |act| !key.has_duty || sources.is_source(key.node, act) && has_room(problem, need, act);
        copy_arcs(
            builder,
            graph,
            key,
            keeps_leaf,
            hand_to,
            need.is_result() || can_learn(problem, need, skill),
        );
        need
    })
}

/// Where a skill can enter a tree.
struct Sources<'a> {
    problem: &'a Problem<'a>,
    graph: &'a Graph,
    skill: SkillIx,
    /// For each species, whether it has the skill by nature.
    is_natural: Vec<bool>,
}

impl<'a> Sources<'a> {
    fn new(problem: &'a Problem<'a>, graph: &'a Graph, skill: SkillIx) -> Self {
        let book = problem.book;
        let is_natural =
            (0..book.species.len()).map(|index| book.has_by_nature(SpeciesIx::new(index), skill));
        Self { problem, graph, skill, is_natural: is_natural.collect() }
    }

    fn is_natural_at(&self, node: NodeIx) -> bool {
        self.graph.need(node).species.is_some_and(|species| self.is_natural[species.get()])
    }

    /// Whether the monster that an act gives at a node has the skill without any help from the plan.
    fn is_source(&self, node: NodeIx, act: ActIx) -> bool {
        match self.problem.act(act) {
            Act::Take { leaf: Leaf { origin: Origin::Owned(animal), .. }, .. } => {
                self.owned_has_it(animal, self.graph.need(node).is_result())
            }
            Act::Take { leaf, .. } => self.is_natural[leaf.species.get()],
            Act::Pass | Act::Join | Act::Breed { .. } => self.is_natural_at(node),
        }
    }

    /// It has the skill by nature, knows it, or has inherited it and can still learn it.
    fn owned_has_it(&self, animal: usize, is_result: bool) -> bool {
        let book = self.problem.book;
        let traits = self.problem.owned(animal);
        if book.has_chosen_skills() {
            return held_skills(book, traits).contains(&self.skill);
        }
        let can_reach_level =
            is_result || book.level_cap(traits.species, traits.plus) >= book[self.skill].level;
        self.is_natural[traits.species.get()]
            || traits.knows_line(book, self.skill)
            || can_reach_level && traits.inherited_skills.contains(&self.skill)
    }
}

/// Whether an owned parent can know all that a need asks of it. Its species' own skills take no room.
fn has_room(problem: &Problem<'_>, need: Need, act: ActIx) -> bool {
    let Act::Take { leaf: Leaf { origin: Origin::Owned(animal), .. }, .. } = problem.act(act) else {
        return true;
    };
    let natural = problem.skill_bits(&problem.book[problem.owned(animal).species].skills);
    need.is_result() || (need.skills & !natural).count_ones() <= problem.book.birth.max_skills.into()
}

/// Whether a bred parent has the room for all that a need asks of it, and the level cap to learn the skill.
fn can_learn(problem: &Problem<'_>, need: Need, skill: SkillIx) -> bool {
    let book = problem.book;
    need.skills.count_ones() <= book.birth.max_skills.into()
        && need.species.is_some_and(|species| book.level_cap(species, need.least_plus) >= book[skill].level)
}
