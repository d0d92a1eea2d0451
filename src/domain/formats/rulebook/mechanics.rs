//! Reads and writes a rulebook's `kind` and `[mechanics]`.

use std::fmt::{self, Write};

use toml_writer::ToTomlValue;

use super::fields::Table;
use super::section;
use crate::domain::game::ranges::MAX_LIST;
use crate::domain::game::{
    BirthSettings, ChildRules, Inheritance, Levels, Mechanics, Preset, Rulebook, Sexes, Time, is_default,
};
use crate::domain::stable::life::named;

named!(
    /// What becomes of a birth's parents.
    ParentFate { UsedUp = "used_up", Kept = "kept" }
);

#[derive(Default)]
pub struct Stated {
    pub mechanics: Mechanics,
    /// `None` leaves it to `[birth]`.
    pub uses_up_parents: Option<bool>,
    /// Whether the mechanics have a fault, so that the rest of the file cannot be read by them.
    pub is_faulty: bool,
}

/// A mechanic that is not stated is as the preset that `kind` names has it.
pub fn read(root: Table<'_>) -> Stated {
    let preset = root.get("kind").and_then(|field| field.one_of(&Preset::ALL, Preset::as_str));
    let usual = Mechanics::from(preset.unwrap_or(Preset::Synthesis));
    let Some(field) = root.get("mechanics") else { return Stated { mechanics: usual, ..Stated::default() } };
    let earlier_faults = root.fault_count();
    let keys = [
        "sexes",
        "parents",
        "child",
        "inheritance",
        "levels",
        "time",
        "ranks",
        "assumptions",
        "words",
        "draws",
    ];
    let table = field.table(&keys);
    let get = |key: &'static str| table?.get(key);
    let texts = |key: &'static str| {
        get(key).into_iter().flat_map(|field| field.names(MAX_LIST)).map(|name| name.text).collect()
    };
    let mechanics = Mechanics {
        sexes: get("sexes").and_then(|field| field.one_of(&Sexes::ALL, Sexes::as_str)).unwrap_or(usual.sexes),
        child: get("child")
            .and_then(|field| field.one_of(&ChildRules::ALL, ChildRules::as_str))
            .unwrap_or(usual.child),
        inheritance: get("inheritance")
            .and_then(|field| field.one_of(&Inheritance::ALL, Inheritance::as_str))
            .unwrap_or(usual.inheritance),
        levels: get("levels")
            .and_then(|field| field.one_of(&Levels::ALL, Levels::as_str))
            .unwrap_or(usual.levels),
        time: get("time").and_then(|field| field.one_of(&Time::ALL, Time::as_str)).unwrap_or(usual.time),
        ranks: texts("ranks"),
        assumptions: texts("assumptions"),
        words: get("words").and_then(|field| field.typed(None)).unwrap_or_default(),
        draws: get("draws").and_then(|field| field.typed(None)),
    };
    let fate = get("parents").and_then(|field| field.one_of(&ParentFate::ALL, ParentFate::as_str));
    let uses_up_parents = fate.map(|fate| fate == ParentFate::UsedUp);
    if root.fault_count() == earlier_faults {
        let uses_up_parents = uses_up_parents.unwrap_or(BirthSettings::usual(&mechanics).consumes_parents);
        mechanics.conflicts(uses_up_parents).into_iter().for_each(|reason| _ = field.refuse::<()>(reason));
    }
    Stated { mechanics, uses_up_parents, is_faulty: root.fault_count() > earlier_faults }
}

/// For a game whose mechanics are no preset.
pub fn write(out: &mut impl Write, book: &Rulebook) -> fmt::Result {
    let mechanics = &book.mechanics;
    let fate = if book.uses_up_parents() { ParentFate::UsedUp } else { ParentFate::Kept };
    writeln!(out, "\n[mechanics]")?;
    for (key, value) in [("parents", fate.as_str())].into_iter().chain(mechanics.axes()) {
        writeln!(out, "{key} = \"{value}\"")?;
    }
    if !mechanics.ranks.is_empty() {
        writeln!(out, "ranks = {}", mechanics.ranks.to_toml_value())?;
    }
    if !mechanics.assumptions.is_empty() {
        writeln!(out, "assumptions = [")?;
        mechanics.assumptions.iter().try_for_each(|line| writeln!(out, "  {},", line.to_toml_value()))?;
        writeln!(out, "]")?;
    }
    if !is_default(&mechanics.words) {
        section::write(out, "mechanics.words", &mechanics.words)?;
    }
    mechanics.draws.iter().try_for_each(|draws| section::write(out, "mechanics.draws", draws))
}
