//! GitHub's answers can trail a push, give up on a heavy change, or be withheld from the token.

use crate::harness::github::people::OUTSIDER;
use crate::harness::github::{NUMBER, SLUG};
use crate::harness::sample::{BEFORE, HEADER, STOCK, faulty_file};
use crate::harness::*;

#[test]
fn a_head_from_before_the_push_is_not_reviewed_as_the_new_one() {
    for (event, pushes) in [(Event::PullRequest, 1), (Event::PullRequest, 2), (Event::WorkflowRun, 1)] {
        let world = World::new();
        world.review(&[]);
        let stale = fault::stale_pull(&world.github.state());
        world.github.before(Call::reads_pull, stale);
        let added: Vec<_> = (0..pushes).map(|number| faulty_file(&format!("src/mixer{number}.rs"))).collect();
        added.iter().for_each(|(edit, _)| world.push(std::slice::from_ref(edit)));
        world.model.finds(&[&added[0].1]);
        let run = world.action().event(event).run().complete();
        assert_eq!(run.output("head-sha"), world.head());
        world.assert_posted(&[&added[0].1]);
    }
}

#[test]
fn a_stale_answer_before_posting_does_not_pass_for_a_newer_push() {
    let world = World::new();
    let (stale, mut reads) = (fault::stale_pull(&world.github.state()), 0..);
    world.github.before(move |call| call.reads_pull() && reads.next() == Some(1), stale);
    world.push(&[faulty_file("src/mixer.rs").0]);
    world.model.finds(&[&bypass()]);
    world.action().run().complete();
    world.assert_posted(&[&bypass()]);
    assert_eq!(world.github.clear_hooks(), 0);
}

#[test]
fn git_finds_the_merge_base_and_todays_settings_when_compare_gives_up() {
    for checkout in [Checkout::Absent, Checkout::Shallow, Checkout::Partial] {
        let world = World::new();
        {
            let github = &mut *world.github.state();
            github.diff_is_heavy = true;
            github.pull.advance_base(&[faulty_file("src/upstream.rs").0]);
            github.pull.merge_base_branch();
            let settings = file(".github/reviewer.toml", "fail-on = \"high\"\n");
            github.pull.advance_base(&[file(STOCK, format!("{HEADER}{BEFORE}")), settings]);
        }
        world.model.finds(&[&bypass().unquoted()]);
        let run = world.action().checkout(checkout).run().expect(3, "complete");
        world.assert_posted(&[&bypass()]);
        let subject = &run.report()["subject"];
        assert_eq!(subject["base_sha"], world.github.state().pull.merge_base);
        assert!(subject["commits"].as_array().unwrap().contains(&json!("Add ordering")), "{subject}");
        assert_eq!(run.coverage().into_keys().collect::<Vec<_>>(), [STOCK]);
    }
}

#[test]
fn someone_who_cannot_push_reviews_and_is_told_that_dismissals_were_not_heeded() {
    let world = World::new();
    world.github.say(MAINTAINER, &format!("/review dismiss {STOCK}:{}", bypass().line.unwrap()));
    world.model.finds(&[&bypass()]);
    let anonymous = world.cli(&["pr", &NUMBER.to_string(), "--repo", SLUG]).run().exits(0);
    assert!(anonymous.stdout.contains(&bypass().mark) && anonymous.stdout.contains("not heeded"), "{anonymous}");
    let run = world.cli(&["pr", &NUMBER.to_string(), "--repo", SLUG, "--post-comments", "-y"]).token(OUTSIDER).run();
    assert!(run.exits(0).stdout.contains("not heeded"));
    world.assert_posted(&[&bypass()]);
}

#[test]
fn a_command_is_not_obeyed_if_its_authors_rights_are_unknown() {
    let world = World::new();
    let comment = Event::IssueComment(world.github.say(MAINTAINER, "/review"));
    let run = world.action().event(comment).token(OUTSIDER).run().expect(0, "skipped");
    assert!(run.log().contains("may not ask") && world.model.asked("").is_empty(), "{run}");
}
