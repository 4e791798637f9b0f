//! Validation, assembly and disassembly of SPIR-V, by the installed SPIRV-Tools.
//!
//! The `spirv-tools` crate's own runners find their programs only through `PATH`, which a library
//! must not change. So the programs are started by their paths, with that crate's types.

use std::path::PathBuf;
use std::process::Command;
use std::sync::OnceLock;
use std::time::Duration;

use ptxe_tools::{MissingTool, run_compiler};
use spirv_tools::TargetEnv;
use spirv_tools::binary::Binary;

use crate::Failure;

const TIME_LIMIT: Duration = Duration::from_secs(600);

#[derive(Debug, thiserror::Error)]
pub enum SpirvError {
    #[error(transparent)]
    Missing(#[from] MissingTool),
    /// The tool is installed, and gave no verdict.
    #[error("{0}")]
    NotRun(String),
    #[error("invalid SPIR-V: {0}")]
    Invalid(String),
}

/// Checks a binary module with `spirv-val`.
pub fn validate(module: &[u8]) -> Result<(), SpirvError> {
    let binary = whole_words(module.to_vec())?;
    let minor_version = module.get(5).copied().unwrap_or(0);
    run("spirv-val", Some(environment(minor_version)), &[], binary.as_bytes()).map(drop)
}

/// Assembles text to a binary module, of the version in its `; Version: 1.N` line, or else 1.2.
pub fn assemble(text: &str) -> Result<Vec<u8>, SpirvError> {
    let stated =
        text.lines().find_map(|line| line.strip_prefix("; Version: 1.")?.trim().parse().ok());
    run("spirv-as", Some(environment(stated.unwrap_or(2))), &["-o", "-"], text.as_bytes())
}

/// Disassembles a binary module to text that [`assemble`] reads back.
pub fn disassemble(module: &[u8]) -> Result<String, SpirvError> {
    let text = run("spirv-dis", None, &[], whole_words(module.to_vec())?.as_bytes())?;
    Ok(String::from_utf8_lossy(&text).into_owned())
}

/// A module's words as the bytes of a `.spv` file.
pub fn to_bytes(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

fn whole_words(module: Vec<u8>) -> Result<Binary, SpirvError> {
    Binary::try_from(module)
        .map_err(|_| SpirvError::Invalid("its size is not a multiple of 4 bytes".to_owned()))
}

fn environment(minor_version: u8) -> TargetEnv {
    match minor_version {
        0 => TargetEnv::Universal_1_0,
        1 => TargetEnv::Universal_1_1,
        2 => TargetEnv::Universal_1_2,
        3 => TargetEnv::Universal_1_3,
        4 => TargetEnv::Universal_1_4,
        5 => TargetEnv::Universal_1_5,
        _ => TargetEnv::Universal_1_6,
    }
}

/// Gives what `tool` makes of `input`.
fn run(
    tool: &str,
    environment: Option<TargetEnv>,
    arguments: &[&str],
    input: &[u8],
) -> Result<Vec<u8>, SpirvError> {
    static FOLDER: OnceLock<Result<PathBuf, MissingTool>> = OnceLock::new();
    let mut command =
        Command::new(FOLDER.get_or_init(ptxe_tools::spirv_tools_dir).clone()?.join(tool));
    if let Some(environment) = environment {
        command.arg("--target-env").arg(environment.to_string());
    }
    let finished = run_compiler(command.args(arguments).arg("-"), input, TIME_LIMIT)
        .map_err(|cause| SpirvError::NotRun(format!("cannot run {tool}: {cause}")))?;
    let log = finished.reason();
    if log.lines().any(|line| line.starts_with("error: ")) {
        return Err(SpirvError::Invalid(log));
    }
    if !finished.success() {
        let failure = Failure::of(&finished, &log, TIME_LIMIT);
        return Err(SpirvError::Invalid(format!("{tool} {failure}\n{log}").trim().to_owned()));
    }
    Ok(finished.stdout)
}
