//! What the commands print.

mod escape;
mod format;

pub use escape::{command_line, error_chain, escape_json, json, quoted, shown, unicode};
pub use format::{abridged, columns, duration, percent, plural};

use anyhow::{Context, Result};
use std::io::{self, ErrorKind, Write};

/// Prints a report. A reader that has seen enough, such as `head`, is no error.
pub fn print(mut stream: impl Write, text: &str) -> Result<()> {
    match stream.write_all(text.as_bytes()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error).context("cannot print the report"),
        _ => Ok(()),
    }
}

/// Prints a message on standard error. Unlike `eprintln!`, it does not panic if that is closed or full.
pub fn warn(message: &str) {
    let _ = io::stderr().write_all(format!("monomp: {message}\n").as_bytes());
}
