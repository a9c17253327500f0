use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;

use super::{Repo, numbered};
use crate::domain::change::{Content, FileStatus};
use crate::domain::diff::Side;
use crate::domain::patch::render;
use crate::domain::tree::{MAX_FILE_BYTES, Unreadable};
use crate::outside::git::parse_patch;

/// Few distinct lines, so that most edits can be shown in several ways.
fn random_line(random: &mut fastrand::Rng) -> String {
    let common =
        ["", "}", "    }", "fn run() {", "    if ready {", "        go();", "-- note", "++ note", "@@ -1 +1 @@"];
    if random.u8(..3) == 0 {
        format!("    let v{} = 1;", random.u16(..))
    } else {
        random.choice(common).unwrap().into()
    }
}

#[test]
fn random_edits_and_renames_agree_with_git_and_survive_a_round_trip() {
    for seed in 0..4 {
        let mut random = fastrand::Rng::with_seed(seed);
        let repo = Repo::new();
        let mut files: Vec<Vec<String>> =
            (0..80).map(|_| (0..random.usize(..70)).map(|_| random_line(&mut random)).collect()).collect();
        let text = |index: usize, lines: &[String], random: &mut fastrand::Rng| {
            let ending = if index.is_multiple_of(7) { "\r\n" } else { "\n" };
            lines.join(ending) + if random.u8(..5) == 0 { "" } else { ending }
        };
        for (index, lines) in files.iter().enumerate() {
            repo.write(&format!("src/{index}.rs"), text(index, lines, &mut random));
        }
        let base = repo.commit("Base");
        for (index, lines) in files.iter_mut().enumerate() {
            for _ in 0..random.usize(..12) {
                let start = random.usize(..=lines.len());
                let end = lines.len().min(start + random.usize(..4));
                lines.splice(start..end, (0..random.usize(..4)).map(|_| random_line(&mut random)));
            }
            repo.remove(&format!("src/{index}.rs"));
            let folder = random.choice(["src/", "src/", "moved/", "src/new-"]).unwrap();
            repo.write(&format!("{folder}{index}.rs"), text(index, lines, &mut random));
        }
        let head = repo.commit("Head");

        let change = repo.store().change(&base, &head).unwrap();
        let expected = parse_patch(&repo.output(&["diff", &base, &head])).unwrap();
        assert_eq!(change.files.len(), expected.files.len(), "seed {seed}");
        for (ours, theirs) in change.files.iter().zip(&expected.files) {
            assert_eq!(ours, theirs, "seed {seed}");
        }
        assert_eq!(parse_patch(render(&change.files).as_bytes()).unwrap(), change, "seed {seed}");
    }
}

#[test]
fn odd_files_agree_with_git() {
    let repo = Repo::new();
    let names = ["a\tb.rs", "x b/y.rs", "naïve ✓.rs", "q\"uo\\te.rs", "line\nbreak.rs", "a/a/b.rs"];
    for name in names {
        repo.write(name, format!("{name:?}\nold"));
    }
    for name in ["script", "to-link", "folder", "re name"] {
        repo.write(name, numbered(name, 5));
    }
    repo.write("latin1.txt", b"caf\xe9\n");
    repo.write("bom.txt", "\u{feff}one\r\ntwo\r\n");
    repo.link("to-file", "script");
    let base = repo.commit("Base");

    for name in names {
        repo.write(name, format!("{name:?}\nnew"));
    }
    fs::set_permissions(repo.root.join("script"), fs::Permissions::from_mode(0o755)).unwrap();
    fs::write(repo.root.join(OsStr::from_bytes(b"caf\xe9.rs")), "named in Latin-1\n").unwrap();
    for name in ["to-link", "to-file", "folder", "re name"] {
        repo.remove(name);
    }
    repo.link("to-link", "script");
    repo.write("to-file", "now a file\n");
    repo.write("folder/inner", "inside\n");
    repo.write("re named é", numbered("re name", 5));
    repo.write("latin1.txt", b"th\xe9\n");
    repo.write("bom.txt", "\u{feff}one\r\n2\r\n");
    repo.write("empty", "");
    repo.write("image.png", b"\x89PNG\0");
    repo.git(&["add", "-A"]);
    repo.git(&["update-index", "--add", "--cacheinfo", &format!("160000,{base},vendor")]);
    let head = repo.git(&["write-tree"]);

    let store = repo.store();
    let change = store.change(&base, &head).unwrap();
    for option in ["--binary", "--no-prefix", "--src-prefix=old/"] {
        assert_eq!(change, parse_patch(&repo.output(&["diff", option, &base, &head])).unwrap(), "{option}");
    }
    assert_eq!(parse_patch(render(&change.files).as_bytes()).unwrap(), change);
    let file = |path| change.file(path).unwrap();
    for name in names {
        assert_eq!(file(name).changed(Side::Right).collect::<Vec<_>>(), [(2, "new")]);
    }
    assert_eq!(file("bom.txt").lines().map(|line| line.text.as_str()).collect::<Vec<_>>(), ["one", "two", "2"]);
    assert_eq!((file("script").content, file("script").changed_lines()), (Content::Text, 0));
    assert_eq!((file("to-file").status, file("to-file").ranges(Side::Right)), (FileStatus::Modified, vec![(1, 1)]));
    assert_eq!(file("re named é").old_path.as_deref(), Some("re name"));
    let contents = ["to-link", "vendor", "image.png"].map(|path| file(path).content);
    assert_eq!(contents, [Content::Symlink, Content::Submodule, Content::Binary]);

    let tree = store.tree(&head).unwrap();
    assert_eq!(tree.text("caf\u{fffd}.rs").unwrap(), "named in Latin-1\n");
    assert_eq!(tree.read("to-link"), Err(Unreadable::Link("script".into())));
    for path in ["", "folder", "vendor", "../repo/script", "/script", "script/x", "a\0b"] {
        assert_eq!(tree.read(path), Err(Unreadable::Missing), "{path}");
    }
    assert!(tree.paths().is_sorted() && !tree.paths().contains(&"vendor".to_owned()));
    let changed = store.changed_paths(&base, &head).unwrap();
    assert!(changed.contains(&"folder/inner".to_owned()) && !changed.contains(&"folder".to_owned()));
}

#[test]
fn attributes_hide_nothing_and_large_files_are_set_aside() {
    let repo = Repo::new();
    repo.write("lib.rs", "old\n");
    let base = repo.commit("Base");
    repo.write(".gitattributes", "* -diff\n*.rs binary\n");
    repo.write("lib.rs", "new\n");
    repo.write("large.sql", "x".repeat(MAX_FILE_BYTES + 1));
    let head = repo.commit("Head");

    let store = repo.store();
    let change = store.change(&base, &head).unwrap();
    assert_eq!(change.file("lib.rs").unwrap().changed_lines(), 2);
    assert_eq!(change.file("large.sql").unwrap().content, Content::TooLarge);
    assert_eq!(store.tree(&head).unwrap().read("large.sql"), Err(Unreadable::TooLarge));
}
