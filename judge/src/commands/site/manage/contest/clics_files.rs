//! Reads a BAPCtools repository or a CLICS Contest Package. Both have the same `contest.yaml` and
//! `problems.yaml`, which a package may write as JSON, and differ in where the problems lie.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use clics::RelTime;
use contest::{Colour, ProblemEntry, ScoringKind, Settings, Span};
use problem::archive::is_zip;
use problem::files::{entries, file_name};
use problem::text::read_config;
use problem::yaml::Node;
use problem::{Error, Result, Time, did_you_mean, is_problem};
use protocol::Slug;
use serde::de::DeserializeOwned;
use serde_json::json;
use server::manage::{ContestFiles, ProblemFiles, contest_id_from};

const DEFAULT_DURATION: Span = Span::from_minutes(300);
/// Each key of the settings, and its spellings in `contest.yaml`, the current one first.
const KEYS: [(&str, &[&str]); 7] = [
    ("id", &["id", "short-name"]),
    ("title", &["name", "formal_name", "title"]),
    ("start", &["start_time", "start-time"]),
    ("duration", &["duration"]),
    (
        "freeze",
        &["scoreboard_freeze_duration", "scoreboard-freeze-length"],
    ),
    ("penalty", &["penalty_time", "penalty-time"]),
    ("scoring", &["scoreboard_type"]),
];
const PROBLEM_KEYS: [&str; 4] = ["id", "label", "rgb", "time_limit"];
/// The keys of other tools that look like a mistyped one of ours.
const SIMILAR_KEYS: [&str; 5] = [
    "scoreboard_thaw_time",
    "scoreboard_freeze_time",
    "start_time_enabled",
    "subtitle",
    "uuid",
];
const PACKAGE_MARKS: [&str; 3] = ["problem.yaml", "problem.toml", "problem.xml"];
const ROSTER: [&str; 2] = ["teams", "accounts"];
const HISTORY: [&str; 5] = [
    "submissions",
    "judgements",
    "clarifications",
    "scoreboard",
    "event-feed",
];

fn parse<T: FromStr<Err = String>>(node: &Node) -> Result<T> {
    node.text()?.parse().map_err(|cause| node.error(cause))
}

fn deserialize<T: DeserializeOwned>(node: &Node) -> Result<T> {
    T::deserialize(json!(node.text()?)).map_err(|cause| node.error(cause))
}

fn span(node: &Node) -> Result<Span> {
    let span = parse::<RelTime>(node)?.span();
    span.ok_or_else(|| node.error("this length of time is negative"))
}

/// Other tools keep their own keys in these files, so only a near miss of an `absent` one is an error.
fn refuse_typos(map: &Node, absent: &[&str]) -> Result<()> {
    let is_known = |key: &str| {
        let mut ours = KEYS
            .iter()
            .flat_map(|(_, names)| *names)
            .chain(&PROBLEM_KEYS);
        ours.any(|&name| name == key) || SIMILAR_KEYS.contains(&key)
    };
    for (key, value) in map.entries()?.iter().filter(|(key, _)| !is_known(key)) {
        let near = absent
            .iter()
            .filter(|name| name.len().abs_diff(key.len()) <= 2);
        let help = did_you_mean(key, near.copied());
        if let Some(help) = help.filter(|help| help.starts_with("did you mean")) {
            return Err(value.error(format!("unknown key `{key}`")).help(help));
        }
    }
    Ok(())
}

/// The package of a problem, in a Contest Package's `problems` or at the top of a repository.
fn locate(folder: &Path, id: &str) -> Option<PathBuf> {
    [folder.join("problems"), folder.into()]
        .iter()
        .find_map(|parent| {
            let own = parent.join(id);
            if PACKAGE_MARKS.iter().any(|mark| own.join(mark).exists()) {
                return Some(own);
            }
            let mut zips = entries(&own).unwrap_or_default();
            zips.retain(|path| path.extension().is_some_and(|it| it == "zip"));
            let named = [id, "package"].map(|stem| own.join(format!("{stem}.zip")));
            let only = zips.first().filter(|_| zips.len() == 1).cloned();
            let mut archives = named
                .into_iter()
                .chain(only)
                .chain([parent.join(format!("{id}.zip"))]);
            let archive = archives.find(|path| path.is_file() && is_zip(path));
            archive.or_else(|| (own.is_dir() && is_problem(&own)).then_some(own))
        })
}

fn colour(node: &Node, warnings: &mut Vec<Error>) -> Result<Option<Colour>> {
    let rgb = node.read("rgb", |rgb| {
        let hex = format!("#{}", rgb.text()?.trim_start_matches('#'));
        Colour::try_from(hex).map_err(|cause| rgb.error(cause))
    })?;
    let name = || {
        node.read("color", deserialize).unwrap_or_else(|error| {
            warnings.push(error);
            None
        })
    };
    Ok(rgb.or_else(name))
}

type Listed = (ProblemEntry, ProblemFiles);

fn listed_problem(node: &Node, folder: &Path, warnings: &mut Vec<Error>) -> Result<Listed> {
    let absent = PROBLEM_KEYS
        .into_iter()
        .filter(|key| node.get(key).is_none());
    // Older repositories spell it `timelimit`.
    let limit = node.get("time_limit").or(node.get("timelimit"));
    refuse_typos(
        node,
        &Vec::from_iter(absent.filter(|&key| key != "time_limit" || limit.is_none())),
    )?;
    let id = node
        .get("id")
        .ok_or_else(|| node.error("this problem needs the key `id`"))?;
    let name: Slug = id.text()?.parse().map_err(|cause| id.error(cause))?;
    let seconds =
        |node: &Node| Time::limit(&format!("{}s", node.text()?)).map_err(|cause| node.error(cause));
    let missing = || {
        id.error(format!(
            "the problem {name} has no package in {name} or problems/{name}, and is not on the site"
        ))
    };
    let entry = ProblemEntry {
        problem: name.to_string(),
        label: node.read("label", parse)?,
        colour: colour(node, warnings)?,
        points: node.read("judge_points", |points| {
            serde_json::from_str(points.text()?)
                .map_err(|_| points.error("expected a number of points"))
        })?,
    };
    let files = ProblemFiles {
        package: locate(folder, name.as_str()).ok_or_else(missing),
        name: Some(name),
        time_limit: limit.map(seconds).transpose()?,
        place: id.error(""),
    };
    Ok((entry, files))
}

/// The problems, and where they are listed. Without a list, BAPCtools takes each problem's folder.
fn problems(
    contest: &Node,
    folder: &Path,
    warnings: &mut Vec<Error>,
) -> Result<(Vec<Listed>, Error)> {
    let files = ["problems.yaml", "problems.json"].map(|name| folder.join(name));
    let file = files.iter().find(|file| file.exists());
    let list = file
        .map(|file| Node::parse_any(file, &read_config(file)?))
        .transpose()?;
    if let Some(list) = list.filter(|list| !list.is_empty()) {
        let mut ordered = Vec::new();
        for node in list.items() {
            let ordinal = node.read("ordinal", |it| it.number(-1e9, 1e9))?;
            ordered.push((
                ordinal.map_or(i64::MAX, |it| it as i64),
                listed_problem(node, folder, warnings)?,
            ));
        }
        ordered.sort_by_key(|(ordinal, _)| *ordinal);
        return Ok((
            ordered.into_iter().map(|(_, listed)| listed).collect(),
            list.error(""),
        ));
    }
    let place = Error::in_file(contest.file(), "");
    let packages = entries(folder)?
        .into_iter()
        .filter(|it| it.join("problem.yaml").exists());
    let listed = packages.map(|package| {
        let entry = ProblemEntry {
            problem: file_name(&package),
            ..ProblemEntry::default()
        };
        (
            entry,
            ProblemFiles {
                package: Ok(package),
                name: None,
                time_limit: None,
                place: place.clone(),
            },
        )
    });
    Ok((listed.collect(), place))
}

fn warn_of_left_out(folder: &Path, warnings: &mut Vec<Error>) {
    let has_items = |name: &&str| {
        ["json", "yaml", "ndjson"].iter().any(|extension| {
            let metadata = folder.join(format!("{name}.{extension}")).metadata();
            metadata.is_ok_and(|file| file.len() > "[ ]\r\n".len() as u64)
        })
    };
    for (names, help) in [
        (&ROSTER[..], "register the teams on the site"),
        (
            &HISTORY[..],
            "`judge scoreboard` prints the package's results",
        ),
    ] {
        let found = Vec::from_iter(names.iter().copied().filter(has_items));
        if !found.is_empty() {
            let message = format!("not imported: {}", found.join(", "));
            warnings.push(Error::in_file(folder, message).help(help.to_owned()));
        }
    }
}

pub fn read(file: &Path, folder: &Path, warnings: &mut Vec<Error>) -> Result<ContestFiles> {
    let contest = Node::parse(file, &read_config(file)?)?;
    let mut values = HashMap::new();
    let mut absent = Vec::new();
    for (key, spellings) in KEYS {
        match spellings.iter().find_map(|name| contest.get(name)) {
            Some(node) => drop(values.insert(key, node)),
            None => absent.push(spellings[0]),
        }
    }
    refuse_typos(&contest, &absent)?;
    let value = |key| values.get(key).copied();
    let (listed, list_place) = problems(&contest, folder, warnings)?;
    if listed.is_empty() {
        let help = "list them in problems.yaml, or write a contest.toml".to_owned();
        return Err(Error::in_file(file, "this contest has no problems").help(help));
    }
    let (entries, problems) = listed.into_iter().unzip();
    let title = value("title").or(value("id"));
    let title = title.ok_or_else(|| Error::in_file(file, "the key `name` is missing"))?;
    let duration = value("duration").map(span).transpose()?.unwrap_or_else(|| {
        warnings.push(Error::in_file(
            file,
            format!("it has no `duration`, so the contest lasts {DEFAULT_DURATION}"),
        ));
        DEFAULT_DURATION
    });
    let mut settings = Settings::new(title.text()?.trim().into(), entries, duration);
    settings.id = value("id")
        .map(Node::text)
        .transpose()?
        .map(contest_id_from);
    settings.start = value("start").map(parse).transpose()?;
    settings.freeze = value("freeze").map(span).transpose()?;
    if let Some(penalty) = value("penalty") {
        settings.penalty = deserialize::<clics::Minutes>(penalty)?.count as u32;
    }
    if let Some(kind) = value("scoring") {
        let scored = contest
            .read("judge_scoring", deserialize)?
            .unwrap_or(ScoringKind::Best);
        settings.scoring = kind.one_of(&[("pass-fail", ScoringKind::Icpc), ("score", scored)])?;
    }
    warn_of_left_out(folder, warnings);
    let places = values
        .iter()
        .map(|(&key, node)| (key.to_owned(), node.error("")));
    let places = places
        .chain([("problems".to_owned(), list_place)])
        .collect();
    Ok(ContestFiles {
        settings,
        problems,
        places,
    })
}
