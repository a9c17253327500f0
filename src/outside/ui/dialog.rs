//! Asking a person. Flows hand over values, and each kind of dialog lays them out in its own way.

use anyhow::Result;

use crate::domain::delivery::Delivery;
use crate::domain::finding::Finding;
use crate::domain::review::Review;
use crate::domain::thread::{Post, Thread};

/// Each question fails with [`Cancelled`] if the person backs out.
pub trait Dialog {
    fn show(&self, screen: Screen);
    /// Gives the index of an option. The first is the default.
    fn choose(&self, question: &str, options: &[&str]) -> Result<usize>;
    /// The default is no, so that a stray Enter agrees to nothing.
    fn confirm(&self, question: &str) -> Result<bool>;
    /// Asks until the answer is not blank.
    fn line(&self, question: &str) -> Result<String>;
    fn edit(&self, label: &str, draft: &str) -> Result<String>;

    /// Like `confirm`. None if the person goes back to the offers, where the dialog still shows them.
    fn confirm_or_go_back(&self, question: &str) -> Result<Option<bool>> {
        self.confirm(question).map(Some)
    }

    /// Like `line`, with room for several where the dialog has it.
    fn paragraph(&self, question: &str) -> Result<String> {
        self.line(question)
    }

    /// Asks about the offer at `current`. A dialog that shows them all may answer for any others in its place.
    ///
    /// Gives at least one pair of an offer's index and an option's.
    fn choose_for(&self, question: &str, offers: &[Offer], current: usize) -> Result<Vec<(usize, usize)>> {
        Ok(vec![(current, self.choose(question, &offers[current].options)?)])
    }
}

/// One of several findings about which the same thing is asked.
#[derive(Debug, Clone, serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Offer {
    /// Among the review's findings.
    pub position: usize,
    pub options: Vec<&'static str>,
    /// The option that stands so far.
    pub chosen: Option<usize>,
    pub is_edited: bool,
}

/// What a question is about. Any text in it may be a stranger's.
#[derive(Clone, Copy)]
pub enum Screen<'a> {
    /// Begins the next subject.
    Heading(&'a str),
    Notice(&'a str),
    /// Someone's text, under a title.
    Quote(&'a str, &'a str),
    /// An error's message, under a title. It is not Markdown.
    Problem(&'a str, &'a str),
    /// With what gives the file that a finding is in.
    Review(&'a Review, &'a dyn Fn(&Finding) -> Option<String>),
    /// With its position among the review's findings, and the file that it is in.
    Finding(usize, &'a Finding, Option<&'a str>),
    /// The finding at this position has been fixed.
    Fixed(usize),
    /// A comment, with its thread if it opens one, and the code that it was made on.
    Comment(&'a Post, Option<&'a Thread>, &'a str),
    /// A unified diff.
    Patch(&'a str),
    Delivery(&'a Delivery<'a>),
}

#[derive(Debug, thiserror::Error)]
#[error("Cancelled.")]
pub struct Cancelled;

impl dyn Dialog + '_ {
    /// Chooses among values by their labels.
    pub fn pick<T: Copy>(&self, question: &str, options: &[(T, &str)]) -> Result<T> {
        let labels: Vec<&str> = options.iter().map(|(_, label)| *label).collect();
        Ok(options[self.choose(question, &labels)?].0)
    }
}
