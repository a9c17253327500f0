//! Gives each finding one id in all the tasks of a run.

use std::cell::RefCell;
use std::collections::HashMap;

use crate::task::ItemIds;

/// Findings are numbered in the order in which tasks first list them.
#[derive(Default)]
pub struct Numbering(RefCell<HashMap<usize, usize>>);

impl Numbering {
    /// The ids of the findings at these indexes.
    pub fn ids(&self, indexes: &[usize]) -> ItemIds {
        let mut numbers = self.0.borrow_mut();
        let number = |&index: &usize| {
            let next = numbers.len() + 1;
            *numbers.entry(index).or_insert(next)
        };
        ItemIds::new('F', indexes.iter().map(number))
    }
}
