//! Real repositories, made with the `git` program.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

/// Every commit has this date, so only content can tell two commits apart.
const DATE: &str = "1767225600 +0000";

/// One path's new state in a commit.
#[derive(Debug, Clone)]
pub struct Edit {
    pub path: String,
    mode: &'static str,
    content: Option<Vec<u8>>,
}

/// A repository with a working tree.
pub struct WorkTree {
    pub path: PathBuf,
}

/// The bare repository that GitHub serves.
pub struct Origin {
    pub path: PathBuf,
}

pub fn file(path: &str, content: impl Into<Vec<u8>>) -> Edit {
    Edit { path: path.into(), mode: "100644", content: Some(content.into()) }
}

pub fn symlink(path: &str, target: &str) -> Edit {
    Edit { mode: "120000", ..file(path, target) }
}

pub fn deleted(path: &str) -> Edit {
    Edit { content: None, ..file(path, "") }
}

/// `git`, cut off from the configuration of whoever runs the tests.
pub fn command(folder: &Path) -> Command {
    let mut command = Command::new("git");
    command.current_dir(folder).env_clear().env("PATH", std::env::var_os("PATH").unwrap_or_default());
    command.env("GIT_CONFIG_NOSYSTEM", "1").env("GIT_CONFIG_GLOBAL", "/dev/null");
    for role in ["AUTHOR", "COMMITTER"] {
        command.env(format!("GIT_{role}_NAME"), "Devi").env(format!("GIT_{role}_EMAIL"), "devi@example.com");
        command.env(format!("GIT_{role}_DATE"), DATE);
    }
    command.args(["-c", "maintenance.auto=false", "-c", "gc.auto=0", "-c", "core.fsync=none"]);
    command
}

/// Runs `git`, which must succeed, and returns what it printed.
pub fn git(folder: &Path, args: &[&str]) -> String {
    git_with_input(folder, args, &[])
}

fn git_with_input(folder: &Path, args: &[&str], input: &[u8]) -> String {
    let output = output(command(folder).args(args), input);
    assert!(output.status.success(), "git {args:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).into_owned()
}

pub fn output(command: &mut Command, input: &[u8]) -> Output {
    let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = piped.spawn().expect("the tests need the git program");
    let mut stdin = child.stdin.take().unwrap();
    std::thread::scope(|scope| {
        scope.spawn(move || stdin.write_all(input));
        child.wait_with_output().unwrap()
    })
}

impl Origin {
    pub fn create(path: PathBuf) -> Self {
        for folder in ["objects", "refs"] {
            fs::create_dir_all(path.join(folder)).unwrap();
        }
        fs::write(path.join("HEAD"), "ref: refs/heads/main\n").unwrap();
        let config = "[core]\nbare = true\n[uploadpack]\nallowAnySHA1InWant = true\nallowFilter = true\n";
        fs::write(path.join("config"), config).unwrap();
        Self { path }
    }

    pub fn git(&self, args: &[&str]) -> String {
        git(&self.path, args).trim_end().into()
    }

    /// Returns the new commit's id. No branch moves.
    pub fn commit(&self, parent: Option<&str>, message: &str, edits: &[Edit]) -> String {
        let mut stream =
            format!("commit refs/import\nmark :1\ncommitter Devi <devi@example.com> {DATE}\n").into_bytes();
        write!(stream, "data {}\n{message}\n", message.len()).unwrap();
        if let Some(parent) = parent {
            writeln!(stream, "from {parent}").unwrap();
        }
        for Edit { path, mode, content } in edits {
            let Some(content) = content else {
                writeln!(stream, "D {path}").unwrap();
                continue;
            };
            write!(stream, "M {mode} inline {path}\ndata {}\n", content.len()).unwrap();
            stream.extend(content);
            stream.push(b'\n');
        }
        stream.extend(b"\nget-mark :1\nreset refs/import\n");
        // With no unpacking, an import is a single process.
        let args = ["-c", "fastimport.unpackLimit=0", "fast-import", "--quiet", "--force"];
        git_with_input(&self.path, &args, &stream).trim().into()
    }

    /// A commit with these parents, whose tree is the merge of `ours` and `theirs`.
    pub fn merge(&self, ours: &str, theirs: &str, parents: &[&str]) -> String {
        let tree = self.git(&["merge-tree", "--write-tree", ours, theirs]);
        let parents = parents.iter().flat_map(|parent| ["-p", parent]);
        self.git(
            &["commit-tree", &tree, "-m", "Join both lines of work"].into_iter().chain(parents).collect::<Vec<_>>(),
        )
    }

    pub fn set_ref(&self, name: &str, commit: &str) {
        write(&self.path.join(name), format!("{commit}\n"));
    }

    pub fn url(&self) -> String {
        format!("file://{}", self.path.display())
    }
}

impl WorkTree {
    pub fn git(&self, args: &[&str]) -> String {
        git(&self.path, args)
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        write(&self.path.join(path), content);
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path.join(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
    }

    pub fn commit_all(&self) {
        self.git(&["add", "--all"]);
        self.git(&["commit", "--quiet", "-m", "Carry on"]);
    }
}

/// Writes a file and the folders above it.
pub fn write(path: &Path, content: impl AsRef<[u8]>) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
}

/// Every regular file below a folder, sorted. Links are not followed.
pub fn files_below(folder: &Path) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        match entry.file_type().unwrap() {
            kind if kind.is_dir() => found.extend(files_below(&entry.path())),
            kind if kind.is_file() => found.push(entry.path()),
            _ => {}
        }
    }
    found.sort();
    found
}
