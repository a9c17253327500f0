//! One pull request's life on a real Gitea, with the workflow that `init` writes and the jobs' own events and tokens.

use std::fs;

use crate::harness::github::SLUG;
use crate::harness::real_gitea::{ADMIN, RealGitea, Runner, until};
use crate::harness::sample::{AFTER, HEADER, STOCK};
use crate::harness::world::visible;
use crate::harness::*;

const PULL: &str = "repos/harbour/depot/pulls/1";
const WORKFLOW: &str = ".gitea/workflows/reviewer.yml";

/// The world gives the model and the commits. Its own forge is never asked.
struct Scene<'a> {
    world: World,
    gitea: &'a RealGitea,
    runner: Runner<'a>,
}

#[test]
#[ignore = "needs GITEA_BINARY, which .ci/run sets"]
fn a_pull_request_is_reviewed_questioned_and_closed() {
    let gitea = RealGitea::start();
    let scene = Scene::open(&gitea);
    let (model, defects) = (&scene.world.model, [rounding(), underflow(), bypass()]);
    let lines = |defect: &Defect| {
        scene
            .comments_with(&defect.mark)
            .into_iter()
            .map(|it| (it["original_position"].clone(), it["position"].clone()))
    };

    // A first review, whose job is then run again.
    model.finds(&defects.each_ref());
    let job = scene.job_of_the_head();
    scene.run(&job).exits(3);
    model.forget();
    scene.run(&job).exits(3);
    assert!(model.asked("").is_empty() && gitea.get(&format!("{PULL}/reviews")).as_array().unwrap().len() == 1);
    assert!(lines(&underflow()).eq([(json!(underflow().line), json!(0))]));

    // A push moves every line and fixes one defect.
    scene.world.push(&[file(STOCK, format!("{HEADER}{}", AFTER.replace("clerk.is_empty() || ", "")))]);
    scene.push();
    model.finds(&[&rounding().shifted(3), &underflow()]);
    model.checks(&[(&bypass(), "fixed")]);
    scene.run(&scene.job_of_the_head()).exits(3);
    assert!(lines(&rounding()).eq([(json!(0), json!(rounding().line))]));
    assert!(scene.comments_with(&bypass().mark)[0]["body"].as_str().unwrap().starts_with("**Fixed in"));

    // A question on a line is answered there.
    model.on("ask.", [Reply::json(json!({"reply": "Pallets come later."}))]);
    let question = json!([{"path": STOCK, "new_position": 5, "body": "/review what of bigger loads?"}]);
    gitea.as_user(ADMIN, &format!("POST {PULL}/reviews"), json!({"event": "COMMENT", "comments": question}));
    scene.run(&scene.runner.job(|job| job["event"]["action"] == "reviewed")).exits(3);
    assert_eq!(scene.comments_with("Pallets come later.")[0]["position"], 5);

    // A command in a review's body is answered in the conversation.
    gitea.as_user(ADMIN, &format!("POST {PULL}/reviews"), json!({"event": "COMMENT", "body": "/review help"}));
    scene.run(&scene.runner.job(|job| job["event"]["review"]["content"] == "/review help"));
    assert!(gitea.get(&format!("repos/{SLUG}/issues/1/comments")).to_string().contains("/review focus"));

    // Gitea lists a reading team's members among the assignees, and tells a job's token of no team's members.
    let dismissals = format!(
        "/review dismiss {STOCK}:{}\n/review dismiss {STOCK}:{}",
        rounding().line.unwrap() + 3,
        underflow().line.unwrap()
    );
    for (user, status) in [(READER, "failure"), (MAINTAINER, "success")] {
        gitea.as_user(user, &format!("POST repos/{SLUG}/issues/1/comments"), json!({"body": dismissals}));
        let run = scene.run(&scene.runner.job(|job| job["event"]["comment"]["user"]["login"] == user));
        assert_eq!(scene.status(), status, "{run}");
    }
    scene.run(&scene.job_after_an_edit()).exits(0);

    // A terminal, with a member's token, repeats none of it.
    let token = gitea.add_user(PERSONAL.login, "write:repository,write:issue,read:user,read:organization");
    gitea.as_user(ADMIN, &format!("PUT teams/{}/members/{}", scene.team("writers"), PERSONAL.login), json!({}));
    let address = format!("{}/{SLUG}/pulls/1", gitea.url);
    let terminal = scene.world.cli(&["pr", &address, "--post-comments", "--assume-yes"]).env("GITEA_TOKEN", &token);
    let log = terminal.run().exits(0).stderr;
    assert!(
        log.contains(&format!("that {READER} may write")) && !log.contains(&format!("that {MAINTAINER} may write")),
        "{log}"
    );
    assert_eq!(lines(&rounding()).count(), 1);
    assert!(scene.world.github.state().calls.is_empty());
}

impl<'a> Scene<'a> {
    fn open(gitea: &'a RealGitea) -> Self {
        let workflow = {
            let world = World::on(Forge::Gitea);
            let clone = world.clone_branch();
            world.cli(&["init", "--forge", "gitea"]).within(&clone.path).run().exits(0);
            clone.read(WORKFLOW)
        };
        let world = World::only_on(Forge::Gitea, &[file(WORKFLOW, workflow)], &sample::change());
        gitea.as_user(ADMIN, "POST orgs", json!({"username": "harbour"}));
        gitea.as_user(
            ADMIN,
            "POST orgs/harbour/repos",
            json!({"name": "depot", "private": true, "default_branch": "main"}),
        );
        for (user, name, right) in [(MAINTAINER, "writers", "write"), (READER, "readers", "read")] {
            gitea.add_user(user, "read:user");
            let units = json!({"repo.code": right, "repo.pulls": right, "repo.issues": right});
            let team =
                json!({"name": name, "permission": right, "units_map": units, "includes_all_repositories": true});
            let team = gitea.as_user(ADMIN, "POST orgs/harbour/teams", team);
            gitea.as_user(ADMIN, &format!("PUT teams/{}/members/{user}", team["id"]), json!({}));
        }
        let scene = Self { world, gitea, runner: gitea.runner(SLUG) };
        scene.push();
        until("the branches", || gitea.get(&format!("repos/{SLUG}/branches")).get(1).map(drop));
        gitea.as_user(
            MAINTAINER,
            &format!("POST repos/{SLUG}/pulls"),
            json!({"title": "Add ordering", "head": "ordering", "base": "main"}),
        );
        scene
    }

    fn push(&self) {
        let (header, remote) = (
            format!("http.extraHeader=Authorization: token {}", self.gitea.admin_token),
            format!("{}/{SLUG}.git", self.gitea.url),
        );
        self.world.github.state().pull.origin.git(&["-c", &header, "push", "--quiet", &remote, "main", "ordering"]);
    }

    fn job_of_the_head(&self) -> Value {
        self.runner.job(|job| job["event_name"] == "pull_request" && job["sha"] == self.world.head())
    }

    fn job_after_an_edit(&self) -> Value {
        self.gitea.as_user(MAINTAINER, &format!("PATCH {PULL}"), json!({"title": "Add ordering and rebates"}));
        self.job_of_the_head()
    }

    /// Runs the action with the variables that a runner makes of the job.
    fn run(&self, job: &Value) -> Run {
        let event = self.world.folder("event").join("event.json");
        fs::write(&event, job["event"].to_string()).unwrap();
        let mut action = self.world.cli(&["action"]).env("GITHUB_EVENT_PATH", event.to_str().unwrap());
        for name in ["api_url", "server_url", "repository", "event_name", "run_number"] {
            action = action.env(&format!("GITHUB_{}", name.to_uppercase()), job[name].as_str().unwrap());
        }
        action.env("INPUT_GITHUB-TOKEN", job["token"].as_str().unwrap()).env("INPUT_FAIL-ON", "high").run()
    }

    /// The comments on lines that show this text.
    fn comments_with(&self, text: &str) -> Vec<Value> {
        let list = |route: String| self.gitea.get(&route).as_array().cloned().unwrap_or_default();
        let all = list(format!("{PULL}/reviews"))
            .into_iter()
            .flat_map(|review| list(format!("{PULL}/reviews/{}/comments", review["id"])));
        all.filter(|comment| visible(comment["body"].as_str().unwrap()).contains(text)).collect()
    }

    fn status(&self) -> Value {
        let combined = self.gitea.get(&format!("repos/{SLUG}/commits/{}/status", self.world.head()));
        combined["statuses"].as_array().unwrap().iter().find(|status| status["context"] == "reviewer").unwrap()["status"].clone()
    }

    fn team(&self, name: &str) -> Value {
        self.gitea.get("orgs/harbour/teams").as_array().unwrap().iter().find(|team| team["name"] == name).unwrap()["id"]
            .clone()
    }
}
