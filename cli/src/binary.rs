//! What, apart from its kernels, can keep a compiled program from running on ptxe.

use cuda_abi::UNSUPPORTED_DRIVER_FUNCTIONS;
use ptxe_runtime::image::{HostBinary, RELINK_ADVICE};

/// NVIDIA's libraries that have its runtime linked in, by the start of their names.
const CLOSED_LIBRARIES: [&str; 10] = [
    "libcublas",
    "libcudnn",
    "libcufft",
    "libcurand",
    "libcusolver",
    "libcusparse",
    "libcutensor",
    "libnccl",
    "libnpp",
    "libnvjpeg",
];

/// Those that ptxe replaces, and the compilers, which need no driver.
const OTHER_NVIDIA_LIBRARIES: [&str; 5] =
    ["libcuda.so", "libcudart.so", "libnvrtc", "libnvJitLink", "libnvvm"];

macro_rules! names {
    ($($name:ident)*) => { &[$(stringify!($name)),*] };
}

const UNSUPPORTED_RUNTIME_CALLS: &[&str] = cuda_abi::for_each_unsupported_runtime_symbol!(names);

/// Whether the name alone says all that matters about a shared library.
pub fn is_nvidias_library(name: &str) -> bool {
    CLOSED_LIBRARIES.iter().chain(&OTHER_NVIDIA_LIBRARIES).any(|start| name.starts_with(start))
}

/// The reasons why the binary cannot work, each with its fix.
pub fn linkage_problems(binary: &HostBinary) -> Vec<String> {
    let mut problems = Vec::new();
    if binary.has_nvidia_runtime {
        problems.push(RELINK_ADVICE.to_owned());
    }
    for library in &binary.libraries {
        if CLOSED_LIBRARIES.iter().any(|name| library.starts_with(name)) {
            problems.push(format!(
                "it needs {library}, which works only with NVIDIA's driver. Build it without that library"
            ));
        }
        let version = library.strip_prefix("libcudart.so.");
        if version.is_some_and(|version| version != "12" && version != "13") {
            problems.push(format!("it needs {library}. Build it with CUDA 12 or 13"));
        }
    }
    problems
}

/// The functions that it imports and ptxe lacks. It works for as long as it does not call them.
pub fn unsupported_imports(binary: &HostBinary) -> Vec<&str> {
    let is_lacking = |name: &&str| {
        let unversioned = name.split('_').next();
        UNSUPPORTED_RUNTIME_CALLS.contains(name)
            || UNSUPPORTED_DRIVER_FUNCTIONS.lines().any(|call| Some(call) == unversioned)
    };
    binary.imports.iter().map(String::as_str).filter(is_lacking).collect()
}
