//! Any text is a program, and every language finds a renamed copy.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::{Corpus, Program, Selection, SourceFile, marked_lines};

const LANGUAGES: &str = "c cpp rust java kotlin python3 javascript go pascal csharp ruby haskell ocaml d \
    php lua perl scala fortran nim lisp typescript bash";
const PIECES: &str = "a|b|main|int|if|for|else|def|fn|class|impl|template|#define|new|(|)|{|}|[|]|<|>|,|;|:|=|.|\
    \\|\n|\n  | | | |\"{a}\"|'|0|和|//|/*";

fn corpus(texts: [&str; 2], language: &str) -> Corpus {
    let programs = texts.map(|text| Program::new(&[SourceFile { text, language }]));
    Corpus::new(vec![programs.into()], &[])
}

#[test]
fn every_language_finds_a_renamed_copy() {
    let text = "show(alpha + 1, beta[alpha])\nshow(beta * 2 - alpha)\n";
    let copy = text
        .replace("alpha", "x")
        .replace("beta", "y")
        .replace(' ', "  ");
    for language in LANGUAGES.split(' ') {
        let score = |other| corpus([text, other], language).pairs(Selection::All)[0].score;
        assert_eq!(score(&copy), 1.0, "{language}");
        assert!(score("show(3 / gamma)\n") < 0.1, "{language}");
    }
}

#[test]
fn deep_and_repetitive_sources_need_no_deep_stack() {
    for piece in ["{", "f(", "a<", "int a,", "f(1);"] {
        let text = piece.repeat(20_000);
        let corpus = corpus([&text, &text], "cpp");
        let [a, b] = corpus.marks(&corpus.pairs(Selection::All)[0]);
        assert_eq!(a, b);
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    })]

    #[test]
    fn any_text_is_scored_and_shown_whole(
        pieces in vec(select(Vec::from_iter(PIECES.split('|'))), 0..60),
        language in select(vec!["cpp", "rust", "python3", "go"]),
    ) {
        let text = pieces.concat();
        let corpus = corpus([&text, &text], language);
        let pair = corpus.pairs(Selection::All)[0];
        prop_assert_eq!(pair.score, f64::from(corpus.has_own_code(0)));
        let lines = marked_lines(&text, 0, &corpus.marks(&pair)[0]);
        let lines = Vec::from_iter(lines.iter().map(|line| String::from_iter(line.iter().map(|it| it.text))));
        let shown = lines.join("\n");
        prop_assert_eq!(shown.trim_end(), text.trim_end());
    }
}
