//! Makes a species of a creature's tokens.

use indexmap::IndexSet;

use super::body::Bodies;
use super::castes::{CasteTokens, deal, sex_of};
use super::expand::Creature;
use super::lexer::{Reader, Refusal, Token, number};
use super::misspellings::Misspellings;
use super::objects::Objects;
use super::reproduction::{Ids, Reproduction};
use crate::domain::game::draft::{Name, SpeciesDraft};
use crate::domain::game::ranges::MAX_LIST;
use crate::domain::game::{Caste, NAME_FLAG};
use crate::domain::names::{self, fold};
use crate::domain::stable::{Activity, Facet, Sex};

const ONLY_MODERN: [&str; 7] = [
    "CASTE",
    "CASTE_NAME",
    "CREATURE_TILE",
    "BODY_SIZE",
    "BODY_DETAIL_PLAN",
    "USE_MATERIAL_TEMPLATE",
    "GAIT",
];
const ONLY_40D: [&str; 4] = ["TILE", "SIZE", "STANDARD_FLESH", "GENPOWER"];
/// What reading one token of a caste costs, beside comparing one.
const WORK_PER_TOKEN: usize = 20;

/// By the majority, so that one creature of a mod does not change the sexes of all the others.
pub fn is_modern(creatures: &[Creature]) -> bool {
    let count = |names: &[&str]| {
        creatures
            .iter()
            .filter(|creature| creature.tokens.iter().any(|token| names.contains(&token.name())))
            .count()
    };
    count(&ONLY_MODERN) > count(&ONLY_40D)
}

pub struct Builder<'a> {
    bodies: Bodies<'a>,
    ids: Ids<'a>,
    biomes: IndexSet<String>,
    misspellings: Misspellings,
    is_modern: bool,
}

/// Gives `false` for a token that is not about courtship.
fn read_temperament(caste: &mut Caste, token: &Token, reader: &mut Reader<'_>) -> bool {
    let temperament = &mut caste.temperament;
    let first = token.argument(0);
    let is_sound = match token.name() {
        "PERSONALITY" => Facet::parse(first).is_none_or(|facet| {
            let [least, median, most] = [1, 2, 3].map(|at| i8::try_from(number(token.argument(at))?).ok());
            let spread = least.zip(median).zip(most).map(|((least, median), most)| [least, median, most]);
            spread
                .filter(|&spread| facet.allows(spread))
                .map(|spread| temperament.facets.insert(facet, spread))
                .is_some()
        }),
        "ORIENTATION" => {
            let sex = Sex::parse(&first.to_lowercase()).filter(|sex| sex.opposite().is_some());
            let weights = reader.counts(token, 1).filter(|&weights| weights != [0; 3]);
            sex.zip(weights).map(|(sex, weights)| temperament.orientation.insert(sex, weights)).is_some()
        }
        "CONCEPTION_ODDS" => {
            let percent = number(first)
                .and_then(|percent| u8::try_from(percent).ok())
                .filter(|&percent| percent <= 100);
            temperament.conception_percent = percent.or(temperament.conception_percent);
            percent.is_some()
        }
        "COURTSHIP_DURATION" => {
            let activities: Vec<_> = Activity::ALL
                .into_iter()
                .filter(|activity| first == "ALL" || first == activity.as_str())
                .collect();
            if let Some([duration]) = reader.counts(token, 1) {
                temperament.durations.extend(activities.iter().map(|&activity| (activity, duration)));
            }
            !activities.is_empty()
        }
        _ => return false,
    };
    if !is_sound {
        reader.warn("courtship tokens with values out of range, ignored", token);
    }
    true
}

/// The singular of its last `NAME`.
fn common_name(creature: &Creature) -> Option<&str> {
    names::clean(creature.tokens.iter().rfind(|token| token.name() == "NAME")?.argument(0)).ok()
}

impl<'a> Builder<'a> {
    pub fn new(objects: &'a Objects, creatures: &'a [Creature], is_modern: bool) -> Self {
        let ids = creatures
            .iter()
            .map(|creature| creature.head.argument(0).trim())
            .map(|id| (fold(id), id))
            .collect();
        Self {
            bodies: Bodies::new(objects),
            ids,
            biomes: IndexSet::new(),
            misspellings: Misspellings::default(),
            is_modern,
        }
    }

    fn caste(
        &mut self,
        id: &str,
        dealt: &CasteTokens<'_>,
        reader: &mut Reader<'_>,
    ) -> Result<Caste, Refusal> {
        let sex = dealt.tokens.iter().rev().find_map(|token| sex_of(token)).unwrap_or(dealt.usual_sex);
        let mut caste = Caste { body: self.bodies.of(&dealt.tokens, reader)?, ..Caste::new(dealt.name, sex) };
        let mut reproduction = Reproduction::new(&self.ids);
        let mut flags = IndexSet::new();
        for token in &dealt.tokens {
            reader.spend(WORK_PER_TOKEN + token.text.len() / 4, token)?;
            let ages = &mut caste.ages;
            match token.name() {
                "POP_RATIO" => caste.weight = reader.counts(token, 0).map_or(caste.weight, |[it]| it),
                "BABY" => ages.baby = reader.counts(token, 0).map_or(ages.baby, |[it]| it),
                "CHILD" => ages.child = reader.counts(token, 0).map_or(ages.child, |[it]| it),
                "MAXAGE" if token.argument(0) == "NONE" => ages.lifespan = None,
                "MAXAGE" => ages.lifespan = reader.range(token).or(ages.lifespan),
                "CAN_SPEAK" | "INTELLIGENT" => caste.speaks = true,
                "INNATESKILL" | "NATURAL_SKILL" => {
                    let skill = names::clean(token.argument(0)).ok().zip(reader.counts(token, 1));
                    caste.skills.extend(skill.map(|(skill, [level])| (skill.into(), level)));
                }
                _ if sex_of(token).is_some() || read_temperament(&mut caste, token, reader) => {}
                _ if reproduction.read(&mut caste, token, reader)? => {}
                flag if token.is_flag() => drop(flags.insert(flag)),
                _ => {}
            }
        }
        caste.flags = flags.into_iter().map(String::from).collect();
        reproduction.finish(&mut caste, id, reader);
        Ok(caste)
    }

    pub fn species(
        &mut self,
        creature: &Creature,
        family: Name,
        reader: &mut Reader<'_>,
    ) -> Result<SpeciesDraft, Refusal> {
        let id = creature.head.argument(0).trim();
        let castes = deal(creature, self.is_modern, reader)?;
        let mut castes: Vec<Caste> =
            castes.iter().map(|dealt| self.caste(id, dealt, reader)).collect::<Result<_, _>>()?;
        if castes.iter().all(|caste| caste.weight == 0) {
            reader.warn("creatures whose every POP_RATIO is 0, read as 1", &creature.head);
            castes.iter_mut().for_each(|caste| caste.weight = 1);
        }
        creature.tokens.iter().for_each(|token| self.misspellings.check(token, reader));
        if let Some((name, first)) =
            common_name(creature).filter(|name| fold(name) != fold(id)).zip(castes.first_mut())
        {
            first.flags.push(format!("{NAME_FLAG}{name}"));
        }
        let mut biomes = IndexSet::new();
        for token in creature.tokens.iter().filter(|token| token.name() == "BIOME") {
            let biome = token.argument(0).trim();
            let is_word = names::clean(biome).is_ok()
                && biome.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_');
            if is_word && (self.biomes.len() < MAX_LIST || self.biomes.contains(biome)) {
                self.biomes.insert(biome.into());
                biomes.insert(biome);
            }
        }
        Ok(SpeciesDraft {
            rank: None,
            power: None,
            about: None,
            name: id.into(),
            family,
            female_percent: 50,
            max_level: 1,
            skills: Vec::new(),
            found_in: biomes.into_iter().map(|biome| (biome.into(), None)).collect(),
            notes: Default::default(),
            castes,
            retired: false,
        })
    }
}
