//! `monomp completions` and `monomp man`, both drawn from the definition of the command line.

use clap::Command;
use clap_complete::Shell;
use std::io::{self, Write};
use std::process::ExitCode;

/// Print a shell's completion script for monomp
///
/// For bash, add `source <(monomp completions bash)` to ~/.bashrc.
#[derive(clap::Args)]
pub struct Completions {
    /// The shell that will read the script
    shell: Shell,
}

impl Completions {
    pub fn execute(self, mut program: Command) -> anyhow::Result<ExitCode> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut program, "monomp", &mut script);
        print(&script)
    }
}

/// Print the manual page, in roff
///
/// Read it with `monomp man | man -l -`.
#[derive(clap::Args)]
pub struct Man {}

impl Man {
    pub fn execute(self, program: Command) -> anyhow::Result<ExitCode> {
        print(page(program)?.as_bytes())
    }
}

/// One page for the whole program, with a subsection for each command.
fn page(program: Command) -> io::Result<String> {
    let mut program = program.disable_help_subcommand(true);
    program.build();
    let top = clap_mangen::Man::new(program.clone()).manual("User Commands");
    let mut page = roff(|out| top.render_title(out))?;
    page += &roff(|out| top.render_name_section(out))?;
    page += &roff(|out| top.render_synopsis_section(out))?;
    page += &roff(|out| top.render_description_section(out))?;
    page += &roff(|out| top.render_options_section(out))?;
    page += ".SH COMMANDS\n";
    for command in program.get_subcommands().filter(|command| !command.is_hide_set()) {
        let part = clap_mangen::Man::new(command.clone().mut_arg("help", |help| help.hide(true)));
        page += &format!(".SS \"monomp {}\"\n", command.get_name());
        page += &without_heading(&roff(|out| part.render_synopsis_section(out))?);
        page += ".PP\n";
        page += &without_heading(&roff(|out| part.render_description_section(out))?);
        page += &without_heading(&roff(|out| part.render_options_section(out))?);
    }
    Ok(page + include_str!("closing.roff"))
}

fn roff(render: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<String> {
    let mut text = Vec::new();
    render(&mut text)?;
    String::from_utf8(text).map_err(io::Error::other)
}

fn without_heading(section: &str) -> String {
    section.split_inclusive('\n').filter(|line| !line.starts_with(".SH")).collect()
}

fn print(text: &[u8]) -> anyhow::Result<ExitCode> {
    match io::stdout().write_all(text) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => anyhow::bail!("cannot write the output: {error}"),
        _ => Ok(ExitCode::SUCCESS),
    }
}
