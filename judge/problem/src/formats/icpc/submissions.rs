//! The example submissions.

use std::path::Path;

use super::domjudge;
use super::expectations::{Requirement, SubmissionEntry, expectation_of, legacy_expectation};
use super::languages::PYTHON_2;
use super::package::{IcpcPackage, MAX_SOURCE_SIZE, Version, read_yaml};
use super::programs::is_non_program;
use super::yaml::Node;
use crate::files::{file_name, has_extension};
use crate::text::read_bounded;
use crate::{
    DeclaredExpectation, Error, Expectation, LanguageId, Mode, ProgramRef, Result, Submission,
    TimeLimitPolicy, TimedRuns, Verdict,
};

/// What is declared of one submission.
struct Declaration {
    declared: DeclaredExpectation,
    /// The requirements that decide the submission's part in the time limit.
    requirements: Vec<Requirement>,
}

/// The contents of the files that describe submissions.
struct Declarations<'a> {
    entries: Vec<SubmissionEntry<'a>>,
    /// DOMjudge's `submissions.json`.
    entry_points: Node,
    /// Whether folder names have the meaning that `2025-09` gives them.
    by_rules: bool,
}

/// An accepted submission's rank as the reference solution. The least is the best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct ReferenceRank {
    is_python_2: bool,
    is_not_model: bool,
    language: usize,
}

fn rank(program: &ProgramRef, is_model: bool) -> ReferenceRank {
    let likely_to_run = [&["cpp", "cc", "c"][..], &["rs"], &["java"], &["py"]];
    let place = likely_to_run
        .iter()
        .position(|extensions| has_extension(&program.path, extensions));
    ReferenceRank {
        is_python_2: program.language == Some(LanguageId::new(PYTHON_2)),
        is_not_model: !is_model,
        language: place.unwrap_or(usize::MAX),
    }
}

fn overall(text: &str, verdicts: Vec<Verdict>) -> Declaration {
    let like = match verdicts[..] {
        [Verdict::Accepted] => "accepted",
        [Verdict::TimeLimit] => "time_limit_exceeded",
        _ => "",
    };
    Declaration {
        declared: DeclaredExpectation {
            text: text.into(),
            overall: verdicts,
            ..DeclaredExpectation::default()
        },
        requirements: vec![Requirement::of_folder(like)],
    }
}

impl IcpcPackage<'_> {
    /// Judging needs no submission, so an error here only leaves a submission or a rule out.
    pub(super) fn read_submissions(&mut self, policy: &mut TimeLimitPolicy) -> Result<()> {
        let Some(folder) = self.tolerate(self.root.optional("submissions"))?.flatten() else {
            return Ok(());
        };
        self.problem.programs.submissions_dir = Some(folder);
        let yaml = self.optional_yaml("submissions/submissions.yaml")?;
        let mut entries = Vec::new();
        for (pattern, node) in yaml.entries()? {
            entries.extend(self.tolerate(SubmissionEntry::read(pattern, node, &self.problem))?);
        }
        let declarations = Declarations {
            by_rules: self.version == Version::Current || !yaml.entries()?.is_empty(),
            entry_points: self.optional_yaml("submissions.json")?,
            entries,
        };
        let names = self.submission_names()?;
        let mut references = Vec::new();
        for name in &names {
            let read = self.read_submission(name, &declarations, policy);
            references.extend(self.tolerate(read)?.flatten());
        }
        for entry in declarations.entries {
            if !names.iter().any(|name| entry.glob.matched(name).is_some()) {
                let message = format!("`{}` matches no submission", entry.pattern);
                self.warn(entry.node.error(message));
            }
            self.problem.warnings.extend(entry.unmatched);
        }
        let best = references.into_iter().min_by_key(|(rank, _)| *rank);
        self.problem.programs.reference = best.map(|(_, program)| program);
        Ok(())
    }

    fn optional_yaml(&mut self, name: &str) -> Result<Node> {
        let node = self.tolerate(read_yaml(self.root, name))?;
        Ok(node.unwrap_or_else(|| Node::absent(&self.root.path.join(name))))
    }

    /// The submissions' paths below their folder.
    fn submission_names(&mut self) -> Result<Vec<String>> {
        let mut names = Vec::new();
        let folders = self.list("submissions");
        for folder in self.tolerate(folders)?.unwrap_or_default() {
            if folder.is_file() || is_non_program(&folder) {
                continue;
            }
            let folder = file_name(&folder);
            let paths = self.list(Path::new("submissions").join(&folder));
            for path in self.tolerate(paths)?.unwrap_or_default() {
                if !is_non_program(&path) || self.problem.judging.mode == Mode::OutputOnly {
                    names.push(format!("{folder}/{}", file_name(&path)));
                }
            }
        }
        Ok(names)
    }

    /// Adds a submission to the problem, and returns it if it could be the reference.
    fn read_submission(
        &mut self,
        name: &str,
        declarations: &Declarations,
        policy: &mut TimeLimitPolicy,
    ) -> Result<Option<(ReferenceRank, ProgramRef)>> {
        let path = self.root.path.join("submissions").join(name);
        let folder = name.split('/').next().unwrap_or_default();
        let matches = |entry: &&SubmissionEntry| entry.glob.matched(name).is_some();
        let matching: Vec<_> = declarations.entries.iter().filter(matches).collect();
        let declaration = self.declaration(&path, folder, &matching, declarations.by_rules)?;
        let Some(declaration) = declaration else {
            return Ok(None);
        };
        let setting = |key| matching.iter().rev().find_map(|entry| entry.node.get(key));
        let mut program = self.program(&path)?;
        if let Some(code) = setting("language") {
            self.declare_language(&mut program, code.text()?);
        }
        let in_json = ["/", ""].iter().find_map(|end| {
            let key = format!("submissions/{name}{end}");
            declarations.entry_points.get(&key)?.get("entry_point")
        });
        let entry = setting("entrypoint").or(in_json);
        program.entry = entry.map(Node::text).transpose()?.map(Into::into);
        let is_model = setting("model_solution").map_or(Ok(false), Node::boolean)?;
        let requirements = declaration.requirements;
        for requirement in &requirements {
            let runs = || TimedRuns {
                submission: name.to_owned(),
                scopes: requirement.scopes.clone(),
            };
            policy.fast.extend(requirement.must_be_fast().then(runs));
            policy.slow.extend(requirement.must_be_slow().then(runs));
        }
        // With scores, a submission that passes every test need not earn all points.
        let expectation = match &requirements[..] {
            [only] if only.is_only_all_accepted() && !self.problem.scoring.scored => {
                Expectation::Accepted
            }
            _ => Expectation::Declared(Box::new(declaration.declared)),
        };
        self.problem.programs.submissions.push(Submission {
            name: name.to_owned(),
            program: program.clone(),
            expectation,
            further_expectations: Vec::new(),
        });
        let is_accepted = requirements.iter().any(Requirement::is_all_accepted);
        Ok(is_accepted.then(|| (rank(&program, is_model), program)))
    }

    /// What the package declares of a submission. Gives a warning if it declares nothing.
    fn declaration(
        &mut self,
        path: &Path,
        folder: &str,
        matching: &[&SubmissionEntry],
        by_rules: bool,
    ) -> Result<Option<Declaration>> {
        let mut tags = Vec::new();
        for file in self.files_of(path)? {
            tags.extend(domjudge::tags(&read_bounded(&file, MAX_SOURCE_SIZE)?));
        }
        let declared = match &tags[..] {
            [] => self
                .by_folder(folder, matching, by_rules)
                .ok_or(format!("the folder `{folder}` promises no verdict")),
            [tag] => {
                let verdicts: Option<Vec<_>> = tag.split(',').map(domjudge::verdicts).collect();
                let text = tag.replace(',', " or ").replace("  ", " ");
                verdicts
                    .map(|verdicts| overall(&text, verdicts.concat()))
                    .ok_or(format!("`{tag}` is not a list of verdicts"))
            }
            _ => Err("it declares its expected results twice".into()),
        };
        if let Err(why) = &declared {
            let message = format!("{why}, so it is not verified");
            self.warn(Error::in_file(path, message));
        }
        Ok(declared.ok())
    }

    fn by_folder(
        &self,
        folder: &str,
        matching: &[&SubmissionEntry],
        by_rules: bool,
    ) -> Option<Declaration> {
        let is_redefined = matching.iter().any(|entry| entry.pattern == folder);
        let usual =
            Some(Requirement::of_folder(folder)).filter(|usual| !is_redefined && !usual.is_empty());
        let added = matching.iter().flat_map(|entry| &entry.requirements);
        let mut requirements: Vec<_> = usual.into_iter().chain(added.cloned()).collect();
        if let Some(declared) = legacy_expectation(folder, &self.problem)
            .filter(|_| !by_rules || (requirements.is_empty() && !is_redefined))
        {
            // In the legacy format, only accepted submissions bound the time limit from below.
            requirements
                .retain(|requirement| requirement.is_all_accepted() || requirement.must_be_slow());
            return Some(Declaration {
                declared,
                requirements,
            });
        }
        if requirements.is_empty() && !is_redefined {
            if let Some(verdicts) = domjudge::verdicts(folder) {
                return Some(overall(folder, verdicts.to_vec()));
            }
            matching.first()?;
        }
        Some(Declaration {
            declared: expectation_of(&requirements),
            requirements,
        })
    }
}
