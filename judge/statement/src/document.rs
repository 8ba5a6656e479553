//! A problem's statement, read from its files.

use std::path::PathBuf;

use problem::files::{RootDir, normalize_path};
use problem::{Markup, Problem, Result, Statement};

use crate::finding::{Finding, Findings};
use crate::folder::{StatementFolder, public_path, read_text};
use crate::tree::{Node, is_title};
use crate::write::html::FileUsage;
use crate::write::markdown::Flavour;
use crate::{Syntax, read, write};

/// A statement that is not a PDF.
#[derive(Debug)]
pub struct Document {
    /// What the site stores and gives to `to_html`: the statement, with LaTeX as Markdown.
    pub source: String,
    pub syntax: Syntax,
    /// The files that the statement uses, each as its name in the statement and its path.
    pub files: Vec<(String, PathBuf)>,
    /// What the statement's page does not render.
    pub findings: Vec<Finding>,
    markup: Markup,
    pub(crate) nodes: Vec<Node>,
}

impl Document {
    /// Reads and renders one of a problem's statements. A PDF gives nothing.
    pub fn read(problem: &Problem, statement: &Statement) -> Result<Option<Self>> {
        if statement.markup == Markup::Pdf {
            return Ok(None);
        }
        let path = &statement.path;
        let parent = normalize_path(path.parent().unwrap_or(path));
        let mut folder = StatementFolder::new(RootDir::with_links(&parent, problem.package.links)?);
        let mut findings = Findings::default();
        let mut source = read_text(path, &mut findings)?;
        if statement.markup == Markup::Latex {
            let nodes = read::latex::parse(&source, &mut folder, &mut findings);
            source = write::markdown::write(&nodes, Flavour::Markdown);
        }
        let syntax = if statement.markup == Markup::Html {
            Syntax::Html
        } else {
            Syntax::Markdown
        };
        let nodes = read::parse(&source, syntax, &mut findings);
        let mut file_url = |name: &str, usage| {
            // A figure that is only linked to may be an editorial, so a link never publishes a file
            // that lies beside the statement.
            let is_editorial = usage == FileUsage::Link && folder.find(name).is_some();
            let is_public =
                is_attachment_or_sample(problem, name) || (!is_editorial && folder.publish(name));
            is_public.then(String::new)
        };
        write::html::page(&nodes, &mut file_url, &mut findings);
        Ok(Some(Self {
            source,
            syntax,
            files: folder.used,
            findings: findings.0,
            markup: statement.markup,
            nodes,
        }))
    }

    /// The statement as Markdown.
    pub fn markdown(&self) -> String {
        match self.syntax {
            Syntax::Markdown => self.source.clone(),
            Syntax::Html => write::markdown::write(&self.nodes, Flavour::Markdown),
        }
    }

    /// The statement as Markdown, without its title.
    pub fn untitled(&self) -> String {
        untitled(&self.markdown())
    }

    /// The statement for a terminal, without its title. Markdown stays as it was written.
    pub fn text(&self) -> String {
        if self.markup == Markup::Markdown {
            return self.untitled();
        }
        untitled(&write::markdown::write(&self.nodes, Flavour::Text))
    }

    /// The statement as the LaTeX of an ICPC package, without its title.
    pub fn latex(&self) -> String {
        write::latex::write(&self.nodes)
    }
}

fn untitled(markdown: &str) -> String {
    let text = markdown.trim();
    let (first, rest) = text.split_once('\n').unwrap_or((text, ""));
    let has_title = first.strip_prefix("# ").is_some_and(is_title);
    if has_title { rest.trim() } else { text }.to_owned()
}

/// Reads a link's path as one from the problem's root, wherever the statement is.
fn from_root(path: &str) -> Option<&str> {
    public_path(path.trim_start_matches("./").trim_start_matches("../"))
}

/// The attachment that a path in a statement names.
pub fn attachment(problem: &Problem, path: &str) -> Option<PathBuf> {
    let path = from_root(path).filter(|path| path.starts_with("attachments/"))?;
    problem.folder().ok()?.resolve(path).ok()
}

/// Whether a path names an attachment or a sample, which the site publishes in any case.
fn is_attachment_or_sample(problem: &Problem, path: &str) -> bool {
    let test = from_root(path)
        .and_then(|path| path.strip_prefix("tests/"))
        .and_then(|file| file.strip_suffix(".in").or(file.strip_suffix(".ans")));
    let mut samples = problem.tests.iter().filter(|test| test.name.is_sample());
    test.is_some_and(|name| samples.any(|sample| sample.name.as_str() == name))
        || attachment(problem, path).is_some()
}
