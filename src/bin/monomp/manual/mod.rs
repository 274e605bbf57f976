#[derive(clap::Args)]
pub struct Completions {}

impl Completions {
    pub fn execute(self) -> anyhow::Result<std::process::ExitCode> {
        anyhow::bail!("this command is not built yet")
    }
}
#[derive(clap::Args)]
pub struct Man {}

impl Man {
    pub fn execute(self) -> anyhow::Result<std::process::ExitCode> {
        anyhow::bail!("this command is not built yet")
    }
}
