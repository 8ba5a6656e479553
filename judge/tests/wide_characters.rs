//! The tables that commands print stay aligned when names have wide characters.

mod common;

use common::{Folder, SUM_C};
use unicode_width::UnicodeWidthStr;

/// Asserts that `marker` is in several lines of `text`, and in the same screen column in each.
#[track_caller]
fn assert_aligned(text: &str, marker: &str) {
    let column = |line: &str| Some(line.split_once(marker)?.0.width());
    let columns = Vec::from_iter(text.lines().filter_map(column));
    assert!(columns.len() > 1, "no {marker:?} in:\n{text}");
    assert!(columns.iter().all(|&it| it == columns[0]), "\n{text}");
}

#[test]
fn columns_line_up_on_the_screen() {
    let folder = Folder::new();
    for (problem, title) in [("sum", "两数之和"), ("加法题", "Sum")] {
        let write = |name: &str, text: &str| {
            folder.write(&format!("p/{problem}/{name}"), text);
        };
        write(
            "problem.toml",
            &format!("format = 1\ntitle = \"{title}\"\n"),
        );
        write(
            "statement.html",
            "<table><tr><th>子任务<th>x<tr><td>a<td>x</table>",
        );
        for test in ["plain", "大数据"] {
            write(&format!("tests/secret/{test}.in"), "1 2\n");
            write(&format!("tests/secret/{test}.ans"), "3\n");
        }
        write("submissions/accepted/plain.c", SUM_C);
        write("submissions/accepted/标准解法.c", SUM_C);
    }
    folder
        .write("hw/li/sum.c", SUM_C)
        .write("hw/王芳/sum.c", SUM_C);
    let output = |arguments: &str| folder.judge(&format!("{arguments} --problems p")).stdout;
    let only = |text: String, start: &str| {
        Vec::from_iter(text.lines().filter(|line| line.starts_with(start))).join("\n")
    };
    assert_aligned(&output("list"), "MiB");
    assert_aligned(&output("show sum"), "| x");
    assert_aligned(&output("grade hw"), "AC");
    assert_aligned(&only(output("run sum"), "  AC"), " ms");
    assert_aligned(
        &only(output("run sum hw/li/sum.c hw/王芳/sum.c"), "  AC  hw"),
        "passed",
    );
    let verified = output("verify p/sum");
    assert_aligned(&only(verified.clone(), "  ok accepted"), " AC");
    assert_aligned(&only(verified, "     accepted"), "MiB");
}
