//! Runs a process under GNU `time`, and reads the product's own account of its usage.

use std::process::Command;

use crate::harness::job::Job;
use crate::harness::{Value, World};

const REPETITIONS: usize = 3;

#[derive(Clone, Copy, Default)]
pub struct Figures {
    wall: f64,
    cpu: f64,
    peak_mb: f64,
    pub github_requests: usize,
    pub model_requests: usize,
    pub input_tokens: f64,
    /// The input's cost in uncached tokens: a cache write counts 1.25 and a read 0.05.
    pub input_equivalent: f64,
}

impl Figures {
    pub const HEADING: &str = "\
        | Change | Wall, s | CPU, s | Peak MB | GitHub requests | Model requests | Input, k tokens | Input equivalent, k |\n\
        |---|--:|--:|--:|--:|--:|--:|--:|";

    /// The run with the median CPU time.
    pub fn median(run: impl Fn() -> Self) -> Self {
        let mut runs: Vec<Self> = (0..REPETITIONS).map(|_| run()).collect();
        runs.sort_by(|a, b| a.cpu.total_cmp(&b.cpu));
        runs[REPETITIONS / 2]
    }

    pub fn row(&self, name: &str) -> String {
        let Self { wall, cpu, peak_mb, github_requests, model_requests, .. } = self;
        let (input, equivalent) = (self.input_tokens / 1e3, self.input_equivalent / 1e3);
        format!(
            "| {name} | {wall:.2} | {cpu:.2} | {peak_mb:.0} | {github_requests} | {model_requests} | {input:.1} | {equivalent:.1} |"
        )
    }
}

pub fn action(world: &World, job: Job) -> Figures {
    world.model.forget();
    world.github.state().calls.clear();
    let figures = timed(&job.command());
    let report: Value =
        serde_json::from_slice(&std::fs::read(job.workspace.join("reviewer-findings.json")).unwrap()).unwrap();
    assert_eq!(report["status"], "complete");
    let tokens = |name: &str| report["usage"][name].as_f64().unwrap();
    let (input, written, read) = (tokens("input_tokens"), tokens("cache_write_tokens"), tokens("cached_tokens"));
    Figures {
        github_requests: world.github.state().calls.iter().filter(|call| call.path.starts_with("/api/")).count(),
        model_requests: world.model.asked("").len(),
        input_tokens: input + read,
        input_equivalent: input + 0.25 * written + 0.05 * read,
        ..figures
    }
}

pub fn timed(command: &Command) -> Figures {
    let mut timed = Command::new("/usr/bin/time");
    timed.args(["-f", "%e %U %S %M"]).arg(command.get_program()).args(command.get_args()).env_clear();
    timed.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
    let output = timed.current_dir(command.get_current_dir().unwrap()).output().expect("the benchmark needs GNU time");
    let log = String::from_utf8_lossy(&output.stderr);
    // Exit 4 is a `finalize` that waits for answers.
    assert!(matches!(output.status.code(), Some(0 | 4)), "{}\n{log}", String::from_utf8_lossy(&output.stdout));
    let numbers: Vec<f64> = log.lines().last().unwrap().split(' ').map(|number| number.parse().unwrap()).collect();
    Figures { wall: numbers[0], cpu: numbers[1] + numbers[2], peak_mb: numbers[3] / 1024.0, ..Figures::default() }
}
