//! Orders a plan's steps to hold the fewest monsters at once.
//!
//! A step first takes in its catches and then frees one place. Finding the order with the lowest
//! peak is scheduling on a tree under a cumulative cost (Abdel-Wahab and Kameda, 1978): steps that
//! must follow one another against their priority are glued into runs, and runs go by priority.

use super::plan::{Plan, Step};

/// Steps that are played back to back.
struct Run {
    steps: Vec<usize>,
    /// How far the number of monsters rises above that at the start.
    peak: isize,
    /// How it has changed at the end.
    change: isize,
}

impl Run {
    /// Runs that free places go first, low peaks leading; then the others, deep falls leading.
    fn priority(&self) -> (bool, isize) {
        if self.change < 0 { (false, self.peak) } else { (true, self.change - self.peak) }
    }

    fn then(mut self, next: Self) -> Self {
        self.steps.extend(next.steps);
        self.peak = self.peak.max(self.change + next.peak);
        self.change += next.change;
        self
    }
}

/// Takes a plan in which every step comes after those of its parents.
pub fn for_a_small_farm(plan: Plan) -> Plan {
    let mut runs_of: Vec<Vec<Run>> = plan.monsters.iter().map(|_| Vec::new()).collect();
    for (position, step) in plan.steps.iter().enumerate() {
        let mut runs: Vec<Run> =
            step.parents().into_iter().flat_map(|p| std::mem::take(&mut runs_of[p])).collect();
        runs.sort_by_key(Run::priority);
        let catches =
            step.parents().iter().filter(|&&parent| plan.monsters[parent].is_wild()).count() as isize;
        let mut last = Run { steps: vec![position], peak: catches, change: catches - 1 };
        while let Some(before) = runs.pop_if(|before| before.priority() >= last.priority()) {
            last = before.then(last);
        }
        runs.push(last);
        runs_of[step.offspring] = runs;
    }
    let order = runs_of.pop().into_iter().flatten().flat_map(|run| run.steps);
    renumbered(order.map(|position| plan.steps[position]).collect(), plan)
}

/// Numbers the monsters as they appear in `steps`.
fn renumbered(steps: Vec<Step>, plan: Plan) -> Plan {
    if steps.is_empty() {
        return plan;
    }
    let mut monsters = Vec::with_capacity(plan.monsters.len());
    let mut numbers = vec![None; plan.monsters.len()];
    let mut number = |old: usize| {
        *numbers[old].get_or_insert_with(|| {
            monsters.push(plan.monsters[old].clone());
            monsters.len() - 1
        })
    };
    let renumber = |step: Step| Step {
        base: number(step.base),
        mate: number(step.mate),
        offspring: number(step.offspring),
        ..step
    };
    let steps = steps.into_iter().map(renumber).collect();
    Plan { monsters, steps, ..plan }
}
