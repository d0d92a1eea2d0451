//! Finds a plan in a small graph as an integer flow: how often each arc is taken.
//!
//! Where the bound is tight, a plan must use every priced animal, each in one of many equally good
//! places. A depth-first walk is slow to fit that together, and the simplex method does it at once.
//! Nothing is concluded from a failure here, so no proof rests on the solver's tolerances.

use std::time::Duration;

use microlp::{
    ComparisonOp, LinearExpr, OptimizationDirection, ResumeOptions, SolveOptions, TerminationReason,
};

use super::effort::Effort;
use super::graph::{Builder, Graph, NodeIx, ROOT};
use super::problem::{Act, Problem, TIE_MARGIN};

/// How often the solver stops to see whether its caller is still waiting.
const SLICE: Duration = Duration::from_millis(50);

/// Gives the plan as a graph that holds just its tree. It visits at most `branches` branches.
pub fn find_tree(problem: &Problem<'_>, graph: &Graph, branches: u64, effort: &mut Effort) -> Option<Graph> {
    let mut model = microlp::Problem::new(OptimizationDirection::Minimize);
    let mut balances = vec![LinearExpr::empty(); graph.needs.len()];
    let mut uses = vec![LinearExpr::empty(); problem.request.owned.len()];
    let mut variables = Vec::with_capacity(graph.arcs.len());
    for node in graph.nodes() {
        for arc in graph.arcs_of(node) {
            let variable = model.add_integer_var(problem.costs[arc.act as usize], (0.0, f64::INFINITY));
            let ends = [node, arc.inputs[0], arc.inputs[1]];
            for (_, &end) in ends.iter().enumerate().filter(|&(at, end)| !ends[..at].contains(end)) {
                let taken = arc.inputs.iter().filter(|&&input| input == end).count();
                balances[end as usize].add(variable, f64::from(end == node) - taken as f64);
            }
            if let Act::Own(animal) = problem.act(arc.act) {
                uses[animal].add(variable, 1.0);
            }
            variables.push(variable);
        }
    }
    for (balance, node) in balances.into_iter().zip(0..).skip(ROOT as usize) {
        model.add_constraint(balance, ComparisonOp::Eq, f64::from(node == ROOT));
    }
    for sum in uses {
        model.add_constraint(sum, ComparisonOp::Le, 1.0);
    }

    let mut options = SolveOptions::default();
    (options.time_limit, options.node_limit) = (Some(SLICE), Some(branches));
    options.mip_gap = TIE_MARGIN / problem.stride / 20.0;
    let mut outcome = model.solve_with(options).ok()?;
    while outcome.termination_reason() == TerminationReason::TimeLimit && !effort.is_spent() {
        let mut options = ResumeOptions::default();
        options.time_limit = Some(SLICE);
        options.node_limit = Some(branches.saturating_sub(outcome.stats().nodes_solved));
        outcome = outcome.resume_with(options).ok()?;
    }
    let solution = outcome.solution()?;
    unroll(graph, variables.iter().map(|&variable| solution.var_value(variable).round() as u32).collect())
}

/// Every unit that flows into a node flows out of it, so any way of pairing them is a tree.
fn unroll(graph: &Graph, mut flow: Vec<u32>) -> Option<Graph> {
    let mut copies = 0;
    Builder::build((ROOT, copies), |builder, (node, _): (NodeIx, usize)| {
        if let Some(position) = graph.positions(node).find(|&position| flow[position] > 0) {
            flow[position] -= 1;
            let arc = graph.arcs[position];
            builder.copy(arc, [(arc.inputs[0], copies + 1), (arc.inputs[1], copies + 2)]);
            copies += 2;
        }
        graph.needs[node as usize]
    })
}
