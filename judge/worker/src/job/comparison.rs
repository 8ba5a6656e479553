//! A contest's similarity check.

use std::collections::BTreeSet;
use std::io;

use problem::LanguageId;
use protocol::{JobOutcome, SimilarPair, SimilarityInput, SimilarityReport};
use similarity::{Corpus, DEFAULT_MIN_SCORE, Program, Selection, SourceFile, knows_language};

use super::context::{JobContext, Result};
use crate::error::JobError;

/// The bounds on the report, which is one row of the database.
const MAX_PAIRS: usize = 300;
const MAX_MARKS: usize = 100_000;

impl JobContext<'_> {
    /// The language that the lexer knows this one or this dialect as.
    fn syntax(&self, id: &LanguageId) -> Option<String> {
        let base = self
            .engine
            .languages()
            .get(id)
            .map_or(id, |language| &language.base);
        Some(base.to_string()).filter(|base| knows_language(base))
    }

    pub fn compare_sources(&self) -> Result<JobOutcome> {
        self.leased.set_activity("comparing the sources");
        let path = self
            .folder
            .package()
            .join(self.folder.manifest.entry.as_path());
        let input: SimilarityInput =
            serde_json::from_slice(&std::fs::read(path)?).map_err(io::Error::from)?;
        let mut left_out = input.left_out;
        let mut ids = Vec::new();
        let mut languages = BTreeSet::new();
        let mut problems = Vec::new();
        for submissions in input.problems {
            let mut programs = Vec::new();
            for (id, program) in submissions {
                if self.engine.is_cancelled() {
                    return Err(JobError::Cancelled);
                }
                let Some(language) = self.syntax(&program.language) else {
                    left_out += 1;
                    continue;
                };
                let texts = program.texts();
                let files = texts.iter().map(|(_, text)| SourceFile {
                    text,
                    language: &language,
                });
                programs.push(Program::new(&Vec::from_iter(files)));
                ids.push(id);
                languages.insert(language);
            }
            problems.push(programs);
        }
        // Pasted code names no language, so it is read in each one that was submitted in.
        let starter = languages.iter().flat_map(|language| {
            input
                .starter
                .iter()
                .map(move |text| Program::starter(&[SourceFile { text, language }]))
        });
        let corpus = Corpus::new(problems, &Vec::from_iter(starter));
        let found = corpus.pairs(Selection::Closest {
            min_score: DEFAULT_MIN_SCORE,
        });
        let mut pairs = Vec::new();
        let mut mark_count = 0;
        for pair in found.iter().take(MAX_PAIRS) {
            if mark_count > MAX_MARKS {
                break;
            }
            let marks = corpus.marks(pair);
            mark_count += marks.iter().map(Vec::len).sum::<usize>();
            pairs.push(SimilarPair {
                submissions: [ids[pair.a], ids[pair.b]],
                score: pair.score,
                marks,
            });
        }
        let omitted = found.len() - pairs.len();
        Ok(JobOutcome::Compared(SimilarityReport {
            compared: ids.len(),
            left_out,
            pairs,
            omitted,
        }))
    }
}
