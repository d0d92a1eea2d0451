//! Cuts a long plan into runs of steps that belong together.

use std::ops::Range;

use super::Plan;

impl Plan {
    /// Every step, in runs of at most `most`. A run is all that leads to one monster where that fits, and otherwise a
    /// stretch of the steps that join such runs.
    pub fn branches(&self, most: usize) -> Vec<Range<usize>> {
        // By step, the first of the steps that lead to it.
        let mut starts: Vec<usize> = Vec::new();
        for (position, step) in self.steps.iter().enumerate() {
            let earlier =
                step.parents().into_iter().filter_map(|parent| starts.get(self.step_of(parent)?).copied());
            starts.push(earlier.min().unwrap_or(position));
        }
        let mut runs: Vec<Range<usize>> = Vec::new();
        let mut is_stretch = false;
        let mut end = self.steps.len();
        while let Some(last) = end.checked_sub(1) {
            let is_branch = (2..=most).contains(&(end - starts[last]));
            let start = if is_branch { starts[last] } else { last };
            match runs.last_mut().filter(|run| is_stretch && !is_branch && run.len() < most) {
                Some(stretch) => stretch.start = start,
                None => runs.push(start..end),
            }
            (is_stretch, end) = (!is_branch, start);
        }
        runs.reverse();
        runs
    }
}
