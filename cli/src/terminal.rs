//! What the user sees: results on standard output, messages on standard error.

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

/// Prints a message, colouring the word `error` or `warning` wherever a diagnostic has it.
pub fn complain(message: &str) {
    let mut text = String::new();
    for line in message.trim_end().lines() {
        let label = [("error", BAD), ("warning", WARNING)].into_iter().find_map(|(word, style)| {
            let (place, cause) = line.split_once(&format!("{word}: "))?;
            let is_label = place.is_empty() || place.ends_with(": ");
            is_label.then(|| format!("{place}{style}{word}{style:#}: {cause}"))
        });
        text += label.as_deref().unwrap_or(line);
        text.push('\n');
    }
    // There is nowhere left to report a failure.
    let _ = anstream::stderr().write_all(text.as_bytes());
}

/// `1 kernel`, `2 kernels`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
