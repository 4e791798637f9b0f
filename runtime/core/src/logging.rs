//! A logger for programs that have none of their own.

use log::{Level, LevelFilter, Log, Metadata, Record};

/// Sends ptxe's messages to standard error, up to the level in `PTXE_LOG`: `off`, `error`, `warn`
/// (the default), `info`, `debug` or `trace`. Does nothing if a logger is already installed.
pub fn log_to_stderr() {
    if log::set_logger(&Stderr).is_err() {
        return;
    }
    log::set_max_level(LevelFilter::Warn);
    match std::env::var("PTXE_LOG").unwrap_or_default().as_str() {
        "" => {}
        value => match value.parse() {
            Ok(level) => log::set_max_level(level),
            Err(_) => {
                log::warn!("PTXE_LOG is `{value}`, not off, error, warn, info, debug or trace")
            }
        },
    }
}

/// The target of messages that show as warnings do, but tell of nothing wrong.
pub(crate) const NOTICE: &str = "ptxe::notice";

struct Stderr;

impl Log for Stderr {
    fn enabled(&self, metadata: &Metadata) -> bool {
        metadata.level() <= log::max_level()
    }

    fn log(&self, record: &Record) {
        let label = match record.level() {
            Level::Error => "error: ",
            Level::Warn if record.target() != NOTICE => "warning: ",
            _ => "",
        };
        // One write, so that threads do not mix their lines.
        let line = format!("ptxe: {label}{}\n", record.args());
        ptxe_host::signals::write_to_stderr(&line);
    }

    fn flush(&self) {}
}
