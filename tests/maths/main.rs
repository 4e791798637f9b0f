//! cuBLAS and its kin under `ptxe exec`: each beside NumPy, and in a full run the applications that call them.

mod exports;
mod frameworks;
mod libraries;
mod llama_cpp;
mod llm_c;

use std::path::Path;
use std::process::Command;

use ptxe_tests::{exec, in_repository};

fn script(device: &str, python: &Path, name: &str) -> Command {
    let mut command = exec(device, python);
    command.arg("-B").arg(in_repository("tests/maths/python").join(name));
    command
}
