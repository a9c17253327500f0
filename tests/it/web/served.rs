//! A command that serves its page, with no terminal.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Lines};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use reqwest::blocking::{Client, Response};

use crate::harness::job::Job;
use crate::harness::*;

/// Only a hang takes this long.
pub const TIMEOUT: Duration = Duration::from_secs(120);

pub struct Served {
    pub address: String,
    child: Child,
    /// Holds its standard output and standard error.
    folder: PathBuf,
}

/// What a page would know, from the stream of events.
pub struct Follower {
    events: Lines<BufReader<Response>>,
    sections: Value,
}

impl Served {
    pub fn start(world: &World, job: Job) -> Self {
        let folder = world.folder("served");
        let stream = |name| File::create(folder.join(name)).unwrap();
        let mut command = job.command();
        // On a desktop, a window would open.
        if command.get_envs().all(|(name, _)| name != "BROWSER") {
            command.env("BROWSER", "true");
        }
        let child = command.arg("--web").stdin(Stdio::null()).stdout(stream("stdout")).stderr(stream("stderr")).spawn();
        let mut served = Self { address: String::new(), child: child.unwrap(), folder };
        served.address = eventually("the address is printed", || {
            Some(served.printed("stderr").split_once("URL=")?.1.split_once('\n')?.0.to_owned())
        });
        served
    }

    pub fn printed(&self, stream: &str) -> String {
        fs::read_to_string(self.folder.join(stream)).unwrap()
    }

    pub fn follow(&self) -> Follower {
        let response = client().get(format!("{}events", self.address)).send().unwrap();
        Follower { events: BufReader::new(response).lines(), sections: json!({}) }
    }

    /// Gives the status.
    pub fn post(&self, path: &str, body: Value) -> u16 {
        client().post(format!("{}{path}", self.address)).json(&body).send().unwrap().status().as_u16()
    }

    pub fn signal(&self, name: &str) {
        Command::new("sh").args(["-c", &format!("kill -{name} {}", self.child.id())]).status().unwrap();
    }

    /// Gives its standard output and then its standard error.
    #[track_caller]
    pub fn exits(&mut self, code: i32) -> String {
        let status = eventually("the command ends", || self.child.try_wait().unwrap());
        let printed = self.printed("stdout") + &self.printed("stderr");
        assert!(status.code() == Some(code) && !printed.contains("panicked at"), "{status}\n{printed}");
        printed
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

impl Follower {
    /// So that `until` waits for the section's next value.
    pub fn forget(&mut self, section: &str) -> &mut Self {
        self.sections[section] = Value::Null;
        self
    }

    /// Reads on until there is a value at a JSON pointer, and gives all sections.
    pub fn until(&mut self, pointer: &str) -> &Value {
        while self.sections.pointer(pointer).is_none_or(Value::is_null) {
            let line = self.events.next().expect("the stream has ended").unwrap();
            let Some(news) = line.strip_prefix("data: ") else { continue };
            for (name, section) in serde_json::from_str::<serde_json::Map<_, _>>(news).unwrap() {
                self.sections[name] = section;
            }
        }
        &self.sections
    }
}

pub fn client() -> Client {
    #[expect(deprecated, reason = "the client needs a provider, and never speaks TLS")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    Client::builder().no_proxy().tls_certs_only([]).timeout(TIMEOUT).build().unwrap()
}

#[track_caller]
pub fn eventually<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(started.elapsed() < TIMEOUT, "waited in vain until {what}");
        std::thread::sleep(Duration::from_millis(25));
    }
}
