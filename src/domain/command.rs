//! What a comment can ask of us.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Command<'a> {
    Review,
    Full,
    Help,
    /// With the rest of its line.
    Dismiss(&'a str),
    /// With the rest of the comment, which is never empty.
    Focus(&'a str),
    /// The same.
    Ask(&'a str),
}

impl<'a> Command<'a> {
    /// The first line that starts with `/review`, outside quotations and code.
    pub fn in_comment(body: &'a str) -> Option<Self> {
        let (mut fenced, mut start) = (false, 0);
        for line in body.split_inclusive('\n') {
            fenced ^= line.trim_start().starts_with("```");
            let (name, words) = first_word(line);
            if !fenced && !line.starts_with("    ") && name.eq_ignore_ascii_case("/review") {
                return Some(Self::of(words, first_word(&body[start..]).1));
            }
            start += line.len();
        }
        None
    }

    /// `line` is what follows `/review` on its line, and `text` all that follows it.
    fn of(line: &'a str, text: &'a str) -> Self {
        let ((verb, rest), (_, after_verb)) = (first_word(line), first_word(text));
        match verb.trim_end_matches([':', ',', '.', '!']).to_lowercase().as_str() {
            "" => Self::Review,
            "please" | "pls" | "again" | "now" | "this" if rest.is_empty() => Self::Review,
            "dismiss" => Self::Dismiss(rest),
            // A question may begin with either word: "full scans again?", "help me see why".
            "full" if !rest.ends_with('?') => Self::Full,
            "help" if rest.is_empty() => Self::Help,
            "focus" if after_verb.is_empty() => Self::Help,
            "focus" => Self::Focus(after_verb),
            _ => Self::Ask(text),
        }
    }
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
        assert_eq!(Command::in_comment("Thanks.\r\n /Review  FULL\r\n"), Some(Command::Full));
        assert_eq!(Command::in_comment("/review dismiss: we mean it"), Some(Command::Dismiss("we mean it")));
        let table = [
            ("/review\r\nAll fixed now.", Command::Review),
            ("Hm.\n/review why this?\r\nAnd that?\n", Command::Ask("why this?\r\nAnd that?")),
            ("/review please!", Command::Review),
            ("/review full scans again?", Command::Ask("full scans again?")),
            ("/review help me see why", Command::Ask("help me see why")),
            ("/review Focus: locks\nand their order", Command::Focus("locks\nand their order")),
            ("/review focus", Command::Help),
        ];
        for (comment, command) in table {
            assert_eq!(Command::in_comment(comment), Some(command), "{comment}");
        }
    }

    #[test]
    fn talk_about_a_command_is_none() {
        for body in ["/reviewer", "Try /review", "> /review dismiss", "```\n/review\n```", "    /review"] {
            assert_eq!(Command::in_comment(body), None, "{body}");
        }
    }
}
