//! `ptxe exec --compare`, and `ptxe reduce` on the cases that it saves.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use ptxe_tests::{Run, in_repository, nvcc, ptxe};

use crate::{devices_and_sizes, source};

const ROTATE_OFF: &str = "--device sim:bmg --workaround rotate-loses-negation=off";

/// Runs the chosen kernels of `compared.cu` in `folder`.
fn compared(folder: &Path, options: &str, kernels: &str) -> Command {
    let flags = ["-arch=compute_80", "-cudart", "shared"];
    let mut command = ptxe();
    command.current_dir(folder).arg("exec").args(options.split(' ')).arg("--");
    command.arg(nvcc(&source("compared.cu"), &flags, "compared")).arg(kernels);
    command
}

fn saved_cases(folder: &Path) -> Vec<PathBuf> {
    let files = fs::read_dir(folder).into_iter().flatten().map(|file| file.unwrap().path());
    files.filter(|file| file.extension().unwrap() == "ptx").collect()
}

#[test]
fn a_clean_program_gets_only_a_summary_and_runs_each_launch_once() {
    let folder = tempfile::tempdir().unwrap();
    // `scale` makes 3x + 1 of each value, three times; `gather` adds up the first 32 each time.
    let sums: u32 =
        [(3, 1), (9, 4), (27, 13)].map(|(times, plus)| 496 * times + 32 * plus).iter().sum();
    let [sampled, stepped, gathered, managed] = [16 + 49 + 148, 1 + 30, 63 + sums, 4 + 13 + 40];
    let expected =
        format!("launch 1\nlaunch 2\nlaunch 3\n{sampled} {stepped} {gathered} {managed} 6 192\n");
    for (device, _) in devices_and_sizes() {
        let output =
            compared(folder.path(), &format!("--compare --device {device}"), "clean").run();
        assert_eq!(output.stderr, "ptxe: compare: 10 launches of 5 kernels\n    5 agreeing\n");
        assert_eq!(output.success(), expected, "on {device}");
    }
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
}

#[test]
fn pointers_to_functions_follow_their_module() {
    let folder = tempfile::tempdir().unwrap();
    let output = compared(folder.path(), "--compare --device sim:bmg", "indirect").run();
    assert!(output.stderr.ends_with("    1 agreeing\n"), "{output}");
}

#[test]
fn the_miscompiled_kernel_is_named_and_its_case_is_reduced() {
    let folder = tempfile::tempdir().unwrap();
    let output = compared(folder.path(), &format!("--compare=1 {ROTATE_OFF}"), "rotate").run();
    let right = 3u32.wrapping_neg().rotate_left(7);
    output.failure(0, &[
            "launch 1 of `rotate` differs from its unoptimised build: at byte 12 of the allocation \
             that the variable `results` points into",
            &format!("{right:#010x} unoptimised"),
            "3 launches of 3 kernels\n    1 differing from the unoptimised build: `rotate`\n    2 agreeing\n",
        ],
    );

    // The case needs no option, and can be moved.
    let moved = folder.path().join("moved");
    fs::rename(folder.path().join("ptxe-cases"), &moved).unwrap();
    let [case] = &saved_cases(&moved)[..] else { panic!("{:?}", saved_cases(&moved)) };
    let small = moved.join("small.ptx");
    let reduce = |file: &Path| {
        let mut command = ptxe();
        command.arg("reduce").arg(file).arg("-o").arg(&small);
        command
    };
    reduce(case).run().success();
    let text = fs::read_to_string(&small).unwrap();
    assert!(text.lines().count() < 30 && text.contains("neg.s32"), "{text}");
    assert_eq!(text.matches(".entry").count(), 1, "{text}");

    let cured = reduce(case).args(["--workaround", "rotate-loses-negation=on"]).run();
    cured.failure(1, &["nothing to reduce", "`rotate` agrees"]);
    fs::write(case.with_extension("bin"), "short").unwrap();
    reduce(case).run().failure(1, &[".bin does not have the size"]);
    fs::write(case.with_extension("json"), "{").unwrap();
    reduce(case).run().failure(1, &[".json is no case"]);
}

#[test]
fn with_its_remedy_the_same_kernel_agrees() {
    let folder = tempfile::tempdir().unwrap();
    let output =
        compared(folder.path(), "--device sim:bmg", "rotate").env("PTXE_COMPARE", "1").run();
    assert_eq!(output.stderr, "ptxe: compare: 3 launches of 3 kernels\n    3 agreeing\n");
}

#[test]
fn a_bug_that_neither_build_has_a_remedy_for_shows_too() {
    let folder = tempfile::tempdir().unwrap();
    // IGC's pattern matching has this one, and is on even without optimisation.
    let entry = folder.path().join("table/rotate-loses-negation");
    let elsewhere = r#"(version: 1, id: "rotate-loses-negation", compiler: Igc, platforms: ["tgllp"],
        symptoms: [WrongValue], broken: {"2.40.14": ["tgllp"]}, explanation: "Not known on bmg.")"#;
    fs::create_dir_all(&entry)
        .and_then(|()| fs::write(entry.join("entry.ron"), elsewhere))
        .unwrap();
    let output =
        compared(folder.path(), "--compare --device sim:bmg --table table", "rotate").run();
    output.failure(0, &["1 differing from the unoptimised build: `rotate`\n"]);
}

#[test]
fn a_kernel_that_old_igc_cannot_build_unoptimised_is_still_compared() {
    let case = in_repository("tests/cases/wait_for_later_threads.ptx");
    let text = fs::read_to_string(&case).unwrap();
    let launch = text.lines().find_map(|line| line.strip_prefix("// run: ")).unwrap();
    let mut run = ptxe();
    run.arg("run").arg(case).args(["--device", "sim:dg2", "--igc", "1"]).args(launch.split(' '));
    let output = run.env("PTXE_COMPARE", "1").env("PTXE_LOG", "info").run();
    output.failure(0, &["trying with optimisation", "1 agreeing"]);
}

#[test]
fn races_and_float_atomics_differ_from_themselves() {
    let folder = tempfile::tempdir().unwrap();
    compared(folder.path(), "--compare --device sim:bmg --cases here", "racy").run().failure(
        0,
        &[
            "`race` differs from itself",
            "at byte 0 of the allocation that parameter 0 points into",
            "2 launches of 2 kernels\n    2 differing from itself: `race`, `sum_floats`\n",
        ],
    );
    assert_eq!(saved_cases(&folder.path().join("here")), [] as [PathBuf; 0]);
}

#[test]
fn launches_that_wait_for_the_host_are_named_as_not_compared_and_still_run() {
    let folder = tempfile::tempdir().unwrap();
    let mut command = compared(folder.path(), "--compare --device sim:bmg", "waiting");
    command.env("PTXE_COMPARE_TIMEOUT", "0.2").run().failure(
        0,
        &["2 with a launch that was not compared: `in_graph`, `wait_for_host`", "earlier work"],
    );
}

#[test]
fn wrong_counts_are_refused() {
    ptxe().args(["exec", "--compare=some", "true"]).run().failure(2, &["--compare"]);
    ptxe().args(["exec", "true"]).env("PTXE_COMPARE", "yes").run().failure(2, &["PTXE_COMPARE"]);
}
