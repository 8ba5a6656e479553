//! The jobs that make a version of a problem.

use std::collections::HashSet;

use anyhow::Result;
use problem::{Data, Error, Format, Problem};
use setter::{Candidate, Lock, Naming};

use super::job::{Done, Job};
use crate::model::{AddedTest, Catch, Digest, Origin, Outcome, Revised};
use crate::package::{self, Hashes, Needed, Snapshot};

impl Job<'_> {
    /// Describes the version, and stores what the site does not have of it.
    fn publish(
        &self,
        problem: &Problem,
        needed: Needed,
        mut snapshot: Snapshot,
        revised: Revised,
    ) -> Result<Done> {
        self.held.doing("storing the version");
        let package = package::describe(problem, needed, &mut snapshot)?;
        let stored: HashSet<_> = self
            .tree
            .manifest
            .files
            .values()
            .map(|file| file.digest)
            .collect();
        for (digest, content) in snapshot
            .contents
            .iter()
            .filter(|(digest, _)| !stored.contains(digest))
        {
            self.held.insist(|| self.link.upload(*digest, content))?;
        }
        Ok((Outcome::Revised(revised), Some(package)))
    }

    pub fn prepare(&self, origin: Origin) -> Result<Done> {
        let (engine, mut problem) = (self.worker.engine, self.unfinished_problem()?);
        let needed = package::needs(&problem, engine.languages());
        let mut snapshot = Snapshot::of_stored(self.tree.manifest.clone());
        self.complete(&mut problem)?;
        if problem.lacks_time_limit() {
            engine.settle_time_limit(&mut problem, std::num::NonZeroUsize::MIN, &|doing| {
                self.held.doing(doing)
            })?;
            snapshot.manifest.time_limit_ms = Some(problem.limits.base.time.0.as_millis() as u64);
        }
        let mut revised = Revised::default();
        if origin == Origin::Upload {
            let report = self.in_workshop(&problem, setter::verify);
            // Its JSON is the form that is promised to stay.
            revised.verified = Some(serde_json::from_value(serde_json::to_value(report)?)?);
        }
        self.publish(&problem, needed, snapshot, revised)
    }

    pub fn add_test(
        &self,
        input: Digest,
        answer: Option<Digest>,
        name: Option<&str>,
        sample: bool,
    ) -> Result<Done> {
        let naming = Naming {
            name: name.map(str::parse).transpose().map_err(Error::new)?,
            sample,
        };
        let candidate = Candidate {
            origin: "the input".into(),
            input: Data::File(self.fetch(input, "input")?),
            answer: answer
                .map(|answer| self.fetch(answer, "answer"))
                .transpose()?
                .map(Data::File),
        };
        let (mut problem, mut notes) = (self.problem()?, Vec::new());
        if problem.format != Format::Native {
            let folder = self
                .tree
                .part("imported")
                .join(crate::model::Slug::near(&problem.id).as_str());
            notes.push("the package was converted to the judge's own format".to_owned());
            notes.extend(
                self.in_workshop(&problem, |shop| setter::import(shop, &folder))?
                    .warnings,
            );
            problem = self.read(&folder)?;
        }
        let lock = Lock::take(&problem.root)?;
        let add =
            |shop: setter::Workshop| setter::add_tests(shop, &lock, &[candidate], &naming, false);
        let added = self.in_workshop(&problem, add)?.pop().map(|test| {
            let catch = |setter::Catch {
                             path,
                             verdict,
                             expected,
                         }| Catch {
                path,
                verdict,
                expected,
            };
            notes.extend(test.notes);
            AddedTest {
                name: test.name.to_string(),
                notes,
                catches: test.catches.into_iter().map(catch).collect(),
            }
        });
        let problem = self.read(&problem.root)?;
        let snapshot = Snapshot::take(&problem, &problem.root, 1, &mut Hashes::default())?;
        let needed = package::needs(&problem, self.worker.engine.languages());
        self.publish(
            &problem,
            needed,
            snapshot,
            Revised {
                added,
                ..Revised::default()
            },
        )
    }
}
