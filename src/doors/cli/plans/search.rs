//! `broodbook plan`.

use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;

use async_graphql::{Request, Variables};
use clap::{Args, ValueEnum};
use serde_json::{Value, json};

use crate::app::plans::Comparison;
use crate::app::{self, App, Caller, PlanQuery, Session, limits};
use crate::domain::draw::{self, Picture};
use crate::domain::formats::roster::Wanted;
use crate::domain::game::Rulebook;
use crate::domain::planner::{Objective, Unreachable};
use crate::domain::stable::{STAT_NAMES, Sex};
use crate::domain::{plan_file, planner};
use crate::doors::cli::{Database, Outcome, Output, note};
use crate::doors::graphql::{Api, Checked};

/// The request was sound, but no plan was found.
const NO_PLAN: u8 = 3;

#[derive(Args)]
pub struct Plan {
    /// The species that you want
    target: String,
    /// [default: the stable's game, else dwm2]
    #[arg(long, value_name = "SLUG")]
    game: Option<String>,
    /// Start from this stable's active animals
    #[arg(long, value_name = "NAME")]
    stable: Option<String>,
    /// Catch only here; repeat it for several [default: the stable's, else everywhere]
    #[arg(long = "habitat", value_name = "NAME")]
    habitats: Vec<String>,
    /// Catch nothing
    #[arg(long, conflicts_with = "habitats")]
    no_catch: bool,
    /// Catch only what this edition has [default: the stable's, else any]
    #[arg(long, value_name = "NAME")]
    edition: Option<String>,
    /// The least plus that the target must have
    #[arg(long, value_name = "N")]
    plus: Option<i32>,
    /// The sex that the target must have
    #[arg(long, ignore_case = true)]
    sex: Option<WantedSex>,
    /// A skill that the target must know or be able to learn; up to 8
    #[arg(long = "skill", value_name = "NAME")]
    skills: Vec<String>,
    /// Do not put a skill together from its ingredients
    #[arg(long)]
    no_combine: bool,
    /// An animal that the plan must not use
    #[arg(long, value_name = "TAG")]
    keep: Vec<String>,
    /// An animal that the plan must use
    #[arg(long, value_name = "TAG")]
    require: Vec<String>,
    /// A species that the plan must not use
    #[arg(long, value_name = "SPECIES")]
    avoid: Vec<String>,
    /// The level to which parents are raised [default: the game's minimum]
    #[arg(long, value_name = "N")]
    level: Option<i32>,
    /// Allow breeding over the link cable
    #[arg(long)]
    link: bool,
    /// Breed the target even if it is owned or can be caught
    #[arg(long)]
    fresh: bool,
    /// A further monster to end with, as in "Healer F +4 with Revive and Zap"; up to 7
    #[arg(long = "also", value_name = "MONSTER")]
    also_wanted: Vec<String>,
    /// Where skills pass by chance: the most that the target may have beside the wanted ones [default: any]
    #[arg(long, value_name = "N")]
    max_other_skills: Option<i32>,
    /// Where stats pass by chance: the least that the target must have of one, as in "atk=90"
    #[arg(long = "min-stat", value_name = "STAT=N", value_parser = stat_and_value)]
    min_stats: Vec<(String, i32)>,
    /// Let any step use the item that boosts an egg, if the game has one
    #[arg(long)]
    boost: bool,
    /// Change sexes wherever a pair needs it, if the game has an item for that
    #[arg(long)]
    change_sex: bool,
    /// What the plan is to have the least of
    #[arg(long, ignore_case = true, default_value = "steps")]
    objective: Counted,
    /// The meat score that you spend on a try to catch [default: the game's]
    #[arg(long, value_name = "N")]
    meat: Option<i32>,
    /// The cost of one breed
    #[arg(long, default_value_t = 1, value_name = "N")]
    breed_cost: i32,
    /// The cost of one catch
    #[arg(long, default_value_t = 1, value_name = "N")]
    catch_cost: i32,
    /// How many different plans to show
    #[arg(long, default_value_t = 1, value_name = "N")]
    count: i32,
    /// How long the search may take [default: 2000]
    #[arg(long, value_name = "MS")]
    time_limit_ms: Option<i32>,
    /// How to write the answer [default: by the extension of --output, else text]
    #[arg(long)]
    format: Option<Format>,
    #[command(flatten)]
    output: Output,
}

#[derive(Clone, Copy, ValueEnum)]
pub(super) enum Counted {
    /// Breeds and catches
    Steps,
    /// Expected battles of catching and raising
    Effort,
}

impl From<Counted> for Objective {
    fn from(counted: Counted) -> Self {
        match counted {
            Counted::Steps => Self::Steps,
            Counted::Effort => Self::Effort,
        }
    }
}

#[derive(Clone, Copy, ValueEnum)]
enum WantedSex {
    #[value(alias = "m")]
    Male,
    #[value(alias = "f")]
    Female,
    Neuter,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    /// A tree and numbered steps
    Text,
    /// The API's PlanPayload
    Json,
    /// What `check` and `draw` read
    PlanFile,
    Svg,
    Png,
    Pdf,
    Dot,
    Mermaid,
}

fn stat_and_value(text: &str) -> Result<(String, i32), String> {
    let parts =
        text.split_once('=').map(|(stat, value)| (stat.trim().to_lowercase(), value.trim().parse().ok()));
    match parts {
        Some((stat, Some(value))) if STAT_NAMES.contains(&stat.as_str()) => Ok((stat, value)),
        _ => Err(format!("give one of {}, then = and a whole number", STAT_NAMES.join(", "))),
    }
}

/// Reads further wishes, whose names only the plan's game can tell from the words around them.
async fn further_wishes(session: &Session, query: &PlanQuery, texts: &[String]) -> app::Result<Vec<Wanted>> {
    if texts.is_empty() {
        return Ok(Vec::new());
    }
    let game = session.plans().game_of(query).await?;
    Ok(texts.iter().map(|text| Wanted::parse(&game.book, text)).collect())
}

impl Format {
    fn of_file(path: &Path) -> Option<Self> {
        let extension = path.extension()?.to_str()?;
        let is_mermaid = extension.eq_ignore_ascii_case(draw::Format::Mermaid.extension());
        Self::from_str(extension, true).ok().or(is_mermaid.then_some(Self::Mermaid))
    }
}

impl Plan {
    pub(in crate::doors::cli) async fn run(self, database: Database) -> Outcome {
        let output = self.output;
        let format = self.format.or_else(|| Format::of_file(output.file()?)).unwrap_or(Format::Text);
        if matches!(format, Format::Png | Format::Pdf) {
            output.check_takes_binary("a PNG or a PDF")?;
        }
        let query = PlanQuery {
            target: self.target,
            game: self.game,
            stable: self.stable,
            habitats: (self.no_catch || !self.habitats.is_empty()).then_some(self.habitats),
            edition: self.edition,
            plus: self.plus,
            sex: self.sex.map(|sex| match sex {
                WantedSex::Male => Sex::Male,
                WantedSex::Female => Sex::Female,
                WantedSex::Neuter => Sex::Neuter,
            }),
            skills: self.skills,
            combine: !self.no_combine,
            keep: self.keep,
            require: self.require,
            avoid: self.avoid,
            level: self.level,
            link: self.link,
            fresh: self.fresh,
            breed_cost: self.breed_cost,
            catch_cost: self.catch_cost,
            count: self.count,
            time_limit_ms: self.time_limit_ms,
            objective: self.objective.into(),
            meat: self.meat,
            also_wanted: Vec::new(),
            max_other_skills: self.max_other_skills,
            min_stats: self.min_stats.into_iter().collect(),
            boost: self.boost,
            change_sex: self.change_sex,
            animals: None,
        };
        let work = async |app: &Arc<App>| {
            let session = app.session(Caller::Local);
            let also_wanted = further_wishes(&session, &query, &self.also_wanted).await?;
            answer(session, &PlanQuery { also_wanted, ..query.clone() }, format, &output).await
        };
        database.with(work).await
    }
}

async fn answer(session: Session, query: &PlanQuery, format: Format, output: &Output) -> Outcome {
    let render: fn(&Rulebook, &[planner::Plan]) -> Result<Vec<u8>, draw::Error> = match format {
        Format::Json => return as_json(session, query, output).await,
        Format::Text => |book, plans| Ok(super::text::render(book, plans).into()),
        _ if query.count > 1 => return Err("this format holds one plan; leave out --count".into()),
        Format::PlanFile => |book, plans| Ok(plan_file::plan_file(book, &plans[0]).into()),
        Format::Svg => |book, plans| Picture::of_plan(book, &plans[0])?.render(draw::Format::Svg),
        Format::Png => |book, plans| Picture::of_plan(book, &plans[0])?.render(draw::Format::Png),
        Format::Pdf => |book, plans| Picture::of_plan(book, &plans[0])?.render(draw::Format::Pdf),
        Format::Dot => |book, plans| Picture::of_plan(book, &plans[0])?.render(draw::Format::Dot),
        Format::Mermaid => |book, plans| Picture::of_plan(book, &plans[0])?.render(draw::Format::Mermaid),
    };
    let comparison =
        if matches!(format, Format::Text) { Comparison::WithLeastEffort } else { Comparison::None };
    let planned = session.plans().search(query, comparison).await?;
    match (&planned.answer, format) {
        (Ok(_), Format::PlanFile) if planned.game.book.has_castes() => {
            return Err("a natural game has no plan files".into());
        }
        (Ok(_), Format::PlanFile) if !planned.game.book.has_plan_files() => {
            return Err("a plan that counts eggs has no plan file".into());
        }
        (Ok(plans), _) => return output.write(render(&planned.game.book, plans)?),
        (Err(unreachable), Format::Text) if output.file().is_none() => {
            _ = output.write(no_plan(unreachable) + "\n")?
        }
        (Err(unreachable), _) => note(format_args!("{}", no_plan(unreachable))),
    }
    Ok(NO_PLAN.into())
}

fn no_plan(unreachable: &Unreachable) -> String {
    let reason = &unreachable.reason;
    match unreachable.is_out_of_time() {
        true => format!(
            "The time ran out. {reason} --time-limit-ms takes up to {}.",
            limits::PLAN_TIME.as_millis()
        ),
        false => format!("No plan. {reason}"),
    }
}

/// Asks the API, so that a program sees the same names here as there.
async fn as_json(session: Session, query: &PlanQuery, output: &Output) -> Outcome {
    let request = Request::new(include_str!("search.graphql"))
        .variables(Variables::from_json(json!({ "input": query })));
    let checked = Checked::new(request).map_err(|error| error.message)?;
    let response =
        Api::new().execute(session, checked).await.unwrap_or_else(async_graphql::Response::from_errors);
    if let Some(error) = response.errors.first() {
        return Err(error.message.as_str().into());
    }
    let payload = response.data.into_json()?.get_mut("plan").map(Value::take).unwrap_or_default();
    output.write(format!("{payload:#}\n"))?;
    let mistakes =
        payload["userErrors"].as_array().into_iter().flatten().filter_map(|error| error["message"].as_str());
    match mistakes.collect::<Vec<_>>().join("\n") {
        mistakes if !mistakes.is_empty() => Err(mistakes.into()),
        _ if payload["unreachable"].is_null() => Ok(ExitCode::SUCCESS),
        _ => Ok(NO_PLAN.into()),
    }
}
