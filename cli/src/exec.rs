//! `ptxe exec`: becomes the program, so its streams, signals and exit status are the user's own.

use std::env;
use std::ffi::{OsStr, OsString};
use std::io::ErrorKind;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{self, Command};

use anyhow::{Context, Result, bail};
use ptxe_runtime::Settings;
use ptxe_setup::libraries;

use crate::terminal;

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

    prepend(&mut command, "LD_AUDIT", ":", lib.join(ptxe_redirect::AUDITOR));
    prepend(&mut command, "LD_LIBRARY_PATH", ":", &lib);
    // The linker tries this after a toolkit's own folders, for `-lcuda` and `-lcudart`.
    prepend(&mut command, "LIBRARY_PATH", ":", &lib);
    // The header beside the static runtime tells it which toolkit links it.
    let folder = lib.join("static").into_os_string();
    let flags = ["-L\"", "\" -I\"", "\""].map(OsStr::new).join(&folder);
    prepend(&mut command, "NVCC_PREPEND_FLAGS", " ", flags);

    // The way of each client that needs one to hand over PTX, or a cubin that carries it.
    prepend(&mut command, "PYCUDA_DEFAULT_NVCC_FLAGS", " ", "-lineinfo");
    // XLA would also compile dozens of Triton's kernels for each product, to time them beside cuBLAS.
    let for_xla = "--xla_gpu_generate_line_info --xla_gpu_enable_triton_gemm=false";
    prepend(&mut command, "XLA_FLAGS", " ", for_xla);
    command.env("CUPY_COMPILE_WITH_PTX", "1").env("TRITON_LIBCUDA_PATH", &lib);
    command.env_remove("TRITON_DISABLE_LINE_INFO");
    // JAX looks for NVIDIA's device files, and for each of its libraries.
    prepend(&mut command, "PYTHONPATH", ":", lib.join("python"));
    command.env("JAX_SKIP_CUDA_CONSTRAINTS_CHECK", "1");

    // Until April 2026, a fused kernel of ggml's could write over an input that its later blocks read.
    // Only a card that holds all those blocks at once gets away with that.
    if env::var_os("GGML_CUDA_DISABLE_FUSION").is_none() {
        command.env("GGML_CUDA_DISABLE_FUSION", "1");
    }

    // LeakSanitizer misreads a small block of thread-locals that lies 16 bytes into a page, and
    // crashes at exit. A library that is opened late, as a driver is, gets its blocks from `malloc`.
    prepend(&mut command, "LSAN_OPTIONS", ":", "intercept_tls_get_addr=0");

    let error = command.exec();
    terminal::error(format_args!("cannot run {}: {error}", program.display()));
    // As shells have it, and so apart from any status that programs commonly give.
    process::exit(if error.kind() == ErrorKind::NotFound { 127 } else { 126 })
}

fn library_folder(ptxe: &Path) -> Result<PathBuf> {
    let lib = libraries::find(ptxe).with_context(|| {
        format!("{} has no CUDA libraries yet; `ptxe setup libraries` builds them", ptxe.display())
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
