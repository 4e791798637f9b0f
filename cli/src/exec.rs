//! `ptxe exec`: becomes the program, so its streams, signals and exit status are the user's own.

use std::env;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::io::ErrorKind;
use std::os::fd::IntoRawFd;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{self, Command};

use anyhow::{Context, Result, bail};
use ptxe_runtime::Settings;
use ptxe_runtime::image::{Format, HostBinary};
use rustix::fs::{Mode, OFlags};

use crate::{binary, terminal};

const LIBRARIES: [&str; 3] = ["libcuda.so.1", "libcudart.so.12", "libcudart.so.13"];

#[derive(clap::Args)]
pub struct Arguments {
    /// Compare each kernel's first N launches with an unoptimised build [default N: 2]
    #[arg(long, value_name = "N", num_args = 0..=1, require_equals = true, default_missing_value = "2")]
    compare: Option<u32>,
    /// Where to save the launches that differ, for `ptxe reduce` [default: ptxe-cases]
    #[arg(long, value_name = "DIR")]
    cases: Option<PathBuf>,
    /// The program and its arguments
    #[arg(value_name = "PROGRAM", required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
}

pub fn run(arguments: &Arguments, settings: &Settings) -> Result<()> {
    let program = &arguments.command[0];
    let ptxe = env::current_exe().context("cannot find ptxe's own folder")?;
    let lib = library_folder(&ptxe)?;
    let mut command = Command::new(program);
    command.args(&arguments.command[1..]).env("PTXE_COMPILER", &ptxe);
    pass_settings(&mut command, settings)?;
    command.envs(arguments.compare.map(|launches| ("PTXE_COMPARE", launches.to_string())));
    if arguments.compare.is_some() || arguments.cases.is_some() {
        // The program may change its folder.
        let cases = std::path::absolute(arguments.cases.as_ref().unwrap_or(&settings.cases));
        command.env("PTXE_CASES", cases.context("cannot find the folder for cases")?);
    }

    prepend(&mut command, "LD_LIBRARY_PATH", ":", &lib);
    // The linker tries this after a toolkit's own folders, for `-lcuda` and `-lcudart`.
    prepend(&mut command, "LIBRARY_PATH", ":", &lib);
    // The header beside the static runtime tells it which toolkit links it.
    let folder = lib.join("static").into_os_string();
    let flags = ["-L\"", "\" -I\"", "\""].map(OsStr::new).join(&folder);
    prepend(&mut command, "NVCC_PREPEND_FLAGS", " ", flags);

    // Each client's way to hand over PTX, or a cubin that carries it.
    prepend(&mut command, "PYTHONPATH", ":", lib.join("python"));
    prepend(&mut command, "PYCUDA_DEFAULT_NVCC_FLAGS", " ", "-lineinfo");
    command.env("CUPY_COMPILE_WITH_PTX", "1").env("TRITON_LIBCUDA_PATH", &lib);
    command.env_remove("TRITON_DISABLE_LINE_INFO");

    if let Some(mut linkage) = read_linkage(program) {
        // libcuda reports this one, when that runtime first calls it.
        linkage.has_nvidia_runtime = false;
        for problem in binary::linkage_problems(&linkage) {
            terminal::warning(format_args!("{}: {problem}", program.display()));
        }
        // The loader tries an RPATH before our folder, but what is loaded already comes first.
        let is_linked =
            |name: &&str| linkage.has_rpath && linkage.libraries.iter().any(|one| one == name);
        for library in LIBRARIES.into_iter().filter(is_linked) {
            prepend(&mut command, "LD_PRELOAD", ":", without_spaces(lib.join(library))?);
        }
    }

    let error = command.exec();
    terminal::error(format_args!("cannot run {}: {error}", program.display()));
    // As shells have it, and so apart from any status that programs commonly give.
    process::exit(if error.kind() == ErrorKind::NotFound { 127 } else { 126 })
}

/// `../lib` in an installation, and `lib` in cargo's folder.
fn library_folder(ptxe: &Path) -> Result<PathBuf> {
    let mut folders = ptxe.ancestors().skip(1).take(2).map(|folder| folder.join("lib"));
    let lib = folders.find(|lib| lib.join("libcuda.so.1").exists()).with_context(|| {
        format!(
            "ptxe's CUDA libraries are not in a `lib` folder beside {}; `./x dist` builds them",
            ptxe.display()
        )
    })?;
    ptxe_tools::check_library_folder(&lib).context("move ptxe to another folder")?;
    // nvcc hands the path to a shell, and quotes these wrongly.
    if let Some(sign) = lib.to_string_lossy().chars().find(|sign| "\"'`\\\n".contains(*sign)) {
        bail!(
            "move ptxe to another folder: nvcc cannot link from {}, as its name holds {sign:?}",
            lib.display()
        );
    }
    Ok(lib)
}

/// The loader splits `LD_PRELOAD` at spaces too. A file with one in its path is left open, and
/// named through this process, which the program becomes.
fn without_spaces(file: PathBuf) -> Result<PathBuf> {
    if !file.as_os_str().as_encoded_bytes().contains(&b' ') {
        return Ok(file);
    }
    let open = rustix::fs::open(&file, OFlags::RDONLY, Mode::empty())
        .with_context(|| format!("cannot open {}", file.display()))?;
    Ok(format!("/proc/{}/fd/{}", process::id(), open.into_raw_fd()).into())
}

fn pass_settings(command: &mut Command, settings: &Settings) -> Result<()> {
    // Wrong settings are reported now, not at the program's first CUDA call.
    settings.config("generic", None)?;
    if settings.device.is_some() {
        ptxe_runtime::Device::open(settings)?;
    }
    command.envs(settings.to_env());
    Ok(())
}

/// Puts `value` before what the variable holds, unless an outer `ptxe exec` has done so.
fn prepend(command: &mut Command, name: &str, separator: &str, value: impl AsRef<OsStr>) {
    let pending = command.get_envs().find(|(key, _)| *key == name).and_then(|(_, value)| value);
    let old = pending.map(OsStr::to_owned).or_else(|| env::var_os(name)).unwrap_or_default();
    let mut new = value.as_ref().to_owned();
    if old.is_empty() || old == new {
        command.env(name, new);
        return;
    }
    new.push(separator);
    if !old.as_encoded_bytes().starts_with(new.as_encoded_bytes()) {
        new.push(old);
        command.env(name, new);
    }
}

fn read_linkage(program: &OsStr) -> Option<HostBinary> {
    let is_path = program.as_encoded_bytes().contains(&b'/');
    let path = if is_path { program.into() } else { ptxe_tools::on_path(program.to_str()?)? };
    let bytes = path.is_file().then(|| fs::read(&path).ok())??;
    (Format::of(&bytes) == Format::Host).then(|| HostBinary::read_linkage("", &bytes).ok())?
}
