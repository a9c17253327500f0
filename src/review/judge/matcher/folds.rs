//! Measures the matcher with thresholds that were chosen without the pairs on which they are tried.

use std::collections::BTreeSet;

/// Stricter than the 0.95 that the matcher aims at, because a threshold does worse on pairs that did not choose it.
const FITTED_PRECISION: f64 = 0.98;

/// A labelled pair, and what the matcher made of it.
pub struct Trial {
    pub pull_request: Option<String>,
    pub agreement: f64,
    pub same: bool,
}

/// Whether each pair matches, at the threshold that the other pull requests choose. None without two pull requests.
pub fn cross_validate(trials: &[Trial]) -> Option<Vec<(&Trial, bool)>> {
    let pull_requests: BTreeSet<_> = trials.iter().map(|trial| &trial.pull_request).collect();
    if pull_requests.len() < 2 {
        return None;
    }
    let mut ranked: Vec<&Trial> = trials.iter().collect();
    ranked.sort_by(|a, b| b.agreement.total_cmp(&a.agreement));
    let mut outcomes = Vec::new();
    for left_out in pull_requests {
        let (tried, others): (Vec<&Trial>, _) = ranked.iter().partition(|trial| trial.pull_request == *left_out);
        let threshold = lowest_precise_threshold(&others);
        outcomes.extend(tried.into_iter().map(|trial| (trial, trial.agreement >= threshold)));
    }
    Some(outcomes)
}

/// `ranked` has the highest agreement first. If no threshold is precise enough, nothing reaches the result.
fn lowest_precise_threshold(ranked: &[&Trial]) -> f64 {
    let (mut matched, mut rightly_matched, mut threshold) = (0, 0, f64::INFINITY);
    for tied in ranked.chunk_by(|a, b| a.agreement == b.agreement) {
        let same = tied.iter().filter(|trial| trial.same).count();
        matched += tied.len();
        rightly_matched += same;
        if same > 0 && tied[0].agreement > 0.0 && rightly_matched as f64 >= FITTED_PRECISION * matched as f64 {
            threshold = tied[0].agreement;
        }
    }
    threshold
}
