//! Recording births, and undoing them.

use async_graphql::{Context, ID, InputObject, Object, Result, SimpleObject};

use crate::app::plans::IfNeeded;
use crate::app::{BirthOrder, Label, Observed};
use crate::doors::graphql::errors::{UserError, split};
use crate::doors::graphql::session;
use crate::doors::graphql::stables::animal::Animal;
use crate::doors::graphql::stables::birth::Birth;
use crate::doors::graphql::values::{Sex, StatsInput};

/// A birth to record.
#[derive(InputObject)]
struct BirthRecordInput {
    /// The parent that is chosen first.
    base: ID,
    /// The other parent. Left out for an asexual birth.
    mate: Option<ID>,
    /// The level that the base has reached, if the stable's record of it is behind.
    base_level: Option<i32>,
    /// The level that the mate has reached, if the stable's record of it is behind.
    mate_level: Option<i32>,
    /// The same seed, parents and rules give the same birth. Random by default.
    seed: Option<i32>,
    /// The sex of the child, or of the whole litter. Drawn by default.
    sex: Option<Sex>,
    /// Whether the parents breed over the link cable.
    #[graphql(default = false)]
    link: bool,
    /// The first child's tag. By default, the next free number.
    tag: Option<String>,
    /// The first child's name.
    name: Option<String>,
    /// For eggs that need a host or a corpse; by default, the first that will do.
    host: Option<ID>,
    /// The date of the birth: `2012`, `2012-05` or `2012-05-31`. It cannot be before that of a parent.
    born: Option<String>,
    /// The species that is picked, where the pair has an offer.
    pick: Option<String>,
    /// Where the player picks the child's skills: those. By default its own, and then its parents' while it has room.
    skills: Option<Vec<String>>,
    /// Whether the egg is laid with the game's `Mechanics.boost`.
    #[graphql(default = false)]
    boost: bool,
    /// The child that the real game gave, in place of a simulated one.
    observed: Option<ObservedInput>,
    /// A repeat with the same key returns the first answer and changes nothing.
    idempotency_key: Option<String>,
}

/// What one of a litter is called.
#[derive(InputObject)]
struct LabelInput {
    /// By default, the next free number.
    tag: Option<String>,
    /// Its name.
    name: Option<String>,
}

/// A child as it was seen in the real game. What is left out follows the rules.
#[derive(InputObject)]
struct ObservedInput {
    /// Its sex.
    sex: Sex,
    /// Its species, even if the rules say otherwise.
    species: Option<String>,
    /// Its plus.
    plus: Option<i32>,
    /// Its stats.
    stats: Option<StatsInput>,
    /// In a natural game, the sexes of the others in its litter.
    littermates: Option<Vec<Sex>>,
    /// Their tags and names, in the same order.
    littermate_labels: Option<Vec<LabelInput>>,
    /// The skills that it has, where they are picked or pass by chance.
    skills: Option<Vec<String>>,
}

/// The answer to the mutation of the same name.
#[derive(SimpleObject)]
struct BirthRecordPayload {
    /// The first of `births`.
    birth: Option<Birth>,
    /// Two where both parents conceive.
    births: Vec<Birth>,
    /// Why nothing was changed; empty on success.
    user_errors: Vec<UserError>,
}

/// A birth to undo.
#[derive(InputObject)]
struct BirthUndoInput {
    /// The birth.
    birth: ID,
    /// Refuse while its child is needed by a saved plan of which it is not a step. The `CONFLICT` names the plans.
    #[graphql(default = false)]
    unless_needed: bool,
}

/// The answer to the mutation of the same name.
#[derive(SimpleObject)]
struct BirthUndoPayload {
    /// The parents, which are back. A catch that a plan's step added for this birth is removed instead.
    parents: Vec<Animal>,
    /// Why nothing was changed; empty on success.
    user_errors: Vec<UserError>,
}

#[derive(Default)]
pub struct BirthMutations;

#[Object]
impl BirthMutations {
    /// Simulates one birth now, or takes one that was observed, and records it.
    async fn birth_record(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The birth.")] input: BirthRecordInput,
    ) -> Result<BirthRecordPayload> {
        let observed = input.observed.map(|seen| Observed {
            sex: seen.sex.into(),
            species: seen.species,
            skills: seen.skills,
            plus: seen.plus,
            stats: StatsInput::values(seen.stats),
            labels: seen
                .littermate_labels
                .into_iter()
                .flatten()
                .map(|LabelInput { tag, name }| Label { tag, name })
                .collect(),
            littermates: seen.littermates.into_iter().flatten().map(Into::into).collect(),
        });
        let order = BirthOrder {
            levels: [input.base_level, input.mate_level],
            link: input.link,
            seed: input.seed,
            sex: input.sex.map(Into::into),
            tag: input.tag,
            name: input.name,
            observed,
            born: input.born,
            pick: input.pick,
            skills: input.skills,
            boost: input.boost,
            host: input.host.map(|id| id.0),
        };
        let mate = input.mate.as_ref().map(|id| id.as_str().into());
        let key = input.idempotency_key.as_deref();
        let (births, user_errors) =
            split(session(ctx).births().record(input.base.as_str().into(), mate, &order, key).await)?;
        let births = births.unwrap_or_default();
        let birth = births.first().cloned().map(Birth);
        Ok(BirthRecordPayload { birth, births: births.into_iter().map(Birth).collect(), user_errors })
    }

    /// Removes a birth and its offspring, which must not have bred. The parents get back the levels and skills that
    /// they had before.
    async fn birth_undo(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The birth.")] input: BirthUndoInput,
    ) -> Result<BirthUndoPayload> {
        let if_needed = IfNeeded::refusing(input.unless_needed);
        let (undone, user_errors) = split(session(ctx).births().undo(&input.birth, if_needed).await)?;
        Ok(BirthUndoPayload {
            parents: undone.into_iter().flat_map(|undone| undone.parents).map(Animal::from).collect(),
            user_errors,
        })
    }
}
