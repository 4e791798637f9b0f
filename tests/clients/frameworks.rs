//! Large clients as their package managers install them. They are gigabytes, so only a full run has them.

use std::path::Path;
use std::process::Command;

use ptxe_tests::{Run, conda_packages, frameworks, in_repository, is_full_run, python_in};

use crate::{devices_and_sizes, exec};

fn script_passes(name: &str, packages: &Path, variables: &[(&str, &Path)]) {
    let folder = tempfile::tempdir().unwrap();
    let python = python_in(folder.path(), packages);
    for (device, size) in devices_and_sizes() {
        let mut client = exec(&device, &python);
        client
            .envs(variables.iter().copied())
            .env("CUPY_CACHE_DIR", in_repository("target/test-inputs/cupy"));
        client.arg("-B").arg(in_repository("tests/clients/python").join(name)).arg(size);
        assert_eq!(client.run().success(), "passed\n");
    }
}

#[test]
fn cupy_14_in_a_full_run() {
    if !is_full_run() {
        return;
    }
    script_passes("cupy_arrays.py", &frameworks(), &[]);
}

#[test]
fn cupy_13_in_a_full_run() {
    if !is_full_run() {
        return;
    }
    let packages =
        ptxe_setup::pinned_python_packages("cupy-13", include_str!("python/cupy-13.txt")).unwrap();
    // It takes NVRTC from a toolkit on the system, and does not look for a wheel's.
    let toolkit = packages.join("nvidia/cuda_nvrtc/lib");
    script_passes("cupy_arrays.py", &packages, &[("LD_LIBRARY_PATH", &toolkit)]);
}

#[test]
fn warp_in_a_full_run() {
    if !is_full_run() {
        return;
    }
    script_passes("warp_kernels.py", &frameworks(), &[]);
}

#[test]
fn jax_in_a_full_run() {
    if !is_full_run() {
        return;
    }
    script_passes("jax_functions.py", &frameworks(), &[]);
}

#[test]
fn llama_cpp_gives_the_tokens_of_its_cpu_backend_in_a_full_run() {
    if !is_full_run() {
        return;
    }
    const PROMPT: &str = "The river rises in the northern hills, runs south through a wide valley of farms and \
        orchards, passes under eleven stone bridges, and feeds three old mills before it comes to the harbour. \
        At the very end of its long journey the river flows into the";
    let installed = conda_packages("llama-cpp-whole", &["llama.cpp=7880=cuda129*"]);
    let model = in_repository("target/test-inputs/smollm2-q8_0.gguf");
    if !model.exists() {
        let folder = tempfile::tempdir().unwrap();
        let tools =
            ptxe_setup::pinned_python_packages("gguf", include_str!("python/gguf.txt")).unwrap();
        let mut convert = Command::new(python_in(folder.path(), &tools));
        convert
            .arg("-B")
            .arg(in_repository("tests/clients/python/small_model.py"))
            .arg(&model)
            .run()
            .success();
    }
    let complete = |backend: [&str; 2]| {
        let mut llama = exec("cpu", installed.join("bin/llama-completion"));
        llama.arg("-m").arg(&model).args([
            "-p",
            PROMPT,
            "--no-display-prompt",
            "--no-warmup",
            "-no-cnv",
        ]);
        llama.args(["-n", "8", "--temp", "0", "-t", "1", "-c", "256"]).args(backend).run()
    };
    let (expected, found) = (complete(["-dev", "none"]), complete(["-ngl", "99"]));
    assert!(found.stderr.contains("offloaded 31/31 layers"), "{found}");
    let prompt = found.stderr.lines().find(|line| line.contains("prompt eval time")).unwrap();
    assert!(prompt.contains(" 50 tokens"), "{prompt}");
    assert!(expected.stdout.split_whitespace().count() > 4, "{expected}");
    assert_eq!(found.success(), expected.success());
}
