//! Tests against real repositories, with the `git` program as the reference.

mod changes;
mod checkouts;
mod fetching;
mod histories;
mod patches;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;
use walkdir::WalkDir;

use super::{Checkout, Store};

/// A repository in a temporary folder, with room beside it for a store.
struct Repo {
    temp: TempDir,
    root: PathBuf,
}

impl Repo {
    fn new() -> Self {
        let temp = TempDir::new().unwrap();
        let root = temp.path().canonicalize().unwrap().join("repo");
        fs::create_dir(&root).unwrap();
        let repo = Self { temp, root };
        repo.git(&["init", "-q", "--template=", "-b", "main"]);
        repo
    }

    fn output(&self, arguments: &[&str]) -> Vec<u8> {
        let output = git_command(&self.root).args(arguments).output().unwrap();
        assert!(output.status.success(), "git {arguments:?}: {}", String::from_utf8_lossy(&output.stderr));
        output.stdout
    }

    fn git(&self, arguments: &[&str]) -> String {
        String::from_utf8(self.output(arguments)).unwrap().trim().to_owned()
    }

    fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    fn remove(&self, path: &str) {
        fs::remove_file(self.root.join(path)).unwrap();
    }

    fn link(&self, path: &str, target: &str) {
        std::os::unix::fs::symlink(target, self.root.join(path)).unwrap();
    }

    fn commit(&self, subject: &str) -> String {
        self.git(&["add", "-A"]);
        self.git(&["commit", "-q", "--allow-empty", "-m", subject]);
        self.git(&["rev-parse", "HEAD"])
    }

    fn checkout(&self) -> Checkout {
        Checkout::discover(&self.root).unwrap()
    }

    fn store(&self) -> Store {
        self.new_store(Some(&self.checkout()))
    }

    fn new_store(&self, lender: Option<&Checkout>) -> Store {
        Store::create(&TempDir::new_in(&self.temp).unwrap().keep(), lender).unwrap()
    }

    /// Every file with its content and time of change, `.git` included.
    fn fingerprint(&self) -> Vec<(PathBuf, Vec<u8>, std::time::SystemTime)> {
        let entries = WalkDir::new(&self.root).sort_by_file_name().into_iter().map(Result::unwrap);
        let files = entries.map(|entry| entry.into_path()).filter(|path| !path.is_dir());
        files
            .map(|path| (path.clone(), fs::read(&path).unwrap(), path.metadata().unwrap().modified().unwrap()))
            .collect()
    }
}

fn git_command(dir: &Path) -> Command {
    let mut command = Command::new("git");
    command.current_dir(dir).env_clear().env("PATH", env!("PATH")).env("GIT_CONFIG_NOSYSTEM", "1");
    command.envs([("GIT_AUTHOR_DATE", "2024-05-06T12:00:00Z"), ("GIT_COMMITTER_DATE", "2024-05-06T12:00:00Z")]);
    command.args(["-c", "user.name=Ada", "-c", "user.email=ada@example.com", "-c", "maintenance.auto=false"]);
    command
}

/// `name 1` to `name count`, a line each.
fn numbered(name: &str, count: usize) -> String {
    (1..=count).map(|number| format!("{name} {number}\n")).collect()
}
