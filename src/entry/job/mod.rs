//! What a job does about a pull request, whichever runner started it.

mod occasion;
mod step;
mod visit;
pub mod waiting;
mod when;
mod workspace;

pub use self::occasion::Occasion;
pub use self::step::{Ending, FINDINGS_FILE, SARIF_FILE, Step};
pub use self::visit::Visit;
