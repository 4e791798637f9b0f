//! What a user can choose, by environment variable or by option.

use std::env;
use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use ptxe_compiler::{Config, Prefer, Tables};
use ptxe_tools::Unreadable;

use crate::Capability;
use crate::error::{Result, error};

/// Start from [`Settings::from_env`], and change what your own options say.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Settings {
    /// `PTXE_DEVICE`: `gpu`, `gpu:N`, `cpu`, `sim:bmg`, `sim:dg2`, `emu:bmg` or `emu:dg2`. By default
    /// the first GPU, or `cpu` if there is none.
    pub device: Option<String>,
    /// `PTXE_IGC`: a prefix of the IGC version that `sim` and `emu` use. By default the newest.
    pub igc: Option<String>,
    /// `PTXE_PREFER`
    pub prefer: Option<Prefer>,
    /// `PTXE_TABLE`: a folder of rows, snippets and catalogue entries to lay over ours.
    pub table: Option<PathBuf>,
    /// `PTXE_WORKAROUNDS`, as `ID=on,ID=off`: catalogue entries that are forced on or off. Forcing
    /// one off also turns recovery off.
    pub workarounds: Vec<(String, bool)>,
    /// `PTXE_MANAGED=device`: a discrete card's driver moves managed memory to the card. Kernels
    /// reach it sooner, but the host must keep off it while any runs, and out of system calls.
    pub migrates_managed: bool,
    /// `PTXE_CAPABILITY`: the compute capability that CUDA programs are told, by which a JIT chooses its PTX.
    pub capability: Capability,
    /// `PTXE_CACHE`: where compiled kernels and bug reports are kept. `None` keeps no kernel.
    pub cache: Option<PathBuf>,
    /// `PTXE_COMPILER`: the `ptxe` program in which native compilers run. By default it is looked
    /// for beside this library or program, then on `PATH`.
    pub compiler: Option<PathBuf>,
    /// `PTXE_COMPILE_TIMEOUT`, in seconds: the limit on one run of a native compiler.
    pub compile_timeout: Duration,
    /// `PTXE_COMPILE_JOBS`: how many kernels that are known together compile at once. By default
    /// one for each core.
    pub compile_jobs: Option<NonZeroUsize>,
    /// Whether a kernel on which the native compiler fails is tried again by safer routes.
    pub recover: bool,
    /// `PTXE_COMPARE`: how many of each kernel's first launches are compared with an unoptimised
    /// build. By default none.
    pub compared_launches: u32,
    /// `PTXE_COMPARE_TIMEOUT`, in seconds: the limit on one run of a comparison, and on its wait
    /// for earlier work.
    pub compare_timeout: Duration,
    /// `PTXE_CASES`: the folder in which the launches that differ are saved.
    pub cases: PathBuf,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            device: None,
            igc: None,
            prefer: None,
            table: None,
            workarounds: Vec::new(),
            migrates_managed: false,
            capability: Capability::default(),
            cache: Some(ptxe_tools::cache_dir()),
            compiler: None,
            compile_timeout: Duration::from_secs(600),
            compile_jobs: None,
            recover: true,
            compared_launches: 0,
            compare_timeout: Duration::from_secs(60),
            cases: PathBuf::from("ptxe-cases"),
        }
    }
}

impl Settings {
    /// The defaults, changed by the `PTXE_*` variables. An empty variable counts as absent.
    pub fn from_env() -> Result<Self> {
        let path = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let text = |name| path(name).map(|value| value.to_string_lossy().into_owned());
        let mut settings = Self {
            device: text("PTXE_DEVICE"),
            igc: text("PTXE_IGC"),
            table: path("PTXE_TABLE"),
            compiler: path("PTXE_COMPILER"),
            ..Self::default()
        };
        if let Some(value) = text("PTXE_PREFER") {
            settings.prefer = Some(value.parse().map_err(|_| {
                error!(InvalidSetting, "PTXE_PREFER is `{value}`; it must be `visa` or `spirv`")
            })?);
        }
        if let Some(value) = text("PTXE_CAPABILITY") {
            settings.capability = value
                .parse()
                .map_err(|cause| error!(InvalidSetting, "PTXE_CAPABILITY is `{value}`; {cause}"))?;
        }
        settings.migrates_managed = match text("PTXE_MANAGED").as_deref() {
            None | Some("host") => false,
            Some("device") => true,
            Some(value) => {
                return Err(error!(
                    InvalidSetting,
                    "PTXE_MANAGED is `{value}`; it must be `host` or `device`"
                ));
            }
        };
        for (name, timeout) in [
            ("PTXE_COMPILE_TIMEOUT", &mut settings.compile_timeout),
            ("PTXE_COMPARE_TIMEOUT", &mut settings.compare_timeout),
        ] {
            let Some(value) = text(name) else { continue };
            let seconds = value.parse().ok().filter(|seconds| *seconds > 0.0);
            let limit = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
            *timeout = limit.ok_or_else(|| {
                error!(InvalidSetting, "{name} is `{value}`; it must be seconds above 0")
            })?;
        }
        if let Some(value) = text("PTXE_COMPILE_JOBS") {
            settings.compile_jobs = Some(value.parse().map_err(|_| {
                error!(
                    InvalidSetting,
                    "PTXE_COMPILE_JOBS is `{value}`; it must be a number above 0"
                )
            })?);
        }
        if let Some(value) = text("PTXE_COMPARE") {
            settings.compared_launches = value.parse().map_err(|_| {
                error!(InvalidSetting, "PTXE_COMPARE is `{value}`; it must be a number of launches")
            })?;
        }
        settings.cases = path("PTXE_CASES").unwrap_or(settings.cases);
        for switch in text("PTXE_WORKAROUNDS").iter().flat_map(|list| list.split(',')) {
            let Some((id, state @ ("on" | "off"))) = switch.split_once('=') else {
                return Err(error!(
                    InvalidSetting,
                    "PTXE_WORKAROUNDS holds `{switch}`; each item must be `ID=on` or `ID=off`"
                ));
            };
            settings.workarounds.push((id.to_owned(), state == "on"));
        }
        Ok(settings)
    }

    /// [`compile_jobs`](Self::compile_jobs), or its default.
    pub fn jobs(&self) -> NonZeroUsize {
        let cores = || std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN);
        self.compile_jobs.unwrap_or_else(cores)
    }

    /// The variables that pass the device and the choice of routes on to another process.
    pub fn to_env(&self) -> Vec<(&'static str, OsString)> {
        let switch =
            |(id, is_on): &(String, bool)| format!("{id}={}", if *is_on { "on" } else { "off" });
        let switches: Vec<_> = self.workarounds.iter().map(switch).collect();
        let prefer =
            self.prefer.map(|prefer| if prefer == Prefer::Visa { "visa" } else { "spirv" });
        let table = self.table.as_ref().and_then(|folder| std::path::absolute(folder).ok());
        let capability = Some(self.capability).filter(|it| *it != Capability::default());
        let variables = [
            ("PTXE_DEVICE", self.device.clone().map(OsString::from)),
            ("PTXE_IGC", self.igc.clone().map(OsString::from)),
            ("PTXE_PREFER", prefer.map(OsString::from)),
            ("PTXE_CAPABILITY", capability.map(|it| it.to_string().into())),
            ("PTXE_TABLE", table.map(OsString::from)),
            ("PTXE_WORKAROUNDS", (!switches.is_empty()).then(|| switches.join(",").into())),
        ];
        variables.into_iter().filter_map(|(name, value)| Some((name, value?))).collect()
    }

    /// The built-in tables, under those of [`table`](Self::table).
    pub fn tables(&self) -> Result<Arc<Tables>> {
        let Some(folder) = &self.table else { return Ok(Tables::builtin()) };
        Ok(Tables::with_overlay(&read_table_files(folder)?)?)
    }

    /// The compiler's configuration for a target and a version of its native compiler.
    pub fn config(&self, target: &str, compiler_version: Option<String>) -> Result<Config> {
        self.config_from(self.tables()?, target, compiler_version)
    }

    pub(crate) fn config_from(
        &self,
        tables: Arc<Tables>,
        target: &str,
        compiler_version: Option<String>,
    ) -> Result<Config> {
        let invalid = |message| error!(InvalidSetting, "{message}");
        let mut config = Config::new(tables, target).map_err(invalid)?;
        config.compiler_version = compiler_version;
        config.prefer = self.prefer;
        config.workarounds = self.workarounds.clone();
        config.check().map_err(invalid)?;
        Ok(config)
    }
}

/// The path and text of each file.
fn read_table_files(folder: &Path) -> Result<Vec<(String, String)>> {
    let invalid = |cause: Unreadable| error!(InvalidSetting, "{cause}");
    let mut files = Vec::new();
    for path in ptxe_tools::files_under(folder).map_err(invalid)? {
        let kind = path.extension().unwrap_or_default().to_ascii_lowercase();
        if kind.is_empty() && !path.exists() {
            log::warn!("the table's link {} leads nowhere", path.display());
        } else if matches!(kind.to_str(), Some("ron" | "visa" | "ptx")) {
            let name = path.display().to_string();
            let bytes = ptxe_tools::read_plain_file(&path)
                .map_err(|cause| invalid(Unreadable { path, cause }))?;
            let text = ptxe_syntax::decode_text(&bytes)
                .map_err(|cause| error!(InvalidPtx, "{name}: {cause}"))?;
            files.push((name, text));
        }
    }
    files.sort();
    Ok(files)
}
