#[derive(clap::Args)]
pub struct Adopt {}

impl Adopt {
    pub fn execute(self) -> anyhow::Result<std::process::ExitCode> {
        anyhow::bail!("this command is not built yet")
    }
}
#[derive(clap::Args)]
pub struct Restore {}

impl Restore {
    pub fn execute(self) -> anyhow::Result<std::process::ExitCode> {
        anyhow::bail!("this command is not built yet")
    }
}
