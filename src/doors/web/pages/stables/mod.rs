//! What the pages of one stable share.

pub mod add;
mod birth_form;
pub mod breed;
mod climate;
pub mod days;
pub mod diversity;
pub mod herd;
pub mod import;
mod import_preview;
pub mod kinship;
pub mod library;
pub mod list;
mod litter_form;
pub mod pairings;
pub mod pool_form;
mod save;
pub mod settings;
pub mod suggestions;

use std::collections::HashMap;

use axum::extract::{FromRequestParts, Path};
use axum::http::StatusCode;
use axum::http::request::Parts;
use maud::{Markup, html};

use crate::app::{self, Session, StableView};
use crate::domain::game::Rulebook;
use crate::domain::ids::AnimalId;
use crate::domain::stable::Animal;
use crate::doors::web::form::Form;
use crate::doors::web::links;
use crate::doors::web::page::{Failure, Page, Section};
use crate::doors::web::parts::{capitalised, tabs};
use crate::doors::web::query::literal;

/// A caller in a stable that they may read. As an extractor, it is the one in the path.
pub struct Visit {
    pub session: Session,
    pub view: StableView,
}

impl<S: Send + Sync> FromRequestParts<S> for Visit {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Failure> {
        let path = Path::<String>::from_request_parts(parts, state).await;
        let reference = path.map_err(|rejection| Failure::new(rejection.status(), rejection.body_text()))?;
        let session = parts.extensions.get::<Session>().cloned();
        Self::new(session.ok_or_else(|| app::Error::Internal("no session".into()))?, &reference).await
    }
}

/// The same for what is private and what does not exist.
pub fn missing(what: &str) -> Failure {
    Failure::not_found(format!("there is no such {what}, or it is private"))
}

impl Visit {
    pub async fn new(session: Session, reference: &str) -> Result<Self, Failure> {
        let view = session.stables().find(reference.into()).await?.ok_or_else(|| missing("stable"))?;
        Ok(Self { session, view })
    }

    pub fn id(&self) -> String {
        self.view.stable.id.to_string()
    }

    /// Its id, for a query.
    pub fn literal(&self) -> String {
        literal(self.id())
    }

    pub fn book(&self) -> &Rulebook {
        &self.view.game.book
    }

    /// Whether to offer forms that change it. The app decides whether a change is made.
    pub fn may_write(&self) -> bool {
        self.session.may_write(&self.view.stable)
    }

    /// For a page that is nothing but such a form.
    pub fn check_may_write(&self) -> Result<(), Failure> {
        self.check_owner()?;
        let refusal = || {
            Failure::new(StatusCode::FORBIDDEN, "this stable is a read-only mirror; change it at its home")
        };
        self.may_write().then_some(()).ok_or_else(refusal)
    }

    /// For the settings, where a mirror too can be published or deleted.
    pub fn check_owner(&self) -> Result<(), Failure> {
        let refusal = || Failure::new(StatusCode::FORBIDDEN, "only its owner may change a stable");
        self.session.owns(&self.view.stable).then_some(()).ok_or_else(refusal)
    }

    pub async fn animals(&self, ids: Vec<AnimalId>) -> app::Result<HashMap<AnimalId, Animal>> {
        Ok(self
            .session
            .animals()
            .with_ids(&ids)
            .await?
            .into_iter()
            .map(|animal| (animal.id, animal))
            .collect())
    }

    /// The animal whose tag or name is in a field. If there is none, or several, that is the field's mistake.
    pub async fn animal_in(&self, form: &mut Form, field: &str) -> Result<Option<Animal>, Failure> {
        let Some(text) = form.text(field) else { return Ok(None) };
        form.check(self.session.animals().called(&self.view, &text, field).await)
    }

    /// The tags of the parents that a form names. One that cannot be found keeps its text, for `app` to refuse.
    pub async fn parent_tags(&self, form: &mut Form) -> Result<[Option<String>; 2], Failure> {
        let mut tags = [None, None];
        for (tag, field) in tags.iter_mut().zip(["sire", "dam"]) {
            *tag = self.animal_in(form, field).await?.map(|parent| parent.tag).or(form.text(field));
        }
        Ok(tags)
    }

    /// A page under the stable's name and tabs. `tab` is the last part of its path, or empty for the first.
    pub async fn page(&self, tab: &str, content: Markup) -> app::Result<Page> {
        let view = &self.view;
        let may_write = self.may_write();
        let is_own = self.session.owns(&view.stable);
        let owner = if is_own { None } else { Some(self.session.stables().owner_of(view).await?) };
        let simulated_from = self.session.studbooks().simulated_from(view).await?;
        let book = self.book();
        let [animals, breed] = [book.monster_word().many, book.verb_to_breed()].map(capitalised);
        let all = [
            ("", animals.as_str(), true),
            ("breed", breed.as_str(), true),
            ("plans", "Plans", book.can_save_plans()),
            ("kinship", "Kinship", true),
            ("herd", "Herd", book.has_castes()),
            ("pairings", "Pairings", book.has_castes()),
            ("library", "Library", !book.has_castes()),
            ("days", "Days", book.passes_days()),
            ("import", "Import", may_write),
            ("settings", "Settings", is_own),
        ];
        let shown = all.into_iter().filter(|&(_, _, is_shown)| is_shown).map(|(path, label, _)| {
            (
                label,
                if path.is_empty() { links::stable(view) } else { links::stable_tab(view, path) },
                path == tab,
            )
        });
        let body = html! {
            header.title {
                div {
                    p.eyebrow { a href=(links::game(&view.game)) { (view.game.book.name) } }
                    h1 { (view.stable.name) }
                }
                p.actions {
                    @if let Some(owner) = owner {
                        span.badge.large { "Published by " (owner) " · read only" }
                    } @else if view.stable.published {
                        span.badge.good.large { "Published" }
                    }
                    @if is_own && !may_write { span.badge.large { "Mirror · read only" } }
                    a.button href=(links::with("/plan", [("stable", self.id())])) { "Plan from this stable" }
                }
            }
            (tabs("Stable", shown))
            .stack {
                @if let Some(original) = simulated_from {
                    p.notice {
                        "This is a simulation, in a copy of " strong { (original) } ". Animals that are born "
                        "here are invented, and the original does not change."
                    }
                }
                (content)
            }
        };
        let label = all.iter().find(|&&(path, ..)| path == tab).map_or("", |&(_, label, _)| label);
        Ok(Page::new(Section::Stables, format!("{} · {label}", view.stable.name), body).game(&view.game.slug))
    }
}
