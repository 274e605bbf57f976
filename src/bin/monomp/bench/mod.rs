#[derive(clap::Args)]
pub struct Bench {}

impl Bench {
    pub fn execute(self) -> anyhow::Result<std::process::ExitCode> {
        anyhow::bail!("this command is not built yet")
    }
}
