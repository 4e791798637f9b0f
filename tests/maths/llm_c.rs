//! llm.c's CUDA trainers, built by its own Makefile, beside its C trainer.

use std::process::Command;

use ptxe_tests::{Run, exec, frameworks, git_checkout, is_full_run, python_in, python_packages};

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
    let toolkit = ptxe_tools::cuda_toolkit().unwrap();
    // The headers of a whole toolkit: cuBLAS's, and the profiler's and NVTX's.
    let tools =
        ptxe_setup::pinned_python_packages("profiling", include_str!("python/profiling.txt"))
            .unwrap();
    let includes =
        [toolkit.root.clone(), frameworks().join("nvidia/cu13"), tools.join("nvidia/cu13")];
    let includes = includes.map(|it| format!("-I{}/include", it.display())).join(" ");
    let mut make = exec("cpu", "make");
    make.args(["CC=cc", "GPU_COMPUTE_CAPABILITY=80", "NO_MULTI_GPU=1", "NO_USE_MPI=1"]);
    make.args([
        format!("NVCC={}", toolkit.program("nvcc").display()),
        format!("NVCC_INCLUDES={includes}"),
    ]);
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
        train.args(["-b", "4", "-t", "64", "-l", "1e-4", "-m", "1", "-g", "2"]).args(options);
        let found = losses(&train.current_dir(&folder).run().success());
        println!("{trainer} {options:?}: {found:?}, for {expected:?}");
        assert!(
            found.len() == STEPS
                && found.iter().zip(&expected).all(|(found, it)| (found - it).abs() < tolerance)
        );
    }
}
