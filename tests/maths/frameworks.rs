//! PyTorch, CuPy and JAX, as their package managers install them. Each script checks its own numbers.

use std::path::PathBuf;
use std::process::Command;
use std::sync::Mutex;

use ptxe_tests::{
    Run, conda_packages, frameworks, git_checkout, in_repository, is_full_run, python_in,
};

use crate::script;

fn pytorch() -> PathBuf {
    static FETCHING: Mutex<()> = Mutex::new(());
    let _turn = FETCHING.lock();
    conda_packages("pytorch-whole", &["pytorch=2.10.0=cuda129_mkl_py313*", "transformers"])
        .join("bin/python")
}

fn passes(command: &mut Command) {
    let output = command.env("CUPY_CACHE_DIR", in_repository("target/test-inputs/cupy")).run();
    assert!(!output.stderr.contains("ptxe: cu"), "{output}");
    let text = output.success();
    print!("{text}");
    assert!(text.ends_with("passed\n"));
}

#[test]
fn pytorch_runs_distilgpt2_and_resnet_18_in_a_full_run() {
    if is_full_run() {
        passes(&mut script("cpu", &pytorch(), "pytorch_models.py"));
    }
}

#[test]
fn pytorch_trains_small_nets_in_a_full_run() {
    if is_full_run() {
        passes(&mut script("sim:bmg", &pytorch(), "pytorch_training.py"));
    }
}

#[test]
fn cupy_and_jax_match_numpy_in_a_full_run() {
    if !is_full_run() {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let python = python_in(folder.path(), &frameworks());
    for device in ["cpu", "sim:bmg"] {
        passes(&mut script(device, &python, "cupy_maths.py"));
        passes(&mut script(device, &python, "jax_products.py"));
    }
}

/// Those of release 14.2.0. They are thousands, and compile as many kernels, so a seeded sample runs.
#[test]
fn a_sample_of_cupys_own_tests_passes_in_a_full_run() {
    if !is_full_run() {
        return;
    }
    let tests = git_checkout("cupy/cupy", "dc1552a32f5489bdf6a5a721dfd952a92d47d934")
        .join("tests/cupy_tests");
    let tools =
        ptxe_setup::pinned_python_packages("pytest", include_str!("python/pytest.txt")).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let mut python = script("cpu", &python_in(folder.path(), &frameworks()), "cupy_suite.py");
    python.env("PYTHONPATH", tools).env("CUPY_CACHE_DIR", in_repository("target/test-inputs/cupy"));
    print!("{}", python.arg(tests).current_dir(&folder).run().success());
}
