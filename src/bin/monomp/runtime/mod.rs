#[derive(clap::Args)]
pub struct Libdir {}

impl Libdir {
    pub fn execute(self) -> anyhow::Result<std::process::ExitCode> {
        anyhow::bail!("this command is not built yet")
    }
}
