//! `ptxe workarounds`

mod discover;
mod new;

use anyhow::{Result, ensure};
use ptxe_lab::catalogue::{self, Folder};
use ptxe_lab::page;
use ptxe_lab::site::{Outcome, PLATFORMS, Site};
use ptxe_lab::verify::{Report, verify};
use ptxe_workarounds::{Compiler, REPRODUCER_FILE, Symptom};

use crate::options::Options;
use crate::progress;
use crate::terminal::{self, BAD, GOOD, WARNING};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List the known compiler bugs
    List {
        /// Print every entry in full, as Markdown
        #[arg(long)]
        markdown: bool,
    },
    /// Show one entry, with its reproducer
    Show { id: String },
    /// Try reproducers and remedies on the installed compilers, and check each entry's claims
    Verify(Verify),
    /// Start an entry from a file on which a compiler fails
    New(new::Arguments),
    /// Look for new bugs: compare random kernels across devices, compilers and routes
    Discover(discover::Arguments),
}

#[derive(clap::Args)]
struct Verify {
    /// The entries to verify [default: all]
    ids: Vec<String>,
    #[command(flatten)]
    sites: Sites,
    /// Record the news in the entries, which are then kept in the folder of --table
    #[arg(long)]
    update: bool,
}

#[derive(clap::Args)]
pub struct Sites {
    /// Try only this target; may be repeated [default: all]
    #[arg(long = "target", value_name = "T", value_parser = target_names())]
    targets: Vec<String>,
}

fn target_names() -> Vec<&'static str> {
    [&PLATFORMS[..], &["cpu"]].concat()
}

impl Sites {
    pub fn find(&self, options: &Options) -> Result<Vec<Site>> {
        let mut names = target_names();
        names.retain(|name| self.targets.is_empty() || self.targets.iter().any(|it| it == name));
        Site::installed(&names, options.settings()?.igc.as_deref())
    }
}

pub fn run(arguments: &Arguments, options: &Options) -> Result<()> {
    let folders = || catalogue::load(options.settings()?.table.as_deref());
    match &arguments.action {
        Action::List { markdown: true } => {
            terminal::write_stdout(page::markdown(&folders()?).as_bytes())
        }
        Action::List { markdown: false } => list(&folders()?, options.json),
        Action::Show { id } => {
            show(&catalogue::select(folders()?, std::slice::from_ref(id))?[0], options.json)
        }
        Action::Verify(arguments) => {
            verify_all(catalogue::select(folders()?, &arguments.ids)?, arguments, options)
        }
        Action::New(arguments) => new::run(arguments, options),
        Action::Discover(arguments) => discover::run(arguments, options),
    }
}

fn id_width(folders: &[Folder]) -> usize {
    folders.iter().map(|folder| folder.entry.id.len()).max().unwrap_or(0)
}

fn list(folders: &[Folder], json: bool) -> Result<()> {
    if json {
        return terminal::say_json(&folders.iter().map(|it| &it.entry).collect::<Vec<_>>());
    }
    let width = id_width(folders);
    say!("{:width$}  {:11}  {:20}  {:19}  fixed in", "id", "compiler", "symptom", "broken in")?;
    for Folder { entry, .. } in folders {
        let ([id, symptoms, broken, fixed], compiler) =
            (page::summary(entry), entry.compiler.to_string());
        say!(
            "{}",
            format!("{id:width$}  {compiler:11}  {symptoms:20}  {broken:19}  {fixed}").trim_end()
        )?;
    }
    Ok(())
}

fn show(folder: &Folder, json: bool) -> Result<()> {
    if json {
        return terminal::say_json(
            &serde_json::json!({ "entry": folder.entry, "files": folder.files }),
        );
    }
    say!("{} ({})\n\n{}\n", folder.entry.id, folder.entry.compiler, folder.entry.explanation)?;
    for (label, text) in page::facts(folder) {
        say!("{:12}{text}", format!("{label}:"))?;
    }
    say!("{:12}{}", "Files:", folder.files.keys().cloned().collect::<Vec<_>>().join(", "))?;
    folder.files.get(REPRODUCER_FILE).map_or(Ok(()), |text| say!("\n{}", text.trim_end()))
}

fn verify_all(mut folders: Vec<Folder>, arguments: &Verify, options: &Options) -> Result<()> {
    let table = options.settings()?.table.filter(|_| arguments.update);
    if arguments.update && table.is_none() {
        return Err(usage!("--update needs --table DIR, the folder in which to keep the entries"));
    }
    let sites = arguments.sites.find(options)?;
    let reports = progress::map("entries", &folders, |folder| verify(folder, &sites));
    let reports = reports.into_iter().collect::<Result<Vec<_>>>()?;
    if options.json {
        terminal::say_json(&reports)?;
    } else {
        print_matrix(&folders, &reports, &sites)?;
    }
    for (folder, report) in folders.iter_mut().zip(&reports) {
        let Some(table) = table.as_ref().filter(|_| report.false_claims.is_empty()) else {
            continue;
        };
        let before = folder.entry.clone();
        report.record(folder)?;
        if folder.entry != before {
            terminal::complain(&format!("updated {}", folder.save(table)?.display()));
        }
    }
    let wrong: Vec<_> =
        reports.iter().filter(|it| !it.false_claims.is_empty()).map(|it| it.id.as_str()).collect();
    ensure!(wrong.is_empty(), "these entries make false claims: {}", wrong.join(", "));
    Ok(())
}

fn print_matrix(folders: &[Folder], reports: &[Report], sites: &[Site]) -> Result<()> {
    const COLUMN: usize = 9;
    let width = id_width(folders).max(Compiler::CpuRuntime.to_string().len());
    for compiler in [Compiler::Igc, Compiler::CpuRuntime] {
        let sites: Vec<_> = sites.iter().filter(|site| site.compiler() == compiler).collect();
        let is_shown = |report: &&Report| {
            report.cells.first().is_some_and(|it| it.site.compiler() == compiler)
        };
        if !reports.iter().any(|report| is_shown(&report)) {
            continue;
        }
        let versions = sites.chunk_by(|a, b| a.version == b.version);
        let versions: String = versions
            .map(|it| format!(" {:1$}", it[0].version, it.len() * (COLUMN + 1) - 1))
            .collect();
        let platforms: String =
            sites.iter().map(|site| format!(" {:COLUMN$}", site.platform)).collect();
        say!(
            "{:width$} {}\n{:width$} {}",
            compiler.to_string(),
            versions.trim_end(),
            "",
            platforms.trim_end()
        )?;
        for report in reports.iter().filter(is_shown) {
            let cells: String =
                report.cells.iter().map(|cell| format!(" {:COLUMN$}", cell_text(cell))).collect();
            say!("{:width$} {}", report.id, cells.trim_end())?;
        }
        say!("")?;
    }
    say!(
        "ok: passes   built: compiles, with no simulator to run it   +: every remedy passes   !: one fails\n"
    )?;
    for report in reports {
        report
            .news
            .iter()
            .try_for_each(|news| say!("{WARNING}news{WARNING:#}: {}: {news}", report.id))?;
        report
            .false_claims
            .iter()
            .try_for_each(|claim| say!("{BAD}false{BAD:#}: {}: {claim}", report.id))?;
    }
    let untried =
        reports.iter().filter(|it| it.cells.is_empty() && it.false_claims.is_empty()).count();
    let held =
        reports.iter().filter(|it| !it.cells.is_empty() && it.false_claims.is_empty()).count();
    let note = if untried > 0 {
        format!("; {untried} are for a compiler that was not tried")
    } else {
        String::new()
    };
    say!("{GOOD}{held}{GOOD:#} of {} entries hold{note}", reports.len())
}

fn cell_text(cell: &ptxe_lab::verify::Cell) -> String {
    let word = match &cell.reproducer {
        Outcome::Right => "ok",
        Outcome::NotRun => "built",
        Outcome::Skipped => return "-".into(),
        Outcome::Failed(fault) => match fault.symptom {
            Symptom::Crash => "crash",
            Symptom::Refusal => "refusal",
            Symptom::Hang => "hang",
            Symptom::WrongValue => "wrong",
        },
    };
    let remedies = || cell.remedies.iter().flatten();
    let mark = match remedies().any(|outcome| matches!(outcome, Outcome::Failed(_))) {
        true => "!",
        false if remedies().next().is_some() => "+",
        false => "",
    };
    format!("{word}{mark}")
}
