//! Shares the change out: files into shards, and shards among agents.

use std::collections::BTreeSet;
use std::ops::Range;

use super::assignment::FIRST_READER;
use super::assignment::{Assignment, Frame};
use super::files::Studied;
use super::intro::Intro;
use super::related::{self, Context, Request};
use super::shards::{self, Shard, View};
use crate::code::context::{self, Source, ToolchainLines};
use crate::code::source::Code;
use crate::config::Depth;
use crate::domain::review::AgentState;
use crate::domain::text;
use crate::door::Cleared;
use crate::rules::{self, Group, RuleSet};
use crate::task::prompts;

/// The agent that looks at how the parts fit. It reads the whole change at once, and may speak of a whole file.
pub const ARCHITECT: &str = "architecture";
const FILES_A_GROUP: usize = 15;

pub(super) struct Dealer<'a> {
    pub frame: &'a Frame,
    pub intro: Intro<'a>,
    pub rules: &'a RuleSet,
    pub code: &'a Code,
    pub studied: &'a Studied,
}

impl Dealer<'_> {
    /// `covered` are the files that are not set aside, and `views` has one for each studied file.
    pub fn deal(&self, covered: &[&str], views: Vec<View>, groups: Vec<Group>, depth: Depth) -> Assignment {
        let (rules, mut dealt) = (self.rules, Assignment::default());
        for agent in rules.agents() {
            let reaching = rules.reaching(&agent, covered);
            dealt.rule_files.extend(reaching.iter().filter_map(|rule| rule.source.clone()));
            let applies = !reaching.is_empty() || agent == FIRST_READER && !covered.is_empty();
            dealt.agents.push((agent, if applies { AgentState::NotNeeded } else { AgentState::NotApplicable }));
        }
        for step in ["triage", "summary"] {
            dealt.step_rules.extend(rules.rules_text(step, covered).map(|rules_text| (step.into(), rules_text)));
        }
        let room = self.room(covered, depth);
        let parts: Vec<Range<usize>> = views.into_iter().map(|view| dealt.add_view_within(room, view)).collect();
        let contexts = self.add_shards(&mut dealt, &parts, room, depth);
        let is_split = dealt.shards.len() > 1;
        for (shard, context) in contexts[..dealt.shards.len()].iter().enumerate() {
            match depth {
                Depth::Quick => self.add_quick_reading(&mut dealt, shard),
                Depth::Full => {
                    for agent in rules.agents().iter().filter(|agent| !is_split || *agent != ARCHITECT) {
                        self.add_reading(&mut dealt, agent, shard, context);
                    }
                }
            }
        }
        if depth == Depth::Full && is_split {
            self.add_architecture(&mut dealt, room, &contexts[contexts.len() - 1]);
        }
        for group in rules::split_groups(groups, FILES_A_GROUP, 0) {
            let files = self.studied.files.iter().zip(&parts).filter(|(file, _)| group.files.contains(&file.path));
            dealt.add_group(self.frame, rules, &group, &files.flat_map(|(_, parts)| parts.clone()).collect::<Vec<_>>());
        }
        dealt
    }

    /// How many bytes of views a shard may hold, so that even the longest prompt stays within its limit.
    fn room(&self, covered: &[&str], depth: Depth) -> usize {
        let agents = self.rules.agents();
        let texts = agents.iter().filter_map(|agent| self.rules.rules_text(agent, covered)).map(|text| text.len());
        let rules_bytes = if depth == Depth::Quick { texts.sum() } else { texts.max().unwrap_or(0) };
        shards::room(self.frame.limit, self.intro.before(&[], "").len() + rules_bytes + related::MAX_BYTES)
    }

    /// Files stay in path order, which keeps those of one folder together.
    ///
    /// Gives each shard's related code, and last, if the architect is to read them all at once, the architect's.
    fn add_shards(&self, dealt: &mut Assignment, parts: &[Range<usize>], room: usize, depth: Depth) -> Vec<Context> {
        let Self { frame, rules, code, studied, .. } = self;
        let (owners, views): (Vec<usize>, Vec<usize>) =
            (0..parts.len()).flat_map(|file| parts[file].clone().map(move |view| (file, view))).unzip();
        let sizes = dealt.sizes(&views);
        let ranges = shards::balanced(&sizes, room);
        let (agents, is_split) = (rules.agents(), ranges.len() > 1);
        let readers = agents.iter().map(String::as_str).filter(|agent| !is_split || *agent != ARCHITECT);
        let request = |range: &Range<usize>| Request {
            files: &studied.symbols[owners[range.start]..=owners[range.end - 1]],
            bytes: sizes[range.clone()].iter().sum(),
            agents: readers.clone().collect(),
            is_shared: true,
        };
        let mut requests: Vec<Request> = ranges.iter().map(request).collect();
        if is_split && depth == Depth::Full {
            requests.push(Request { agents: vec![ARCHITECT], is_shared: false, ..request(&(0..views.len())) });
        }
        let contexts = related::find(&studied.symbols, &requests, &code.head, depth, frame.limit);
        let (mut left_out, mut manifests) = (BTreeSet::new(), ToolchainLines::new());
        for (range, context) in ranges.into_iter().zip(&contexts) {
            let paths: Vec<&str> = views[range.clone()].iter().map(|&view| dealt.views[view].path.as_str()).collect();
            let intro =
                frame.door.text(&self.intro.before(&paths, &context::toolchain(&code.head, &paths, &mut manifests)));
            left_out.extend(rules.left_out(&paths).iter().filter_map(|rule| rule.source.as_deref()));
            dealt.shards.push(Shard {
                intro,
                views: views[range].into(),
                context: frame.door.text(&context.after_views()),
            });
        }
        if !left_out.is_empty() {
            let files = Vec::from_iter(left_out).join("`, `");
            dealt.notes.push(format!("These instruction files did not fit the prompt: `{files}`."));
        }
        contexts
    }

    /// The first reader reads even if settings leave it no rule, so that no file goes without a reader.
    fn add_reading(&self, dealt: &mut Assignment, agent: &str, shard: usize, context: &Context) {
        let rules_text = self.rules.rules_text(agent, &dealt.paths_in(shard));
        if let Some(rules_text) = rules_text.or_else(|| (agent == FIRST_READER).then(String::new)) {
            let own = context.before_brief(agent) + &with_brief(agent, &brief(agent), &rules_text);
            dealt.add_reading(self.frame, agent, shard, &own, None);
        }
    }

    /// One agent holds its own rules and, of the others', those that bind the team.
    fn add_quick_reading(&self, dealt: &mut Assignment, shard: usize) {
        let (rules, paths) = (self.rules, dealt.paths_in(shard));
        let mut rules_text = rules.rules_text(FIRST_READER, &paths).unwrap_or_default();
        for agent in rules.agents().iter().filter(|agent| *agent != FIRST_READER) {
            if rules.reaching(agent, &paths).iter().any(|rule| rule.binding) {
                rules_text += &rules.rules_text(agent, &paths).unwrap_or_default();
            }
        }
        let brief = brief(FIRST_READER);
        dealt.add_reading(self.frame, FIRST_READER, shard, &with_brief(FIRST_READER, &brief, &rules_text), None);
    }

    /// The whole change in one prompt: as a bare diff, or as outlines if that does not fit.
    fn add_architecture(&self, dealt: &mut Assignment, room: usize, context: &Context) {
        let Self { frame, code, studied, .. } = self;
        let files: Vec<_> =
            studied.files.iter().filter_map(|each| Some((each, code.change.file(&each.path)?))).collect();
        let diff_bytes: usize = files.iter().flat_map(|(_, file)| file.lines()).map(|line| line.text.len() + 8).sum();
        let heading_bytes: usize = files.iter().map(|(_, file)| 2 * file.path.len() + 20).sum();
        let first = dealt.views.len();
        for &(studied, file) in &files {
            let text = match diff_bytes + heading_bytes <= room {
                true => context::view(&Source { file, text: None, items: None }, code.moves(), &|_, _| true),
                false => text::shorten(&studied.outline, room.saturating_sub(heading_bytes) / files.len()).into(),
            };
            dealt.views.push(View::of_change(&frame.door, file, &text));
        }
        let paths: Vec<&str> = files.iter().map(|(_, file)| file.path.as_str()).collect();
        let intro = frame.door.text(&self.intro.before(&paths, ""));
        dealt.shards.push(Shard { intro, views: (first..dealt.views.len()).collect(), context: Cleared::default() });
        self.add_reading(dealt, ARCHITECT, dealt.shards.len() - 1, context);
    }
}

fn brief(agent: &str) -> String {
    prompts::find(&format!("agents/{agent}.md")).map_or_else(|| prompts::fill("agents/own", &[]), Into::into)
}

fn with_brief(agent: &str, brief: &str, rules: &str) -> String {
    prompts::fill("module", &[("agent", agent), ("brief", brief), ("rules", rules.trim_end())])
}
