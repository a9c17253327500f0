//! Which open findings close at this head. A model's silence closes none, and neither does a file that cannot be read.

use std::collections::HashMap;

use super::check::{self, Item, Standing};
use crate::code::source::Code;
use crate::domain::candidate::Verdict;
use crate::domain::change::FileChange;
use crate::domain::coverage::FileState;
use crate::domain::diff::DiffLine;
use crate::domain::fate::Why;
use crate::domain::finding::Finding;
use crate::domain::thread::Conversation;
use crate::domain::{patch, text};
use crate::review::history::Tracked;
use crate::review::history::threads::thread_of;
use crate::review::plan::{Plan, Reach};
use crate::task::{Runner, prompts};

/// What the check is shown of the latest changes. Its tools can read the rest.
const MAX_CHANGES_CHARS: usize = 24_000;
const MIN_CHARS_A_FILE: usize = 200;

/// By fingerprint. Each finding that is judged is marked so, and is not asked about again at this head.
pub(super) async fn find(
    plan: &Plan,
    code: &Code,
    runner: &Runner,
    conversation: &Conversation,
    tracked: &mut [Tracked],
) -> HashMap<String, Why> {
    let head = &conversation.pull.head_sha;
    let (mut closed, mut asked) = (HashMap::new(), Vec::new());
    for each in tracked.iter_mut().filter(|each| each.finding.open && !each.dismissed) {
        let state = plan.state_of(&each.finding.file);
        let candidate = each.finding.candidate();
        // A linter's silence counts where it saw the file. Elsewhere its finding is judged like an agent's.
        let is_from_linter = candidate.is_from_linter();
        let why = match plan.silencers(code).of(&candidate) {
            Some(why) => why,
            None if state == Some(FileState::Excluded) => Why::FileOff,
            None if matches!(state, Some(FileState::TooLarge | FileState::Unreadable | FileState::NotText)) => continue,
            None if is_from_linter && (state.is_none() || was_linted_again(plan, &each.finding)) => {
                each.judged.clone_from(head);
                Why::Fixed("the linter no longer reports it on a changed line".into())
            }
            None if !is_from_linter && is_beyond_its_check(code, &each.finding) => continue,
            // The checks have run on the whole change, and this is undone for any that they found again.
            None if !is_from_linter && candidate.verdict == Verdict::BuiltIn => {
                Why::Fixed("the check no longer finds it".into())
            }
            None if each.had_rule && !plan.rules.contains_key(&each.finding.id) => Why::RuleOff,
            None => {
                asked.extend((each.judged != *head && plan.reach != Reach::ChecksOnly).then_some(each));
                continue;
            }
        };
        closed.insert(each.finding.fingerprint.clone(), why);
    }
    if asked.is_empty() {
        return closed;
    }
    let items = asked.iter().map(|Tracked { finding, .. }| {
        let then = thread_of(conversation, plan.instance(), &finding.fingerprint)
            .filter(|thread| !thread.hunk.is_empty())
            .map_or(&finding.quote, |thread| &thread.hunk);
        Item::new(&finding.candidate().describe(), then, Some(&finding.file), finding.side, finding.line)
    });
    let assessments =
        check::assess(code, runner, &items.collect::<Vec<_>>(), &latest_changes(plan), &plan.language()).await;
    for (each, assessment) in asked.into_iter().zip(assessments) {
        if assessment.state == Standing::Fixed {
            closed.insert(each.finding.fingerprint.clone(), Why::Fixed(assessment.reason));
        } else if assessment.answered {
            each.judged.clone_from(head);
        }
    }
    closed
}

/// Whether each linter that reported the finding has seen its file at this head.
fn was_linted_again(plan: &Plan, finding: &Finding) -> bool {
    plan.linted.contains(&finding.file) && !finding.linters.is_empty() && finding.linters.is_subset(&plan.linters)
}

/// Whether a syntax check's line is still there, in a file that can no longer be parsed.
fn is_beyond_its_check(code: &Code, finding: &Finding) -> bool {
    finding.verdict == Verdict::BuiltIn
        && finding.line.is_some()
        && code.has_grammar(&finding.file)
        && code.parsed(&finding.file).is_none()
}

/// The hunks that no complete review has seen. A fix may lie in any of them.
fn latest_changes(plan: &Plan) -> String {
    let is_new = |file: &FileChange, line: &DiffLine| {
        line.anchor().is_some_and(|(side, line)| !plan.history.seen.has(&file.path, side, line))
    };
    let files: Vec<_> = plan.change.files.iter().filter(|file| file.lines().any(|line| is_new(file, line))).collect();
    let share = (MAX_CHANGES_CHARS / files.len().max(1)).max(MIN_CHARS_A_FILE);
    let patches = files.into_iter().take(MAX_CHANGES_CHARS / share).map(|file| {
        let hunks =
            file.hunks.iter().filter(|hunk| hunk.lines.iter().any(|line| is_new(file, line))).cloned().collect();
        format!("{}\n", text::shorten(&patch::render(&[FileChange { hunks, ..file.clone() }]), share))
    });
    let patches: String = patches.collect();
    if patches.is_empty() { patches } else { prompts::block("latest-changes", None, &patches) }
}
