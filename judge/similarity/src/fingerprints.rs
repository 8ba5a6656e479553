//! Hashes the small pieces of a program. Most kinds of piece survive a reordering of statements.

use std::ops::Range;

use crate::program::{NAME, Program, Symbol};

/// The length of a run within one statement.
const SHORT_RUN: usize = 4;
/// The length of a run that may cross statements.
const LONG_RUN: usize = 12;
/// How many symbols on each side describe one use of a name.
const CONTEXT: usize = 2;

/// The bits of a fingerprint, which leave room for a program's number in the same word.
pub const BITS: u32 = 42;

#[derive(Clone, Copy)]
pub enum Piece {
    LongRun,
    Statement,
    ShortRun,
    /// Two successive uses of a name, whatever lies between them.
    DataFlow,
}

pub fn hash(values: impl IntoIterator<Item = u64>) -> u64 {
    values
        .into_iter()
        .fold(0x243f_6a88_85a3_08d3, |state, value| {
            let mixed = (state ^ value).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            mixed ^ (mixed >> 29)
        })
}

/// For each symbol, the distance back to the last use of the same name, or `usize::MAX`.
fn distances(program: &Program) -> Vec<usize> {
    let mut last_use = vec![None; program.name_count];
    let distance = |(index, symbol): (usize, &Symbol)| {
        let name = (symbol.value == NAME).then_some(symbol.name as usize);
        let last = name.and_then(|name| last_use[name].replace(index));
        last.map_or(usize::MAX, |last| index - last)
    };
    program.symbols.iter().enumerate().map(distance).collect()
}

/// Calls `visit` with each fingerprint and the symbols that it describes.
pub fn for_each(program: &Program, mut visit: impl FnMut(Piece, u64, Range<usize>)) {
    let symbols = &program.symbols;
    let distances = distances(program);
    // As in Baker's parameterised matching, a name counts only by where the run used it before. So
    // `a = a + b` matches `x = x + y`, and not `x = y + z`.
    let hash_run = |run: Range<usize>| {
        hash(run.clone().map(|index| match distances[index] {
            distance if distance <= index - run.start => (distance as u64) << 32,
            _ => symbols[index].value.into(),
        }))
    };
    let mut emit = |piece: Piece, value: u64, run| {
        visit(piece, hash([piece as u64, value]) >> (64 - BITS), run)
    };
    for end in LONG_RUN..=symbols.len() {
        emit(
            Piece::LongRun,
            hash_run(end - LONG_RUN..end),
            end - LONG_RUN..end,
        );
    }
    let mut last_context = vec![None; program.name_count];
    for statement in &program.statements {
        emit(
            Piece::Statement,
            hash_run(statement.clone()),
            statement.clone(),
        );
        for end in statement.start + SHORT_RUN..=statement.end {
            emit(
                Piece::ShortRun,
                hash_run(end - SHORT_RUN..end),
                end - SHORT_RUN..end,
            );
        }
        for index in statement
            .clone()
            .filter(|&index| symbols[index].value == NAME)
        {
            let start = index.saturating_sub(CONTEXT).max(statement.start);
            let run = start..statement.end.min(index + CONTEXT + 1);
            let context = hash([hash_run(run.clone()), (index - start) as u64]);
            if let Some(last) = last_context[symbols[index].name as usize].replace(context) {
                emit(Piece::DataFlow, hash([last, context]), run);
            }
        }
    }
}
