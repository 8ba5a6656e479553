//! Aligns two programs by greedy string tiling, to show which parts match.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};
use std::ops::Range;

use crate::corpus::Corpus;
use crate::fingerprints::{self, hash};
use crate::marks::{Mark, MarkKind};
use crate::program::Program;
use crate::search::Pair;

/// The fewest symbols of a matching part.
const MIN_TILE: usize = 8;
/// Less of a statement than this, at the edge of a part, matches by chance and is not marked.
const MIN_FRAGMENT: usize = 3;
/// How many places of one run are tried, and how many symbols are compared in all. They bound the
/// work on repetitive code.
const MAX_PLACES: usize = 32;
const MAX_STEPS: usize = 20_000_000;
/// A part whose fingerprints weigh less on average is shown as common.
const MIN_MEAN_WEIGHT: f32 = 0.1;

/// Equal runs of symbols, as their length and their start in each program.
type Tile = (usize, Reverse<[usize; 2]>);

fn maximal_matches(x: &[u32], y: &[u32]) -> BinaryHeap<Tile> {
    let key = |run: &[u32]| hash(run.iter().copied().map(u64::from));
    let mut places: HashMap<u64, Vec<usize>> = HashMap::new();
    for (j, run) in y.windows(MIN_TILE).enumerate() {
        places.entry(key(run)).or_default().push(j);
    }
    let mut matches = BinaryHeap::new();
    let mut steps = 0;
    for (i, run) in x.windows(MIN_TILE).enumerate() {
        for &j in places.get(&key(run)).into_iter().flatten().take(MAX_PLACES) {
            if steps < MAX_STEPS && (i == 0 || j == 0 || x[i - 1] != y[j - 1]) {
                let length = x[i..]
                    .iter()
                    .zip(&y[j..])
                    .take_while(|(x, y)| x == y)
                    .count();
                steps += length;
                matches.push((length, Reverse([i, j])));
            }
        }
    }
    matches
}

/// The longest matches that overlap neither each other nor what is `taken`, in the first program's order.
fn tiles(programs: [&Program; 2], mut taken: [Vec<bool>; 2]) -> Vec<[Range<usize>; 2]> {
    let [x, y] =
        programs.map(|program| Vec::from_iter(program.symbols.iter().map(|symbol| symbol.value)));
    let mut matches = maximal_matches(&x, &y);
    let mut tiles = Vec::new();
    while let Some((length, Reverse([i, j]))) = matches.pop() {
        let is_free = Vec::from_iter((0..length).map(|k| !taken[0][i + k] && !taken[1][j + k]));
        if !is_free.contains(&false) {
            taken[0][i..i + length].fill(true);
            taken[1][j..j + length].fill(true);
            tiles.push([i..i + length, j..j + length]);
            continue;
        }
        let mut offset = 0;
        for run in is_free.chunk_by(bool::eq) {
            if run[0] && run.len() >= MIN_TILE {
                matches.push((run.len(), Reverse([i + offset, j + offset])));
            }
            offset += run.len();
        }
    }
    tiles.sort_by_key(|tile| tile[0].start);
    tiles
}

/// Marks the statements of a run one by one, so that comments and dead code between them stay plain.
fn push_marks(marks: &mut Vec<Mark>, program: &Program, run: Range<usize>, kind: MarkKind) {
    let first = program
        .statements
        .partition_point(|statement| statement.end <= run.start);
    for statement in program.statements[first..]
        .iter()
        .take_while(|statement| statement.start < run.end)
    {
        let part = statement.start.max(run.start)..statement.end.min(run.end);
        if part.len() < MIN_FRAGMENT.min(statement.len()) {
            continue;
        }
        let first = program.symbols[part.start];
        let last = program.symbols[part.end - 1];
        marks.push(Mark {
            file: first.file as usize,
            start: first.start as usize,
            end: last.end as usize,
            kind,
        });
    }
}

impl Corpus {
    /// The marks for each program of a pair, in the order of its text.
    pub fn marks(&self, pair: &Pair) -> [Vec<Mark>; 2] {
        let programs = [pair.a, pair.b].map(|number| &self.entries[number].program);
        let is_given = programs.map(|program| self.starter_symbols(program));
        let mut marks = [Vec::new(), Vec::new()];
        for side in 0..2 {
            for statement in programs[side]
                .statements
                .iter()
                .filter(|it| is_given[side][it.start])
            {
                push_marks(
                    &mut marks[side],
                    programs[side],
                    statement.clone(),
                    MarkKind::Starter,
                );
            }
        }
        let mut weights = vec![Vec::new(); programs[0].symbols.len()];
        fingerprints::for_each(programs[0], |_, fingerprint, run| {
            weights[run.start].push((run.end, self.weight_of(fingerprint)));
        });
        let mut number = 0;
        for tile in tiles(programs, is_given) {
            let inside = weights[tile[0].clone()]
                .iter()
                .flatten()
                .filter(|(end, _)| *end <= tile[0].end);
            let kind = if inside
                .map(|(_, weight)| weight - MIN_MEAN_WEIGHT)
                .sum::<f32>()
                < 0.0
            {
                MarkKind::Common
            } else {
                number += 1;
                MarkKind::Match(number)
            };
            for (side, run) in tile.into_iter().enumerate() {
                push_marks(&mut marks[side], programs[side], run, kind);
            }
        }
        for marks in &mut marks {
            marks.sort_by_key(|mark| (mark.file, mark.start));
        }
        marks
    }
}
