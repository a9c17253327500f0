//! Linked issues and commits' bodies, on their way to the agents.

use crate::harness::github::project::Issue;
use crate::harness::sample::AGENTS;
use crate::harness::*;

fn with_issue(description: &str, issue: Issue) -> World {
    let world = World::new();
    world.github.state().pull.description = description.into();
    world.github.state().project.issues.push(issue);
    world
}

#[test]
fn issues_and_bodies_reach_every_agent_and_the_verifier_masked() {
    let secret = format!("ghp_{}", "aB3dE5gH7jK9".repeat(3));
    let world = with_issue("Closes #3.", Issue::linked(3, &format!("Ship partial crates. I used {secret}")));
    world.github.state().project.issues.push(Issue { is_linked: false, ..Issue::linked(4, "Faxes get lost.") });
    let message = format!("Tidy up\n\nThe clamp is the caller's job now. Fixes #4, tried with {secret}");
    world.github.state().pull.push_saying(&message, &[file("NOTES.md", "Notes\n")]);
    world.model.finds(&[&rounding()]);
    world.action().run().complete();
    for words in ["Ship partial crates", "Faxes get lost", "the caller's job now"] {
        assert_eq!(world.model.readers_of(words), AGENTS, "{words}");
        assert!(world.model.asked("verify.")[0].text.contains(words), "{words}");
    }
    assert!(!world.model.saw(&secret));
}

#[test]
fn an_issue_of_another_private_repository_is_shown_to_no_model() {
    let world = with_issue("", Issue { repo: "harbour/incidents", ..Issue::linked(3, "The vault is open.") });
    world.action().run().complete();
    assert!(!world.model.saw("vault is open") && world.body().contains("1 confidential issue"));
    assert!(!world.published().contains("incidents"));
}

#[test]
fn a_token_that_may_not_read_issues_still_reviews_and_says_what_to_grant() {
    let world = with_issue("Closes #3.", Issue::linked(3, "Ship partial crates."));
    world.github.state().project.is_restricted = true;
    world.review(&[&rounding()]);
    world.assert_posted(&[&rounding()]);
    assert!(world.body().contains("`issues: read`"), "{}", world.body());
}

#[test]
fn a_local_branch_brings_its_commits_bodies() {
    let world = World::new();
    world
        .github
        .state()
        .pull
        .push_saying("Tidy up\n\nThe clamp is the caller's job now.", &[file("NOTES.md", "Notes\n")]);
    world.cli(&["local"]).within(&world.clone_branch().path).run().exits(0);
    assert_eq!(world.model.readers_of("the caller's job now"), AGENTS);
}

#[test]
fn an_issue_that_only_a_hidden_comment_closes_is_not_read_although_it_is_linked() {
    let world = with_issue("<!-- For example: Closes #3 -->\nCloses #4", Issue::linked(3, "Ship partial crates."));
    world.github.state().project.issues.push(Issue::linked(4, "Faxes get lost."));
    world.action().run().complete();
    assert!(!world.model.saw("partial crates") && world.model.saw("Faxes get lost"));
}
