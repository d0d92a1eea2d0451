//! Discord's users as members: their accounts, stables and tokens, each guild's game, and recent answers.

use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};

use super::{NewToken, issue_making_room, issue_token};
use crate::app::{
    App, Caller, Code, DEFAULT_GAME, Error, Proof, Result, Session, StableSettings, StableView, now, subject,
};
use crate::domain::account::Role;
use crate::domain::game::Game;

subject! {
    /// What the Discord bot does for the caller, and remembers of them.
    Session::discord() -> Discord
}

/// How many of each member's answers are kept for paging.
const KEPT_ANSWERS: u32 = 50;
const ANSWER_LIFE: SignedDuration = SignedDuration::from_hours(30 * 24);
/// How long Discord lets an interaction be answered. A repeat of it must be recognised for as long.
const INTERACTION_LIFE: SignedDuration = SignedDuration::from_mins(15);

/// Where a command was given.
#[derive(Debug, Clone, Copy)]
pub enum DiscordPlace {
    Guild { id: u64, is_manager: bool },
    Direct { user: u64 },
}

impl DiscordPlace {
    fn key(self) -> String {
        match self {
            Self::Guild { id, .. } => format!("guild:{id}"),
            Self::Direct { user } => format!("user:{user}"),
        }
    }
}

fn account_name(user: u64) -> String {
    format!("discord:{user}")
}

fn ago(time: SignedDuration) -> Timestamp {
    now().checked_sub(time).unwrap_or_default()
}

impl App {
    /// A session for a Discord user that creates no account. A user who has none yet is anonymous.
    pub async fn discord_visitor(self: &Arc<Self>, user: u64) -> Result<Session> {
        let account = self.store.read().await?.account_named(&account_name(user)).await?;
        Ok(self.session(
            account.map_or(Caller::Anonymous, |account| Caller::Account(Arc::new(account), Proof::default())),
        ))
    }

    /// A session for a Discord user, whose account is created if there is none.
    pub async fn discord_member(self: &Arc<Self>, user: u64) -> Result<Session> {
        let visitor = self.discord_visitor(user).await?;
        if visitor.caller != Caller::Anonymous {
            return Ok(visitor);
        }
        let mut db = self.store.write().await?;
        let account = db.ensure_account(&account_name(user), Role::Member).await?;
        db.commit().await?;
        Ok(self.session(Caller::Account(Arc::new(account), Proof::default())))
    }

    /// A token for a user whom Discord has just vouched for. It is for the account that the bot knows them by.
    pub async fn sign_in_with_discord(self: &Arc<Self>, user: u64) -> Result<NewToken> {
        let session = self.discord_member(user).await?;
        let account = session.account().ok_or_else(|| Error::Internal("a member has no account".into()))?;
        let mut db = self.store.write().await?;
        let issued = issue_making_room(&mut db, account, "signed in with Discord").await?;
        db.commit().await?;
        Ok(issued)
    }
}

impl Discord<'_> {
    pub async fn game(&self, place: DiscordPlace) -> Result<Arc<Game>> {
        let slug = self.store().read().await?.discord_game(&place.key()).await?;
        self.games().existing(slug.as_deref().unwrap_or(DEFAULT_GAME)).await
    }

    /// Sets the game of a guild or a direct chat. Anyone can create a guild and manage it, so managing one
    /// gives no other right.
    pub async fn choose_game(&self, place: DiscordPlace, slug: &str) -> Result<Arc<Game>> {
        self.writer()?;
        if matches!(place, DiscordPlace::Guild { is_manager: false, .. }) {
            let message = "only a member with the Manage Server permission may choose this server's game";
            return Err(Error::user(Code::Forbidden, ["game"], message));
        }
        let game = self.games().existing(slug).await?;
        let mut db = self.store().write().await?;
        db.set_discord_game(&place.key(), game.id).await?;
        db.commit().await?;
        Ok(game)
    }

    /// The caller's oldest stable of a game, whatever it is named by now.
    pub async fn stable(&self, game: &Game) -> Result<Option<StableView>> {
        let id = self.store().read().await?.oldest_stable(self.reader(), game.id).await?;
        Ok(self.stables().with_ids(id.as_slice()).await?.pop())
    }

    pub async fn ensure_stable(&self, game: &Game) -> Result<StableView> {
        if let Some(stable) = self.stable(game).await? {
            return Ok(stable);
        }
        let settings = StableSettings { name: Some(format!("discord-{}", game.slug)), ..Default::default() };
        match self.stables().create(&game.slug, settings).await {
            // Another command of the same member may have been quicker.
            Err(error) if error.code() == Some(Code::Conflict) => self.stable(game).await?.ok_or(error),
            created => created,
        }
    }

    /// Makes a token for the caller's own account, and revokes its others.
    pub async fn replace_own_token(&self) -> Result<NewToken> {
        let id = self.writer()?;
        let mut db = self.store().write().await?;
        db.retire_tokens(id, now()).await?;
        let account = db.accounts(&[id]).await?.pop();
        let account = account.ok_or_else(|| Error::Internal(format!("account {id} is gone")))?;
        let issued = issue_token(&mut db, account, Some("from Discord".into()), false).await?;
        db.commit().await?;
        Ok(issued)
    }

    /// Gives `true` once for each interaction, also across processes. It makes room for the answer too.
    pub async fn claim_interaction(&self, interaction: u64, is_private: bool) -> Result<bool> {
        let account = self.writer()?;
        let mut db = self.store().write().await?;
        db.forget_discord_answers(ago(ANSWER_LIFE)).await?;
        let is_new = db.claim_interaction(&interaction.to_string(), account, is_private, now()).await?;
        db.trim_discord_answers(account, KEPT_ANSWERS, ago(INTERACTION_LIFE)).await?;
        db.commit().await?;
        Ok(is_new)
    }

    /// Stores the answer to an interaction that the caller has claimed.
    pub async fn keep_answer(&self, interaction: u64, answer: &str) -> Result<()> {
        let account = self.writer()?;
        let mut db = self.store().write().await?;
        db.save_discord_answer(&interaction.to_string(), account, answer).await?;
        Ok(db.commit().await?)
    }

    /// A stored answer. It is `None` if it is forgotten, not ready, or another member's private one.
    pub async fn answer(&self, interaction: u64) -> Result<Option<String>> {
        Ok(self.store().read().await?.discord_answer(&interaction.to_string(), self.reader()).await?)
    }
}
