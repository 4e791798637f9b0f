//! llm.c's CUDA trainers, built by its own Makefile, beside its C trainer.

use std::process::Command;

use ptxe_tests::{
    Run, conda_packages, exec, git_checkout, is_full_run, python_in, python_packages,
};

use crate::script;

const COMMIT: &str = "f1e2ace651495b74ae22d45d1723443fd00ecd3a";
const STEPS: usize = 8;

fn losses(output: &str) -> Vec<f64> {
    let steps = output.lines().filter(|line| line.starts_with("step "));
    let loss = |line: &str| line.split_once("loss ")?.1.split(' ').next()?.parse().ok();
    steps.filter_map(loss).take(STEPS).collect()
}

#[test]
fn its_trainers_follow_the_losses_of_the_c_version_in_a_full_run() {
    if !is_full_run() {
        return;
    }
    let (sources, folder) = (git_checkout("karpathy/llm.c", COMMIT), tempfile::tempdir().unwrap());
    // Its bf16 trainer calls `cudaMemAdvise` as CUDA 12 has it.
    let parts = [
        "cuda-nvcc-impl=12.9",
        "libcublas-dev",
        "cuda-nvtx-dev",
        "cuda-nvml-dev",
        "cuda-profiler-api",
    ];
    let nvcc = conda_packages("toolkit-12", &parts).join("bin/nvcc");
    let mut make = exec("cpu", "make");
    make.args(["CC=cc", "GPU_COMPUTE_CAPABILITY=80", "NO_MULTI_GPU=1", "NO_USE_MPI=1"]);
    make.arg(format!("NVCC={}", nvcc.display()));
    make.args(["train_gpt2", "train_gpt2fp32cu", "train_gpt2cu"])
        .current_dir(&sources)
        .run()
        .success();

    let python = python_in(&folder.path().join("python"), &python_packages());
    script("cpu", &python, "tiny_gpt2.py").current_dir(&folder).run().success();
    let expected =
        losses(&Command::new(sources.join("train_gpt2")).current_dir(&folder).run().success());
    assert!(expected.len() == STEPS && expected[0] - expected[STEPS - 1] > 0.1, "{expected:?}");
    let bf16 = ["-e", "gpt2_bf16.bin", "-x", "8", "-d", "256"];
    for (trainer, options, tolerance) in [
        ("train_gpt2fp32cu", &[][..], 1e-3),
        ("train_gpt2cu", &bf16, 0.02),
        ("train_gpt2cu", &[&bf16[..], &["-ge", "2"]].concat(), 0.02),
    ] {
        let mut train = exec("cpu", sources.join(trainer));
        train.args(["-b", "4", "-t", "64", "-l", "1e-4", "-m", "1", "-g", "1"]).args(options);
        let found = losses(&train.current_dir(&folder).run().success());
        println!("{trainer} {options:?}: {found:?}, for {expected:?}");
        assert!(
            found.len() == STEPS
                && found.iter().zip(&expected).all(|(found, it)| (found - it).abs() < tolerance)
        );
    }
}
