//! The courtship of a pair, and one encounter of it.

use super::days::with_those_named;
use super::natural::{Reasons, of_age_and_kin};
use super::{Births, random_seed};
use crate::app::animals::life_input::check_has_castes;
use crate::app::error::Mistakes;
use crate::app::stables::write::{Attempt, first_answer_is_gone};
use crate::app::{Code, Error, Result, StableView, births};
use crate::domain::breeding::courtship::{Courtship, Encounter, Staging};
use crate::domain::simulation::World;
use crate::domain::stable::{Animal, Brood, Status};
use crate::store::Reader;

#[derive(Debug, Clone, Copy)]
pub struct EncounterOrder {
    pub seed: Option<i32>,
    pub staging: Staging,
}

pub struct Encountered {
    pub seed: i32,
    pub pair: [Animal; 2],
    /// The courtship as it was before, and what happened in it. It is `None` if the request was a repeat.
    pub course: Option<(Courtship, Encounter)>,
    /// The broods that the encounter started.
    pub broods: Vec<Brood>,
}

/// Sets up a simulation that holds just this pair, and gives the reasons why they cannot court, if any.
async fn meeting(
    db: &mut Reader,
    stable: &StableView,
    pair: [&Animal; 2],
    seed: i32,
) -> Result<(World, Reasons)> {
    let broods = db.broods_under_way(stable.stable.id, Some(&pair.map(|animal| animal.id))).await?;
    let animals = with_those_named(db, stable, pair.map(Animal::clone).into(), &broods).await?;
    let mut reasons = births::obstacles_to_courtship(&stable.game.book, pair);
    reasons.extend(of_age_and_kin(db, stable, &pair).await?);
    for (field, own, other) in [("base", pair[0], pair[1]), ("mate", pair[1], pair[0])] {
        let is_rival = |candidate: &&Animal| {
            own.life.partner == Some(candidate.id)
                && candidate.life.partner == Some(own.id)
                && candidate.id != other.id
        };
        let rival = animals.iter().filter(|animal| animal.status == Status::Active).find(is_rival);
        reasons.extend(rival.map(|partner| (field, format!("{own} is paired with {partner}"))));
        if !own.life.accepts(other.traits.sex) {
            reasons.push((field, format!("{own} has no interest in a {}", other.traits.sex)));
        }
    }
    let population = db.population(stable.stable.id).await?;
    Ok((World::new(stable.stable.clone(), stable.game.clone(), seed, animals, broods, population), reasons))
}

impl Births<'_> {
    /// The courtship of two animals, or why they have none.
    pub async fn courtship(
        &self,
        [a, b]: [&Animal; 2],
    ) -> Result<std::result::Result<Courtship, Vec<String>>> {
        let stable = self.stables().existing(a.stable.into()).await?;
        check_has_castes(&stable, "a")?;
        let Some((a, b)) =
            a.seen_in(&stable.game).zip(b.seen_in(&stable.game)).filter(|_| a.stable == b.stable)
        else {
            return Ok(Err(Vec::from_iter(births::apart([a, b]))));
        };
        let (world, reasons) = meeting(&mut self.store().snapshot().await?, &stable, [&a, &b], 0).await?;
        let courtship = world.courtship([a.id, b.id]).filter(|_| reasons.is_empty());
        Ok(courtship.ok_or_else(|| reasons.into_iter().map(|(_, reason)| reason).collect()))
    }

    /// Runs one encounter today, which may start a pregnancy. If both animals can speak, it makes them
    /// partners.
    pub async fn run_encounter(
        &self,
        [a, b]: [&str; 2],
        order: EncounterOrder,
        key: Option<&str>,
    ) -> Result<Encountered> {
        let (mut write, a) = self.animals().begin_with(a.into(), "a").await?;
        let view = write.view();
        let b = self.animals().existing(b.into(), "b").await?;
        check_has_castes(&view, "a")?;
        if let Some(reason) = births::apart([&a, &b]) {
            return Err(Error::user(Code::CannotBreed, ["b"], reason));
        }
        let b = write.animal(b.id, "b").await?;
        let Staging { activity, witnessed, interrupted } = order.staging;
        let attempt =
            Attempt::new(key, &("encounterRun", a.id, b.id, order.seed, activity, witnessed, interrupted))?;
        let seed = order.seed.unwrap_or_else(random_seed);
        if let Some(ids) = write.earlier_answer(attempt.as_ref()).await? {
            let broods = Some(write.db.broods(view.stable.account, &ids).await?)
                .filter(|found| found.len() == ids.len());
            return Ok(Encountered {
                seed,
                pair: [a, b],
                course: None,
                broods: broods.ok_or_else(first_answer_is_gone)?,
            });
        }

        let (mut world, reasons) = meeting(&mut write.db, &view, [&a, &b], seed).await?;
        let mut mistakes = Mistakes::default();
        reasons.into_iter().for_each(|(field, reason)| {
            mistakes.note(Code::CannotBreed, if field == "base" { "a" } else { "b" }, reason)
        });
        if witnessed == Some(true) && (a.life.private_room || b.life.private_room) {
            mistakes.note(Code::Invalid, "witnessed", "a pair that has a private room is never witnessed");
        }
        let courtship = mistakes.finish(world.courtship([a.id, b.id]))?;
        let encounter = world.stage([a.id, b.id], order.staging).ok_or_else(|| match activity {
            Some(activity) => Error::user(
                Code::CannotBreed,
                ["activity"],
                format!("{} is not available to this pair now", activity.as_str()),
            ),
            None => Error::user(
                Code::CannotBreed,
                [],
                "the pair is inclined to no activity that is available to it now",
            ),
        })?;
        let history = world.into_history();
        let broods = history.broods.clone();
        write.save_history(history).await?;
        let pair = [write.animal(a.id, "a").await?, write.animal(b.id, "b").await?];
        write.commit_answer(attempt.as_ref(), &Vec::from_iter(broods.iter().map(|brood| brood.id))).await?;
        Ok(Encountered { seed, pair, course: Some((courtship, encounter)), broods })
    }
}
