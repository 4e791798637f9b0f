//! Runs the built `ptxe`, and other programs, as a user would.

use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use ptxe_tools::child;

use crate::nvidia;

/// Ends a hung test. Generous, because test machines are often overloaded.
/// In a full run, one application may compile hundreds of kernels.
fn time_limit() -> Duration {
    Duration::from_secs(if crate::is_full_run() { 3600 } else { 900 })
}

/// The variables that would change what a test sees.
pub const USER_SETTINGS: [&str; 11] = [
    "PTXE_CAPABILITY",
    "CUDA_MODULE_LOADING",
    "PTXE_EMU_CARDS",
    "PTXE_MANAGED",
    "PTXE_DEVICE",
    "PTXE_IGC",
    "PTXE_PREFER",
    "PTXE_TABLE",
    "PTXE_WORKAROUNDS",
    "PTXE_LOG",
    "PTXE_COMPARE",
];

/// A file that cargo built in this profile, such as `ptxe` or `libcuda.so`.
pub fn built(name: &str) -> PathBuf {
    let this = env::current_exe().expect("the running program has a path");
    let folder = this.parent().expect("a program lies in a folder");
    let profile = if folder.ends_with("deps") { folder.with_file_name("") } else { folder.into() };
    let path = profile.join(name);
    assert!(path.exists(), "{} is not built: run `./x test`, or build it first", path.display());
    path
}

/// The `ptxe` program, free of the user's own settings.
pub fn ptxe() -> Command {
    let mut command = Command::new(built("ptxe"));
    for setting in USER_SETTINGS {
        command.env_remove(setting);
    }
    command
}

/// `ptxe run FILE`, or its like for an NVIDIA card, which takes none of the compiler's options.
pub fn ptxe_run(device: &str, file: &Path, options: &[String]) -> Command {
    let mut command = ptxe();
    match device {
        nvidia::NAME => command = Command::new(built("nvidia-run")),
        _ => _ = command.args(["run", "--device", device]).args(options),
    }
    command.arg(file);
    command
}

/// A program under `ptxe exec`, or on an NVIDIA card by itself.
pub fn exec(device: &str, program: impl AsRef<OsStr>) -> Command {
    if device == nvidia::NAME {
        let toolkit = ptxe_tools::cuda_toolkit().unwrap_or_else(|missing| panic!("{missing}"));
        let mut command = Command::new(program);
        command.env("LD_PRELOAD", toolkit.library_dir().join("libcudart.so.13"));
        return command;
    }
    let mut command = ptxe();
    command.args(["exec", "--device", device, "--"]).arg(program);
    command
}

/// What a program did.
#[derive(Debug)]
pub struct Output {
    /// `None` after a signal or the time limit.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
    command: String,
}

/// Runs a command under a time limit: `ptxe().arg("devices").run().success()`.
pub trait Run {
    fn run_with_input(&mut self, input: &[u8]) -> Output;

    fn run(&mut self) -> Output {
        self.run_with_input(&[])
    }
}

impl Run for Command {
    fn run_with_input(&mut self, input: &[u8]) -> Output {
        let words = [self.get_program()].into_iter().chain(self.get_args());
        let command = words.map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" ");
        let finished = child::run(self, input, time_limit())
            .unwrap_or_else(|error| panic!("cannot start {command}: {error}"));
        Output {
            code: finished.status.and_then(|status| status.code()),
            stdout: String::from_utf8_lossy(&finished.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&finished.stderr).into_owned(),
            command,
        }
    }
}

impl Output {
    /// Asserts exit status 0, and returns standard output.
    #[track_caller]
    pub fn success(self) -> String {
        assert_eq!(self.code, Some(0), "{self}");
        self.stdout
    }

    /// Asserts the exit status and that standard error holds each of `causes`, and returns it.
    #[track_caller]
    pub fn failure(self, code: i32, causes: &[&str]) -> String {
        assert_eq!(self.code, Some(code), "{self}");
        for cause in causes {
            assert!(self.stderr.contains(cause), "the message lacks `{cause}`: {self}");
        }
        self.stderr
    }
}

impl std::fmt::Display for Output {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "\n$ {}\n{}{}", self.command, self.stdout, self.stderr)
    }
}
