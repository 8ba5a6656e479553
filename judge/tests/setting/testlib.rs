//! One `testlib.h` serves all of a problem's programs. A stand-in for it keeps the builds short.

use crate::common::Folder;

const CONFIG: &str = "validator = 'validator'
[checker]
program = 'tools/check.c'
protocol = 'testlib'
[[generate]]
name = 'secret/made'
program = 'generators/deep/make.c'
";

fn header(checker_status: i32) -> String {
    format!("#include <stdio.h>\n#define VALID 0\n#define STATUS {checker_status}\n")
}

/// The problem `sum`, whose tools include the header in three ways.
fn with_tools() -> Folder {
    let folder = Folder::with_sum(CONFIG);
    let main =
        |include: &str, body: &str| format!("#include {include}\nint main(void) {{ {body} }}");
    folder
        .write("sum/validator/main.c", main("<testlib.h>", "return VALID;"))
        .write("sum/tools/check.c", main("\"common.h\"", "return STATUS;"))
        .write("sum/tools/common.h", "#include \"testlib.h\"\n")
        .write(
            "sum/generators/deep/make.c",
            main("\"testlib.h\"", "puts(\"5 6\");"),
        )
        .write("sum/submissions/accepted/sum.c", folder.read("sum.c"));
    folder
}

#[test]
fn the_nearest_header_is_used_and_a_change_rebuilds() {
    let folder = with_tools();
    let advice = ["github.com/MikeMirzayanov/testlib", "folder of problems"];
    folder.judge("generate sum").expect(3, &advice);
    folder.judge("run sum sum.c").expect(3, &advice);

    folder.write("testlib.h", header(0));
    folder.judge("generate sum").expect(0, &["1 written"]);
    folder.judge("run sum sum.c").expect(0, &[]);
    for (place, checker_status) in [("", 1), ("sum/", 0), ("sum/tools/", 1)] {
        folder.write(&format!("{place}testlib.h"), header(checker_status));
        folder.judge("run sum sum.c").expect(checker_status, &[]);
    }
}

#[test]
fn the_header_goes_with_the_problem() {
    let folder = with_tools();
    folder.write("testlib.h", header(0));
    folder.judge("generate sum").expect(0, &[]);
    folder.zip("sum").judge("run sum.zip sum.c").expect(0, &[]);
    std::fs::create_dir(folder.path("out")).unwrap();
    folder.judge("export sum out/exported").expect(0, &[]);
    folder.judge("import sum.zip out/imported").expect(0, &[]);
    folder.remove("testlib.h");
    folder.judge("run out/exported sum.c").expect(0, &[]);
    folder.judge("generate out/imported --force").expect(0, &[]);

    folder.write("sum/testlib.h", header(0)).zip("sum");
    folder.judge("run sum.zip sum.c").expect(0, &[]);
}

#[cfg(feature = "server")]
#[test]
fn a_site_stores_the_header_of_its_folder_of_problems() {
    let site = crate::common::site::Site::new(None);
    let folder = with_tools();
    folder.zip("sum");
    for (from, to) in [("sum", "folder"), ("sum.zip", "zipped.zip")] {
        std::fs::rename(folder.path(from), site.folder.path("problems").join(to)).unwrap();
    }
    site.folder.write("problems/testlib.h", header(0));
    let server = site.serve("");
    site.folder.remove("problems/testlib.h");
    let api = server.api(&site.account("admin"));
    for problem in ["folder", "zipped"] {
        let result = api.submit_and_wait(problem, "c", crate::common::SUM_C);
        assert_eq!(result["verdict"], "AC", "{result}");
    }
}
