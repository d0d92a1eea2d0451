//! All of an account's data, as one zip file.

use std::io::{Cursor, Write};

use serde_json::{Value, json};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::Accounts;
use crate::app::{AnimalFilter, Code, Error, Result, StableView, Window, compute, limits};
use crate::domain::account::Account;
use crate::store::ProposalFilter;

const ITEMS_PER_READ: u32 = 100;

/// A zip file that is written away from the threads that serve requests.
struct Archive {
    zip: ZipWriter<Cursor<Vec<u8>>>,
}

fn failure(error: impl std::error::Error) -> Error {
    Error::Internal(format!("cannot write a zip file: {error}"))
}

impl Archive {
    fn begin_file(&mut self, name: &str) -> Result<()> {
        self.zip.start_file(name, SimpleFileOptions::default()).map_err(failure)
    }

    async fn with(mut self, bytes: Vec<u8>) -> Result<Self> {
        let archive =
            compute::blocking(move || self.zip.write_all(&bytes).map(|()| self)).await?.map_err(failure)?;
        let most = limits::TAKEOUT_BYTES;
        if archive.zip.get_ref().is_some_and(|file| file.position() > most) {
            let message = format!("this is more than {most} bytes; export the stables one by one");
            return Err(Error::user(Code::Limit, [], message));
        }
        Ok(archive)
    }
}

impl Accounts<'_> {
    /// `account.json`, and for each stable a folder with its animals as CSV and all its records as JSON lines.
    pub async fn takeout(&self) -> Result<Vec<u8>> {
        let account = self.own()?;
        let mut archive = Archive { zip: ZipWriter::new(Cursor::default()) };
        let mut stables = Vec::new();
        let mut after = None;
        loop {
            let page = self.stables().list(Window { after, ..Window::first(ITEMS_PER_READ) }).await?;
            for view in &page.items {
                archive = self.with_stable(archive, view).await?;
                stables.push(
                    json!({ "folder": view.stable.id, "name": view.stable.name, "game": view.game.slug }),
                );
            }
            after = page.items.last().map(|view| view.stable.id);
            if !page.has_next {
                break;
            }
        }
        archive.begin_file("account.json")?;
        let summary = format!("{:#}\n", self.summary(&account, stables).await?);
        Ok(archive.with(summary.into()).await?.zip.finish().map_err(failure)?.into_inner())
    }

    async fn with_stable(&self, mut archive: Archive, view: &StableView) -> Result<Archive> {
        let id = view.stable.id;
        archive.begin_file(&format!("{id}/animals.csv"))?;
        let mut file = self.exports().animals(id.into(), AnimalFilter::default()).await?;
        while let Some(chunk) = file.next_chunk().await? {
            archive = archive.with(chunk).await?;
        }
        archive.begin_file(&format!("{id}/records.jsonl"))?;
        let mut after: Option<String> = None;
        while let Some(page) =
            self.sync().stable_feed(id.into(), after.as_deref(), limits::USUAL_FEED_RECORDS).await?
        {
            let lines = page.records.iter().chain((!page.has_more).then_some(&page.header));
            archive =
                archive.with(String::from_iter(lines.flat_map(|line| [line.as_str(), "\n"])).into()).await?;
            if !page.has_more {
                break;
            }
            after = Some(page.cursor);
        }
        Ok(archive)
    }

    async fn summary(&self, account: &Account, stables: Vec<Value>) -> Result<Value> {
        let tokens = self.tokens_of(account).await?.into_iter();
        let tokens = tokens
            .map(|token| json!({ "id": token.id, "label": token.label, "createdAt": token.created_at }));
        let own = ProposalFilter { author: Some(account.id), ..ProposalFilter::default() };
        let newest = Window { from_end: true, ..Window::first(limits::LIST_ITEMS as u32) };
        let proposals =
            self.store().read().await?.proposal_page(own, newest).await?.items.into_iter().map(|proposal| {
                json!({
                    "id": proposal.id,
                    "game": proposal.slug,
                    "createdAt": proposal.created_at,
                    "note": proposal.note,
                    "state": proposal.state.as_str(),
                    "reply": proposal.reply,
                })
            });
        Ok(json!({
            "name": account.name,
            "role": account.role.as_str(),
            "tokens": Vec::from_iter(tokens),
            "proposals": Vec::from_iter(proposals),
            "stables": stables,
        }))
    }
}
