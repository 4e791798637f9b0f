//! The two versions of CUDA.

use std::path::PathBuf;
use std::process::Command;
use std::sync::Mutex;

use ptxe_tests::Run;

pub fn nvcc_13() -> PathBuf {
    ptxe_tools::cuda_toolkit().unwrap().program("nvcc")
}

/// No wheel has nvcc 12, so this needs `micromamba`, and is for full runs.
pub fn nvcc_12() -> PathBuf {
    static FETCHING: Mutex<()> = Mutex::new(());
    let _turn = FETCHING.lock();
    let toolkit = ptxe_tools::home().join("cuda-12");
    let nvcc = toolkit.join("bin/nvcc");
    if !nvcc.exists() {
        let mut create = Command::new("micromamba");
        create.args(["create", "--yes", "--no-deps", "--channel", "conda-forge", "--prefix"]);
        create.arg(&toolkit).args(include_str!("nvcc-12.txt").lines()).run().success();
    }
    nvcc
}

/// g++'s three flags for CUDA 12's headers, and then the path of NVIDIA's `libcudart.so.12`.
pub fn cuda_12_flags() -> [String; 4] {
    let wheel = include_str!("../../runtime/cuda-abi/cuda-12-headers.txt");
    let packages = ptxe_setup::pinned_python_packages("cuda-12-headers", wheel).unwrap();
    let runtime = packages.join("nvidia/cuda_runtime");
    // The wheel lacks the `crt` folder, which CUDA 13's toolkit supplies.
    let [own, crt] = [&runtime, &ptxe_tools::cuda_toolkit().unwrap().root]
        .map(|root| format!("-I{}/include", root.display()));
    ["-w".to_owned(), own, crt, format!("{}/lib/libcudart.so.12", runtime.display())]
}
