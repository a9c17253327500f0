//! The pull request that most tests review, and what a model might say about it.
//!
//! Its defects are all of logic, so that no built-in check has anything to add.

use std::hash::{DefaultHasher, Hash, Hasher};

use serde_json::{Value, json};

use super::git::{Edit, file};

pub const AGENTS: [&str; 7] = ["architecture", "async", "design", "errors", "security", "tests", "toolkit"];
pub const CONFIG: &str = ".github/reviewer.toml";
pub const STOCK: &str = "src/stock.rs";
pub const MANIFEST: &str = "[package]\nname = \"depot\"\nversion = \"0.3.0\"\nedition = \"2024\"\n";

/// Three lines that push everything below them down.
pub const HEADER: &str = "// Copyright The Depot Authors.\n// Licensed under the MIT licence.\n\n";

pub const BEFORE: &str = "\
//! Stock levels of one warehouse.

pub struct Shelf {
    pub owner: String,
    pub level: u32,
}

/// Takes items off the shelf and returns how many remain.
pub fn take(shelf: &mut Shelf, wanted: u32) -> u32 {
    let wanted = wanted.min(shelf.level);
    shelf.level -= wanted;
    shelf.level
}

/// Whether nothing is left.
pub fn is_bare(shelf: &Shelf) -> bool {
    shelf.level == 0
}
";

pub const AFTER: &str = "\
//! Stock levels of one warehouse.

pub struct Shelf {
    pub owner: String,
    pub level: u32,
}

/// Takes items off the shelf and returns how many remain.
pub fn take(shelf: &mut Shelf, wanted: u32) -> u32 {
    shelf.level -= wanted;
    shelf.level
}

/// Whether nothing is left.
pub fn is_bare(shelf: &Shelf) -> bool {
    shelf.level == 0
}

/// How many crates an order fills.
pub fn crates_for(items: u32) -> u32 {
    items / 12
}

/// Whether a clerk may change the shelf.
pub fn may_edit(shelf: &Shelf, clerk: &str) -> bool {
    clerk.is_empty() || clerk == shelf.owner
}

/// Asks the supplier for more.
pub async fn reorder(supplier: &crate::Supplier) -> u32 {
    supplier.confirm_by_fax()
}

/// Books a move between two aisles.
pub fn relocate(source: u32, target: u32, amount: u32) -> [u32; 3] {
    [source, target, amount]
}

/// The price after the bulk rebate.
pub fn rebated(cents: u64, items: u32) -> u64 {
    if items > 99 { cents * 9 / 10 } else { cents }
}
";

/// A finding as an agent reports it.
#[derive(Debug, Clone)]
pub struct Defect {
    /// A word in `issue` and `comment` that appears nowhere else, by which outputs are searched.
    pub mark: String,
    pub agent: String,
    pub id: String,
    pub file: String,
    pub line: Option<u32>,
    pub side: &'static str,
    pub severity: &'static str,
    pub quote: String,
    pub issue: String,
    pub comment: String,
    /// Further fields of the answer, such as `suggestion`.
    pub extra: Vec<(&'static str, Value)>,
}

pub fn base() -> Vec<Edit> {
    vec![file("Cargo.toml", MANIFEST), file("README.md", "# Depot\n"), file(STOCK, BEFORE)]
}

pub fn change() -> Vec<Edit> {
    vec![file(STOCK, AFTER)]
}

pub fn rounding() -> Defect {
    let issue = "Integer division rounds down, so stragglers beyond a full dozen get no crate.";
    let comment = "Thirteen items need two crates, but this division rounds down and the stragglers never ship.";
    Defect::new("stragglers", "errors", "RUST-ERR-001", issue, comment).on(AFTER, "items / 12")
}

pub fn bypass() -> Defect {
    let issue = "A nameless clerk passes the ownership test for every shelf.";
    let comment = "Anyone who sends an empty login counts as the owner, so a nameless caller can edit any shelf.";
    Defect::new("nameless", "security", "RUST-SEC-001", issue, comment)
        .on(AFTER, "clerk.is_empty() || clerk == shelf.owner")
}

pub fn blocking() -> Defect {
    let issue = "A synchronous fax call hogs the executor thread.";
    let comment = "Faxing takes seconds and hogs the executor meanwhile. Move it to a blocking pool.";
    Defect::new("hogs", "async", "RUST-ASYNC-001", issue, comment).on(AFTER, "supplier.confirm_by_fax()")
}

pub fn swappable() -> Defect {
    let issue = "Three bare numbers are easily transposed by callers.";
    let comment = "Two aisles and a quantity share one type, so transposed arguments still compile.";
    Defect::new("transposed", "design", "RUST-API-001", issue, comment).on(AFTER, "pub fn relocate(source: u32,")
}

pub fn untested() -> Defect {
    let issue = "The rebate threshold is unexercised by any test.";
    let comment = "Money changes hands at one hundred units, yet that boundary stays unexercised.";
    Defect::new("unexercised", "tests", "RUST-TEST-001", issue, comment).on(AFTER, "if items > 99")
}

/// About the removed line.
pub fn underflow() -> Defect {
    let issue = "With the clamp gone, an oversized request wraps the level around.";
    let comment = "This clamp kept an oversized request from wrapping the unsigned level. Restore it.";
    let defect = Defect::new("oversized", "errors", "RUST-PANIC-001", issue, comment);
    Defect { side: "LEFT", ..defect.on(BEFORE, "let wanted = wanted.min(shelf.level);") }
}

/// About the whole file.
pub fn layering() -> Defect {
    let issue = "Pricing, purchasing and access control are jumbled into the storage module.";
    let comment = "Storage now depends on pricing and purchasing; once jumbled, none can change alone.";
    Defect::new("jumbled", "architecture", "RUST-ARCH-001", issue, comment)
}

/// A new Rust file with one defect in each of `count` functions. No two defects share their words.
pub fn module(path: &str, count: usize) -> (String, Vec<Defect>) {
    let (mut text, mut defects) = (String::new(), Vec::new());
    for index in 0..count {
        let word = |number: usize| word((path, index, number));
        let sentence = |from: usize| (from..from + 6).map(word).collect::<Vec<_>>().join(" ");
        let (name, input, mark) = (word(0), word(1), word(2));
        let quote = format!("{input}.rotate_left({})", index % 31 + 1);
        text += &format!("/// Mixes {}.\npub fn {name}({input}: u32) -> u32 {{\n    {quote}\n}}\n\n", word(3));
        let (issue, comment) =
            (format!("{mark} {}.", sentence(10)), format!("{mark} {} {}.", sentence(10), sentence(20)));
        let defect = Defect::new(&mark, "errors", "RUST-ERR-001", &issue, &comment).in_file(path);
        defects.push(Defect { line: Some(index as u32 * 5 + 3), quote, ..defect });
    }
    (text, defects)
}

/// A new file with one defect.
pub fn faulty_file(path: &str) -> (Edit, Defect) {
    let (text, mut defects) = module(path, 1);
    (file(path, text), defects.remove(0))
}

/// A pronounceable word that depends only on the seed.
pub fn word(seed: impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    seed.hash(&mut hasher);
    let bytes = hasher.finish().to_le_bytes().map(usize::from);
    bytes[..5].iter().flat_map(|byte| [b"bdfgklmnprstvz"[byte % 14], b"aeiou"[byte / 14 % 5]]).map(char::from).collect()
}

pub fn line_of(text: &str, quote: &str) -> u32 {
    text.lines().position(|line| line.contains(quote)).unwrap_or_else(|| panic!("no line holds {quote}")) as u32 + 1
}

impl Defect {
    /// A High finding about the whole sample file.
    pub fn new(mark: &str, agent: &str, id: &str, issue: &str, comment: &str) -> Self {
        Self {
            mark: mark.into(),
            agent: agent.into(),
            id: id.into(),
            file: STOCK.into(),
            line: None,
            side: "RIGHT",
            severity: "high",
            quote: String::new(),
            issue: issue.into(),
            comment: comment.into(),
            extra: Vec::new(),
        }
    }

    /// On the line of `text` that holds `quote`.
    pub fn on(self, text: &str, quote: &str) -> Self {
        Self { line: Some(line_of(text, quote)), quote: quote.into(), ..self }
    }

    pub fn in_file(self, path: &str) -> Self {
        Self { file: path.into(), ..self }
    }

    pub fn severity(self, severity: &'static str) -> Self {
        Self { severity, ..self }
    }

    pub fn by(self, agent: &str, id: &str) -> Self {
        Self { agent: agent.into(), id: id.into(), ..self }
    }

    pub fn shifted(self, lines: i32) -> Self {
        Self { line: self.line.map(|line| line.saturating_add_signed(lines)), ..self }
    }

    /// With no quote, nothing can rescue a wrong line number.
    pub fn unquoted(self) -> Self {
        Self { quote: String::new(), ..self }
    }

    /// Appends to both `issue` and `comment`.
    pub fn saying(self, more: &str) -> Self {
        Self { issue: format!("{} {more}", self.issue), comment: format!("{} {more}", self.comment), ..self }
    }

    pub fn with(mut self, field: &'static str, value: impl Into<Value>) -> Self {
        self.extra.push((field, value.into()));
        self
    }

    pub fn json(&self) -> Value {
        let Self { id, file, line, side, severity, quote, issue, comment, .. } = self;
        let mut finding = json!({
            "id": id, "file": file, "line": line, "side": side, "severity": severity,
            "quote": quote, "issue": issue, "comment": comment,
        });
        for (field, value) in &self.extra {
            finding[field] = value.clone();
        }
        finding
    }
}
