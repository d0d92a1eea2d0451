//! Plan files that have been read and checked.

use async_graphql::{Context, Enum, Object, Result, SimpleObject};

use crate::app;
use crate::app::plans::files::{UnreadableLines, plan_file_picture};
use crate::domain::formats::text;
use crate::domain::plan_file::{self, syntax};
use crate::doors::graphql::int;
use crate::doors::graphql::limits::response_budget::ResponseBudget;
use crate::doors::graphql::picture::Picture;
use crate::doors::graphql::values::Sex;

pub struct PlanSheet {
    checked: plan_file::CheckedPlanFile,
    text: String,
}

impl PlanSheet {
    pub fn new(checked: plan_file::CheckedPlanFile, text: &str) -> Self {
        Self { checked, text: text::normalize(text) }
    }
}

/// A plan file, read and checked against a game.
#[Object]
impl PlanSheet {
    /// Its monsters, in the order in which they first appear.
    async fn monsters(&self) -> Vec<SheetMonster> {
        let monster = |written: &plan_file::WrittenMonster| SheetMonster {
            kind: written.spec.kind.clone(),
            sex: written.spec.sex.map(Into::into),
            index: int(written.spec.index),
            plus: written.spec.plus,
            name: written.name.clone(),
        };
        self.checked.monsters.iter().map(monster).collect()
    }

    /// What is wrong or doubtful in it, by line.
    async fn problems(&self) -> Vec<Problem<'_>> {
        self.checked.problems_in(&self.text).map(|(problem, line)| Problem(problem, line)).collect()
    }

    /// Its good lines drawn as SVG, whatever rules they break. Null past the limit on a picture's size.
    async fn svg(&self, ctx: &Context<'_>) -> Result<Option<String>> {
        ResponseBudget::spend_on_picture(ctx)?;
        Ok(plan_file_picture(&self.checked, UnreadableLines::Skip).ok().map(|picture| picture.svg()))
    }

    /// The same picture in every form. Null, with an error, past the limit on its size.
    async fn picture(&self, ctx: &Context<'_>) -> Result<Option<Picture>> {
        ResponseBudget::spend_on_picture(ctx)?;
        Ok(Some(Picture(plan_file_picture(&self.checked, UnreadableLines::Skip).map_err(app::Error::from)?)))
    }
}

/// A monster of a plan file. Its kind, sex and index tell it from the others.
#[derive(SimpleObject)]
struct SheetMonster {
    /// A species, or a family in capitals, as the game spells it.
    kind: String,
    /// Null if the file leaves it open.
    sex: Option<Sex>,
    /// 0 if the file gives none.
    index: i32,
    /// The highest that the file gives it.
    plus: u8,
    /// The player's name for it.
    name: Option<String>,
}

/// How bad a problem is.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
#[graphql(remote = "syntax::Severity")]
enum Severity {
    /// The plan does not work as it is written.
    Error,
    /// It works, but only under a condition.
    Warning,
}

struct Problem<'a>(&'a syntax::Problem, &'a str);

/// Something wrong or doubtful in a plan file.
#[Object]
impl Problem<'_> {
    /// Its line, from 1.
    async fn line(&self) -> i32 {
        int(self.0.place.line)
    }

    /// Its column in characters, from 1.
    async fn column(&self) -> i32 {
        int(self.0.place.column)
    }

    /// How bad it is.
    async fn severity(&self) -> Severity {
        self.0.severity.into()
    }

    /// What it is.
    async fn message(&self) -> &str {
        &self.0.message
    }

    /// The line, and under it a caret at the column.
    async fn excerpt(&self) -> String {
        self.0.place.excerpt(self.1)
    }
}
