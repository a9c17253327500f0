//! The report on standard output.

use std::io::{ErrorKind, IsTerminal, Write};
use std::path::Path;

use anyhow::{Context, Result};
use serde::Serialize;
use tracing::warn;

use crate::domain::misuse::misuse;
use crate::domain::review::{AgentState, Review};
use crate::entry::exit::Exit;
use crate::jobs::launch::{self, Launcher};
use crate::outside::file;

use crate::outside::ui::{Dialog, Mirror, Page, Terminal, log};
use crate::report::{defuse, markdown, terminal};
use crate::review::Run;

/// From this size on, total silence is worth a second look.
const SIZEABLE_LINES: usize = 200;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
    Sarif,
    Markdown,
}

/// Writes and prints the reports of a review.
pub fn conclude(launcher: &Launcher, format: Format, run: &Run, review: &Review) -> Result<Exit> {
    let settings = &run.plan.settings;
    show_on_page(review);
    run.work.store_review(review)?;
    // A repository could commit a link, and a setting that leads through it.
    if let Some(path) = settings.sarif_file.as_deref().filter(|_| !launcher.overrides.has("sarif-file"))
        && let Some(link) = file::link_in(Path::new("."), Path::new(path))
    {
        misuse!("{} is a symbolic link, so {path} will not be written; give another --sarif-file", link.display());
    }
    let sarif = match format == Format::Sarif || settings.sarif_file.is_some() {
        true => launch::write_sarif(review, settings, settings.sarif_file.as_deref().map(Path::new))?,
        false => None,
    };
    match (format, sarif) {
        (Format::Text, _) => print(&terminal::render(
            review,
            &|finding| run.code.side_text(&finding.file, finding.side),
            has_color(launcher),
        ))?,
        (Format::Json, _) => print_json(review)?,
        (Format::Markdown, _) => print(&defuse::terminal(&markdown::render(review)))?,
        (Format::Sarif, Some(sarif)) => print(&sarif)?,
        (Format::Sarif, None) => {
            warn!("no SARIF is printed for a {} run, since it would close open alerts", review.status.name())
        }
    }
    if let (Some(reason), Format::Json | Format::Sarif) = (&review.reason, format) {
        log::say(reason);
    }
    if format == Format::Sarif {
        review.notes.iter().for_each(|note| log::say(note));
    }
    warn_of_silence(review);
    Ok(Exit::of_review(review, settings.fail_on.0))
}

/// Every JSON document on standard output goes through here, so that others' text in it stays text.
pub fn print_json(value: &impl Serialize) -> Result<()> {
    print(&defuse::json(&serde_json::to_string_pretty(value)?))
}

/// A reader that stops early, as `head` does, is no error.
pub fn print(text: &str) -> Result<()> {
    match writeln!(std::io::stdout(), "{}", text.trim_end()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error).context("cannot write to standard output"),
        _ => Ok(()),
    }
}

pub fn has_color(launcher: &Launcher) -> bool {
    std::io::stdout().is_terminal() && launcher.environment.get("NO_COLOR").is_none()
}

/// Does nothing without `--web`.
pub fn show_on_page(review: &Review) {
    if let Some(page) = Page::current() {
        page.show_review(review);
    }
}

/// None with neither a terminal nor `--web`.
pub fn dialog(launcher: &Launcher) -> Option<Box<dyn Dialog>> {
    let variable = |name| launcher.environment.get(name);
    let terminal = Terminal::open(variable("VISUAL").or(variable("EDITOR")), variable("NO_COLOR").is_none());
    match Page::current() {
        Some(page) => Some(Box::new(Mirror::new(page, terminal))),
        None => Some(Box::new(terminal?)),
    }
}

/// Tells a model that cannot review from a pipeline that never asked it.
fn warn_of_silence(review: &Review) {
    let readers = review.agents.iter().filter(|agent| agent.state == AgentState::Finished);
    let work: Vec<_> = readers
        .map(|agent| format!("{} {} bytes, {} tool calls", agent.name, agent.answer_bytes, agent.tool_calls))
        .collect();
    if review.is_clean()
        && review.findings.is_empty()
        && review.coverage.reviewed_lines >= SIZEABLE_LINES
        && !work.is_empty()
    {
        warn!(
            "no agent found anything in {} lines; if that surprises you, try a stronger model or -vv. Answers: {}",
            review.coverage.reviewed_lines,
            work.join("; "),
        );
    }
}
