//! Removes cases and counted items from an input, and renumbers what refers to them. That keeps a
//! permutation a permutation and a tree a tree, which removing text alone does not.

use std::collections::BTreeSet;
use std::ops::Range;

use super::Shape;
use super::invariant::{Components, edges};
use super::layout::{Count, Field, Line, Width, integer, render, tokenize, value_of};
use super::table::Table;
use crate::stress::chunks::remove_chunks;

/// What becomes of the values of a list that are bounded by its own length.
#[derive(Clone, Copy, PartialEq)]
enum OwnValues {
    /// They name items, and follow those.
    Follow,
    /// They keep their order, as a permutation does.
    Rank,
    Keep,
}

/// The merging of some of the items that one variable counts into others.
pub(super) struct Merge {
    variable: Field,
    /// For each item, the one that it merges into, or itself if it stays.
    targets: Vec<usize>,
    own_values: OwnValues,
    /// The section of edges whose contraction this is.
    contracted: Option<usize>,
}

impl Merge {
    /// Keeps the elements that belong to the items that stay, if `count` is of this variable.
    fn filter<T>(&self, count: Option<Count>, elements: &mut Vec<T>) {
        let Some(count) = count.filter(|count| count.variable == self.variable) else {
            return;
        };
        let stays = |item: usize| self.targets.get(item).is_none_or(|&target| target == item);
        // Of `n - 1` elements, each belongs to the later of two items, so the first item has none.
        let first = (0..).find(|&item| stays(item)).filter(|_| count.offset < 0);
        let mut items =
            (0..).map(|index| index / count.scale as usize + usize::from(count.offset < 0));
        elements.retain(|_| {
            items
                .next()
                .is_some_and(|item| stays(item) && Some(item) != first)
        });
    }
}

impl Shape {
    pub(super) fn first_index(&self, variable: Field) -> i64 {
        i64::from(!self.zero_based.contains(&variable))
    }

    /// Whether a section's lines start with two indexes of this variable.
    fn has_edges(&self, section: usize, variable: Field) -> bool {
        let is_index = |column| {
            self.indexes
                .contains(&(Field::new(section, column), variable))
        };
        let own = &self.layout.sections[section];
        own.rows.is_some() && matches!(own.width, Width::Fixed(_)) && is_index(0) && is_index(1)
    }

    /// The lines of a case after a merge.
    pub(super) fn apply(&self, table: &Table, merge: &Merge) -> Option<Vec<Line>> {
        let variable = merge.variable;
        let first = self.first_index(variable);
        let kept =
            Vec::from_iter((0..merge.targets.len()).filter(|&item| merge.targets[item] == item));
        let follow = |value: i64| {
            let target = merge.targets.get(usize::try_from(value - first).ok()?)?;
            Some(kept.binary_search(target).ok()? as i64 + first)
        };
        let mut sections = Vec::from_iter(table.case.iter().map(|rows| rows.to_vec()));
        let mut changes = vec![(variable, kept.len() as i64)];
        for (index, (section, rows)) in self.layout.sections.iter().zip(&mut sections).enumerate() {
            let is_contracted = merge.contracted == Some(index);
            let list = match section.width {
                Width::Counted(count) => Some(count),
                _ => None,
            };
            merge.filter(section.rows.filter(|_| !is_contracted), rows);
            rows.iter_mut().for_each(|line| merge.filter(list, line));
            let is_own = |count: Count| count.variable == variable && !is_contracted;
            let mode = if section.rows.into_iter().chain(list).any(is_own) {
                merge.own_values
            } else {
                OwnValues::Follow
            };
            let mut ranks = BTreeSet::new();
            for line in rows.iter().filter(|_| mode == OwnValues::Rank) {
                let fields = (0..).map(|column| section.width.field(index, line, column));
                ranks.extend(
                    fields
                        .zip(line)
                        .filter_map(|(field, token)| Some((field, integer(token)?))),
                );
            }
            let ranks = Vec::from_iter(ranks);
            for line in rows.iter_mut() {
                for column in 0..line.len() {
                    let field = section.width.field(index, line, column);
                    if let Some(&length) = self.word_lengths.get(&field) {
                        let mut characters = Vec::from_iter(line[column].chars());
                        merge.filter(Some(length), &mut characters);
                        line[column] = characters.into_iter().collect();
                    } else if self.indexes.contains(&(field, variable)) {
                        let value = integer(&line[column])?;
                        let below =
                            |value| ranks.partition_point(|&other| other < (field, value)) as i64;
                        let renumbered = match mode {
                            OwnValues::Follow => follow(value).unwrap_or(value),
                            OwnValues::Rank => below(value) - below(i64::MIN) + first,
                            OwnValues::Keep => value,
                        };
                        line[column] = renumbered.to_string();
                    }
                }
            }
            if let Some(count) = section.rows.filter(|_| is_contracted) {
                rows.retain(|line| line[0] != line[1]);
                changes.push((
                    count.variable,
                    (rows.len() as i64 - count.offset) / count.scale,
                ));
            }
        }
        for (field, value) in changes {
            sections[field.section][0][field.column] = value.to_string();
        }
        Some(sections.concat())
    }

    /// The ways to remove a range of the items that a variable counts.
    pub(super) fn merges(
        &self,
        table: &Table,
        variable: Field,
        length: usize,
        range: Range<usize>,
    ) -> Vec<Merge> {
        let mut merges = Vec::new();
        let first = self.first_index(variable);
        for section in (0..table.case.len()).filter(|&section| self.has_edges(section, variable)) {
            // Contracting an edge of each removed vertex keeps the graph connected, and a tree a tree.
            let mut components = Components::default();
            let mut pending = BTreeSet::from_iter(range.clone().map(|item| item as i64 + first));
            for (a, b) in edges(table, section) {
                if pending.remove(&a.max(b)) || pending.remove(&a.min(b)) {
                    components.join(a, b);
                }
            }
            let target = |item| (components.find(item as i64 + first) - first).max(0) as usize;
            merges.push(Merge {
                variable,
                targets: (0..length).map(target).collect(),
                own_values: OwnValues::Follow,
                contracted: Some(section),
            });
        }
        let neighbour = range.start.checked_sub(1).unwrap_or(range.end);
        let targets = Vec::from_iter((0..length).map(|item| {
            if range.contains(&item) {
                neighbour
            } else {
                item
            }
        }));
        for own_values in [OwnValues::Rank, OwnValues::Follow, OwnValues::Keep] {
            merges.push(Merge {
                variable,
                targets: targets.clone(),
                own_values,
                contracted: None,
            });
        }
        merges
    }

    /// Passes ever smaller inputs to `fails`, which returns whether one is valid and still fails.
    pub fn reduce(
        &self,
        input: &[u8],
        should_stop: &dyn Fn() -> bool,
        fails: &mut dyn FnMut(&[u8]) -> bool,
    ) {
        let lines = tokenize(input).unwrap_or_default();
        let parsed = self.layout.parse(&lines).unwrap_or_default();
        let mut cases = Vec::from_iter(parsed.iter().map(|case| case.concat()));
        let mut adopt = |cases: &mut Vec<Vec<Line>>, candidate: Vec<Vec<Line>>| {
            let is_adopted = fails(&render(&self.layout.assemble(&candidate)));
            if is_adopted {
                *cases = candidate;
            }
            is_adopted
        };
        remove_chunks(cases.len(), should_stop, |range| {
            let rest = [&cases[..range.start], &cases[range.end..]].concat();
            if !rest.is_empty() {
                adopt(&mut cases, rest);
            }
            cases.len()
        });
        let counts = self
            .layout
            .counts()
            .chain(self.word_lengths.values().copied());
        let variables = BTreeSet::from_iter(counts.map(|count| count.variable));
        for index in 0..cases.len() {
            for &variable in variables.iter().rev() {
                let length_in = |cases: &[Vec<Line>]| {
                    let value = self
                        .layout
                        .read_case(&cases[index])
                        .and_then(|(case, _)| value_of(variable, &case));
                    value.unwrap_or(0).max(0) as usize
                };
                remove_chunks(length_in(&cases), should_stop, |range| {
                    let length = length_in(&cases);
                    let lines = cases[index].clone();
                    if let Some((case, _)) = self
                        .layout
                        .read_case(&lines)
                        .filter(|_| range.len() < length)
                    {
                        let table = Table::new(&self.layout, case);
                        let merges = self.merges(&table, variable, length, range);
                        let mut edits = merges.iter().filter_map(|merge| self.apply(&table, merge));
                        edits.any(|edited| {
                            let mut candidate = cases.clone();
                            candidate[index] = edited;
                            adopt(&mut cases, candidate)
                        });
                    }
                    length_in(&cases)
                });
            }
        }
    }
}
