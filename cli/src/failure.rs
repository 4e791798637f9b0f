//! From an error to a message and an exit status.

use std::io;
use std::process::ExitCode;

use ptxe_runtime::ErrorKind;
use ptxe_runtime::compiler::Diagnostics;

use crate::terminal;

/// A mistake in the command line, which exits with status 2.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Usage(pub String);

macro_rules! usage {
    ($($message:tt)+) => {
        anyhow::Error::new($crate::failure::Usage(format!($($message)+)))
    };
}

pub fn report(error: &anyhow::Error) -> ExitCode {
    // The reader has all that it wants, as with `| head`, and needs no message.
    if error
        .downcast_ref::<io::Error>()
        .is_some_and(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
    {
        return ExitCode::FAILURE;
    }
    let runtime_error = error.downcast_ref::<ptxe_runtime::Error>();
    match error.downcast_ref::<Diagnostics>().or_else(|| runtime_error?.diagnostics()) {
        Some(diagnostics) => diagnostics.0.iter().for_each(terminal::error),
        None => terminal::error(format_args!("{error:#}")),
    }
    let is_bad_setting =
        runtime_error.is_some_and(|error| error.kind() == ErrorKind::InvalidSetting);
    ExitCode::from(if error.is::<Usage>() || is_bad_setting { 2 } else { 1 })
}
