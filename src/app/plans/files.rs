//! Plan files and pictures.

use std::sync::Arc;

use super::{PlanChoice, Plans};
use crate::app::error::Mistakes;
use crate::app::games::{builtin, check_has_no_castes};
use crate::app::{Code, Error, PlanQuery, Planned, Result, SavedPlan, StableRef, limits};
use crate::domain::deadline::Deadline;
use crate::domain::draw::{self, Format, Picture};
use crate::domain::formats::roster::Wanted;
use crate::domain::formats::text;
use crate::domain::game::{Game, SpeciesIx};
use crate::domain::plan_file::{CheckedPlanFile, syntax};
use crate::domain::planner::NamedTerms;
use crate::domain::stable::Animal;

/// The generations of a pedigree's picture on the site and in the bot, where it has to fit a screen.
pub const SCREEN_PEDIGREE_DEPTH: i32 = 4;
/// The generations of a pedigree's picture in the API and on the command line. Programs rely on this default.
pub const RELEASED_PEDIGREE_DEPTH: i32 = 5;

/// What becomes of the picture of a plan file that has lines which cannot be read.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum UnreadableLines {
    /// Nothing is drawn, also for a file with no formula. This is for a picture that is passed on by itself,
    /// and would be taken for the whole plan.
    Refuse,
    /// The other lines are drawn. This is for a picture that comes with the list of the file's problems.
    Skip,
}

/// Why a plan file has no picture.
#[derive(Debug, thiserror::Error)]
pub enum NoPicture {
    #[error("{0}")]
    Incomplete(&'static str),
    #[error(transparent)]
    Drawing(#[from] draw::Error),
}

pub fn plan_file_picture(
    checked: &CheckedPlanFile,
    policy: UnreadableLines,
) -> std::result::Result<Picture, NoPicture> {
    match checked.obstacle_to_drawing() {
        Some(reason) if policy == UnreadableLines::Refuse => Err(NoPicture::Incomplete(reason)),
        _ => Ok(Picture::of_plan_file(checked)?),
    }
}

impl From<NoPicture> for Error {
    fn from(error: NoPicture) -> Self {
        match error {
            NoPicture::Incomplete(reason) => Self::user(Code::Invalid, ["text"], reason),
            NoPicture::Drawing(error) => error.into(),
        }
    }
}

impl From<draw::Error> for Error {
    fn from(error: draw::Error) -> Self {
        match error {
            draw::Error::Rendering(_) => Self::Internal(error.to_string()),
            draw::Error::TooManyCards | draw::Error::TooManyPixels(..) => Self::user(Code::Limit, [], error),
        }
    }
}

/// Reads a plan file against the default game as it is built in, which needs no database.
pub fn read_plan_offline(text: &str) -> Result<CheckedPlanFile> {
    Ok(CheckedPlanFile::read(
        &builtin::default_rulebook()?,
        text,
        &Deadline::new(limits::PLAN_TIME, Arc::default()),
    ))
}

impl Plans<'_> {
    async fn check_text(&self, game: Arc<Game>, text: &str) -> Result<CheckedPlanFile> {
        check_has_no_castes(&game, "plan files")?;
        if !game.book.has_plan_files() {
            return Err(Error::user(
                Code::Invalid,
                [],
                format!("{} has no plan files, because they cannot say what an egg must have", game.slug),
            ));
        }
        if text.len() > syntax::MAX_BYTES {
            return Err(Error::user(
                Code::Limit,
                ["text"],
                format!("a plan file has at most {} bytes", syntax::MAX_BYTES),
            ));
        }
        let text = text::normalize(text);
        self.compute(limits::USUAL_PLAN_TIME, move |deadline| {
            CheckedPlanFile::read(&game.book, &text, deadline)
        })
        .await
    }

    pub async fn check_file(&self, game: &str, text: &str) -> Result<CheckedPlanFile> {
        self.check_text(self.games().existing(game).await?, text).await
    }

    /// Keeps a plan file in a stable, with the stable's animals for the first parents that they fit.
    pub async fn save_file(
        &self,
        stable: StableRef<'_>,
        text: &str,
        name: Option<&str>,
    ) -> Result<SavedPlan> {
        self.writer()?;
        let stable = self.stables().existing(stable).await?;
        let game = stable.game.clone();
        let checked = self.check_text(stable.game.clone(), text).await?;
        let mut mistakes = Mistakes::default();
        let name = name.and_then(|name| mistakes.text("name", name));
        checked.errors().for_each(|problem| {
            mistakes.note(Code::Invalid, "text", format!("line {}: {}", problem.place.line, problem.message))
        });
        mistakes.check()?;

        let book = &game.book;
        let NamedTerms { skills, edition, habitats } = NamedTerms::of(book, &checked.terms());
        let mut query = PlanQuery {
            stable: Some(stable.stable.id.to_string()),
            edition,
            habitats,
            ..PlanQuery::default()
        };
        let holdings = self.holdings(&stable).await?;
        let (request, time) = query.check(book, &holdings, Some(SpeciesIx::new(0)))?;
        let pluses =
            Vec::from_iter(checked.results().into_iter().map(|result| checked.monsters[result].spec.plus));
        let animals = holdings.animals;
        let shared = game.clone();
        let plan = self.compute(time, move |_| checked.to_plan(&shared.book, &request, &animals)).await?;
        let plan = plan.map_err(|reason| Error::user(Code::Invalid, ["text"], reason))?;
        let wanted = plan.results().zip(pluses).zip(skills).map(|(((result, _), plus), skills)| Wanted {
            target: book[plan.monsters[result].species].name.clone(),
            plus: (plus > 0).then_some(plus.into()),
            sex: plan.monsters[result].sex,
            skills,
        });
        let mut wanted = Vec::from_iter(wanted);
        let Wanted { target, plus, sex, skills } = wanted.remove(0);
        query = PlanQuery { target, plus, sex, skills, also_wanted: wanted, ..query };
        query.fresh = plan.results().all(|(result, _)| plan.step_of(result).is_some());
        query.link = plan.steps.iter().any(|step| step.link);
        let planned = Planned {
            game,
            answer: Ok(vec![plan]),
            listed_animals: Arc::default(),
            query,
            stable: Some(stable),
        };
        self.save_shown(planned.shown(PlanChoice::Index(0), name)?).await
    }

    pub async fn pedigree_picture(&self, animal: &Animal, generations: i32) -> Result<Picture> {
        let mut mistakes = Mistakes::default();
        let generations = mistakes.number("generations", generations, 1..=limits::PICTURED_GENERATIONS);
        let generations = mistakes.finish(generations)?;
        let family = self.animals().family(animal.id.into(), generations).await?;
        let family = family.map(|(_, family)| family).unwrap_or_default();
        Ok(Picture::of_pedigree(animal, &family, generations)?)
    }

    pub async fn render(&self, picture: Picture, format: Format) -> Result<Vec<u8>> {
        Ok(self.compute(limits::USUAL_PLAN_TIME, move |_| picture.render(format)).await??)
    }
}
