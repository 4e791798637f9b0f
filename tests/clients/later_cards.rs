//! The instructions of Ada, Hopper and Blackwell, beside models in NumPy.

use std::fs;

use ptxe_tests::{
    Run, assert_all_rows_reached, in_repository, is_full_run, python_in, python_packages,
};

use crate::{exec, nvcc, source};

/// Gives the modules that the script has loaded. A quick run has only the devices that it names.
fn run(name: &str, capability: &str, quick: &[&str]) -> Vec<String> {
    let [environment, saved] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let python = python_in(environment.path(), &python_packages());
    let script = in_repository("tests/clients/python").join(name);
    let devices = if is_full_run() { &["cpu", "sim:bmg", "sim:dg2"] } else { quick };
    for device in devices {
        let mut client = exec(device, &python);
        client.env("PTXE_CAPABILITY", capability).env("SAVED_PTX", saved.path());
        client.env("TRITON_CACHE_DIR", in_repository("target/test-inputs/triton"));
        let output = client.arg("-B").arg(&script).arg("256").run().success();
        assert_eq!(output, "passed\n", "{name} at {capability} on {device}");
    }
    let files = fs::read_dir(saved.path()).unwrap();
    files.map(|file| fs::read_to_string(file.unwrap().path()).unwrap()).collect()
}

fn cases<const N: usize>(names: [&str; N]) -> [String; N] {
    names.map(|name| fs::read_to_string(in_repository(&format!("tests/cases/{name}.ptx"))).unwrap())
}

#[test]
fn triton_writes_for_each_capability() {
    run("triton_later_cards.py", "9.0", &["cpu", "sim:bmg"]);
    run("triton_later_cards.py", "10.0", &["sim:bmg"]);
    if is_full_run() {
        for capability in ["8.9", "12.0"] {
            run("triton_later_cards.py", capability, &[]);
        }
        for capability in ["8.9", "9.0", "10.0", "12.0"] {
            run("triton_matrices.py", capability, &[]);
        }
    }
}

#[test]
fn bulk_copies_and_clusters() {
    let mut sources = run("later_instructions.py", "8.0", &["cpu", "sim:bmg"]);
    sources.extend(run("later_copies.py", "9.0", &["sim:bmg", "sim:dg2"]));
    sources.extend(cases([
        "bulk_copy_and_reduction",
        "bulk_copy_forms",
        "cluster_of_one_block",
        "tensor_map_made_by_a_kernel",
    ]));
    assert_all_rows_reached("bulk.ron", &sources);
}

#[test]
fn sparse_scaled_and_warpgroup_products() {
    let mut sources = run("later_matrices.py", "8.0", &["sim:bmg"]);
    sources.extend(cases(["warpgroup_products", "warpgroup_frees_its_tile"]));
    for file in ["matrix_in_blocks.ron", "matrix_of_bytes.ron", "warpgroup.ron"] {
        assert_all_rows_reached(file, &sources);
    }
}

#[test]
fn tensor_memory() {
    assert_all_rows_reached("tensor_memory.ron", &run("tensor_memory.py", "8.0", &["sim:bmg"]));
}

/// `nvcc_programs` runs these programs.
#[test]
fn programs_reach_each_call_of_the_device_runtime() {
    let ptx_of = |name: &str| {
        let file =
            nvcc(&source(&format!("{name}.cu")), &["-ptx", "-rdc=true", "-arch=sm_80"], name);
        fs::read_to_string(file).unwrap()
    };
    let programs = ["child_launches", "device_queries", "conditional_nodes"].map(ptx_of);
    let cases = cases(["child_launches", "grid_barrier_of_the_device_runtime"]);
    assert_all_rows_reached("device_runtime.ron", &[&programs[..], &cases].concat());
}
