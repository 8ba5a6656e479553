//! Builds the metadata of a version. Tests and programs stay out of it: only statements, samples,
//! attachments and the inputs of an output-only problem become files that can be downloaded.

use std::collections::BTreeMap;

use anyhow::Result;
use engine::{EngineError, InputSource};
use problem::files::RootDir;
use problem::text::escape_controls;
use problem::{CheckerKind, Limits, Mode, Problem, Statement};
use protocol::{
    Digest, JudgingInfo, LimitsInfo, NewVersion, ProblemKind, ProblemMetadata, Sample,
    StatementFormat, StatementInfo, Subtask,
};
use statement::{Document, Syntax};

use super::languages::RequiredLanguages;
use super::snapshot::PackageSnapshot;

const MAX_SAMPLE_BYTES: usize = 16 << 10;
const MAX_SAMPLES: usize = 50;
const MAX_TITLES: usize = 50;

struct PublicFiles<'a> {
    problem: &'a Problem,
    snapshot: &'a mut PackageSnapshot,
    files: BTreeMap<String, Digest>,
}

/// Describes a problem that has all of its tests and its time limit, and completes its snapshot.
pub fn describe(
    problem: &Problem,
    languages: RequiredLanguages,
    snapshot: &mut PackageSnapshot,
) -> Result<NewVersion, EngineError> {
    problem.require_tests()?;
    let root = problem.folder()?;
    let mut public = PublicFiles {
        problem,
        snapshot,
        files: BTreeMap::new(),
    };
    let statement = |(number, statement)| public.statement(number, statement);
    let statements = (1..)
        .zip(&problem.metadata.statements)
        .map(statement)
        .collect::<Result<_>>()?;
    let samples = public.samples()?;
    public.attachments(&root)?;
    let public_files = public.files;
    let visualizer = root
        .optional("visualizer.html")?
        .map(|path| snapshot.add_unnamed_file(&path));
    let one_line = |text: &str| {
        let words: Vec<_> = text.split_whitespace().collect();
        escape_controls(&words.join(" "))
            .chars()
            .take(300)
            .collect()
    };
    let metadata = ProblemMetadata {
        title: one_line(&problem.metadata.title),
        titles: (problem.metadata.titles.iter().take(MAX_TITLES))
            .map(|(language, title)| (one_line(language), one_line(title)))
            .collect(),
        source: problem.metadata.source.as_deref().map(one_line),
        judging: judging_info(problem),
        statements,
        samples,
        public_files,
        visualizer: visualizer.transpose()?,
        judging_languages: languages.judging,
        answering_languages: languages.answering,
        generator_languages: Some(languages.generating),
        lacks_tests: problem.missing_tests().is_some(),
    };
    Ok(NewVersion {
        manifest: snapshot.add_manifest(),
        metadata,
    })
}

fn judging_info(problem: &Problem) -> JudgingInfo {
    let limits_info = |limits: Limits| LimitsInfo {
        time_limit_ms: limits.time.0.as_millis() as u64,
        memory_limit_kib: limits.memory.0 >> 10,
        output_limit_kib: limits.output.0 >> 10,
    };
    let language_ids = problem.judging.limits.by_language.keys();
    let subtask = |group: &problem::Group| {
        let points = group
            .max_points
            .filter(|&points| problem.scoring.scored && points > 0.0)?;
        Some(Subtask {
            name: group.name.clone(),
            points,
        })
    };
    let checker = problem.checker_kind();
    JudgingInfo {
        limits: limits_info(problem.judging.limits.base),
        language_limits: language_ids
            .map(|id| (id.to_string(), limits_info(problem.judging.limits.of(id))))
            .collect(),
        checker,
        special_checker: ![CheckerKind::Tokens, CheckerKind::Lines, CheckerKind::Exact]
            .contains(&checker),
        kind: match problem.judging.mode {
            Mode::Interactive(..) => ProblemKind::Interactive,
            Mode::OutputOnly => ProblemKind::OutputOnly,
            Mode::Batch if problem.judging.passes > 1 => ProblemKind::MultiPass,
            Mode::Batch => ProblemKind::Batch,
        },
        tests: problem.tests.len(),
        sample_tests: problem
            .tests
            .iter()
            .filter(|test| test.name.is_sample())
            .count(),
        input_file: problem.judging.input_file.clone(),
        output_file: problem.judging.output_file.clone(),
        scored: problem.scoring.scored,
        max_score: problem.scoring.groups[0]
            .max_points
            .filter(|points| problem.scoring.scored && points.is_finite()),
        groups: problem.scoring.groups[1..]
            .iter()
            .filter_map(subtask)
            .filter(|group| group.points.is_finite())
            .collect(),
    }
}

impl PublicFiles<'_> {
    fn publish(&mut self, path: String, bytes: Vec<u8>) {
        self.files.insert(path, self.snapshot.add_bytes(bytes));
    }

    fn statement(&mut self, number: usize, statement: &Statement) -> Result<StatementInfo> {
        let folder = format!("statements/{number}");
        let (markup, name, digest) = match Document::read(self.problem, statement)? {
            None => (
                StatementFormat::Pdf,
                "statement.pdf",
                self.snapshot.add_unnamed_file(&statement.path)?,
            ),
            Some(document) => {
                for (name, path) in &document.files {
                    self.files.insert(
                        format!("{folder}/{name}"),
                        self.snapshot.add_unnamed_file(path)?,
                    );
                }
                let digest = self.snapshot.add_bytes(document.source.into_bytes());
                match document.syntax {
                    Syntax::Html => (StatementFormat::Html, "statement.html", digest),
                    Syntax::Markdown => (StatementFormat::Markdown, "statement.md", digest),
                }
            }
        };
        let path = format!("{folder}/{name}");
        self.files.insert(path.clone(), digest);
        Ok(StatementInfo {
            language: statement.language.clone(),
            markup,
            path,
        })
    }

    fn samples(&mut self) -> Result<Vec<Sample>> {
        let problem = self.problem;
        let mut samples = Vec::new();
        for test in &problem.tests {
            let name = test.name.to_string();
            if !test.name.is_sample() {
                if problem.judging.mode == Mode::OutputOnly {
                    self.publish(
                        format!("tests/{name}.in"),
                        InputSource::Input(problem, &test.input).to_vec()?,
                    );
                }
                continue;
            }
            let (input, answer) = test
                .settings
                .statement_data
                .clone()
                .unwrap_or((test.input.clone(), test.answer.clone()));
            let mut cut = false;
            let mut show = |ending: &str, source: InputSource| {
                let bytes = source.to_vec()?;
                cut |= bytes.len() > MAX_SAMPLE_BYTES;
                let text = String::from_utf8_lossy(&bytes[..bytes.len().min(MAX_SAMPLE_BYTES)])
                    .into_owned();
                self.publish(format!("tests/{name}.{ending}"), bytes);
                anyhow::Ok(text)
            };
            let input = show("in", InputSource::Input(problem, &input))?;
            let answer = answer
                .map(|answer| show("ans", InputSource::Answer(problem, &answer)))
                .transpose()?;
            if samples.len() < MAX_SAMPLES {
                samples.push(Sample {
                    name,
                    input,
                    answer,
                    cut,
                });
            }
        }
        Ok(samples)
    }

    fn attachments(&mut self, root: &RootDir) -> Result<()> {
        let Some(folder) = root.optional("attachments")?.filter(|path| path.is_dir()) else {
            return Ok(());
        };
        for name in root.files_below(&folder)? {
            let digest = self.snapshot.add_unnamed_file(&folder.join(&name))?;
            self.files
                .insert(format!("attachments/{}", name.display()), digest);
        }
        Ok(())
    }
}
