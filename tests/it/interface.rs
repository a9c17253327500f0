//! The public interface, and the files that repeat parts of it.
//!
//! `UPDATE=1 cargo test --test it interface` rewrites them all from the code.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Mutex, PoisonError};

use regex::{NoExpand, Regex};

use crate::harness::git::files_below;
use crate::harness::*;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const REPOSITORY: &str = env!("CARGO_PKG_REPOSITORY");
/// The one flag among the settings that is none itself.
const NO_VERIFY: &str = "--no-verify";

/// A command, an argument or a flag, as `--help` lists it.
struct Entry {
    usage: String,
    help: String,
}

struct Setting {
    name: String,
    /// Its flag, as `--help` lists it.
    usage: String,
    help: String,
    default: Option<String>,
    /// Whether the repository's file may hold it.
    is_key: bool,
}

#[test]
fn the_snapshot_holds_every_command_flag_input_output_and_key() {
    let mut lines = commands(&[], &[]);
    let shorthands = grouped_flags().into_iter().filter(|flag| flag.usage == NO_VERIFY);
    lines.extend(shorthands.map(|flag| format!("flag {}", flag.usage)));
    let settings = settings();
    for setting in &settings {
        let default = setting.default.as_ref().map(|default| format!(" = {default}")).unwrap_or_default();
        lines.push(format!(
            "{} {}{default}",
            if setting.is_key { "setting" } else { "private setting" },
            setting.usage
        ));
    }
    let own_inputs = names(&action()["inputs"]).into_iter().filter(|name| settings.iter().all(|of| of.name != *name));
    lines.extend(own_inputs.map(|name| format!("input {name}")));
    lines.extend(names(&action()["outputs"]).iter().map(|name| format!("output {name}")));
    keep_current("tests/it/interface.txt", |_| lines.join("\n") + "\n");
}

#[test]
fn every_setting_is_an_input_and_only_the_token_has_a_default() {
    let input = |Setting { name, help, default, .. }: &Setting| {
        let default = default.as_ref().map(|default| format!(" Default: `{default}`.")).unwrap_or_default();
        format!("  {name}:\n    description: {}\n", json!(format!("{help}{default}")))
    };
    let inputs: String = settings().iter().filter(|setting| setting.name != "github-token").map(input).collect();
    keep_current("action.yml", |old| between(old, "see CONTRIBUTING.md.\n", "  # End of the generated part.", &inputs));
    let inputs = &action()["inputs"];
    let with_default: Vec<_> = names(inputs).into_iter().filter(|name| inputs[name].get("default").is_some()).collect();
    assert_eq!(with_default, ["github-token"]);
}

#[test]
fn the_action_declares_every_input_that_it_reads_by_name() {
    let (declared, reading) =
        (names(&action()["inputs"]), Regex::new(r#"\b(?:input\(|parsed\(step, )"(.+?)"\)"#).unwrap());
    let sources = files_below(&Path::new(ROOT).join("src/entry/actions"));
    let code: String = sources.iter().map(|path| fs::read_to_string(path).unwrap()).collect();
    let read: Vec<_> = reading.captures_iter(&code).map(|found| found[1].to_string()).collect();
    assert!(!read.is_empty() && read.iter().all(|name| declared.contains(name)), "action.yml lacks one of {read:?}");
}

#[test]
fn the_action_sets_the_outputs_that_it_declares_and_the_manual_names_them() {
    let run = World::new().action().run().complete();
    let mut declared = names(&action()["outputs"]);
    declared.sort();
    assert_eq!(run.outputs.into_keys().collect::<Vec<_>>(), declared);
    let manual = read("docs/action.md");
    assert!(declared.iter().all(|name| manual.contains(&format!("| `{name}` |"))));
}

#[test]
fn the_manual_lists_every_setting() {
    let settings = settings();
    let table = |is_key| {
        let row = |Setting { name, help, default, .. }: &Setting| {
            let default = default.as_ref().map(|default| format!("`{default}`")).unwrap_or_default();
            format!("| `{name}` | {default} | {} |\n", help.replace('|', "\\|"))
        };
        let rows: String = settings.iter().filter(|setting| setting.is_key == is_key).map(row).collect();
        format!("\n| Name | Default | Meaning |\n|---|---|---|\n{rows}\n")
    };
    keep_current("docs/configuration.md", |old| {
        let text = between(old, "<!-- settings -->\n", "<!-- /settings -->", &table(true));
        between(&text, "<!-- private -->\n", "<!-- /private -->", &table(false))
    });
}

#[test]
fn the_schemas_are_current() {
    for name in ["config", "findings"] {
        keep_current(&format!("schemas/{name}.schema.json"), |_| reviewer(&["schema", name]));
    }
}

#[test]
fn this_repository_is_reviewed_by_the_workflow_that_init_writes() {
    let world = World::new();
    let clone = world.clone_branch();
    world.cli(&["init"]).within(&clone.path).run().exits(0);
    keep_current(".github/workflows/review.yml", |_| clone.read(".github/workflows/reviewer.yml"));
}

#[test]
fn docs_and_examples_name_the_owner_that_the_manifest_names() {
    let slug = REPOSITORY.trim_start_matches("https://github.com/");
    let mention = Regex::new(r"[A-Za-z0-9-]+/reviewer-action\b").unwrap();
    let pages = ["README.md", "CONTRIBUTING.md"].map(PathBuf::from);
    for path in pages.into_iter().chain(["docs", "examples", ".github", "templates"].into_iter().flat_map(text_files)) {
        keep_current(path.to_str().unwrap(), |old| mention.replace_all(old, NoExpand(slug)).into());
    }
}

#[test]
fn workflows_give_the_action_only_its_inputs_and_pin_all_others_to_commits() {
    let (inputs, pinned) = (names(&action()["inputs"]), Regex::new(r"@[0-9a-f]{40}$").unwrap());
    for path in [".github/workflows", "examples/workflows"].into_iter().flat_map(text_files) {
        let workflow: Value = serde_saphyr::from_str(&read(path.to_str().unwrap())).unwrap();
        let jobs = workflow["jobs"].as_object().unwrap().values();
        for step in jobs.filter_map(|job| job["steps"].as_array()).flatten() {
            match step["uses"].as_str() {
                Some(uses) if uses.contains("/reviewer-action@") => {
                    let unknown = names(&step["with"]).into_iter().find(|name| !inputs.contains(name));
                    assert_eq!(unknown, None, "{}", path.display());
                }
                uses => assert!(uses.is_none_or(|uses| pinned.is_match(uses)), "{}: {uses:?}", path.display()),
            }
        }
    }
}

#[test]
fn the_readme_shows_the_basic_workflow() {
    let workflow = read("examples/workflows/basic.yml");
    keep_current("README.md", |old| between(old, "```yaml\n", "```\n", &workflow));
}

/// Fails if `renew` would change the file, or with `UPDATE` set, changes it.
#[track_caller]
fn keep_current(path: &str, renew: impl FnOnce(&str) -> String) {
    // Several tests may renew one file.
    static WRITING: Mutex<()> = Mutex::new(());
    let _alone = WRITING.lock().unwrap_or_else(PoisonError::into_inner);
    let whole = Path::new(ROOT).join(path);
    let old = fs::read_to_string(&whole).unwrap_or_default();
    let new = renew(&old);
    if new != old {
        let remedy = "run `UPDATE=1 cargo test --test it interface`, and read the diff";
        assert!(std::env::var_os("UPDATE").is_some(), "{path} is out of date; {remedy}");
        // Other tests may be reading it.
        fs::write(whole.with_extension("new"), new).unwrap();
        fs::rename(whole.with_extension("new"), whole).unwrap();
    }
}

fn between(text: &str, start: &str, end: &str, new: &str) -> String {
    let (before, rest) = text.split_once(start).unwrap_or_else(|| panic!("`{start}` is missing"));
    let (_, after) = rest.split_once(end).unwrap_or_else(|| panic!("`{end}` is missing"));
    [before, start, new, end, after].concat()
}

/// A line for the command, one for each argument and flag that it adds to `inherited`, then those of its subcommands.
fn commands(path: &[&str], inherited: &[String]) -> Vec<String> {
    let help = reviewer(&[path, &["--help"]].concat());
    let all = ["Arguments", "Options"].into_iter().flat_map(|title| section(&help, title)).map(|entry| entry.usage);
    let all: Vec<_> = all.collect();
    let mut lines = vec![[&["reviewer"], path].concat().join(" ")];
    lines.extend(all.iter().filter(|usage| !inherited.contains(usage)).map(|usage| format!("  {usage}")));
    for Entry { usage: name, .. } in section(&help, "Commands").iter().filter(|entry| entry.usage != "help") {
        lines.extend(commands(&[path, &[name]].concat(), &[inherited, &all].concat()));
    }
    lines
}

fn settings() -> Vec<Setting> {
    let schema: Value = serde_json::from_str(&reviewer(&["schema", "config"])).unwrap();
    let (name, default) = (Regex::new(r"--([a-z-]+)").unwrap(), Regex::new(r" \[default: (.*)\]$").unwrap());
    let setting = |Entry { usage, help }| {
        let name = name.captures(&usage).unwrap()[1].to_string();
        let key = schema["properties"].get(&name);
        let is_off = key.is_some_and(|key| key["default"] == false);
        Setting {
            default: default.captures(&help).map(|found| found[1].into()).or(is_off.then(|| "false".into())),
            help: format!("{}.", default.replace(&help, "")),
            is_key: key.is_some(),
            name,
            usage,
        }
    };
    let mut settings: Vec<_> = grouped_flags().into_iter().filter(|it| it.usage != NO_VERIFY).map(setting).collect();
    let keys = names(&schema["properties"]);
    assert!(keys.iter().all(|key| settings.iter().any(|it| it.name == *key)), "`action --help` lacks a setting");
    settings.sort_by_key(|setting| keys.iter().position(|key| *key == setting.name).unwrap_or(keys.len()));
    settings
}

/// The flags under the headings of `action --help`, which shows every setting.
fn grouped_flags() -> Vec<Entry> {
    let help = reviewer(&["action", "--help"]);
    let titles = help.lines().filter(|line| !line.starts_with(' ')).filter_map(|line| line.strip_suffix(':'));
    let titles = titles.filter(|title| *title != "Options" && !title.starts_with("Example"));
    titles.flat_map(|title| section(&help, title)).collect()
}

fn section(help: &str, title: &str) -> Vec<Entry> {
    let lines = help.lines().skip_while(|line| *line != format!("{title}:")).skip(1);
    let mut entries: Vec<Entry> = Vec::new();
    for line in lines.filter(|line| !line.trim().is_empty()).take_while(|line| line.starts_with(' ')) {
        match entries.last_mut().filter(|_| line.starts_with("        ")) {
            Some(entry) => entry.help = format!("{} {}", entry.help, line.trim()).trim().into(),
            None => {
                let (usage, help) = line.trim().split_once("  ").unwrap_or((line.trim(), ""));
                entries.push(Entry { usage: usage.into(), help: help.trim().into() });
            }
        }
    }
    entries
}

fn reviewer(args: &[&str]) -> String {
    let output = Command::new(env!("CARGO_BIN_EXE_reviewer")).args(args).env_clear().output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

fn action() -> Value {
    serde_saphyr::from_str(&read("action.yml")).unwrap()
}

fn names(table: &Value) -> Vec<String> {
    table.as_object().into_iter().flat_map(|table| table.keys().cloned()).collect()
}

fn read(path: &str) -> String {
    fs::read_to_string(Path::new(ROOT).join(path)).unwrap()
}

/// Relative to the root.
fn text_files(folder: &str) -> Vec<PathBuf> {
    let is_text = |path: &PathBuf| path.extension().is_some_and(|end| end == "md" || end == "yml" || end == "toml");
    let files = files_below(&Path::new(ROOT).join(folder)).into_iter().filter(is_text);
    files.map(|path| path.strip_prefix(ROOT).unwrap().into()).collect()
}
