//! The body of a PEM private key, which spans lines and may be shown without its header.

use std::ops::Range;

use super::shapes::{CATALOGUE, Secret};

/// The widths at which OpenSSL, OpenSSH and MIME wrap base64.
const WRAP_WIDTHS: [usize; 3] = [64, 70, 76];
/// After a header, a run of base64 this long is key material whatever else is on its line.
const MIN_RUN: usize = 40;
/// Fields such as `Proc-Type` may follow a header. After more lines than this with no base64, it was only a mention.
const MAX_IDLE_LINES: usize = 5;

/// Every piece of key material. One without a header could be a certificate's, so it is not for reporting.
pub(super) fn find(text: &str) -> Vec<Secret> {
    let mut reader = Reader::default();
    let mut start = 0;
    for line in text.split('\n') {
        // A key in a string literal has its line breaks escaped.
        if line.contains('\\') {
            let mut start = start;
            for piece in line.split("\\n") {
                reader.read(piece.strip_suffix("\\r").unwrap_or(piece), start);
                start += piece.len() + "\\n".len();
            }
        } else {
            reader.read(line, start);
        }
        start += line.len() + 1;
    }
    reader.secrets
}

#[derive(Default)]
struct Reader {
    block: Block,
    /// Lines since the last header or line of base64.
    idle: usize,
    /// Whether the last line with a letter in it was key material, so that this one may be the short last line.
    after_body: bool,
    secrets: Vec<Secret>,
}

#[derive(Default, Clone, Copy)]
enum Block {
    #[default]
    Unknown,
    /// A certificate or a public key.
    Public,
    Private {
        header: usize,
    },
}

impl Reader {
    /// Takes a line that begins at the offset `start`. A flattened key has header, body and footer on one.
    fn read(&mut self, line: &str, mut start: usize) {
        self.idle += 1;
        if self.idle > MAX_IDLE_LINES {
            self.block = Block::Unknown;
        }
        if !line.contains("-----") {
            return self.read_body(line, start);
        }
        for part in line.split("-----") {
            if let Some(label) = part.strip_prefix("BEGIN ") {
                self.block =
                    if label.contains("PRIVATE KEY") { Block::Private { header: start } } else { Block::Public };
                (self.idle, self.after_body) = (0, false);
            } else if part.starts_with("END ") {
                (self.block, self.after_body) = (Block::Unknown, false);
            } else {
                self.read_body(part, start);
            }
            start += part.len() + "-----".len();
        }
    }

    fn read_body(&mut self, line: &str, start: usize) {
        if line.len() < MIN_RUN && !self.after_body {
            return;
        }
        let mut runs = runs(line).peekable();
        let mut alone = true;
        while let Some(range) = runs.next() {
            let run = &line.as_bytes()[range.clone()];
            let last = runs.peek().is_none();
            alone &= last;
            let is_full = match self.block {
                Block::Unknown if !alone => return self.after_body = false,
                Block::Unknown => WRAP_WIDTHS.contains(&run.len()),
                Block::Public | Block::Private { .. } => run.len() >= MIN_RUN,
            } && is_mixed(run);
            let is_tail =
                self.after_body && last && (run.len().is_multiple_of(4) || run.ends_with(b"=") || is_mixed(run));
            self.after_body = is_full;
            if is_full || is_tail {
                self.idle = 0;
                self.keep(start + range.start..start + range.end);
            }
        }
    }

    fn keep(&mut self, range: Range<usize>) {
        match self.block {
            Block::Public => {}
            Block::Unknown => self.secrets.push(Secret { origin: range.start, range, kind: None }),
            Block::Private { header } => {
                self.secrets.push(Secret { origin: header, range, kind: Some(&CATALOGUE.private_key) });
            }
        }
    }
}

/// The runs of base64 that hold a letter. Line numbers, quotes and comment marks around a key hold none.
fn runs(line: &str) -> impl Iterator<Item = Range<usize>> {
    let mut next = 0;
    line.as_bytes().split(|byte| !byte.is_ascii_alphanumeric() && !b"+/=".contains(byte)).filter_map(move |run| {
        let start = next;
        next += run.len() + 1;
        let has_diff_marker = run.starts_with(b"+") && WRAP_WIDTHS.contains(&(run.len() - 1));
        run.iter().any(u8::is_ascii_alphabetic).then(|| start + usize::from(has_diff_marker)..start + run.len())
    })
}

/// Base64 of key material has plenty of capitals. Hex digests, paths and identifiers lack them, or the small letters.
fn is_mixed(run: &[u8]) -> bool {
    let capitals = run.iter().filter(|byte| byte.is_ascii_uppercase()).count();
    let is_alphabet = run.starts_with(b"ABCDEFGH");
    capitals * 6 >= run.len() && run.iter().any(u8::is_ascii_lowercase) && !is_alphabet
}
