//! How much a finding matters.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// Ordered from least to most severe.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, schemars::JsonSchema)]
#[schemars(!try_from)]
#[serde(rename_all = "lowercase", try_from = "String")]
pub enum Severity {
    Nit,
    Low,
    Medium,
    High,
    Critical,
}

impl Severity {
    pub const DESCENDING: [Self; 5] = [Self::Critical, Self::High, Self::Medium, Self::Low, Self::Nit];
}

impl FromStr for Severity {
    type Err = String;

    /// Also reads the words that other rule formats use.
    fn from_str(word: &str) -> Result<Self, String> {
        match word.trim().to_lowercase().as_str() {
            "critical" | "blocker" => Ok(Self::Critical),
            "high" | "major" | "error" => Ok(Self::High),
            "medium" | "minor" | "warn" | "warning" => Ok(Self::Medium),
            "low" => Ok(Self::Low),
            "nit" => Ok(Self::Nit),
            _ => Err(format!("`{word}` is not a severity; use critical, high, medium, low or nit")),
        }
    }
}

impl TryFrom<String> for Severity {
    type Error = String;

    fn try_from(word: String) -> Result<Self, String> {
        word.parse()
    }
}

impl fmt::Display for Severity {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, out)
    }
}
