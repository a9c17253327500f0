//! Headless Chromium, driven through chromedriver with real clicks and keys.

use std::fs::{self, File};
use std::process::{Child, Command};
use std::time::Instant;

use reqwest::blocking::Client;
use tempfile::TempDir;

use super::served::{TIMEOUT, client, eventually};
use crate::harness::{Value, json};

/// WebDriver's codes for keys.
pub const CONTROL_ENTER: &str = "\u{e009}\u{e007}";
pub const ESCAPE: &str = "\u{e00c}";

/// Keep the browser from reaching for anything but the page.
const FLAGS: [&str; 10] = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-dev-shm-usage",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--window-size=1280,900",
];
/// The first visible element of a selector that holds a text, once the page takes answers.
const FIND: &str = "const [selector, text] = arguments;
    if (document.querySelector('body.busy') && document.querySelector('#question button.cancel')) return null;
    return [...document.querySelectorAll(selector)]
        .find((it) => it.checkVisibility() && !it.closest('[inert]') && it.textContent.includes(text));";

pub struct Chromium {
    driver: Child,
    client: Client,
    /// The address of the WebDriver session, once there is one.
    session: Option<String>,
    _folder: TempDir,
}

impl Chromium {
    pub fn open(address: &str) -> Self {
        let folder = TempDir::new().unwrap();
        let log = folder.path().join("log");
        let mut command = Command::new("chromedriver");
        command.arg("--port=0").env_clear().env("PATH", std::env::var("PATH").unwrap());
        command.env("HOME", folder.path()).env("TMPDIR", folder.path()).stdout(File::create(&log).unwrap());
        let driver = command.spawn().expect("cannot start chromedriver; install it and Chromium, as .ci/run does");
        let mut browser = Self { driver, client: client(), session: None, _folder: folder };
        let port = eventually("chromedriver listens", || {
            Some(fs::read_to_string(&log).ok()?.split_once("successfully on port ")?.1.split_once('.')?.0.to_owned())
        });
        // Chromium refuses to run as root with its sandbox.
        let flags: Vec<_> =
            FLAGS.into_iter().chain(rustix::process::geteuid().is_root().then_some("--no-sandbox")).collect();
        let wishes = json!({
            "goog:chromeOptions": {"args": flags},
            "goog:loggingPrefs": {"browser": "ALL"},
            "timeouts": {"script": TIMEOUT.as_millis() - 1_000},
        });
        let sessions = format!("http://127.0.0.1:{port}/session");
        let session = browser.post(&sessions, json!({"capabilities": {"alwaysMatch": wishes}})).unwrap();
        browser.session = Some(format!("{sessions}/{}", session["sessionId"].as_str().unwrap()));
        browser.visit(address);
        browser
    }

    pub fn visit(&self, address: &str) -> &Self {
        self.call("url", json!({"url": address})).unwrap();
        self
    }

    pub fn reload(&self) -> &Self {
        self.call("refresh", json!({})).unwrap();
        self
    }

    pub fn resize(&self, width: u32, height: u32) -> &Self {
        let params = json!({"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false});
        self.call("goog/cdp/execute", json!({"cmd": "Emulation.setDeviceMetricsOverride", "params": params})).unwrap();
        self
    }

    /// Runs the body of a function in the page, and waits for the promise that it may return.
    #[track_caller]
    pub fn evaluate(&self, script: &str) -> Value {
        self.call("execute/sync", json!({"script": script, "args": []})).unwrap()
    }

    #[track_caller]
    pub fn sees(&self, selector: &str, text: &str) -> &Self {
        self.act(selector, text, |_| Ok(Value::Null))
    }

    #[track_caller]
    pub fn clicks(&self, selector: &str, text: &str) -> &Self {
        self.act(selector, text, |element| self.call(&format!("element/{element}/click"), json!({})))
    }

    /// Waits for a question, and presses one of its buttons.
    #[track_caller]
    pub fn answers(&self, question: &str, label: &str) -> &Self {
        self.sees("#question", question).clicks("#question button", label)
    }

    /// Into a field, after what it holds.
    #[track_caller]
    pub fn types(&self, selector: &str, keys: &str) -> &Self {
        self.act(selector, "", |element| self.call(&format!("element/{element}/value"), json!({"text": keys})))
    }

    /// Wherever the focus is.
    pub fn presses(&self, key: &str) -> &Self {
        let strokes = json!([{"type": "keyDown", "value": key}, {"type": "keyUp", "value": key}]);
        self.call("actions", json!({"actions": [{"type": "key", "id": "keys", "actions": strokes}]})).unwrap();
        self
    }

    /// No script has failed, and the security policy has had nothing to refuse.
    #[track_caller]
    pub fn assert_no_errors(&self) {
        let log = self.call("se/log", json!({"type": "browser"})).unwrap();
        // A request fails when the command ends under it.
        let errors = log.as_array().unwrap().iter().filter(|it| it["level"] == "SEVERE" && it["source"] != "network");
        assert_eq!(errors.collect::<Vec<_>>(), [&Value::Null; 0]);
    }

    /// Tries until it works, since the page may draw an element anew at any time.
    #[track_caller]
    fn act(&self, selector: &str, text: &str, action: impl Fn(&str) -> Result<Value, Value>) -> &Self {
        let started = Instant::now();
        loop {
            let found = self.call("execute/sync", json!({"script": FIND, "args": [selector, text]})).unwrap();
            let element = found.as_object().and_then(|reference| reference.values().next()?.as_str());
            let outcome = element.map(&action);
            if let Some(Ok(_)) = outcome {
                return self;
            }
            if started.elapsed() > TIMEOUT / 2 {
                let page = self.evaluate("return document.body.innerText");
                panic!("no `{selector}` with `{text}`: {outcome:?}\n{}", page.as_str().unwrap());
            }
            std::thread::sleep(std::time::Duration::from_millis(25));
        }
    }

    fn call(&self, command: &str, body: Value) -> Result<Value, Value> {
        self.post(&format!("{}/{command}", self.session.as_ref().unwrap()), body)
    }

    fn post(&self, address: &str, body: Value) -> Result<Value, Value> {
        let response = self.client.post(address).json(&body).send().unwrap();
        let succeeded = response.status().is_success();
        let value = response.json::<Value>().unwrap()["value"].take();
        if succeeded { Ok(value) } else { Err(value) }
    }
}

impl Drop for Chromium {
    fn drop(&mut self) {
        if let Some(session) = &self.session {
            let _ = self.client.delete(session).send();
        }
        let _ = self.driver.kill();
        let _ = self.driver.wait();
    }
}
