//! Finds `testlib.h`, and the built-in equivalents of testlib's standard checkers.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use checker::{Builtin, Options};

use super::Package;
use super::source::{MAX_SOURCE_SIZE, source_without_whitespace};
use crate::files::{self, RootDir};
use crate::text::{normalize_text, read_bounded};
use crate::{
    Error, LinkPolicy, Problem, ProgramRef, Result, TESTLIB_HEADER, TESTLIB_URL, quoted_includes,
};

/// The places where the compiler finds `testlib.h` by itself.
const SYSTEM_TESTLIB: [&str; 2] = ["/usr/local/include/testlib.h", "/usr/include/testlib.h"];

/// The `testlib.h` at the top of a package, or else the one that it shares with other problems.
pub fn find_testlib(package: &Package) -> Option<PathBuf> {
    let own = package.root.optional(TESTLIB_HEADER).ok().flatten();
    own.or_else(|| shared_testlib(package.path, package.options.links))
}

/// The nearest `testlib.h` around a package as far as its links may lead, or else the one in the
/// folder of problems that holds it. An upload gets none.
fn shared_testlib(package: &Path, links: LinkPolicy) -> Option<PathBuf> {
    if links == LinkPolicy::Inside {
        return None;
    }
    let real = package.canonicalize().ok()?;
    let header_in = |folder: &Path| {
        let header = folder.join(TESTLIB_HEADER);
        let target = header.canonicalize().ok().filter(|file| file.is_file())?;
        Some((header, target))
    };
    let mut around = real.ancestors().skip(1).filter_map(header_in);
    let in_working_copy = around.find(|(_, target)| links.allows(&real, target));
    // A folder of problems may hold a link to the problem.
    let named = package.file_name().and(package.parent());
    let parents = named.into_iter().chain(real.parent());
    let mut parents =
        parents.filter_map(|parent| files::normalize_path(parent).canonicalize().ok());
    let beside = |parent: PathBuf| header_in(&parent).filter(|(_, to)| to.starts_with(&parent));
    let (header, _) = in_working_copy.or_else(|| parents.find_map(beside))?;
    Some(header)
}

/// Whether a program includes `testlib.h`, by itself or through a header of its own.
fn includes_testlib(program: &Path, root: &RootDir) -> bool {
    let mut pending = vec![program.to_owned()];
    if program.is_dir() {
        let names = root.files_below(program).unwrap_or_default();
        pending = names.iter().map(|name| program.join(name)).collect();
    }
    let mut seen = HashSet::new();
    while let Some(path) = pending.pop() {
        if !path.is_file() || !seen.insert(path.canonicalize().ok()) {
            continue;
        }
        // The build reports a source that cannot be read.
        let bytes = read_bounded(&path, MAX_SOURCE_SIZE).unwrap_or_default();
        let mut source = normalize_text(&bytes).unwrap_or(bytes);
        let included = quoted_includes(&source).into_iter();
        let included = included.map(|name| path.with_file_name(name));
        pending.extend(included.filter(|header| root.check(header).is_ok()));
        source.retain(|byte| !byte.is_ascii_whitespace());
        if names_testlib(&String::from_utf8_lossy(&source)) {
            return true;
        }
    }
    false
}

/// Gives each tool that includes `testlib.h`, and has none of its own, the nearest one.
pub fn share_testlib(package: &Package, problem: &mut Problem) {
    let root = &package.root;
    let shared = find_testlib(package);
    for program in problem.tools_mut() {
        let folders = program.path.ancestors();
        let mut headers = folders
            .take_while(|folder| folder.starts_with(&root.path))
            .map(|folder| folder.join(TESTLIB_HEADER));
        let nearest = headers.find(|header| header.is_file() && root.check(header).is_ok());
        let Some(header) = nearest.or(shared.clone()) else {
            continue;
        };
        // The build takes the headers beside a single file by itself.
        let is_beside = program.path.is_file() && header.parent() == program.path.parent();
        if !is_beside && includes_testlib(&program.path, root) {
            program.resources.push(header);
        }
    }
}

/// Puts `testlib.h` beside a program that includes it, or else warns that there is none.
pub fn supply_testlib(
    program: &mut ProgramRef,
    testlib: Option<PathBuf>,
    warnings: &mut Vec<Error>,
) -> Result<()> {
    let source = source_without_whitespace(&program.path)?;
    if !names_testlib(&source) {
        return Ok(());
    }
    match testlib {
        Some(testlib) => program.resources.push(testlib),
        None if SYSTEM_TESTLIB.iter().any(|path| Path::new(path).is_file()) => {}
        None => {
            let message = "needs testlib.h, which the package lacks";
            let help = format!(
                "get it from {TESTLIB_URL}, and put it beside the tests or the XML file, or in /usr/local/include"
            );
            warnings.push(Error::in_file(&program.path, message).help(help));
        }
    }
    Ok(())
}

/// Whether a source without white space has an `#include` of `testlib.h`.
fn names_testlib(source: &str) -> bool {
    source.contains("#include\"testlib.h\"") || source.contains("#include<testlib.h>")
}

/// The built-in checker that compares as testlib's standard checker of this name does.
pub fn standard_checker(name: &str) -> Option<Builtin> {
    let floats = |absolute, relative| {
        let mut options = Options::default();
        options.absolute_tolerance = Some(absolute);
        options.relative_tolerance = relative;
        Builtin::Floats(options)
    };
    Some(match name {
        // testlib takes only one spelling of an integer, so equal numbers are equal tokens.
        "wcmp" | "ncmp" | "icmp" | "hcmp" => Builtin::Tokens(Options::default()),
        "yesno" | "nyesno" => {
            let mut options = Options::default();
            options.case_sensitive = false;
            Builtin::Tokens(options)
        }
        "rcmp4" => floats(1e-4, Some(1e-4)),
        "rcmp6" | "dcmp" => floats(1e-6, Some(1e-6)),
        "rcmp9" => floats(1e-9, Some(1e-9)),
        "rcmp" | "acmp" => floats(1.5e-6, None),
        "rncmp" => floats(1.5e-5, None),
        _ => return None,
    })
}
