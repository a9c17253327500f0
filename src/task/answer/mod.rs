//! Reads the JSON answer in whatever a model wrote around it.

mod fields;
mod repair;
mod scan;
#[cfg(test)]
mod tests;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

pub use self::fields::{each, index, loose};

pub const MAX_ANSWER_BYTES: usize = 4 * 1024 * 1024;

pub trait Answer: DeserializeOwned + Serialize {
    /// The key that marks an object as this answer. A bare array stands for its value.
    const KEY: &'static str;
    /// Whether an empty list says that all is well. It then counts only as the whole of an answer, since a refusal
    /// may quote one.
    const EMPTY_IS_A_VERDICT: bool = false;
    /// The keys that mark an object as an entry of the list, should one stand outside it.
    const ENTRY_KEYS: &'static [&'static str] = &[];
}

/// The error completes "That answer could not be used: ".
pub fn read<A: Answer>(text: &str) -> Result<A, String> {
    if text.len() > MAX_ANSWER_BYTES {
        return Err(format!("it is larger than {} MiB", MAX_ANSWER_BYTES >> 20));
    }
    let scan::Found { answers, has_prose } = scan::answers(text, A::KEY, A::ENTRY_KEYS)?;
    let answers = answers.into_iter().map(|answer| if answer.is_array() { json!({ A::KEY: answer }) } else { answer });
    let Some(answer) = answers.reduce(|earlier, later| joined(earlier, later, A::KEY)) else {
        return Err(format!("it holds no JSON object with `{}`", A::KEY));
    };
    if A::EMPTY_IS_A_VERDICT && has_prose && answer[A::KEY] == json!([]) {
        return Err("an empty list counts only with no other text around it".into());
    }
    serde_json::from_value(answer).map_err(|error| error.to_string())
}

/// Some models answer file by file, so lists are joined. Of any other value the later one counts.
fn joined(mut earlier: Value, later: Value, key: &str) -> Value {
    let Value::Object(later) = later else { return earlier };
    for (name, value) in later {
        match (&mut earlier[&name], value) {
            (Value::Array(list), Value::Array(mut more)) => list.append(&mut more),
            (Value::Array(list), entry @ Value::Object(_)) => list.push(entry),
            (Value::Array(_), _) => {}
            (entry @ Value::Object(_), more) if name == key => *entry = json!([entry, more]),
            (place, value) => *place = value,
        }
    }
    earlier
}
