//! An answer packed into a link, so that it can be shown again whatever a second search would find.
//!
//! The link is signed. A plan that a user had written could claim a proof, and would break what shows it.

use ring::hmac;
use serde::{Deserialize, Serialize};

use super::Plans;
use crate::app::{Code, Error, PlanQuery, Planned, Result, StableView};
use crate::domain::formats::{packing, saved_plan};
use crate::domain::planner::litters::Expectation;
use crate::domain::planner::{NamedTerms, Plan};

/// Fields may be added, with a default; none may change its meaning.
#[derive(Serialize, Deserialize)]
struct Linked {
    /// It names the game.
    query: PlanQuery,
    terms: NamedTerms,
    game_revision: i64,
    stable_revision: i64,
    plans: Vec<LinkedPlan>,
}

#[derive(Serialize, Deserialize)]
struct LinkedPlan {
    plan: String,
    expectation: Option<Expectation>,
    warnings: Vec<String>,
}

fn unusable(reason: &str) -> Error {
    Error::user(Code::Invalid, ["link"], format!("{reason}; ask for the plan again"))
}

impl Plans<'_> {
    async fn link_key(&self) -> Result<hmac::Key> {
        Ok(hmac::Key::new(hmac::HMAC_SHA256, self.store().read().await?.link_key().await?.as_bytes()))
    }

    /// `None` for an answer with no plan, or one that is too long for an address.
    pub async fn link_to(&self, planned: &Planned) -> Result<Option<String>> {
        let Planned { game, query, stable, answer, .. } = planned;
        let Ok(plans @ [first, ..]) = answer.as_deref() else { return Ok(None) };
        let book = &game.book;
        let linked_plan = |plan: &Plan| LinkedPlan {
            plan: saved_plan::write(game, plan),
            expectation: plan.expectation.clone(),
            warnings: plan.warnings.clone(),
        };
        let linked = Linked {
            query: PlanQuery { game: Some(game.slug.clone()), ..query.clone() },
            terms: NamedTerms::of(book, &first.terms),
            game_revision: game.revision,
            stable_revision: stable.as_ref().map_or(0, |view| view.stable.revision),
            plans: plans.iter().map(linked_plan).collect(),
        };
        let Some(packed) = packing::pack(&linked) else { return Ok(None) };
        let signature = hex::encode(hmac::sign(&self.link_key().await?, packed.as_bytes()));
        Ok(Some(format!("{packed}.{signature}")))
    }

    /// The answer that [`Self::link_to`] has packed. Only those who may read its stable get it.
    pub async fn linked(&self, link: &str) -> Result<Planned> {
        let key = self.link_key().await?;
        let is_signed = |(packed, signature): &(&str, &str)| {
            hex::decode(signature)
                .is_ok_and(|signature| hmac::verify(&key, packed.as_bytes(), &signature).is_ok())
        };
        let linked =
            link.split_once('.').filter(is_signed).and_then(|(packed, _)| packing::unpack::<Linked>(packed));
        let linked = linked.ok_or_else(|| unusable("this link is cut short, or is from another server"))?;
        let stable = match &linked.query.stable {
            Some(reference) => Some(self.stables().existing(reference.into()).await?),
            None => None,
        };
        let game = self.game_of(&linked.query).await?;
        let terms = linked.terms.found_in(&game.book);
        let read = |LinkedPlan { plan, expectation, warnings }: LinkedPlan| {
            // An expectation names castes by their positions, which an edit may change.
            let is_current = expectation.is_none() || game.revision == linked.game_revision;
            Some(Plan {
                expectation,
                warnings,
                terms: terms.clone(),
                ..saved_plan::read(&game, &plan).filter(|_| is_current)?
            })
        };
        let plans = linked.plans.into_iter().map(read).collect::<Option<_>>();
        let plans = plans.ok_or_else(|| unusable("the game has changed since this plan was found"))?;
        // Births since the search count toward the plan, if it is saved.
        let as_it_was = |mut view: StableView| {
            view.stable.revision = view.stable.revision.min(linked.stable_revision);
            view
        };
        Ok(Planned {
            game,
            answer: Ok(plans),
            listed_animals: Default::default(),
            query: linked.query,
            stable: stable.map(as_it_was),
        })
    }
}
