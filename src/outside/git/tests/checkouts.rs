use super::{Repo, git_command};
use crate::domain::tree::Unreadable;
use crate::outside::git::{Checkout, Error};

#[test]
fn a_linked_worktree_is_found_from_a_subfolder() {
    let repo = Repo::new();
    repo.write("src/lib.rs", "one\n");
    let head = repo.commit("First");
    repo.git(&["worktree", "add", "-q", "-b", "topic/x", "../linked"]);
    let linked = repo.root.with_file_name("linked");

    let checkout = Checkout::discover(&linked.join("src")).unwrap();
    assert_eq!((checkout.root(), checkout.current_branch().as_deref()), (linked.as_path(), Some("topic/x")));
    assert_eq!(checkout.merge_base("main", "HEAD").unwrap(), head);
    let store = repo.new_store(Some(&checkout));
    assert_eq!(store.staged_tree(&checkout, &[]).unwrap(), repo.git(&["rev-parse", "HEAD^{tree}"]));
    assert!(store.has(&head) && !store.has(&head[..12]) && !store.has(&repo.git(&["rev-parse", "HEAD:src/lib.rs"])));
}

#[test]
fn upstream_comes_before_origin_and_local_branches() {
    let repo = Repo::new();
    repo.commit("First");
    repo.git(&["branch", "-m", "work"]);
    assert!(matches!(repo.checkout().trunk_of("HEAD"), Err(Error::NoTrunk)));
    repo.git(&["branch", "-m", "main"]);
    assert_eq!(repo.checkout().trunk_of("HEAD").unwrap().name, "main");
    for name in ["a-fork", "origin", "upstream"] {
        repo.git(&["remote", "add", name, &format!("https://example.invalid/{name}")]);
    }
    repo.git(&["update-ref", "refs/remotes/origin/master", "HEAD"]);
    assert_eq!(repo.checkout().trunk_of("HEAD").unwrap().name, "origin/master");
    repo.git(&["update-ref", "refs/remotes/upstream/develop", "HEAD"]);
    repo.git(&["remote", "set-head", "upstream", "develop"]);
    assert_eq!(repo.checkout().trunk_of("HEAD").unwrap().name, "upstream/develop");
    let names: Vec<_> = repo.checkout().remotes().into_iter().map(|(name, _)| name).collect();
    assert_eq!(names, ["upstream", "origin", "a-fork"]);

    for (email, expected) in [("ADA@example.com", true), ("bob@example.com", false)] {
        repo.git(&["config", "user.email", email]);
        assert_eq!(repo.checkout().user_wrote_last_commit(), expected);
    }
}

#[test]
fn mistakes_are_usage_errors() {
    let repo = Repo::new();
    assert!(matches!(Checkout::discover(repo.temp.path()), Err(Error::NoRepository(_))));
    assert!(repo.checkout().resolve("nope").unwrap_err().is_usage());
    repo.git(&["init", "-q", "--object-format=sha256", "../wide"]);
    assert!(matches!(Checkout::discover(&repo.root.with_file_name("wide")), Err(Error::Unsupported { .. })));
}

#[test]
fn the_staged_tree_is_gits_and_the_checkout_is_untouched() {
    let repo = Repo::new();
    for path in ["a/b/c", "a.b", "a-b/c", "a0", "kept/file"] {
        repo.write(path, path);
    }
    repo.commit("First");
    assert!(!repo.checkout().has_uncommitted_work());
    repo.write("a/b/c", "staged");
    repo.git(&["add", "a"]);
    repo.write("a/b/c", "not staged");
    repo.write("intended", "later");
    repo.git(&["add", "-N", "intended"]);

    let before = repo.fingerprint();
    let tree = repo.store().staged_tree(&repo.checkout(), &[]).unwrap();
    assert!(repo.checkout().has_uncommitted_work());
    assert!(repo.fingerprint() == before);

    assert_eq!(tree, repo.git(&["write-tree"]));
}

#[test]
fn a_conflict_is_named() {
    let repo = Repo::new();
    repo.commit("First");
    for branch in ["left", "right"] {
        repo.git(&["checkout", "-q", "-b", branch, "main"]);
        repo.write("both.rs", branch);
        repo.commit(branch);
    }
    git_command(&repo.root).args(["merge", "left"]).output().unwrap();
    assert!(matches!(repo.store().staged_tree(&repo.checkout(), &[]), Err(Error::Conflict(path)) if path == "both.rs"));
}

#[test]
fn the_working_tree_leaves_out_ignored_files_and_follows_no_link() {
    let repo = Repo::new();
    repo.write(".gitignore", "ignored\n");
    repo.write("gone", "x");
    repo.write("edited", "old");
    repo.commit("First");
    repo.remove("gone");
    for path in ["edited", "ignored", "new/file"] {
        repo.write(path, "new");
    }
    repo.link("link", "new");

    let tree = repo.checkout().working_tree();
    assert_eq!(tree.paths(), [".gitignore", "edited", "link", "new/file"]);
    assert_eq!(tree.text("edited").unwrap(), "new");
    assert_eq!(tree.read("link"), Err(Unreadable::Link("new".into())));
    for path in ["link/file", "ignored", ".git/config"] {
        assert_eq!(tree.read(path), Err(Unreadable::Missing));
    }
}

#[test]
fn a_tree_that_cannot_be_listed_is_an_error_and_not_empty() {
    let repo = Repo::new();
    repo.write("rules/one.md", "rule");
    let (head, folder) = (repo.commit("First"), repo.git(&["rev-parse", "HEAD:rules"]));
    repo.remove(&format!(".git/objects/{}/{}", &folder[..2], &folder[2..]));
    assert!(matches!(repo.store().tree(&head), Err(Error::MissingObject(_))));
}

#[test]
fn a_worktree_whose_repository_is_gone_is_not_taken_for_a_plain_folder() {
    let repo = Repo::new();
    repo.write("../stray/.git", "gitdir: ../gone\n");
    assert!(matches!(Checkout::discover(&repo.root.with_file_name("stray")), Err(Error::Unsupported { .. })));
}
