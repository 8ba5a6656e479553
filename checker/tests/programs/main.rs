//! Tests that run programs: the `checker` binary, and ones built on the library's exported source.

mod binary;
mod desk;
mod problem_programs;
