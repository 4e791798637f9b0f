//! Runs a batch of forms on each device, and holds the results against the model.

use std::fs;
use std::path::PathBuf;

use bytemuck::cast_slice_mut;
use ptxe_runtime::Launch;
use ptxe_tests::Machine;
use ptxe_tests::nvidia::Lacking;

use crate::form::{Expected, Form};
use crate::kernel;
use crate::values::{mask, tuples};

/// Fills the results, so that a store that was lost shows.
const UNWRITTEN: u64 = 0x5a5a_5a5a_5a5a_5a5a;

pub struct Bench(pub Machine);

/// A form with its operands, and what the model makes of them.
pub struct Trial<'a> {
    form: &'a Form,
    inputs: Vec<Vec<u64>>,
    expected: Vec<Vec<Expected>>,
}

impl<'a> Trial<'a> {
    pub fn new(form: &'a Form, cases: usize) -> Self {
        let seed = form
            .text
            .bytes()
            .fold(0_u64, |seed, byte| seed.wrapping_mul(31).wrapping_add(byte.into()));
        let inputs = tuples(&form.inputs, cases, seed);
        Self { form, expected: inputs.iter().map(|inputs| (form.model)(inputs)).collect(), inputs }
    }

    /// `results` gives each case's record, from this form's first result on.
    fn fault<'r>(&self, results: impl Iterator<Item = &'r [u64]>) -> Option<String> {
        let mut wrong = 0;
        let mut examples = String::new();
        for ((inputs, expected), record) in self.inputs.iter().zip(&self.expected).zip(results) {
            assert_eq!(expected.len(), self.form.outputs.len(), "the model of {}", self.form.name);
            for (index, (expected, width)) in expected.iter().zip(&self.form.outputs).enumerate() {
                let actual = record[index] & mask(if *width == 1 { 32 } else { *width });
                if !expected.allows(actual, *width) {
                    wrong += 1;
                    if wrong <= 2 {
                        let (name, expected) =
                            (crate::form::OUTPUTS[index], expected.describe(*width));
                        examples +=
                            &format!("; {inputs:x?} gave {name} = {actual:#x}, not {expected}");
                    }
                }
            }
        }
        (wrong > 0).then(|| format!("{wrong} of {} wrong{examples}", self.inputs.len()))
    }
}

impl Bench {
    /// One line for each form that fails. A kernel that does not run is halved to find the cause.
    pub fn faults(&self, trials: &[Trial<'_>]) -> Vec<String> {
        let forms: Vec<&Form> = trials.iter().map(|trial| trial.form).collect();
        let report = |form: &Form, fault: &str| {
            let title = if form.text.contains('\n') { &form.name } else { &form.text };
            format!("{} `{title}` {fault}", self.0.name)
        };
        match (self.launch(&forms, trials), trials) {
            (Ok(results), _) => {
                let length = kernel::record_lengths(&forms).1;
                let mut start = 0;
                let check = |trial: &Trial<'_>| {
                    let fault = trial.fault(results.chunks(length).map(|record| &record[start..]));
                    start += trial.form.outputs.len();
                    Some(report(trial.form, &fault?))
                };
                trials.iter().filter_map(check).collect()
            }
            (Err(error), [trial]) if error.is::<Lacking>() => {
                println!("{}", report(trial.form, "is not on this card"));
                Vec::new()
            }
            (Err(error), [trial]) => {
                let error = error.to_string();
                vec![report(trial.form, &error.lines().take(2).collect::<Vec<_>>().join(" "))]
            }
            (Err(error), _) => {
                let (first, second) = trials.split_at(trials.len() / 2);
                let faults = [self.faults(first), self.faults(second)].concat();
                if faults.is_empty() && !error.is::<Lacking>() {
                    return vec![format!("{} {}: {error}", self.0.name, keep(&forms).display())];
                }
                faults
            }
        }
    }

    fn launch(&self, forms: &[&Form], trials: &[Trial<'_>]) -> anyhow::Result<Vec<u64>> {
        let cases = trials[0].inputs.len();
        let mut records: Vec<u64> = Vec::new();
        for case in 0..cases {
            trials.iter().for_each(|trial| records.extend_from_slice(&trial.inputs[case]));
        }
        let mut results = vec![UNWRITTEN; cases * kernel::record_lengths(forms).1];
        let launch = Launch::linear((cases / kernel::BLOCK) as u32, kernel::BLOCK as u32);
        let mut buffers =
            [cast_slice_mut(&mut records), cast_slice_mut(&mut results), &mut vec![0; 32 * cases]];
        self.0.run(&kernel::text(forms), "sweep", &launch, &mut buffers)?;
        Ok(results)
    }
}

/// Saves the kernel of these forms for a look by hand.
pub fn keep(forms: &[&Form]) -> PathBuf {
    let path = PathBuf::from(env!("CARGO_TARGET_TMPDIR"))
        .join(format!("sweep-{}.ptx", forms[0].name.replace(' ', "-")));
    fs::write(&path, kernel::text(forms)).expect("the build folder is writable");
    path
}
