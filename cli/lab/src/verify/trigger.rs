//! Puts an entry's trigger through ptxe, with the action off and on.

use anyhow::{Context, Result};
use ptxe_igc::spirv::SpirvError;
use ptxe_workarounds::{Action, Compiler, Entry, Symptom, TRIGGER_FILE};
use serde::Serialize;

use super::{Report, in_doubt, is_listed, is_named};
use crate::catalogue::Folder;
use crate::program::{Header, Program};
use crate::site::{Outcome, Site, UNGUARDED};
use crate::witness::wrong_everywhere;

/// ptxe's compiler, with the user's table and options.
pub trait Ptxe {
    /// `switches` force entries on or off, over the file's and the user's options.
    fn translate(
        &self,
        name: &str,
        ptx: &str,
        site: &Site,
        switches: &[(&str, bool)],
    ) -> Result<Program>;

    fn entries(&self) -> &[Entry];

    /// Whether some route is under `Bug(id)`.
    fn has_rows_for(&self, id: &str) -> bool;
}

/// A trigger's results on one site. What was not tried is `Skipped`.
#[derive(Default, Serialize)]
pub struct Switched {
    pub off: Outcome,
    pub on: Outcome,
    /// The entries that cure the trigger too, and so were off both times.
    pub also_off: Vec<String>,
}

/// ptxe makes no valid program of the trigger, which is no bug of a native compiler.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct Mistake(String);

struct Trigger<'a> {
    entry: &'a Entry,
    name: String,
    text: &'a str,
    header: Header,
    ptxe: &'a dyn Ptxe,
}

/// Fills in the report's cells, and judges them.
pub fn verify(folder: &Folder, ptxe: &dyn Ptxe, report: &mut Report) -> Result<()> {
    let (name, text) = (folder.place(TRIGGER_FILE), folder.file(TRIGGER_FILE)?);
    let header = Header::parse(text).map_err(|error| Mistake(format!("{name}: {error:#}")).into());
    let trigger = header.map(|header| Trigger { entry: &folder.entry, name, text, header, ptxe });
    if let Err(error) = trigger.and_then(|trigger| trigger.verify(report)) {
        report.false_claims.push(error.downcast::<Mistake>()?.0);
    }
    Ok(())
}

impl Trigger<'_> {
    fn verify(&self, report: &mut Report) -> Result<()> {
        if self.entry.action == Some(Action::NeverEmitted) {
            return self.verify_absence(report);
        }
        self.check_header()?;
        let mut acts = false;
        for index in 0..report.cells.len() {
            let site = report.cells[index].site.clone();
            if self.can_show_on(&site) {
                let (switched, differs) = self.switch(&site)?;
                self.judge(report, &site, &switched, differs);
                report.cells[index].trigger = switched;
                acts |= differs;
            }
        }
        let was_tried = report.cells.iter().any(|cell| cell.trigger.off != Outcome::Skipped);
        if was_tried && !acts && !self.claims_a_cure() {
            report.notes.push("it has no action, so ptxe does nothing about the bug".into());
        }
        self.doubt_values(report)
    }

    /// A trigger must be able to show the bug, or it would hold by default.
    fn check_header(&self) -> Result<(), Mistake> {
        let Self { entry, name, header, .. } = self;
        if header.expected.is_none() && entry.symptoms == [Symptom::WrongValue] {
            return Err(Mistake(format!(
                "{name} cannot show a wrong value: it needs `threads:`, `in:` and `out:`"
            )));
        }
        let mut broken = entry.broken.iter();
        let is_met = broken.any(|(version, on)| on.iter().any(|it| header.allows(it, version)));
        if !is_met && !entry.broken.is_empty() {
            return Err(Mistake(format!("{name} excludes all that is listed as broken")));
        }
        Ok(())
    }

    /// There is nothing to switch, so the trigger must simply pass where the bug is.
    fn verify_absence(&self, report: &mut Report) -> Result<()> {
        for cell in &mut report.cells {
            if cell.shows_the_bug() && self.can_show_on(&cell.site) {
                cell.trigger.on = self.run(&cell.site, None, &[])?;
            }
            if let Outcome::Failed(fault) = &cell.trigger.on {
                let claim = "the action is `NeverEmitted`, and the trigger shows";
                report.false_claims.push(format!("{}: {claim} {fault}", cell.site));
            }
        }
        Ok(())
    }

    fn can_show_on(&self, site: &Site) -> bool {
        let needs_launch = self.entry.symptoms == [Symptom::WrongValue];
        self.header.allows(&site.platform, &site.version) && (site.can_run() || !needs_launch)
    }

    fn claims_a_cure(&self) -> bool {
        self.entry.action.is_some() || self.ptxe.has_rows_for(&self.entry.id)
    }

    /// The trigger as ptxe translates it, with the entry forced to `state` and `others` off.
    fn program(&self, site: &Site, state: Option<bool>, others: &[&str]) -> Result<Program> {
        let id = self.entry.id.as_str();
        // `new` verifies an entry before it is in any table.
        let own = state.filter(|_| self.ptxe.entries().iter().any(|entry| entry.id == id));
        let others = others.iter().map(|other| (*other, false));
        let switches: Vec<_> = others.chain(own.map(|state| (id, state))).collect();
        self.ptxe.translate(&self.name, self.text, site, &switches).map_err(|error| {
            let state = match state {
                Some(true) => " with the action on",
                Some(false) => " with the action off",
                None => "",
            };
            Mistake(format!("ptxe refuses the trigger{state}, for {site}: {error:#}")).into()
        })
    }

    fn run(&self, site: &Site, state: Option<bool>, others: &[&str]) -> Result<Outcome> {
        let mut program = self.program(site, state, others)?;
        // The software driver refuses some code that has a bug, and here the bug must show.
        let sides = [site.compiler(), self.entry.compiler];
        if state == Some(false) && sides == [Compiler::CpuRuntime; 2] {
            program.flags += &format!(" {UNGUARDED}");
        }
        let outcome = site.judge(&program, &self.header).with_context(|| self.name.clone())?;
        if matches!(outcome.symptom(), Some(Symptom::Crash | Symptom::Refusal)) {
            match ptxe_igc::spirv::validate(&program.spirv) {
                Err(error @ (SpirvError::Missing(_) | SpirvError::NotRun(_))) => {
                    return Err(error.into());
                }
                Err(error) => {
                    let cause = format!("the trigger's SPIR-V for {site} is invalid: {error}");
                    return Err(Mistake(cause).into());
                }
                Ok(()) => {}
            }
        }
        Ok(outcome)
    }

    /// Also tells whether the action makes any difference to the program.
    fn switch(&self, site: &Site) -> Result<(Switched, bool)> {
        let mut off = self.run(site, Some(false), &[])?;
        let mut others = Vec::new();
        let is_expected = is_listed(self.entry, site) || !is_named(self.entry, &site.version);
        if off == Outcome::Right
            && is_expected
            && let Some(unmasked) = self.unmask(site)?
        {
            (others, off) = unmasked;
        }
        let differs =
            self.program(site, Some(true), &others)? != self.program(site, Some(false), &others)?;
        let applies = self.entry.applies(site.compiler(), &site.platform, Some(&site.version));
        let on = match (applies || off.symptom().is_some(), differs) {
            (true, true) => self.run(site, Some(true), &others)?,
            (true, false) if self.claims_a_cure() => off.clone(),
            _ => Outcome::Skipped,
        };
        let also_off = others.into_iter().map(str::to_owned).collect();
        Ok((Switched { off, on, also_off }, differs))
    }

    /// Looks for other entries whose actions keep the bug from showing, and gives what it then does.
    ///
    /// With another entry off, the failure may be that entry's own. A cure by this entry's action
    /// rules that out. Without a cure, only a site that is listed as broken gives reason to go on.
    fn unmask(&self, site: &Site) -> Result<Option<(Vec<&str>, Outcome)>> {
        let run = |state, others: &[&str]| match self.run(site, Some(state), others) {
            Err(error) if error.is::<Mistake>() => Ok(Outcome::Skipped),
            outcome => outcome,
        };
        let shows = |off: &Outcome| {
            let symptoms = &self.entry.symptoms;
            off.symptom().is_some_and(|it| symptoms.is_empty() || symptoms.contains(&it))
        };
        let acting = self.other_acting_entries(site)?;
        let mut choices: Vec<_> = acting.iter().map(|id| vec![*id]).collect();
        choices.extend((acting.len() > 1).then_some(acting));
        let mut uncured = None;
        for mut others in choices {
            let mut off = run(false, &others)?;
            if !shows(&off) {
                continue;
            }
            // Of several, only those stay off that must.
            for index in (0..others.len()).rev() {
                let fewer = [&others[..index], &others[index + 1..]].concat();
                let outcome = run(false, &fewer)?;
                if shows(&outcome) {
                    (others, off) = (fewer, outcome);
                }
            }
            if run(true, &others)? == Outcome::Right {
                return Ok(Some((others, off)));
            }
            uncured.get_or_insert((others, off));
        }
        Ok(uncured.filter(|_| is_listed(self.entry, site)))
    }

    /// The entries that make a difference to the trigger: alone, or once others like them are off.
    fn other_acting_entries(&self, site: &Site) -> Result<Vec<&str>> {
        let is_other_switch = |other: &&Entry| {
            other.id != self.entry.id
                && other.action != Some(Action::NeverEmitted)
                && other.applies(site.compiler(), &site.platform, Some(&site.version))
        };
        let others = self.ptxe.entries().iter().filter(is_other_switch);
        let others: Vec<_> = others.map(|other| other.id.as_str()).collect();
        let without = |ids: &[&str]| self.program(site, Some(false), ids).ok();
        let (with_all, with_none) = (without(&[]), without(&others));
        let acts = |group: &[&str]| {
            let rest: Vec<_> = others.iter().copied().filter(|id| !group.contains(id)).collect();
            without(group) != with_all || without(&rest) != with_none
        };
        // Few of them do, so halving saves most translations.
        let (mut pending, mut acting) = (vec![&others[..]], Vec::new());
        while let Some(group) = pending.pop() {
            match group {
                _ if group.is_empty() || !acts(group) => {}
                [id] => acting.push(*id),
                _ => pending.extend(group.chunks(group.len().div_ceil(2)).rev()),
            }
        }
        Ok(acting)
    }

    fn judge(&self, report: &mut Report, site: &Site, switched: &Switched, differs: bool) {
        let Switched { off, on, also_off } = switched;
        report.judge(self.entry, site, "the trigger with the action off", off);
        if !also_off.is_empty() {
            let ids = also_off.join("` and `");
            let note = format!("`{ids}` kept the bug from showing, and so was off too");
            report.notes.extend((!report.notes.contains(&note)).then_some(note));
        }
        let Outcome::Failed(fault) = on else { return };
        let claim = match (differs, off) {
            (false, _) => "the action changes nothing in the trigger, which shows",
            (true, Outcome::Failed(_)) => "the action does not cure the trigger, which still shows",
            (true, _) => "the action breaks the trigger, which then shows",
        };
        report.false_claims.push(format!("{site}: {claim} {fault}"));
    }

    /// With the action off, the trigger must be right on some site that does not have the bug.
    fn doubt_values(&self, report: &mut Report) -> Result<()> {
        let results = || report.cells.iter().map(|cell| (&cell.site, &cell.trigger.off));
        if results().all(|(_, off)| off.symptom().is_none()) {
            return Ok(());
        }
        let try_on = |site: &Site| match self.run(site, Some(false), &[]) {
            Err(error) if error.is::<Mistake>() => Ok(Outcome::Skipped),
            outcome => outcome,
        };
        let wrong = wrong_everywhere(&results().collect::<Vec<_>>(), try_on)?;
        // Code that only this compiler can read has no witness but its cure.
        let is_cured = report.cells.iter().any(|cell| cell.trigger.on == Outcome::Right);
        if wrong.iter().any(|site| !is_cured || site.compiler() != self.entry.compiler) {
            report.false_claims.push(in_doubt("with the action off, the trigger", &wrong));
        }
        Ok(())
    }
}
