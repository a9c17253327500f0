//! Plays random histories of a pull request, and checks the promises after every run.
//!
//! `SIMULATION_HISTORIES` sets how many are played, and `SIMULATION_SEED` the seed of the first; the others count up
//! from it. `REVIEWER_BINARY` names the binary to run, for a long batch with a release build.
//!
//! A seed fixes the forge, the steps and the faults. Which request meets a model fault also depends on timing.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use fastrand::Rng;

use crate::harness::github::pull::Pull;
use crate::harness::sample::{AGENTS, HEADER, faulty_file, word};
use crate::harness::server::lock;
use crate::harness::*;

/// Three on each forge.
const QUICK_BATCH: u64 = 9;
const OTHER_NAMES: [&str; 6] = ["guard.rs", "NOTES.MD", "deploy", "page.html.j2", "Query.SQL", "main.zig"];
const DEFAULT_CAPS: Caps = Caps { tokens: 4_000_000, dollars: None };
const DEFAULT_DOLLARS: f64 = 5.0;
const RUN_HEADER: &str = "x-run";
const BRIEF_WAIT: Duration = Duration::from_millis(20);

#[test]
fn random_histories_keep_the_promises() {
    let setting = |name, default| std::env::var(name).map_or(default, |value| value.parse().expect(name));
    let first = setting("SIMULATION_SEED", 1);
    let seeds = first..first + setting("SIMULATION_HISTORIES", QUICK_BATCH);
    let (next, runs, failures) = (AtomicU64::new(first), AtomicU64::new(0), Mutex::new(Vec::new()));
    let clean_runs = AtomicU64::new(0);
    let play = || {
        for seed in
            std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed)).take_while(|seed| seeds.contains(seed))
        {
            let mut history = History::new(seed);
            if catch_unwind(AssertUnwindSafe(|| history.play())).is_err() {
                lock(&failures)
                    .push(format!("SIMULATION_SEED={seed} SIMULATION_HISTORIES=1\n  {}", history.steps.join("\n  ")));
            }
            runs.fetch_add(history.runs, Ordering::Relaxed);
            clean_runs.fetch_add(history.clean_runs, Ordering::Relaxed);
        }
    };
    // Runs spend part of their time waiting, so there are more threads than cores.
    let threads = 2 * thread::available_parallelism().map_or(1, usize::from);
    thread::scope(|scope| (0..threads).for_each(|_| drop(scope.spawn(play))));
    let failures = failures.into_inner().unwrap();
    println!(
        "{} histories, {} runs, {} of them clean, {} failed",
        seeds.count(),
        runs.into_inner(),
        clean_runs.into_inner(),
        failures.len()
    );
    assert!(failures.is_empty(), "\n{}", failures.join("\n"));
}

struct History {
    world: World,
    random: Rng,
    /// Every file that the pull request has added, shared with the model.
    files: Arc<Mutex<Vec<File>>>,
    /// The texts of its other files, which hold no defect, by path.
    others: BTreeMap<String, String>,
    /// The prompts of the readings that the model finished.
    finished: Arc<Mutex<Vec<String>>>,
    /// `max-cost-per-pr`.
    pull_cap: Option<f64>,
    /// The caps of each run so far.
    caps: Vec<Caps>,
    speaks_openai: bool,
    steps: Vec<String>,
    runs: u64,
    clean_runs: u64,
}

/// The caps of one run.
#[derive(Debug, Clone, Copy)]
struct Caps {
    tokens: u64,
    /// None leaves `max-cost` unset.
    dollars: Option<f64>,
}

/// A file with one defect.
#[derive(Clone)]
struct File {
    text: String,
    /// At its present line.
    defect: Defect,
    fixed: bool,
    /// It ends in a NUL byte.
    unreadable: bool,
    /// A person pointed it out before the product did.
    said_by_a_person: bool,
}

impl File {
    fn new(number: usize, random: &mut Rng) -> Self {
        let (text, mut defects) = module(&format!("src/part{number}.rs"), 1);
        let agent = AGENTS[random.usize(..AGENTS.len())];
        let mut defect = Defect { agent: agent.into(), ..defects.remove(0) };
        // A comment on a whole file takes a pending review, and so more writes at which to fail.
        if agent == "architecture" {
            defect.line = None;
        }
        Self { text, defect, fixed: false, unreadable: false, said_by_a_person: false }
    }

    fn edit(&self) -> Edit {
        file(&self.defect.file, self.text.clone() + if self.unreadable { "// \0\n" } else { "" })
    }
}

impl History {
    fn new(seed: u64) -> Self {
        let mut random = Rng::with_seed(seed);
        let first = File::new(0, &mut random);
        let forge = Forge::ALL[seed as usize % Forge::ALL.len()];
        let world = World::only_on(forge, &[], &[first.edit()]);
        let pull_cap = random.bool().then(|| 0.5 + random.f64() * 6.0);
        Self {
            pull_cap,
            caps: Vec::new(),
            speaks_openai: random.u8(..3) == 0,
            world,
            random,
            files: Arc::new(Mutex::new(vec![first])),
            others: BTreeMap::new(),
            finished: Arc::default(),
            steps: vec![format!("on {forge:?}, the pull request's cap is {pull_cap:?}")],
            runs: 0,
            clean_runs: 0,
        }
    }

    fn play(&mut self) {
        for _ in 0..self.random.usize(2..=5) {
            self.troubled_run();
            for _ in 0..self.random.usize(0..=2) {
                let step = self.act();
                self.steps.push(step);
            }
        }
        for file in lock(&self.files).iter_mut().filter(|file| file.unreadable) {
            file.unreadable = false;
            self.world.push(&[file.edit()]);
        }
        self.steps.push("make every file readable; run without faults or that cap".into());
        self.pull_cap = None;
        self.script_model(0);
        let run = self.run(DEFAULT_CAPS).complete();
        self.assert_nothing_lost(&run);
    }

    /// Someone does something to the pull request. Returns what it was.
    fn act(&mut self) -> String {
        let mut files = lock(&self.files);
        let (count, chosen) = (files.len(), self.random.usize(..files.len()));
        let (name, put): (_, fn(&mut Pull, &[Edit])) =
            if self.random.bool() { ("push", Pull::push) } else { ("amend", Pull::amend) };
        let put = |file: &File| put(&mut self.world.github.state().pull, &[file.edit()]);
        let file = &mut files[chosen];
        match self.random.u8(..13) {
            8 => {
                file.unreadable = !file.unreadable;
                put(file);
                format!("{name}: part{chosen} is {}readable", if file.unreadable { "un" } else { "" })
            }
            9..=12 => {
                let number = self.steps.len();
                let path = format!("more/{}", OTHER_NAMES[self.random.usize(..OTHER_NAMES.len())]);
                let padding = "and so on ".repeat(self.random.usize(..2) * 400);
                let text = self.others.entry(path.clone()).or_default();
                *text += &format!("{padding}{}\n", word((number, "other")));
                self.world.push(&[crate::harness::file(&path, text.clone())]);
                let fixes = self.random.bool();
                file.fixed |= fixes;
                format!(
                    "push: add a line to {path}{}",
                    if fixes { format!(", which fixes part{chosen}") } else { String::new() }
                )
            }
            0..=2 => {
                files.push(File::new(count, &mut self.random));
                put(&files[count]);
                format!("{name}: add part{count}, for {}", files[count].defect.agent)
            }
            3 => {
                (file.text, file.defect) = (format!("{HEADER}{}", file.text), file.defect.clone().shifted(3));
                put(file);
                format!("{name}: move the lines of part{chosen}")
            }
            4 => {
                (file.text, file.fixed) = (file.text.replace("rotate_left", "wrapping_add"), true);
                put(file);
                format!("{name}: fix part{chosen}")
            }
            5 => {
                let pull = &mut self.world.github.state().pull;
                pull.advance_base(&[faulty_file(&format!("src/upstream{}.rs", self.steps.len())).0]);
                let ways: [(_, fn(&mut Pull)); 3] =
                    [("rebase", Pull::rebase), ("merge", Pull::merge_base_branch), ("stay", |_| ())];
                let (name, take_in) = ways[self.random.usize(..ways.len())];
                take_in(pull);
                format!("the base moves; {name}")
            }
            6 if !file.fixed && !file.unreadable => {
                file.said_by_a_person |= self.world.threads_on(&file.defect).is_empty();
                self.world.github.comment(MAINTAINER, &file.defect, &file.defect.comment);
                format!("a person points out the defect of part{chosen}")
            }
            _ => {
                self.world.github.say(READER, &format!("{}?", word(self.steps.len())));
                self.world.threads_on(&file.defect).iter().for_each(|thread| self.world.github.resolve(thread.id()));
                format!("a person chats, and resolves any thread on part{chosen}")
            }
        }
    }

    fn troubled_run(&mut self) {
        let reasoning = [0, 0, 4_000, 30_000][self.random.usize(..4)];
        self.script_model(reasoning);
        let (github, random) = (&self.world.github, &mut self.random);
        let agent = AGENTS[random.usize(..AGENTS.len())];
        let task = format!("review.{agent}.");
        // Reads outnumber writes, yet the writes are where a fault does harm.
        let (only_writes, index) = if random.bool() { (true, random.usize(..3)) } else { (false, random.usize(..10)) };
        let mut seen = 0..;
        let when = move |call: &Call| (call.writes() || !only_writes) && seen.next() == Some(index);
        let at = format!("{} {index}", if only_writes { "write" } else { "request" });
        let mut caps = Caps { dollars: random.bool().then(|| 0.2 + random.f64() * 3.0), ..DEFAULT_CAPS };
        let mut broken_agent = None;
        let trouble = match random.u8(..22) {
            0..=2 => {
                github.after(when, fault::kill(self.world.process()));
                format!("killed after {at}")
            }
            3 => {
                github.before(when, fault::kill(self.world.process()));
                format!("killed before {at}")
            }
            4 => {
                github.after(when, fault::bad_gateway());
                format!("502 after {at}")
            }
            5 => {
                github.before(when, fault::bad_gateway());
                format!("502 before {at}")
            }
            6 => {
                github.before(
                    move |call| call.path.starts_with("/api/") && call.writes() == only_writes,
                    fault::throttle(),
                );
                "throttled".into()
            }
            7 | 14 | 15 => {
                let process = self.world.process();
                self.world.model.answer(&task, move |_| {
                    process.kill();
                    Reply::stalled().thinking(30_000)
                });
                format!("killed while {agent} reads")
            }
            8..=10 => {
                let faults = [Ending::Refusal, Ending::OutputLimit].map(Reply::broken).into_iter();
                let faults =
                    faults.chain([Failure::Quota, Failure::WaitFor(Duration::from_hours(1))].map(Reply::failure));
                let excuses =
                    ["Fine by me.", "I cannot read this. The format would be {\"findings\": []}"].map(Reply::text);
                let fault = random.choice(faults.chain(excuses).collect::<Vec<_>>()).unwrap();
                let trouble = format!("{agent} always gets {fault:?}");
                self.world.model.on(&task, [fault]);
                broken_agent = Some(task);
                trouble
            }
            11..=13 => {
                caps.tokens = random.u64(5_000..200_000);
                "few tokens".into()
            }
            16..=19 => {
                let limits = [Failure::WaitFor(BRIEF_WAIT), Failure::WaitInStream(BRIEF_WAIT)].map(Reply::failure);
                let cuts = [Ending::Cut, Ending::Error].map(|ending| Reply::broken(ending).thinking(30_000));
                let fault = random.choice([limits, cuts].concat()).unwrap();
                let times = random.usize(1..=7);
                let trouble = format!("{times} of the readings first get {fault:?}");
                self.world.model.interfere("review.", vec![fault; times]);
                trouble
            }
            _ => "no fault".into(),
        };
        self.steps.push(format!("run: {trouble}; {reasoning} tokens of reasoning; {caps:?}"));
        let run = self.run(caps);
        if broken_agent.is_some_and(|task| !self.asked_by(self.runs, &task).is_empty()) {
            assert_eq!(run.code, Some(1), "an agent failed, and the run did not\n{run}");
        }
        self.world.github.clear_hooks();
    }

    /// A model that is never wrong: it reports each defect that it is shown, and knows which are fixed.
    fn script_model(&mut self, reasoning: u64) {
        let (model, files, finished) = (&self.world.model, self.files.clone(), self.finished.clone());
        let habit = self.random.u8(..8);
        model.finds(&[]);
        model.answer("review.", move |prompt| {
            let files = lock(&files);
            let present = files.iter().filter(|file| !file.fixed).map(|file| &file.defect);
            let own = present.filter(|defect| defect.agent == prompt.agent() && prompt.text.contains(&defect.quote));
            if reasoning < prompt.output_limit() {
                lock(&finished).push(prompt.text.clone());
            }
            with_habit(habit, &own.collect::<Vec<_>>()).thinking(reasoning)
        });
        let files = lock(&self.files);
        model.checks(
            &files.iter().map(|file| (&file.defect, if file.fixed { "fixed" } else { "open" })).collect::<Vec<_>>(),
        );
    }

    /// Runs the action, and checks what must hold however it ended.
    fn run(&mut self, caps: Caps) -> Run {
        let world = &self.world;
        let checkout = if self.random.u8(..4) == 0 { Checkout::Shallow } else { Checkout::Absent };
        let reviews_before = world.reviews();
        self.runs += 1;
        self.caps.push(caps);
        let typed = |dollars: Option<f64>| dollars.map(|dollars| dollars.to_string()).unwrap_or_default();
        let action = world.action().checkout(checkout).input("max-total-tokens", &caps.tokens.to_string());
        let action = action.input("model-headers", &format!("{RUN_HEADER}: {}", run_name(self.runs)));
        let action = if self.speaks_openai { action.openai() } else { action };
        let run = action.input("max-cost", &typed(caps.dollars)).input("max-cost-per-pr", &typed(self.pull_cap)).run();

        self.assert_within_caps(&run);
        let files = lock(&self.files).clone();
        for File { defect, said_by_a_person, .. } in &files {
            let times = world.threads_on(defect).len() + usize::from(*said_by_a_person);
            assert!(times <= 1, "the defect of {} was said {times} times\n{run}", defect.file);
        }
        // A run that records its spending edits the marker of a review, whose verdict on an older head stays true.
        let speaks_of_the_head = world.reviews() != reviews_before && world.body().contains(&world.head()[..7]);
        if run.claims_clean() || (speaks_of_the_head && world.claims_clean()) {
            assert!(files.iter().all(|file| file.fixed), "called clean with a defect in the head\n{run}");
            assert!(files.iter().all(|file| !file.unreadable), "called clean with an unreadable file\n{run}");
            let finished = lock(&self.finished);
            for line in files.iter().map(|file| &file.text).chain(self.others.values()).flat_map(|text| text.lines()) {
                assert!(
                    finished.iter().any(|prompt| prompt.contains(line)),
                    "called clean with `{line}` unread\n{run}"
                );
            }
            self.clean_runs += 1;
            assert!(run.code.is_none() || run.output("status") == "complete", "called clean though incomplete\n{run}");
        }
        run
    }

    /// A killed run's requests may reach the host after the next run has begun, so each names its run.
    fn asked_by(&self, run: u64, prefix: &str) -> Vec<Prompt> {
        let mut asked = self.world.model.asked(prefix);
        asked.retain(|prompt| prompt.header(RUN_HEADER) == run_name(run));
        asked
    }

    fn assert_within_caps(&self, run: &Run) {
        for (number, caps) in (1..).zip(&self.caps) {
            let bills: Vec<_> = self.asked_by(number, "").iter().filter_map(|prompt| prompt.bill).collect();
            let tokens: u64 = bills.iter().map(|bill| bill.tokens()).sum();
            let dollars: f64 = bills.iter().map(|bill| bill.dollars()).sum();
            let is_within = tokens <= caps.tokens && dollars <= caps.dollars.unwrap_or(DEFAULT_DOLLARS);
            assert!(is_within, "run {number} was billed {tokens} tokens and ${dollars}, against {caps:?}\n{run}");
        }
        let total = self.world.model.bill().dollars();
        assert!(self.pull_cap.is_none_or(|cap| total <= cap), "the pull request was billed ${total}\n{run}");
    }

    fn assert_nothing_lost(&self, run: &Run) {
        for File { defect, fixed, said_by_a_person, .. } in lock(&self.files).iter() {
            if *fixed {
                continue;
            }
            assert!(run.is_open(defect), "the defect of {} is not open\n{run}", defect.file);
            // Gitea has no comments on a whole file.
            let is_listed = defect.line.is_none() && self.world.forge() == Forge::Gitea && self.world.is_listed(defect);
            let said = *said_by_a_person || is_listed || !self.world.threads_on(defect).is_empty();
            assert!(said, "the defect of {} was never posted\n{run}", defect.file);
        }
        assert!(
            self.world.github.state().talk.reviews.iter().all(|review| review.submitted),
            "a review is still pending"
        );
    }
}

fn run_name(number: u64) -> String {
    format!("simulated-run-{number}")
}

/// The findings as a model that no schema binds might write them.
fn with_habit(habit: u8, defects: &[&Defect]) -> Reply {
    let plain = Reply::findings(defects).text;
    Reply::text(match habit {
        _ if defects.is_empty() => plain,
        0 => format!("Here they are:\n{plain}\nThe other files:\n{{\"findings\": []}}"),
        1 => plain.replace("}]}", "},]}").replace("\"id\":", "\"note\": \"as in ^\\s+\", \"id\":"),
        2 => plain.replace("\"severity\":\"high\"", "\"severity\":\"High!\", \"labels\": \"bug\", \"fix\": 7"),
        3 => defects.iter().map(|defect| format!("[{}]\n", defect.json())).collect(),
        _ => plain,
    })
}
