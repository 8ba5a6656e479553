//! Validates what a user sent, so that any worker can write it out as files.

use std::path::Path;

use problem::{LanguageId, did_you_mean};
use protocol::{
    Base64Bytes, FileMap, MAX_FILES, MAX_SOURCE_SIZE, MAX_SUBMISSION_SIZE, ProgramUpload,
    SubmittedProgram,
};

use super::{Site, require_within};
use crate::error::{Result, SiteError};
use crate::policy::VisibleProblem;

fn check_paths(files: &FileMap) -> Result<()> {
    if files.len() > MAX_FILES {
        let message = format!("a submission has at most {MAX_FILES} files");
        return Err(SiteError::invalid(message));
    }
    for path in files.keys() {
        let is_name = |part: &str| !matches!(part, "" | "." | "..") && part.len() <= 200;
        let is_folder_too = |(end, _)| files.contains_key(&path[..end]);
        let cause = if path.len() > 1000 || path.matches('/').count() > 16 {
            "is too long"
        } else if !path.split('/').all(is_name) || path.contains(char::is_control) {
            "is not a relative path of ordinary names"
        } else if path.match_indices('/').any(is_folder_too) {
            "is below another file"
        } else {
            continue;
        };
        let shown: String = path.chars().take(100).collect();
        let message = format!("the file name {shown:?} {cause}");
        return Err(SiteError::invalid(message));
    }
    Ok(())
}

impl Site {
    fn detect_language(&self, files: &FileMap, is_output_only: bool) -> Result<LanguageId> {
        let mut found = self.config.languages.of_files(files.keys().map(Path::new));
        let is_executable = files.len() == 1 && files.values().all(Base64Bytes::is_executable);
        found.retain(|language| !language.secondary || !(is_executable || is_output_only));
        match found[..] {
            [only] => Ok(only.id.clone()),
            [] if is_executable => Ok(LanguageId::executable()),
            [] if is_output_only => Ok(LanguageId::outputs()),
            _ => Err(SiteError::invalid(
                "the language cannot be told from the files' names, so name it",
            )),
        }
    }

    /// The name of the file that holds a program that is sent as text.
    fn source_file_name(&self, language: &LanguageId, is_output_only: bool) -> Result<String> {
        match self
            .config
            .languages
            .get(language)
            .map(|known| known.extensions.first())
        {
            Ok(Some(extension)) => Ok(format!("main.{extension}")),
            Ok(None) => Ok("main".into()),
            Err(_) if language.is_outputs() && is_output_only => Ok("main.out".into()),
            Err(_) => {
                let known = self.config.languages.ids();
                let id: String = language.as_str().chars().take(40).collect();
                let error = problem::Error::new(format!("there is no language {id:?}"));
                let help = did_you_mean(&id, known.iter().map(LanguageId::as_str));
                Err(error.help(help).into())
            }
        }
    }

    pub(super) fn validate_program(
        &self,
        problem: &VisibleProblem,
        upload: ProgramUpload,
    ) -> Result<SubmittedProgram> {
        let language = match (upload.language.filter(|id| !id.is_empty()), &upload.files) {
            (Some(id), _) => LanguageId::new(id),
            (None, Some(files)) => self.detect_language(files, problem.is_output_only())?,
            (None, None) => return Err(SiteError::invalid("name the language")),
        };
        let file_name = self.source_file_name(&language, problem.is_output_only())?;
        if !problem.allows_language(&language) {
            return Err(SiteError::invalid(format!(
                "the contest does not allow the language {language}"
            )));
        }
        let files = match (upload.source, upload.files) {
            (Some(source), None) => {
                require_within("the source", source.len(), MAX_SOURCE_SIZE)?;
                FileMap::from([(file_name, Base64Bytes(source.into_bytes()))])
            }
            (None, Some(files)) => files,
            _ => return Err(SiteError::invalid("send either `source` or `files`")),
        };
        check_paths(&files)?;
        let is_blank = files.values().all(|file| file.0.trim_ascii().is_empty());
        let program = SubmittedProgram { language, files };
        let size = program.size() as usize;
        require_within("the submission", size, MAX_SUBMISSION_SIZE)?;
        if is_blank {
            return Err(SiteError::invalid("the submission is empty"));
        }
        Ok(program)
    }
}
