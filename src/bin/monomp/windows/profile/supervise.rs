//! Runs the profiled command, and outlives it when the console interrupts it.

use crate::system;
use std::io;
use std::process::{Command, ExitStatus};

pub fn run(command: &mut Command) -> io::Result<ExitStatus> {
    system::outlive_interrupts();
    system::spawn_tied(command)?.wait()
}
