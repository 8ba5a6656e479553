//! The example submissions.

use std::path::Path;

use super::constants::LARGEST_SOURCE;
use super::expectations::{Entry, Requirement, legacy_promise, promise_of};
use super::programs::is_accessory;
use super::yaml::Node;
use super::{Package, Version, domjudge, file_name, has_extension, read_yaml};
use crate::text::read_bounded;
use crate::{
    Error, Expectation, LanguageId, Mode, ProgramRef, Promise, Result, Submission, TimedRuns,
    Timing, VerdictClass,
};

/// What is declared of one submission.
struct Declaration {
    promise: Promise,
    /// What decides its part in the time limit.
    requirements: Vec<Requirement>,
}

/// How fit an accepted submission is to be the reference: the least is the best.
fn rank(program: &ProgramRef, is_model: bool) -> (bool, bool, usize) {
    let likely_to_run = [&["cpp", "cc", "c"][..], &["rs"], &["java"], &["py"]];
    let place = likely_to_run
        .iter()
        .position(|extensions| has_extension(&program.path, extensions));
    let is_old = program.language == Some(LanguageId::new("python2"));
    (is_old, !is_model, place.unwrap_or(usize::MAX))
}

fn overall(text: &str, verdicts: Vec<VerdictClass>) -> Declaration {
    let like = match verdicts[..] {
        [VerdictClass::Accepted] => "accepted",
        [VerdictClass::TimeLimit] => "time_limit_exceeded",
        _ => "",
    };
    Declaration {
        promise: Promise {
            text: text.into(),
            overall: verdicts,
            ..Promise::default()
        },
        requirements: vec![Requirement::of_folder(like)],
    }
}

impl Package<'_> {
    pub(super) fn read_submissions(&mut self, timing: &mut Timing) -> Result<()> {
        self.problem.submissions_dir = self.root.optional("submissions")?;
        let yaml = read_yaml(self.root, "submissions/submissions.yaml")?;
        let entries = yaml
            .entries()?
            .iter()
            .map(|(pattern, node)| Entry::read(pattern, node, &self.problem));
        let entries = entries.collect::<Result<Vec<_>>>()?;
        let entry_points = read_yaml(self.root, "submissions.json")?;
        let by_rules = self.version == Version::Current || !entries.is_empty();
        let (mut references, mut names) = (Vec::new(), Vec::new());
        for folder in self
            .list("submissions")?
            .into_iter()
            .filter(|path| path.is_dir())
        {
            for path in self.list_existing(&folder)? {
                if is_accessory(&path) && self.problem.mode != Mode::OutputOnly {
                    continue;
                }
                let (folder, name) = (
                    file_name(&folder),
                    format!("{}/{}", file_name(&folder), file_name(&path)),
                );
                let matching: Vec<_> = entries
                    .iter()
                    .filter(|entry| entry.glob.matched(&name).is_some())
                    .collect();
                names.push(name.clone());
                let Some(declared) = self.declaration(&path, &folder, &matching, by_rules)? else {
                    continue;
                };
                let setting = |key| {
                    matching
                        .iter()
                        .rev()
                        .find_map(|entry| entry.node.get(key))
                        .map(Node::text)
                        .transpose()
                };
                let mut program = self.program(&path)?;
                program.language = setting("language")?
                    .map(LanguageId::new)
                    .or(program.language);
                let in_json = ["/", ""].iter().find_map(|end| {
                    entry_points
                        .get(&format!("submissions/{name}{end}"))?
                        .get("entry_point")
                });
                program.entry = setting("entrypoint")?
                    .or(in_json.map(Node::text).transpose()?)
                    .map(Into::into);
                let Declaration {
                    promise,
                    requirements,
                } = declared;
                for requirement in &requirements {
                    let runs = || TimedRuns {
                        submission: name.clone(),
                        scopes: requirement.scopes.clone(),
                    };
                    timing.fast.extend(requirement.must_be_fast().then(runs));
                    timing.slow.extend(requirement.must_be_slow().then(runs));
                }
                if requirements.iter().any(Requirement::is_all_accepted) {
                    references.push((
                        rank(&program, setting("model_solution")? == Some("true")),
                        program.clone(),
                    ));
                }
                // With scores, a submission that passes every test need not earn all points.
                let expectation = match &requirements[..] {
                    [only] if only.is_only_all_accepted() && !self.problem.scored => {
                        Expectation::Accepted
                    }
                    _ => Expectation::Declared(Box::new(promise)),
                };
                self.problem.submissions.push(Submission {
                    name,
                    program,
                    expectation,
                });
            }
        }
        for entry in entries
            .iter()
            .filter(|entry| !names.iter().any(|name| entry.glob.matched(name).is_some()))
        {
            self.warn(
                entry
                    .node
                    .error(format!("`{}` matches no submission", entry.pattern)),
            );
        }
        self.problem.reference = references
            .into_iter()
            .min_by_key(|(rank, _)| *rank)
            .map(|(_, program)| program);
        Ok(())
    }

    /// What the package declares of a submission. If nothing, that is a warning.
    fn declaration(
        &mut self,
        path: &Path,
        folder: &str,
        matching: &[&Entry],
        by_rules: bool,
    ) -> Result<Option<Declaration>> {
        let mut tags = Vec::new();
        for file in self.files_of(path)? {
            tags.extend(domjudge::tags(&read_bounded(&file, LARGEST_SOURCE)?));
        }
        let declared = match &tags[..] {
            [] => self
                .by_folder(folder, matching, by_rules)
                .ok_or(format!("the folder `{folder}` promises no verdict")),
            [tag] => match tag
                .split(',')
                .map(domjudge::verdicts)
                .collect::<Option<Vec<_>>>()
            {
                Some(verdicts) => Ok(overall(
                    &tag.replace(',', " or ").replace("  ", " "),
                    verdicts.concat(),
                )),
                None => Err(format!("`{tag}` is not a list of verdicts")),
            },
            _ => Err("it declares its expected results twice".into()),
        };
        Ok(declared
            .map_err(|why| {
                self.warn(Error::in_file(
                    path,
                    format!("{why}, so it is not verified"),
                ))
            })
            .ok())
    }

    fn by_folder(&self, folder: &str, matching: &[&Entry], by_rules: bool) -> Option<Declaration> {
        let is_redefined = matching.iter().any(|entry| entry.pattern == folder);
        let usual =
            Some(Requirement::of_folder(folder)).filter(|usual| !is_redefined && !usual.is_empty());
        let added = matching
            .iter()
            .flat_map(|entry| entry.requirements.iter().cloned());
        let mut requirements: Vec<_> = usual.into_iter().chain(added).collect();
        if let Some(promise) = legacy_promise(folder, &self.problem)
            .filter(|_| !by_rules || (requirements.is_empty() && !is_redefined))
        {
            // Of those that must fit the limit, only the accepted ones decide it here.
            requirements
                .retain(|requirement| requirement.is_all_accepted() || requirement.must_be_slow());
            return Some(Declaration {
                promise,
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
            promise: promise_of(&requirements),
            requirements,
        })
    }
}
