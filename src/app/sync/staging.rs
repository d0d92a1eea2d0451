//! Keeps pages until the last one has come, so that a sync can be resumed, and is applied whole.

use uuid::Uuid;

use super::{FeedPage, json, overtaken, parse, unsound};
use crate::app::{Code, Error, Result, Session, limits, now};
use crate::model::Role;
use crate::store::{Db, Transfer};

/// A page that has arrived.
pub(super) struct Arrival<'a> {
    pub account: Uuid,
    /// What is being synced. An account has one transfer for each.
    pub subject: String,
    pub after: Option<&'a str>,
    pub page: &'a FeedPage,
}

/// All the pages of a sync, to be read one by one.
pub(super) struct Pages {
    /// The cursor that the first one came after.
    pub start: Option<String>,
    staged: Option<Transfer>,
    read: i64,
    last: Option<FeedPage>,
}

impl Pages {
    pub fn is_single(&self) -> bool {
        self.staged.is_none()
    }

    pub async fn next(&mut self, db: &mut Db) -> Result<Option<FeedPage>> {
        let Some(transfer) = self.staged.as_ref().filter(|transfer| self.read < transfer.pages) else {
            return Ok(self.last.take());
        };
        self.read += 1;
        parse("a page", &db.staged_page(transfer.id, self.read - 1).await?.ok_or_else(overtaken)?).map(Some)
    }
}

impl Arrival<'_> {
    pub fn check(&self) -> Result<()> {
        let is_cursor = |text: &str| (1..=limits::CURSOR_BYTES).contains(&text.len()) && !text.contains('\0');
        if !is_cursor(&self.page.cursor) || !self.after.is_none_or(is_cursor) {
            Err(unsound("a cursor is empty, or too long"))
        } else if self.page.records.len() > limits::FEED_RECORDS as usize {
            Err(Error::user(
                Code::Limit,
                ["page"],
                format!("a page has at most {} records", limits::FEED_RECORDS),
            ))
        } else if self.page.has_more
            && (self.page.records.is_empty() || self.after == Some(&self.page.cursor))
        {
            Err(unsound("a page promises more, but gets no further"))
        } else {
            Ok(())
        }
    }

    /// For the last page.
    pub async fn pages(&self, db: &mut Db) -> Result<Pages> {
        let staged = db
            .transfer(self.account, &self.subject)
            .await?
            .filter(|it| Some(it.cursor.as_str()) == self.after);
        let start = staged.as_ref().map_or(self.after.map(String::from), |it| it.start.clone());
        Ok(Pages { start, staged, read: 0, last: Some(self.page.clone()) })
    }

    /// To call in the transaction that applies the pages.
    pub async fn finish(&self, db: &mut Db) -> Result<()> {
        Ok(db.delete_transfer(self.account, &self.subject).await?)
    }
}

impl Session {
    /// Keeps a page that is not the last, in a transfer of at most `most_bytes`.
    async fn stage(&self, arrival: &Arrival<'_>, most_bytes: i64) -> Result<()> {
        let Arrival { account, subject, after, page } = arrival;
        let mut db = self.app.store.write().await?;
        db.delete_transfers_before(now() - limits::TRANSFER_AGE).await?;
        let transfer =
            db.add_page((*account, subject), [*after, Some(&page.cursor)], json(page), now()).await?;
        let all = db.transfers(*account).await?;
        let allowance = if self.acting_as(Role::Curator).is_ok() {
            limits::STAGED_BYTES
        } else {
            limits::MEMBERS_STAGED_BYTES
        };
        let message = if transfer.bytes > most_bytes || transfer.pages > limits::TRANSFER_PAGES {
            format!("this sync is past the limit of {most_bytes} bytes in {} pages", limits::TRANSFER_PAGES)
        } else if all.len() > limits::TRANSFERS || all.iter().map(|it| it.bytes).sum::<i64>() > allowance {
            format!(
                "an account has at most {} unfinished syncs, of {allowance} bytes in all",
                limits::TRANSFERS
            )
        } else {
            return Ok(db.commit().await?);
        };
        Err(Error::user(Code::Limit, ["page"], message))
    }

    /// Stages a page, or with the last one awaits `apply`. Pages that can never be applied are dropped.
    pub(super) async fn receive<T>(
        &self,
        arrival: &Arrival<'_>,
        most_bytes: i64,
        apply: impl Future<Output = Result<T>>,
    ) -> Result<Option<T>> {
        arrival.check()?;
        let result = match arrival.page.has_more {
            true => self.stage(arrival, most_bytes).await.map(|()| None),
            false => apply.await.map(Some),
        };
        // What is merely missing here, such as a species, may come yet.
        if result.as_ref().is_err_and(|error| error.code().is_some_and(|code| code != Code::NotFound)) {
            let mut db = self.app.store.write().await?;
            arrival.finish(&mut db).await?;
            db.commit().await?;
        }
        result
    }
}
