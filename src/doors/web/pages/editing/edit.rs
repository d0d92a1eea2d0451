//! Editing one record. The form first shows what the edit would change, and only then saves or proposes it.

use axum::Extension;
use axum::extract::Path;
use maud::{Markup, html};

use super::offspring_rule_form::{self, Place};
use super::{differences, rule_form, skill_form, species_form};
use crate::app::{self, EditBasis, EditOutcome, Session, Trial};
use crate::domain::account::Role;
use crate::domain::game::{Game, RuleIx, SkillIx, SpeciesIx};
use crate::doors::web::done::Done;
use crate::doors::web::field::name_lists;
use crate::doors::web::form::{Form, Posted};
use crate::doors::web::links;
use crate::doors::web::page::{Answer, Failure, see_other};
use crate::doors::web::pages::accounts::signed_in;
use crate::doors::web::parts::{capitalised, card};
use crate::doors::web::query::{literal, query};
use crate::doors::web::submission::{Editable, Submission};

const DEED: &str = "edit a game, or to propose a fix";
const SHOWN_RECORDS: usize = 100;

/// `None` is a record that is to be added.
enum Subject {
    Species(Option<SpeciesIx>),
    Skill(Option<SkillIx>),
    Rule(Option<RuleIx>),
    OffspringRule(Place),
}

impl Subject {
    /// `None` if the address names no record.
    fn of(game: &Game, asked: &Form) -> Result<Option<Self>, Failure> {
        let names = &game.book.names;
        let species = asked.text("species").map(|name| names.species.find(&name)).transpose()?;
        Ok(Some(match (species, asked.raw("new")) {
            (Some(species), _) if asked.has("caste") => {
                Self::OffspringRule(Place::of(&game.book, species, asked)?)
            }
            (Some(_), _) | (None, "species") => Self::Species(species),
            (None, "skill") => Self::Skill(None),
            (None, "rule") => Self::Rule(None),
            _ if asked.has("skill") => Self::Skill(Some(names.skills.find(asked.raw("skill"))?)),
            _ if asked.has("rule") => Self::Rule(Some(rule_form::find(game, asked.raw("rule"))?)),
            _ => return Ok(None),
        }))
    }

    fn is_new(&self) -> bool {
        matches!(
            self,
            Self::Species(None)
                | Self::Skill(None)
                | Self::Rule(None)
                | Self::OffspringRule(Place { index: None, .. })
        )
    }

    fn title(&self, game: &Game) -> String {
        let book = &game.book;
        match self {
            Self::Species(Some(species)) => format!("Edit {}", book[*species].name),
            Self::Skill(Some(skill)) => format!("Edit {}", book[*skill].name),
            Self::Species(None) => "Add a species".into(),
            Self::Skill(None) => format!("Add a {}", book.skill_word().one),
            Self::Rule(_) | Self::OffspringRule(_) => {
                if self.is_new() { "Add a rule" } else { "Edit a rule" }.into()
            }
        }
    }

    fn fields(&self) -> &'static Editable {
        match self {
            Self::Species(_) => &species_form::FIELDS,
            Self::Skill(_) => &skill_form::FIELDS,
            Self::Rule(_) => &rule_form::FIELDS,
            Self::OffspringRule(_) => &offspring_rule_form::FIELDS,
        }
    }

    /// The form as the game has it now.
    fn stored(&self, game: &Game) -> Form {
        let book = &game.book;
        match self {
            Self::Species(Some(species)) => species_form::stored(book, *species),
            Self::Skill(Some(skill)) => skill_form::stored(book, *skill),
            Self::Rule(Some(rule)) => rule_form::stored(book, *rule),
            Self::OffspringRule(place) => offspring_rule_form::stored(place),
            _ => Form::blank(),
        }
    }

    fn controls(&self, game: &Game, form: &Form) -> Markup {
        match self {
            Self::Species(_) => species_form::controls(&game.book, form),
            Self::Skill(_) => skill_form::controls(&game.book, form),
            Self::Rule(_) => rule_form::controls(&game.book, form),
            Self::OffspringRule(_) => offspring_rule_form::controls(form),
        }
    }

    /// `None` if the form has a mistake.
    async fn save(
        &self,
        session: &Session,
        game: &Game,
        basis: &EditBasis,
        submission: &mut Submission,
    ) -> Result<Option<EditOutcome>, Failure> {
        let (games, book) = (session.games(), &game.book);
        match self {
            Self::Species(species) => {
                let edit = species_form::edit(book, submission);
                match species {
                    Some(species) => {
                        submission
                            .form
                            .attempt(games.update_species(basis, &book[*species].name, &edit))
                            .await
                    }
                    None => submission.form.attempt(games.add_species(basis, None, &edit)).await,
                }
            }
            Self::Skill(skill) => {
                let edit = skill_form::edit(book, submission);
                match skill {
                    Some(skill) => {
                        submission.form.attempt(games.update_skill(basis, &book[*skill].name, &edit)).await
                    }
                    None => submission.form.attempt(games.add_skill(basis, &edit)).await,
                }
            }
            Self::Rule(rule) => {
                let edit = rule_form::edit(submission);
                match rule {
                    Some(rule) => {
                        submission
                            .form
                            .attempt(games.update_rule(basis, &rule_form::id(game, *rule), &edit))
                            .await
                    }
                    None => submission.form.attempt(games.add_rule(basis, &edit)).await,
                }
            }
            Self::OffspringRule(Place { mother, index, .. }) => {
                let edit = offspring_rule_form::edit(submission);
                match index {
                    Some(index) => {
                        submission
                            .form
                            .attempt(games.update_offspring_rule(basis, mother, *index, &edit))
                            .await
                    }
                    None => submission.form.attempt(games.add_offspring_rule(basis, mother, &edit)).await,
                }
            }
        }
    }

    async fn remove(&self, session: &Session, game: &Game, basis: &EditBasis) -> app::Result<EditOutcome> {
        let (games, book) = (session.games(), &game.book);
        match self {
            Self::Species(Some(species)) => games.remove_species(basis, &book[*species].name).await,
            Self::Skill(Some(skill)) => games.remove_skill(basis, &book[*skill].name).await,
            Self::Rule(Some(rule)) => games.remove_rule(basis, &rule_form::id(game, *rule)).await,
            Self::OffspringRule(Place { mother, index: Some(index), .. }) => {
                games.remove_offspring_rule(basis, mother, *index).await
            }
            _ => Err(app::Error::user(app::Code::Invalid, [], "there is nothing to remove yet")),
        }
    }
}

pub async fn show(Extension(session): Extension<Session>, Path(slug): Path<String>, asked: Form) -> Answer {
    signed_in(&session, DEED)?;
    let game = session.games().existing(&slug).await?;
    let Some(subject) = Subject::of(&game, &asked)? else { return chooser(&session, &game) };
    let form = match asked.text("offspring").filter(|_| subject.is_new()) {
        Some(offspring) => Form::blank().with("offspring", offspring),
        None => subject.stored(&game),
    };
    page(&session, &game, &subject, &form, None)
}

pub async fn submit(
    Extension(session): Extension<Session>,
    Path(slug): Path<String>,
    asked: Form,
    Posted(posted): Posted,
) -> Answer {
    signed_in(&session, DEED)?;
    let game = session.games().existing(&slug).await?;
    let subject =
        Subject::of(&game, &asked)?.ok_or_else(|| Failure::not_found("this address names no record"))?;
    let action = posted.raw("action");
    let is_removal = matches!(action, "try-removal" | "remove");
    let mut submission = subject.fields().compare(&posted, &subject.stored(&game));
    submission.form = submission.form.with("note", posted.raw("note"));
    let basis = EditBasis {
        game: game.slug.clone(),
        revision: game.revision.try_into().ok(),
        note: posted.text("note"),
        is_trial: !matches!(action, "save" | "remove"),
    };
    let outcome = match is_removal {
        true => submission.form.attempt(subject.remove(&session, &game, &basis)).await?,
        false => subject.save(&session, &game, &basis, &mut submission).await?,
    };
    match outcome {
        Some(EditOutcome::Saved(edited)) => {
            let done = if edited.change.is_some() { Done::Saved } else { Done::Unchanged };
            see_other(&done.at(&links::game_tab(&game, "history")))
        }
        Some(EditOutcome::Proposed(_, proposal)) => {
            see_other(&Done::Proposed.at(&links::proposal(proposal.id)))
        }
        Some(EditOutcome::Tried(trial)) => {
            page(&session, &game, &subject, &submission.form, Some((&trial, is_removal)))
        }
        None => page(&session, &game, &subject, &submission.form, None),
    }
}

fn who_decides(session: &Session) -> &'static str {
    match session.has_role(Role::Curator) {
        true => "You see what an edit would change before it is saved.",
        false => "Your edit becomes a proposal, which a curator accepts or rejects.",
    }
}

fn chooser(session: &Session, game: &Game) -> Answer {
    let book = &game.book;
    let form = Form::default();
    let path = links::game_tab(game, "edit");
    let skill = capitalised(book.skill_word().one);
    let content = html! {
        p.lead { (who_decides(session)) }
        (card("Change", html! {
            form.fields.spaced action=(path) {
                (form.field("species", "Species").suggest("species-names").hint("Its page lists the rules \
                    that give it.").required().text())
                button { "Edit the species" }
            }
            @if book.has_skills() {
                form.fields action=(path) {
                    (form.field("skill", &skill).suggest("skill-names").required().text())
                    button { "Edit the " (book.skill_word().one) }
                }
            }
            (name_lists(book))
        }))
        (card("Add", html! {
            p.actions {
                a.button href=(links::edit(game, [("new", "species")])) { "Add a species" }
                @if !book.has_castes() {
                    a.button href=(links::edit(game, [("new", "skill")])) { "Add a " (book.skill_word().one) }
                    a.button href=(links::edit(game, [("new", "rule")])) { "Add a rule" }
                }
            }
        }))
    };
    super::page(game, "edit", "Edit", content).answer(query!("games/names", game = literal(&*game.slug)))
}

/// What the edit would change, and the button that goes through with it.
fn preview(session: &Session, trial: &Trial, is_removal: bool) -> Markup {
    let verb = match (session.has_role(Role::Curator), is_removal) {
        (true, false) => "Save",
        (true, true) => "Remove it",
        (false, false) => "Propose it",
        (false, true) => "Propose to remove it",
    };
    html! {
        section.card #preview {
            h2 { "What would change" }
            @if trial.records.is_empty() { p { "Nothing. The game is like that already." } } @else {
                (differences::records(&trial.records, SHOWN_RECORDS))
                (differences::pairs(trial))
                p.actions.keep {
                    button.primary form="record" name="action" value=(if is_removal { "remove" } else { "save" }) data-follows-preview { (verb) }
                }
            }
        }
    }
}

fn page(
    session: &Session,
    game: &Game,
    subject: &Subject,
    form: &Form,
    trial: Option<(&Trial, bool)>,
) -> Answer {
    let fields = html! {
        (subject.fields().shown(&subject.stored(game)))
        .fields {
            (subject.controls(game, form))
            (form.field("note", "Why").placeholder("Your source, or what you saw in the game").lines(2))
        }
        p.actions {
            button.primary[trial.is_none()] name="action" value="try" { "Preview" }
            @if !subject.is_new() {
                button.danger name="action" value="try-removal" formnovalidate { "Preview its removal" }
            }
        }
    };
    let content = html! {
        @if let Some((trial, is_removal)) = trial { (preview(session, trial, is_removal)) }
        form.card #record method="post" {
            p.faint { (who_decides(session)) } (form.around(fields)) (name_lists(&game.book))
        }
        @if let Subject::Species(Some(species)) = subject {
            @if game.book.has_castes() { (offspring_rule_form::list(game, *species)) } @else {
                (rule_form::list(game, *species))
            }
        }
    };
    super::page(game, "edit", &subject.title(game), content)
        .form(form)
        .answer(query!("games/names", game = literal(&*game.slug)))
}
