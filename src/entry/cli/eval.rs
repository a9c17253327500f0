//! `eval`: measures review quality on labelled cases.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::{Value, to_value};

use super::output::{self, Format};
use crate::domain::misuse::Misuse;
use crate::domain::text;
use crate::entry::exit::Exit;
use crate::jobs::eval::{Bench, Case, fixes, plain, read_lines, score, verdicts};
use crate::jobs::launch::Launcher;
use crate::outside::ui::log;
use crate::report::defuse;
use crate::review::judge::matcher;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Review each case; run it again after each round of answers
    Review(Cases),
    /// Review each case with one plain prompt, as a baseline
    Plain(Cases),
    /// Have the finished reviews judged, and score them
    Score(Cases),
    /// Score the verifier on labelled findings
    Verify {
        #[command(flatten)]
        cases: Cases,
        /// The labelled findings, one JSON object a line
        #[arg(long, value_name = "FILE")]
        findings: PathBuf,
    },
    /// Score the check for fixes at each defect's fixing commit and its parent
    Check {
        #[command(flatten)]
        cases: Cases,
        /// Check at this commit instead
        #[arg(long, value_name = "COMMIT")]
        at: Option<String>,
    },
    /// Score the model-free matcher on labelled pairs
    Dedup { file: PathBuf },
}

#[derive(clap::Args)]
pub struct Cases {
    /// The cases, one JSON object a line
    file: PathBuf,
    /// Where to keep their tasks and answers
    dir: PathBuf,
    /// The folder that holds each case's repository as OWNER/NAME
    #[arg(long, value_name = "DIR")]
    clones: PathBuf,
    /// Only this case; may be repeated
    #[arg(long, value_name = "ID")]
    case: Vec<String>,
}

pub async fn run(launcher: &Launcher, format: Format, command: &Command) -> Result<Exit> {
    let given = match command {
        Command::Dedup { file } => return print(format, &dedup(file)?),
        Command::Review(cases)
        | Command::Plain(cases)
        | Command::Score(cases)
        | Command::Verify { cases, .. }
        | Command::Check { cases, .. } => cases,
    };
    let mut cases: Vec<Case> = read_lines(&given.file)?;
    cases.retain(|case| given.case.is_empty() || given.case.contains(&case.id));
    if cases.is_empty() {
        return Err(Misuse(format!("{} holds no such case; check the file and --case", given.file.display())).into());
    }
    let mut bench = Bench { launcher, clones: &given.clones, dir: &given.dir, waiting: Vec::new() };
    let reviewed = serde_json::json!({ "reviewed": cases.len() });
    let figures = match command {
        Command::Score(_) => to_value(score::score(&mut bench, &cases).await?)?,
        Command::Verify { findings, .. } => {
            to_value(verdicts::verify(&mut bench, &cases, &read_lines(findings)?).await?)?
        }
        Command::Check { at, .. } => to_value(fixes::check_fixes(&mut bench, &cases, at.as_deref()).await?)?,
        Command::Plain(_) => plain::review(&mut bench, &cases).await.map(|()| reviewed)?,
        _ => bench.review(&cases).await.map(|()| reviewed)?,
    };
    if bench.waiting.is_empty() {
        return print(format, &figures);
    }
    let tasks = text::count(bench.waiting.len(), "task");
    log::say(&format!("{tasks} to answer, each from the code in its case's repo/ folder. Then run this again."));
    // Sorted, so that the order does not give a label away.
    bench.waiting.sort();
    bench.waiting.iter().try_for_each(|path| output::print(&defuse::terminal(&path.to_string_lossy())))?;
    Ok(Exit::Waiting)
}

fn dedup(file: &Path) -> Result<Value> {
    let unusable = |problem: String| Misuse(format!("cannot use {}: {problem}", file.display()));
    let bytes = std::fs::read(file).map_err(|error| unusable(format!("{error}; give a JSON Lines file of pairs")))?;
    Ok(to_value(matcher::score(&text::decode(&bytes)).map_err(|error| unusable(format!("{error:#}")))?)?)
}

fn print(format: Format, figures: &Value) -> Result<Exit> {
    match format {
        Format::Json => output::print_json(figures)?,
        _ => output::print(&defuse::terminal(&outline(figures, 0)))?,
    }
    Ok(Exit::Success)
}

fn outline(figures: &Value, depth: usize) -> String {
    let line = |(name, value): (&String, &Value)| match value {
        Value::Object(_) => format!("{:depth$}{name}\n{}", "", outline(value, depth + 2)),
        Value::Number(number) if number.is_f64() => {
            format!("{:depth$}{name}: {:.3}\n", "", number.as_f64().unwrap_or_default())
        }
        _ => format!("{:depth$}{name}: {}\n", "", value.as_str().map_or_else(|| value.to_string(), Into::into)),
    };
    figures.as_object().into_iter().flatten().map(line).collect()
}
