//! The one file that the owner of an Intel GPU attaches to an issue.
//!
//! Tests and benchmarks each replace their own section of it.

use std::fs;
use std::io::{self, BufRead, BufReader};
use std::process::Command;

use anyhow::{Result, ensure};

use crate::workspace::{Profile, command, output_of, target_dir};

pub const TESTS: &str = "Tests";
pub const BENCHMARKS: &str = "Benchmarks";

/// Runs `task`, showing its output, and puts that output in the report, whether it passes or not.
pub fn record(section: &str, device: &str, profile: Profile, task: Command) -> Result<()> {
    let ptxe = profile.output_dir()?.join("ptxe");
    let facts = [
        command(&ptxe).arg("--version"),
        command("git").args(["describe", "--always", "--dirty"]),
        command("uname").arg("-srm"),
        command(&ptxe).arg("devices"),
    ]
    .map(|probe| output_of(probe).unwrap_or_else(|error| format!("{error:#}\n")));
    let (passed, log) = run_and_show(task)?;

    let verdict = if passed { "passed" } else { "FAILED" };
    let body = format!(
        "Device `{device}`: {verdict}\n\n{}",
        indented(&format!("{}\n{log}", facts.concat()))
    );
    let path = target_dir()?.join("report.md");
    let report = with_section(&fs::read_to_string(&path).unwrap_or_default(), section, &body);
    ptxe_tools::write_atomically(&path, report.as_bytes())?;
    eprintln!("Wrote {}", path.display());
    ensure!(passed, "the run on {device} failed");
    Ok(())
}

fn run_and_show(mut task: Command) -> Result<(bool, String)> {
    let (reader, writer) = io::pipe()?;
    let mut child = task.stdout(writer.try_clone()?).stderr(writer).spawn()?;
    // The command holds the pipe's writing end open.
    drop(task);
    let mut log = String::new();
    for line in BufReader::new(reader).split(b'\n') {
        let line = String::from_utf8_lossy(&line?).into_owned() + "\n";
        print!("{line}");
        log += &line;
    }
    Ok((child.wait()?.success(), log))
}

/// As a code block, in which no line can pass for a heading.
fn indented(text: &str) -> String {
    text.lines().map(|line| format!("    {line}\n")).collect()
}

fn with_section(report: &str, section: &str, body: &str) -> String {
    let others = report.split("\n## ").skip(1).filter(|old| old.lines().next() != Some(section));
    let new = format!("{section}\n\n{body}");
    ["# ptxe device report\n"]
        .into_iter()
        .chain(others)
        .chain([&*new])
        .collect::<Vec<_>>()
        .join("\n## ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_run_replaces_only_its_own_section() {
        let report = with_section("", TESTS, &indented("old\n## Benchmarks"));
        let report = with_section(&report, BENCHMARKS, "fast\n");
        assert_eq!(
            with_section(&report, TESTS, "new\n"),
            "# ptxe device report\n\n## Benchmarks\n\nfast\n\n## Tests\n\nnew\n"
        );
    }

    #[test]
    fn a_failing_run_keeps_both_streams() {
        let mut task = Command::new("sh");
        task.args(["-c", "echo one; echo two >&2; exit 1"]);
        assert_eq!(run_and_show(task).unwrap(), (false, "one\ntwo\n".to_owned()));
    }
}
