//! `ptxe compile`

use std::path::PathBuf;

use anyhow::{Context, Result};
use ptxe_igc::spirv::{self, SpirvError};
use ptxe_igc::{Iga, Igc, Job};
use ptxe_runtime::compiler::{self, Compiled, Config, KernelInfo, ModuleData, Variant};
use ptxe_zebin::Zebin;

use crate::input::{Input, Selection};
use crate::options::Options;
use crate::{files, precompile, terminal};

/// The version of the JSON that `--emit info` writes.
const INFO_VERSION: u32 = 1;

#[derive(clap::Args)]
pub struct Arguments {
    /// PTX, or a fatbin or program that holds it; - is standard input
    file: PathBuf,
    /// Where to write; - is standard output
    #[arg(short, long, value_name = "OUT", required_unless_present = "cache")]
    output: Option<PathBuf>,
    /// generic, cpu, tgllp, dg2, mtl, pvc, bmg, lnl or ptl [default: generic]
    #[arg(long, value_name = "T")]
    target: Option<String>,
    /// Only this kernel
    #[arg(long, value_name = "K")]
    kernel: Option<String>,
    /// What to write
    #[arg(long, value_enum, default_value_t = Emit::Spirv)]
    emit: Emit,
    /// Do not run spirv-val
    #[arg(long)]
    no_validate: bool,
    /// Compile the variant that is launched as a 1-D block, which `--emit info` may ask for
    #[arg(long)]
    flattened: bool,
    #[command(flatten)]
    ahead: precompile::Arguments,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Emit {
    /// A SPIR-V module
    Spirv,
    /// SPIR-V as text
    Spvasm,
    /// ptxe's own IR
    Ir,
    /// JSON that says how to build and launch each kernel
    Info,
    /// IGC's binary
    Zebin,
    /// IGC's machine code as text
    XeAsm,
}

#[derive(serde::Serialize)]
struct Info<'a> {
    version: u32,
    target: &'a str,
    kernels: &'a [KernelInfo],
    module_data: &'a ModuleData,
}

pub fn run(arguments: &Arguments, options: &Options) -> Result<()> {
    let Some(output) = &arguments.output else {
        return precompile::run(&arguments.file, &arguments.ahead, options);
    };
    files::check_output(output, &arguments.file)?;
    let config = options.config(arguments.target.as_deref())?;
    let selection = Input::read(&arguments.file)?.select_module(arguments.kernel.as_deref())?;
    files::write(output, &emit(arguments, options, &selection, &config)?)
}

fn emit(
    arguments: &Arguments,
    options: &Options,
    selection: &Selection,
    config: &Config,
) -> Result<Vec<u8>> {
    let variant = Variant { flattened: arguments.flattened, ..Variant::default() };
    let translate = || {
        Ok::<_, anyhow::Error>(compiler::compile(
            &selection.module,
            &selection.names(),
            config,
            variant,
        )?)
    };
    let validated = |compiled: &Compiled| {
        let module = spirv::to_bytes(&compiled.spirv);
        match (!arguments.no_validate).then(|| spirv::validate(&module)) {
            Some(Err(error @ SpirvError::Invalid(_))) => {
                let culprit =
                    if config.tables().has_overlay() { "your table or ptxe" } else { "ptxe" };
                Err(error).context(format!(
                    "{culprit} has a bug (--no-validate writes the module anyway)"
                ))
            }
            Some(Err(error @ SpirvError::NotRun(_))) => Err(error.into()),
            Some(Ok(()) | Err(SpirvError::Missing(_))) | None => Ok(module),
        }
    };
    match arguments.emit {
        Emit::Ir => {
            let kernels = selection
                .kernels
                .iter()
                .map(|name| compiler::print_ir(&selection.module, name, config, variant));
            Ok(kernels.collect::<Result<Vec<_>, _>>()?.join("\n").into_bytes())
        }
        Emit::Spirv => validated(&translate()?),
        Emit::Spvasm => Ok(spirv::disassemble(&validated(&translate()?)?)?.into_bytes()),
        Emit::Info => terminal::json(&Info {
            version: INFO_VERSION,
            target: &config.target().name,
            kernels: &translate()?.kernels,
            module_data: selection.module.data(),
        }),
        Emit::Zebin | Emit::XeAsm => {
            let platform = config.target().igc_device.as_deref();
            let platform = platform
                .ok_or_else(|| usage!("machine code needs a GPU target, such as --target bmg"))?;
            let settings = options.settings()?;
            let igc = Igc::select(settings.igc.as_deref())?;
            let compiled = translate()?;
            let (module, flags) = (validated(&compiled)?, compiled.build_flags.join(" "));
            let mut job = Job::exactly(&module, platform, &flags, &compiled.environment);
            job.time_limit = settings.compile_timeout;
            let zebin = igc.compile_checked(&job);
            let zebin = zebin.with_context(|| {
                format!("cannot compile {} for {platform}", files::name(&arguments.file))
            })?;
            if arguments.emit == Emit::Zebin {
                Ok(zebin)
            } else {
                machine_code(&zebin, &igc, platform)
            }
        }
    }
}

fn machine_code(zebin: &[u8], igc: &Igc, platform: &str) -> Result<Vec<u8>> {
    let (zebin, iga) = (Zebin::parse(zebin)?, Iga::find()?);
    let mut text = String::new();
    for kernel in zebin.kernels() {
        let (name, execution) = (&kernel.name, &kernel.execution_env);
        let (size, registers) = (execution.simd_size, execution.grf_count);
        text += &format!("// {name}: {platform}, {igc}, SIMD{size}, {registers} registers\n");
        text += &iga.disassemble(platform, zebin.code(name)?, &[])?;
    }
    Ok(text.into_bytes())
}
