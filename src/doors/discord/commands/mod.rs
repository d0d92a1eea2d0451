//! Each command and button: translate, call `app`, and put its answer into words.

mod births;
mod lineage;
mod lookup;
mod plan_files;
mod plans;
mod playthrough;
mod saved_plans;
mod setup;
mod stable;

use std::sync::Arc;

pub use self::saved_plans::plan_label;
use super::arguments::Arguments;
use super::buttons::Action;
use super::catalog::Verb;
use super::interaction::Interaction;
use super::labels;
use super::reply::Reply;
use super::settings::Settings;
use crate::app::births::Undone;
use crate::app::plans::IfNeeded;
use crate::app::{Code, DiscordPlace, Error, Result, Session, StableView, UserError};
use crate::domain::formats::roster;
use crate::domain::game::Game;
use crate::domain::ids::BirthId;
use crate::domain::planner::Objective;
use crate::domain::stable::Animal;

pub struct Context<'a> {
    settings: &'a Settings,
    interaction: &'a Interaction,
    session: Session,
    place: DiscordPlace,
    /// The game that is played in this place.
    game: Arc<Game>,
}

impl<'a> Context<'a> {
    pub async fn new(
        settings: &'a Settings,
        interaction: &'a Interaction,
        session: Session,
        user: u64,
    ) -> Result<Self> {
        let place = interaction.place(user);
        Ok(Self { settings, interaction, game: session.discord().game(place).await?, session, place })
    }

    async fn stable(&self) -> Result<StableView> {
        self.session.discord().ensure_stable(&self.game).await
    }

    /// Battles where the game has the data for them, unless the user asks for the fewest steps.
    fn objective(&self, arguments: &Arguments) -> Objective {
        if arguments.flag("fewest-steps") { Objective::Steps } else { Objective::best_for(&self.game.book) }
    }

    /// A second guard against a repeat, which lasts as long as the stable does.
    fn idempotency_key(&self) -> String {
        format!("discord:{}", self.interaction.id)
    }

    /// Finds the animal that a choice names, or that the user typed in place of a choice.
    async fn animal(&self, stable: &StableView, text: &str) -> Result<Animal> {
        let called = self.session.animals().called(stable, text, "monster").await;
        match labels::tag_in(text) {
            Some(tag) if called.is_err() => {
                self.session.animals().tagged(stable, tag).await?.map_or(called, Ok)
            }
            _ => called,
        }
    }

    async fn animals(&self, stable: &StableView, list: &str) -> Result<Vec<Animal>> {
        // A tag that was given through the API may hold a comma.
        if let Some(animal) = self.session.animals().tagged(stable, list).await? {
            return Ok(vec![animal]);
        }
        let mut animals = Vec::new();
        for item in roster::items(&stable.game.book, list) {
            animals.push(self.animal(stable, item).await?);
        }
        Ok(animals)
    }
}

impl Reply {
    fn animals(&mut self, animals: &[Animal]) {
        animals.iter().for_each(|animal| self.entry(format!("[{}]", animal.tag), labels::details(animal)));
    }
}

/// Whether an error is a refusal that concerns nothing but this field of the input.
fn is_about(error: &Error, field: &str) -> bool {
    matches!(error, Error::Refused(mistakes) if mistakes.iter().all(|mistake| mistake.field == [field]))
}

/// Adds what to do to a refusal to take away a monster that a saved plan needs.
fn with_way_out(mut error: Error, way_out: &str) -> Error {
    if is_about(&error, "unlessNeeded")
        && let Error::Refused(mistakes) = &mut error
    {
        mistakes.push(UserError::new(Code::Conflict, Vec::new(), way_out));
    }
    error
}

async fn undo_birth(context: &Context<'_>, birth: BirthId) -> Result<Undone> {
    let way_out = "Nothing was undone. To go ahead, first remove that plan with /plans delete";
    let undone = context.session.births().undo(&birth.to_string(), IfNeeded::Refuse).await;
    undone.map_err(|error| with_way_out(error, way_out))
}

pub fn forgotten() -> Error {
    Error::user(Code::NotFound, [], "this answer is no longer kept; give the command again")
}

pub async fn run(context: &Context<'_>, arguments: &Arguments) -> Result<Reply> {
    match arguments.command.verb {
        Verb::Monster => lookup::monster(context, arguments).await,
        Verb::Pair => lookup::pair(context, arguments).await,
        Verb::Plan => plans::plan(context, arguments).await,
        Verb::ShowPlans => saved_plans::show(context, arguments).await,
        Verb::Replan => saved_plans::replan(context, arguments).await,
        Verb::DeletePlan => saved_plans::delete(context, arguments).await,
        Verb::ListStable => stable::list(context, arguments).await,
        Verb::Add => stable::add(context, arguments).await,
        Verb::Edit => stable::edit(context, arguments).await,
        Verb::Remove => stable::remove(context, arguments).await,
        Verb::SetWorlds => stable::set_worlds(context, arguments).await,
        Verb::Import => playthrough::list_save(context, arguments).await,
        Verb::Sources => playthrough::sources(context, arguments).await,
        Verb::Library => playthrough::library(context, arguments).await,
        Verb::Breed => births::breed(context, arguments).await,
        Verb::Odds => births::odds(context, arguments).await,
        Verb::Pedigree => lineage::pedigree(context, arguments).await,
        Verb::Kinship => lineage::kinship(context, arguments).await,
        Verb::Check => plan_files::check(context, arguments).await,
        Verb::Game => setup::game(context, arguments).await,
        Verb::Token => setup::token(context).await,
        Verb::Help => Ok(setup::help(context)),
    }
}

/// Carries out a button that changes something.
pub async fn press(context: &Context<'_>, action: Action) -> Result<Reply> {
    match action {
        Action::Save { answer } => saved_plans::save(context, answer).await,
        Action::Tick { plan, step, version } => saved_plans::tick(context, plan, step, version).await,
        Action::Catch { plan, version } => saved_plans::tick_catch(context, plan, version).await,
        Action::Apply { answer, revision } => playthrough::apply_save(context, answer, revision).await,
        Action::Untick { plan, birth } => saved_plans::untick(context, plan, birth).await,
        Action::Undo { birth } => births::undo(context, birth).await,
        Action::Turn { .. } => Err(Error::Internal("a page turn was taken for a write".into())),
    }
}
