//! A browser without scripts, and a running site with a user in each role.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;

use crate::common::site::{Api, PASSWORD, Process, Response, Site, eventually};

pub const URL_ENCODED: (&str, &str) = ("content-type", "application/x-www-form-urlencoded");
pub const MULTIPART: (&str, &str) = ("content-type", "multipart/form-data; boundary=EDGE");

/// The names and texts of a form's fields.
pub type Fields<'a> = &'a [(&'a str, &'a str)];
/// The files in a form: the field, the file's name, and its contents.
pub type Files<'a> = &'a [(&'a str, &'a str, &'a [u8])];

/// The text between the first `start` and the next `end`.
#[track_caller]
pub fn between<'a>(text: &'a str, start: &str, end: &str) -> &'a str {
    let found = (text.split_once(start)).and_then(|(_, rest)| rest.split_once(end));
    found.unwrap_or_else(|| panic!("no {start:?} in {text}")).0
}

pub fn url_encoded(csrf: &str, fields: Fields) -> Vec<u8> {
    let mut body = form_urlencoded::Serializer::new(String::new());
    body.append_pair("csrf", csrf).extend_pairs(fields);
    body.finish().into()
}

pub fn multipart(csrf: &str, fields: Fields, files: Files) -> Vec<u8> {
    let mut body = Vec::new();
    let mut part = |names: String, contents: &[u8]| {
        write!(
            body,
            "--EDGE\r\nContent-Disposition: form-data; {names}\r\n\r\n"
        )
        .unwrap();
        body.extend([contents, b"\r\n"].concat());
    };
    for (name, text) in [("csrf", csrf)].iter().chain(fields) {
        part(
            format!("name=\"{name}\""),
            text.replace('\n', "\r\n").as_bytes(),
        );
    }
    for (name, file, contents) in files {
        part(format!("name=\"{name}\"; filename=\"{file}\""), contents);
    }
    [&body[..], b"--EDGE--\r\n"].concat()
}

/// A package of a sum, with a right and a wrong solution.
pub fn package() -> Vec<u8> {
    let wrong = crate::common::SUM_C.replace("a + b", "a - b");
    crate::common::zipped::zip_of([
        ("problem.toml", "title = \"Two numbers\"\n"),
        ("statement.md", "Print $a + b$.\n"),
        ("tests/sample/1.in", "1 2\n"),
        ("tests/sample/1.ans", "3\n"),
        ("tests/secret/1.in", "5 6\n"),
        ("tests/secret/1.ans", "11\n"),
        ("submissions/accepted/sum.c", crate::common::SUM_C),
        ("submissions/wrong_answer/minus.c", &wrong),
    ])
}

impl Response {
    /// Asserts the status, and that the body has each phrase.
    #[track_caller]
    pub fn assert_contains(&self, status: u16, phrases: &[&str]) -> &Self {
        assert_eq!(self.status, status, "{}", self.text);
        for phrase in phrases {
            assert!(self.text.contains(phrase), "no {phrase:?} in {}", self.text);
        }
        self
    }

    /// Asserts that the body has none of these phrases.
    #[track_caller]
    pub fn assert_lacks(&self, phrases: &[&str]) -> &Self {
        for phrase in phrases {
            assert!(!self.text.contains(phrase), "{phrase:?} in {}", self.text);
        }
        self
    }

    /// Asserts a redirect, and returns its target.
    #[track_caller]
    pub fn redirect_target(&self) -> String {
        self.assert_contains(303, &[]).header("location").to_owned()
    }
}

/// A browser without scripts: one user's cookies and CSRF token.
#[derive(Clone)]
pub struct Client {
    api: Api,
    pub cookies: BTreeMap<String, String>,
    pub csrf: String,
}

impl Client {
    /// A visitor who has loaded the login page, and so has a CSRF token.
    pub fn visitor(server: &Process) -> Self {
        let mut client = Self {
            api: server.api(""),
            cookies: BTreeMap::new(),
            csrf: String::new(),
        };
        client.store_cookie(&client.get("/login"), "/login");
        client
    }

    pub fn logged_in(server: &Process, name: &str) -> Self {
        let mut client = Self::visitor(server);
        let response = client.post("/login", &[("name", name), ("password", PASSWORD)]);
        client.store_cookie(&response, "/account");
        client
    }

    /// The same browser, on a copy of its site.
    pub fn on(&self, server: &Process) -> Self {
        let api = server.api("");
        Self {
            api,
            ..self.clone()
        }
    }

    /// Stores the cookie that a response sets, and takes the CSRF token from the page at `path`.
    #[track_caller]
    pub fn store_cookie(&mut self, response: &Response, path: &str) {
        let pair = response.header("set-cookie").split(';').next().unwrap();
        let (name, value) = pair.split_once('=').expect(&response.text);
        self.cookies.insert(name.into(), value.into());
        self.csrf = between(&self.get(path).text, "name=\"csrf\" value=\"", "\"").into();
    }

    fn cookie_line(&self) -> String {
        let pairs = (self.cookies.iter()).map(|(name, value)| format!("{name}={value}"));
        Vec::from_iter(pairs).join("; ")
    }

    /// Sends only the headers of a POST, and returns the status. The server must not wait for the
    /// body.
    pub fn post_headers_only(&self, path: &str, headers: Fields) -> u16 {
        self.post_raw(path, headers, b"")
    }

    /// Sends a POST exactly as it is given, and returns the response's status.
    pub fn post_raw(&self, path: &str, headers: Fields, body: &[u8]) -> u16 {
        let host = self.api.url.trim_start_matches("http://");
        let mut head = format!("POST {path} HTTP/1.1\r\nhost: {host}\r\n");
        for (name, value) in [headers, &[("cookie", &self.cookie_line())]].concat() {
            head += &format!("{name}: {value}\r\n");
        }
        let mut stream = TcpStream::connect(host).unwrap();
        (stream.write_all(&[head.as_bytes(), b"\r\n", body].concat())).unwrap();
        let mut line = String::new();
        BufReader::new(stream).read_line(&mut line).unwrap();
        between(&line, " ", " ").parse().unwrap()
    }

    #[track_caller]
    pub fn send(&self, method: &str, path: &str, headers: Fields, body: &[u8]) -> Response {
        let cookies = self.cookie_line();
        let headers = [headers, &[("cookie", &cookies)]].concat();
        self.api.send(method, path, &headers, body).unwrap()
    }

    #[track_caller]
    pub fn get(&self, path: &str) -> Response {
        self.send("GET", path, &[], b"")
    }

    #[track_caller]
    pub fn post(&self, path: &str, fields: Fields) -> Response {
        self.send(
            "POST",
            path,
            &[URL_ENCODED],
            &url_encoded(&self.csrf, fields),
        )
    }

    #[track_caller]
    pub fn upload(&self, path: &str, fields: Fields, files: Files) -> Response {
        self.send(
            "POST",
            path,
            &[MULTIPART],
            &multipart(&self.csrf, fields, files),
        )
    }

    /// Presses a button of the editor, which holds a program in C.
    #[track_caller]
    pub fn press(&self, button: &str, problem: &str, source: &str, input: &str) -> Response {
        let fields = [
            ("language", "c"),
            ("source", source),
            ("input", input),
            ("do", button),
        ];
        let no_file = [("files", "", &b""[..])];
        self.upload(&format!("/problems/{problem}/submit"), &fields, &no_file)
    }

    /// Reloads a page until it no longer asks to be refreshed.
    #[track_caller]
    pub fn get_when_done(&self, path: &str) -> Response {
        eventually(&format!("{path} is done"), || {
            Some(self.get(path)).filter(|page| !page.text.contains("http-equiv=\"refresh\""))
        })
    }

    /// Follows a redirect to a page, and waits for its result.
    #[track_caller]
    pub fn result(&self, response: &Response) -> Response {
        self.get_when_done(&response.redirect_target())
    }
}

/// A running site, with a client in each role.
pub struct TestApp {
    pub visitor: Client,
    pub student: Client,
    pub other: Client,
    pub admin: Client,
    pub server: Process,
    pub site: Site,
}

impl TestApp {
    /// A site with the problem `sum`.
    pub fn new() -> Self {
        Self::with_site(Site::new(None), "")
    }

    pub fn with_site(site: Site, arguments: &str) -> Self {
        for name in ["student", "other", "admin --admin"] {
            (site.judge(&format!("user add {name} --password-stdin"))).expect(0, &[]);
        }
        let server = site.serve(&format!("--submissions-per-minute 0 {arguments}"));
        Self {
            visitor: Client::visitor(&server),
            student: Client::logged_in(&server, "student"),
            other: Client::logged_in(&server, "other"),
            admin: Client::logged_in(&server, "admin"),
            server,
            site,
        }
    }
}
