//! The flags that several commands share.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::UNIX_EPOCH;

use clap::{Args, ValueEnum};
use engine::Isolation;
use problem::{LimitOverrides, LinkPolicy, Size, Time};

#[derive(Debug, Args)]
#[command(next_help_heading = "General options")]
pub struct GlobalFlags {
    /// The folder in which problems are looked up by name
    #[arg(
        long,
        global = true,
        env = "JUDGE_PROBLEMS",
        value_name = "DIR",
        default_value = "problems"
    )]
    pub problems: PathBuf,
    /// Print one JSON object a line, and nothing else, on standard output
    #[arg(long, global = true)]
    pub json: bool,
    /// How to isolate programs; auto is the strongest that works here
    #[arg(
        long,
        global = true,
        env = "JUDGE_SANDBOX",
        value_name = "LEVEL",
        default_value = "auto"
    )]
    pub sandbox: SandboxFlag,
    /// How to measure programs; auto uses a cgroup where one may be written
    #[arg(
        long,
        global = true,
        env = "JUDGE_ACCOUNTING",
        value_name = "HOW",
        default_value = "auto"
    )]
    pub accounting: AccountingFlag,
    /// How many programs to run at once [default: one for each core]
    #[arg(long, short, global = true, value_name = "N", value_parser = parse_jobs)]
    pub jobs: Option<NonZeroUsize>,
    /// Let a problem folder's links lead anywhere, not only within its repository or contest
    #[arg(long, global = true)]
    follow_links: bool,
}

impl GlobalFlags {
    /// Where the links of a problem's folder may lead.
    pub fn links(&self) -> LinkPolicy {
        if self.follow_links {
            LinkPolicy::Anywhere
        } else {
            LinkPolicy::WorkingCopy
        }
    }
}

/// The value of `--seed`, or else one that differs from run to run.
pub fn seed_or_new(seed: Option<u64>) -> u64 {
    seed.unwrap_or_else(|| {
        UNIX_EPOCH
            .elapsed()
            .unwrap_or_default()
            .subsec_nanos()
            .into()
    })
}

fn parse_jobs(text: &str) -> Result<NonZeroUsize, String> {
    let jobs = text.parse::<NonZeroUsize>().ok();
    jobs.filter(|jobs| jobs.get() <= 1024)
        .ok_or("it must be a whole number from 1 to 1024".into())
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum SandboxFlag {
    Auto,
    Full,
    Landlock,
    None,
}

impl SandboxFlag {
    pub fn isolation(self) -> Option<Isolation> {
        match self {
            Self::Auto => None,
            Self::Full => Some(Isolation::Full),
            Self::Landlock => Some(Isolation::Landlock),
            Self::None => Some(Isolation::None),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum AccountingFlag {
    Auto,
    Watch,
}

#[derive(Clone, Copy, Debug, Args)]
pub struct LimitFlags {
    /// CPU time for each test, such as 2s or 500ms, instead of the problem's
    #[arg(long, value_name = "TIME", value_parser = Time::limit, allow_hyphen_values = true)]
    time_limit: Option<Time>,
    /// Memory for each test, such as 128MiB, instead of the problem's
    #[arg(long, value_name = "SIZE", value_parser = Size::memory_limit, allow_hyphen_values = true)]
    memory_limit: Option<Size>,
}

impl From<LimitFlags> for LimitOverrides {
    fn from(flags: LimitFlags) -> Self {
        Self {
            time: flags.time_limit,
            memory: flags.memory_limit,
            output: None,
        }
    }
}
