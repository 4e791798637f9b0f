//! `ptxe workarounds new`: an entry from a file that fails.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use ptxe_lab::catalogue::{self, Folder};
use ptxe_lab::directive::opening_comments;
use ptxe_lab::program::{Argument, Program};
use ptxe_lab::site::{Fault, Outcome, Site};
use ptxe_lab::verify::{Cell, Report, in_doubt, verify};
use ptxe_lab::witness::{names, wrong_everywhere};
use ptxe_runtime::Settings;
use ptxe_runtime::compiler::Prefer;
use ptxe_workarounds::{ENTRY_FILE, Entry, REPRODUCER_FILE, TRIGGER_FILE};

use super::Sites;
use crate::options::Options;
use crate::subject::{Subject, Translator, Translators, disassemble};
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
    let (site, program, fault) = first_failure(&subject, &sites, &settings)?;
    entry.compiler = site.compiler();
    entry.explanation = format!("{site} shows a {fault}.");
    let mut folder = Folder { entry, files: BTreeMap::new(), path: None };
    if subject.is_ptx {
        folder.files.insert(TRIGGER_FILE.into(), trigger(&subject, &settings));
        folder.files.extend(reproducer(&subject, &program)?.map(|it| (REPRODUCER_FILE.into(), it)));
    } else {
        folder.files.insert(REPRODUCER_FILE.into(), subject.text.clone());
    }
    let ptxe = Translators::new(&settings)?;
    let mut report = verify(&folder, &sites, &ptxe)?;
    if subject.is_ptx && !reproducer_agrees(&report) {
        folder.files.remove(REPRODUCER_FILE);
        report = verify(&folder, &sites, &ptxe)?;
    }
    report.record(&mut folder)?;
    let path = folder.save(&table)?;
    if options.json {
        return terminal::say_json(
            &serde_json::json!({ "folder": path.to_string_lossy(), "entry": folder.entry }),
        );
    }
    say!(
        "{site} shows a {fault}\nwrote {}; add an explanation and remedies to its {ENTRY_FILE}",
        path.display()
    )
}

/// Refuses a case that no device gets right, since that shows no bug.
fn first_failure<'a>(
    subject: &Subject,
    sites: &'a [Site],
    settings: &Settings,
) -> Result<(&'a Site, Program, Fault)> {
    let header = subject.header()?;
    let program_for = |site: &Site| {
        let translator = Translator::new(settings, site.clone())?.with_options(&header)?;
        anyhow::Ok(subject.program(&subject.text, &translator)?.0)
    };
    let mut outcomes = Vec::new();
    for site in sites {
        let program = program_for(site)?;
        outcomes.push(site.judge(&program, &header)?);
        let Some(Outcome::Failed(fault)) = outcomes.last() else { continue };
        let known: Vec<_> = sites.iter().zip(&outcomes).collect();
        let wrong = wrong_everywhere(&known, |site| match program_for(site) {
            Ok(program) => site.judge(&program, &header),
            Err(_) => Ok(Outcome::Skipped),
        })?;
        ensure!(wrong.is_empty(), "{}; {site} shows a {fault}", in_doubt(&subject.name, &wrong));
        return Ok((site, program, fault.clone()));
    }
    bail!("{} does not fail on {}", subject.name, names(sites))
}

/// The PTX, with the options that it needs to fail.
fn trigger(subject: &Subject, settings: &Settings) -> String {
    let switches = settings
        .workarounds
        .iter()
        .map(|(id, is_on)| format!(" --workaround {id}={}", if *is_on { "on" } else { "off" }));
    let prefer = settings.prefer.map(|prefer| match prefer {
        Prefer::Visa => " --prefer visa".to_owned(),
        Prefer::Spirv => " --prefer spirv".to_owned(),
    });
    let options: String = switches.chain(prefer).collect();
    let mut lines: Vec<_> = subject.text.lines().collect();
    // Of two options, the later counts.
    let line = format!("// options:{options}");
    if !options.is_empty() {
        lines.insert(opening_comments(&subject.text).count(), &line);
    }
    lines.join("\n") + "\n"
}

/// The SPIR-V was made for one site, and may not fail on the others as the trigger does.
fn reproducer_agrees(report: &Report) -> bool {
    let agrees = |cell: &Cell| cell.reproducer.symptom() == cell.trigger.off.symptom();
    !report.cells.is_empty() && report.cells.iter().all(agrees)
}

/// The SPIR-V that ptxe made, with a header that builds and launches it in the same way. There is
/// none if the launch needs more than a header can say.
fn reproducer(subject: &Subject, program: &Program) -> Result<Option<String>> {
    // The emulation of fp64 is added for each platform, and the rest is always there.
    let flags =
        program.flags.split(' ').filter(|flag| !flag.contains("fp64") && !flag.contains("4GB"));
    let flags: Vec<_> = flags.collect();
    let mut header = format!("; flags: {}", flags.join(" ")).trim_end().to_owned() + "\n";
    for (name, value) in &program.environment {
        header += &format!("; environment: {name}={value}\n");
    }
    if let Some(launch) = program.launches.first() {
        let comments =
            opening_comments(&subject.text).map(|line| line.trim_start_matches('/').trim());
        for line in comments.filter(|line| {
            ["blocks:", "threads:", "in:", "out:", "ulps:"].iter().any(|key| line.starts_with(key))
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
            _ => return Ok(None),
        }
    }
    Ok(Some(header + &disassemble(&program.spirv)?))
}
