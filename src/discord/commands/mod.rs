//! Each command and button: translate, call `app`, and put its answer into words.

mod births;
mod lineage;
mod lookup;
mod plans;
mod saved_plans;
mod setup;
mod sheets;
mod stable;

use std::sync::Arc;

pub use self::saved_plans::plan_label;
use super::arguments::{Arguments, items};
use super::buttons::Action;
use super::catalog::Verb;
use super::interaction::Interaction;
use super::labels;
use super::reply::Reply;
use super::settings::Settings;
use crate::app::{Code, DiscordPlace, Error, Result, Session, StableView};
use crate::model::{Animal, Game};

pub struct Context<'a> {
    settings: &'a Settings,
    interaction: &'a Interaction,
    session: Session,
    place: DiscordPlace,
    /// The one that is played in this place.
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
        Ok(Self { settings, interaction, game: session.discord_game(place).await?, session, place })
    }

    async fn stable(&self) -> Result<StableView> {
        self.session.ensure_discord_stable(&self.game).await
    }

    /// A second guard against a repeat, which lasts as long as the stable does.
    fn idempotency_key(&self) -> String {
        format!("discord:{}", self.interaction.id)
    }

    /// From a choice, or from what was typed in its place.
    async fn animal(&self, stable: &StableView, text: &str) -> Result<Animal> {
        let called = self.session.animal_called(stable, text, "monster").await;
        match labels::tag_in(text) {
            Some(tag) if called.is_err() => self.session.animal_tagged(stable, tag).await?.map_or(called, Ok),
            _ => called,
        }
    }

    async fn animals(&self, stable: &StableView, list: &str) -> Result<Vec<Animal>> {
        // A tag that was given through the API may hold a comma.
        if let Some(animal) = self.session.animal_tagged(stable, list).await? {
            return Ok(vec![animal]);
        }
        let mut animals = Vec::new();
        for item in Vec::from_iter(items(list)) {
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
        Verb::Breed => births::breed(context, arguments).await,
        Verb::Pedigree => lineage::pedigree(context, arguments).await,
        Verb::Kinship => lineage::kinship(context, arguments).await,
        Verb::Check => sheets::check(context, arguments).await,
        Verb::Game => setup::game(context, arguments).await,
        Verb::Token => setup::token(context).await,
        Verb::Help => Ok(setup::help(context)),
    }
}

/// For the buttons that write.
pub async fn press(context: &Context<'_>, action: Action) -> Result<Reply> {
    match action {
        Action::Save { answer } => saved_plans::save(context, answer).await,
        Action::Tick { plan, step } => saved_plans::tick(context, plan, step).await,
        Action::Undo { birth } => births::undo(context, birth).await,
        Action::Turn { .. } => Err(Error::Internal("a page turn was taken for a write".into())),
    }
}
