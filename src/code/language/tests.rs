//! Every language on its sample, and what paths tell.

use std::fmt::Write;

use ast_grep_language::SupportLang;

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
            } else if let Some(module) = language.imported(line) {
                writeln!(out, "  {number} imports {module}").unwrap();
            } else if language.comments.is_match(line) {
                writeln!(out, "  {number} is a comment").unwrap();
            }
        }
    }
    insta::assert_snapshot!("samples", out);
}

#[test]
fn every_pattern_and_query_compiles() {
    for language in Language::all().chain([Language::unknown()]) {
        let patterns = [
            &language.test_paths,
            &language.module_ending,
            &language.imports,
            &language.before_implemented,
            &language.owner,
            &language.public,
            &language.private,
            &language.unparsed,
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
        let mut patterns = patterns.into_iter().chain(language.checks.iter().flat_map(|check| &check.part));
        assert!(patterns.all(|pattern| !pattern.is_match("")), "{} matches anything", language.name);
        for file in &language.toolchain {
            let tree = crate::domain::tree::MemoryTree::default();
            assert!(file.versions("").is_empty() && file.facts(&tree, &[""]).is_empty(), "{}", file.file);
        }
        for (grammar, endings) in &language.grammars {
            let mut endings = endings.iter().filter(|ending| !ending.is_empty());
            assert!(endings.all(|ending| syntax::parse(&format!("a.{ending}"), "").is_some()), "{grammar}");
            for label in language.item_query(*grammar).iter().flat_map(|query| query.capture_names()) {
                let is_kind = |kind| toml::Value::from(kind).try_into::<ItemKind>().is_ok();
                let is_known = ["name", "body", "wrapped", "decorated", "within"].contains(label)
                    || label.starts_with('_')
                    || label.strip_prefix("item.").is_some_and(is_kind);
                assert!(is_known, "{}/items.scm has the unknown capture @{label}", language.name);
            }
        }
    }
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
        ("a/Rakefile", Some("ruby"), [false, false, false]),
        ("spec/models/order_spec.rb", Some("ruby"), [false, false, true]),
        ("app/src/test/java/shop/Helper.java", Some("java"), [false, false, true]),
        ("app/src/main/java/com/example/Latest.java", Some("java"), [false, false, false]),
        ("app/src/androidTest/Till.kt", Some("kotlin"), [false, false, true]),
        ("Shop.UnitTests/Helper.cs", Some("csharp"), [false, false, true]),
        ("src/LedgerTest.php", Some("php"), [false, false, true]),
        ("ShopTests/Till.swift", Some("swift"), [false, false, true]),
        ("db/table_unittest.cc", Some("cpp"), [false, false, true]),
        ("tests/unit1.c", Some("c"), [false, false, true]),
        ("deploy.bats", Some("shell"), [false, false, true]),
        ("a.rs/README", None, [false, false, false]),
    ];
    for (path, language, facts) in cases {
        assert_eq!(Language::of(path).map(|found| found.name.as_str()), language, "{path}");
        assert_eq!([is_lock_file(path), is_manifest(path), is_test_path(path)], facts, "{path}");
    }
}

#[test]
fn a_shebang_tells_what_a_script_is() {
    let cases = [
        ("bin/a", "#!/bin/sh -e\n", Some("shell")),
        ("bin/a", "#! /usr/bin/env bash\r\n", Some("shell")),
        ("bin/a.cgi", "#!/usr/bin/env -S PYTHONUTF8=1 python3.12 -u\n", Some("python")),
        ("bin/a", "#!/usr/bin/env node\n", Some("typescript")),
        ("bin/a.rb", "#!/bin/sh\n", Some("ruby")),
        ("bin/a", "#!/usr/bin/perl\n", None),
        ("bin/a", "#!\n", None),
        ("bin/a", "\n#!/bin/sh\n", None),
    ];
    for (path, text, language) in cases {
        assert_eq!(Language::of_file(path, text).map(|found| found.name.as_str()), language, "{text}");
        assert_eq!(syntax::parse(path, text).is_some(), language.is_some(), "{text}");
    }
}

#[test]
fn a_header_is_parsed_as_the_language_that_fits() {
    let grammar = |text| *syntax::parse("a.h", text).unwrap().lang();
    assert_eq!(grammar("class API_EXPORT A {\n public:\n  void b();\n};\n"), SupportLang::Cpp);
    assert_eq!(
        grammar("static int swap(int *old) {\n  int *new = old;\n  return *new + delete(new);\n}\n"),
        SupportLang::C
    );
}

#[test]
fn a_file_that_defeats_its_grammar_is_outlined_by_its_indentation() {
    let unbalanced = "int one(int a)\n{\n#if A\n  if (a) {\n#else\n  if (!a) {\n#endif\n    b();\n  }\n}\n";
    let text = format!("{unbalanced}\nint two(void)\n{{\n  return 2;\n}}\n");
    let items = syntax::items_in("a.c", &text).unwrap();
    assert_eq!(
        Vec::from_iter(items.iter().map(|it| (&*it.name, it.header, it.last))),
        [("one", 1, 10), ("two", 12, 15)]
    );
}
