#[derive(clap::Args)]
pub struct Run {}

impl Run {
    pub fn execute(self) -> anyhow::Result<std::process::ExitCode> {
        anyhow::bail!("this command is not built yet")
    }
}
