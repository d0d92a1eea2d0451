//! Shares out the memory that answers take while they are worked out.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use async_graphql::{ServerError, Value};

use super::errors::past_limit;
use crate::app;

pub const DEFAULT_QUERY_MEGABYTES: usize = 1024;
/// A request that needs no more is never turned away.
const SMALL_MEGABYTES: usize = 4;
/// Both are rough, and come from the resident size of a server that answers large queries.
const BYTES_OF_A_VALUE: usize = 80;
const BYTES_OF_AN_OPEN_FIELD: usize = 5 << 10;

/// In megabytes, for all requests together.
pub struct Memory {
    limit: usize,
    used: AtomicUsize,
}

impl Memory {
    pub fn new(limit: usize) -> Arc<Self> {
        Arc::new(Self { limit, used: AtomicUsize::new(0) })
    }

    pub fn claim(self: &Arc<Self>, may_be_shed: bool) -> Claim {
        Claim { memory: self.clone(), may_be_shed, bytes: AtomicUsize::new(0), held: AtomicUsize::new(0) }
    }
}

/// One request's part.
pub struct Claim {
    memory: Arc<Memory>,
    may_be_shed: bool,
    bytes: AtomicUsize,
    /// The most megabytes that it has needed so far.
    held: AtomicUsize,
}

/// A field that is begun, and waits for data or for the fields below it.
pub struct OpenField<'a>(&'a Claim);

impl Claim {
    pub fn open_field(&self) -> Result<OpenField<'_>, ServerError> {
        let field = OpenField(self);
        self.grow(BYTES_OF_A_VALUE + BYTES_OF_AN_OPEN_FIELD).map(|()| field)
    }

    /// Counts a finished value, less the values inside it. Text is there twice once the answer is written out.
    pub fn keep(&self, value: &Value) -> Result<(), ServerError> {
        match value {
            Value::String(text) => self.grow(2 * text.len()),
            Value::Object(fields) => self.grow(fields.keys().map(|key| BYTES_OF_A_VALUE + key.len()).sum()),
            _ => Ok(()),
        }
    }

    fn grow(&self, bytes: usize) -> Result<(), ServerError> {
        let needed = (self.bytes.fetch_add(bytes, Ordering::Relaxed) + bytes) >> 20;
        let more = needed.saturating_sub(self.held.fetch_max(needed, Ordering::Relaxed));
        if more == 0 {
            return Ok(());
        }
        let (used, limit) = (self.memory.used.fetch_add(more, Ordering::Relaxed) + more, self.memory.limit);
        if used <= limit || needed <= SMALL_MEGABYTES {
            Ok(())
        } else if needed > limit {
            Err(past_limit(format!(
                "the answer would take more than {limit} MiB to work out; ask for less at a time"
            )))
        } else if self.may_be_shed {
            Err(async_graphql::Error::from(app::Error::Busy).into_server_error(Default::default()))
        } else {
            Ok(())
        }
    }
}

impl Drop for OpenField<'_> {
    fn drop(&mut self) {
        self.0.bytes.fetch_sub(BYTES_OF_AN_OPEN_FIELD, Ordering::Relaxed);
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        self.memory.used.fetch_sub(*self.held.get_mut(), Ordering::Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::graphql::errors::{is_unavailable, present};

    /// Opens the fields together. Two hundred are about a megabyte.
    fn open(claim: &Claim, fields: usize) -> Result<(), ServerError> {
        let opened: Result<Vec<_>, _> = (0..fields).map(|_| claim.open_field()).collect();
        opened.map(drop).map_err(|mut error| {
            present(&mut error);
            error
        })
    }

    #[test]
    fn a_large_query_is_shed_only_while_others_hold_the_memory() {
        let memory = Memory::new(20);
        let first = memory.claim(true);
        open(&first, 3_800).unwrap();
        assert!(is_unavailable(&open(&memory.claim(true), 2_000).unwrap_err()));
        open(&memory.claim(true), 800).unwrap();
        open(&memory.claim(false), 2_000).unwrap();
        drop(first);
        open(&memory.claim(true), 3_800).unwrap();
    }

    #[test]
    fn what_could_never_fit_is_past_the_limit() {
        let memory = Memory::new(20);
        let claim = memory.claim(true);
        (0..20).for_each(|_| open(&claim, 1_000).unwrap());
        let error = open(&claim, 5_000).unwrap_err();
        assert!(error.message.contains("more than 20 MiB") && !is_unavailable(&error));
    }
}
