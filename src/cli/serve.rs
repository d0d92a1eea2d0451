//! `broodbook serve`.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;

use super::{Database, Outcome, note, print};
use crate::server::Server;

#[derive(Parser)]
pub struct Serve {
    /// The address to listen on; port 0 takes a free one
    #[arg(long, env = "BROODBOOK_LISTEN", default_value = "127.0.0.1:8080", value_name = "HOST:PORT")]
    listen: String,
    /// A node_modules folder to serve GraphiQL from, in place of a CDN
    #[arg(long, env = "BROODBOOK_PLAYGROUND_ASSETS", value_name = "FOLDER")]
    playground_assets: Option<PathBuf>,
}

impl Serve {
    pub(super) async fn run(self, database: Database) -> Outcome {
        // The allocator's huge pages speed a short command up, but swell a server's memory.
        #[cfg(target_os = "linux")]
        let _ = rustix::thread::disable_transparent_huge_pages(true);
        let url = database.url()?;
        let work = async |app: &std::sync::Arc<_>| {
            let server = Server::bind(std::sync::Arc::clone(app), &self.listen, self.playground_assets).await;
            let server = server.map_err(|error| {
                format!(
                    "cannot listen on {}: {error}; choose another address with serve --listen",
                    self.listen
                )
            })?;
            let address = server.address()?;
            print(format!("listening on http://{address}\n"))?;
            note(format_args!("playground: http://{address}/playground\ndatabase: {url}"));
            if !server.is_loopback() {
                note(format_args!(
                    "This is no loopback address, so callers can read games and plan, but see and change no stable."
                ));
            }
            server.run().await?;
            Ok(ExitCode::SUCCESS)
        };
        database.with(work).await
    }
}
