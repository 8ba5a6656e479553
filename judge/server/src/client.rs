//! Calls a site's API, for `judge submit` and `judge worker`.

use std::fs::File;
use std::io::{self, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use problem::Error;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use ureq::http::{Method, Request, Response, Uri};
use ureq::tls::{Certificate, RootCerts, TlsConfig};
use ureq::{Agent, AsSendBody, Body};

use crate::model::{Assignment, Delivery, Digest, Offer, Release, Renewal};
use crate::package::Content;
use crate::worker::{Link, Reply, Trouble};

/// Short enough to try another server before a lease runs out.
const PROMPT: Duration = Duration::from_secs(5);
/// For a call that waits for news, or has much to store.
const PATIENT: Duration = Duration::from_secs(30);
/// For one body, in either direction. That of a file gets longer.
const TRANSFER: Duration = Duration::from_secs(120);
const FILE_TRANSFER: Duration = Duration::from_secs(3600);

/// A connection to a site, through any of its servers.
pub struct Client {
    agent: Agent,
    servers: Vec<String>,
    /// Counts the failures. A server is kept for as long as it answers.
    turn: AtomicUsize,
    authorization: String,
}

fn base_url(server: &str) -> problem::Result<String> {
    let is_web =
        |uri: &Uri| matches!(uri.scheme_str(), Some("http" | "https")) && uri.query().is_none();
    match server.parse().is_ok_and(|uri| is_web(&uri)) {
        true => Ok(server.trim_end_matches('/').to_owned()),
        false => Err(Error::new(format!("{server:?} is not a server's address"))
            .help("write it as http://127.0.0.1:8080 or https://HOST".to_owned())),
    }
}

impl Client {
    /// For HTTPS it trusts the system's certificates, or those that `SSL_CERT_FILE` names.
    pub fn new(servers: &[String], token: &str) -> problem::Result<Self> {
        let servers: Vec<_> = servers
            .iter()
            .map(|server| base_url(server))
            .collect::<Result<_, _>>()?;
        if servers.is_empty() || !token.trim().bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(Error::new("JUDGE_TOKEN does not hold a token"));
        }
        let needs_tls = servers.iter().any(|server| !server.starts_with("http:"));
        let roots = if needs_tls {
            rustls_native_certs::load_native_certs().certs
        } else {
            Vec::new()
        };
        #[allow(
            deprecated,
            reason = "sqlx brings ring already, and the other provider is far larger"
        )]
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::from(
                roots
                    .iter()
                    .map(|root| Certificate::from_der(root).to_owned()),
            ))
            .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()));
        let is_local = |server: &String| {
            let uri: Uri = server.parse().unwrap_or_default();
            uri.host().is_some_and(|host| {
                host == "localhost" || host == "[::1]" || host.starts_with("127.")
            })
        };
        let config = Agent::config_builder()
            .tls_config(tls.build())
            .proxy(ureq::Proxy::try_from_env().filter(|_| !servers.iter().all(is_local)))
            .http_status_as_error(false)
            .max_redirects(0)
            .max_idle_connections(64)
            .max_idle_connections_per_host(64)
            .timeout_resolve(None)
            .timeout_connect(Some(PROMPT));
        let authorization = format!("Bearer {}", token.trim());
        Ok(Self {
            agent: config.build().into(),
            servers,
            turn: AtomicUsize::new(0),
            authorization,
        })
    }

    /// The server that is in use.
    pub fn server(&self) -> &str {
        &self.servers[self.turn.load(Relaxed) % self.servers.len()]
    }

    /// Makes one call, and has `read` take the answer. After a failure the next server is used.
    fn call<T>(
        &self,
        (method, path): (Method, &str),
        body: impl AsSendBody,
        (answer_time, transfer_time): (Duration, Duration),
        read: impl FnOnce(u16, &mut dyn Read) -> io::Result<T>,
    ) -> Reply<T> {
        let turn = self.turn.load(Relaxed);
        let server = &self.servers[turn % self.servers.len()];
        let down = |cause: &dyn std::fmt::Display| {
            let _ = self.turn.compare_exchange(turn, turn + 1, Relaxed, Relaxed);
            Trouble::Down(format!("{server}: {cause}"))
        };
        let request = Request::builder()
            .method(method)
            .uri(format!("{server}/api/v1{path}"))
            .header("authorization", &self.authorization)
            .header("content-type", "application/json")
            .body(body)
            .map_err(|error| Trouble::Refused(error.to_string()))?;
        let request = (self.agent.configure_request(request))
            .timeout_recv_response(Some(answer_time))
            .timeout_send_body(Some(transfer_time))
            .timeout_recv_body(Some(transfer_time))
            .build();
        let response = self.agent.run(request).map_err(|error| down(&error))?;
        let status = response.status().as_u16();
        if (200..300).contains(&status) {
            return read(status, &mut response.into_body().into_reader())
                .map_err(|error| down(&error));
        }
        Err(match (status, complaint(response)) {
            (409, Some(_)) if path.starts_with("/worker/") => Trouble::Lost,
            (..500, Some(message)) => Trouble::Refused(message),
            (413, None) => Trouble::Refused(format!(
                "a proxy before {server} takes no request this large"
            )),
            (_, Some(message)) => down(&message),
            // A proxy's page, or another site altogether.
            (_, None) => down(&format!("status {status}, and not from a judge")),
        })
    }

    fn json<T: DeserializeOwned>(
        &self,
        route: (Method, &str),
        body: impl AsSendBody,
        time: Duration,
    ) -> Reply<T> {
        self.call(route, body, (time, TRANSFER), |status, answer| {
            let mut bytes = Vec::new();
            answer.take(512 << 20).read_to_end(&mut bytes)?;
            Ok(serde_json::from_slice(if status == 204 {
                b"null"
            } else {
                &bytes
            })?)
        })
    }

    fn post_within<T: DeserializeOwned>(
        &self,
        path: &str,
        body: &impl Serialize,
        time: Duration,
    ) -> Reply<T> {
        let bytes =
            serde_json::to_vec(body).map_err(|error| Trouble::Refused(error.to_string()))?;
        self.json((Method::POST, path), bytes, time)
    }

    /// Gets JSON from a path below `/api/v1`.
    pub fn get<T: DeserializeOwned>(&self, path: &str) -> Reply<T> {
        self.json((Method::GET, path), (), PATIENT)
    }

    /// Posts JSON to a path below `/api/v1`.
    pub fn post<T: DeserializeOwned>(&self, path: &str, body: &impl Serialize) -> Reply<T> {
        self.post_within(path, body, PATIENT)
    }
}

/// The message of an error in the API's form.
fn complaint(response: Response<Body>) -> Option<String> {
    let json: Value =
        serde_json::from_reader(response.into_body().into_reader().take(1 << 20)).ok()?;
    json["error"]["message"].as_str().map(Into::into)
}

impl Link for Client {
    fn hello(&self, offer: &Offer) -> Reply {
        self.post_within("/worker/hello", offer, PROMPT)
    }

    fn leave(&self, offer: &Offer) -> Reply {
        self.post_within("/worker/leave", offer, PROMPT)
    }

    fn wait(&self, offer: &Offer) -> Reply {
        self.post_within("/worker/wait", offer, 3 * PROMPT)
    }

    fn claim(&self, offer: &Offer) -> Reply<Option<Assignment>> {
        self.post_within("/worker/claim", offer, 2 * PROMPT)
    }

    fn renew(&self, renewal: &Renewal) -> Reply {
        self.post_within("/worker/renew", renewal, PROMPT)
    }

    fn deliver(&self, delivery: &Delivery) -> Reply {
        let time = if delivery.package.is_some() {
            TRANSFER
        } else {
            2 * PROMPT
        };
        self.post_within("/worker/deliver", delivery, time)
    }

    fn release(&self, release: &Release) -> Reply {
        self.post_within("/worker/release", release, PROMPT)
    }

    fn download(&self, digest: Digest, target: &mut File) -> Reply {
        let route = (Method::GET, &*format!("/worker/files/{digest}"));
        // A full disk here is no reason to ask the server again.
        let copy = |_, source: &mut dyn Read| match io::copy(source, target) {
            Err(error)
                if matches!(
                    error.kind(),
                    io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded
                ) =>
            {
                Ok(Err(error))
            }
            copied => copied.map(Ok),
        };
        let copied = self.call(route, (), (2 * PROMPT, FILE_TRANSFER), copy)?;
        copied
            .map(drop)
            .map_err(|error| Trouble::Refused(error.to_string()))
    }

    fn upload(&self, digest: Digest, content: &Content) -> Reply {
        let mut source = content
            .open()
            .map_err(|error| Trouble::Refused(error.to_string()))?;
        let route = (Method::PUT, &*format!("/worker/files/{digest}"));
        self.call(
            route,
            ureq::SendBody::from_reader(&mut source),
            (FILE_TRANSFER, FILE_TRANSFER),
            |_, _| Ok(()),
        )
    }
}
