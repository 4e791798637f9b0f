//! PTX that is broken, huge or strange gets an error or valid SPIR-V: never a panic or a hang.

mod limits;
mod mutation;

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
