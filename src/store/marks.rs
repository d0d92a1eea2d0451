//! Cheap readings that change whenever something else does.

use std::collections::HashMap;

use sha2::{Digest, Sha256};
use uuid::Uuid;

use super::Result;
use super::db::sql::{Reader, Sql};
use crate::domain::ids::{GameId, StableId, TokenId};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Watched {
    Game(GameId),
    Stable(StableId),
    /// It is there while it is not revoked.
    Token(TokenId),
    /// It is there while the server has no token.
    TokenlessMode,
}

/// It means nothing but that two states differ.
pub type Mark = String;

impl Reader {
    async fn add_marks(
        &mut self,
        select: &'static str,
        wanted: Vec<(Uuid, Watched)>,
        marks: &mut HashMap<Watched, Mark>,
    ) -> Result<()> {
        let ids = Vec::from_iter(wanted.iter().map(|&(id, _)| id));
        let wanted: HashMap<Uuid, Watched> = wanted.into_iter().collect();
        for row in self.all_for(&ids, |ids| Sql::new(select).within(ids)).await? {
            let mark = row.get("mark")?;
            marks.extend(wanted.get(&row.get("id")?).map(|&watched| (watched, mark)));
        }
        Ok(())
    }

    /// What is gone has none.
    pub async fn marks(&mut self, watched: &[Watched]) -> Result<HashMap<Watched, Mark>> {
        let mut marks = HashMap::new();
        let (mut games, mut stables, mut tokens) = (Vec::new(), Vec::new(), Vec::new());
        for &one in watched {
            match one {
                Watched::Game(id) => games.push((id.uuid(), one)),
                Watched::Stable(id) => stables.push((id.uuid(), one)),
                Watched::Token(id) => tokens.push((id.uuid(), one)),
                Watched::TokenlessMode => {
                    marks.extend((!self.has_tokens().await?).then(|| (one, Mark::new())))
                }
            }
        }
        let of_stables =
            "SELECT id, revision || ' ' || incarnation || ' ' || published AS mark FROM stables WHERE id";
        let of_tokens = "SELECT t.id, role AS mark FROM tokens t JOIN accounts a ON a.id = account_id
            WHERE revoked_at IS NULL AND t.id";
        self.add_marks("SELECT id, revision || '' AS mark FROM games WHERE id", games, &mut marks).await?;
        self.add_marks(of_stables, stables, &mut marks).await?;
        self.add_marks(of_tokens, tokens, &mut marks).await?;
        Ok(marks)
    }

    /// A hash that changes with anything that a caller without a token can read.
    pub async fn public_stamp(&mut self) -> Result<[u8; 32]> {
        let sql = "SELECT id, revision || '' AS mark FROM games
            UNION ALL SELECT id, revision || ' ' || incarnation FROM stables WHERE published = TRUE
            UNION ALL SELECT id, link_key || (SELECT count(*) FROM accounts WHERE is_deleted = TRUE)
                || EXISTS (SELECT 1 FROM tokens) FROM instance
            ORDER BY 1";
        let mut hash = Sha256::new();
        for row in self.all(Sql::new(sql)).await? {
            hash.update(format!("{} {}\n", row.get::<Uuid>("id")?, row.get::<Mark>("mark")?));
        }
        Ok(hash.finalize().into())
    }
}
