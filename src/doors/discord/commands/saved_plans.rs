//! `/plans`, and the buttons that save a plan and tick off its steps.

use super::{Context, forgotten, is_about, undo_birth};
use crate::app::plans::SeenVersion;
use crate::app::{Code, Error, Result, SavedPlan};
use crate::domain::ids::{BirthId, SavedPlanId};
use crate::domain::names::{counted, fold, quote, sentence};
use crate::doors::discord::answer::Answer;
use crate::doors::discord::arguments::Arguments;
use crate::doors::discord::buttons::Action;
use crate::doors::discord::labels;
use crate::doors::discord::reply::Reply;

/// `Frog: 1 of 3 steps done`, and a word of warning if the plan has a problem.
pub fn plan_label(saved: &SavedPlan) -> String {
    let progress = &saved.progress;
    let standing = match saved.plan.plan.steps.len() {
        0 if progress.is_done() => "done".into(),
        0 => "not in your stable yet".into(),
        steps => format!("{} of {} done", progress.played_count(), counted(steps, "step", "steps")),
    };
    let warning = match progress.setbacks[..] {
        [] => "",
        _ if progress.is_broken() => ", needs a new plan",
        _ => ", set back",
    };
    format!("{}: {standing}{warning}", saved.name)
}

/// What is left to do, under a line that says what has just happened.
fn progress(saved: &SavedPlan, news: Option<String>) -> Reply {
    let book = &saved.plan.game.book;
    let progress = &saved.progress;
    let plan = &progress.current;
    let mut reply = Reply::new(plan_label(saved));
    reply.lines(news);
    if !progress.setbacks.is_empty() {
        reply.lines(saved.problems().iter().map(|problem| sentence(problem)));
        reply.markup("`/plans replan` works it out again from your stable as it is now.");
    }
    reply.lines(&saved.warnings);
    let mut left = progress.steps_left();
    reply.heading("Next");
    reply.steps(book, plan, left.next());
    reply.heading("After that");
    reply.steps(book, plan, left);
    reply.heading("Finally");
    reply.lines(progress.last_instructions(book));
    if progress.is_done() {
        reply.heading("Done");
        reply.markup("No step is left. `/plans delete` clears the plan away.");
    }
    reply.actions.extend(progress.number_to_tick().map(|number| match number > plan.steps.len() {
        true => Action::Catch { plan: saved.id, version: saved.version },
        false => Action::Tick { plan: saved.id, step: number as i32, version: Some(saved.version) },
    }));
    let latest_birth = progress.steps_to_undo().map(|(_, birth)| birth).max();
    reply.actions.extend(latest_birth.map(|birth| Action::Untick { plan: saved.id, birth }));
    reply
}

fn with_picture(saved: &SavedPlan, news: Option<String>) -> Reply {
    let mut reply = progress(saved, news);
    reply.draw(&saved.plan.game.book, &saved.progress.current);
    reply
}

/// Finds a plan by the value or the name of its choice, or by its own name.
async fn chosen(context: &Context<'_>, text: &str) -> Result<SavedPlan> {
    let mut plans = context.session.plans().list_saved(&context.stable().await?).await?;
    plans.retain(|plan| {
        [plan.id.to_string(), plan.name.clone(), plan_label(plan)].iter().any(|name| fold(name) == fold(text))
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
        let saved = chosen(context, text).await?;
        let cheaper = context.session.plans().cheaper_than(&saved).await?;
        let news =
            cheaper.map(|plan| format!("{} /plans replan switches to it.", saved.describe_cheaper(&plan)));
        return Ok(with_picture(&saved, news));
    }
    let plans = context.session.plans().list_saved(&context.stable().await?).await?;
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
    let saved = context.session.plans().replan(&old.id.to_string()).await?;
    let news = match saved.version == old.version {
        true => "This plan is done, so it stays as it is.",
        false => "This is the cheapest way from your stable as it is now.",
    };
    Ok(with_picture(&saved, Some(news.into())))
}

pub async fn delete(context: &Context<'_>, arguments: &Arguments) -> Result<Reply> {
    let saved = chosen(context, arguments.text("plan")).await?;
    context.session.plans().delete_saved(&saved.id.to_string()).await?;
    let mut reply = Reply::new(format!("Deleted the plan {}", saved.name));
    reply.line("Your monsters stay as they are.");
    Ok(reply)
}

pub async fn save(context: &Context<'_>, answer: u64) -> Result<Reply> {
    let offer = Answer::stored(&context.session, answer).await?.and_then(|answer| answer.offer);
    let saved = context.session.plans().save_shown(offer.ok_or_else(forgotten)?).await?;
    let news = match saved.plan.plan.hatching {
        Some(_) => {
            "Saved. Record each egg that you keep with /breed and its skills, and the plan follows. \
             Ticking off a step simulates its egg."
        }
        None => "Saved. Ticking off a step records its catches and its birth in your stable.",
    };
    Ok(progress(&saved, Some(news.into())))
}

fn deleted() -> Error {
    Error::user(Code::NotFound, ["plan"], "this plan has been deleted")
}

pub async fn tick_catch(context: &Context<'_>, plan: SavedPlanId, version: i64) -> Result<Reply> {
    let saved = context.session.plans().find_saved(&plan.to_string()).await?.ok_or_else(deleted)?;
    tick(context, plan, saved.plan.plan.steps.len() as i32 + 1, Some(version)).await
}

pub async fn tick(
    context: &Context<'_>,
    plan: SavedPlanId,
    step: i32,
    version: Option<i64>,
) -> Result<Reply> {
    let plans = context.session.plans();
    let id = plan.to_string();
    let seen = version.map_or(SeenVersion::First, SeenVersion::Exactly);
    let played = plans.play_step(&id, step, seen, Some(&context.idempotency_key())).await;
    let news = match played {
        Ok(played) => {
            let doer = if played.births.is_empty() { "The catch".into() } else { format!("Step {step}") };
            format!("{doer} gave you {} [{}].", labels::summary(&played.result), played.result.tag)
        }
        // In the next two cases the message is behind the stable, so it is brought up to date.
        Err(error) if is_about(&error, "version") => {
            "That button was for the plan as it stood before it was planned again, so nothing changed.".into()
        }
        Err(error) if is_about(&error, "step") => {
            format!("Step {step} is not the next one any more, so nothing changed.")
        }
        Err(error) if is_about(&error, "savedPlan") => return Err(deleted()),
        Err(error) => return Err(error),
    };
    let saved = plans.find_saved(&id).await?.ok_or_else(deleted)?;
    let mut reply = progress(&saved, Some(news));
    // The button to undo would move to where the tick was, and a second click would take the result away.
    if saved.progress.is_done() {
        reply.actions.clear();
    }
    Ok(reply)
}

pub async fn untick(context: &Context<'_>, plan: SavedPlanId, birth: BirthId) -> Result<Reply> {
    let plans = context.session.plans();
    let id = plan.to_string();
    let saved = plans.find_saved(&id).await?.ok_or_else(deleted)?;
    let Some((step, _)) = saved.progress.steps_to_undo().find(|&(_, recorded)| recorded == birth) else {
        return Ok(progress(
            &saved,
            Some("That step is not the last one any more, so nothing changed.".into()),
        ));
    };
    undo_birth(context, birth).await?;
    let news = format!("Step {} is undone, and your stable is as it was before it.", step + 1);
    Ok(progress(&plans.find_saved(&id).await?.ok_or_else(deleted)?, Some(news)))
}
