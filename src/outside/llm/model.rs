//! What a model can hold and what it costs.

use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;
use url::Url;

use crate::domain::usage::Usage;

/// Most hosted models hold this much, and a host with less says so, which splits the prompt.
const UNKNOWN_WINDOW: u64 = 128_000;
const UNKNOWN_MAX_OUTPUT: u64 = 32_000;
/// The usual surcharge, assumed so that a model priced by the user is never undercharged.
const UNKNOWN_CACHE_WRITE: f64 = 1.25;

/// What a route that keeps requests in one region costs, over the global one.
const REGIONAL: f64 = 1.1;
/// Azure's dearest data zones. Nothing in a request or an answer tells a deployment's zone.
const AZURE_ZONES: f64 = 1.2;
/// Below what any tokenizer makes of code or prose.
pub(super) const FEWEST_BYTES_PER_TOKEN: usize = 2;
/// Words that show a model to be none of OpenAI's hosted ones.
const OTHER_MAKES: [&str; 14] = [
    "gemini", "gemma", "llama", "qwen", "deepseek", "stral", "grok", "kimi", "glm", "minimax", "phi-", "gpt-oss",
    "nemotron", "granite",
];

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
    /// Multiplies the table's price. None for a price that the user gave, which is what they pay.
    premium: Option<f64>,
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
            premium: price.is_none().then(|| premium_by_name(name)),
        }
    }

    /// A model of the table whose name is a slip of the finger away.
    pub fn known_near_it(&self) -> Option<&'static str> {
        crate::domain::text::mistyped(&self.name, TABLE.model.iter().flat_map(|entry| &entry.ids).map(String::as_str))
    }

    /// With the price that it has at this address.
    pub fn at(self, base_url: Option<&str>) -> Self {
        let url = base_url.and_then(|url| Url::parse(url).ok());
        let host = url.as_ref().and_then(Url::host_str).unwrap_or_default();
        if host.ends_with(".api.openai.com") || (host.starts_with("bedrock") && !self.name.contains("global.")) {
            self.in_a_region()
        } else if is_azure(host) {
            self.with_premium(AZURE_ZONES)
        } else {
            self
        }
    }

    pub(super) fn in_a_region(self) -> Self {
        self.with_premium(REGIONAL)
    }

    fn with_premium(self, premium: f64) -> Self {
        Self { premium: self.premium.map(|known| known.max(premium)), ..self }
    }

    /// A request that tokenizes badly, misses the cache, and writes as much as it may.
    pub fn worst_case(&self, bytes: usize, output_tokens: u64) -> Usage {
        let input_tokens = bytes.div_ceil(FEWEST_BYTES_PER_TOKEN) as u64;
        self.priced(Usage { input_tokens, cache_write_tokens: input_tokens, output_tokens, ..Usage::default() })
    }

    pub(super) fn priced(&self, usage: Usage) -> Usage {
        Usage { cost: self.cost(&usage), ..usage }
    }

    /// The cost of one request. A sum of requests would wrongly pay the surcharge for a long context.
    pub fn cost(&self, usage: &Usage) -> Option<f64> {
        let price = self.price?;
        let fresh = usage.input_tokens.saturating_sub(usage.cache_write_tokens) as f64;
        let written = usage.cache_write_tokens as f64 * self.cache_write;
        let input = (fresh + written) * price.input + usage.cached_tokens as f64 * price.cached;
        let output = usage.output_tokens as f64 * price.output;
        let total = match self.long_context {
            Some(surcharge) if usage.context() > surcharge.above => input * surcharge.input + output * surcharge.output,
            _ => input + output,
        };
        Some(total * self.premium.unwrap_or(1.0) / 1e6)
    }
}

/// Decides which vendor's own request fields a model is sent.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Family {
    Claude,
    /// GPT 5.6 and later, which take cache breakpoints.
    Gpt,
    EarlierGpt,
    /// A name that tells nothing, such as a deployment's on Azure. It may stand for any of these.
    Alias,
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
            _ if OTHER_MAKES.iter().any(|make| id.contains(make)) => Self::Other,
            _ => Self::Alias,
        }
    }

    /// Whether a local runtime may be serving it, with the habits that those have.
    pub fn may_be_local(self) -> bool {
        matches!(self, Self::Alias | Self::Other)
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

pub(super) fn is_azure(host: &str) -> bool {
    [".azure.com", ".azure.us", ".azure.cn", ".azure-api.net"].iter().any(|domain| host.ends_with(domain))
}

/// Bedrock's ids begin with their region, and a gateway's names for Azure may hold the data zone.
fn premium_by_name(name: &str) -> f64 {
    let name = name.trim().to_ascii_lowercase();
    let (route, id) = name.rsplit_once('/').unwrap_or(("", &name));
    let is_word = |part: &&str| part.chars().all(|c| c.is_ascii_lowercase() || c == '-');
    let prefixes: Vec<&str> =
        id.rsplit_once('.').map_or("", |(prefixes, _)| prefixes).split('.').take_while(is_word).collect();
    match prefixes[..] {
        _ if route.starts_with("azure/") => AZURE_ZONES,
        [region, _vendor, ..] if region != "global" => REGIONAL,
        _ => 1.0,
    }
}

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
        let usage = Usage { input_tokens, cache_write_tokens, cached_tokens, output_tokens, ..Usage::default() };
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
    fn a_regional_route_costs_more_unless_the_price_is_given() {
        let million = Usage { output_tokens: 1_000_000, ..Usage::default() };
        let bedrock = "https://bedrock-mantle.eu-west-1.api.aws/anthropic";
        for (name, url, dollars) in [
            ("claude-sonnet-5-6", "https://api.anthropic.com", 10.0),
            ("anthropic/claude-sonnet-5.6", "https://openrouter.ai/api/v1", 10.0),
            ("us.anthropic.claude-sonnet-5-6", "https://gateway.test", 11.0),
            ("bedrock/us-gov.openai.gpt-6.2-sol", "https://gateway.test", 11.0),
            ("eu.anthropic.claude-sonnet-5-6", bedrock, 11.0),
            ("anthropic.claude-sonnet-5-6", bedrock, 11.0),
            ("global.anthropic.claude-sonnet-5-6", bedrock, 10.0),
            ("gpt-6.2-sol", "https://api.openai.com/v1", 10.0),
            ("gpt-6.2-sol", "https://eu.api.openai.com/v1", 11.0),
            ("gpt-6.2-sol", "https://r.openai.azure.com/openai/v1", 12.0),
            ("azure/eu/gpt-6.2-sol", "https://gateway.test", 12.0),
        ] {
            let cost = |price| Model::lookup(name, price, None).at(Some(url)).cost(&million).unwrap();
            assert!((cost(None) - dollars).abs() < 1e-9, "{name} at {url}");
            assert_eq!(cost(Some(Price { input: 1.0, output: 2.0, cached: 1.0 })), 2.0);
        }
    }

    #[test]
    fn settings_override_the_table() {
        let price = Price { input: 1.0, output: 2.0, cached: 0.5 };
        let model = Model::lookup("gpt-6.2-sol", Some(price), Some(8192));
        assert_eq!((model.price, model.window, model.max_output), (Some(price), 8192, 2048));
    }

    #[test]
    fn families_follow_the_name() {
        let names = ["claude-9", "gpt-5.6", "openai/gpt-7", "gpt-4o-mini", "o3", "gpt-oss-120b", "prod-review"];
        let expected = [
            Family::Claude,
            Family::Gpt,
            Family::Gpt,
            Family::EarlierGpt,
            Family::EarlierGpt,
            Family::Other,
            Family::Alias,
        ];
        assert_eq!(names.map(|name| Model::lookup(name, None, None).family), expected);
    }
}
