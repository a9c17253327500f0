//! Everything beyond the process. The folders here do not know each other.

pub mod file;
pub mod forge;
pub mod git;
pub mod llm;
pub mod net;
mod redact;
pub mod ui;
