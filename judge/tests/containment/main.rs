//! The sandbox against the programs in `misbehaving/`, and against its own sudden end.

#![cfg(target_os = "linux")]

mod cleanup;
#[path = "../common/mod.rs"]
mod common;
mod guards;
mod guards_off;
mod hosts;
mod matrix;
mod processes;
mod program;
mod scene;

fn bench(ordinary_user: bool) -> scene::Bench {
    scene::Bench::new(env!("CARGO_BIN_EXE_judge").as_ref(), ordinary_user)
}
