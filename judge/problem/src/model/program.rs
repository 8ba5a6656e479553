//! The sources of the programs that come with a problem.

use std::path::PathBuf;

use crate::files::RootDir;
use crate::{LanguageId, LinkPolicy};

pub const TESTLIB_HEADER: &str = "testlib.h";
pub const TESTLIB_URL: &str = "https://github.com/MikeMirzayanov/testlib";

/// The source of a program: a file or a folder.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ProgramRef {
    pub path: PathBuf,
    /// The declared language. Without one, it is detected from the files.
    pub language: Option<LanguageId>,
    /// Files from elsewhere in the package that go beside it, such as `testlib.h`.
    pub resources: Vec<PathBuf>,
    /// The declared entry point, a file or a class. Without one, it is detected from the files.
    pub entry: Option<String>,
    /// Whether a program in Python 3 runs on PyPy, where that is installed and able to run it.
    pub prefers_pypy: bool,
    pub links: LinkPolicy,
}

impl ProgramRef {
    /// The program at a path, in the language that its files suggest.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self {
            path: path.into(),
            language: None,
            resources: Vec::new(),
            entry: None,
            prefers_pypy: false,
            links: LinkPolicy::Inside,
        }
    }

    /// The program at a path in a package, whose links may lead where the package's may.
    pub(crate) fn within(root: &RootDir, path: PathBuf) -> Self {
        Self {
            links: root.links,
            ..Self::new(path)
        }
    }
}

/// The files that a C or C++ source names in `#include "..."` lines.
pub fn quoted_includes(source: &[u8]) -> Vec<PathBuf> {
    let named = |line: &str| {
        let directive = line.trim_start().strip_prefix('#')?.trim_start();
        let quoted = directive.strip_prefix("include")?.trim_start();
        Some(quoted.strip_prefix('"')?.split_once('"')?.0.into())
    };
    let source = String::from_utf8_lossy(source);
    source.lines().filter_map(named).collect()
}
