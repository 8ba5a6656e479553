//! When a contest runs, and when each team may compete in it.

use crate::{Span, Timestamp};

/// From `start` up to, but not including, `end`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Period {
    pub start: Timestamp,
    pub end: Timestamp,
}

impl Period {
    pub fn contains(self, time: Timestamp) -> bool {
        self.start <= time && time < self.end
    }
}

/// The times of a contest whose start is set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Schedule {
    pub start: Timestamp,
    pub end: Timestamp,
    /// Others do not see the results of submissions that arrive at or after this time.
    pub freeze: Option<Timestamp>,
    pub window: Option<Span>,
}

impl Schedule {
    /// The period of a team that pressed Start at `started`, which only a window requires. The end
    /// caps a window, but not extra time.
    pub fn period(self, started: Option<Timestamp>, extra_time: Span) -> Option<Period> {
        let (start, end) = match self.window {
            None => (self.start, self.end),
            Some(window) => {
                let start = started?.max(self.start);
                (start, (start + window).min(self.end))
            }
        };
        let end = end + extra_time;
        Some(Period { start, end })
    }

    /// The period of a virtual participant, who has as long as the real ones had.
    pub fn virtual_period(self, start: Timestamp) -> Period {
        let end = start + self.window.unwrap_or(self.end.since(self.start));
        Period { start, end }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn minute(minute: u64) -> Timestamp {
        Timestamp::from_unix_ms(minute * 60_000).unwrap()
    }

    #[test]
    fn the_end_caps_a_window_but_not_extra_time() {
        let schedule = Schedule {
            start: minute(100),
            end: minute(400),
            freeze: None,
            window: Some(Span::from_minutes(60)),
        };
        let end = |started, extra| {
            let period = schedule.period(Some(minute(started)), Span::from_minutes(extra));
            period.unwrap().end
        };
        assert_eq!(schedule.period(None, Span::ZERO), None);
        assert_eq!(end(150, 0), minute(210));
        assert_eq!(end(380, 0), minute(400));
        assert_eq!(end(380, 15), minute(415));
        let period = schedule.virtual_period(minute(1000));
        assert!(period.contains(minute(1000)) && !period.contains(minute(1060)));
    }
}
