//! Tells test code from code that ships.

use super::matches::Node;

/// Words that give away a file, folder or module of tests.
const TEST_WORDS: [&str; 16] = [
    "test",
    "tests",
    "testing",
    "testsuite",
    "testdata",
    "testutil",
    "testutils",
    "conftest",
    "e2e",
    "fixtures",
    "mocks",
    "bench",
    "benches",
    "benchmarks",
    "examples",
    "fuzz",
];

/// Tests, examples and benchmarks, by the naming habits of each language.
pub fn is_test_path(path: &str) -> bool {
    path.contains(".spec.") || has_test_word(path)
}

/// Whether a Rust item, with the attributes before it, exists for tests only.
pub fn is_test_item(item: &Node, attributes: &[Node]) -> bool {
    attributes.iter().any(marks_tests)
        || item.kind() == "mod_item" && item.field("name").is_some_and(|name| has_test_word(&name.text()))
}

/// `#[cfg(test)]` and its variants, or an attribute such as `#[tokio::test]` or `#[rstest]`.
pub fn marks_tests(attribute: &Node) -> bool {
    let text: String = attribute.text().split_whitespace().collect();
    let inner = text.trim_start_matches(['#', '!', '[']);
    let (path, arguments) = inner.split_once(['(', '=', ']']).unwrap_or((inner, ""));
    match path.rsplit("::").next().unwrap_or(path) {
        "cfg" => arguments
            .replace("not(test", "")
            .replace("not(any(test", "")
            .split(['(', ')', ','])
            .any(|term| term == "test"),
        "rstest" | "proptest" | "quickcheck" | "fixture" => true,
        name => has_test_word(name),
    }
}

fn has_test_word(name: &str) -> bool {
    name.split(['/', '_', '-', '.']).any(|word| TEST_WORDS.iter().any(|known| word.eq_ignore_ascii_case(known)))
}
