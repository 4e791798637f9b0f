//! The one file that the owner of an Intel GPU attaches to an issue.
//!
//! Tests and benchmarks each replace their own section of it.

use std::path::Path;
use std::{env, fs};

use anyhow::Result;

use crate::workspace::{Profile, command, output_of, target_dir};

pub const TESTS: &str = "Tests";
pub const SPEED: &str = "Speed";
pub const BENCHMARKS: &str = "Benchmarks";

/// Runs `task`, and puts what it logs in the report, whether it passes or not.
pub fn record(
    section: &str,
    device: &str,
    profile: Profile,
    task: impl FnOnce(&mut String) -> Result<()>,
) -> Result<()> {
    let ptxe = profile.output_dir()?.join("ptxe");
    let facts = [
        command(&ptxe).arg("--version"),
        command("git").args(["describe", "--always", "--dirty"]),
        command("uname").arg("-srm"),
        command(&ptxe).arg("devices"),
    ]
    .map(|probe| output_of(probe).unwrap_or_else(|error| format!("{error:#}\n")));
    let words: Vec<_> = env::args().skip(1).collect();
    let mut log = format!("{}\n$ ./x {}\n", facts.concat(), words.join(" "));
    // One message in place of hundreds of failed tests.
    let outcome = can_launch(&ptxe, device).and_then(|()| task(&mut log));

    let verdict = match &outcome {
        Ok(()) => "passed",
        Err(error) => {
            log += &format!("error: {error:#}\n");
            "FAILED"
        }
    };
    let body = format!("Device `{device}`: {verdict}\n\n{}", indented(&log));
    let path = target_dir()?.join("report.md");
    let report = with_section(&fs::read_to_string(&path).unwrap_or_default(), section, &body);
    ptxe_tools::write_atomically(&path, report.as_bytes())?;
    eprintln!("Wrote {}", path.display());
    outcome
}

/// `devices` may be several, between commas.
fn can_launch(ptxe: &Path, devices: &str) -> Result<()> {
    const LAUNCH: &str = "run examples/saxpy.ptx --grid 1 --block 1 u32=1 f32=1 f32:1 f32:1";
    devices.split(',').try_for_each(|device| {
        output_of(command(ptxe).args(LAUNCH.split(' ')).args(["--device", device])).map(drop)
    })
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
}
