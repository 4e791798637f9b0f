//! The simulator's debugging aids. They apply to the whole process.

use std::io::Write;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde::Serialize;

use crate::error::{Result, error};
use crate::lock;

#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// `PTXE_SIM_SEED`: decides the order of threads, and what unwritten memory holds.
    pub seed: u64,
    /// `PTXE_SIM_RACES=1`: a race on shared memory fails the launch.
    pub check_races: bool,
    /// `PTXE_SIM_TRACE`: the file that lists each executed instruction; `1` is standard error.
    pub trace: Option<PathBuf>,
    /// `PTXE_SIM_STATS=1`: each launch's report is printed to standard error.
    pub print_reports: bool,
    /// Each launch's report is kept for [`take_reports`].
    pub keep_reports: bool,
    /// `PTXE_SIM_PATIENCE`, in seconds: how long a kernel whose threads all spin waits for the host
    /// or another queue, before that is a deadlock.
    pub patience: Option<Duration>,
}

/// What one launch executed. Counts are of instructions, however many lanes each has.
#[derive(Clone, Debug, Serialize)]
pub struct LaunchReport {
    pub kernel: String,
    pub simd_size: u32,
    pub spill_bytes: u32,
    pub hardware_threads: u64,
    pub instructions: u64,
    pub global_messages: u64,
    pub shared_messages: u64,
    /// Spills, and private variables that are not in registers.
    pub scratch_messages: u64,
    pub fences: u64,
    pub barriers: u64,
}

/// The settings in force, and their open trace file.
pub(super) struct Session {
    pub settings: Settings,
    pub trace: Option<Mutex<Box<dyn Write + Send>>>,
}

static CHOSEN: Mutex<Option<Settings>> = Mutex::new(None);
static SESSION: Mutex<Option<Arc<Session>>> = Mutex::new(None);
static REPORTS: Mutex<Vec<LaunchReport>> = Mutex::new(Vec::new());

/// Replaces the settings of the environment, for launches that start from now on.
pub fn configure(settings: Settings) {
    *lock(&CHOSEN) = Some(settings);
    *lock(&SESSION) = None;
}

/// The reports of the launches that have ended since the last call.
pub fn take_reports() -> Vec<LaunchReport> {
    std::mem::take(&mut lock(&REPORTS))
}

pub(super) fn variable(name: &str) -> Option<String> {
    let value = std::env::var_os(name).filter(|value| !value.is_empty())?;
    Some(value.to_string_lossy().into_owned())
}

impl Settings {
    /// The error names the variable that is wrong.
    pub fn from_env() -> std::result::Result<Settings, String> {
        let number = |name: &str| {
            let parse = |text: String| {
                text.parse::<u64>().map_err(|_| format!("{name}={text} is not a whole number"))
            };
            variable(name).map(parse).transpose()
        };
        let switch = |name: &str| match variable(name).as_deref() {
            None | Some("0") => Ok(false),
            Some("1") => Ok(true),
            Some(text) => Err(format!("{name}={text} is neither 0 nor 1")),
        };
        Ok(Settings {
            seed: number("PTXE_SIM_SEED")?.unwrap_or(0),
            check_races: switch("PTXE_SIM_RACES")?,
            trace: variable("PTXE_SIM_TRACE").map(PathBuf::from),
            print_reports: switch("PTXE_SIM_STATS")?,
            keep_reports: false,
            patience: number("PTXE_SIM_PATIENCE")?.map(Duration::from_secs),
        })
    }
}

impl Session {
    pub fn current() -> Result<Arc<Session>> {
        let mut session = lock(&SESSION);
        if let Some(session) = &*session {
            return Ok(session.clone());
        }
        let invalid = |cause| error!(ZE_RESULT_ERROR_INVALID_ARGUMENT, "{cause}");
        let settings =
            lock(&CHOSEN).clone().map_or_else(Settings::from_env, Ok).map_err(invalid)?;
        let open = |path: &PathBuf| -> Result<Box<dyn Write + Send>> {
            if path.as_os_str() == "1" {
                return Ok(Box::new(std::io::stderr()));
            }
            let cannot =
                |cause| invalid(format!("cannot write the trace to {}: {cause}", path.display()));
            Ok(Box::new(std::fs::File::create(path).map_err(cannot)?))
        };
        let trace = settings.trace.as_ref().map(open).transpose()?.map(Mutex::new);
        Ok(session.insert(Arc::new(Session { settings, trace })).clone())
    }

    pub fn report(&self, report: LaunchReport) {
        if self.settings.print_reports {
            ptxe_host::signals::write_to_stderr(&format!("{report}\n"));
        }
        if self.settings.keep_reports {
            lock(&REPORTS).push(report);
        }
    }
}

/// Writes to the trace. The lock is not held between writes, as launches may wait for each other.
impl Write for &Session {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.trace.iter().try_for_each(|trace| lock(trace).write_all(bytes))?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> std::io::Result<()> {
        self.trace.iter().try_for_each(|trace| lock(trace).flush())
    }
}

impl LaunchReport {
    pub fn memory_messages(&self) -> u64 {
        self.global_messages + self.shared_messages + self.scratch_messages
    }
}

impl std::fmt::Display for LaunchReport {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let LaunchReport { kernel, simd_size, spill_bytes, hardware_threads, instructions, .. } =
            self;
        let LaunchReport {
            global_messages,
            shared_messages,
            scratch_messages,
            fences,
            barriers,
            ..
        } = self;
        write!(
            formatter,
            "kernel `{kernel}`: {hardware_threads} hardware threads of SIMD{simd_size}, \
             {spill_bytes} bytes of spill space each\n  \
             executed instructions: {instructions}\n  \
             memory messages: {} ({global_messages} global, {shared_messages} shared, \
             {scratch_messages} private)\n  \
             fences: {fences}, barriers: {barriers}",
            self.memory_messages()
        )
    }
}
