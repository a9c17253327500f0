use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use tempfile::TempDir;

use super::patch::{Edit, Patch, Workspace};
use super::suites;
use crate::domain::tree::{MemoryTree, Tree};
use crate::door::{Door, secrets};
use crate::outside::git::Checkout;

struct Repository {
    folder: TempDir,
    checkout: Checkout,
    door: Door,
}

impl Repository {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = TempDir::new().unwrap();
        let root = folder.path().join("repository");
        git2::Repository::init(&root).unwrap();
        files.iter().for_each(|(path, text)| crate::outside::file::replace(&root.join(path), text).unwrap());
        let door = Door::new(&vec!["private/".to_owned()].try_into().unwrap());
        Self { checkout: Checkout::discover(&root).unwrap(), folder, door }
    }

    fn workspace(&self) -> Workspace<'_> {
        Workspace { checkout: &self.checkout, door: &self.door }
    }

    fn patch(&self, edits: &[(&str, &str, &str)]) -> anyhow::Result<Patch> {
        let edit = |&(path, search, replace): &(&str, &str, &str)| Edit {
            path: path.into(),
            search: search.into(),
            replace: replace.into(),
        };
        self.workspace().patch(&edits.iter().map(edit).collect::<Vec<_>>())
    }

    fn read(&self, path: &str) -> String {
        fs::read_to_string(self.checkout.root().join(path)).unwrap()
    }
}

#[test]
fn line_endings_the_byte_order_mark_and_permissions_stay() {
    let repository = Repository::with(&[("run.sh", "\u{feff}one\r\ntwo\r\nthree\nfour")]);
    let path = repository.checkout.root().join("run.sh");
    fs::set_permissions(&path, fs::Permissions::from_mode(0o751)).unwrap();
    let edits = [("run.sh", "one\ntwo\n", "1\n2\n2½\n"), ("run.sh", "four", "4\n5"), ("new.txt", "", "new\n")];
    repository.workspace().apply(&repository.patch(&edits).unwrap()).unwrap();
    assert_eq!(repository.read("run.sh"), "\u{feff}1\r\n2\r\n2½\r\nthree\n4\n5");
    assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o751);
    assert_eq!(repository.read("new.txt"), "new\n");
}

#[test]
fn edits_that_are_unsafe_or_unclear_are_refused() {
    let files =
        [("a.txt", "aaa b\n"), (".gitignore", ".env\n"), (".env", "b"), ("private/key", "b"), ("../out/x", "b")];
    let repository = Repository::with(&files);
    let (root, outside) = (repository.checkout.root(), repository.folder.path().join("out"));
    symlink(&outside, root.join("folder")).unwrap();
    symlink(outside.join("x"), root.join("link")).unwrap();
    symlink(outside.join("absent"), root.join("dangling")).unwrap();
    let absolute = outside.join("x").display().to_string();
    let refused = [
        (("../out/x", "b", "c"), "inside the repository"),
        ((&absolute, "b", "c"), "inside the repository"),
        ((".GIT/hooks/pre-commit", "", "c"), "outside .git"),
        (("./private/new", "", "c"), "plain path"),
        (("private/key", "b", "c"), "excluded"),
        (("folder/new", "", "c"), "symbolic link"),
        (("link", "b", "c"), "symbolic link"),
        (("dangling", "", "c"), "symbolic link"),
        ((".env", "", "c"), "ignores"),
        (("a.txt", "aa", "c"), "more than once"),
        (("a.txt", "", "c"), "more than once"),
        (("a.txt", "z", "c"), "not there"),
        (("a.txt", "b", secrets::MASK), "placeholder"),
        (("a.txt", "b", "\x1b[2K"), "control characters"),
        (("a.txt", "b", "b"), "no change"),
    ];
    for (edit, cause) in refused {
        let error = format!("{:#}", repository.patch(&[edit]).err().unwrap_or_else(|| panic!("{edit:?} was taken")));
        assert!(error.contains(cause), "{edit:?}: {error}");
    }
}

#[test]
fn one_file_that_changed_meanwhile_stops_the_whole_patch() {
    let repository = Repository::with(&[("a.txt", "a"), ("b.txt", "b")]);
    let patch = repository.patch(&[("a.txt", "a", "1"), ("b.txt", "b", "2")]).unwrap();
    fs::write(repository.checkout.root().join("b.txt"), "b, and more").unwrap();
    assert!(repository.workspace().apply(&patch).is_err());
    assert_eq!([repository.read("a.txt"), repository.read("b.txt")], ["a", "b, and more"]);
    assert_eq!(repository.workspace().files().paths(), ["a.txt", "b.txt"]);
}

#[test]
fn each_changed_file_is_tested_from_its_nearest_manifest() {
    let tree = MemoryTree::from_iter([
        ("Cargo.toml", ""),
        ("crates/core/Cargo.toml", ""),
        ("api/go.mod", ""),
        ("api/store/db.go", ""),
        ("package.json", r#"{"scripts": {"test": "jest"}}"#),
        ("web/package.json", "{}"),
    ]);
    let changed =
        ["crates/core/src/a.rs", "crates/core/b.rs", "api/store/db.go", "api/gone/old.go", "web/a.ts", "a.py", "a.md"];
    let commands: Vec<_> = suites::relevant(&tree, changed).iter().map(ToString::to_string).collect();
    let go = ["go test ./... (in api)", "go test ./store/... (in api)"];
    assert_eq!(commands, ["npm test", go[0], go[1], "cargo test (in crates/core)"]);
}
