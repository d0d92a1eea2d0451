//! Which mechanics go together, and what each lets a game's records say.
//!
//! A combination is refused only if it cannot be played or planned, and each refusal gives that reason.

use super::draft::{Draft, RuleDraft, SideDraft, SkillDraft, SpeciesDraft};
use super::{BirthSettings, ChildRules, Draws, Fault, Inheritance, Levels, Mechanics, Sexes, Time};
use crate::domain::names;
use crate::domain::stable::STAT_NAMES;

/// Every pair of species has an entry in a table where children come of powers, or skills pass by chance.
const MAX_TABLED_SPECIES: usize = 1_000;
const MAX_DRAWN_SKILLS: u8 = 8;
const MAX_RANKS: usize = 64;
const MAX_STAT_DRAWS: usize = 64;
const MAX_ASSUMPTIONS: usize = 20;
const MAX_SENTENCE_CHARS: usize = 1_000;

/// A way to be wrong, and the message for it.
type Misfit<'a> = (bool, &'a str);

fn found<'a>(misfits: impl IntoIterator<Item = Misfit<'a>>) -> Vec<String> {
    misfits.into_iter().filter(|&(applies, _)| applies).map(|(_, message)| message.to_owned()).collect()
}

fn is_sentence(text: &str) -> bool {
    (1..=MAX_SENTENCE_CHARS).contains(&text.chars().count()) && !text.contains(char::is_control)
}

fn is_name(text: &str) -> bool {
    names::clean(text) == Ok(text)
}

impl Mechanics {
    /// Why these mechanics do not go together; empty if they do.
    pub fn conflicts(&self, uses_up_parents: bool) -> Vec<String> {
        let has_castes = self.has_castes();
        let is_drawn = self.inheritance == Inheritance::Drawn;
        found([
            (
                has_castes != (self.sexes == Sexes::Castes),
                r#"sexes = "castes" and child = "castes" go together, because a caste has both a sex and the rules for its young"#,
            ),
            (
                has_castes && uses_up_parents,
                r#"child = "castes" needs parents = "kept", because a mating gives what is wanted only by chance, and must be tried again"#,
            ),
            (
                has_castes && (self.inheritance != Inheritance::None || self.levels != Levels::None),
                r#"child = "castes" needs inheritance = "none" and levels = "none", because the young of a litter have only what their caste has"#,
            ),
            (
                self.time == Time::Days && !has_castes,
                r#"time = "days" needs child = "castes", because only a caste has ages and a gestation"#,
            ),
            (
                is_drawn && uses_up_parents,
                r#"inheritance = "drawn" needs parents = "kept", because a pair must lay again until an egg has what is wanted"#,
            ),
            (
                is_drawn && self.child == ChildRules::Offer,
                r#"inheritance = "drawn" does not go with child = "offer", because all about an egg is drawn when it is laid, and nothing is picked"#,
            ),
            (
                is_drawn && self.levels == Levels::LevelAndPlus,
                r#"inheritance = "drawn" does not go with levels = "level_and_plus", because plans that count eggs cannot follow a plus"#,
            ),
            (
                is_drawn != self.draws.is_some(),
                r#"inheritance = "drawn" and [mechanics.draws] go together, because that table has the odds"#,
            ),
        ])
    }

    fn faults_in_lists(&self) -> Vec<String> {
        let ranks = &self.ranks;
        let is_repeated =
            |at: usize| ranks[..at].iter().any(|rank| names::fold(rank) == names::fold(&ranks[at]));
        found([
            (
                ranks.len() > MAX_RANKS || (0..ranks.len()).any(|at| !is_name(&ranks[at]) || is_repeated(at)),
                format!("ranks must be at most {MAX_RANKS} different names").as_str(),
            ),
            (!self.words.all().all(|word| is_name(word)), "each of the words must be a name of one line"),
            (
                self.assumptions.len() > MAX_ASSUMPTIONS
                    || !self.assumptions.iter().all(|text| is_sentence(text)),
                &format!(
                    "assumptions must be at most {MAX_ASSUMPTIONS} lines of at most {MAX_SENTENCE_CHARS} characters"
                ),
            ),
        ])
    }
}

fn of_draws(draws: &Draws, birth: &BirthSettings) -> Vec<String> {
    let slots = usize::from(birth.max_skills);
    let has_weight = |weights: &[u16]| weights.iter().any(|&weight| weight > 0);
    let mut copied = draws.stats.iter().flat_map(|draw| &draw.copied);
    found([
        (
            birth.max_skills > MAX_DRAWN_SKILLS,
            format!("max_skills must be at most {MAX_DRAWN_SKILLS} where skills are drawn").as_str(),
        ),
        (
            draws.inherited.len() > slots || !has_weight(&draws.inherited),
            "draws.inherited must have a weight above 0, and no more weights than max_skills",
        ),
        (
            draws.added.len() > slots + 1 || !has_weight(&draws.added),
            "draws.added must have a weight above 0, and at most one more weight than max_skills",
        ),
        (
            draws.stats.len() > MAX_STAT_DRAWS || draws.stats.iter().any(|draw| draw.weight == 0),
            &format!("draws.stats must have at most {MAX_STAT_DRAWS} items, each with a weight above 0"),
        ),
        (
            copied.any(|name| !STAT_NAMES.contains(&name.as_str())),
            &format!("draws.stats can copy only {}", names::list(STAT_NAMES, "and")),
        ),
        (
            !draws.boost.iter().chain(&draws.sex_changer).all(|name| is_name(name)),
            "draws.boost and draws.sex_changer must be names of one line",
        ),
    ])
}

fn of_settings(draft: &Draft) -> Vec<String> {
    let Draft { mechanics, birth, .. } = draft;
    let has_plus_numbers = birth.max_plus > 0 || birth.levels_per_plus > 0 || !birth.plus_bonuses.is_empty();
    let is_tabled = mechanics.child == ChildRules::MeanPower || mechanics.draws.is_some();
    let species = draft.species.iter().filter(|species| !species.retired).count();
    let has_skills = birth.max_skills > 0 || draft.skills.iter().any(|skill| !skill.retired);
    let mut faults = found([
        (
            mechanics.levels != Levels::LevelAndPlus && has_plus_numbers,
            "a game without plus has no max_plus, levels_per_plus or plus_bonuses",
        ),
        (mechanics.levels == Levels::None && birth.max_level > 1, "a game without levels has no max_level"),
        // The first release let a natural game list skills, which nothing uses.
        (
            mechanics.inheritance == Inheritance::None && !mechanics.has_castes() && has_skills,
            r#"a game with inheritance = "none" has no skills"#,
        ),
        (
            draft.guide.is_some()
                && !mechanics.has_castes()
                && mechanics.axes() != Mechanics::default().axes(),
            "a guide needs the mechanics of the synthesis preset, because its battles are counted by sex, level and plus",
        ),
        (
            is_tabled && species > MAX_TABLED_SPECIES,
            &format!("a game with powers or with drawn skills has at most {MAX_TABLED_SPECIES} species"),
        ),
    ]);
    faults.extend(mechanics.faults_in_lists());
    faults.extend(mechanics.draws.iter().flat_map(|draws| of_draws(draws, birth)));
    faults
}

fn of_about(about: Option<&String>) -> Option<String> {
    let is_unfit = about.is_some_and(|about| !is_sentence(about));
    is_unfit.then(|| format!("about must be one line of at most {MAX_SENTENCE_CHARS} characters"))
}

fn of_skill(skill: &SkillDraft, mechanics: &Mechanics) -> Vec<String> {
    let is_learned = skill.level > 1
        || skill.stats.iter().any(Option::is_some)
        || skill.upgrades.is_some()
        || !skill.combines.is_empty();
    let mut faults = found([
        (
            is_learned && matches!(mechanics.inheritance, Inheritance::Chosen | Inheritance::Drawn),
            r#"a level, stats, upgrades and combines need inheritance = "skill_lines""#,
        ),
        (skill.weight > 0 && mechanics.draws.is_none(), r#"a weight needs inheritance = "drawn""#),
    ]);
    faults.extend(of_about(skill.about.as_ref()));
    faults
}

fn of_species(species: &SpeciesDraft, Draft { mechanics, birth, .. }: &Draft) -> Vec<String> {
    let has_powers = mechanics.child == ChildRules::MeanPower;
    let holds_its_skills = matches!(mechanics.inheritance, Inheritance::Chosen | Inheritance::Drawn);
    let mut faults = found([
        (has_powers && species.power.is_none(), r#"a species needs a power where child = "mean_power""#),
        (!has_powers && species.power.is_some(), r#"a power needs child = "mean_power""#),
        (
            mechanics.sexes == Sexes::None && species.female_percent != super::ranges::EVEN_SEXES,
            "a game without sexes has no female_percent",
        ),
        (
            holds_its_skills && species.skills.len() > birth.max_skills.into(),
            "a species has no more skills than max_skills, because a catch holds them all",
        ),
    ]);
    faults.extend(of_about(species.about.as_ref()));
    faults
}

fn of_rule(rule: &RuleDraft, mechanics: &Mechanics) -> Vec<String> {
    let terms = &rule.terms;
    let has_plus = mechanics.levels == Levels::LevelAndPlus;
    let has_offers = mechanics.child == ChildRules::Offer;
    let has_powers = mechanics.child == ChildRules::MeanPower;
    let sides = [&rule.base, &rule.mate];
    let names_family = sides.iter().any(|side| matches!(side, SideDraft::Family(_)));
    let names_grandparents = sides.iter().any(|side| matches!(side, SideDraft::ChildOf(_)));
    let is_ordered_with_plus = has_plus && mechanics.child == ChildRules::OrderedPair;
    let can_ask_for_sex = has_powers && mechanics.sexes == Sexes::Two && mechanics.draws.is_some();
    found([
        (
            rule.min_plus > 0 && (!has_plus || has_powers),
            "min_plus needs a game with plus, and ordered pairs or offers",
        ),
        (
            (rule.link || terms.min_child_plus > 0 || terms.extra_plus > 0) && !is_ordered_with_plus,
            "link, min_child_plus and extra_plus need a game with plus and ordered pairs",
        ),
        (terms.is_offered != has_offers, r#"a rule adds to an offer just where child = "offer""#),
        (
            terms.rank.is_some() && !(has_offers && names_family),
            r#"a rank needs child = "offer", and a side that is a family"#,
        ),
        (names_grandparents && !has_offers, r#"a side that names grandparents needs child = "offer""#),
        (names_family && has_powers, r#"a rule names two species where child = "mean_power""#),
        (
            terms.base_sex.is_some_and(|sex| sex.opposite().is_none() || !can_ask_for_sex),
            r#"base_sex is male or female, and needs two sexes, child = "mean_power" and inheritance = "drawn""#,
        ),
    ])
}

/// Retired records are not checked, because nothing new is bred of them.
pub(super) fn faults(draft: &Draft) -> Vec<Fault> {
    let mechanics = &draft.mechanics;
    let conflicts = mechanics.conflicts(draft.birth.consumes_parents);
    // Mechanics that do not go together would make many of the records look wrong as well.
    if !conflicts.is_empty() {
        return conflicts.into_iter().map(|message| Fault { line: 0, message }).collect();
    }
    let mut faults = Vec::from_iter(of_settings(draft).into_iter().map(|message| Fault { line: 0, message }));
    let mut add = |line: usize, subject: &dyn Fn() -> String, reasons: Vec<String>| {
        faults.extend(
            reasons.into_iter().map(|reason| Fault { line, message: format!("{}: {reason}", subject()) }),
        );
    };
    for skill in draft.skills.iter().filter(|skill| !skill.retired) {
        add(skill.name.line, &|| skill.name.text.clone(), of_skill(skill, mechanics));
    }
    for species in draft.species.iter().filter(|species| !species.retired) {
        add(species.name.line, &|| species.name.text.clone(), of_species(species, draft));
    }
    for rule in &draft.rules {
        add(rule.mate.line(), &|| rule.pair(), of_rule(rule, mechanics));
    }
    faults
}
