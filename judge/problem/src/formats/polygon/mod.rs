//! Codeforces Polygon packages, which `problem.xml` describes.

mod graders;
mod package;
mod pattern;
mod programs;
mod schema;
mod scoring;
mod solutions;
mod statements;
mod testset;
mod tools;

use roxmltree::Node;

use crate::formats::common::Package;
use crate::formats::common::source::is_file_name;
use crate::formats::common::xml::{self, all, attribute, first};
use crate::{Format, Problem, Result, Size};
use package::PolygonPackage;

/// The name of the file that describes a package.
pub const DESCRIPTOR: &str = "problem.xml";
/// Where the importer for PCMS moves the descriptor, to make room for its own.
const MOVED_DESCRIPTOR: &str = "problem.xml.polygon";
const MAX_SIZE: Size = Size::mib(16);

pub fn read(source: &Package) -> Result<Problem> {
    let root = &source.root;
    let mut problem = Problem::in_folder(root, Format::Polygon);
    let moved = root.optional(MOVED_DESCRIPTOR)?;
    let file = moved.map_or_else(|| root.resolve(DESCRIPTOR), Ok)?;
    let text = xml::read_text(&file, MAX_SIZE, &mut problem.warnings)?;
    let document = xml::parse(&file, &text, "problem")?;
    let root_element = document.root_element();
    let package = PolygonPackage {
        root,
        file: &file,
        root_element,
    };

    schema::check(&package, root_element, &mut problem.warnings)?;

    let names = all(root_element, "names/name");
    let name = names
        .iter()
        .min_by_key(|name| name.attribute("language") != Some("english"));
    if let Some(title) = name.and_then(|&name| attribute(name, "value")) {
        problem.metadata.title = title.to_owned();
    }
    for &name in &names {
        if let Some((language, title)) = attribute(name, "language").zip(attribute(name, "value")) {
            (problem.metadata).add_title(&statements::language_code(language), title);
        }
    }
    problem.metadata.source = attribute(root_element, "url").map(Into::into);
    statements::read(&package, &mut problem);

    let judging = package.child(root_element, "judging")?;
    require_single_run(&package, judging)?;
    let named_file = |key, standard| match attribute(judging, key).filter(|&name| name != standard)
    {
        Some(name) if !is_file_name(name) => {
            Err(package.error(judging, format!("`{key}` is not a file's name: `{name}`")))
        }
        Some(_) if first(root_element, "assets/interactor").is_some() => Err(package.error(
            judging,
            format!("`{key}` is not supported with an interactor"),
        )),
        name => Ok(name.map(str::to_owned)),
    };
    problem.judging.input_file = named_file("input-file", "stdin")?;
    problem.judging.output_file = named_file("output-file", "stdout")?;

    let testset = testset::choose(&package, judging, &mut problem)?;
    let programs = programs::Programs::new(&package, &mut problem.warnings)?;
    let takes_args = tools::read(&package, &programs, &mut problem)?;
    solutions::read_reference(&package, &mut problem);
    testset::read(&package, &programs, testset, takes_args, &mut problem)?;
    statements::read_examples(&package, &mut problem);
    let gives_points = scoring::read(&package, judging, testset, &mut problem)?;
    solutions::read(&package, testset, gives_points, &mut problem);
    graders::read(&package, &programs, source.options, &mut problem)?;
    Ok(problem)
}

/// Refuses a run-twice problem. Before `run-count` existed, a tag marked them.
fn require_single_run(package: &PolygonPackage, judging: Node) -> Result<()> {
    let mut tags = all(package.root_element, "tags/tag").into_iter();
    match attribute(judging, "run-count") {
        Some("1") => Ok(()),
        Some(_) => Err(package.error(judging, "a `run-count` other than 1 is not supported")),
        None => match tags.find(|&tag| attribute(tag, "value") == Some("run-twice")) {
            Some(tag) => Err(package.error(tag, "the tag `run-twice` is not supported")),
            None => Ok(()),
        },
    }
}
