//! The checkout, and running cargo in it.

use std::env;
use std::ffi::OsStr;
use std::io::{self, BufRead, BufReader, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask lies in the checkout")
}

/// The build folder that `./x` chose: this program is `debug/xtask` in there.
pub fn target_dir() -> Result<PathBuf> {
    let this = env::current_exe()?;
    Ok(this.ancestors().nth(2).context("xtask was not started by ./x")?.to_owned())
}

#[derive(Clone, Copy)]
pub enum Profile {
    Dev,
    Release,
}

impl Profile {
    /// Optimised, unless `PTXE_PROFILE` is `dev`.
    pub fn from_env() -> Self {
        if env::var_os("PTXE_PROFILE").is_some_and(|name| name == "dev") {
            Self::Dev
        } else {
            Self::Release
        }
    }

    pub fn flag(self) -> &'static str {
        match self {
            Self::Dev => "--profile=dev",
            Self::Release => "--profile=release",
        }
    }

    pub fn output_dir(self) -> Result<PathBuf> {
        Ok(target_dir()?.join(match self {
            Self::Dev => "debug",
            Self::Release => "release",
        }))
    }
}

/// Builds the program and the CUDA libraries, and returns their folder.
pub fn build_product(profile: Profile) -> Result<PathBuf> {
    let mut build = cargo("build");
    // A script that reads ptxe's messages should not get cargo's too, but a first build is long.
    if !io::stderr().is_terminal() && profile.output_dir()?.join("ptxe").exists() {
        build.arg("--quiet");
    }
    execute(build.args([profile.flag(), "--package=ptxe"]).args(ptxe_setup::libraries::PACKAGES))?;
    ptxe_setup::libraries::link_in_place(&profile.output_dir()?)?;
    profile.output_dir()
}

/// A command that runs at the top of the checkout.
pub fn command(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    command.current_dir(root());
    command
}

pub fn cargo(subcommand: &str) -> Command {
    let mut cargo = command(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    if let Ok(folder) = target_dir() {
        cargo.env("CARGO_TARGET_DIR", folder);
    }
    cargo.arg(subcommand);
    cargo
}

pub fn execute(command: &mut Command) -> Result<()> {
    let status = command.status().with_context(|| format!("cannot start {}", describe(command)))?;
    ensure!(status.success(), "{} failed", describe(command));
    Ok(())
}

/// As [`execute`], and adds both of the command's streams to `log` as it shows them.
pub fn execute_and_log(mut command: Command, log: &mut String) -> Result<()> {
    let (name, (reader, writer)) = (describe(&command), io::pipe()?);
    let child = command.stdout(writer.try_clone()?).stderr(writer).spawn();
    let mut child = child.with_context(|| format!("cannot start {name}"))?;
    // The command holds the pipe's writing end open.
    drop(command);
    for line in BufReader::new(reader).split(b'\n') {
        let line = String::from_utf8_lossy(&line?).into_owned() + "\n";
        io::stdout().write_all(line.as_bytes())?;
        *log += &line;
    }
    ensure!(child.wait()?.success(), "{name} failed");
    Ok(())
}

/// One error that tells of each failure.
pub fn all_succeeded(outcomes: impl IntoIterator<Item = Result<()>>) -> Result<()> {
    let failures: Vec<_> =
        outcomes.into_iter().filter_map(Result::err).map(|error| format!("{error:#}")).collect();
    ensure!(failures.is_empty(), "{}", failures.join("; "));
    Ok(())
}

pub fn output_of(command: &mut Command) -> Result<String> {
    let output = command.output().with_context(|| format!("cannot start {}", describe(command)))?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{} failed: {complaint}", describe(command));
    Ok(String::from_utf8(output.stdout)?)
}

fn describe(command: &Command) -> String {
    let name = Path::new(command.get_program()).file_name().unwrap_or_default();
    let words = [name].into_iter().chain(command.get_args()).map(OsStr::to_string_lossy);
    format!("`{}`", words.collect::<Vec<_>>().join(" "))
}
