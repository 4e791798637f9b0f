//! What, apart from its kernels, can keep a compiled program from running on ptxe.

use std::collections::HashSet;
use std::sync::LazyLock;

use cuda_abi::{STAND_INS, UNSUPPORTED_DRIVER_FUNCTIONS};
use ptxe_redirect::is_closed_library;
use ptxe_runtime::image::HostBinary;
use ptxe_setup::{libraries, stand_ins};

/// Those that ptxe replaces, and the compilers, which need no driver.
const OTHER_NVIDIA_LIBRARIES: [&str; 6] =
    ["libcuda.so", "libcudart.so", "libnvidia-ml.so", "libnvrtc", "libnvJitLink", "libnvvm"];

macro_rules! names {
    ($($name:ident)*) => { &[$(stringify!($name)),*] };
}

const UNSUPPORTED_RUNTIME_CALLS: &[&str] = cuda_abi::for_each_unsupported_runtime_symbol!(names);

/// They are read from ptxe's libraries, without which no program runs at all.
static MATHS_STUBS: LazyLock<HashSet<String>> = LazyLock::new(|| {
    let folder = std::env::current_exe().ok().and_then(|ptxe| libraries::find(&ptxe));
    let maths = STAND_INS.iter().filter(|it| it.works && !it.is_probed);
    let stubs =
        maths.filter_map(|it| stand_ins::stubs_of(&folder.as_ref()?.join(it.plain_name())).ok());
    stubs.flatten().collect()
});

/// Whether the name alone says all that matters about a shared library.
pub fn is_nvidias_library(name: &str) -> bool {
    is_closed_library(name) || OTHER_NVIDIA_LIBRARIES.iter().any(|start| name.starts_with(start))
}

/// The reasons why the binary cannot work, each with its fix.
pub fn linkage_problems(binary: &HostBinary) -> Vec<String> {
    let is_too_old = |library: &&String| {
        let version = library.strip_prefix("libcudart.so.");
        version.is_some_and(|version| !matches!(version.split('.').next(), Some("12" | "13")))
    };
    let runtimes = binary.libraries.iter().filter(is_too_old);
    let runtimes =
        runtimes.map(|library| format!("it needs {library}. Build it with CUDA 12 or 13"));
    binary.runtime_obstacle.iter().cloned().chain(runtimes).collect()
}

/// The libraries that it links and that do not run. It works for as long as it does not call them.
pub fn closed_libraries(binary: &HostBinary) -> Vec<&str> {
    let ours = || STAND_INS.iter().filter(|it| it.works).flat_map(|it| it.sonames);
    let fails = |name: &&str| is_closed_library(name) && !ours().any(|(soname, _)| soname == name);
    binary.libraries.iter().map(String::as_str).filter(fails).collect()
}

/// The functions that it imports and ptxe lacks. It works for as long as it does not call them.
pub fn unsupported_imports(binary: &HostBinary) -> Vec<&str> {
    let is_lacking = |name: &&str| {
        let unversioned = name.split('_').next();
        UNSUPPORTED_RUNTIME_CALLS.contains(name)
            || MATHS_STUBS.contains(*name)
            || UNSUPPORTED_DRIVER_FUNCTIONS.lines().any(|call| Some(call) == unversioned)
    };
    binary.imports.iter().map(String::as_str).filter(is_lacking).collect()
}
