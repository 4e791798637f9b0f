//! An f16 matrix product through `dpas`, beside the portable route and a kernel in OpenCL C.

use anyhow::{Context, Result, ensure};
use half::f16;
use ptxe_igc::{Igc, Job, Source};
use ptxe_runtime::Launch;
use ptxe_runtime::compiler::Prefer;
use ptxe_software_driver::sim;
use ptxe_tests::level_zero::{Argument, Gpu};
use ptxe_tests::{Random, in_repository, nvcc};

use crate::report::{Targets, print_table};

const DEVICE: &str = "sim:bmg";
const SIZE: usize = 128;
const GRID: [u32; 3] = [SIZE as u32 / 32, SIZE as u32 / 32, 1];

fn through_ptxe(prefer: Option<Prefer>, [a, b]: [&[u8]; 2]) -> Result<Vec<u8>> {
    let ptx = nvcc(&in_repository("tests/bench/gemm.cu"), &["-ptx", "-arch=sm_80"], "gemm.ptx");
    let context = crate::open(DEVICE, prefer)?;
    let kernel = context.load("gemm.ptx", &std::fs::read(ptx)?)?.kernel("gemm")?;
    let (d, a, b) = (context.zeroed(4 * SIZE * SIZE)?, context.upload(a)?, context.upload(b)?);
    let arguments = [(&d).into(), (&a).into(), (&b).into(), (SIZE as u32).into()];
    context.stream()?.launch(&kernel, &Launch::new(GRID, [32, 1, 1]), &arguments)?;
    Ok(d.to_vec()?)
}

fn through_opencl([a, b]: [&[u8]; 2]) -> Result<Vec<u8>> {
    let job = Job::new(Source::OpenClC(include_str!("gemm.cl")), "bmg", crate::OPENCL_FLAGS);
    let binary = Igc::select(None)?.compile(&job)?;
    let gpu = Gpu::open(DEVICE)?;
    let buffers = [gpu.upload(&vec![0; 4 * SIZE * SIZE])?, gpu.upload(a)?, gpu.upload(b)?];
    let mut arguments = Vec::from(buffers.map(Argument::Buffer));
    arguments.push(Argument::Value((SIZE as u32).to_le_bytes().into()));
    gpu.run(&gpu.prepare(gpu.load(&binary)?, "gemm", GRID, [16, 1, 1], &arguments)?)?;
    Ok(gpu.download(buffers[0])?)
}

pub fn run(targets: &mut Targets) -> Result<()> {
    sim::configure(sim::Settings { keep_reports: true, ..Default::default() });
    let mut random = Random::new(1);
    let [a, b] = [(); 2]
        .map(|()| (0..SIZE * SIZE).map(|_| random.below(9) as f32 - 4.0).collect::<Vec<_>>());
    let dot =
        |row: &[f32], column: &[f32]| row.iter().zip(column).fold(0.0, |sum, (x, y)| sum + x * y);
    let product = a.chunks(SIZE).flat_map(|row| b.chunks(SIZE).map(|column| dot(row, column)));
    let expected: Vec<u8> = product.flat_map(f32::to_le_bytes).collect();
    let [a, b] = [&a, &b].map(|values| {
        values.iter().flat_map(|&x| f16::from_f32(x).to_le_bytes()).collect::<Vec<_>>()
    });

    let count = |output: Result<Vec<u8>>| {
        ensure!(output? == expected, "the product is wrong");
        Ok(sim::take_reports().pop().context("the launch left no report")?.instructions as f64)
    };
    let counts = [
        ("wmma, through `dpas`", count(through_ptxe(None, [&a, &b]))?),
        ("wmma, through shuffles", count(through_ptxe(Some(Prefer::Spirv), [&a, &b]))?),
        ("OpenCL C with `dpas`", count(through_opencl([&a, &b]))?),
    ];
    let rows = counts.map(|(name, count)| {
        vec![name.to_owned(), count.to_string(), format!("{:.2}", count / counts[0].1)]
    });
    print_table(
        &format!("f16 GEMM of size {SIZE} on `{DEVICE}`"),
        &["Kernel", "Instructions", "Ratio"],
        &rows,
    );
    targets.at_least(
        "f16 GEMM, instructions through shuffles / through `dpas`",
        counts[1].1 / counts[0].1,
        5.0,
    );
    targets.at_most("f16 GEMM, instructions of wmma / of OpenCL C", counts[0].1 / counts[2].1, 1.3);
    Ok(())
}
