//! Holds the tables of the help against the commands and flags that exist.

use clap::Command;

use super::args::interface;
use super::help::groups::GROUPS;
use super::help::pages::PAGES;

fn names_below(name: &str, command: &Command) -> Vec<String> {
    let below = command.get_subcommands().flat_map(|sub| names_below(&format!("{name} {}", sub.get_name()), sub));
    below.chain([name.trim().to_owned()]).collect()
}

#[test]
fn every_global_flag_is_in_one_group_that_some_command_shows() {
    let root = interface();
    let globals = root.get_arguments().filter(|flag| flag.is_global_set());
    let mut flags: Vec<_> = globals.map(|flag| flag.get_id().as_str()).collect();
    let mut grouped: Vec<_> = GROUPS.iter().flat_map(|(_, _, names)| names.iter().copied()).collect();
    flags.sort();
    grouped.sort();
    assert_eq!(flags, grouped, "name each flag once in help/groups.rs");
    for (group, ..) in GROUPS {
        assert!(PAGES.iter().any(|page| page.shows(*group)), "no page in help/pages.rs uses {group:?}");
    }
}

#[test]
fn every_command_has_one_page_with_examples_that_parse() {
    let (mut commands, mut pages) = (names_below("", &interface()), Vec::from_iter(PAGES.iter().map(|it| it.command)));
    commands.sort();
    pages.sort();
    assert_eq!(commands, pages, "give each command one page in help/pages.rs");
    for page in PAGES {
        assert!(!page.examples.is_empty(), "`{}` has no example", page.command);
        for example in page.examples {
            let words = example.split(' ').skip_while(|word| *word != "reviewer").take_while(|word| *word != ">");
            let is_sound = interface().try_get_matches_from(words).err().is_none_or(|error| !error.use_stderr());
            assert!(is_sound && example.contains(&format!("reviewer {}", page.command)), "{example}");
        }
    }
}
