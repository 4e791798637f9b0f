//! Turns recipes into trials, packs those into kernels, and runs them on every bench and core.

use std::sync::Mutex;

use rayon::prelude::*;

use super::bench::Bench;
use super::program::{SCRATCH, TILE};
use super::report::Report;
use super::trial::{Recipe, Trial};
use crate::form::Expected;

/// How many trials are in memory at once.
const ROUND: usize = 4000;

/// Trials share a kernel only if they agree in what decides how a whole kernel is compiled.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Kind {
    block: usize,
    has_doubles: bool,
    observes_warp: bool,
    flushes: bool,
    has_barriers: bool,
}

impl Kind {
    /// A small kernel spends its time in starting the compilers, and a large one in their slow
    /// passes. Emulated doubles and vectorised warps soon make a kernel large.
    fn statements_per_kernel(self) -> usize {
        match (self.has_doubles, self.observes_warp || self.has_barriers) {
            (true, _) => 120,
            (false, true) => 300,
            (false, false) => 1500,
        }
    }

    fn of(trial: &Trial<'_>) -> Self {
        let program = &trial.program;
        let has = |word| program.listing.body.iter().any(|statement| statement.has(word));
        Self {
            block: trial.block,
            has_doubles: has("f64"),
            observes_warp: program.observes_warp(),
            flushes: has("ftz"),
            has_barriers: program.uses(TILE) || program.uses(SCRATCH[1]),
        }
    }
}

pub fn run(recipes: &[Recipe<'_>], benches: &[Bench]) -> Report {
    let report = Mutex::new(Report::default());
    for (index, round) in recipes.chunks(ROUND).enumerate() {
        if index > 0 {
            println!("{} of {} instances have run", index * ROUND, recipes.len());
        }
        run_round(round, benches, &report);
    }
    report.into_inner().expect("no thread panicked")
}

fn run_round(recipes: &[Recipe<'_>], benches: &[Bench], report: &Mutex<Report>) {
    let report = || report.lock().expect("no thread panicked");
    let trials: Vec<Trial<'_>> = (recipes.par_iter())
        .filter_map(|recipe| {
            let trial = Trial::new(*recipe).map_err(|mistake| {
                let file = &recipe.idiom.file;
                let text = format!("{} ({})", mistake.in_file(file), recipe.bindings());
                report().mistakes.entry((file.clone(), mistake.line)).or_insert(text);
            });
            trial.ok()
        })
        .collect();
    let expected = trials.iter().flat_map(|trial| &trial.threads).flat_map(|it| &it.expected);
    report().compared += expected.filter(|it| !matches!(it, Expected::Anything)).count();
    report().trials += trials.len();
    let batches = batches(&trials);
    let jobs = batches.iter().flat_map(|batch| benches.iter().map(move |bench| (batch, bench)));
    jobs.par_bridge().for_each(|(batch, bench)| {
        for (trial, fault) in batch.iter().zip(bench.faults(batch)) {
            if let Some(fault) = fault {
                report().add(bench, trial, &fault, batch);
            }
        }
    });
}

fn batches<'a, 'b>(trials: &'a [Trial<'b>]) -> Vec<Vec<&'a Trial<'b>>> {
    let limit = std::env::var("PTXE_IDIOMS_PER_KERNEL")
        .map_or(usize::MAX, |text| text.parse().expect("PTXE_IDIOMS_PER_KERNEL is a number"));
    let mut sorted: Vec<_> = trials.iter().map(|trial| (Kind::of(trial), trial)).collect();
    sorted.sort_by_key(|(kind, _)| *kind);
    let mut batches: Vec<Vec<&Trial<'_>>> = Vec::new();
    for alike in sorted.chunk_by(|a, b| a.0 == b.0) {
        let mut room = 0_usize;
        for (kind, trial) in alike {
            let listing = &trial.program.listing;
            match batches.last_mut().filter(|batch| room > 0 && batch.len() < limit) {
                Some(batch) => batch.push(trial),
                None => {
                    batches.push(vec![trial]);
                    room = kind.statements_per_kernel();
                }
            }
            room = room
                .saturating_sub(listing.inputs.len() + listing.body.len() + listing.outputs.len());
        }
    }
    batches
}
