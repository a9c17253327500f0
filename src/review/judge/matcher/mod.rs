//! Decides, with no model, whether two comments state the same defect.
//!
//! It settles only clear cases, because a wrong match silences a real finding and a missed one costs a model's look.

mod folds;
mod remark;
mod score;
#[cfg(test)]
mod tests;
mod weights;
mod wording;

pub use self::remark::{Index, Remark, is_same, likeness};
pub use self::score::score;
