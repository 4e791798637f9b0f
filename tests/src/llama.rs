//! conda-forge's llama.cpp, and a small model for it.

use std::path::PathBuf;
use std::process::Command;
use std::sync::Mutex;

use crate::{Run, conda_packages, exec, in_repository, python_in};

/// Tests that run side by side share the downloads.
static FETCHING: Mutex<()> = Mutex::new(());

/// With all that it depends on, NVIDIA's libraries too.
pub fn installed() -> PathBuf {
    let _turn = FETCHING.lock();
    conda_packages("llama-cpp-whole", &["llama.cpp=7880=cuda129*"])
}

/// Without any library of NVIDIA's.
pub fn installed_alone() -> PathBuf {
    let _turn = FETCHING.lock();
    conda_packages(
        "llama-cpp",
        &["--no-deps", "llama.cpp=7880=cuda129*", "libstdcxx", "libgcc", "libgomp"],
    )
}

/// SmolLM2-135M-Instruct, with weights in a format such as `F16` or `Q8_0`.
pub fn model(format: &str) -> PathBuf {
    let programs = installed().join("bin");
    let _turn = FETCHING.lock();
    let [whole, model] =
        ["F16", format].map(|it| in_repository(&format!("target/test-inputs/smollm2-{it}.gguf")));
    if !whole.exists() {
        let folder = tempfile::tempdir().expect("a folder can be made");
        let tools =
            ptxe_setup::pinned_python_packages("gguf", include_str!("../maths/python/gguf.txt"));
        let mut convert =
            Command::new(python_in(folder.path(), &tools.expect("they can be fetched")));
        convert
            .arg("-B")
            .arg(in_repository("tests/maths/python/small_model.py"))
            .arg(&whole)
            .run()
            .success();
    }
    if !model.exists() {
        let draft = model.with_extension("part");
        exec("cpu", programs.join("llama-quantize"))
            .args([&whole, &draft])
            .arg(format)
            .run()
            .success();
        std::fs::rename(draft, &model).expect("it can be moved");
    }
    model
}

/// Prints the greedy tokens that follow the prompt.
pub fn complete(device: &str, format: &str, prompt: &str, tokens: u32) -> Command {
    let mut llama = exec(device, installed().join("bin/llama-completion"));
    llama.arg("-m").arg(model(format)).args(["-p", prompt, "-n", &tokens.to_string()]);
    llama.args(["--no-display-prompt", "-no-cnv", "--temp", "0", "-t", "1", "-c", "256"]);
    llama
}
