//! A question as both views get it, and the answers that it takes.

use serde::{Deserialize, Serialize};

use crate::outside::ui::dialog::Offer;

#[derive(Debug, Clone, Serialize)]
pub struct Question {
    pub text: String,
    #[serde(flatten)]
    pub form: Form,
}

#[derive(Debug, Clone, Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Form {
    Choice {
        options: Vec<String>,
    },
    Offers {
        offers: Vec<Offer>,
        current: usize,
    },
    Confirm {
        #[serde(rename = "mayGoBack")]
        may_go_back: bool,
    },
    Line,
    Paragraph,
    Edit {
        draft: String,
    },
}

#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Answer {
    Cancel,
    Choice(usize),
    /// Pairs of an offer's index and an option's.
    Choices(Vec<(usize, usize)>),
    Confirm(bool),
    Back,
    Text(String),
    /// The terminal takes a text over, since an editor cannot be closed from outside.
    #[serde(skip)]
    EditInTerminal,
}

impl Form {
    pub fn takes(&self, answer: &Answer) -> bool {
        match (self, answer) {
            (_, Answer::Cancel) | (Self::Confirm { .. }, Answer::Confirm(_)) => true,
            (Self::Confirm { may_go_back }, Answer::Back) => *may_go_back,
            (Self::Edit { .. }, Answer::Text(_) | Answer::EditInTerminal) => true,
            (Self::Line | Self::Paragraph, Answer::Text(text)) => !text.trim().is_empty(),
            (Self::Choice { options }, Answer::Choice(option)) => *option < options.len(),
            (Self::Offers { offers, .. }, Answer::Choices(pairs)) => {
                let exists = |&(index, option): &(usize, usize)| {
                    offers.get(index).is_some_and(|offer: &Offer| option < offer.options.len())
                };
                !pairs.is_empty() && pairs.iter().all(exists)
            }
            _ => false,
        }
    }
}
