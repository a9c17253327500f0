//! Every dialog through a real pseudo-terminal, and what happens when there is none.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use rexpect::process::WaitStatus;
use rexpect::session::{Options, PtySession, spawn_with_options};
use wiremock::ResponseTemplate;

use crate::harness::git::{self, WorkTree};
use crate::harness::job::Job;
use crate::harness::sample::{AFTER, STOCK};
use crate::harness::*;

/// Only a hang takes this long.
const TIMEOUT_MS: u64 = 120_000;
pub const DOWN: &str = "\x1b[B";
pub const ESC: &str = "\x1b";
const CTRL_C: &str = "\x03";
pub const CANCELLED: i32 = 130;

/// Someone who reads the screen and types.
pub struct Person {
    session: PtySession,
    screen: String,
}

impl Person {
    pub fn at(job: Job) -> Self {
        let command = job.command();
        // A new pseudo-terminal has no size.
        let mut shell = std::process::Command::new("sh");
        shell.args(["-c", "stty cols 80 rows 40; exec \"$@\"", "sh"]).arg(command.get_program());
        shell.args(command.get_args()).current_dir(&job.workspace).env_clear().env("NO_COLOR", "1");
        shell.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
        let options = Options { timeout_ms: Some(TIMEOUT_MS), strip_ansi_escape_codes: false };
        Self { session: spawn_with_options(shell, options).unwrap(), screen: String::new() }
    }

    #[track_caller]
    pub fn sees(&mut self, text: &str) -> &mut Self {
        self.screen += &(self.session.exp_string(text).unwrap() + text);
        self
    }

    /// Gives what stands between two texts on the screen.
    #[track_caller]
    pub fn reads(&mut self, after: &str, until: &str) -> String {
        self.sees(after).session.exp_string(until).unwrap()
    }

    pub fn types(&mut self, keys: &str) -> &mut Self {
        self.session.send(keys).and_then(|_| self.session.flush()).unwrap();
        self
    }

    /// Takes the option at a position. A question that was answered is drawn again, but not its help.
    #[track_caller]
    pub fn picks(&mut self, position: usize) -> &mut Self {
        self.sees("Esc to cancel").types(&(DOWN.repeat(position) + "\r")).sees("\x1b[?2004l")
    }

    #[track_caller]
    pub fn answers(&mut self, question: &str, line: &str) -> &mut Self {
        self.sees(question).types(&format!("{line}\r")).sees("\x1b[?2004l")
    }

    /// Gives all that was on the screen.
    #[track_caller]
    pub fn exits(&mut self, expected: i32) -> String {
        self.screen += &self.session.exp_eof().unwrap();
        let status = self.session.process().wait().unwrap();
        assert!(matches!(status, WaitStatus::Exited(_, code) if code == expected), "{status:?}\n{}", self.screen);
        self.screen.clone()
    }
}

pub fn on_pull<'a>(world: &'a World, command: &str, flags: &[&str]) -> Job<'a> {
    let url = world.github.state().pull_url();
    world.cli(&[&[command, &url], flags].concat()).token(PERSONAL)
}

pub fn finding(defects: &[&Defect]) -> World {
    let world = World::new();
    world.model.finds(defects);
    world
}

/// A `PATH` on which a shell script stands in for a program.
pub fn path_with(world: &World, program: &str, script: &str) -> String {
    let folder = world.folder("bin");
    git::write(&folder.join(program), format!("#!/bin/sh\n{script}\n"));
    std::fs::set_permissions(folder.join(program), PermissionsExt::from_mode(0o755)).unwrap();
    format!("{}:{}", folder.display(), std::env::var("PATH").unwrap())
}

mod posting {
    use super::*;

    #[test]
    fn findings_are_posted_edited_or_skipped_and_sent_only_at_the_end() {
        let world = finding(&[&rounding().severity("critical"), &bypass(), &blocking().severity("medium")]);
        let mut person =
            Person::at(on_pull(&world, "pr", &["--post-comments"]).env("VISUAL", "sed -i s/Anyone/Whoever/"));
        person.sees("Finding 1 of 3").sees(&rounding().quote).picks(0);
        person.sees("Finding 2 of 3").picks(1).sees("Whoever").picks(0).sees("Finding 3 of 3").picks(2);
        person.sees("as it will be posted").sees("Whoever").sees("Post this review?");
        assert!(!world.wrote_to_github());
        person.types("y\r").exits(0);
        world.assert_posted(&[&rounding(), &bypass()]);
        assert!(world.published().contains("Whoever") && !world.is_listed(&blocking()), "{}", world.published());
        assert!(world.body().contains("1 finding left out"), "{}", world.body());
    }

    #[test]
    fn without_a_working_editor_a_comment_is_edited_in_place() {
        let world = finding(&[&rounding()]);
        let mut person = Person::at(on_pull(&world, "pr", &["--post-comments"]).env("EDITOR", "false"));
        person.picks(1).answers("Enter to finish", " Please look.").picks(0).answers("Post this review?", "y").exits(0);
        assert!(world.published().contains("never ship. Please look."));
    }

    #[test]
    fn cancelling_declining_or_selecting_none_sends_nothing_and_keeps_the_report() {
        let world = finding(&[&rounding(), &bypass()]);
        let start = || Person::at(on_pull(&world, "pr", &["--post-comments", "--upload-sarif"]));
        let screens = [
            start().picks(0).sees("Esc to cancel").types(ESC).exits(CANCELLED),
            start().picks(0).picks(0).sees("Post this review?").types(CTRL_C).exits(CANCELLED),
            start().picks(0).picks(0).answers("Post this review?", "").exits(0),
            start().picks(2).picks(2).exits(0),
        ];
        assert!(screens.iter().all(|screen| screen.contains("Severity") && screen.contains("Nothing was posted")));
        assert!(!world.wrote_to_github());
    }

    #[test]
    fn the_lack_of_a_terminal_is_said_before_the_model_is_asked() {
        let world = finding(&[&rounding()]);
        on_pull(&world, "pr", &["--findings-gate", "--post-comments", "-y"]).run().exits(64);
        assert!(world.model.asked("").is_empty());
        let run = on_pull(&world, "pr", &["--post-comments", "-v"]).run().exits(1);
        assert!(run.stderr.find("no terminal").unwrap() < run.stderr.find("review.errors").unwrap(), "{run}");
        assert!(run.stdout.contains(&rounding().mark) && !world.wrote_to_github());
    }

    #[test]
    fn the_gate_revises_with_the_feedback_and_the_earlier_findings() {
        let world = World::new();
        world.model.on("review.errors.", [Reply::findings(&[&rounding()]), Reply::findings(&[&underflow()])]);
        let mut person = Person::at(on_pull(&world, "pr", &["--findings-gate", "--post-comments", "-y"]));
        person.sees(&rounding().mark).picks(1).answers("What should change?", "Crates are fine");
        person.sees(&underflow().mark).picks(0).exits(0);
        let again = &world.model.asked("review.errors.")[1].text;
        assert!(again.contains("Crates are fine") && again.contains(&rounding().mark));
        world.assert_posted(&[&underflow()]);
    }

    #[test]
    fn the_gate_allows_three_revisions_and_aborting_or_cancelling_posts_nothing() {
        let world = finding(&[&rounding()]);
        let start = || Person::at(on_pull(&world, "pr", &["--findings-gate", "--post-comments", "-y"]));
        let mut person = start();
        for wish in ["one", "two", "three"] {
            person.picks(1).answers("What should change?", wish);
        }
        assert!(person.picks(1).exits(1).contains("Aborted"));
        start().sees("Esc to cancel").types(ESC).exits(CANCELLED);
        assert!(!world.wrote_to_github());
    }

    #[test]
    fn the_login_of_gh_is_used_when_no_token_is_given() {
        let world = finding(&[&rounding()]);
        let host = world.github.url().replace("http://", "");
        let script = format!("[ \"$*\" = 'auth token --hostname {host}' ] && echo {}", PERSONAL.secret);
        let job = || on_pull(&world, "pr", &["--post-comments", "-y", "-vv"]).without_env("GITHUB_TOKEN");
        job().env("PATH", &path_with(&world, "gh", "echo not logged in; exit 1")).run().exits(64);
        let run = job().env("PATH", &path_with(&world, "gh", &script)).run().exits(0);
        assert!(world.reviews()[0].author == PERSONAL.login && !run.log().contains(PERSONAL.secret));
    }

    #[test]
    fn no_clone_never_fetches_and_clone_repo_lends_the_commits() {
        let world = finding(&[&rounding()]);
        assert!(on_pull(&world, "pr", &["--no-clone"]).run().exits(64).stderr.contains("--clone-repo"));
        on_pull(&world, "pr", &["--clone-repo", "absent"]).run().exits(64);
        let clone = world.clone_branch();
        let run = on_pull(&world, "pr", &["--no-clone", "--clone-repo", clone.path.to_str().unwrap()]).run().exits(0);
        assert!(run.stdout.contains(&rounding().mark) && !world.github.state().calls.iter().any(Call::fetches));
    }
}

pub mod checking {
    use super::*;
    use crate::harness::github::talk::Thread;

    /// A fixed thread, a resolved one that is not fixed, and a question in the conversation.
    pub fn discussed() -> (World, [u64; 2]) {
        let world = World::new();
        let fixed = world.github.comment(MAINTAINER, &rounding(), "What of the stragglers? \x1b]0;title\x07");
        let open = world.github.comment(PERSONAL.login, &bypass(), "A nameless clerk passes.");
        world.github.resolve(open);
        world.github.say(READER, "Why a fax?");
        judge(&world, &[("stragglers", "fixed"), ("nameless", "open"), ("Why a fax", "discussion")]);
        (world, [fixed, open])
    }

    fn judge(world: &World, states: &'static [(&str, &str)]) {
        world.model.answer("check.", move |prompt| {
            let check = |(word, state): &(&str, &str)| {
                let reply = if *state == "fixed" { "" } else { "It still stands." };
                Some(json!({"item": prompt.block("item", word)?, "reason": "Read it.", "state": state, "reply": reply}))
            };
            Reply::json(json!({"checks": states.iter().filter_map(check).collect::<Vec<_>>()}))
        });
    }

    pub fn thread(world: &World, id: u64) -> Thread {
        world.github.state().talk.thread(id).unwrap().clone()
    }

    /// Takes each best action, up to the last confirmation.
    fn all_but_sent(world: &World) -> Person {
        let mut person = Person::at(on_pull(world, "check", &[]));
        person.picks(0).picks(0).answers("Enter to finish", " Look again.").answers("Send this reply", "y");
        person.picks(0).answers("Enter to finish", "").sees("Send this reply");
        assert!(!world.wrote_to_github());
        person
    }

    #[test]
    fn the_best_action_comes_first_and_all_go_as_one_batch() {
        let (world, [fixed, open]) = discussed();
        let screen = all_but_sent(&world).types("y\r").exits(0);
        assert!(!screen.contains("\x1b]0;") && screen.contains("Sent 4 updates"), "{screen}");
        assert!(thread(&world, fixed).resolved && !thread(&world, open).resolved);
        assert_eq!(thread(&world, open).comments[1].body, "It still stands. Look again.");
        let said = world.github.state().talk.conversation.clone();
        assert!(said[1].body.contains(&format!("-{}", said[0].id)) && said[1].body.ends_with("It still stands."));
    }

    #[test]
    fn cancelling_discards_the_batch() {
        let (world, _) = discussed();
        all_but_sent(&world).types(ESC).exits(CANCELLED);
        assert!(!world.wrote_to_github());
    }

    #[test]
    fn a_moved_head_or_a_changed_thread_refuses_the_batch() {
        let changes: [fn(&World, u64); 2] = [
            |world, _| world.push(&[file("NOTES.md", "More.\n")]),
            |world, thread| _ = world.github.reply(AUTHOR, thread, "Wait."),
        ];
        for change in changes {
            let (world, [fixed, _]) = discussed();
            let mut person = all_but_sent(&world);
            change(&world, fixed);
            assert!(person.types("y\r").exits(1).contains("run `check` again") && !world.wrote_to_github());
        }
    }

    #[test]
    fn a_failure_says_how_far_the_batch_got() {
        let (world, [fixed, open]) = discussed();
        let refusal = ResponseTemplate::new(422).set_body_json(json!({"message": "Locked"}));
        world.github.before(|call| call.path.ends_with("/replies"), |_: &mut github::State| Some(refusal));
        let screen = all_but_sent(&world).types("y\r").exits(1);
        assert!(screen.contains("sent 1 of 4") && screen.contains("not tried: reopen"), "{screen}");
        assert!(thread(&world, fixed).resolved && thread(&world, open).resolved);
    }

    #[test]
    fn unattended_it_reports_on_all_and_acts_only_on_our_own_threads_once() {
        let (world, [fixed, open]) = discussed();
        world.model.finds(&[&blocking(), &underflow()]);
        on_pull(&world, "pr", &["--post-comments", "-y"]).run().exits(0);
        judge(&world, &[("stragglers", "fixed"), ("nameless", "open"), ("hogs", "fixed"), ("oversized", "open")]);
        world.github.state().calls.clear();
        let report = on_pull(&world, "check", &["--format", "json"]).run().exits(0).report();
        assert_eq!(
            (report["comments"].as_array().unwrap().len(), &report["comments"][0]["state"]),
            (5, &json!("fixed"))
        );
        assert!(!world.wrote_to_github());
        for _ in 0..2 {
            on_pull(&world, "check", &["--assume-yes"]).run().exits(0);
        }
        assert!(world.thread_on(&blocking()).resolved && world.thread_on(&underflow()).comments.len() == 2);
        assert!(!thread(&world, fixed).resolved && thread(&world, open).comments.len() == 1);
    }

    #[test]
    fn me_is_github_user_else_the_email_else_the_token() {
        let (world, _) = discussed();
        let clone = world.clone_branch();
        let assert_me = |login: &str| {
            let run = on_pull(&world, "check", &["--just-me", "--format", "json"]).within(&clone.path).run().exits(0);
            let comments = run.report()["comments"].as_array().unwrap().clone();
            assert!(run.stderr.contains(login) && comments.len() == 1 && comments[0]["author"] == login, "{run}");
        };
        assert_me(PERSONAL.login);
        clone.git(&["config", "user.email", "r@example.org"]);
        let found = ResponseTemplate::new(200).set_body_json(json!({"total_count": 1, "items": [{"login": READER}]}));
        world.github.before(|call| call.path.ends_with("/search/users"), |_: &mut github::State| Some(found));
        assert_me(READER);
        clone.git(&["config", "user.email", "7+marta@users.noreply.github.com"]);
        assert_me(MAINTAINER);
        clone.git(&["config", "github.user", READER]);
        assert_me(READER);
    }

    #[test]
    fn the_budget_applies() {
        let (world, _) = discussed();
        on_pull(&world, "check", &["--max-total-tokens", "100"]).run().exits(2);
        assert!(world.model.asked("").is_empty());
    }
}

pub mod mending {
    use super::*;

    pub fn edit(search: &str, replace: &str) -> Reply {
        Reply::json(json!({"explanation": "Mended.", "edits": [{"path": STOCK, "search": search, "replace": replace}]}))
    }

    pub fn local<'a>(world: &'a World, clone: &WorkTree, flags: &[&str]) -> Job<'a> {
        world.cli(&[&["local"], flags].concat()).within(&clone.path)
    }

    #[test]
    fn a_patch_is_iterated_on_accepted_or_skipped() {
        let world = finding(&[&rounding(), &bypass()]);
        let clone = world.clone_branch();
        let on_disk = format!("{AFTER}// Unstaged work.\n");
        clone.write(STOCK, &on_disk);
        let replies = [
            edit("items / 12", "items / 12 + 1"),
            edit("items / 12", "items.div_ceil(12)"),
            edit("clerk.is_empty() || ", ""),
        ];
        world.model.on("fix.", replies);
        let mut person = Person::at(local(&world, &clone, &["--fix"]));
        person.sees("+    items / 12 + 1").picks(1).answers("What should the model do?", "Use the library");
        person.sees("+    items.div_ceil(12)").picks(0).picks(2).sees("Fixed 1 of 2").exits(0);
        assert_eq!(clone.read(STOCK), on_disk.replace("items / 12", "items.div_ceil(12)"));
        let second = &world.model.asked("fix.2")[0].text;
        assert!(["Use the library", "Unstaged work", "items / 12 + 1"].iter().all(|text| second.contains(text)));
        assert!(world.model.asked("fix.3")[0].text.contains("div_ceil"));
    }

    #[test]
    fn work_that_changed_meanwhile_is_kept_and_cancelling_stops() {
        let world = finding(&[&rounding(), &bypass(), &blocking()]);
        let clone = world.clone_branch();
        world.model.on("fix.", [edit("items / 12", "items.div_ceil(12)")]);
        let mut person = Person::at(local(&world, &clone, &["--fix"]));
        person.sees("+++");
        clone.write(STOCK, "// Rewritten.\n");
        person.picks(0).sees("has changed since").picks(0);
        person.sees("is not there").sees("Esc to cancel").types(CTRL_C).exits(CANCELLED);
        assert_eq!((clone.read(STOCK).as_str(), world.model.asked("fix.").len()), ("// Rewritten.\n", 2));
        assert_eq!(clone.git(&["status", "--porcelain"]).lines().count(), 2, "more than the file and the report");
    }

    #[test]
    fn tests_run_with_consent_and_without_our_credentials() {
        let world = World::new();
        let clone = world.clone_branch();
        let path = path_with(&world, "cargo", "env > ran; exit $ENDING");
        let job = |ending| local(&world, &clone, &["--run-tests"]).env("PATH", &path).env("ENDING", ending);
        assert!(job("0").run().exits(1).stderr.contains("cargo test"));
        Person::at(job("0")).sees("cargo test").answers("Run them?", "").exits(0);
        Person::at(job("0")).sees("Run them?").types(ESC).exits(CANCELLED);
        assert!(!clone.path.join("ran").exists());
        Person::at(job("7")).answers("Run them?", "y").sees("cargo test: failed (exit status: 7)").exits(1);
        let with_secrets = job("0").token(PERSONAL).env("COPY", model::API_KEY);
        Person::at(with_secrets).answers("Run them?", "y").sees("cargo test: passed").exits(0);
        assert!(!clone.read("ran").contains(PERSONAL.secret) && !clone.read("ran").contains(model::API_KEY));
    }

    #[test]
    fn the_deadline_ends_the_whole_process_group() {
        let world = World::new();
        let clone = world.clone_branch();
        // The screen ends only when its last writer does, and this one outlives a hang-up.
        let path = path_with(&world, "cargo", "trap '' HUP; sleep 300 & wait");
        let job = local(&world, &clone, &["--run-tests", "--deadline", "1s"]).without_model().env("PATH", &path);
        Person::at(job).answers("Run them?", "y").sees("stopped at the deadline").exits(1);
    }

    #[test]
    fn nothing_is_fixed_without_a_terminal_a_model_or_the_branch_on_disk() {
        let world = finding(&[&rounding()]);
        let clone = world.clone_branch();
        local(&world, &clone, &["--fix"]).without_model().run().exits(64);
        local(&world, &clone, &["origin/main", "--run-tests"]).run().exits(64);
        assert!(local(&world, &clone, &["--fix"]).run().exits(1).stdout.contains(&rounding().mark));
        assert!(world.model.asked("fix.").is_empty() && clone.read(STOCK) == AFTER);
    }
}

mod menu {
    use super::*;

    fn open(world: &World, folder: &Path) -> Person {
        Person::at(world.cli(&[]).within(folder).token(PERSONAL))
    }

    #[test]
    fn the_last_commits_author_fixes_and_tests_by_default() {
        let world = finding(&[&rounding()]);
        let clone = world.clone_branch();
        clone.git(&["config", "user.email", &clone.git(&["log", "-1", "--format=%ae"]).trim().to_uppercase()]);
        let edits = json!([{"path": STOCK, "search": "items / 12", "replace": "items.div_ceil(12)"}]);
        world.model.on("fix.", [Reply::json(json!({"edits": edits}))]);
        let path = path_with(&world, "cargo", &format!("grep div_ceil {STOCK} > ran"));
        let mut person = Person::at(world.cli(&[]).within(&clone.path).env("PATH", &path));
        person.picks(0).sees("> Fix locally").picks(0).sees("+++").picks(0).answers("Run them?", "y").exits(0);
        assert!(clone.read("ran").contains("items.div_ceil(12)"), "the tests did not run on the fixed file");
    }

    #[test]
    fn anyone_else_comments_by_default() {
        let world = finding(&[&rounding()]);
        let mut person = open(&world, &world.clone_branch().path);
        person.sees("> Review, without").picks(0).picks(0).answers("Which pull request", &github::NUMBER.to_string());
        person.picks(0).answers("Post this review?", "y").exits(0);
        world.assert_posted(&[&rounding()]);
    }

    #[test]
    fn comments_are_checked_from_the_menu_which_can_be_cancelled_and_needs_a_terminal() {
        let world = World::new();
        let (folder, url) = (world.folder("empty"), world.github.state().pull_url());
        open(&world, &folder).picks(2).answers("Which pull request", &url).picks(1).sees(PERSONAL.login).exits(0);
        open(&world, &folder).sees("Esc to cancel").types(ESC).exits(CANCELLED);
        world.cli(&[]).run().exits(64);
    }
}
