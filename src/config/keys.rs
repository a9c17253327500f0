//! The settings by name, and how each is read from text.

use std::sync::LazyLock;

use schemars::generate::SchemaSettings;
use serde_json::Value;

use super::access::Access;
use super::list;
use super::settings::Settings;
use crate::domain::text;

#[derive(Debug)]
pub struct Key {
    pub name: String,
    pub help: String,
    pub kind: Kind,
    /// As it would be typed; none if the setting is unset or empty by default.
    pub default: Option<String>,
    /// An address or a credential, which a repository's file may not set.
    pub private: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Switch,
    Count,
    Amount,
    /// An amount, or `none`.
    Cap,
    /// One of a few words, in any case.
    Word,
    Text,
    List,
    Table,
}

/// In the order of their declaration, private keys last.
pub fn keys() -> &'static [Key] {
    static KEYS: LazyLock<Vec<Key>> =
        LazyLock::new(|| keys_of::<Settings>(false).into_iter().chain(keys_of::<Access>(true)).collect());
    &KEYS
}

pub(super) fn find(name: &str) -> Result<&'static Key, String> {
    keys().iter().find(|key| key.name == name).ok_or_else(|| {
        match text::nearest(name, keys().iter().map(|key| key.name.as_str())) {
            Some(nearest) => format!("there is no such setting; did you mean `{nearest}`?"),
            None => "there is no such setting; remove it, or see `reviewer action --help` for the names".into(),
        }
    })
}

impl Key {
    /// Reads a flag, an input, a variable, or a string in the file.
    pub(super) fn read(&self, typed: &str) -> Result<Value, String> {
        let typed = typed.trim_start_matches('\u{feff}').trim();
        let refuse = |remedy: &str| format!("`{}` is not {remedy}", text::shorten(typed, 80));
        Ok(match self.kind {
            Kind::Switch => match typed.to_lowercase().as_str() {
                "true" | "yes" | "on" | "1" => true.into(),
                "false" | "no" | "off" | "0" => false.into(),
                _ => return Err(refuse("a switch; write true or false")),
            },
            Kind::Count => {
                let count = typed.replace('_', "").parse::<u64>();
                count.map_err(|_| refuse("a whole number; write digits only, such as 50"))?.into()
            }
            Kind::Cap if typed.eq_ignore_ascii_case("none") => "none".into(),
            Kind::Amount | Kind::Cap => {
                let amount = typed.trim_start_matches('$').parse::<f64>().ok().filter(|amount| amount.is_finite());
                let or_none = if self.kind == Kind::Cap { ", or none" } else { "" };
                amount
                    .ok_or_else(|| refuse(&format!("an amount; write US dollars with a point, such as 1.50{or_none}")))?
                    .into()
            }
            Kind::Word => typed.to_lowercase().into(),
            Kind::Text => typed.into(),
            Kind::List if self.name == "exclude" && is_bracketed_word(typed) => {
                return Err(refuse("clearly a list or a name; write it without brackets, or as `**/[name]`"));
            }
            Kind::List => list::items(typed)?.into(),
            Kind::Table => text::split_commas(&list::items(typed)?.join(",").replace(['{', '}', '"', '\''], ""))
                .map(|item| item.split_once(['=', ':']).map(|(name, value)| (name.trim(), value.trim())))
                .collect::<Option<_>>()
                .ok_or_else(|| refuse("a table; write NAME=VALUE, separated by commas"))?,
        })
    }
}

/// `[id]` is a list in YAML, and a folder in a web application.
fn is_bracketed_word(typed: &str) -> bool {
    let word = typed.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
    word.is_some_and(|word| !word.is_empty() && !word.contains(['/', '*', ',', '"', '\'', ' ', '\n']))
}

fn keys_of<T: schemars::JsonSchema>(private: bool) -> Vec<Key> {
    let generator = SchemaSettings::default().with(|settings| settings.inline_subschemas = true).into_generator();
    let schema = generator.into_root_schema_for::<T>().to_value();
    let properties = schema["properties"].as_object().into_iter().flatten();
    properties
        .map(|(name, schema)| Key {
            name: name.clone(),
            help: text::one_line(schema["description"].as_str().unwrap_or_default()),
            kind: kind_of(schema),
            default: match &schema["default"] {
                Value::String(word) => Some(word.clone()),
                plain @ (Value::Bool(_) | Value::Number(_)) => Some(plain.to_string()),
                _ => None,
            },
            private,
        })
        .collect()
}

fn kind_of(schema: &Value) -> Kind {
    // An optional setting's type is a list that ends in "null".
    match schema["type"].as_str().or(schema["type"][0].as_str()) {
        _ if schema["enum"].is_array() => Kind::Word,
        Some("boolean") => Kind::Switch,
        Some("integer") => Kind::Count,
        Some("number") if schema["type"][1] == "string" => Kind::Cap,
        Some("number") => Kind::Amount,
        Some("array") => Kind::List,
        Some("object") => Kind::Table,
        _ => Kind::Text,
    }
}
