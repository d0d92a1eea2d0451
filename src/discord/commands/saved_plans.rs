//! `/plans`, and the buttons that save a plan and tick off its steps.

use uuid::Uuid;

use super::{Context, forgotten};
use crate::app::{Code, Error, Result, SavedPlan};
use crate::discord::answer::Answer;
use crate::discord::arguments::Arguments;
use crate::discord::buttons::Action;
use crate::discord::labels;
use crate::discord::reply::Reply;
use crate::model::names::{counted, fold, quote, sentence};
use crate::planner::instructions::for_result;

/// `Frog: 1 of 3 steps done`.
pub fn plan_label(saved: &SavedPlan) -> String {
    let steps = counted(saved.plan.plan.steps.len(), "step", "steps");
    format!("{}: {} of {steps} done", saved.name, saved.progress.played_count())
}

/// What is left to do, under a line that says what has just happened.
fn progress(saved: &SavedPlan, news: Option<String>) -> Reply {
    let (book, plan, progress) = (&saved.plan.game.book, &saved.plan.plan, &saved.progress);
    let mut reply = Reply::new(plan_label(saved));
    reply.lines(news);
    // The other problems are levels, which the step itself says to raise.
    if !progress.gone.is_empty() {
        reply.lines(saved.problems().iter().map(|problem| sentence(problem)));
        reply.markup("`/plans replan` works it out again from your stable as it is now.");
    }
    let mut left = progress.steps_left();
    let next = left.next();
    reply.heading("Next");
    reply.steps(book, plan, next);
    reply.heading("After that");
    reply.steps(book, plan, left);
    reply.heading("Finally");
    reply.lines(for_result(book, plan));
    if next.is_none() {
        reply.heading("Done");
        reply.markup("No step is left. `/plans delete` clears the plan away.");
    }
    let tick = progress.step_to_tick(plan).map(|step| Action::Tick { plan: saved.id, step: step as i32 + 1 });
    reply.actions.extend(tick);
    reply
}

fn with_picture(saved: &SavedPlan, news: Option<String>) -> Reply {
    let mut reply = progress(saved, news);
    reply.draw(&saved.plan.game.book, &saved.plan.plan);
    reply
}

/// By a choice's value or name, or by its own name.
async fn chosen(context: &Context<'_>, text: &str) -> Result<SavedPlan> {
    let mut plans = context.session.saved_plans(&context.stable().await?).await?;
    plans.retain(|it| {
        [it.id.to_string(), it.name.clone(), plan_label(it)].iter().any(|name| fold(name) == fold(text))
    });
    if plans.len() > 1 {
        let message = format!("you have {} plans named {}; pick one from the list", plans.len(), quote(text));
        return Err(Error::user(Code::Invalid, ["plan"], message));
    }
    plans.pop().ok_or_else(|| {
        Error::user(Code::NotFound, ["plan"], format!("you have no saved plan {}", quote(text)))
    })
}

pub async fn show(context: &Context<'_>, arguments: &Arguments) -> Result<Reply> {
    if let Some(text) = arguments.optional_text("plan") {
        return Ok(with_picture(&chosen(context, text).await?, None));
    }
    let plans = context.session.saved_plans(&context.stable().await?).await?;
    let mut reply = Reply::new(counted(plans.len(), "saved plan", "saved plans"));
    reply.lines(plans.iter().map(|saved| format!("• {}", plan_label(saved))));
    reply.markup(match plans.is_empty() {
        true => "Ask for a `/plan`, and press **Save plan** under it.",
        false => "Give `/plans show` a plan to carry on with it.",
    });
    Ok(reply)
}

pub async fn replan(context: &Context<'_>, arguments: &Arguments) -> Result<Reply> {
    let old = chosen(context, arguments.text("plan")).await?;
    let saved = context.session.replan(&old.id.to_string()).await?;
    Ok(with_picture(&saved, Some("This is the cheapest way from your stable as it is now.".into())))
}

pub async fn delete(context: &Context<'_>, arguments: &Arguments) -> Result<Reply> {
    let saved = chosen(context, arguments.text("plan")).await?;
    context.session.delete_saved_plan(&saved.id.to_string()).await?;
    let mut reply = Reply::new(format!("Deleted the plan {}", saved.name));
    reply.line("Your monsters stay as they are.");
    Ok(reply)
}

pub async fn save(context: &Context<'_>, answer: u64) -> Result<Reply> {
    let offer = Answer::stored(&context.session, answer).await?.and_then(|answer| answer.offer);
    let saved = context.session.accept_offer(offer.ok_or_else(forgotten)?).await?;
    let news = "Saved. Ticking off a step records its catches and its birth in your stable.";
    Ok(progress(&saved, Some(news.into())))
}

pub async fn tick(context: &Context<'_>, plan: Uuid, step: i32) -> Result<Reply> {
    let (session, id) = (&context.session, plan.to_string());
    let deleted = || Error::user(Code::NotFound, ["plan"], "this plan has been deleted");
    let news = match session.play_step(&id, step, Some(&context.idempotency_key())).await {
        Ok(played) => {
            format!("Step {step} gave you {} [{}].", labels::summary(&played.result), played.result.tag)
        }
        // The message is behind the stable, so it is brought up to date.
        Err(Error::Refused(errors)) if errors.iter().all(|error| error.field == ["step"]) => {
            format!("Step {step} is not the next one any more, so nothing changed.")
        }
        Err(Error::Refused(errors)) if errors.iter().all(|error| error.field == ["savedPlan"]) => {
            return Err(deleted());
        }
        Err(error) => return Err(error),
    };
    Ok(progress(&session.saved_plan(&id).await?.ok_or_else(deleted)?, Some(news)))
}
