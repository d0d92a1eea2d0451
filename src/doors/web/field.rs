//! The controls of a form, each with its label, what was typed, and its mistakes.

use maud::{Markup, html};

use super::form::Form;
use super::links;
use crate::app::StableView;
use crate::domain::game::Rulebook;
use crate::domain::names::fold;
use crate::domain::stable::{STAT_NAMES, Sex};

pub struct Field<'a> {
    form: &'a Form,
    name: &'a str,
    label: &'a str,
    hint: Option<&'a str>,
    placeholder: Option<String>,
    /// The id of a `datalist`.
    suggestions: Option<&'a str>,
    /// Where a script gets suggestions as the user types.
    source: Option<String>,
    is_required: bool,
    has_focus: bool,
}

impl Form {
    pub fn field<'a>(&'a self, name: &'a str, label: &'a str) -> Field<'a> {
        let hint = None;
        let placeholder = None;
        let suggestions = None;
        let has_focus = self.faults(name);
        Field {
            form: self,
            name,
            label,
            hint,
            placeholder,
            suggestions,
            source: None,
            is_required: false,
            has_focus,
        }
    }

    /// Rarer fields, folded away unless one of `names` is filled in or wrong.
    pub fn more(&self, summary: &str, names: &[&str], fields: Markup) -> Markup {
        let is_open = names.iter().any(|name| self.has(name) || self.faults(name));
        html! { details.more open[is_open] { summary { (summary) } .fields { (fields) } } }
    }
}

impl<'a> Field<'a> {
    pub fn hint(self, hint: &'a str) -> Self {
        Self { hint: Some(hint), ..self }
    }

    pub fn placeholder(self, placeholder: impl ToString) -> Self {
        Self { placeholder: Some(placeholder.to_string()), ..self }
    }

    pub fn suggest(self, list: &'a str) -> Self {
        Self { suggestions: Some(list), ..self }
    }

    /// For a field that takes one of a stable's animals.
    pub fn find_in(self, view: &StableView) -> Self {
        Self { source: Some(links::stable_tab(view, "suggestions")), ..self.placeholder("Tag or name") }
    }

    pub fn required(self) -> Self {
        Self { is_required: true, ..self }
    }

    pub fn focus(self, has_focus: bool) -> Self {
        Self { has_focus: self.has_focus || has_focus, ..self }
    }

    fn id(&self) -> String {
        format!("{}-{}", self.form.id, self.name)
    }

    fn invalid(&self) -> Option<&'static str> {
        self.form.faults(self.name).then_some("true")
    }

    fn notes_id(&self) -> Option<String> {
        (self.hint.is_some() || self.form.faults(self.name)).then(|| self.id() + "-notes")
    }

    fn notes(&self) -> Markup {
        html! {
            @if let Some(id) = self.notes_id() {
                div id=(id) {
                    @for message in self.form.take_messages(self.name) { p.mistake { (message) } }
                    @if let Some(hint) = self.hint { p.hint { (hint) } }
                }
            }
        }
    }

    fn labelled(&self, width: &str, control: Markup) -> Markup {
        html! { .field.(width) { label for=(self.id()) { (self.label) } (control) (self.notes()) } }
    }

    fn input(&self, kind: &str, mode: Option<&str>, is_list: bool) -> Markup {
        let typed = match kind {
            "password" | "file" => None,
            _ if is_list => Some(Vec::from_iter(self.form.all(self.name)).join(", ")),
            _ => Some(self.form.raw(self.name).into()),
        };
        html! {
            input id=(self.id()) type=(kind) name=(self.name) value=[typed] inputmode=[mode]
                placeholder=[&self.placeholder] list=[self.suggestions] data-source=[&self.source] data-several[is_list]
                required[self.is_required] autofocus[self.has_focus] autocomplete="off" spellcheck="false"
                aria-invalid=[self.invalid()] aria-describedby=[self.notes_id()];
        }
    }

    pub fn text(self) -> Markup {
        self.labelled("usual", self.input("text", None, false))
    }

    /// Several names, with commas between them.
    pub fn list(self) -> Markup {
        self.labelled("usual", self.input("text", None, true))
    }

    /// A field for a number. It is a text field in the page, so that a mistake is kept as it was typed.
    pub fn number(self) -> Markup {
        self.labelled("short", self.input("text", Some("numeric"), false))
    }

    /// A field for a secret, whose value is never sent back to the browser.
    pub fn secret(self) -> Markup {
        self.labelled("whole", self.input("password", None, false))
    }

    pub fn file(self) -> Markup {
        self.labelled("whole", self.input("file", None, false))
    }

    pub fn lines(self, rows: u8) -> Markup {
        let control = html! {
            textarea id=(self.id()) name=(self.name) rows=(rows) spellcheck="false" required[self.is_required]
                placeholder=[&self.placeholder] autofocus[self.has_focus]
                aria-invalid=[self.invalid()] aria-describedby=[self.notes_id()] {
                // A browser drops a line break at the start of a text area. This one protects the user's own,
                // and so the line numbers.
                "\n" (self.form.raw(self.name))
            }
        };
        self.labelled("whole", control)
    }

    /// Each option is a value and its label.
    pub fn select<V: AsRef<str>, L: AsRef<str>>(self, options: impl IntoIterator<Item = (V, L)>) -> Markup {
        let typed = self.form.raw(self.name);
        let options = Vec::from_iter(options);
        let position = |is_it: &dyn Fn(&str) -> bool| {
            options.iter().position(|value_and_label| is_it(value_and_label.0.as_ref()))
        };
        let chosen =
            position(&|value| value == typed).or_else(|| position(&|value| fold(value) == fold(typed)));
        let control = html! {
            select id=(self.id()) name=(self.name) autocomplete="off" required[self.is_required] autofocus[self.has_focus]
                aria-invalid=[self.invalid()] aria-describedby=[self.notes_id()] {
                @for (at, (value, label)) in options.iter().enumerate() {
                    option value=(value.as_ref()) selected[chosen == Some(at)] { (label.as_ref()) }
                }
                @if chosen.is_none() && !typed.is_empty() { option selected { (typed) } }
            }
        };
        self.labelled("usual", control)
    }

    /// A menu for choosing one of the names, or none. `blank` is the label for none.
    pub fn select_name(self, blank: &str, names: &[String]) -> Markup {
        self.select([("", blank)].into_iter().chain(names.iter().map(|name| (name.as_str(), name.as_str()))))
    }

    pub fn checkbox(self) -> Markup {
        html! {
            .field.whole {
                label.check {
                    input type="checkbox" name=(self.name) checked[self.form.flag(self.name)] autocomplete="off"
                        aria-describedby=[self.notes_id()];
                    (self.label)
                }
                (self.notes())
            }
        }
    }

    /// A checkbox for each of the names.
    pub fn checkboxes(self, names: &[String]) -> Markup {
        let chosen = Vec::from_iter(self.form.all(self.name).map(fold));
        html! {
            fieldset.field.whole aria-describedby=[self.notes_id()] {
                legend { (self.label) }
                .choices {
                    @for name in names {
                        @let is_chosen = chosen.contains(&fold(name));
                        label {
                            input type="checkbox" name=(self.name) value=(name) checked[is_chosen] autocomplete="off"; (name)
                        }
                    }
                }
                (self.notes())
            }
        }
    }
}

/// The lists `species-names` and `skill-names`, from which fields offer suggestions.
pub fn name_lists(book: &Rulebook) -> Markup {
    html! {
        datalist #species-names { @for species in book.current_species().map(|species| &book[species]) {
                @let sexes = Vec::from_iter(species.sexes_of_castes().into_iter().map(Sex::as_str)).join(" ");
                @let is_limited = !sexes.is_empty() && !book.has_real_animals();
                option value=(species.name) label=[species.common_names().next()] data-sexes=[is_limited.then_some(sexes)] {}
            } }
        datalist #skill-names { @for skill in book.current_skills() { option value=(book[skill].name) {} } }
    }
}

/// A field for each of the stats that pass by chance in a game. Each label is the stat's name between the `words`.
pub fn stat_fields(form: &Form, book: &Rulebook, [before, after]: [&str; 2]) -> Markup {
    let drawn = (0..STAT_NAMES.len()).filter(|&stat| book.counts_eggs() && book.has_stat(stat));
    html! {
        @for name in drawn.map(|stat| STAT_NAMES[stat]) {
            (form.field(name, &format!("{before}{}{after}", name.to_uppercase())).number())
        }
    }
}
