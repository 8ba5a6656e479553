//! A contest is a durable log of [`Event`]s, and a [`Contest`] is the state that they add up to.
//!
//! The boards, the audit log and the CLICS feed are all computed from that one log, so they agree,
//! on every server. The serde forms of the events are stored: add to them, and never change them.

mod apply;
mod event;
mod parts;
mod results;
mod snapshot;
mod state;

pub use event::{Event, LogEntry};
pub use parts::*;
pub use results::{attempt_result, failed_in_public};
pub use snapshot::ContestSnapshot;
pub use state::{Contest, Phase, Unfinished};
