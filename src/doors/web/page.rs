//! What a handler answers with.

use axum::Extension;
use axum::body::Body;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Redirect, Response};
use maud::Markup;

use super::form::Form;
use crate::app::{Code, Error};
use crate::domain::names::UnknownName;

pub type Answer = Result<Response, Failure>;

/// An entry of the site's menu.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Section {
    Species,
    Planner,
    Stables,
    Other,
}

/// A page without its frame.
#[derive(Clone)]
pub struct Page {
    pub section: Section,
    pub title: String,
    pub body: Markup,
    /// The GraphQL query that gives its data.
    pub query: Option<String>,
    /// The slug of the game that the menu keeps to.
    pub game: Option<String>,
    /// The name of the account that this very answer signs in.
    pub signs_in: Option<String>,
    status: StatusCode,
}

impl Page {
    pub fn new(section: Section, title: impl Into<String>, body: Markup) -> Self {
        Self {
            section,
            title: title.into(),
            body,
            query: None,
            game: None,
            signs_in: None,
            status: StatusCode::OK,
        }
    }

    pub fn game(self, slug: &str) -> Self {
        Self { game: Some(slug.into()), ..self }
    }

    pub fn signing_in(self, name: Option<&str>) -> Self {
        Self { signs_in: name.map(String::from), ..self }
    }

    /// Gives the page an error status if the form was refused.
    pub fn form(self, form: &Form) -> Self {
        if form.is_sound() { self } else { Self { status: StatusCode::UNPROCESSABLE_ENTITY, ..self } }
    }

    pub fn answer(self, query: String) -> Answer {
        Ok((self.status, Extension(Self { query: Some(query), ..self })).into_response())
    }
}

/// A redirect. It is the answer after a change, so that reloading the page does not repeat the change.
pub fn see_other(address: &str) -> Answer {
    Ok(Redirect::to(address).into_response())
}

/// A CSV file to download.
pub fn csv_file(name: &str, body: Body) -> Answer {
    file(&format!("{name}.csv"), "text/csv; charset=utf-8", body)
}

pub fn file(name: &str, media_type: &str, body: Body) -> Answer {
    let disposition = format!("attachment; filename=\"{name}\"");
    let headers = [
        (header::CONTENT_TYPE, media_type),
        (header::CONTENT_DISPOSITION, &disposition),
        (header::CACHE_CONTROL, "no-store"),
    ];
    Ok((headers, body).into_response())
}

/// Why there is no page to show.
#[derive(Clone)]
pub struct Failure {
    pub status: StatusCode,
    pub message: String,
    /// The name in the address that was not found, if that is why.
    pub unknown: Option<Box<UnknownName>>,
}

impl Failure {
    pub fn new(status: StatusCode, message: impl ToString) -> Self {
        Self { status, message: message.to_string(), unknown: None }
    }

    pub fn not_found(message: impl ToString) -> Self {
        Self::new(StatusCode::NOT_FOUND, message)
    }
}

pub fn status_of(error: &Error) -> StatusCode {
    match error.code() {
        None if error.is_unavailable() => StatusCode::SERVICE_UNAVAILABLE,
        None => StatusCode::INTERNAL_SERVER_ERROR,
        Some(Code::NotFound) => StatusCode::NOT_FOUND,
        Some(Code::Forbidden) => StatusCode::FORBIDDEN,
        Some(Code::Conflict) => StatusCode::CONFLICT,
        Some(_) => StatusCode::UNPROCESSABLE_ENTITY,
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let unknown = match &error {
            Error::Refused(mistakes) => mistakes.iter().find_map(|mistake| mistake.unknown.clone()),
            _ => None,
        };
        Self { unknown, ..Self::new(status_of(&error), error.for_caller()) }
    }
}

impl From<UnknownName> for Failure {
    fn from(unknown: UnknownName) -> Self {
        Error::unknown("name", unknown).into()
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        (self.status, Extension(self)).into_response()
    }
}
