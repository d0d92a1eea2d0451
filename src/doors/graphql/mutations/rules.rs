//! Adding, changing and removing rules.

use async_graphql::{Context, ID, InputObject, MaybeUndefined, Object, Result};

use super::games::{GameEditPayload, basis};
use crate::app::{Mother, OffspringRuleEdit, RuleEdit};
use crate::doors::graphql::session;
use crate::doors::graphql::values::Sex;

/// A new rule of a synthesis game.
#[derive(InputObject)]
struct RuleAddInput {
    /// The game's slug.
    game: String,
    /// A species' name, `family:` and a family's, or `parents:A:B` for a child of those two species.
    base: String,
    /// A species' name, `family:` and a family's, or `parents:A:B` for a child of those two species.
    mate: String,
    /// What they give.
    offspring: String,
    /// The plus that one of the parents must have.
    min_plus: Option<i32>,
    /// Whether it holds only over the link cable.
    link: Option<bool>,
    /// The plus that the child must come to, before `extraPlus`.
    min_child_plus: Option<i32>,
    /// What it adds to the child's plus.
    extra_plus: Option<i32>,
    /// In a game with offers, the rank that a parent must have on a side that is a family.
    rank: MaybeUndefined<String>,
    /// In a game with powers, the sex that the base must have.
    base_sex: MaybeUndefined<Sex>,
    /// Why, for the history.
    note: Option<String>,
}

/// Changes to a rule. What is left out stays.
#[derive(InputObject)]
struct RuleUpdateInput {
    /// The game's slug.
    game: String,
    /// The `Game.revision` that you saw. If a field that this changes is newer, that is a `CONFLICT`.
    base_revision: i32,
    /// Its id.
    rule: ID,
    /// A species' name, `family:` and a family's, or `parents:A:B` for a child of those two species.
    base: Option<String>,
    /// A species' name, `family:` and a family's, or `parents:A:B` for a child of those two species.
    mate: Option<String>,
    /// What they give.
    offspring: Option<String>,
    /// The plus that one of the parents must have.
    min_plus: Option<i32>,
    /// Whether it holds only over the link cable.
    link: Option<bool>,
    /// The plus that the child must come to, before `extraPlus`.
    min_child_plus: Option<i32>,
    /// What it adds to the child's plus.
    extra_plus: Option<i32>,
    /// In a game with offers, the rank that a parent must have on a side that is a family.
    rank: MaybeUndefined<String>,
    /// In a game with powers, the sex that the base must have.
    base_sex: MaybeUndefined<Sex>,
    /// Why, for the history.
    note: Option<String>,
}

/// A rule to remove.
#[derive(InputObject)]
struct RuleRemoveInput {
    /// The game's slug.
    game: String,
    /// The `Game.revision` that you saw. If a field that this changes is newer, that is a `CONFLICT`.
    base_revision: i32,
    /// Its id.
    rule: ID,
    /// Why, for the history.
    note: Option<String>,
}

/// A rule of a natural game. What is left out stays; a new rule begins as one child of the mother's kind in 270 days.
#[derive(InputObject)]
struct OffspringRuleInput {
    /// The mate's species; null for an asexual birth.
    mate: MaybeUndefined<String>,
    /// Whether a mate of any sex will do.
    any_sex: Option<bool>,
    /// The child's species; null if they mate but never conceive.
    child: MaybeUndefined<String>,
    /// The fewest young.
    min_litter: Option<i32>,
    /// The most young.
    max_litter: Option<i32>,
    /// The days from conception to birth, give or take 5%.
    gestation_days: Option<i32>,
    /// How often it applies, beside her other rules for this mate.
    weight: Option<i32>,
}

impl From<OffspringRuleInput> for OffspringRuleEdit {
    fn from(input: OffspringRuleInput) -> Self {
        Self {
            mate: input.mate.into(),
            any_sex: input.any_sex,
            child: input.child.into(),
            litter: [input.min_litter, input.max_litter],
            gestation: input.gestation_days,
            weight: input.weight,
        }
    }
}

/// A new rule of a natural game.
#[derive(InputObject)]
struct OffspringRuleAddInput {
    /// The game's slug.
    game: String,
    /// The mother's species.
    species: String,
    /// The mother's caste.
    #[graphql(default = "FEMALE")]
    caste: String,
    /// What it says.
    rule: OffspringRuleInput,
    /// Why, for the history.
    note: Option<String>,
}

/// Changes to a rule of a natural game.
#[derive(InputObject)]
struct OffspringRuleUpdateInput {
    /// The game's slug.
    game: String,
    /// The `Game.revision` that you saw. If a field that this changes is newer, that is a `CONFLICT`.
    base_revision: i32,
    /// The mother's species.
    species: String,
    /// The mother's caste.
    #[graphql(default = "FEMALE")]
    caste: String,
    /// The rule's position among its caste's, from 0.
    index: i32,
    /// What it says.
    rule: OffspringRuleInput,
    /// Why, for the history.
    note: Option<String>,
}

/// A rule of a natural game to remove.
#[derive(InputObject)]
struct OffspringRuleRemoveInput {
    /// The game's slug.
    game: String,
    /// The `Game.revision` that you saw. If a field that this changes is newer, that is a `CONFLICT`.
    base_revision: i32,
    /// The mother's species.
    species: String,
    /// The mother's caste.
    #[graphql(default = "FEMALE")]
    caste: String,
    /// The rule's position among its caste's, from 0.
    index: i32,
    /// Why, for the history.
    note: Option<String>,
}

#[derive(Default)]
pub struct RuleMutations;

#[Object]
impl RuleMutations {
    /// Adds a rule to a synthesis game. A member's edit becomes a proposal.
    async fn rule_add(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The edit.")] input: RuleAddInput,
    ) -> Result<GameEditPayload> {
        let RuleAddInput { base, mate, offspring, min_plus, link, min_child_plus, extra_plus, .. } = input;
        let basis = basis(input.game, None, input.note);
        let edit = RuleEdit {
            base: Some(base),
            mate: Some(mate),
            offspring: Some(offspring),
            min_plus,
            link,
            min_child_plus,
            extra_plus,
            rank: input.rank.into(),
            base_sex: input.base_sex.map_value(Into::into).into(),
        };
        GameEditPayload::new(session(ctx).games().add_rule(&basis, &edit).await)
    }

    /// Changes a rule. With other parents, another gate or another link it gets a new id. A member's edit becomes a proposal.
    async fn rule_update(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The edit.")] input: RuleUpdateInput,
    ) -> Result<GameEditPayload> {
        let RuleUpdateInput { base, mate, offspring, min_plus, link, min_child_plus, extra_plus, .. } = input;
        let basis = basis(input.game, Some(input.base_revision), input.note);
        let edit = RuleEdit {
            base,
            mate,
            offspring,
            min_plus,
            link,
            min_child_plus,
            extra_plus,
            rank: input.rank.into(),
            base_sex: input.base_sex.map_value(Into::into).into(),
        };
        GameEditPayload::new(session(ctx).games().update_rule(&basis, &input.rule, &edit).await)
    }

    /// Removes a rule from a synthesis game. A member's edit becomes a proposal.
    async fn rule_remove(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The edit.")] input: RuleRemoveInput,
    ) -> Result<GameEditPayload> {
        let basis = basis(input.game, Some(input.base_revision), input.note);
        GameEditPayload::new(session(ctx).games().remove_rule(&basis, &input.rule).await)
    }

    /// Gives a caste of a natural game another rule. A member's edit becomes a proposal.
    async fn offspring_rule_add(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The edit.")] input: OffspringRuleAddInput,
    ) -> Result<GameEditPayload> {
        let basis = basis(input.game, None, input.note);
        let mother = Mother { species: input.species, caste: input.caste };
        GameEditPayload::new(
            session(ctx).games().add_offspring_rule(&basis, &mother, &input.rule.into()).await,
        )
    }

    /// Changes a rule of a natural game. A member's edit becomes a proposal.
    async fn offspring_rule_update(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The edit.")] input: OffspringRuleUpdateInput,
    ) -> Result<GameEditPayload> {
        let basis = basis(input.game, Some(input.base_revision), input.note);
        let mother = Mother { species: input.species, caste: input.caste };
        GameEditPayload::new(
            session(ctx)
                .games()
                .update_offspring_rule(&basis, &mother, input.index, &input.rule.into())
                .await,
        )
    }

    /// Removes a rule from a natural game. A member's edit becomes a proposal.
    async fn offspring_rule_remove(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The edit.")] input: OffspringRuleRemoveInput,
    ) -> Result<GameEditPayload> {
        let basis = basis(input.game, Some(input.base_revision), input.note);
        let mother = Mother { species: input.species, caste: input.caste };
        GameEditPayload::new(session(ctx).games().remove_offspring_rule(&basis, &mother, input.index).await)
    }
}
