use checker::Random;

use super::*;

/// What each mutant makes of its line.
fn mutated(source: &str, grammar: Grammar) -> Vec<String> {
    let mutants = find_mutants(source, grammar);
    mutants
        .iter()
        .map(|mutant| mutant.diff(source).to)
        .collect()
}

#[track_caller]
fn assert_has(source: &str, grammar: Grammar, wanted: &[&str], unwanted: &[&str]) {
    let all = mutated(source, grammar);
    for line in wanted {
        assert!(all.contains(&line.to_string()), "no `{line}` in {all:#?}");
    }
    for part in unwanted {
        assert!(
            !all.iter().any(|line| line.contains(part)),
            "`{part}` in {all:#?}"
        );
    }
}

const CPP: &str = "#include <bits/stdc++.h>
#define N 100005
using namespace std;
int a[N];
vector<pair<int, int>> edges;
int unused(int x) { return x + 7; }
int main() {
    int n, m;
    while (cin >> n >> m) {
        long long sum = 0;
        edges.clear();
        for (int i = 0; i < n; i++)
            if (a[i] > 0 && i < m) sum += max(a[i], m);
        cerr << n - m;
        for (Edge &e : edges) cout << sum % 3;
    }
}
";

#[test]
fn cpp_gets_each_kind_of_mistake() {
    let wanted = [
        "for (int i = 0; i <= n; i++)",
        "for (int i = 0; i < n - 1; i++)",
        "for (int i = 1; i < n; i++)",
        "for (int i = 0; i < m; i++)",
        "if (a[i] > 0 || i < m) sum += max(a[i], m);",
        "if (i < m) sum += max(a[i], m);",
        "if (a[i] > 0) sum += max(a[i], m);",
        "if (true) sum += max(a[i], m);",
        "if (a[i] > 0 && i < m) sum = max(a[i], m);",
        "if (a[i] > 0 && i < m) sum += min(a[i], m);",
        "for (Edge &e : edges) cout << sum;",
        "int sum = 0;",
        "static long long sum = 0;",
        "#define N 50002",
        "",
    ];
    assert_has(
        CPP,
        Grammar::Cpp,
        &wanted,
        &["unused", "cerr", "vector", "Edge |"],
    );
}

#[test]
fn rust_keeps_its_types_and_patterns() {
    let source = "fn main() {
    let v: Vec<i64> = read::<Vec<i64>>();
    for i in 1..n {
        if let Some(x) = v.iter().find(|x| **x < 3) { total += x; }
    }
    match k { 5 | 6 => go(), _ => {} }
}";
    let wanted = [
        "for i in 1..n + 1 {",
        "for i in 0..n {",
        "if let Some(x) = v.iter().find(|x| **x <= 3) { total += x; }",
        "if let Some(x) = v.iter().find(|x| **x < 3) { }",
        "let v: Vec<i32> = read::<Vec<i32>>();",
    ];
    assert_has(
        source,
        Grammar::Rust,
        &wanted,
        &["Vec<=", "5 &", "|x&", "= true"],
    );
}

#[test]
fn java_keeps_the_assignments_that_it_demands() {
    let source = "class Main {
    static int seen;
    public static void main(String[] args) {
        long best;
        best = in.nextLong();
        seen = 0;
    }
}";
    let mutants = find_mutants(source, Grammar::Java);
    let diffs = mutants.iter().map(|mutant| mutant.diff(source));
    let dropped = Vec::from_iter(
        diffs
            .filter(|diff| diff.to.is_empty())
            .map(|diff| diff.line),
    );
    assert_eq!(dropped, [6]);
    assert_has(
        source,
        Grammar::Java,
        &["int best; // and everywhere else"],
        &[],
    );
}

#[test]
fn python_forgets_to_reset() {
    let source = "for _ in range(t):
    total = 0
    if not 0 <= x < n: total += 1
    print(*row, file=sys.stderr)
";
    let wanted = [
        "for _ in range(t - 1):",
        "total = 0 # only the first time",
        "if 0 <= x < n: total += 1",
        "if not 0 <= x <= n: total += 1",
        "if not 0 <= x < n: pass",
    ];
    assert_has(source, Grammar::Python, &wanted, &["print"]);
}

#[test]
fn an_error_is_blamed_on_the_mutant_in_its_line() {
    let mutants = find_mutants(CPP, Grammar::Cpp);
    let schema = Schema::new(CPP, Grammar::Cpp, &mutants);
    let line = schema
        .text
        .lines()
        .position(|line| line.contains("(i <= n)"));
    let line = line.unwrap() + 1;
    for message in [
        format!("a.cpp:3:1: warning: no\na.cpp:{line}:9: error: bad"),
        format!("warning: no\n --> a.rs:3:1\nerror[E0308]: bad\n  --> a.rs:{line}:9"),
        format!("  File \"a.py\", line {line}\nSyntaxError"),
    ] {
        let blamed = schema.blame(&message).into_iter();
        let blamed = Vec::from_iter(blamed.map(|index| mutants[index].diff(CPP).to));
        assert_eq!(blamed, ["for (int i = 0; i <= n; i++)"]);
    }
}

#[test]
fn any_tokens_give_mutants_that_lie_in_their_sites() {
    let pieces = "if for while else let fn def in not ! abs rev range long ll static case x y 0 25 \
        é \"s\" < > << = += == && or % + * | || . .. :: : ; ; , ? -> => \n \n# \\ ( ) [ ] { } f(";
    let pieces = Vec::from_iter(pieces.split(' '));
    let mut random = Random::new(1);
    let mut total = 0;
    for _ in 0..1000 {
        let mut source = String::from("f(); f() { ");
        let mut closers = vec!["}"];
        for _ in 0..random.range(1..30) {
            match *random.pick(&pieces) {
                ")" | "]" | "}" => source += closers.pop().unwrap_or_default(),
                piece => {
                    let brackets = [("(", ")"), ("[", "]"), ("{", "}")].into_iter();
                    closers.extend(brackets.filter(|it| piece.ends_with(it.0)).map(|it| it.1));
                    source += piece;
                }
            }
            source.extend(random.chance(0.7).then_some(" "));
        }
        source.extend(closers.into_iter().rev());
        for grammar in [Grammar::Cpp, Grammar::Rust, Grammar::Java, Grammar::Python] {
            let mutants = find_mutants(&source, grammar);
            for mutant in &mutants {
                let edit = &mutant.edits[0].0;
                let holds =
                    |site: &Site| site.range.start <= edit.start && edit.end <= site.range.end;
                assert!(mutant.site.iter().all(holds), "{source}");
                mutant.diff(&source);
            }
            total += Schema::new(&source, grammar, &mutants).order.len();
        }
    }
    assert!(total > 1000, "{total}");
}
