//! Modules: build flags, native binaries and variables.

use std::ffi::CString;
use std::sync::Arc;

use level_zero_sys::*;

use crate::backend::Program;
use crate::context::{Context, Parent};
use crate::device::Device;
use crate::error::{Result, ensure, error};
use crate::handles::{Object, Uses};
use crate::memory::{Allocation, Kind};

const LARGE_BUFFERS: &str = "-cl-intel-greater-than-4GB-buffer-required";
const GLOBAL_ADDRESSES: &str = "-cl-take-global-address";

/// The flags that we know IGC to honour, with their other spellings. Intel's driver only warns of
/// an unknown flag, so a misspelt one would pass unnoticed.
const FLAGS: &[(&str, &[&str])] = &[
    (
        LARGE_BUFFERS,
        &["-ze-opt-greater-than-4GB-buffer-required", "-ze-intel-greater-than-4GB-buffer-required"],
    ),
    (GLOBAL_ADDRESSES, &["-ze-take-global-address"]),
    ("-cl-denorms-are-zero", &["-ze-denorms-are-zero"]),
    ("-cl-fp32-correctly-rounded-divide-sqrt", &["-ze-fp32-correctly-rounded-divide-sqrt"]),
    ("-cl-fp64-gen-emu", &["-ze-fp64-gen-emu"]),
    ("-cl-intel-128-GRF-per-thread", &["-ze-intel-128-GRF-per-thread"]),
    ("-cl-intel-256-GRF-per-thread", &["-ze-opt-large-register-file"]),
    ("-cl-intel-enable-auto-large-GRF-mode", &["-ze-intel-enable-auto-large-GRF-mode"]),
    ("-cl-opt-disable", &["-ze-opt-disable"]),
    ("-cl-std=CL1.2", &[]),
    ("-cl-std=CL2.0", &[]),
    ("-cl-std=CL3.0", &[]),
    ("-g", &[]),
    ("-library-compilation", &[]),
    (crate::cpu::UNGUARDED, &[]),
];

/// Any of IGC's switches may follow, up to the closing quote.
pub const IGC_OPTIONS: &str = "-igc_opts '";

/// The flags as IGC spells them. The error is one that is unknown.
fn canonical_flags(flags: &str) -> std::result::Result<String, &str> {
    let known = each_flag(flags).map(|flag| match flag.strip_prefix(IGC_OPTIONS) {
        Some(quoted) if quoted.ends_with('\'') => Ok(flag),
        _ => canonical(flag).ok_or(flag),
    });
    Ok(known.collect::<std::result::Result<Vec<_>, _>>()?.join(" "))
}

pub fn each_flag(mut rest: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        rest = rest.trim_start();
        let end = match rest.strip_prefix(IGC_OPTIONS) {
            Some(quoted) => quoted.find('\'').map(|end| IGC_OPTIONS.len() + end + 1),
            None => rest.find(char::is_whitespace),
        };
        let flag;
        (flag, rest) = rest.split_at(end.unwrap_or(rest.len()));
        Some(flag).filter(|flag| !flag.is_empty())
    })
}

fn canonical(flag: &str) -> Option<&'static str> {
    let known = FLAGS.iter().find(|(name, others)| *name == flag || others.contains(&flag));
    known.map(|(name, _)| *name)
}

pub struct Module {
    pub context: Arc<Context>,
    pub device: &'static Device,
    pub uses: Uses,
    pub binary: Vec<u8>,
    pub program: Box<dyn Program>,
    pub kernel_names: Vec<CString>,
    parent: Parent,
    data: Vec<Arc<Allocation>>,
}

impl Object for Module {
    type Opaque = _ze_module_handle_t;
    const NAME: &str = "module";
}

pub struct BuildLog(pub String);

impl Object for BuildLog {
    type Opaque = _ze_module_build_log_handle_t;
    const NAME: &str = "build log";
}

impl Module {
    /// Returns the module and its build log.
    pub fn compile(
        context: Arc<Context>,
        device: &'static Device,
        spirv: &[u8],
        flags: &str,
    ) -> Result<(Module, String)> {
        let flags = canonical_flags(flags).map_err(|flag| {
            error!(ZE_RESULT_ERROR_INVALID_ARGUMENT, "unknown build flag `{flag}`")
        })?;
        let compiled = device.backend.compile(spirv, &flags)?;
        Ok((Module::load(context, device, compiled.binary)?, compiled.log))
    }

    pub fn load(context: Arc<Context>, device: &'static Device, binary: Vec<u8>) -> Result<Module> {
        let parent = Parent::new(&context.uses)?;
        let mut data = Vec::new();
        let program = device.backend.load(&binary, &mut |size| {
            let allocation = context.allocate(Kind::ModuleData, size.max(1), 0, Some(device))?;
            data.push(allocation.clone());
            Ok(allocation)
        });
        let program = program.or_else(|refusal| {
            data.iter().try_for_each(|allocation| context.free(allocation))?;
            Err(refusal)
        })?;
        let names = program.kernels().iter().map(|kernel| CString::new(kernel.name.as_str()));
        let kernel_names = names.map(std::result::Result::unwrap_or_default).collect();
        let uses = Uses::new("a module");
        Ok(Module { context, device, uses, binary, program, kernel_names, parent, data })
    }

    pub fn check_variables_unused(&self) -> Result<()> {
        ensure!(
            !self.data.iter().any(|allocation| allocation.uses.is_held()),
            ZE_RESULT_ERROR_HANDLE_OBJECT_IN_USE,
            "unfinished commands still use the module's variables"
        );
        Ok(())
    }

    pub fn unload(&self) -> Result<()> {
        self.parent.release();
        self.data.iter().try_for_each(|allocation| self.context.free(allocation))
    }

    fn was_built_with(&self, wanted: &str) -> bool {
        self.program.build_flags().split_whitespace().any(|flag| canonical(flag) == Some(wanted))
    }

    pub fn global(&self, name: &str) -> Result<(u64, usize)> {
        ensure!(
            self.was_built_with(GLOBAL_ADDRESSES),
            ZE_RESULT_ERROR_INVALID_GLOBAL_NAME,
            "the address of `{name}` needs a module built with -ze-take-global-address"
        );
        self.program.global(name).ok_or_else(|| {
            error!(ZE_RESULT_ERROR_INVALID_GLOBAL_NAME, "the module exports no variable `{name}`")
        })
    }

    pub fn check_can_address(&self, allocation: &Allocation) -> Result<()> {
        ensure!(
            allocation.size as u64 <= self.device.max_allocation
                || self.was_built_with(LARGE_BUFFERS),
            ZE_RESULT_ERROR_UNSUPPORTED_SIZE,
            "an allocation of {} bytes needs a module built with \
             -ze-opt-greater-than-4GB-buffer-required",
            allocation.size
        );
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::canonical_flags;

    #[test]
    fn quoted_options_are_one_flag() {
        let known = "-igc_opts 'VISAOptions=-noremat -nospillcleanup' -g";
        assert_eq!(canonical_flags(known).as_deref(), Ok(known));
        let unclosed = "-igc_opts 'VISAOptions=-noremat -g";
        assert_eq!(canonical_flags(unclosed), Err(unclosed));
    }
}
