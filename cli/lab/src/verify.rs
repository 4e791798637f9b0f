//! Tries each entry's reproducer and remedies, and holds the results against its claims.

use anyhow::{Context, Result};
use ptxe_igc::spirv::SpirvError;
use ptxe_workarounds::{Entry, REPRODUCER_FILE, Remedy, version_order};
use serde::Serialize;

use crate::catalogue::Folder;
use crate::program::{Header, Program};
use crate::site::{Outcome, PLATFORMS, Site};

#[derive(Serialize)]
pub struct Cell {
    #[serde(skip)]
    pub site: Site,
    pub version: String,
    pub platform: String,
    pub reproducer: Outcome,
    /// In the entry's order. `None` where a remedy does not claim the platform.
    pub remedies: Vec<Option<Outcome>>,
}

#[derive(Serialize)]
pub struct Report {
    pub id: String,
    pub cells: Vec<Cell>,
    pub false_claims: Vec<String>,
    /// What the entry does not record yet.
    pub news: Vec<String>,
}

fn assemble(folder: &Folder, file: &str) -> Result<(Program, Header)> {
    Program::assemble(folder.file(file)?).with_context(|| folder.place(file))
}

fn claims(remedy: &Remedy, site: &Site) -> bool {
    remedy.platforms.is_empty() || remedy.platforms.contains(&site.platform)
}

pub fn verify(folder: &Folder, sites: &[Site]) -> Result<Report> {
    let entry = &folder.entry;
    let try_file = |file: &str, site: &Site| {
        let (program, header) = assemble(folder, file)?;
        site.judge(&site.unguarded(&program, &header), &header).with_context(|| folder.place(file))
    };
    let mut report = Report {
        id: entry.id.clone(),
        cells: Vec::new(),
        false_claims: contradictions(entry),
        news: Vec::new(),
    };
    let remedies = entry.remedies.iter().map(|remedy| remedy.file.as_str());
    for file in [REPRODUCER_FILE].into_iter().chain(remedies) {
        match assemble(folder, file) {
            Err(error) if matches!(error.downcast_ref(), Some(SpirvError::Missing(_))) => {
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
        let remedies = entry
            .remedies
            .iter()
            .map(|it| claims(it, site).then(|| try_file(&it.file, site)).transpose());
        let cell = Cell {
            site: site.clone(),
            version: site.version.clone(),
            platform: site.platform.clone(),
            reproducer: try_file(REPRODUCER_FILE, site)?,
            remedies: remedies.collect::<Result<_>>()?,
        };
        report.judge(entry, &cell);
        report.cells.push(cell);
    }
    Ok(report)
}

/// The first version that passed after the last broken one.
fn first_fixed(entry: &Entry) -> Option<&String> {
    let last_broken = entry.broken.keys().map(|version| version_order(version)).max()?;
    let passed = entry.sound.iter().chain(&entry.fixed_in);
    passed.filter(|version| version_order(version) > last_broken).min_by_key(|it| version_order(it))
}

/// Claims that no compiler is needed to refute.
fn contradictions(entry: &Entry) -> Vec<String> {
    let mut found = Vec::new();
    for (version, platforms) in &entry.broken {
        for platform in
            platforms.iter().filter(|it| !entry.applies(entry.compiler, it, Some(version)))
        {
            found.push(format!("{version} is listed as broken on {platform}, where `fixed_in` or `platforms` turns the remedy off"));
        }
    }
    if let Some(version) =
        first_fixed(entry).filter(|version| entry.fixed_in.as_ref() != Some(version))
    {
        found.push(format!("{version} is listed as sound, so `fixed_in` should name it"));
    }
    let named = entry.broken.values().flatten().chain(&entry.platforms);
    for platform in named.filter(|name| *name != "cpu" && !PLATFORMS.contains(&name.as_str())) {
        found.push(format!("there is no platform `{platform}`"));
    }
    found
}

impl Report {
    fn judge(&mut self, entry: &Entry, cell: &Cell) {
        let Cell { site, version, platform, .. } = cell;
        let is_tried = entry.versions().any(|known| known == version);
        let broken_on = entry.broken.get(version);
        let is_listed = broken_on.is_some_and(|platforms| platforms.contains(platform));
        let applies = entry.applies(entry.compiler, platform, Some(version));
        let (list, message) = match &cell.reproducer {
            Outcome::Failed(fault) if is_listed && entry.symptoms.contains(&fault.symptom) => {
                (None, String::new())
            }
            Outcome::Failed(fault) if is_listed => {
                (Some(&mut self.false_claims), format!("the symptom is {fault}"))
            }
            Outcome::Failed(fault) if is_tried && (broken_on.is_none() || !applies) => {
                (Some(&mut self.false_claims), format!("it should pass, and shows {fault}"))
            }
            Outcome::Failed(fault) => (Some(&mut self.news), format!("it shows {fault}")),
            _ if is_listed => (
                Some(&mut self.false_claims),
                "it is listed as broken, and the reproducer passes".into(),
            ),
            Outcome::Right if !is_tried => (Some(&mut self.news), "the reproducer passes".into()),
            Outcome::Right | Outcome::NotRun | Outcome::Skipped => (None, String::new()),
        };
        list.into_iter().for_each(|list| list.push(format!("{site}: {message}")));

        for (remedy, outcome) in entry.remedies.iter().zip(&cell.remedies) {
            if let Some(Outcome::Failed(fault)) = outcome {
                let list = if is_tried { &mut self.false_claims } else { &mut self.news };
                list.push(format!("{site}: {} shows {fault}", remedy.file));
            }
        }
    }

    /// Writes the news into the entry, and measures the remedies that have no cost.
    pub fn record(&self, folder: &mut Folder) -> Result<()> {
        let entry = &mut folder.entry;
        for Cell { version, platform, reproducer, .. } in &self.cells {
            let Outcome::Failed(fault) = reproducer else { continue };
            add(entry.broken.entry(version.clone()).or_default(), platform);
            add(&mut entry.symptoms, &fault.symptom);
            if !entry.platforms.is_empty() {
                add(&mut entry.platforms, platform);
            }
        }
        // Passing where the bug never was does not show that it is fixed.
        let was_broken_on = |platform| entry.broken.values().flatten().any(|it| it == platform);
        let passed = self
            .cells
            .iter()
            .filter(|it| it.reproducer == Outcome::Right && was_broken_on(&it.platform));
        let passed: Vec<_> = passed
            .filter(|it| !entry.broken.contains_key(&it.version))
            .map(|it| it.version.clone())
            .collect();
        for version in passed.iter().chain(&entry.fixed_in.take()) {
            add(&mut entry.sound, version);
        }
        entry.fixed_in = first_fixed(entry).cloned();
        let Entry { sound, fixed_in, .. } = entry;
        sound.retain(|version| fixed_in.as_ref() != Some(version));

        for index in 0..folder.entry.remedies.len() {
            if folder.entry.remedies[index].cost.is_none() {
                folder.entry.remedies[index].cost = self.measure(folder, index)?;
            }
        }
        Ok(())
    }

    /// Compares a remedy's size with the reproducer's, on a site where both compile if there is one.
    fn measure(&self, folder: &Folder, index: usize) -> Result<Option<String>> {
        let reproducer = assemble(folder, REPRODUCER_FILE)?;
        let remedy = assemble(folder, &folder.entry.remedies[index].file)?;
        let mut cells: Vec<_> = self
            .cells
            .iter()
            .rev()
            .filter(|it| it.remedies[index] == Some(Outcome::Right))
            .collect();
        let has_the_bug =
            |cell: &Cell| folder.entry.broken.values().flatten().any(|it| *it == cell.platform);
        cells.sort_by_key(|cell| {
            (!has_the_bug(cell), cell.reproducer != Outcome::Right, !cell.site.can_run())
        });
        let mut alone = None;
        for Cell { site, .. } in cells {
            let count = |(program, header): &(Program, Header)| {
                site.instructions(&site.unguarded(program, header))
            };
            let unit = if site.platform == "cpu" { "SPIR-V instructions" } else { "instructions" };
            match (count(&remedy)?, count(&reproducer)?) {
                (Some(after), Some(before)) => {
                    return Ok(Some(format!("{after} {unit} in place of {before} ({site})")));
                }
                (Some(after), None) => {
                    _ = alone.get_or_insert(format!("{after} {unit} in all ({site})"))
                }
                (None, _) => {}
            }
        }
        Ok(alone)
    }
}

fn add<T: PartialEq + Clone>(list: &mut Vec<T>, item: &T) {
    if !list.contains(item) {
        list.push(item.clone());
    }
}
