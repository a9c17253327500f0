//! Keeps credentials out of logs and error messages.

use std::cmp::Reverse;

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use secrecy::{ExposeSecret, SecretString};

/// Hides each secret, also in the escaped forms in which a host may echo it.
pub fn redact(text: &str, secrets: &[SecretString]) -> String {
    let mut forms = Vec::new();
    for secret in secrets.iter().map(ExposeSecret::expose_secret).filter(|secret| !secret.is_empty()) {
        let in_url = utf8_percent_encode(secret, NON_ALPHANUMERIC).to_string();
        forms.extend([secret.to_owned(), secret.escape_default().to_string(), in_url]);
    }
    // The longest goes first, so that no secret is left half hidden by another.
    forms.sort_by_key(|form| Reverse(form.len()));
    forms.iter().fold(text.to_owned(), |text, form| text.replace(form, "***"))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_secret_is_hidden_whole_in_each_of_its_forms() {
        let secrets = ["", "key", "key/\"long"].map(Into::into);
        assert_eq!(super::redact(r#"key/"long, key/\"long, key%2F%22long, key"#, &secrets), "***, ***, ***, ***");
    }
}
