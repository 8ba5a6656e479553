//! Makes the inputs and answers that a package describes but lacks, and keeps them in the cache.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use engine::{Engine, Feed, Invocation, Source, Store, TOOL_LIMITS};
use problem::{Checker, Data, GeneratorCall, Limits, Missing, Mode, Problem, ProgramRef};

use crate::Workshop;
use crate::bench::{Solver, hash};

/// Makes a problem's missing tests, or finds them in the cache. Its own folder is left alone.
pub fn complete(
    engine: &Engine,
    problem: &mut Problem,
    jobs: NonZeroUsize,
    progress: &(dyn Fn(&str) + Sync),
) -> Result<()> {
    let Missing { inputs, answers } = problem.missing.clone();
    let file = |folder: &Path, index: usize| Data::File(folder.join(index.to_string()));
    if !inputs.is_empty() {
        let folder = make_inputs(
            Workshop {
                engine,
                problem,
                jobs,
                progress,
            },
            &inputs,
        )?;
        for &(index, _) in inputs.iter().flat_map(|call| &call.tests) {
            problem.tests[index].input = file(&folder, index);
        }
    }
    if !answers.is_empty() {
        // An answer is what the checker would be given, so the checker has no say in it.
        let mut unchecked = problem.clone();
        unchecked.checker = Checker::Interactor;
        for &index in &answers {
            unchecked.tests[index].answer = None;
        }
        let folder = make_answers(
            Workshop {
                engine,
                problem: &unchecked,
                jobs,
                progress,
            },
            &answers,
        )?;
        for index in answers {
            problem.tests[index].answer = Some(file(&folder, index));
        }
    }
    problem.missing = Missing::default();
    Ok(())
}

/// Text that changes whenever a program's sources do, wherever they are.
fn fingerprint(engine: &Engine, program: &ProgramRef) -> Result<String> {
    let source = Source::read_with_headers(program, engine.languages())?;
    let mut text = source.language.id.to_string();
    for file in &source.files {
        text += &format!(" {:?} {}", file.path, hash(Feed::Bytes(&file.bytes))?);
    }
    Ok(text + "\n")
}

fn make_inputs(shop: Workshop, calls: &[GeneratorCall]) -> Result<PathBuf> {
    let (mut identity, mut generators) = ("inputs\n".to_owned(), Vec::new());
    for call in calls {
        if !generators.contains(&&call.program) {
            generators.push(&call.program);
            identity += &fingerprint(shop.engine, &call.program)?;
        }
        identity += &format!(
            "{:?}\n",
            (shop.name_of(&call.program), &call.args, &call.tests)
        );
    }
    shop.engine.kept_folder(identity.as_bytes(), |store| {
        let secrets = shop.problem.secrets();
        for generator in generators {
            (shop.progress)(&format!("building {}", shop.name_of(generator)));
            let built = shop.engine.build_tool(generator, &secrets)?;
            let own: Vec<_> = calls
                .iter()
                .filter(|call| call.program == *generator)
                .collect();
            shop.map(
                &own,
                || None,
                |warm, call| {
                    let executor = match warm {
                        Some(executor) => executor,
                        cold => cold.insert(shop.engine.executor(&built, TOOL_LIMITS, &secrets)?),
                    };
                    generate(shop, executor, call, store)
                },
            )?;
        }
        Ok(())
    })
}

fn generate(
    shop: Workshop,
    executor: &mut engine::Executor,
    call: &GeneratorCall,
    store: Store,
) -> Result<()> {
    let command = format!("{} {}", shop.name_of(&call.program), call.args.join(" "));
    let subject = format!("the generator `{}`", command.trim_end());
    (shop.progress)(&format!("running {subject}"));
    let invocation = Invocation {
        args: call.args.iter().map(Into::into).collect(),
        fetch: call
            .tests
            .iter()
            .flat_map(|(_, file)| file)
            .map(Into::into)
            .collect(),
        ..Invocation::default()
    };
    let run = executor.run(&invocation)?;
    run.require_success(&subject)?;
    for (index, file) in &call.tests {
        let written = match file {
            Some(name) => run
                .file(name)
                .with_context(|| format!("{subject} wrote no file {name}"))?,
            None => &run.stdout,
        };
        store(&index.to_string(), &written.to_vec()?)?;
    }
    Ok(())
}

fn make_answers(shop: Workshop, indices: &[usize]) -> Result<PathBuf> {
    let Workshop {
        engine, problem, ..
    } = shop;
    let reference = problem.answering_solution()?;
    let mut identity = format!(
        "answers {:?}\n",
        (&problem.input_file, &problem.output_file)
    );
    identity += &fingerprint(engine, reference)?;
    if let Mode::Interactive(interactor, _) = &problem.mode {
        identity += &fingerprint(engine, interactor)?;
    }
    for included in &problem.included {
        let graders = ProgramRef {
            language: included.language.clone(),
            ..ProgramRef::new(&included.folder)
        };
        identity += &fingerprint(engine, &graders)?;
    }
    for &index in indices {
        identity += &format!(
            "{index} {}\n",
            hash(Feed::Input(problem, &problem.tests[index].input))?
        );
    }
    engine.kept_folder(identity.as_bytes(), |store| {
        (shop.progress)(&format!("building {}", shop.name_of(reference)));
        let (jury, solution) = (
            engine.jury(problem)?,
            engine.build_solution(problem, reference)?,
        );
        // On a slow host the answers are still right; `verify` is what holds it to the limits.
        let own = problem.limits.of(&solution.language.id);
        let limits = Limits {
            time: problem::Time(own.time.0 * 3).max(TOOL_LIMITS.time),
            memory: own.memory.max(TOOL_LIMITS.memory),
            output: TOOL_LIMITS.output,
        };
        let solver = || Solver::with_limits(&jury, &solution, limits);
        shop.map(indices, solver, |solver, &index| {
            let test = &problem.tests[index];
            (shop.progress)(&format!("answering {}", test.name));
            let answer = solver
                .solve(test)
                .with_context(|| format!("on {}", test.name))?;
            store(&index.to_string(), &answer)
        })
        .map(drop)
    })
}
