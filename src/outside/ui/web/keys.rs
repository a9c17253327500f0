//! The terminal's half of a mirrored question. The prompts of `Terminal` cannot be closed from outside, so it has its own.

use std::io::{Result, Write, stderr, stdin};
use std::time::{Duration, Instant};

use crossterm::event::{self, Event, KeyCode, KeyEvent, KeyModifiers};
use crossterm::terminal::{self, Clear, ClearType};
use crossterm::{cursor, execute, style::Print};

use super::question::{Answer, Form, Question};
use crate::domain::text::{count, one_line, shorten};
use crate::outside::ui::log;

/// How often to look whether the page has answered.
const GLANCE: Duration = Duration::from_millis(10);
/// About as long as it takes to notice that a question has gone.
const REACTION: Duration = Duration::from_millis(500);
const RECORDED_CHARS: usize = 60;

/// Holds the terminal in raw mode, and wipes the question when it is dropped.
struct Prompt<'a> {
    question: &'a Question,
    selected: usize,
    typed: String,
    /// The cursor is at the end of the last one.
    lines_drawn: u16,
}

/// A background job that used the terminal would be stopped, and its server with it.
fn is_in_foreground() -> bool {
    rustix::termios::tcgetpgrp(stdin()).ok().is_none_or(|group| group == rustix::process::getpgrp())
}

/// None if the question was closed first. With `after_a_pause`, keys that were meant for the last question are dropped.
pub fn ask(question: &Question, after_a_pause: bool, is_open: &dyn Fn() -> bool) -> Result<Option<Answer>> {
    while !is_in_foreground() {
        if !is_open() {
            return Ok(None);
        }
        std::thread::sleep(GLANCE);
    }
    let mut prompt = Prompt::open(question)?;
    let begins = Instant::now() + if after_a_pause { REACTION } else { Duration::ZERO };
    while is_open() {
        prompt.print_log()?;
        let has_begun = Instant::now() >= begins;
        if has_begun && prompt.lines_drawn == 0 {
            prompt.draw()?;
        }
        if !event::poll(GLANCE)? {
            continue;
        }
        let answer = match event::read()? {
            Event::Key(KeyEvent { code: KeyCode::Char('c'), modifiers: KeyModifiers::CONTROL, .. }) => {
                Some(Answer::Cancel)
            }
            _ if !has_begun => continue,
            Event::Key(key) if !key.modifiers.contains(KeyModifiers::CONTROL) => prompt.press(key.code),
            Event::Paste(text) => {
                prompt.typed += &one_line(&text);
                None
            }
            _ => None,
        };
        if answer.as_ref().is_some_and(|answer| question.form.takes(answer)) {
            return Ok(answer);
        }
        prompt.draw()?;
    }
    Ok(None)
}

/// Leaves a line on the screen that says what was answered, and where.
pub fn record(question: &Question, answer: &Answer, was_typed: bool) {
    let words = match (answer, &question.form) {
        (Answer::Cancel, _) => "cancelled".into(),
        (Answer::Back, _) => "back to the findings".into(),
        (Answer::Choice(option), form) => options(form)[*option].into(),
        (Answer::Choices(pairs), Form::Offers { offers, current }) => match pairs[..] {
            [(index, option)] if index == *current => offers[index].options[option].into(),
            [(index, option)] => format!("Finding {}: {}", index + 1, offers[index].options[option]),
            _ => format!("decided {}", count(pairs.len(), "finding")),
        },
        (Answer::Confirm(agrees), _) => if *agrees { "Yes" } else { "No" }.into(),
        (Answer::Text(text), _) => shorten(&one_line(text), RECORDED_CHARS).into_owned(),
        _ => return,
    };
    let place = if was_typed { "" } else { " (in the browser)" };
    let _ = writeln!(stderr(), "{}", log::safe(&format!("> {} {words}{place}", question.text)));
}

fn options(form: &Form) -> Vec<&str> {
    match form {
        Form::Choice { options } => options.iter().map(String::as_str).collect(),
        Form::Offers { offers, current } => offers[*current].options.clone(),
        _ => Vec::new(),
    }
}

impl<'a> Prompt<'a> {
    fn open(question: &'a Question) -> Result<Self> {
        terminal::enable_raw_mode()?;
        log::hold();
        let prompt = Self { question, selected: 0, typed: String::new(), lines_drawn: 0 };
        // Unwrapped lines can be counted, and so wiped.
        execute!(stderr(), event::EnableBracketedPaste, terminal::DisableLineWrap)?;
        Ok(prompt)
    }

    /// Prints above the question what was logged meanwhile.
    fn print_log(&mut self) -> Result<()> {
        let lines = log::take_held().replace('\n', "\r\n");
        if lines.is_empty() {
            return Ok(());
        }
        self.wipe()?;
        self.lines_drawn = 0;
        execute!(stderr(), terminal::EnableLineWrap, Print(lines), terminal::DisableLineWrap)
    }

    fn press(&mut self, key: KeyCode) -> Option<Answer> {
        let options = options(&self.question.form).len();
        match key {
            KeyCode::Esc => return Some(Answer::Cancel),
            KeyCode::Enter => return self.answer(),
            KeyCode::Down if options > 0 => self.selected = (self.selected + 1) % options,
            KeyCode::Up if options > 0 => self.selected = (self.selected + options - 1) % options,
            KeyCode::Backspace => drop(self.typed.pop()),
            KeyCode::Char(letter) => self.typed.push(letter),
            _ => {}
        }
        None
    }

    fn answer(&mut self) -> Option<Answer> {
        Some(match &self.question.form {
            Form::Choice { .. } => Answer::Choice(self.selected),
            Form::Offers { current, .. } => Answer::Choices(vec![(*current, self.selected)]),
            Form::Confirm { .. } => match std::mem::take(&mut self.typed).trim().to_lowercase().as_str() {
                "y" | "yes" => Answer::Confirm(true),
                "" | "n" | "no" => Answer::Confirm(false),
                _ => return None,
            },
            Form::Line | Form::Paragraph => Answer::Text(self.typed.clone()),
            Form::Edit { .. } => Answer::EditInTerminal,
        })
    }

    fn lines(&self) -> Vec<String> {
        let Question { text, form } = self.question;
        let help = |keys: &str| format!("[{keys}, Esc to cancel; or answer in the browser]");
        match form {
            Form::Choice { .. } | Form::Offers { .. } => {
                let mark = |index| if index == self.selected { '>' } else { ' ' };
                let options = options(form).into_iter().enumerate();
                let options = options.map(|(index, label)| format!("{} {label}", mark(index)));
                [format!("? {text}")].into_iter().chain(options).chain([help("↑↓ to move, Enter to choose")]).collect()
            }
            Form::Confirm { .. } => vec![format!("? {text} (y/N) {}", self.typed)],
            Form::Line | Form::Paragraph => vec![format!("? {text}"), help("Enter to finish"), self.end_of_typed()],
            Form::Edit { .. } => vec![format!("? {text}"), help("Enter to edit it here")],
        }
    }

    /// As much as fits on a line.
    fn end_of_typed(&self) -> String {
        let room = terminal::size().map_or(usize::MAX, |(columns, _)| usize::from(columns).saturating_sub(3).max(1));
        let hidden = self.typed.chars().count().saturating_sub(room);
        format!("> {}", self.typed.chars().skip(hidden).collect::<String>())
    }

    fn draw(&mut self) -> Result<()> {
        self.wipe()?;
        let lines: Vec<_> = self.lines().iter().map(|line| log::safe(line).replace('\n', " ")).collect();
        self.lines_drawn = lines.len() as u16;
        execute!(stderr(), Print(lines.join("\r\n")))
    }

    fn wipe(&self) -> Result<()> {
        if self.lines_drawn > 1 {
            execute!(stderr(), cursor::MoveUp(self.lines_drawn - 1))?;
        }
        execute!(stderr(), cursor::MoveToColumn(0), Clear(ClearType::FromCursorDown))
    }
}

impl Drop for Prompt<'_> {
    fn drop(&mut self) {
        let _ = self.wipe();
        let _ = execute!(stderr(), terminal::EnableLineWrap, event::DisableBracketedPaste);
        let _ = terminal::disable_raw_mode();
        log::release();
    }
}
