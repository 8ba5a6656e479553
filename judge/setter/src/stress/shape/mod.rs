//! Infers the shape of a problem's inputs from samples, so that a failing input can be shrunk
//! without a validator.
//!
//! A shape has three parts: the `layout` of lines and counts, the `domain` of each field, and the
//! `invariant`s between values. It allows what the samples show, except that a count may fall to 1.

mod domain;
mod invariant;
mod layout;
mod layout_search;
mod reduce;
mod table;
#[cfg(test)]
mod tests;
mod vary;

use std::collections::{BTreeMap, BTreeSet};

use domain::{Domain, Role, word_length};
use invariant::{FieldKinds, Invariant, Relation, find_invariants, reaches};
use layout::{Count, Field, Layout, Width, tokenize};
use layout_search::{find_layout, possible_counts};
use table::Table;

pub struct Shape {
    layout: Layout,
    /// The fields of words whose length is counted, such as the rows of a grid.
    word_lengths: BTreeMap<Field, Count>,
    /// Each field of positions or vertices, with a count that bounds it.
    indexes: BTreeSet<(Field, Field)>,
    /// The counts whose indexes start at 0.
    zero_based: BTreeSet<Field>,
    domains: BTreeMap<Field, Domain>,
    invariants: Vec<Invariant>,
}

fn find_word_lengths(
    layout: &Layout,
    fields: &BTreeSet<Field>,
    tables: &[Table],
) -> BTreeMap<Field, Count> {
    let cases = Vec::from_iter(tables.iter().map(|table| table.case.clone()));
    let mut used = Vec::from_iter(layout.counts());
    let mut lengths = BTreeMap::new();
    for &field in fields {
        let counts = possible_counts(&layout.sections, &used, &cases);
        let is_count = used.iter().any(|count| count.variable == field);
        if let Some(count) = word_length(field, tables, &counts).filter(|_| !is_count) {
            used.push(count);
            lengths.insert(field, count);
        }
    }
    lengths
}

impl Shape {
    /// The shape of these inputs, unless they follow no layout that is known here.
    pub fn infer(samples: &[Vec<u8>]) -> Option<Self> {
        let samples: Vec<_> = samples
            .iter()
            .map(|bytes| tokenize(bytes))
            .collect::<Option<_>>()?;
        let layout = find_layout(&samples)?;
        let cases = samples
            .iter()
            .filter_map(|sample| layout.parse(sample))
            .flatten();
        let tables = Vec::from_iter(cases.map(|case| Table::new(&layout, case)));
        let fields =
            BTreeSet::from_iter(tables.iter().flat_map(|table| table.tokens.keys().copied()));
        let word_lengths = find_word_lengths(&layout, &fields, &tables);
        let (integers, words) = fields.iter().partition(|&&field| {
            let is_numeric =
                |table: &Table| table.numbers(field).len() == table.tokens(field).len();
            !word_lengths.contains_key(&field) && tables.iter().all(is_numeric)
        });
        let counts = layout.counts().chain(word_lengths.values().copied());
        let counts = counts.map(|count| count.variable).collect();
        let kinds = FieldKinds {
            integers,
            words,
            counts,
        };
        let invariants = find_invariants(&layout, &kinds, &tables);
        let values = |field| {
            Vec::from_iter(
                tables
                    .iter()
                    .flat_map(|table| table.numbers(field))
                    .copied(),
            )
        };
        let index_of = |invariant: &Invariant| match *invariant {
            Invariant::Compare(field, Relation::AtMost, count) => {
                let is_index = kinds.counts.contains(&count)
                    && !kinds.counts.contains(&field)
                    && reaches(field, count, &tables)
                    && values(field).iter().all(|&value| value >= 0);
                is_index.then_some((field, count))
            }
            _ => None,
        };
        let indexes = BTreeSet::from_iter(invariants.iter().filter_map(index_of));
        let is_below = |&&(field, count): &&(Field, Field)| {
            values(field).contains(&0)
                && invariants.contains(&Invariant::Compare(field, Relation::Below, count))
        };
        let zero_based = indexes
            .iter()
            .filter(is_below)
            .map(|(_, count)| *count)
            .collect();
        let mut domains = BTreeMap::new();
        for &field in &kinds.integers {
            let is_prefix =
                layout.sections[field.section].width == Width::Prefixed && field.column == 0;
            let role = if is_prefix || kinds.counts.contains(&field) {
                Role::Count
            } else if indexes.iter().any(|(index, _)| *index == field) {
                Role::Index
            } else {
                Role::Value
            };
            domains.insert(field, Domain::of_integers(&values(field), role)?);
        }
        for &field in &kinds.words {
            let tokens =
                Vec::from_iter(tables.iter().flat_map(|table| table.tokens(field)).copied());
            domains.insert(
                field,
                Domain::of_words(&tokens, word_lengths.get(&field).copied()),
            );
        }
        Some(Self {
            layout,
            word_lengths,
            indexes,
            zero_based,
            domains,
            invariants,
        })
    }

    /// Whether an input has this shape.
    pub fn accepts(&self, input: &[u8]) -> bool {
        let lines = tokenize(input).unwrap_or_default();
        let cases = self.layout.parse(&lines).unwrap_or_default();
        !cases.is_empty()
            && cases.into_iter().all(|case| {
                let table = Table::new(&self.layout, case);
                let is_in_domain = |(field, tokens): (&Field, &Vec<&str>)| {
                    let domain = self.domains.get(field);
                    domain.is_some_and(|domain| {
                        tokens
                            .iter()
                            .all(|token| domain.contains(token, &table.case))
                    })
                };
                table.tokens.iter().all(is_in_domain)
                    && self.invariants.iter().all(|rule| rule.holds(&table))
            })
    }
}
