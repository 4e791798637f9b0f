//! Tells a compiler's bug from a mistake in a case: a true case is right somewhere.

use anyhow::Result;
use ptxe_workarounds::Symptom;

use crate::site::{Outcome, Site};

/// The sites on which a case runs and goes wrong, or none if some site gets it right.
///
/// `known` has the results so far. `try_on` is asked for those of the other installed sites, and
/// gives `Skipped` where it cannot make the program.
pub fn wrong_everywhere(
    known: &[(&Site, &Outcome)],
    try_on: impl Fn(&Site) -> Result<Outcome>,
) -> Result<Vec<Site>> {
    if known.iter().any(|(_, outcome)| **outcome == Outcome::Right) {
        return Ok(Vec::new());
    }
    let wrong = known.iter().filter(|(_, outcome)| ran_wrongly(outcome));
    let mut wrong: Vec<_> = wrong.map(|(site, _)| (*site).clone()).collect();
    // The CPU runtime comes first, since IGC's versions and platforms share most bugs.
    for site in Site::running()?.into_iter().rev() {
        if known.iter().any(|(tried, _)| **tried == site) {
            continue;
        }
        match try_on(&site)? {
            Outcome::Right => return Ok(Vec::new()),
            outcome if ran_wrongly(&outcome) => wrong.push(site),
            _ => {}
        }
    }
    Ok(wrong)
}

/// A compiler that crashes or refuses says nothing about the values.
fn ran_wrongly(outcome: &Outcome) -> bool {
    matches!(outcome.symptom(), Some(Symptom::WrongValue | Symptom::Hang))
}

pub fn names(sites: &[Site]) -> String {
    sites.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
}
