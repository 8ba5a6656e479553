//! Writes a small working problem from a template, for `judge new`.
//!
//! All kinds have the same input format, so they share a validator and a generator. The top of
//! `template/` is the batch problem, and each other kind has a folder with what differs.

use std::path::Path;

use engine::{EngineError, InputSource};
use problem::{CONFIG_FILE, Error};

use crate::transaction::{ProblemLock, Transaction, require_empty};

/// The language of a new problem's programs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum TemplateLanguage {
    Cpp,
    Python3,
    Rust,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum TemplateKind {
    Batch,
    ManyAnswer,
    Interactive,
    Scored,
}

#[derive(Clone, Copy)]
struct TemplateFile {
    /// The path in the new problem.
    path: &'static str,
    text: &'static str,
}

/// A file at `template/FOLDER/PATH`.
macro_rules! template {
    ($folder:literal, $($path:literal),+) => {
        TemplateFile {
            path: concat!($($path),+),
            text: include_str!(concat!("../template/", $folder, "/", $($path),+)),
        }
    };
}

/// The same program in each language.
#[derive(Clone, Copy)]
struct TemplateProgram {
    cpp: TemplateFile,
    python: TemplateFile,
    rust: TemplateFile,
}

macro_rules! program {
    ($folder:literal, $stem:literal) => {
        program!($folder, $stem, python = $stem)
    };
    ($folder:literal, $stem:literal, python = $python:literal) => {
        TemplateProgram {
            cpp: template!($folder, $stem, ".cpp"),
            python: template!($folder, $python, ".py"),
            rust: template!($folder, $stem, ".rs"),
        }
    };
}

impl TemplateFile {
    const fn at(self, path: &'static str) -> Self {
        Self { path, ..self }
    }

    fn name(self) -> &'static str {
        self.path.rsplit('/').next().unwrap_or_default()
    }
}

impl TemplateProgram {
    fn in_language(self, language: TemplateLanguage) -> TemplateFile {
        match language {
            TemplateLanguage::Cpp => self.cpp,
            TemplateLanguage::Python3 => self.python,
            TemplateLanguage::Rust => self.rust,
        }
    }
}

struct Template {
    /// The text of `problem.toml`, which names the Rust programs.
    config: &'static str,
    statement: &'static [TemplateFile],
    /// The programs besides the generator and the submissions.
    tools: &'static [TemplateProgram],
    submissions: &'static [TemplateProgram],
    tests: &'static [TemplateFile],
}

const VALIDATOR: TemplateProgram = program!(".", "validator");
// Run by hand, a `random.py` would import itself instead of Python's module.
const GENERATOR: TemplateProgram = program!(
    ".",
    "generators/random",
    python = "generators/random_numbers"
);
const INVALID_INPUT: TemplateFile = template!(".", "tests/invalid/too-few.in");
const EXTREMES_INPUT: TemplateFile = template!(".", "tests/secret/extremes.in");

const SUM_STATEMENT: TemplateFile = template!(".", "statement.md");
const SUM_ACCEPTED: TemplateProgram = program!(".", "submissions/accepted/sum");
const SUM_WRONG: TemplateProgram = program!(
    ".",
    "submissions/wrong_answer/overflow",
    python = "submissions/wrong_answer/distinct"
);
const SUM_SAMPLE_INPUT: TemplateFile = template!(".", "tests/sample/01.in");
const SUM_SAMPLE_ANSWER: TemplateFile = template!(".", "tests/sample/01.ans");
const SUM_EXTREMES_ANSWER: TemplateFile = template!(".", "tests/secret/extremes.ans");

const LARGEST_SAMPLE_INPUT: TemplateFile = template!("many-answer", "tests/sample/01.in");
const LARGEST_SAMPLE_ANSWER: TemplateFile = template!("many-answer", "tests/sample/01.ans");
const NEGATIVE_INPUT: TemplateFile = template!("many-answer", "tests/secret/negative.in");

const BATCH: Template = Template {
    config: template!(".", "problem.toml").text,
    statement: &[SUM_STATEMENT],
    tools: &[VALIDATOR],
    submissions: &[SUM_ACCEPTED, SUM_WRONG],
    tests: &[
        SUM_SAMPLE_INPUT,
        SUM_SAMPLE_ANSWER,
        EXTREMES_INPUT,
        SUM_EXTREMES_ANSWER,
    ],
};

const MANY_ANSWER: Template = Template {
    config: template!("many-answer", "problem.toml").text,
    statement: &[template!("many-answer", "statement.md")],
    tools: &[VALIDATOR, program!("many-answer", "checker")],
    submissions: &[
        program!("many-answer", "submissions/accepted/largest"),
        program!("many-answer", "submissions/wrong_answer/from_zero"),
    ],
    tests: &[
        LARGEST_SAMPLE_INPUT,
        LARGEST_SAMPLE_ANSWER,
        EXTREMES_INPUT,
        template!("many-answer", "tests/secret/extremes.ans"),
        NEGATIVE_INPUT,
        template!("many-answer", "tests/secret/negative.ans"),
        LARGEST_SAMPLE_INPUT.at("tests/valid_output/last.in"),
        LARGEST_SAMPLE_ANSWER.at("tests/valid_output/last.ans"),
        template!("many-answer", "tests/valid_output/last.out"),
        LARGEST_SAMPLE_INPUT.at("tests/invalid_output/smaller.in"),
        LARGEST_SAMPLE_ANSWER.at("tests/invalid_output/smaller.ans"),
        template!("many-answer", "tests/invalid_output/smaller.out"),
    ],
};

const INTERACTIVE: Template = Template {
    config: template!("interactive", "problem.toml").text,
    statement: &[template!("interactive", "statement.md")],
    tools: &[VALIDATOR, program!("interactive", "interactor")],
    submissions: &[
        program!("interactive", "submissions/accepted/keep_best"),
        program!("interactive", "submissions/wrong_answer/neighbours"),
    ],
    tests: &[LARGEST_SAMPLE_INPUT, EXTREMES_INPUT, NEGATIVE_INPUT],
};

const SCORED: Template = Template {
    config: template!("scored", "problem.toml").text,
    statement: &[SUM_STATEMENT, template!("scored", "subtasks.md")],
    tools: &[TemplateProgram {
        rust: template!("scored", "validator.rs"),
        ..VALIDATOR
    }],
    submissions: &[
        SUM_ACCEPTED,
        SUM_WRONG,
        program!("scored", "submissions/rejected/first_two"),
    ],
    tests: &[
        SUM_SAMPLE_INPUT,
        SUM_SAMPLE_ANSWER,
        EXTREMES_INPUT.at("tests/secret/large/extremes.in"),
        SUM_EXTREMES_ANSWER.at("tests/secret/large/extremes.ans"),
    ],
};

/// The default problem comes with its generated tests, so that making it runs no program.
const DEFAULT_LOCKFILE: TemplateFile = template!(".", "generated.lock");
const DEFAULT_GENERATED: [TemplateFile; 4] = [
    template!(".", "tests/secret/random-01.in"),
    template!(".", "tests/secret/random-01.ans"),
    template!(".", "tests/secret/random-02.in"),
    template!(".", "tests/secret/random-02.ans"),
];

/// What [`scaffold`] wrote.
pub struct NewProblem {
    pub files: Vec<&'static str>,
    /// Whether the problem lacks its generated tests.
    pub needs_generating: bool,
}

/// Writes the problem into a folder that is new or empty.
pub fn scaffold(
    folder: &Path,
    language: TemplateLanguage,
    kind: TemplateKind,
) -> Result<NewProblem, EngineError> {
    let template = match kind {
        TemplateKind::Batch => BATCH,
        TemplateKind::ManyAnswer => MANY_ANSWER,
        TemplateKind::Interactive => INTERACTIVE,
        TemplateKind::Scored => SCORED,
    };
    let tools = [template.tools, &[GENERATOR]].concat();
    let mut config = template.config.to_owned();
    for program in tools.iter().chain(template.submissions) {
        config = config.replace(program.rust.name(), program.in_language(language).name());
    }
    let statement: String = template.statement.iter().map(|part| part.text).collect();

    let is_default = language == TemplateLanguage::Rust && kind == TemplateKind::Batch;
    let translate = |program: &TemplateProgram| program.in_language(language);
    let mut copied: Vec<_> = tools.iter().map(translate).collect();
    copied.extend(is_default.then_some(DEFAULT_LOCKFILE));
    copied.extend(template.submissions.iter().map(translate));
    copied.extend(template.tests);
    if is_default {
        copied.extend(DEFAULT_GENERATED);
    }
    copied.push(INVALID_INPUT);
    let mut files = vec![(CONFIG_FILE, &*config), (SUM_STATEMENT.path, &*statement)];
    files.extend(copied.iter().map(|file| (file.path, file.text)));

    require_empty(folder)?;
    std::fs::create_dir_all(folder).map_err(|error| Error::io(folder, &error))?;
    let _cleanup_guard = engine::interrupt::CleanupGuard::default();
    let mut transaction = Transaction::new(folder, &ProblemLock::acquire(folder)?)?;
    for (path, text) in &files {
        let staged = transaction.stage(InputSource::Bytes(text.as_bytes()))?;
        transaction.create(staged, folder.join(path));
    }
    transaction.commit()?;
    Ok(NewProblem {
        files: files.iter().map(|(path, _)| *path).collect(),
        needs_generating: !is_default,
    })
}
