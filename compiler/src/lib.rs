//! Translates PTX to SPIR-V.
//!
//! The compiler is a pure function of a [`Module`], a [`Config`] and a [`Variant`]. It opens no
//! file, starts no process and knows no Level Zero. `docs/architecture.md` describes its passes.
//!
//! ```
//! use ptxe_compiler::{Config, Module, Tables, Variant, compile};
//!
//! let module = Module::parse("k.ptx", b".version 8.0 .target sm_80 .entry k() { ret; }")?;
//! let config = Config::new(Tables::builtin(), "bmg")?;
//! let compiled = compile(&module, &["k"], &config, Variant::default())?;
//! assert_eq!(compiled.spirv[0], 0x0723_0203);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod analysis;
mod build_flags;
mod config;
mod diagnostic;
mod emit;
mod info;
mod ir;
mod limits;
mod module;
mod passes;
mod patterns;
mod pipeline;
mod tables;
mod translate;
mod validate;

pub use build_flags::add_variable;
pub use config::{Config, Prefer, Variant};
pub use diagnostic::{Diagnostic, Diagnostics};
pub use info::*;
pub use module::Module;
use pipeline::Purpose;
pub use ptxe_intrinsics::Target;
pub use ptxe_workarounds::is_compiler_variable;
pub use tables::Tables;
use translate::RouteCache;
pub use validate::{validate, validate_part};

/// One SPIR-V module, and how to launch each of its kernels.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Compiled {
    pub spirv: Vec<u32>,
    pub kernels: Vec<KernelInfo>,
    /// The flags that the kernels need together.
    pub build_flags: Vec<String>,
    /// The variables that they need, as in [`KernelInfo::environment`].
    pub environment: Vec<(String, String)>,
}

/// Compiles the named kernels into one SPIR-V module, or gives the errors of all that fail.
pub fn compile(
    module: &Module,
    kernels: &[&str],
    config: &Config,
    variant: Variant,
) -> Result<Compiled, Diagnostics> {
    let mut writer = emit::ModuleWriter::new(config);
    let (mut infos, mut problems) = (Vec::<KernelInfo>::new(), Vec::new());
    let mut switches = build_flags::Switches::default();
    let purpose = if kernels.len() == 1 { Purpose::OwnModule } else { Purpose::SharedModule };
    let mut cache = RouteCache::default();
    for name in kernels {
        match pipeline::lower(module, name, config, variant, purpose, &mut cache) {
            Ok(lowered) => {
                writer.add_kernel(&lowered);
                switches.merge(&lowered.switches);
                infos.push(lowered.info);
            }
            Err(found) => problems.extend(found),
        }
    }
    if !problems.is_empty() {
        return Err(module.diagnostics(problems));
    }
    let (build_flags, environment) = (switches.build_flags(config), switches.environment);
    Ok(Compiled { spirv: writer.finish(), kernels: infos, build_flags, environment })
}

/// A kernel's IR after the last pass. Its form may change between releases.
pub fn print_ir(
    module: &Module,
    kernel: &str,
    config: &Config,
    variant: Variant,
) -> Result<String, Diagnostics> {
    let function = lower_alone(module, kernel, config, variant, Purpose::OwnModule)?.function;
    Ok(format!("kernel {kernel}\n{}", function.print(|location| module.place(location).1)))
}

/// The route of each instruction that a kernel reaches, in the order of the source.
pub fn explain(
    module: &Module,
    kernel: &str,
    config: &Config,
) -> Result<Vec<RouteChoice>, Diagnostics> {
    Ok(lower_alone(module, kernel, config, Variant::default(), Purpose::Explanation)?.explanation)
}

/// The positions in the table of the rows that a kernel uses, through routines too.
#[doc(hidden)]
pub fn rows_used(
    module: &Module,
    kernel: &str,
    config: &Config,
) -> Result<Vec<usize>, Diagnostics> {
    let lowered = lower_alone(module, kernel, config, Variant::default(), Purpose::OwnModule)?;
    Ok(lowered.rows_used.into_iter().collect())
}

fn lower_alone(
    module: &Module,
    kernel: &str,
    config: &Config,
    variant: Variant,
    purpose: Purpose,
) -> Result<pipeline::Lowered, Diagnostics> {
    pipeline::lower(module, kernel, config, variant, purpose, &mut RouteCache::default())
        .map_err(|problems| module.diagnostics(problems))
}
