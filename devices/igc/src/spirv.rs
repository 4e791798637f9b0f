//! Validation, assembly and disassembly of SPIR-V, by the installed SPIRV-Tools.
//!
//! The `spirv-tools` crate finds its programs only through `PATH`, so the first call puts their
//! folder there. Call these from ptxe's own processes, never inside a user's program.

use std::env;
use std::sync::OnceLock;

use ptxe_tools::MissingTool;
use spirv_tools::TargetEnv;
use spirv_tools::assembler::tool::ToolAssembler;
use spirv_tools::assembler::{Assembler, AssemblerOptions, DisassembleOptions};
use spirv_tools::val::Validator;
use spirv_tools::val::tool::ToolValidator;

#[derive(Debug, thiserror::Error)]
pub enum SpirvError {
    #[error(transparent)]
    Missing(#[from] MissingTool),
    #[error("invalid SPIR-V: {0}")]
    Invalid(String),
}

impl From<spirv_tools::Error> for SpirvError {
    fn from(error: spirv_tools::Error) -> Self {
        Self::Invalid(match error.diagnostic {
            Some(found) => format!("{}\n{}", found.message, found.notes).trim().to_owned(),
            None => error.inner.to_string(),
        })
    }
}

/// Checks a binary module with `spirv-val`.
pub fn validate(module: &[u8]) -> Result<(), SpirvError> {
    put_tools_on_path()?;
    let words = to_words(module)?;
    let version = words.get(1).map_or(0, |word| word >> 8 & 0xff);
    Ok(ToolValidator::with_env(environment(version)).validate(words, None)?)
}

/// Assembles text to a binary module, of the version in its `; Version: 1.N` line, or else 1.2.
pub fn assemble(text: &str) -> Result<Vec<u8>, SpirvError> {
    put_tools_on_path()?;
    let stated =
        text.lines().find_map(|line| line.strip_prefix("; Version: 1.")?.trim().parse().ok());
    let assembler = ToolAssembler::with_env(environment(stated.unwrap_or(2)));
    Ok(assembler.assemble(text, AssemblerOptions::default())?.as_bytes().to_vec())
}

/// Disassembles a binary module to text that [`assemble`] reads back.
pub fn disassemble(module: &[u8]) -> Result<String, SpirvError> {
    put_tools_on_path()?;
    let options = DisassembleOptions { color: false, comment: false, ..Default::default() };
    Ok(ToolAssembler::default().disassemble(to_words(module)?, options)?.unwrap_or_default())
}

/// A module's words as the bytes of a `.spv` file.
pub fn to_bytes(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

fn to_words(module: &[u8]) -> Result<Vec<u32>, SpirvError> {
    match module.len().is_multiple_of(4) {
        true => Ok(crate::words::from_bytes(module)),
        false => Err(SpirvError::Invalid("its size is not a multiple of 4 bytes".to_owned())),
    }
}

fn environment(minor_version: u32) -> TargetEnv {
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

fn put_tools_on_path() -> Result<(), MissingTool> {
    static OUTCOME: OnceLock<Result<(), MissingTool>> = OnceLock::new();
    *OUTCOME.get_or_init(|| {
        let mut path = ptxe_tools::spirv_tools_dir()?.into_os_string();
        if let Some(rest) = env::var_os("PATH").filter(|rest| !rest.is_empty()) {
            path.push(":");
            path.push(rest);
        }
        // SAFETY: Rust's own readers take a lock. For C readers on other threads, glibc replaces
        // a variable by storing one pointer and never frees the old string.
        unsafe { env::set_var("PATH", path) };
        Ok(())
    })
}
