//! Input that is broken, huge or strange is refused or handled: never a panic or a hang.

mod fuzz;
mod limits;

use ptxe_compiler::{Config, Module, Tables, Variant};

/// The SPIR-V of all kernels, or the message with which the text is refused.
fn compile(text: &str, target: &str, variant: Variant) -> Result<Vec<u8>, String> {
    let config = Config::new(Tables::builtin(), target).expect("the target exists");
    let module = Module::parse("input.ptx", text.as_bytes()).map_err(|error| error.to_string())?;
    let kernels: Vec<&str> = module.kernels().iter().map(|kernel| kernel.name.as_str()).collect();
    let compiled = ptxe_compiler::compile(&module, &kernels, &config, variant)
        .map_err(|error| error.to_string())?;
    Ok(ptxe_igc::spirv::to_bytes(&compiled.spirv))
}
