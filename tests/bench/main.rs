//! `./x bench`: prints the figures of docs/performance.md, each as a ratio within one run.

mod chart;
mod compilers;
mod emulator;
mod gemm;
mod ggml;
mod growth;
mod launch;
mod onednn;
mod released;
mod remedies;
mod report;
mod routes;
mod shipped;
mod simulator;
mod throughput;
mod tiles;
mod timing;
mod translation;
mod twins;
mod workloads;

use std::path::PathBuf;

use anyhow::Result;
use clap::{Parser, ValueEnum};
use ptxe_igc::{Igc, Job, Source};
use ptxe_runtime::compiler::Prefer;
use ptxe_runtime::{Context, Device, Settings};
use ptxe_tests::level_zero::{Gpu, Module};

/// The twins get what ptxe asks of IGC: 64-bit addresses, and IEEE division and roots.
const OPENCL_FLAGS: &str = "-cl-std=CL2.0 -cl-intel-greater-than-4GB-buffer-required -cl-fp32-correctly-rounded-divide-sqrt";

/// Where the idioms have targets.
const IDIOMS_DEVICE: &str = "sim:bmg";

#[derive(Parser)]
#[command(name = "./x bench")]
struct Options {
    /// The parts to run [default: all, or with any option `kernels`, or the part that `--kernel` is in]
    parts: Vec<Part>,
    /// Measure the kernels on this device alone, such as `gpu`
    #[arg(long)]
    device: Option<String>,
    /// Measure this kernel or idiom alone; may be repeated
    #[arg(long, value_parser = workloads::names())]
    kernel: Vec<String>,
    /// Measure the growth of this program or case alone; may be repeated
    #[arg(long)]
    job: Vec<String>,
    /// Build the kernels and their twins to flush subnormals
    #[arg(long)]
    ftz: bool,
    /// The child of the `launch` part: libcuda, the PTX, and its twin's SPIR-V
    #[arg(long, hide = true, num_args = 3)]
    time_launches: Vec<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, PartialOrd, ValueEnum)]
enum Part {
    /// PTX to SPIR-V, beside ptxas
    Translation,
    /// The simulator's speed and memory
    Simulator,
    /// A warm start on the emulated cards, beside the simulated ones
    Emulator,
    /// CUDA kernels beside their OpenCL C twins
    Kernels,
    /// Everyday idioms beside their OpenCL C twins
    Idioms,
    /// Three kernels and their twins with rolled loops, timed on `cpu`
    Rolled,
    /// The kernels with the remedies for wrong values, beside the same without
    Remedies,
    /// vISA routes beside their portable twins
    Routes,
    /// A matrix product through dpas, beside shuffles and OpenCL C
    Gemm,
    /// The time of cuBLAS's products, beside OpenBLAS's
    Blas,
    /// cuLaunchKernel beside bare Level Zero
    Launch,
    /// Jobs at ten times their size
    Growth,
    /// Which of llama.cpp's kernels reach XMX; only if named
    GgmlXmx,
    /// llama.cpp's products and attention, beside its CPU backend; only if named
    GgmlOperations,
    /// The time that llama.cpp's largest kernels take to compile; only if named
    GgmlCompilers,
    /// One tile of llama.cpp's and of Triton's products; only if named
    Tiles,
    /// All of PyTorch's kernels, and xgboost's largest; only if named
    LargeKernels,
    /// `ptxe check` of llama.cpp, and `import cupy` under `ptxe exec`; only if named
    Shipped,
    /// cuBLAS's products beside oneDNN's, on the emulated cards; only if named
    Onednn,
    /// llama.cpp's tokens a second; only if named
    Tokens,
}

fn main() -> Result<()> {
    let options = Options::parse();
    if let [libcuda, ptx, twin] = &options.time_launches[..] {
        return launch::time_in_this_process(libcuda, ptx, twin);
    }
    let is_usual = options.kernel.is_empty() && !options.ftz;
    let is_whole = is_usual && options.device.is_none();
    let wants = |part| match options.parts[..] {
        [] if !options.job.is_empty() => part == Part::Growth,
        // These fetch large programs.
        [] if part >= Part::GgmlXmx => false,
        [] if part == Part::Idioms => is_whole || !options.kernel.is_empty(),
        [] => is_whole || part == Part::Kernels,
        _ => options.parts.contains(&part),
    };
    let mut targets = report::Targets::default();
    if wants(Part::Translation) {
        targets.timed(translation::run)?;
    }
    if wants(Part::Simulator) {
        targets.timed(simulator::run)?;
    }
    if wants(Part::Emulator) {
        targets.timed(emulator::run)?;
    }
    let choose = |suite| twins::Choice { suite, kernels: &options.kernel, ftz: options.ftz };
    let (choice, idioms) = (choose(&twins::KERNEL_SUITE), choose(&twins::IDIOM_SUITE));
    if wants(Part::Kernels) && !choice.is_empty() {
        let devices = options
            .device
            .as_deref()
            .map_or(vec!["sim:bmg", "sim:dg2", "cpu"], |device| vec![device]);
        // The targets are for all kernels together, built as usual.
        let series = targets.only_if(is_usual, |targets| twins::run(&devices, &choice, targets))?;
        if is_whole {
            twins::draw(&series)?;
        }
    }
    if wants(Part::Idioms) && !idioms.is_empty() {
        let device = options.device.as_deref().unwrap_or(IDIOMS_DEVICE);
        let is_judged = is_usual && device == IDIOMS_DEVICE;
        targets.only_if(is_judged, |targets| twins::run(&[device], &idioms, targets))?;
    }
    if wants(Part::Rolled) {
        let kernels = twins::ROLLED_KERNELS.map(str::to_owned);
        let rolled = twins::Choice { kernels: &kernels, ..choose(&twins::ROLLED_SUITE) };
        twins::run(&["cpu"], &rolled, &mut targets)?;
    }
    if wants(Part::Remedies) && !choice.is_empty() {
        targets.only_if(is_usual, |targets| remedies::run(&choice, targets))?;
    }
    if wants(Part::Routes) {
        routes::run(&mut targets)?;
    }
    if wants(Part::Gemm) {
        gemm::run(&mut targets)?;
    }
    let timed_device = options.device.as_deref().unwrap_or("cpu");
    if wants(Part::Blas) {
        throughput::time_products(timed_device, &mut targets)?;
    }
    if wants(Part::Launch) {
        targets.timed(launch::run)?;
    }
    if wants(Part::Growth) {
        growth::run(&options.job, &mut targets)?;
    }
    if wants(Part::GgmlXmx) {
        ggml::count_xmx(&mut targets)?;
    }
    if wants(Part::GgmlOperations) {
        ggml::run_operations(&mut targets)?;
    }
    if wants(Part::GgmlCompilers) {
        targets.timed(compilers::time_ggml)?;
    }
    if wants(Part::Tiles) {
        tiles::run(&mut targets)?;
    }
    if wants(Part::LargeKernels) {
        compilers::try_large_kernels(&mut targets)?;
    }
    if wants(Part::Shipped) {
        targets.timed(shipped::run)?;
    }
    if wants(Part::Onednn) {
        onednn::run(&mut targets)?;
    }
    if wants(Part::Tokens) {
        throughput::count_tokens(timed_device)?;
    }
    targets.conclude()
}

fn open(device: &str, prefer: Option<Prefer>) -> Result<Context> {
    let mut settings = Settings::from_env()?;
    settings.device = Some(device.to_owned());
    settings.prefer = prefer.or(settings.prefer);
    Ok(Context::new(&Device::open(&settings)?)?)
}

fn opencl_to_spirv(source: &str) -> Result<Vec<u8>> {
    let igc = Igc::select(std::env::var("PTXE_IGC").ok().as_deref())?;
    Ok(igc.to_spirv(&Job::new(Source::OpenClC(source), "dg2", OPENCL_FLAGS))?)
}

/// Builds OpenCL C for a device, through the SPIR-V that Intel's front end makes of it.
fn build_opencl(device: &str, source: &str, more_flags: &str) -> Result<(Gpu, Module)> {
    let gpu = Gpu::open(device)?;
    let module = gpu.compile(&opencl_to_spirv(source)?, &format!("{OPENCL_FLAGS} {more_flags}"));
    Ok((gpu, module?))
}
