//! Packs programs into a folder with `build` and `run` scripts, which any ICPC judge can run.

use std::path::{Path, PathBuf};

use anyhow::Result;
use engine::{Source, SourceFile};
use problem::ProgramRef;

use crate::convert::names::{file_name, portable_name};
use crate::convert::package::{FileContents, PackageWriter, files_in};
use crate::convert::unsupported::cannot_convert;

/// Sets `$here` to the script's own folder.
const SET_HERE: &str = "here=$(dirname \"$0\")\n";

/// A package folder that holds programs, with the `build` and `run` scripts of the ICPC format.
pub struct ProgramBundle<'a, 'b> {
    package: &'a mut PackageWriter<'b>,
    folder: &'a str,
    /// The commands of the `build` script.
    pub build: String,
}

pub fn quote_word(word: &str) -> String {
    format!("'{}'", word.replace('\'', r"'\''"))
}

/// Quotes a relative path for the shell.
fn quote(path: &Path) -> String {
    quote_word(&format!("./{}", path.display()))
}

fn contains(file: &SourceFile, text: &str) -> bool {
    String::from_utf8_lossy(&file.bytes).contains(text)
}

/// Guesses the file in which a program starts: by its name, and then by its contents.
fn entry_file<'a>(sources: &[&'a SourceFile]) -> Option<&'a SourceFile> {
    let named = sources.iter().find(|file| {
        let stem = file.path.file_stem().unwrap_or_default();
        stem.eq_ignore_ascii_case("main") || stem == "__main__"
    });
    let has_main = |file: &&&SourceFile| contains(file, "main(") || contains(file, "__main__");
    let entry = named.or(sources.iter().find(has_main));
    entry.or(sources.first()).copied()
}

impl<'a, 'b> ProgramBundle<'a, 'b> {
    pub fn new(package: &'a mut PackageWriter<'b>, folder: &'a str) -> Self {
        Self {
            package,
            folder,
            build: String::new(),
        }
    }

    /// Adds one of the problem's programs, which the `build` script makes into the executable
    /// `name`.
    pub fn add(&mut self, name: &str, program: &ProgramRef) -> Result<()> {
        let context = self.package.context;
        let refuse = |why: &str| {
            let feature = format!("{}: {why}", context.program_name(program));
            cannot_convert(context.problem, feature)
        };
        let source_folder = PathBuf::from(format!("{name}_source"));
        let has = |add_script| program.path.join(add_script).is_file();
        if has("build") || has("run") {
            for file in files_in(context.problem, &program.path)? {
                let contents = FileContents::file(&program.path.join(&file));
                self.add_file(&source_folder.join(&file), contents)?;
            }
            let build = if has("build") {
                "chmod +x build && ./build && "
            } else {
                ""
            };
            self.build += &format!("(cd {name}_source && {build}chmod +x run)\n");
            return self.add_launcher(name, "", &quote("run".as_ref()));
        }
        let mut source = context
            .read_with_headers(program)
            .map_err(|error| refuse(&error.message))?;
        // Only a build shows which dialect the program needs, and the script has to name it.
        if let Ok(built) = context.build_tool(program) {
            source.language = built.language;
        }
        if !program.path.is_dir() && source.language.id.as_str() != "java" {
            let extension = source.language.extensions.first();
            let extension = extension.map_or("bin", String::as_str);
            source.files[0].path = format!("main.{extension}").into();
        }
        if !self.add_source(name, &source)? {
            let why = format!("no build script is known for {}", source.language.name);
            return Err(refuse(&why).into());
        }
        Ok(())
    }

    /// Adds a program's sources, and returns whether a build command is known for their language.
    pub fn add_source(&mut self, name: &str, source: &Source) -> Result<bool> {
        let language = &source.language;
        let source_folder = PathBuf::from(format!("{name}_source"));
        let in_language = |file: &&SourceFile| {
            let is_own = |extension: &String| file.path.extension() == Some(extension.as_ref());
            language.extensions.iter().any(is_own)
        };
        let sources: Vec<_> = source.files.iter().filter(in_language).collect();
        let Some(entry) = entry_file(&sources).or(source.files.first()) else {
            return Ok(false);
        };
        let main = quote(&entry.path);
        let all: Vec<_> = sources.iter().map(|file| quote(&file.path)).collect();
        let all = all.join(" ");
        let standard = language.standard().join(" ");
        let rustc = format!("rustc {standard} -O --cfg ONLINE_JUDGE");
        let command = match language.base.as_str() {
            "c" => format!(
                "cc {standard} -fpermissive -fcommon -O2 -DONLINE_JUDGE -I. -o ../{name} {all} -lm -pthread"
            ),
            "cpp" => format!("c++ {standard} -O2 -DONLINE_JUDGE -I. -o ../{name} {all} -pthread"),
            "go" => format!("go build -o ../{name} {all}"),
            "pascal" => format!("fpc {standard} -O2 -Sg -dONLINE_JUDGE -o../{name} {main}"),
            "rust" if sources.iter().any(|file| contains(file, "checker")) => {
                let library = "rustc --edition 2021 -O --crate-type rlib --crate-name checker library/lib.rs\n";
                if !self.build.contains(library) {
                    for (path, text) in checker::SOURCE {
                        let path = Path::new("library").join(path);
                        self.add_file(&path, FileContents::text(*text))?;
                    }
                    self.build += library;
                }
                format!("{rustc} --extern checker=../libchecker.rlib -o ../{name} {main}")
            }
            "rust" => format!("{rustc} -o ../{name} {main}"),
            "java" => {
                let class = entry.path.file_stem().unwrap_or_default().to_string_lossy();
                let class = portable_name(&class);
                let run = format!("exec java -Xss64m -cp \"$here/{name}_source\" {class} \"$@\"\n");
                self.add_built_script(name, &format!("{SET_HERE}{run}"))?;
                format!("javac -encoding UTF-8 -d . {all}")
            }
            id => {
                let interpreter = match id {
                    "python3" | "pypy3" | "ruby" => format!("{id} "),
                    "javascript" => "node ".to_owned(),
                    _ if language.is_executable() => String::new(),
                    _ => return Ok(false),
                };
                self.add_launcher(name, &interpreter, &main)?;
                format!("chmod +x {main}")
            }
        };
        for file in &source.files {
            let bytes = if in_language(&file) && !language.is_executable() {
                problem::text::normalize_text(&file.bytes)?
            } else {
                file.bytes.clone()
            };
            self.add_file(&source_folder.join(&file.path), FileContents::text(bytes))?;
        }
        self.build += &format!("(cd {name}_source && {command})\n");
        Ok(true)
    }

    /// Adds a file that the `build` script copies to `path`, because BAPCtools allows no folders
    /// within a program.
    fn add_file(&mut self, path: &Path, contents: FileContents) -> Result<()> {
        let name = portable_name(&path.to_string_lossy());
        let stored = self.package.unused_path(self.folder, &name);
        let make = format!("mkdir -p {}\n", quote(path.parent().unwrap_or(path)));
        if !self.build.contains(&make) {
            self.build += &make;
        }
        self.build += &format!("cp {} {}\n", file_name(stored.as_ref()), quote(path));
        Ok(self.package.add(stored, contents)?)
    }

    fn add_launcher(&mut self, name: &str, interpreter: &str, file: &str) -> Result<()> {
        let run = format!("{SET_HERE}exec {interpreter}\"$here/{name}_source/\"{file} \"$@\"\n");
        self.add_built_script(name, &run)
    }

    /// Adds a script that the `build` script copies to `name`. DOMjudge clears a file's mode, and
    /// builds as a user who does not own the file and so can only make a copy executable.
    fn add_built_script(&mut self, name: &str, commands: &str) -> Result<()> {
        self.build += &format!("cp {name}_script {name}\nchmod +x {name}\n");
        self.add_script(&format!("{name}_script"), commands)
    }

    fn add_script(&mut self, name: &str, commands: &str) -> Result<()> {
        let script = FileContents::Script(format!("#!/bin/sh\n{commands}"));
        self.add_named(name, script)
    }

    /// Adds a file to the bundle's own folder.
    pub fn add_named(&mut self, name: &str, contents: FileContents) -> Result<()> {
        let path = format!("{}/{name}", self.folder);
        Ok(self.package.add(path, contents)?)
    }

    /// Writes the `build` and `run` scripts. `run` may use `$here`.
    pub fn finish(mut self, run: &str) -> Result<()> {
        let commands = &self.build;
        let build =
            format!("set -e\ncd \"$(dirname \"$0\")\"\n{commands}[ -x run ] || chmod +x run\n");
        self.add_script("build", &build)?;
        self.add_script("run", &format!("{SET_HERE}{run}"))
    }
}
