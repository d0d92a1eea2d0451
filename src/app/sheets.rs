//! Plan files and pictures.

use std::sync::Arc;

use super::error::Mistakes;
use super::{Code, Error, PlanQuery, Planned, Result, SavedPlan, Session, builtin, limits};
use crate::deadline::Deadline;
use crate::draw::{self, Format, Picture};
use crate::formats::{plan_file, text};
use crate::model::{Animal, Game, SpeciesIx};
use crate::sheet::Sheet;

impl From<draw::Error> for Error {
    fn from(error: draw::Error) -> Self {
        match error {
            draw::Error::Rendering(_) => Self::Internal(error.to_string()),
            draw::Error::TooManyCards | draw::Error::TooManyPixels(..) => Self::user(Code::Limit, [], error),
        }
    }
}

/// Reads a plan file against the default game as it is built in, which needs no database.
pub fn read_plan_offline(text: &str) -> Result<Sheet> {
    Ok(Sheet::read(&builtin::default_rulebook()?, text, &Deadline::new(limits::PLAN_TIME, Arc::default())))
}

impl Session {
    async fn sheet(&self, game: Arc<Game>, text: &str) -> Result<Sheet> {
        super::games::check_synthesis(&game, "plan files")?;
        if text.len() > plan_file::MAX_BYTES {
            return Err(Error::user(
                Code::Limit,
                ["text"],
                format!("a plan file has at most {} bytes", plan_file::MAX_BYTES),
            ));
        }
        let text = text::normalize(text);
        self.compute(limits::USUAL_PLAN_TIME, move |deadline| Sheet::read(&game.book, &text, deadline)).await
    }

    pub async fn read_plan(&self, game: &str, text: &str) -> Result<Sheet> {
        self.sheet(self.existing_game(game).await?, text).await
    }

    /// Keeps a plan file in a stable, with the stable's animals for the first parents that they fit.
    pub async fn save_plan_file(&self, stable: &str, text: &str, name: Option<&str>) -> Result<SavedPlan> {
        self.writer()?;
        let stable = self.existing_stable(stable).await?;
        let (game, sheet) = (stable.game.clone(), self.sheet(stable.game.clone(), text).await?);
        let mut mistakes = Mistakes::default();
        let name = name.and_then(|name| mistakes.text("name", name));
        sheet.errors().for_each(|it| {
            mistakes.note(Code::Invalid, "text", format!("line {}: {}", it.place.line, it.message))
        });
        mistakes.check()?;

        let mut query =
            PlanQuery { stable: Some(stable.stable.id.to_string()), fresh: true, ..PlanQuery::default() };
        let (request, time) = query.check(&game.book, Some(&stable), &[], Some(SpeciesIx::new(0)))?;
        let (animals, shared) = (self.farm(&stable).await?, game.clone());
        let plan = self.compute(time, move |_| sheet.to_plan(&shared.book, &request, &animals)).await?;
        let plan = plan.map_err(|reason| Error::user(Code::Invalid, ["text"], reason))?;
        let result = &plan.monsters[plan.result()];
        (query.target, query.sex) = (game.book[result.species].name.clone(), result.sex);
        query.link = plan.steps.iter().any(|step| step.link);
        self.keep(Planned { game, answer: Ok(vec![plan]), query, stable: Some(stable) }, 0, None, name).await
    }

    pub async fn pedigree_picture(&self, animal: &Animal, generations: i32) -> Result<Picture> {
        let mut mistakes = Mistakes::default();
        let generations = mistakes.number("generations", generations, 1..=limits::PICTURED_GENERATIONS);
        let generations = mistakes.finish(generations)?;
        let family = self.family(&animal.id.to_string(), generations).await?.unwrap_or_default().1;
        Ok(Picture::of_pedigree(animal, &family, generations)?)
    }

    pub async fn render(&self, picture: Picture, format: Format) -> Result<Vec<u8>> {
        Ok(self.compute(limits::USUAL_PLAN_TIME, move |_| picture.render(format)).await??)
    }
}
