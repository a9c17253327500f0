//! The ids by which a task names its items, such as `F3` for a finding.

use super::answer;

#[derive(Debug, Clone)]
pub struct ItemIds {
    letter: char,
    /// In the order of the items.
    pub(super) numbers: Vec<usize>,
}

impl ItemIds {
    pub fn new(letter: char, numbers: impl IntoIterator<Item = usize>) -> Self {
        Self { letter, numbers: numbers.into_iter().collect() }
    }

    /// The id of the item at this position.
    pub fn at(&self, position: usize) -> String {
        format!("{}{}", self.letter, self.numbers[position])
    }

    /// The position of the item that an answer names. An id from another task names none.
    pub fn position(&self, id: Option<&str>) -> Option<usize> {
        let number = answer::index(id, self.letter)? + 1;
        self.numbers.iter().position(|&own| own == number)
    }

    /// The same items, numbered from 1.
    pub(super) fn by_position(&self) -> Self {
        Self::new(self.letter, 1..=self.numbers.len())
    }

    /// The same items under the numbers in `text`, if it has one for each.
    pub(super) fn renumbered(&self, text: &str) -> Option<Self> {
        let numbers: Vec<usize> = text.split_whitespace().map(|word| word.parse().ok()).collect::<Option<_>>()?;
        (numbers.len() == self.numbers.len()).then(|| Self::new(self.letter, numbers))
    }
}
