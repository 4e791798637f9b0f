//! Checks on IGC's output, for the faults that it does not report.
//!
//! A zebin does not say which calls became code. So each builtin and each kind of vISA block is
//! compiled once more, alone, beside a call that is known to vanish. Equal code gives it away.

mod probe;
mod scan;

use ptxe_tools::cache::{Cache, Key};
use ptxe_zebin::Zebin;

use scan::{Callee, Module};

/// It reads on from the compiler's name: "IGC 1.0.12504 made SIMD16 code…".
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum SilentFault {
    #[error("made an unreadable binary: {0}")]
    Unreadable(String),
    #[error("made SIMD{made} code for `{kernel}`, which requires SIMD{required}")]
    WrongSimdSize { kernel: String, made: u32, required: u32 },
    #[error("dropped the vISA block with constraints `{constraints}`:\n{text}")]
    DroppedBlock { constraints: String, text: String },
    #[error("does not know the builtin `{0}`, and dropped the call")]
    VanishedBuiltin(String),
}

/// The compiler that made a binary.
pub struct Maker<'a> {
    /// Its version and platform. Verdicts are cached under this.
    pub identity: &'a str,
    pub cache: Option<Cache>,
    /// Compiles other SPIR-V in the same way, or gives `None` if the compiler fails.
    pub compile: &'a dyn Fn(&[u8]) -> Option<Vec<u8>>,
}

/// Checks the `zebin` that `maker` made of `spirv`.
pub fn check_output(spirv: &[u8], zebin: &[u8], maker: &Maker<'_>) -> Result<(), SilentFault> {
    let module = Module::scan(spirv);
    let zebin = Zebin::parse(zebin).map_err(|cause| SilentFault::Unreadable(cause.to_string()))?;
    for kernel in &module.kernels {
        let Some(made) = zebin.kernel(&kernel.name).map(|it| it.execution_env.simd_size) else {
            return Err(SilentFault::Unreadable(format!("it has no kernel `{}`", kernel.name)));
        };
        if let Some(required) = kernel.subgroup_size.filter(|required| *required != made) {
            return Err(SilentFault::WrongSimdSize { kernel: kernel.name.clone(), made, required });
        }
    }
    let mut checked = Vec::new();
    for call in &module.calls {
        let kind = probe::kind(&module, call);
        if checked.contains(&kind) {
            continue;
        }
        if vanishes(&module, call, &kind, maker) {
            return Err(match call.callee.clone() {
                Callee::Builtin(name) => SilentFault::VanishedBuiltin(name),
                Callee::Block { text, constraints } => {
                    SilentFault::DroppedBlock { constraints, text }
                }
            });
        }
        checked.push(kind);
    }
    Ok(())
}

fn vanishes(module: &Module, call: &scan::Call, kind: &str, maker: &Maker<'_>) -> bool {
    let key = Key::of(["vanishes 1", maker.identity, kind]);
    if let Some(verdict) = maker.cache.as_ref().and_then(|cache| cache.get(key)) {
        return verdict == [1];
    }
    let judge = || {
        let zebin = Zebin::parse(&(maker.compile)(&probe::build(module, call)?)?).ok()?;
        Some(probe::is_same_code(
            zebin.code(probe::SUBJECT).ok()?,
            zebin.code(probe::CONTROL).ok()?,
        ))
    };
    // A compiler that fails on the probe has not been silent.
    let Some(verdict) = judge() else { return false };
    if let Some(cache) = &maker.cache {
        // The probe is only repeated if this fails.
        let _ = cache.put(key, &[verdict.into()]);
    }
    verdict
}
