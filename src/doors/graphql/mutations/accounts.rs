//! Accounts, their tokens and their roles, and invitations.

use async_graphql::{Context, ID, InputObject, Object, Result, SimpleObject};

use super::payload;
use crate::app;
use crate::app::accounts::NewToken;
use crate::doors::graphql::account::{Account, Invite, Role, Token};
use crate::doors::graphql::errors::{UserError, split};
use crate::doors::graphql::session;

/// A new token.
#[derive(InputObject)]
struct TokenCreateInput {
    /// The name of its account, which is created if there is none.
    name: String,
    /// The role of a new account, `MEMBER` by default. For one that exists, it must be the role that it has.
    role: Option<Role>,
    /// What the token is for.
    label: Option<String>,
    /// With the header `Broodbook-User: ID`, the token acts as a member's account that belongs to its own account and
    /// that ID, made on first use. It can never act as any other account.
    #[graphql(default = false)]
    delegating: bool,
}

/// A new invitation.
#[derive(InputObject)]
struct InviteCreateInput {
    /// How many can join by it, up to 10,000.
    #[graphql(default = 1)]
    uses: i32,
    /// How long it works, up to 365.
    #[graphql(default = 7)]
    days: i32,
    /// The name of an account to let in again, in place of making a new one. For admins.
    account: Option<String>,
}

/// An invitation to withdraw.
#[derive(InputObject)]
struct InviteRevokeInput {
    /// Its id.
    invite: ID,
}

/// A newcomer.
#[derive(InputObject)]
struct AccountJoinInput {
    /// The invitation's code. It may be empty on a server whose sign-up is open.
    invite: String,
    /// The name of the new account, or of the one that the invitation lets in again.
    name: String,
}

/// A new token for the caller's own account.
#[derive(InputObject)]
struct ViewerTokenCreateInput {
    /// What it is for.
    label: Option<String>,
}

/// The caller's own account.
#[derive(InputObject)]
struct ViewerDeleteInput {
    /// Its name, to show that you mean it.
    name: String,
}

/// The answer to the mutation of the same name.
#[derive(SimpleObject)]
struct InviteCreatePayload {
    /// What to give to `accountJoin`, or to send as the link `/join?invite=CODE`. It is never shown again.
    code: Option<String>,
    /// The new invitation.
    invite: Option<Invite>,
    /// Why nothing was changed; empty on success.
    user_errors: Vec<UserError>,
}

payload!(InviteRevokePayload {
    /// The id that the invitation had.
    deleted_id: ID
});
payload!(ViewerDeletePayload {
    /// The id that the account had.
    deleted_id: ID
});

/// A token to revoke.
#[derive(InputObject)]
struct TokenRevokeInput {
    /// The token's id.
    token: ID,
}

/// A change to an account.
#[derive(InputObject)]
struct AccountUpdateInput {
    /// The account's name.
    name: String,
    /// Its new role, which holds for all of its tokens at once.
    role: Role,
}

/// The answer to the mutation of the same name.
#[derive(SimpleObject)]
struct TokenCreatePayload {
    /// The new token.
    token: Option<Token>,
    /// What to send as `Authorization: Bearer`. It is never shown again.
    secret: Option<String>,
    /// Why nothing was changed; empty on success.
    user_errors: Vec<UserError>,
}

impl TokenCreatePayload {
    fn new(issued: app::Result<NewToken>) -> Result<Self> {
        let (issued, user_errors) = split(issued)?;
        let (token, secret) = issued.map(|issued| (Token(issued.token), issued.secret)).unzip();
        Ok(Self { token, secret, user_errors })
    }
}

payload!(TokenRevokePayload {
    /// The token as it is now.
    token: Token
});
payload!(AccountUpdatePayload {
    /// The account as it is now.
    account: Account
});

#[derive(Default)]
pub struct AccountMutations;

#[Object]
impl AccountMutations {
    /// Makes a token. For admins. The first one ends the tokenless mode.
    async fn token_create(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The token.")] input: TokenCreateInput,
    ) -> Result<TokenCreatePayload> {
        let role = input.role.map(Into::into);
        let accounts = session(ctx).accounts();
        TokenCreatePayload::new(
            accounts.create_token(&input.name, role, input.label.as_deref(), input.delegating).await,
        )
    }

    /// Makes an invitation. For curators.
    async fn invite_create(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The invitation.")] input: InviteCreateInput,
    ) -> Result<InviteCreatePayload> {
        let (new, user_errors) =
            split(session(ctx).accounts().invite(input.uses, input.days, input.account.as_deref()).await)?;
        let (invite, code) = new.map(|new| (Invite(new.invitation), new.code)).unzip();
        Ok(InviteCreatePayload { code, invite, user_errors })
    }

    /// Withdraws an invitation. For curators.
    async fn invite_revoke(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The invitation.")] input: InviteRevokeInput,
    ) -> Result<InviteRevokePayload> {
        InviteRevokePayload::new(session(ctx).accounts().revoke_invitation(&input.invite).await)
    }

    /// Makes a member's account, and its first token. It needs no token.
    async fn account_join(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The newcomer.")] input: AccountJoinInput,
    ) -> Result<TokenCreatePayload> {
        TokenCreatePayload::new(session(ctx).accounts().join(&input.invite, &input.name).await)
    }

    /// Makes another token for the caller's own account.
    async fn viewer_token_create(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The token.")] input: ViewerTokenCreateInput,
    ) -> Result<TokenCreatePayload> {
        TokenCreatePayload::new(session(ctx).accounts().create_own_token(input.label.as_deref()).await)
    }

    /// Makes one of the caller's own tokens stop working.
    async fn viewer_token_revoke(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The token.")] input: TokenRevokeInput,
    ) -> Result<TokenRevokePayload> {
        TokenRevokePayload::new(session(ctx).accounts().revoke_own_token(&input.token).await.map(Token))
    }

    /// Deletes the caller's account, with its stables and the accounts that it acts for. This cannot be undone.
    async fn viewer_delete(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The account.")] input: ViewerDeleteInput,
    ) -> Result<ViewerDeletePayload> {
        ViewerDeletePayload::new(session(ctx).accounts().delete_own(&input.name).await)
    }

    /// Makes a token stop working. Its account keeps its stables. For admins.
    async fn token_revoke(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The token.")] input: TokenRevokeInput,
    ) -> Result<TokenRevokePayload> {
        TokenRevokePayload::new(session(ctx).accounts().revoke_token(&input.token).await.map(Token))
    }

    /// Changes an account's role. For admins.
    async fn account_update(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The change.")] input: AccountUpdateInput,
    ) -> Result<AccountUpdatePayload> {
        AccountUpdatePayload::new(
            session(ctx).accounts().set_role(&input.name, input.role.into()).await.map(Account),
        )
    }
}
