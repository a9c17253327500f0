//! Stores as they are written, edited by people, and read again.

use std::fs;
use std::path::Path;

use tempfile::tempdir;

use super::*;

fn issue(file: &str, line: u32, text: &str) -> Issue {
    Issue { rule: "no-casts".into(), file: file.into(), line: Some(line), text: text.into(), ..Issue::default() }
}

fn run(issues: &[Issue]) -> AuditRun {
    AuditRun {
        slug: "abc".into(),
        branch: "#12-fix(ui),a@b".into(),
        mode: "default".into(),
        finalized: true,
        groups: 2,
        rules: vec!["no-casts".into(), "clean,rule".into()],
        issues: issues.into(),
        ..AuditRun::default()
    }
}

fn put(root: &Path, path: &str, text: &str) {
    let path = root.join(STORES).join(path);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

fn edit(path: &Path, from: &str, to: &str) {
    fs::write(path, fs::read_to_string(path).unwrap().replace(from, to)).unwrap();
}

fn open(root: &Path, path: Option<&str>, rule: Option<&str>) -> Vec<String> {
    unresolved(root, path, rule).unwrap().iter().map(Issue::place).collect()
}

#[test]
fn issues_are_sorted_numbered_and_said_once() {
    let root = tempdir().unwrap();
    let first = Issue { is_error: true, column: Some(7), ..issue("a b.rs", 9, "One.") };
    let paths = write(root.path(), &run(&[issue("b.rs", 1, "Two."), first.clone(), first])).unwrap();
    let review = fs::read_to_string(paths.review).unwrap();
    assert!(review.starts_with("---\nformatVersion: 1\n"));
    assert!(review.ends_with(
        "_1 error(s), 1 warning(s)._\n\n# ERROR abc-1 no-casts `a b.rs:9:7`\n\nOne.\n\n# WARN abc-2 no-casts `b.rs:1`\n\nTwo.\n"
    ));
    let bullets = "- abc-1 - unresolved - no-casts - a b.rs:9:7\n- abc-2 - unresolved - no-casts - b.rs:1\n";
    assert!(fs::read_to_string(paths.resolution).unwrap().ends_with(bullets));
    assert_eq!(fs::read_dir(root.path().join(STORES).join("abc")).unwrap().count(), 2);
}

#[test]
fn any_text_and_path_read_back_and_forge_nothing() {
    let pieces =
        ["# ERROR abc-9 x `y:1`", "## Index", "- abc-1 - resolved", "\\", "\n", "\r", " ", "<!--", "%41", ":3"];
    let mut random = fastrand::Rng::with_seed(1);
    let mut noise = || (0..6).map(|_| random.choice(pieces).unwrap()).collect::<String>();
    for _ in 0..60 {
        let root = tempdir().unwrap();
        let hostile = Issue { rule: noise(), line: None, ..issue(&noise(), 1, &noise()) };
        write(root.path(), &run(std::slice::from_ref(&hostile))).unwrap();
        let expected = Issue { id: "abc-1".into(), text: field::normalise(&hostile.text), ..hostile };
        assert_eq!(read_all(root.path()).unwrap(), [run(&[expected])]);
    }
}

#[test]
fn statuses_and_notes_follow_their_findings() {
    let root = tempdir().unwrap();
    let before = [issue("b.rs", 1, "Moves."), issue("c.rs", 2, "Is reworded."), issue("d.rs", 3, "Goes.")];
    let paths = write(root.path(), &run(&before)).unwrap();
    edit(
        &paths.resolution,
        "1 - unresolved - no-casts - b.rs:1",
        "1 - Ignored - no-casts - b.rs:1 (legacy)\n  Ask Jo.",
    );
    edit(&paths.resolution, "2 - unresolved", "2 - resolved");
    edit(&paths.resolution, "3 - unresolved", "3 - ignored");

    let after = run(&[issue("a.rs", 1, "New."), issue("b.rs", 5, "Moves."), issue("c.rs", 2, "Other words.")]);
    for _ in 0..2 {
        write(root.path(), &after).unwrap();
        let text = fs::read_to_string(&paths.resolution).unwrap();
        let expected = "- abc-1 - unresolved - no-casts - a.rs:1\n- abc-2 - ignored - no-casts - b.rs:5 (legacy)\n  Ask Jo.\n\
                        - abc-3 - resolved - no-casts - c.rs:2\n<!-- No longer reported: ignored - no-casts - d.rs:3 -->\n";
        assert!(text.ends_with(expected), "{text}");
    }
}

#[test]
fn a_stop_between_the_two_files_misplaces_no_status() {
    let root = tempdir().unwrap();
    let old = [Issue { status: Status::Ignored, ..issue("b.rs", 1, "B.") }, issue("c.rs", 1, "C.")];
    let paths = write(root.path(), &run(&old)).unwrap();
    let old_review = fs::read(&paths.review).unwrap();
    write(root.path(), &run(&[issue("a.rs", 1, "A."), issue("b.rs", 1, "B."), issue("c.rs", 1, "C.")])).unwrap();
    fs::write(&paths.review, old_review).unwrap();
    assert_eq!(open(root.path(), None, None), ["c.rs:1"]);
}

#[test]
fn stores_of_other_tools_open_whole() {
    let root = tempdir().unwrap();
    let head = "---\nisFinalized: true\nrules: [a, b]\n---\n";
    let old = format!("\u{feff}{head}# WARN `my dir/50%25.ts:4:2`\n\nOne.\n# ERROR old-2 `z.ts:1`\nTwo.");
    put(root.path(), "old/REVIEW.md", &old.replace('\n', "\r\n"));
    put(root.path(), "old/RESOLUTION.md", "# Notes\r\n<!--\r\n- old-1 - ignored\r\n-->\r\nold-2 - RESOLVED");
    let index = "## Index\n- new-1 - ignored - a - x.ts:1\n- new-2 - unresolved - b - y.ts:2\n## Issues\n";
    let issues = "# WARN new-1 a `x.ts:1`\nX.\n# WARN new-2 b `y.ts:2`\nY.\n## Appendix\nNot an issue.";
    put(root.path(), "new/REVIEW.md", &format!("{head}{index}{issues}"));
    put(root.path(), "untracked/REVIEW.md", &format!("{head}# WARN `u.ts:1`\nU."));
    put(root.path(), "pending/REVIEW.md", "---\nisFinalized: false\n---\n");
    put(root.path(), "README.md", "Not a store.");

    let runs = read_all(root.path()).unwrap();
    assert_eq!(runs.iter().map(|run| run.slug.as_str()).collect::<Vec<_>>(), ["new", "old", "untracked"]);
    assert_eq!((runs[0].issues[1].text.as_str(), runs[1].rules.len()), ("Y.", 2));
    assert_eq!(open(root.path(), None, None), ["y.ts:2", "my dir/50%25.ts:4:2"]);
    assert_eq!(open(root.path(), Some("dir"), None), ["my dir/50%25.ts:4:2"]);
    assert_eq!(open(root.path(), Some("*.ts"), Some("b")), ["y.ts:2"]);
    assert!(open(root.path(), None, Some("a")).is_empty());
}

#[test]
fn what_cannot_be_read_is_named_and_never_overwritten() {
    let root = tempdir().unwrap();
    let run = run(&[issue("a.rs", 1, "A.")]);
    let paths = write(root.path(), &run).unwrap();
    edit(&paths.resolution, "1 - unresolved", "1 - done");
    let error = format!("{:#}", read_all(root.path()).unwrap_err());
    assert!(error.contains("RESOLUTION.md: line 5"), "{error}");
    edit(&paths.review, "formatVersion: 1", "formatVersion: 2");
    assert!(format!("{:#}", write(root.path(), &run).unwrap_err()).contains("upgrade"));
}

#[test]
fn slugs_stay_inside_the_stores() {
    assert!(Paths::of(Path::new("repository"), "v1.2_a-b").is_ok());
    for slug in ["", ".", "..", "a/b", "a b", "é"] {
        assert!(Paths::of(Path::new("repository"), slug).is_err(), "{slug}");
    }
}

#[cfg(unix)]
#[test]
fn nothing_is_written_through_a_link() {
    for link in [".agents", ".agents/reviews/abc", ".agents/reviews/abc/REVIEW.md"] {
        let (root, elsewhere) = (tempdir().unwrap(), tempdir().unwrap());
        let link = root.path().join(link);
        fs::create_dir_all(link.parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(elsewhere.path(), link).unwrap();
        assert!(write(root.path(), &run(&[])).unwrap_err().to_string().contains("symbolic link"));
        assert_eq!(fs::read_dir(elsewhere.path()).unwrap().count(), 0);
    }
}

#[test]
fn no_text_or_path_becomes_a_link_an_image_or_html() {
    use pulldown_cmark::{Event, Parser, Tag};

    let pieces =
        ["![x](y)", "[a]: b", "[a]", "<img src=x>", "`", "```", "```verbatim", "~~~", "\n", "- ", "\\", "word"];
    let mut random = fastrand::Rng::with_seed(2);
    let mut noise = || (0..6).map(|_| random.choice(pieces).unwrap()).collect::<String>();
    for _ in 0..200 {
        let (root, hostile) = (tempdir().unwrap(), issue(&noise(), 1, &noise()));
        let paths = write(root.path(), &run(std::slice::from_ref(&hostile))).unwrap();
        for text in [paths.review, paths.resolution].map(|path| fs::read_to_string(path).unwrap()) {
            let is_live = |event: Event| match event {
                Event::Html(html) | Event::InlineHtml(html) => html.contains("<img"),
                event => matches!(event, Event::Start(Tag::Link { .. } | Tag::Image { .. })),
            };
            assert!(!Parser::new(&text).any(is_live), "{text}");
        }
        let stored = issues(root.path()).unwrap().remove(0);
        assert_eq!((stored.file, stored.text.as_str()), (hostile.file, hostile.text.trim()));
    }
}
