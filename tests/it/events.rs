//! Each event finds its pull request, or says why it has none.

use crate::harness::github::NUMBER;
use crate::harness::sample::{AGENTS, faulty_file};
use crate::harness::*;

#[test]
fn a_fork_is_reviewed_from_the_default_branch_by_the_trusted_events() {
    for event in [Event::PullRequestTarget, Event::WorkflowRun] {
        let world = World::new();
        world.github.state().pull.move_to_fork();
        world.model.finds(&[&bypass().unquoted()]);
        world.action().event(event).run().complete();
        world.assert_posted(&[&bypass()]);
    }
}

#[test]
fn a_workflow_run_for_an_older_head_is_skipped() {
    let world = World::new();
    world.github.state().pull.move_to_fork();
    let job = world.action().event(Event::WorkflowRun).ready();
    world.push(&[faulty_file("src/mixer.rs").0]);
    job.run().expect(0, "skipped");
    assert!(world.model.asked("").is_empty());
}

#[test]
fn a_dispatch_reviews_everything_again() {
    let world = World::new();
    world.review(&[]);
    world.model.finds(&[&bypass()]);
    world.action().event(Event::WorkflowDispatch).input("pr-number", &NUMBER.to_string()).run().complete();
    assert_eq!(world.model.agents(), AGENTS);
    world.assert_posted(&[&bypass()]);
}

#[test]
fn only_a_writers_command_starts_a_review() {
    let world = World::new();
    world.model.finds(&[&bypass()]);
    let comment = |author, body| {
        world.action().checkout(Checkout::Absent).event(Event::IssueComment(world.github.say(author, body))).run()
    };
    for (author, body) in
        [(STRANGER, "/review"), (READER, "/review"), (MAINTAINER, "Thanks!"), (MAINTAINER, "/reviewed it")]
    {
        comment(author, body).expect(0, "skipped");
    }
    assert!(world.model.asked("").is_empty() && !world.wrote_to_github());
    comment(MAINTAINER, "/review\r\n").complete();
    world.assert_posted(&[&bypass()]);
}

#[test]
fn a_command_that_fails_is_answered_once_and_only_to_a_writer() {
    let world = World::new();
    let [strangers, writers] = [STRANGER, MAINTAINER].map(|author| world.github.say(author, "/review"));
    let fails = |comment, dry_run| {
        let action = world.action().event(Event::IssueComment(comment));
        action.env("GITHUB_RUN_ID", "77").input("dry-run", dry_run).input("api-key", "").run()
    };
    fails(strangers, "false").expect(0, "skipped");
    fails(writers, "true").expect(64, "failed");
    world.action().input("api-key", "").run().expect(64, "failed");
    assert!(!world.wrote_to_github());
    for _ in 0..2 {
        fails(writers, "false").expect(64, "failed");
    }
    assert_eq!(world.published().matches("/actions/runs/77").count(), 1, "{}", world.published());
}

#[test]
fn a_command_that_is_refused_is_told_why_once() {
    let world = World::new();
    let comment = Event::IssueComment(world.github.say(MAINTAINER, "/review"));
    world.action().event(comment).input("max-total-tokens", "10").run().expect(2, "over-budget");
    assert!(world.published().contains("max-total-tokens"), "{}", world.published());
    assert_eq!(world.github.state().talk.conversation.len(), 2, "the command, and one answer");
}

#[test]
fn runs_whose_secrets_are_withheld_fall_back_to_built_in_checks() {
    let (fork, dependabot) = (World::new(), World::new());
    fork.github.state().pull.move_to_fork();
    dependabot.github.state().pull.author = "dependabot[bot]".into();
    for world in [fork, dependabot] {
        let run = world.action().token(READ_ONLY).input("api-key", "").run().expect(0, "limited");
        assert!(run.summary.to_lowercase().contains("built-in checks only") && !run.claims_clean(), "{}", run.summary);
    }
}

#[test]
fn events_without_a_pull_request_are_skipped() {
    let world = World::new();
    for event in [Event::Push, Event::MergeGroup] {
        let run = world.action().event(event).run().expect(0, "skipped");
        assert!(run.log().contains(event.name()) && world.model.asked("").is_empty(), "{run}");
    }
}
