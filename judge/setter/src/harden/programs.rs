//! Builds the solutions and their mutants.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Instant;

use anyhow::Result;
use checker::Random;
use engine::{BuildResult, EngineError, Program, Source};
use problem::text::normalize_text;
use problem::{Expectation, ProgramRef, Submission, Verdict};

use super::mutants::{Grammar, Mutant, Schema, constants, find_mutants};
use super::report::MutantDiff;
use crate::context::SetterContext;

/// More would only slow down a solution's build and each of its runs.
const MAX_MUTANTS: usize = 600;
const MAX_SOURCE_BYTES: usize = 64 << 10;
/// The builds that one solution's schema may take, while mutants that do not compile are removed.
const MAX_SCHEMA_BUILDS: usize = 12;

/// A program's index in [`Programs::builds`], and the number of the mutant to choose in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Variant {
    pub build: usize,
    pub number: usize,
}

pub struct Solution {
    pub name: String,
    /// The solution as it is judged.
    pub exact: Variant,
    /// The unchanged solution in the build that holds its mutants.
    pub baseline: Variant,
    /// It is declared wrong otherwise.
    pub is_accepted: bool,
}

/// A program that some test should fail.
pub struct Target {
    /// The index in [`Programs::solutions`].
    pub solution: usize,
    pub variant: Variant,
    /// There is none for a submission that is declared wrong.
    pub diff: Option<MutantDiff>,
}

#[derive(Default)]
pub struct Programs {
    pub builds: Vec<Program>,
    /// The reference solution comes first.
    pub solutions: Vec<Solution>,
    pub targets: Vec<Target>,
    /// The mutants that were left out for their number, or for lack of time.
    pub unbuilt: usize,
    /// The whole numbers in the accepted solutions.
    pub constants: BTreeSet<i64>,
    pub warnings: Vec<String>,
}

/// An accepted solution's largest file.
struct MutableFile {
    solution: usize,
    path: String,
    source: Source,
    file: usize,
    text: String,
    grammar: Grammar,
}

impl MutableFile {
    fn new(solution: usize, name: &str, mut source: Source) -> Option<Self> {
        let grammar = Grammar::of(source.language.base.as_str())?;
        let files = source.files.iter().enumerate();
        let code = files.filter(|(_, file)| source.language.is_source_file(&file.path));
        let (file, largest) = code.max_by_key(|(_, file)| file.bytes.len())?;
        let text = String::from_utf8_lossy(&normalize_text(&largest.bytes).ok()?).into_owned();
        let path = match largest.path.to_str().filter(|file| !name.ends_with(file)) {
            Some(file) => format!("{name}/{file}"),
            None => name.to_owned(),
        };
        let language = Arc::make_mut(&mut source.language);
        *language = language.with_fast_startup().unwrap_or(language.clone());
        language.keeps_whole_message = true;
        (text.len() <= MAX_SOURCE_BYTES).then_some(Self {
            solution,
            path,
            source,
            file,
            text,
            grammar,
        })
    }

    fn build(&self, context: SetterContext, text: String) -> Result<BuildResult> {
        let mut source = self.source.clone();
        source.files[self.file].bytes = text.into_bytes();
        Ok(context.engine.build_submission(context.problem, &source)?)
    }

    /// Builds as many of the mutants as compile, each build with its mutants in their order. If an
    /// error cannot be traced to a mutant, the halves are built apart.
    fn build_schemata(
        &self,
        context: SetterContext,
        mutants: &[Mutant],
    ) -> Result<Vec<(Program, Vec<Mutant>)>> {
        let mut built = Vec::new();
        let mut pending = vec![mutants.to_vec()];
        for _ in 0..MAX_SCHEMA_BUILDS {
            pending.retain(|mutants| !mutants.is_empty());
            pending.sort_by_key(Vec::len);
            let Some(mut mutants) = pending.pop() else {
                break;
            };
            let schema = Schema::new(&self.text, self.grammar, &mutants);
            match self.build(context, schema.text.clone())? {
                BuildResult::Ready(program) => {
                    let ordered = schema.order.iter().map(|&index| mutants[index].clone());
                    built.push((program, ordered.collect()));
                }
                BuildResult::Failed(message) => {
                    let blamed = schema.blame(&message);
                    if blamed.is_empty() && mutants.len() > 1 {
                        pending.push(mutants.split_off(mutants.len() / 2));
                    } else if blamed.is_empty() {
                        continue;
                    }
                    for &index in blamed.iter().rev() {
                        mutants.remove(index);
                    }
                    pending.push(mutants);
                }
            }
        }
        Ok(built)
    }

    fn target(&self, mutant: &Mutant, variant: Variant) -> Target {
        let diff = mutant.diff(&self.text);
        Target {
            solution: self.solution,
            variant,
            diff: Some(MutantDiff {
                path: self.path.clone(),
                line: diff.line,
                from: diff.from,
                to: diff.to,
            }),
        }
    }
}

/// Whether a submission's declaration rules out that it passes every test.
fn must_fail(expectation: &Expectation) -> bool {
    let lacks_accepted = |list: &[Verdict]| !list.is_empty() && !list.contains(&Verdict::Accepted);
    match expectation {
        Expectation::Accepted => false,
        Expectation::Declared(declared) => {
            declared.full_score == Some(false)
                || lacks_accepted(&declared.overall)
                || (declared.rules.iter()).any(|rule| lacks_accepted(&rule.required))
        }
        _ => true,
    }
}

/// The inner error says why a solution cannot be used on this host.
fn build_exact(
    context: SetterContext,
    program: &ProgramRef,
) -> Result<Result<(Source, Program), String>> {
    context.announce_build(program);
    let source = match context.read_submission(program) {
        Ok(source) => source,
        Err(error) => return Ok(Err(error.message)),
    };
    match context.engine.build_submission(context.problem, &source) {
        Ok(BuildResult::Ready(program)) => Ok(Ok((source, program))),
        Ok(BuildResult::Failed(_)) => Ok(Err("it does not compile".into())),
        Err(EngineError::MissingTool { message }) => Ok(Err(message)),
        Err(error) => Err(error.into()),
    }
}

impl Programs {
    fn add_build(&mut self, program: Program) -> Variant {
        self.builds.push(program);
        Variant {
            build: self.builds.len() - 1,
            number: 0,
        }
    }

    /// Builds the solutions as they are, and returns the files of the accepted ones.
    fn build_solutions(&mut self, context: SetterContext) -> Result<Vec<MutableFile>> {
        let problem = context.problem;
        let reference = Submission {
            name: context.program_name(problem.any_solution()?),
            program: problem.any_solution()?.clone(),
            expectation: Expectation::Accepted,
            further_expectations: Vec::new(),
        };
        let others = problem.programs.submissions.iter().filter(|submission| {
            submission.program.path != reference.program.path
                && (submission.expectation == Expectation::Accepted
                    || submission.further_expectations.iter().any(must_fail)
                    || must_fail(&submission.expectation))
        });
        let submissions = Vec::from_iter([&reference].into_iter().chain(others));
        let built = context.parallel_map(&submissions, |it| build_exact(context, &it.program))?;
        let mut files = Vec::new();
        for (submission, built) in submissions.into_iter().zip(built) {
            let name = submission.name.clone();
            let (source, program) = match built {
                Ok(built) => built,
                Err(why) if self.solutions.is_empty() => {
                    anyhow::bail!("the reference solution {name} cannot be used: {why}")
                }
                Err(why) => {
                    self.warnings.push(format!("{name} is left out: {why}"));
                    continue;
                }
            };
            let solution = self.solutions.len();
            let exact = self.add_build(program);
            let is_accepted = submission.expectation == Expectation::Accepted;
            if is_accepted {
                files.extend(MutableFile::new(solution, &name, source));
            } else {
                self.targets.push(Target {
                    solution,
                    variant: exact,
                    diff: None,
                });
            }
            self.solutions.push(Solution {
                name,
                exact,
                baseline: exact,
                is_accepted,
            });
        }
        Ok(files)
    }

    /// After the deadline, only the first solution's schema is still built.
    pub fn build(context: SetterContext, deadline: Instant, random: &mut Random) -> Result<Self> {
        let mut programs = Self::default();
        let mut shared = Vec::new();
        let mut separate = Vec::new();
        let files = programs.build_solutions(context)?;
        for file in &files {
            programs
                .constants
                .extend(constants(&file.text, file.grammar));
            let mut mutants = find_mutants(&file.text, file.grammar);
            let mut texts = BTreeSet::from([file.text.clone()]);
            mutants.retain(|mutant| texts.insert(mutant.apply(&file.text)));
            let alone = mutants.extract_if(.., |mutant| mutant.needs_own_build());
            separate.extend(alone.enumerate().map(|(rank, mutant)| (rank, file, mutant)));
            random.shuffle(&mut mutants);
            programs.unbuilt += mutants.len().saturating_sub(MAX_MUTANTS);
            mutants.truncate(MAX_MUTANTS);
            shared.push((file, mutants));
        }
        let schemata = context.parallel_map(&shared, |(file, mutants)| {
            (context.progress)(&format!("building mutants of {}", file.path));
            let is_due = Instant::now() < deadline || file.solution == files[0].solution;
            is_due
                .then(|| file.build_schemata(context, mutants))
                .transpose()
        })?;
        for ((file, mutants), built) in shared.iter().zip(schemata) {
            if built.is_none() {
                programs.unbuilt += mutants.len();
            } else if built.as_ref().is_some_and(Vec::is_empty) && !mutants.is_empty() {
                (programs.warnings).push(format!("no mutant of {} compiles", file.path));
            }
            for (program, mutants) in built.into_iter().flatten().rev() {
                let baseline = programs.add_build(program);
                programs.solutions[file.solution].baseline = baseline;
                for (number, mutant) in (1..).zip(&mutants) {
                    (programs.targets).push(file.target(mutant, Variant { number, ..baseline }));
                }
            }
        }
        random.shuffle(&mut programs.targets);

        // The solutions take turns, each with its broadest change first.
        separate.sort_by_key(|(rank, ..)| *rank);
        let built = context.parallel_map(&separate, |(_, file, mutant)| {
            let build = || file.build(context, mutant.apply(&file.text));
            (Instant::now() < deadline).then(build).transpose()
        })?;
        for ((_, file, mutant), built) in separate.iter().zip(built).rev() {
            match built {
                Some(BuildResult::Ready(program)) => {
                    let variant = programs.add_build(program);
                    // Having cost a build, these are the first to be run.
                    programs.targets.insert(0, file.target(mutant, variant));
                }
                Some(BuildResult::Failed(_)) => {}
                None => programs.unbuilt += 1,
            }
        }
        if files.is_empty() {
            let message =
                "no accepted solution is in C, C++, Rust, Java or Python, so none is mutated";
            programs.warnings.push(message.into());
        }
        Ok(programs)
    }
}
