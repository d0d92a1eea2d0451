//! The way to Discord's page for signing in, and back.

use std::sync::Arc;

use axum::Extension;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{AppendHeaders, IntoResponse, Redirect};
use uuid::Uuid;

use super::sign_in::{DiscordSignIn, destination};
use crate::app::App;
use crate::doors::discord::SignIn;
use crate::doors::web::form::Form;
use crate::doors::web::guard::{cookie, cookie_named, set_cookie};
use crate::doors::web::page::{Answer, Failure};

/// It ties the way back to the browser that set out, so that nobody can be signed in as someone else by a link. It
/// also holds the page to go on to.
const STATE_COOKIE: &str = "broodbook_state";
const STATE_SECONDS: u32 = 10 * 60;
/// Browsers drop a cookie that is much longer.
const MAX_DESTINATION_BYTES: usize = 1_500;

fn turned_on(Extension(discord): DiscordSignIn) -> Result<Arc<SignIn>, Failure> {
    discord.ok_or_else(|| Failure::not_found("this server has no signing in with Discord"))
}

pub async fn begin(discord: DiscordSignIn, headers: HeaderMap, asked: Form) -> Answer {
    let discord = turned_on(discord)?;
    let state = Uuid::new_v4().simple().to_string();
    let next = Some(asked.raw("next")).filter(|next| next.len() <= MAX_DESTINATION_BYTES).unwrap_or_default();
    let kept =
        set_cookie(STATE_COOKIE, Some((&format!("{state}.{}", hex::encode(next)), STATE_SECONDS)), &headers);
    Ok(([(header::SET_COOKIE, kept)], Redirect::to(&discord.consent_url(&state))).into_response())
}

pub async fn finish(
    Extension(app): Extension<Arc<App>>,
    discord: DiscordSignIn,
    headers: HeaderMap,
    asked: Form,
) -> Answer {
    let discord = turned_on(discord)?;
    let refusal = |message: &str| Failure::new(StatusCode::FORBIDDEN, message);
    let kept = cookie_named(&headers, STATE_COOKIE).and_then(|kept| kept.split_once('.'));
    let (_, next) =
        kept.filter(|(state, _)| !state.is_empty() && *state == asked.raw("state")).ok_or_else(|| {
            refusal("this sign-in was not begun in this browser, or took too long; begin it again")
        })?;
    let code = asked
        .text("code")
        .ok_or_else(|| refusal("you have not allowed it in Discord, so you are not signed in"))?;
    let user = discord.user_with(&code).await.map_err(|error| {
        tracing::warn!("cannot sign a user in with Discord: {error}");
        Failure::new(StatusCode::BAD_GATEWAY, "Discord did not say who you are; try again")
    })?;
    let issued = app.sign_in_with_discord(user).await?;
    let next = String::from_utf8(hex::decode(next).unwrap_or_default()).unwrap_or_default();
    let cookies = [cookie(Some(&issued.secret), &headers), set_cookie(STATE_COOKIE, None, &headers)];
    Ok((AppendHeaders(cookies.map(|cookie| (header::SET_COOKIE, cookie))), Redirect::to(destination(&next)))
        .into_response())
}
