use super::anchor::Anchored;
use super::dedup::{Matches, Source};
use super::settle::{Examined, Recorded, Settlement, settle};
use crate::config::Advice;
use crate::domain::candidate::Verdict::{Confirmed, Rejected, Unverified};
use crate::domain::candidate::{Candidate, Verdict};
use crate::domain::fate::{Fate, Why};
use crate::domain::finding::{Finding, Outcome};
use crate::domain::severity::Severity::{self, High, Medium};
use crate::review::history::Tracked;
use crate::review::recheck::FollowUp;

/// All are on one line and under one rule.
fn found(issue: &str, severity: Severity, verdict: Verdict) -> Anchored {
    let blank = Candidate::new("R-1", "errors", "a.rs", severity);
    let candidate = Candidate { line: Some(3), issue: issue.into(), verdict, fingerprint: "print".into(), ..blank };
    Anchored { candidate, on_the_change: true, has_file: true, around: String::new(), barred: None }
}

fn earlier(outcome: Outcome, dismissed: bool) -> Tracked {
    let finding = Finding { outcome, ..found("old", High, Confirmed).candidate.into() };
    Tracked {
        finding,
        around: String::new(),
        judged: String::new(),
        dismissed,
        had_rule: true,
        shown_in: None,
        pinned: true,
    }
}

fn examined(found: Vec<Anchored>, matches: Matches) -> Examined {
    Examined { found, matches }
}

/// Each finding's issue, fate and whether it is open, by issue.
fn fates(settlement: &Settlement) -> Vec<(&str, Fate, bool)> {
    let mut fates: Vec<_> =
        settlement.findings.iter().map(|each| (&*each.candidate.issue, each.fate.clone(), each.open)).collect();
    fates.sort_by_key(|(issue, ..)| *issue);
    fates
}

#[test]
fn a_finding_alone_stands_or_falls_by_its_verdict() {
    let suppressed = Why::Suppressed { line: 2, reason: "meant".into() };
    let barred = Anchored { barred: Some(suppressed.clone()), ..found("a", High, Confirmed) };
    let table = [
        (found("a", High, Confirmed), Advice::List, Fate::New, true),
        (found("a", High, Unverified), Advice::List, Fate::New, true),
        (found("a", High, Rejected), Advice::List, Fate::Dropped(Why::Rejected(String::new())), false),
        (found("a", High, Verdict::Advice), Advice::List, Fate::New, false),
        (found("a", High, Verdict::Advice), Advice::Inline, Fate::New, true),
        (found("a", High, Verdict::Advice), Advice::Off, Fate::Dropped(Why::AdviceOff), false),
        (Anchored { on_the_change: false, ..found("a", High, Unverified) }, Advice::List, Fate::New, true),
        (
            Anchored { has_file: false, ..found("a", High, Unverified) },
            Advice::List,
            Fate::Dropped(Why::NoSuchFile),
            false,
        ),
        (barred, Advice::List, Fate::Dropped(suppressed), false),
    ];
    for (one, advice, fate, open) in table {
        let settlement = settle(examined(vec![one], Matches::default()), FollowUp::default(), &[], advice);
        assert_eq!(fates(&settlement), [("a", fate, open)]);
    }
}

#[test]
fn a_twin_gives_way_only_to_one_that_stands() {
    let (twin, rejected) = (Fate::Twin("a.rs:3".into()), Fate::Dropped(Why::Rejected(String::new())));
    let table = [
        (Confirmed, [Fate::New, twin.clone()]),
        (Rejected, [rejected, Fate::New]),
        (Verdict::Advice, [twin, Fate::New]),
    ];
    for (verdict_of_the_higher, expected) in table {
        let pair = vec![found("a", High, verdict_of_the_higher), found("b", Medium, Confirmed)];
        let matches = Matches { twins: vec![(1, 0)], ..Matches::default() };
        let settlement = settle(examined(pair, matches), FollowUp::default(), &[], Advice::List);
        assert_eq!(fates(&settlement).into_iter().map(|(_, fate, _)| fate).collect::<Vec<_>>(), expected);
    }
}

#[test]
fn two_defects_under_one_rule_on_one_line_both_stand_and_can_be_told_apart() {
    let pair = vec![found("The count is lost.", High, Confirmed), found("Zero starts no worker.", Medium, Confirmed)];
    let matches = Matches::by_matcher(&[&pair[0].candidate, &pair[1].candidate], &[0, 1], &[]);
    let findings = settle(examined(pair, matches), FollowUp::default(), &[], Advice::List).findings;
    assert!(findings.iter().all(|each| each.open && each.fate == Fate::New));
    assert_ne!(findings[0].candidate.fingerprint, findings[1].candidate.fingerprint);
}

#[test]
fn an_earlier_finding_stands_until_it_is_fixed_or_dismissed() {
    let (carried, dismissed) = (Fate::Carried(None), Fate::Dropped(Why::Dismissed));
    let (fixed, repeats) = (Fate::Dropped(Why::Fixed("gone".into())), Fate::Dropped(Why::RepeatsDismissed));
    // Whether it was posted, dismissed, judged fixed and found again, then the fates.
    let table = [
        (Outcome::Posted, false, false, false, vec![("old", carried.clone(), true)]),
        (Outcome::Posted, false, true, false, vec![("old", fixed, false)]),
        (Outcome::Posted, false, true, true, vec![("old", carried, true)]),
        (Outcome::Posted, true, false, true, vec![("new", repeats, false), ("old", dismissed, false)]),
        (Outcome::Reported, false, false, true, vec![("new", Fate::New, true)]),
    ];
    for (outcome, is_dismissed, is_fixed, is_found, expected) in table {
        let closed = is_fixed.then(|| ("print".into(), Why::Fixed("gone".into()))).into_iter().collect();
        let follow_up = FollowUp { tracked: vec![earlier(outcome, is_dismissed)], closed, ..FollowUp::default() };
        let new = is_found.then(|| found("new", High, Confirmed)).into_iter().collect();
        let matches = Matches { said: [(0, Source::Tracked(0))].into(), ..Matches::default() };
        assert_eq!(fates(&settle(examined(new, matches), follow_up, &[], Advice::List)), expected);
    }
}

#[test]
fn what_someone_else_said_is_open_and_not_new() {
    let comment = Source::Comment { url: "there".into(), resolved: true, dismissed: false };
    let matches = Matches { said: [(0, comment)].into(), ..Matches::default() };
    let settlement =
        settle(examined(vec![found("a", High, Confirmed)], matches), FollowUp::default(), &[], Advice::List);
    assert_eq!(fates(&settlement), [("a", Fate::SaidBefore, true)]);
    assert_eq!((settlement.findings[0].url.as_deref(), settlement.notes.len()), (Some("there"), 1));
}

#[test]
fn the_ledger_keeps_what_is_unresolved_and_silences_what_is_closed() {
    let carried = Fate::Carried(Some("entry".into()));
    let table = [
        (true, true, vec![("new", carried.clone(), true)]),
        (true, false, vec![("old", carried, true)]),
        (false, true, vec![("new", Fate::Dropped(Why::ClosedInLedger("entry".into())), false)]),
        (false, false, vec![]),
    ];
    for (unresolved, is_found, expected) in table {
        let candidate = found("old", High, Confirmed).candidate;
        let recorded = [Recorded { candidate, by_place: false, unresolved, remark: "entry".into() }];
        let new = is_found.then(|| found("new", High, Confirmed)).into_iter().collect();
        let settlement = settle(examined(new, Matches::default()), FollowUp::default(), &recorded, Advice::List);
        assert_eq!(fates(&settlement), expected);
    }
}
