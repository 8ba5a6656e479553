//! Tells those who wait that something has changed, on this server and on the others.
//!
//! A notice only says "look again". One that is lost costs a second or two, since whoever waits
//! also looks by the clock.

use std::collections::BTreeSet;
use std::time::Duration;

use sqlx::AnyPool;
use sqlx::postgres::PgListener;
use tokio::sync::{broadcast, mpsc};
use tokio::task::AbortHandle;

use super::Store;
use crate::model::{SubmissionId, TaskId};

const CHANNEL: &str = "judge";
const LOOK_ANYWAY: Duration = Duration::from_secs(2);
/// As many as fit PostgreSQL's 8,000 bytes.
const MOST_IN_ONE: usize = 300;
/// Notices that come sooner than this after the last go out together.
const BATCHING: Duration = Duration::from_millis(10);

/// What has changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Notice {
    /// A job is waiting.
    Queued,
    /// This submission.
    Submission(SubmissionId),
    /// This task.
    Task(TaskId),
}

impl Notice {
    fn word(self) -> String {
        match self {
            Self::Queued => "q".into(),
            Self::Submission(id) => format!("s{id}"),
            Self::Task(id) => format!("t{id}"),
        }
    }

    fn parse(word: &str) -> Option<Self> {
        match word.split_at_checked(1)? {
            ("q", _) => Some(Self::Queued),
            ("s", id) => id.parse().ok().map(Self::Submission),
            ("t", id) => id.parse().ok().map(Self::Task),
            _ => None,
        }
    }
}

#[derive(Debug)]
pub struct Notices {
    here: broadcast::Sender<Notice>,
    elsewhere: Option<mpsc::Sender<Notice>>,
    tasks: Vec<AbortHandle>,
}

impl Notices {
    pub fn local() -> Self {
        Self {
            here: broadcast::channel(1024).0,
            elsewhere: None,
            tasks: Vec::new(),
        }
    }

    pub fn shared(url: String, pool: AnyPool) -> anyhow::Result<Self> {
        let (mut notices, me) = (Self::local(), crate::secret::random(8)?);
        let (sender, receiver) = mpsc::channel(4096);
        notices.elsewhere = Some(sender);
        notices.tasks = vec![
            tokio::spawn(speak(pool, me.clone(), receiver)).abort_handle(),
            tokio::spawn(listen(url, me, notices.here.clone())).abort_handle(),
        ];
        Ok(notices)
    }

    pub fn send(&self, notice: Notice) {
        let _ = self.here.send(notice);
        let _ = self
            .elsewhere
            .as_ref()
            .map(|sender| sender.try_send(notice));
    }

    pub fn stop(&self) {
        self.tasks.iter().for_each(AbortHandle::abort);
    }
}

/// Outside the transactions, since those that notify commit one at a time.
async fn speak(pool: AnyPool, me: String, mut receiver: mpsc::Receiver<Notice>) {
    let mut batch = Vec::new();
    while receiver.recv_many(&mut batch, MOST_IN_ONE).await > 0 {
        let words: BTreeSet<_> = batch.drain(..).map(Notice::word).collect();
        let text = words
            .iter()
            .fold(me.clone(), |text, word| text + " " + word);
        let query = sqlx::query("SELECT 1 FROM pg_notify($1, $2)");
        let _ = query.bind(CHANNEL).bind(text).execute(&pool).await;
        tokio::time::sleep(BATCHING).await;
    }
}

async fn listen(url: String, me: String, here: broadcast::Sender<Notice>) {
    loop {
        let _: sqlx::Result<()> = async {
            let mut listener = PgListener::connect(&url).await?;
            listener.listen(CHANNEL).await?;
            loop {
                let message = listener.recv().await?;
                let mut words = message.payload().split(' ');
                if words.next() != Some(&me) {
                    words
                        .filter_map(Notice::parse)
                        .for_each(|notice| drop(here.send(notice)));
                }
            }
        }
        .await;
        tokio::time::sleep(Duration::from_secs(1)).await;
    }
}

/// Hears one notice. Make it before looking, so that no change slips between.
#[derive(Debug)]
pub struct Watch {
    receiver: broadcast::Receiver<Notice>,
    wanted: Notice,
}

impl Watch {
    /// Returns when it is worth looking again, and says whether a notice was the cause.
    pub async fn changed(&mut self) -> bool {
        let heard = async {
            while self
                .receiver
                .recv()
                .await
                .is_ok_and(|notice| notice != self.wanted)
            {}
        };
        let was_heard = tokio::time::timeout(LOOK_ANYWAY, heard).await.is_ok();
        // The next look sees all that came meanwhile.
        self.receiver = self.receiver.resubscribe();
        was_heard
    }
}

impl Store {
    /// Starts to listen for a notice.
    pub fn watch(&self, wanted: Notice) -> Watch {
        Watch {
            receiver: self.notices.here.subscribe(),
            wanted,
        }
    }
}
