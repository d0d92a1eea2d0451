//! `broodbook stable`: listing stables, changing their settings, and deleting them.

use clap::{Args, Subcommand};

use super::{Database, Failure, Outcome, print};
use crate::app::{AnimalFilter, Caller, Session, StableSettings, StableView, Window};
use crate::domain::names::{counted, list};
use crate::domain::stable::Status;

const STABLES_PER_READ: u32 = 1_000;

#[derive(Subcommand)]
pub enum StableCommand {
    /// List your stables
    List,
    /// Show a stable's settings, or change those that you give
    Set(Settings),
    /// Delete a stable with its animals, births and plans, for good
    Delete {
        /// The stable
        stable: String,
        /// Do it. Without this, you are only told what would be lost
        #[arg(long, short)]
        yes: bool,
    },
    /// Take the last import of a file back
    UndoImport {
        /// The stable
        stable: String,
        /// Do it. Without this, you are only told what would change
        #[arg(long, short)]
        yes: bool,
    },
}

#[derive(Args)]
pub struct Settings {
    /// The stable
    stable: String,
    /// Its new name
    #[arg(long)]
    name: Option<String>,
    /// The edition that plans catch in
    #[arg(long, value_name = "NAME", conflicts_with = "any_edition")]
    edition: Option<String>,
    /// Let plans catch in any edition
    #[arg(long)]
    any_edition: bool,
    /// All the habitats that plans catch in; with no name, none
    #[arg(long, num_args = 0.., value_name = "NAME", conflicts_with = "all_habitats")]
    habitats: Option<Vec<String>>,
    /// Open every habitat
    #[arg(long)]
    all_habitats: bool,
    /// A species of its own to add
    #[arg(long, value_name = "NAME")]
    species: Vec<String>,
    /// The most animals that passing days may breed
    #[arg(long, value_name = "N")]
    population_limit: Option<i32>,
    /// An enclosure's temperature, as in coop=10050; with no name, that outside of any, and with no number, none
    #[arg(long, value_name = "ENCLOSURE=DEGREES", value_parser = temperature)]
    temperature: Vec<(Option<String>, Option<i32>)>,
    /// Whether everyone may read it
    #[arg(long, value_name = "true|false")]
    published: Option<bool>,
}

fn temperature(text: &str) -> Result<(Option<String>, Option<i32>), &'static str> {
    let (enclosure, degrees) = text.rsplit_once('=').unwrap_or(("", text));
    let degrees = (!degrees.is_empty()).then(|| degrees.parse()).transpose();
    Ok((
        (!enclosure.is_empty()).then(|| enclosure.into()),
        degrees.map_err(|_| "the degrees must be a whole number")?,
    ))
}

async fn count(session: &Session, view: &StableView, status: Option<Status>) -> Result<usize, Failure> {
    let filter = AnimalFilter { status, ..AnimalFilter::default() };
    Ok(session
        .animals()
        .list(view, &filter, Default::default(), Window { wants_total: true, ..Window::first(0) })
        .await?
        .total)
}

async fn line(session: &Session, view: &StableView) -> Result<String, Failure> {
    let all = view.game.book.monster_word().counted(count(session, view, None).await?);
    let active = count(session, view, Some(Status::Active)).await?;
    let notes = [(view.stable.published, ", published"), (view.stable.home.is_some(), ", a mirror")];
    let notes = String::from_iter(notes.into_iter().filter(|&(applies, _)| applies).map(|(_, note)| note));
    Ok(format!("{} ({}): {all}, {active} active{notes}\n", view.stable.name, view.game.slug))
}

async fn list_all(session: &Session) -> Outcome {
    let mut text = String::new();
    let mut after = None;
    loop {
        let page = session.stables().list(Window { after, ..Window::first(STABLES_PER_READ) }).await?;
        for view in &page.items {
            text += &line(session, view).await?;
        }
        after = page.items.last().map(|view| view.stable.id);
        if !page.has_next {
            return print(text);
        }
    }
}

impl Settings {
    async fn apply(self, session: &Session) -> Outcome {
        let stables = session.stables();
        let mut view = stables.own(self.stable.as_str().into()).await?;
        let settings = StableSettings {
            name: self.name,
            edition: self.edition.map(Some).or(self.any_edition.then_some(None)),
            habitats: self.habitats.map(Some).or(self.all_habitats.then_some(None)),
            species: self.species,
            population_limit: self.population_limit,
            temperatures: self.temperature,
            ..StableSettings::default()
        };
        let StableSettings { name, edition, habitats, species, population_limit, temperatures, .. } =
            &settings;
        if name.is_some()
            || edition.is_some()
            || habitats.is_some()
            || !species.is_empty()
            || population_limit.is_some()
            || !temperatures.is_empty()
        {
            view = stables.update(view.stable.id.into(), settings).await?;
        }
        if let Some(published) = self.published {
            view = stables.publish(view.stable.id.into(), published).await?;
        }
        let book = &view.game.book;
        let mut text = line(session, &view).await?;
        if !book.editions.is_empty() {
            text += &format!("edition: {}\n", view.edition().map_or("any", |edition| &book[edition]));
        }
        if !book.habitats.is_empty() {
            let open = match view.habitats() {
                None => "all".into(),
                Some(open) if open.is_empty() => "none".into(),
                Some(open) => list(open.into_iter().map(|habitat| &book[habitat]), "and"),
            };
            text += &format!("habitats: {open}\n");
        }
        if book.passes_days() {
            text += &format!("population limit: {}\n", view.stable.population_limit);
        }
        for (enclosure, degrees) in &view.stable.playthrough.temperatures {
            let place = if enclosure.is_empty() { "no enclosure" } else { enclosure };
            text += &format!("temperature in {place}: {degrees}\n");
        }
        print(text)
    }
}

async fn delete(session: &Session, stable: &str, is_agreed: bool) -> Outcome {
    let view = session.stables().own(stable.into()).await?;
    let animals = view.game.book.monster_word().counted(count(session, &view, None).await?);
    let name = &view.stable.name;
    if !is_agreed {
        return Err(format!(
            "this would delete {name} for good, with {animals} and all its births and \
            plans; give --yes to do so"
        )
        .into());
    }
    session.stables().delete(view.stable.id.into()).await?;
    print(format!("deleted {name}, with {animals}\n"))
}

async fn undo_import(session: &Session, stable: &str, is_agreed: bool) -> Outcome {
    let view = session.stables().own(stable.into()).await?;
    if let Some(import) = session.studbooks().last_import(&view).await?.filter(|_| !is_agreed) {
        let added = counted(import.added, "animal", "animals");
        return Err(format!(
            "this would remove {added}, and put back {} as they were; give --yes to do so",
            import.updated
        )
        .into());
    }
    let (view, import) = session.studbooks().undo_import(view.stable.id.into(), None).await?;
    print(format!("{}: {} removed, {} put back\n", view.stable.name, import.added, import.updated))
}

impl StableCommand {
    pub(super) async fn run(self, database: Database) -> Outcome {
        database
            .with(async |app| {
                let session = app.session(Caller::Local);
                match self {
                    Self::List => list_all(&session).await,
                    Self::Set(settings) => settings.apply(&session).await,
                    Self::Delete { stable, yes } => delete(&session, &stable, yes).await,
                    Self::UndoImport { stable, yes } => undo_import(&session, &stable, yes).await,
                }
            })
            .await
    }
}
