//! What the Discord bot remembers: each place's game, and recent answers.

use jiff::Timestamp;

use super::Result;
use super::db::sql::{Reader, Sql, Transaction, values};
use crate::domain::ids::{AccountId, GameId, StableId};

impl Reader {
    /// The slug of the game that was chosen for a place.
    pub async fn discord_game(&mut self, place: &str) -> Result<Option<String>> {
        let sql = "SELECT g.slug FROM discord_games d JOIN games g ON g.id = d.game_id WHERE d.place = $1";
        self.first(Sql::with(sql, values![place])).await?.map(|row| row.get("slug")).transpose()
    }

    pub async fn oldest_stable(&mut self, account: AccountId, game: GameId) -> Result<Option<StableId>> {
        let sql = "SELECT id FROM stables WHERE account_id = $1 AND game_id = $2 ORDER BY id LIMIT 1";
        self.first(Sql::with(sql, values![account, game])).await?.map(|row| row.get("id")).transpose()
    }

    /// One of the account's own answers, or one that was given in public.
    pub async fn discord_answer(&mut self, interaction: &str, account: AccountId) -> Result<Option<String>> {
        let sql = "SELECT answer FROM discord_answers WHERE interaction = $1 AND (account_id = $2 OR NOT is_private)";
        let row = self.first(Sql::with(sql, values![interaction, account])).await?;
        row.map_or(Ok(None), |row| row.get("answer"))
    }
}

impl Transaction {
    pub async fn set_discord_game(&mut self, place: &str, game: GameId) -> Result<()> {
        self.upsert("discord_games", &["place, game_id"], vec![values![place, game]]).await
    }

    /// Revokes an account's tokens, and forgets those that were revoked before, so that they cannot pile up.
    pub async fn retire_tokens(&mut self, account: AccountId, at: Timestamp) -> Result<()> {
        // The lock makes the second of two calls see the token that the first goes on to add.
        self.run(Sql::with("UPDATE accounts SET role = role WHERE id = $1", values![account])).await?;
        self.forget_revoked_tokens(account).await?;
        let revoke = "UPDATE tokens SET revoked_at = $2 WHERE account_id = $1";
        self.run(Sql::with(revoke, values![account, at.as_millisecond()])).await
    }

    /// Gives `false` if the interaction was claimed before.
    pub async fn claim_interaction(
        &mut self,
        interaction: &str,
        account: AccountId,
        is_private: bool,
        at: Timestamp,
    ) -> Result<bool> {
        let sql = "INSERT INTO discord_answers (interaction, account_id, is_private, created_at) \
                   VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING RETURNING interaction";
        let row = values![interaction, account, is_private, at.as_millisecond()];
        Ok(self.first(Sql::with(sql, row)).await?.is_some())
    }

    pub async fn save_discord_answer(
        &mut self,
        interaction: &str,
        account: AccountId,
        answer: &str,
    ) -> Result<()> {
        let sql = "UPDATE discord_answers SET answer = $3 WHERE interaction = $1 AND account_id = $2";
        self.run(Sql::with(sql, values![interaction, account, answer])).await
    }

    /// Forgets everyone's answers from before a time.
    pub async fn forget_discord_answers(&mut self, before: Timestamp) -> Result<()> {
        let sql = "DELETE FROM discord_answers WHERE created_at < $1";
        self.run(Sql::with(sql, values![before.as_millisecond()])).await
    }

    /// Forgets those of an account's answers from before a time that are not among its `kept` newest.
    pub async fn trim_discord_answers(
        &mut self,
        account: AccountId,
        kept: u32,
        before: Timestamp,
    ) -> Result<()> {
        let sql = "DELETE FROM discord_answers WHERE account_id = $1 AND created_at < $3 AND interaction NOT IN \
                   (SELECT interaction FROM discord_answers WHERE account_id = $1 ORDER BY created_at DESC LIMIT $2)";
        self.run(Sql::with(sql, values![account, kept, before.as_millisecond()])).await
    }
}
