//! What DOMjudge's importer needs beyond the legacy format, and what it would judge differently.
//!
//! The rules are those of `ImportProblemService.php` and the judgehost, in DOMjudge 8.0 to 9.0.

use std::collections::HashSet;

use anyhow::Result;
use problem::{Markup, Problem, ProgramRef, Size};
use statement::{BookletOptions, booklet, language_code, statements_in};

use super::version::IcpcVersion;
use crate::convert::names::file_name;
use crate::convert::package::{FileContents, PackageWriter, files_in};

/// What DOMjudge's scripts for Java and Kotlin take off the memory limit, for the JVM and the stack.
const JAVA_RESERVE: Size = Size::mib(128);
/// The commands in our build scripts that DOMjudge's default chroot lacks.
const OPTIONAL_COMPILERS: [&str; 3] = ["rustc", "go", "fpc"];

/// Fails if DOMjudge would ignore something that decides verdicts.
pub fn check(problem: &Problem) -> problem::Result<()> {
    let lacks = |feature| IcpcVersion::Domjudge.lacks(problem, feature);
    if problem.scoring.scored {
        let help = "export it as a pass-fail problem with --drop-scores".to_owned();
        return Err(lacks("scores").help(help));
    }
    if !problem.build.included.is_empty() {
        return Err(lacks("files that are included with a submission"));
    }
    let mut settings = problem.tests.iter().map(|test| &test.settings);
    if settings.any(|settings| !settings.args.is_empty() || !settings.files.is_empty()) {
        return Err(lacks("arguments or files for a submission"));
    }
    Ok(())
}

/// Whether the input validators can run without settings for single tests, which have no place.
pub fn can_keep_validators(package: &mut PackageWriter) -> bool {
    let problem = package.context.problem;
    if problem.validation.validators.is_empty() {
        return false;
    }
    let needs_arguments = problem.tests.iter().any(|test| {
        !test.settings.validator_args.is_empty() || !test.settings.validator_args_by_name.is_empty()
    });
    if needs_arguments {
        package.warn("the validators are left out: they need arguments, and DOMjudge runs none");
    }
    !needs_arguments
}

/// Writes the one statement that DOMjudge takes: the problem's own PDF, or else a booklet.
pub fn write_statement(package: &mut PackageWriter, language: Option<&str>) -> Result<()> {
    let problem = package.context.problem;
    let statements = statements_in(problem, language, &mut package.warnings);
    let language = statements.first().map(|file| language_code(file));
    let mut all = problem.metadata.statements.iter();
    if let Some(language) = language
        && all.any(|file| !language_code(file).eq_ignore_ascii_case(language))
    {
        package.warn(format!(
            "DOMjudge takes one statement, so only `{language}` is exported; choose with --language"
        ));
    }
    if let Some(pdf) = statements.iter().find(|file| file.markup == Markup::Pdf) {
        return Ok(package.add("problem.pdf", FileContents::file(&pdf.path))?);
    }
    let options = BookletOptions {
        title: None,
        language,
        language_name: &ToString::to_string,
    };
    let booklet = booklet(std::slice::from_ref(problem), &options)?;
    package.warnings.extend(booklet.warnings);
    Ok(package.add_text("problem.html", booklet.html)?)
}

/// Returns the reason why a submission must not be in the package, if there is one.
pub fn submission_obstacle(
    problem: &Problem,
    program: &ProgramRef,
) -> Result<Option<&'static str>> {
    let files = if program.path.is_dir() {
        files_in(problem, &program.path)?
    } else {
        vec![file_name(&program.path).into()]
    };
    if files.iter().any(|file| file.components().count() > 1) {
        return Ok(Some("DOMjudge ignores its subfolders"));
    }
    // The import would submit it, and the internal error would disable the language's compiler.
    let mut extensions = files.iter().filter_map(|file| file.extension());
    let needs_jvm = extensions.any(|extension| extension == "java" || extension == "kt");
    let is_too_little = problem.judging.limits.base.memory.0 <= JAVA_RESERVE.0;
    Ok((needs_jvm && is_too_little).then_some("DOMjudge cannot run it within the memory limit"))
}

/// DOMjudge builds an output validator in its chroot, which has only some compilers by default.
pub fn warn_of_compilers(package: &mut PackageWriter, build_script: &str) {
    for compiler in OPTIONAL_COMPILERS {
        if build_script.contains(&format!("&& {compiler} ")) {
            package.warn(format!(
                "the output validator is built with `{compiler}`, which DOMjudge's default chroot lacks; add it with `dj_make_chroot -i`"
            ));
        }
    }
}

/// Warns of what DOMjudge takes, but treats otherwise than the problem's author may expect.
pub fn warn_of_differences(package: &mut PackageWriter) -> Result<()> {
    let problem = package.context.problem;
    let memory = problem.judging.limits.base.memory;
    if memory.0 <= JAVA_RESERVE.0 {
        package.warn(format!(
            "Java and Kotlin cannot run on DOMjudge within {memory}, since it reserves {JAVA_RESERVE} of the limit; raise the limit there, or disallow them"
        ));
    }
    let rules = &problem.build.rules;
    if rules.max_source_size.is_some() || rules.compiler != Default::default() {
        package.warn("DOMjudge uses its own limits on a source's size and on compiling");
    }
    let attachments = problem.root.join("attachments");
    if attachments.is_dir() {
        let mut names = HashSet::new();
        for path in files_in(problem, &attachments)? {
            let name = file_name(&path);
            if !names.insert(name.clone()) {
                package.warn(format!(
                    "DOMjudge ignores the attachments' folders, and several are called {name}"
                ));
            }
        }
    }
    Ok(())
}
