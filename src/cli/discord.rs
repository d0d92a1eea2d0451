//! `broodbook discord`.

use std::num::NonZeroU64;

use clap::Subcommand;

use super::{Outcome, print};
use crate::discord;

#[derive(Subcommand)]
pub enum DiscordCommand {
    /// Tell Discord the bot's commands; its token is in BROODBOOK_DISCORD_TOKEN
    Register {
        /// Register them in this one server only, and not for direct messages
        #[arg(long, value_name = "ID")]
        guild: Option<NonZeroU64>,
    },
}

impl DiscordCommand {
    pub(super) async fn run(self) -> Outcome {
        let Self::Register { guild } = self;
        let registered = discord::register(guild).await?;
        let place =
            guild.map_or("every server and for direct messages".into(), |id| format!("the server {id}"));
        print(format!(
            "Registered {} commands for {place}.\nAdd the bot to a server: {}\n",
            registered.commands, registered.invitation
        ))
    }
}
