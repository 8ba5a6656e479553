//! Writes a contest as a CLICS contest package.

use std::fs::File;
use std::io::{self, Cursor, Seek, Write};
use std::path::Path;
use std::time::Instant;

use clics::{Dialect, Endpoint};
use engine::Languages;
use problem::Error;
use protocol::{RELEASE, SubmittedProgram};
use serde::Serialize;
use strum::VariantArray;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::clics::catch_up;
use crate::error::{Result, SiteError, blocking};
use crate::policy::{BoardQuery, ContestFeed, Organiser, SourceGrant, VisibleContest};
use crate::site::Site;
use crate::store::Store;

fn start_file<W: Write + Seek>(zip: &mut ZipWriter<W>, name: &str) -> io::Result<()> {
    Ok(zip.start_file(
        name,
        SimpleFileOptions::default().compression_level(Some(1)),
    )?)
}

fn add_json(zip: &mut ZipWriter<File>, name: &str, value: &impl Serialize) -> io::Result<()> {
    start_file(zip, &format!("{name}.json"))?;
    zip.write_all(&serde_json::to_vec(value)?)
}

/// A submission's files as a zip.
pub fn zip_program(program: &SubmittedProgram) -> io::Result<Vec<u8>> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, contents) in &program.files {
        start_file(&mut zip, name)?;
        zip.write_all(&contents.0)?;
    }
    Ok(zip.finish()?.into_inner())
}

/// Writes all but the submissions' files, and returns which those are.
fn add_endpoints(
    zip: &mut ZipWriter<File>,
    feed: &ContestFeed,
    contest: &VisibleContest,
) -> Result<Vec<SourceGrant>> {
    let view = feed.view(contest, Dialect::Standard).with_extensions();
    add_json(zip, "api", &Dialect::Standard.api_information(RELEASE))?;
    for &endpoint in Endpoint::VARIANTS {
        let name = endpoint.to_string();
        if endpoint.is_collection() {
            add_json(zip, &name, &Vec::from_iter(view.objects(endpoint)))?;
        } else {
            add_json(zip, &name, &view.object(endpoint, None)?)?;
        }
    }
    let board = contest.board(BoardQuery::default());
    add_json(
        zip,
        "scoreboard",
        &view.board_header(contest).scoreboard(&board),
    )?;
    start_file(zip, "event-feed.ndjson")?;
    let mut cursor = view.cursor(None)?;
    while view.has_events(&cursor) {
        zip.write_all(&view.events(&mut cursor)?)?;
    }
    Ok(view.source_grants())
}

/// Writes what the viewer gets of a contest to `file`, and returns how many submissions that is.
async fn export(
    store: &Store,
    languages: &Languages,
    contest: VisibleContest,
    file: File,
) -> Result<usize> {
    let mut feed = ContestFeed::new(&contest, languages);
    catch_up(store, &mut feed, &contest).await?;
    let mut zip = ZipWriter::new(file);
    let write = move || add_endpoints(&mut zip, &feed, &contest).map(|grants| (zip, grants));
    let (mut zip, grants) = blocking(write).await??;
    for &grant in &grants {
        let program = store.source(grant).await?;
        let write = move || {
            start_file(
                &mut zip,
                &format!("submissions/{}/files.zip", grant.submission()),
            )?;
            zip.write_all(&zip_program(&program)?).map(|()| zip)
        };
        zip = blocking(write).await??;
    }
    zip.finish()
        .map_err(|error| SiteError::from(io::Error::from(error)))?;
    Ok(grants.len())
}

/// The operator's export. The file appears only once it is whole, and only its owner can read it.
pub async fn export_contest_to(
    store: &Store,
    languages: &Languages,
    id: &str,
    path: &Path,
) -> Result<usize> {
    let unknown = || SiteError::NotFound(format!("there is no contest {id:?}"));
    let slug = id.parse().map_err(|_| unknown())?;
    let contest = match store.contest(&slug, Instant::now()).await {
        Err(SiteError::NotFound(_)) => return Err(unknown()),
        snapshot => VisibleContest::for_operator(snapshot?),
    };
    if path.symlink_metadata().is_ok() {
        return Err(Error::in_file(path, "it exists, and an export overwrites nothing").into());
    }
    let failed = |error: io::Error| Error::io(path, &error);
    let absolute = std::path::absolute(path).map_err(failed)?;
    let file =
        tempfile::NamedTempFile::new_in(absolute.parent().unwrap_or(&absolute)).map_err(failed)?;
    let submissions = export(store, languages, contest, file.as_file().try_clone()?).await?;
    file.as_file().sync_all()?;
    file.persist_noclobber(path)
        .map_err(|it| failed(it.error))?;
    Ok(submissions)
}

impl Site {
    /// A contest's package, in a temporary file that is positioned at its start.
    pub async fn contest_package(&self, organiser: Organiser<'_>) -> Result<File> {
        let mut file = self.temp_file()?;
        let contest = organiser.jury().contest().without_virtual_team();
        export(
            &self.store,
            &self.config.languages,
            contest,
            file.try_clone()?,
        )
        .await?;
        file.rewind()?;
        Ok(file)
    }
}
