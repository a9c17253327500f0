//! Every setting that a repository may choose. Flags, inputs, the schema and the manual are made from this.

use std::collections::BTreeMap;
use std::num::{NonZeroU64, NonZeroUsize};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::globs::Globs;
use super::values::{CostCap, Deadline, Dollars, Instance, Threshold};

use crate::domain::severity::Severity;

/// In US dollars. It holds only for models that have a price.
const DEFAULT_MAX_COST: u8 = 5;

/// Settings for reviewer, in `.github/reviewer.toml`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Settings {
    /// The model's protocol: `anthropic`, `openai`, or `none` for built-in checks only. Detected from the key if unset.
    pub provider: Option<Provider>,
    /// The model that reviews and verifies. Each provider has a default.
    pub model: Option<String>,
    /// A model of the same provider that takes a task when the first one fails it.
    pub fallback_model: Option<String>,
    /// A cheaper model of the same provider for merging, triage and the summary.
    pub helper_model: Option<String>,
    /// How hard the model thinks: `none`, `minimal`, `low`, `medium`, `high`, `xhigh` or `max`. A model that lacks it gets the nearest.
    pub effort: Option<Effort>,
    /// The model's input limit in tokens, where the built-in table lacks it.
    pub context_window: Option<NonZeroU64>,
    /// US dollars per million input tokens, where the built-in table lacks the model.
    pub input_price: Option<Dollars>,
    /// US dollars per million output tokens.
    pub output_price: Option<Dollars>,
    /// US dollars per million tokens read from the cache. The input price if unset.
    pub cached_price: Option<Dollars>,

    /// The most tokens that a run may use. Cache reads do not count.
    pub max_total_tokens: u64,
    /// The most US dollars that a run may spend, or `none`.
    #[schemars(extend("default" = DEFAULT_MAX_COST))]
    pub max_cost: Option<CostCap>,
    /// The most US dollars that all runs on one pull request may spend together, or `none`.
    pub max_cost_per_pr: Option<CostCap>,
    /// How long the model may work, such as `90s` or `10m`. What it has found by then is reported.
    pub deadline: Deadline,
    /// How many tasks run at once.
    pub concurrency: NonZeroUsize,
    /// How many rounds of tool calls one task may make.
    pub max_tool_turns: usize,

    /// `full` runs seven agents, `quick` runs one.
    pub depth: Depth,
    /// Let a model choose which agents the change needs.
    pub triage: bool,
    /// Let a verifier try to refute each finding.
    pub verify: bool,
    /// Show the verifier what writers dismissed on other pull requests. It can then turn a like finding into advice.
    pub learn: bool,
    /// Read everything, even what an earlier run reviewed or audited.
    pub full: bool,
    /// Globs of files that are neither reviewed nor readable by the model.
    pub exclude: Globs,
    /// The folder of Markdown rules, in place of `.review/rules`.
    pub rules_dir: Option<String>,
    /// Packs to switch on, beside those detected.
    pub packs: Vec<String>,
    /// Rule ids, globs of rule ids, or packs to switch off.
    pub disable: Vec<String>,
    /// Fixed severities by rule id. Outside the file, write `ID=high`.
    pub severities: BTreeMap<String, Severity>,

    /// Paths or globs of linters' results, as SARIF, rdjson, Checkstyle or Cargo's JSON. Those on changed lines join the review.
    pub lint_results: Vec<String>,
    /// The least severity that is posted. At medium, confirmed lows are listed in the body. Reports keep everything.
    pub min_severity: Severity,
    /// The most inline comments in one review. Further findings are listed in its body.
    pub max_inline: usize,
    /// Exit with 3 while a finding of this severity or above is open, or `never`.
    pub fail_on: Threshold,
    /// Where true remarks that are not defects go: `list` in the review body, `inline`, or `off`.
    pub advice: Advice,
    /// Offer small, certain fixes as suggestion blocks.
    pub suggestions: bool,
    /// The review body: `plain`, `model` to add a written summary and a walkthrough, or `off` for the verdict and findings alone.
    pub summary: Summary,
    /// The language of comments, such as `Japanese`.
    pub language: Option<String>,

    /// When the action reviews: `every-push`, `first-push` or `on-request`.
    pub mode: When,
    /// Review draft pull requests.
    pub drafts: bool,
    /// Labels that make the action skip a pull request.
    pub skip_labels: Vec<String>,
    /// Logins whose pull requests the action skips.
    pub skip_authors: Vec<String>,
    /// A name that keeps this workflow's state apart from another's on the same pull request.
    pub instance: Instance,
    /// Where the pull requests are: `github`, `gitea` (also for Forgejo) or `gitlab`. Detected from the runner, the address or the remote if unset.
    pub forge: Option<ForgeName>,
    /// Review, but write nothing to the pull request or to an audit's ledger.
    pub dry_run: bool,
    /// Where tasks and answers are kept, so that a run can resume. A temporary folder if unset.
    pub work_dir: Option<String>,
    /// Where to write SARIF. The action's default is `reviewer.sarif`.
    pub sarif_file: Option<String>,
    /// Send SARIF to code scanning. Needs `security-events: write`.
    pub upload_sarif: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Provider {
    Anthropic,
    OpenAi,
    None,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ForgeName {
    GitHub,
    #[serde(alias = "forgejo")]
    Gitea,
    GitLab,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Effort {
    None,
    Minimal,
    Low,
    Medium,
    High,
    XHigh,
    Max,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Depth {
    Full,
    Quick,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Advice {
    List,
    Inline,
    #[serde(alias = "false")]
    Off,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Summary {
    Plain,
    #[serde(alias = "true")]
    Model,
    #[serde(alias = "false")]
    Off,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum When {
    EveryPush,
    FirstPush,
    OnRequest,
}

impl Settings {
    /// What one run may spend, in US dollars.
    pub fn run_cap(&self) -> Option<f64> {
        self.max_cost.map_or(Some(DEFAULT_MAX_COST.into()), |cap| cap.0)
    }

    /// What all runs on a pull request may spend, in US dollars.
    pub fn pull_cap(&self) -> Option<f64> {
        self.max_cost_per_pr?.0
    }

    /// Whether someone asked for a cap in dollars, which a model with no price could not keep.
    pub fn names_a_cost_cap(&self) -> bool {
        [self.max_cost, self.max_cost_per_pr].iter().flatten().any(|cap| cap.0.is_some())
    }
}

impl Effort {
    pub const ALL: [Self; 7] = [Self::None, Self::Minimal, Self::Low, Self::Medium, Self::High, Self::XHigh, Self::Max];

    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            provider: None,
            model: None,
            fallback_model: None,
            helper_model: None,
            effort: None,
            context_window: None,
            input_price: None,
            output_price: None,
            cached_price: None,
            max_total_tokens: 4_000_000,
            max_cost: None,
            max_cost_per_pr: None,
            deadline: Deadline::default(),
            concurrency: const { NonZeroUsize::new(24).unwrap() },
            max_tool_turns: 8,
            depth: Depth::Full,
            triage: false,
            verify: true,
            learn: true,
            full: false,
            exclude: Globs::default(),
            rules_dir: None,
            packs: Vec::new(),
            disable: Vec::new(),
            severities: BTreeMap::new(),
            lint_results: Vec::new(),
            min_severity: Severity::Medium,
            max_inline: 50,
            fail_on: Threshold(None),
            advice: Advice::List,
            suggestions: true,
            summary: Summary::Plain,
            language: None,
            mode: When::EveryPush,
            drafts: false,
            skip_labels: Vec::new(),
            skip_authors: Vec::new(),
            instance: Instance::default(),
            forge: None,
            dry_run: false,
            work_dir: None,
            sarif_file: None,
            upload_sarif: false,
        }
    }
}
