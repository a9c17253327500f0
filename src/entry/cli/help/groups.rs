//! The global flags in groups. A command uses a group whole or not at all, so one heading may span several.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Group {
    General,
    Format,
    Web,
    Provider,
    Model,
    Helper,
    Budget,
    PullBudget,
    Pace,
    Exclude,
    Rules,
    Agents,
    Full,
    Verify,
    Learn,
    Language,
    Remarks,
    Summary,
    Threshold,
    Gate,
    Sarif,
    WorkDir,
    Posting,
    Instance,
    DryRun,
    Upload,
    Triggers,
    Site,
    Host,
    Keyless,
    Token,
    Network,
}

const MODEL: Option<&str> = Some("Model");
const LIMITS: Option<&str> = Some("Limits");
const RULES: Option<&str> = Some("Files and rules");
const REVIEW: Option<&str> = Some("Review");
const RESULTS: Option<&str> = Some("Results");
const POSTING: Option<&str> = Some("Posting");
const ACCESS: Option<&str> = Some("Access");

/// Each group's heading and flags, in the order of the help. With no heading, they follow the command's own options.
/// A setting goes by its key, and any other flag by its field in `Arguments`.
#[rustfmt::skip]
pub const GROUPS: &[(Group, Option<&str>, &[&str])] = &[
    (Group::Format, None, &["format"]),
    (Group::Web, None, &["web"]),
    (Group::General, None, &["directory", "verbose", "debug"]),

    (Group::Provider, MODEL, &["provider"]),
    (Group::Model, MODEL, &["model", "fallback-model", "effort", "context-window"]),
    (Group::Model, MODEL, &["input-price", "output-price", "cached-price"]),
    (Group::Helper, MODEL, &["helper-model"]),

    (Group::Budget, LIMITS, &["max-cost", "max-total-tokens"]),
    (Group::PullBudget, LIMITS, &["max-cost-per-pr"]),
    (Group::Pace, LIMITS, &["deadline", "concurrency", "max-tool-turns"]),

    (Group::Exclude, RULES, &["exclude"]),
    (Group::Rules, RULES, &["rules-dir", "packs", "disable", "severities"]),

    (Group::Agents, REVIEW, &["depth", "triage", "lint-results"]),
    (Group::Full, REVIEW, &["full"]),
    (Group::Verify, REVIEW, &["verify", "no_verify"]),
    (Group::Learn, REVIEW, &["learn"]),

    (Group::Language, RESULTS, &["language"]),
    (Group::Remarks, RESULTS, &["advice", "suggestions"]),
    (Group::Summary, RESULTS, &["summary"]),
    (Group::Threshold, RESULTS, &["min-severity"]),
    (Group::Gate, RESULTS, &["fail-on"]),
    (Group::Sarif, RESULTS, &["sarif-file"]),
    (Group::Instance, RESULTS, &["instance"]),
    (Group::WorkDir, RESULTS, &["work-dir"]),

    (Group::Posting, POSTING, &["max-inline"]),
    (Group::DryRun, POSTING, &["dry-run"]),
    (Group::Upload, POSTING, &["upload-sarif"]),

    (Group::Triggers, Some("When to review"), &["mode", "drafts", "skip-labels", "skip-authors"]),

    (Group::Site, ACCESS, &["forge"]),
    (Group::Host, ACCESS, &["api-key", "auth-token", "base-url", "model-headers"]),
    (Group::Keyless, ACCESS, &["federation-rule-id", "identity-provider-id", "organization-id", "service-account-id"]),
    (Group::Keyless, ACCESS, &["workspace-id", "oidc-audience", "token-url"]),
    (Group::Token, ACCESS, &["github-token"]),
    (Group::Network, ACCESS, &["ca-file"]),
];
