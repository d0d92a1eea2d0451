//! Shares work between two cores.

/// For fewer rows than this, waking a thread takes longer than the work.
const MIN_SHARED_ROWS: usize = 10_000;
/// How many items of a pipeline may wait to be taken.
const ITEMS_AHEAD: usize = 4;

/// Does the `work` of side 0 and of side 1, at once if that is worth it for so many `rows`.
pub fn both<T: Send>(rows: usize, work: impl Fn(usize) -> T + Sync) -> [T; 2] {
    if rows < MIN_SHARED_ROWS {
        return [0, 1].map(work);
    }
    let mut second = None;
    // This thread takes a side itself, which spares waking another and the fresh memory that it would need.
    let first = rayon::in_place_scope(|scope| {
        scope.spawn(|_| second = Some(work(1)));
        work(0)
    });
    [first, second.unwrap_or_else(|| work(1))]
}

/// Hands the `items` to `take` in order, until it fails. For many `rows`, another thread makes them meanwhile.
pub fn pipeline<T: Send, E>(
    rows: usize,
    mut items: impl Iterator<Item = T> + Send,
    take: impl FnMut(T) -> Result<(), E>,
) -> Result<(), E> {
    if rows < MIN_SHARED_ROWS {
        return items.try_for_each(take);
    }
    // It has a thread of its own, because one that waits would hold up others' work in the pool.
    std::thread::scope(|scope| {
        let (sender, receiver) = std::sync::mpsc::sync_channel(ITEMS_AHEAD);
        scope.spawn(move || items.try_for_each(|item| sender.send(item)).is_ok());
        receiver.into_iter().try_for_each(take)
    })
}
