//! What a user typed into a form, and what was wrong with it.

use std::sync::atomic::{AtomicBool, Ordering};

use axum::extract::{FromRequest, FromRequestParts, Request};
use axum::http::StatusCode;
use axum::http::request::Parts;
use maud::{Markup, html};
use sha2::{Digest, Sha256};
use uuid::Uuid;

use super::page::Failure;
use super::parts::did_you_mean;
use super::{done, links};
use crate::app::{self, Code, Error, StatsInput};
use crate::domain::formats::roster;
use crate::domain::game::Rulebook;
use crate::domain::names::{UnknownName, quote, sentence};
use crate::domain::stable::{STAT_NAMES, Sex};

pub const MAX_FIELDS: usize = 2_000;
/// The id of a form that was read from the address.
const ASKED: &str = "ask";
/// The field of an address that holds a plan as it was found.
pub const FOUND_PLAN: &str = "found";

struct Mistake {
    field: String,
    message: String,
    unknown: Option<Box<UnknownName>>,
    /// Whether it has been written beside its field.
    is_shown: AtomicBool,
}

/// A form's values and its mistakes. As an extractor, it reads the query string.
#[derive(Default)]
pub struct Form {
    /// A prefix for the ids of its fields, which tells them from those of another form on the page.
    pub(super) id: &'static str,
    fields: Vec<(String, String)>,
    mistakes: Vec<Mistake>,
}

/// A form that was read from the body of a post.
pub struct Posted(pub Form);

impl<S: Sync> FromRequestParts<S> for Form {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Failure> {
        let fields = serde_urlencoded::from_str(parts.uri.query().unwrap_or_default());
        Self::new(ASKED, fields.map_err(|error| Failure::new(StatusCode::BAD_REQUEST, error))?)
    }
}

impl<S: Send + Sync> FromRequest<S> for Posted {
    type Rejection = Failure;

    async fn from_request(request: Request, state: &S) -> Result<Self, Failure> {
        let fields = axum::Form::from_request(request, state).await.map_err(|rejection| {
            let is_long = rejection.status() == StatusCode::PAYLOAD_TOO_LARGE;
            let reason = if is_long { "the form is too long to send".into() } else { rejection.body_text() };
            Failure::new(rejection.status(), reason)
        })?;
        Form::new("post", fields.0).map(Self)
    }
}

impl Form {
    pub fn new(id: &'static str, fields: Vec<(String, String)>) -> Result<Self, Failure> {
        if fields.len() > MAX_FIELDS {
            let message = format!("a form has at most {MAX_FIELDS} fields");
            return Err(Failure::new(StatusCode::BAD_REQUEST, message));
        }
        Ok(Self { id, fields, mistakes: Vec::new() })
    }

    /// A form that has not been posted yet.
    pub fn blank() -> Self {
        Self { id: "post", ..Self::default() }
    }

    /// Adds a value, as if it had been typed.
    pub fn with(mut self, name: &str, value: impl ToString) -> Self {
        self.fields.push((name.into(), value.to_string()));
        self
    }

    pub fn without(mut self, name: &str) -> Self {
        self.fields.retain(|field| field.0 != name);
        self
    }

    pub fn all<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a str> {
        self.fields.iter().filter(move |field| field.0 == name).map(|field| field.1.as_str())
    }

    /// A field's value, exactly as it was typed.
    pub fn raw(&self, name: &str) -> &str {
        self.fields.iter().find(|field| field.0 == name).map_or("", |field| &field.1)
    }

    /// A field's value, or `None` if it is blank.
    pub fn text(&self, name: &str) -> Option<String> {
        Some(self.raw(name).trim()).filter(|text| !text.is_empty()).map(String::from)
    }

    pub fn has(&self, name: &str) -> bool {
        !self.raw(name).trim().is_empty()
    }

    /// Whether a box is ticked. People who write an address by hand also say no with a word.
    pub fn flag(&self, name: &str) -> bool {
        self.has(name)
            && !["false", "off", "no", "0"].iter().any(|no| no.eq_ignore_ascii_case(self.raw(name).trim()))
    }

    /// Names with commas between them.
    pub fn list(&self, name: &str) -> Vec<String> {
        let items = self.all(name).flat_map(|text| text.split(',')).map(str::trim);
        items.filter(|item| !item.is_empty()).map(String::from).collect()
    }

    /// As [`Self::list`], unless the whole text is one name, which may hold a comma.
    pub fn names(&self, name: &str, is_name: impl FnOnce(&str) -> bool) -> Vec<String> {
        let whole = self.text(name).filter(|text| self.all(name).count() == 1 && is_name(text));
        whole.map_or_else(|| self.list(name), |text| vec![text])
    }

    /// Species, or monsters that begin with one, with commas between them. A species' name may hold a comma.
    pub fn monsters(&self, name: &str, book: &Rulebook) -> Vec<String> {
        self.all(name).flat_map(|text| roster::items(book, text)).map(String::from).collect()
    }

    /// The fields that [`super::field::stat_fields`] makes.
    pub fn stats(&mut self) -> StatsInput {
        STAT_NAMES.map(|stat| self.number(stat))
    }

    pub fn skills(&self, book: &Rulebook) -> Vec<String> {
        self.names("skills", |text| book.names.skills.get(text).is_some())
    }

    /// Parses a field, and notes a mistake if `parse` does not take its text. `kind` tells the user what it
    /// does take.
    pub fn parsed<T>(&mut self, name: &str, kind: &str, parse: impl FnOnce(&str) -> Option<T>) -> Option<T> {
        let text = self.text(name)?;
        let value = parse(&text);
        if value.is_none() {
            self.reject(name, format!("this must be {kind}, not {}", quote(&text)));
        }
        value
    }

    pub fn number(&mut self, name: &str) -> Option<i32> {
        let is_long = self.raw(name).trim().parse::<f64>().is_ok_and(|number| number.abs() > i32::MAX.into());
        let kind = if is_long { "a whole number of at most nine digits" } else { "a whole number" };
        self.parsed(name, kind, |text| text.parse().ok())
    }

    pub fn sex(&mut self, name: &str) -> Option<Sex> {
        self.parsed(name, "male, female, neuter or unknown", Sex::parse)
    }

    /// The idempotency key of a form that has [`once`], so that a double click counts as one.
    pub fn key(&self) -> Option<String> {
        self.has("once").then(|| hex::encode(Sha256::digest(links::with("", self.fields.iter().cloned()))))
    }

    /// The address of this form's page, with the fields named in `changes` replaced. Blanks are left out, and so is
    /// what held for one view of the page alone.
    pub fn address(&self, path: &str, changes: &[(&str, &str)]) -> String {
        let own = self.fields.iter().map(|(name, value)| (name.as_str(), value.as_str()));
        let is_kept = |name: &str| {
            ![done::FIELD, FOUND_PLAN].contains(&name) && changes.iter().all(|change| change.0 != name)
        };
        let kept = own.filter(|(name, _)| is_kept(name));
        links::with(path, kept.chain(changes.iter().copied()).filter(|(_, value)| !value.is_empty()))
    }

    pub fn reject(&mut self, field: &str, message: impl ToString) {
        self.mistakes.push(Mistake {
            field: field.into(),
            message: message.to_string(),
            unknown: None,
            is_shown: false.into(),
        });
    }

    pub fn is_sound(&self) -> bool {
        self.mistakes.is_empty()
    }

    /// For an answer that is a file, which has no form to show mistakes in.
    pub fn refuse_if_unsound(&self) -> Result<(), Failure> {
        let refusal = |mistake: &Mistake| {
            Failure::new(StatusCode::UNPROCESSABLE_ENTITY, format!("{}: {}", mistake.field, mistake.message))
        };
        self.mistakes.first().map(refusal).map_or(Ok(()), Err)
    }

    pub fn faults(&self, field: &str) -> bool {
        self.mistakes.iter().any(|mistake| mistake.field == field)
    }

    /// Keeps the app's refusal as this form's mistakes. Any other error ends the request.
    pub fn check<T>(&mut self, result: app::Result<T>) -> Result<Option<T>, Failure> {
        match result {
            Ok(value) => Ok(Some(value)),
            Err(Error::Refused(errors)) if errors.iter().all(|error| error.code != Code::Forbidden) => {
                for error in errors {
                    let field = error.field.last().map_or("", String::as_str);
                    // A message may begin with the API's name for the field, such as `breedCost`, which the
                    // page does not show.
                    let rest = error.message.strip_prefix(field).filter(|rest| {
                        rest.starts_with(' ')
                            && (field.contains(char::is_uppercase) || rest.starts_with(" may have"))
                    });
                    let message = rest.map_or(error.message.clone(), |rest| format!("this{rest}"));
                    self.mistakes.push(Mistake {
                        field: field.into(),
                        message,
                        unknown: error.unknown,
                        is_shown: false.into(),
                    });
                }
                Ok(None)
            }
            Err(error) => Err(error.into()),
        }
    }

    /// Does the work, unless the form already has a mistake.
    pub async fn attempt<T>(
        &mut self,
        work: impl Future<Output = app::Result<T>>,
    ) -> Result<Option<T>, Failure> {
        if self.is_sound() { self.check(work.await) } else { Ok(None) }
    }

    /// A field's mistakes, which then count as shown.
    pub(super) fn take_messages(&self, field: &str) -> Vec<Markup> {
        let own = self.mistakes.iter().filter(|mistake| mistake.field == field);
        own.inspect(|mistake| mistake.is_shown.store(true, Ordering::Relaxed))
            .map(|mistake| match &mistake.unknown {
                Some(unknown) => did_you_mean(unknown, |name| self.correction(field, &unknown.name, name)),
                None => html! { (sentence(&mistake.message)) },
            })
            .collect()
    }

    /// The control that puts a name right in a field. A posted form has no address, so there a script does it.
    fn correction(&self, field: &str, wrong: &str, right: &str) -> Markup {
        let corrected = Vec::from_iter(self.all(field).map(|text| text.replacen(wrong, right, 1)));
        html! {
            @if self.id == ASKED {
                a href=(self.address("", &Vec::from_iter(corrected.iter().map(|text| (field, text.as_str()))))) { (right) }
            } @else {
                button.link type="button" data-fills={ (self.id) "-" (field) } value=(corrected.join(", ")) { (right) }
            }
        }
    }

    /// The fields, under the mistakes that belong to none of them.
    pub fn around(&self, fields: Markup) -> Markup {
        let others =
            Vec::from_iter(self.mistakes.iter().filter(|mistake| !mistake.is_shown.load(Ordering::Relaxed)));
        html! {
            @if !others.is_empty() {
                .notice.bad role="alert" { @for mistake in others { p { (sentence(&mistake.message)) } } }
            }
            (fields)
        }
    }
}

/// The hidden field that [`Form::key`] needs.
pub fn once() -> Markup {
    hidden("once", &Uuid::new_v4().to_string())
}

pub fn hidden(name: &str, value: &str) -> Markup {
    html! { input type="hidden" name=(name) value=(value); }
}
