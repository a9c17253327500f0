//! What a comment can ask of us.

use std::fmt;

use super::text;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Command<'a> {
    Review,
    Full,
    Help,
    /// With the rest of its line.
    Dismiss(&'a str),
    /// With all that follows up to the next command, which is never empty.
    Focus(&'a str),
    /// The same.
    Ask(&'a str),
    /// `focus` with nothing after it.
    EmptyFocus,
    /// With the word that was typed. A dismissal is for good, so it is never guessed.
    MistypedDismiss(&'a str),
}

impl<'a> Command<'a> {
    /// One for each line that starts with `/review`, outside quotations and code.
    pub fn all_in(body: &'a str) -> Vec<Self> {
        let (mut fenced, mut position, mut starts) = (false, 0, Vec::new());
        for line in body.split_inclusive('\n') {
            fenced ^= line.trim_start().starts_with("```");
            if !fenced && !line.starts_with("    ") && first_word(line).0.eq_ignore_ascii_case("/review") {
                starts.push(position);
            }
            position += line.len();
        }
        let ends = starts.iter().copied().skip(1).chain([body.len()]);
        starts.iter().zip(ends).map(|(&start, end)| Self::of(&body[start..end])).collect()
    }

    /// `passage` runs from `/review` to the next command.
    fn of(passage: &'a str) -> Self {
        let (line, text) = (first_word(passage.lines().next().unwrap_or_default()).1, first_word(passage).1);
        let ((verb, rest), (_, after_verb)) = (first_word(line), first_word(text));
        let verb = verb.trim_end_matches([':', ',', '.', '!']);
        match verb.to_lowercase().as_str() {
            "" => Self::Review,
            "please" | "pls" | "again" | "now" | "this" if rest.is_empty() => Self::Review,
            "dismiss" => Self::Dismiss(rest),
            // A question may begin with either word: "full scans again?", "help me see why".
            "full" if !rest.ends_with('?') => Self::Full,
            "help" if rest.is_empty() => Self::Help,
            "focus" if after_verb.is_empty() => Self::EmptyFocus,
            "focus" => Self::Focus(after_verb),
            word if is_nearly_dismiss(word) => Self::MistypedDismiss(verb),
            _ => Self::Ask(text),
        }
    }
}

impl fmt::Display for Command<'_> {
    /// As it is typed, without `/review` unless that is all.
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let (verb, words) = match *self {
            Self::Review => ("/review", ""),
            Self::Full => ("full", ""),
            Self::Help => ("help", ""),
            Self::Dismiss(words) => ("dismiss", words),
            Self::Focus(words) => ("focus", words),
            Self::EmptyFocus => ("focus", ""),
            Self::Ask(words) | Self::MistypedDismiss(words) => ("", words),
        };
        formatter.write_str(format!("{verb} {words}").trim())
    }
}

/// Doubled letters aside, one typo is allowed. Two would reach real words, such as "discuss" and "dismissed".
fn is_nearly_dismiss(word: &str) -> bool {
    const UNDOUBLED: &str = "dismis";
    let mut letters: Vec<char> = word.chars().collect();
    letters.dedup();
    let undoubled = String::from_iter(letters);
    word.chars().all(char::is_alphabetic)
        && (undoubled == UNDOUBLED || text::mistyped(&undoubled, [UNDOUBLED]).is_some())
}

fn first_word(text: &str) -> (&str, &str) {
    let text = text.trim();
    text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim_start()))
}

#[cfg(test)]
mod tests {
    use super::Command;

    #[test]
    fn commands_are_read_as_people_type_them() {
        assert_eq!(Command::all_in("Thanks.\r\n /Review  FULL\r\n"), [Command::Full]);
        assert_eq!(Command::all_in("/review dismiss: we mean it"), [Command::Dismiss("we mean it")]);
        let table = [
            ("/review\r\nAll fixed now.", Command::Review),
            ("Hm.\n/review why this?\r\nAnd that?\n", Command::Ask("why this?\r\nAnd that?")),
            ("/review please!", Command::Review),
            ("/review full scans again?", Command::Ask("full scans again?")),
            ("/review help me see why", Command::Ask("help me see why")),
            ("/review Focus: locks\nand their order", Command::Focus("locks\nand their order")),
            ("/review focus", Command::EmptyFocus),
            ("/review dismis a.rs:1", Command::MistypedDismiss("dismis")),
            ("/review Dissmiss: we mean it", Command::MistypedDismiss("Dissmiss")),
            ("/review dimsiss", Command::MistypedDismiss("dimsiss")),
            ("/review discuss the lock", Command::Ask("discuss the lock")),
            ("/review dismissed ones stay closed?", Command::Ask("dismissed ones stay closed?")),
            ("/review dismiss? or is it real", Command::Ask("dismiss? or is it real")),
        ];
        for (comment, command) in table {
            assert_eq!(Command::all_in(comment), [command], "{comment}");
        }
    }

    #[test]
    fn each_command_ends_where_the_next_begins() {
        let commands = Command::all_in("/review why?\nAnd how?\n/review dismiss a.rs:1\n/review focus\n/review");
        assert_eq!(
            commands,
            [Command::Ask("why?\nAnd how?"), Command::Dismiss("a.rs:1"), Command::EmptyFocus, Command::Review]
        );
    }

    #[test]
    fn talk_about_a_command_is_none() {
        for body in ["/reviewer", "Try /review", "> /review dismiss", "```\n/review\n```", "    /review"] {
            assert_eq!(Command::all_in(body), [], "{body}");
        }
    }
}
