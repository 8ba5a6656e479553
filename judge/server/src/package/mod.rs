//! From a problem on disk to a version: its files by hash, and what the site shows of it.

mod describe;
mod needs;
mod snapshot;

pub use describe::describe;
pub use needs::{Needed, needs, timed_languages};
pub use snapshot::{Content, Hashes, Snapshot};
