//! Starts a contest's similarity check, and reads its result.

use problem::Size;
use protocol::{
    BackgroundJobId, FileEntry, JobSpec, JobStatus, LanguageSet, Manifest, RelativePath,
    SimilarityInput, source_text,
};

use super::conflict;
use crate::error::{Result, SiteError, blocking};
use crate::model::Event;
use crate::policy::{BoardQuery, Jury, SimilarityView};
use crate::site::{Site, require_within};
use crate::store::{JobSubject, NewBackgroundJob};

pub const MAX_STARTER_SIZE: Size = Size::mib(1);
/// The bounds on one submission and on all of them, which a worker holds in memory.
const MAX_COMPARED_SIZE: Size = Size(256 << 10);
const MAX_TOTAL_SIZE: Size = Size::mib(64);

impl Site {
    async fn similarity_input(
        &self,
        jury: Jury<'_>,
        starter: Vec<String>,
    ) -> Result<SimilarityInput> {
        let board = self.board(jury.contest(), BoardQuery::default()).await?;
        let mut input = SimilarityInput {
            problems: Vec::new(),
            starter,
            left_out: 0,
        };
        let mut total = 0;
        for grants in jury.sources_to_compare(&board) {
            let mut programs = Vec::new();
            for grant in grants {
                let program = self.store.source(grant).await?;
                if program.size() > MAX_COMPARED_SIZE.0.min(MAX_TOTAL_SIZE.0 - total) {
                    input.left_out += 1;
                } else {
                    total += program.size();
                    programs.push((grant.submission(), program));
                }
            }
            input.problems.push(programs);
        }
        Ok(input)
    }

    /// The input takes the place of a problem's files, so it is fetched and kept as those are.
    async fn store_similarity_input(&self, input: SimilarityInput) -> Result<protocol::Digest> {
        let bytes = blocking(move || serde_json::to_vec(&input))
            .await?
            .map_err(SiteError::invalid)?;
        let entry = RelativePath::new("sources.json").map_err(SiteError::invalid)?;
        let size = bytes.len() as u64;
        let file = FileEntry {
            digest: self.store.put_bytes(bytes).await?,
            size,
            executable: false,
        };
        let manifest = Manifest {
            files: [(entry.clone(), file)].into(),
            entry,
            empty_folders: Vec::new(),
            tests: 0,
            time_limit_ms: None,
        };
        self.store
            .put_bytes(serde_json::to_vec(&manifest).map_err(SiteError::invalid)?)
            .await
    }

    /// Queues a check, which replaces the last one. `starter` are the files that everyone was given.
    pub async fn check_similarity(
        &self,
        jury: Jury<'_>,
        starter: &[Vec<u8>],
    ) -> Result<BackgroundJobId> {
        require_within(
            "the starter code",
            starter.iter().map(Vec::len).sum::<usize>(),
            MAX_STARTER_SIZE,
        )?;
        let starter: Option<_> = starter.iter().map(|bytes| source_text(bytes)).collect();
        let starter = starter.ok_or_else(|| {
            SiteError::invalid("the starter code must be source files, not an archive or a program")
        })?;
        if self
            .similarity(jury, None)
            .await?
            .is_some_and(|last| last.status != JobStatus::Done)
        {
            return conflict("a similarity check is running already");
        }
        let input = self.similarity_input(jury, starter).await?;
        let has_pairs = input.problems.iter().any(|programs| programs.len() > 1);
        // Every background job is filed under a problem, and any of the contest's will do.
        let Some(problem) = jury.state().problems.first().filter(|_| has_pairs) else {
            return conflict("no problem has submissions of two teams yet");
        };
        let job = NewBackgroundJob {
            owner: Some(jury.user().id),
            problem: problem.id,
            version: None,
            manifest: self.store_similarity_input(input).await?,
            needs: LanguageSet::default(),
            spec: JobSpec::Similarity,
            rate_limit: None,
        };
        let id = self.store.add_background_job(job).await?;
        self.change_as(jury, |_, _| Ok(vec![Event::SimilarityChecked(id)]))
            .await?;
        Ok(id)
    }

    /// The latest check, unless it has expired. With an earlier stamp as `after`, this is a long poll.
    pub async fn similarity(
        &self,
        jury: Jury<'_>,
        after: Option<&str>,
    ) -> Result<Option<SimilarityView>> {
        let Some(id) = jury.state().similarity_check else {
            return Ok(None);
        };
        let read = || async move {
            jury.similarity(
                self.store.background_job(id).await?,
                &self.worker_languages().await?,
            )
        };
        match self
            .long_poll(JobSubject::BackgroundJob(id), after, read, |check| {
                &check.live
            })
            .await
        {
            Err(SiteError::NotFound(_)) => Ok(None),
            check => check.map(Some),
        }
    }
}
