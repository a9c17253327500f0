//! Every question to a person. Questions and what they are about go to standard error, apart from the report.

use std::io::{IsTerminal, Write};
use std::process::Command;

use anyhow::{Context, Result, bail};
use inquire::{Confirm, InquireError, Select, Text};

use super::log;
use crate::domain::text;

const WIDTH: usize = 80;
/// Stands for a line break while a text is edited on one line.
const LINE_BREAK: &str = "↵";

/// Someone at a terminal. Each question fails with [`Cancelled`] on Esc or Ctrl-C.
pub struct Dialog {
    editor: Option<String>,
    color: bool,
}

#[derive(Debug, thiserror::Error)]
#[error("Cancelled.")]
pub struct Cancelled;

impl Dialog {
    /// None without a terminal. `editor` is a shell command, to which a file's name is added.
    pub fn open(editor: Option<&str>, color: bool) -> Option<Self> {
        let attended = std::io::stdin().is_terminal() && std::io::stderr().is_terminal();
        attended.then(|| Self { editor: editor.map(Into::into), color })
    }

    /// The first option is the default.
    pub fn choose<T: Copy>(&self, question: &str, options: &[(T, &str)]) -> Result<T> {
        let labels = options.iter().map(|(_, label)| log::safe(label)).collect();
        let question = log::safe(question);
        let select = Select::new(&question, labels).without_filtering();
        let chosen = answer(select.with_help_message("↑↓ to move, Enter to choose, Esc to cancel").raw_prompt())?;
        Ok(options[chosen.index].0)
    }

    /// The default is no, so that a stray Enter agrees to nothing.
    pub fn confirm(&self, question: &str) -> Result<bool> {
        answer(Confirm::new(&log::safe(question)).with_default(false).with_error_message("Type y or n").prompt())
    }

    /// Asks until the answer is not blank.
    pub fn line(&self, question: &str) -> Result<String> {
        loop {
            let line = answer(Text::new(&log::safe(question)).prompt())?;
            if !line.trim().is_empty() {
                return Ok(line.trim().into());
            }
        }
    }

    /// In the user's editor if there is one that works, and otherwise in place.
    pub fn edit(&self, label: &str, draft: &str) -> Result<String> {
        if let Some(editor) = &self.editor {
            match edit_file(editor, draft) {
                Ok(edited) => return Ok(edited),
                Err(error) => log::say(&format!("warning: {error:#}; edit the text here, or press Esc to cancel")),
            }
        }
        let (label, draft) = (log::safe(label), log::safe(draft).replace('\n', LINE_BREAK));
        let prompt = Text::new(&label).with_initial_value(&draft).with_formatter(&|_| "done".into());
        let help = "Enter to finish, Esc to cancel; set EDITOR to use an editor";
        Ok(answer(prompt.with_help_message(help).prompt())?.replace(LINE_BREAK, "\n").trim().into())
    }

    /// A rule across the screen, which begins the next subject.
    pub fn heading(&self, title: &str) {
        let title = log::safe(&text::one_line(title));
        let rule = "─".repeat(WIDTH.saturating_sub(title.chars().count() + 4));
        write(&format!("\n{}", self.paint(&format!("── {title} {rule}"), "1")));
    }

    /// Shows what `render` lays out, in colour if it is told so. The renderer defuses what it quotes.
    pub fn show(&self, render: impl FnOnce(bool) -> String) {
        write(&format!("{}\n", log::redact(render(self.color).trim_end())));
    }

    pub fn show_patch(&self, patch: &str) {
        let paint = |line: &str| match line.bytes().next() {
            Some(b'+') => self.paint(line, "32"),
            Some(b'-') => self.paint(line, "31"),
            Some(b'@') => self.paint(line, "36"),
            _ => line.into(),
        };
        write(&log::safe(patch).lines().map(|line| paint(line) + "\n").collect::<String>());
    }

    fn paint(&self, text: &str, style: &str) -> String {
        if self.color { format!("\x1b[{style}m{text}\x1b[0m") } else { text.into() }
    }
}

fn answer<T>(result: Result<T, InquireError>) -> Result<T> {
    result.map_err(|error| match error {
        InquireError::OperationCanceled => Cancelled.into(),
        InquireError::OperationInterrupted => {
            // Ctrl-C leaves the cursor in the question.
            write("");
            Cancelled.into()
        }
        other => anyhow::Error::new(other).context("cannot ask in this terminal; give the command's flags instead"),
    })
}

/// Through the shell, as git does it, since the variable may hold arguments.
fn edit_file(editor: &str, draft: &str) -> Result<String> {
    let folder = tempfile::TempDir::with_prefix("reviewer-").context("cannot make a temporary folder")?;
    let path = folder.path().join("comment.md");
    std::fs::write(&path, format!("{draft}\n"))?;
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("{editor} \"$1\""), "editor"]).arg(&path).stdout(std::io::stderr());
    if !shell.status().context("cannot start the editor")?.success() {
        bail!("the editor `{editor}` failed");
    }
    Ok(text::decode(&std::fs::read(&path)?).replace("\r\n", "\n").trim().into())
}

fn write(text: &str) {
    let _ = writeln!(std::io::stderr(), "{text}");
}
