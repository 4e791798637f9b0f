//! The folder that is saved when a native compiler fails, fit for a bug report.

use std::ffi::OsStr;
use std::io;
use std::path::PathBuf;
use std::process::Command;

use ptxe_tools::cache::{Cache, Key};
use ptxe_tools::write_own;

use super::{Translation, child};
use crate::{Device, Error};

/// Saves the SPIR-V, the versions, the flags and the command, and returns their folder.
pub(super) fn save(
    device: &Device,
    translation: &Translation,
    failure: &Error,
) -> io::Result<PathBuf> {
    let cache = device.settings().cache.clone().unwrap_or_else(ptxe_tools::cache_dir);
    let key = Key::of([&translation.spirv, device.name().as_bytes()]).to_hex();
    let folder = Cache::at(cache.join("reports")).folder()?.join(&key[..16]);
    ptxe_tools::create_own_dir(&folder)?;
    write_own(&folder.join("kernel.spv"), &translation.spirv)?;

    let (properties, flags) = (device.properties(), translation.flags());
    let mut text = format!(
        "kernel: {}\nptxe: {}\ndevice: {} ({}, target {})\ndriver: {:#x}\ncompiler: {}\n\
         flags: {flags}\n\n{failure}\n\nTo repeat it in this folder:\n",
        translation.info.signature.name,
        env!("CARGO_PKG_VERSION"),
        device.name(),
        properties.model,
        device.target(),
        properties.driver_version,
        device.native_compiler(),
    );
    if let Ok(command) = child::command(device, translation) {
        text += &format!("    {} <kernel.spv >kernel.bin\n", shell_line(&command));
    }
    if let Some(platform) =
        device.config().ok().and_then(|config| config.target().igc_device.as_ref())
    {
        let mut ocloc = Command::new("ocloc");
        ocloc.args(["compile", "-spirv_input", "-file", "kernel.spv", "-device", platform]);
        text +=
            &format!("or, without ptxe:\n    {}\n", shell_line(ocloc.args(["-options", &flags])));
    }
    write_own(&folder.join("report.txt"), text.as_bytes())?;
    Ok(folder)
}

fn shell_line(command: &Command) -> String {
    let quote = |word: &OsStr| {
        let word = word.to_string_lossy();
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_./:".contains(c);
        if !word.is_empty() && word.chars().all(is_plain) {
            word.into_owned()
        } else {
            format!("'{}'", word.replace('\'', r"'\''"))
        }
    };
    let variables = command
        .get_envs()
        .filter_map(|(name, value)| Some(format!("{}={}", name.display(), quote(value?))));
    let words = [command.get_program()].into_iter().chain(command.get_args()).map(quote);
    variables.chain(words).collect::<Vec<_>>().join(" ")
}
