use super::{Repo, numbered};
use crate::domain::change::FileStatus;
use crate::domain::diff::Side;
use crate::domain::patch::render;
use crate::outside::git::{Error, parse_patch};

const PATCH: &str = "--- a/src/lib.rs\n+++ b/src/lib.rs\n@@ -1,4 +1,4 @@\n one\n \n-two\n+2\n three\n";

#[test]
fn a_patch_means_the_same_however_it_was_saved() {
    let clean = parse_patch(PATCH.as_bytes()).unwrap();
    assert_eq!(clean.file("src/lib.rs").unwrap().changed(Side::Right).collect::<Vec<_>>(), [(3, "2")]);
    let variants = [
        PATCH.replace('\n', "\r\n"),
        format!("\u{feff}{PATCH}"),
        PATCH.trim_end().to_owned(),
        PATCH.replace(".rs\n", ".rs  \n"),
        PATCH.replace("\n \n", "\n\n"),
        PATCH.replace(" a/", " ").replace(" b/", " "),
        PATCH.replace("a/src/lib.rs", "src/lib.rs.orig\t2024-01-01 10:00:00").replace(" b/", " ./"),
        PATCH.replace(" a/", " ../old/").replace(" b/", " /srv/new/"),
        PATCH.replace("-1,4 +1,4", "-1,5 +1,5"),
        PATCH.lines().map(|line| format!("\x1b[1;32m{line}\x1b[m\n")).collect(),
        format!("diff --git i/src/lib.rs w/src/lib.rs\n{}", PATCH.replace(" a/", " i/").replace(" b/", " w/")),
        format!("diff --git a/one.rs b/src/lib.rs\ncopy from one.rs\ncopy to src/lib.rs\n{PATCH}"),
        format!("Subject: Fix\n\n--- not a file\n- a list\n---\n lib.rs | 2 +-\n\n{PATCH}-- \n2.47.0\n"),
    ];
    for variant in variants {
        assert_eq!(parse_patch(variant.as_bytes()).unwrap(), clean, "{variant}");
    }
    let utf16: Vec<u8> = format!("\u{feff}{PATCH}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(parse_patch(&utf16).unwrap(), clean);
    assert_eq!(parse_patch(b" \r\n").unwrap().files, []);
}

#[test]
fn recursive_diff_marks_absent_files_by_their_date() {
    let patch = "diff -ruN old/a b.rs new/a b.rs\n--- \"old/a b.rs\"\t1970-01-01 00:00:00 +0000\n\
        +++ \"new/a b.rs\"\t2024-01-01 10:00:00 +0000\n@@ -0,0 +1 @@\n+x\n\
        Binary files old/logo.png and new/logo.png differ\n\
        --- old/z.rs\t2024-01-01 10:00:00 -0500\n+++ new/z.rs\t1969-12-31 19:00:00 -0500\n@@ -1 +0,0 @@\n-y\n";
    let change = parse_patch(patch.as_bytes()).unwrap();
    let files: Vec<_> = change.files.iter().map(|file| (file.path.as_str(), file.status)).collect();
    assert_eq!(
        files,
        [("a b.rs", FileStatus::Added), ("logo.png", FileStatus::Modified), ("z.rs", FileStatus::Deleted)]
    );
}

#[test]
fn anything_else_is_refused() {
    let inputs = [
        "fn main() {}\n".to_owned(),
        "diff --cc lib.rs\n".to_owned(),
        PATCH.replace("+2\n three\n", ""),
        PATCH.replace("-1,4 +1,4", "-1,3 +1,2"),
        PATCH.replace("-1,4", "-4294967295,4"),
        format!("{PATCH}+uncounted\n"),
        format!("{PATCH}@@ -1 +1 @@\n-one\n+1\n"),
        format!("{PATCH}stray\n@@ -9 +9 @@\n-nine\n+9\n"),
        PATCH.repeat(2),
        format!("{PATCH}Only in new/src: added.rs\n"),
        format!("{PATCH}* Unmerged path both.rs\n"),
        format!("{PATCH}--- a/b.rs\n+++ b/b.rs\n@@@ -1 -1 +1 @@@\n++merged\n"),
        format!("Content-Transfer-Encoding: quoted-printable\n\n{PATCH}"),
        format!("diff --git a/src/lib.rs b/src/lib.rs\nnew file mode 100644\n{PATCH}"),
        format!(
            "commit 1111111\n{PATCH}commit 2222222\ndiff --git a/src/lib.rs b/b\nrename from src/lib.rs\nrename to b\n"
        ),
        "--- a/a.rs\n+++ b/a.rs\n@@ -1 +1 @@\n    [-one-]{+two+}\n".to_owned(),
    ];
    for input in inputs {
        assert!(matches!(parse_patch(input.as_bytes()), Err(Error::NotAPatch(_))), "{input}");
    }
}

#[test]
fn damaged_patches_never_panic() {
    let mut random = fastrand::Rng::with_seed(1);
    let patch = format!("diff --git \"a/\\303\\251\" \"b/\\303\\251\"\nindex 1..2 100644\n{PATCH}");
    for _ in 0..3000 {
        let mut bytes = patch.clone().into_bytes();
        for _ in 0..random.usize(1..4) {
            let at = random.usize(..bytes.len());
            bytes[at] = *random.choice(b"\n \"\\/+-@09,\xc3").unwrap();
        }
        if let Ok(change) = parse_patch(&bytes) {
            render(&change.files);
        }
    }
}

#[test]
fn a_patch_finds_its_trees_from_either_side() {
    let repo = Repo::new();
    for name in ["appended", "edited", "deleted", "old/name"] {
        repo.write(name, numbered(name, 20));
    }
    repo.write("windows", "a\r\nb\r\n");
    let base = repo.commit("Base");
    repo.write("appended", numbered("appended", 22));
    let appended = repo.commit("Append");
    repo.write("edited", numbered("edited", 20).replace("edited 2\n", "").replace("edited 15", "x\ny"));
    repo.git(&["mv", "old", "new"]);
    repo.remove("deleted");
    repo.write("windows", "a\r\nc\r\n");
    repo.write("deep/er/added", "new\n");
    let head = repo.commit("Head");

    let store = repo.store();
    let tree = |commit: &str| repo.git(&["rev-parse", &format!("{commit}^{{tree}}")]);
    let commands: [(&[&str], _, _); 3] = [
        (&["show", &appended], &base, &appended),
        (&["format-patch", "--stdout", "-1"], &appended, &head),
        (&["diff", "-U0", &base, &head], &base, &head),
    ];
    for (command, before, after) in commands {
        let patch = parse_patch(&repo.output(command)).unwrap();
        assert_eq!(parse_patch(render(&patch.files).as_bytes()).unwrap(), patch);
        for commit in [before, after] {
            assert_eq!(store.patched_tree(commit, &patch), Some((tree(before), tree(after))), "{command:?}");
        }
    }
    assert_eq!(store.patched_tree(&head, &parse_patch(PATCH.as_bytes()).unwrap()), None);
}

#[test]
fn subversion_marks_absent_and_binary_files_in_words() {
    let patch = "Index: a/new.c\n=====\n--- a/new.c\t(nonexistent)\n+++ a/new.c\t(working copy)\n@@ -0,0 +1 @@\n+x\n\n\
        Property changes on: a/new.c\n_____\nAdded: svn:executable\n## -0,0 +1 ##\n+*\n\
        Index: logo.png\n=====\nCannot display: file marked as a binary type.\nsvn:mime-type = image/png\n\
        Index: old.c\n=====\n--- old.c\t(revision 4)\n+++ old.c\t(nonexistent)\n@@ -1 +0,0 @@\n-y\n";
    let change = parse_patch(patch.as_bytes()).unwrap();
    let files: Vec<_> = change.files.iter().map(|file| (&*file.path, file.status, file.changed_lines())).collect();
    assert_eq!(
        files,
        [("a/new.c", FileStatus::Added, 1), ("logo.png", FileStatus::Modified, 0), ("old.c", FileStatus::Deleted, 1)]
    );
}

#[test]
fn escapes_in_the_code_of_a_plain_patch_stay() {
    let change = parse_patch(PATCH.replace("+2", "+\x1b[1m--- 2").as_bytes()).unwrap();
    assert_eq!(change.files[0].changed(Side::Right).collect::<Vec<_>>(), [(3, "\x1b[1m--- 2")]);
}

#[test]
fn a_context_diff_after_a_unified_one_is_refused() {
    let mixed = format!("{PATCH}*** a.c\n--- a.c\n***************\n*** 1 ****\n! a\n--- 1 ----\n! b\n");
    assert!(parse_patch(mixed.as_bytes()).unwrap_err().to_string().contains("context diff"));
}
