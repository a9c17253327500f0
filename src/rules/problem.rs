//! Something wrong with a rule file or a rule setting.

use std::fmt;

use serde::Serialize;

use crate::domain::text;

/// A message may quote a value of any length.
const MAX_MESSAGE_CHARS: usize = 500;

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Problem {
    pub file: String,
    /// Zero for a setting, which may have come from a flag.
    pub line: u32,
    pub message: String,
    pub remedy: String,
    /// An error keeps a rule or a setting from taking effect. A warning does not.
    pub is_error: bool,
}

/// A line of a rule file.
#[derive(Debug, Clone, Copy)]
pub(super) struct Place<'a> {
    pub file: &'a str,
    pub line: u32,
}

impl<'a> Place<'a> {
    pub const SETTINGS: Place<'static> = Place { file: "settings", line: 0 };

    pub fn top(file: &'a str) -> Self {
        Self { file, line: 1 }
    }

    pub fn error(self, message: impl Into<String>, remedy: impl Into<String>) -> Problem {
        let (message, remedy) = (text::shorten(&message.into(), MAX_MESSAGE_CHARS).into(), remedy.into());
        Problem { file: self.file.into(), line: self.line, message, remedy, is_error: true }
    }

    pub fn warning(self, message: impl Into<String>, remedy: impl Into<String>) -> Problem {
        Problem { is_error: false, ..self.error(message, remedy) }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            0 => write!(out, "{}: {}; {}", self.file, self.message, self.remedy),
            line => write!(out, "{}:{line}: {}; {}", self.file, self.message, self.remedy),
        }
    }
}
