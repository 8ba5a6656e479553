//! The inverted index of all programs' fingerprints, each weighted by its rarity.

use std::collections::HashSet;
use std::ops::Range;

use crate::fingerprints::{self, BITS, Piece};
use crate::program::Program;

const PROGRAM_BITS: u32 = 64 - BITS;

/// A fingerprint that several programs for one problem have.
pub(crate) struct SharedFingerprint {
    pub weight: f32,
    /// Its entries in the index.
    pub postings: Range<u32>,
}

pub(crate) struct Entry {
    pub program: Program,
    pub problem: usize,
    /// The numbers of its shared fingerprints, in ascending order.
    pub shared: Vec<u32>,
    /// The weight of all its fingerprints.
    pub weight: f64,
}

/// All programs of a check. They are numbered from 0, problem after problem.
pub struct Corpus {
    pub(crate) entries: Vec<Entry>,
    /// The numbers of each problem's programs.
    pub(crate) problems: Vec<Range<usize>>,
    pub(crate) shared: Vec<SharedFingerprint>,
    /// Sorted words, each a fingerprint above the number of a program that has it.
    pub(crate) postings: Vec<u64>,
    starter: HashSet<u64>,
}

pub(crate) fn program_of(posting: u64) -> usize {
    (posting & ((1 << PROGRAM_BITS) - 1)) as usize
}

impl Corpus {
    /// Programs are compared within a problem. All problems together show what is common.
    pub fn new(problems: Vec<Vec<Program>>, starter: &[Program]) -> Self {
        let mut corpus = Self {
            entries: Vec::new(),
            problems: Vec::new(),
            shared: Vec::new(),
            postings: Vec::new(),
            starter: HashSet::new(),
        };
        for program in starter {
            fingerprints::for_each(program, |_, fingerprint, _| {
                corpus.starter.insert(fingerprint);
            });
        }
        for (problem, programs) in problems.into_iter().enumerate() {
            let first = corpus.entries.len();
            for program in programs {
                corpus.add(program, problem);
            }
            corpus.problems.push(first..corpus.entries.len());
        }
        corpus.postings.sort_unstable();
        corpus.postings.dedup();
        corpus.assign_weights();
        corpus
    }

    fn add(&mut self, program: Program, problem: usize) {
        let number = self.entries.len() as u64;
        let is_given = self.starter_symbols(&program);
        fingerprints::for_each(&program, |_, fingerprint, run| {
            if !is_given[run].contains(&true) && !self.starter.contains(&fingerprint) {
                self.postings.push(fingerprint << PROGRAM_BITS | number);
            }
        });
        self.entries.push(Entry {
            program,
            problem,
            shared: Vec::new(),
            weight: 0.0,
        });
    }

    /// For each symbol, whether it is starter code: the starter has its statement, and a long run
    /// that overlaps it. A statement alone, such as `i = 0`, may well be the student's own.
    pub(crate) fn starter_symbols(&self, program: &Program) -> Vec<bool> {
        let mut in_run = vec![false; program.symbols.len()];
        if self.starter.is_empty() {
            return in_run;
        }
        let mut is_given = in_run.clone();
        fingerprints::for_each(program, |piece, fingerprint, run| match piece {
            _ if !self.starter.contains(&fingerprint) => {}
            Piece::LongRun => in_run[run].fill(true),
            Piece::Statement => is_given[run].fill(true),
            _ => {}
        });
        for statement in &program.statements {
            if !in_run[statement.clone()].contains(&true) {
                is_given[statement.clone()].fill(false);
            }
        }
        is_given
    }

    /// The weight, from 0 to 1, of the fingerprint that has these postings. One that two programs
    /// have is as rare as one of a single program, or else every copy would discount itself.
    fn weight(&self, postings: &[u64]) -> f32 {
        // The starter code's fingerprints are not in the index.
        if postings.is_empty() {
            return 0.0;
        }
        let problem = |posting: &u64| self.entries[program_of(*posting)].problem;
        let problems = postings.chunk_by(|a, b| problem(a) == problem(b)).count() as f32;
        if postings.len() <= 2 && problems == 1.0 {
            return 1.0;
        }
        let programs = self.entries.len() as f32;
        let rarity = (programs / (postings.len() - 1) as f32).ln() / programs.ln();
        // What occurs in the solutions of several problems is a template.
        rarity / problems.sqrt()
    }

    pub(crate) fn weight_of(&self, fingerprint: u64) -> f32 {
        let bound = |limit| {
            self.postings
                .partition_point(|posting| posting >> PROGRAM_BITS < limit)
        };
        self.weight(&self.postings[bound(fingerprint)..bound(fingerprint + 1)])
    }

    fn assign_weights(&mut self) {
        let postings = std::mem::take(&mut self.postings);
        let mut end = 0;
        for all in postings.chunk_by(|a, b| a >> PROGRAM_BITS == b >> PROGRAM_BITS) {
            let weight = self.weight(all);
            let mut rest = all;
            while let Some(&first) = rest.first() {
                let problem = &self.problems[self.entries[program_of(first)].problem];
                let own;
                (own, rest) =
                    rest.split_at(rest.partition_point(|&it| program_of(it) < problem.end));
                let start = end;
                end += own.len() as u32;
                let is_shared = own.len() > 1;
                for &posting in own {
                    let entry = &mut self.entries[program_of(posting)];
                    entry.weight += f64::from(weight);
                    if is_shared {
                        entry.shared.push(self.shared.len() as u32);
                    }
                }
                if is_shared {
                    self.shared.push(SharedFingerprint {
                        weight,
                        postings: start..end,
                    });
                }
            }
        }
        self.postings = postings;
    }

    /// Whether a program has any code besides the starter code.
    pub fn has_own_code(&self, program: usize) -> bool {
        self.entries[program].weight > 0.0
    }
}
