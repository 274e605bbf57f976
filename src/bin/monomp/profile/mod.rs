#[derive(clap::Args)]
pub struct Profile {}

impl Profile {
    pub fn execute(self) -> anyhow::Result<std::process::ExitCode> {
        anyhow::bail!("this command is not built yet")
    }
}
