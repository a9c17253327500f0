//! What only Gitea and Forgejo need. `every_forge` has the rest, and `real_gitea` a real server.

use crate::harness::github::people::ACTIONS;
use crate::harness::github::talk::{Draft, Place};
use crate::harness::sample::{AFTER, STOCK};
use crate::harness::*;

fn draft(defect: &Defect, body: &str) -> Vec<Draft> {
    vec![Draft { place: Place::of(defect), start_line: None, body: body.into() }]
}

#[test]
fn a_suggestion_is_plain_code_and_a_remark_on_a_whole_file_is_listed() {
    let world = World::on(Forge::Gitea);
    let suggested =
        rounding().with("suggestion", "    items.div_ceil(12)\n}").with("end_line", rounding().line.unwrap() + 1);
    world.model.finds(&[&suggested, &layering()]);
    world.action().input("verify", "false").run().complete();
    world.assert_posted(&[&suggested]);
    let comment = world.thread_on(&suggested).opening().body.clone();
    assert!(comment.contains("In place of lines") && !comment.contains("```suggestion"), "{comment}");
    assert!(world.is_listed(&layering()));
}

#[test]
fn what_a_broken_request_left_pending_is_not_published_with_the_next_review() {
    let world = World::on(Forge::Gitea);
    let left = format!("{}\n\n<!-- reviewer:finding v1 default 0 -->", rounding().comment);
    world.github.state().start_review(ACTIONS, "", draft(&rounding(), &left)).unwrap();
    world.review(&[&rounding()]);
    world.assert_posted(&[&rounding()]);
}

#[test]
fn a_persons_own_draft_is_neither_published_nor_paid_for() {
    let world = World::on(Forge::Gitea);
    world.github.state().start_review(PERSONAL.login, "", draft(&bypass(), "Not sure yet.")).unwrap();
    let run = world.by_address("pr", &["--post-comments", "--assume-yes"]).run().exits(1);
    assert!(run.stderr.contains("unsubmitted review") && world.model.asked("").is_empty() && !world.wrote_to_github());
}

#[test]
fn on_a_fork_the_jobs_own_markers_are_not_believed_and_nothing_is_said_twice() {
    let world = World::on(Forge::Gitea);
    world.github.state().pull.move_to_fork();
    world.review(&[]);
    world.model.finds(&[&rounding()]);
    for _ in 0..2 {
        world.action().input("fail-on", "high").run().exits(3);
    }
    world.assert_posted(&[&rounding()]);
    assert!(world.reviews().len() == 2 && world.body().contains("not believed"));
    assert!(world.action().input("max-cost-per-pr", "9").run().exits(64).log().contains("account of its own"));

    world.action().token(PERSONAL).run().complete();
    world.model.forget();
    world.action().token(PERSONAL).run().complete();
    assert!(world.model.asked("").is_empty());
}

#[test]
fn on_a_fork_a_finding_stays_open_until_it_is_judged_fixed() {
    let world = World::on(Forge::Gitea);
    world.github.state().pull.move_to_fork();
    world.review(&[&rounding()]);
    world.push(&[file(STOCK, format!("// Stock.\n{AFTER}"))]);
    let gated = || world.action().input("fail-on", "high");
    world.model.finds(&[]);
    assert!(!gated().without_model().run().exits(3).log().contains("did not finish"));
    gated().run().exits(3);
    assert!(!world.body().contains("No issues found") && world.threads().len() == 1, "{}", world.body());
    world.model.checks(&[(&rounding(), "fixed")]);
    gated().run().exits(0);
}

#[test]
fn on_a_fork_what_an_earlier_state_says_never_stands_in_for_a_new_finding() {
    let world = World::on(Forge::Gitea);
    world.github.state().pull.move_to_fork();
    world.review(&[&rounding().severity("medium")]);
    world.model.finds(&[&rounding().severity("critical")]);
    world.model.checks(&[(&rounding(), "fixed")]);
    let run = world.action().input("fail-on", "critical").run().exits(3);
    assert_eq!(run.outputs["findings"], "1");
}

#[test]
fn a_command_in_the_body_of_a_submitted_review_is_obeyed() {
    let world = World::on(Forge::Gitea);
    world.review(&[&rounding()]);
    let command = format!("/review dismiss {STOCK}:{} on purpose", rounding().line.unwrap());
    world.github.state().start_review(MAINTAINER, &command, Vec::new()).unwrap();
    world.github.state().talk.reviews.last_mut().unwrap().submitted = true;
    world.action().input("fail-on", "high").run().exits(0);
}

#[test]
fn an_answer_whose_line_is_gone_goes_to_the_conversation_and_still_counts() {
    let world = World::on(Forge::Gitea);
    world.model.on("ask.", [Reply::json(json!({"reply": "A dozen."}))]);
    let question = world.github.comment(MAINTAINER, &rounding(), "/review why twelve?");
    world.push(&[file(STOCK, AFTER.replace("items / 12", "items / 6"))]);
    (0..2).for_each(|_| drop(world.action().run().complete()));
    let conversation = world.github.state().talk.conversation.clone();
    assert!(conversation.len() == 1 && conversation[0].body.contains(&format!("#issuecomment-{question})")));
}

#[test]
fn the_state_is_found_behind_pages_of_line_comments() {
    let world = World::on(Forge::Gitea);
    let thread = world.github.comment(MAINTAINER, &bypass(), "A long talk.");
    for _ in 0..12 {
        world.github.reply(AUTHOR, thread, "Indeed.");
    }
    for _ in 0..5 {
        world.github.comment(AUTHOR, &untested(), "Hm.");
    }
    world.review(&[]);
    world.action().run().complete();
    assert!(world.model.asked("").is_empty() && world.reviews().len() == 1);
}

#[test]
fn a_token_for_github_or_another_server_is_not_sent() {
    let world = World::on(Forge::Gitea);
    let job = world.by_address("pr", &["--github-token", PERSONAL.secret]).env("GITHUB_TOKEN", PERSONAL.secret);
    let run = job.env("GITEA_URL", &world.model.url()).run().exits(0);
    assert!(run.stderr.contains("GITEA_TOKEN is not sent"), "{run}");
    assert!(world.github.state().calls.iter().all(|call| !call.headers.contains_key("authorization")));
}

#[test]
fn init_keeps_the_workflows_that_run_already_and_doctor_names_the_forge() {
    for (present, expected) in
        [("README.md", ".gitea"), (".github/workflows/ci.yml", ".github"), (".forgejo/workflows/ci.yml", ".forgejo")]
    {
        let world = World::only_on(Forge::Gitea, &[], &[file(present, "name: CI\n")]);
        let clone = world.clone_branch();
        let run = |command| world.cli(&[command]).within(&clone.path).token(PERSONAL).run().exits(0);
        assert!(run("init").stdout.contains("Settings > Actions > Secrets"));
        let path = format!("{expected}/workflows/reviewer.yml");
        assert!(clone.read(&path).contains("uses: https://") && !clone.read(&path).contains(['%']));
        let report = run("doctor").stdout;
        assert!(report.contains("harbour/depot on Gitea") && report.contains(&format!("{path} may post")), "{report}");
    }
}
