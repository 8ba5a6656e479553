//! Shares time among several kinds of work, whose steps differ in cost by orders of magnitude.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use engine::lock;

/// What a step is charged while it runs, so that another thread chooses another kind.
const ADVANCE: Duration = Duration::from_millis(50);

/// The time that each kind of work has had.
pub struct TimeShares(Mutex<Vec<Duration>>);

/// Charges its kind of work until it is dropped.
pub struct Turn<'a> {
    pub index: usize,
    shares: &'a TimeShares,
    started: Instant,
}

impl TimeShares {
    pub fn new(count: usize) -> Self {
        Self(Mutex::new(vec![Duration::ZERO; count]))
    }

    /// Chooses the kind that has had least time for its weight. A weight of 0 rules a kind out.
    pub fn next(&self, weight: impl Fn(usize) -> u32) -> Option<Turn<'_>> {
        let mut spent = lock(&self.0);
        let share = |index: usize| Some((spent[index].checked_div(weight(index))?, index));
        let (_, index) = (0..spent.len()).filter_map(share).min()?;
        spent[index] += ADVANCE;
        Some(Turn {
            index,
            shares: self,
            started: Instant::now(),
        })
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        let spent = &mut lock(&self.shares.0)[self.index];
        *spent = *spent + self.started.elapsed() - ADVANCE;
    }
}
