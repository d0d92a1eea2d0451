//! Members' edits and pushes, which a curator accepts or rejects.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::game_feed::Header;
use super::{Syncing, json};
use crate::app::error::Mistakes;
use crate::app::games::history::normal_key;
use crate::app::games::write::{Authorship, GameWrite, checked};
use crate::app::{Code, Error, Page, Result, Trial, Window, limits, now};
use crate::domain::account::{ProposalState, Role};
use crate::domain::game_records::{Difference, Edit, Entry, Key, Records, order};
use crate::domain::ids::{AccountId, ProposalId, RecordId};
use crate::domain::names::quote;
use crate::store::{Proposal, ProposalFilter};

/// How many rejected proposals are searched for an order of records. Each is read while the game is locked.
const COMPARED_ORDERS: usize = 20;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Decision<'a> {
    Accept,
    /// Only the records with these keys.
    AcceptOnly(&'a [String]),
    Reject,
}

/// What an edit or a push asks for. A proposal stores it as JSON, so a field that is added needs a default.
#[derive(Serialize, Deserialize)]
pub(super) struct Content {
    /// A key, the id that it has at the sender's, and its record before and after.
    edits: Vec<(Key, Option<RecordId>, [Option<Entry>; 2])>,
    order: Vec<Key>,
    reordered: bool,
}

impl Content {
    pub fn new(records: &Records, edits: Vec<Edit>, Header { order, reordered, .. }: Header) -> Self {
        let with_old = |Edit { key, id, entry }| {
            let old = records.get(&key).cloned();
            (old != entry || id != records.id(&key)).then_some((key, id, [old, entry]))
        };
        Self { edits: edits.into_iter().filter_map(with_old).collect(), order, reordered }
    }

    /// The same edits, on top of what has been changed in other fields of their records since they were proposed.
    fn rebased(mut self, records: &Records) -> Self {
        for (key, _, [before, after]) in &mut self.edits {
            if let (Some(before), Some(after), Some(current)) = (before, after, records.get(key)) {
                *after = after.with_changes_of(current, before);
            }
        }
        self
    }

    /// Keeps only the edits under `keys`, and gives the keys of the others.
    fn keep_only(&mut self, keys: &[String]) -> Result<Vec<Key>> {
        let mut mistakes = Mistakes::default();
        let own: HashSet<&Key> = self.edits.iter().map(|edit| &edit.0).collect();
        let wanted: HashSet<Key> = keys.iter().map(|key| normal_key(key)).collect();
        for key in wanted.iter().filter(|key| !own.contains(key)) {
            mistakes.note(
                Code::NotFound,
                "keys",
                format!("the proposal has no record with the key {}", quote(key)),
            );
        }
        if wanted.is_empty() && !self.edits.is_empty() {
            mistakes.note(Code::Invalid, "keys", "choose at least one record, or reject the proposal");
        }
        mistakes.check()?;
        Ok(self.edits.extract_if(.., |edit| !wanted.contains(&edit.0)).map(|edit| edit.0).collect())
    }

    pub fn applied_to(&self, records: &Records) -> Records {
        let mut new = records.clone();
        let old_order = records.order();
        new.apply(self.edits.iter().map(|(key, id, [_, entry])| Edit {
            key: key.clone(),
            id: *id,
            entry: entry.clone(),
        }));
        new.arrange(&match self.reordered {
            true => order::interleave(&self.order, &old_order),
            false => order::interleave(&old_order, &self.order),
        });
        new
    }

    fn fingerprint(&self) -> String {
        let edits: Vec<_> = self.edits.iter().map(|(key, _, records)| (key, records)).collect();
        hex::encode(Sha256::digest(json(&(edits, self.reordered.then_some(&self.order)))))
    }
}

impl GameWrite {
    /// Whether a rejected proposal asked for the same order of records. The member's instance leaves out
    /// rejected edits itself, but the API does not show it the order that a proposal had.
    async fn has_rejected_order(&mut self, rejected: &[Proposal], content: &Content) -> Result<bool> {
        let game = self.head.id;
        let latest = rejected.iter().rev().filter(|proposal| proposal.game == game);
        for proposal in Vec::from_iter(latest.take(COMPARED_ORDERS)) {
            let earlier: Content = self.db.proposal_content(proposal.id).await?;
            if earlier.reordered && !order::differs(&earlier.order, &content.order) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

impl Syncing<'_> {
    /// Proposes that a locked game's records become `new`.
    pub(in crate::app) async fn propose_records(
        &self,
        write: GameWrite,
        new: &Records,
        by: Authorship,
    ) -> Result<Proposal> {
        let edits = write.records.differing_keys(new).iter().map(|key| new.edit(key)).collect();
        let header = Header {
            order: new.order(),
            reordered: order::differs(&write.records.order(), &new.order()),
            ..Header::default()
        };
        let content = Content::new(&write.records, edits, header);
        let base = write.head.revision - 1;
        self.propose(write, content, base, by, None).await
    }

    /// A repeat of an open or a rejected proposal gives that one.
    pub(super) async fn propose(
        &self,
        mut write: GameWrite,
        mut content: Content,
        base: i64,
        by: Authorship,
        replaces: Option<&str>,
    ) -> Result<Proposal> {
        let author = self.writer()?;
        let own = |state| ProposalFilter { game: None, author: Some(author), state: Some(state) };
        let newest = Window { from_end: true, ..Window::first(limits::LIST_ITEMS as u32) };
        let open = write.db.proposal_page(own(ProposalState::Open), newest).await?.items;
        let rejected = write.db.proposal_page(own(ProposalState::Rejected), newest).await?.items;
        if content.reordered
            && !content.edits.is_empty()
            && write.has_rejected_order(&rejected, &content).await?
        {
            content.reordered = false;
        }

        let new = content.applied_to(&write.records);
        let fingerprint = content.fingerprint();
        write.check_current(&new, base, "page").await?;
        write.check_mechanics(
            &new.settings().map(|settings| *settings.mechanics.clone()).unwrap_or_default(),
        )?;
        let keys = write.records.differing_keys(&new);
        checked(new, keys).await?;

        let replaced = open.iter().find(|open_one| {
            open_one.game == write.head.id && Some(open_one.id) == replaces.and_then(ProposalId::parse)
        });
        let is_same =
            |open_one: &&Proposal| open_one.game == write.head.id && open_one.fingerprint == fingerprint;
        // An open one is based on an earlier revision, and may have gone stale; only a new one can be accepted.
        let repeated = open
            .iter()
            .filter(|open_one| open_one.base_revision == base)
            .chain(&rejected)
            .find(is_same)
            .cloned();
        let proposal = match repeated {
            Some(proposal) => proposal,
            None if replaced.is_none() && open.len() >= limits::OPEN_PROPOSALS => {
                return Err(Error::user(
                    Code::Limit,
                    [],
                    format!("an account has at most {} open proposals", limits::OPEN_PROPOSALS),
                ));
            }
            None => {
                let proposal = Proposal {
                    id: ProposalId::generate(),
                    game: write.head.id,
                    slug: write.slug.clone(),
                    author,
                    author_name: self.account().map(|account| account.name).unwrap_or_default(),
                    created_at: now(),
                    note: by.note,
                    base_revision: base,
                    fingerprint,
                    state: ProposalState::Open,
                    curator_name: None,
                    reply: None,
                    left_out: Vec::new(),
                };
                write.db.add_proposal(&proposal, json(&content)).await?;
                proposal
            }
        };
        if let Some(replaced) = replaced.filter(|earlier| earlier.id != proposal.id) {
            write.db.delete_proposal(replaced.id).await?;
        }
        write.commit(false).await?;
        Ok(proposal)
    }

    /// `None` for a curator, who sees all proposals.
    fn only_proposals_by(&self) -> Option<AccountId> {
        self.acting_as(Role::Curator).is_err().then(|| self.reader())
    }

    /// Oldest first. A member sees only their own.
    pub async fn proposals(
        &self,
        game: Option<&str>,
        state: Option<ProposalState>,
        window: Window<ProposalId>,
    ) -> Result<Page<Proposal>> {
        let game = match game {
            Some(slug) => Some(self.games().existing(slug).await?.id),
            None => None,
        };
        let filter = ProposalFilter { game, author: self.only_proposals_by(), state };
        Ok(self.store().read().await?.proposal_page(filter, window).await?)
    }

    pub async fn proposal(&self, reference: &str) -> Result<Option<Proposal>> {
        let found =
            self.store().read().await?.proposals(ProposalId::parse(reference).as_slice()).await?.pop();
        Ok(found.filter(|proposal| self.only_proposals_by().is_none_or(|own| own == proposal.author)))
    }

    /// From the game as it was when the proposal was made.
    pub async fn proposed_edits(&self, proposal: &Proposal) -> Result<Vec<Difference>> {
        let content: Content = self.store().read().await?.proposal_content(proposal.id).await?;
        Ok(content
            .edits
            .into_iter()
            .map(|(key, _, [before, after])| Difference { key, before, after })
            .collect())
    }

    /// What accepting it would change in the game as it is now.
    pub async fn try_proposal(&self, proposal: &Proposal) -> Result<Trial> {
        let content: Content = self.store().read().await?.proposal_content(proposal.id).await?;
        let game = self.games().existing(&proposal.slug).await?;
        let [old, _] = Records::of_game(&game);
        let new = content.rebased(&old).applied_to(&old);
        self.games().trial_of(Some(game), old, new).await
    }

    /// An accepted proposal becomes a change by its author. That is a conflict if a field that it changes is newer.
    pub async fn decide_proposal(
        &self,
        reference: &str,
        decision: Decision<'_>,
        reply: Option<&str>,
    ) -> Result<Proposal> {
        let curator = self.acting_as(Role::Curator)?;
        let mut mistakes = Mistakes::default();
        let reply = mistakes.change_note(reply);
        mistakes.check().map_err(|error| error.renamed("note", "reply"))?;
        let unknown = || {
            Error::user(Code::NotFound, ["proposal"], format!("there is no proposal {}", quote(reference)))
        };
        let found = self.proposal(reference).await?.ok_or_else(unknown)?;
        let mut write = self.games().begin_existing_game(&found.slug).await?;
        let proposal = write.db.proposals(&[found.id]).await?.pop().ok_or_else(unknown)?;
        if proposal.state != ProposalState::Open {
            return Err(Error::user(
                Code::Conflict,
                ["proposal"],
                format!("the proposal has been {} already", proposal.state.as_str()),
            ));
        }

        let accepts = decision != Decision::Reject;
        let mut left_out = Vec::new();
        let state = if accepts { ProposalState::Accepted } else { ProposalState::Rejected };
        let curator_name = self.account().map(|account| account.name);
        let mut change = None;
        if accepts {
            let mut content: Content = write.db.proposal_content(proposal.id).await?;
            if let Decision::AcceptOnly(keys) = decision {
                left_out = content.keep_only(keys)?;
            }
            let new = content.rebased(&write.records).applied_to(&write.records);
            let extent = if left_out.is_empty() { "" } else { " in part" };
            let lines = proposal
                .note
                .iter()
                .cloned()
                .chain(curator_name.iter().map(|name| format!("Accepted{extent} by {name}")));
            let by =
                Authorship { account: Some(proposal.author), note: Some(Vec::from_iter(lines).join("\n")) };
            change = write.save_unchecked(new, Some((proposal.base_revision, "proposal")), by).await?;
        }
        write.db.decide_proposal(proposal.id, state, curator, reply.as_deref(), &left_out).await?;
        write.commit(change.is_some()).await?;
        Ok(Proposal { state, curator_name, reply, left_out, ..proposal })
    }
}
