//! `/plan`, and how any plan is put into words.

use super::Context;
use crate::app::plans::Comparison;
use crate::app::{Code, Error, PlanQuery, Result, limits};
use crate::domain::draw::Picture;
use crate::domain::formats::roster::{self, Wanted};
use crate::domain::game::Rulebook;
use crate::domain::names::capitalised;
use crate::domain::names::sentence;
use crate::domain::planner::instructions::{
    battles_beside_steps, details_of_results, details_of_step, for_catch, for_result, for_step, warnings,
};
use crate::domain::planner::{Plan, Unreachable, eggs};
use crate::doors::discord::arguments::Arguments;
use crate::doors::discord::buttons::Action;
use crate::doors::discord::reply::Reply;

pub async fn plan(context: &Context<'_>, arguments: &Arguments) -> Result<Reply> {
    let stable = context.stable().await?;
    let kept = context.animals(&stable, arguments.text("keep")).await?;
    let required = context.animals(&stable, arguments.text("require")).await?;
    let items = |option: &str| roster::items(&stable.game.book, arguments.text(option)).into_iter();
    let query = PlanQuery {
        target: arguments.text("target").into(),
        stable: Some(stable.stable.id.to_string()),
        habitats: arguments.list("worlds"),
        edition: arguments.owned_text("edition"),
        plus: arguments.number("plus"),
        sex: arguments.sex(),
        skills: arguments.list("skills").unwrap_or_default(),
        keep: kept.into_iter().map(|animal| animal.tag).collect(),
        require: required.into_iter().map(|animal| animal.tag).collect(),
        avoid: items("avoid").map(String::from).collect(),
        max_other_skills: arguments.number("max-others"),
        min_stats: roster::least_stats(arguments.text("min-stats"))
            .map_err(|reason| Error::user(Code::Invalid, ["min-stats"], reason))?,
        boost: arguments.flag("boost"),
        change_sex: arguments.flag("change-sex"),
        link: arguments.flag("link"),
        fresh: arguments.flag("fresh"),
        objective: context.objective(arguments),
        meat: arguments.number("meat"),
        also_wanted: items("also").map(|text| Wanted::parse(&stable.game.book, text)).collect(),
        time_limit_ms: arguments.flag("longer").then_some(limits::PLAN_TIME.as_millis() as i32),
        ..PlanQuery::default()
    };
    let planned = context.session.plans().search(&query, Comparison::WithLeastEffort).await?;
    let book = &planned.game.book;
    let plan = match planned.answer.as_deref() {
        Ok([plan, ..]) => plan,
        Ok([]) => return Ok(Reply::new("No plan was found")),
        Err(unreachable) => return Ok(no_plan(unreachable)),
    };
    let mut reply = Reply::new(plan.summary(book));
    reply.lines(plan.terms.describe(book).map(|terms| capitalised(&terms) + "."));
    reply.line(match eggs::wording::proof(plan) {
        Some(proof) => proof,
        None if plan.is_optimal() => "No plan is cheaper.".into(),
        None => {
            "This is the cheapest that was found in time. With longer: True, the search goes on for longer."
                .into()
        }
    });
    reply.lines(battles_beside_steps(plan));
    reply.lines(warnings(book, plan));
    reply.heading("Catch");
    reply.lines(plan.catches().iter().map(|catch| for_catch(book, catch)));
    reply.heading("Steps");
    reply.steps(book, plan, 0..plan.steps.len());
    reply.draw(book, plan);
    reply.offer = planned.offer();
    reply
        .actions
        .extend(reply.offer.is_some().then_some(Action::Save { answer: context.interaction.id.get() }));
    reply.heading("Finally");
    reply.lines(for_result(book, plan));
    reply.lines(details_of_results(book, plan));
    reply.heading("What the plan takes for granted");
    reply.lines(plan.assumptions.iter().filter(|_| plan.effort.is_some() || !book.is_preset()));
    Ok(reply)
}

fn no_plan(unreachable: &Unreachable) -> Reply {
    let mut reply =
        Reply::new(if unreachable.proven { "There is no plan" } else { "No plan was found in time" });
    reply.line(sentence(&unreachable.reason));
    reply.lines(
        unreachable
            .is_out_of_time()
            .then_some("For a longer search, give the command again with longer: True."),
    );
    reply
}

impl Reply {
    pub(super) fn steps(&mut self, book: &Rulebook, plan: &Plan, steps: impl IntoIterator<Item = usize>) {
        for step in steps {
            self.entry(format!("Step {}.", step + 1), for_step(book, plan, step).join(" "));
            self.lines(details_of_step(book, plan, step).iter().map(|line| format!("• {line}")));
        }
    }

    pub(super) fn draw(&mut self, book: &Rulebook, plan: &Plan) {
        match Picture::of_plan(book, plan) {
            Ok(picture) => self.picture = Some(("plan", picture)),
            Err(error) => self.line(format!("There is no picture: {error}.")),
        }
    }
}
