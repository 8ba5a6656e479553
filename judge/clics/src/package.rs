//! Reads a contest package, as a folder or a zip file, or an event feed by itself.

use std::collections::HashMap;
use std::fs::File;
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};

use problem::files::open_error;
use problem::text::{NormalizedReader, pluralize};
use problem::{Error, Result, Size};
use serde::Deserializer;
use strum::VariantArray;
use zip::ZipArchive;
use zip::result::ZipError;

use crate::data::Change;
use crate::{ContestData, Endpoint, Id};

const FEED_NAMES: [&str; 3] = ["event-feed.ndjson", "event-feed.json", "event-feed"];
const CONTEST_NAMES: [&str; 2] = ["contest.json", "contest.yaml"];
const MAX_FILE: Size = Size::mib(256);

/// Returns a contest's final state, and warnings. A package's event feed comes first, and its other
/// files stand in for the endpoints that the feed does not mention.
pub fn read(path: &Path) -> Result<(ContestData, Vec<Error>)> {
    let mut reader = Reader::default();
    if path.is_dir() {
        reader.read_package(Package {
            root: path.into(),
            zip: None,
        })?;
    } else {
        let file = File::open(path).map_err(|error| open_error(path, &error))?;
        if problem::archive::is_zip(path) {
            reader.read_package(Package::from_zip(path, file)?)?;
        } else {
            reader.read_feed(path, file)?;
        }
    }
    if reader.data.contest.is_none() {
        let help = "give an event feed from its start, or a package with event-feed.ndjson or contest.json";
        return Err(Error::in_file(path, "it describes no contest").help(help.to_owned()));
    }
    reader.check_references();
    Ok((reader.data, reader.warnings))
}

/// An error's message without its position, which callers give in their own way.
pub(crate) fn json_message(error: &serde_json::Error) -> String {
    let position = format!(" at line {} column {}", error.line(), error.column());
    error.to_string().trim_end_matches(&position).to_owned()
}

struct Package {
    /// The folder that messages name.
    root: PathBuf,
    /// The archive, and the prefix of the package's files in it.
    zip: Option<(ZipArchive<File>, String)>,
}

impl Package {
    fn from_zip(path: &Path, file: File) -> Result<Self> {
        let unreadable = |error| Error::in_file(path, format!("not a readable zip file: {error}"));
        let archive = ZipArchive::new(file).map_err(unreadable)?;
        let prefixes = archive.file_names().filter_map(|name| {
            let (prefix, name) = name.split_at(name.rfind('/').map_or(0, |slash| slash + 1));
            (FEED_NAMES.contains(&name) || CONTEST_NAMES.contains(&name)).then_some(prefix)
        });
        let prefix = prefixes.min_by_key(|prefix| prefix.len());
        let prefix = prefix.unwrap_or_default().to_owned();
        Ok(Self {
            root: path.join(prefix.trim_start_matches('/')),
            zip: Some((archive, prefix)),
        })
    }

    fn open(&mut self, name: &str) -> Result<Option<(PathBuf, Box<dyn Read + '_>)>> {
        let path = self.root.join(name);
        match &mut self.zip {
            None => match File::open(&path) {
                Ok(file) => Ok(Some((path, Box::new(file)))),
                Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
                Err(error) => Err(Error::io(path, &error)),
            },
            Some((archive, prefix)) => match archive.by_name(&format!("{prefix}{name}")) {
                Ok(file) => Ok(Some((path, Box::new(file)))),
                Err(ZipError::FileNotFound) => Ok(None),
                Err(error) => Err(Error::in_file(path, error)),
            },
        }
    }
}

#[derive(Default)]
pub(crate) struct Reader {
    data: ContestData,
    pub warnings: Vec<Error>,
    /// The file that each endpoint came from.
    files: HashMap<Endpoint, PathBuf>,
    /// The line of a feed on which each submission and judgement first appeared.
    lines: HashMap<(Endpoint, Id), usize>,
}

impl Reader {
    pub fn apply<'de, D: Deserializer<'de>>(
        &mut self,
        endpoint: Endpoint,
        change: Change<D>,
        path: &Path,
        line: Option<usize>,
    ) -> Result<(), D::Error> {
        self.data.apply(endpoint, change)?;
        self.files.entry(endpoint).or_insert_with(|| path.into());
        let newest = match endpoint {
            Endpoint::Submissions => self.data.submissions.keys().next_back(),
            Endpoint::Judgements => self.data.judgements.keys().next_back(),
            _ => None,
        };
        if let Some((id, line)) = newest.zip(line) {
            self.lines.entry((endpoint, id.clone())).or_insert(line);
        }
        Ok(())
    }

    fn read_package(&mut self, mut package: Package) -> Result<()> {
        for name in FEED_NAMES {
            if let Some((path, source)) = package.open(name)? {
                self.read_feed(&path, source)?;
                break;
            }
        }
        for &endpoint in Endpoint::VARIANTS.iter().filter(|it| it.is_read()) {
            for extension in ["json", "yaml"] {
                if !self.files.contains_key(&endpoint)
                    && let Some((path, source)) =
                        package.open(&format!("{endpoint}.{extension}"))?
                {
                    self.read_endpoint(endpoint, &path, source)?;
                }
            }
        }
        Ok(())
    }

    fn read_endpoint(&mut self, endpoint: Endpoint, path: &Path, source: impl Read) -> Result<()> {
        let mut bytes = Vec::new();
        let read = NormalizedReader::new(source, true)
            .and_then(|source| source.take(MAX_FILE.0).read_to_end(&mut bytes));
        if read.map_err(|error| Error::io(path, &error))? as u64 == MAX_FILE.0 {
            return Err(Error::in_file(
                path,
                format!("larger than the limit of {MAX_FILE}"),
            ));
        }
        let json_error = |error: serde_json::Error| Error {
            line: Some(error.line()).filter(|&line| line > 0),
            ..Error::in_file(path, json_message(&error))
        };
        if path
            .extension()
            .is_some_and(|extension| extension == "yaml")
        {
            let options = serde_saphyr::options! { strict_booleans: true };
            let value: serde_json::Value = serde_saphyr::from_slice_with_options(&bytes, options)
                .map_err(|error| {
                Error::in_file(path, format!("cannot be read as YAML: {error}"))
            })?;
            return (self.apply(endpoint, Change::whole(endpoint, value), path, None))
                .map_err(json_error);
        }
        let mut json = serde_json::Deserializer::from_slice(&bytes);
        let applied = self.apply(endpoint, Change::whole(endpoint, &mut json), path, None);
        applied.and_then(|()| json.end()).map_err(json_error)
    }

    /// Warns of objects that refer to missing ones. Real feeds have them, so they are no errors.
    fn check_references(&mut self) {
        let data = &self.data;
        let mut warn = |endpoint, noun, fault: &str, ids: Vec<&Id>| {
            if let Some(&first) = ids.first() {
                let message = format!(
                    "{} {fault}; the first is `{first}`",
                    pluralize(ids.len(), noun)
                );
                self.warnings.push(Error {
                    file: self.files.get(&endpoint).cloned(),
                    line: self.lines.get(&(endpoint, first.clone())).copied(),
                    ..Error::new(message)
                });
            }
        };
        let submissions = |is_faulty: &dyn Fn(&crate::Submission) -> bool| {
            let faulty = data.submissions.values().filter(|it| is_faulty(it));
            faulty.map(|it| &it.id).collect()
        };
        for (fault, ids) in [
            (
                "left out, for an unknown problem",
                submissions(&|it| !data.problems.contains_key(&it.problem_id)),
            ),
            (
                "left out, by an unknown team",
                submissions(&|it| {
                    (it.team_id.as_ref()).is_some_and(|id| !data.teams.contains_key(id))
                }),
            ),
            (
                "left out, with no time",
                submissions(&|it| data.contest_time(it).is_none()),
            ),
        ] {
            warn(Endpoint::Submissions, "submission", fault, ids);
        }
        let is_unknown = |id: &Id| data.verdict(id).is_none();
        let judgements = data.judgements.values();
        let unknown = judgements.filter(|it| it.current_type().is_some_and(is_unknown));
        let ids = unknown.map(|it| &it.id).collect();
        warn(
            Endpoint::Judgements,
            "judgement",
            "taken as pending, with an unknown type",
            ids,
        );
    }
}
