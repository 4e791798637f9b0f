//! Tries each entry's reproducer, remedies and trigger, and holds the results against its claims.

mod fields;
mod record;
mod trigger;

use anyhow::{Context, Result};
use ptxe_igc::spirv::SpirvError;
use ptxe_tools::Version;
use ptxe_workarounds::{Entry, REPRODUCER_FILE, Remedy, TRIGGER_FILE};
use serde::Serialize;

use crate::catalogue::Folder;
use crate::program::{Header, Program};
use crate::site::{Outcome, Site};
use crate::witness::{names, wrong_everywhere};

pub use trigger::{Ptxe, Switched};

#[derive(Serialize)]
pub struct Cell {
    #[serde(skip)]
    pub site: Site,
    pub version: String,
    pub platform: String,
    /// `Skipped` if there is none.
    pub reproducer: Outcome,
    /// In the entry's order. `None` where a remedy does not claim the platform.
    pub remedies: Vec<Option<Outcome>>,
    pub trigger: Switched,
}

#[derive(Serialize)]
pub struct Report {
    pub id: String,
    pub cells: Vec<Cell>,
    pub false_claims: Vec<String>,
    /// What the entry does not record yet.
    pub news: Vec<String>,
    /// What a reader must know to understand the results.
    pub notes: Vec<String>,
    /// Of the versions that are newer than all that the entry names, whether each has mended it.
    pub mended: Vec<(String, bool)>,
}

impl Cell {
    /// What the bug has done to the reproducer, and to the trigger with the action off.
    pub fn evidence(&self) -> [&Outcome; 2] {
        [&self.reproducer, &self.trigger.off]
    }

    pub fn shows_the_bug(&self) -> bool {
        self.evidence().iter().any(|outcome| outcome.symptom().is_some())
    }

    fn shows_the_bug_in_all(&self) -> bool {
        !self.evidence().contains(&&Outcome::Right)
    }

    fn is_cured(&self) -> bool {
        let mut outcomes = self.remedies.iter().flatten().chain([&self.trigger.on]);
        outcomes.all(|outcome| outcome.symptom().is_none())
    }

    fn is_right(&self) -> bool {
        !self.shows_the_bug() && self.evidence().contains(&&Outcome::Right)
    }
}

fn assemble(folder: &Folder, file: &str) -> Result<(Program, Header)> {
    Program::assemble(folder.file(file)?).with_context(|| folder.place(file))
}

fn try_spirv(folder: &Folder, file: &str, site: &Site) -> Result<Outcome> {
    let (program, header) = assemble(folder, file)?;
    site.judge(&site.unguarded(&program, &header), &header).with_context(|| folder.place(file))
}

fn claims(remedy: &Remedy, site: &Site) -> bool {
    remedy.platforms.is_empty() || remedy.platforms.contains(&site.platform)
}

fn is_listed(entry: &Entry, site: &Site) -> bool {
    entry.broken.get(&site.version).is_some_and(|platforms| platforms.contains(&site.platform))
}

fn is_named(entry: &Entry, version: &str) -> bool {
    entry.versions().any(|known| known == version)
}

fn was_broken_on(entry: &Entry, platform: &str) -> bool {
    entry.broken.values().flatten().any(|it| it == platform)
}

pub fn verify(folder: &Folder, sites: &[Site], ptxe: &dyn Ptxe) -> Result<Report> {
    let report = verify_on(folder, sites, ptxe)?;
    // A bug of the CPU runtime's vectoriser may need one width of vectors.
    let unseen = report.cells.iter().filter(|cell| !cell.shows_the_bug_in_all());
    let narrowed: Vec<Site> = unseen.filter_map(|cell| cell.site.narrowed()).collect();
    if report.false_claims.is_empty() || narrowed.is_empty() {
        return Ok(report);
    }
    let mut second = verify_on(folder, &narrowed, ptxe)?;
    let is_cured = report.cells.iter().all(Cell::is_cured);
    second.notes.push("it shows in the code for AVX2, and not in that for this processor".into());
    Ok(if is_cured && second.false_claims.is_empty() { second } else { report })
}

fn verify_on(folder: &Folder, sites: &[Site], ptxe: &dyn Ptxe) -> Result<Report> {
    let entry = &folder.entry;
    let mut report = Report {
        id: entry.id.clone(),
        cells: Vec::new(),
        false_claims: fields::contradictions(folder, ptxe.has_rows_for(&entry.id)),
        news: Vec::new(),
        notes: Vec::new(),
        mended: Vec::new(),
    };
    let reproducer = folder.has(REPRODUCER_FILE).then_some(REPRODUCER_FILE);
    for file in reproducer.into_iter().chain(entry.remedies.iter().map(|it| it.file.as_str())) {
        match assemble(folder, file) {
            Err(error)
                if matches!(
                    error.downcast_ref(),
                    Some(SpirvError::Missing(_) | SpirvError::NotRun(_))
                ) =>
            {
                return Err(error);
            }
            Err(error) => {
                report.false_claims.push(format!("{error:#}"));
                return Ok(report);
            }
            Ok(_) => {}
        }
    }
    for site in sites.iter().filter(|site| site.compiler() == entry.compiler) {
        let try_file = |file: &str| try_spirv(folder, file, site);
        let remedies = entry.remedies.iter();
        let remedies = remedies.map(|it| claims(it, site).then(|| try_file(&it.file)).transpose());
        let cell = Cell {
            site: site.clone(),
            version: site.version.clone(),
            platform: site.platform.clone(),
            reproducer: reproducer.map_or(Ok(Outcome::Skipped), try_file)?,
            remedies: remedies.collect::<Result<_>>()?,
            trigger: Switched::default(),
        };
        if reproducer.is_some() {
            report.judge(entry, site, "the reproducer", &cell.reproducer);
        }
        report.judge_remedies(entry, &cell);
        report.cells.push(cell);
    }
    if folder.has(TRIGGER_FILE) {
        trigger::verify(folder, ptxe, &mut report)?;
    } else {
        report.doubt_reproducer(folder)?;
    }
    let is_shown = report.cells.iter().any(Cell::shows_the_bug);
    if entry.broken.is_empty() && !is_shown && report.cells.iter().any(Cell::is_right) {
        report.false_claims.push("nothing is listed as broken, and nothing fails here".into());
    }
    report.find_mended(entry);
    Ok(report)
}

impl Report {
    /// Holds `broken`, `symptoms` and `fixed_in` against what a file without the remedy did.
    fn judge(&mut self, entry: &Entry, site: &Site, what: &str, outcome: &Outcome) {
        let (is_listed, is_named) = (is_listed(entry, site), is_named(entry, &site.version));
        let should_pass = !entry.broken.contains_key(&site.version)
            || !entry.applies(entry.compiler, &site.platform, Some(&site.version));
        let (list, message) = match outcome {
            Outcome::Failed(fault) if is_listed && entry.symptoms.contains(&fault.symptom) => {
                return;
            }
            Outcome::Failed(fault) if is_listed => {
                (&mut self.false_claims, format!("the symptom is {fault} in {what}"))
            }
            Outcome::Failed(fault) if is_named && should_pass => {
                (&mut self.false_claims, format!("it should pass, and shows {fault} in {what}"))
            }
            Outcome::Failed(fault) => (&mut self.news, format!("it shows {fault} in {what}")),
            _ if is_listed && entry.needs_avx512 && !is_x86_feature_detected!("avx512f") => {
                (&mut self.notes, format!("{what} passes, on a processor without AVX-512"))
            }
            _ if is_listed => {
                (&mut self.false_claims, format!("it is listed as broken, and {what} passes"))
            }
            Outcome::Right if !is_named => (&mut self.news, format!("{what} passes")),
            Outcome::Right | Outcome::NotRun | Outcome::Skipped => return,
        };
        list.push(format!("{site}: {message}"));
    }

    fn judge_remedies(&mut self, entry: &Entry, cell: &Cell) {
        let is_named = is_named(entry, &cell.version);
        for (remedy, outcome) in entry.remedies.iter().zip(&cell.remedies) {
            if let Some(Outcome::Failed(fault)) = outcome {
                let list = if is_named { &mut self.false_claims } else { &mut self.news };
                list.push(format!("{}: {} shows {fault}", cell.site, remedy.file));
            }
        }
    }

    /// Where there is neither a remedy nor a trigger, only another device can vouch for `out:`.
    fn doubt_reproducer(&mut self, folder: &Folder) -> Result<()> {
        if !folder.entry.remedies.is_empty() || !self.cells.iter().any(Cell::shows_the_bug) {
            return Ok(());
        }
        let known: Vec<_> = self.cells.iter().map(|it| (&it.site, &it.reproducer)).collect();
        let wrong = wrong_everywhere(&known, |site| try_spirv(folder, REPRODUCER_FILE, site))?;
        if wrong.iter().any(|site| site.compiler() != folder.entry.compiler) {
            self.false_claims.push(in_doubt(REPRODUCER_FILE, &wrong));
        }
        Ok(())
    }

    fn find_mended(&mut self, entry: &Entry) {
        let Some(newest) = entry.versions().map(Version::of).max() else { return };
        let is_new = |cell: &&Cell| {
            Version::of(&cell.version) > newest
                && was_broken_on(entry, &cell.platform)
                && entry.applies(entry.compiler, &cell.platform, Some(&cell.version))
        };
        let mut versions: Vec<_> = self.cells.iter().filter(is_new).map(|it| &it.version).collect();
        versions.dedup();
        for version in versions {
            let mut cells = self.cells.iter().filter(|cell| cell.version == *version);
            let is_mended = !cells.clone().any(Cell::shows_the_bug)
                && cells.any(|cell| is_new(&cell) && cell.is_right());
            self.mended.push((version.clone(), is_mended));
        }
    }
}

/// Why a file that no device gets right proves nothing.
pub fn in_doubt(file: &str, wrong: &[Site]) -> String {
    format!(
        "{file} is wrong everywhere ({}), so the mistake may be its own: check its `out:`, its \
         code and your rows",
        names(wrong)
    )
}
