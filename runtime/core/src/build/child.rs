//! Native compilers crash, hang and call `exit`, so they run in a child: the `ptxe` program.
//!
//! The child reads SPIR-V on standard input and writes the native binary to standard output.

use std::ffi::{CString, OsString};
use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::AsFd;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::PathBuf;
use std::process::{Command, ExitCode};

use ptxe_igc::spirv::SpirvError;
use ptxe_igc::{Failure, Version};
use ptxe_tools::child::Excuse;
use ptxe_tools::igc_version;

use super::Translation;
use crate::error::{ErrorKind, Result, error};
use crate::{Device, Settings, ze};

/// The first argument that makes the `ptxe` program call [`serve_compiler`].
pub const COMPILER_SUBCOMMAND: &str = "__compile-native";
const PROTOCOL: &str = "1";
/// In place of the flags: the child writes the version of the IGC that it has loaded, if it can tell.
const ASK_FOR_VERSION: &str = "igc-version";

pub(crate) fn program(settings: &Settings) -> Result<PathBuf> {
    settings.compiler.clone().or_else(find_program).ok_or_else(|| {
        error!(
            MissingTool,
            "kernels are compiled by the `ptxe` program, which is neither beside this one nor on \
             PATH; install it, or name it in PTXE_COMPILER"
        )
    })
}

/// The version of the IGC that a GPU's driver loads in the child, whose libraries may be others
/// than this process's.
pub(crate) fn igc_version(device: &Device) -> Option<String> {
    let mut command = Command::new(program(device.settings()).ok()?);
    command.args([COMPILER_SUBCOMMAND, PROTOCOL, device.name(), ASK_FOR_VERSION]);
    let limit = device.settings().compile_timeout;
    let finished =
        ptxe_tools::run_compiler(&mut command, &igc_version::empty_module(), limit).ok()?;
    let version = Version::parse(str::from_utf8(&finished.stdout).ok()?);
    let version = version.filter(|_| finished.success()).as_ref().and_then(Version::known);
    let name = version.as_deref().unwrap_or("of unknown version, so every remedy is on");
    log::info!("{} compiles with IGC {name}", device.name());
    version
}

/// The command that compiles `translation`, given its SPIR-V on standard input.
pub(super) fn command(device: &Device, translation: &Translation) -> Result<Command> {
    let settings = device.settings();
    let mut command = Command::new(program(settings)?);
    command.args([COMPILER_SUBCOMMAND, PROTOCOL, device.name(), &translation.flags()]);
    if let Some(cache) = &settings.cache {
        command.env("PTXE_CACHE", cache);
    }
    let compiler = device.native_compiler();
    if let Some(version) = compiler.version.as_ref().filter(|_| compiler.is_igc) {
        command.env("PTXE_IGC", version);
    }
    // Intel's driver may drop `-igc_opts`, so IGC's switches must be there when the child starts.
    let mut environment = translation.info.environment.clone();
    for (name, _) in &translation.info.environment {
        if let Ok(inherited) = std::env::var(name) {
            ptxe_compiler::add_variable(&mut environment, name, &inherited);
        }
    }
    command.envs(environment);
    // Before 23.22, IGC spills all lanes of a register that an LSC load has filled for only some.
    // Before 23.13, stores also stay in L1, where its LSC fences leave them. The older messages
    // have neither fault. This is no catalogue entry, as `ocloc`'s stepping has no LSC to show it.
    if device.target() == "dg2" && device.raw().has_driver_before_build(26516) {
        command.env("IGC_ForceNoLSC", "1");
    }
    if translation.info.emulates_fp64 {
        command.env("NEO_FP64_EMULATION", "1");
    }
    Ok(command)
}

/// Compiles `spirv` with the flags of `translation`.
pub(super) fn compile(device: &Device, translation: &Translation, spirv: &[u8]) -> Result<Vec<u8>> {
    let mut command = command(device, translation)?;
    let limit = device.settings().compile_timeout;
    let finished = ptxe_tools::run_compiler(&mut command, spirv, limit);
    let finished = finished.map_err(|cause| {
        error!(MissingTool, "cannot run {}: {cause}", command.get_program().display())
    })?;
    if finished.success() && !finished.stdout.is_empty() {
        return Ok(finished.stdout);
    }
    let reason = finished.reason();
    match finished.excuse() {
        Some(Excuse::NotStarted) => return Err(error!(MissingTool, "{reason}")),
        Some(Excuse::CompilerFailed) => return Err(error!(CompilerFailed, "{reason}")),
        None => {}
    }
    let compiler = device.native_compiler();
    let failure = Failure::of(&finished, &reason, limit);
    let quoted: String = reason.lines().map(|line| format!("\n    {line}")).collect();
    Err(error!(CompilerFailed, "{compiler} {failure}{quoted}"))
}

fn find_program() -> Option<PathBuf> {
    let beside = |file: PathBuf| {
        let file = file.canonicalize().ok()?;
        let folder = file.parent()?;
        // An installed `lib`, or Cargo's `deps` and `examples`, lie one level down.
        let places = ["ptxe", "../bin/ptxe", "../ptxe"].map(|place| folder.join(place));
        places.into_iter().find(|place| place.is_file())
    };
    let files = [ze::library_of(find_program as *const libc::c_void), std::env::current_exe().ok()];
    files.into_iter().flatten().find_map(beside).or_else(|| ptxe_tools::on_path("ptxe"))
}

/// The child's whole work, given the arguments after [`COMPILER_SUBCOMMAND`].
pub fn serve_compiler(arguments: impl Iterator<Item = OsString>) -> ExitCode {
    let arguments: Vec<_> = arguments.collect();
    // The simulated devices run IGC in a child of their own.
    let is_simulated =
        arguments.get(1).is_some_and(|device| device.as_bytes().starts_with(b"sim:"));
    let Err(error) = serve(arguments) else { return ExitCode::SUCCESS };
    match error.kind() {
        ErrorKind::InvalidSetting
        | ErrorKind::NoDevice
        | ErrorKind::MissingTool
        | ErrorKind::OutOfMemory => Excuse::NotStarted.give(error),
        ErrorKind::CompilerFailed if is_simulated => Excuse::CompilerFailed.give(error),
        _ => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

fn serve(arguments: Vec<OsString>) -> Result<()> {
    let mismatch =
        || error!(InvalidSetting, "this `ptxe` program is of another version than its caller");
    let [protocol, device, flags] = arguments.try_into().map_err(|_| mismatch())?;
    if protocol != PROTOCOL {
        return Err(mismatch());
    }
    let io_error = |cause| error!(Driver, "cannot exchange files with the caller: {cause}");
    let mut spirv = Vec::new();
    io::stdin().read_to_end(&mut spirv).map_err(io_error)?;
    let mut output = take_stdout().map_err(io_error)?;

    let device = Some(device.to_string_lossy().into_owned());
    let settings = Settings { device, igc: std::env::var("PTXE_IGC").ok(), ..Settings::default() };
    let device = Device::open(&settings)?;
    let context = ze::Context::new(device.raw())?;
    if flags.as_bytes() == ASK_FOR_VERSION.as_bytes() {
        // Even a build that fails has loaded the compiler.
        let _module = ze::Module::compile(&context, &spirv, c"");
        let version = igc_version::of_this_process().and_then(|it| it.known()).unwrap_or_default();
        return output.write_all(version.as_bytes()).map_err(io_error);
    }
    let mut flags = flags.into_vec();
    // Before 23.17, Intel's driver may make an older format unless it is asked.
    if device.raw().has_driver_before_build(26241) {
        flags.extend(b" -cl-intel-allow-zebin");
    }
    let flags = CString::new(flags).map_err(|_| mismatch())?;
    let module = ze::Module::compile(&context, &spirv, &flags).map_err(|error| {
        match ptxe_igc::spirv::validate(&spirv) {
            Ok(()) | Err(SpirvError::Missing(_) | SpirvError::NotRun(_)) => error,
            Err(invalid) => {
                error!(
                    CompilerFailed,
                    "{error}\nThe SPIR-V is invalid, which is a bug in ptxe: {invalid}"
                )
            }
        }
    })?;
    output.write_all(&module.native_binary()?).map_err(io_error)
}

/// Keeps standard output for the binary, and sends whatever the compiler prints to standard error.
fn take_stdout() -> io::Result<File> {
    let output = io::stdout().as_fd().try_clone_to_owned()?;
    // SAFETY: both descriptors are open, and no Rust object owns the one replaced.
    if unsafe { libc::dup2(libc::STDERR_FILENO, libc::STDOUT_FILENO) } < 0 {
        return Err(io::Error::last_os_error());
    }
    Ok(output.into())
}
