//! Programs whose PTX comes from other compilers than NVIDIA's. Only a full run fetches those.

use std::env;
use std::path::PathBuf;
use std::process::Command;

use ptxe_tests::{Run, in_repository, is_full_run, python_packages};

use crate::exec;

/// Runs a program on each device and on the old IGC, under either preference.
fn prints_everywhere(command: impl Fn(&str) -> Command, expected: &str) {
    for device in ptxe_tests::devices() {
        let versions: &[_] = if device == "sim:dg2" { &[None, Some("1")] } else { &[None] };
        for (igc, prefer) in versions.iter().flat_map(|igc| [(igc, "visa"), (igc, "spirv")]) {
            println!("on {device} with IGC {igc:?}, preferring {prefer}");
            let mut client = command(&device);
            client.env("PTXE_PREFER", prefer).envs(igc.map(|version| ("PTXE_IGC", version)));
            assert_eq!(client.run().success(), expected);
        }
    }
}

/// `folder`, and then what the variable already lists.
fn search_path(variable: &str, folder: PathBuf) -> std::ffi::OsString {
    let rest = env::var_os(variable);
    env::join_paths([folder].into_iter().chain(rest.iter().flat_map(env::split_paths))).unwrap()
}

fn gcc_offloads(flags: &[&str]) {
    let root = ptxe_setup::system_packages("gcc-offload", &["gcc-12-offload-nvptx"]).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let program = folder.path().join("offload_loops");
    let mut gcc = Command::new("gcc-12");
    gcc.env("PATH", search_path("PATH", root.join("usr/bin")));
    for tools in ["usr/lib/gcc/x86_64-linux-gnu/12/", "usr/bin/"] {
        gcc.arg("-B").arg(root.join(tools));
    }
    gcc.args(["-O2", "-foffload=nvptx-none"]).args(flags);
    gcc.arg(in_repository("tests/clients/gcc/offload_loops.c")).arg("-o").arg(&program);
    gcc.run().success();
    let libraries = search_path("LD_LIBRARY_PATH", root.join("usr/lib/x86_64-linux-gnu"));
    let command = |device: &str| {
        let mut client = exec(device, &program);
        client.env("LD_LIBRARY_PATH", &libraries);
        client
    };
    prints_everywhere(command, "on the device: 1, sum: 499500, right\n");
}

#[test]
fn gccs_openacc_in_a_full_run() {
    if is_full_run() {
        gcc_offloads(&["-fopenacc"]);
    }
}

#[test]
fn gccs_openmp_in_a_full_run() {
    if is_full_run() {
        gcc_offloads(&["-fopenmp", "-foffload-options=-latomic"]);
    }
}

#[test]
fn halide_in_a_full_run() {
    if !is_full_run() {
        return;
    }
    let halide = ptxe_setup::pinned_python_packages("halide", include_str!("python/halide.txt"));
    let packages = env::join_paths([halide.unwrap(), python_packages()]).unwrap();
    let command = |device: &str| {
        let mut client = exec(device, "python3");
        client.arg("-B").arg(in_repository("tests/clients/python/halide_shared_tile.py"));
        client.env("PYTHONPATH", &packages);
        client
    };
    prints_everywhere(command, "passed\n");
}
