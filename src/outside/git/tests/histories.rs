use super::{Repo, numbered};

#[test]
fn log_blame_and_subjects_follow_both_sides_of_a_merge() {
    let repo = Repo::new();
    let text = numbered("line", 20);
    repo.write("src/lib.rs", &text);
    let first = repo.commit("Start");
    repo.git(&["checkout", "-q", "-b", "topic"]);
    repo.write("src/lib.rs", format!("top\n{text}"));
    repo.commit("Add a top");
    repo.write("other", "x");
    repo.commit("Elsewhere");
    repo.git(&["checkout", "-q", "main"]);
    repo.write("src/lib.rs", text.replace("line 19\n", "").replace("line 18", "eighteen"));
    let main = repo.commit("Spell it out");
    repo.git(&["checkout", "-q", "topic"]);
    repo.git(&["merge", "-q", "-m", "Merge", "main"]);
    let head = repo.git(&["rev-parse", "HEAD"]);

    let store = repo.store();
    let brought = store.messages(&main, &head, 10).into_iter().map(|message| message.subject);
    assert_eq!(Vec::from_iter(brought), ["Add a top", "Elsewhere", "Merge"]);
    let history = store.history(&head, None);
    let log = history.log("src/lib.rs", 10).unwrap();
    let mut subjects: Vec<_> = log.lines().map(|line| line.split_once(": ").unwrap().1).collect();
    subjects.sort_unstable();
    assert_eq!(subjects, ["Add a top", "Merge", "Spell it out", "Start"]);
    assert_eq!(history.log("", 1).unwrap(), format!("{head:.10} 2024-05-06 Ada: Merge"));
    assert!(history.log("absent", 5).is_err());

    let start = format!("{first:.10} 2024-05-06 Ada: Start");
    let edit = format!("{main:.10} 2024-05-06 Ada: Spell it out");
    let expected = format!("{start}\n    18  line 17\n{edit}\n    19  eighteen\n{start}\n    20  line 20");
    assert_eq!(history.blame("src/lib.rs", 18, u32::MAX).unwrap(), expected);
    assert!(history.blame("src/lib.rs", 0, 1).unwrap().contains("Add a top"));
    assert!(history.blame("src/lib.rs", 30, 40).unwrap_err().contains("20 lines"));
}
