//! What it costs to check and to start programs as they are shipped.

use std::process::Command;

use anyhow::{Result, ensure};
use ptxe_tests::{Run, frameworks, ptxe, python_in};

use crate::report::{Targets, print_table};
use crate::timing::Time;

const IMPORTS: usize = 20;

pub fn run(targets: &mut Targets) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let mut check = ptxe();
    check
        .args(["check", "--target", "bmg"])
        .arg(ptxe_tests::llama::installed_alone().join("lib/libggml-cuda.so"));
    check.env("PTXE_CACHE", folder.path().join("cache"));
    let [mut cold, mut warm, mut plain, mut under_exec] = [Time::NEVER; 4];
    cold.improve(|| run_to_success(&mut check))?;
    warm.improve(|| run_to_success(&mut check))?;

    let python = python_in(&folder.path().join("python"), &frameworks());
    let mut commands = [Command::new(&python), ptxe()];
    commands[1].args(["exec", "--device", "cpu", "--"]).arg(&python);
    for command in &mut commands {
        command
            .args(["-c", "import cupy"])
            .env("PYTHONPYCACHEPREFIX", folder.path().join("bytecode"));
        command.env_remove("PYTHONDONTWRITEBYTECODE");
    }
    for _ in 0..IMPORTS {
        plain.improve(|| run_to_success(&mut commands[0]))?;
        under_exec.improve(|| run_to_success(&mut commands[1]))?;
    }

    let mut rows = Vec::new();
    for (title, (ratio, cells), limit) in [
        ("`ptxe check` of libggml-cuda, warm over cold", warm.beside(cold), 0.1),
        ("`import cupy`, under `ptxe exec` over plain", under_exec.beside(plain), 1.1),
    ] {
        targets.at_most(title, ratio, limit);
        rows.push([vec![title.to_owned()], cells].concat());
    }
    print_table("Shipped programs", &["Measure", "Wall ms", "Ratio"], &rows);
    Ok(())
}

fn run_to_success(command: &mut Command) -> Result<()> {
    let output = command.run();
    ensure!(output.code == Some(0), "{output}");
    Ok(())
}
