//! Cookies, sessions, passwords and tokens.

use crate::client::{Class, Client, URL_ENCODED, between, url_encoded};
use crate::common::site::{PASSWORD, Site};

const STUDENT: [(&str, &str); 2] = [("name", "student"), ("password", PASSWORD)];

fn class() -> Class {
    Class::of(Site::new(None), "--workers 0")
}

#[test]
fn cookies_are_out_of_reach_and_secure_behind_tls() {
    let class = class();
    let body = url_encoded(&class.visitor.csrf, &STUDENT);
    let mut stranger = class.visitor.clone();
    stranger.cookies.clear();
    for scheme in ["http", "https"] {
        let headers = [URL_ENCODED, ("x-forwarded-proto", scheme)];
        for answer in [
            class.visitor.send("POST", "/login", &headers, &body),
            stranger.send("GET", "/signup", &headers, b""),
        ] {
            let flags = Vec::from_iter(answer.header("set-cookie").split("; "));
            for flag in ["HttpOnly", "SameSite=Lax", "Path=/"] {
                assert!(flags.contains(&flag), "{flags:?}");
            }
            assert_eq!(flags.contains(&"Secure"), scheme == "https");
        }
    }
}

#[test]
fn only_a_session_counts_as_a_cookie() {
    let class = class();
    for token in ["admin", "machine --worker"].map(|whose| class.site.token(whose)) {
        let mut client = class.visitor.clone();
        client.cookies.insert("judge_session".into(), token);
        assert_eq!(client.get("/account").onward(), "/login?next=%2Faccount");
    }
}

#[test]
fn logging_in_leads_back_but_never_away() {
    let class = class();
    for (next, expected) in [
        ("%2Fsubmissions%3Fuser%3Dother", "/submissions?user=other"),
        ("//example.invalid", "/"),
        ("/%5Cexample.invalid", "/"),
        ("/%09/example.invalid", "/"),
        ("https://example.invalid", "/"),
        ("/%0D%0Aset-cookie:a=b", "/"),
    ] {
        let path = format!("/login?next={next}");
        assert_eq!(class.visitor.post(&path, &STUDENT).onward(), expected);
        assert_eq!(class.student.get(&path).onward(), expected);
    }
}

#[test]
fn signing_up_says_what_is_wrong_and_can_be_closed() {
    let mut class = class();
    let fields = |password| [("name", "newcomer"), ("password", password)];
    let refused = class.visitor.post("/signup", &fields("tiny-pw"));
    (refused.shows(400, &["value=\"newcomer\"", "A password has 8"])).lacks(&["tiny-pw"]);

    class
        .admin
        .post("/admin/settings", &[("sign_up", "closed")])
        .onward();
    class
        .visitor
        .get("/signup")
        .shows(200, &["is closed"])
        .lacks(&["<form"]);
    class
        .visitor
        .post("/signup", &fields(PASSWORD))
        .shows(403, &["is closed"]);

    class
        .admin
        .post("/admin/settings", &[("sign_up", "open")])
        .onward();
    let made = class.visitor.post("/signup", &fields(PASSWORD));
    class.visitor.keep(&made, "/account");
    class.visitor.get("/account").shows(200, &["newcomer"]);
}

#[test]
fn sessions_end_on_the_server() {
    let mut class = class();
    let left = class.other.post("/logout", &[]);
    assert!(left.header("set-cookie").contains("Max-Age=0"));
    class.other.get("/account").onward();

    let others = [
        class.student.clone(),
        Client::logged_in(&class.server, "student"),
    ];
    let fields = [("current", PASSWORD), ("new", "another horse")];
    let changed = class.student.post("/account/password", &fields);
    class.student.keep(&changed, "/account");
    class.student.result(&changed).shows(200, &["is changed"]);
    for client in others {
        client.get("/account").onward();
    }
    class
        .visitor
        .post("/login", &STUDENT)
        .shows(401, &["is wrong"]);
}

#[test]
fn secrets_are_shown_once_and_not_stored() {
    let class = class();
    let made = class
        .student
        .post("/account/tokens", &[("label", "laptop")]);
    made.shows(
        200,
        &[&format!("judge submit --server {}", class.server.url())],
    );
    assert_eq!(made.header("cache-control"), "no-store");
    let api = class.server.api(between(&made.text, "JUDGE_TOKEN=", "\n"));
    assert_eq!(api.get("/me")["name"], "student");
    class
        .student
        .get("/account")
        .shows(200, &["laptop"])
        .lacks(&[&api.token]);
    let id = between(&made.text, "/account/tokens/", "/revoke");
    class
        .student
        .post(&format!("/account/tokens/{id}/revoke"), &[])
        .onward();
    api.call("GET", "/me", ().into()).refuses(401, "revoked");

    let reset = class.admin.post("/admin/users/student/password", &[]);
    assert_eq!(reset.header("cache-control"), "no-store");
    let password = between(&reset.text, "<samp>", "</samp>");
    class.student.get("/account").onward();
    let fields = [("name", "student"), ("password", password)];
    assert_eq!(class.visitor.post("/login", &fields).onward(), "/");
}
