//! Readers for the fields of an answer, so that a flaw in one loses nothing else.

use std::str::FromStr;

use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

/// Reads a field that may be null, absent, of the wrong type, or a number in quotes. Anything unusable is none.
pub fn loose<'de, D: Deserializer<'de>, T: FromStr>(field: D) -> Result<Option<T>, D::Error> {
    Ok(match Value::deserialize(field)? {
        Value::String(text) if !text.trim().is_empty() => text.parse().or_else(|_| text.trim().parse()).ok(),
        Value::Number(number) => number.to_string().parse().ok(),
        _ => None,
    })
}

/// Reads a list, passing over the entries that cannot be read. One entry alone is a list of one.
pub fn each<'de, D: Deserializer<'de>, T: DeserializeOwned>(field: D) -> Result<Vec<T>, D::Error> {
    let entries = match Value::deserialize(field)? {
        Value::Array(entries) => entries,
        entry @ Value::Object(_) => vec![entry],
        other => return Err(Error::custom(format!("it has `{other}` where a list belongs"))),
    };
    Ok(entries.into_iter().filter_map(|entry| serde_json::from_value(entry).ok()).collect())
}

/// The position in a list that an id such as `F3` names.
pub fn index(id: Option<&str>, prefix: char) -> Option<usize> {
    id?.trim().trim_start_matches([prefix, prefix.to_ascii_lowercase()]).parse::<usize>().ok()?.checked_sub(1)
}
