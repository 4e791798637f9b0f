//! `ptxe generate`

use anyhow::Result;
use clap_complete::Shell;

#[derive(clap::Args)]
pub struct Arguments {
    #[arg(value_enum)]
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Bash,
    Fish,
    Zsh,
    Man,
}

pub fn run(arguments: &Arguments, mut command: clap::Command) -> Result<()> {
    let mut text = Vec::new();
    let mut complete = |shell| clap_complete::generate(shell, &mut command, "ptxe", &mut text);
    match arguments.format {
        Format::Bash => complete(Shell::Bash),
        Format::Fish => complete(Shell::Fish),
        Format::Zsh => complete(Shell::Zsh),
        Format::Man => text = manual(command)?,
    }
    crate::terminal::write_stdout(&text)
}

/// One page, with a section for each subcommand.
fn manual(command: clap::Command) -> Result<Vec<u8>> {
    let mut command = command.disable_help_subcommand(true);
    command.build();
    let mut page = Vec::new();
    let top = clap_mangen::Man::new(command.clone());
    top.render_title(&mut page)?;
    top.render_name_section(&mut page)?;
    top.render_synopsis_section(&mut page)?;
    top.render_options_section(&mut page)?;
    for subcommand in command.get_subcommands() {
        // The common options stand once, at the top.
        let own =
            subcommand.clone().mut_args(|it| if it.is_global_set() { it.hide(true) } else { it });
        let (part, mut text) = (clap_mangen::Man::new(own), Vec::new());
        part.render_synopsis_section(&mut text)?;
        part.render_description_section(&mut text)?;
        part.render_options_section(&mut text)?;
        if subcommand.get_after_help().is_some() {
            part.render_extra_section(&mut text)?;
        }
        page.extend(format!(".SH \"PTXE {}\"\n", subcommand.get_name().to_uppercase()).bytes());
        page.extend(
            String::from_utf8(text)?.replace(".SH ", ".SS ").replace(".SS EXTRA", ".PP").bytes(),
        );
    }
    top.render_extra_section(&mut page)?;
    Ok(String::from_utf8(page)?
        .replace(".SH EXTRA", ".SH \"ENVIRONMENT AND EXIT STATUS\"")
        .into_bytes())
}
