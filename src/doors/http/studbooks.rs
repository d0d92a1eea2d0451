//! A stable's animals as a file, for those too large for a GraphQL request.

use std::collections::HashMap;

use axum::body::{Body, to_bytes};
use axum::extract::{Path, Query};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use futures_util::{StreamExt, stream};
use serde_json::{Value, json};

use super::refusal::Refusal;
use crate::app::exports::FilterQuery;
use crate::app::{ImportOrder, Session};
use crate::domain::formats::studbook::{DateOrder, MAX_BYTES};
use crate::domain::formats::text::BYTE_ORDER_MARK;
use crate::domain::names::quote;
use crate::doors::web::content_length;

/// The parameters have the names of the command line's flags.
fn order(stable: String, parameters: Vec<(String, String)>) -> Result<ImportOrder, Refusal> {
    let mut order = ImportOrder { stable, ..ImportOrder::default() };
    let options = &mut order.options;
    for (name, value) in parameters {
        match (name.as_str(), value.as_str()) {
            ("game", _) => order.game = Some(value),
            ("species", _) => order.species = Some(value),
            ("dry-run", "" | "true" | "false") => order.dry_run = value != "false",
            ("hermaphrodites", "" | "true" | "false") => options.hermaphrodites = value != "false",
            ("columns", _) => options.columns.extend(value.split(',').map(String::from)),
            ("rename", _) => options.rename.push(value),
            ("unknown", _) => options.unknown.push(value),
            ("gone", _) => options.gone.push(value),
            ("real-id", _) => options.real_ids.push(value),
            ("male-code", "0" | "1" | "2") => options.male_code = value.parse().ok(),
            ("date-order", "day-first") => options.date_order = Some(DateOrder::DayFirst),
            ("date-order", "month-first") => options.date_order = Some(DateOrder::MonthFirst),
            ("encoding", _) => {
                options.encoding = value
                    .parse()
                    .map_err(|error| Refusal::new(StatusCode::BAD_REQUEST, format!("{error}")))?
            }
            ("sheet", _) => options.sheet = Some(value),
            _ => {
                let message = format!("there is no option {} that takes {}", quote(&name), quote(&value));
                return Err(Refusal::new(StatusCode::BAD_REQUEST, message));
            }
        }
    }
    Ok(order)
}

pub async fn put(
    Extension(session): Extension<Session>,
    Path(stable): Path<String>,
    Query(parameters): Query<Vec<(String, String)>>,
    headers: HeaderMap,
    body: Body,
) -> Result<Json<Value>, Refusal> {
    session.check_may_write()?;
    let order = order(stable, parameters)?;
    let too_long = || {
        Refusal::new(
            StatusCode::PAYLOAD_TOO_LARGE,
            format!("the file is cut short, or longer than {MAX_BYTES} bytes"),
        )
    };
    let length = content_length(&headers);
    if length.is_some_and(|length| length > MAX_BYTES) {
        return Err(too_long());
    }
    let _turn = session.upload_turn(length)?;
    let bytes = to_bytes(body, MAX_BYTES).await.map_err(|error| match length {
        Some(_) => Refusal::new(StatusCode::BAD_REQUEST, format!("the file is cut short: {error}")),
        None => too_long(),
    })?;
    let report =
        session.studbooks().import(bytes.into(), &order, &|progress| tracing::debug!(?progress)).await?;
    Ok(Json(json!({
        "stable": report.stable.map(|view| view.stable.id),
        "stableCreated": report.is_new_stable,
        "added": report.added,
        "addedFounders": report.added_founders,
        "updated": report.updated,
        "unchanged": report.unchanged,
        "newSpecies": report.new_species,
        "columns": Vec::from_iter(report.columns.iter().map(|(column, heading)| json!({ "heading": heading, "takenAs": column.heading() }))),
        "warnings": report.warnings,
    })))
}

/// With `bom=true` the file begins with a byte order mark, without which Excel does not take it for UTF-8.
pub async fn get(
    Extension(session): Extension<Session>,
    Path(stable): Path<String>,
    Query(parameters): Query<HashMap<String, String>>,
) -> Result<Response, Refusal> {
    let mark = match parameters.get("bom").map(String::as_str) {
        Some("" | "true") => BYTE_ORDER_MARK,
        None | Some("false") => "",
        Some(other) => {
            let message = format!("bom must be true or false, not {}", quote(other));
            return Err(Refusal::new(StatusCode::BAD_REQUEST, message));
        }
    };
    let named = |name: &str| parameters.get(name).filter(|value| !value.is_empty()).map(String::as_str);
    let query = FilterQuery {
        status: named("status"),
        sex: named("sex"),
        species: named("species"),
        search: named("search"),
    };
    let file = session.exports().animals_like(stable.as_str().into(), query).await?;
    let length = (mark.len() as u64 + file.length()).to_string();
    let headers = [
        (header::CONTENT_TYPE, "text/csv; charset=utf-8"),
        (header::CONTENT_DISPOSITION, "attachment; filename=\"animals.csv\""),
        (header::CONTENT_LENGTH, &length),
        (header::CACHE_CONTROL, "no-store"),
    ];
    let lines = stream::try_unfold(file, |mut file| async move {
        let chunk = file.next_chunk().await.map_err(|failure| failure.for_caller())?;
        Ok::<_, String>(chunk.map(|chunk| (chunk, file)))
    });
    let chunks = stream::iter([Ok(mark.as_bytes().to_vec())]).chain(lines);
    Ok((headers, Body::from_stream(chunks)).into_response())
}
