//! The `grep` filter of an `.mdl` rule: a JavaScript regular expression, run within a time limit.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::{Duration, Instant};

/// What one pattern may take over all files. From then on it selects every file, so that none goes unread.
pub(super) const TIME_PER_PATTERN: Duration = Duration::from_secs(5);
/// The same for all patterns together.
pub(super) const TIME_IN_ALL: Duration = Duration::from_secs(20);

const MAX_PATTERN_BYTES: usize = 4096;
const MAX_COMPILED_BYTES: usize = 2 << 20;

#[derive(Debug)]
pub(super) enum Unusable {
    NoRegex,
    /// It is too large, or needs what neither engine has, such as a look-behind of varying length.
    TooComplex,
}

#[derive(Debug)]
pub(super) enum Grep {
    Linear(regex::Regex),
    /// For back-references and look-around.
    Backtracking(fancy_regex::Regex),
    Literal(String),
}

impl Grep {
    pub fn regex(pattern: &str) -> Result<Self, Unusable> {
        if pattern.len() > MAX_PATTERN_BYTES {
            return Err(Unusable::TooComplex);
        }
        // An ASCII word boundary is JavaScript's, and keeps the linear engine on its fast path.
        let linear = from_javascript(pattern, r"(?-u:\b)");
        match regex::RegexBuilder::new(&linear).size_limit(MAX_COMPILED_BYTES).build() {
            Ok(regex) => return Ok(Self::Linear(regex)),
            Err(regex::Error::CompiledTooBig(_)) => return Err(Unusable::TooComplex),
            Err(_) => {}
        }
        let mut backtracking = fancy_regex::RegexBuilder::new(&from_javascript(pattern, r"\b"));
        match backtracking.delegate_size_limit(MAX_COMPILED_BYTES).build() {
            Ok(regex) => Ok(Self::Backtracking(regex)),
            Err(fancy_regex::Error::ParseError(_, fancy_regex::ParseError::RecursionExceeded)) => {
                Err(Unusable::TooComplex)
            }
            Err(fancy_regex::Error::ParseError(..)) => Err(Unusable::NoRegex),
            Err(_) => Err(Unusable::TooComplex),
        }
    }

    pub fn as_str(&self) -> &str {
        match self {
            Self::Linear(regex) => regex.as_str(),
            Self::Backtracking(regex) => regex.as_str(),
            Self::Literal(text) => text,
        }
    }

    fn selects(&self, text: &str) -> bool {
        match self {
            Self::Linear(regex) => regex.is_match(text),
            Self::Backtracking(regex) => regex.is_match(text).unwrap_or(true),
            Self::Literal(literal) => text.contains(literal),
        }
    }
}

/// Runs patterns over one file after another, and gives up on those that take too long.
///
/// Neither engine can be interrupted, and their step limits do not bound time. So they run on a thread that is left
/// behind if it does not answer.
pub(super) struct Searcher {
    per_pattern: Duration,
    left_in_all: Duration,
    worker: Option<Worker>,
}

/// A pattern and the time that it has taken.
pub(super) struct Search {
    grep: Arc<Grep>,
    spent: Duration,
    pub is_abandoned: bool,
}

struct Worker {
    jobs: mpsc::Sender<(Arc<str>, Vec<Arc<Grep>>)>,
    answers: mpsc::Receiver<Vec<(bool, Duration)>>,
    /// Which of the job's patterns is running.
    running: Arc<AtomicUsize>,
}

impl Search {
    pub fn new(grep: &Arc<Grep>) -> Self {
        Self { grep: grep.clone(), spent: Duration::ZERO, is_abandoned: false }
    }
}

impl Searcher {
    pub fn new(per_pattern: Duration, in_all: Duration) -> Self {
        Self { per_pattern, left_in_all: in_all, worker: None }
    }

    /// Whether each pattern selects the text.
    pub fn select(&mut self, text: &Arc<str>, searches: &mut [&mut Search]) -> Vec<bool> {
        loop {
            for search in searches.iter_mut() {
                search.is_abandoned |= search.spent >= self.per_pattern || self.left_in_all.is_zero();
            }
            let mut live: Vec<_> = searches.iter_mut().filter(|search| !search.is_abandoned).collect();
            match self.run(text, live.iter().map(|search| search.grep.clone()).collect()) {
                Ok(answers) => {
                    live.iter_mut().zip(&answers).for_each(|(search, (_, took))| search.spent += *took);
                    let mut answers = answers.into_iter();
                    let mut next = || answers.next().is_none_or(|(selects, _)| selects);
                    return searches.iter().map(|search| search.is_abandoned || next()).collect();
                }
                Err(stuck) => live.into_iter().skip(stuck).take(1).for_each(|search| search.is_abandoned = true),
            }
        }
    }

    /// Each pattern's answer and time, or the position of the one that got stuck.
    fn run(&mut self, text: &Arc<str>, greps: Vec<Arc<Grep>>) -> Result<Vec<(bool, Duration)>, usize> {
        if greps.is_empty() {
            return Ok(Vec::new());
        }
        let worker = self.worker.take().unwrap_or_else(Worker::start);
        let patience = self.per_pattern.min(self.left_in_all);
        worker.running.store(0, Ordering::Relaxed);
        match worker.jobs.send((text.clone(), greps)).ok().and_then(|()| worker.answers.recv_timeout(patience).ok()) {
            Some(answers) => {
                self.left_in_all = self.left_in_all.saturating_sub(answers.iter().map(|(_, took)| took).sum());
                self.worker = Some(worker);
                Ok(answers)
            }
            None => {
                self.left_in_all -= patience;
                Err(worker.running.load(Ordering::Relaxed))
            }
        }
    }
}

impl Worker {
    fn start() -> Self {
        let ((jobs, inbox), (outbox, answers)) = (mpsc::channel(), mpsc::channel());
        let worker = Self { jobs, answers, running: Arc::default() };
        let running = worker.running.clone();
        thread::spawn(move || {
            for (text, greps) in inbox {
                let timed = greps.iter().enumerate().map(|(position, grep)| {
                    running.store(position, Ordering::Relaxed);
                    let start = Instant::now();
                    (grep.selects(&text), start.elapsed())
                });
                if outbox.send(timed.collect()).is_err() {
                    break;
                }
            }
        });
        worker
    }
}

/// Rewrites what JavaScript and Rust read differently.
fn from_javascript(pattern: &str, word_boundary: &str) -> String {
    let (mut rust, mut rest, mut in_class) = (String::new(), pattern, false);
    while let Some(c) = rest.chars().next() {
        let next = rest.chars().nth(1);
        let (replacement, length): (&str, usize) = match (c, next) {
            ('\\', Some('b')) if !in_class => (word_boundary, 2),
            ('\\', Some(escaped)) => {
                let length = 1 + escaped.len_utf8();
                (escape(escaped, &rest[..length]), length)
            }
            ('[', _) if !in_class && rest.starts_with("[^]") => (r"[\s\S]", 3),
            ('[', Some(']')) if !in_class => (r"[^\s\S]", 2),
            ('[', _) if in_class => (r"\[", 1),
            ('&', _) if in_class => (r"\&", 1),
            ('~', _) if in_class => (r"\~", 1),
            ('-', _) if in_class && is_beside_a_class(&rust, &rest[1..]) => (r"\-", 1),
            ('{', _) if !in_class && !starts_with_count(&rest[1..]) => (r"\{", 1),
            _ => {
                in_class = c == '[' || (in_class && c != ']');
                (&rest[..c.len_utf8()], c.len_utf8())
            }
        };
        rust.push_str(replacement);
        rest = &rest[length..];
    }
    rust
}

/// JavaScript's classes are ASCII, and an escape that it does not know stands for its character.
fn escape(escaped: char, written: &str) -> &str {
    match escaped {
        'd' => "[0-9]",
        'D' => "[^0-9]",
        'w' => "[0-9A-Za-z_]",
        'W' => "[^0-9A-Za-z_]",
        '0' => r"\x00",
        's' | 'S' | 'B' | 'f' | 'n' | 'r' | 't' | 'v' | 'x' | 'u' | 'k' | '1'..='9' => written,
        _ if r"\.+*?()|[]{}^$-&~".contains(escaped) => written,
        _ => &written[1..],
    }
}

/// In `[\w-.]` the hyphen stands for itself.
fn is_beside_a_class(before: &str, after: &str) -> bool {
    before.ends_with(r"\s")
        || (before.ends_with(']') && !before.ends_with(r"\]"))
        || [r"\d", r"\w", r"\s"].iter().any(|class| after.starts_with(class))
}

/// Whether the text after a `{` goes on like `2}` or `2,5}`.
fn starts_with_count(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_digit())
        && text.trim_start_matches(|c: char| c.is_ascii_digit() || c == ',').starts_with('}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_mean_what_they_mean_in_javascript() {
        for (pattern, hit, miss) in [
            (r"(\w+) = \1\b", "x = x;", "x = xy"),
            (r"import {", "import { a }", "import a"),
            (r"a{2}", "aa", "a{2}"),
            (r"\<div\>", "<div>", "div"),
            (r"a[^]b", "a\nb", "ab"),
            (r"[[&&]x", "&x", "x"),
            (r"^[\w-.]+$", "a-b.c", "é"),
            (r"(?<!\.)\bthen\(", " then(", ".then("),
            (r"@dxos\/echo", "@dxos/echo", "@dxos"),
            (r"^use", "use a", "\nuse a"),
        ] {
            let grep = Grep::regex(pattern).unwrap_or_else(|_| panic!("{pattern} should compile"));
            assert!(grep.selects(hit) && !grep.selects(miss), "{pattern}");
        }
    }

    #[test]
    fn a_pattern_that_backtracks_without_end_selects_the_file() {
        assert!(Grep::regex(r"^(a|a?)+\1b$").unwrap().selects(&"a".repeat(60)));
    }

    #[test]
    fn a_pattern_out_of_time_selects_the_file_and_others_go_on() {
        let [mut slow, mut sound] = ["x", "y"].map(|pattern| Search::new(&Arc::new(Grep::regex(pattern).unwrap())));
        slow.spent = TIME_PER_PATTERN;
        let mut searcher = Searcher::new(TIME_PER_PATTERN, TIME_IN_ALL);
        assert_eq!(searcher.select(&"z".into(), &mut [&mut slow, &mut sound]), [true, false]);
        let mut exhausted = Searcher::new(TIME_PER_PATTERN, Duration::ZERO);
        assert_eq!(exhausted.select(&"z".into(), &mut [&mut sound]), [true]);
    }
}
