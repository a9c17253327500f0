//! Mistakes in a workflow with which its job would not review.

use serde_json::Value;

use crate::config::Overrides;
use crate::domain::text;

/// The inputs that are no settings. The last two are the runner's.
const OWN_INPUTS: [&str; 7] = ["command", "pr-number", "shard", "chunk", "max-groups", "args", "entrypoint"];
/// With any of these, a provider may need no `api-key`.
const OTHER_WAYS_IN: [&str; 5] =
    ["auth-token", "base-url", "model-headers", "federation-rule-id", "identity-provider-id"];
/// Those on which the action reviews, or on which another workflow runs it.
const EVENTS: [&str; 7] = [
    "pull_request",
    "pull_request_target",
    "pull_request_review_comment",
    "issue_comment",
    "workflow_run",
    "workflow_dispatch",
    "workflow_call",
];

/// Each with its remedy. `step` is the one that uses the action.
pub fn of(workflow: &Value, job: &Value, step: &Value) -> Vec<String> {
    let inputs = step["with"].as_object().into_iter().flatten();
    let inputs: Vec<_> = inputs.map(|(name, value)| (name.to_lowercase().replace('_', "-"), value)).collect();
    // Any earlier step but a checkout may export the key.
    let earlier = job["steps"].as_array().into_iter().flatten().take_while(|other| *other != step);
    let mut exporters = earlier.filter(|other| !other["uses"].as_str().is_some_and(|name| name.contains("checkout@")));
    let has_variables = exporters.next().is_some() || [workflow, job, step].iter().any(|part| !part["env"].is_null());
    let others = [of_events(&workflow["on"]), of_runner(&job["runs-on"]), of_key(&inputs).filter(|_| !has_variables)];
    inputs.iter().filter_map(|(name, value)| of_input(name, value)).chain(others.into_iter().flatten()).collect()
}

fn of_input(name: &str, value: &Value) -> Option<String> {
    let typed = value.as_str().map_or_else(|| value.to_string(), Into::into);
    let is_literal = !value.is_null() && !typed.contains("${{");
    let problem = Overrides::check_input(name, is_literal.then_some(&typed)).err();
    problem.filter(|_| !OWN_INPUTS.contains(&name)).map(|problem| format!("has a bad input `{name}`: {problem}"))
}

fn of_key(inputs: &[(String, &Value)]) -> Option<String> {
    let (_, provider) = inputs.iter().find(|(name, _)| name == "provider")?;
    let provider = provider.as_str().filter(|name| ["anthropic", "openai"].contains(name))?;
    let has_a_way_in = inputs.iter().any(|(name, _)| name == "api-key" || OTHER_WAYS_IN.contains(&name.as_str()));
    (!has_a_way_in).then(|| format!("names the provider {provider}, but no key; give it the input `api-key`"))
}

fn of_events(on: &Value) -> Option<String> {
    let named: Vec<&str> = match on {
        Value::Object(events) => events.keys().map(String::as_str).collect(),
        Value::Array(events) => events.iter().filter_map(Value::as_str).collect(),
        event => event.as_str().into_iter().collect(),
    };
    let slip = |event: &&str| {
        let meant = text::mistyped(event, EVENTS).filter(|meant| meant != event)?;
        Some(format!("runs on `{event}`, which is no event; write `{meant}`"))
    };
    let reviews = named.iter().any(|event| EVENTS.contains(event));
    named.iter().find_map(slip).or((!reviews).then(|| "runs on no pull request; add `on: pull_request`".into()))
}

fn of_runner(label: &Value) -> Option<String> {
    let label = label.as_str().filter(|label| label.starts_with("macos") || label.starts_with("windows"))?;
    Some(format!("runs on {label}, which has no Linux containers; use `runs-on: ubuntu-latest`"))
}
