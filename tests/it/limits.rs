//! At and past each limit, the run ends and says what it left out.

use crate::harness::sample::faulty_file;
use crate::harness::*;

#[test]
fn a_source_file_that_cannot_be_read_rules_out_a_clean_verdict() {
    let sources = [("too-large", "// row\n".repeat(400_000)), ("unreadable", "// \0\npub fn hidden() {}\n".into())];
    for (state, text) in sources {
        let world = World::with(&[], &[file("src/opaque.rs", text)]);
        for _ in ["the first run", "a re-run"] {
            let run = world.action().checkout(Checkout::Absent).run().expect(1, "partial");
            assert_eq!(run.coverage()["src/opaque.rs"], state);
            assert!(!run.claims_clean() && !world.claims_clean(), "{run}");
            assert!(world.body().contains("`exclude`") && world.body().contains("src/opaque.rs"));
        }
    }
}

#[test]
fn large_or_binary_data_does_not() {
    let world = World::with(&[], &[file("rows.csv", "1,2,3\n".repeat(400_000)), file("logo.png", *b"\x89PNG\0")]);
    assert!(world.action().checkout(Checkout::Absent).run().complete().claims_clean());
}

#[test]
fn findings_beyond_the_markers_room_are_announced_and_found_again_without_repeats() {
    let (text, defects) = module("src/vast.rs", 420);
    let world = World::only(&[], &[file("src/vast.rs", text)]);
    // Shared among the agents, so that each answer fits its output limit.
    let agents = sample::AGENTS.into_iter().cycle();
    let defects: Vec<_> =
        defects.into_iter().zip(agents).map(|(defect, agent)| defect.by(agent, "RUST-ERR-001")).collect();
    world.model.finds(&defects.iter().collect::<Vec<_>>());
    let action = || world.action().checkout(Checkout::Absent).input("verify", "false");
    assert_eq!(action().run().complete().output("findings"), "420");
    assert!(world.body().contains("could not be remembered"), "{}", world.body());
    assert_eq!(action().run().complete().output("findings"), "420");
    let mut lines: Vec<_> = world.threads().into_iter().map(|thread| format!("{:?}", thread.place)).collect();
    lines.sort();
    assert!(lines.windows(2).all(|pair| pair[0] != pair[1]), "a line has two threads");
}

#[test]
fn a_change_too_large_to_remember_by_line_is_still_not_read_twice() {
    let edits: Vec<Edit> = (0..60)
        .map(|number| format!("data/part{number}.sql"))
        .map(|path| file(&path, "select\n  1;\n\n".repeat(60)))
        .collect();
    let world = World::only(&[], &edits);
    world.review(&[]);
    assert!(world.body().contains("too large to remember"), "{}", world.body());
    let (edit, defect) = faulty_file("src/mixer.rs");
    world.push(&[edit]);
    world.model.finds(&[&defect]);
    let coverage = world.action().run().complete().coverage();
    assert_eq!([&coverage["data/part0.sql"], &coverage["src/mixer.rs"]], ["reviewed-earlier", "reviewed"]);
}
