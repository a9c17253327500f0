//! Turns prose into sets of terms that can be compared quickly.

use std::collections::{BTreeSet, HashSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::LazyLock;

use regex::Regex;

use super::weights::Weights;

/// English articles, pronouns, prepositions, conjunctions and auxiliaries.
const FUNCTION_WORDS: &str = "a all also an and any are as at be because been being both but by can could did do does \
    each else for from had has have here i if in instead into is it its may might must no not of on only or should so \
    such than that the then there these they this those to via was we were what when where which while who will with \
    without would you";
/// Cutting words to this length joins most of their derived forms, in any language that inflects by suffix.
const STEM_CHARS: usize = 6;
/// What joins words into one unit, as in `src/net.rs:10`, `Frame::new`, `self->size` and `read-only`.
const JOINERS: [char; 5] = ['.', '/', ':', '-', '>'];

#[derive(Debug, Clone)]
pub struct Wording {
    /// See [`sequence`].
    pub sequence: String,
    pub terms: Terms,
    /// The terms that are identifiers, or were written as code.
    pub names: Terms,
    /// The other terms.
    pub plain: Terms,
    pub weights: Weights,
}

struct Term {
    hash: u64,
    is_name: bool,
}

/// Sorted hashes.
#[derive(Debug, Clone)]
pub struct Terms(Vec<u64>);

impl Wording {
    /// Code stands between backticks.
    pub fn of(text: &str) -> Self {
        let units = units(text);
        let (mut names, mut plain) = (BTreeSet::new(), BTreeSet::new());
        for term in units.iter().flatten() {
            let terms = if term.is_name { &mut names } else { &mut plain };
            terms.insert(term.hash);
        }
        Self {
            sequence: sequence(text),
            terms: Terms(names.union(&plain).copied().collect()),
            plain: Terms(plain.difference(&names).copied().collect()),
            names: Terms(names.into_iter().collect()),
            weights: Weights::of(units.iter().map(|unit| unit.iter().map(|term| term.hash).collect())),
        }
    }

    /// Whether the texts are equal but for one word replaced by another, as `width` by `height`.
    pub fn swaps_one_word(&self, other: &Self) -> bool {
        let (ours, theirs) = (self.sequence.split(' '), other.sequence.split(' '));
        if ours.clone().count() != theirs.clone().count() {
            return false;
        }
        let swaps: HashSet<_> = ours.zip(theirs).filter(|(a, b)| stem(a) != stem(b)).collect();
        swaps.len() == 1
    }
}

impl Terms {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn hashes(&self) -> &[u64] {
        &self.0
    }

    pub fn shared(&self, other: &Self) -> usize {
        self.0.iter().filter(|term| other.0.binary_search(term).is_ok()).count()
    }

    pub fn cosine(&self, other: &Self) -> f64 {
        self.shared(other) as f64 / ((self.len() * other.len()).max(1) as f64).sqrt()
    }
}

/// The words in lower case, each between spaces, so that one text can be looked for in another whatever its markup.
pub fn sequence(text: &str) -> String {
    let mut sequence = String::from(" ");
    for word in words(text) {
        if word.starts_with(is_unspaced) {
            sequence.extend(word.chars().flat_map(|character| [character, ' ']));
        } else {
            sequence.push_str(&word.to_lowercase());
            sequence.push(' ');
        }
    }
    sequence
}

/// The terms in their order. Those of words that are joined, as in a path, make one unit.
fn units(text: &str) -> Vec<Vec<Term>> {
    let mut units = Vec::new();
    for (index, span) in text.split('`').enumerate() {
        let in_code = index % 2 == 1;
        for chain in span.split(|character| !is_part(character) && !JOINERS.contains(&character)) {
            let mut unit = Vec::new();
            for word in words(chain) {
                if word.starts_with(is_unspaced) {
                    units.push(std::mem::take(&mut unit));
                    units.extend(character_pairs(word).into_iter().map(|hash| vec![Term { hash, is_name: false }]));
                } else if is_compound(word) {
                    // Kept whole: `max_size` and `min_size` share a part, yet are different things.
                    unit.push(Term { hash: hash(&word.replace('_', "").to_lowercase()), is_name: true });
                } else if let Some(stem) = stem(&word.to_lowercase()) {
                    unit.push(Term { hash: hash(stem), is_name: in_code });
                }
            }
            units.push(unit);
        }
    }
    units.retain(|unit| !unit.is_empty());
    units
}

fn is_part(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// Runs of letters and digits, split where an unspaced script begins or ends.
fn words(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text;
    let runs = std::iter::from_fn(move || {
        rest = &rest[rest.find(is_part)?..];
        let unspaced = rest.starts_with(is_unspaced);
        let end = rest.find(|character| !is_part(character) || is_unspaced(character) != unspaced);
        let word;
        (word, rest) = rest.split_at(end.unwrap_or(rest.len()));
        Some(word.trim_matches('_'))
    });
    runs.filter(|word| !word.is_empty())
}

/// Thai, Lao, Tibetan, Myanmar, Khmer, kana and Han; and Hangul, which joins particles to its words.
fn is_unspaced(character: char) -> bool {
    matches!(character, '\u{E00}'..='\u{109F}' | '\u{1780}'..='\u{17FF}' | '\u{3005}'..='\u{9FFF}'
        | '\u{AC00}'..='\u{D7AF}' | '\u{F900}'..='\u{FAFF}' | '\u{FF66}'..='\u{FF9F}' | '\u{20000}'..='\u{3FFFF}')
}

/// Stands in for words where no spaces mark them. Hiragana is left out, as it mostly spells grammar.
fn character_pairs(run: &str) -> Vec<u64> {
    let characters: Vec<char> = run.chars().collect();
    let stretches = characters.split(|character| matches!(character, '\u{3041}'..='\u{309F}'));
    let pairs = stretches.flat_map(|stretch| stretch.windows(stretch.len().clamp(1, 2)));
    pairs.map(|pair| hash(&String::from_iter(pair))).collect()
}

fn is_compound(word: &str) -> bool {
    static JOINT: LazyLock<Regex> =
        LazyLock::new(|| Regex::new("_|[a-z][A-Z]|[A-Z]{2}[a-z]{2}|[A-Za-z][0-9]").expect("the pattern is valid"));
    JOINT.is_match(word)
}

/// None for a word that carries no meaning.
fn stem(word: &str) -> Option<&str> {
    static IGNORED: LazyLock<HashSet<&str>> = LazyLock::new(|| FUNCTION_WORDS.split_whitespace().collect());
    if IGNORED.contains(word) {
        return None;
    }
    if word.contains(|character: char| character == '_' || character.is_numeric()) {
        return Some(word);
    }
    let mut bare = ["ing", "ed", "es", "s", "ly", "e"].iter().filter_map(|suffix| word.strip_suffix(suffix));
    let bare = bare.find(|bare| bare.len() >= 3).unwrap_or(word);
    Some(bare.char_indices().nth(STEM_CHARS).map_or(bare, |(end, _)| &bare[..end]))
}

fn hash(term: &str) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(term)
}
