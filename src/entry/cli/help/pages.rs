//! For each command, the groups of flags that it uses and its examples.

use super::groups::Group::{self, *};

pub struct Page {
    /// What follows `reviewer`.
    pub command: &'static str,
    uses: &'static [&'static [Group]],
    pub examples: &'static [&'static str],
}

const PRINTS: &[Group] = &[General, Format];
const ASKS_A_MODEL: &[Group] = &[Provider, Model, Budget, Pace, Host, Network];
const JUDGES: &[Group] = &[Helper, Verify, Language, Remarks, Summary];
const REPORTS: &[Group] = &[Gate, Sarif, Instance];
const READS_A_CHANGE: &[Group] = &[Exclude, Rules, Agents, WorkDir];
const POSTS: &[Group] = &[Learn, PullBudget, Threshold, Posting, DryRun, Network];
/// GitLab CI names its own forge, and has its own token and no code scanning.
const ON_ANY_FORGE: &[Group] = &[Site, Token, Upload];
const IN_CI: &[Group] = &[General, Full, Triggers];
/// `prepare` asks no model and posts nothing, but its plan keeps these for `work` and `finalize`.
const PLANS: &[Group] = &[Provider, Model, Budget, PullBudget, Pace, Full, Learn, Gate, Posting, Instance];

#[rustfmt::skip]
pub const PAGES: &[Page] = &[
    page("", &[&[General, Web]], &["reviewer local", "reviewer pr 123 --post-comments", "reviewer local --help"]),
    page("local", &[PRINTS, ASKS_A_MODEL, READS_A_CHANGE, JUDGES, REPORTS, &[Web]],
        &["reviewer local --worktree", "reviewer local my-branch --base main --max-cost 1 --fail-on high"]),
    page("pr", &[PRINTS, ASKS_A_MODEL, READS_A_CHANGE, JUDGES, REPORTS, POSTS, ON_ANY_FORGE, &[Full, Web]],
        &["reviewer pr 123", "reviewer pr https://github.com/acme/widgets/pull/123 --post-comments"]),
    page("diff", &[PRINTS, ASKS_A_MODEL, READS_A_CHANGE, JUDGES, REPORTS],
        &["git diff main | reviewer diff", "reviewer diff change.patch --format json"]),
    page("check", &[PRINTS, ASKS_A_MODEL, &[Exclude, Language, WorkDir, Instance, DryRun, Site, Token, Web]],
        &["reviewer check 123 --just-me"]),
    page("audit", &[PRINTS, ASKS_A_MODEL, JUDGES, REPORTS, &[Exclude, Rules, Full, WorkDir, DryRun]],
        &["reviewer audit --estimate", "reviewer audit --max-cost 20 --sarif-file audit.sarif"]),
    page("unresolved", &[PRINTS], &["reviewer unresolved --path src/net --rule no-casts"]),

    page("prepare", &[PLANS, READS_A_CHANGE, JUDGES, &[General, Threshold, Host, Site, Token, Network]],
        &["reviewer prepare --local --work-dir /tmp/review", "reviewer prepare --pr 123"]),
    page("work", &[ASKS_A_MODEL, JUDGES, &[General, Site, Token]],
        &["reviewer work /tmp/review", "reviewer work /tmp/review --shard 1/4"]),
    page("finalize", &[PRINTS, REPORTS,
        &[Verify, Remarks, Summary, Threshold, Posting, DryRun, Upload, Site, Token, Network]],
        &["reviewer finalize /tmp/review", "reviewer finalize /tmp/review --pr 123 --post-comments --assume-yes"]),

    page("rules", &[&[General]], &["reviewer rules list", "reviewer rules lint"]),
    page("rules list", &[PRINTS, &[Exclude, Rules]], &["reviewer rules list --for src/main.rs"]),
    page("rules show", &[PRINTS, &[Rules]], &["reviewer rules show RUST-ERR-001"]),
    page("rules lint", &[PRINTS, &[Exclude, Rules]], &["reviewer rules lint"]),
    page("rules learn", &[PRINTS, ASKS_A_MODEL, &[Exclude, Rules, Language, WorkDir, Site, Token]],
        &["reviewer rules learn --write"]),
    page("rules test", &[PRINTS, ASKS_A_MODEL, &[Rules, Verify, WorkDir]], &["reviewer rules test RUST-ERR-001"]),

    page("init", &[&[General, Provider, Site]], &["reviewer init --provider openai", "reviewer init --skill"]),
    page("doctor", &[PRINTS, &[Provider, Model, Helper, Budget, Exclude, Rules, Agents, Verify],
        &[Host, Site, Token, Network]],
        &["reviewer doctor", "reviewer doctor --estimate"]),
    page("completions", &[], &["reviewer completions fish > ~/.config/fish/completions/reviewer.fish"]),
    page("schema", &[], &["reviewer schema config > reviewer.schema.json"]),

    page("eval", &[&[General]], &["reviewer eval review cases.jsonl runs --clones clones"]),
    page("eval review", &[PRINTS, ASKS_A_MODEL, JUDGES, &[Exclude, Rules, Agents]],
        &["reviewer eval review cases.jsonl runs --clones clones"]),
    page("eval plain", &[PRINTS, ASKS_A_MODEL], &["reviewer eval plain cases.jsonl baseline --clones clones"]),
    page("eval score", &[PRINTS, ASKS_A_MODEL, &[Threshold]],
        &["reviewer eval score cases.jsonl runs --clones clones"]),
    page("eval verify", &[PRINTS, ASKS_A_MODEL, &[Threshold]],
        &["reviewer eval verify cases.jsonl runs --clones clones --findings findings.jsonl"]),
    page("eval check", &[PRINTS, ASKS_A_MODEL], &["reviewer eval check cases.jsonl runs --clones clones"]),
    page("eval dedup", &[PRINTS], &["reviewer eval dedup pairs.jsonl --format json"]),

    page("action", &[IN_CI, ASKS_A_MODEL, READS_A_CHANGE, JUDGES, REPORTS, POSTS, ON_ANY_FORGE, &[Keyless]],
        &["reviewer action --dry-run"]),
    page("ci", &[IN_CI, ASKS_A_MODEL, READS_A_CHANGE, JUDGES, REPORTS, POSTS], &["reviewer ci --fail-on high"]),
];

const fn page(command: &'static str, uses: &'static [&'static [Group]], examples: &'static [&'static str]) -> Page {
    Page { command, uses, examples }
}

impl Page {
    pub fn shows(&self, group: Group) -> bool {
        self.uses.iter().any(|groups| groups.contains(&group))
    }
}
