//! The Rust version that a repository builds with, for rules that need a newer one.

use std::str::FromStr;

use super::files::Files;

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
    let at = |file: &str, keys: &[&str]| {
        let document: toml::Value = files.text(file).ok()?.parse().ok()?;
        keys.iter().try_fold(&document, |table, key| table.get(key))?.as_str()?.parse().ok()
    };
    let named = [
        at("rust-toolchain.toml", &["toolchain", "channel"]),
        at("rust-toolchain", &["toolchain", "channel"]),
        files.text("rust-toolchain").ok().and_then(|channel| channel.parse().ok()),
        at("Cargo.toml", &["package", "rust-version"]),
        at("Cargo.toml", &["workspace", "package", "rust-version"]),
    ];
    named.into_iter().flatten().min()
}
