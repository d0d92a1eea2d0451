//! The part of the upload form that shows what each column was taken for, and lets the user change that.

use axum::http::StatusCode;
use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use maud::{Markup, html};

use crate::domain::formats::studbook::Column;
use crate::domain::game::Rulebook;
use crate::doors::web::form::{Form, hidden};
use crate::doors::web::page::Failure;

/// A file of up to this size travels in the page, so that it need not be chosen again. Nothing is stored.
pub const MAX_KEPT_BYTES: usize = 2 << 20;

pub struct Preview {
    pub kept: Option<Vec<u8>>,
    pub columns: Vec<(Column, String)>,
    /// Whether the file could be imported as it was read.
    pub is_sound: bool,
}

pub fn unpacked(kept: &[u8]) -> Result<Vec<u8>, Failure> {
    BASE64.decode(kept).map_err(|_| {
        Failure::new(StatusCode::BAD_REQUEST, "the file was damaged on its way; upload it again")
    })
}

/// `Tag as id, Weight as attribute`.
pub fn described(columns: &[(Column, String)]) -> String {
    Vec::from_iter(columns.iter().map(|(column, heading)| format!("{heading} as {}", column.heading())))
        .join(", ")
}

/// Puts the columns that the user has changed before the form's other renamings, of which the first counts.
pub fn with_chosen_columns(form: Form) -> Form {
    let columns = form.all("heading").zip(form.all("taken").zip(form.all("chosen")));
    // Commas part the renamings, and a heading matches whatever its punctuation.
    let changed = columns
        .filter(|(_, (taken, chosen))| taken != chosen)
        .map(|(heading, (_, chosen))| (heading.replace(',', " "), chosen));
    let changed = Vec::from_iter(changed);
    let is_outdated = |rename: &String| {
        rename.rsplit_once('=').is_some_and(|(heading, column)| {
            changed.iter().any(|(own, chosen)| own == heading || *chosen == column && column != "attribute")
        })
    };
    let earlier = form.list("rename").into_iter().filter(|rename| !is_outdated(rename));
    let renames =
        Vec::from_iter(changed.iter().map(|(heading, chosen)| format!("{heading}={chosen}")).chain(earlier));
    form.without("rename").with("rename", renames.join(", "))
}

impl Preview {
    pub fn fields(&self, book: &Rulebook) -> Markup {
        html! {
            @if let Some(bytes) = &self.kept { (hidden("kept", &BASE64.encode(bytes))) }
            @if !self.columns.is_empty() {
                h3 { "What each column is taken for" }
                .fields.spaced {
                    @for (at, (column, heading)) in self.columns.iter().enumerate() {
                        @let taken = if column.is_of(book) { *column } else { Column::Attribute };
                        .field.short {
                            label for={ "column-" (at) } { (heading) }
                            (hidden("heading", heading))
                            (hidden("taken", taken.heading()))
                            select id={ "column-" (at) } name="chosen" {
                                @for choice in Column::choices(book) {
                                    option value=(choice.heading()) selected[choice == taken] {
                                        (choice.heading().replace('_', " "))
                                    }
                                }
                            }
                        }
                    }
                }
            }
            @if self.kept.is_none() {
                p.notice { "The file is too large to be kept in this page, so choose it again." }
            }
        }
    }
}
