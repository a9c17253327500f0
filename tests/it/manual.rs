//! The manual quotes only YAML that stands in a file of the repository, its links lead somewhere, and its
//! commands for installing are whole.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};
use regex::Regex;

use crate::harness::git::files_below;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// What the tests need of a Markdown file.
#[derive(Default)]
struct Page {
    anchors: Vec<String>,
    links: Vec<String>,
    yaml_blocks: Vec<String>,
}

#[test]
fn every_yaml_block_is_part_of_an_example_or_a_template() {
    let files = ["examples", "templates"].into_iter().flat_map(|folder| files_below(&Path::new(ROOT).join(folder)));
    let sources: Vec<String> = files.map(|path| fs::read_to_string(path).unwrap()).collect();
    let mut blocks = 0;
    for path in manual() {
        for block in parse(&path).yaml_blocks {
            let is_quoted = sources.iter().any(|source| holds(source, &block));
            assert!(is_quoted, "no file in examples/ or templates/ holds this block of {}:\n{block}", path.display());
            blocks += 1;
        }
    }
    assert!(blocks > 0);
}

/// The fuzzers are a second package with binaries, so Cargo refuses to choose one by itself.
#[test]
fn every_install_from_git_names_the_package() {
    let command = Regex::new(r"cargo b?install [^`\n]*--git [^ `\n]+ ?([\w-]*)").unwrap();
    let text: String = manual().iter().map(|path| fs::read_to_string(path).unwrap()).collect();
    let packages: BTreeSet<_> = command.captures_iter(&text).map(|found| found[1].to_owned()).collect();
    assert_eq!(packages, [env!("CARGO_PKG_NAME").to_owned()].into());
}

#[test]
fn every_relative_link_leads_to_a_file_and_a_heading() {
    let others = ["CONTRIBUTING.md", "CHANGELOG.md"].map(|name| Path::new(ROOT).join(name));
    let (mut links, mut broken) = (0, Vec::new());
    for path in manual().into_iter().chain(others) {
        for link in parse(&path).links.iter().filter(|link| !link.contains("://")) {
            if !resolves(&path, link) {
                broken.push(format!("{}: {link}", path.display()));
            }
            links += 1;
        }
    }
    assert!(links > 0 && broken.is_empty(), "these links lead nowhere:\n{}", broken.join("\n"));
}

/// The README and the pages under `docs/`.
fn manual() -> Vec<PathBuf> {
    let mut pages = files_below(&Path::new(ROOT).join("docs"));
    pages.retain(|path| path.extension().is_some_and(|end| end == "md"));
    pages.push(Path::new(ROOT).join("README.md"));
    pages
}

fn parse(path: &Path) -> Page {
    let markdown = fs::read_to_string(path).unwrap();
    let mut page = Page::default();
    // The text since the latest heading or code block began.
    let mut text = String::new();
    let mut is_yaml = false;
    for event in Parser::new_ext(&markdown, Options::ENABLE_TABLES) {
        match event {
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                page.links.push(dest_url.to_string());
            }
            Event::Start(Tag::Heading { .. }) => text.clear(),
            Event::Start(Tag::CodeBlock(kind)) => {
                is_yaml = matches!(kind, CodeBlockKind::Fenced(language) if matches!(&*language, "yaml" | "yml"));
                text.clear();
            }
            Event::Text(piece) | Event::Code(piece) => text.push_str(&piece),
            Event::End(TagEnd::Heading(_)) => page.anchors.push(anchor(&text)),
            Event::End(TagEnd::CodeBlock) if is_yaml => page.yaml_blocks.push(text.clone()),
            _ => {}
        }
    }
    page
}

/// The name that GitHub gives a heading in links.
fn anchor(heading: &str) -> String {
    let is_kept = |letter: &char| letter.is_alphanumeric() || matches!(*letter, '-' | '_');
    heading.to_lowercase().replace(' ', "-").chars().filter(is_kept).collect()
}

fn resolves(page: &Path, link: &str) -> bool {
    let (file, heading) = link.split_once('#').unwrap_or((link, ""));
    let target = if file.is_empty() { page.to_path_buf() } else { page.parent().unwrap().join(file) };
    target.exists() && (heading.is_empty() || parse(&target).anchors.iter().any(|name| name == heading))
}

/// Whether the block is a run of the source's lines, however far either is indented.
fn holds(source: &str, block: &str) -> bool {
    let source: Vec<&str> = source.lines().collect();
    let block: Vec<&str> = block.lines().collect();
    !block.is_empty() && source.windows(block.len()).any(|run| unindented(run) == unindented(&block))
}

fn unindented<'a>(lines: &[&'a str]) -> Vec<&'a str> {
    let written = lines.iter().filter(|line| !line.trim().is_empty());
    let common = written.map(|line| line.len() - line.trim_start().len()).min().unwrap_or(0);
    lines.iter().map(|&line| line.get(common..).unwrap_or("")).collect()
}
