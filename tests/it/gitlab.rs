//! What only GitLab needs. `every_forge` has the rest.

use std::fs;

use crate::harness::github::gitlab::INTERNAL;
use crate::harness::github::project::Issue;
use crate::harness::sample::STOCK;
use crate::harness::*;

fn code_quality(run: &Run) -> Vec<Value> {
    serde_json::from_str(&fs::read_to_string(run.workspace.join("gl-code-quality-report.json")).unwrap()).unwrap()
}

#[test]
fn a_jobs_token_alone_gives_the_code_quality_report() {
    let world = World::on(Forge::GitLab);
    world.model.finds(&[&rounding(), &underflow()]);
    let run = world.action().input("github-token", "").input("fail-on", "high").run().expect(3, "complete");
    let place = |defect: &Defect| {
        let entry =
            code_quality(&run).into_iter().find(|entry| entry["description"].to_string().contains(&defect.mark));
        entry.map(|entry| (entry["location"].clone(), entry["severity"].clone()))
    };
    for (defect, line) in [(rounding(), rounding().line), (underflow(), Some(1))] {
        assert_eq!(place(&defect), Some((json!({"path": STOCK, "lines": {"begin": line}}), json!("critical"))));
    }
    assert!(code_quality(&run).len() == 2 && run.stderr.contains("GITLAB_TOKEN") && !world.wrote_to_github(), "{run}");
}

#[test]
fn the_report_is_empty_only_after_a_complete_review() {
    let world = World::on(Forge::GitLab);
    world.model.on("review.tests", [Reply::broken(Ending::Refusal)]);
    let runs = [
        world.action().run().expect(1, "partial"),
        world.action().without_model().run().expect(0, "limited"),
        world.action().env("CI_MERGE_REQUEST_IID", "").run().expect(0, "skipped"),
        world.action().env("CI_MERGE_REQUEST_IID", "99").run().exits(64),
    ];
    assert_eq!(runs.map(|run| code_quality(&run)[0]["severity"].clone()), ["major", "info", "info", "major"]);
    world.model.finds(&[]);
    assert!(code_quality(&world.action().run().complete()).is_empty());
}

#[test]
fn a_suggestion_counts_its_lines_and_no_text_runs_as_a_quick_action() {
    let world = World::on(Forge::GitLab);
    let last = rounding().line.unwrap() + 1;
    let defect = rounding().saying("See !7.\n\n/merge\n\n```\n/approve\n```");
    world.model.finds(&[&defect.with("suggestion", "    items.div_ceil(12)\n}").with("end_line", last)]);
    world.action().input("verify", "false").run().complete();
    world.assert_posted(&[&rounding()]);
    let comment = world.thread_on(&rounding()).opening().body.clone();
    assert!(
        comment.contains("```suggestion:-0+1\n") && comment.contains("\\/merge") && !comment.contains("!7"),
        "{comment}"
    );
}

#[test]
fn a_comment_that_a_killed_run_posted_keeps_its_finding_open_though_no_agent_finds_it_again() {
    let world = World::on(Forge::GitLab);
    world.model.finds(&[&rounding()]);
    world.github.after(Call::writes, fault::kill(world.process()));
    world.action().run();
    world.model.finds(&[]);
    world.github.resolve(world.thread_on(&rounding()).id());
    for mode in ["on-request", "every-push"] {
        assert!(world.action().input("fail-on", "high").input("mode", mode).run().exits(3).is_open(&rounding()));
    }
    world.assert_posted(&[&rounding()]);
}

#[test]
fn a_refused_position_moves_its_finding_to_the_summary() {
    let world = World::on(Forge::GitLab);
    world.github.state().refused_paths.push(STOCK.into());
    world.review(&[&rounding()]);
    assert!(world.threads().is_empty() && world.is_listed(&rounding()));
}

#[test]
fn no_model_sees_a_confidential_issue_or_an_internal_note() {
    let world = World::on(Forge::GitLab);
    world.github.state().project.issues.push(Issue::linked(3, &format!("{INTERNAL} Embargoed.")));
    world.github.say(MAINTAINER, &format!("{INTERNAL} Embargoed. {}", rounding().comment));
    world.model.finds(&[&rounding()]);
    world.action().run().complete();
    world.assert_posted(&[&rounding()]);
    assert!(!world.model.saw("Embargoed") && world.body().contains("1 confidential issue"));
}

#[test]
fn a_skipped_pipeline_still_gives_each_waiting_command_its_outcome() {
    let world = World::on(Forge::GitLab);
    world.review(&[&rounding()]);
    world.github.state().pull.draft = true;
    let place = format!("{STOCK}:{}", rounding().line.unwrap());
    let commands = ["/review help", "/review dismiss src/none.rs:1", &format!("/review dismiss {place}")];
    let ids = commands.map(|command| world.github.say(MAINTAINER, command));
    for _ in 0..25 {
        world.github.say(STRANGER, "/review");
    }
    (0..2).for_each(|_| drop(world.action().input("fail-on", "high").run().exits(0)));
    assert_eq!(ids.map(|id| world.reactions_to(id).join(" ")), ["eyes +1", "eyes confused", "eyes +1"]);
    assert_eq!(world.published().matches("Nothing was dismissed").count(), 1);
}

#[test]
fn a_forks_pipeline_has_no_secrets_and_runs_the_built_in_checks() {
    let world = World::on(Forge::GitLab);
    world.github.state().pull.move_to_fork();
    world.action().input("github-token", "").input("api-key", "").run().expect(0, "limited");
}

#[test]
fn a_number_is_a_merge_request_of_the_remotes_subgroup() {
    let world = World::on(Forge::GitLab);
    let clone = world.clone_branch();
    world.model.finds(&[&rounding()]);
    world.cli(&["pr", "!41", "--post-comments", "-y"]).within(&clone.path).token(PERSONAL).run().exits(0);
    world.assert_posted(&[&rounding()]);
    assert!(world.cli(&["pr", "41"]).within(&clone.path).run().exits(64).stderr.contains("--forge"));
    assert!(world.by_address("check", &[]).without_env("GITLAB_TOKEN").run().exits(64).stderr.contains("GITLAB_TOKEN"));
}

#[test]
fn init_adds_a_job_and_never_replaces_the_projects_pipeline() {
    let world = World::on(Forge::GitLab);
    let clone = world.clone_branch();
    let run = |args: &[&str]| world.cli(args).within(&clone.path).token(PERSONAL).run().exits(0).stdout;
    assert!(run(&["init"]).contains("GITLAB_TOKEN") && clone.read(".gitlab-ci.yml").contains(".gitlab/reviewer.yml"));
    let job: Value = serde_saphyr::from_str(&clone.read(".gitlab/reviewer.yml")).unwrap();
    assert_eq!(
        (&job["code-review"]["script"], &job["code-review"]["variables"]["REVIEWER_PROVIDER"]),
        (&json!(["reviewer ci"]), &json!("anthropic"))
    );
    let report = run(&["doctor"]);
    assert!(report.contains("harbour/yard/depot on GitLab") && report.contains("brings in the review"), "{report}");

    clone.write(".gitlab-ci.yml", "test:\n  script: [make]\n");
    assert!(
        run(&["init", "--force"]).contains("Add this to .gitlab-ci.yml")
            && !clone.read(".gitlab-ci.yml").contains("include")
    );
    assert!(run(&["doctor"]).contains("brings in no review"));
}

#[test]
fn init_puts_the_job_in_a_stage_that_the_project_has() {
    for (stages, expected) in [("[.pre, build, deploy]", "stage: \"build\""), ("[build, test]", "stage: test")] {
        let world = World::only_on(Forge::GitLab, &[], &[file(".gitlab-ci.yml", format!("stages: {stages}\n"))]);
        let clone = world.clone_branch();
        world.cli(&["init", "--forge", "gitlab"]).within(&clone.path).run().exits(0);
        assert!(clone.read(".gitlab/reviewer.yml").contains(expected));
    }
}

#[test]
fn the_component_is_the_job_that_init_writes() {
    let read = |name| fs::read_to_string(format!("{}/templates/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let job = |text: &str| {
        let jobs: Value = serde_saphyr::from_str(&text.replace('%', "")).unwrap();
        let mut job = jobs.as_object().unwrap().values().next().unwrap().clone();
        for filled_in in ["/stage", "/image/name", "/variables", "/script"] {
            job.pointer_mut(filled_in).unwrap().take();
        }
        job
    };
    let component = read("review.yml");
    let (spec, jobs) = component.split_once("\n---\n").unwrap();
    assert_eq!(job(jobs), job(&read("init/gitlab.yml")));
    let spec: Value = serde_saphyr::from_str(spec).unwrap();
    let inputs = spec["spec"]["inputs"].as_object().unwrap();
    assert!(
        inputs.keys().all(|name| jobs.contains(&format!("$[[ inputs.{name} ]]")))
            && inputs.len() == jobs.matches("$[[").count()
    );
}

#[test]
fn a_skipped_push_still_hears_a_plain_reply_and_is_not_called_reviewed() {
    let world = World::on(Forge::GitLab);
    world.review(&[&rounding()]);
    world.push(&[file("src/more.rs", "pub fn more() {}\n")]);
    world.github.reply(MAINTAINER, world.thread_on(&rounding()).id(), "We only ship full crates.");
    world.model.on("reply.", [Reply::json(json!({"action": "dismiss", "reply": "Understood."}))]);
    let run = world.action().input("mode", "first-push").input("fail-on", "high").run().expect(0, "skipped");
    assert!(
        !run.claims_clean() && world.model.asked("review.").is_empty() && world.published().contains("Understood.")
    );
    assert_eq!(world.statuses(), ["success"]);
}

#[test]
fn a_status_joins_the_merge_requests_pipeline_and_never_makes_a_second() {
    for (is_for_the_head, expected) in [(true, vec![json!(5); 2]), (false, Vec::new())] {
        let world = World::on(Forge::GitLab);
        let commit = if is_for_the_head { world.head() } else { "f".repeat(40) };
        world.github.state().project.pipeline = Some(commit);
        world.action().run().complete();
        let calls = world.github.state().calls.clone();
        assert_eq!(
            Vec::from_iter(calls.iter().filter(|call| call.signals()).map(|call| call.body["pipeline_id"].clone())),
            expected
        );
    }
}

#[test]
fn the_default_branch_gets_an_empty_report_to_compare_with() {
    let world = World::on(Forge::GitLab);
    let job =
        world.action().env("CI_MERGE_REQUEST_IID", "").env("CI_COMMIT_BRANCH", "main").env("CI_DEFAULT_BRANCH", "main");
    assert!(code_quality(&job.run().exits(0)).is_empty() && world.github.state().calls.is_empty());
}

#[test]
fn an_empty_input_of_the_component_leaves_the_variable_its_say() {
    let world = World::on(Forge::GitLab);
    world.model.finds(&[&rounding()]);
    let mut job = world.action().input("fail-on", "high").ready().command();
    let flags = ["--provider=", "--model=", "--drafts=", "--fail-on=", "--max-cost="];
    assert_eq!(job.args(flags).output().unwrap().status.code(), Some(3));
}
