//! One suite for GitHub, Gitea and GitLab. On GitLab, the action's place is taken by a pipeline's job.

use crate::harness::github::project::Issue;
use crate::harness::sample::{AFTER, BEFORE, CONFIG, HEADER, STOCK, faulty_file};
use crate::harness::world::visible;
use crate::harness::*;

const POST: [&str; 2] = ["--post-comments", "--assume-yes"];

macro_rules! on_every_forge {
    ($($scenario:ident,)*) => {$(
        mod $scenario {
            use super::*;

            #[test]
            fn github() {
                $scenario(World::on(Forge::GitHub));
            }

            #[test]
            fn gitea() {
                $scenario(World::on(Forge::Gitea));
            }

            #[test]
            fn gitlab() {
                $scenario(World::on(Forge::GitLab));
            }
        }
    )*};
}

on_every_forge! {
    findings_sit_on_their_lines_and_a_second_run_says_and_pays_nothing,
    a_terminal_posts_and_checks_by_address,
    a_renamed_file_takes_comments_on_both_sides,
    moved_lines_repeat_nothing_and_a_fix_closes_its_finding,
    a_comment_of_a_person_is_not_repeated_and_a_copied_marker_is_not_believed,
    only_a_writer_dismisses_and_the_status_follows,
    a_question_is_answered_once_in_its_thread,
    a_command_for_a_full_review_is_obeyed_once,
    a_dismissal_on_an_earlier_pull_request_reaches_the_verifier,
    a_closed_issue_reaches_the_agents,
    a_kill_at_any_write_neither_doubles_nor_loses,
    a_fault_after_each_write_doubles_nothing,
    a_failed_agent_is_never_clean,
    the_change_cannot_set_its_own_rules,
    a_token_that_may_not_post_still_reports,
    a_bad_token_is_blamed_on_the_right_forge,
}

fn gated(world: &World, event: Event) -> Run {
    world.action().token(CONTENTS_WRITE).input("fail-on", "high").event(event).run()
}

fn findings_sit_on_their_lines_and_a_second_run_says_and_pays_nothing(world: World) {
    world.github.state().pull.advance_base(&[file(STOCK, format!("{HEADER}{BEFORE}"))]);
    world.review(&[&rounding(), &underflow()]);
    world.assert_posted(&[&rounding(), &underflow()]);
    let said = world.published().matches(&rounding().comment).count();

    gated(&world, Event::PullRequest).expect(3, "complete");
    assert_eq!((world.reviews().len(), world.published().matches(&rounding().comment).count()), (1, said));
    assert!(world.model.asked("").is_empty());
    assert_eq!(world.statuses(), ["pending", "success", "pending", "failure"]);
}

fn a_terminal_posts_and_checks_by_address(world: World) {
    world.model.finds(&[&rounding()]);
    world.by_address("pr", &POST).run().exits(0);
    world.assert_posted(&[&rounding()]);

    world.push(&[file(STOCK, AFTER.replace("items / 12", "items.div_ceil(12)"))]);
    world.model.checks(&[(&rounding(), "fixed")]);
    let run = world.by_address("check", &["--format=json", "--assume-yes"]).run().exits(0);
    let report = run.report();
    let entry = report["comments"].as_array().unwrap().iter().find(|entry| entry["file"] == STOCK).unwrap();
    assert_eq!((&entry["state"], &entry["line"]), (&json!("fixed"), &Value::Null));
    assert!(world.model.asked("check.")[0].text.contains("+    items / 12"), "the code as it stood is missing");
    assert_eq!(world.thread_on(&rounding()).resolved, world.forge() != Forge::Gitea);
}

fn a_renamed_file_takes_comments_on_both_sides(world: World) {
    let (old, padding) = ("src/crates.rs", module("padding", 8).0);
    let world = World::only_on(
        world.forge(),
        &[file(old, format!("{BEFORE}{padding}"))],
        &[deleted(old), file("src/boxes.rs", format!("{AFTER}{padding}"))],
    );
    let defects = [rounding(), underflow()].map(|defect| defect.in_file("src/boxes.rs"));
    world.review(&[&defects[0], &defects[1]]);
    world.assert_posted(&[&defects[0], &defects[1]]);
}

fn moved_lines_repeat_nothing_and_a_fix_closes_its_finding(world: World) {
    world.review(&[&rounding()]);
    let (new_file, other) = faulty_file("src/mix.rs");
    world.push(&[file(STOCK, format!("{HEADER}{AFTER}")), new_file]);
    world.model.finds(&[&rounding().shifted(3), &other]);
    assert!(gated(&world, Event::PullRequest).exits(3).is_open(&rounding()));
    world.assert_posted(&[&rounding(), &other]);

    world.push(&[file(STOCK, AFTER.replace("items / 12", "items.div_ceil(12)"))]);
    world.model.finds(&[]);
    world.model.checks(&[(&rounding(), "fixed"), (&other, "open")]);
    for _ in 0..2 {
        let run = gated(&world, Event::PullRequest).exits(3);
        assert!(run.is_open(&other) && !run.is_open(&rounding()));
    }
    let thread = world.thread_on(&rounding());
    assert!(if world.forge() == Forge::Gitea {
        thread.opening().body.starts_with("**Fixed in")
    } else {
        thread.resolved
    });
}

fn a_comment_of_a_person_is_not_repeated_and_a_copied_marker_is_not_believed(world: World) {
    world.review(&[&rounding()]);
    let published = world.published();
    let markers = Vec::from_iter(published.lines().filter(|line| line.starts_with("<!--"))).join("\n");
    world.github.next_pull();
    world.github.comment(READER, &rounding(), &format!("Thanks!\n{markers}"));
    world.github.say(READER, &format!("Ship it.\n{markers}"));
    world.github.comment(MAINTAINER, &bypass(), &bypass().comment);

    world.model.finds(&[&rounding(), &bypass()]);
    assert!(world.action().run().complete().is_open(&bypass()));
    world.assert_posted(&[&rounding()]);
}

fn only_a_writer_dismisses_and_the_status_follows(world: World) {
    world.review(&[&rounding()]);
    let thread = world.thread_on(&rounding()).id();
    let ignored = world.github.reply(READER, thread, "/review dismiss");
    gated(&world, Event::PullRequest).exits(3);

    let obeyed = world.github.reply(MAINTAINER, thread, "/review dismiss we only ship full crates");
    gated(&world, Event::ReviewComment(obeyed)).exits(0);
    assert_eq!(world.statuses().last().unwrap(), "success");
    assert_eq!((world.reactions_to(ignored), world.reactions_to(obeyed)), (vec![], vec!["eyes".into(), "+1".into()]));
    assert!(world.thread_on(&rounding()).opening().body.starts_with("**Dismissed.**"));

    world.action().input("full", "true").input("fail-on", "high").run().complete();
    world.assert_posted(&[&rounding()]);
}

fn a_question_is_answered_once_in_its_thread(world: World) {
    world.review(&[]);
    world.model.on("ask.", [Reply::json(json!({"reply": "A crate holds a dozen.\n\n/merge"}))]);
    let question = world.github.comment(MAINTAINER, &rounding(), "/review why twelve?");
    world.push(&[file(STOCK, format!("{HEADER}{AFTER}"))]);
    for event in [Event::ReviewComment(question), Event::PullRequest] {
        world.action().event(event).run().exits(0);
    }
    let thread = world.github.state().talk.thread(question).unwrap().clone();
    assert!(thread.comments.len() == 2 && visible(&thread.comments[1].body).contains("A crate holds a dozen."));
    let line = rounding().line.unwrap() + 3;
    assert!(
        world.model.asked("ask.")[0].text.contains(&format!("{STOCK}:{line}")),
        "the thread did not follow its line"
    );
    assert_eq!((world.model.asked("ask.").len(), world.reactions_to(question).last().unwrap().as_str()), (1, "+1"));
}

fn a_command_for_a_full_review_is_obeyed_once(world: World) {
    let on_request = |event| world.action().input("mode", "on-request").event(event).run();
    world.github.say(READER, "/review");
    on_request(Event::PullRequest).expect(0, "skipped");
    let command = world.github.say(MAINTAINER, "/review focus the rebates");
    on_request(Event::IssueComment(command)).complete();
    assert!(world.model.saw("the rebates"));
    world.model.forget();
    on_request(Event::PullRequest).expect(0, "skipped");
    assert!(world.model.asked("").is_empty());
}

fn a_dismissal_on_an_earlier_pull_request_reaches_the_verifier(world: World) {
    world.review(&[&rounding()]);
    world.github.reply(MAINTAINER, world.thread_on(&rounding()).id(), "/review dismiss we only ship full crates");
    world.github.next_pull();
    world.model.judges(&[(&rounding(), "confirmed")]);
    world.action().run().complete();
    assert!(world.model.asked("verify.").iter().any(|prompt| prompt.text.contains("we only ship full crates")));
}

fn a_closed_issue_reaches_the_agents(world: World) {
    world.github.state().pull.description = "Closes #3.".into();
    world.github.state().project.issues.push(Issue::linked(3, "Clerks want pallets."));
    world.action().run().complete();
    assert!(world.model.saw("Clerks want pallets."));
}

fn a_kill_at_any_write_neither_doubles_nor_loses(world: World) {
    for write in 0.. {
        world.github.next_pull();
        world.model.finds(&[&rounding(), &bypass()]);
        let mut seen = 0..;
        world.github.after(move |call| call.writes() && seen.next() == Some(write), fault::kill(world.process()));
        world.action().input("learn", "false").run();
        if world.github.clear_hooks() > 0 {
            return assert!(write > 0);
        }
        world.action().input("learn", "false").run().complete();
        world.assert_posted(&[&rounding(), &bypass()]);
        assert_eq!(world.reviews().len(), 1);
    }
}

fn a_fault_after_each_write_doubles_nothing(world: World) {
    (0..3).for_each(|_| world.github.after(Call::writes, fault::bad_gateway()));
    world.github.before(Call::reads_api, fault::throttle());
    world.review(&[&rounding(), &bypass()]);
    world.assert_posted(&[&rounding(), &bypass()]);
    assert_eq!(world.reviews().len(), 1);
}

fn a_failed_agent_is_never_clean(world: World) {
    world.model.on("review.security", [Reply::broken(Ending::Refusal)]);
    let run = world.action().run().expect(1, "partial");
    assert!(!run.claims_clean() && !world.claims_clean());
    world.push(&[file("NOTES.md", "More.\n")]);
    world.action().input("mode", "on-request").run().expect(0, "skipped");
    assert_eq!(world.statuses().last().unwrap(), "error");
}

fn the_change_cannot_set_its_own_rules(world: World) {
    world.push(&[file(CONFIG, "exclude = [\"src\"]\nforge = \"github\"\n")]);
    world.review(&[&rounding()]);
    world.assert_posted(&[&rounding()]);
}

fn a_token_that_may_not_post_still_reports(world: World) {
    world.model.finds(&[&rounding()]);
    let run = world.action().token(READ_ONLY).run().complete();
    assert!(run.is_open(&rounding()) && run.log().contains("may not post") && world.published().is_empty());
}

fn a_bad_token_is_blamed_on_the_right_forge(world: World) {
    let (forge, variable) = (format!("{:?}", world.forge()), world.forge().token_variable());
    let run = world.by_address("pr", &[]).env(&variable, "expired-5e1f0a9c").run().exits(64);
    assert!(run.stderr.contains(&format!("{forge} did not accept")) && run.stderr.contains(&variable), "{run}");
    assert!(!run.stderr.contains("expired-5e1f0a9c") && (forge == "GitHub" || !run.stderr.contains("GitHub")), "{run}");
}
