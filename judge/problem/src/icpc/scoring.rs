//! Groups and their points: by the legacy graders, or by the later `max_score` and
//! `score_aggregation`.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use super::data::{Folder, Folders};
use super::metadata::Task;
use super::yaml::Node;
use super::{Package, Version};
use crate::{Aggregate, Error, Group, GroupId, Result};

const GRADER_KEYS: [&str; 6] = [
    "on_reject",
    "grading",
    "grader_flags",
    "accept_score",
    "reject_score",
    "range",
];
const SCORE_KEYS: [&str; 4] = ["max_score", "score_aggregation", "require_pass", "scoring"];
const MOST_POINTS: f64 = 1e15;

#[derive(Clone)]
enum GraderFlag {
    Worst,
    First,
    Always,
    AcceptIfAny,
    IgnoreSample,
    Score(Aggregate),
}

fn grader_flags(folder: &Folder) -> Result<Vec<GraderFlag>> {
    let choices = [
        ("worst_error", GraderFlag::Worst),
        ("no_errors", GraderFlag::Worst),
        ("first_error", GraderFlag::First),
        ("always_accept", GraderFlag::Always),
        ("accept_if_any_accepted", GraderFlag::AcceptIfAny),
        ("ignore_sample", GraderFlag::IgnoreSample),
        ("sum", GraderFlag::Score(Aggregate::Sum)),
        ("avg", GraderFlag::Score(Aggregate::Average)),
        ("min", GraderFlag::Score(Aggregate::Min)),
        ("max", GraderFlag::Score(Aggregate::Max)),
    ];
    let Some(node) = folder.config.get(&["grader_flags"]) else {
        return Ok(Vec::new());
    };
    node.words()?
        .iter()
        .map(|word| node.choice(word, &choices))
        .collect()
}

/// The value of `grading`, if it asks for the package's own grader.
fn custom_grading(folder: &Folder) -> Result<Option<&Node>> {
    let Some(node) = folder.config.get(&["grading"]) else {
        return Ok(None);
    };
    Ok(node
        .one_of(&[("default", false), ("custom", true)])?
        .then_some(node))
}

/// The upper end of `range`, if it has one.
fn top_of_range(node: &Node) -> Result<Option<f64>> {
    match node
        .words()?
        .iter()
        .map(|word| word.parse::<f64>())
        .collect::<Vec<_>>()[..]
    {
        [Ok(least), Ok(most)] if least <= most => Ok(Some(most).filter(|most| most.is_finite())),
        _ => Err(node.error("expected two numbers, the lower one first")),
    }
}

/// A folder's own value for a key, which the draft had below `scoring`.
fn own<'a>(folder: &'a Folder, key: &str, in_draft: &str) -> Option<&'a Node> {
    let node = folder.config.0.last().filter(|_| folder.configured)?;
    node.get(key).or_else(|| node.get("scoring")?.get(in_draft))
}

/// The most that members of these worths can give a group.
fn attainable(aggregate: &Aggregate, worths: &[Option<f64>]) -> Option<f64> {
    let worths = worths.iter().copied().collect::<Option<Vec<_>>>()?;
    let (count, worths) = (worths.len() as f64, worths.into_iter());
    match aggregate {
        Aggregate::Sum => Some(worths.sum()),
        Aggregate::Average => Some(worths.sum::<f64>() / count.max(1.0)),
        Aggregate::Min => worths.reduce(f64::min),
        Aggregate::Max => worths.reduce(f64::max),
        Aggregate::AllOrNothing | Aggregate::Grader(..) => None,
    }
}

impl Package<'_> {
    pub(super) fn read_groups(&mut self, folders: &Folders, task: Task) -> Result<()> {
        let first_use = |keys| folders.values().find_map(|folder| folder.config.get(keys));
        if !self.problem.scored {
            return folders.values().try_for_each(refuse_grading);
        }
        let by_graders = self.version == Version::Legacy || first_use(&GRADER_KEYS).is_some();
        if let Some(node) = first_use(&SCORE_KEYS).filter(|_| by_graders) {
            return Err(node.error("this way of scoring cannot be mixed with the legacy format's"));
        }
        let groups = self.form_groups(folders, by_graders);
        match by_graders {
            true => self.score_by_graders(&groups, task),
            false => self.score_by_maxima(&groups),
        }
    }

    /// Makes the groups, puts the tests in them, and returns each one's folder.
    fn form_groups<'f>(&mut self, folders: &'f Folders, every_folder: bool) -> Vec<&'f Folder> {
        let (mut ids, mut formed) = (HashMap::<&Path, GroupId>::new(), Vec::new());
        self.problem.groups.clear();
        for (path, folder) in folders {
            let parent = folder.parent.as_deref().map(|parent| ids[parent]);
            let is_group = every_folder || folder.configured || path.iter().count() <= 1;
            ids.insert(
                path,
                parent
                    .filter(|_| !is_group)
                    .unwrap_or(GroupId(formed.len())),
            );
            if is_group {
                formed.push(folder);
                self.problem.groups.push(Group {
                    name: path.to_string_lossy().into(),
                    parent,
                    ..Group::default()
                });
            }
        }
        for test in &mut self.problem.tests {
            let folder = Path::new(test.name.as_str()).parent();
            test.group = folder
                .and_then(|folder| ids.get(folder).copied())
                .unwrap_or_default();
        }
        formed
    }

    /// Gives the tests of each group its points for acceptance and for rejection.
    fn award(&mut self, points: &[(f64, f64)]) {
        for test in &mut self.problem.tests {
            let settings = Arc::make_mut(&mut test.settings);
            (settings.points, settings.reject_points) = points[test.group.0];
        }
    }

    fn score_by_graders(&mut self, folders: &[&Folder], task: Task) -> Result<()> {
        let (mut points, mut ignore_sample, mut grader) = (Vec::new(), false, None);
        for (index, folder) in folders.iter().enumerate() {
            let get = |key| folder.config.get(&[key]);
            let score = |key, usual| {
                get(key).map_or(Ok(usual), |node| node.number(-MOST_POINTS, MOST_POINTS))
            };
            points.push((score("accept_score", 1.0)?, score("reject_score", 0.0)?));
            let custom = custom_grading(folder)?;
            if custom.is_some() && grader.is_none() {
                grader = self.only_program("graders")?;
            }
            let group = &mut self.problem.groups[index];
            group.stop_at_failure = get("on_reject").map_or(Ok(true), |node| {
                node.one_of(&[("break", true), ("continue", false)])
            })?;
            group.max_points = get("range")
                .map_or(Ok(None), top_of_range)?
                .filter(|_| !task.minimizes);
            (group.verdict.worst, group.verdict.zero_if_rejected) = (true, true);
            if let Some(node) = custom {
                let grader = grader
                    .clone()
                    .ok_or_else(|| node.error("there is no grader in graders/"))?;
                group.aggregate = Aggregate::Grader(
                    grader,
                    get("grader_flags").map_or(Ok(Vec::new()), Node::words)?,
                );
                continue;
            }
            for flag in grader_flags(folder)? {
                let rule = &mut group.verdict;
                match flag {
                    GraderFlag::Worst => (rule.worst, rule.always_accept) = (true, false),
                    GraderFlag::First => (rule.worst, rule.always_accept) = (false, false),
                    GraderFlag::Always => rule.always_accept = true,
                    GraderFlag::AcceptIfAny => rule.accept_if_any = true,
                    GraderFlag::IgnoreSample => ignore_sample |= index == 0,
                    GraderFlag::Score(aggregate) => group.aggregate = aggregate,
                }
            }
        }
        self.award(&points);
        for group in &mut self.problem.groups {
            group.ignored = ignore_sample && group.name == "sample";
        }
        if !task.gives_scores && !task.minimizes {
            self.derive_maxima();
        }
        Ok(())
    }

    /// A range is optional and inherited, so it can be far above what the tests can earn.
    fn derive_maxima(&mut self) {
        let problem = &mut self.problem;
        let mut worths = vec![Vec::new(); problem.groups.len()];
        for test in &problem.tests {
            worths[test.group.0].push(Some(test.settings.points.max(test.settings.reject_points)));
        }
        for (index, group) in problem.groups.iter_mut().enumerate().rev() {
            group.max_points = attainable(&group.aggregate, &worths[index]).or(group.max_points);
            if let Some(parent) = group.parent.filter(|_| !group.ignored) {
                worths[parent.0].push(group.max_points);
            }
        }
    }

    fn score_by_maxima(&mut self, folders: &[&Folder]) -> Result<()> {
        let aggregates = [
            ("pass-fail", Aggregate::AllOrNothing),
            ("sum", Aggregate::Sum),
            ("min", Aggregate::Min),
        ];
        let (data, problem) = (self.root.path.join("data"), &mut self.problem);
        problem.strict_scores = true;
        let mut counts = vec![0u32; folders.len()];
        problem
            .tests
            .iter()
            .for_each(|test| counts[test.group.0] += 1);
        let ids: HashMap<_, _> = (problem.groups.iter().enumerate())
            .map(|(id, group)| (group.name.clone(), GroupId(id)))
            .collect();
        let mut points = vec![(0.0, 0.0); folders.len()];
        for (index, folder) in folders.iter().enumerate().skip(1) {
            let outer = problem.groups[index].parent.unwrap_or_default();
            let outer_is_bounded = outer.0 > 0 && problem.groups[outer.0].max_points.is_some();
            let group = &mut problem.groups[index];
            let fault = |message| Error::in_file(data.join(&group.name), message);
            if !Path::new(&group.name).starts_with("secret") {
                group.ignored = true;
                continue;
            }
            if let Some(scoring) = own(folder, "scoring", "") {
                scoring.allow("score aggregation require_pass require-pass")?;
            }
            let is_secret = outer.0 == 0;
            let usual = if is_secret {
                Aggregate::Sum
            } else {
                Aggregate::AllOrNothing
            };
            group.aggregate = own(folder, "score_aggregation", "aggregation")
                .map_or(Ok(usual), |node| node.one_of(&aggregates))?;
            group.max_points = match own(folder, "max_score", "score") {
                Some(node) if node.text()? == "unbounded" => None,
                Some(node) => Some(node.number(0.0, MOST_POINTS)?),
                None => is_secret.then_some(100.0),
            };
            if group.max_points.is_none()
                && (outer_is_bounded || group.aggregate == Aggregate::AllOrNothing)
            {
                return Err(fault("this group needs a `max_score`"));
            }
            if counts[outer.0] > 0 {
                return Err(fault(
                    "a group cannot lie beside tests that are in no group",
                ));
            }
            if let Some(node) =
                own(folder, "require_pass", "require_pass").or(own(folder, "", "require-pass"))
            {
                for name in node.words()? {
                    match ids.get(&name) {
                        Some(&id) if id.0 < index => group.requires.push(id),
                        // No sample can fail.
                        None if name == "sample" => {}
                        _ => return Err(node.error(format!("`{name}` is not an earlier group"))),
                    }
                }
            }
            let shares = if group.aggregate == Aggregate::Sum {
                counts[index].max(1)
            } else {
                1
            };
            points[index].0 = group.max_points.unwrap_or(0.0) / f64::from(shares);
            group.stop_at_failure = group.aggregate != Aggregate::Sum && counts[index] > 0;
            if is_secret {
                problem.groups[0].max_points = group.max_points;
            }
        }
        self.award(&points);
        Ok(())
    }
}

/// Without scores every test must pass, which these settings would change.
fn refuse_grading(folder: &Folder) -> Result<()> {
    let forgives = |flag: &GraderFlag| {
        matches!(
            flag,
            GraderFlag::Always | GraderFlag::AcceptIfAny | GraderFlag::IgnoreSample
        )
    };
    let node = match custom_grading(folder)? {
        None if grader_flags(folder)?.iter().any(forgives) => folder.config.get(&["grader_flags"]),
        custom => custom,
    };
    node.map_or(Ok(()), |node| {
        Err(node.error("this is supported only with `type: scoring`"))
    })
}
