//! Fits each command's help to it. Every command accepts every global flag, and shows only those that it uses.

pub mod groups;
pub mod pages;

use clap::{Arg, Command};

use self::groups::{GROUPS, Group};
use self::pages::{PAGES, Page};

/// Above the order that clap gives a command's own flags, so that those come first.
const FIRST_GLOBAL: usize = 100;

pub fn fit(root: Command) -> Command {
    let globals = in_order_of_groups(&root);
    let page = page_of("");
    let root = root.mut_args(|flag| match globals.iter().find(|(_, global)| global.get_id() == flag.get_id()) {
        Some(global) => on_page(page, global),
        None => flag,
    });
    with_examples(root, page).mut_subcommands(|command| fit_below("", command, &globals))
}

/// A command's own copy of a global flag takes the place of the one that it would inherit.
fn fit_below(parent: &str, command: Command, globals: &[(Group, Arg)]) -> Command {
    let name = format!("{parent} {}", command.get_name()).trim().to_owned();
    let page = page_of(&name);
    let command = command.args(globals.iter().map(|global| on_page(page, global)));
    with_examples(command, page).mut_subcommands(|command| fit_below(&name, command, globals))
}

fn in_order_of_groups(root: &Command) -> Vec<(Group, Arg)> {
    let names = GROUPS.iter().flat_map(|&(group, heading, names)| names.iter().map(move |name| (group, heading, name)));
    let placed = names.zip(FIRST_GLOBAL..).filter_map(|((group, heading, name), order)| {
        let flag = root.get_arguments().find(|flag| flag.get_id() == name)?;
        Some((group, flag.clone().help_heading(heading).display_order(order)))
    });
    placed.collect()
}

fn page_of(name: &str) -> Option<&'static Page> {
    PAGES.iter().find(|page| page.command == name)
}

fn on_page(page: Option<&Page>, (group, flag): &(Group, Arg)) -> Arg {
    let shows = |group| page.is_some_and(|page| page.shows(group));
    let flag = flag.clone().hide(!shows(*group));
    // Only a review has the forms SARIF and Markdown.
    if *group == Group::Format && !shows(Group::Sarif) {
        return flag.hide_possible_values(true).help("The form of the output: text or json");
    }
    flag
}

fn with_examples(command: Command, page: Option<&Page>) -> Command {
    let Some(Page { examples, .. }) = page else { return command };
    let style = *command.get_styles().get_header();
    let heading = if examples.len() == 1 { "Example" } else { "Examples" };
    command.after_help(format!("{style}{heading}:{style:#}\n  {}", examples.join("\n  ")))
}
