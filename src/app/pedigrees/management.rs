//! What a keeper asks about a whole herd: mean kinships, an animal's mates, and pairings for all.

use std::collections::HashMap;

use indexmap::IndexSet;

use super::Pedigrees;
use crate::app::error::Mistakes;
use crate::app::{AnimalRef, Code, Error, Result, StableView, limits, now};
use crate::domain::game::Game;
use crate::domain::ids::{AnimalId, StableId};
use crate::domain::names::{self, quote};
use crate::domain::pedigree::{Ages, Herd, Matchmaker, MateQuery, Mates, Pairings, Pool, rounded};
use crate::domain::stable::{Animal, Born, ParentRole};

/// A part of the living herd, as a user writes it.
#[derive(Debug, Default)]
pub struct PoolQuery {
    pub species: Option<String>,
    /// The first and the last date.
    pub born: [Option<String>; 2],
    /// The least and the most, in years.
    pub ages: [Option<i32>; 2],
}

#[derive(Debug, Default)]
pub struct PairingsQuery {
    /// The sires and the dams, by id or tag. `None` is all of that sex in the pool that can breed.
    pub parents: [Option<Vec<String>>; 2],
    pub pool: Pool,
    pub max_per_sire: Option<i32>,
    pub max_inbreeding: Option<f64>,
}

const PARENT_FIELDS: [&str; 2] = ["sires", "dams"];

impl PoolQuery {
    pub fn checked(&self, game: &Game) -> Result<Pool> {
        let mut mistakes = Mistakes::default();
        let species =
            self.species.as_ref().and_then(|name| mistakes.find("species", &game.book.names.species, name));
        let born = [("bornFrom", &self.born[0]), ("bornTo", &self.born[1])].map(|(field, text)| {
            let date = text.as_ref()?.parse::<Born>();
            date.map_or_else(|reason| mistakes.add(Code::Invalid, field, format!("{field} {reason}")), Some)
        });
        let years = [("minAge", self.ages[0]), ("maxAge", self.ages[1])]
            .map(|(field, age)| mistakes.number(field, age?, 0..=Born::MAX_YEAR));
        let ages = (years != [None; 2]).then(|| Ages { years, today: Born::at(now()) });
        mistakes.finish(Some(Pool { species: species.map(|species| game.species_id(species)), born, ages }))
    }
}

/// The tags that a reference to one of a stable's animals may mean, the likeliest first.
fn possible_tags<'a>(reference: &'a str, view: &StableView) -> impl Iterator<Item = &'a str> + use<'a> {
    let is_own = |stable: &str| {
        stable == view.stable.id.to_string() || names::fold(stable) == names::fold(&view.stable.name)
    };
    let after_stable = reference.split_once('/').filter(|(stable, _)| is_own(stable)).map(|(_, tag)| tag);
    [Some(reference), after_stable, reference.trim().strip_prefix('#')]
        .into_iter()
        .flatten()
        .filter_map(|tag| names::clean(tag).ok())
}

fn check_size([sires, dams]: [usize; 2]) -> Result<()> {
    let most = limits::PAIRS_TO_CHOOSE_FROM;
    let message = || {
        format!(
            "{sires} sires and {dams} dams make more than the limit of {most} pairs; choose fewer of them"
        )
    };
    if sires.saturating_mul(dams) <= most && dams <= limits::PAIRED_ANIMALS {
        Ok(())
    } else if dams > limits::PAIRED_ANIMALS {
        Err(Error::user(
            Code::Limit,
            ["dams"],
            format!("at most {} dams are paired at once, not {dams}", limits::PAIRED_ANIMALS),
        ))
    } else {
        Err(Error::user(Code::Limit, [], message()))
    }
}

impl Pedigrees<'_> {
    /// The pool's members with their mean kinship to it, the least first.
    pub async fn by_mean_kinship(&self, stable: StableId, pool: Pool) -> Result<Vec<(AnimalId, f64)>> {
        self.ask_herd(stable, move |herd| {
            let means = herd.mean_kinships(pool).unwrap_or_default();
            let members = herd.members(pool).into_iter();
            let mut ranked =
                Vec::from_iter(members.map(|member| (herd.lineage.id(member), means[member as usize])));
            ranked.sort_by_key(|&(_, mean)| rounded(mean));
            ranked
        })
        .await
    }

    pub async fn mates(&self, animal: &Animal, query: MateQuery) -> Result<Mates> {
        let mut mistakes = Mistakes::default();
        mistakes.share("maxInbreeding", query.max_inbreeding);
        mistakes.check()?;
        let game = animal.game.clone();
        let id = animal.id;
        self.ask_herd(animal.stable, move |herd| Matchmaker::new(herd, &game).mates(id, query)).await
    }

    /// The positions of the animals that a user has named for a role, each once.
    async fn named_parents(
        &self,
        view: &StableView,
        herd: &Herd,
        side: usize,
        references: &[String],
        mistakes: &mut Mistakes,
    ) -> Result<Vec<u32>> {
        let field = PARENT_FIELDS[side];
        let role = ParentRole::BOTH[side];
        let references = mistakes.at_most(field, references, limits::PAIRED_ANIMALS);
        let tags = Vec::from_iter(references.iter().flat_map(|reference| possible_tags(reference, view)));
        let ids: HashMap<String, AnimalId> =
            self.store().read().await?.ids_tagged(view.stable.id, &tags).await?.into_iter().collect();
        let mut positions = IndexSet::new();
        for reference in references {
            let id = match AnimalRef::from(reference) {
                AnimalRef::Id(id) => Some(id),
                _ => possible_tags(reference, view).find_map(|tag| ids.get(tag).copied()),
            };
            match id.and_then(|id| herd.lineage.position(id)) {
                None => mistakes.note(
                    Code::NotFound,
                    field,
                    format!("the stable has no animal {}", quote(reference)),
                ),
                Some(animal) if Some(herd.kind(animal).sex) == role.sex().opposite() => {
                    mistakes.note(
                        Code::Invalid,
                        field,
                        format!("{} is {}, and cannot be a {role}", quote(reference), herd.kind(animal).sex),
                    );
                }
                Some(animal) => drop(positions.insert(animal)),
            }
        }
        Ok(positions.into_iter().collect())
    }

    pub async fn pairings(&self, view: &StableView, query: &PairingsQuery) -> Result<Pairings> {
        let herd = self.herd(view.stable.id).await?;
        let mut mistakes = Mistakes::default();
        mistakes.share("maxInbreeding", query.max_inbreeding);
        let most_per_sire =
            query.max_per_sire.and_then(|most| mistakes.number("maxPerSire", most, 1..=i32::MAX as usize));
        let mut named = [None, None];
        for (side, references) in query.parents.iter().enumerate() {
            if let Some(references) = references {
                named[side] = Some(self.named_parents(view, &herd, side, references, &mut mistakes).await?);
            }
        }
        mistakes.check()?;
        let game = view.game.clone();
        let PairingsQuery { pool, max_inbreeding, .. } = *query;
        self.compute(limits::LINEAGE_TIME, move |deadline| {
            let matchmaker = Matchmaker::new(&herd, &game);
            let [sires, dams] = [0, 1].map(|side| {
                named[side]
                    .take()
                    .unwrap_or_else(|| matchmaker.breeders_of(pool, ParentRole::BOTH[side].sex()))
            });
            check_size([sires.len(), dams.len()])?;
            let too_long = || {
                Error::user(
                    Code::Limit,
                    [],
                    "the time to work out the pairings ran out; choose fewer animals",
                )
            };
            matchmaker.pairings([&sires, &dams], most_per_sire, max_inbreeding, deadline).ok_or_else(too_long)
        })
        .await?
    }
}
