//! The dialog of `--web`: each question goes to the page and, if there is one, to the terminal.

use std::sync::atomic::Ordering;

use anyhow::{Context, Result, bail};
use serde_json::{Value, json};

use super::keys;
use super::page::Page;
use super::question::{Answer, Form, Question};
use crate::outside::ui::dialog::{Cancelled, Dialog, Offer, Screen};
use crate::outside::ui::log;
use crate::outside::ui::terminal::Terminal;

/// The desk lets no other answer through.
const UNFIT: &str = "the answer does not fit the question";

pub struct Mirror {
    page: &'static Page,
    terminal: Option<Terminal>,
}

impl Mirror {
    pub fn new(page: &'static Page, terminal: Option<Terminal>) -> Self {
        Self { page, terminal }
    }

    fn ask(&self, text: &str, form: Form) -> Result<Answer> {
        let question = Question { text: text.into(), form };
        let number = self.page.ask(&question);
        let answer = match self.terminal {
            Some(_) => self.ask_in_terminal_too(number, &question),
            None => Ok(self.page.desk.wait()),
        };
        self.page.board.set("question", Value::Null);
        match answer? {
            Answer::Cancel => Err(Cancelled.into()),
            answer => Ok(answer),
        }
    }

    fn ask_in_terminal_too(&self, number: u64, question: &Question) -> Result<Answer> {
        let desk = &self.page.desk;
        let after_a_pause = self.page.answered_last.load(Ordering::Relaxed);
        let typed = keys::ask(question, after_a_pause, &|| desk.is_open());
        let typed = typed.context("cannot ask in this terminal; add `< /dev/null` to answer on the page alone")?;
        let is_ours = typed.is_some_and(|answer| desk.answer(number, answer).is_ok());
        self.page.answered_last.store(!is_ours, Ordering::Relaxed);
        let answer = desk.wait();
        keys::record(question, &answer, is_ours);
        Ok(answer)
    }

    fn text(&self, question: &str, form: Form) -> Result<String> {
        let Answer::Text(text) = self.ask(question, form)? else { bail!(UNFIT) };
        Ok(text.trim().into())
    }
}

impl Dialog for Mirror {
    fn show(&self, screen: Screen) {
        // All that is said reaches the page too.
        if let Screen::Notice(text) = screen {
            self.page.keep_in_sight(text);
            return log::say(text);
        }
        self.page.show(screen);
        if let Some(terminal) = &self.terminal {
            terminal.show(screen);
        }
    }

    fn choose(&self, question: &str, options: &[&str]) -> Result<usize> {
        let options = options.iter().map(ToString::to_string).collect();
        let Answer::Choice(option) = self.ask(question, Form::Choice { options })? else { bail!(UNFIT) };
        Ok(option)
    }

    fn choose_for(&self, question: &str, offers: &[Offer], current: usize) -> Result<Vec<(usize, usize)>> {
        let form = Form::Offers { offers: offers.into(), current };
        let Answer::Choices(pairs) = self.ask(question, form)? else { bail!(UNFIT) };
        Ok(pairs)
    }

    fn confirm(&self, question: &str) -> Result<bool> {
        Ok(self.ask(question, Form::Confirm { may_go_back: false })? == Answer::Confirm(true))
    }

    fn confirm_or_go_back(&self, question: &str) -> Result<Option<bool>> {
        let answer = self.ask(question, Form::Confirm { may_go_back: true })?;
        Ok((answer != Answer::Back).then_some(answer == Answer::Confirm(true)))
    }

    fn line(&self, question: &str) -> Result<String> {
        self.text(question, Form::Line)
    }

    fn paragraph(&self, question: &str) -> Result<String> {
        self.text(question, Form::Paragraph)
    }

    fn edit(&self, label: &str, draft: &str) -> Result<String> {
        match (self.ask(label, Form::Edit { draft: draft.into() })?, &self.terminal) {
            (Answer::Text(text), _) => Ok(text.trim().into()),
            (Answer::EditInTerminal, Some(terminal)) => {
                self.page.board.set("question", json!({"kind": "elsewhere", "text": label, "number": 0}));
                let edited = terminal.edit(label, draft);
                self.page.board.set("question", Value::Null);
                edited
            }
            _ => bail!(UNFIT),
        }
    }
}
