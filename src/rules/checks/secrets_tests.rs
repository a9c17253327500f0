//! Secrets are assembled here at run time, so that the repository holds none.

use regex::{Captures, Regex};

use super::secrets::added;
use crate::domain::severity::Severity;
use crate::door::secrets::{CATALOGUE, MASK, mask, mask_change};
use crate::rules::checks::tests::{change, new_file};

/// Replaces each `{class:length}` with random characters, and returns those too.
fn expand(template: &str) -> (String, Vec<String>) {
    let mut random = fastrand::Rng::with_seed(7);
    let mut values = Vec::new();
    let slot = Regex::new(r"\{(alnum|base64|upper|hex|digit):([0-9]+)\}").unwrap();
    let text = slot.replace_all(template, |slot: &Captures| {
        let character = |_| match &slot[1] {
            "upper" => random.uppercase(),
            "hex" => random.digit(16),
            "digit" => random.digit(10),
            "base64" if random.u8(..32) == 0 => random.choice(['+', '/']).unwrap(),
            _ => random.alphanumeric(),
        };
        let value: String = (0..slot[2].parse().unwrap()).map(character).collect();
        values.push(value.clone());
        value
    });
    (text.into_owned(), values)
}

/// The lines of a PEM block: header, two full lines, a short one and the footer.
fn pem(label: &str) -> Vec<String> {
    let template =
        format!("-----BEGIN {label}-----\n{{base64:64}}\n{{base64:64}}\n{{base64:18}}==\n-----END {label}-----");
    expand(&template).0.lines().map(String::from).collect()
}

fn private_key() -> Vec<String> {
    pem("RSA PRIVATE KEY")
}

#[test]
fn every_shape_is_reported_without_its_value() {
    for shape in &CATALOGUE.shapes {
        assert!(!shape.flag.is_empty(), "{} lacks an example", shape.kind.name);
        for template in &shape.flag {
            let (line, values) = expand(template);
            let findings = added(&new_file("notes.txt", &format!("é\n{line}\n")));
            let [finding] = findings.as_slice() else { panic!("{template}: {findings:?}") };
            assert_eq!(finding.line, Some(2));
            assert!(finding.issue.contains(&shape.kind.name), "{template}: {}", finding.issue);
            assert!(!format!("{finding:?}").contains(values.last().unwrap()), "{template}");
            assert_eq!(finding.quote.matches(MASK).count(), 1, "{template}");
            assert_eq!(mask(&finding.quote), finding.quote);
        }
    }
}

#[test]
fn placeholders_and_lookalikes_stay() {
    for template in &CATALOGUE.leave_alone {
        let line = expand(template).0;
        assert_eq!(mask(&line), line);
    }
}

#[test]
fn masking_keeps_everything_else() {
    let text = expand("é = \"ghp_{alnum:36}\"\r\n\r\nTOKEN={alnum:32}\r\nAKIA{upper:16} AKIA{upper:16}").0;
    assert_eq!(mask(&text), format!("é = \"{MASK}\"\r\n\r\nTOKEN={MASK}\r\n{MASK} {MASK}"));
}

#[test]
fn only_added_secrets_are_reported_but_all_are_masked() {
    let mut file = change("a.txt", &expand(" ghp_{alnum:36}\n-ghp_{alnum:36}\n+plain\n+ghp_{alnum:36}").0);
    assert_eq!(added(&file).iter().map(|finding| finding.line).collect::<Vec<_>>(), [Some(3)]);
    mask_change(&mut file);
    assert_eq!(file.lines().map(|line| line.text.as_str()).collect::<Vec<_>>(), [MASK, MASK, "plain", MASK]);
}

#[test]
fn a_private_key_is_masked_however_it_is_written() {
    let key = private_key();
    let masked = [&key[0], MASK, MASK, MASK, &key[4]];
    for glue in ["\n", "\r\n", "\\n", "\\r\\n", " ", "\n  12 | ", "\\n\" +\n  \"", "\n// ", "\\n\\\n"] {
        assert_eq!(mask(&key.join(glue)), masked.join(glue), "{glue:?}");
    }
}

#[test]
fn a_private_key_is_reported_once_and_mildly_in_fixtures() {
    let severities = |path| -> Vec<_> {
        added(&new_file(path, &private_key().join("\n"))).iter().map(|finding| finding.severity).collect()
    };
    assert_eq!(severities("deploy/id_rsa"), [Severity::Critical]);
    assert_eq!(severities("tests/server.key"), [Severity::Low]);
}

#[test]
fn a_body_without_its_header_is_masked_but_not_reported() {
    let key = private_key();
    assert_eq!(mask(&format!("+{}", key[1])), format!("+{MASK}"));
    let mut file = change("id_rsa", &format!(" {}\n+{}\n+{}\n {}", key[1], key[2], key[3], key[4]));
    assert_eq!(added(&file), []);
    mask_change(&mut file);
    assert_eq!(file.lines().map(|line| line.text.as_str()).collect::<Vec<_>>(), [MASK, MASK, MASK, &key[4]]);
}

#[test]
fn certificates_digests_and_mentions_of_a_header_stay() {
    let mention = format!("if text.starts_with(\"{}\") {{\n    parse(text)\n}}", private_key()[0]);
    for text in [pem("CERTIFICATE").join("\n"), expand("{hex:64}").0, mention] {
        assert_eq!(mask(&text), text);
    }
}

#[test]
fn any_text_keeps_its_lines() {
    let key = private_key();
    let token = expand("ghp_{alnum:36}").0;
    let pieces =
        [&key[0], &key[1], &key[3], &key[4], &token, "\n", "\\n", "é", "-", "\"", "token=", "://a:", "@b", " "];
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..500 {
        let text: String = (0..20).filter_map(|_| random.choice(pieces)).collect();
        assert_eq!(mask(&text).matches('\n').count(), text.matches('\n').count(), "{text:?}");
    }
}

#[test]
fn keys_that_are_public_by_design_are_not_reported() {
    let cases = [
        ("app/google-services.json", r#""current_key": "AIza{alnum:35}""#, 0),
        ("ios/GoogleService-Info.plist", "<string>AIza{alnum:35}</string>", 0),
        ("web.js", "apiKey: \"AIza{alnum:35}\",\nauthDomain: \"shop.firebaseapp.com\",", 0),
        (".env", "VITE_FIREBASE_API_KEY=AIza{alnum:35}", 0),
        ("map.js", "accessToken = 'pk.eyJ{alnum:60}'", 0),
        ("docusaurus.config.js", "apiKey: '{hex:32}',\nindexName: 'shop',", 0),
        ("index.js", "apiKey: '{hex:32}',\nindexName: 'shop',", 1),
        ("web.js", "apiKey: \"AIza{alnum:35}\",", 1),
        ("web.js", "geminiKey: \"AIza{alnum:35}\",\nauthDomain: \"shop.firebaseapp.com\",", 1),
        ("app/google-services.json", r#""token": "ghp_{alnum:36}""#, 1),
    ];
    for (path, template, findings) in cases {
        let text = expand(template).0;
        assert_eq!(added(&new_file(path, &text)).len(), findings, "{path}: {template}");
        assert!(mask(&text).contains(MASK), "{template}");
    }
}
