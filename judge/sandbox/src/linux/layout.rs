//! Turns a view into the exact paths to show and to hide, for mounts and Landlock alike.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::SYSTEM_PATHS;
use crate::wire::Config;

/// The devices that a program may read and write.
pub const DEVICES: [&str; 5] = [
    "/dev/null",
    "/dev/zero",
    "/dev/full",
    "/dev/random",
    "/dev/urandom",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Show,
    Hide,
}

#[derive(Debug)]
pub struct Layout {
    /// Real paths at which access changes, each after those that contain it.
    pub steps: Vec<(PathBuf, Access)>,
    /// Other names of shown paths, such as `/bin` for `/usr/bin`, and where they lead.
    pub links: Vec<(PathBuf, PathBuf)>,
    pub program: Option<PathBuf>,
}

impl Layout {
    pub fn plan(config: &Config) -> Self {
        let mut wishes = BTreeMap::new();
        let mut links = Vec::new();
        for path in config
            .hidden
            .iter()
            .filter_map(|path| std::fs::canonicalize(path).ok())
        {
            wishes.insert(path, Access::Hide);
        }
        let system = SYSTEM_PATHS.iter().map(Path::new);
        for path in system.chain(config.readable.iter().map(Path::new)) {
            let Ok(real) = path.canonicalize() else {
                continue;
            };
            if real != path {
                links.push((path.to_owned(), real.clone()));
            }
            wishes.insert(real, Access::Show);
        }
        let mut layout = Self {
            steps: Vec::new(),
            links: Vec::new(),
            program: config.program.as_ref().map(Into::into),
        };
        for (path, access) in wishes {
            if layout.access(&path) != access {
                layout.steps.push((path, access));
            }
        }
        links.sort();
        for (name, target) in links {
            let through_link = layout.links.iter().any(|(link, _)| name.starts_with(link));
            if !through_link && layout.access(&name) == Access::Hide {
                layout.links.push((name, target));
            }
        }
        layout
    }

    fn access(&self, path: &Path) -> Access {
        let nearest = self.steps.iter().rfind(|(step, _)| path.starts_with(step));
        nearest.map_or(Access::Hide, |&(_, access)| access)
    }

    pub fn paths(&self, wanted: Access) -> impl Iterator<Item = &Path> {
        let steps = self
            .steps
            .iter()
            .filter(move |(_, access)| *access == wanted);
        steps.map(|(path, _)| path.as_path())
    }
}
