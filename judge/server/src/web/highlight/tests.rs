use std::time::{Duration, Instant};

use super::*;

/// Endless seeded texts, each `length` of the `pieces`, which are separated by `|`.
fn jumbles(pieces: &str, length: usize) -> impl Iterator<Item = String> {
    let (pieces, mut state) = (Vec::from_iter(pieces.split('|')), 1_u64);
    let mut piece = move || {
        state = state
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1);
        pieces[(state >> 33) as usize % pieces.len()]
    };
    std::iter::repeat_with(move || (0..length).map(|_| piece()).collect())
}

fn decode(text: &str) -> String {
    let references = [
        ("&lt;", "<"),
        ("&gt;", ">"),
        ("&quot;", "\""),
        ("&#13;", "\r"),
        ("&amp;", "&"),
    ];
    references
        .iter()
        .fold(text.to_owned(), |text, (written, meant)| {
            text.replace(written, meant)
        })
}

fn languages() -> Vec<String> {
    let table = include_str!("../../../../engine/src/language/languages.toml");
    table
        .parse::<toml::Table>()
        .unwrap()
        .keys()
        .cloned()
        .collect()
}

/// Each highlighted token, as `class:text`.
fn marked(source: &str, language: &str) -> String {
    let html = highlight(source, language);
    let spans = html.split("<span class=\"source-").skip(1);
    let spans = spans.map(|span| decode(span.split('<').next().unwrap()).replacen("\">", ":", 1));
    spans.collect::<Vec<_>>().join(" | ")
}

#[test]
fn every_built_in_language_is_known() {
    for language in languages() {
        assert!(lexer::tokens("", &language).is_some(), "{language}");
    }
}

#[test]
fn lines_hold_their_newline_and_split_tokens() {
    assert_eq!(
        highlight("/*a\n\nb*/<", "c"),
        "<span class=\"line\"><span class=\"source-comment\">/*a</span>\n</span>\
         <span class=\"line\">\n</span>\
         <span class=\"line\"><span class=\"source-comment\">b*/</span>&lt;</span>"
    );
    assert_eq!(
        highlight("if\r\n", "other"),
        "<span class=\"line\">if&#13;\n</span>"
    );
    assert_eq!(highlight("", "c"), "");
}

#[test]
fn tokens_follow_each_language() {
    for (language, source, expected) in [
        (
            "c",
            "#include <a.h>\nint f(){return 1e-9<'\\'';}",
            "meta:#include | string:<a.h> | type:int | call:f | keyword:return | constant:1e-9 | string:'\\''",
        ),
        (
            "cpp",
            "1'000 R\"x()\")x\" // y",
            "constant:1'000 | string:R\"x()\")x\" | comment:// y",
        ),
        (
            "rust",
            "&'a 'b' r#\"\"\"# /*/**/*/ 0..9 v![]",
            "meta:'a | string:'b' | string:r#\"\"\"# | comment:/*/**/*/ | constant:0 | constant:9 | meta:v!",
        ),
        ("java", "@Override null", "meta:@Override | constant:null"),
        (
            "kotlin",
            "val \"\"\"\\\"\"\" x",
            "keyword:val | string:\"\"\"\\\"\"\"",
        ),
        (
            "pypy3",
            "'''a'b''' // 2 # c",
            "string:'''a'b''' | constant:2 | comment:# c",
        ),
        (
            "javascript",
            "a / b; s = /'/; `c`",
            "string:/'/ | string:`c`",
        ),
        ("go", "`\\` nil", "string:`\\` | constant:nil"),
        (
            "pascal",
            "BEGIN {a} '\\' End",
            "keyword:BEGIN | comment:{a} | string:'\\' | keyword:End",
        ),
        ("csharp", "@\"\\\" var", "string:@\"\\\" | keyword:var"),
        ("ruby", "def x # y", "keyword:def | comment:# y"),
        (
            "haskell",
            "f' '\"' {- {- -} -} of",
            "string:'\"' | comment:{- {- -} -} | keyword:of",
        ),
        ("ocaml", "'a list // (* b *)", "type:list | comment:(* b *)"),
        (
            "lua",
            "--[[ a ]] end -- b",
            "comment:--[[ a ]] | keyword:end | comment:-- b",
        ),
        ("php", "ECHO $a; # b", "keyword:ECHO | comment:# b"),
        ("bash", "if ${#a} $# # b", "keyword:if | comment:# b"),
        ("c", "\"open\nint", "string:\"open | type:int"),
    ] {
        assert_eq!(marked(source, language), expected, "{language}");
    }
}

#[test]
fn the_text_is_always_the_source() {
    let pieces = "\"|'|\\|\n|\r| |/|*|#|r|R|b|(|)|{|`|@|1|e|-|.|é|𝔸|<|&lt;|include|=begin|[|$";
    for language in languages() {
        for source in jumbles(pieces, 20).take(300) {
            let html = highlight(&source, &language);
            let after_tags = html.split('<').filter_map(|piece| piece.split_once('>'));
            let text = after_tags.map(|(_, text)| decode(text));
            assert_eq!(text.collect::<String>(), source, "{language}");
        }
    }
}

#[test]
fn repetition_takes_linear_time() {
    for language in ["cpp", "rust", "javascript"] {
        for piece in ["/*", "R\"", "r#", "#", "'a", "=/", "\\", "1."] {
            let start = Instant::now();
            highlight(&piece.repeat(100_000), language);
            assert!(
                start.elapsed() < Duration::from_secs(10),
                "{language} {piece}"
            );
        }
    }
}
