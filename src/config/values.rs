//! Values that are checked as they are read, so that the rest of the code can rely on them.

use std::borrow::Cow;
use std::time::Duration;

use jiff::SignedDuration;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::domain::severity::Severity;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "f64")]
pub struct Dollars(pub f64);

/// US dollars, or none for `none`.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Value", into = "Value")]
pub struct CostCap(pub Option<f64>);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String", into = "String")]
pub struct Deadline(pub Duration);

/// A severity, or none for `never`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String", into = "String")]
pub struct Threshold(pub Option<Severity>);

/// Safe inside a hidden comment and a SARIF category.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub struct Instance(String);

impl TryFrom<f64> for Dollars {
    type Error = &'static str;

    fn try_from(amount: f64) -> Result<Self, Self::Error> {
        if amount.is_finite() && amount >= 0.0 { Ok(Self(amount)) } else { Err("give US dollars, zero or more") }
    }
}

impl TryFrom<Value> for CostCap {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        match value.as_f64().map(Dollars::try_from) {
            Some(Ok(Dollars(amount))) => Ok(Self(Some(amount))),
            _ if value == "none" => Ok(Self(None)),
            _ => Err("give US dollars, zero or more, or `none`"),
        }
    }
}

impl From<CostCap> for Value {
    fn from(cap: CostCap) -> Self {
        cap.0.map_or("none".into(), Self::from)
    }
}

impl JsonSchema for CostCap {
    fn schema_name() -> Cow<'static, str> {
        "CostCap".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": ["number", "string"], "minimum": 0, "pattern": "^none$"})
    }
}

impl Default for Deadline {
    fn default() -> Self {
        Self(Duration::from_mins(20))
    }
}

impl TryFrom<String> for Deadline {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let with_unit = if text.parse::<f64>().is_ok() { format!("{text}s") } else { text.to_lowercase() };
        match with_unit.parse::<SignedDuration>() {
            Ok(time) if time.is_positive() && time.as_hours() <= 168 => Ok(Self(time.unsigned_abs())),
            _ => Err(format!("`{text}` is not a time up to a week; write it like 90s, 10m or 1h")),
        }
    }
}

impl From<Deadline> for String {
    fn from(deadline: Deadline) -> Self {
        format!("{:#}", SignedDuration::try_from(deadline.0).unwrap_or(SignedDuration::MAX))
    }
}

impl TryFrom<String> for Threshold {
    type Error = String;

    fn try_from(word: String) -> Result<Self, String> {
        match word.to_lowercase().as_str() {
            "never" | "none" | "false" => Ok(Self(None)),
            _ => word.parse().map(|severity| Self(Some(severity))).map_err(|problem| format!("{problem}, or never")),
        }
    }
}

impl From<Threshold> for String {
    fn from(threshold: Threshold) -> Self {
        threshold.0.map_or("never".into(), |severity| severity.to_string().to_lowercase())
    }
}

impl Instance {
    pub fn name(&self) -> &str {
        &self.0
    }

    /// Its part of a SARIF category, which the default does not add to.
    pub fn category(&self) -> &str {
        if *self == Self::default() { "" } else { &self.0 }
    }
}

impl Default for Instance {
    fn default() -> Self {
        Self("default".into())
    }
}

impl TryFrom<String> for Instance {
    type Error = &'static str;

    fn try_from(name: String) -> Result<Self, Self::Error> {
        let safe = name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c)) && !name.contains("--");
        if safe && (1..=64).contains(&name.len()) {
            Ok(Self(name))
        } else {
            Err("use up to 64 letters, digits, dots, underscores and single hyphens")
        }
    }
}
