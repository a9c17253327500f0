//! `local --run-tests`: runs the tests that the changed files call for, with consent.

use std::collections::BTreeSet;
use std::ffi::OsString;

use anyhow::Result;

use super::process::{Ending, execute};
use super::suites;
use crate::outside::git::Checkout;
use crate::outside::ui::{Dialog, Screen, log};
use crate::review::plan::Plan;

/// False if a test failed, or if there was nobody to ask. The tests do not inherit the `withheld` variables.
pub async fn run_tests(
    dialog: Option<&dyn Dialog>,
    plan: &Plan,
    checkout: &Checkout,
    fixed: &BTreeSet<String>,
    withheld: &[OsString],
) -> Result<bool> {
    let changed = plan.files.iter().map(|file| &file.path).chain(fixed).map(String::as_str);
    let invocations = suites::relevant(&*checkout.working_tree(), changed);
    if invocations.is_empty() {
        log::say("No test command is known for the changed files, so none was run.");
        return Ok(true);
    }
    let list: String = invocations.iter().map(|invocation| format!("\n  {invocation}")).collect();
    let Some(dialog) = dialog else {
        log::say(&format!("These tests were not run:{list}"));
        return Ok(false);
    };
    dialog.show(Screen::Heading("Tests"));
    dialog.show(Screen::Notice(&format!(
        "These commands run the branch's code on this machine, with your rights:{list}"
    )));
    if !dialog.confirm("Run them?")? {
        dialog.show(Screen::Notice("No test was run."));
        return Ok(true);
    }
    let mut endings = Vec::new();
    for invocation in &invocations {
        dialog.show(Screen::Heading(&invocation.to_string()));
        endings.push(execute(checkout.root(), invocation, withheld, plan.settings.deadline.0).await);
    }
    dialog.show(Screen::Heading("Test results"));
    for (invocation, ending) in invocations.iter().zip(&endings) {
        dialog.show(Screen::Notice(&format!("{invocation}: {ending}")));
    }
    Ok(endings.iter().all(|ending| matches!(ending, Ending::Passed)))
}
