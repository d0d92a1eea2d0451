//! Two animals: how they are related, and what they would give.

use async_graphql::{Context, Object, Result, SimpleObject};

use crate::domain::breeding::drawn::eggs_for_nine_in_ten;
use crate::domain::pedigree;
use crate::doors::graphql::connection::{AnimalConnection, ContributionConnection, Paging};
use crate::doors::graphql::games::recipe::Outcome;
use crate::doors::graphql::limits::response_budget::ResponseBudget;
use crate::doors::graphql::stables::animal::Animal;
use crate::doors::graphql::values::{Sex, StatsInput};
use crate::doors::graphql::{int, session};
use crate::{app, domain};

pub struct Kinship(pedigree::Kinship, [domain::stable::Animal; 2]);

/// What one ancestor adds to a kinship.
#[derive(SimpleObject)]
pub struct Contribution {
    /// A common ancestor, or the one of the two from which the other descends.
    ancestor: Animal,
    /// The sum over Wright's paths that turn in it.
    inbreeding: f64,
}

impl Kinship {
    pub async fn of(ctx: &Context<'_>, pair: [&domain::stable::Animal; 2]) -> Result<Self> {
        ResponseBudget::spend_on_pass(ctx)?;
        Ok(Self(session(ctx).pedigrees().kinship(pair).await?, pair.map(Clone::clone)))
    }
}

/// How two animals of one stable are related by descent. Each unknown parent counts as an unrelated founder.
#[Object]
impl Kinship {
    /// The chance that two genes, one drawn from each, are identical by descent. It is the inbreeding
    /// that their child would have: 0.25 for full siblings. An animal's with itself is (1 + inbreeding) / 2.
    async fn coefficient(&self) -> f64 {
        self.0.coefficient
    }

    /// Their nearest tie, such as `half siblings`, `aunt and nephew` or `first cousins once removed`.
    async fn relationship(&self) -> &str {
        &self.0.relationship
    }

    /// Animals that are ancestors of both, nearest first.
    async fn common_ancestors(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "How many items from the start.")] first: Option<i32>,
        #[graphql(desc = "Only items after this cursor.")] after: Option<String>,
        #[graphql(desc = "How many items from the end.")] last: Option<i32>,
        #[graphql(desc = "Only items before this cursor.")] before: Option<String>,
    ) -> Result<AnimalConnection> {
        Animal::connection(ctx, Paging { first, after, last, before }, self.0.common_ancestors.clone()).await
    }

    /// What each ancestor adds to the coefficient, the most first. In a very large pedigree the oldest are left out.
    async fn contributions(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "How many items from the start.")] first: Option<i32>,
        #[graphql(desc = "Only items after this cursor.")] after: Option<String>,
        #[graphql(desc = "How many items from the end.")] last: Option<i32>,
        #[graphql(desc = "Only items before this cursor.")] before: Option<String>,
    ) -> Result<ContributionConnection> {
        ResponseBudget::spend_on_picture(ctx)?;
        let all = session(ctx).pedigrees().contributions(self.1.each_ref()).await?;
        let node =
            |share: pedigree::Contribution, ancestor| Contribution { ancestor, inbreeding: share.inbreeding };
        let paging = Paging { first, after, last, before };
        Ok(ContributionConnection(Animal::page(ctx, paging, all, |share| share.ancestor, node).await?))
    }

    /// A shortest path from the first up to a common ancestor and down to the second, with both of
    /// them. Empty if they are unrelated.
    async fn path(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "How many items from the start.")] first: Option<i32>,
        #[graphql(desc = "Only items after this cursor.")] after: Option<String>,
        #[graphql(desc = "How many items from the end.")] last: Option<i32>,
        #[graphql(desc = "Only items before this cursor.")] before: Option<String>,
    ) -> Result<AnimalConnection> {
        Animal::connection(ctx, Paging { first, after, last, before }, self.0.path.clone()).await
    }
}

pub struct Pairing {
    parents: [domain::stable::Animal; 2],
    trial: app::Pairing,
    kinship: tokio::sync::OnceCell<Kinship>,
}

impl Pairing {
    pub async fn new(ctx: &Context<'_>, parents: [domain::stable::Animal; 2], link: bool) -> Result<Self> {
        ResponseBudget::spend_on_pass(ctx)?;
        let trial = session(ctx).pedigrees().pairing(parents.each_ref(), link).await?;
        Ok(Self { parents, trial, kinship: Default::default() })
    }
}

/// How often an egg has what is wanted. A wanted skill that comes by luck does not count.
#[derive(SimpleObject)]
struct EggOdds {
    /// That one egg has it all.
    probability: f64,
    /// The eggs that it takes on average; null if none can have it.
    expected_eggs: Option<f64>,
    /// The fewest eggs that give one nine times in ten; null if none can have it.
    eggs_for_nine_in_ten: Option<i32>,
}

/// A trial mating.
#[Object]
impl Pairing {
    /// What a pair of their species, sexes and castes gives, whatever their age, level or kinship.
    async fn outcomes(&self) -> Vec<Outcome> {
        Outcome::list(&self.trial.game, self.trial.outcomes.clone())
    }

    /// Where skills pass by chance, the odds that one of their eggs has what is wanted.
    async fn odds(
        &self,
        #[graphql(desc = "The skills that it must have.", default)] skills: Vec<String>,
        #[graphql(desc = "The most that it may have besides. Null is any.")] max_other_skills: Option<i32>,
        #[graphql(desc = "The sex that it must have.")] sex: Option<Sex>,
        #[graphql(desc = "The least that it must have of each stat that is given.")] min_stats: Option<
            StatsInput,
        >,
        #[graphql(desc = "Whether it is laid with the game's `Mechanics.boost`.", default = false)]
        boost: bool,
    ) -> Result<EggOdds> {
        let query = app::EggQuery {
            skills,
            max_other_skills,
            sex: sex.map(Into::into),
            min_stats: StatsInput::values(min_stats),
            boost,
        };
        let probability = self.trial.odds(&query)?;
        let possible = (probability > 0.0).then_some(probability);
        Ok(EggOdds {
            probability,
            expected_eggs: possible.map(f64::recip),
            eggs_for_nine_in_ten: possible.map(eggs_for_nine_in_ten).map(int),
        })
    }

    /// Why they cannot breed now; empty if they can.
    async fn obstacles(&self) -> &[String] {
        &self.trial.obstacles
    }

    /// How the two are related.
    async fn kinship(&self, ctx: &Context<'_>) -> Result<&Kinship> {
        self.kinship.get_or_try_init(|| Kinship::of(ctx, [&self.parents[0], &self.parents[1]])).await
    }

    /// The inbreeding that their offspring would have, which is their coefficient of kinship.
    async fn offspring_inbreeding(&self, ctx: &Context<'_>) -> Result<f64> {
        Ok(self.kinship(ctx).await?.0.coefficient)
    }
}
