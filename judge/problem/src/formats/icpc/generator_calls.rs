//! Reads the commands in BAPCtools' `generators.yaml`, so that more inputs can be made with them.

use std::collections::BTreeSet;

use super::generators::FILE;
use super::package::read_yaml;
use super::yaml::Node;
use crate::files::{RootDir, file_name};
use crate::{Format, GeneratorSpec, Problem, ProgramRef, Result, TestName};

/// The header of BAPCtools with which one program is both a validator and a generator.
const DUAL_HEADER: &str = "validation.h";

fn collect_commands<'a>(node: &'a Node, commands: &mut Vec<&'a str>) -> Result<()> {
    for item in node.get("data").map_or(&[][..], Node::items) {
        for (_, child) in item.entries()? {
            let command = child
                .get("generate")
                .or(child.get("input"))
                .unwrap_or(child);
            commands.extend(command.text().ok());
            collect_commands(child, commands)?;
        }
    }
    Ok(())
}

/// The generator call in a command, unless it copies a file or uses what only BAPCtools provides.
fn parse_command(root: &RootDir, command: &str) -> Option<GeneratorSpec> {
    let mut words = shlex::split(command)?;
    let name = words.drain(..words.len().min(1)).next()?;
    let path = match name.strip_prefix('/') {
        Some(path) => path.to_owned(),
        None => format!("generators/{name}"),
    };
    let path = root
        .optional(&path)
        .ok()?
        .filter(|_| !name.ends_with(".in"))?;
    for word in &mut words {
        // `{seed:3}` is a seed like any other, which differs from that of `{seed:4}`.
        if let Some((before, rest)) = word.split_once("{seed:") {
            *word = format!("{before}{{seed}}{}", rest.split_once('}')?.1);
        }
    }
    // Such a program generates if its own name says so, and here all programs have one name.
    let is_dual = path.join(DUAL_HEADER).exists() && file_name(&path).contains("generat");
    if is_dual && !words.iter().any(|word| word == "--generate") {
        words.insert(0, "--generate".into());
    }
    let name = TestName::unchecked("secret/generated".into());
    GeneratorSpec::new(name, ProgramRef::within(root, path), &words, 1).ok()
}

impl Problem {
    /// The distinct generator calls that an ICPC package describes for BAPCtools.
    pub fn described_generators(&self) -> Result<Vec<GeneratorSpec>> {
        if self.package.format != Format::Icpc {
            return Ok(Vec::new());
        }
        let root = self.folder()?;
        let described = read_yaml(&root, FILE)?;
        let mut commands = Vec::new();
        collect_commands(&described, &mut commands)?;
        let mut seen = BTreeSet::new();
        let calls = commands
            .iter()
            .filter_map(|command| parse_command(&root, command));
        Ok(calls
            .filter(|call| seen.insert((call.program.path.clone(), call.template())))
            .collect())
    }
}
