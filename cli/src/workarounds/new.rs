//! `ptxe workarounds new`: an entry from a file that fails.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use ptxe_lab::catalogue::{self, Folder};
use ptxe_lab::program::{Argument, Program, opening_comments};
use ptxe_lab::site::Outcome;
use ptxe_lab::verify::verify;
use ptxe_workarounds::{ENTRY_FILE, Entry, REPRODUCER_FILE, TRIGGER_FILE};

use super::Sites;
use crate::options::Options;
use crate::subject::{Subject, Translator, disassemble};
use crate::terminal;

#[derive(clap::Args)]
#[command(after_help = "The entry goes into the folder of --table, or else into the current one.")]
pub struct Arguments {
    /// A name for the bug, such as logical-not-crash
    id: String,
    /// PTX, or SPIR-V as text or binary, on which an installed compiler fails
    file: PathBuf,
    #[command(flatten)]
    sites: Sites,
}

pub fn run(arguments: &Arguments, options: &Options) -> Result<()> {
    let Arguments { id, file, .. } = arguments;
    let mut settings = options.settings()?;
    let table = settings.table.clone().unwrap_or_default();
    settings.table.take_if(|table| !table.exists());
    let mut entry = Entry::new(id.clone(), ptxe_workarounds::Compiler::Igc, String::new());
    entry.validate().map_err(|(value, cause)| usage!("`{value}` {cause}"))?;
    let is_known =
        catalogue::load(settings.table.as_deref())?.iter().any(|folder| folder.entry.id == *id);
    ensure!(!is_known, "the catalogue already has an entry `{id}`");
    ensure!(!table.join(id).exists(), "{} already exists", table.join(id).display());

    let (subject, sites) = (Subject::read(file)?, arguments.sites.find(options)?);
    for site in &sites {
        let translator = Translator::new(&settings, site.clone())?;
        let (program, header) = subject.program(&subject.text, &translator)?;
        let program = if subject.is_ptx { program } else { site.unguarded(&program, &header) };
        let Outcome::Failed(fault) = site.judge(&program, &header)? else { continue };

        let mut files = BTreeMap::new();
        if subject.is_ptx {
            files.insert(REPRODUCER_FILE.into(), reproducer(&subject, &program)?);
        }
        files.insert(
            if subject.is_ptx { TRIGGER_FILE } else { REPRODUCER_FILE }.into(),
            subject.text,
        );
        entry.compiler = site.compiler();
        entry.explanation = format!("{site} shows a {fault}.");
        let mut folder = Folder { entry, files, path: None };
        let report = verify(&folder, &sites)?;
        report.record(&mut folder)?;
        ensure!(
            !folder.entry.broken.is_empty(),
            "{site} shows a {fault}, but not on the SPIR-V alone"
        );
        let path = folder.save(&table)?;
        if options.json {
            return terminal::say_json(
                &serde_json::json!({ "folder": path, "entry": folder.entry }),
            );
        }
        return say!(
            "{site} shows a {fault}\nwrote {}; add an explanation and remedies to its {ENTRY_FILE}",
            path.display()
        );
    }
    let tried: Vec<_> = sites.iter().map(ToString::to_string).collect();
    bail!("{} does not fail on {}", subject.name, tried.join(", "))
}

/// The SPIR-V that ptxe made, with a header that builds and launches it in the same way.
fn reproducer(subject: &Subject, program: &Program) -> Result<String> {
    // The emulation of fp64 is added for each platform, and the rest is always there.
    let flags =
        program.flags.split(' ').filter(|flag| !flag.contains("fp64") && !flag.contains("4GB"));
    let flags: Vec<_> = flags.collect();
    let mut header = format!("; flags: {}", flags.join(" ")).trim_end().to_owned() + "\n";
    if let Some(launch) = program.launches.first() {
        let comments =
            opening_comments(&subject.text).map(|line| line.trim_start_matches('/').trim());
        for line in comments.filter(|line| {
            ["blocks:", "threads:", "in:", "out:"].iter().any(|key| line.starts_with(key))
        }) {
            header += &format!("; {line}\n");
        }
        header += &format!(
            "; kernel: {}\n; resident: {}\n",
            launch.kernel,
            if launch.resident { "yes" } else { "no" }
        );
        match &launch.arguments[..] {
            [Argument::Input(_), Argument::Output(_)] => {}
            [Argument::Input(_), Argument::Output(_), Argument::SharedMemory(size)] => {
                header += &format!("; shared: {size}\n")
            }
            _ => bail!(
                "{} needs hidden arguments that a reproducer cannot have; reduce it first",
                subject.name
            ),
        }
    }
    Ok(header + &disassemble(&program.spirv)?)
}
