//! A contest at one moment of the database's clock.

use std::sync::Arc;
use std::time::Instant;

use contest::{Span, Timestamp};

use super::Contest;

#[derive(Clone, Debug)]
pub struct ContestSnapshot {
    pub contest: Arc<Contest>,
    /// The database's time, and this server's at the same moment.
    pub now: Timestamp,
    pub instant: Instant,
}

impl ContestSnapshot {
    /// An instant of this server, by the database's clock.
    pub fn time_of(&self, instant: Instant) -> Timestamp {
        let later = Span::from(instant.saturating_duration_since(self.instant));
        self.now + later - Span::from(self.instant.saturating_duration_since(instant))
    }
}
