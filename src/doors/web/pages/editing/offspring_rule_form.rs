//! The fields of a caste's rule, in a game with castes.

use maud::{Markup, html};

use crate::app::{Mother, OffspringRuleEdit};
use crate::domain::game::{Game, OffspringRule, Rulebook, SpeciesIx, SpeciesName};
use crate::domain::names::fold;
use crate::doors::web::form::Form;
use crate::doors::web::links;
use crate::doors::web::page::Failure;
use crate::doors::web::parts::{card, range};
use crate::doors::web::submission::{Editable, Submission};

pub const FIELDS: Editable = Editable {
    typed: &["mate", "child", "minLitter", "maxLitter", "gestationDays", "weight"],
    checkboxes: &["anySex"],
};

/// Which rule of which caste.
pub struct Place {
    pub mother: Mother,
    /// `None` is a new one.
    pub index: Option<i32>,
    /// For a new one, what it begins as.
    rule: OffspringRule,
}

impl Place {
    pub fn of(book: &Rulebook, species: SpeciesIx, asked: &Form) -> Result<Self, Failure> {
        let missing =
            || Failure::not_found("the species has no such caste or rule; it may have been changed since");
        let facts = &book[species];
        let caste = facts
            .castes
            .iter()
            .find(|caste| fold(&caste.name) == fold(asked.raw("caste")))
            .ok_or_else(missing)?;
        let index =
            asked.text("index").map(|index| index.parse::<u16>().map_err(|_| missing())).transpose()?;
        let rule = match index {
            Some(index) => caste.offspring.get(usize::from(index)).ok_or_else(missing)?.clone(),
            None => OffspringRule::implicit(&facts.name),
        };
        Ok(Self {
            mother: Mother { species: facts.name.clone(), caste: caste.name.clone() },
            index: index.map(Into::into),
            rule,
        })
    }
}

fn name_or<'a>(name: &'a Option<SpeciesName>, none: &'a str) -> &'a str {
    name.as_ref().map_or(none, |name| &name.text)
}

pub fn stored(Place { rule, .. }: &Place) -> Form {
    Form::blank()
        .with("mate", name_or(&rule.mate, ""))
        .with("child", name_or(&rule.child, ""))
        .with("minLitter", rule.litter[0])
        .with("maxLitter", rule.litter[1])
        .with("gestationDays", rule.gestation)
        .with("weight", rule.weight)
        .with("anySex", if rule.any_sex { "on" } else { "" })
}

pub fn controls(form: &Form) -> Markup {
    html! {
        (form.field("mate", "Mate").suggest("species-names").placeholder("None: asexual").text())
        (form.field("child", "Young").suggest("species-names").placeholder("None").text())
        (form.field("minLitter", "Least litter").required().number())
        (form.field("maxLitter", "Most litter").required().number())
        (form.field("gestationDays", "Days").required().number())
        (form.field("weight", "Weight").required().number())
        (form.field("anySex", "The mate may be of any sex").checkbox())
    }
}

pub fn edit(submission: &mut Submission) -> OffspringRuleEdit {
    OffspringRuleEdit {
        mate: submission.text("mate"),
        child: submission.text("child"),
        any_sex: submission.is_changed("anySex").then(|| submission.form.flag("anySex")),
        litter: ["minLitter", "maxLitter"].map(|field| submission.number(field)),
        gestation: submission.number("gestationDays"),
        weight: submission.number("weight"),
    }
}

/// Each caste's rules, with links to their forms.
pub fn list(game: &Game, species: SpeciesIx) -> Markup {
    let facts = &game.book[species];
    let body = html! {
        @for caste in &facts.castes {
            @let place = [("species", facts.name.as_str()), ("caste", caste.name.as_str())];
            h3 { (caste.name) }
            ul.rows {
                @for (index, rule) in caste.offspring.iter().enumerate() {
                    @let index = index.to_string();
                    li {
                        span {
                            "With " (name_or(&rule.mate, "no mate")) ": " (range(rule.litter)) " × " (name_or(&rule.child, "nothing"))
                        }
                        a.button.small href=(links::edit(game, place.into_iter().chain([("index", index.as_str())]))) { "Edit" }
                    }
                }
            }
            p.actions { a.button.small href=(links::edit(game, place)) { "Add a rule" } }
        }
    };
    card("Its rules", body)
}
