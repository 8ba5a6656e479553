//! Reads a list of people from a CSV file, as spreadsheets save it.

use std::collections::HashMap;
use std::fmt;

use problem::text::normalize_text;
use problem::{Error, Result};
use unicode_normalization::UnicodeNormalization;

const MAX_PEOPLE: usize = 5000;
const MAX_CELL_CHARS: usize = 100;
/// How many rows may stand above the header.
const MAX_TITLE_ROWS: usize = 50;
const DELIMITERS: [u8; 4] = *b",;\t|";
const SAVE_AS_CSV: &str = "save it as \"CSV UTF-8\"";

/// One person. It has no `Debug`, so that the password cannot reach a log.
#[derive(Clone, PartialEq, Eq)]
pub struct RosterEntry {
    /// The row in the file, from 1.
    pub row: usize,
    /// The account's name. Whether that is a valid one is for the site to say.
    pub name: String,
    pub display_name: Option<String>,
    pub student_id: Option<String>,
    pub team: Option<String>,
    pub password: Option<String>,
}

pub struct Roster {
    file: String,
    pub entries: Vec<RosterEntry>,
    /// What the file's author should know, such as which columns were ignored.
    pub notes: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, strum::Display)]
#[strum(serialize_all = "snake_case")]
enum Column {
    Name,
    Username,
    DisplayName,
    StudentId,
    Team,
    Password,
}

impl Column {
    fn of(heading: &str) -> Option<Self> {
        let letters = heading.to_lowercase().replace(['_', '-'], "");
        Some(match &*String::from_iter(letters.split_whitespace()) {
            "name" => Self::Name,
            "username" => Self::Username,
            "displayname" => Self::DisplayName,
            "studentid" => Self::StudentId,
            "team" | "teamname" => Self::Team,
            "password" => Self::Password,
            _ => return None,
        })
    }
}

struct Record {
    row: usize,
    cells: Vec<String>,
    has_open_quote: bool,
}

impl Record {
    /// How many known columns the record names, if it can be the header.
    fn header_score(&self) -> Option<usize> {
        let columns = || self.cells.iter().filter_map(|cell| Column::of(cell));
        let has_name = columns().any(|it| matches!(it, Column::Name | Column::Username));
        has_name.then(|| columns().count())
    }

    /// The number of cells up to the last one that is not empty.
    fn width(&self) -> usize {
        let last = self.cells.iter().rposition(|cell| !cell.is_empty());
        last.map_or(0, |last| last + 1)
    }
}

fn clean(cell: &str) -> String {
    let trimmed = cell.trim_matches(|c: char| c.is_whitespace() || "\u{200B}\u{FEFF}".contains(c));
    // `="007"` keeps zeros in a spreadsheet, and a quote after a space is not one to the parser.
    let quoted = (trimmed.strip_prefix("=\""))
        .or_else(|| trimmed.strip_prefix('"').filter(|_| !cell.starts_with('"')));
    match quoted.and_then(|rest| rest.strip_suffix('"')) {
        Some(inner) => inner.trim().replace("\"\"", "\""),
        None => trimmed.to_owned(),
    }
}

/// The records that are not empty.
fn records(text: &str, delimiter: u8) -> impl Iterator<Item = Record> {
    let mut reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(delimiter)
        .from_reader(text.as_bytes());
    let mut fields = csv::StringRecord::new();
    let all = std::iter::from_fn(move || {
        let start = reader.position().clone();
        // Valid UTF-8 in memory, with rows of any length, gives the reader no cause to fail.
        reader.read_record(&mut fields).ok().filter(|&more| more)?;
        let raw = text.get(start.byte() as usize..reader.position().byte() as usize)?;
        let empty_lines = raw.len() - raw.trim_start_matches('\n').len();
        Some(Record {
            row: start.line() as usize + empty_lines,
            cells: fields.iter().map(clean).collect(),
            has_open_quote: fields.as_slice().contains('\n') && raw.matches('"').count() % 2 == 1,
        })
    });
    all.filter(|record| record.width() > 0)
}

/// The header and its delimiter: of all candidates, the first that names the most columns.
fn find_header(text: &str) -> Option<(u8, Record)> {
    let candidates = DELIMITERS.into_iter().flat_map(|delimiter| {
        let top = records(text, delimiter).take(MAX_TITLE_ROWS);
        top.filter_map(move |record| Some((record.header_score()?, delimiter, record)))
    });
    let best = candidates.min_by_key(|(score, ..)| std::cmp::Reverse(*score));
    best.map(|(_, delimiter, header)| (delimiter, header))
}

/// Whether a spreadsheet has rounded a long number, as in `2.02E+11`.
fn is_rounded(cell: &str) -> bool {
    cell.contains("E+") && cell.replace(',', ".").parse::<f64>().is_ok()
}

impl Roster {
    /// `file` is the name that errors use. Nothing is returned unless every row is sound.
    pub fn read(file: &str, bytes: &[u8]) -> Result<Self> {
        let mut roster = Self {
            file: file.to_owned(),
            entries: Vec::new(),
            notes: Vec::new(),
        };
        let text = roster.decode(bytes)?;
        let Some((delimiter, header)) = find_header(&text) else {
            let fix =
                "put a row above the people that names the columns, such as name,display_name,team";
            return Err(roster.error(1, "no column is called `name` or `username`", fix));
        };
        let columns = roster.columns(&header)?;
        let below = records(&text, delimiter).skip_while(|record| record.row <= header.row);
        // Lists that were joined, or exported page by page, repeat their header.
        let people = below.filter(|record| record.cells != header.cells);
        let people = Vec::from_iter(people.take(MAX_PEOPLE + 1));
        if let Some(extra) = people.get(MAX_PEOPLE) {
            let message = format!("a roster has at most {MAX_PEOPLE} people");
            return Err(roster.error(extra.row, message, "split the file"));
        }
        let Some(first) = people.first() else {
            let fix = "add a row for each person";
            return Err(roster.error(header.row, "nobody is listed below this header", fix));
        };
        let is_regular = people.iter().all(|it| it.cells.len() == first.cells.len());
        for record in &people {
            roster.check_shape(record, &header, is_regular)?;
            roster.entries.push(roster.entry(record, &columns)?);
        }
        roster.require_unique("name", |entry| Some(&entry.name))?;
        roster.require_unique("student ID", |entry| entry.student_id.as_ref())?;
        Ok(roster)
    }

    /// An error in a row of this file.
    pub fn error(&self, row: usize, message: impl fmt::Display, fix: &str) -> Error {
        Error::in_file(&self.file, format!("row {row}: {message}")).help(fix.to_owned())
    }

    fn decode(&self, bytes: &[u8]) -> Result<String> {
        let in_file = |message: &dyn fmt::Display| {
            Error::in_file(&self.file, message).help(SAVE_AS_CSV.to_owned())
        };
        if bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xD0\xCF\x11\xE0") {
            return Err(in_file(&"this is a workbook, not a CSV file"));
        }
        let bytes = normalize_text(bytes).map_err(|error| in_file(&error))?;
        let valid = bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid());
        // UTF-16 without a byte order mark passes for UTF-8 with zeros in it.
        let text = valid.split('\0').next().unwrap_or_default();
        if text.len() < bytes.len() {
            let row = 1 + text.matches('\n').count();
            return Err(self.error(row, "the file is not UTF-8", SAVE_AS_CSV));
        }
        // Texts that look the same have to be the same name, team or password, as a keyboard types it.
        Ok(text.replace(['\u{A0}', '\u{202F}'], " ").nfc().collect())
    }

    /// The position of each known column, with the accounts' names under `Name`.
    fn columns(&mut self, header: &Record) -> Result<HashMap<Column, usize>> {
        let mut columns = HashMap::new();
        for (position, heading) in header.cells[..header.width()].iter().enumerate() {
            match Column::of(heading) {
                Some(column) if columns.insert(column, position).is_some() => {
                    let message = format!("two columns are called `{column}`");
                    return Err(self.error(header.row, message, "rename or delete one"));
                }
                Some(_) => {}
                None if heading.is_empty() => self.notes.push(format!(
                    "Column {} has no heading, and is ignored.",
                    position + 1
                )),
                None => self
                    .notes
                    .push(format!("The column \"{heading}\" is ignored.")),
            }
        }
        if let Some(username) = columns.remove(&Column::Username)
            && let Some(name) = columns.insert(Column::Name, username)
        {
            let note = if *columns.entry(Column::DisplayName).or_insert(name) == name {
                "The column \"username\" names the accounts, and \"name\" gives the display names."
            } else {
                "The column \"username\" names the accounts, and \"name\" is ignored."
            };
            self.notes.push(note.into());
        }
        Ok(columns)
    }

    /// Fails if a row's cells may not be under their headings. Empty cells at the end are harmless
    /// if every row has as many cells.
    fn check_shape(&self, record: &Record, header: &Record, is_regular: bool) -> Result<()> {
        if record.has_open_quote {
            let fix = "close it, or delete it";
            return Err(self.error(record.row, "a quotation mark is not closed", fix));
        }
        let cells = record.cells.len();
        let fits = cells == header.cells.len() || (is_regular && cells >= header.width());
        if fits && record.width() <= header.width() {
            return Ok(());
        }
        let message = format!(
            "the cells do not line up with the header (cells: {cells}, headings: {})",
            header.width()
        );
        let fix = "give the row one cell for each heading, even an empty one, and put quotation marks around a cell that has the separator in it";
        Err(self.error(record.row, message, fix))
    }

    fn entry(&self, record: &Record, columns: &HashMap<Column, usize>) -> Result<RosterEntry> {
        let cell = |column: Column| {
            let text = columns.get(&column).and_then(|&at| record.cells.get(at));
            let (message, fix) = match text.filter(|text| !text.is_empty()) {
                Some(text) if text.contains(char::is_control) => (
                    format!("`{column}` has a line break or a control character in it"),
                    "write it on one line",
                ),
                Some(text) if text.chars().count() > MAX_CELL_CHARS => (
                    format!("`{column}` is longer than {MAX_CELL_CHARS} characters"),
                    "shorten it",
                ),
                Some(text) if is_rounded(text) => (
                    format!("`{column}` is a number that the spreadsheet has rounded"),
                    "format the column as text, and enter it again",
                ),
                text => return Ok(text.cloned()),
            };
            Err(self.error(record.row, message, fix))
        };
        let no_name = || {
            self.error(
                record.row,
                "`name` is empty",
                "fill it in, or delete the row",
            )
        };
        Ok(RosterEntry {
            row: record.row,
            name: cell(Column::Name)?.ok_or_else(no_name)?,
            display_name: cell(Column::DisplayName)?,
            student_id: cell(Column::StudentId)?,
            team: cell(Column::Team)?,
            password: cell(Column::Password)?,
        })
    }

    fn require_unique(&self, noun: &str, key: fn(&RosterEntry) -> Option<&String>) -> Result<()> {
        let mut rows = HashMap::new();
        for entry in &self.entries {
            if let Some(value) = key(entry)
                && let Some(first) = rows.insert(value.to_lowercase(), entry.row)
            {
                let message = format!("the {noun} {value:?} is in row {first} too");
                return Err(self.error(entry.row, message, "change or delete one of the rows"));
            }
        }
        Ok(())
    }

    /// The members of each team, in the file's order. Someone without a `team` is a team of one.
    pub fn teams(&self) -> Vec<Vec<&RosterEntry>> {
        let mut teams: Vec<Vec<_>> = Vec::new();
        let mut positions = HashMap::new();
        for entry in &self.entries {
            let position = match &entry.team {
                Some(team) => *positions.entry(team.to_lowercase()).or_insert(teams.len()),
                None => teams.len(),
            };
            teams.resize_with(teams.len().max(position + 1), Vec::new);
            teams[position].push(entry);
        }
        teams
    }
}

impl RosterEntry {
    /// The name of the person's team on a scoreboard.
    pub fn team_name(&self) -> &str {
        let given = self.team.as_ref().or(self.display_name.as_ref());
        given.unwrap_or(&self.name)
    }
}
