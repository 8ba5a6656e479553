//! Codeforces Polygon packages, which `problem.xml` describes.

mod programs;
mod scoring;
mod solutions;
mod testset;

use std::fmt::Display;
use std::path::{Path, PathBuf};

use roxmltree::Node;

use crate::files::Root;
use crate::foreign::is_file_name;
use crate::xml::{self, all, attribute, first};
use crate::{Error, Format, Loading, Markup, Problem, Result, Size, Statement};

/// The name of the file that describes a package.
pub const DESCRIPTOR: &str = "problem.xml";
const LARGEST: Size = Size::mib(16);

/// A package's folder, and its `problem.xml`.
struct Package<'a> {
    root: &'a Root,
    file: &'a Path,
    top: Node<'a, 'a>,
}

impl Package<'_> {
    fn error(&self, node: Node, message: impl Display) -> Error {
        let position = node.document().text_pos_at(node.range().start);
        Error {
            line: Some(position.row as usize),
            ..Error::in_file(self.file, message)
        }
    }

    fn warning(&self, message: impl Display) -> Error {
        Error::in_file(self.file, message)
    }

    fn child<'n>(&self, node: Node<'n, 'n>, name: &str) -> Result<Node<'n, 'n>> {
        first(node, name)
            .ok_or_else(|| self.error(node, format!("<{}> lacks <{name}>", node.tag_name().name())))
    }

    /// The file at a path in the package, unless there is nothing.
    fn optional_file(&self, relative: &str) -> Result<Option<PathBuf>> {
        let relative = relative.replace('\\', "/");
        if relative.starts_with('/') || relative.split('/').any(|part| part == "..") {
            return Err(self.warning(format!("the path `{relative}` leads out of the package")));
        }
        match self.root.optional(relative)? {
            Some(path) if !path.is_file() => Err(Error::in_file(path, "not a regular file")),
            found => Ok(found),
        }
    }

    /// The file that an element's `path` names.
    fn file_of(&self, node: Node) -> Result<PathBuf> {
        let path = attribute(node, "path").ok_or_else(|| self.error(node, "`path` is missing"))?;
        self.optional_file(path)?
            .ok_or_else(|| self.error(node, format!("the package lacks {path}")))
    }
}

/// Reads the package in a folder.
pub fn read(root: &Root, loading: Loading) -> Result<Problem> {
    let mut problem = Problem::blank(&root.name(), &root.path);
    problem.format = Format::Polygon;
    let file = root.resolve(DESCRIPTOR)?;
    let text = xml::read_text(&file, LARGEST, &mut problem.warnings)?;
    let document = xml::parse(&file, &text, "problem")?;
    let top = document.root_element();
    let package = Package {
        root,
        file: &file,
        top,
    };

    let names = all(top, "names/name");
    let name = names
        .iter()
        .min_by_key(|name| name.attribute("language") != Some("english"));
    if let Some(title) = name.and_then(|&name| attribute(name, "value")) {
        problem.title = title.to_owned();
    }
    problem.source = attribute(top, "url").map(Into::into);
    read_statements(&package, &mut problem)?;

    let judging = package.child(top, "judging")?;
    if attribute(judging, "run-count").is_some_and(|count| count != "1") {
        return Err(package.error(judging, "a `run-count` above 1 is not supported"));
    }
    let named_file = |key, standard| match attribute(judging, key).filter(|&name| name != standard)
    {
        Some(name) if !is_file_name(name) => {
            Err(package.error(judging, format!("`{key}` is not a file's name: `{name}`")))
        }
        Some(_) if first(top, "assets/interactor").is_some() => Err(package.error(
            judging,
            format!("`{key}` is not supported with an interactor"),
        )),
        name => Ok(name.map(str::to_owned)),
    };
    problem.input_file = named_file("input-file", "stdin")?;
    problem.output_file = named_file("output-file", "stdout")?;

    let programs = programs::Programs::new(&package)?;
    programs.read_jury(&mut problem)?;
    programs.read_graders(&mut problem, loading)?;
    solutions::read(&package, &mut problem)?;
    let testset = testset::choose(&package, judging, &mut problem)?;
    testset::read(&package, &programs, testset, &mut problem)?;
    scoring::read(&package, testset, &mut problem)?;
    Ok(problem)
}

fn read_statements(package: &Package, problem: &mut Problem) -> Result<()> {
    for node in all(package.top, "statements/statement") {
        let markup = match attribute(node, "type") {
            Some("application/x-tex") => Markup::Latex,
            Some("text/html") => Markup::Html,
            Some("application/pdf") => Markup::Pdf,
            _ => continue,
        };
        let relative = attribute(node, "path").unwrap_or_default();
        let charset = attribute(node, "charset").filter(|name| !name.eq_ignore_ascii_case("utf-8"));
        let fault = match (package.optional_file(relative)?, charset) {
            (None, _) => "is missing".to_owned(),
            (_, Some(charset)) => format!("is in {charset}, which is not supported"),
            (Some(path), None) => {
                let language = attribute(node, "language").map(language_code);
                problem.statements.push(Statement {
                    path,
                    markup,
                    language,
                });
                continue;
            }
        };
        problem
            .warnings
            .push(package.warning(format!("the statement {relative} {fault}")));
    }
    problem
        .statements
        .sort_by_key(|s| (s.language.as_deref() != Some("en"), s.markup as u8));
    Ok(())
}

fn language_code(name: &str) -> String {
    let code = match name {
        "english" => "en",
        "russian" => "ru",
        "chinese" => "zh",
        "ukrainian" => "uk",
        "spanish" => "es",
        "portuguese" => "pt",
        "french" => "fr",
        "german" => "de",
        "japanese" => "ja",
        "korean" => "ko",
        "polish" => "pl",
        "vietnamese" => "vi",
        other => return other.chars().filter(char::is_ascii_alphabetic).collect(),
    };
    code.to_owned()
}
