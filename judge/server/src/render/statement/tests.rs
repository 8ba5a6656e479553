use std::time::{Duration, Instant};

use super::*;
use crate::render::elements::{BLOCKS, INLINE, MATH};
use crate::render::jumbles;
use crate::render::markup::{Token, tokens};

const REL: &str = r#" rel="noopener noreferrer nofollow""#;

fn file_url(path: &str) -> Option<String> {
    ["img/a b.png", "a.pdf", "tool.py"]
        .contains(&path)
        .then(|| format!("/files/{}", path.replace(' ', "%20")))
}

fn markdown(text: &str) -> String {
    statement_html(text, &file_url)
        .replace(REL, "")
        .replace('\n', "")
}

fn html(text: &str) -> String {
    html_statement_html(text, &file_url)
        .replace(REL, "")
        .replace('\n', "")
}

#[test]
fn only_a_leading_title_is_dropped() {
    assert_eq!(
        markdown("\u{feff}\n# T $x$\n\na\n\n# B"),
        "<p>a</p><h2>B</h2>"
    );
    assert_eq!(markdown("# T\n# B"), "<h2>B</h2>");
    assert_eq!(markdown("## Input"), "<h2>Input</h2>");
    assert_eq!(html("<html><title>T</title><h1>T</h1>a"), "a");
}

#[test]
fn tables_strikethrough_and_footnotes() {
    assert_eq!(
        markdown("|a|\n|-:|\n|~~b~~|"),
        r#"<table><thead><tr><th align="right">a</th></tr></thead><tbody><tr><td align="right"><del>b</del></td></tr></tbody></table>"#
    );
    assert_eq!(
        markdown("a[^1]\n\n[^1]: b"),
        r#"<p>a<sup>[1]</sup></p><div class="statement-footnote"><sup>[1]</sup><p>b</p></div>"#
    );
}

#[test]
fn formulas_become_mathml() {
    assert_eq!(
        markdown("$a_i<2$"),
        r#"<p><math display="inline"><msub><mi>a</mi><mi>i</mi></msub><mo>&lt;</mo><mn>2</mn></math></p>"#
    );
    for (tex, expected) in [
        (r"\color{red} x", r#"mathcolor="rgb(255 0 0)""#),
        (
            r"\begin{cases}1&a\\2&b\end{cases}",
            r#"class="math-cells-left math-cases""#,
        ),
        (r"{n \choose k}", r#"<mfrac linethickness="0"#),
        (r"{a \over b}", "<mfrac>"),
        (
            r"\text{a\_b if $x$}",
            "<mtext>a_b if&nbsp;</mtext><mrow><mi>x</mi>",
        ),
        (r"\left(a \rightarrow b\right)", "→"),
        (r"a \\ b", "<mtable>"),
        (r"a~b", "<mi>a</mi><mspace"),
        (r"\strut a", "<mspace"),
        (r"\big( a \! \mod b", r#"minsize="1.2em""#),
    ] {
        let html = markdown(&format!("$${tex}$$"));
        assert!(html.contains(expected), "{tex}: {html}");
        assert!(
            html.contains(r#"<math display="block">"#) && !html.contains(" style="),
            "{html}"
        );
    }
    assert!(markdown("<div>\n$x$\n</div>").contains("<mi>x</mi>"));
    assert_eq!(markdown(r"\$x\$ `$x$`"), "<p>$x$ <code>$x$</code></p>");
}

#[test]
fn a_formula_that_is_not_understood_is_shown_as_code() {
    for tex in [
        r"\odd x",
        r"\frac{1}",
        r"\def\a{\a\a}\a",
        r"\color{#aéaaa}x",
        r"\operatorname{<b>}",
    ] {
        let escaped = tex.replace('<', "&lt;").replace('>', "&gt;");
        assert_eq!(
            markdown(&format!("${tex}$")),
            format!(r#"<p><code class="statement-tex">{escaped}</code></p>"#)
        );
    }
}

#[test]
fn addresses_are_resolved_or_removed() {
    let missing = |text| format!(r#"<span class="statement-missing">{text}</span>"#);
    for (text, expected) in [
        (
            "![$x$](<img/a b.png>)",
            r#"<img src="/files/img/a%20b.png" alt="$x$">"#,
        ),
        (
            "![x](img/a%20b.png?v=1)",
            r#"<img src="/files/img/a%20b.png" alt="x">"#,
        ),
        ("![x](gone.png)", &missing("x")),
        ("![](gone.png)", &missing("gone.png")),
        ("![x](/logout)", &missing("x")),
        ("![x](data:image/svg+xml,a)", &missing("x")),
        (
            "![x](data:image/png;base64,AA)",
            r#"<img src="data:image/png;base64,AA" alt="x">"#,
        ),
        (
            "![x](//example.org/a.png)",
            r#"<a href="https://example.org/a.png">x</a>"#,
        ),
        ("![](a.pdf)", r#"<a href="/files/a.pdf">a.pdf</a>"#),
        ("[x](tool.py)", r#"<a href="/files/tool.py">x</a>"#),
        ("[x](gone) [y](javascript:a) [z](data:image/png,a)", "x y z"),
    ] {
        assert_eq!(markdown(text), format!("<p>{expected}</p>"));
    }
    assert_eq!(
        statement_html("[x](https://example.org/?a&b)", &file_url),
        format!("<p><a href=\"https://example.org/?a&amp;b\"{REL}>x</a></p>\n")
    );
}

#[test]
fn nothing_active_survives() {
    for (text, expected) in [
        ("<SCRIPT>a<b>c</script>x<style>p{}</style>", "x"),
        ("<p id=a class=line style='top:0' onclick=a>x", "<p>x</p>"),
        (
            "<form action=a><input name=b><button>c</button>x</form>",
            "x",
        ),
        (
            "<svg onload=a><a href=b>c</a></svg><iframe src=a></iframe>x",
            "x",
        ),
        (
            "<a href=' java&#9;script:a'>x</a><base href=a><meta http-equiv=refresh>",
            "x",
        ),
        ("<math href=javascript:a><mi>x", "<math><mi>x</mi></math>"),
        ("<div></div></div></main>x<!-- y", "<div></div>x"),
        (
            "<img src='img/a b.png' srcset=//a onerror=a>",
            r#"<img src="/files/img/a%20b.png">"#,
        ),
    ] {
        assert_eq!(html(text), expected);
        assert_eq!(markdown(&format!("<hr>{text}")), format!("<hr>{expected}"));
    }
}

#[test]
fn html_has_formulas_in_its_text() {
    let formula = r#"<math display="inline"><mi>a</mi><mo>&lt;</mo><mi>b</mi></math>"#;
    for text in [
        "$a&lt;b$",
        "$ a < b $",
        "$$$a&#60;b$$$",
        r"\(a&nbsp;&lt; b\)",
    ] {
        assert_eq!(html(text), formula);
    }
    for text in ["$$a$$", "$$$$$$a$$$$$$", r"\[a\]"] {
        assert!(
            html(text).contains(r#"<math display="block"><mi>a</mi>"#),
            "{text}"
        );
    }
    for text in ["$5 or $6", "5$ or 6$", "<pre>$a$</pre>", r"\( a"] {
        assert_eq!(html(text), text);
    }
    assert_eq!(html("$x$ $$$a&lt;b$$$"), format!("$x$ {formula}"));
}

#[test]
fn polygon_keeps_its_structure_without_what_the_page_shows() {
    let text = r#"<DIV class="problem-statement"><DIV class="header"><DIV class="title">T</DIV>1 s</DIV>
<DIV class="section-title">Input</DIV><P>a<P><SPAN class="tex-font-style-tt">b</SPAN>
<DIV class="sample-tests"><DIV><PRE>1</PRE></DIV></DIV><UL><LI>c<LI>d</UL></DIV>"#;
    assert_eq!(
        html(text),
        "<div><h2>Input</h2><p>a</p><p><code>b</code></p><ul><li>c</li><li>d</li></ul></div>"
    );
    assert_eq!(html(&"<p>a".repeat(500)), "<p>a</p>".repeat(500));
}

#[test]
fn hostile_input_takes_bounded_time_stack_and_room() {
    let pieces = [
        "> ",
        "- ",
        "[",
        "![",
        "*a ",
        "[a](",
        "[^a]",
        "$",
        "$a$ ",
        "${",
        "\\(",
        "`a``",
        "&",
        "<div>",
        "<b><p>",
        "<table><td>",
        "<a ",
        "<!--",
        "</p>",
        "<math><mi>",
        "|a\n|-\n",
    ];
    let mut inputs: Vec<_> = pieces.iter().map(|piece| piece.repeat(30_000)).collect();
    for piece in [
        "{", "\\hat", "\\sqrt", "\\frac1", "\\not", "\\left(", "%\n", "\\relax", "\\text{", "x^{",
    ] {
        inputs.push(format!("$${}x$$", piece.repeat(4000 / piece.len())));
    }
    let (rules, rows) = ("|".repeat(2000), "\\\\".repeat(1000));
    inputs.push(format!(
        "$$\\begin{{array}}{{{rules}c}}{rows}\\end{{array}}$$"
    ));
    let link = format!("<a href=http://example.org/{}>", "a".repeat(50_000));
    inputs.push(format!("<p>{link}{}", "<div>x</div>".repeat(5000)));
    inputs.push(format!("<table>{link}{}", "<tr>x".repeat(5000)));
    inputs.push(format!("<math><mi>{link}{}", "</mi>x<mi>".repeat(5000)));
    for input in inputs {
        for render in [statement_html, html_statement_html] {
            let (start, name) = (Instant::now(), &input[..20]);
            let output = render(&input, &file_url);
            assert!(output.len() < 50 * input.len(), "{name}: {}", output.len());
            assert!(start.elapsed() < Duration::from_secs(20), "{name}");
        }
    }
}

#[test]
fn any_jumble_gives_only_known_elements() {
    let markup = "\n|\n\n| |\t|> |- |1. |# |*|~~|`|[|]|![|(|)|[^a]|: |$|$$|\\|&|#|;|é|\0|\r|<|>|\"|=|\
        <p|<a href=|<img src=| style=a|<table>|<td>|<math>|<mi>|</mi>|<svg>|<script>|</p>|<!--";
    let tex = "{|}|^|_|&|'|é|1|.|x| |%|#|[|]|\\\\|\\frac|\\sqrt|\\left|\\right|(|\\text|\\color|\\not|\\big|\
        \\kern|em|\\char|\\hline|\\operatorname|\\over|\\begin{array}|\\end{array}|\\begin{cases}|\\end{cases}";
    let formulas = jumbles(tex, 6).map(|tex| format!("$${tex}$$"));
    for text in jumbles(markup, 25).take(500).chain(formulas.take(500)) {
        for render in [statement_html, html_statement_html] {
            let output = render(&text, &file_url);
            for (token, _) in tokens(&output) {
                let Token::Open(tag) = token else { continue };
                let is_known = [BLOCKS, INLINE, MATH].concat().contains(&tag.name.as_str());
                assert!(is_known && tag.get("style").is_none(), "{text:?}: {output}");
            }
            assert!(!output.contains("<script"), "{text:?}: {output}");
        }
    }
}
