//! The form that records a real birth: its date, and a litter with each one's sex, tag and name.

use maud::{Markup, html};

use crate::app::{BirthOrder, Error, Label, Observed};
use crate::domain::game::Rulebook;
use crate::domain::stable::Sex;
use crate::doors::web::form::Form;
use crate::doors::web::parts::sexes;

/// Those after the first few are folded away.
const ROWS: usize = 20;
const ROWS_IN_SIGHT: usize = 1;
const PARTS: [&str; 3] = ["sex", "tag", "name"];

/// The first row's fields have no number, as in the other games' forms.
fn field_of(row: usize, part: &str) -> String {
    if row == 0 { part.into() } else { format!("{part}-{}", row + 1) }
}

fn is_filled(form: &Form, row: usize) -> bool {
    PARTS.iter().any(|part| form.has(&field_of(row, part)))
}

/// Nothing is drawn by chance, unless the button for that is pressed.
pub fn order(form: &mut Form) -> BirthOrder {
    let order = BirthOrder {
        tag: form.text("tag"),
        name: form.text("name"),
        born: form.text("born"),
        ..BirthOrder::default()
    };
    let first_sex = form.sex("sex");
    if form.flag("simulate") {
        return BirthOrder { sex: first_sex, ..order };
    }
    let mut observed = Observed::of_sex(first_sex.unwrap_or(Sex::Unknown));
    let count = (0..ROWS).rposition(|row| is_filled(form, row)).map_or(1, |last| last + 1);
    for row in 0..count {
        if count > 1 && !is_filled(form, row) {
            form.reject(&field_of(row, "sex"), "give this one's sex, or choose Unknown");
        } else if row > 0 {
            observed.littermates.push(form.sex(&field_of(row, "sex")).unwrap_or(Sex::Unknown));
            observed.labels.push(Label {
                tag: form.text(&field_of(row, "tag")),
                name: form.text(&field_of(row, "name")),
            });
        }
    }
    BirthOrder { observed: Some(observed), ..order }
}

/// Puts each mistake in a littermate's label down to the field of its row.
pub fn with_row_fields(mut error: Error) -> Error {
    if let Error::Refused(mistakes) = &mut error {
        for mistake in mistakes {
            if let [_, _, littermate, part] = &mistake.field[..]
                && let Ok(littermate) = littermate.parse::<usize>()
            {
                mistake.field = vec![field_of(littermate + 1, part)];
            }
        }
    }
    error
}

fn row(form: &Form, book: &Rulebook, row: usize) -> Markup {
    let [sex, tag, name] = PARTS.map(|part| field_of(row, part));
    let [sex_label, tag_label, name_label] = PARTS.map(|part| format!("Young {}: {part}", row + 1));
    let choices = sexes(book, "").into_iter().chain([(Sex::Unknown.as_str(), "Unknown".into())]);
    html! {
        .fields.young {
            (form.field(&sex, &sex_label).select(choices))
            (form.field(&tag, &tag_label).placeholder("The next number").text())
            (form.field(&name, &name_label).placeholder("Optional").text())
        }
    }
}

pub fn fields(form: &Form, book: &Rulebook) -> Markup {
    let is_large = (ROWS_IN_SIGHT..ROWS).any(|row| is_filled(form, row));
    html! {
        h3 { "Record a birth" }
        .fields {
            (form.field("born", "Born").placeholder("2024-05-31").hint("With a date, a parent may \
                have left since.").text())
        }
        @for number in 0..ROWS_IN_SIGHT { (row(form, book, number)) }
        details.more.litter open[is_large] {
            summary { "More of the litter" }
            @for number in ROWS_IN_SIGHT..ROWS { (row(form, book, number)) }
        }
        p.actions {
            button.primary { "Record the birth" }
            button name="simulate" value="on" data-confirm="Add invented young to this studbook? You can \
                undo the birth." { "Simulate one" }
        }
    }
}
