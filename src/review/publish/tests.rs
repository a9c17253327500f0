use std::sync::Arc;

use super::{Composer, place};
use crate::code::source::Code;
use crate::config::Settings;
use crate::domain::candidate::Candidate;
use crate::domain::delivery::Write;
use crate::domain::fate::{Fate, Placement, Settled};
use crate::domain::finding::Outcome;
use crate::domain::profile::tests::PROFILE;
use crate::domain::pull::PullRequest;
use crate::domain::review::{Review, Status, Subject};
use crate::domain::severity::Severity::{self, High, Low, Medium};
use crate::domain::thread::{Conversation, Discussion, Post};
use crate::domain::tree::MemoryTree;
use crate::door::{Door, Visible};
use crate::review::account::Judged;
use crate::review::history::{Memory, state};
use crate::review::plan::Plan;

fn new(severity: Severity, line: u32) -> Settled {
    let candidate = Candidate {
        line: Some(line),
        fingerprint: line.to_string(),
        ..Candidate::new("R-1", "errors", "a.rs", severity)
    };
    Settled { candidate, fate: Fate::New, open: true, anchored: true, url: None }
}

fn conversation(head: &str, was_reviewed: bool) -> Conversation {
    let ours = Post { by_viewer: true, body: state::pack(Memory::default(), "default").0, ..Post::default() };
    let discussion =
        Discussion { reviews: was_reviewed.then_some(ours).into_iter().collect(), ..Discussion::default() };
    let pull = PullRequest { head_sha: head.into(), open: true, ..PullRequest::default() };
    Conversation { pull, discussion: Arc::new(discussion), writers: Default::default() }
}

#[test]
fn each_finding_goes_to_its_place() {
    let plan = Plan::bare(Subject::default(), Settings { max_inline: 3, ..Settings::default() });
    let table = [
        (new(High, 1), Placement::Inline),
        (new(High, 1), Placement::Inline),
        (new(High, 1), Placement::Body(Some("its line has two comments already"))),
        (Settled { anchored: false, ..new(High, 2) }, Placement::Body(Some("it is not on a changed line"))),
        (Settled { open: false, ..new(High, 2) }, Placement::Body(None)),
        (Settled { fate: Fate::SaidBefore, ..new(High, 2) }, Placement::Reports(None)),
        (new(Medium, 2), Placement::Inline),
        (new(Medium, 3), Placement::Body(Some("it is past max-inline"))),
        (new(Low, 4), Placement::Reports(Some("it is below min-severity"))),
    ];
    let (findings, expected): (Vec<_>, Vec<_>) = table.into_iter().unzip();
    assert_eq!(place(&plan, &findings, &PROFILE).placements, expected);
}

#[test]
fn only_news_gets_a_review_of_its_own() {
    let listed = |severity| Settled { anchored: false, ..new(severity, 1) };
    // The status, the finding, whether we have a review there, the head now; then the write and the finding's outcome.
    let table = [
        (Status::Complete, new(Low, 1), false, "same", "post 0", Outcome::Reported),
        (Status::Complete, new(Medium, 1), true, "same", "post 1", Outcome::Posted),
        (Status::Complete, listed(High), true, "same", "post 0", Outcome::Listed),
        (Status::Complete, listed(Medium), true, "same", "edit", Outcome::Listed),
        (Status::Partial, new(High, 1), true, "same", "post 1", Outcome::Posted),
        (Status::Complete, new(High, 1), true, "moved", "state", Outcome::Reported),
        (Status::Complete, new(High, 1), false, "moved", "nothing", Outcome::Reported),
        (Status::OverBudget, new(High, 1), true, "same", "nothing", Outcome::Reported),
    ];
    let plan = Plan::bare(Subject::default(), Settings::default());
    let code = Code::new(Arc::default(), Visible::new(Arc::new(MemoryTree::default()), &Door::default()));
    for (status, finding, was_reviewed, head, expected, outcome) in table {
        let judged =
            Judged::new(Review::without_findings(Subject::default(), status, ""), vec![finding], Default::default());
        let (then, now) = (conversation("same", was_reviewed), conversation(head, was_reviewed));
        let composer =
            Composer { plan: &plan, code: &code, judged: &judged, profile: &PROFILE, then: &then, advance: 0.0 };
        let delivery = composer.compose(&place(&plan, &judged.findings, &PROFILE), &now, "stamp");
        let write = match &delivery.write {
            Write::Nothing => "nothing".into(),
            Write::State { .. } => "state".into(),
            Write::Edit { .. } => "edit".into(),
            Write::Post { drafts, .. } => format!("post {}", drafts.len()),
        };
        assert_eq!((write.as_str(), delivery.review.findings[0].outcome), (expected, outcome));
    }
}
