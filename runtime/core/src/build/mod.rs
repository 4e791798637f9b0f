//! From one PTX kernel to a loaded native kernel: translation, the native compiler, the cache, and
//! recovery when that compiler fails.

mod ahead;
mod cache;
mod child;
mod notice;
mod parallel;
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

pub use ahead::{Precompiled, Precompiler, Variants};
pub use child::{COMPILER_SUBCOMMAND, serve_compiler};
pub(crate) use child::{igc_version, program};
pub(crate) use notice::Notice;
pub use notice::demangled;
pub(crate) use parallel::in_parallel;
pub(crate) use reference::Build;
pub(crate) use translation::Translation;

use crate::context::Shared;
use crate::error::{ErrorKind, Result, error};
use crate::footprint::Footprint;
use crate::{Device, ze};
use cache::KernelCache;

/// Hashes of the sources that shape SPIR-V, and of those that shape the software devices' binaries.
const COMPILER_BUILD: &str = env!("PTXE_COMPILER_BUILD");
const DRIVER_BUILD: &str = env!("PTXE_DRIVER_BUILD");

/// All that decides a translation, but for the PTX and the variant.
#[doc(hidden)]
pub fn translation_identity(config: &Config) -> String {
    format!("{COMPILER_BUILD} {} {config:?}", config.tables().fingerprint())
}

/// One variant of one kernel, for one device.
pub(crate) struct Job<'a> {
    pub device: &'a Device,
    pub ptx: &'a ptxe_compiler::Module,
    /// From [`hash_of`].
    pub ptx_hash: Key,
    pub kernel: &'a str,
    pub variant: Variant,
    pub build: Build,
    pub locks_host_atomics: bool,
    pub has_huge_buffers: bool,
}

/// What a native compiler has made.
#[derive(Clone)]
pub(crate) struct Binary {
    info: KernelInfo,
    flags: String,
    code: Vec<u8>,
    was_cached: bool,
}

/// Uses a binary. If it refuses one, another is made.
type Taker<'a, T> = &'a dyn Fn(&Binary) -> Result<T>;

/// A kernel that the driver has loaded.
pub(crate) struct Native {
    pub info: KernelInfo,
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
    pub fn build(&self, context: &Shared, usual: &Translation) -> Result<Native> {
        self.make(usual, &|binary| self.load(context, binary))
    }

    /// As [`build`](Self::build), but loads nothing. Only loading needs the dynamic loader.
    pub fn compile(&self, usual: &Translation) -> Result<Binary> {
        self.make(usual, &|binary| Ok(binary.clone()))
    }

    pub fn load(&self, context: &Shared, binary: &Binary) -> Result<Native> {
        let Binary { info, flags, code, .. } = binary;
        let flags = CString::new(flags.as_str())
            .map_err(|_| error!(CompilerFailed, "a build flag holds NUL"))?;
        let footprint = Footprint::of(code, &info.entry_point);
        if let Some(footprint) = &footprint {
            footprint.check_local_memory(self.kernel, self.device, context.free_bytes())?;
        }
        let module = ze::Module::load(&context.space.raw, code, &flags)?;
        let raw = ze::Kernel::new(module, &info.entry_point)?;
        Ok(Native { info: info.clone(), raw, footprint })
    }

    fn make<T>(&self, usual: &Translation, take: Taker<T>) -> Result<T> {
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
            && let Ok(kernel) = self.attempt(&translation, take)
        {
            log::info!("`{}` is built {}, as before", self.kernel, caution.description());
            return Ok(kernel);
        }

        let start = Instant::now();
        let mut outcome = self.attempt(usual, take);
        // A crash that does not come again, as for a moment's lack of memory, needs no remedy.
        let has_failed = outcome.as_ref().is_err_and(|it| it.kind() == ErrorKind::CompilerFailed);
        if may_recover && has_failed && start.elapsed() < settings.compile_timeout {
            outcome = self.attempt(usual, take);
        }
        let failure = match outcome {
            // A reference that fails is replaced by another, and is worth no report.
            Err(failure)
                if failure.kind() == ErrorKind::CompilerFailed && self.build == Build::Usual =>
            {
                failure
            }
            outcome => return outcome,
        };
        let report = match report::save(self.device, usual, &failure) {
            Ok(folder) => format!("Files for a bug report are in {}", folder.display()),
            Err(cause) => format!("Files for a bug report could not be saved: {cause}"),
        };
        let (name, device) = (self.kernel, self.device.name());
        let recovered = if may_recover { self.recover(usual, take)? } else { None };
        let Some((caution, kernel)) = recovered else {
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
        Ok(kernel)
    }

    fn recover<T>(&self, usual: &Translation, take: Taker<T>) -> Result<Option<(Caution, T)>> {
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
            match self.attempt(&translation, take) {
                Ok(kernel) => return Ok(Some((caution, kernel))),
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

    fn attempt<T>(&self, translation: &Translation, take: Taker<T>) -> Result<T> {
        let binary = |code, was_cached| Binary {
            info: translation.info.clone(),
            flags: translation.flags(),
            code,
            was_cached,
        };
        let is_sound = |outcome: &Result<T>| {
            outcome.as_ref().err().is_none_or(|error| error.kind() == ErrorKind::OutOfResources)
        };
        let (cache, key) = (self.cache(), self.binary_key(translation));
        let _lock = cache.lock(key, self.device.settings().compile_timeout);
        // A binary that the driver no longer takes is made anew.
        if let Some(outcome) = cache.get(key).map(|code| take(&binary(code, true))).filter(is_sound)
        {
            return outcome;
        }
        log::info!("compiling `{}` with {}", self.kernel, self.device.native_compiler());
        let binary = binary(child::compile(self.device, translation, &translation.spirv)?, false);
        self.check(&binary.code, translation)?;
        let outcome = take(&binary);
        if is_sound(&outcome) {
            cache.put(key, &binary.code);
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

/// File names are left out: they shape only messages, which are never cached.
pub(crate) fn hash_of(ptx: &ptxe_compiler::Module) -> Key {
    Key::of(ptx.sources().map(|(_, text)| text))
}

/// One warning in a process is enough; the rest show at the `info` level.
fn warn_once(message: String) {
    static WARNED: Once = Once::new();
    let mut level = log::Level::Info;
    WARNED.call_once(|| level = log::Level::Warn);
    log::log!(level, "{message}");
}

const STACK_BYTES: usize = 64 << 20;

/// The caller's thread may have a small stack, and compilers and drivers want a large one.
pub(crate) fn on_large_stack<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    ptxe_host::thread::on_new_stack(STACK_BYTES, work)
        .map_err(|cause| error!(OutOfMemory, "cannot make a stack to compile on: {cause}"))?
}
