//! Disguised copies of our own solutions, in five languages.

use lexer::Class;

use crate::common::Folder;
use crate::{pairs, solution};

struct Case {
    original: &'static str,
    /// An independent solution in the same language.
    other: &'static str,
    language: &'static str,
    /// Dead code, each piece with the text that it goes before.
    dead_code: &'static [(&'static str, &'static str)],
    /// Neighbouring pieces to swap, by the start of the first, that of the second, and what follows.
    swaps: &'static [[&'static str; 3]],
}

const CASES: [Case; 5] = [
    Case {
        original: "tesla/uses_every_move.c",
        other: "leak/bits.c",
        language: "c",
        dead_code: &[
            (
                "enum {",
                "#include <math.h>\n#define SQ(x) \\\n  ((x) * (x))\nlong sieve[99], seen;\n",
            ),
            (
                "static void turn",
                "int gcd(int a, int b) { return b ? gcd(b, a % b) : SQ(a); }\n",
            ),
            (
                "int main",
                "int lcm(int a, int b) { return a / gcd(a, b) * b; }\n",
            ),
            (
                "while (cars[hole]",
                "int junk = 17, more; junk += hole * 3; junk++;\n",
            ),
            ("puts(", "if (0) { printf(\"%d\", lcm(2, 3)); }\n"),
        ],
        swaps: &[
            [
                "static int read_lot",
                "static void record",
                "static void park_facing",
            ],
            ["cars[position] = 0;", "waiting--;", "\n    }\n}\n\n"],
        ],
    },
    Case {
        original: "tesla/anticlockwise.cpp",
        other: "bone/textbook.cpp",
        language: "cpp",
        dead_code: &[
            (
                "int main",
                "template <class T> bool relax(T &a, const T &b) { return b < a && (a = b, 1); }\n",
            ),
            (
                "int main",
                "template <typename T, int N> struct Tree { T sum[N]; void add(int i) { sum[i]++; } };\n",
            ),
            (
                "int main",
                "using ll = long long;\n#define all(v) v.begin(), v.end()\nconst ll MOD = 998244353;\n",
            ),
            (
                "while (waiting",
                "std::map<int, int> seen; auto twice = [](int x) { return 2 * x; };\n",
            ),
        ],
        swaps: &[
            [
                "std::vector<Place> ring;",
                "std::vector<std::pair<int, Place>> moves;",
                "const auto drive",
            ],
            ["drive(place, spot);", "waiting--;", "\n            }"],
        ],
    },
    Case {
        original: "tesla/Convoy.java",
        other: "bone/Textbook.java",
        language: "java",
        dead_code: &[
            (
                "public final class",
                "import java.io.*;\nclass Pair { int x; Pair(int a) { x = a; } }\n",
            ),
            (
                "private void push",
                "static <T> void swap(T[] a, int i) { T t = a[i]; a[i] = a[0]; a[0] = t; }\n",
            ),
            (
                "private void push",
                "static final long[] TABLE = {1, 2, 6, 24};\n",
            ),
            (
                "cars[next] = cars",
                "long steps = position * 2L; steps++;\n",
            ),
        ],
        swaps: &[
            [
                "private void logMove",
                "private String solve",
                "public static void main",
            ],
            ["cars = new int", "spots = new int", "for (int row"],
        ],
    },
    Case {
        original: "tesla/one_line.py",
        other: "bone/flood.py",
        language: "python3",
        dead_code: &[
            (
                "def main",
                "def gcd(a, b):\n    while b:\n        a, b = b, a % b\n    return a\n",
            ),
            (
                "def main",
                "class Heap:\n    def __init__(self):\n        self.items = []\nLIMIT = 10 ** 9\n",
            ),
            (
                "hole = cars",
                "junk = len(cars) * 2\n        if False:\n            print(junk)\n        ",
            ),
        ],
        swaps: &[
            ["def solve", "def main", "if __name__"],
            ["cars = lot[1]", "spots = lot[0]", "moves: list"],
        ],
    },
    Case {
        original: "tesla/rotate.rs",
        other: "tesla/sliding_puzzle.rs",
        language: "rust",
        dead_code: &[
            (
                "fn main",
                "macro_rules! debug { ($x:expr) => { eprintln!(\"{:?}\", $x) }; }\n",
            ),
            (
                "fn main",
                "#[derive(Clone)]\nstruct Dsu(Vec<u32>);\nimpl Dsu { fn size(&self) -> usize { self.0.len() } }\n",
            ),
            (
                "fn main",
                "pub fn larger<T: Ord>(a: T, b: T) -> T { if a > b { a } else { b } }\n",
            ),
            ("let to =", "let mut junk = from * 2; junk += 1;\n"),
        ],
        swaps: &[
            ["fn ring_of", "fn turn", "fn main"],
            ["let upper", "let lower", "upper.chain"],
        ],
    },
];

/// Renames everything but `main`, replaces the comments and changes the layout.
fn rewrite(source: &str, language: &str) -> String {
    let is_python = language == "python3";
    let piece = |lexer::Token { text, class }| match (class, text) {
        (Some(Class::Comment), _) => String::new(),
        (None | Some(Class::Call), "main" | "std" | "System") => text.to_owned(),
        (None | Some(Class::Call), _) if text.starts_with(char::is_alphabetic) => {
            format!("my_{text}")
        }
        (Some(Class::String), _) => text.replace('{', "{my_"),
        (None, ",") if !is_python => " /* next */ , ".to_owned(),
        (None, _) if text.contains('\n') => text.replace("    ", "\t"),
        (None, " ") => "  ".to_owned(),
        _ => text.to_owned(),
    };
    let text: String = lexer::tokens(source, language)
        .unwrap()
        .map(piece)
        .collect();
    if is_python {
        text.replace(",  ", ",  \\\n ")
    } else {
        text.replace("  {\n", "\n{\n")
    }
}

fn with_dead_code(case: &Case, source: &str) -> String {
    case.dead_code
        .iter()
        .fold(source.to_owned(), |source, (place, code)| {
            let (before, after) = source.split_at(source.find(place).expect(place));
            format!("{before}{code}{after}")
        })
}

fn reordered(case: &Case, source: &str) -> String {
    case.swaps.iter().fold(source.to_owned(), |source, marks| {
        let mut position = 0;
        let [first, second, end] = marks.map(|mark| {
            position += source[position..].find(mark).expect(mark);
            position
        });
        [0..first, second..end, first..second, end..source.len()]
            .map(|piece| &source[piece])
            .concat()
    })
}

#[test]
fn disguises_do_not_hide_a_copy_even_between_two_files() {
    for case in &CASES {
        let source = solution(case.original);
        let extension = case.original.split('.').next_back().unwrap();
        let score = |copy: &str| {
            let folder = Folder::new();
            folder
                .write(&format!("p/a.{extension}"), &source)
                .write(&format!("p/b.{extension}"), copy);
            pairs(&folder, "p --all")[0].1
        };
        let language = case.language;
        assert_eq!(score(&rewrite(&source, language)), 1.0, "{language}");
        assert_eq!(score(&with_dead_code(case, &source)), 1.0, "{language}");
        let everything = score(&rewrite(
            &with_dead_code(case, &reordered(case, &source)),
            language,
        ));
        assert!((0.8..1.0).contains(&everything), "{language}: {everything}");
        let independent = score(&solution(case.other));
        assert!(independent < 0.2, "{language}: {independent}");
    }
}

#[test]
fn a_copy_with_its_statements_reversed_is_the_only_pair_of_a_small_class() {
    let folder = Folder::new();
    for name in [
        "tesla/rotate.rs",
        "tesla/sliding_puzzle.rs",
        "bone/bitboard.rs",
        "bone/frontier.rs",
    ] {
        folder.write(
            &name.replace("tesla", "p").replace("bone", "p"),
            solution(name),
        );
    }
    let source = solution("tesla/uses_every_move.c");
    let lines = Vec::from_iter(source.lines());
    let is_simple = |line: &str| line.ends_with(';') && !line.contains(['{', '}']);
    let runs = lines.chunk_by(|a, b| is_simple(a) && is_simple(b));
    let reversed = Vec::from_iter(runs.flat_map(|run| run.iter().rev().copied()));
    folder
        .write("p/a.c", &source)
        .write("p/b.c", rewrite(&reversed.join("\n"), "c"));
    let found = pairs(&folder, "p");
    assert!(
        found.len() == 1 && found[0].0 == "p/a.c p/b.c" && found[0].1 > 0.7,
        "{found:?}"
    );
}
