//! Work in the user's checkout: fixes that they accept, and test runs that they allow.

mod attempts;
mod patch;
mod process;
mod session;
mod suites;
mod test_run;
#[cfg(test)]
mod tests;

pub use self::patch::Workspace;
pub use self::session::fix;
pub use self::test_run::run_tests;
