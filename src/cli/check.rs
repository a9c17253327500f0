//! `check`: were earlier comments addressed?

use anyhow::Result;

use super::output::Format;
use crate::exit::Exit;
use crate::launch::Launcher;

#[derive(clap::Subcommand)]
pub enum Command {}

pub async fn run(_launcher: &Launcher, _format: Format, command: &Command) -> Result<Exit> {
    match *command {}
}
