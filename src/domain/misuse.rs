//! The error that asks the user to correct something.

/// Bad usage or configuration. The message names the cause and the remedy.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Misuse(pub String);

/// Returns a [`Misuse`] error with a formatted message.
macro_rules! misuse {
    ($($message:tt)*) => {
        return Err($crate::domain::misuse::Misuse(format!($($message)*)).into())
    };
}
pub(crate) use misuse;
