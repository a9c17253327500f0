//! Carries line numbers from the file that a linter saw to the head. In CI it usually saw a trial merge with the base.

use std::collections::HashMap;
use std::time::Duration;

use similar::{DiffOp, TextDiff};

/// After this long the comparison gets coarser, and places fewer lines.
const PATIENCE: Duration = Duration::from_secs(5);

/// The head's number for each line of `seen` that the head has too.
pub fn to_head(seen: &str, head: &str) -> HashMap<u32, u32> {
    let (seen, head): (Vec<&str>, Vec<&str>) = (seen.lines().collect(), head.lines().collect());
    let diff = TextDiff::configure().timeout(PATIENCE).diff_slices(&seen, &head);
    let mut lines = HashMap::new();
    for operation in diff.ops() {
        if let DiffOp::Equal { old_index, new_index, len } = *operation {
            lines.extend((1..=len).map(|offset| ((old_index + offset) as u32, (new_index + offset) as u32)));
        }
    }
    lines
}
