//! The changes and proposals that nobody has announced yet.

use jiff::Timestamp;
use uuid::Uuid;

use super::Result;
use super::db::sql::{Reader, Sql, Transaction, values};

pub struct Unannounced {
    /// Of the change or the proposal.
    pub id: Uuid,
    pub slug: String,
    /// `None` for a proposal.
    pub revision: Option<i64>,
}

impl Reader {
    /// Those since a time, oldest first. What a release has changed is no news.
    pub async fn unannounced(&mut self, since: Timestamp, most: u32) -> Result<Vec<Unannounced>> {
        let sql = "SELECT news.id, slug, news.revision FROM (
                SELECT id, game_id, revision, recorded_at AS made_at FROM game_changes
                    WHERE recorded_at >= $1 AND author_id IS NOT NULL
                UNION ALL SELECT id, game_id, NULL, created_at FROM proposals WHERE created_at >= $1
            ) AS news JOIN games ON games.id = game_id
            WHERE news.id NOT IN (SELECT id FROM announcements) ORDER BY made_at, news.revision LIMIT $2";
        let rows = self.all(Sql::with(sql, values![since.as_millisecond(), most])).await?;
        rows.iter()
            .map(|row| {
                Ok(Unannounced { id: row.get("id")?, slug: row.get("slug")?, revision: row.get("revision")? })
            })
            .collect()
    }
}

impl Transaction {
    /// Gives `true` once for each, also across processes. It forgets the claims from before `oldest`.
    pub async fn claim_announcement(&mut self, id: Uuid, now: Timestamp, oldest: Timestamp) -> Result<bool> {
        self.run(Sql::with(
            "DELETE FROM announcements WHERE announced_at < $1",
            values![oldest.as_millisecond()],
        ))
        .await?;
        let sql = "INSERT INTO announcements (id, announced_at) VALUES ($1, $2) ON CONFLICT DO NOTHING RETURNING id";
        Ok(self.first(Sql::with(sql, values![id, now.as_millisecond()])).await?.is_some())
    }
}
