//! `monomp doctor`.

pub mod elf;
pub mod loader;
pub mod scan;
pub mod text;

#[derive(clap::Args)]
pub struct Doctor {}

impl Doctor {
    pub fn execute(self) -> anyhow::Result<std::process::ExitCode> {
        anyhow::bail!("this command is not built yet")
    }
}
