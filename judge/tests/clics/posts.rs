//! Submitting, asking and answering.

use crate::*;

#[test]
fn a_team_submits_a_zip_or_a_form_and_reads_its_files_back() {
    let (site, ann, bob) = cup(json!({}));
    let files = [("a.c", "#include \"b.h\"\n"), ("b.h", "int main;\n")];
    let response = ann.post(&format!("{CUP}/submissions"), new_submission(&files));
    let submission = response.json(201);
    assert_eq!(ann.fetch(response.header("location")).json(200), submission);
    assert_eq!(
        [&submission["team_id"], &submission["problem_id"]],
        ["1", "sum"]
    );
    assert_eq!(bob.clics("/submissions/1")["files"], json!([]));
    let zip = ann.fetch(&format!(
        "/clics/{}",
        submission["files"][0]["href"].as_str().unwrap()
    ));
    assert!(zip.text.starts_with("PK") && zip.text.contains("b.h"));

    let part = |name: &str, text: &str| {
        format!("--x\r\nContent-Disposition: form-data; name={name}\r\n\r\n{text}\r\n")
    };
    let form = part("\"problem\"", "other")
        + &part("\"language\"", "c")
        + &part("\"code[]\"; filename=\"b.c\"", "int\r\nmain;")
        + "--x--\r\n";
    let kind = ("content-type", "multipart/form-data; boundary=x");
    let send = |headers: &[_]| {
        bob.send(
            "POST",
            &format!("{DOMJUDGE_CUP}/submissions"),
            headers,
            form.as_bytes(),
        )
        .unwrap()
    };
    send(&[kind, ("origin", "http://localhost")]).json(403);
    assert_eq!(send(&[kind]).json(200)["id"], "2");
    let source = site
        .admin
        .fetch(&format!("{DOMJUDGE_CUP}/submissions/2/source-code"))
        .json(200);
    assert_eq!(
        [&source[0]["filename"], &source[0]["source"]],
        ["b.c", &BASE64_STANDARD.encode("int\r\nmain;")]
    );
}

#[test]
fn a_wrong_submission_is_refused_with_its_cause() {
    let (site, ann, _) = cup(json!({ "languages": ["c"] }));
    let files = |name, text| new_submission(&[(name, text)])["files"].clone();
    let large = common::zipped::zip_by(
        zip::CompressionMethod::Deflated,
        [("a.c", vec![b'x'; 17 << 20])],
    );
    for (key, value, status, phrase) in [
        ("team_id", json!("2"), 403, "your own team"),
        (
            "time",
            json!("2030-01-01T00:00:00Z"),
            400,
            "the server sets",
        ),
        ("problem_id", json!("Z"), 404, "problem"),
        ("language_id", json!("cpp"), 400, "does not allow"),
        ("files", json!([]), 400, "length"),
        ("files", json!([{ "data": "AAAA" }]), 400, "zip"),
        ("files", files("../a.c", "int main;"), 400, "relative path"),
        ("files", files("a.c", " "), 400, "empty"),
        (
            "files",
            json!([{ "data": BASE64_STANDARD.encode(large) }]),
            413,
            "limit",
        ),
    ] {
        let mut body = new_submission(&[("a.c", "int main;")]);
        body[key] = value;
        let message =
            ann.post(&format!("{CUP}/submissions"), body).json(status)["message"].to_string();
        assert!(message.contains(phrase), "{message}");
    }
    assert_eq!(site.admin.clics("/submissions"), json!([]));
    assert_eq!(column(&ann.clics("/languages"), "id"), json!(["c"]));
}

#[test]
fn a_clarification_reaches_only_its_recipients() {
    let (site, ann, bob) = cup(json!({}));
    let post = |caller: &Api, body| caller.post(&format!("{CUP}/clarifications"), body);
    let question = post(&ann, json!({ "text": "Why?", "problem_id": "other" })).json(201);
    assert_eq!(
        [&question["from_team_id"], &question["problem_id"]],
        ["1", "other"]
    );
    post(&ann, json!({ "text": "Psst", "to_team_ids": ["2"] })).json(403);
    post(
        &site.admin,
        json!({ "text": "No", "reply_to_id": "1", "to_team_ids": ["2"] }),
    )
    .json(400);
    post(
        &site.admin,
        json!({ "text": "So.", "reply_to_id": "1", "to_team_ids": ["1"] }),
    )
    .json(201);
    assert_eq!(
        ann.events("").pop().unwrap()["data"]["to_team_ids"],
        json!(["1"])
    );
    assert_eq!(bob.clics("/clarifications"), json!([]));
    post(
        &site.admin,
        json!({ "text": "Because.", "reply_to_id": "1" }),
    )
    .json(201);
    assert_eq!(
        column(&ann.clics("/clarifications"), "reply_to_id"),
        json!([null, "1", "1"])
    );
    let public = site.visitor.clics("/clarifications");
    assert_eq!(column(&public, "text"), json!(["> Why?\n\nBecause."]));
    assert_eq!(
        (&public[0]["reply_to_id"], &public),
        (&Value::Null, &bob.clics("/clarifications"))
    );
}
