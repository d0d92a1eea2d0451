//! The playground: GraphiQL where its files can be loaded, and a small console of our own where not.

use std::sync::Arc;

use axum::extract::{Path, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Json, Router};
use serde_json::json;

use super::Shared;

const CDN: &str = "https://cdn.jsdelivr.net";

/// In the order in which they load: an npm package, its version, a file in it, and that file's hash.
const ASSETS: [(&str, &str, &str, &str); 4] = [
    (
        "graphiql",
        "4.1.2",
        "graphiql.min.css",
        "sha384-1el1QShFBnnXTx9x/Cprg82hZWKt0ry29OAYIXt05swbi0KcZDFoj0CWguMpopJr",
    ),
    (
        "react",
        "18.3.1",
        "umd/react.production.min.js",
        "sha384-DGyLxAyjq0f9SPpVevD6IgztCFlnMF6oW/XQGmfe+IsZ8TqEiDrcHkMLKI6fiB/Z",
    ),
    (
        "react-dom",
        "18.3.1",
        "umd/react-dom.production.min.js",
        "sha384-gTGxhz21lVGYNMcdJOyq01Edg0jhn/c22nsx0kyqP0TxaV5WVdsSH1fSDUf5YJj1",
    ),
    (
        "graphiql",
        "4.1.2",
        "graphiql.min.js",
        "sha384-9XdHu7ajgGJziD4J1zNBKQ842Q/+zZfDv+ib1eMhZWBH6hPAs806x+Jbcf0yNO6B",
    ),
];

const EXAMPLES: [&str; 11] = [
    include_str!("../../../../examples/queries/1-plan.graphql"),
    include_str!("../../../../examples/queries/2-add-monsters.graphql"),
    include_str!("../../../../examples/queries/3-record-births.graphql"),
    include_str!("../../../../examples/queries/4-family-tree.graphql"),
    include_str!("../../../../examples/queries/5-plan-from-stable.graphql"),
    include_str!("../../../../examples/queries/6-look-up.graphql"),
    include_str!("../../../../examples/queries/7-check-a-plan-file.graphql"),
    include_str!("../../../../examples/queries/8-import-a-studbook.graphql"),
    include_str!("../../../../examples/queries/9-let-years-pass.graphql"),
    include_str!("../../../../examples/queries/10-edit-a-game.graphql"),
    include_str!("../../../../examples/queries/11-follow-a-game.graphql"),
];

const SCRIPT: &str = "text/javascript; charset=utf-8";
const STYLES: &str = "text/css; charset=utf-8";

pub fn routes() -> Router<Arc<Shared>> {
    Router::new()
        .route("/playground", get(page))
        .route(
            "/playground/console.js",
            get(async || ([(header::CONTENT_TYPE, SCRIPT)], include_str!("console.js"))),
        )
        .route("/playground/setup.json", get(setup))
        .route("/playground/assets/{*path}", get(asset))
}

async fn page() -> impl IntoResponse {
    // GraphiQL sets styles inline, and has its fonts as data URLs.
    let policy = format!(
        "default-src 'self'; script-src 'self' {CDN}; style-src 'self' 'unsafe-inline' {CDN}; \
         font-src data:; img-src 'self' data:; frame-ancestors 'none'"
    );
    ([(header::CONTENT_SECURITY_POLICY, policy)], axum::response::Html(include_str!("page.html")))
}

async fn setup(State(shared): State<Arc<Shared>>) -> impl IntoResponse {
    let assets = ASSETS.map(|(package, version, file, integrity)| {
        let url = match shared.settings.playground_assets {
            Some(_) => format!("/playground/assets/{package}/{file}"),
            None => format!("{CDN}/npm/{package}@{version}/{file}"),
        };
        json!({ "url": url, "integrity": integrity })
    });
    Json(json!({ "assets": assets, "examples": EXAMPLES }))
}

async fn asset(State(shared): State<Arc<Shared>>, Path(path): Path<String>) -> Response {
    let is_known = ASSETS.iter().any(|(package, _, file, _)| path == format!("{package}/{file}"));
    let Some(folder) = shared.settings.playground_assets.as_ref().filter(|_| is_known) else {
        return StatusCode::NOT_FOUND.into_response();
    };
    match tokio::fs::read(folder.join(&path)).await {
        Ok(bytes) => ([(header::CONTENT_TYPE, if path.ends_with(".css") { STYLES } else { SCRIPT })], bytes)
            .into_response(),
        Err(error) => {
            tracing::warn!("cannot read {}: {error}", folder.join(path).display());
            StatusCode::NOT_FOUND.into_response()
        }
    }
}
