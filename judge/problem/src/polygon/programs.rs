//! A package's checker, interactor, validators and generators, and the files that they build with.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use checker::Protocol;
use roxmltree::Node;

use super::{Package, testset};
use crate::archive::Unpacked;
use crate::foreign::language;
use crate::xml::{all, attribute, first};
use crate::{
    Checker, Error, Included, LanguageId, Loading, Mode, Problem, ProgramRef, Result, Treatment,
    Validator,
};

/// Each program gets its own list of them, so their number multiplies the cost.
const MOST_RESOURCES: usize = 200;

/// A file that goes beside programs.
struct Resource<'a> {
    node: Node<'a, 'a>,
    path: PathBuf,
    /// The kinds of program that it is meant for, if it names any.
    assets: Vec<&'a str>,
}

impl Resource<'_> {
    /// The languages of the programs that it is meant for: `for-types="cpp.*;c.*"`.
    fn languages(&self) -> Vec<LanguageId> {
        let types = attribute(self.node, "for-types").unwrap_or("*");
        let ids = types
            .split([';', ','])
            .map(|name| language(name.trim_end_matches('*')).0);
        ids.collect()
    }

    /// Whether a program may include or import it without its being compiled by itself.
    fn is_library_for(&self, language: &str) -> bool {
        let ending = self.path.extension().and_then(|e| e.to_str());
        matches!(
            (language, ending.unwrap_or_default()),
            ("c" | "cpp", "h" | "hpp" | "hh") | ("python3" | "pypy3", "py") | ("pascal", "pas")
        )
    }
}

pub struct Programs<'a> {
    package: &'a Package<'a>,
    resources: Vec<Resource<'a>>,
    /// The executables, by the names that tests call them.
    executables: HashMap<&'a str, Node<'a, 'a>>,
}

/// The program in an element's `<source>`, with nothing beside it.
pub fn source_of<'a>(package: &Package, node: Node<'a, 'a>) -> Result<ProgramRef> {
    let source = package.child(node, "source")?;
    Ok(ProgramRef {
        language: attribute(source, "type").map(|name| language(name).0),
        ..ProgramRef::new(package.file_of(source)?)
    })
}

impl<'a> Programs<'a> {
    pub fn new(package: &'a Package<'a>) -> Result<Self> {
        let nodes = all(package.top, "files/resources/file");
        if let Some(&extra) = nodes.get(MOST_RESOURCES) {
            return Err(package.error(
                extra,
                format!("over the limit of {MOST_RESOURCES} resources"),
            ));
        }
        let mut resources = Vec::new();
        for node in nodes {
            let assets = all(node, "assets/asset").into_iter();
            let assets: Vec<_> = assets
                .filter_map(|asset| attribute(asset, "name"))
                .collect();
            // Packages are often stripped of what only the statements need.
            let path = match attribute(node, "path") {
                Some(path) if assets.is_empty() => package.optional_file(path)?,
                _ => Some(package.file_of(node)?),
            };
            resources.extend(path.map(|path| Resource { node, path, assets }));
        }
        let named = |node: Node<'a, 'a>| {
            let path = Path::new(attribute(first(node, "source")?, "path")?);
            Some((path.file_stem()?.to_str()?, node))
        };
        let executables = all(package.top, "files/executables/executable");
        Ok(Self {
            package,
            resources,
            executables: executables.into_iter().filter_map(named).collect(),
        })
    }

    fn tool(&self, node: Node<'a, 'a>) -> Result<ProgramRef> {
        let mut program = source_of(self.package, node)?;
        let language = program.language.clone().unwrap_or(LanguageId::new("cpp"));
        let wanted = |resource: &&Resource| {
            resource.is_library_for(language.as_str())
                || (resource.assets.contains(&node.tag_name().name())
                    && resource.languages().contains(&language))
        };
        program.resources = self
            .resources
            .iter()
            .filter(wanted)
            .map(|r| r.path.clone())
            .collect();
        Ok(program)
    }

    /// The generator that a test's command calls by this name.
    pub fn generator(&self, name: &str) -> Option<Result<ProgramRef>> {
        let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
        let node = self.executables.get(name).or(self.executables.get(stem))?;
        Some(self.tool(*node))
    }

    /// Reads the checker, the interactor and the validators.
    pub fn read_jury(&self, problem: &mut Problem) -> Result<()> {
        let package = self.package;
        let assets = package.child(package.top, "assets")?;
        let interactor = first(assets, "interactor");
        if let Some(node) = interactor {
            if all(node, "runs/run").len() > 1 {
                return Err(package.error(node, "an interactor with several runs is not supported"));
            }
            problem.mode = Mode::Interactive(self.tool(node)?, Protocol::Testlib);
            problem.checker = Checker::Interactor;
        }
        if interactor.is_none() || first(assets, "checker").is_some() {
            let node = package.child(assets, "checker")?;
            if let Some(kind) = attribute(node, "type").filter(|&kind| kind != "testlib") {
                return Err(
                    package.error(node, format!("a checker of type `{kind}` is not supported"))
                );
            }
            problem.checker = Checker::Program(self.tool(node)?, Protocol::Testlib);
        }
        // Old packages have one validator, without the list around it.
        for node in [
            all(assets, "validators/validator"),
            all(assets, "validator"),
        ]
        .concat()
        {
            problem.validators.push(Validator::new(self.tool(node)?));
            testset::read_invalid_inputs(package, node, problem)?;
        }
        let known = [
            "checker",
            "interactor",
            "validator",
            "validators",
            "solutions",
        ];
        let is_unknown =
            |node: &Node| node.is_element() && !known.contains(&node.tag_name().name());
        for node in assets.children().filter(is_unknown) {
            let message = format!("the asset <{}> is not supported", node.tag_name().name());
            if !node.has_tag_name("programs") {
                return Err(package.error(node, message));
            }
            problem.warnings.push(package.warning(message));
        }
        Ok(())
    }

    /// Reads the files that are compiled with each solution.
    pub fn read_graders(&self, problem: &mut Problem, loading: Loading) -> Result<()> {
        let mut graders: BTreeMap<LanguageId, Vec<&Path>> = BTreeMap::new();
        for resource in self
            .resources
            .iter()
            .filter(|r| r.assets.contains(&"solution"))
        {
            let name = resource.path.file_name().unwrap_or_default().display();
            let stages = all(resource.node, "stages/stage");
            let at_run_time = stages
                .iter()
                .any(|stage| stage.attribute("name") == Some("run"));
            for language in resource.languages() {
                let reason =
                    format!("the resource {name} for solutions in {language} is not supported");
                let refused: &[&str] = match language.as_str() {
                    "c" | "cpp" if !at_run_time => {
                        graders.entry(language).or_default().push(&resource.path);
                        continue;
                    }
                    "" => {
                        let message = format!(
                            "the resource {name} for solutions in any language is not supported"
                        );
                        return Err(self.package.error(resource.node, message));
                    }
                    "python3" | "pypy3" => &["python3", "pypy3"],
                    other => &[other],
                };
                for &id in refused {
                    problem
                        .treatments
                        .insert(LanguageId::new(id), Treatment::Refuse(reason.clone()));
                }
                problem.warnings.push(self.package.warning(reason));
            }
        }
        for (language, files) in graders {
            let copies = Unpacked::empty(&self.package.root.path, &(loading.temp_dir)()?)?;
            for file in files {
                let copy = copies.path().join(file.file_name().unwrap_or_default());
                let copied = fs::read(file).and_then(|bytes| fs::write(copy, bytes));
                copied.map_err(|error| Error::io(file, &error))?;
            }
            problem.included.push(Included {
                language: Some(language),
                folder: copies.path().to_owned(),
            });
            problem.submission_stem = Some("solution".into());
            problem.unpacked.push(Arc::new(copies));
        }
        Ok(())
    }
}
