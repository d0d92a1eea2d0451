//! Plans that are kept in a stable, and how far each has got.

use std::sync::Arc;

use uuid::Uuid;

use super::error::Mistakes;
use super::stables::parse_id;
use super::write::StableWrite;
use super::{Code, Error, GamePlan, PlanQuery, Planned, Result, Session, StableView, births, limits};
use crate::breeding::{Pair, outcome};
use crate::formats::saved_plan;
use crate::model::names::quote;
use crate::model::{Animal, Birth, Removable, Status};
use crate::planner::{Plan, Progress, Source};
use crate::store::{self, Db, StoredAnimal, StoredPlan};

pub struct SavedPlan {
    pub id: Uuid,
    pub name: String,
    pub stable: StableView,
    pub plan: Arc<GamePlan>,
    pub progress: Progress,
}

fn query_of(stored: &StoredPlan) -> Result<PlanQuery> {
    Ok(serde_json::from_str(&stored.query)
        .map_err(|_| store::Error::Corrupt(format!("saved plan {}", stored.id)))?)
}

impl SavedPlan {
    pub(super) async fn read(
        db: &mut Db,
        reader: Uuid,
        stable: &StableView,
        stored: StoredPlan,
    ) -> Result<Self> {
        let unreadable = || store::Error::Corrupt(format!("saved plan {}", stored.id));
        let plan = saved_plan::read(&stable.game, &stored.plan).ok_or_else(unreadable)?;
        let query = query_of(&stored)?;
        let progress = progress(db, reader, stable, &plan, &query, stored.planned_revision).await?;
        let plan = Arc::new(GamePlan { game: stable.game.clone(), plan });
        Ok(Self { id: stored.id, name: stored.name, stable: stable.clone(), plan, progress })
    }

    /// What has gone wrong since the plan was made, and what holds up its next step.
    pub fn problems(&self) -> Vec<String> {
        let (book, plan) = (&self.stable.game.book, &self.plan.plan);
        let mut problems: Vec<String> = (self.progress.gone.iter())
            .map(|&monster| match (&plan.monsters[monster].source, plan.step_of(monster)) {
                (Source::Owned { label, .. }, _) => format!("{label} is gone; plan again"),
                (_, step) => {
                    let species = &book[plan.monsters[monster].species].name;
                    format!("the {species} from step {} is gone", step.map_or(0, |step| step + 1))
                }
            })
            .collect();
        if let Some(step) = self.progress.next_step().map(|step| plan.steps[step])
            && let [Some(base), Some(mate)] =
                step.parents().map(|parent| self.progress.animals[parent].as_ref())
        {
            problems.extend(births::obstacles(book, [base, mate]).into_iter().map(|(_, reason)| reason));
            problems.extend(wrong_child(&self.plan, step.offspring, [base, mate], step.link));
        }
        problems
    }
}

/// Says so if a pair would not give the monster that the plan expects.
pub(super) fn wrong_child(
    plan: &GamePlan,
    monster: usize,
    [base, mate]: [&Animal; 2],
    link: bool,
) -> Option<String> {
    let book = &plan.game.book;
    let child = outcome(book, Pair::of(&base.traits, &mate.traits, link)).species;
    let planned = plan.plan.monsters[monster].species;
    (child != planned)
        .then(|| format!("{base} and {mate} would give {}, not {}", book[child].name, book[planned].name))
}

/// How far the births after a revision have carried a plan.
pub(super) async fn progress(
    db: &mut Db,
    reader: Uuid,
    stable: &StableView,
    plan: &Plan,
    query: &PlanQuery,
    since: i64,
) -> Result<Progress> {
    let births = db.births_since(&stable.stable, since).await?;
    let owned = plan.monsters.iter().filter_map(|monster| monster.animal());
    let named: Vec<Uuid> = births.iter().flat_map(Birth::parents).chain(owned).collect();
    // In a stable that has outgrown the planner, only so many are looked at for the catches.
    let most = limits::ANIMALS_PER_PLAN as u32;
    let mut stored = db.animals_with_status(reader, stable.stable.id, Status::Active, most).await?;
    stored.extend(db.animals(reader, &named).await?);
    stored.extend(db.offspring(reader, &births.iter().map(|birth| birth.id).collect::<Vec<_>>()).await?);
    let mut animals = StoredAnimal::into_animals(stored, &stable.game)?;
    animals.sort_by_key(|animal| animal.id);
    animals.dedup_by_key(|animal| animal.id);
    animals.retain(|animal| animal.status != Status::Active || !query.keep.contains(&animal.id.to_string()));
    Ok(Progress::of(plan, &animals, &births))
}

impl Planned {
    /// The plan at a position in the answer, with the stable that it is for.
    pub(super) fn chosen(self, index: usize) -> Result<(StableView, Plan, PlanQuery)> {
        super::games::check_synthesis(&self.game, "plans that can be saved or played")?;
        let stable = self
            .stable
            .ok_or_else(|| Error::user(Code::Invalid, ["plan", "stable"], "the plan needs a stable"))?;
        let plans = self
            .answer
            .map_err(|unreachable| Error::user(Code::CannotBreed, ["plan"], unreachable.reason))?;
        let missing = format!("index must be below {}, the number of plans", plans.len());
        let plan =
            plans.into_iter().nth(index).ok_or_else(|| Error::user(Code::Invalid, ["index"], missing))?;
        Ok((stable, plan, self.query))
    }
}

impl StableWrite {
    /// It counts from the revision that it was planned from, so births during the search count toward it.
    pub(super) fn stored_plan(
        &self,
        (view, plan, query): &(StableView, Plan, PlanQuery),
        name: Option<String>,
    ) -> StoredPlan {
        StoredPlan {
            id: Uuid::now_v7(),
            stable: self.stable.id,
            name: name.unwrap_or_else(|| view.game.book[plan.monsters[plan.result()].species].name.clone()),
            query: serde_json::json!(query).to_string(),
            plan: saved_plan::write(&view.game, plan),
            planned_revision: view.stable.revision,
            revision: self.stable.revision,
        }
    }

    /// For after a plan has been saved.
    pub(super) async fn check_plan_count(&mut self) -> Result<()> {
        let most = limits::SAVED_PLANS_PER_STABLE;
        let message = format!("a stable keeps at most {most} plans; delete one first");
        if self.db.saved_plans(self.stable.id).await?.len() <= most {
            Ok(())
        } else {
            Err(Error::user(Code::Limit, [], message))
        }
    }

    pub(super) async fn commit_plan(mut self, stored: StoredPlan) -> Result<SavedPlan> {
        self.db.save_plan(&stored).await?;
        self.check_plan_count().await?;
        let view = self.view();
        let saved = SavedPlan::read(&mut self.db, view.stable.account, &view, stored).await?;
        self.commit().await?;
        Ok(saved)
    }
}

impl Session {
    /// Oldest first.
    pub async fn saved_plans(&self, stable: &StableView) -> Result<Vec<SavedPlan>> {
        let _turn = self.list_turn().await;
        let mut db = self.app.store.snapshot().await?;
        let mut plans = Vec::new();
        for stored in db.saved_plans(stable.stable.id).await? {
            plans.push(SavedPlan::read(&mut db, self.reader(), stable, stored).await?);
        }
        Ok(plans)
    }

    pub async fn saved_plan(&self, reference: &str) -> Result<Option<SavedPlan>> {
        let _turn = self.list_turn().await;
        let Some(id) = parse_id(reference) else { return Ok(None) };
        let Some(stored) = self.app.store.read().await?.saved_plan(self.reader(), id).await? else {
            return Ok(None);
        };
        let Some(stable) = self.stables_with_ids(&[stored.stable]).await?.pop() else { return Ok(None) };
        SavedPlan::read(&mut self.app.store.snapshot().await?, self.reader(), &stable, stored).await.map(Some)
    }

    /// For a change to the saved plan that the input's `savedPlan` names.
    pub(super) async fn own_saved_plan(&self, reference: &str) -> Result<StoredPlan> {
        let account = self.writer()?;
        let unknown = || {
            Error::user(Code::NotFound, ["savedPlan"], format!("you have no saved plan {}", quote(reference)))
        };
        let id = parse_id(reference).ok_or_else(unknown)?;
        self.app.store.read().await?.saved_plan(account, id).await?.ok_or_else(unknown)
    }

    /// Plans, and keeps the plan at `index` of the answer. The name defaults to the target's.
    pub async fn save_plan(&self, query: &PlanQuery, index: i32, name: Option<&str>) -> Result<SavedPlan> {
        self.writer()?;
        let mut mistakes = Mistakes::default();
        let name = name.and_then(|name| mistakes.text("name", name));
        let index = mistakes.number("index", index, 0..=limits::PLANS_PER_REQUEST - 1);
        let index = mistakes.finish(index)?;
        let planned = self.plan(query).await.map_err(|error| error.within("plan"))?;
        self.keep(planned, index, None, name).await
    }

    /// Replaces a saved plan by the cheapest from the stable as it is now.
    pub async fn replan(&self, reference: &str) -> Result<SavedPlan> {
        let saved = self.own_saved_plan(reference).await?;
        let mut query = PlanQuery { count: 1, ..query_of(&saved)? };
        // A required animal that has bred already is in one that is at hand now.
        for references in [&mut query.keep, &mut query.require] {
            let ids: Vec<Uuid> = references.iter().filter_map(|reference| parse_id(reference)).collect();
            let active =
                self.animals_with_ids(&ids).await?.into_iter().filter(|a| a.status == Status::Active);
            *references = active.map(|animal| animal.id.to_string()).collect();
        }
        self.keep(self.plan(&query).await?, 0, Some(saved.id), Some(saved.name)).await
    }

    pub(super) async fn keep(
        &self,
        planned: Planned,
        index: usize,
        replaces: Option<Uuid>,
        name: Option<String>,
    ) -> Result<SavedPlan> {
        let chosen = planned.chosen(index)?;
        let mut write = self.begin(chosen.0.stable.id).await?;
        if let Some(id) = replaces {
            write.db.saved_plan(write.stable.account, id).await?.ok_or_else(just_deleted)?;
        }
        let stored = write.stored_plan(&chosen, name);
        write.commit_plan(StoredPlan { id: replaces.unwrap_or(stored.id), ..stored }).await
    }

    pub async fn delete_saved_plan(&self, reference: &str) -> Result<Uuid> {
        let saved = self.own_saved_plan(reference).await?;
        let mut write = self.begin(saved.stable).await?;
        write.db.saved_plan(write.stable.account, saved.id).await?.ok_or_else(just_deleted)?;
        write.db.remove(&write.stable, Removable::Plan, saved.id).await?;
        write.commit().await?;
        Ok(saved.id)
    }
}

pub(super) fn just_deleted() -> Error {
    Error::user(Code::NotFound, ["savedPlan"], "the saved plan has just been deleted")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::app::{BirthOrder, Caller, ImportOrder};
    use crate::testing::scratch_app;

    #[tokio::test]
    async fn a_birth_during_the_search_counts_toward_the_plan() {
        let (_folder, app) = scratch_app().await;
        let session = app.session(Caller::Local);
        let order = ImportOrder { stable: "s".into(), game: Some("dwm2".into()), ..ImportOrder::default() };
        let csv = "id,sire,dam,species,sex,level\nbull,,,BullBird,F,10\nmetal,,,Metaly,M,10";
        session.import_animals(csv.into(), &order, &|_| ()).await.unwrap();

        let query = PlanQuery { target: "RainHawk".into(), stable: Some("s".into()), ..PlanQuery::default() };
        let planned = session.plan(&query).await.unwrap();
        session.record_birth("s/bull", Some("s/metal"), &BirthOrder::default(), None).await.unwrap();
        let saved = session.keep(planned, 0, None, None).await.unwrap();
        assert_eq!((saved.progress.next_step(), saved.progress.gone), (Some(1), vec![]));
    }
}
