//! Copies the problem's programs and submissions, and names them in `problem.toml`.

use std::path::Path;

use anyhow::Result;
use checker::Builtin;
use engine::Source;
use problem::{Checker, Expectation, Format, LimitOverrides, Mode, ProgramRef, SourceWrapper};

use super::config::{ConfigWriter, format_size, quote_key};
use crate::convert::names::{file_name, portable_name};
use crate::convert::package::PackageWriter;
use crate::convert::submissions::{classify, folder_name, is_reference};
use crate::convert::unsupported::{
    cannot_convert, require_name_independent_includes, require_shared_checker_args,
};
use crate::lockfile;
use crate::tools::validator_args;

/// Copies a program and its headers into `folder`, under a name that shows its language. Returns
/// the program's path.
fn copy_tool(package: &mut PackageWriter, program: &ProgramRef, folder: &str) -> Result<String> {
    let context = package.context;
    let source = context.read_with_headers(program).map_err(|error| {
        let feature = format!("{}: {}", context.program_name(program), error.message);
        cannot_convert(context.problem, feature)
    })?;
    let name = file_name(&program.path);
    if program.path.is_dir() {
        let path = package.copy_into(&program.path, folder, &name)?;
        for file in source.files {
            let path = format!("{path}/{}", file.path.display());
            if package.get(&path).is_none() {
                package.add_text(path, file.bytes)?;
            }
        }
        return Ok(path);
    }
    let other_files = &source.files[1..];
    // Only headers are found beside a single file, so a program with other files becomes a folder.
    let is_single_file = other_files.iter().all(|file| Source::is_header(&file.path));
    let (path, source_folder) = if is_single_file {
        let name = name_with_extension(package, &name, &source);
        (package.unused_path(folder, &name), folder.to_owned())
    } else {
        let own_folder = package.unused_path(folder, &portable_name(&name).replace('.', "_"));
        let main = name_with_extension(package, "main", &source);
        (format!("{own_folder}/{main}"), own_folder)
    };
    package.copy(&program.path, &path)?;
    for file in other_files {
        let language = context.language_of(&file.path);
        if language.is_none_or(|language| language.base == source.language.base) {
            let path = Path::new(&source_folder).join(&file.path);
            package.add_text(path, file.bytes.clone())?;
        }
    }
    Ok(if is_single_file { path } else { source_folder })
}

/// Adds the language's extension to a file name that lacks it, and warns if the extension implies
/// another language.
fn name_with_extension(package: &mut PackageWriter, name: &str, source: &Source) -> String {
    let languages = package.context.engine.languages();
    let implied_language = |name: &str| languages.by_extension(name.rsplit_once('.')?.1);
    let language = &source.language;
    let is_used = |extension: &String| name.ends_with(&format!(".{extension}"));
    let name = match language.extensions.first() {
        _ if language.is_executable() || source.is_outputs() => return name.to_owned(),
        Some(extension) if !language.extensions.iter().any(is_used) => {
            format!("{name}.{extension}")
        }
        _ => name.to_owned(),
    };
    if let Some(other) = implied_language(&name).filter(|other| other.id != language.id) {
        let declared = &language.name;
        let default = &other.name;
        package.warn(if other.base == language.base {
            format!("programs in {declared} will be built as {default}, and in another dialect only if that fails")
        } else {
            format!("{name} is in {declared}, but will run as {default}")
        });
    }
    name
}

/// Copies the submissions, and returns how many of them will be judged.
pub fn write_submissions(package: &mut PackageWriter, config: &mut ConfigWriter) -> Result<usize> {
    let context = package.context;
    let problem = context.problem;
    let mut count = 0;
    let mut accepted = Vec::new();
    let mut reference = None;
    let mut copy = |program: &ProgramRef, folder: &str, package: &mut PackageWriter| {
        let name = file_name(&program.path);
        let (parent, name) = match context.read_submission(program) {
            Ok(_) if program.path.is_dir() => ("submissions", name),
            Ok(source) => ("submissions", name_with_extension(package, &name, &source)),
            Err(error) => {
                let why = error.message;
                package.warn(format!("{name} is put aside in unjudged/{folder}: {why}"));
                ("unjudged", name)
            }
        };
        let path = package.copy_into(&program.path, &format!("{parent}/{folder}"), &name)?;
        let judged = path.strip_prefix("submissions/").map(str::to_owned);
        count += usize::from(judged.is_some());
        anyhow::Ok(judged)
    };
    let submissions = &problem.programs.submissions;
    for submission in submissions {
        let program = &submission.program;
        if let Some(entry) = &program.entry {
            let name = &submission.name;
            package.warn(format!(
                "{name} no longer declares that it starts in {entry}"
            ));
        }
        let Some(expectation) = classify(package, submission) else {
            package.copy_into(&program.path, "unjudged", &file_name(&program.path))?;
            continue;
        };
        let path = copy(program, folder_name(&expectation), package)?;
        if is_reference(problem, program) {
            reference.clone_from(&path);
        }
        accepted.extend(path.filter(|_| expectation == Expectation::Accepted));
    }
    if let Some(chosen) = &problem.programs.reference
        && !submissions
            .iter()
            .any(|own| is_reference(problem, &own.program))
    {
        reference = copy(chosen, "accepted", package)?;
    }
    let first_of_several = accepted.first().filter(|_| accepted.len() > 1);
    config.set_some("reference", reference.as_ref().or(first_of_several));
    Ok(count)
}

/// Copies the validators, and returns the file name of the first one that is used. A validator is
/// used only if it takes the same arguments as that one.
pub fn write_validators(
    package: &mut PackageWriter,
    config: &mut ConfigWriter,
) -> Result<Option<String>> {
    let context = package.context;
    let mut first = None::<String>;
    let mut paths = Vec::new();
    for validator in &context.problem.validation.validators {
        let program = &validator.program;
        let name = file_name(&program.path);
        let differs = |first: &String| {
            let mut all = context.problem.tests.iter().map(|test| &test.settings);
            all.any(|settings| validator_args(settings, first) != validator_args(settings, &name))
        };
        let skip_reason = match context.read_with_headers(program) {
            Err(error) => Some(error.message),
            Ok(_) => first
                .as_ref()
                .filter(|first| differs(first))
                .map(|first| format!("its arguments differ from those of {first}")),
        };
        if let Some(skip_reason) = skip_reason {
            package.warn(format!(
                "the validator {name} is copied, but not used: {skip_reason}"
            ));
            package.copy_into(&program.path, "validators", &name)?;
        } else {
            paths.push(copy_tool(package, program, "validators")?);
            first.get_or_insert(name);
        }
    }
    match &paths[..] {
        [] => {}
        [only] => config.set("validator", only),
        _ => config.set("validator", paths),
    }
    Ok(first)
}

pub fn write_included(package: &mut PackageWriter, config: &mut ConfigWriter) -> Result<()> {
    let context = package.context;
    let problem = context.problem;
    let mut any = false;
    for included in &problem.build.included {
        match &included.language {
            Some(id) if context.engine.languages().get(id).is_err() => {
                package.warn(format!(
                    "the files for the unknown language {id} are put aside in unjudged/"
                ));
                let name = portable_name(&format!("include-{id}"));
                package.copy_into(&included.folder, "unjudged", &name)?;
            }
            _ => {
                package.copy_included(included)?;
                any = true;
            }
        }
    }
    if any {
        config.set("include", "include");
        if problem.build.rules.drivers_by_name {
            config.set("include_style", "icpc");
        } else if problem.build.submission_stem.as_deref() != Some("solution") {
            require_name_independent_includes(context, "its present name")?;
        }
    } else if problem.build.rules.data_in_working_dir
        && !matches!(problem.judging.checker, Checker::Builtin(_))
    {
        // This style also puts the submitted files in the checker's working folder.
        config.set("include_style", "icpc");
    }
    Ok(())
}

pub fn write_generators(package: &mut PackageWriter, config: &mut ConfigWriter) -> Result<()> {
    let problem = package.context.problem;
    if problem.package.format != Format::Native {
        return Ok(package.copy_if_present("generators")?);
    }
    let mut paths = std::collections::HashMap::new();
    for recipe in &problem.programs.generators {
        if !paths.contains_key(&recipe.program) {
            let path = copy_tool(package, &recipe.program, "generators")?;
            paths.insert(&recipe.program, path);
        }
        config.table("[[generate]]");
        config.set("name", &recipe.name);
        config.set("program", &paths[&recipe.program]);
        config.words("args", &recipe.template());
        config.set("count", recipe.count);
        config.set_if(!recipe.skip.is_empty(), "skip", &recipe.skip);
    }
    Ok(package.copy_if_present(lockfile::FILE_NAME)?)
}

/// Writes the `[build]` table.
pub fn write_build_rules(package: &mut PackageWriter, config: &mut ConfigWriter) -> Result<()> {
    let problem = package.context.problem;
    let rules = &problem.build.rules;
    if !rules.languages.is_empty()
        || rules.max_source_size.is_some()
        || rules.compiler != LimitOverrides::default()
    {
        config.limits("build", rules.compiler);
        config.set_if(!rules.languages.is_empty(), "languages", &rules.languages);
        config.set_some("source_size", rules.max_source_size.map(format_size));
    }
    for (language, SourceWrapper { before, after }) in &problem.build.wrappers {
        config.table(&format!("[build.wrap.{}]", quote_key(language.as_str())));
        for (key, text) in [("before", before), ("after", after)]
            .into_iter()
            .filter(|part| !part.1.is_empty())
        {
            let path = format!("wrap/{}-{key}.txt", portable_name(language.as_str()));
            package.add_text(&path, text.as_str())?;
            config.set(key, path);
        }
    }
    Ok(())
}

pub fn write_checker_and_interactor(
    package: &mut PackageWriter,
    config: &mut ConfigWriter,
) -> Result<()> {
    let problem = package.context.problem;
    require_shared_checker_args(problem)?;
    let mut program = |config: &mut ConfigWriter, role, program, protocol: &checker::Protocol| {
        config.table(&format!("[{role}]"));
        config.set("program", copy_tool(package, program, role)?);
        let gives_verdict = role == "checker" || problem.judging.checker == Checker::Interactor;
        let variant = problem.judging.protocol_variant.filter(|_| gives_verdict);
        config.set("protocol", variant.map_or(protocol.name(), |v| v.name()));
        let is_absolute = problem.scoring.absolute_points && problem.scoring.scored;
        config.set_if(is_absolute, "absolute_points", true);
        config.set_some("points", problem.scoring.checker_points.name());
        anyhow::Ok(())
    };
    if let Mode::Interactive(interactor, protocol) = &problem.judging.mode {
        program(config, "interactor", interactor, protocol)?;
    }
    match &problem.judging.checker {
        Checker::Program(checker, protocol) => program(config, "checker", checker, protocol)?,
        Checker::Builtin(builtin)
            if *builtin == Builtin::default() && problem.judging.mode == Mode::Batch => {}
        Checker::Builtin(builtin) => config.builtin("[checker]", builtin),
        Checker::Interactor => {}
    }
    Ok(())
}
