//! Gets hold of a pip, even where Python has none, and downloads with it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::apt::Apt;
use crate::staging::{Stage, files_with_extension, run_quietly, run_showing_progress};

/// Downloads exactly the wheels in `requirements`, which pins each by hash, and returns their paths.
pub fn download(stage: &Stage, requirements: &str) -> Result<Vec<PathBuf>> {
    let list = stage.scratch.join("requirements.txt");
    fs::write(&list, requirements)?;
    // An earlier attempt may have had other pins.
    let folder = stage.downloads.join(ptxe_tools::cache::Key::of([requirements]).to_hex());
    let mut pip = pip(stage)?;
    pip.args(["download", "--no-deps", "--only-binary=:all:", "--require-hashes"]);
    run_showing_progress(pip.arg("--requirement").arg(list).arg("--dest").arg(&folder), "pip")?;
    Ok(files_with_extension(&folder, "whl")?)
}

/// Installs exactly the wheels in `requirements`, which pins each by hash.
pub fn install(stage: &Stage, requirements: &str) -> Result<()> {
    // pip runs in the scratch folder.
    fs::write(stage.scratch.join("requirements.txt"), requirements)?;
    let mut pip = pip(stage)?;
    pip.args(["install", "--no-user", "--no-deps", "--only-binary=:all:", "--require-hashes"]);
    pip.args(["--requirement=requirements.txt", "--target"]).arg(&stage.contents);
    run_showing_progress(&mut pip, "pip")
}

/// The system's pip, or one from Python's `venv`, or the distribution's package unpacked privately.
fn pip(stage: &Stage) -> Result<Command> {
    let run_with = |python: &Path| {
        let mut command = Command::new(python);
        command.args(["-m", "pip", "--disable-pip-version-check"]);
        // The current folder would be on Python's path, and /tmp is often too small.
        command.current_dir(&stage.scratch).env("TMPDIR", &stage.scratch);
        command.env_remove("PIP_REQUIRE_VIRTUALENV");
        command
    };
    let python = Path::new("python3");
    if run_quietly(run_with(python).arg("--version")).is_ok() {
        return Ok(run_with(python));
    }
    let environment = stage.scratch.join("venv");
    if run_quietly(Command::new(python).args(["-I", "-m", "venv"]).arg(&environment)).is_ok() {
        return Ok(run_with(&environment.join("bin/python")));
    }

    eprintln!("Python has no pip here: borrowing the distribution's, without installing it");
    let root = stage.scratch.join("python");
    Apt::for_this_system(stage)
        .and_then(|apt| apt.unpack(&["python3-pip"], &root))
        .context("pip is not installed: install Python 3 with pip")?;
    // Python came along if the system had none.
    let unpacked = root.join("usr/bin/python3");
    let mut command =
        run_with(if unpacked.exists() { &unpacked } else { Path::new("/usr/bin/python3") });
    command.env("PYTHONPATH", root.join("usr/lib/python3/dist-packages"));
    let libraries = ptxe_tools::Package::LIBRARY_DIRS.map(|folder| root.join(folder));
    command.env("LD_LIBRARY_PATH", std::env::join_paths(libraries)?);
    Ok(command)
}
