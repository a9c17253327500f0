//! `prepare`, `work` and `finalize`: tasks and answers as files.

use std::fs;
use std::path::{Path, PathBuf};

use crate::harness::git::{WorkTree, files_below};
use crate::harness::sample::{AFTER, AGENTS, STOCK};
use crate::harness::*;

struct HandOff {
    world: World,
    clone: WorkTree,
    work: PathBuf,
}

impl HandOff {
    fn prepare() -> Self {
        let world = World::new();
        let clone = world.clone_branch();
        let work = world.cli(&["prepare", "--local"]).within(&clone.path).without_model().run().exits(0).work_dir();
        Self { world, clone, work }
    }

    fn work(&self, flags: &[&str]) {
        self.world
            .cli(&[&["work", self.work.to_str().unwrap()], flags].concat())
            .within(&self.clone.path)
            .run()
            .exits(0);
    }

    fn finalize(&self, flags: &[&str]) -> Run {
        let args = [&["finalize", self.work.to_str().unwrap(), "--format", "json"], flags].concat();
        self.world.cli(&args).within(&self.clone.path).without_model().run()
    }

    fn answer(&self, task: &str, text: &str) {
        git::write(&self.work.join(format!("out/{task}.json")), text);
    }

    /// Answers every waiting task with nothing, as an outside agent might.
    fn answer_the_rest(&self) {
        for path in files_below(&self.work.join("tasks")) {
            let task = path.file_stem().unwrap().to_str().unwrap();
            if !self.work.join(format!("out/{task}.json")).exists() {
                self.answer(task, &Reply::nothing(task).text);
            }
        }
    }

    /// Calls `answer` and `finalize` in turn until no task is waiting.
    fn finish(&self, answer: impl Fn()) -> Run {
        let rounds = std::iter::repeat_with(|| {
            answer();
            self.finalize(&[])
        });
        rounds.take(5).find(|run| run.code != Some(4)).expect("finalize keeps asking for more")
    }
}

fn read(path: &Path) -> String {
    fs::read_to_string(path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

#[test]
fn prepare_writes_the_context_and_a_whole_prompt_for_each_agent() {
    let HandOff { world, clone, work } = &HandOff::prepare();
    let context: Value = serde_json::from_str(&read(&work.join("context.json"))).unwrap();
    assert_eq!((&context["schema_version"], &context["head_sha"]), (&json!(4), &json!(world.head())));
    let (removed, added) = (underflow().line, sample::line_of(AFTER, "How many crates") - 1);
    let ranges = json!({"left": [[removed, removed]], "right": [[added, AFTER.lines().count()]]});
    assert_eq!(context["files"][STOCK]["ranges"], ranges);
    assert_eq!(read(&work.join("files").join(STOCK)), AFTER);
    assert!(read(&work.join("diff.patch")).contains(&underflow().quote) && work.join("meta.json").is_file());
    for agent in AGENTS {
        assert!(read(&work.join(format!("tasks/review.{agent}.1.md"))).contains(&bypass().quote));
    }
    assert_eq!(clone.git(&["status", "--porcelain"]), "");
}

#[test]
fn finalize_waits_for_answers_and_takes_them_from_anyone() {
    let hand_off = HandOff::prepare();
    hand_off.finalize(&[]).exits(4);
    hand_off.answer("review.security.1", &Reply::findings(&[&bypass()]).text);
    let run = hand_off.finish(|| hand_off.answer_the_rest()).exits(0);
    assert_eq!((&run.report()["status"], run.outcome(&bypass())), (&json!("complete"), "reported".into()));
    assert!(hand_off.work.join("findings.json").is_file() && hand_off.world.model.asked("").is_empty());
}

#[test]
fn an_unusable_outside_answer_is_never_a_clean_one() {
    let hand_off = HandOff::prepare();
    hand_off.answer("review.errors.1", "Nothing to report!");
    hand_off.answer_the_rest();
    assert_ne!(hand_off.finalize(&[]).code, Some(0));
    assert_eq!(hand_off.finalize(&["--partial"]).exits(1).report()["status"], "partial");
}

#[test]
fn work_answers_the_tasks_with_the_model() {
    let hand_off = HandOff::prepare();
    hand_off.world.model.finds(&[&bypass()]);
    assert!(hand_off.finish(|| hand_off.work(&[])).exits(0).is_open(&bypass()));
    assert_eq!(hand_off.world.model.asked("review.").len(), AGENTS.len());
}

#[test]
fn shards_share_the_tasks_with_none_twice_and_none_left() {
    let hand_off = HandOff::prepare();
    let model = &hand_off.world.model;
    hand_off.work(&["--shard", "1/2"]);
    assert!((1..AGENTS.len()).contains(&model.asked("review.").len()));
    hand_off.work(&["--shard", "2/2"]);
    assert_eq!(model.asked("review.").len(), AGENTS.len());
    assert_eq!(hand_off.finalize(&[]).exits(0).report()["status"], "complete");
}

#[test]
fn a_resumed_run_pays_only_for_what_is_missing_or_changed() {
    let world = World::new();
    let (clone, work) = (world.clone_branch(), world.folder("work"));
    let local = || {
        world.model.forget();
        world.cli(&["local", "--work-dir", work.to_str().unwrap(), "--format", "json"]).within(&clone.path).run()
    };
    world.model.finds(&[&rounding()]);
    world.model.on("review.security.", [Reply::broken(Ending::Refusal)]);
    local().exits(1);

    world.model.finds(&[&bypass()]);
    let run = local().exits(0);
    assert_eq!(world.model.agents(), ["security"]);
    assert!(run.is_open(&rounding()) && run.is_open(&bypass()));

    clone.write(STOCK, AFTER.replace("items / 12", "items.div_ceil(12)"));
    clone.git(&["add", STOCK]);
    assert!(!local().exits(0).is_open(&rounding()));
    assert_eq!(world.model.agents(), AGENTS);
}

#[test]
fn unanswered_tasks_learn_what_the_first_reader_found_and_answered_ones_still_count() {
    let hand_off = HandOff::prepare();
    let prompt = |agent: &str| read(&hand_off.work.join(format!("tasks/review.{agent}.1.md")));
    assert!(!prompt("design").contains("Already found"));
    hand_off.answer("review.security.1", &Reply::findings(&[&bypass()]).text);
    hand_off.answer("review.errors.1", &Reply::findings(&[&rounding()]).text);

    let waiting = hand_off.finalize(&[]).exits(4).stdout;
    assert!(waiting.contains("verify.1") && !waiting.contains("review.security"), "{waiting}");
    assert!(prompt("design").contains(&rounding().issue) && !prompt("security").contains("Already found"));
    let run = hand_off.finish(|| hand_off.answer_the_rest()).exits(0);
    assert!(run.is_open(&bypass()) && run.is_open(&rounding()));
}
