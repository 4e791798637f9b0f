//! Runs trials on one device with one compiler, and holds the results against the host's.

use bytemuck::cast_slice_mut;
use ptxe_runtime::{Launch, Settings};
use ptxe_tests::Machine;
use ptxe_tests::nvidia::Lacking;

use super::kernel::Kernel;
use super::trial::Trial;
use crate::form::Expected;
use crate::values::mask;

/// Fills the results, so that a store that was lost shows.
const UNWRITTEN: u64 = 0x5a5a_5a5a_5a5a_5a5a;

pub struct Bench(pub Machine);

#[derive(Clone)]
pub enum Fault {
    /// The kernel did not compile, or its launch failed.
    Error(String),
    Wrong(Vec<Wrong>),
}

#[derive(Clone, Copy)]
pub struct Wrong {
    pub thread: usize,
    pub output: usize,
    pub actual: u64,
}

impl Bench {
    /// Each device of the tests, and `sim:dg2` with both IGCs unless `PTXE_IGC` names one.
    pub fn all() -> Vec<Self> {
        let mut benches = Vec::new();
        for name in ptxe_tests::devices() {
            let mut settings = ptxe_tests::strict_settings(&name);
            benches.push(Self::open(&name, &settings));
            if name == "sim:dg2" && settings.igc.is_none() {
                settings.igc = Some("1.0".into());
                benches.push(Self::open("sim:dg2-old-igc", &settings));
            }
        }
        benches
    }

    pub fn open(name: &str, settings: &Settings) -> Self {
        Self(Machine::open(name, settings))
    }

    /// What is wrong with each trial. A kernel that does not run is halved to find the cause.
    pub fn faults(&self, trials: &[&Trial<'_>]) -> Vec<Option<Fault>> {
        match self.launch(trials) {
            Ok(results) => {
                let mut rows = results.chunks(trials[0].threads.len());
                trials.iter().map(|trial| compare(trial, &mut rows)).collect()
            }
            Err(error) => {
                let mut faults = vec![None];
                if trials.len() > 1 {
                    let (first, second) = trials.split_at(trials.len() / 2);
                    faults = [self.faults(first), self.faults(second)].concat();
                }
                let is_found = faults.iter().any(|fault| matches!(fault, Some(Fault::Error(_))));
                if !is_found && !error.is::<Lacking>() {
                    let lines: Vec<String> =
                        error.to_string().lines().take(3).map(|it| it.trim().to_owned()).collect();
                    faults[0] = Some(Fault::Error(lines.join(" ")));
                }
                faults
            }
        }
    }

    fn launch(&self, trials: &[&Trial<'_>]) -> anyhow::Result<Vec<u64>> {
        let Kernel { text, mut inputs, results } = Kernel::new(trials);
        inputs.push(0);
        let mut results = vec![UNWRITTEN; results];
        let Trial { block, threads, .. } = trials[0];
        let launch = Launch::linear((threads.len() / block) as u32, *block as u32);
        let mut buffers = [cast_slice_mut(&mut inputs), cast_slice_mut(&mut results)];
        self.0.run(&text, "k", &launch, &mut buffers)?;
        Ok(results)
    }
}

fn compare<'r>(trial: &Trial<'_>, rows: impl Iterator<Item = &'r [u64]>) -> Option<Fault> {
    let mut wrong = Vec::new();
    for (output, (name, row)) in trial.program.listing.outputs.iter().zip(rows).enumerate() {
        let width = trial.program.width(name);
        let stored = mask(if width == 1 { 32 } else { width });
        for (thread, word) in row.iter().enumerate() {
            let (expected, actual) = (&trial.threads[thread].expected[output], word & stored);
            if !matches!(expected, Expected::Bits(bits) if *bits == actual)
                && !expected.allows(actual, width)
            {
                wrong.push(Wrong { thread, output, actual });
            }
        }
    }
    (!wrong.is_empty()).then_some(Fault::Wrong(wrong))
}
