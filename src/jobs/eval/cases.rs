//! Labelled cases, one JSON object a line.

use std::path::Path;

use anyhow::Result;
use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer};

use crate::domain::diff::Side;
use crate::domain::misuse::Misuse;
use crate::domain::pull::RepoName;
use crate::domain::severity::Severity;
use crate::domain::text;
use crate::domain::tree::stays_inside;

#[derive(Deserialize)]
pub struct Case {
    #[serde(deserialize_with = "folder_name")]
    pub id: String,
    #[serde(deserialize_with = "repo_name")]
    pub repo: RepoName,
    pub base_sha: String,
    pub head_sha: String,
    #[serde(default)]
    pub title: String,
    #[serde(default)]
    pub description: String,
    /// Empty for a control.
    #[serde(default)]
    pub defects: Vec<Defect>,
}

#[derive(Deserialize)]
pub struct Defect {
    pub file: String,
    pub line_start: u32,
    pub line_end: u32,
    #[serde(default)]
    pub side: Side,
    pub issue: String,
    pub severity: Option<Severity>,
    /// The later commit that fixed it.
    pub fixed_by: Option<String>,
}

pub fn read_lines<T: DeserializeOwned>(path: &Path) -> Result<Vec<T>> {
    let bytes = std::fs::read(path)
        .map_err(|error| Misuse(format!("cannot read {}: {error}; give a JSON Lines file", path.display())))?;
    let text = text::decode(&bytes);
    let lines = text.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty());
    let broken =
        |number: usize, error| Misuse(format!("{}:{number}: {error}; docs/quality.md gives the shape", path.display()));
    Ok(lines
        .map(|(line, number)| serde_json::from_str(line).map_err(|error| broken(number, error)))
        .collect::<Result<_, _>>()?)
}

fn repo_name<'de, D: Deserializer<'de>>(field: D) -> Result<RepoName, D::Error> {
    String::deserialize(field)?.parse().map_err(Error::custom)
}

fn folder_name<'de, D: Deserializer<'de>>(field: D) -> Result<String, D::Error> {
    Some(String::deserialize(field)?)
        .filter(|id| stays_inside(id))
        .ok_or_else(|| Error::custom("the id cannot name a folder"))
}
