//! `ptxe workarounds verify`

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use ptxe_lab::catalogue::{self, Folder};
use ptxe_lab::site::{Outcome, Site};
use ptxe_lab::verify::{Cell, Report, verify};
use ptxe_workarounds::{Compiler, Symptom};

use super::{Sites, id_width};
use crate::options::Options;
use crate::progress;
use crate::subject::Translators;
use crate::terminal::{self, BAD, GOOD, WARNING};

#[derive(clap::Args)]
pub struct Arguments {
    /// The entries to verify [default: all]
    ids: Vec<String>,
    #[command(flatten)]
    sites: Sites,
    /// Record the news in the entries, which are then kept in the folder of --table
    #[arg(long)]
    update: bool,
}

pub fn run(arguments: &Arguments, options: &Options) -> Result<()> {
    let settings = options.settings()?;
    let table = settings.table.as_deref();
    if arguments.update && table.is_none() {
        return Err(usage!("--update needs --table DIR, the folder in which to keep the entries"));
    }
    let mut folders = catalogue::select(catalogue::load(table)?, &arguments.ids)?;
    let (ptxe, sites) = (Translators::new(&settings)?, arguments.sites.find(options)?);
    let reports = progress::map("entries", &folders, |folder| verify(folder, &sites, &ptxe));
    let reports = reports.into_iter().collect::<Result<Vec<_>>>()?;
    if options.json {
        terminal::say_json(&reports)?;
    } else {
        print_matrix(&folders, &reports, &sites)?;
        print_findings(&reports)?;
        print_mended(&folders, &reports)?;
    }
    for (folder, report) in folders.iter_mut().zip(&reports) {
        let Some(table) = table.filter(|_| arguments.update && report.false_claims.is_empty())
        else {
            continue;
        };
        let before = folder.entry.clone();
        report.record(folder)?;
        if folder.entry != before {
            terminal::remark(&format!("updated {}", folder.save(table)?.display()));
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
    say!("ok: passes   built: compiles, with no simulator to run it   -: not tried")?;
    say!("+: the action and every remedy pass   !: one fails\n")
}

fn cell_text(cell: &Cell) -> String {
    let evidence = cell.evidence();
    let word = match evidence.into_iter().find_map(Outcome::symptom) {
        Some(Symptom::Crash) => "crash",
        Some(Symptom::Refusal) => "refusal",
        Some(Symptom::Hang) => "hang",
        Some(Symptom::WrongValue) => "wrong",
        None if evidence.contains(&&Outcome::Right) => "ok",
        None if evidence.contains(&&Outcome::NotRun) => "built",
        None => return "-".into(),
    };
    let cures = cell.remedies.iter().flatten().chain([&cell.trigger.on]);
    let mut cures = cures.filter(|outcome| **outcome != Outcome::Skipped);
    let mark = match cures.clone().any(|outcome| outcome.symptom().is_some()) {
        true => "!",
        false if cures.next().is_some() => "+",
        false => "",
    };
    format!("{word}{mark}")
}

fn print_findings(reports: &[Report]) -> Result<()> {
    for report in reports {
        for (style, kind, lines) in [
            (WARNING, "note", &report.notes),
            (WARNING, "news", &report.news),
            (BAD, "false", &report.false_claims),
        ] {
            lines.iter().try_for_each(|it| say!("{style}{kind}{style:#}: {}: {it}", report.id))?;
        }
    }
    let (untried, held): (Vec<_>, Vec<_>) =
        reports.iter().filter(|it| it.false_claims.is_empty()).partition(|it| it.cells.is_empty());
    let unseen = held.iter().filter(|it| !it.cells.iter().any(Cell::shows_the_bug)).count();
    let reservations = [
        (unseen, "of them showed no bug on the compilers tried"),
        (untried.len(), "are for a compiler that was not tried"),
    ];
    let reservations = reservations.into_iter().filter(|(count, _)| *count > 0);
    let note: String = reservations.map(|(count, what)| format!("; {count} {what}")).collect();
    say!("{GOOD}{}{GOOD:#} of {} entries hold{note}", held.len(), reports.len())
}

/// One line for each compiler that is newer than some entry knows.
fn print_mended(folders: &[Folder], reports: &[Report]) -> Result<()> {
    let mut mended = BTreeMap::<_, Vec<_>>::new();
    for (folder, report) in folders.iter().zip(reports) {
        for (version, is_mended) in &report.mended {
            let ids = mended.entry(format!("{} {version}", folder.entry.compiler)).or_default();
            ids.extend(is_mended.then_some(report.id.as_str()));
        }
    }
    mended.iter().try_for_each(|(compiler, ids)| match ids.is_empty() {
        true => say!("{compiler} has mended none of the entries that do not name it"),
        false => say!("{compiler} has mended: {}", ids.join(", ")),
    })
}
