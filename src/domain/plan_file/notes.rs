//! What a plan file says beyond its formulas: the wanted skills, who passes them on, the edition and the habitats.
//!
//! Each note is a comment, so that any reader of plan files skips it. A faulty one is therefore only a warning.

use std::collections::HashSet;
use std::fmt::Display;

use super::syntax::{self, Place, Severity, Spec, Statement};
use super::{CheckedPlanFile, Identity, Mentioned};
use crate::domain::game::{EditionIx, HabitatIx, Rulebook, Side, SkillIx};
use crate::domain::names::{NameIndex, quote};
use crate::domain::planner::Plan;

const START: &str = "# broodbook ";
/// Far more than a plan has. Later ones are plain comments.
const MAX_NOTES: usize = 5_000;
/// Suggesting a name compares it with all others, so only so many faulty notes are reported.
const MAX_FAULTS: usize = 100;

/// A monster of the file, a skill, and the place of the note that joins them.
pub type SkillNote = (usize, SkillIx, Place);

#[derive(Debug, Default)]
pub struct Notes {
    pub edition: Option<EditionIx>,
    /// `None` is all of them.
    pub habitats: Option<Vec<HabitatIx>>,
    /// The monsters that the plan is for, where it has several.
    pub results: Vec<usize>,
    /// What a result is wanted to know.
    pub wanted: Vec<SkillNote>,
    /// What a result must learn for that, in order.
    pub learned: Vec<SkillNote>,
    /// What a parent must know when it breeds.
    pub passed: Vec<SkillNote>,
}

impl Notes {
    /// Each skill of one monster, once.
    pub fn skills_of(notes: &[SkillNote], monster: usize) -> Vec<SkillIx> {
        let mut seen = HashSet::new();
        notes.iter().filter(|note| note.0 == monster && seen.insert(note.1)).map(|note| note.1).collect()
    }
}

/// `specs` has one for each of the plan's monsters.
pub(super) fn write(book: &Rulebook, plan: &Plan, specs: &[Spec]) -> String {
    let mut text = String::new();
    let mut note = |kind: &str, what: &dyn Display| text += &format!("{START}{kind} {what}\n");
    let about = |monster: usize, what: &str| Statement::Description(specs[monster].clone(), what.into());
    plan.terms.edition.iter().for_each(|&edition| note("edition", &book[edition]));
    match plan.terms.habitats.as_deref() {
        Some([]) => note("catches", &"none"),
        open => open.into_iter().flatten().for_each(|&habitat| note("habitat", &book[habitat])),
    }
    for (wish, (result, curriculum)) in plan.results().enumerate() {
        if !plan.also.is_empty() {
            note("result", &about(result, &(wish + 1).to_string()));
        }
        plan.terms
            .skills
            .get(wish)
            .into_iter()
            .flatten()
            .for_each(|&skill| note("wants", &about(result, &book[skill].name)));
        curriculum.iter().for_each(|&skill| note("learns", &about(result, &book[skill].name)));
    }
    for (position, monster) in plan.monsters.iter().enumerate() {
        monster.lessons.iter().for_each(|lesson| note("passes", &about(position, &book[lesson.skill].name)));
    }
    text
}

fn find<T: Copy>(index: &NameIndex<T>, name: &str) -> Result<T, String> {
    index.find(name).map_err(|unknown| unknown.to_string())
}

fn description(text: &str) -> Result<(Spec, String), String> {
    match syntax::parse(text).0.pop().map(|line| line.statement) {
        Some(Statement::Description(spec, what)) => Ok((spec, what)),
        _ => Err("expected a monster, a colon and a name".into()),
    }
}

impl CheckedPlanFile {
    pub(super) fn read_notes(&mut self, book: &Rulebook, text: &str, mentioned: &mut Mentioned) {
        let notes = text
            .lines()
            .zip(1..)
            .filter_map(|(line, number)| Some((line.trim().strip_prefix(START)?, number)));
        let mut faults = 0;
        for (note, line) in notes.take(MAX_NOTES) {
            let place = Place { line, column: 1 };
            let (kind, rest) = note.split_once(' ').unwrap_or((note, ""));
            if let Err(reason) = self.read_note(book, kind, rest.trim(), place, mentioned) {
                self.report(place, Severity::Warning, format!("this note is skipped: {reason}"));
                faults += 1;
            }
            if faults == MAX_FAULTS {
                break;
            }
        }
    }

    fn read_note(
        &mut self,
        book: &Rulebook,
        kind: &str,
        rest: &str,
        place: Place,
        mentioned: &mut Mentioned,
    ) -> Result<(), String> {
        let names = &book.names;
        let skill_note = || {
            let (spec, skill) = description(rest)?;
            let monster =
                mentioned.get(&Identity::of(book, &spec)).ok_or(format!("{spec} is in no formula"))?;
            Ok::<_, String>((*monster, find(&names.skills, &skill)?, place))
        };
        match kind {
            "edition" => self.notes.edition = Some(find(&names.editions, rest)?),
            "habitat" => {
                let habitat = find(&names.habitats, rest)?;
                let open = self.notes.habitats.get_or_insert_default();
                open.extend(Some(habitat).filter(|habitat| !open.contains(habitat)));
            }
            "catches" if rest == "none" => self.notes.habitats = Some(Vec::new()),
            "wants" => self.notes.wanted.push(skill_note()?),
            "learns" => self.notes.learned.push(skill_note()?),
            "passes" => self.notes.passed.push(skill_note()?),
            "result" => {
                let (spec, _) = description(rest)?;
                let known =
                    names.species.get(&spec.kind).ok_or(format!("{} is no species", quote(&spec.kind)));
                let result = known.map(|_| self.mention(book, spec, place, mentioned))?;
                self.notes.results.extend(Some(result).filter(|result| !self.notes.results.contains(result)));
            }
            // Any other is a comment that happens to begin with the product's name.
            _ => {}
        }
        Ok(())
    }

    /// Warns of a wanted skill that no monster of the file can bring. One that has a name is the player's own, and
    /// may know anything.
    pub(super) fn check_wanted_skills(&mut self, book: &Rulebook) {
        let mut lines = HashSet::new();
        for monster in &self.monsters {
            match monster.kind.filter(|_| monster.name.is_none()) {
                Some(Side::Species(species)) => {
                    lines.extend(book[species].skills.iter().map(|&skill| book[skill].first_of_line))
                }
                _ => return,
            }
        }
        // A combined skill is there once all its ingredients are, and may be an ingredient in turn.
        let is_new = |lines: &HashSet<SkillIx>, skill: SkillIx| {
            let ingredients = &book[skill].combines;
            !ingredients.is_empty()
                && !lines.contains(&skill)
                && ingredients.iter().all(|&part| lines.contains(&book[part].first_of_line))
        };
        while !self.notes.wanted.is_empty()
            && let combined @ [_, ..] =
                &Vec::from_iter(book.current_skills().filter(|&skill| is_new(&lines, skill)))[..]
        {
            lines.extend(combined);
        }
        for (_, skill, place) in self.notes.wanted.clone() {
            if !lines.contains(&book[skill].first_of_line) {
                self.report(
                    place,
                    Severity::Warning,
                    format!("no species in this plan brings {}", book[skill].name),
                );
            }
        }
    }
}
