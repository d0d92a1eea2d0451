//! `broodbook token`.

use std::io::Write;

use clap::{Subcommand, ValueEnum};

use super::{Database, Outcome, Output, note, print};
use crate::app::{Caller, Session, Window};
use crate::domain;
use crate::domain::account::Token;
use crate::domain::names::counted;
use crate::doors::web;

#[derive(Clone, Copy, ValueEnum)]
pub enum Role {
    /// Writes their own stables
    Member,
    /// Also writes games
    Curator,
    /// Also manages tokens
    Admin,
}

impl From<Role> for domain::account::Role {
    fn from(role: Role) -> Self {
        match role {
            Role::Member => Self::Member,
            Role::Curator => Self::Curator,
            Role::Admin => Self::Admin,
        }
    }
}

#[derive(Subcommand)]
pub enum TokenCommand {
    /// Make a token, and print it this once
    Create {
        /// Its account, which is created if there is none; "local" has the stables made without a token
        #[arg(long)]
        name: String,
        /// The role of a new account [default: member]
        #[arg(long)]
        role: Option<Role>,
        /// What the token is for
        #[arg(long)]
        label: Option<String>,
        /// Let a bot act with it for each of its own users, by the header Broodbook-User
        #[arg(long)]
        delegating: bool,
        #[command(flatten)]
        output: Output,
    },
    /// Make an invitation, and print the path of its link this once
    Invite {
        /// How many can join by it
        #[arg(long, default_value_t = 1, value_name = "N")]
        uses: i32,
        /// How long it works
        #[arg(long, default_value_t = 7, value_name = "N")]
        days: i32,
        /// Let this account in again, in place of making a new one
        #[arg(long, value_name = "NAME")]
        account: Option<String>,
    },
    /// List the tokens, without their secrets
    List(Output),
    /// Make a token stop working; its account keeps its stables
    Revoke {
        /// As `token list` shows it
        id: String,
    },
    /// Change the role of an account, and so of all its tokens
    Role {
        /// The account
        name: String,
        /// Its new role
        role: Role,
    },
    /// Forget the revoked tokens; if no token is left, the tokenless mode returns
    Prune,
}

fn line(Token { id, account, label, created_at, revoked_at, .. }: &Token) -> String {
    let state = if revoked_at.is_some() { "revoked" } else { "active" };
    let label = label.as_deref().unwrap_or_default();
    format!("{id}\t{}\t{}\t{state}\t{created_at:.0}\t{label}\n", account.name, account.role.as_str())
}

async fn list(session: &Session, output: &Output) -> Outcome {
    let mut text = String::from("id\taccount\trole\tstate\tcreated\tlabel\n");
    let mut after = None;
    loop {
        let page = session.accounts().tokens(Window { after, ..Window::first(1_000) }).await?;
        text.extend(page.items.iter().map(line));
        after = page.items.last().map(|token| token.id);
        if !page.has_next {
            return output.write(text);
        }
    }
}

impl TokenCommand {
    pub(super) async fn run(self, database: Database) -> Outcome {
        let work = async |app: &std::sync::Arc<crate::app::App>| {
            let session = app.session(Caller::Local);
            match self {
                Self::Create { name, role, label, delegating, output } => {
                    // The secret is shown only once, so it is not made unless it can be written.
                    let mut sink = output.open_for_secret()?;
                    let is_first = !app.has_tokens().await?;
                    let new = session
                        .accounts()
                        .create_token(&name, role.map(Into::into), label.as_deref(), delegating)
                        .await?;
                    if is_first {
                        note(format_args!(
                            "From now on the server takes no change without a token. Stables made without \
                             one belong to the account \"local\"."
                        ));
                    }
                    output.finish(writeln!(sink, "{}", new.secret))
                }
                Self::Invite { uses, days, account } => {
                    let code = session.accounts().invite(uses, days, account.as_deref()).await?.code;
                    print(web::invitation_path(&code) + "\n")
                }
                Self::List(output) => list(&session, &output).await,
                Self::Revoke { id } => print(line(&session.accounts().revoke_token(&id).await?)),
                Self::Role { name, role } => {
                    let account = session.accounts().set_role(&name, role.into()).await?;
                    print(format!("{}: {}\n", account.name, account.role.as_str()))
                }
                Self::Prune => {
                    let count = session.accounts().prune_tokens().await?;
                    if !app.has_tokens().await? {
                        note(format_args!("No token is left, so on loopback every caller has full access."));
                    }
                    print(format!("forgot {}\n", counted(count, "revoked token", "revoked tokens")))
                }
            }
        };
        database.with(work).await
    }
}
