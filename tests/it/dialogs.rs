//! The terminal's dialogs, through a real pseudo-terminal.
