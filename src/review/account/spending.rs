//! What the reader should know of the run's cost, and of what was done to hold it down.

use std::collections::BTreeSet;

use crate::config::Settings;
use crate::task::{Record, Runner};

const ASSUMED: &str = "The cost is an upper bound: the host did not report what some requests used, so they count as \
                       if they had written all that they were allowed.";
const LOWERED_EFFORT: &str = "The model spent a whole output limit on reasoning, so it was asked to think less from \
                              then on. Set `effort` to do so from the start.";

pub(super) fn notes(settings: &Settings, runner: &Runner, records: &[Record]) -> Vec<String> {
    let mut notes = Vec::from_iter(capped_tools(records));
    if records.iter().any(|record| record.lowered_effort && record.failure.is_none()) {
        notes.push(LOWERED_EFFORT.into());
    }
    if runner.spent().assumed {
        notes.push(ASSUMED.into());
    }
    // The main model's lack of a price already shows beside its name.
    let is_main = |name: &&String| runner.model().is_some_and(|model| model.name == **name);
    let unpriced: BTreeSet<&String> =
        records.iter().filter_map(|record| record.unpriced.as_ref()).filter(|name| !is_main(name)).collect();
    let uncapped = if settings.run_cap().is_some() { ", and `max-cost` did not apply to it" } else { "" };
    notes
        .extend(unpriced.iter().map(|name| format!("`{name}` has no known price, so its cost is left out{uncapped}.")));
    notes
}

fn capped_tools(records: &[Record]) -> Option<String> {
    let setting = records.iter().find_map(|record| record.tools_capped_by)?.setting();
    let capped = records.iter().filter(|record| record.tools_capped_by.is_some());
    let workers = Vec::from_iter(capped.map(|record| &*record.worker).collect::<BTreeSet<_>>()).join(", ");
    Some(format!(
        "To stay within `{setting}`, tool calls were ended early for {workers}. Raise it for a deeper review."
    ))
}
