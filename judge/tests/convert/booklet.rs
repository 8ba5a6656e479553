//! `judge statement`.

use crate::common::Folder;

#[track_caller]
fn assert_in_order(html: &str, parts: &[&str]) {
    let mut rest = html.split_once("<body>").unwrap().1;
    for part in parts {
        let found = rest.split_once(part);
        rest = found.unwrap_or_else(|| panic!("no {part} in {rest}")).1;
    }
}

#[test]
fn several_problems_get_letters_and_contents() {
    let folder = Folder::new();
    folder
        .judge("statement bone shelves leak --title Final --output all.html")
        .expect(0, &["3 problems"]);
    let parts = [
        "Final</h1>",
        "href=\"#A\"",
        "href=\"#C\"",
        "Problem A: <bdi>Tempter of the Bone",
        "In Java:",
        "Sample output 1",
        "Problem B: <bdi>Shelves",
        "Points:</dt> <dd>100<",
        "Problem C: <bdi>The Leak",
        "the interactor's input",
    ];
    assert_in_order(&folder.read("all.html"), &parts);
}

#[test]
fn the_file_needs_no_other_and_runs_nothing() {
    let folder = Folder::with_sum("title = '<script>1</script>'");
    folder
        .write(
            "sum/statement.md",
            "$x^2$ ![](a%20b.svg) ![](attachments/c.JPG) ![](https://example.org/d.png) ![](0) \
             [tool](attachments/c.JPG) $\\nosuch$\n\n<script>2</script>\n\n\
             <details><summary>Hint</summary>Add.</details>",
        )
        .write("sum/a b.svg", "<svg/>")
        .write("sum/attachments/c.JPG", "abc")
        .write("sum/tests/sample/1.in", "\u{feff}<script>3\r\n")
        .write("sum/tests/sample/2.in", "é".repeat(20_000))
        .write("sum/tests/sample/2.ans", "1\n");
    let report = folder.judge("statement ./sum --json -o s.html").json();
    let warnings = report["warnings"].as_array().unwrap();
    let causes = ["another site", "`0`", "nosuch", "does not hold", "too long"];
    assert_eq!(warnings.len(), causes.len(), "{report}");
    for (warning, cause) in warnings.iter().zip(causes) {
        assert!(warning.as_str().unwrap().contains(cause), "{warning}");
    }
    let html = folder.read("s.html");
    let parts = [
        "<msup>",
        "src=\"data:image/svg+xml;base64,PHN2Zy8+\"",
        "src=\"data:image/jpeg;base64,YWJj\"",
        "<details open>",
        "<span>&lt;script&gt;3\n</span>",
        "Only the start is shown",
    ];
    assert_in_order(&html, &parts);
    assert_eq!(html.matches("src=").count(), 2);
    for absent in ["<script", "<nav", "Problem A", "20 22"] {
        assert!(!html.contains(absent), "{absent}");
    }
}

#[test]
fn a_dialogue_is_shown_and_an_interactors_input_is_not() {
    let folder = Folder::new();
    folder
        .write("p/problem.yaml", "validation: custom interactive")
        .write("p/.timelimit", "1")
        .write("p/output_validators/v.c", "int main(void) {}")
        .write("p/data/sample/0.interaction", ">first\n")
        .write("p/data/sample/1.interaction", "<8\r\n>? 5\r\n>! 3\r\n");
    for file in ["1.in", "1.ans", "2.in", "2.ans"] {
        folder.write(&format!("p/data/sample/{file}"), "hidden\n");
    }
    folder
        .judge("statement ./p -o p.html")
        .expect(0, &["no statement", "sample/2 is left out"]);
    let html = folder.read("p.html");
    let written = "\"write\"><span>? 5\n</span><span>! 3\n</span>";
    assert_in_order(
        &html,
        &[
            "first",
            "interaction 2",
            "\"read\"><span>8\n</span>",
            written,
        ],
    );
    assert!(!html.contains("hidden"));
}

#[test]
fn only_a_long_formula_can_wrap() {
    let folder = Folder::with_sum("");
    let long = ["\\frac{a+b}{2}"; 20].join("+");
    folder.write("sum/statement.md", format!("$a+b=c$ and ${long}$"));
    folder.judge("statement ./sum -o s.html").expect(0, &[]);
    assert_eq!(folder.read("s.html").matches("<math").count(), 1 + 20);
}

#[test]
fn the_language_can_be_chosen() {
    let folder = Folder::with_sum("");
    folder
        .write("sum/statement.md", "Add them.")
        .write("sum/statement.sv.tex", "Addera dem.")
        .write("sum/statement.de.pdf", "%PDF-");
    for (language, shown, said) in [
        ("sv", "Addera dem.", "Wrote"),
        ("fr", "Add them.", "the languages are: de, en, sv"),
        ("de", "separate document", "is a PDF"),
    ] {
        let command = format!("statement ./sum --language {language} -o {language}.html");
        folder.judge(&command).expect(0, &[said]);
        assert_in_order(&folder.read(&format!("{language}.html")), &[shown]);
    }
}

#[test]
fn nothing_is_overwritten_by_accident_or_half_written() {
    let folder = Folder::with_sum("");
    folder
        .write("old.html", "mine")
        .write("sum/statement.html", "<p>Add.</p>");
    let before = folder.snapshot("");
    for (arguments, named) in [
        ("-o old.html", "--force"),
        ("./missing -o old.html --force", "missing"),
        ("-o sum/statement.html --force", "own statement"),
        ("-o new.pdf", ".html"),
        ("-o missing/new.html", "missing"),
    ] {
        let command = format!("statement ./sum {arguments}");
        folder.judge(&command).expect(2, &[named]);
        assert_eq!(folder.snapshot(""), before);
    }
    folder
        .judge("statement ./sum -o old.html --force")
        .expect(0, &[]);
    assert_in_order(&folder.read("old.html"), &["Add."]);
}
