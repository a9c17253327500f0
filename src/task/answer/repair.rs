//! Mends the slips of syntax that models make in JSON. It never completes a value that was cut off.

/// The object or list with which the text begins, as strict JSON, and its length in the text. None if it never ends.
pub fn repaired(text: &str) -> Option<(String, usize)> {
    let (mut json, mut rest, mut depth) = (String::new(), text, 0);
    loop {
        rest = rest.trim_start();
        let first = rest.chars().next()?;
        let after = &rest[first.len_utf8()..];
        if !matches!(first, ',' | ':' | '}' | ']' | '/') && !json.is_empty() && !json.ends_with(['{', '[', ':']) {
            // Commas are dropped where they stand and written where they belong, which mends missing and spare ones.
            json.push(',');
        }
        rest = match first {
            ',' => after,
            '/' if after.starts_with('/') => after.split_once('\n')?.1,
            '/' => after.strip_prefix('*')?.split_once("*/")?.1,
            '{' | '[' | ':' | '}' | ']' => {
                json.push(first);
                depth += i32::from(matches!(first, '{' | '[')) - i32::from(matches!(first, '}' | ']'));
                if depth == 0 {
                    return Some((json, text.len() - after.len()));
                }
                after
            }
            '"' | '\'' => push_string(&mut json, after, first)?,
            '“' => push_string(&mut json, after, '”')?,
            _ => push_word(&mut json, rest)?,
        };
    }
}

/// Gives what follows the string. A backslash that begins no escape, a line break and an inner quote are text.
fn push_string<'a>(json: &mut String, text: &'a str, quote: char) -> Option<&'a str> {
    json.push('"');
    let mut characters = text.chars();
    loop {
        match characters.next()? {
            found if found == quote && ends_a_string(characters.as_str()) => break,
            '\\' if begins_an_escape(characters.as_str()) => json.extend(['\\', characters.next()?]),
            '\\' if characters.as_str().starts_with('\'') => json.push(characters.next()?),
            special @ ('\\' | '"') => json.extend(['\\', special]),
            control if control < ' ' => json.push_str(&format!("\\u{:04x}", u32::from(control))),
            other => json.push(other),
        }
    }
    json.push('"');
    Some(characters.as_str())
}

fn begins_an_escape(after_backslash: &str) -> bool {
    match after_backslash.as_bytes() {
        [b'u', digits @ ..] => digits.get(..4).is_some_and(|digits| digits.iter().all(u8::is_ascii_hexdigit)),
        [letter, ..] => br#""\/bfnrt"#.contains(letter),
        [] => false,
    }
}

/// Whether JSON goes on after a quote, and not the sentence that the quote stands in.
fn ends_a_string(after_quote: &str) -> bool {
    let next = after_quote.trim_start_matches([' ', '\t']);
    let goes_on = |text: &str| text.trim_start().starts_with(['"', '\'', '“', '{', '[', '}', ']', '/']);
    match next.chars().next() {
        Some(',') => goes_on(&next[1..]) || next[1..].trim_start().trim_start_matches(is_in_word).starts_with(':'),
        Some('}' | ']') => {
            next[1..].trim_start().is_empty()
                || next[1..].trim_start_matches([' ', '\t']).starts_with([',', '}', ']', '{', '`', '\n', '\r'])
        }
        Some('\n' | '\r' | '/') => goes_on(next),
        found => found == Some(':'),
    }
}

/// A number, a constant in the spelling of JSON or Python, or a word that lacks its quotes.
fn push_word<'a>(json: &mut String, text: &'a str) -> Option<&'a str> {
    let rest = text.trim_start_matches(is_in_word);
    let word = &text[..text.len() - rest.len()];
    match word.to_lowercase().as_str() {
        "" => return None,
        "null" | "none" | "undefined" => json.push_str("null"),
        constant @ ("true" | "false") => json.push_str(constant),
        _ if word.parse::<serde_json::Number>().is_ok() => json.push_str(word),
        _ => json.extend(["\"", word, "\""]),
    }
    Some(rest)
}

fn is_in_word(character: char) -> bool {
    character.is_ascii_alphanumeric() || "_-+.".contains(character)
}
