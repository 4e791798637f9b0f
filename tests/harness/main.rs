//! Gives each file in tests/cases its goldens, its validation, each IGC, and a run on each device.

mod case;
mod catalogue;
mod golden;
mod self_check;
mod snippets;
mod translation;
mod triggers;
mod unkind;
mod values;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use anyhow::{Result, anyhow};
use libtest_mimic::{Arguments, Trial};
use ptxe_tests::{Run, devices, emulated_sample, gxx, in_repository, is_full_run, nvcc};

use case::Case;

type Check = Box<dyn FnOnce(&Case) -> Result<()> + Send>;

fn main() -> ExitCode {
    let (mut trials, mut cases) = (self_check::trials(), Vec::new());
    for path in files_below(&in_repository("tests/cases"), "ptx") {
        match Case::read(&path) {
            Ok(case) if cases.iter().any(|other: &Case| other.name == case.name) => {
                let clash = anyhow!("{} has the name of another case", path.display());
                trials.push(trial(format!("{}::name", case.name), || Err(clash)));
            }
            Ok(case) => cases.push(case),
            Err(error) => trials.push(trial(format!("{}::header", stem(&path)), || Err(error))),
        }
    }
    for case in &cases {
        trials.extend(trials_of_file(case));
    }
    for source in files_below(&in_repository("tests/cases/cuda"), "cu") {
        trials.extend(trials_of_cuda_source(&source));
    }
    trials.extend(triggers::trials());
    // These are about IGC's versions and the simulator, whatever device is being tested.
    if devices().iter().any(|device| device.starts_with("sim:")) {
        trials.extend(catalogue::trials());
        trials.extend(unkind::trials());
        cases.extend(catalogue::cases_with_snippets());
        trials.extend(snippets::trials(cases));
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn trials_of_file(case: &Case) -> Vec<Trial> {
    let copy = case.clone();
    let mut trials = vec![trial(format!("{}::golden", case.name), move || golden::check(&copy))];
    if case.refusal.is_empty() {
        let devices = devices().into_iter().chain(emulated_sample(&case.name, 10));
        let devices = devices.filter(|device| case.runs_on(device)).collect();
        let copy = case.clone();
        trials.extend(trials_of_kernel(&case.name, devices, move || Ok(copy.clone())));
    } else {
        let copy = case.clone();
        trials.push(trial(format!("{}::refusal", case.name), move || values::check_refusal(&copy)));
    }
    trials
}

/// nvcc's output changes with its version, so it has no goldens.
fn trials_of_cuda_source(source: &Path) -> Vec<Trial> {
    let builds: [(&str, &[&str]); 2] = [("release", &[]), ("debug", &["-G"])];
    let trials = builds.into_iter().flat_map(|(build, flags)| {
        let (name, source) = (format!("nvcc_{}_{build}", stem(source)), source.to_owned());
        trials_of_kernel(&name, devices(), move || {
            let header = Command::new(gxx(&source, &[], "reference")).run().success();
            let flags = [&["-arch=compute_80", "-ptx"], flags].concat();
            Case::with_header(&nvcc(&source, &flags, "kernel.ptx"), &header)
        })
    });
    trials.collect()
}

fn trials_of_kernel(
    name: &str,
    devices: Vec<String>,
    case: impl Fn() -> Result<Case> + Clone + Send + 'static,
) -> Vec<Trial> {
    let mut trials = Vec::new();
    let mut add = |step: &str, check: Check| {
        let case = case.clone();
        trials.push(trial(format!("{name}::{step}"), move || check(&case()?)));
    };
    add("compiles", Box::new(translation::check_with_every_compiler));
    for device in devices {
        if device == "sim:dg2" && is_full_run() {
            let on_old_igc =
                |case: &Case| values::check(&case.with_options(&["--igc", "1.0"]), "sim:dg2");
            add("sim:dg2-old-igc", Box::new(on_old_igc));
        }
        add(&device.clone(), Box::new(move |case| values::check(case, &device)));
    }
    trials
}

fn trial(name: String, check: impl FnOnce() -> Result<()> + Send + 'static) -> Trial {
    Trial::test(name, move || check().map_err(|error| format!("{error:#}").into()))
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

fn files_below(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).expect("the cases' folder exists") {
        let path = entry.expect("the cases' folder is readable").path();
        if path.is_dir() {
            files.extend(files_below(&path, extension));
        } else if path.extension().is_some_and(|found| found == extension) {
            files.push(path);
        }
    }
    files.sort();
    files
}
