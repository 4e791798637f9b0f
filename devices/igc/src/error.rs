//! The ways in which an outside compiler fails.

use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::time::Duration;
use std::{fmt, io};

use ptxe_tools::MissingTool;
use ptxe_tools::child::Finished;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Missing(#[from] MissingTool),
    #[error(
        "no installed IGC has version {wanted} (installed: {installed}); \
         `ptxe setup igc` fetches versions 1.0 and 2"
    )]
    NoSuchVersion { wanted: String, installed: String },
    #[error("`{0}` is not an Intel GPU platform")]
    UnknownPlatform(String),
    #[error("cannot run {}: {cause}", program.display())]
    Start { program: PathBuf, cause: io::Error },
    /// The tool ran and did not deliver. `tool` is its name and version, such as `IGC 2.40.14`.
    #[error("{tool} {failure}{}", quoted(log))]
    Failed { tool: String, failure: Failure, log: String },
    /// The tool reported success, and its output is wrong.
    #[error("{tool} {fault}")]
    Silent { tool: String, fault: crate::SilentFault },
}

fn quoted(log: &str) -> String {
    let lines: String = log.lines().map(|line| format!("\n    {line}")).collect();
    if lines.is_empty() { lines } else { format!(":{lines}") }
}

/// How a compiler's process failed to deliver.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Failure {
    /// It died of a signal, or caught one and said so.
    Crash { signal: Option<i32> },
    /// It ended with no result and no reason.
    SilentExit { status: i32 },
    /// It said what it cannot compile.
    Refusal,
    /// It was still running at the time limit.
    Hang { limit: Duration },
}

impl Failure {
    /// Classifies a child that gave no result. `reason` is what it said, without routine chatter.
    pub fn of(finished: &Finished, reason: &str, limit: Duration) -> Self {
        // IGC reports the signals and exceptions that it catches in these words.
        let caught_a_fault = reason.to_lowercase().contains("internal compiler error");
        match finished.status.map(|status| (status.code(), status.signal())) {
            None => Self::Hang { limit },
            Some((None, signal)) => Self::Crash { signal },
            _ if caught_a_fault => Self::Crash { signal: None },
            Some((Some(status), _)) if reason.is_empty() => Self::SilentExit { status },
            Some(_) => Self::Refusal,
        }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Crash { signal: Some(4) } => write!(f, "crashed (SIGILL)"),
            Self::Crash { signal: Some(6) } => write!(f, "crashed (SIGABRT)"),
            Self::Crash { signal: Some(11) } => write!(f, "crashed (SIGSEGV)"),
            Self::Crash { signal: Some(signal) } => write!(f, "crashed (signal {signal})"),
            Self::Crash { signal: None } => write!(f, "crashed"),
            Self::SilentExit { status } => {
                write!(f, "exited with status {status}, giving no result and no reason")
            }
            Self::Refusal => write!(f, "refused its input"),
            Self::Hang { limit } => write!(f, "did not finish within {limit:?}"),
        }
    }
}
