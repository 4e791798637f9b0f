//! What the user sees: results on standard output, messages on standard error.

use std::fmt::Display;
use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use anyhow::{Context, Result};

pub const HEADING: Style = Style::new().bold();
pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const WARNING: Style = AnsiColor::Yellow.on_default().bold();

/// `println!` that returns an error instead of panicking, and keeps colours only for a terminal.
macro_rules! say {
    ($($text:tt)*) => {{
        use std::io::Write;
        let written = writeln!(anstream::stdout(), $($text)*);
        anyhow::Context::context(written, "cannot write to standard output")
    }};
}

pub fn write_stdout(bytes: &[u8]) -> Result<()> {
    let mut stdout = io::stdout();
    stdout.write_all(bytes).and_then(|()| stdout.flush()).context("cannot write to standard output")
}

pub fn json(value: &impl serde::Serialize) -> Result<Vec<u8>> {
    Ok((serde_json::to_string_pretty(value)? + "\n").into_bytes())
}

pub fn say_json(value: &impl serde::Serialize) -> Result<()> {
    write_stdout(&json(value)?)
}

pub fn error(message: impl Display) {
    remark(&format!("{BAD}error{BAD:#}: {message}"));
}

pub fn warning(message: impl Display) {
    remark(&format!("{WARNING}warning{WARNING:#}: {message}"));
}

/// Prints a message, if there is one, on standard error.
pub fn remark(message: &str) {
    if !message.trim_end().is_empty() {
        // There is nowhere left to report a failure.
        let _ = anstream::stderr().write_all(format!("{}\n", message.trim_end()).as_bytes());
    }
}

/// `1 kernel`, `2 kernels`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
