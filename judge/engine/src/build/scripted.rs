//! A problem's program that brings its own `build` and `run` scripts. It is treated as a language
//! whose compiler is the one script, so it is built in the sandbox and cached like any other.

use std::sync::Arc;
use std::time::Duration;

use problem::{LanguageId, Result, Time};

use crate::language::template::OUT;
use crate::toolchain::which;
use crate::{Language, Languages};

const ID: &str = "scripts";
/// The files of which either marks a folder as such a program.
pub const SCRIPTS: [&str; 2] = ["build", "run"];
/// What the ICPC format lets the scripts count on.
const TOOLS: [&str; 3] = ["python3", "cc", "c++"];

/// Whether the language is the one that [`language`] makes.
pub fn is_scripted(language: &Language) -> bool {
    language.id.as_str() == ID
}

pub fn language(languages: &Languages) -> Result<Arc<Language>> {
    // From Python's entry come the way past its shim, and the signs of a crash.
    let python = languages.get(&LanguageId::new("python3"));
    let base = python.or_else(|_| languages.executable())?;
    // Archives lose the executable bit.
    let build = format!(
        "set -e; chmod -R u+x ./*; if [ -f build ]; then ./build; fi; \
         [ -f run ] || (echo 'there is no file `run` after the build' >&2; exit 1); \
         for file in *; do [ \"$file\" = {OUT} ] || cp -RL \"./$file\" {OUT}/; done"
    );
    let installed = TOOLS.into_iter().filter(|tool| which(tool, None).is_some());
    Ok(Arc::new(Language {
        id: LanguageId::new(ID),
        name: "a program with scripts".into(),
        build: vec!["sh".into(), "-c".into(), build],
        // Through the shell, which also runs a script without a `#!` line.
        run: ["sh", "-c", "exec \"$0\" \"$@\"", "{program}/run"]
            .map(Into::into)
            .into(),
        needs: installed.map(Into::into).collect(),
        build_time: Time(Duration::from_secs(60)),
        hello: None,
        support: None,
        ..Language::clone(base)
    }))
}
