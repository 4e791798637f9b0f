//! What the remedies for wrong values cost: the kernels as they are built, and with all of those off.

use anyhow::{Context as _, Result, anyhow};
use ptxe_runtime::{Arg, Context, Device, Launch, Settings};
use ptxe_software_driver::sim;
use ptxe_workarounds::{Action, Compiler, Entry, Symptom};

use crate::report::{Targets, geometric_mean, print_table};
use crate::twins::Choice;
use crate::workloads::{Input, Maker, Workload};

const DEVICES: [&str; 2] = ["sim:bmg", "sim:dg2"];

pub fn run(choice: &Choice, targets: &mut Targets) -> Result<()> {
    sim::configure(sim::Settings {
        keep_reports: true,
        ..sim::Settings::from_env().map_err(|text| anyhow!(text))?
    });
    let mut rows: Vec<Vec<String>> =
        choice.workloads().map(|(name, _)| vec![name.into()]).collect();
    for device in DEVICES {
        let mut settings = Settings::from_env()?;
        settings.device = Some(device.to_owned());
        let with_remedies = instructions(&settings, choice)?;
        let tables = settings.tables()?;
        let entries = tables.catalogue().iter().filter(|entry| cures_wrong_values(entry));
        settings.workarounds.extend(entries.map(|entry| (entry.id.clone(), false)));
        let mut ratios = Vec::new();
        let pairs = with_remedies.into_iter().zip(instructions(&settings, choice)?);
        for (row, (with, without)) in rows.iter_mut().zip(pairs) {
            let ratio = with as f64 / without as f64;
            row.extend([format!("{with} / {without}"), format!("{ratio:.3}")]);
            ratios.push(ratio);
        }
        let measure = format!("Cost of the remedies on `{device}`, geometric mean, in percent");
        targets.at_most(measure, 100.0 * (geometric_mean(&ratios) - 1.0), 3.0);
    }
    let header = ["Kernel", DEVICES[0], "Ratio", DEVICES[1], "Ratio"];
    print_table("Instructions with the remedies for wrong values / without", &header, &rows);
    Ok(())
}

fn cures_wrong_values(entry: &Entry) -> bool {
    entry.compiler == Compiler::Igc
        && entry.symptoms.contains(&Symptom::WrongValue)
        && entry.action != Some(Action::NeverEmitted)
}

/// How many each kernel executes.
fn instructions(settings: &Settings, choice: &Choice) -> Result<Vec<u64>> {
    let context = Context::new(&Device::open(settings)?)?;
    let module = context.load("kernels.ptx", &std::fs::read(choice.suite.ptx(choice.ftz))?)?;
    let count = |name: &str, workload: Workload| -> Result<u64> {
        let mut buffers = vec![context.zeroed(4 * workload.output_words)?];
        let mut arguments: Vec<Arg> = vec![buffers[0].address().into()];
        for input in &workload.inputs {
            match input {
                Input::Buffer(bytes) => {
                    let buffer = context.upload(bytes)?;
                    arguments.push(buffer.address().into());
                    buffers.push(buffer);
                }
                Input::Value(bytes) => arguments.push(u32::from_le_bytes(*bytes).into()),
            }
        }
        let (stream, launch) = (context.stream()?, Launch::new(workload.grid, workload.block));
        stream.launch(&module.kernel(name)?, &launch, &arguments)?;
        stream.synchronize()?;
        Ok(sim::take_reports().pop().context("the launch made no report")?.instructions)
    };
    let counted = |(name, make): (&str, Maker)| count(name, make(1)).context(name.to_owned());
    choice.workloads().map(counted).collect()
}
