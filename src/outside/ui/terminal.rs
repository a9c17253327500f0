//! The dialog in a terminal. It uses standard error, apart from the report.

use std::io::{IsTerminal, Write};
use std::process::Command;

use anstyle::{AnsiColor, Style};
use anyhow::{Context, Result, bail};
use inquire::{Confirm, InquireError, Select, Text};

use super::dialog::{Cancelled, Dialog, Screen};
use super::log;
use crate::domain::text;
use crate::report::{terminal, transcript};

const WIDTH: usize = 80;
/// Stands for a line break while a text is edited on one line.
const LINE_BREAK: &str = "↵";

pub struct Terminal {
    editor: Option<String>,
    color: bool,
}

impl Terminal {
    /// None without a terminal. `editor` is a shell command, to which a file's name is added.
    pub fn open(editor: Option<&str>, color: bool) -> Option<Self> {
        let attended = std::io::stdin().is_terminal() && std::io::stderr().is_terminal();
        attended.then(|| Self { editor: editor.map(Into::into), color })
    }

    fn paint(&self, text: &str, style: Style) -> String {
        if self.color { format!("{style}{text}{style:#}") } else { text.into() }
    }

    /// A rule across the screen.
    fn heading(&self, title: &str) -> String {
        let title = log::safe(&text::one_line(title));
        let rule = "─".repeat(WIDTH.saturating_sub(title.chars().count() + 4));
        self.paint(&format!("── {title} {rule}"), Style::new().bold())
    }

    fn patch_line(&self, line: &str) -> String {
        match line.bytes().next() {
            Some(b'+') => self.paint(line, AnsiColor::Green.on_default()),
            Some(b'-') => self.paint(line, AnsiColor::Red.on_default()),
            Some(b'@') => self.paint(line, AnsiColor::Cyan.on_default()),
            _ => line.into(),
        }
    }
}

impl Dialog for Terminal {
    fn show(&self, screen: Screen) {
        // The renderers in `report` defuse what they quote.
        let text = match screen {
            Screen::Heading(title) => return write(&format!("\n{}", self.heading(title))),
            Screen::Notice(text) => return log::say(text),
            Screen::Fixed(_) => return,
            Screen::Quote(title, text) | Screen::Problem(title, text) => terminal::quote(title, text),
            Screen::Review(review, source) => terminal::render(review, source, self.color),
            Screen::Finding(_, finding, source) => terminal::finding(finding, source, self.color),
            Screen::Comment(opening, thread, code) => transcript::comment(opening, thread, code),
            Screen::Patch(patch) => log::safe(patch).lines().map(|line| self.patch_line(line) + "\n").collect(),
            Screen::Delivery(delivery) => transcript::delivery(delivery),
        };
        write(&format!("{}\n", log::redact(text.trim_end())));
    }

    fn choose(&self, question: &str, options: &[&str]) -> Result<usize> {
        let question = log::safe(question);
        let select = Select::new(&question, options.iter().map(|label| log::safe(label)).collect()).without_filtering();
        Ok(answer(select.with_help_message("↑↓ to move, Enter to choose, Esc to cancel").raw_prompt())?.index)
    }

    fn confirm(&self, question: &str) -> Result<bool> {
        answer(Confirm::new(&log::safe(question)).with_default(false).with_error_message("Type y or n").prompt())
    }

    fn line(&self, question: &str) -> Result<String> {
        loop {
            let line = answer(Text::new(&log::safe(question)).prompt())?;
            if !line.trim().is_empty() {
                return Ok(line.trim().into());
            }
        }
    }

    /// In the user's editor if there is one that works, and otherwise in place.
    fn edit(&self, label: &str, draft: &str) -> Result<String> {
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
