//! The tables `[checker]` and `[interactor]`.

use super::values::{allow_keys, program};
use crate::config::{Table, Value};
use crate::files::RootDir;
use crate::{Checker, Mode, Problem, ProtocolVariant, Result};
use checker::{Builtin, Protocol};

const SENSITIVITY_KEYS: &str = "case_sensitive space_sensitive";
const FLOATS_KEYS: &str = "tolerance absolute_tolerance relative_tolerance exact_integers";
const PROGRAM_KEYS: &str = "program protocol absolute_points points";

pub fn checker(table: &Table, root: &RootDir) -> Result<Checker> {
    let builtin_keys = format!("builtin {SENSITIVITY_KEYS} {FLOATS_KEYS}");
    allow_keys(table, &format!("{builtin_keys} {PROGRAM_KEYS}"))?;
    let refuse = |keys: &str, why: &str| match keys.split(' ').find_map(|key| table.value(key)) {
        Some(value) => Err(value.error(format!("`{}` {why}", value.key))),
        None => Ok(()),
    };
    if let Some(program) = table.get("program", |value| program(value, root))? {
        refuse(&builtin_keys, "cannot be combined with `program`")?;
        return Ok(Checker::Program(program, protocol(table)?));
    }
    refuse(
        "protocol points absolute_points",
        "applies only to a `program`",
    )?;
    let builtin = table.get("builtin", |value| value.choice(Builtin::NAMES))?;
    let mut builtin = builtin.unwrap_or(Builtin::Tokens(checker::Options::default()));
    if !matches!(builtin, Builtin::Floats(_)) {
        refuse(FLOATS_KEYS, "applies only to builtin = \"floats\"")?;
    }
    let Some(options) = builtin.options_mut() else {
        let why = "applies only to \"tokens\", \"lines\" and \"floats\"";
        refuse(SENSITIVITY_KEYS, why)?;
        return Ok(Checker::Builtin(builtin));
    };
    options.case_sensitive = table.get("case_sensitive", Value::boolean)?.unwrap_or(true);
    options.space_sensitive = table.get("space_sensitive", Value::boolean)? == Some(true);
    options.exact_integers = table.get("exact_integers", Value::boolean)? == Some(true);
    let both = table.get("tolerance", Value::number)?;
    let absolute = table.get("absolute_tolerance", Value::number)?.or(both);
    let relative = table.get("relative_tolerance", Value::number)?.or(both);
    if absolute.or(relative).is_some() {
        options.absolute_tolerance = absolute;
        options.relative_tolerance = relative;
    }
    Ok(Checker::Builtin(builtin))
}

/// The variant that a table's `protocol` names, if it names one.
pub fn protocol_variant(table: &Table) -> Option<ProtocolVariant> {
    let name = table.get("protocol", Value::string).ok()??;
    name.parse().ok()
}

fn protocol(table: &Table) -> Result<Protocol> {
    if let Some(variant) = protocol_variant(table) {
        return Ok(variant.base());
    }
    let protocol = table.get("protocol", |value| value.choice(Protocol::NAMES))?;
    protocol.ok_or_else(|| {
        let message = "a program needs a protocol, which says what its exit status means";
        let help = format!("add `protocol`, one of: {}", Protocol::NAMES.join(", "));
        table.error(message).help(help)
    })
}

/// Reads `points` under `[checker]` or `[interactor]`.
pub fn checker_points(table: &Table, problem: &mut Problem) -> Result<()> {
    if let Some(rule) = table.get("points", |value| value.choice(&["capped", "percent"]))? {
        problem.scoring.checker_points = rule;
    }
    Ok(())
}

pub fn interactor(table: &Table, root: &RootDir, top: &Table, problem: &mut Problem) -> Result<()> {
    allow_keys(table, PROGRAM_KEYS)?;
    checker_points(table, problem)?;
    problem.scoring.absolute_points |= table.get("absolute_points", Value::boolean)? == Some(true);
    let program = table.require("program", |value| program(value, root))?;
    let protocol = protocol(table)?;
    if !matches!(protocol, Protocol::Icpc | Protocol::Testlib) {
        return Err(table.error("an interactor's protocol is \"icpc\" or \"testlib\""));
    }
    if let Some(variant) = protocol_variant(table) {
        if variant != ProtocolVariant::HydroTestlib || top.value("checker").is_some() {
            let message = "of the other judges' protocols, an interactor can have only \"hydro-testlib\", and then there is no [checker]";
            return Err(table.error(message));
        }
        problem.judging.protocol_variant = Some(variant);
    }
    problem.judging.mode = Mode::Interactive(program, protocol);
    match top.value("checker") {
        None => problem.judging.checker = Checker::Interactor,
        Some(checker) if protocol == Protocol::Icpc => {
            return Err(checker.error(
                "an \"icpc\" interactor gives the verdict itself, so there is no [checker]",
            ));
        }
        Some(_) => {}
    }
    Ok(())
}
