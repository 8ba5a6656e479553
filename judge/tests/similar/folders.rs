//! What is discounted, how folders are read, and the report.

use crate::common::Folder;
use crate::{pairs, solution};

const READER: &str = "import sys
def read_table():
    data = sys.stdin.buffer.read().split()
    width, height = int(data[0]), int(data[1])
    cells = [int(word) for word in data[2:2 + width * height]]
    if len(cells) != width * height or min(cells) < -1000:
        raise ValueError('the table is damaged')
    return [cells[row * width:(row + 1) * width] for row in range(height)]
table = read_table()
";

/// Different answers that follow [`READER`].
const ANSWERS: [&str; 5] = [
    "print(sum(map(sum, table)))\n",
    "total = 0\nfor row in table:\n    total += sum(row)\nprint(total)\n",
    "print(sum(cell for row in table for cell in row))\n",
    "flat = []\nwhile table:\n    flat.extend(table.pop())\nprint(sum(flat))\n",
    "def add(i):\n    return 0 if i < 0 else add(i - 1) + sum(table[i])\nprint(add(len(table) - 1))\n",
];

fn with_readers(count: usize) -> Folder {
    let folder = Folder::new();
    for (number, answer) in ANSWERS.iter().take(count).enumerate() {
        folder.write(&format!("p/{number}.py"), format!("{READER}{answer}"));
    }
    folder
}

#[test]
fn starter_code_does_not_count() {
    let folder = with_readers(2);
    assert!(pairs(&folder, "p")[0].1 > 0.7);
    folder.write("p/given.py", READER);
    let all = pairs(&folder, "p --all --starter p/given.py");
    assert!(all.len() == 1 && all[0].1 < 0.1, "{all:?}");

    folder
        .write("p/idle.py", READER)
        .write("p/idle2.py", READER);
    folder.write("p/copy.py", folder.read("p/1.py"));
    let arguments = "p --starter p/given.py";
    assert_eq!(
        pairs(&folder, arguments),
        [("p/1.py p/copy.py".into(), 1.0)]
    );
    folder
        .judge(&format!("similar {arguments}"))
        .expect(0, &["idle.py: has no code of its own"]);
    folder
        .judge(&format!("similar {arguments} --html report.html"))
        .expect(0, &[]);
    let page = folder.read("report.html");
    assert!(page.contains("<mark class=\"discounted\">table = read_table()</mark>"));
    assert!(page.contains("<mark class=\"match-1\">total += sum(row)</mark>"));
    folder
        .judge("similar p --starter lost.py")
        .expect(2, &["lost.py"]);
}

#[test]
fn what_many_share_counts_less() {
    let score = |folder: &Folder, folders: &str| {
        let all = pairs(folder, &format!("--all {folders}"));
        all.iter().find(|pair| pair.0 == "p/0.py p/1.py").unwrap().1
    };
    let folder = with_readers(2);
    let alone = score(&folder, "p");
    assert!(score(&with_readers(5), "p") < alone - 0.25);
    for (number, answer) in ANSWERS.iter().enumerate().skip(2) {
        folder.write(&format!("q/{number}.py"), format!("{READER}{answer}"));
    }
    assert!(score(&folder, "p q") < score(&with_readers(5), "p"));
    assert_eq!(
        pairs(&folder, "--all p q p").len(),
        1 + 3,
        "no pair crosses folders"
    );
}

#[test]
fn identical_files_rank_first_however_they_were_saved() {
    let source = solution("tesla/one_line.py");
    let folder = Folder::new();
    folder
        .write("p/a.py", source.replace("cars", "autos"))
        .write("p/b.py", &source);
    folder.write(
        "p/c.py",
        format!("\u{feff}{}", source.replace('\n', "\r\n")),
    );
    let all = pairs(&folder, "p");
    assert_eq!(all[0], ("p/b.py p/c.py".into(), 1.0));
    assert_eq!(all.len(), 3);
}

#[test]
fn a_large_class_gives_its_copies_and_links_a_ring() {
    let folder = Folder::new();
    for number in 0..300 {
        let own = (0..8).map(|line| format!("print(table[{}] * {line})\n", number * 8 + line));
        folder.write(
            &format!("p/{number}.py"),
            READER.to_owned() + &String::from_iter(own),
        );
    }
    folder.write("p/copy.py", folder.read("p/7.py") + "print('done')\n");
    let found = pairs(&folder, "p");
    assert_eq!(
        Vec::from_iter(found.iter().map(|pair| &pair.0)),
        ["p/7.py p/copy.py"]
    );

    let ring = Vec::from_iter((0..100).map(|number| format!("p/ring{number}.py")));
    for name in &ring {
        folder.write(name, solution("tesla/one_line.py"));
    }
    let found = pairs(&folder, "p");
    assert!(ring.iter().all(|name| {
        found
            .iter()
            .any(|pair| pair.0.contains(name) && pair.1 == 1.0)
    }));
}

#[test]
fn a_sub_folder_is_one_submission_and_odd_files_are_warnings() {
    let source = solution("tesla/one_line.py");
    let (library, main) = source.split_at(source.find("def main").unwrap());
    let folder = Folder::new();
    folder
        .write("p/ann/lib/lot.py", library)
        .write("p/ann/main.py", main)
        .write("p/ann/notes.txt", "x");
    folder
        .write("p/bob.py", &source)
        .write("p/eve/essay.pdf", "x")
        .write("p/marks.xlsx", "x");
    folder
        .write("p/binary.c", b"\x7fELF\0\0")
        .write("p/empty.c", "")
        .write("p/huge.c", "x;".repeat(1 << 20));
    folder.write("p/gbk.c", b"// \xc4\xe3\xba\xc3\nint main() { return 3; }");
    std::os::unix::fs::symlink("nowhere", folder.path("p/lost.c")).unwrap();
    std::os::unix::fs::symlink("..", folder.path("p/ann/circle")).unwrap();
    assert_eq!(pairs(&folder, "p"), [("p/ann p/bob.py".into(), 1.0)]);
    let warnings = [
        "binary.c: not text; it is left out",
        "empty.c: empty",
        "huge.c: larger than the limit",
        "lost.c",
        "eve: has no source",
        "marks.xlsx: not named as a source",
        "1 pair among 3 solutions",
    ];
    folder.judge("similar p").expect(0, &warnings);
    folder.judge("similar q").expect(2, &["q"]);
    folder
        .judge("similar p/bob.py")
        .expect(2, &["not a folder"]);
    folder
        .judge("similar p/eve")
        .expect(2, &["no folder has two solutions"]);
    folder
        .judge("similar p --min-score 50")
        .expect(2, &["from 0 to 1"]);
    folder
        .judge("similar p --html p/bob.py")
        .expect(2, &["must end in .html"]);
}

#[test]
fn the_report_marks_matches_and_keeps_text_as_text() {
    let source = solution("tesla/one_line.py") + "print('</pre><script>alert(1)</script>')\n";
    let folder = Folder::new();
    folder
        .write("p/<img>.py", &source)
        .write("p/b.py", format!("# <b>mine</b>\n{source}"));
    folder
        .judge("similar p --html report.html")
        .expect(0, &["1.00", "no proof", "Wrote report.html"]);
    let page = folder.read("report.html");
    for absent in ["<script", "<img", "<b>", "http:", "https:"] {
        assert!(!page.contains(absent), "{absent}");
    }
    for present in [
        "p/&lt;img&gt;.py",
        "no proof of copying",
        "<mark class=\"match-1\">hole = cars.index(0)</mark>",
        "<span class=\"line\"># &lt;b&gt;mine&lt;/b&gt;</span>",
        "id=\"pair1a1\" href=\"#pair1b1\"",
    ] {
        assert!(page.contains(present), "{present}");
    }
}
