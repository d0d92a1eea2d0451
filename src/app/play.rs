//! Plays a whole plan as simulated births.

use uuid::Uuid;

use super::saved_plans::{just_deleted, progress, wrong_child};
use super::write::{Attempt, StableWrite, first_answer_is_gone};
use super::{BirthOrder, Code, Error, GamePlan, PlanQuery, Result, SavedPlan, Session};
use crate::breeding::draw_sex;
use crate::model::{Animal, Birth, Rulebook, Traits};
use crate::planner::{Monster, Plan, Progress, Source};

pub struct Played {
    pub result: Animal,
    pub births: Vec<Birth>,
}

/// Raises a parent as the plan says. To make room it forgets the oldest skills that the plan does not need.
fn train(book: &Rulebook, traits: &mut Traits, planned: &Monster) {
    let level =
        planned.level_with_lessons(book).unwrap_or(0).min(book.level_cap(traits.species, traits.plus));
    traits.level = traits.level.max(level);
    for lesson in &planned.lessons {
        if !traits.knows_line(book, lesson.skill) {
            traits.known_skills.push(lesson.skill);
        }
    }
    let mut excess = traits.known_skills.len().saturating_sub(book.birth.max_skills.into());
    traits.known_skills.retain(|&skill| {
        let is_spare = planned.lessons.iter().all(|lesson| lesson.skill != book[skill].first_of_line);
        let forgets = is_spare && excess > 0;
        excess -= usize::from(forgets);
        !forgets
    });
}

/// How many animals are caught or born in a plan's next steps.
fn new_animals(plan: &Plan, progress: &Progress, most_steps: usize) -> usize {
    let is_catch = |&monster: &usize| plan.monsters[monster].is_wild() && progress.animals[monster].is_none();
    let open = plan.steps.iter().zip(&progress.births).filter(|(_, birth)| birth.is_none()).take(most_steps);
    let in_steps: usize = open.map(|(step, _)| 1 + step.parents().into_iter().filter(is_catch).count()).sum();
    in_steps + usize::from(is_catch(&plan.result()))
}

impl StableWrite {
    /// The animal for a monster of a plan. A wild one is caught, but not saved yet.
    async fn fetch(&mut self, plan: &GamePlan, progress: &Progress, monster: usize) -> Result<Animal> {
        let planned = &plan.plan.monsters[monster];
        match (&progress.animals[monster], &planned.source) {
            (Some(animal), _) => Ok(animal.clone()),
            (None, Source::Owned { label, .. }) => {
                Err(Error::user(Code::Conflict, [], format!("{label} is gone; plan again")))
            }
            (None, _) => {
                let sex = progress
                    .sex_needed(&plan.plan, monster)
                    .unwrap_or_else(|| draw_sex(&self.game.book, planned.species, 0));
                let tag = self.fresh_tag().await?;
                Ok(self.new_animal(tag, Traits { plus: planned.plus, ..Traits::new(planned.species, sex) }))
            }
        }
    }

    async fn play(
        mut self,
        plan: &GamePlan,
        mut progress: Progress,
        most_steps: usize,
        attempt: Option<&Attempt>,
    ) -> Result<Played> {
        let book = &plan.game.book;
        self.check_room(new_animals(&plan.plan, &progress, most_steps)).await?;
        let (mut births, mut last_born) = (Vec::new(), plan.plan.result());
        for (position, step) in plan.plan.steps.iter().enumerate() {
            if progress.births[position].is_some() {
                continue;
            } else if births.len() == most_steps {
                break;
            }
            let mut parents = [
                self.fetch(plan, &progress, step.base).await?,
                self.fetch(plan, &progress, step.mate).await?,
            ];
            for (parent, monster) in parents.iter_mut().zip(step.parents()) {
                train(book, &mut parent.traits, &plan.plan.monsters[monster]);
            }
            if let Some(reason) = wrong_child(plan, step.offspring, parents.each_ref(), step.link) {
                return Err(Error::user(
                    Code::CannotBreed,
                    [],
                    format!("in step {}, {reason}; plan again", position + 1),
                ));
            }
            let order = BirthOrder {
                link: step.link,
                sex: progress.sex_needed(&plan.plan, step.offspring),
                ..BirthOrder::default()
            };
            let (birth, child) = self.breed(parents, &order).await?;
            progress.animals[step.offspring] = Some(child);
            last_born = step.offspring;
            births.push(birth);
        }
        let reached = if births.len() == most_steps { last_born } else { plan.plan.result() };
        let mut result = self.fetch(plan, &progress, reached).await?;
        if progress.animals[reached].is_none() {
            self.save(std::slice::from_mut(&mut result)).await?;
        }
        let ids: Vec<Uuid> = [result.id].into_iter().chain(births.iter().map(|birth| birth.id)).collect();
        self.commit_answer(attempt, &ids).await?;
        Ok(Played { result, births })
    }

    /// What an attempt made, if it is a repeat.
    async fn played_before(&mut self, attempt: Option<&Attempt>) -> Result<Option<Played>> {
        let Some(ids) = self.earlier_answer(attempt).await? else { return Ok(None) };
        let (result, births) = ids.split_first().ok_or_else(first_answer_is_gone)?;
        let result = self.animals(&[*result]).await?.pop().ok_or_else(first_answer_is_gone)?;
        Ok(Some(Played { result, births: self.earlier_births(births).await? }))
    }
}

impl Session {
    /// Plans, then catches, raises and breeds: all or nothing.
    pub async fn play_plan(&self, query: &PlanQuery, key: Option<&str>) -> Result<Played> {
        self.writer()?;
        let attempt = Attempt::new(key, &("planPlay", query))?;
        // A repeat is answered before planning, which would now find the animals used up.
        if let (Some(stable), Some(_)) = (&query.stable, &attempt) {
            let mut write = self.begin_on(stable).await.map_err(|error| error.within("plan"))?;
            if let Some(played) = write.played_before(attempt.as_ref()).await? {
                return Ok(played);
            }
        }
        let (stable, plan, query) =
            self.plan(query).await.map_err(|error| error.within("plan"))?.chosen(0)?;
        let mut write = self.begin(stable.stable.id).await?;
        if let Some(played) = write.played_before(attempt.as_ref()).await? {
            return Ok(played);
        } else if write.game.revision != stable.game.revision {
            return Err(Error::user(Code::Conflict, [], "the game's rules have just changed; try again"));
        }
        let progress =
            progress(&mut write.db, self.reader(), &stable, &plan, &query, write.stable.revision).await?;
        write.play(&GamePlan { game: stable.game, plan }, progress, usize::MAX, attempt.as_ref()).await
    }

    /// Plays what is left of a saved plan: all or nothing.
    pub async fn play_saved_plan(&self, reference: &str, key: Option<&str>) -> Result<Played> {
        self.play_saved(reference, None, key).await
    }

    /// Plays the next step of a saved plan, which must be `step`, counted from 1, so that a second click does
    /// not play the one after. The result is that step's offspring.
    pub async fn play_step(&self, reference: &str, step: i32, key: Option<&str>) -> Result<Played> {
        self.play_saved(reference, Some(step), key).await
    }

    async fn play_saved(&self, reference: &str, step: Option<i32>, key: Option<&str>) -> Result<Played> {
        let saved = self.own_saved_plan(reference).await?;
        let attempt = match step {
            None => Attempt::new(key, &("savedPlanPlay", saved.id))?,
            Some(step) => Attempt::new(key, &("savedPlanStep", saved.id, step))?,
        };
        let mut write = self.begin(saved.stable).await?;
        if let Some(played) = write.played_before(attempt.as_ref()).await? {
            return Ok(played);
        }
        let (view, stored) = (write.view(), write.db.saved_plan(write.stable.account, saved.id).await?);
        let saved =
            SavedPlan::read(&mut write.db, self.reader(), &view, stored.ok_or_else(just_deleted)?).await?;
        let next = saved.progress.next_step().map(|next| next as i32 + 1);
        if step.is_some() && step != next {
            let message = next
                .map_or("every step of the plan is done".into(), |next| format!("the next step is {next}"));
            return Err(Error::user(Code::Conflict, ["step"], message));
        }
        write.play(&saved.plan, saved.progress, step.map_or(usize::MAX, |_| 1), attempt.as_ref()).await
    }
}
