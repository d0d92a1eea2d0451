//! What surrounds every page: the menu, the page's query, and the headers.

use axum::body::{Body, to_bytes};
use axum::extract::Request;
use axum::http::{HeaderValue, StatusCode, Uri, header};
use axum::middleware::Next;
use axum::response::Response;
use maud::{DOCTYPE, Markup, html};

use super::assets::address as asset;
use super::guard::{SignedIn, cookie_token};
use super::page::{Failure, Page, Section};
use super::parts::did_you_mean;
use super::{done, links};
use crate::app::Session;
use crate::domain::names::sentence;

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
                      connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'";
const MAX_REJECTION_BYTES: usize = 4 << 10;

enum Visitor {
    /// Someone who is not signed in, with the address to come back to after signing in.
    Anonymous(String),
    SignedIn(String),
    /// Someone who has an account but no cookie, as in the tokenless mode.
    Known,
    /// Someone who has no use for signing in or out.
    Other,
}

/// Turns a handler's [`Page`] or [`Failure`], or one of axum's own rejections, into a whole document.
pub async fn frame(request: Request, next: Next) -> Response {
    let account = request.extensions().get::<Session>().and_then(Session::account);
    let account_is_absent = account.is_none();
    let visitor = match (account, request.extensions().get::<SignedIn>()) {
        (None, _) if ["/sign-in", "/join"].contains(&request.uri().path()) => Visitor::Other,
        (None, _) => {
            Visitor::Anonymous(request.uri().path_and_query().map_or("/", |path| path.as_str()).into())
        }
        (Some(account), Some(_)) => Visitor::SignedIn(account.name),
        (Some(_), None) => Visitor::Known,
    };
    let is_signed_out = account_is_absent && cookie_token(&request).is_some_and(|token| !token.is_empty());
    let address = request.uri().clone();
    let is_reading = request.method().is_safe();
    let (mut head, body) = next.run(request).await.into_parts();
    let mut page = match (head.extensions.remove::<Page>(), head.extensions.remove::<Failure>()) {
        (Some(page), _) => page,
        (None, Some(failure)) => failure_page(&failure, &visitor, &address),
        (None, None) if head.status.is_client_error() => {
            let reason = to_bytes(body, MAX_REJECTION_BYTES).await.unwrap_or_default();
            failure_page(&Failure::new(head.status, String::from_utf8_lossy(&reason)), &visitor, &address)
        }
        (None, None) => return Response::from_parts(head, body),
    };
    let visitor = page.signs_in.clone().map_or(visitor, Visitor::SignedIn);
    page.body = html! {
        @if let (true, Visitor::Anonymous(here)) = (is_signed_out, &visitor) {
            .notice role="status" {
                p {
                    "You have been signed out, so your stables are hidden. " a href=(links::sign_in(here)) { "Sign in again" } "."
                }
            }
        }
        @if is_reading && head.status.is_success() { (done::notice(address.query().unwrap_or_default())) }
        (page.body)
    };
    with_document(Response::from_parts(head, Body::empty()), &page, &visitor)
}

/// Gives a refusal that came before any handler a page for its body.
pub fn refusal_page(refusal: Response, message: &str) -> Response {
    let page = failure_page(&Failure::new(refusal.status(), message), &Visitor::Other, &Uri::default());
    with_document(refusal, &page, &Visitor::Other)
}

fn with_document(mut response: Response, page: &Page, visitor: &Visitor) -> Response {
    let headers = response.headers_mut();
    headers.remove(header::CONTENT_LENGTH);
    for (name, value) in [
        (header::CONTENT_TYPE, "text/html; charset=utf-8"),
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::CACHE_CONTROL, "no-store"),
        // With `no-referrer`, a browser would hide the origin of our own forms from the guard.
        (header::REFERRER_POLICY, "same-origin"),
    ] {
        headers.insert(name, HeaderValue::from_static(value));
    }
    response.map(|_| document(page, visitor).into_string().into())
}

fn failure_page(failure: &Failure, visitor: &Visitor, address: &Uri) -> Page {
    let may_be_own =
        ["/stables/", "/animals/", "/saved-plans/"].iter().any(|start| address.path().starts_with(start));
    let address = address.path_and_query().map_or("/", |path| path.as_str());
    let title = match failure.status {
        StatusCode::NOT_FOUND => "Nothing here",
        StatusCode::FORBIDDEN | StatusCode::UNAUTHORIZED => "Not allowed",
        StatusCode::TOO_MANY_REQUESTS => "One moment",
        status if status.is_server_error() => "Something broke",
        _ => "That did not work",
    };
    let body = html! {
        .lone {
            p.eyebrow { (failure.status) }
            h1 { (title) }
            p.lead {
                @if let Some(unknown) = &failure.unknown {
                    (did_you_mean(unknown, |name| html! {
                        a href=(links::respelled(address, &unknown.name, name)) { (name) }
                    }))
                } @else { (sentence(&failure.message)) }
            }
            @if may_be_own && failure.status == StatusCode::NOT_FOUND && matches!(visitor, Visitor::Anonymous(_)) {
                p { "You are not signed in. If it is yours, sign in to see it." }
            }
            p.actions {
                a.button.primary href="/" { "Look up a species" }
                @if let Visitor::Anonymous(here) = visitor {
                    a.button href=(links::sign_in(here)) { "Sign in" }
                } @else {
                    a.button href="/stables" { "My stables" }
                }
            }
        }
    };
    Page::new(Section::Other, title, body)
}

fn document(page: &Page, visitor: &Visitor) -> Markup {
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (page.title) " · broodbook" }
                link rel="icon" type="image/svg+xml" href=(asset("icon.svg"));
                link rel="stylesheet" href=(asset("site.css"));
                script src=(asset("theme.js")) {}
                script type="module" src=(asset("forms.js")) {}
                script type="module" src=(asset("figure.js")) {}
            }
            body {
                a.skip href="#main" { "Skip to the content" }
                (masthead(page, visitor))
                main #main { (page.body) }
                footer {
                    @if let Some(query) = &page.query { (query_panel(query)) }
                    p { "broodbook " (env!("CARGO_PKG_VERSION")) }
                }
            }
        }
    }
}

fn masthead(page: &Page, visitor: &Visitor) -> Markup {
    let in_game = |path| links::with(path, page.game.iter().map(|slug| ("game", slug)));
    let menu = [
        (Section::Species, "Species", in_game("/")),
        (Section::Planner, "Planner", in_game("/plan")),
        (Section::Stables, "My stables", "/stables".into()),
    ];
    html! {
        header.masthead {
            a.brand href="/" { img src=(asset("icon.svg")) alt="" width="28" height="28"; "broodbook" }
            nav aria-label="Site" {
                @for (section, label, address) in menu {
                    a href=(address) aria-current=[(section == page.section).then_some("true")] { (label) }
                }
                a href="/playground" { "Playground" }
            }
            .visitor {
                @match visitor {
                    Visitor::Anonymous(here) => a.button.small href=(links::sign_in(here)) { "Sign in" },
                    Visitor::SignedIn(name) => form method="post" action="/sign-out" {
                        a.account href="/account" { (name) }
                        button.small { "Sign out" }
                    },
                    Visitor::Known => a.account href="/account" { "Account" },
                    Visitor::Other => {},
                }
                button #theme .small.scripted type="button" aria-label="Switch between light and dark" {}
            }
        }
    }
}

fn query_panel(query: &str) -> Markup {
    html! {
        details #query {
            summary { "This page as a GraphQL query" }
            pre tabindex="0" { code { (query) } }
            a.button.small href=(links::playground(query)) { "Open in the playground" }
        }
    }
}
