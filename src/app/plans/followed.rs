//! A saved plan with its record, and how births get onto that record.

use std::collections::{HashMap, HashSet};

use crate::app::animals::parent_species::note_parent_species;
use crate::app::stables::write::StableWrite;
use crate::app::{PlanQuery, Result, StableView};
use crate::domain::breeding::Bred;
use crate::domain::formats::saved_plan;
use crate::domain::game::Game;
use crate::domain::ids::{AccountId, AnimalId, BirthId, SavedPlanId};
use crate::domain::planner::{Plan, Record, Witness};
use crate::domain::stable::{Animal, Birth, Status};
use crate::store::{self, Reader, StoredAnimal, StoredPlan};

#[derive(Clone)]
pub(super) struct Followed {
    pub stored: StoredPlan,
    pub plan: Plan,
    pub record: Record,
}

pub(super) fn unreadable(id: SavedPlanId) -> store::Error {
    store::Error::Corrupt(format!("saved plan {id}"))
}

/// Reads animals and births of one stable, as one account sees them.
pub(super) struct StableReader<'a> {
    pub db: &'a mut Reader,
    pub account: AccountId,
    pub view: &'a StableView,
}

impl StableReader<'_> {
    pub async fn animals(&mut self, ids: &[AnimalId]) -> Result<Vec<Animal>> {
        let stored = self.db.animals(self.account, ids).await?;
        // The ids in a mirror's plans are a peer's word, and might be those of another stable.
        let animals = stored.into_iter().filter(|animal| animal.game.id == self.view.game.id).collect();
        let mut animals = StoredAnimal::into_animals(animals, &self.view.game)?;
        animals.retain(|animal| animal.stable == self.view.stable.id);
        note_parent_species(self.db, animals.iter_mut().collect()).await?;
        Ok(animals)
    }

    pub async fn animals_by_id(&mut self, ids: &[AnimalId]) -> Result<HashMap<AnimalId, Animal>> {
        Ok(self.animals(ids).await?.into_iter().map(|animal| (animal.id, animal)).collect())
    }

    /// Leaves out the births whose child has been removed.
    pub async fn with_animals(&mut self, births: Vec<Birth>) -> Result<Vec<Bred>> {
        let parents = self.animals_by_id(&Vec::from_iter(births.iter().flat_map(Birth::parents))).await?;
        let ids = Vec::from_iter(births.iter().map(|birth| birth.id));
        let children =
            StoredAnimal::into_animals(self.db.offspring(self.account, &ids).await?, &self.view.game)?;
        let mut children: HashMap<BirthId, Animal> =
            children.into_iter().filter_map(|child| Some((child.birth?, child))).collect();
        let with_animals = |birth: Birth| {
            let parents = [parents.get(&birth.base)?.clone(), parents.get(&birth.mate?)?.clone()];
            Some(Bred { child: children.remove(&birth.id)?, parents, birth })
        };
        Ok(births.into_iter().filter_map(with_animals).collect())
    }

    /// Every plan of the stable as it is stored, oldest first.
    pub async fn plans(&mut self) -> Result<Vec<Followed>> {
        let stored = self.db.saved_plans(self.view.stable.id).await?;
        stored.into_iter().map(|stored| Followed::parse(&self.view.game, stored)).collect()
    }

    /// Takes the births that were undone off a record, and counts those that were recorded without regard to
    /// saved plans, as the first release recorded all of them. The parents of births that are about to be
    /// credited are `just_bred`, and count as still at hand.
    pub async fn bring_up_to_date(
        &mut self,
        followed: &mut Followed,
        just_bred: &HashSet<AnimalId>,
    ) -> Result<()> {
        let Followed { stored, plan, record } = followed;
        // A plan that counts eggs goes by the animals that are there, and keeps no record.
        if plan.hatching.is_some() {
            return Ok(());
        }
        let recorded = Vec::from_iter(record.steps.values().map(|done| done.birth));
        let existing = self.db.births(self.account, &recorded).await?;
        let existing: HashSet<BirthId> = existing.iter().map(|birth| birth.id).collect();
        record.steps.retain(|_, done| existing.contains(&done.birth));

        let since = stored.planned_revision.max(record.revision);
        let births = self.db.unweighed_births_since(&self.view.stable, since).await?;
        let mut births = self.with_animals(births).await?;
        for bred in births.iter_mut().filter(|bred| just_bred.contains(&bred.child.id)) {
            bred.child.status = Status::Active;
        }
        record.catch_up(plan, &births, &HashSet::new());
        Ok(())
    }
}

impl Followed {
    pub fn parse(game: &Game, stored: StoredPlan) -> Result<Self> {
        let read = saved_plan::read_with_record(game, &stored.plan);
        let (plan, record) = read.ok_or_else(|| unreadable(stored.id))?;
        Ok(Self { stored, plan, record })
    }

    pub fn query(&self) -> Result<PlanQuery> {
        Ok(serde_json::from_str(&self.stored.query).map_err(|_| unreadable(self.stored.id))?)
    }

    /// The owned animals of the plan, and those on its record.
    pub fn named_animals(&self) -> impl Iterator<Item = AnimalId> {
        self.plan.monsters.iter().filter_map(|monster| monster.animal()).chain(self.record.animals())
    }
}

impl StableWrite {
    pub(super) fn reader<'a>(&'a mut self, view: &'a StableView) -> StableReader<'a> {
        StableReader { account: self.stable.account, db: &mut self.db, view }
    }

    /// Saves a plan's row with this record in it.
    pub(super) async fn save_with_record(&mut self, stored: &StoredPlan, record: &Record) -> Result<()> {
        let revision = self.stable.revision;
        let plan = match *record == Record::default() {
            true => Some(stored.plan.clone()),
            false => saved_plan::with_record(&stored.plan, Record { revision, ..record.clone() }),
        };
        let plan = plan.ok_or_else(|| unreadable(stored.id))?;
        Ok(self.db.save_plan(&StoredPlan { plan, revision, ..stored.clone() }).await?)
    }

    /// Puts births that have just been saved on the records of the plans whose steps they do. `ticked` is the
    /// plan that they were made for, which has them on record already.
    ///
    /// A birth counts for every plan whose animals it uses. One that uses none counts for one plan at most, so
    /// that two plans do not come to depend on the same child.
    pub(in crate::app) async fn credit_births(
        &mut self,
        births: &[Bred],
        ticked: Option<SavedPlanId>,
        witness: Witness,
    ) -> Result<()> {
        if self.game.book.counts_eggs() {
            return Ok(());
        }
        let view = self.view();
        let mut reader = self.reader(&view);
        let species: HashSet<_> = births.iter().map(|bred| bred.child.traits.species).collect();
        let mut plans = reader.plans().await?;
        plans.retain(|Followed { stored, plan, .. }| {
            let mut offspring = plan.steps.iter().map(|step| plan.monsters[step.offspring].species);
            Some(stored.id) != ticked && offspring.any(|offspring| species.contains(&offspring))
        });
        let parents: HashSet<AnimalId> = births.iter().flat_map(|bred| bred.birth.parents()).collect();
        for followed in &mut plans {
            reader.bring_up_to_date(followed, &parents).await?;
            let children = Vec::from_iter(followed.record.steps.values().map(|done| done.child));
            let children = reader.animals_by_id(&children).await?;
            let status_before = |id| match parents.contains(&id) {
                true => Some(Status::Active),
                false => children.get(&id).map(|child| child.status),
            };
            followed.record.reopen_lost(&followed.plan, status_before);
        }

        let mut credited = HashSet::new();
        for bred in births {
            let fits = Vec::from_iter(
                plans.iter().map(|followed| followed.record.fit(&followed.plan, bred, witness)),
            );
            let mut is_taken = ticked.is_some() || fits.iter().flatten().any(|fit| fit.uses_planned_animal);
            for (followed, fit) in plans.iter_mut().zip(fits) {
                if let Some(fit) = fit.filter(|fit| fit.uses_planned_animal || !is_taken) {
                    followed.record.credit(fit);
                    credited.insert(followed.stored.id);
                    is_taken = true;
                }
            }
        }
        for followed in plans.iter().filter(|followed| credited.contains(&followed.stored.id)) {
            self.save_with_record(&followed.stored, &followed.record).await?;
        }
        Ok(())
    }
}
