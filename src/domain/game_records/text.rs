//! A record as JSON, which is how history keeps it and sync sends it.
//!
//! A field that is added must be left out while it has its default. An older release then reads all
//! that it can hold, and refuses the rest instead of dropping it.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Entry, Settings};
use crate::domain::game::draft::{
    FamilyDraft, Name, RuleDraft, SideDraft, SkillDraft, SpeciesDraft, Terms, parse_place, place_text,
};
use crate::domain::game::guide::GuideFacts;
use crate::domain::game::{BirthSettings, BodyPart, Caste, Mechanics, Notes, Power, Preset, is_default};
use crate::domain::stable::Stats;

/// How a record spells a [`Preset`].
#[derive(Serialize, Deserialize)]
#[serde(remote = "Preset")]
enum WrittenPreset {
    Synthesis,
    Natural,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase", rename_all_fields = "camelCase", deny_unknown_fields)]
enum Written {
    Settings {
        name: String,
        about: Option<String>,
        #[serde(with = "WrittenPreset")]
        breeding: Preset,
        own_species: bool,
        birth: BirthSettings,
        /// `None` is the preset that `breeding` names.
        #[serde(default, skip_serializing_if = "is_default")]
        mechanics: Option<Box<Mechanics>>,
    },
    Edition {
        name: String,
    },
    Habitat {
        name: String,
    },
    Family {
        name: String,
        alias: Option<String>,
    },
    Skill {
        name: String,
        level: u8,
        stats: Stats,
        upgrades: Option<String>,
        combines: Vec<String>,
        #[serde(default, skip_serializing_if = "is_default")]
        weight: u16,
        #[serde(default, skip_serializing_if = "is_default")]
        about: Option<String>,
    },
    Species {
        name: String,
        family: String,
        female_percent: u8,
        max_level: u8,
        skills: Vec<String>,
        found_in: Vec<String>,
        #[serde(default, skip_serializing_if = "Notes::is_empty")]
        notes: Notes,
        /// Each with the position of its body.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        castes: Vec<(Caste, usize)>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        bodies: Vec<Vec<BodyPart>>,
        #[serde(default, skip_serializing_if = "is_default")]
        rank: Option<String>,
        #[serde(default, skip_serializing_if = "is_default")]
        power: Option<Power>,
        #[serde(default, skip_serializing_if = "is_default")]
        about: Option<String>,
    },
    Rule {
        base: String,
        mate: String,
        min_plus: u8,
        link: bool,
        offspring: String,
        #[serde(default, skip_serializing_if = "is_default")]
        terms: Terms,
    },
    Guide {
        facts: Box<GuideFacts>,
    },
}

fn texts(names: Vec<Name>) -> Vec<String> {
    names.into_iter().map(|name| name.text).collect()
}

fn names(texts: Vec<String>) -> Vec<Name> {
    texts.into_iter().map(Name::from).collect()
}

impl From<Entry> for Written {
    fn from(entry: Entry) -> Self {
        match entry {
            Entry::Settings(Settings { name, about, mechanics, own_species, birth }) => {
                let breeding = mechanics.nearest_preset();
                let mechanics = mechanics.unless_preset().is_some().then_some(mechanics);
                Self::Settings { name, about, breeding, own_species, birth, mechanics }
            }
            Entry::Edition(name) => Self::Edition { name: name.text },
            Entry::Habitat(name) => Self::Habitat { name: name.text },
            Entry::Family(family) => {
                Self::Family { name: family.name.text, alias: family.alias.map(|name| name.text) }
            }
            Entry::Skill(SkillDraft { name, level, stats, upgrades, combines, weight, about, .. }) => {
                Self::Skill {
                    name: name.text,
                    level,
                    stats,
                    upgrades: upgrades.map(|name| name.text),
                    combines: texts(combines),
                    weight,
                    about,
                }
            }
            Entry::Species(species) => {
                let mut bodies: Vec<Vec<BodyPart>> = Vec::new();
                let with_body = |caste: Caste| {
                    let position =
                        bodies.iter().position(|body| *body == *caste.body).unwrap_or(bodies.len());
                    bodies.extend((position == bodies.len()).then(|| caste.body.to_vec()));
                    (caste, position)
                };
                Self::Species {
                    name: species.name.text,
                    family: species.family.text,
                    female_percent: species.female_percent,
                    max_level: species.max_level,
                    skills: texts(species.skills),
                    found_in: species.found_in.iter().map(place_text).collect(),
                    notes: species.notes,
                    castes: species.castes.into_iter().map(with_body).collect(),
                    bodies,
                    rank: species.rank,
                    power: species.power,
                    about: species.about,
                }
            }
            Entry::Rule(RuleDraft { base, mate, min_plus, link, terms, offspring }) => Self::Rule {
                base: base.to_string(),
                mate: mate.to_string(),
                min_plus,
                link,
                offspring: offspring.text,
                terms,
            },
            Entry::Guide(facts) => Self::Guide { facts: Box::new(Arc::unwrap_or_clone(facts)) },
        }
    }
}

impl TryFrom<Written> for Entry {
    type Error = &'static str;

    fn try_from(written: Written) -> Result<Self, Self::Error> {
        Ok(match written {
            Written::Settings { name, about, breeding, own_species, birth, mechanics } => {
                let mechanics = mechanics.unwrap_or_else(|| Box::new(breeding.into()));
                Self::Settings(Settings { name, about, mechanics, own_species, birth })
            }
            Written::Edition { name } => Self::Edition(name.into()),
            Written::Habitat { name } => Self::Habitat(name.into()),
            Written::Family { name, alias } => {
                Self::Family(FamilyDraft { name: name.into(), alias: alias.map(Name::from), retired: false })
            }
            Written::Skill { name, level, stats, upgrades, combines, weight, about } => {
                let upgrades = upgrades.map(Name::from);
                let combines = names(combines);
                Self::Skill(SkillDraft {
                    name: name.into(),
                    level,
                    stats,
                    upgrades,
                    combines,
                    weight,
                    about,
                    retired: false,
                })
            }
            Written::Species {
                name,
                family,
                female_percent,
                max_level,
                skills,
                found_in,
                notes,
                castes,
                bodies,
                rank,
                power,
                about,
            } => {
                let bodies: Vec<_> = bodies.into_iter().map(Arc::new).collect();
                let with_body =
                    |(caste, body): (Caste, usize)| Some(Caste { body: bodies.get(body)?.clone(), ..caste });
                Self::Species(SpeciesDraft {
                    name: name.into(),
                    family: family.into(),
                    female_percent,
                    max_level,
                    skills: names(skills),
                    found_in: names(found_in).into_iter().map(parse_place).collect(),
                    notes,
                    castes: castes
                        .into_iter()
                        .map(with_body)
                        .collect::<Option<_>>()
                        .ok_or("a caste has no body")?,
                    rank,
                    power,
                    about,
                    retired: false,
                })
            }
            Written::Rule { base, mate, min_plus, link, offspring, terms } => {
                let [base, mate] = [base, mate].map(|side| SideDraft::parse(side.into()));
                Self::Rule(RuleDraft { base, mate, min_plus, link, terms, offspring: offspring.into() })
            }
            Written::Guide { facts } => Self::Guide(facts.into()),
        })
    }
}

impl Serialize for Entry {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Written::from(self.clone()).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Entry {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Written::deserialize(deserializer)?.try_into().map_err(serde::de::Error::custom)
    }
}
