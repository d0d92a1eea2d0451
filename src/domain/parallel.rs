//! Shares work between two cores.

/// For fewer rows than this, waking a thread takes longer than the work.
const MIN_SHARED_ROWS: usize = 10_000;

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
