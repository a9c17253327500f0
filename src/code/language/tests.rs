//! Every language on its sample, and what paths tell.

use std::fmt::Write;

use super::catalogue::FOLDER;
use super::*;
use crate::code::syntax;

#[test]
fn every_language_reads_its_sample() {
    let mut out = String::new();
    for language in Language::all() {
        let mut files = FOLDER.get_dir(&language.name).unwrap().files();
        let sample = files.find(|file| file.path().file_stem().is_some_and(|stem| stem == "sample"));
        let sample = sample.unwrap_or_else(|| panic!("rules/languages/{} lacks a sample", language.name));
        let (path, text) = (sample.path().to_str().unwrap(), sample.contents_utf8().unwrap());
        assert_eq!(Language::of(path).map(|found| &found.name), Some(&language.name));

        writeln!(out, "{path}").unwrap();
        for item in syntax::items_in(path, text).unwrap_or_default() {
            let syntax::Item { kind, name, signature, first, header, last, .. } = item;
            writeln!(out, "  {first}-{last} {kind:?} {name}, from {header}: {signature}").unwrap();
        }
        for (number, line) in (1..).zip(text.lines()) {
            if let Some(name) = language.declared(line) {
                writeln!(out, "  {number} declares {name}").unwrap();
            } else if language.comments.is_match(line) {
                writeln!(out, "  {number} is a comment").unwrap();
            }
        }
    }
    insta::assert_snapshot!("samples", out);
}

#[test]
fn every_pattern_and_query_compiles() {
    for language in Language::all().iter().chain([Language::unknown()]) {
        let patterns = [
            &language.test_paths,
            &language.foreign_paths,
            &language.declarations,
            &language.implemented,
            &language.signature_rest,
            &language.before_matched,
            &language.after_matched,
            &language.tests_below,
            &language.after_call,
            &language.after_macro,
            &language.test_item,
            &language.test_block,
        ];
        assert!(patterns.iter().all(|pattern| !pattern.is_match("")), "{} matches anything", language.name);
        for file in &language.toolchain {
            let tree = crate::domain::tree::MemoryTree::default();
            assert!(file.versions("").is_empty() && file.facts(&tree, &[""]).is_empty(), "{}", file.file);
        }
        for (grammar, endings) in &language.grammars {
            assert!(endings.iter().all(|ending| syntax::parse(&format!("a.{ending}"), "").is_some()), "{grammar}");
            for label in language.item_query(*grammar).iter().flat_map(|query| query.capture_names()) {
                let is_kind = |kind| toml::Value::from(kind).try_into::<ItemKind>().is_ok();
                let is_known = ["name", "body", "wrapped", "decorated"].contains(label)
                    || label.strip_prefix("item.").is_some_and(is_kind);
                assert!(is_known, "{}/items.scm has the unknown capture @{label}", language.name);
            }
        }
    }
}

#[test]
fn a_language_needs_no_grammar() {
    let keys = "endings = ['lua']\ncomments = ['--']\ndeclarations = '^function (\\w+)'\ntest-paths = '_spec\\.'";
    let lua = Language::new("lua", keys.parse().unwrap());
    assert_eq!((lua.declared("function settle()"), lua.declared("settle()")), (Some("settle"), None));
    assert!(lua.comments.is_match("  -- Why.") && lua.test_paths.is_match("a_spec.lua"));
    assert_eq!(lua.grammar("a.lua"), None);
}

#[test]
fn a_path_tells_what_its_file_is() {
    // The path, its language, and whether it is a lock file, a manifest and a test.
    let cases = [
        ("src/A.RS", Some("rust"), [false, false, false]),
        ("a/Cargo.lock", None, [true, true, false]),
        ("a/NotCargo.lock", None, [false, false, false]),
        ("a/.cargo/config.toml", Some("config"), [false, true, false]),
        ("a/config.toml", Some("config"), [false, false, false]),
        ("go.sum", None, [true, false, false]),
        ("web/cart.spec.js", Some("typescript"), [false, false, true]),
        ("src/spec.rs", Some("rust"), [false, false, false]),
        ("src/latest.py", Some("python"), [false, false, false]),
        ("Tests/key.pem", None, [false, false, true]),
        ("a.rs/README", None, [false, false, false]),
    ];
    for (path, language, facts) in cases {
        assert_eq!(Language::of(path).map(|found| found.name.as_str()), language, "{path}");
        assert_eq!([is_lock_file(path), is_manifest(path), is_test_path(path)], facts, "{path}");
    }
}
