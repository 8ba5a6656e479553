//! Rosters as people and spreadsheets save them.

use contest::Roster;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const CLEAN: &str =
    "name,display_name,student_id,team\nann,\"Lee, Ann\",007,Red\nfang,王芳,008,red\nbo,Bo,,\n";

fn read(bytes: impl AsRef<[u8]>) -> Result<Roster, String> {
    Roster::read("class.csv", bytes.as_ref())
        .map_err(|error| format!("{error}; {}", error.help.as_deref().unwrap()))
}

fn people(bytes: impl AsRef<[u8]>) -> Vec<[Option<String>; 4]> {
    let entries = read(bytes).unwrap().entries.into_iter();
    let cells = entries.map(|it| [Some(it.name), it.display_name, it.student_id, it.team]);
    cells.collect()
}

#[test]
fn saved_forms_read_as_the_clean_one() {
    let clean = people(CLEAN);
    assert_eq!(
        clean[0],
        ["ann", "Lee, Ann", "007", "Red"].map(|it| Some(it.into()))
    );
    assert_eq!(clean[2], [Some("bo".into()), Some("Bo".into()), None, None]);
    let with = |delimiter: &str| {
        (CLEAN.replace(',', delimiter)).replace(&format!("\"Lee{delimiter} Ann\""), "Lee, Ann")
    };
    for form in [
        format!("\u{FEFF}{CLEAN}"),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', "\n\n,,,\n"),
        CLEAN.replace('\n', ",\n"),
        CLEAN.trim_end().into(),
        CLEAN.replace("007", "=\"007\""),
        CLEAN.replace("王芳", " \"王芳\"\u{A0}"),
        CLEAN.replace(
            "name,display_name,student_id",
            " User Name,Display name,STUDENT-ID",
        ),
        CLEAN.replace("name,display_name", "Username,Name"),
        CLEAN.replace("bo,", "name,display_name,student_id,team\nbo,"),
        format!("Name,Spring Cup\n\n{CLEAN}"),
        format!("sep=;\n{}", with(";")),
        with(" ; "),
        with("\t"),
    ] {
        assert_eq!(people(&form), clean, "{form}");
    }
    let utf16 = format!("\u{FEFF}{}", with("\t"));
    let utf16 = Vec::from_iter(utf16.encode_utf16().flat_map(u16::to_le_bytes));
    assert_eq!(people(utf16), clean);
}

#[test]
fn teams_group_people_and_other_columns_get_a_note() {
    let roster = read(CLEAN).unwrap();
    let teams = roster.teams();
    let teams = Vec::from_iter(teams.iter().map(|it| (it[0].team_name(), it.len())));
    assert_eq!(teams, [("Red", 2), ("Bo", 1)]);
    assert!(roster.notes.is_empty());
    let roster = read("name,team\na,Café Noir\nb,Cafe\u{301}\u{A0}Noir\n").unwrap();
    assert_eq!(roster.teams().len(), 1);
    let roster = read("name,Email\nann,\"two\nlines\"\n").unwrap();
    assert_eq!(roster.notes, ["The column \"Email\" is ignored."]);
}

#[test]
fn a_mistake_is_reported_with_its_row_and_its_fix() {
    let cases: [(&[u8], &str); 15] = [
        (b"", "row 1: no column is called `name`"),
        (
            b"login,team\nann,Red\n",
            "row 1: no column is called `name`",
        ),
        (b"Title\nname\n", "row 2: nobody is listed"),
        (
            b"name,team,Team\na,b,c\n",
            "row 1: two columns are called `team`",
        ),
        (
            b"name\r\nann\r\n\r\nAnn\r\n",
            "row 4: the name \"Ann\" is in row 2 too",
        ),
        (
            b"name,student_id\na,1\nb,1\n",
            "row 3: the student ID \"1\" is in row 2",
        ),
        (
            b"name,student_id\na,2.02E+11\n",
            "row 2: `student_id` is a number that",
        ),
        (b"name,team\n,Red\n", "row 2: `name` is empty"),
        (
            b"name,team\na,Red, White\n",
            "row 2: the cells do not line up",
        ),
        (
            b"name,display_name,team\na,A,\nb,Lee, B,\n",
            "row 3: the cells do not line up",
        ),
        (
            b"name,display_name,team\na,A,Red\nb,Red\n",
            "row 3: the cells do not line up",
        ),
        (
            b"name,remark\na,\"late\nb,\n",
            "row 2: a quotation mark is not closed",
        ),
        (
            b"name\nann\nRen\xE9\n",
            "row 3: the file is not UTF-8; save it as",
        ),
        (b"n\0a\0m\0e\0", "row 1: the file is not UTF-8"),
        (b"PK\x03\x04", "this is a workbook"),
    ];
    for (bytes, phrase) in cases {
        let message = read(bytes).err().expect(phrase);
        assert!(
            message.starts_with(&format!("class.csv: {phrase}")),
            "{message}"
        );
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    })]

    #[test]
    fn any_text_gives_people_or_an_error_with_a_row(rows in "[a王,;\"= \r\n\u{FEFF}]{0,30}") {
        match read(format!("name,team\n{rows}")) {
            Ok(roster) => prop_assert!(roster.entries.iter().all(|it| it.row > 1 && !it.name.is_empty())),
            Err(message) => prop_assert!(message.starts_with("class.csv: row ")),
        }
    }
}
