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
mod describe;
mod diagnostic;
mod emit;
mod explanation;
mod facts;
mod grammar;
mod info;
mod ir;
mod limits;
mod module;
#[cfg(test)]
mod pass_tests;
mod passes;
mod patterns;
mod pipeline;
mod routine_variables;
mod shared;
mod ssa;
mod tables;
mod translate;
mod unit;
mod validate;

pub use build_flags::add_variable;
pub use config::{Config, Prefer, Variant};
use describe::Finished;
pub use diagnostic::{Diagnostic, Diagnostics};
pub use info::*;
pub use limits::{MAX_CLUSTER_BLOCKS, MAX_SHARED_BYTES, MAX_SHARED_BYTES_IN_ALL};
pub use module::Module;
pub use passes::block_pool;
pub use ptxe_intrinsics::{Feature, Target};
pub use ptxe_workarounds::is_compiler_variable;
pub use tables::Tables;
use translate::{RouteCache, RouteLog, Router};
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
    let purpose = Purpose { is_alone: kernels.len() == 1, is_explained: false };
    let mut cache = RouteCache::default();
    for name in kernels {
        match lower(module, name, config, variant, purpose, &mut cache) {
            Ok((Finished { lowered, switches: own_switches, .. }, _)) => {
                writer.add_kernel(&lowered);
                switches.merge(&own_switches);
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
    let lowered = lower_alone(module, kernel, config, variant, false)?.0.lowered;
    let print = |function: &ir::Function| function.print(|location| module.place(location).1);
    let routines =
        lowered.routines.iter().map(|(name, it)| format!("routine {name}\n{}", print(it)));
    Ok(format!("kernel {kernel}\n{}{}", print(&lowered.function), routines.collect::<String>()))
}

/// A kernel's facts, and the route of each instruction that it reaches.
pub fn explain(module: &Module, kernel: &str, config: &Config) -> Result<Explanation, Diagnostics> {
    explain_variant(module, kernel, config, Variant::default())
}

/// As [`explain`], for a launch that asks for this variant.
pub fn explain_variant(
    module: &Module,
    kernel: &str,
    config: &Config,
    variant: Variant,
) -> Result<Explanation, Diagnostics> {
    let (finished, log) = lower_alone(module, kernel, config, variant, true)?;
    Ok(explanation::of(module, &finished, log))
}

/// The positions in the table of the rows that a kernel uses, through routines too.
#[doc(hidden)]
pub fn rows_used(
    module: &Module,
    kernel: &str,
    config: &Config,
) -> Result<Vec<usize>, Diagnostics> {
    let (_, log) = lower_alone(module, kernel, config, Variant::default(), false)?;
    Ok(log.rows_used.into_iter().collect())
}

type Outcome = (Finished, RouteLog);

#[derive(Clone, Copy)]
struct Purpose {
    /// No other kernel shares the SPIR-V module.
    is_alone: bool,
    is_explained: bool,
}

fn lower_alone(
    module: &Module,
    kernel: &str,
    config: &Config,
    variant: Variant,
    is_explained: bool,
) -> Result<Outcome, Diagnostics> {
    let purpose = Purpose { is_alone: true, is_explained };
    lower(module, kernel, config, variant, purpose, &mut RouteCache::default())
        .map_err(|problems| module.diagnostics(problems))
}

fn lower<'a>(
    module: &'a Module,
    name: &str,
    config: &'a Config,
    variant: Variant,
    purpose: Purpose,
    cache: &mut RouteCache<'a>,
) -> Result<Outcome, Vec<diagnostic::Problem>> {
    let Some(unit) = unit::Unit::of(module, name, config, variant) else {
        let fault = diagnostic::Fault::from(format!("the module has no kernel `{name}`"));
        return Err(fault.at(ir::Location(0)).into());
    };
    let mut router = Router::new(unit, std::mem::take(cache));
    router.log.explanation = purpose.is_explained.then(Vec::new);
    let finished = ptxe_float_mode::with_default(|| pipeline::lower(&mut router, purpose.is_alone));
    let log;
    (log, *cache) = router.finish();
    Ok((finished?, log))
}
