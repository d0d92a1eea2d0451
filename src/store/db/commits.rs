//! Tells the rest of the process of each write, so that it need not wait until it next asks the database.

use std::sync::LazyLock;

use tokio::sync::watch;

/// It is the process's, because a transaction does not know its store, and a process has one.
static COUNT: LazyLock<watch::Sender<u64>> = LazyLock::new(watch::Sender::default);

pub(super) fn note_commit() {
    COUNT.send_modify(|count| *count += 1);
}

/// How many transactions this process has committed.
pub fn commits() -> watch::Receiver<u64> {
    COUNT.subscribe()
}
