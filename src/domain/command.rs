//! What a comment can ask of us.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Command<'a> {
    Review,
    Full,
    Help,
    /// With the rest of its line.
    Dismiss(&'a str),
}

impl<'a> Command<'a> {
    /// The first line that starts with `/review`, outside quotations and code.
    pub fn in_comment(body: &'a str) -> Option<Self> {
        let mut fenced = false;
        body.lines().find_map(|line| {
            fenced ^= line.trim_start().starts_with("```");
            let (name, rest) = first_word(line);
            if fenced || line.starts_with("    ") || !name.eq_ignore_ascii_case("/review") {
                return None;
            }
            let (verb, rest) = first_word(rest);
            Some(match verb.trim_end_matches([':', ',', '.', '!']).to_lowercase().as_str() {
                "full" => Self::Full,
                "help" => Self::Help,
                "dismiss" => Self::Dismiss(rest),
                _ => Self::Review,
            })
        })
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
        assert_eq!(Command::in_comment("/review please"), Some(Command::Review));
    }

    #[test]
    fn talk_about_a_command_is_none() {
        for body in ["/reviewer", "Try /review", "> /review dismiss", "```\n/review\n```", "    /review"] {
            assert_eq!(Command::in_comment(body), None, "{body}");
        }
    }
}
