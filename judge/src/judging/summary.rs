//! The table that ends the judging of several submissions.

use engine::{Judgement, Verdict};

use crate::commands::results::{mebibytes, millis, out_of};
use crate::terminal::{BAD, BOLD, column_width, pad, paint, plain, say, sayln, verdict_cell};

/// Prints a row for each submission. One that could not be read has no judgement.
pub fn say_summary(rows: &[(String, Option<Judgement>)]) {
    let width = column_width(rows.iter().map(|(name, _)| name.as_str()));
    sayln!("\n{}", paint(BOLD, "Summary"));
    for (name, judgement) in rows {
        let name = pad(name, width);
        let Some(judgement) = judgement else {
            sayln!("  {} {name}  not judged", paint(BAD, "-  "));
            continue;
        };
        let passed = judgement
            .tests
            .iter()
            .filter(|test| test.verdict == Verdict::Accepted);
        let time = judgement.max_cpu_time().map(millis).unwrap_or_default();
        let memory = judgement
            .max_memory_kib()
            .map(mebibytes)
            .unwrap_or_default();
        let code = verdict_cell(judgement.verdict);
        let mut line = format!(
            "  {code} {name} {:>5} passed {time:>11} {memory:>11}",
            passed.count()
        );
        if let Some(score) = judgement.score {
            line += &format!("  {} points", out_of(score, judgement.max_score));
        }
        if let Some(test) = judgement.deciding_test() {
            line += &format!("  on {}", plain(&test.name));
        }
        say(line.trim_end());
    }
}
