//! Starting the binary: as a step on a fresh runner, or from a shell.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::checkout::Checkout;
use super::event::Event;
use super::github::dialect::Forge;
use super::github::people::{Token, WRITE};
use super::github::{OWNER, SLUG};
use super::model::{API_KEY, CLAUDE, GPT};
use super::pipeline;
use super::relay::AUTHORITY;
use super::run::Run;
use super::server::lock;
use super::world::World;

/// Only a hang takes this long.
const TIMEOUT: Duration = Duration::from_secs(120);

/// The action, not yet on a runner.
#[must_use]
pub struct Action<'a> {
    job: Job<'a>,
    event: Event,
    checkout: Checkout,
}

/// A process that is ready to start. It inherits nothing but `PATH`.
#[must_use]
pub struct Job<'a> {
    world: &'a World,
    /// Holds the home, the streams and the runner's files.
    folder: PathBuf,
    /// The working directory.
    pub workspace: PathBuf,
    args: Vec<String>,
    variables: BTreeMap<String, String>,
    stdin: Vec<u8>,
}

/// Whichever process a world is running, for hooks that end it.
#[derive(Clone, Default)]
pub struct Process(Arc<Mutex<Option<Child>>>);

impl<'a> Action<'a> {
    pub(super) fn new(world: &'a World) -> Self {
        Self { job: Job::new(world, &["action"]), event: Event::PullRequest, checkout: Checkout::Shallow }
            .token(WRITE)
            .input("provider", "anthropic")
            .input("model", CLAUDE)
            .input("api-key", API_KEY)
            .input("base-url", &world.model.url())
    }

    pub fn input(self, name: &str, value: &str) -> Self {
        self.env(&format!("INPUT_{}", name.to_uppercase()), value)
    }

    pub fn env(self, name: &str, value: &str) -> Self {
        Self { job: self.job.env(name, value), ..self }
    }

    pub fn event(self, event: Event) -> Self {
        Self { event, ..self }
    }

    pub fn checkout(self, checkout: Checkout) -> Self {
        Self { checkout, ..self }
    }

    pub fn token(self, token: Token) -> Self {
        self.input("github-token", token.secret)
    }

    pub fn openai(self) -> Self {
        let url = self.job.world.model.url() + "/v1";
        self.input("provider", "openai").input("model", GPT).input("base-url", &url)
    }

    pub fn without_model(self) -> Self {
        ["provider", "model", "api-key", "base-url"].into_iter().fold(self, |action, name| action.input(name, ""))
    }

    /// Fixes the event's payload and checks out, so that a test can change things before the step starts.
    pub fn ready(self) -> Job<'a> {
        let Self { mut job, event, checkout } = self;
        let github = job.world.github.state();
        checkout.fill(&job.workspace, &github, &event.reference());
        if github.forge == Forge::GitLab {
            job.args = vec!["ci".into()];
            job.variables = pipeline::variables(&github, &job.workspace, std::mem::take(&mut job.variables));
            return job;
        }
        let (name, payload) = event.as_sent(&github);
        if github.forge == Forge::Gitea {
            let server = github.repo_url().replace(SLUG, "");
            job.variables.insert("GITHUB_API_URL".into(), format!("{server}api/v1"));
            job.variables.insert("GITHUB_SERVER_URL".into(), server);
        }
        let path = |name: &str| job.folder.join(name).display().to_string();
        fs::write(path("event.json"), payload.to_string()).unwrap();
        for name in ["output", "summary"] {
            File::create(path(name)).unwrap();
        }
        let actor = payload["sender"]["login"].as_str().unwrap();
        let runner = [
            ("CI", "true"),
            ("GITHUB_ACTIONS", "true"),
            ("GITHUB_ACTOR", actor),
            ("GITHUB_TRIGGERING_ACTOR", actor),
            ("GITHUB_EVENT_NAME", name),
            ("GITHUB_EVENT_PATH", &path("event.json")),
            ("GITHUB_OUTPUT", &path("output")),
            ("GITHUB_REF", &event.reference()),
            ("GITHUB_REPOSITORY", SLUG),
            ("GITHUB_REPOSITORY_OWNER", OWNER),
            ("GITHUB_SHA", &github.pull.commit_at(&event.reference())),
            ("GITHUB_STEP_SUMMARY", &path("summary")),
            ("GITHUB_WORKSPACE", &path("workspace")),
            ("RUNNER_TEMP", &path("tmp")),
        ];
        for (name, value) in runner {
            job.variables.entry(name.into()).or_insert_with(|| value.into());
        }
        job
    }

    #[track_caller]
    pub fn run(self) -> Run {
        self.ready().run()
    }
}

impl<'a> Job<'a> {
    pub(super) fn new(world: &'a World, args: &[&str]) -> Self {
        let folder = world.folder("run");
        for name in ["home", "tmp", "workspace"] {
            fs::create_dir(folder.join(name)).unwrap();
        }
        let (github, proxy, on_github) = (world.github.url(), world.proxy.url(), world.forge() == Forge::GitHub);
        let variables = [
            ("PATH", std::env::var("PATH").unwrap_or_default()),
            ("HOME", folder.join("home").display().to_string()),
            ("TMPDIR", folder.join("tmp").display().to_string()),
            ("GITHUB_API_URL", format!("{github}/api/v3")),
            ("GITHUB_GRAPHQL_URL", format!("{github}/api/graphql")),
            ("GITHUB_SERVER_URL", github),
            ("HTTP_PROXY", proxy.clone()),
            ("HTTPS_PROXY", proxy),
            ("NO_PROXY", "127.0.0.1".into()),
            // In place of the system's certificates, which every client would spend time on reading.
            ("SSL_CERT_FILE", AUTHORITY.into()),
        ];
        Self {
            world,
            workspace: folder.join("workspace"),
            folder,
            args: args.iter().map(ToString::to_string).collect(),
            variables: variables
                .into_iter()
                .filter(|(name, _)| on_github || !name.starts_with("GITHUB_"))
                .map(|(name, value)| (name.into(), value))
                .collect(),
            stdin: Vec::new(),
        }
    }

    pub fn env(mut self, name: &str, value: &str) -> Self {
        self.variables.insert(name.into(), value.into());
        self
    }

    pub fn without_env(mut self, name: &str) -> Self {
        self.variables.remove(name);
        self
    }

    pub fn within(self, folder: &Path) -> Self {
        Self { workspace: folder.into(), ..self }
    }

    pub fn stdin(self, bytes: impl Into<Vec<u8>>) -> Self {
        Self { stdin: bytes.into(), ..self }
    }

    pub fn token(self, token: Token) -> Self {
        let variable = self.world.forge().token_variable();
        self.env(&variable, token.secret)
    }

    pub fn without_model(mut self) -> Self {
        self.variables.retain(|name, _| !name.starts_with("ANTHROPIC_"));
        self
    }

    /// For tests that attach the process to something else, such as a terminal.
    pub fn command(&self) -> Command {
        let mut command = Command::new(binary());
        command.args(&self.args).env_clear().envs(&self.variables).current_dir(&self.workspace);
        command
    }

    #[track_caller]
    pub fn run(self) -> Run {
        let path = |name: &str| self.folder.join(name);
        fs::write(path("stdin"), &self.stdin).unwrap();
        let mut command = self.command();
        command.stdin(File::open(path("stdin")).unwrap());
        command.stdout(File::create(path("stdout")).unwrap()).stderr(File::create(path("stderr")).unwrap());
        let status = self.world.process().supervise(&mut command);
        let run = Run::collect(status.and_then(|status| status.code()), &self.folder, self.workspace);
        assert!(status.is_some(), "the run hung\n{run}");
        assert!(!run.stderr.contains("panicked at"), "the run panicked\n{run}");
        assert_eq!(self.world.proxy.refused(), [""; 0], "the run asked for another host\n{run}");
        assert_eq!(self.world.github.state().unknown, [""; 0], "the fake forge lacks these requests\n{run}");
        run
    }
}

/// `REVIEWER_BINARY` names another build to test, such as a release build.
fn binary() -> PathBuf {
    let path = std::env::var_os("REVIEWER_BINARY").unwrap_or(env!("CARGO_BIN_EXE_reviewer").into());
    std::path::absolute(path).unwrap()
}

impl Process {
    /// Returns once the process is gone.
    pub fn kill(&self) {
        if let Some(child) = lock(&self.0).as_mut() {
            child.kill().unwrap();
            child.wait().unwrap();
        }
    }

    /// What the runner sends first when a job is cancelled.
    pub fn interrupt(&self) {
        if let Some(child) = lock(&self.0).as_mut()
            && child.try_wait().unwrap().is_none()
        {
            Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
        }
    }

    /// None if the process had to be killed for taking too long.
    fn supervise(&self, command: &mut Command) -> Option<ExitStatus> {
        // The lock is taken first, so that a hook never finds the previous process.
        lock(&self.0).replace(command.spawn().unwrap());
        let started = Instant::now();
        while started.elapsed() < TIMEOUT {
            if let Some(status) = lock(&self.0).as_mut()?.try_wait().unwrap() {
                return Some(status);
            }
            std::thread::sleep(Duration::from_millis(10));
        }
        self.kill();
        None
    }
}
