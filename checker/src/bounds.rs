//! A record of which bounds an input reaches.

use std::collections::HashMap;
use std::fmt::{self, Display, Write};

/// One end of the range that a value was read with.
pub(crate) struct End<T> {
    pub value: T,
    pub reached: bool,
}

#[derive(Default)]
struct Entry {
    name: String,
    reached: [bool; 2],
    ends: [String; 2],
}

/// The bounds of each name, in the order in which the names were first read.
#[derive(Default)]
pub(crate) struct Bounds {
    entries: Vec<Entry>,
    index_of: HashMap<String, usize>,
}

impl Bounds {
    pub fn record<T: Display>(&mut self, name: &str, low: End<T>, high: End<T>) {
        let index = self.index_of.get(name).copied().unwrap_or_else(|| {
            self.index_of.insert(name.to_owned(), self.entries.len());
            self.entries.push(Entry {
                // A tab or a line break would split the report's fields.
                name: name.replace(char::is_control, " "),
                ..Entry::default()
            });
            self.entries.len() - 1
        });
        let entry = &mut self.entries[index];
        for (side, end) in [low, high].into_iter().enumerate() {
            entry.reached[side] |= end.reached;
            entry.ends[side].clear();
            let _ = write!(entry.ends[side], "{}", end.value);
        }
    }
}

impl Display for Bounds {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        for entry in &self.entries {
            let [at_low, at_high] = entry.reached.map(u8::from);
            let (name, [low, high]) = (&entry.name, &entry.ends);
            writeln!(
                formatter,
                "bound\t{name}\t{at_low}\t{at_high}\t{low}\t{high}"
            )?;
        }
        Ok(())
    }
}
