//! The planner's form, whose fields have the names of the API's `PlanInput`.

use maud::{Markup, html};
use serde_json::{Value, json};

use crate::app::{self, NewAnimal, PlanQuery, Session, StableView};
use crate::domain::formats::roster::{self, Wanted};
use crate::domain::game::{Game, Rulebook};
use crate::domain::names::{list, with_article};
use crate::domain::planner::Objective;
use crate::domain::stable::STAT_NAMES;
use crate::doors::web::field::{name_lists, stat_fields};
use crate::doors::web::form::{Form, hidden};
use crate::doors::web::parts::{capitalised, sexes, skills_label};

/// A longer list of habitats is folded, because on a phone it would push the button off the screen.
const UNFOLDED_HABITATS: usize = 12;

const RARER: [&str; 22] = [
    "boost",
    "changeSex",
    "hp",
    "mp",
    "atk",
    "def",
    "agl",
    "int",
    "meat",
    "sex",
    "plus",
    "level",
    "count",
    "avoid",
    "keep",
    "require",
    "breedCost",
    "catchCost",
    "timeLimitMs",
    "link",
    "fresh",
    "whole",
];

/// With no box ticked, the form says nothing of them.
pub fn habitats(form: &Form) -> Option<Vec<String>> {
    let ticked = Vec::from_iter(form.all("habitats").map(String::from));
    if form.flag("nowhere") { Some(Vec::new()) } else { Some(ticked).filter(|names| !names.is_empty()) }
}

async fn tags(
    session: &Session,
    form: &Form,
    name: &str,
    stable: Option<&StableView>,
) -> app::Result<Vec<String>> {
    let is_one = match stable.filter(|_| form.raw(name).contains(',')) {
        Some(stable) => session.animals().tagged(stable, form.raw(name)).await?.is_some(),
        None => false,
    };
    Ok(form.names(name, |_| is_one))
}

pub async fn read(
    session: &Session,
    form: &mut Form,
    game: &Game,
    stable: Option<&StableView>,
) -> app::Result<PlanQuery> {
    let usual = PlanQuery::default();
    let book = &game.book;
    Ok(PlanQuery {
        target: form.text("target").unwrap_or_default(),
        game: form.text("game"),
        stable: form.text("stable"),
        habitats: habitats(form),
        edition: form.text("edition"),
        plus: form.number("plus"),
        sex: form.sex("sex"),
        skills: form.skills(book),
        combine: !form.flag("whole"),
        keep: tags(session, form, "keep", stable).await?,
        require: tags(session, form, "require", stable).await?,
        avoid: form.monsters("avoid", book),
        level: form.number("level"),
        link: form.flag("link"),
        fresh: form.flag("fresh"),
        breed_cost: form.number("breedCost").unwrap_or(usual.breed_cost),
        catch_cost: form.number("catchCost").unwrap_or(usual.catch_cost),
        count: form.number("count").unwrap_or(usual.count),
        time_limit_ms: form.number("timeLimitMs"),
        objective: objective(form, book),
        meat: form.number("meat"),
        also_wanted: form.monsters("alsoWanted", book).iter().map(|text| Wanted::parse(book, text)).collect(),
        max_other_skills: form.number("maxOtherSkills"),
        min_stats: STAT_NAMES
            .into_iter()
            .zip(form.stats())
            .filter_map(|(stat, least)| Some((stat.to_owned(), least?)))
            .collect(),
        boost: form.flag("boost"),
        change_sex: form.flag("changeSex"),
        animals: listed_animals(form, book),
    })
}

/// Battles where the game has the data for them, unless the form gives steps a cost.
pub fn objective(form: &mut Form, book: &Rulebook) -> Objective {
    let chosen = form.parsed("objective", "steps or effort", |word| match word.to_lowercase().as_str() {
        "steps" => Some(Objective::Steps),
        "effort" => Some(Objective::Effort),
        _ => None,
    });
    let has_costs = form.has("breedCost") || form.has("catchCost");
    chosen.unwrap_or(if has_costs { Objective::Steps } else { Objective::best_for(book) })
}

/// The control for [`objective`]. Its blank choice is the usual one, so that an address need not name it.
pub fn objective_field(form: &Form) -> Markup {
    let choices = [("", "Fewest battles"), ("steps", "Fewest breeds and catches")];
    let effort =
        (form.raw("objective") == "effort").then_some(("effort", "Fewest battles, whatever the costs"));
    form.field("objective", "Aim for").select(choices.into_iter().chain(effort))
}

/// One that is listed without a level is ready to breed.
fn listed_animals(form: &mut Form, book: &Rulebook) -> Option<Vec<NewAnimal>> {
    let entries =
        roster::parse(book, &form.text("animals")?).map_err(|reason| form.reject("animals", reason)).ok()?;
    let ready = book.has_levels().then_some(book.birth.min_level.into());
    Some(
        entries.into_iter().map(|entry| NewAnimal { level: entry.level.or(ready), ..entry.into() }).collect(),
    )
}

/// Puts each mistake within a list down to the list, which the form has as one field.
pub fn with_flat_fields(mut error: app::Error) -> app::Error {
    if let app::Error::Refused(mistakes) = &mut error {
        // Each stat has a field of its own.
        let in_lists = mistakes
            .iter_mut()
            .filter(|mistake| mistake.field.first().is_none_or(|field| field != "minStats"));
        in_lists.for_each(|mistake| mistake.field.truncate(1));
    }
    error
}

/// A value as GraphQL writes it. `name` is its field's.
fn input_value(name: &str, value: &Value) -> String {
    match value {
        Value::String(word) if ["sex", "objective"].contains(&name) => word.clone(),
        Value::Array(items) => {
            format!("[{}]", Vec::from_iter(items.iter().map(|item| input_value(name, item))).join(","))
        }
        Value::Object(fields) => {
            let given = fields.iter().filter(|(_, value)| !value.is_null());
            format!(
                "{{ {} }}",
                Vec::from_iter(given.map(|(name, value)| format!("{name}: {}", input_value(name, value))))
                    .join(", ")
            )
        }
        _ => value.to_string(),
    }
}

/// A `PlanInput` as GraphQL writes it, without its defaults.
pub fn input(query: &PlanQuery) -> String {
    let mut given = json!(query);
    let usual = json!(PlanQuery::default());
    given.as_object_mut().into_iter().for_each(|fields| fields.retain(|name, value| usual[name] != *value));
    let listed = |NewAnimal { species, sex, level, plus, name, skills, .. }: &NewAnimal| {
        let skills = Some(skills).filter(|skills| !skills.is_empty());
        json!({ "species": species, "sex": sex, "level": level, "plus": plus, "name": name, "skills": skills })
    };
    given["animals"] =
        json!(query.animals.as_ref().map(|animals| Vec::from_iter(animals.iter().map(listed))));
    input_value("input", &given)
}

/// How the monsters of a list are typed in this game.
pub fn list_hint(book: &Rulebook) -> String {
    let sex = if book.has_sexes() { " and M or F" } else { "" };
    let skills = format!("“with” and its {}, joined by “and”", book.skill_word().many);
    let extras =
        [(book.has_plus(), "+2"), (book.has_levels(), "L15"), (true, "x3"), (book.has_skills(), &skills)];
    format!(
        "Each as a species{sex}, and if you like {}.",
        list(extras.into_iter().filter(|(has, _)| *has).map(|(_, extra)| extra), "or")
    )
}

fn further_wish_hint(book: &Rulebook) -> String {
    let skills = format!("“with” and {}", book.skill_word().many);
    let extras = [(book.has_sexes(), "F"), (book.has_plus(), "+4"), (book.has_skills(), &skills)];
    let extras = list(extras.into_iter().filter(|(has, _)| *has).map(|(_, extra)| extra), "or");
    let more = if extras.is_empty() { extras } else { format!(" One may add {extras}.") };
    format!("More species, with commas between them.{more}")
}

/// `stables` are those that can be chosen, and `chosen` is the one that is.
pub fn show(form: &Form, game: &Game, stables: &[StableView], chosen: Option<&StableView>) -> Markup {
    let book = &game.book;
    let skills = book.skill_word().many;
    let breed_cost =
        format!("Cost of {}", with_article(if book.counts_eggs() { "egg" } else { book.breed_word().one }));
    let options = stables.iter().map(|view| (view.stable.id.to_string(), view.stable.name.as_str()));
    let options = [(String::new(), "None: start from nothing")].into_iter().chain(options);
    let (any_edition, any_world) = match chosen {
        Some(_) => ("As the stable has it", "With none ticked, the stable's setting holds."),
        None => ("Any", "With none ticked, all are open."),
    };
    let rarer = html! {
        @if book.has_sexes() { (form.field("sex", "Target's sex").select(sexes(book, "Any"))) }
        @if book.has_plus() {
            (form.field("plus", "Least plus").placeholder(0).number())
            (form.field("level", "Parents' level").placeholder(book.birth.min_level).number())
        }
        (stat_fields(form, book, ["Least ", &format!(" {}", book.stat_word().one)]))
        @if let Some(guide) = &book.guide {
            (form.field("meat", "Meat score of a try").placeholder(guide.facts.catching.usual_meat).number())
        }
        (form.field("avoid", "Species to avoid").suggest("species-names").list())
        (form.field("keep", "Tags to keep out of it").list())
        (form.field("require", "Tags that it must use").list())
        (form.field("breedCost", &breed_cost).placeholder(1).number())
        (form.field("catchCost", "Cost of a catch").placeholder(1).number())
        (form.field("count", "Plans to show").placeholder(1).number())
        (form.field("timeLimitMs", "Time limit, ms").number())
        (form.field("fresh", &format!("{} it, even if it can be caught", capitalised(book.verb_to_breed()))).checkbox())
        @if book.has_link() { (form.field("link", "Allow the link cable").checkbox()) }
        @if book.has_skill_lines() { (form.field("whole", "Do not combine skills").checkbox()) }
        @if let Some(item) = book.boost() { (form.field("boost", &format!("Allow the {item}")).checkbox()) }
        @if let Some(item) = book.sex_changer() { (form.field("changeSex", &format!("Allow the {item}")).checkbox()) }
    };
    let target = form.field("target", "Target").suggest("species-names");
    let fields = html! {
        .fields {
            (target.required().focus(!form.has("target")).text())
            @if !stables.is_empty() || form.has("stable") { (form.field("stable", "Stable").select(options)) }
            @if !book.editions.is_empty() {
                (form.field("edition", "Edition").select_name(any_edition, &book.editions))
            }
            @if !book.skills.is_empty() {
                @let hint = "With commas between them.";
                (form.field("skills", &skills_label(book)).suggest("skill-names").hint(hint).list())
            }
            @if book.counts_eggs() {
                (form.field("maxOtherSkills", &format!("Most other {skills}")).placeholder("Any").number())
            } @else if !book.has_castes() {
                @let hint = further_wish_hint(book);
                (form.field("alsoWanted", "Also wanted").suggest("species-names").hint(&hint).list())
            }
            @if chosen.is_none() || form.has("animals") {
                @let hint = format!("{} Nothing is stored.", list_hint(book));
                (form.field("animals", "What you own").suggest("species-names").hint(&hint).list())
            }
            @if book.guide.is_some() { (objective_field(form)) }
            @if !book.habitats.is_empty() {
                @let label = capitalised(book.habitat_word().many);
                @let choices = form.field("habitats", &label).hint(any_world).checkboxes(&book.habitats);
                @if book.habitats.len() <= UNFOLDED_HABITATS { (choices) } @else {
                    details.field.whole open[form.faults("habitats")] {
                        summary {
                            (label) ": "
                            @match form.all("habitats").count() {
                                0 => "choose some", ticked => { (ticked) " ticked" }
                            }
                        }
                        (choices)
                    }
                }
                @if !stables.is_empty() || form.flag("nowhere") {
                    (form.field("nowhere", "Catch nothing").checkbox())
                }
            }
        }
        (form.more("More options", &RARER, rarer))
        button.primary.wide { "Find the plan" }
    };
    html! {
        form.card.panel action="/plan#answer" data-tidy {
            (hidden("game", &game.slug)) (form.around(fields)) (name_lists(book))
        }
    }
}
