//! Plans for a terminal: a tree, a shopping list and numbered steps.

use std::fmt::{self, Write};

use crate::domain::game::Rulebook;
use crate::domain::planner::instructions::{
    battles_beside_steps, details_of_results, details_of_step, for_catch, for_result, for_step, warnings,
    where_found, where_offered,
};
use crate::domain::planner::{Plan, Source, eggs};
use crate::domain::stable::Sex;

pub fn render(book: &Rulebook, plans: &[Plan]) -> String {
    let each = |out: &mut fmt::Formatter<'_>| {
        for (position, plan) in plans.iter().enumerate() {
            if plans.len() > 1 {
                writeln!(
                    out,
                    "{}Plan {} of {}",
                    if position > 0 { "\n" } else { "" },
                    position + 1,
                    plans.len()
                )?;
            }
            one_plan(out, book, plan)?;
        }
        writeln!(out, "\nAssumptions")?;
        plans.iter().take(1).flat_map(|plan| &plan.assumptions).try_for_each(|line| writeln!(out, "  {line}"))
    };
    fmt::from_fn(each).to_string()
}

fn one_plan(out: &mut impl Write, book: &Rulebook, plan: &Plan) -> fmt::Result {
    let catches = plan.catches();
    let proof = if plan.is_optimal() {
        "proven cheapest".into()
    } else {
        format!("no plan costs less than {}", plan.rounded_bound())
    };
    writeln!(out, "{}, {proof}", plan.summary(book))?;
    battles_beside_steps(plan)
        .into_iter()
        .chain(eggs::wording::proof(plan))
        .chain(warnings(book, plan))
        .try_for_each(|line| writeln!(out, "{line}"))?;
    writeln!(out)?;
    tree(out, book, plan)?;
    if !catches.is_empty() {
        writeln!(out, "\nCatch")?;
    }
    for catch in catches {
        writeln!(out, "  {}", for_catch(book, &catch))?;
    }
    if plan.hatching.is_some() && !plan.steps.is_empty() {
        writeln!(out, "\nSteps")?;
    } else if !plan.steps.is_empty() {
        writeln!(out, "\nSteps (the farm holds at most {} of these monsters at once)", plan.most_held())?;
    }
    for step in 0..plan.steps.len() {
        for (position, line) in
            for_step(book, plan, step).iter().chain(&details_of_step(book, plan, step)).enumerate()
        {
            let number = if position == 0 { format!("{}.", step + 1) } else { String::new() };
            writeln!(out, "{number:>4} {line}")?;
        }
    }
    let last_words = [for_result(book, plan), details_of_results(book, plan)].concat();
    if !last_words.is_empty() {
        writeln!(out, "\nFinally\n  {}", last_words.join("\n  "))?;
    }
    Ok(())
}

/// The base is listed above the mate.
fn tree(out: &mut impl Write, book: &Rulebook, plan: &Plan) -> fmt::Result {
    let mut waiting = Vec::from_iter(
        plan.result_positions().into_iter().rev().map(|result| (result, String::new(), String::new())),
    );
    let mut is_listed = vec![false; plan.monsters.len()];
    while let Some((position, branch, indent)) = waiting.pop() {
        let monster = &plan.monsters[position];
        let step = plan.step_of(position);
        let origin = match &monster.source {
            Source::Owned { label, .. } => format!("yours: {label}"),
            Source::Wild { places } => monster
                .offer
                .as_ref()
                .map_or_else(|| format!("catch in {}", where_found(book, places)), where_offered),
            Source::Bred => format!("step {}", step.map_or(0, |step| step + 1)),
        };
        // Where parents live on, one may breed again.
        let is_again = std::mem::replace(&mut is_listed[position], true);
        let origin = if is_again { origin + ", the same one again" } else { origin };
        let plus = if monster.plus > 0 { format!(" +{}", monster.plus) } else { String::new() };
        writeln!(
            out,
            "{branch}{}{}{plus}  [{origin}]",
            book[monster.species].name,
            monster.sex.map_or("", Sex::symbol)
        )?;
        if let Some(step) = step.map(|step| plan.steps[step]).filter(|_| !is_again) {
            waiting.push((step.mate, format!("{indent}└─ "), format!("{indent}   ")));
            waiting.extend(
                step.second_parent().map(|_| (step.base, format!("{indent}├─ "), format!("{indent}│  "))),
            );
        }
    }
    Ok(())
}
