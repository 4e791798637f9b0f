//! The options that several subcommands share.

use std::path::PathBuf;

use anyhow::Result;
use ptxe_emulator::Machine;
use ptxe_igc::{Igc, Version};
use ptxe_runtime::compiler::{Config, Prefer};
use ptxe_runtime::{Capability, Device, ErrorKind, Settings};

use crate::terminal::warning;

#[derive(clap::Args)]
#[command(next_help_heading = "Common options")]
pub struct Options {
    /// gpu, gpu:N, cpu, sim:bmg, sim:dg2, emu:bmg or emu:dg2 [default: the first GPU, or else cpu]
    #[arg(long, value_name = "D", global = true)]
    pub device: Option<String>,
    /// A prefix of IGC's version, such as 1.0 [default: the newest installed]
    #[arg(long, value_name = "VERSION", value_parser = version_prefix, global = true)]
    pub igc: Option<String>,
    /// The kind of route to take where both would do
    #[arg(long, value_name = "visa|spirv", global = true)]
    pub prefer: Option<Prefer>,
    /// A folder of rows, snippets and catalogue entries to lay over ptxe's own
    #[arg(long, value_name = "DIR", global = true)]
    pub table: Option<PathBuf>,
    /// Force a catalogue entry on or off
    #[arg(long = "workaround", value_name = "ID=on|off", value_parser = switch, global = true)]
    pub workarounds: Vec<(String, bool)>,
    /// The compute capability that CUDA programs are told [default: 8.0]
    #[arg(long, value_name = "X.Y", global = true)]
    pub capability: Option<Capability>,
    /// Print JSON
    #[arg(long, global = true)]
    pub json: bool,
}

impl Options {
    /// The environment's settings, overridden by these options.
    pub fn settings(&self) -> Result<Settings> {
        let mut settings = Settings::from_env()?;
        settings.device = self.device.clone().or(settings.device);
        settings.igc = self.igc.clone().or(settings.igc);
        if let Some(prefix) = &settings.igc {
            version_prefix(prefix).map_err(|cause| usage!("PTXE_IGC is `{prefix}`; {cause}"))?;
        }
        settings.prefer = self.prefer.or(settings.prefer);
        settings.capability = self.capability.unwrap_or(settings.capability);
        settings.table = self.table.clone().or(settings.table);
        // Of two switches for one entry, the later counts.
        settings.workarounds.extend(self.workarounds.iter().cloned());
        // Under a dynamic loader that was started by hand, the path is the loader's.
        let this = std::env::current_exe().ok().filter(|path| path.ends_with("ptxe"));
        settings.compiler = settings.compiler.or(this);
        Ok(settings)
    }

    /// The configuration for `--target`, or else for `--device`, or else for `generic`.
    pub fn config(&self, target: Option<&str>) -> Result<Config> {
        match (target, &self.device) {
            (None, Some(_)) => config_for_device(&self.settings()?),
            _ => config_for_target(&self.settings()?, target.unwrap_or("generic")),
        }
    }
}

/// Tells the compiler which IGC will read its output, so that the catalogue's entries apply.
pub fn config_for_target(settings: &Settings, target: &str) -> Result<Config> {
    let mut config = settings.config(target, None)?;
    if config.target().igc_device.is_some() {
        let prefix = settings.igc.as_deref();
        let installed = Igc::select(prefix).ok().map(|igc| igc.version());
        // Translating for a version does not need it to be installed.
        let version = installed.or_else(|| {
            let version = Version::parse(prefix?)?;
            warning(format_args!("no such IGC is installed; translating for version {version}"));
            Some(version)
        });
        config.compiler_version = version.as_ref().and_then(Version::known);
    }
    Ok(config)
}

/// Works for a software device whose tools are not fetched yet, too.
pub fn config_for_device(settings: &Settings) -> Result<Config> {
    match Device::open(settings) {
        Ok(device) => Ok(device.config()?.clone()),
        Err(error) if error.kind() == ErrorKind::MissingTool => {
            let name = settings.device.as_deref().unwrap_or("cpu");
            config_for_target(
                settings,
                Machine::named(name).map_or(name.trim_start_matches("sim:"), |it| it.target()),
            )
        }
        Err(error) => Err(error.into()),
    }
}

fn version_prefix(text: &str) -> Result<String, &'static str> {
    Version::parse(text).map(|_| text.to_owned()).ok_or("expected a version such as 1.0 or 2.40")
}

pub fn switch(text: &str) -> Result<(String, bool), &'static str> {
    match text.split_once('=') {
        Some((id, state @ ("on" | "off"))) => Ok((id.to_owned(), state == "on")),
        _ => Err("expected ID=on or ID=off"),
    }
}
