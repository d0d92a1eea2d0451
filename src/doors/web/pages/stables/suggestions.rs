//! The animals that a field suggests as the user types.

use axum::Json;
use axum::http::header;
use axum::response::IntoResponse;
use serde_json::json;

use super::Visit;
use crate::doors::web::form::Form;
use crate::doors::web::page::Answer;

const SUGGESTED: u32 = 12;

pub async fn list(visit: Visit, asked: Form) -> Answer {
    let animals = visit.session.animals().search(&visit.view, asked.raw("q"), None, SUGGESTED).await?;
    let options = animals.iter().map(
        |animal| json!({ "tag": animal.tag, "label": format!("{animal}{}", animal.traits.sex.symbol()) }),
    );
    Ok(([(header::CACHE_CONTROL, "no-store")], Json(Vec::from_iter(options))).into_response())
}
