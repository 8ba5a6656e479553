//! Scores pairs of programs. In a large problem the index proposes each program's likely partners,
//! which keeps the work linear.

use std::cmp::Ordering;

use crate::corpus::{Corpus, program_of};

/// Below this score, a pair is rarely worth a look.
pub const DEFAULT_MIN_SCORE: f64 = 0.25;
/// A score is the shared weight over a geometric mean of both programs' weights. The smaller one
/// has this share of the mean, so that padding a copy helps little.
const SMALLER_SHARE: f64 = 0.75;
/// How many pairs each program proposes at most.
const MAX_PARTNERS: usize = 10;
/// How many of the index's candidates for one program are scored.
const MAX_CANDIDATES: usize = 20;
/// How many postings are read for one program, and for one of its fingerprints.
const MAX_POSTINGS: usize = 4000;
const MAX_POSTINGS_EACH: usize = 64;
/// Up to this many programs for a problem, every pair is scored.
const MAX_EXHAUSTIVE: usize = 100;

/// Two programs for one problem, by their numbers in the corpus. `a` is the lower.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pair {
    pub a: usize,
    pub b: usize,
    /// From 0 for nothing in common, to 1 for the same live code. It has four decimals.
    pub score: f64,
    is_exact_copy: bool,
    shared_weight: f32,
}

#[derive(Clone, Copy, Debug)]
pub enum Selection {
    All,
    /// Each program's closest partners with at least this score.
    Closest {
        min_score: f64,
    },
}

fn likeliest_first(x: &Pair, y: &Pair) -> Ordering {
    (y.score.total_cmp(&x.score))
        .then(y.is_exact_copy.cmp(&x.is_exact_copy))
        .then(y.shared_weight.total_cmp(&x.shared_weight))
        .then((x.a, x.b).cmp(&(y.a, y.b)))
}

impl Corpus {
    fn pair(&self, a: usize, b: usize) -> Pair {
        let [x, y] = [a, b].map(|program| &self.entries[program]);
        let mut shared = 0.0;
        let (mut i, mut j) = (0, 0);
        while let (Some(&left), Some(&right)) = (x.shared.get(i), y.shared.get(j)) {
            if left == right {
                shared += f64::from(self.shared[left as usize].weight);
            }
            i += usize::from(left <= right);
            j += usize::from(left >= right);
        }
        let size = x.weight.min(y.weight).powf(SMALLER_SHARE)
            * x.weight.max(y.weight).powf(1.0 - SMALLER_SHARE);
        let score = shared / size.max(f64::MIN_POSITIVE);
        Pair {
            a: a.min(b),
            b: a.max(b),
            score: (score * 1e4).round() / 1e4,
            is_exact_copy: x.program.text_hash == y.program.text_hash,
            shared_weight: shared as f32,
        }
    }

    /// The programs that share most of this one's rarest fingerprints. `sums` is all zero before
    /// and after.
    fn candidates(&self, program: usize, sums: &mut [f32]) -> Vec<usize> {
        let numbers = self.entries[program].shared.iter();
        let mut rarest = Vec::from_iter(numbers.map(|&number| &self.shared[number as usize]));
        rarest.sort_unstable_by_key(|shared| (shared.postings.len(), shared.postings.start));
        let mut found = Vec::new();
        let mut read = 0;
        for shared in rarest {
            let all = &self.postings[shared.postings.start as usize..shared.postings.end as usize];
            // Of a long list only the neighbours are read, which still links a large ring of copies.
            let own = all.partition_point(|&posting| program_of(posting) < program);
            let start = own
                .saturating_sub(MAX_POSTINGS_EACH / 2)
                .min(all.len().saturating_sub(MAX_POSTINGS_EACH));
            for &posting in all[start..].iter().take(MAX_POSTINGS_EACH) {
                let other = program_of(posting);
                if sums[other] == 0.0 {
                    found.push(other);
                }
                sums[other] += shared.weight.max(f32::MIN_POSITIVE);
                read += 1;
            }
            if read >= MAX_POSTINGS {
                break;
            }
        }
        let estimate = |other: usize| {
            let sum = f64::from(std::mem::take(&mut sums[other]));
            (sum / self.entries[other].weight.sqrt(), other)
        };
        let mut found = Vec::from_iter(found.into_iter().map(estimate));
        if found.len() > MAX_CANDIDATES {
            found.select_nth_unstable_by(MAX_CANDIDATES, |x, y| {
                y.0.total_cmp(&x.0).then(x.1.cmp(&y.1))
            });
            found.truncate(MAX_CANDIDATES);
        }
        found.into_iter().map(|(_, other)| other).collect()
    }

    /// The selected pairs of all problems, likeliest first.
    pub fn pairs(&self, selection: Selection) -> Vec<Pair> {
        let mut pairs = Vec::new();
        let mut sums = vec![0.0; self.entries.len()];
        for (a, entry) in self.entries.iter().enumerate() {
            let problem = self.problems[entry.problem].clone();
            let Selection::Closest { min_score } = selection else {
                pairs.extend((a + 1..problem.end).map(|b| self.pair(a, b)));
                continue;
            };
            let others = match problem.len() {
                ..=MAX_EXHAUSTIVE => problem.collect(),
                _ => self.candidates(a, &mut sums),
            };
            let scored = others
                .into_iter()
                .filter(|&b| b != a)
                .map(|b| self.pair(a, b));
            let mut closest =
                Vec::from_iter(scored.filter(|pair| pair.score > 0.0 && pair.score >= min_score));
            closest.sort_unstable_by(likeliest_first);
            pairs.extend(closest.into_iter().take(MAX_PARTNERS));
        }
        pairs.sort_unstable_by(likeliest_first);
        pairs.dedup();
        pairs
    }
}
