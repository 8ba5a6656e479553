//! The online judge while its servers, workers, database and disk fail.
//!
//! `JUDGE_FULL_SIZE=1` runs the long form of the test with several servers.

#![cfg(target_os = "linux")]

mod cluster;
#[path = "../common/mod.rs"]
mod common;
mod contest;
mod full_disk;
mod killed;
mod leases;
#[allow(dead_code)]
#[path = "../containment/processes.rs"]
mod processes;
mod service;
mod stopping;
mod workload;
