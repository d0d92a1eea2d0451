//! The fields of a skill.

use maud::{Markup, html};

use crate::app::SkillEdit;
use crate::domain::game::{Rulebook, SkillIx};
use crate::domain::stable::STAT_NAMES;
use crate::doors::web::form::Form;
use crate::doors::web::submission::{Editable, Submission};

pub const FIELDS: Editable = Editable {
    typed: &[
        "name",
        "level",
        "hp",
        "mp",
        "atk",
        "def",
        "agl",
        "int",
        "upgradesFrom",
        "combinesFrom",
        "weight",
        "about",
    ],
    checkboxes: &[],
};

pub fn stored(book: &Rulebook, skill: SkillIx) -> Form {
    let facts = &book[skill];
    let with_stat = |form: Form, (name, least): (&str, Option<u16>)| {
        form.with(name, least.map(|least| least.to_string()).unwrap_or_default())
    };
    (STAT_NAMES.into_iter().zip(facts.stats))
        .fold(Form::blank(), with_stat)
        .with("name", &facts.name)
        .with("level", facts.level)
        .with("upgradesFrom", facts.upgrades.map_or("", |earlier| &book[earlier].name))
        .with(
            "combinesFrom",
            Vec::from_iter(facts.combines.iter().map(|&part| book[part].name.as_str())).join(", "),
        )
        .with("weight", facts.weight)
        .with("about", facts.about.as_deref().unwrap_or_default())
}

pub fn controls(book: &Rulebook, form: &Form) -> Markup {
    html! {
        (form.field("name", "Name").required().text())
        @if book.has_skill_lines() {
            (form.field("level", "From level").placeholder(1).number())
            (form.field("upgradesFrom", "Upgrade of").suggest("skill-names").text())
            (form.field("combinesFrom", "Combined from").suggest("skill-names").list())
            @for name in STAT_NAMES { (form.field(name, &format!("Needs {}", name.to_uppercase())).number()) }
        }
        @if book.counts_eggs() {
            (form.field("weight", "Weight").hint("How often an egg gains it by chance.").placeholder(0).number())
        }
        (form.field("about", "About").lines(2))
    }
}

pub fn edit(book: &Rulebook, submission: &mut Submission) -> SkillEdit {
    let is_skill = |text: &str| book.names.skills.get(text).is_some();
    SkillEdit {
        name: submission.required_text("name"),
        level: submission.number("level"),
        stats: STAT_NAMES.map(|stat| submission.is_changed(stat).then(|| submission.form.number(stat))),
        upgrades: submission.text("upgradesFrom"),
        combines: submission
            .is_changed("combinesFrom")
            .then(|| submission.form.names("combinesFrom", is_skill)),
        weight: submission.number_or_zero("weight"),
        about: submission.text("about"),
    }
}
