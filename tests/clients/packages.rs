//! Clients from their own packages, unmodified. Each script checks its own numbers.

use ptxe_tests::{Run, built, in_repository, python_in, python_packages};

use crate::{devices_and_sizes, devices_and_sizes_with, exec};

fn script_passes(name: &str, emulated: &[&str]) {
    let environment = tempfile::tempdir().unwrap();
    let python = python_in(environment.path(), &python_packages());
    let script = in_repository("tests/clients/python").join(name);
    for (device, size) in devices_and_sizes_with(emulated) {
        let mut client = exec(&device, &python);
        client.env("TRITON_CACHE_DIR", in_repository("target/test-inputs/triton"));
        assert_eq!(client.arg("-B").arg(&script).arg(size).run().success(), "passed\n");
    }
}

#[test]
fn numba_cuda() {
    script_passes("numba_kernels.py", &["emu:dg2"]);
}

#[test]
fn triton() {
    script_passes("triton_kernels.py", &["emu:bmg"]);
}

#[test]
fn triton_matrices() {
    script_passes("triton_matrices.py", &[]);
}

#[test]
fn cuda_bindings_and_cuda_core() {
    script_passes("nvrtc_kernels.py", &[]);
}

#[test]
fn the_bindings_of_the_runtime_and_of_nvml() {
    script_passes("runtime_bindings.py", &["emu:bmg", "emu:dg2"]);
}

#[test]
fn two_emulated_cards_exchange_data() {
    let environment = tempfile::tempdir().unwrap();
    let python = python_in(environment.path(), &python_packages());
    for device in ["emu:bmg", "emu:dg2"] {
        let mut client = exec(device, &python);
        client.arg("-B").arg(in_repository("tests/clients/python/two_cards.py"));
        let output = client.env("PTXE_EMU_CARDS", "2").run();
        assert_eq!(output.stderr, "");
        assert_eq!(output.success(), "passed\n");
    }
}

#[test]
fn cudarc() {
    let nvrtc = ptxe_tools::cuda_toolkit().unwrap().library_dir();
    for (device, size) in devices_and_sizes() {
        let mut client = exec(&device, built("cudarc-client"));
        assert_eq!(client.arg(size).env("LD_LIBRARY_PATH", &nvrtc).run().success(), "passed\n");
    }
}
