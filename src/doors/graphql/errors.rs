//! How mistakes and failures reach the caller.

use std::sync::Arc;

use async_graphql::{Enum, InputType, Result, ServerError, SimpleObject};

use crate::app;

/// A mistake in the input. Nothing was changed.
#[derive(SimpleObject)]
pub struct UserError {
    /// The kind of mistake.
    code: UserErrorCode,
    /// What is wrong, in words to show to the user.
    message: String,
    /// The path to the part of the input that is at fault, such as `["input", "animals", "0", "level"]`.
    field: Option<Vec<String>>,
}

/// The kinds of mistake. A top-level error has one as its `extensions.code` too.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
#[graphql(remote = "app::Code")]
pub enum UserErrorCode {
    /// A name or an id matches nothing that the caller may see.
    NotFound,
    /// A value is out of range, or values contradict each other.
    Invalid,
    /// The input clashes with what is stored.
    Conflict,
    /// The caller may not do this.
    Forbidden,
    /// The rules of the game forbid this breed.
    CannotBreed,
    /// The request is past one of the server's limits.
    Limit,
}

/// Parts a result into the two halves of a payload. A failure of the service stays a top-level error.
pub fn split<T>(result: app::Result<T>) -> Result<(Option<T>, Vec<UserError>)> {
    let user_error = |error: app::UserError| UserError {
        code: error.code.into(),
        message: error.message,
        field: (!error.field.is_empty()).then(|| ["input".into()].into_iter().chain(error.field).collect()),
    };
    match result {
        Ok(value) => Ok((Some(value), Vec::new())),
        Err(app::Error::Refused(errors)) => Ok((None, errors.into_iter().map(user_error).collect())),
        Err(failure) => Err(failure.into()),
    }
}

pub const UNAVAILABLE: &str = "UNAVAILABLE";

/// Whether the same request may work later.
pub fn is_unavailable(error: &ServerError) -> bool {
    error.extensions.as_ref().and_then(|extensions| extensions.get("code")) == Some(&UNAVAILABLE.into())
}

/// An error of the app that concerns the request as a whole, and no field of it.
pub fn of_request(error: app::Error) -> ServerError {
    async_graphql::Error::from(error).into_server_error(Default::default())
}

/// As [`of_request`], ready to be sent.
pub fn presented(error: app::Error) -> ServerError {
    let mut error = of_request(error);
    present(&mut error);
    error
}

/// The error for a request that as a whole is past a limit.
pub fn past_limit(message: String) -> ServerError {
    let mut error = ServerError::new(message, None);
    error.extensions.get_or_insert_default().set("code", "LIMIT");
    error
}

/// Gives an error of the app its code, and the words that the caller may see.
pub fn present(error: &mut ServerError) {
    let shared = error.source::<Arc<app::Error>>().map(Arc::as_ref);
    let Some(cause) = error.source::<app::Error>().or(shared) else { return };
    let failure = if cause.is_unavailable() { UNAVAILABLE } else { "INTERNAL" };
    let code = cause.code().map_or(failure.into(), |code| UserErrorCode::from(code).to_value());
    error.message = cause.for_caller();
    error.extensions.get_or_insert_default().set("code", code);
}
