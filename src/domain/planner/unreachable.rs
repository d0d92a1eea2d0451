//! Says why no plan exists, and what would open a route. Each opening is shown by finding its plan.

use super::tree::{Aim, Problem, Solution, Variant, solve};
use super::{Objective, Plan, Planner, Policy, Request};
use crate::domain::deadline::Deadline;
use crate::domain::game::{EditionIx, HabitatIx, Rulebook, SpeciesIx};
use crate::domain::ids::AnimalId;
use crate::domain::names::list;

#[derive(Debug, Clone, PartialEq)]
pub struct Unreachable {
    /// Whether it is proven that there is no plan.
    pub proven: bool,
    pub reason: String,
    /// Each is enough by itself.
    pub openings: Vec<Opening>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Opening {
    Habitats(Vec<HabitatIx>),
    Edition(EditionIx),
    Link,
    /// Species to get by trade or gift; one that is listed twice is needed twice.
    Obtain(Vec<SpeciesIx>),
    /// Kept animals that a plan would use, with their labels.
    Release(Vec<(AnimalId, String)>),
    Allow(Vec<SpeciesIx>),
}

impl Opening {
    pub fn describe(&self, book: &Rulebook) -> String {
        match self {
            Self::Habitats(habitats) => {
                format!("open {}", list(habitats.iter().map(|&habitat| &book[habitat]), "and"))
            }
            Self::Edition(edition) => format!("catch in the {} edition", book[*edition]),
            Self::Link => "breed over the link cable".into(),
            Self::Obtain(species) => {
                let counted = species.chunk_by(|left, right| left == right).map(|same| match same {
                    [one] => book[*one].name.clone(),
                    _ => format!("{} × {}", same.len(), book[same[0]].name),
                });
                format!("obtain {}", list(counted, "and"))
            }
            Self::Release(animals) => {
                format!("let the plan use {}", list(animals.iter().map(|(_, label)| label), "and"))
            }
            Self::Allow(species) => {
                format!("stop avoiding {}", list(species.iter().map(|&avoided| &book[avoided].name), "and"))
            }
        }
    }
}

impl Unreachable {
    const OUT_OF_TIME: &str = "The search ended before it found a plan or proved that none exists. \
                               Allow it more time, or ask for less.";

    pub(super) fn out_of_time() -> Self {
        Self { proven: false, reason: Self::OUT_OF_TIME.into(), openings: Vec::new() }
    }

    pub(super) fn proven(book: &Rulebook, mut reason: String, openings: Vec<Opening>) -> Self {
        if !openings.is_empty() {
            let ways: Vec<String> = openings.iter().map(|opening| opening.describe(book)).collect();
            reason += &format!(" To open a route: {}.", ways.join("; or "));
        }
        Self { proven: true, reason, openings }
    }

    /// Whether a longer search may find a plan.
    pub fn is_out_of_time(&self) -> bool {
        self.reason == Self::OUT_OF_TIME
    }
}

/// Asks the solver about variants of a request that has no plan.
pub(super) struct Inquiry<'a> {
    pub book: &'a Rulebook,
    pub planner: &'a Planner,
    pub request: &'a Request,
    pub deadline: &'a Deadline,
}

impl Inquiry<'_> {
    pub fn explain(&self) -> Unreachable {
        let cause = self.cause();
        let mut openings = self.habitats();
        openings.extend(self.editions());
        openings.extend([self.link(), self.release(), self.allow(), self.obtain()].into_iter().flatten());
        Unreachable { proven: self.book.uses_up_parents(), ..Unreachable::proven(self.book, cause, openings) }
    }

    fn solve(&self, change: impl FnOnce(&mut Request), obtainable: &[SpeciesIx]) -> Solution {
        let mut request = Request { count: 1, ..self.request.clone() };
        change(&mut request);
        // What comes from outside has no battles to count.
        if !obtainable.is_empty() {
            request.objective = Objective::Steps;
        }
        let problem =
            Problem::varied(self.book, self.planner, &request, Variant { obtainable, ..Variant::default() });
        solve(&problem, Aim::AnyPlan, &self.deadline.share(4))
    }

    fn plan(&self, change: impl FnOnce(&mut Request)) -> Option<Plan> {
        self.solve(change, &[]).into_first()
    }

    fn cause_among_several(&self) -> String {
        for wish in self.request.wishes() {
            let mut alone = self.request.with_only(wish);
            alone
                .owned
                .iter_mut()
                .filter(|owned| owned.policy == Policy::MustUse)
                .for_each(|owned| owned.policy = Policy::MayUse);
            let inquiry = Inquiry { request: &alone, ..*self };
            if matches!(inquiry.solve(|_| (), &[]), Solution::None) {
                return inquiry.cause();
            }
        }
        "The wanted monsters cannot all be had in one plan, in which no monster serves twice.".into()
    }

    /// Drops the request's wishes one by one, to find the one that cannot be met.
    fn cause(&self) -> String {
        let book = self.book;
        let request = self.request;
        if request.objective == Objective::Effort
            && self.plan(|by_steps| by_steps.objective = Objective::Steps).is_some()
        {
            return "Every route needs a catch that never joins for this much meat, or a monster whose battles are \
                    not known. Allow more meat, or ask for the fewest steps."
                .into();
        } else if !request.also_wanted.is_empty() {
            return self.cause_among_several();
        }
        let target = &book[request.target].name;
        let means = if request.owned.is_empty() { "can be caught" } else { "is owned or can be caught" };
        let drop_wishes = |plain: &mut Request| {
            plain.plus = 0;
            plain.sex = None;
            plain.fresh = false;
            plain.skills.clear();
            let required = plain.owned.iter_mut().filter(|owned| owned.policy == Policy::MustUse);
            required.for_each(|owned| owned.policy = Policy::MayUse);
        };
        if self.plan(drop_wishes).is_none() {
            let mut recipes =
                self.planner.recipes_for(request.target).map(|recipe| &self.planner.recipes[recipe]);
            return match recipes.all(|recipe| recipe.keeps_base()) {
                true => format!("No rule breeds {target} from other species, and none {means}."),
                false => {
                    format!("No chain of {} leads to {target} from what {means}.", book.breed_word().many)
                }
            };
        }
        let is_missing = |&&skill: &&_| {
            let alone = |plain: &mut Request| {
                drop_wishes(plain);
                plain.skills = vec![skill];
            };
            matches!(self.solve(alone, &[]), Solution::None)
        };
        let missing: Vec<_> =
            request.skills.iter().filter(is_missing).map(|&skill| &book[skill].name).collect();
        if !missing.is_empty() {
            return format!(
                "{target} can be had, but nothing that {means} brings it {}.",
                list(missing, "or")
            );
        }
        let required = request.owned.iter().filter(|owned| owned.policy == Policy::MustUse);
        let wishes = (request.fresh.then(|| "freshly bred".to_owned()).into_iter())
            .chain(request.sex.map(|sex| sex.to_string()))
            .chain((request.plus > 0).then(|| format!("at +{}", request.plus)))
            .chain(request.skills.iter().map(|&skill| format!("with {}", book[skill].name)))
            .chain(required.map(|owned| format!("from {}", owned.label)));
        format!("{target} can be had, but not {}.", list(wishes, "and"))
    }

    /// Each closed habitat that is enough by itself, or else one set of them of which none can be left out.
    fn habitats(&self) -> Vec<Opening> {
        let Some(open) = &self.request.habitats else { return Vec::new() };
        let works = |more: &[HabitatIx]| {
            self.plan(|request| request.habitats = Some([open, more].concat())).is_some()
        };
        let closed =
            (0..self.book.habitats.len()).map(HabitatIx::new).filter(|habitat| !open.contains(habitat));
        let mut closed: Vec<HabitatIx> = closed.collect();
        if closed.is_empty() || !works(&closed) {
            return Vec::new();
        }
        let singles: Vec<_> = closed
            .iter()
            .filter(|&&habitat| works(&[habitat]))
            .map(|&habitat| Opening::Habitats(vec![habitat]))
            .collect();
        if !singles.is_empty() {
            return singles;
        }
        // Habitats are listed in the order in which they open, so the last are given up first.
        for position in (0..closed.len()).rev() {
            let habitat = closed.remove(position);
            if !works(&closed) {
                closed.insert(position, habitat);
            }
        }
        vec![Opening::Habitats(closed)]
    }

    fn editions(&self) -> impl Iterator<Item = Opening> {
        (0..self.book.editions.len())
            .map(EditionIx::new)
            .filter(|&other| self.request.edition.is_some_and(|ours| ours != other))
            .filter(|&other| self.plan(|request| request.edition = Some(other)).is_some())
            .map(Opening::Edition)
    }

    fn link(&self) -> Option<Opening> {
        (self.book.has_link() && !self.request.link && self.plan(|request| request.link = true).is_some())
            .then_some(Opening::Link)
    }

    fn release(&self) -> Option<Opening> {
        let kept: Vec<_> = self.request.owned.iter().filter(|owned| owned.policy == Policy::Keep).collect();
        if kept.is_empty() {
            return None;
        }
        let plan = self.plan(|request| {
            let kept = request.owned.iter_mut().filter(|owned| owned.policy == Policy::Keep);
            kept.for_each(|owned| owned.policy = Policy::MayUse);
        })?;
        let used = kept
            .iter()
            .filter(|owned| plan.monsters.iter().any(|monster| monster.animal() == Some(owned.id)));
        Some(Opening::Release(used.map(|owned| (owned.id, owned.label.clone())).collect()))
    }

    fn allow(&self) -> Option<Opening> {
        if self.request.avoid.is_empty() {
            return None;
        }
        let plan = self.plan(|request| request.avoid.clear())?;
        let used = self
            .request
            .avoid
            .iter()
            .filter(|&&avoided| plan.monsters.iter().any(|monster| monster.species == avoided));
        Some(Opening::Allow(used.copied().collect()))
    }

    /// The species that would have to come from outside. It names the target only if nothing else would do.
    fn obtain(&self) -> Option<Opening> {
        let request = self.request;
        let absent_species = |species| !request.can_catch(self.book, species);
        let absent = self.book.current_species().filter(|&species| absent_species(species));
        let absent: Vec<SpeciesIx> = absent.filter(|species| !request.avoid.contains(species)).collect();
        let others: Vec<SpeciesIx> =
            absent.iter().copied().filter(|&species| species != request.target).collect();
        let plan = [others, absent].iter().find_map(|species| self.solve(|_| (), species).into_first())?;
        let obtained = plan.monsters.iter().filter(|monster| {
            monster.is_wild()
                && monster.places().is_empty()
                && monster.offer.is_none()
                && absent_species(monster.species)
        });
        let mut species: Vec<SpeciesIx> = obtained.map(|monster| monster.species).collect();
        species.sort();
        Some(Opening::Obtain(species))
    }
}
