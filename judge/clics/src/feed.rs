//! Reads an event feed, in the format of 2020-03, which has `op`, or in that of later versions.

use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use problem::text::NormalizedReader;
use problem::{Error, Result, Size};
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::data::Change;
use crate::package::{Reader, json_message};
use crate::{Endpoint, Id};

const MAX_LINE: Size = Size::mib(256);
/// The other types of the specification and of the ICPC's tools, which no scoreboard depends on.
const OTHER_TYPES: &str = "accounts awards commentary persons team-members map-info start-status";

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Operation {
    Create,
    Update,
    Delete,
}

#[derive(Deserialize)]
#[serde(expecting = "an event, which is an object with `type` and `data`")]
struct Event<'a> {
    #[serde(rename = "type")]
    kind: String,
    /// The object's ID, but with `op` the event's own.
    id: Option<Id>,
    op: Option<Operation>,
    #[serde(borrow)]
    data: Option<&'a RawValue>,
}

impl<'a> Event<'a> {
    fn change(self) -> serde_json::Result<Change<&'a RawValue>> {
        #[derive(Deserialize)]
        struct Deleted {
            id: Id,
        }

        Ok(match (self.op, self.data) {
            (None, None) => Change::Delete(self.id),
            (Some(_), None) => return Err(serde::de::Error::missing_field("data")),
            (Some(Operation::Delete), Some(data)) => {
                Change::Delete(Some(Deleted::deserialize(data)?.id))
            }
            (_, Some(data)) if data.get().starts_with('[') => Change::Replace(data),
            (_, Some(data)) => Change::Put(data),
        })
    }
}

impl Reader {
    pub(crate) fn read_feed(&mut self, path: &Path, source: impl Read) -> Result<()> {
        let io_error = |error| Error::io(path, &error);
        let mut source = BufReader::new(NormalizedReader::new(source, false).map_err(io_error)?);
        let mut bytes = Vec::new();
        let mut has_unknown_type = false;
        for number in 1.. {
            let at_line = |message: String| Error {
                line: Some(number),
                ..Error::in_file(path, message)
            };
            bytes.clear();
            let mut bounded = source.by_ref().take(MAX_LINE.0);
            match bounded.read_until(b'\n', &mut bytes).map_err(io_error)? as u64 {
                0 => break,
                length if length == MAX_LINE.0 => {
                    return Err(at_line(format!("the line is longer than {MAX_LINE}")));
                }
                _ => {}
            }
            let event: Event = match serde_json::from_slice(&bytes) {
                Ok(event) => event,
                Err(_) if bytes.trim_ascii().is_empty() => continue,
                // A feed never ends by itself, so a download of one may stop anywhere.
                Err(error) if error.is_eof() && !bytes.ends_with(b"\n") => {
                    let message = "the last line is cut short, and is ignored";
                    self.warnings.push(at_line(message.into()));
                    break;
                }
                Err(error) => {
                    let help = "a CLICS event feed has one JSON object on each line".to_owned();
                    return Err(
                        at_line(format!("not an event: {}", json_message(&error))).help(help)
                    );
                }
            };
            let endpoint = match event.kind.parse::<Endpoint>() {
                Ok(endpoint) if endpoint.is_read() => endpoint,
                Err(_)
                    if !has_unknown_type && !OTHER_TYPES.split(' ').any(|it| it == event.kind) =>
                {
                    has_unknown_type = true;
                    let message = format!(
                        "events of unknown types such as `{:.40}` are ignored",
                        event.kind
                    );
                    self.warnings.push(at_line(message));
                    continue;
                }
                _ => continue,
            };
            let applied = event
                .change()
                .and_then(|change| self.apply(endpoint, change, path, Some(number)));
            applied.map_err(|error| at_line(format!("{endpoint}: {}", json_message(&error))))?;
        }
        Ok(())
    }
}
