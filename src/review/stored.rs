//! What the stored formats are made with. Each has structs of its own, so that changing one of our types cannot
//! change a format unnoticed: the conversion stops compiling until it says what to do with the new field.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::domain::candidate::{Suggestion, Verdict};
use crate::domain::diff::Side;
use crate::domain::finding::{Finding, Outcome};
use crate::domain::severity::Severity;

/// The stored form of one of our types.
pub trait Form {
    type Ours;
    fn of(ours: &Self::Ours) -> Self;
    fn open(self) -> Self::Ours;
}

/// Declares a stored struct, converted field by field. Fields after `=>` are not stored, and open with the given value.
macro_rules! form {
    ($form:ident for $ours:ident { $($(#[$serde:meta])* $field:ident: $type:ty),* $(,)? }
     $(=> { $($unstored:ident: $value:expr),* })?) => {
        #[derive(serde::Serialize, serde::Deserialize)]
        pub struct $form { $($(#[$serde])* $field: $type),* }

        impl Form for $form {
            type Ours = $ours;
            fn of(ours: &$ours) -> Self {
                Self { $($field: Form::of(&ours.$field)),* }
            }
            fn open(self) -> $ours {
                $ours { $($field: self.$field.open(),)* $($($unstored: $value),*)? }
            }
        }
    };
}

/// Declares types that are stored as they are: plain values, words, and the records that `findings.json` fixes.
macro_rules! as_it_is {
    ($($type:ty),*) => {$(
        impl Form for $type {
            type Ours = Self;
            fn of(ours: &Self) -> Self {
                ours.clone()
            }
            fn open(self) -> Self {
                self
            }
        }
    )*};
}
pub(crate) use {as_it_is, form};

as_it_is!(bool, u32, u64, usize, f64, String, BTreeSet<String>, Side, Severity, Verdict, Outcome, Suggestion);

form! {
    StoredFinding for Finding {
        id: String, agent: String, file: String, line: Option<u32>, side: Side, severity: Severity,
        issue: String, comment: String, fix: String, quote: String, labels: Vec<String>,
        suggestion: Option<Suggestion>, verdict: Verdict, evidence: String,
        #[serde(default, skip_serializing_if = "Option::is_none")] precedent: Option<String>,
        outcome: Outcome, reason: Option<String>, open: bool, fingerprint: String, url: Option<String>,
        #[serde(default, skip_serializing_if = "BTreeSet::is_empty")] linters: BTreeSet<String>,
    } => { skipped: false }
}

impl<F: Form> Form for Vec<F> {
    type Ours = Vec<F::Ours>;
    fn of(ours: &Self::Ours) -> Self {
        ours.iter().map(F::of).collect()
    }
    fn open(self) -> Self::Ours {
        self.into_iter().map(F::open).collect()
    }
}

impl<F: Form> Form for Option<F> {
    type Ours = Option<F::Ours>;
    fn of(ours: &Self::Ours) -> Self {
        ours.as_ref().map(F::of)
    }
    fn open(self) -> Self::Ours {
        self.map(F::open)
    }
}

/// A box in a form stands for a shared value of ours.
impl<F: Form> Form for Box<F> {
    type Ours = Arc<F::Ours>;
    fn of(ours: &Self::Ours) -> Self {
        Self::new(F::of(ours))
    }
    fn open(self) -> Self::Ours {
        F::open(*self).into()
    }
}
