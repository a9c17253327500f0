//! What one run of the binary left behind.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fmt, fs};

use serde_json::Value;

use super::sample::Defect;

pub struct Run {
    /// None after a signal.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
    /// The step summary.
    pub summary: String,
    pub outputs: BTreeMap<String, String>,
    pub workspace: PathBuf,
    /// Holds the run's home, its temporary files and, for the action, the workspace.
    pub folder: PathBuf,
}

impl Run {
    pub(super) fn collect(code: Option<i32>, folder: &Path, workspace: PathBuf) -> Self {
        let read = |name| String::from_utf8_lossy(&fs::read(folder.join(name)).unwrap_or_default()).into_owned();
        let (stdout, stderr, summary) = (read("stdout"), read("stderr"), read("summary"));
        let mut outputs = outputs(&read("output"));
        // A job on GitLab has no outputs, so its files stand in for them.
        if workspace.join("gl-code-quality-report.json").exists() {
            let report: Value = serde_json::from_str(&read("workspace/reviewer-findings.json")).unwrap_or_default();
            outputs.insert("status".into(), report["status"].as_str().unwrap_or("failed").into());
            outputs.insert("findings-file".into(), "reviewer-findings.json".into());
        }
        Self { code, stdout, stderr, summary, outputs, workspace, folder: folder.into() }
    }

    /// Checks the action's exit code and its `status` output.
    #[track_caller]
    pub fn expect(self, code: i32, status: &str) -> Self {
        assert_eq!((self.code, self.output("status")), (Some(code), status), "\n{self}");
        self
    }

    #[track_caller]
    pub fn complete(self) -> Self {
        self.expect(0, "complete")
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "\n{self}");
        self
    }

    /// Empty if the output was not set.
    pub fn output(&self, name: &str) -> &str {
        self.outputs.get(name).map_or("", String::as_str)
    }

    pub fn log(&self) -> String {
        format!("{}\n{}", self.stdout, self.stderr)
    }

    /// `findings.json`: the file that the action names, or what `--format json` printed.
    #[track_caller]
    pub fn report(&self) -> Value {
        if self.outputs.is_empty() { self.parse(&self.stdout) } else { self.json_file("findings-file") }
    }

    #[track_caller]
    pub fn sarif(&self) -> Value {
        self.json_file("sarif-file")
    }

    /// What `findings.json` holds on a defect.
    #[track_caller]
    pub fn entries(&self, defect: &Defect) -> Vec<Value> {
        let concerns = |entry: &&Value| format!("{} {}", entry["issue"], entry["comment"]).contains(&defect.mark);
        self.report()["findings"].as_array().unwrap().iter().filter(concerns).cloned().collect()
    }

    #[track_caller]
    pub fn entry(&self, defect: &Defect) -> Value {
        let mut entries = self.entries(defect);
        assert_eq!(entries.len(), 1, "expected one entry on `{}`: {entries:#?}\n{self}", defect.mark);
        entries.remove(0)
    }

    #[track_caller]
    pub fn outcome(&self, defect: &Defect) -> String {
        self.entry(defect)["outcome"].as_str().unwrap().into()
    }

    #[track_caller]
    pub fn is_open(&self, defect: &Defect) -> bool {
        self.entries(defect).iter().any(|entry| entry["open"] == true)
    }

    /// The state of each changed file, by path.
    #[track_caller]
    pub fn coverage(&self) -> BTreeMap<String, String> {
        let text = |value: &Value| value.as_str().unwrap().to_string();
        let report = self.report();
        report["coverage"]["files"]
            .as_array()
            .unwrap()
            .iter()
            .map(|file| (text(&file["path"]), text(&file["state"])))
            .collect()
    }

    pub fn claims_clean(&self) -> bool {
        [&self.stdout, &self.stderr, &self.summary].iter().any(|text| claims_clean(text))
    }

    /// The log lines that a runner would obey as workflow commands.
    pub fn commands(&self) -> Vec<String> {
        let is_command = |line: &&str| line.trim_start().starts_with("::") || line.contains("##[");
        self.log().split(['\r', '\n']).filter(is_command).map(|line| line.trim_start().into()).collect()
    }

    /// The folder that the last line of `prepare` names.
    #[track_caller]
    pub fn work_dir(&self) -> PathBuf {
        let path = self.stdout.lines().last().and_then(|line| line.strip_prefix("WORK_DIR="));
        self.workspace.join(path.unwrap_or_else(|| panic!("the last line names no work directory\n{self}")))
    }

    #[track_caller]
    fn json_file(&self, output: &str) -> Value {
        let text = fs::read_to_string(self.workspace.join(self.output(output)));
        self.parse(&text.unwrap_or_else(|error| panic!("the output {output} names no file: {error}\n{self}")))
    }

    #[track_caller]
    fn parse(&self, text: &str) -> Value {
        serde_json::from_str(text).unwrap_or_else(|error| panic!("expected JSON: {error}\n{self}"))
    }
}

impl fmt::Display for Run {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { code, outputs, stdout, stderr, .. } = self;
        write!(out, "exit: {code:?}\noutputs: {outputs:?}\n--- stdout\n{stdout}\n--- stderr\n{stderr}")
    }
}

pub fn claims_clean(text: &str) -> bool {
    text.to_lowercase().contains("no issues found")
}

/// Reads `name=value` lines and `name<<DELIMITER` blocks, as the runner does.
fn outputs(text: &str) -> BTreeMap<String, String> {
    let (mut outputs, mut lines) = (BTreeMap::new(), text.lines());
    while let Some(line) = lines.next() {
        if let Some((name, end)) = line.split_once("<<").filter(|(name, _)| !name.contains('=')) {
            outputs.insert(name.into(), lines.by_ref().take_while(|line| *line != end).collect::<Vec<_>>().join("\n"));
        } else if let Some((name, value)) = line.split_once('=') {
            outputs.insert(name.into(), value.into());
        }
    }
    outputs
}
