//! Which of our variables hold credentials.

use std::ffi::OsString;

use crate::outside::ui::log;

/// Variables that `gh` reads, and so we do through it.
const GH_TOKENS: [&str; 4] = ["GH_TOKEN", "GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"];
/// Variables that configure us or a model's host. Any of them may hold a credential.
const OUR_PREFIXES: [&str; 3] = ["REVIEWER_", "ANTHROPIC_", "OPENAI_"];

/// The variables that a test command does not inherit: ours by name, and any other that holds one of our secrets.
pub fn variables() -> Vec<OsString> {
    let is_credential = |(name, value): &(OsString, OsString)| {
        let (name, value) = (name.to_string_lossy(), value.to_string_lossy());
        GH_TOKENS.contains(&&*name)
            || OUR_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
            || log::redact(&value) != value
    };
    std::env::vars_os().filter(is_credential).map(|(name, _)| name).collect()
}
