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
}

/// What a question is about. Any text in it may be a stranger's.
pub enum Screen<'a> {
    /// Begins the next subject.
    Heading(&'a str),
    Notice(&'a str),
    /// Someone's text, under a title.
    Quote(&'a str, &'a str),
    /// With what gives the file that a finding is in.
    Review(&'a Review, &'a dyn Fn(&Finding) -> Option<String>),
    /// With the file that it is in.
    Finding(&'a Finding, Option<&'a str>),
    /// A comment, with its thread if it opens one.
    Comment(&'a Post, Option<&'a Thread>),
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
