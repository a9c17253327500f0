//! A real Gitea on loopback, with its data in a temporary folder. `GITEA_BINARY` names the program.

use std::fs::{self, File};
use std::net::TcpListener;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use regex::Regex;
use serde_json::{Value, json};
use tempfile::TempDir;

pub const ADMIN: &str = "keeper";
/// Gitea does not run as root, so root starts it as this user.
const NOBODY: u32 = 65_534;
/// Only a hang takes this long.
const PATIENCE: Duration = Duration::from_secs(180);
const RUNNER_SERVICE: &str = "api/actions/runner.v1.RunnerService";

pub struct RealGitea {
    pub url: String,
    pub admin_token: String,
    http: reqwest::blocking::Client,
    server: Child,
    home: TempDir,
}

/// Takes a repository's jobs as its runner would, to get their real events and tokens.
pub struct Runner<'a> {
    gitea: &'a RealGitea,
    identity: Value,
}

impl RealGitea {
    pub fn start() -> Self {
        let home = TempDir::new().unwrap();
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let url = format!("http://127.0.0.1:{port}");
        let settings = format!(
            "[server]\nHTTP_ADDR = 127.0.0.1\nHTTP_PORT = {port}\nROOT_URL = {url}/\nDISABLE_SSH = true\nOFFLINE_MODE = true\n\
             [database]\nDB_TYPE = sqlite3\n[security]\nINSTALL_LOCK = true\n[cron.update_checker]\nENABLED = false\n"
        );
        fs::write(home.path().join("app.ini"), settings).unwrap();
        if rustix::process::geteuid().is_root() {
            for path in [home.path(), &home.path().join("app.ini")] {
                std::os::unix::fs::chown(path, Some(NOBODY), Some(NOBODY)).unwrap();
            }
        }
        administer(home.path(), "migrate");
        let admin_token = add_user(home.path(), ADMIN, "all --admin");
        let server =
            program(home.path(), "web").stdout(File::create(home.path().join("log")).unwrap()).spawn().unwrap();
        #[expect(deprecated, reason = "the product has no other back end")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let http = reqwest::blocking::Client::builder().no_proxy().timeout(PATIENCE).build().unwrap();
        let gitea = Self { url, admin_token, http, server, home };
        until("the server", || gitea.http.get(format!("{}/api/healthz", gitea.url)).send().ok());
        gitea
    }

    /// Gives the new user's token, which has these scopes.
    pub fn add_user(&self, name: &str, scopes: &str) -> String {
        add_user(self.home.path(), name, scopes)
    }

    /// `request` is a method and a route, such as `GET user`. It must succeed.
    #[track_caller]
    pub fn as_user(&self, user: &str, request: &str, body: Value) -> Value {
        let (method, route) = request.split_once(' ').unwrap();
        let request = self.http.request(method.parse().unwrap(), format!("{}/api/v1/{route}", self.url));
        answer(request.bearer_auth(&self.admin_token).header("sudo", user).json(&body))
    }

    #[track_caller]
    pub fn get(&self, route: &str) -> Value {
        self.as_user(ADMIN, &format!("GET {route}"), Value::Null)
    }

    pub fn runner(&self, repo: &str) -> Runner<'_> {
        let token =
            &self.as_user(ADMIN, &format!("POST repos/{repo}/actions/runners/registration-token"), json!({}))["token"];
        let request = self.http.post(format!("{}/{RUNNER_SERVICE}/Register", self.url));
        let identity =
            answer(request.json(&json!({"name": "test", "token": token, "labels": ["ubuntu-latest"]})))["runner"]
                .take();
        Runner { gitea: self, identity }
    }
}

impl Runner<'_> {
    /// The context of the next job that is `wanted`. Those before it are passed over.
    pub fn job(&self, wanted: impl Fn(&Value) -> bool) -> Value {
        until("a job", || {
            let mut request = self.gitea.http.post(format!("{}/{RUNNER_SERVICE}/FetchTask", self.gitea.url));
            for name in ["uuid", "token"] {
                request = request.header(format!("x-runner-{name}"), self.identity[name].as_str().unwrap());
            }
            answer(request.json(&json!({}))).pointer("/task/context").filter(|context| wanted(context)).cloned()
        })
    }
}

impl Drop for RealGitea {
    fn drop(&mut self) {
        let _ = (self.server.kill(), self.server.wait());
    }
}

/// Gitea does much of its work a moment after it has answered.
#[track_caller]
pub fn until<T>(what: &str, ready: impl Fn() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        if let Some(found) = ready() {
            return found;
        }
        assert!(started.elapsed() < PATIENCE, "Gitea never showed {what}");
        std::thread::sleep(Duration::from_millis(200));
    }
}

#[track_caller]
fn answer(request: reqwest::blocking::RequestBuilder) -> Value {
    let response = request.send().unwrap();
    let (status, url, text) = (response.status(), response.url().clone(), response.text().unwrap());
    assert!(status.is_success(), "{url}: {status} {text}");
    serde_json::from_str(&text).unwrap_or_default()
}

fn add_user(home: &Path, name: &str, scopes: &str) -> String {
    let account =
        format!("--username {name} --email {name}@example.com --random-password --must-change-password=false");
    let printed =
        administer(home, &format!("admin user create {account} --access-token --access-token-scopes {scopes}"));
    Regex::new(r"\b[0-9a-f]{40}\b").unwrap().find(&printed).expect(&printed).as_str().into()
}

fn administer(home: &Path, arguments: &str) -> String {
    let output = program(home, arguments).output().unwrap();
    let printed = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(output.status.success(), "gitea {arguments}: {printed}");
    printed
}

fn program(home: &Path, arguments: &str) -> Command {
    let mut command =
        Command::new(std::env::var_os("GITEA_BINARY").expect("GITEA_BINARY must name Gitea; .ci/run installs it"));
    command.env_clear().env("PATH", "/usr/local/bin:/usr/bin:/bin").env("HOME", home).env("GITEA_WORK_DIR", home);
    command.current_dir(home).arg("--config").arg(home.join("app.ini")).args(arguments.split(' '));
    if rustix::process::geteuid().is_root() {
        command.uid(NOBODY).gid(NOBODY);
    }
    command
}
