//! Tells what a user has changed in an edit form, so that an old page overwrites nothing newer.

use maud::{Markup, html};

use super::form::{Form, hidden};
use crate::domain::names::quote;

/// The fields of an edit form.
pub struct Editable {
    /// One that is missing from a posted form stays as it is.
    pub typed: &'static [&'static str],
    /// A browser leaves these out when no box is ticked.
    pub checkboxes: &'static [&'static str],
}

/// A posted form, compared with what its page showed and with what is stored now.
pub struct Submission {
    /// What the user entered in the fields that they changed, and the present values in the others.
    pub form: Form,
    changed: Vec<&'static str>,
}

/// The hidden field that holds what a field showed when its page was made.
fn shown_field(field: &str) -> String {
    format!("shown-{field}")
}

/// A field's values as one text without stray spaces; `None` if the form lacks the field.
fn value(form: &Form, name: &str) -> Option<String> {
    form.all(name).next()?;
    let is_list = name.ends_with("skills");
    Some(if is_list {
        form.list(name).join(", ")
    } else {
        Vec::from_iter(form.all(name).map(str::trim)).join(", ").replace("\r\n", "\n")
    })
}

impl Editable {
    fn all(&self) -> impl Iterator<Item = &'static str> {
        self.typed.iter().chain(self.checkboxes).copied()
    }

    /// The hidden fields that [`Self::compare`] needs.
    pub fn shown(&self, stored: &Form) -> Markup {
        html! {
            @for field in self.all() { (hidden(&shown_field(field), &value(stored, field).unwrap_or_default())) }
        }
    }

    /// A field that the user has changed, and that has also changed since their page was made, is a mistake.
    pub fn compare(&self, posted: &Form, stored: &Form) -> Submission {
        let mut form = Form::blank();
        let mut changed = Vec::new();
        for field in self.all() {
            let now = value(stored, field).unwrap_or_default();
            let shown = value(posted, &shown_field(field)).unwrap_or_else(|| now.clone());
            let entered = value(posted, field).or_else(|| self.checkboxes.contains(&field).then(String::new));
            let is_changed = entered.is_some_and(|entered| entered != shown && entered != now);
            let source = if is_changed { posted } else { stored };
            form = source.all(field).fold(form, |form, text| form.with(field, text));
            if is_changed {
                changed.push(field);
            }
            if is_changed && shown != now {
                let now = if now.is_empty() { "blank".into() } else { quote(&now) };
                form.reject(
                    field,
                    format!("this has become {now} since you opened the page; save again to replace that"),
                );
            }
        }
        Submission { form, changed }
    }
}

impl Submission {
    pub fn is_changed(&self, field: &str) -> bool {
        self.changed.contains(&field)
    }

    /// `None` if the field is unchanged, and `Some(None)` if it has been cleared.
    pub fn text(&self, field: &str) -> Option<Option<String>> {
        self.is_changed(field).then(|| self.form.text(field))
    }

    /// For a field that may not be blank, so that `app` gets to refuse a blank.
    pub fn required_text(&self, field: &str) -> Option<String> {
        self.is_changed(field).then(|| self.form.raw(field).to_owned())
    }

    /// For a field in which a blank means 0.
    pub fn number_or_zero(&mut self, field: &str) -> Option<i32> {
        self.is_changed(field).then(|| self.form.number(field).unwrap_or(0))
    }

    pub fn number(&mut self, field: &str) -> Option<i32> {
        if self.is_changed(field) { self.form.number(field) } else { None }
    }
}
