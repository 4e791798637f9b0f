//! Writes what was seen into an entry.

use anyhow::Result;
use ptxe_workarounds::{Entry, REPRODUCER_FILE};

use super::fields::first_fixed;
use super::{Cell, Report, assemble, was_broken_on};
use crate::catalogue::Folder;
use crate::program::{Header, Program};
use crate::site::Outcome;

impl Report {
    /// Writes the news into the entry, and measures the remedies that have no cost.
    pub fn record(&self, folder: &mut Folder) -> Result<()> {
        let entry = &mut folder.entry;
        for cell in &self.cells {
            for symptom in cell.evidence().into_iter().filter_map(Outcome::symptom) {
                add(entry.broken.entry(cell.version.clone()).or_default(), &cell.platform);
                add(&mut entry.symptoms, &symptom);
                if !entry.platforms.is_empty() {
                    add(&mut entry.platforms, &cell.platform);
                }
            }
        }
        // Passing where the bug never was does not show that it is fixed.
        let passed =
            self.cells.iter().filter(|it| it.is_right() && was_broken_on(entry, &it.platform));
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
            if folder.entry.remedies[index].cost.is_none() && folder.has(REPRODUCER_FILE) {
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
        let has_the_bug = |cell: &Cell| was_broken_on(&folder.entry, &cell.platform);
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
