//! `/breed` with the button that undoes it, and `/odds`.

use super::{Context, undo_birth};
use crate::app::{BirthOrder, Code, EggQuery, Error, Observed, Result, UserError};
use crate::domain::breeding::drawn::eggs_for_nine_in_ten;
use crate::domain::game::Rulebook;
use crate::domain::ids::BirthId;
use crate::domain::names::{counted, fold, sentence};
use crate::domain::planner::{eggs_in_words, percent};
use crate::domain::stable::{Animal, Sex, Status};
use crate::doors::discord::arguments::Arguments;
use crate::doors::discord::buttons::Action;
use crate::doors::discord::reply::Reply;

/// A parent is usually raised in the game and not in the chat, so a refusal for its level says what to do.
fn with_level_hint(mut error: Error, parents: [&Animal; 2], order: &BirthOrder) -> Error {
    let is_young = |(parent, level): (&Animal, Option<i32>)| {
        level.is_none()
            && parent.status == Status::Active
            && parent.traits.level < parent.game.book.birth.min_level
    };
    if let Error::Refused(mistakes) = &mut error
        && parents.into_iter().zip(order.levels).any(is_young)
    {
        let message = "If you have raised it since, give its level as base-level or mate-level";
        mistakes.push(UserError::new(Code::CannotBreed, Vec::new(), message));
    }
    error
}

/// Where skills pass by chance, giving them records the egg as it really hatched.
fn order(book: &Rulebook, arguments: &Arguments) -> Result<BirthOrder> {
    let is_none = |names: &[String]| matches!(names, [only] if fold(only) == "none" && book.names.skills.get(only).is_none());
    let skills = arguments.list("skills").map(|names| if is_none(&names) { Vec::new() } else { names });
    let order = BirthOrder {
        levels: [arguments.number("base-level"), arguments.number("mate-level")],
        link: arguments.flag("link"),
        name: arguments.owned_text("name"),
        pick: arguments.owned_text("pick"),
        boost: arguments.flag("boost"),
        ..BirthOrder::default()
    };
    if book.has_real_animals() && !arguments.flag("simulate") {
        let observed = Observed::of_sex(arguments.sex().unwrap_or(Sex::Unknown));
        return Ok(BirthOrder { observed: Some(observed), skills, ..order });
    } else if skills.is_none() || !book.counts_eggs() {
        return Ok(BirthOrder { sex: arguments.sex(), skills, ..order });
    }
    let no_sex = || Error::user(Code::Invalid, ["sex"], "to record an egg as it hatched, give its sex too");
    let sex = arguments.sex().or((!book.has_sexes()).then_some(Sex::Neuter)).ok_or_else(no_sex)?;
    let observed = Observed { skills, ..Observed::of_sex(sex) };
    Ok(BirthOrder { observed: Some(observed), ..order })
}

pub async fn odds(context: &Context<'_>, arguments: &Arguments) -> Result<Reply> {
    let stable = context.stable().await?;
    let base = context.animal(&stable, arguments.text("base")).await?;
    let mate = context.animal(&stable, arguments.text("mate")).await?;
    let pairing = context.session.pedigrees().pairing([&base, &mate], false).await?;
    let probability = pairing.odds(&EggQuery {
        skills: arguments.list("skills").unwrap_or_default(),
        max_other_skills: arguments.number("max-others"),
        sex: arguments.sex(),
        boost: arguments.flag("boost"),
        ..EggQuery::default()
    })?;
    let book = &pairing.game.book;
    let mut reply = Reply::new(format!("{base} + {mate}"));
    reply.lines(
        pairing
            .outcomes
            .iter()
            .filter_map(|outcome| outcome.species)
            .map(|child| format!("Their eggs are {}.", book[child].name)),
    );
    reply.line(match probability > 0.0 {
        true => format!(
            "{} of them have what you want: expect {}, and {} give nine chances in ten.",
            percent(probability),
            eggs_in_words(probability.recip()),
            eggs_for_nine_in_ten(probability)
        ),
        false => "None of them can inherit all that you want.".into(),
    });
    reply.lines(pairing.obstacles.iter().map(|obstacle| sentence(obstacle)));
    Ok(reply)
}

pub async fn breed(context: &Context<'_>, arguments: &Arguments) -> Result<Reply> {
    let session = &context.session;
    let stable = context.stable().await?;
    let base = context.animal(&stable, arguments.text("base")).await?;
    let mate = context.animal(&stable, arguments.text("mate")).await?;
    let order = order(&stable.game.book, arguments)?;
    let key = context.idempotency_key();
    let births = session.births().record(base.id.into(), Some(mate.id.into()), &order, Some(&key)).await;
    let births = births.map_err(|error| with_level_hint(error, [&base, &mate], &order))?;
    let ids = Vec::from_iter(births.iter().map(|birth| birth.id));
    let young = session.animals().offspring(&ids).await?;

    let book = &stable.game.book;
    let mut reply = Reply::new(match &young[..] {
        [] => "They had no young".into(),
        [child] => format!("{} is born", book[child.traits.species].name),
        litter => format!("{} are born", counted(litter.len(), "young", "young")),
    });
    reply.animals(&young);
    let are_used_up = book.uses_up_parents();
    reply.entry("Parents", format!("{base} and {mate}{}", if are_used_up { ", now used up" } else { "" }));
    if let Some(child) = young.first().filter(|child| child.inbreeding > 0.0) {
        reply.entry("Inbreeding", percent(child.inbreeding));
    }
    if let [birth] = ids[..] {
        reply.actions.push(Action::Undo { birth });
    }
    Ok(reply)
}

pub async fn undo(context: &Context<'_>, birth: BirthId) -> Result<Reply> {
    let undone = undo_birth(context, birth).await?;
    let mut reply = Reply::new("The birth is undone");
    reply.heading("In your stable as before");
    reply.animals(&undone.parents);
    reply.heading("Caught for it, and removed again");
    reply.animals(&undone.uncaught);
    Ok(reply)
}
