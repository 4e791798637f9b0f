//! CUDA through ptxe, beside its OpenCL C twin on the same device and compiler.

use std::path::PathBuf;

use anyhow::{Context as _, Result, anyhow, ensure};
use ptxe_runtime::{Arg, Context, Launch, Module};
use ptxe_software_driver::sim::{self, LaunchReport};
use ptxe_tests::level_zero::{self, Argument, Gpu};
use ptxe_tests::{in_repository, nvcc};

use crate::chart::{self, Series};
use crate::report::{Targets, geometric_mean, print_table};
use crate::timing::{HEADER, Time};
use crate::workloads::{IDIOMS, Input, KERNELS, Maker, Workload};

/// How much larger the work is on a card than where it is simulated.
const GPU_SCALE: usize = 4096;
const TIMED_RUNS: usize = 25;

/// A file of CUDA kernels, with their twins and their work.
pub struct Suite {
    /// The name of both source files, and of the part.
    name: &'static str,
    twins: &'static str,
    workloads: &'static [(&'static str, Maker)],
    /// The targets for the worst ratio of instructions, and of times.
    worst: [f64; 2],
    /// A macro for both files.
    mode: &'static str,
    /// How much larger the work is on `cpu` than where it is simulated.
    cpu_scale: usize,
}

pub const KERNEL_SUITE: Suite = Suite {
    name: "kernels",
    twins: include_str!("kernels.cl"),
    workloads: &KERNELS,
    worst: [1.2, 2.0],
    mode: "USUAL",
    cpu_scale: 64,
};
pub const IDIOM_SUITE: Suite = Suite {
    name: "idioms",
    twins: include_str!("idioms.cl"),
    workloads: &IDIOMS,
    worst: [1.3, 2.0],
    ..KERNEL_SUITE
};
pub const ROLLED_SUITE: Suite =
    Suite { worst: [1.2, 1.2], mode: "ROLLED", cpu_scale: 512, ..KERNEL_SUITE };
pub const ROLLED_KERNELS: [&str; 3] = ["tiled_gemm", "reduce_shared", "n_body"];

impl Suite {
    /// What nvcc makes of the CUDA file.
    pub fn ptx(&self, ftz: bool) -> PathBuf {
        nvcc(
            &in_repository(&format!("tests/bench/{}.cu", self.name)),
            &["-ptx", "-arch=sm_80", &format!("--ftz={ftz}"), "-D", self.mode],
            &format!("{}.ptx", self.name),
        )
    }
}

/// Both builds of all kernels, on one device.
struct Builds {
    context: Context,
    cuda: Module,
    gpu: Gpu,
    twin: level_zero::Module,
}

impl Builds {
    fn new(device: &str, &Choice { suite, ftz, .. }: &Choice) -> Result<Builds> {
        let context = crate::open(device, None)?;
        let cuda = context.load(suite.name, &std::fs::read(suite.ptx(ftz))?)?;
        let flags = if ftz { "-cl-denorms-are-zero" } else { "" };
        let twins = format!("#define {}\n{}", suite.mode, suite.twins);
        let (gpu, twin) = crate::build_opencl(device, &twins, flags)?;
        Ok(Builds { context, cuda, gpu, twin })
    }

    /// Runs CUDA and then the twin, compares their results, and returns the least time of each in
    /// `timed_runs` more turns.
    fn run(&self, name: &str, workload: &Workload, timed_runs: usize) -> Result<[Time; 2]> {
        let zeros = Input::Buffer(vec![0; 4 * workload.output_words]);
        let (mut buffers, mut arguments, mut twin_arguments) =
            (Vec::new(), Vec::<Arg>::new(), Vec::new());
        for input in [&zeros].into_iter().chain(&workload.inputs) {
            match input {
                Input::Buffer(bytes) => {
                    let (own, twins) = (self.context.upload(bytes)?, self.gpu.upload(bytes)?);
                    arguments.push(own.address().into());
                    twin_arguments.push(Argument::Buffer(twins));
                    buffers.push((own, twins));
                }
                Input::Value(bytes) => {
                    arguments.push(u32::from_le_bytes(*bytes).into());
                    twin_arguments.push(Argument::Value(bytes.into()));
                }
            }
        }
        let (kernel, stream) = (self.cuda.kernel(name)?, self.context.stream()?);
        let call =
            self.gpu.prepare(self.twin, name, workload.grid, workload.block, &twin_arguments)?;
        let turn = |[cuda, twin]: &mut [Time; 2]| -> Result<()> {
            cuda.improve(|| {
                stream.launch(&kernel, &Launch::new(workload.grid, workload.block), &arguments)?;
                stream.synchronize()
            })?;
            Ok(twin.improve(|| self.gpu.run(&call))?)
        };

        let mut least = [Time::NEVER; 2];
        turn(&mut least)?;
        let twins_output = self.gpu.download(buffers[0].1)?;
        let twins_output: Vec<_> =
            twins_output.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word)).collect();
        compare(&buffers[0].0.to_vec()?, &twins_output, workload.output_is_float)?;
        (0..timed_runs).try_for_each(|_| turn(&mut least))?;
        buffers.iter().try_for_each(|(_, twins)| self.gpu.free(*twins))?;
        Ok(least)
    }
}

fn compare(cuda: &[u32], twin: &[u32], are_floats: bool) -> Result<()> {
    ensure!(twin.iter().any(|word| *word != 0), "the twin wrote nothing");
    let largest = twin.iter().map(|bits| f32::from_bits(*bits).abs()).fold(0.0, f32::max);
    ensure!(!are_floats || largest.is_finite(), "the twin wrote an infinity");
    let agree = |a: u32, b: u32| {
        a == b || are_floats && (f32::from_bits(a) - f32::from_bits(b)).abs() <= 1e-5 * largest
    };
    match cuda.iter().zip(twin).position(|(a, b)| !agree(*a, *b)) {
        Some(index) => {
            Err(anyhow!("word {index} is {:#x}, and the twin's is {:#x}", cuda[index], twin[index]))
        }
        None => Ok(()),
    }
}

pub struct Choice<'a> {
    pub suite: &'static Suite,
    /// All, if none is named.
    pub kernels: &'a [String],
    pub ftz: bool,
}

impl Choice<'_> {
    pub fn is_empty(&self) -> bool {
        self.workloads().next().is_none()
    }

    pub fn workloads(&self) -> impl Iterator<Item = (&'static str, Maker)> {
        let is_chosen = |name: &str| {
            self.kernels.is_empty() || self.kernels.iter().any(|wanted| wanted == name)
        };
        self.suite.workloads.iter().copied().filter(move |(name, _)| is_chosen(name))
    }
}

pub fn run(devices: &[&str], choice: &Choice, targets: &mut Targets) -> Result<Vec<Series>> {
    let measure = |device: &&str| match device.starts_with("sim:") {
        true => count(device, choice, targets),
        false => targets.timed(|targets| time(device, choice, targets)),
    };
    devices.iter().map(measure).collect()
}

pub fn draw(series: &[Series]) -> Result<()> {
    let path = in_repository("docs/performance.svg");
    std::fs::write(&path, chart::svg(&KERNELS.map(|(name, _)| name), series))?;
    println!("The chart is in {}.\n", path.display());
    Ok(())
}

fn count(device: &str, choice: &Choice, targets: &mut Targets) -> Result<Series> {
    sim::configure(sim::Settings {
        keep_reports: true,
        ..sim::Settings::from_env().map_err(|text| anyhow!(text))?
    });
    let builds = Builds::new(device, choice)?;
    let (mut rows, mut instructions, mut messages, mut new_spills) =
        (Vec::new(), Vec::new(), Vec::new(), 0);
    for (name, make) in choice.workloads() {
        sim::take_reports();
        builds.run(name, &make(1), 0).with_context(|| format!("{name} on {device}"))?;
        let reports: Result<[LaunchReport; 2], _> = sim::take_reports().try_into();
        let [cuda, twin] = reports.map_err(|_| anyhow!("{name} did not make two launches"))?;
        let (instruction_ratio, message_ratio) = (
            cuda.instructions as f64 / twin.instructions as f64,
            cuda.memory_messages() as f64 / twin.memory_messages() as f64,
        );
        instructions.push(instruction_ratio);
        messages.push(message_ratio);
        new_spills += u32::from(cuda.spill_bytes > 0 && twin.spill_bytes == 0);
        rows.push(vec![
            name.to_owned(),
            format!("{} / {}", cuda.instructions, twin.instructions),
            format!("{instruction_ratio:.2}"),
            format!("{} / {}", cuda.memory_messages(), twin.memory_messages()),
            format!("{message_ratio:.2}"),
            format!("{} / {}", cuda.spill_bytes, twin.spill_bytes),
            format!("{} / {}", cuda.simd_size, twin.simd_size),
        ]);
    }
    let header = ["Kernel", "Instructions", "Ratio", "Messages", "Ratio", "Spill bytes", "SIMD"];
    let subject = format!("the {} on `{device}`", choice.suite.name);
    print_table(&format!("ptxe / OpenCL C, for {subject}"), &header, &rows);
    targets.at_most(
        format!("Instructions of {subject}, geometric mean"),
        geometric_mean(&instructions),
        1.0,
    );
    targets.at_most(
        format!("Instructions of {subject}, worst"),
        instructions.iter().copied().fold(0.0, f64::max),
        choice.suite.worst[0],
    );
    targets.at_most(
        format!("Memory messages of {subject}, geometric mean"),
        geometric_mean(&messages),
        1.0,
    );
    targets.at_most(
        format!("Those of {subject} that spill where the twin does not"),
        new_spills.into(),
        0.0,
    );
    Ok(Series { name: format!("{device} instructions"), ratios: instructions })
}

fn time(device: &str, choice: &Choice, targets: &mut Targets) -> Result<Series> {
    let builds = Builds::new(device, choice)?;
    let (mut rows, mut ratios) = (Vec::new(), Vec::new());
    for (name, make) in choice.workloads() {
        let workload = make(if device == "cpu" { choice.suite.cpu_scale } else { GPU_SCALE });
        let times = builds
            .run(name, &workload, TIMED_RUNS)
            .with_context(|| format!("{name} on {device}"))?;
        let (ratio, cells) = times[0].beside(times[1]);
        ratios.push(ratio);
        rows.push([vec![name.to_owned()], cells].concat());
    }
    print_table(&format!("`{device}`: ptxe / OpenCL C"), &HEADER, &rows);
    let worst = ratios.iter().copied().fold(0.0, f64::max);
    targets.at_most(format!("`{device}`, wall time, geometric mean"), geometric_mean(&ratios), 1.1);
    targets.at_most(format!("`{device}`, wall time, worst"), worst, choice.suite.worst[1]);
    Ok(Series { name: format!("{device} wall time"), ratios })
}
