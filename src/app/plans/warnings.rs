//! What a plan must tell of its stable: that the farm is too small for it, or that a saved plan counts on the
//! same monsters.

use super::followed::Followed;
use crate::domain::ids::{AnimalId, SavedPlanId};
use crate::domain::names::{list, quote};
use crate::domain::planner::{Monster, Plan, Source};
use crate::domain::stable::{Place, Playthrough};

/// Something that only one plan can use.
#[derive(PartialEq)]
enum Claim<'a> {
    Animal(AnimalId),
    Gift(&'a str),
}

impl Followed {
    /// What its open steps use up.
    fn claims(&self) -> Vec<Claim<'_>> {
        let Self { plan, record, .. } = self;
        if plan.hatching.is_some() {
            return Vec::new();
        }
        let open_steps = plan.steps.iter().zip(record.open_steps(plan)).filter(|&(_, is_open)| is_open);
        let claim = |monster: usize| {
            record
                .animal_for(plan, monster)
                .map(Claim::Animal)
                .or_else(|| plan.monsters[monster].gift().map(Claim::Gift))
        };
        open_steps.flat_map(|(step, _)| step.parents()).filter_map(claim).collect()
    }
}

/// The saved plans of a stable, as far as they compete with another plan.
pub(super) struct Rivals<'a>(Vec<(&'a Followed, Vec<Claim<'a>>)>);

impl<'a> Rivals<'a> {
    pub fn new(plans: &'a [Followed]) -> Self {
        Self(plans.iter().map(|followed| (followed, followed.claims())).collect())
    }

    /// `own` is the plan that is warned, if that is a saved one.
    fn about(&self, claim: &Claim<'_>, subject: &str, own: Option<SavedPlanId>) -> Option<String> {
        let rivals = self.0.iter().filter(|(followed, claims)| {
            Some(followed.stored.id) != own && claims.iter().any(|other| other == claim)
        });
        let names = Vec::from_iter(rivals.map(|(followed, _)| quote(&followed.stored.name)));
        let noun = if names.len() == 1 { "plan" } else { "plans" };
        (!names.is_empty()).then(|| {
            format!(
                "{subject} is also needed by the saved {noun} {}, and only one plan can use it.",
                list(names, "and")
            )
        })
    }

    pub fn about_animal(&self, id: AnimalId, label: &str, own: Option<SavedPlanId>) -> Option<String> {
        self.about(&Claim::Animal(id), label, own)
    }

    pub fn about_gift(&self, monster: &Monster, own: Option<SavedPlanId>) -> Option<String> {
        let name = monster.gift()?;
        self.about(&Claim::Gift(name), &format!("The gift {name}"), own)
    }

    /// For a plan that has just been found.
    pub fn about_plan(&self, plan: &Plan) -> Vec<String> {
        let about = |monster: &Monster| match &monster.source {
            Source::Owned { id, label, .. } => self.about_animal(*id, label, None),
            _ => self.about_gift(monster, None),
        };
        plan.monsters.iter().filter_map(about).collect()
    }
}

/// Says so if a gift that a saved plan has still to fetch is not among `gifts_left`.
pub(super) fn about_lost_gift(monster: &Monster, gifts_left: &[String]) -> Option<String> {
    let name = monster.gift().filter(|name| gifts_left.iter().all(|left| left != name))?;
    Some(format!("The gift {name} has been taken, or is no longer ticked."))
}

/// `active` are the stable's active animals.
pub(super) fn about_farm(plan: &Plan, playthrough: &Playthrough, active: &[AnimalId]) -> Option<String> {
    let is_other = |&&id: &&AnimalId| {
        playthrough.place_of(id) != Some(Place::Asleep)
            && plan.monsters.iter().all(|monster| monster.animal() != Some(id))
    };
    plan.crowding(playthrough.farm_size?, active.iter().filter(is_other).count())
}
