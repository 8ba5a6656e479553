//! Runs solutions and mutants on one input: in warm boxes where those can tell, or else in fresh ones.

use std::collections::HashMap;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use engine::{
    BuiltTools, InputSource, OutputChecker, TestRun, TestRunner, Verdict, WarmExecutor,
    WarmRequest, WarmRun, lock, suits_warm_box,
};
use problem::{Limits, Test, TestData, Time};

use super::mutants::MUTANT_VARIABLE;
use super::programs::{Programs, Variant};

/// A mutant is taken to hang once it has run this many times as long as the unchanged solution,
/// beyond [`MIN_TIMEOUT`] and the time that its runtime needs to start.
const HANG_FACTOR: u32 = 50;
const MIN_TIMEOUT: Duration = Duration::from_millis(100);
/// A schema runs slower than its solution, so it gets this many times the time limit.
const SCHEMA_SLOWDOWN: u32 = 3;

#[derive(Clone, Debug, PartialEq)]
pub enum RunOutcome {
    Accepted {
        score: f64,
        cpu: Duration,
        /// The output, if the checker had not seen it before.
        new_output: Option<Vec<u8>>,
    },
    Failed,
    /// The checker gave JE, with this message.
    CheckerFailed(String),
    TimedOut,
}

/// An input with what a solution does on it, against which its mutants are measured.
pub struct Baseline {
    pub test: Test,
    pub timeout: Duration,
    /// The unchanged solution's score, which in an optimisation problem is below 1.
    pub score: f64,
    /// The score of each output that has been checked, or `None` if it was rejected.
    checked: Mutex<HashMap<blake3::Hash, Option<f64>>>,
}

impl Baseline {
    /// Demands the full score within `timeout`.
    pub fn new(test: Test, timeout: Duration) -> Self {
        Self {
            test,
            timeout,
            score: 1.0,
            checked: Mutex::default(),
        }
    }

    pub fn is_met_by(&self, outcome: &RunOutcome) -> bool {
        matches!(outcome, RunOutcome::Accepted { score, .. } if *score >= self.score)
    }
}

pub fn input_bytes(test: &Test) -> Option<&[u8]> {
    match &test.input {
        TestData::Bytes(bytes) => Some(bytes),
        TestData::File(_) => None,
    }
}

/// One thread's boxes, each of which is started when it is first needed.
pub struct VariantRunner<'a> {
    tools: &'a BuiltTools<'a>,
    programs: &'a Programs,
    warm: HashMap<usize, WarmExecutor<'a>>,
    fresh: HashMap<usize, TestRunner<'a>>,
    checker: OutputChecker<'a>,
    /// The least CPU time that each build has needed, which is about what it takes to start.
    startup: HashMap<usize, Duration>,
}

impl<'a> VariantRunner<'a> {
    pub fn new(tools: &'a BuiltTools<'a>, programs: &'a Programs) -> Self {
        let reference = &programs.builds[0];
        let limits = reference.language.limits_for(tools.problem);
        Self {
            tools,
            programs,
            warm: HashMap::new(),
            fresh: HashMap::new(),
            checker: tools.test_runner(reference, limits).output_checker,
            startup: HashMap::new(),
        }
    }

    pub fn time_limit(&self, variant: Variant) -> Duration {
        let language = &self.programs.builds[variant.build].language;
        language.limits_for(self.tools.problem).time.0
    }

    fn limits(&self, variant: Variant) -> Limits {
        let language = &self.programs.builds[variant.build].language;
        let limits = language.limits_for(self.tools.problem);
        if (self.programs.solutions.iter()).any(|it| it.exact.build == variant.build) {
            return limits;
        }
        Limits {
            time: Time(limits.time.0 * SCHEMA_SLOWDOWN),
            ..limits
        }
    }

    /// Ends the boxes of the builds that are not needed any more.
    pub fn retain(&mut self, is_needed: impl Fn(usize) -> bool) {
        self.warm.retain(|&build, _| is_needed(build));
        self.fresh.retain(|&build, _| is_needed(build));
    }

    pub fn fresh_runner(&mut self, variant: Variant) -> &mut TestRunner<'a> {
        let limits = self.limits(variant);
        let start = || (self.tools).test_runner(&self.programs.builds[variant.build], limits);
        let runner = self.fresh.entry(variant.build).or_insert_with(start);
        runner.env = (variant.number > 0).then(|| (MUTANT_VARIABLE, variant.number.to_string()));
        runner
    }

    /// Judges a program in a fresh box, as a submission is judged.
    pub fn judge(&mut self, variant: Variant, test: &Test) -> TestRun {
        self.fresh_runner(variant).judge(test, &|| false)
    }

    pub fn run_warm(&mut self, variant: Variant, test: &Test, timeout: Duration) -> WarmRun {
        let problem = self.tools.problem;
        let Some(input) = input_bytes(test).filter(|_| suits_warm_box(problem, test)) else {
            return WarmRun::Unknown;
        };
        let limits = self.limits(variant);
        let program = &self.programs.builds[variant.build];
        let start = || (self.tools.engine).warm_executor(program, limits, problem.hidden_paths());
        let executor = self.warm.entry(variant.build).or_insert_with(start);
        executor.run(WarmRequest {
            args: &test.settings.args,
            env: Some((MUTANT_VARIABLE, &variant.number.to_string())),
            input,
            timeout: Some(timeout),
        })
    }

    pub fn run_fresh(&mut self, variant: Variant, test: &Test, timeout: Duration) -> RunOutcome {
        // The clock here is the wall's, so it allows for a busy host and the box's start.
        let deadline = Instant::now() + (timeout + MIN_TIMEOUT) * 2;
        let is_late = || Instant::now() > deadline;
        let run = self.fresh_runner(variant).judge(test, &is_late);
        match run.outcome.verdict {
            Verdict::Accepted => RunOutcome::Accepted {
                score: run.outcome.score.unwrap_or(1.0),
                cpu: run.report.map(|report| report.cpu).unwrap_or_default(),
                new_output: run.output.and_then(|output| output.to_vec().ok()),
            },
            Verdict::JudgeError if is_late() => RunOutcome::TimedOut,
            Verdict::JudgeError => RunOutcome::CheckerFailed(run.outcome.message),
            _ => RunOutcome::Failed,
        }
    }

    pub fn run(&mut self, variant: Variant, baseline: &Baseline) -> RunOutcome {
        let test = &baseline.test;
        let (output, cpu) = match self.run_warm(variant, test, baseline.timeout) {
            WarmRun::Finished { output, cpu } => (output, cpu),
            WarmRun::Failed(_) => return RunOutcome::Failed,
            WarmRun::TimedOut => return RunOutcome::TimedOut,
            WarmRun::Unknown => return self.run_fresh(variant, test, baseline.timeout),
        };
        let hash = blake3::hash(&output);
        let known = lock(&baseline.checked).get(&hash).copied();
        let score = match known {
            Some(score) => score,
            None => {
                let outcome = self.checker.check(test, InputSource::Bytes(&output));
                if outcome.verdict == Verdict::JudgeError {
                    return RunOutcome::CheckerFailed(outcome.message);
                }
                let is_accepted = outcome.verdict == Verdict::Accepted;
                let score = is_accepted.then(|| outcome.score.unwrap_or(1.0));
                lock(&baseline.checked).insert(hash, score);
                score
            }
        };
        score.map_or(RunOutcome::Failed, |score| RunOutcome::Accepted {
            score,
            cpu,
            new_output: known.is_none().then_some(output),
        })
    }

    /// Runs a solution unchanged. There is no baseline if it is accepted but fails here.
    pub fn baseline(&mut self, solution: usize, test: &Test) -> Option<Baseline> {
        let solution = &self.programs.solutions[solution];
        let variant = solution.baseline;
        let mut baseline = Baseline::new(test.clone(), self.limits(variant).time.0);
        if !solution.is_accepted {
            return Some(baseline);
        }
        let RunOutcome::Accepted { score, cpu, .. } = self.run(variant, &baseline) else {
            return None;
        };
        let startup = self.startup.entry(variant.build).or_insert(cpu);
        *startup = cpu.min(*startup);
        let hang = MIN_TIMEOUT + *startup * 3 + (cpu - *startup) * HANG_FACTOR;
        baseline.timeout = hang.min(self.time_limit(variant).max(cpu * 2));
        baseline.score = score;
        Some(baseline)
    }
}
