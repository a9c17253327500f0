//! The process's variables, read once.

use std::collections::BTreeMap;

#[derive(Clone, Default)]
pub struct Environment(BTreeMap<String, String>);

impl Environment {
    pub fn capture() -> Self {
        let lossy = |text: std::ffi::OsString| text.to_string_lossy().into_owned();
        Self(std::env::vars_os().map(|(name, value)| (lossy(name), lossy(value))).collect())
    }

    /// An empty variable counts as unset, which is how the runner passes a withheld secret.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(|value| value.trim()).filter(|value| !value.is_empty())
    }

    /// An input of the action, which may be spelt with underscores.
    pub fn input(&self, name: &str) -> Option<&str> {
        let variable = format!("INPUT_{}", name.to_uppercase());
        self.get(&variable).or_else(|| self.get(&variable.replace('-', "_")))
    }

    /// What follows the prefix in the name of each variable that has it and is set.
    pub(super) fn names_after<'a>(&'a self, prefix: &'a str) -> impl Iterator<Item = &'a str> {
        self.0.keys().filter(|name| self.get(name).is_some()).filter_map(move |name| name.strip_prefix(prefix))
    }
}

#[cfg(test)]
impl<'a> FromIterator<(&'a str, &'a str)> for Environment {
    fn from_iter<T: IntoIterator<Item = (&'a str, &'a str)>>(pairs: T) -> Self {
        Self(pairs.into_iter().map(|(name, value)| (name.into(), value.into())).collect())
    }
}
