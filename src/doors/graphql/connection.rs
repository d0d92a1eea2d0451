//! Relay connections.

use std::str::FromStr;

use async_graphql::{Context, Object, Result, SimpleObject};

use super::account::{Account, Token};
use super::games::audit::OutcomeDiff;
use super::games::history::{Change, RecordDiff};
use super::games::recipe::Rule;
use super::games::skill::Skill;
use super::games::species::Species;
use super::int;
use super::pedigrees::herd::{Generation, Mate, MeanKinship};
use super::pedigrees::kinship::Contribution;
use super::pedigrees::management::FounderShare;
use super::pedigrees::relatives::Relative;
use super::stables::animal::Animal;
use super::stables::birth::Birth;
use super::stables::chronicle::{Brood, Event};
use super::stables::pairs::SpeciesPair;
use super::stables::stable::Stable;
use super::sync::Proposal;
use crate::app::{Code, Error, Page, Window};

const USUAL_SIZE: u32 = 500;
const MAX_SIZE: u32 = 1_000;

/// Where a page lies in its list.
#[derive(SimpleObject)]
struct PageInfo {
    /// Whether items follow this page.
    has_next_page: bool,
    /// Whether items come before this page.
    has_previous_page: bool,
    /// The first item's cursor, to pass as `before`.
    start_cursor: Option<String>,
    /// The last item's cursor, to pass as `after`.
    end_cursor: Option<String>,
}

/// A connection field's arguments.
pub struct Paging {
    pub first: Option<i32>,
    pub after: Option<String>,
    pub last: Option<i32>,
    pub before: Option<String>,
}

impl Paging {
    pub fn window<Cursor: FromStr>(&self, ctx: &Context<'_>) -> Result<Window<Cursor>> {
        let refuse = |code, message: String| Error::user(code, [], message);
        let size = match (self.first, self.last) {
            (None, None) => Ok(USUAL_SIZE),
            (Some(_), Some(_)) => Err(refuse(Code::Invalid, "give first or last, not both".into())),
            (Some(size), None) | (None, Some(size)) => {
                u32::try_from(size).ok().filter(|&size| size <= MAX_SIZE).ok_or_else(|| {
                    let code = if size < 0 { Code::Invalid } else { Code::Limit };
                    refuse(code, format!("a page holds from 0 to {MAX_SIZE} items, not {size}"))
                })
            }
        }?;
        let cursor = |name: &str, text: &Option<String>| {
            let parsed = text.as_deref().map(Cursor::from_str).transpose();
            parsed.map_err(|_| refuse(Code::Invalid, format!("{name} is not a cursor of this list")))
        };
        Ok(Window {
            after: cursor("after", &self.after)?,
            before: cursor("before", &self.before)?,
            size,
            from_end: self.last.is_some(),
            wants_total: ctx.look_ahead().field("totalCount").exists(),
        })
    }

    /// How many items from the start of a list [`Self::cut`] needs, to give the page and say whether more follow.
    pub fn reach(&self, ctx: &Context<'_>) -> Result<usize> {
        let Window { after, size, from_end, .. } = self.window::<usize>(ctx)?;
        Ok(if from_end { usize::MAX } else { after.unwrap_or(0).saturating_add(size as usize + 2) })
    }

    /// Cuts a page from a whole list, whose cursors are positions.
    pub fn cut<T>(&self, ctx: &Context<'_>, list: Vec<T>) -> Result<Page<(String, T)>> {
        let window = self.window::<usize>(ctx)?;
        let total = list.len();
        let mut end = window.before.unwrap_or(total).min(total);
        let mut start = window.after.map_or(0, |after| after.saturating_add(1)).min(end);
        if window.from_end {
            start = start.max(end.saturating_sub(window.size as usize));
        } else {
            end = end.min(start + window.size as usize);
        }
        let items =
            list.into_iter().enumerate().take(end).skip(start).map(|(at, item)| (at.to_string(), item));
        Ok(Page { items: items.collect(), has_previous: start > 0, has_next: end < total, total })
    }
}

macro_rules! connection {
    ($connection:ident, $edge:ident, $node:ty) => {
        pub struct $connection(pub Page<(String, $node)>);

        /// An item of a list, with its place in it.
        #[derive(SimpleObject)]
        struct $edge<'a> {
            /// To pass as `after` or `before`.
            cursor: &'a str,
            /// The item.
            node: &'a $node,
        }

        /// A page of a list. It holds 500 items unless `first` or `last` asks for another number, up to 1,000.
        #[Object]
        impl $connection {
            /// The items.
            async fn nodes(&self) -> Vec<&$node> {
                self.0.items.iter().map(|(_, node)| node).collect()
            }

            /// The items with their cursors.
            async fn edges(&self) -> Vec<$edge<'_>> {
                self.0.items.iter().map(|(cursor, node)| $edge { cursor, node }).collect()
            }

            /// Where the page lies in the list.
            async fn page_info(&self) -> PageInfo {
                PageInfo {
                    has_next_page: self.0.has_next,
                    has_previous_page: self.0.has_previous,
                    start_cursor: self.0.items.first().map(|(cursor, _)| cursor.clone()),
                    end_cursor: self.0.items.last().map(|(cursor, _)| cursor.clone()),
                }
            }

            /// How many items the whole list has.
            async fn total_count(&self) -> i32 {
                int(self.0.total)
            }
        }
    };
}

connection!(AccountConnection, AccountEdge, Account);
connection!(AnimalConnection, AnimalEdge, Animal);
connection!(BirthConnection, BirthEdge, Birth);
connection!(BroodConnection, BroodEdge, Brood);
connection!(EventConnection, EventEdge, Event);
connection!(ContributionConnection, ContributionEdge, Contribution);
connection!(FounderShareConnection, FounderShareEdge, FounderShare);
connection!(GenerationConnection, GenerationEdge, Generation);
connection!(MateConnection, MateEdge, Mate);
connection!(MeanKinshipConnection, MeanKinshipEdge, MeanKinship);
connection!(RelativeConnection, RelativeEdge, Relative);
connection!(SkillConnection, SkillEdge, Skill);
connection!(SpeciesConnection, SpeciesEdge, Species);
connection!(StableConnection, StableEdge, Stable);
connection!(TokenConnection, TokenEdge, Token);
connection!(ChangeConnection, ChangeEdge, Change);
connection!(OutcomeDiffConnection, OutcomeDiffEdge, OutcomeDiff);
connection!(RecordDiffConnection, RecordDiffEdge, RecordDiff);
connection!(RuleConnection, RuleEdge, Rule);
connection!(ProposalConnection, ProposalEdge, Proposal);
connection!(SpeciesPairConnection, SpeciesPairEdge, SpeciesPair);
