//! `judge grade` gives each student a row, whatever they handed in.

mod common;

use std::os::unix::fs::symlink;

use common::running::Running;
use common::zipped::zip_of;
use common::{CommandOutput, Folder, SUM_C};
use serde_json::json;

const WRONG_C: &str = "int main(void) {}";

/// A folder with the problems `sum` and `加法`, both of which [`SUM_C`] solves.
fn course() -> Folder {
    let folder = Folder::new();
    for problem in ["sum", "加法"] {
        folder.write(&format!("p/{problem}/problem.toml"), "format = 1\n");
        folder.write(&format!("p/{problem}/tests/secret/1.in"), "1 2\n");
        folder.write(&format!("p/{problem}/tests/secret/1.ans"), "3\n");
    }
    folder
}

fn grade(folder: &Folder, arguments: &str) -> CommandOutput {
    folder.judge(&format!("grade --problems p {arguments}"))
}

/// Each student as `NAME TOTAL RESULT...`.
fn rows(run: &CommandOutput) -> Vec<String> {
    let row = |line: serde_json::Value| {
        let mut text = format!("{} {}", line["student"].as_str().unwrap(), line["total"]);
        for grade in line["problems"].as_array().unwrap() {
            let result = grade["verdict"].as_str().or(grade["status"].as_str());
            text += &format!(" {}", result.unwrap());
        }
        text
    };
    run.lines().into_iter().map(row).collect()
}

#[test]
fn both_layouts_give_the_same_grades_from_a_folder_or_a_zip() {
    let folder = course();
    for (by_student, by_problem, source) in [
        ("li/SUM.c", "Sum/li.c", SUM_C),
        ("li/sum.exe", "Sum/li.exe", "MZ"),
        ("li/加法/main.c", "加法/LI/main.c", SUM_C),
        ("王芳/hw1/sum.c", "Sum/王芳.c", WRONG_C),
        ("__MACOSX/li/._sum.c", "Sum/.DS_Store", "\0"),
    ] {
        folder.write(&format!("a/week 1/{by_student}"), source);
        folder.write(&format!("b/week 1/{by_problem}"), source);
    }
    folder.zip("a").zip("b");
    for path in ["a", "b", "a.zip", "b.zip"] {
        let run = grade(&folder, &format!("{path} --json"));
        let expected = ["li 200.0 AC AC", "王芳 0.0 WA missing"];
        assert_eq!(rows(run.expect(0, &[])), expected, "{path}");
    }
}

#[test]
fn a_scored_problem_is_worth_its_points() {
    let folder = course();
    let groups = "format = 1\n[[group]]\nname = \"secret/a\"\npoints = 3\n[[group]]\nname = \"secret/b\"\npoints = 7\n";
    folder.write("p/parts/problem.toml", groups);
    for (group, answer) in [("a", "3"), ("b", "4")] {
        folder.write(&format!("p/parts/tests/secret/{group}/1.in"), "1 2");
        folder.write(&format!("p/parts/tests/secret/{group}/1.ans"), answer);
    }
    folder
        .write("hw/li/parts.c", SUM_C)
        .write("hw/li/sum.c", SUM_C);
    let row = grade(&folder, "hw --json").json();
    assert_eq!(row["total"], 103.0);
    assert_eq!(row["problems"][0]["max_score"], 10.0);
}

#[test]
fn a_bad_file_is_its_students_row_with_the_cause() {
    let folder = course();
    folder
        .write("hw/good/sum.c", SUM_C)
        .write("hw/binary/sum.c", b"\x7fELF\0\0")
        .write("hw/empty/sum.c", "\u{FEFF}\r\n")
        .write("hw/large/sum.c", " ".repeat(2 << 20))
        .write("hw/notepad/sum.c.txt", SUM_C)
        .write("hw/stray/summ.c", SUM_C)
        .write("hw/twice/sum.c", SUM_C)
        .write("hw/twice/sum.py", "print(3)")
        .write("hw/zipped.zip", "PK");
    for (link, target) in [
        ("hw/copy/sum.c", "../good/sum.c"),
        ("hw/dangling/sum.c", "gone.c"),
        ("hw/inner/sum/main.c", "../../good/sum.c"),
        ("hw/whole", "good"),
    ] {
        std::fs::create_dir_all(folder.path(link).parent().unwrap()).unwrap();
        symlink(target, folder.path(link)).unwrap();
    }
    let causes = [
        "binary: sum: binary/sum.c: a binary file",
        "copy: sum: copy/sum.c: a link to ../good/sum.c",
        "dangling: sum: dangling/sum.c: a link to gone.c",
        "empty: sum: empty/sum.c: empty",
        "inner: sum: inner/sum/main.c: leads out of inner/sum",
        "large: sum: large/sum.c: larger than the limit",
        "notepad: sum: notepad/sum.c.txt: not a source file",
        "stray: ignored, since named after no problem: stray/summ.c",
        "twice: sum: more than one submission: twice/sum.c, twice/sum.py",
        "whole: the folder is a link",
        "zipped: handed in an archive",
    ];
    grade(&folder, "hw").expect(0, &causes);
    let mut judged = rows(&grade(&folder, "hw --json"));
    assert_eq!(judged.len(), causes.len() + 1);
    judged.retain(|row| !row.ends_with(" 0.0 invalid") && !row.ends_with(" 0.0 missing"));
    assert_eq!(judged, ["good 100.0 AC"]);
}

#[test]
fn a_bad_entry_in_a_zip_costs_only_its_student() {
    let folder = course();
    let mut bytes = zip_of([("a/sum.c", SUM_C), ("b/sum.c", "damaged")]);
    let at = bytes.windows(7).position(|it| it == b"damaged").unwrap();
    bytes[at] ^= 1;
    let mut zip = zip::ZipWriter::new_append(std::io::Cursor::new(bytes)).unwrap();
    let outside = folder.write("outside.c", SUM_C).path("outside.c");
    let options = zip::write::SimpleFileOptions::default();
    (zip.add_symlink("c/sum.c", outside.display(), options)).unwrap();
    folder.write("hw.zip", zip.finish().unwrap().into_inner());
    let run = grade(&folder, "hw.zip --json");
    run.expect(
        0,
        &["b/sum.c: invalid checksum", "c/sum.c: this link leads out"],
    );
    assert_eq!(rows(&run), ["a 100.0 AC", "b 0.0 invalid", "c 0.0 invalid"]);
}

#[test]
fn a_program_cannot_use_another_students_file() {
    let folder = course();
    let theirs = folder.write("hw/a/sum.c", SUM_C).path("hw/a/sum.c");
    folder.write("hw/b/sum.c", format!("#include {theirs:?}\n"));
    let reader = format!(
        "#include <stdio.h>\nint main(void) {{ puts(fopen({theirs:?}, \"r\") ? \"3\" : \"0\"); }}"
    );
    folder.write("hw/c/sum.c", reader);
    let run = grade(&folder, "hw --json");
    assert_eq!(rows(&run), ["a 100.0 AC", "b 0.0 CE", "c 0.0 WA"]);
}

#[test]
fn a_missing_compiler_is_no_zero() {
    let folder = course();
    folder.write("languages.toml", "[absent]\nname = \"Absent\"\nextensions = [\"abs\"]\nrun = \"no-such-interpreter {main}\"\n");
    folder.write("hw/a/sum.abs", "3").write("hw/b/sum.c", SUM_C);
    let mut command = folder.command("grade hw --problems p --json --csv out.csv");
    let run = CommandOutput::run(command.env("JUDGE_LANGUAGES", "languages.toml"), b"");
    run.expect(3, &["no-such-interpreter", "1 student are incomplete"]);
    assert_eq!(rows(&run), ["a 0.0 JE", "b 100.0 AC"]);
    assert_eq!(run.lines()[0]["problems"][0]["score"], json!(null));
    assert!(folder.read("out.csv").contains("\"a\",\"\",\"\",\"JE\""));
}

#[test]
fn an_ambiguous_layout_is_refused_until_it_is_chosen() {
    let folder = course();
    folder.write("hw/a/sum.c", SUM_C).write("hw/sum/b.c", SUM_C);
    grade(&folder, "hw").expect(2, &["both a/sum.c and sum/b.c", "--layout"]);
    let run = grade(&folder, "hw --layout problem --json");
    assert_eq!(rows(run.expect(0, &["hw/a: ignored"])), ["b 100.0 AC"]);

    folder.write("one/x/sum/main.c", SUM_C);
    grade(&folder, "one").expect(2, &["x may be one student's folder"]);
    let run = grade(&folder, "one --layout student --json");
    assert_eq!(rows(&run), ["x 100.0 AC"]);

    folder.write("none/a/b.c", SUM_C);
    grade(&folder, "none").expect(2, &["nothing here is", "sum, 加法"]);
}

#[test]
fn a_roster_gives_everyone_a_row_in_the_csv() {
    let folder = course();
    folder.write(
        "class.csv",
        "name,display_name,student_id\nli,=李,007\nwang,王芳,008\n",
    );
    folder
        .write("hw/007_李/sum.c", SUM_C)
        .write("hw/guest/sum.c", WRONG_C);
    grade(
        &folder,
        "hw --roster class.csv --csv out.csv --only 加法,SUM",
    )
    .expect(0, &[]);
    let expected = "\u{FEFF}student,display_name,student_id,total,加法,加法 verdict,sum,sum verdict,notes\r\n\
        guest,,,0,,missing,0,WA,not in the roster\r\n\
        li,'=李,007\t,100,,missing,100,AC,\r\n\
        wang,王芳,008\t,0,,missing,,missing,\r\n";
    assert_eq!(folder.read("out.csv").replace('"', ""), expected);

    grade(&folder, "hw --roster class.csv --csv class.csv").expect(2, &["would overwrite"]);
    let run = grade(&folder, "hw --csv gone/out.csv");
    assert_eq!(run.expect(2, &["gone/out.csv"]).stdout, "");
}

#[test]
fn an_interrupt_keeps_the_finished_grades_and_the_earlier_file() {
    let folder = course();
    folder.write(
        "p/sum/problem.toml",
        "format = 1\n[limits]\ntime = \"30s\"\n",
    );
    folder
        .write("hw/a/sum.c", SUM_C)
        .write("out.csv", "earlier");
    folder.write(
        "hw/b/sum.c",
        "#include <unistd.h>\nint main(void) { sleep(60); }",
    );
    let mut command = folder.command("grade hw --problems p --jobs 1 --json --csv out.csv");
    let mut running = Running::start(&mut command);
    assert_eq!(running.next_json()["total"], 100.0);
    assert!(!running.interrupt().success());
    assert_eq!(running.next_json()["problems"][0]["status"], "interrupted");
    assert_eq!(folder.read("out.csv"), "earlier");
    let saved = folder.read("out.partial.csv").replace('"', "");
    assert!(saved.ends_with("a,100,100,AC,\r\nb,,,interrupted,\r\n"));
}
