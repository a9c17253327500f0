//! How much each term of a text counts when two texts are compared.

use std::collections::BTreeMap;

/// A remark opens with the defect and goes on to consequences and advice, so units after this many count ever less.
const OPENING_UNITS: f64 = 15.0;
/// Added to the weight of each text, because two short texts share a large part of their terms by chance.
const DOUBT: f64 = 2.0;

/// No term weighs more than 1.
#[derive(Debug, Clone)]
pub struct Weights {
    by_term: BTreeMap<u64, f64>,
    /// The weight of the whole text.
    size: f64,
}

impl Weights {
    /// The terms of a unit divide its weight, so that one long path cannot outweigh what is said about it.
    pub fn of(units: impl Iterator<Item = Vec<u64>>) -> Self {
        let mut by_term = BTreeMap::<u64, f64>::new();
        for (unit, position) in units.zip(1u32..) {
            let weight = (OPENING_UNITS / f64::from(position)).min(1.0) / unit.len() as f64;
            for term in unit {
                let heaviest = by_term.entry(term).or_default();
                *heaviest = heaviest.max(weight);
            }
        }
        Self { size: by_term.values().sum::<f64>() + DOUBT, by_term }
    }

    pub fn size(&self) -> f64 {
        self.size
    }

    /// From 0 to 1: the weight that both texts hold, over the geometric mean of their sizes.
    pub fn overlap(&self, other: &Self) -> f64 {
        let shared = self.by_term.iter().filter_map(|(term, ours)| Some(ours.min(*other.by_term.get(term)?)));
        shared.fold(0.0, |sum, weight| sum + weight) / (self.size * other.size).sqrt()
    }
}
