//! Clients from their own packages, unmodified. Each script checks its own numbers.

use std::path::PathBuf;

use ptxe_tests::{Run, built, in_repository};

use crate::{devices_and_sizes, exec};

fn python_packages() -> PathBuf {
    let requirements = [
        "numba-cuda[cu13]==0.30.4",
        "numba==0.68.1",
        "cuda-bindings==13.5.1",
        "cuda-core==1.3.1",
        "cuda-toolkit==13.5.1",
        "triton==3.9.0",
    ];
    ptxe_setup::python_packages("clients", &requirements).unwrap()
}

fn script_passes(name: &str) {
    let packages = python_packages();
    let script = in_repository("tests/clients/python").join(name);
    let caches = in_repository("target/test-inputs/python");
    for (device, size) in devices_and_sizes() {
        let mut python = exec(&device, "python3");
        // As a site folder, so that its .pth files count, as they do after a plain `pip install`.
        python.arg("-c").arg(
            "import os, runpy, site, sys; del sys.argv[0]; site.addsitedir(sys.argv.pop(0)); \
             sys.path.insert(0, os.path.dirname(sys.argv[0])); runpy.run_path(sys.argv[0])",
        );
        python.args([&packages, &script]).arg(size).env("PYTHONPATH", &packages);
        python.env("TRITON_CACHE_DIR", caches.join("triton")).env("PYTHONPYCACHEPREFIX", &caches);
        assert_eq!(python.env_remove("PYTHONDONTWRITEBYTECODE").run().success(), "passed\n");
    }
}

#[test]
fn numba_cuda() {
    script_passes("numba_kernels.py");
}

#[test]
fn triton() {
    script_passes("triton_kernels.py");
}

#[test]
fn cuda_bindings_and_cuda_core() {
    script_passes("nvrtc_kernels.py");
}

#[test]
fn cudarc() {
    let nvrtc = ptxe_tools::cuda_toolkit().unwrap().library_dir();
    for (device, size) in devices_and_sizes() {
        let mut client = exec(&device, built("cudarc-client"));
        assert_eq!(client.arg(size).env("LD_LIBRARY_PATH", &nvrtc).run().success(), "passed\n");
    }
}
