//! `judge similar` beside copydetect, and as the number of sources grows.

use std::time::Duration;

use checker::Random;

use crate::common::{CommandOutput, Folder};
use crate::measure::Target::{AtLeast, AtMost};
use crate::measure::{Table, interleaved_medians, peak_mib, time};

/// copydetect is stopped after this long, which makes the ratio a lower bound.
const PEER_TIME_LIMIT: Duration = Duration::from_secs(150);
/// One source in so many is a renamed copy of the one before it.
const COPY_EVERY: u64 = 50;

const TEMPLATE: &str = "#include <bits/stdc++.h>
using namespace std;
long long power(long long b, long long e, long long m) {
    long long r = 1;
    for (; e > 0; e /= 2, b = b * b % m) if (e % 2) r = r * b % m;
    return r;
}
";

/// A random program of about 50 lines, whose variables start with `prefix`.
fn source(seed: u64, prefix: &str) -> String {
    const STATEMENTS: [&str; 8] = [
        "V = E;",
        "a[V] = E;",
        "if (E < E) V += E;",
        "for (int i = 0; i < V; i++) a[i] = max(a[i], E);",
        "while (V > E) V--;",
        "cin >> V >> a[V];",
        "V = power(E, V, 1000000007);",
        "cout << E << endl;",
    ];
    const EXPRESSIONS: [&str; 8] = [
        "V",
        "N",
        "a[V]",
        "V + N",
        "V * V",
        "a[V - N]",
        "min(V, a[V])",
        "(V + V) % N",
    ];
    let mut random = Random::new(seed);
    let mut pick = |count: usize| random.range(0..count);
    let mut text = format!("{TEMPLATE}int a[100];\nint main() {{\n");
    for variable in 0..8 {
        text += &format!("    int {prefix}{variable} = 0;\n");
    }
    for _ in 0..35 {
        let mut pending = Vec::from_iter(STATEMENTS[pick(8)].chars().rev());
        text += "    ";
        while let Some(character) = pending.pop() {
            match character {
                'E' => pending.extend(EXPRESSIONS[pick(8)].chars().rev()),
                'V' => text += &format!("{prefix}{}", pick(8)),
                'N' => text += &pick(10).to_string(),
                other => text.push(other),
            }
        }
        text.push('\n');
    }
    text + "}\n"
}

fn write_sources(folder: &Folder, count: u64) {
    for number in 0..count {
        let text = match number % COPY_EVERY {
            1 => source(number - 1, "copy"),
            _ => source(number, "v"),
        };
        folder.write(&format!("{count}/{number}.cpp"), text);
    }
}

pub fn run(table: &mut Table) {
    let folder = Folder::new();
    write_sources(&folder, 1000);
    write_sources(&folder, 10_000);
    let similar = |count: u64| folder.command(&format!("similar {count} --json"));
    let pairs = CommandOutput::run(&mut similar(10_000), b"")
        .expect(0, &[])
        .lines();
    let found = pairs.iter().filter(|pair| pair["score"] == 1.0).count() as f64;
    let planted = (10_000 / COPY_EVERY) as f64;
    table.row(
        "renamed copies found among 10,000 sources",
        found,
        "",
        AtLeast(planted),
        "",
    );
    let times = interleaved_medians(
        3,
        || time(&mut similar(10_000)),
        || time(&mut similar(1000)),
    );
    table.ratio("10,000 sources / 1,000", times, AtMost(15.0));
    table.row(
        "  peak memory",
        peak_mib(&mut similar(10_000)),
        "MiB",
        AtMost(1024.0),
        "",
    );

    let mut copydetect = folder.program("timeout");
    copydetect.arg(PEER_TIME_LIMIT.as_secs().to_string());
    // No pair reaches this threshold, so that none of the time goes into a report.
    copydetect.args(
        "copydetect --test-dirs 1000 --extensions cpp --display-thresh 1 --disable-autoopen"
            .split(' '),
    );
    let start = std::time::Instant::now();
    let output = CommandOutput::run(&mut copydetect, b"");
    let was_stopped = start.elapsed() >= PEER_TIME_LIMIT;
    assert!(output.status == 0 || was_stopped, "{output:?}");
    let what = if was_stopped {
        "copydetect (stopped unfinished) / similar, 1,000 sources"
    } else {
        "copydetect / similar, 1,000 sources"
    };
    table.ratio(
        what,
        [start.elapsed().as_secs_f64(), times[1]],
        AtLeast(5.0),
    );
}
