//! The word and the colour for a result, which are the same wherever it is shown.

use std::fmt;

use engine::Verdict;

use super::format::Label;
use crate::policy::{GroupView, JudgementView, TestView};

/// A verdict, with AC split by whether it earned all of the points.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grade {
    verdict: Verdict,
    is_partial: bool,
}

impl Grade {
    pub fn new(verdict: Verdict, is_perfect: bool) -> Self {
        let is_partial = verdict == Verdict::Accepted && !is_perfect;
        Self {
            verdict,
            is_partial,
        }
    }

    pub fn of_score(verdict: Verdict, score: Option<f64>, max: Option<f64>) -> Self {
        Self::new(
            verdict,
            !score.zip(max).is_some_and(|(score, max)| score < max),
        )
    }

    pub fn verdict(&self) -> Verdict {
        self.verdict
    }

    pub fn is_perfect(&self) -> bool {
        self.verdict == Verdict::Accepted && !self.is_partial
    }

    /// The CSS class for the colour.
    pub fn tone(&self) -> &'static str {
        match self.verdict {
            _ if self.is_partial => "warn",
            Verdict::Accepted => "good",
            Verdict::WrongAnswer | Verdict::PresentationError | Verdict::RuntimeError => "bad",
            Verdict::TimeLimit
            | Verdict::MemoryLimit
            | Verdict::OutputLimit
            | Verdict::CompileError => "warn",
            Verdict::JudgeError => "plain",
        }
    }
}

impl Label for Grade {
    fn label(&self) -> String {
        if self.is_partial {
            return t!("Partly accepted").into();
        }
        self.verdict.label()
    }
}

/// The short form.
impl fmt::Display for Grade {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.is_partial {
            t!("Part").as_str()
        } else {
            self.verdict.code()
        })
    }
}

pub trait Graded {
    fn grade(&self) -> Grade;
}

impl Graded for Verdict {
    fn grade(&self) -> Grade {
        Grade::new(*self, true)
    }
}

impl Graded for TestView {
    fn grade(&self) -> Grade {
        Grade::new(self.verdict, self.is_perfect)
    }
}

impl Graded for GroupView {
    fn grade(&self) -> Grade {
        Grade::of_score(self.verdict, Some(self.score), self.max_score)
    }
}

impl Graded for JudgementView {
    fn grade(&self) -> Grade {
        // A run on the samples has no score of its own.
        let is_perfect = match self.score {
            Some(_) => self.is_perfect,
            None => self.tests.iter().all(|test| test.is_perfect),
        };
        Grade::new(self.verdict, is_perfect)
    }
}
