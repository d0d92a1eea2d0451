//! Members' pushes, which wait for a curator.

use jiff::Timestamp;

use crate::domain::account::ProposalState;
use crate::domain::ids::{AccountId, GameId, ProposalId};
use crate::store::db::sql::{Reader, Row, Sql, Transaction, Value, values};
use crate::store::{Error, Page, Result, Window};

#[derive(Debug, Clone)]
pub struct Proposal {
    pub id: ProposalId,
    pub game: GameId,
    pub slug: String,
    pub author: AccountId,
    pub author_name: String,
    pub created_at: Timestamp,
    pub note: Option<String>,
    pub base_revision: i64,
    pub fingerprint: String,
    pub state: ProposalState,
    pub curator_name: Option<String>,
    pub reply: Option<String>,
    /// The keys of the records that were not accepted with the others.
    pub left_out: Vec<String>,
}

/// What is `None` lets every proposal pass.
#[derive(Debug, Clone, Copy, Default)]
pub struct ProposalFilter {
    pub game: Option<GameId>,
    pub author: Option<AccountId>,
    pub state: Option<ProposalState>,
}

const PROPOSALS: &str =
    "SELECT p.id, game_id, g.slug, author_id, a.name AS author_name, created_at, note, base_revision,
    fingerprint, state, c.name AS curator_name, reply, left_out FROM proposals p JOIN games g ON g.id = game_id
    JOIN accounts a ON a.id = author_id LEFT JOIN accounts c ON c.id = curator_id WHERE";

fn proposal(row: &Row) -> Result<Proposal> {
    Ok(Proposal {
        id: row.get("id")?,
        game: row.get("game_id")?,
        slug: row.get("slug")?,
        author: row.get("author_id")?,
        author_name: row.get("author_name")?,
        created_at: row.time("created_at")?,
        note: row.get("note")?,
        base_revision: row.get("base_revision")?,
        fingerprint: row.get("fingerprint")?,
        state: row.word("state", ProposalState::parse)?,
        curator_name: row.get("curator_name")?,
        reply: row.get("reply")?,
        left_out: row.json("left_out")?.unwrap_or_default(),
    })
}

impl Reader {
    pub async fn proposals(&mut self, ids: &[ProposalId]) -> Result<Vec<Proposal>> {
        self.all_for(ids, |ids| Sql::new(PROPOSALS).push("p.id").within(ids).push("ORDER BY p.id"))
            .await?
            .iter()
            .map(proposal)
            .collect()
    }

    /// Oldest first.
    pub async fn proposal_page(
        &mut self,
        filter: ProposalFilter,
        window: Window<ProposalId>,
    ) -> Result<Page<Proposal>> {
        let conditions = [
            filter.game.map(|game| ("AND game_id =", Value::from(game))),
            filter.author.map(|author| ("AND author_id =", author.into())),
            filter.state.map(|state| ("AND state =", state.as_str().into())),
        ];
        let rows = |sql: Sql| {
            let all = sql.push("FROM proposals WHERE TRUE");
            conditions.iter().flatten().fold(all, |sql, (text, value)| sql.push(text).bind(value.clone()))
        };
        let page = self.page_of_ids(window, rows).await?;
        let proposals = self.proposals(&page.items).await?;
        Ok(page.with_items(proposals))
    }

    pub async fn proposal_content<T: serde::de::DeserializeOwned>(&mut self, id: ProposalId) -> Result<T> {
        let row = self.first(Sql::with("SELECT content FROM proposals WHERE id = $1", values![id])).await?;
        row.map(|row| row.json("content"))
            .transpose()?
            .flatten()
            .ok_or_else(|| Error::Corrupt(format!("proposal {id}")))
    }
}

impl Transaction {
    /// For a locked game.
    pub async fn add_proposal(&mut self, proposal: &Proposal, content: String) -> Result<()> {
        let Proposal { id, game, author, created_at, note, base_revision, fingerprint, state, .. } =
            proposal.clone();
        let row = values![
            id,
            game,
            author,
            created_at.as_millisecond(),
            note,
            base_revision,
            fingerprint,
            state.as_str(),
            content
        ];
        self.insert(
            "proposals",
            &["id, game_id, author_id, created_at, note, base_revision, fingerprint, state, content"],
            vec![row],
        )
        .await
    }

    /// For a locked game.
    pub async fn decide_proposal(
        &mut self,
        id: ProposalId,
        state: ProposalState,
        curator: AccountId,
        reply: Option<&str>,
        left_out: &[String],
    ) -> Result<()> {
        let sql = "UPDATE proposals SET state = $2, curator_id = $3, reply = $4, left_out = $5 WHERE id = $1";
        let left_out = (!left_out.is_empty()).then(|| serde_json::json!(left_out).to_string());
        self.run(Sql::with(sql, values![id, state.as_str(), curator, reply, left_out])).await
    }

    /// For a locked game.
    pub async fn delete_proposal(&mut self, id: ProposalId) -> Result<()> {
        self.run(Sql::with("DELETE FROM proposals WHERE id = $1", values![id])).await
    }
}
