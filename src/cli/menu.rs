//! What a bare `reviewer` does in a terminal.

use anyhow::Result;

use super::output::Format;
use crate::exit::{Exit, misuse};
use crate::launch::Launcher;

pub async fn open(_launcher: &Launcher, _format: Format) -> Result<Exit> {
    misuse!("no command was given; see `reviewer --help`")
}
