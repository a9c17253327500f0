//! The version that a repository builds with, which a rule's `min-rust` is compared to.

use std::str::FromStr;

use super::files::Files;
use crate::code::language::Language;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Version {
    major: u32,
    minor: u32,
}

impl FromStr for Version {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut numbers = text.trim().split(['.', '-']).map(str::parse);
        match (numbers.next(), numbers.next()) {
            (Some(Ok(major)), Some(Ok(minor))) => Ok(Self { major, minor }),
            _ => Err(format!("`{text}` is not a version such as 1.85")),
        }
    }
}

/// The oldest version that the root's toolchain file and manifest name. Channels such as `stable` name none.
pub(super) fn oldest(files: &Files) -> Option<Version> {
    let manifests = Language::named("rust").into_iter().flat_map(|rust| &rust.toolchain);
    let named = manifests.flat_map(|manifest| manifest.versions(&files.text(&manifest.file).unwrap_or_default()));
    named.filter_map(|version| version.parse().ok()).min()
}
