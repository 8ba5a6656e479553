//! Makes new inputs from known ones by their shape: it splices cases, changes counts, and refills
//! fields. The results keep the layout, but only a validator can say whether they are valid.

use checker::Random;

use super::Shape;
use super::domain::Domain;
use super::invariant::Invariant;
use super::layout::{Count, Field, Framing, Line, Width, integer, render, tokenize, value_of};
use super::table::Table;

/// A case, as the lines of each section.
type Sections = Vec<Vec<Line>>;

/// Removes elements, or repeats some, until there are `length`.
fn resize<T: Clone>(list: &mut Vec<T>, length: usize, random: &mut Random) -> Option<()> {
    let known = list.len();
    if length < known {
        let start = *random.pick(&[0, length / 2, length]);
        list.drain(start..start + known - length);
    }
    while list.len() < length {
        list.push(list.get(random.range(0..known.max(1)))?.clone());
    }
    Some(())
}

/// Rearranges a list into one of the patterns that solutions treat specially.
fn rearrange<T: Clone + Ord>(list: &mut [T], random: &mut Random) {
    let [first, second] = [(); 2].map(|()| random.pick(list).clone());
    let length = list.len();
    match random.range(0..8) {
        0 => list.sort(),
        1 => list.sort_by(|a, b| b.cmp(a)),
        2 => list.reverse(),
        3 => list.rotate_left(*random.pick(&[1, length - 1, length / 2])),
        4 => random.shuffle(list),
        5 => list.fill(first),
        6 => {
            (list.iter_mut().filter(|item| **item == first)).for_each(|item| *item = second.clone())
        }
        _ => {
            let start = random.range(0..length);
            list[start..random.range(start..=length)].fill(first);
        }
    }
}

impl Shape {
    fn count_variables(&self) -> Vec<Field> {
        let counts = self
            .layout
            .counts()
            .chain(self.word_lengths.values().copied());
        counts.map(|count| count.variable).collect()
    }

    fn tokens_of<'s>(&self, sections: &'s mut Sections, field: Field) -> Vec<&'s mut String> {
        let width = &self.layout.sections[field.section].width;
        let of_line = |line: &'s mut Line| {
            let is_own = |column| width.field(field.section, line, column) == field;
            let is_own = Vec::from_iter((0..line.len()).map(is_own));
            (line.iter_mut().zip(is_own)).filter_map(|(token, is_own)| is_own.then_some(token))
        };
        sections[field.section]
            .iter_mut()
            .flat_map(of_line)
            .collect()
    }

    /// The least and the greatest value that a field of integers has had, or may have as an index.
    fn range_of(&self, sections: &Sections, field: Field) -> Option<(i64, i64)> {
        if let Some(&(_, count)) = self.indexes.iter().find(|(index, _)| *index == field) {
            let first = self.first_index(count);
            let items = integer(sections[count.section].first()?.get(count.column)?)?;
            return Some((first, first.max(items.checked_add(first - 1)?)));
        }
        match self.domains.get(&field)? {
            Domain::Integers { range, .. } => Some((*range.start(), *range.end())),
            Domain::OneOf(tokens) => {
                let values = tokens.iter().filter_map(|token| integer(token));
                values.clone().min().zip(values.max())
            }
            Domain::Words { .. } => None,
        }
    }

    /// Gives a field new values that keep its order, its distinctness, or the tree that it is part of.
    fn redraw(
        &self,
        sections: &mut Sections,
        field: Field,
        range: (i64, i64),
        random: &mut Random,
    ) {
        let holds = |invariant| self.invariants.contains(&invariant);
        let (low, high) = range;
        let tokens = self.tokens_of(sections, field);
        let mut values = Vec::from_iter(tokens.iter().map(|_| random.range(low..=high)));
        let is_tree = holds(Invariant::Acyclic(field.section)) && field.column < 2;
        if is_tree {
            // Each vertex hangs on an earlier one. A short reach makes a path.
            let reach = *random.pick(&[1, 3, i64::MAX]);
            for (value, last) in values.iter_mut().zip(low..high) {
                let parent = random.range(low.max(last.saturating_sub(reach - 1))..=last);
                *value = if field.column == 0 { parent } else { last + 1 };
            }
        } else if holds(Invariant::Distinct(field)) {
            let step = (high.saturating_sub(low) / values.len().max(1) as i64).max(1);
            for (value, number) in values.iter_mut().zip(0_i64..) {
                *value = low.saturating_add(number.saturating_mul(step) + random.range(0..step));
            }
            random.shuffle(&mut values);
        }
        if holds(Invariant::Ascending(field)) && !is_tree {
            values.sort();
        } else if holds(Invariant::Descending(field)) && !is_tree {
            values.sort_by(|a, b| b.cmp(a));
        }
        for (token, value) in tokens.into_iter().zip(values) {
            *token = value.to_string();
        }
    }

    /// Makes every list as long as its count says.
    fn repair_lengths(
        &self,
        sections: &mut Sections,
        max_count: usize,
        random: &mut Random,
    ) -> Option<()> {
        let length = |count: Count, sections: &Sections| {
            count.value(&Vec::from_iter(sections.iter().map(Vec::as_slice)))
        };
        for (index, section) in self.layout.sections.iter().enumerate() {
            let rows = section
                .rows
                .map_or(Some(1), |count| length(count, sections))?;
            let columns = match section.width {
                Width::Counted(count) => Some(length(count, sections)?),
                _ => None,
            };
            let longest = sections[index].iter().map(Vec::len).max();
            let tokens = rows.checked_mul(columns.or(longest).unwrap_or(1).max(1));
            tokens.filter(|&tokens| tokens <= max_count)?;
            resize(&mut sections[index], rows, random)?;
            for line in sections[index].iter_mut().filter(|_| columns.is_some()) {
                resize(line, columns?, random)?;
            }
        }
        for (&field, &count) in &self.word_lengths {
            let length = length(count, sections)?;
            let words = self.tokens_of(sections, field);
            length
                .checked_mul(words.len())
                .filter(|&total| total <= max_count)?;
            for word in words {
                let mut characters = Vec::from_iter(word.chars());
                resize(&mut characters, length, random)?;
                *word = characters.into_iter().collect();
            }
        }
        Some(())
    }

    fn recount(
        &self,
        sections: &mut Sections,
        max_count: usize,
        vary_number: &mut dyn FnMut(i64, &mut Random) -> i64,
        random: &mut Random,
    ) -> Option<()> {
        let variables = self.count_variables();
        let variable = *variables.get(random.range(0..variables.len().max(1)))?;
        let token = sections[variable.section]
            .first_mut()?
            .get_mut(variable.column)?;
        *token = vary_number(integer(token)?, random).to_string();
        self.repair_lengths(sections, max_count, random)?;
        // Repeated items break distinctness, and removed ones leave indexes that point nowhere.
        let redraws_all = random.chance(0.3);
        for &field in self
            .domains
            .keys()
            .filter(|field| !variables.contains(field))
        {
            let is_bound = self.indexes.contains(&(field, variable))
                || self.invariants.contains(&Invariant::Distinct(field));
            if let Some(range) = self
                .range_of(sections, field)
                .filter(|_| is_bound || redraws_all)
            {
                self.redraw(sections, field, range, random);
            }
        }
        Some(())
    }

    fn refill(
        &self,
        sections: &mut Sections,
        vary_number: &mut dyn FnMut(i64, &mut Random) -> i64,
        random: &mut Random,
    ) -> Option<()> {
        let variables = self.count_variables();
        let fields = Vec::from_iter(self.domains.keys().filter(|it| !variables.contains(it)));
        let field = **fields.get(random.range(0..fields.len().max(1)))?;
        let range = self.range_of(sections, field);
        if let Some((low, high)) = range.filter(|_| random.chance(0.6)) {
            let far = vary_number(high, random);
            let near_low = low.saturating_add(random.range(0..4)).min(high);
            let near_high = high.saturating_sub(random.range(0..4)).max(low);
            let ranges = [
                (low, high),
                (low, near_low),
                (near_high, high),
                (low.min(far), far),
                (far, far),
            ];
            self.redraw(sections, field, *random.pick(&ranges), random);
            return Some(());
        }
        let mut tokens = self.tokens_of(sections, field);
        tokens.first()?;
        if range.is_some() || random.chance(0.3) {
            let mut list = Vec::from_iter(tokens.iter().map(|it| (integer(it), it.to_string())));
            rearrange(&mut list, random);
            (tokens.iter_mut().zip(list)).for_each(|(token, (_, text))| **token = text);
            return Some(());
        }
        let mut characters = Vec::from_iter(tokens.iter().flat_map(|token| token.chars()));
        characters.first()?;
        rearrange(&mut characters, random);
        let mut characters = characters.into_iter();
        for token in tokens {
            *token = characters.by_ref().take(token.chars().count()).collect();
        }
        Some(())
    }

    /// Removes some counted items, and renumbers what refers to the others.
    fn remove_items(
        &self,
        lines: &[Line],
        max_count: usize,
        random: &mut Random,
    ) -> Option<Vec<Line>> {
        let variables = self.count_variables();
        let variable = *variables.get(random.range(0..variables.len().max(1)))?;
        let (case, _) = self.layout.read_case(lines)?;
        let length = usize::try_from(value_of(variable, &case)?).ok();
        let length = length.filter(|length| (2..=max_count).contains(length))?;
        let count = random.range(1..length);
        let start = random.range(0..=length - count);
        let table = Table::new(&self.layout, case);
        let merges = self.merges(&table, variable, length, start..start + count);
        self.apply(&table, random.pick(&merges))
    }

    fn cases_of(&self, input: &[u8]) -> Option<Vec<Vec<Line>>> {
        let lines = tokenize(input)?;
        let cases = self
            .layout
            .parse(&lines)
            .filter(|cases| !cases.is_empty())?;
        Some(cases.iter().map(|case| case.concat()).collect())
    }

    /// A variation of `input`, which may take cases from `other`. No section grows beyond
    /// `max_count` tokens or characters.
    pub fn vary(
        &self,
        input: &[u8],
        other: &[u8],
        max_count: usize,
        vary_number: &mut dyn FnMut(i64, &mut Random) -> i64,
        random: &mut Random,
    ) -> Option<Vec<u8>> {
        let mut cases = self.cases_of(input)?;
        if self.layout.framing != Framing::Single && random.chance(0.5) {
            let limit = cases.len().max(4);
            cases.extend(self.cases_of(other)?);
            random.shuffle(&mut cases);
            cases.truncate(random.range(1..=limit));
        }
        let index = random.range(0..cases.len());
        let (case, _) = self.layout.read_case(&cases[index])?;
        let mut sections: Sections = case.iter().map(|rows| rows.to_vec()).collect();
        cases[index] = match random.range(0..6) {
            0 => self.remove_items(&cases[index], max_count, random)?,
            1 | 2 => self
                .recount(&mut sections, max_count, vary_number, random)
                .map(|()| sections.concat())?,
            _ => self
                .refill(&mut sections, vary_number, random)
                .map(|()| sections.concat())?,
        };
        Some(render(&self.layout.assemble(&cases)))
    }
}
