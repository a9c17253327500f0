//! Every changed file is reviewed under its true name, or accounted for.

use crate::harness::sample::{AFTER, STOCK, faulty_file};
use crate::harness::*;

#[test]
fn odd_paths_keep_their_names() {
    let paths =
        ["src/two words.rs", "src/tab\there.rs", "old b/new.rs", "src/größe/棚.rs", "src/50%25+#1.rs", "src/\"q\".rs"];
    let (edits, defects): (Vec<_>, Vec<_>) = paths.into_iter().map(faulty_file).unzip();
    let (world, defects) = (World::only(&[], &edits), defects.iter().collect::<Vec<_>>());
    world.review(&defects);
    world.assert_posted(&defects);
}

#[test]
fn line_numbers_hold_with_crlf_a_byte_order_mark_and_no_final_newline() {
    let saved = format!("\u{feff}{}", AFTER.trim_end().replace('\n', "\r\n"));
    let world = World::only(&[], &[file(STOCK, saved)]);
    let last = Defect { line: Some(AFTER.lines().count() as u32), ..untested().unquoted() };
    world.review(&[&bypass().shifted(2), &last]);
    world.assert_posted(&[&bypass(), &last]);
}

#[test]
fn files_that_are_not_source_are_accounted_for_beside_those_that_are() {
    let change = [
        file("backup.tgz", *b"\x1f\x8b\x08\0\0\0"),
        file("src/latin.rs", *b"// caf\xe9 \xff\npub fn open() {}\n"),
        file("docs/guide.md", "Read on.\n"),
        file("seed.csv", "1,2,3\n".repeat(400_000)),
        symlink("src/alias.rs", "stock.rs"),
    ];
    let world = World::with(&[], &change);
    world.model.finds(&[&bypass()]);
    let coverage = world.action().run().complete().coverage();
    world.assert_posted(&[&bypass()]);
    assert_eq!(coverage.len(), change.len() + 1);
    let states = [STOCK, "backup.tgz", "docs/guide.md", "seed.csv", "src/alias.rs"].map(|path| coverage[path].as_str());
    assert_eq!(states, ["reviewed", "not-text", "reviewed", "bulk-data", "not-text"]);
}

#[test]
fn generated_files_are_set_aside_by_the_bases_attributes_alone() {
    let ((wire, _), (hidden, in_hidden)) = (faulty_file("wire.rs"), faulty_file("src/hidden.rs"));
    let attributes = |text| file(".gitattributes", text);
    let world = World::with(
        &[attributes("wire.rs linguist-generated\n")],
        &[wire, hidden, attributes("*.rs linguist-generated\n")],
    );
    let run = world.action().run().complete();
    // A generated file may still be quoted as related code, since it defines what others call.
    assert!(!world.model.saw("## wire.rs") && world.model.saw("## src/hidden.rs") && world.model.saw(&in_hidden.quote));
    assert_eq!(run.coverage()["wire.rs"], "generated");
    assert!(run.summary.contains("wire.rs"));
}

#[test]
fn excluded_files_do_not_count_against_the_budget() {
    let world = World::with(&[], &[file("vendor/big.rs", module("vendor/big.rs", 15_000).0)]);
    let action = || world.action().input("max-total-tokens", "400000");
    action().run().expect(2, "over-budget");
    action().input("exclude", "docs/**,vendor/**").run().complete();
}

#[test]
fn a_change_of_the_manifest_alone_is_reviewed() {
    let manifest = format!("{}\n[dependencies]\nabacus = \"2\"\n", sample::MANIFEST);
    let world = World::only(&[], &[file("Cargo.toml", manifest)]);
    world.action().run().complete();
    assert!(world.model.readers_of("abacus").contains(&"security".into()));
}

#[test]
fn prompts_give_the_date_and_the_toolchain() {
    let world = World::with(&[file("rust-toolchain.toml", "[toolchain]\nchannel = \"1.142.0\"\n")], &[]);
    let report = world.action().run().complete().report();
    assert!(world.model.saw("1.142.0") && world.model.saw(report["subject"]["date"].as_str().unwrap()));
}
