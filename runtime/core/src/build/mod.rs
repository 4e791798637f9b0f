//! From one PTX kernel to a loaded native kernel: translation, the native compiler, the cache, and
//! recovery when that compiler fails.

mod cache;
mod child;
mod reference;
mod report;
mod translation;
mod validation;

use std::ffi::CString;
use std::sync::Once;
use std::time::Instant;

use ptxe_compiler::{Config, KernelInfo, Variant};
use ptxe_igc::spirv::SpirvError;
use ptxe_tools::cache::Key;

pub use child::{COMPILER_SUBCOMMAND, serve_compiler};
pub(crate) use child::{igc_version, program};
pub(crate) use reference::Build;

use crate::context::Shared;
use crate::error::{ErrorKind, Result, error};
use crate::footprint::Footprint;
use crate::{Device, ze};
use cache::KernelCache;
use translation::Translation;

/// Hashes of the sources that shape SPIR-V, and of those that shape the software devices' binaries.
const COMPILER_BUILD: &str = env!("PTXE_COMPILER_BUILD");
const DRIVER_BUILD: &str = env!("PTXE_DRIVER_BUILD");

/// One variant of one kernel, for one device.
pub(crate) struct Job<'a> {
    pub device: &'a Device,
    pub ptx: &'a ptxe_compiler::Module,
    /// A hash of the module's text.
    pub ptx_hash: Key,
    pub kernel: &'a str,
    pub variant: Variant,
    pub build: Build,
    pub locks_host_atomics: bool,
    pub has_huge_buffers: bool,
}

/// A kernel that the driver has loaded.
pub(crate) struct Native {
    pub raw: ze::Kernel,
    pub footprint: Option<Footprint>,
}

/// How hard a translation avoids the native compiler's bugs.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Caution {
    Usual,
    EveryRemedy,
    PortableOnly,
}

impl Caution {
    const ALL: [Self; 3] = [Self::Usual, Self::EveryRemedy, Self::PortableOnly];

    fn apply(self, config: &Config) -> Config {
        let mut config = config.clone();
        config.every_remedy = self != Self::Usual;
        config.portable_only = self == Self::PortableOnly;
        config
    }

    fn description(self) -> &'static str {
        match self {
            Self::Usual => "by the usual routes",
            Self::EveryRemedy => "with every remedy on",
            Self::PortableOnly => "with portable routes only",
        }
    }
}

impl Job<'_> {
    pub fn translate(&self) -> Result<Translation> {
        self.translate_with(self.device.config()?)
    }

    /// Compiles and loads the kernel, given what [`translate`](Self::translate) made of it.
    pub fn build(&self, context: &Shared, usual: &Translation) -> Result<(KernelInfo, Native)> {
        let settings = self.device.settings();
        let may_recover = settings.recover && settings.workarounds.iter().all(|(_, is_on)| *is_on);
        // An earlier recovery is remembered, or each start would wait for the same hang.
        // With more time or memory, the compiler may not fail at all.
        let limits = format!("{:?}", (settings.compile_timeout, ptxe_tools::resource_limits()));
        let memo = Key::of(["recovery", &limits, &self.binary_key(usual).to_hex()]);
        if may_recover
            && let Some(&[index]) = self.cache().get(memo).as_deref()
            && let Some(&caution) = Caution::ALL.get(usize::from(index))
            && let Ok(translation) = self.translate_with(&caution.apply(self.device.config()?))
            && let Ok(kernel) = self.load(context, &translation)
        {
            log::info!("`{}` is built {}, as before", self.kernel, caution.description());
            return Ok((translation.info, kernel));
        }

        let start = Instant::now();
        let mut outcome = self.load(context, usual);
        // A crash that does not come again, as for a moment's lack of memory, needs no remedy.
        let has_failed = outcome.as_ref().is_err_and(|it| it.kind() == ErrorKind::CompilerFailed);
        if may_recover && has_failed && start.elapsed() < settings.compile_timeout {
            outcome = self.load(context, usual);
        }
        let failure = match outcome {
            // A reference that fails is replaced by another, and is worth no report.
            Err(failure)
                if failure.kind() == ErrorKind::CompilerFailed && self.build == Build::Usual =>
            {
                failure
            }
            outcome => return Ok((usual.info.clone(), outcome?)),
        };
        let report = match report::save(self.device, usual, &failure) {
            Ok(folder) => format!("Files for a bug report are in {}", folder.display()),
            Err(cause) => format!("Files for a bug report could not be saved: {cause}"),
        };
        let (name, device) = (self.kernel, self.device.name());
        let recovered = if may_recover { self.recover(context, usual)? } else { None };
        let Some((caution, info, kernel)) = recovered else {
            return Err(error!(
                CompilerFailed,
                "cannot build `{name}` for {device}: {failure}\n{report}"
            ));
        };
        self.cache().put(memo, &[caution as u8]);
        warn_once(format!(
            "`{name}` was built {} after {failure}\n{report}",
            caution.description()
        ));
        Ok((info, kernel))
    }

    fn recover(
        &self,
        context: &Shared,
        usual: &Translation,
    ) -> Result<Option<(Caution, KernelInfo, Native)>> {
        let mut failed = vec![self.binary_key(usual)];
        for caution in [Caution::EveryRemedy, Caution::PortableOnly] {
            // A user's snippet may have no portable twin.
            let Ok(translation) = self.translate_with(&caution.apply(self.device.config()?)) else {
                continue;
            };
            let key = self.binary_key(&translation);
            if failed.contains(&key) {
                continue;
            }
            match self.load(context, &translation) {
                Ok(kernel) => return Ok(Some((caution, translation.info, kernel))),
                Err(failure) if failure.kind() == ErrorKind::CompilerFailed => failed.push(key),
                Err(error) => return Err(error),
            }
        }
        Ok(None)
    }

    fn cache(&self) -> KernelCache {
        KernelCache::new(self.device.settings())
    }

    fn translate_with(&self, config: &Config) -> Result<Translation> {
        let mut config = self.build.configure(config);
        if self.locks_host_atomics {
            config.lock_host_atomics();
        }
        if self.has_huge_buffers {
            config.expect_huge_buffers();
        }
        Ok(self.build.finish(self.translate_exactly(&config)?))
    }

    fn translate_exactly(&self, config: &Config) -> Result<Translation> {
        let key = Key::of([
            "translation 1",
            COMPILER_BUILD,
            &self.device.table_fingerprint()?.to_string(),
            &format!("{config:?} {:?}", self.variant),
            &self.ptx_hash.to_hex(),
            self.kernel,
        ]);
        let cached = self.cache().get(key).and_then(|entry| Translation::decode(&entry));
        if let Some(translation) = cached.filter(|cached| cached.is_of(self.ptx.kernels())) {
            return Ok(translation);
        }
        log::info!("translating `{}` for {}", self.kernel, self.device.target());
        let mut compiled = ptxe_compiler::compile(self.ptx, &[self.kernel], config, self.variant)?;
        let spirv = ptxe_igc::spirv::to_bytes(&compiled.spirv);
        // A user's row may name any instruction, and native compilers believe what they are given.
        if let Some(folder) = &self.device.settings().table {
            match ptxe_igc::spirv::validate(&spirv) {
                Err(SpirvError::Invalid(cause)) => {
                    return Err(error!(
                        InvalidSetting,
                        "with the table in {}, `{}` becomes invalid SPIR-V: {cause}",
                        folder.display(),
                        self.kernel
                    ));
                }
                Err(SpirvError::NotRun(cause)) => return Err(error!(MissingTool, "{cause}")),
                Ok(()) | Err(SpirvError::Missing(_)) => {}
            }
        }
        let translation = Translation { info: compiled.kernels.swap_remove(0), spirv };
        if let Some(entry) = translation.encode() {
            self.cache().put(key, &entry);
        }
        Ok(translation)
    }

    fn binary_key(&self, translation: &Translation) -> Key {
        let device = self.device.properties();
        let switches = ptxe_igc::inherited_switches();
        let description = format!(
            "binary 1 {DRIVER_BUILD} {} {:?} {} {} {} {switches:?} {} {:?}",
            device.model,
            device.ip_version,
            device.pci_device_id,
            device.driver_version,
            self.device.native_compiler(),
            translation.flags(),
            translation.info.environment,
        );
        Key::of([description.as_bytes(), &translation.spirv])
    }

    fn load(&self, context: &Shared, translation: &Translation) -> Result<Native> {
        let flags = CString::new(translation.flags())
            .map_err(|_| error!(CompilerFailed, "a build flag holds NUL"))?;
        let entry_point = &translation.info.entry_point;
        let load = |binary: &[u8]| -> Result<Native> {
            let footprint = Footprint::of(binary, entry_point);
            if let Some(footprint) = &footprint {
                footprint.check_local_memory(self.kernel, self.device, context.free_bytes())?;
            }
            let module = ze::Module::load(&context.space.raw, binary, &flags)?;
            Ok(Native { raw: ze::Kernel::new(module, entry_point)?, footprint })
        };
        let is_sound = |outcome: &Result<Native>| {
            outcome.as_ref().err().is_none_or(|error| error.kind() == ErrorKind::OutOfResources)
        };
        let (cache, key) = (self.cache(), self.binary_key(translation));
        let _lock = cache.lock(key, self.device.settings().compile_timeout);
        // A binary that the driver no longer takes is made anew.
        if let Some(outcome) = cache.get(key).map(|binary| load(&binary)).filter(is_sound) {
            return outcome;
        }
        log::info!("compiling `{}` with {}", self.kernel, self.device.native_compiler());
        let binary = child::compile(self.device, translation, &translation.spirv)?;
        self.check(&binary, translation)?;
        let outcome = load(&binary);
        if is_sound(&outcome) {
            cache.put(key, &binary);
        }
        outcome
    }

    /// Looks for the faults that IGC does not report.
    fn check(&self, binary: &[u8], translation: &Translation) -> Result<()> {
        let compiler = self.device.native_compiler();
        if !compiler.is_igc {
            return Ok(());
        }
        let maker = ptxe_igc::Maker {
            identity: &format!("{compiler} on {:?}", self.device.properties().ip_version),
            cache: self.cache().entries(),
            compile: &|spirv| child::compile(self.device, translation, spirv).ok(),
        };
        ptxe_igc::check_output(&translation.spirv, binary, &maker)
            .map_err(|fault| error!(CompilerFailed, "{compiler} {fault}"))
    }
}

/// One warning in a process is enough; the rest show at the `info` level.
fn warn_once(message: String) {
    static WARNED: Once = Once::new();
    let mut level = log::Level::Info;
    WARNED.call_once(|| level = log::Level::Warn);
    log::log!(level, "{message}");
}

/// The caller's thread may have a small stack, and compilers and drivers want a large one.
pub(crate) fn on_large_stack<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    ptxe_host::thread::on_new_stack(64 << 20, work)
        .map_err(|cause| error!(OutOfMemory, "cannot make a stack to compile on: {cause}"))?
}
