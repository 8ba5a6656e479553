//! How a worker reaches its site: in the same process, or over HTTP.

use std::fmt;
use std::fs::File;
use std::time::Duration;

use crate::model::{Assignment, Delivery, Digest, Offer, Release, Renewal};
use crate::package::Content;

/// Why a call failed.
#[derive(Clone, Debug)]
pub enum Trouble {
    /// The lease is over.
    Lost,
    /// The site understood, and said no. Asking again would not help.
    Refused(String),
    /// The site cannot be reached, or cannot answer just now.
    Down(String),
}

impl fmt::Display for Trouble {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Lost => f.write_str("the lease is over"),
            Self::Refused(why) | Self::Down(why) => f.write_str(why),
        }
    }
}

impl std::error::Error for Trouble {}

/// The result of a call.
pub type Reply<T = ()> = Result<T, Trouble>;

/// All that a worker may ask of a site. Each call may be repeated.
pub trait Link: Send + Sync {
    /// Says that the worker is there.
    fn hello(&self, offer: &Offer) -> Reply;
    /// Says that it is leaving.
    fn leave(&self, offer: &Offer) -> Reply;
    /// Returns when there may be work for it, or after some seconds.
    fn wait(&self, offer: &Offer) -> Reply;
    /// Leases a job, if there is one.
    fn claim(&self, offer: &Offer) -> Reply<Option<Assignment>>;
    /// Makes a lease last longer.
    fn renew(&self, renewal: &Renewal) -> Reply;
    /// Ends a job.
    fn deliver(&self, delivery: &Delivery) -> Reply;
    /// Gives a job back.
    fn release(&self, release: &Release) -> Reply;
    /// Writes a stored file into an empty one.
    fn download(&self, digest: Digest, target: &mut File) -> Reply;
    /// Stores a file.
    fn upload(&self, digest: Digest, content: &Content) -> Reply;
}

/// Pauses that double, each shortened at random so that workers do not return all at once.
#[derive(Debug)]
pub struct Backoff {
    next: Duration,
    longest: Duration,
}

impl Backoff {
    const SHORTEST: Duration = Duration::from_millis(100);

    /// One that grows to this.
    pub fn up_to(longest: Duration) -> Self {
        Self {
            next: Self::SHORTEST,
            longest,
        }
    }

    /// Starts again from the shortest.
    pub fn reset(&mut self) {
        self.next = Self::SHORTEST;
    }

    /// The next pause.
    pub fn step(&mut self) -> Duration {
        let chance = f64::from(getrandom::u32().unwrap_or(0)) / f64::from(u32::MAX);
        let pause = self.next.mul_f64(1.0 - chance / 2.0);
        self.next = (self.next * 2).min(self.longest);
        pause
    }
}
