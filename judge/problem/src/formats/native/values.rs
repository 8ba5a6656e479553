//! The key checks and value readers that the tables of `problem.toml` share.

use std::path::PathBuf;

use crate::config::{Table, Value};
use crate::files::RootDir;
use crate::text::is_listed;
use crate::{Error, LimitOverrides, ProgramRef, Result, Size, Time};

pub const TOP_LEVEL_KEYS: &str = "format title source submissions reference validator normalize \
    limits checker generate interactor passes output_only input_file output_file include \
    include_style build group test submission tool_limits";

/// The keys in a list that spaces separate.
pub fn split_keys(keys: &str) -> Vec<&str> {
    keys.split(' ').collect()
}

/// The error for an unknown key, with a hint if it is a top-level key placed below a table's
/// header.
pub fn unknown_key(entry: Value, keys: &str) -> Error {
    let help = "move it above the first [table]";
    let misplaced = is_listed(TOP_LEVEL_KEYS, entry.key).then(|| help.to_owned());
    entry.unknown_key(&split_keys(keys)).help(misplaced)
}

pub fn allow_keys(table: &Table, keys: &str) -> Result<()> {
    let unknown = table.first_unknown(&split_keys(keys));
    unknown.map_or(Ok(()), |entry| Err(unknown_key(entry, keys)))
}

/// Moves an error about a path to the line that names the path.
pub fn error_at(value: Value, error: Error) -> Error {
    value
        .error(format!("`{}`: {error}", value.key))
        .help(error.help)
}

/// The existing file or folder that a value names.
pub fn path(value: Value, root: &RootDir) -> Result<PathBuf> {
    let path = root.resolve(value.string()?);
    path.map_err(|error| error_at(value, error))
}

pub fn program(value: Value, root: &RootDir) -> Result<ProgramRef> {
    Ok(ProgramRef::within(root, path(value, root)?))
}

pub fn limit_overrides(table: &Table) -> Result<LimitOverrides> {
    Ok(LimitOverrides {
        time: table.get("time", |value| value.parsed(Time::limit))?,
        memory: table.get("memory", |value| value.parsed(Size::memory_limit))?,
        output: table.get("output", |value| value.parsed(str::parse))?,
    })
}
