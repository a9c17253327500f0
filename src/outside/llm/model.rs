//! What a model can hold and what it costs.

use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;

use crate::domain::usage::Usage;

/// Most hosted models hold this much, and a host with less says so, which splits the prompt.
const UNKNOWN_WINDOW: u64 = 128_000;
const UNKNOWN_MAX_OUTPUT: u64 = 32_000;
/// The usual surcharge, assumed so that a model priced by the user is never undercharged.
const UNKNOWN_CACHE_WRITE: f64 = 1.25;

/// US dollars per million tokens.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
pub struct Price {
    pub input: f64,
    pub output: f64,
    pub cached: f64,
}

#[derive(Debug, Clone)]
pub struct Model {
    pub name: String,
    /// Tokens of input.
    pub window: u64,
    pub max_output: u64,
    pub price: Option<Price>,
    pub(super) family: Family,
    cache_write: f64,
    long_context: Option<Surcharge>,
}

impl Model {
    /// A given price or window overrides the built-in table.
    pub fn lookup(name: &str, price: Option<Price>, window: Option<u64>) -> Self {
        let id = bare_id(name);
        let entry = TABLE.model.iter().find(|entry| entry.ids.iter().any(|known| bare_id(known) == id));
        let window = window.or(entry.map(|entry| entry.window)).unwrap_or(UNKNOWN_WINDOW);
        Self {
            name: name.to_owned(),
            window,
            // Where input and output share a small window, most of it must stay free for the input.
            max_output: entry.map_or(UNKNOWN_MAX_OUTPUT, |entry| entry.max_output).min(window / 4).max(1),
            price: price.or(entry.map(|entry| entry.price)),
            family: Family::of(&id),
            cache_write: entry.map_or(UNKNOWN_CACHE_WRITE, |entry| entry.cache_write),
            long_context: entry.and_then(|entry| entry.long_context),
        }
    }

    /// The cost of one request. A sum of requests would wrongly pay the surcharge for a long context.
    pub fn cost(&self, usage: &Usage) -> Option<f64> {
        let price = self.price?;
        let fresh = usage.input_tokens.saturating_sub(usage.cache_write_tokens) as f64;
        let written = usage.cache_write_tokens as f64 * self.cache_write;
        let input = (fresh + written) * price.input + usage.cached_tokens as f64 * price.cached;
        let output = usage.output_tokens as f64 * price.output;
        let context = usage.input_tokens.saturating_add(usage.cached_tokens);
        let total = match self.long_context {
            Some(surcharge) if context > surcharge.above => input * surcharge.input + output * surcharge.output,
            _ => input + output,
        };
        Some(total / 1e6)
    }
}

/// Decides which vendor's own request fields a model is sent.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Family {
    Claude,
    /// GPT 5.6 and later, which take cache breakpoints.
    Gpt,
    EarlierGpt,
    Other,
}

impl Family {
    fn of(id: &str) -> Self {
        let mut parts = id.split('-');
        let brand = parts.next().unwrap_or_default();
        let mut number = || parts.next().and_then(|part| part.trim_end_matches('o').parse::<u32>().ok());
        match (brand, number(), number().unwrap_or(0)) {
            ("claude", ..) => Self::Claude,
            ("gpt", Some(major), minor) if (major, minor) >= (5, 6) => Self::Gpt,
            ("gpt", Some(_), _) | ("o1" | "o3" | "o4", ..) => Self::EarlierGpt,
            _ => Self::Other,
        }
    }
}

#[derive(Deserialize)]
struct Table {
    model: Vec<Entry>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
struct Entry {
    ids: Vec<String>,
    window: u64,
    max_output: u64,
    price: Price,
    cache_write: f64,
    long_context: Option<Surcharge>,
}

#[derive(Debug, Clone, Copy, Deserialize)]
struct Surcharge {
    above: u64,
    input: f64,
    output: f64,
}

static TABLE: LazyLock<Table> =
    LazyLock::new(|| toml::from_str(include_str!("../../../rules/models.toml")).expect("the embedded table is valid"));

/// Hosts decorate one id in many ways, and disagree on whether a version has a dot or a dash.
fn bare_id(name: &str) -> String {
    static DECORATION: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^(?:.*/)?(?:[a-z-]+\.)*|(?:[-@][0-9]{4}-?[0-9]{2}-?[0-9]{2}|-latest)?(?:-v[0-9]+(?::[0-9]+)?)?$")
            .expect("the pattern is valid")
    });
    DECORATION.replace_all(&name.trim().to_ascii_lowercase(), "").replace('.', "-")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::outside::llm::Provider;

    fn cost(name: &str, [input_tokens, cache_write_tokens, cached_tokens, output_tokens]: [u64; 4]) -> Option<f64> {
        let usage = Usage { input_tokens, cache_write_tokens, cached_tokens, output_tokens, cost: None };
        Model::lookup(name, None, None).cost(&usage).map(|cost| (cost * 1e6).round() / 1e6)
    }

    #[test]
    fn decorated_ids_match_and_other_models_do_not() {
        let priced = |name| Model::lookup(name, None, None).price.is_some();
        for name in [
            Provider::Anthropic.default_model(),
            Provider::OpenAi.default_model(),
            "us.anthropic.claude-opus-5-5-20260901-v1:0",
            "anthropic/claude-sonnet-5.6",
            "claude-haiku-5-5@20261001",
            "openai/GPT-6.2-sol-2026-11-03",
            "models/gemini-3.8-flash",
        ] {
            assert!(priced(name), "{name}");
        }
        for name in ["gpt-6.2-sol-pro", "gemini-3.8-flash-lite", "llama3.1:latest", ""] {
            assert!(!priced(name), "{name}");
        }
    }

    #[test]
    fn cache_writes_reads_and_long_contexts_have_their_own_prices() {
        assert_eq!(cost("claude-sonnet-5-6", [3000, 2000, 10_000, 100]), Some(0.009));
        assert_eq!(cost("gpt-6.2-sol", [272_000, 0, 0, 1000]), Some(0.554));
        assert_eq!(cost("gpt-6.2-sol", [100_000, 0, 200_000, 1000]), Some(0.455));
        assert_eq!(cost("my-own", [1, 0, 0, 1]), None);
    }

    #[test]
    fn settings_override_the_table() {
        let price = Price { input: 1.0, output: 2.0, cached: 0.5 };
        let model = Model::lookup("gpt-6.2-sol", Some(price), Some(8192));
        assert_eq!((model.price, model.window, model.max_output), (Some(price), 8192, 2048));
    }

    #[test]
    fn families_follow_the_name() {
        let names = ["claude-9", "gpt-5.6", "openai/gpt-7", "gpt-4o-mini", "o3", "gpt-oss-120b"];
        let expected =
            [Family::Claude, Family::Gpt, Family::Gpt, Family::EarlierGpt, Family::EarlierGpt, Family::Other];
        assert_eq!(names.map(|name| Model::lookup(name, None, None).family), expected);
    }
}
