//! Headless Chromium, driven through chromedriver.

use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use fantoccini::elements::Element;
use fantoccini::{Client, ClientBuilder, Locator};
use hyper_util::client::legacy::connect::HttpConnector;
use serde_json::{Value, json};

use crate::common::site::Api;

/// Names a folder in which to save a picture of each page that is inspected.
const SCREENSHOTS: &str = "JUDGE_SCREENSHOTS";
const WIDE: u32 = 1200;
const PHONE: u32 = 375;
const HEIGHT: u64 = 760;

/// Says what is wrong with the page: a sideways overflow, or a field or button without a name.
const FIND_DEFECTS_JS: &str = "const flaws = [], page = document.documentElement;
    for (const box of [page, ...document.querySelectorAll('.flush')])
        if (box.scrollWidth > box.clientWidth) flaws.push('overflows: ' + box.outerHTML.slice(0, 200));
    for (const one of document.querySelectorAll('input:not([type=hidden], [hidden]), select, textarea, button'))
        if (!one.labels.length && !one.ariaLabel && !(one.matches('button') && one.textContent))
            flaws.push('has no name: ' + one.outerHTML);
    return flaws";

/// A browser on one site. It is closed when it is dropped.
pub struct Chromium {
    pub client: Client,
    site: String,
    /// The session, for chromedriver's own commands.
    session: Api,
    driver: Child,
}

impl Chromium {
    pub async fn start(site: &str) -> Self {
        let mut command = Command::new("chromedriver");
        let mut driver = (command.arg("--port=0").stdout(Stdio::piped()).spawn()).unwrap();
        let mut lines = BufReader::new(driver.stdout.take().unwrap()).lines();
        let port = lines.find_map(|line| {
            let line = line.unwrap();
            Some(line.split_once("successfully on port ")?.1.replace('.', ""))
        });
        std::thread::spawn(move || lines.count());
        let address = format!("http://127.0.0.1:{}", port.unwrap());
        // Chromium's own sandbox refuses to run as root, which CI is.
        let arguments = "--headless --no-sandbox --disable-gpu --disable-dev-shm-usage \
            --no-proxy-server --disable-background-networking --disable-component-update --hide-scrollbars \
            --enable-features=BackForwardCache";
        let wishes = json!({
            "goog:chromeOptions": { "args": Vec::from_iter(arguments.split_whitespace()) },
            "goog:loggingPrefs": { "browser": "ALL" },
        });
        let mut builder = ClientBuilder::new(HttpConnector::new());
        builder.capabilities(wishes.as_object().unwrap().clone());
        let client = builder.connect(&address).await.unwrap();
        let id = client.session_id().await.unwrap().unwrap();
        let browser = Self {
            client,
            site: site.into(),
            session: Api::new(&format!("{address}/session/{id}"), ""),
            driver,
        };
        browser.resize(WIDE, HEIGHT);
        browser
    }

    fn command(&self, path: &str, body: Value) -> Value {
        let response = (self.session).send("POST", path, &[], body.to_string().as_bytes());
        response.unwrap().json(200)["value"].take()
    }

    /// Sends a command of the DevTools protocol.
    pub fn devtools(&self, name: &str, parameters: Value) {
        self.command(
            "/goog/cdp/execute",
            json!({ "cmd": name, "params": parameters }),
        );
    }

    pub fn resize(&self, width: u32, height: u64) {
        let screen =
            json!({ "width": width, "height": height, "deviceScaleFactor": 1, "mobile": false });
        self.devtools("Emulation.setDeviceMetricsOverride", screen);
    }

    /// Takes the errors and warnings in the console, where violations of the CSP show too.
    pub fn console_errors(&self) -> Vec<String> {
        let log = self.command("/se/log", json!({ "type": "browser" }));
        let entries = log.as_array().unwrap().iter();
        entries
            .filter(|entry| entry["level"] == "SEVERE" || entry["level"] == "WARNING")
            .map(|entry| entry["message"].to_string())
            .collect()
    }

    pub async fn open(&self, path: &str) {
        self.client
            .goto(&format!("{}{path}", self.site))
            .await
            .unwrap();
    }

    pub async fn path(&self) -> String {
        self.client.current_url().await.unwrap().path().into()
    }

    pub async fn script(&self, script: &str) -> Value {
        self.client.execute(script, Vec::new()).await.unwrap()
    }

    /// Waits for an element that has this phrase in its text.
    pub async fn wait_for_text(&self, selector: &str, phrase: &str) -> Element {
        let start = Instant::now();
        loop {
            for element in self
                .client
                .find_all(Locator::Css(selector))
                .await
                .unwrap_or_default()
            {
                if element.text().await.is_ok_and(|text| text.contains(phrase)) {
                    return element;
                }
            }
            if start.elapsed() > Duration::from_secs(60) {
                let page = self.script("return document.body.innerText").await;
                panic!("no {selector} with {phrase:?} in {page}");
            }
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
    }

    pub async fn click(&self, selector: &str, phrase: &str) {
        self.wait_for_text(selector, phrase)
            .await
            .click()
            .await
            .unwrap();
    }

    pub async fn type_in(&self, selector: &str, keys: &str) {
        self.wait_for_text(selector, "")
            .await
            .send_keys(keys)
            .await
            .unwrap();
    }

    /// Replaces a field's text at once.
    pub async fn paste(&self, selector: &str, text: &str) {
        let script = "const field = document.querySelector(arguments[0]);
            field.value = arguments[1]; field.dispatchEvent(new Event('input'))";
        self.client
            .execute(script, vec![selector.into(), text.into()])
            .await
            .unwrap();
    }

    pub async fn value(&self, selector: &str) -> String {
        self.wait_for_text(selector, "")
            .await
            .prop("value")
            .await
            .unwrap()
            .unwrap()
    }

    pub async fn wait_for_value(&self, selector: &str, value: &str) {
        let start = Instant::now();
        let script = format!("return document.querySelector({selector:?})?.value");
        while self.script(&script).await != value {
            let has_time = start.elapsed() < Duration::from_secs(20);
            assert!(
                has_time,
                "{selector} has {}, not {value:?}",
                self.script(&script).await
            );
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
    }

    pub async fn choose(&self, selector: &str, value: &str) {
        let menu = self.wait_for_text(selector, "").await;
        menu.select_by_value(value).await.unwrap();
    }

    /// Asserts that the page is sound, on a phone and on a wide screen.
    pub async fn inspect(&self, name: &str) {
        let folder = std::env::var_os(SCREENSHOTS).map(PathBuf::from);
        for (width, size) in [(PHONE, "narrow"), (WIDE, "wide")] {
            self.resize(width, HEIGHT);
            let flaws = self.script(FIND_DEFECTS_JS).await;
            if let Some(folder) = &folder {
                std::fs::create_dir_all(folder).unwrap();
                // A frame takes a moment to tell its new height.
                tokio::time::sleep(Duration::from_millis(100)).await;
                let height = self
                    .script("return document.documentElement.scrollHeight")
                    .await;
                self.resize(width, height.as_u64().unwrap().min(2600));
                for scheme in ["dark", "light"] {
                    let features = json!([{ "name": "prefers-color-scheme", "value": scheme }]);
                    self.devtools(
                        "Emulation.setEmulatedMedia",
                        json!({ "features": features }),
                    );
                    let picture = self.client.screenshot().await.unwrap();
                    std::fs::write(folder.join(format!("{name}-{size}-{scheme}.png")), picture)
                        .unwrap();
                }
            }
            assert_eq!(flaws, json!([]), "{name}, {size}");
        }
        self.resize(WIDE, HEIGHT);
        assert_eq!(self.console_errors(), [""; 0], "{name}");
    }
}

impl Drop for Chromium {
    fn drop(&mut self) {
        let _ = self.session.send("DELETE", "", &[], b"");
        let _ = self.driver.kill();
        let _ = self.driver.wait();
    }
}
