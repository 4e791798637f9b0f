//! Large clients as their package managers install them. They are gigabytes, so only a full run has them.

use std::path::Path;

use ptxe_tests::{Run, frameworks, in_repository, is_full_run, python_in};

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
