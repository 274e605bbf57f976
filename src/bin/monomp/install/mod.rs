#[derive(clap::Args)]
pub struct Install {}

impl Install {
    pub fn execute(self) -> anyhow::Result<std::process::ExitCode> {
        anyhow::bail!("this command is not built yet")
    }
}
#[derive(clap::Args)]
pub struct Uninstall {}

impl Uninstall {
    pub fn execute(self) -> anyhow::Result<std::process::ExitCode> {
        anyhow::bail!("this command is not built yet")
    }
}
