//! llama.cpp's released kernels: whether they reach XMX, what they execute, and that they are right.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use ptxe_runtime::compiler::{Config, Module, Tables, explain};
use ptxe_runtime::image::HostBinary;
use ptxe_tests::{Random, Run, built, gxx, in_repository, ptxe};

use crate::report::{Targets, print_table};

const PACKAGES: [&str; 4] = ["llama.cpp=7880=cuda129*", "libstdcxx", "libgcc", "libgomp"];
const TARGETS: [&str; 2] = ["bmg", "dg2"];
/// What ggml's own tests allow.
const MOST_ERROR: f64 = 5e-4;

pub fn run_operations(targets: &mut Targets) -> Result<()> {
    let installed = fetch()?;
    let (mut rows, mut wrong) = (Vec::new(), 0);
    for seed in ptxe_tests::fuzz_seeds(12, 200) {
        let words = operation(seed);
        for device in TARGETS.map(|target| format!("sim:{target}")) {
            let (error, instructions) = measure(&installed, &device, &words)?;
            wrong += u32::from(error.is_nan() || error > MOST_ERROR);
            rows.push(vec![
                words.clone(),
                device,
                instructions.to_string(),
                format!("{error:.1e}"),
            ]);
        }
    }
    print_table("ggml's operations", &["Operation", "Device", "Instructions", "Error"], &rows);
    targets.at_most("ggml's operations with a wrong result", wrong.into(), 0.0);
    Ok(())
}

/// Translates each kernel that has a product of f16, bf16 or bytes.
pub fn count_xmx(targets: &mut Targets) -> Result<()> {
    let library = std::fs::read(fetch()?.join("lib/libggml-cuda.so"))?;
    let modules = HostBinary::read("libggml-cuda.so", &library)?.modules;
    let has_product = |kernel: &&str| {
        let mut products = kernel.split("mma.sync").skip(1).filter_map(|it| it.split(' ').next());
        products.any(|form| !form.contains("tf32"))
    };
    let (mut count, mut lacking, mut in_rounds) = (0, [0; 2], [0; 2]);
    for ptx in modules.into_iter().flatten().flatten() {
        let module = Module::parse(&ptx.name, &ptx.text)?;
        for kernel in str::from_utf8(&ptx.text)?.split(".entry ").skip(1).filter(has_product) {
            let name = kernel.split('(').next().unwrap_or_default();
            count += 1;
            for (index, target) in TARGETS.into_iter().enumerate() {
                let config = Config::new(Tables::builtin(), target).map_err(anyhow::Error::msg)?;
                let facts = explain(&module, name, &config)?.facts;
                let holds = |name| facts.iter().any(|fact| fact.name == name);
                lacking[index] += u32::from(!holds("xmx") || holds("no_xmx"));
                in_rounds[index] += u32::from(holds("in_rounds"));
            }
        }
    }
    ensure!(count > 0, "libggml-cuda has no kernel with a product");
    let rows = [0, 1].map(|index| {
        let figures = [count, lacking[index], in_rounds[index]].map(|it| it.to_string());
        [&[TARGETS[index].to_owned()][..], &figures].concat()
    });
    print_table("ggml's products", &["Target", "Kernels", "Without XMX", "In rounds"], &rows);
    targets.at_most("ggml's kernels without XMX", lacking.iter().sum::<u32>().into(), 0.0);
    Ok(())
}

fn fetch() -> Result<PathBuf> {
    let folder = in_repository("target/test-inputs/llama-cpp");
    if !folder.join("lib/libggml-cuda.so").exists() {
        let program = ptxe_tools::on_path("micromamba").context("this part needs `micromamba`")?;
        let mut create = Command::new(program);
        create.args(["create", "--yes", "--no-deps", "--channel", "conda-forge", "--prefix"]);
        create.arg(&folder).args(PACKAGES).env("CONDA_OVERRIDE_CUDA", "12.9").run().success();
    }
    Ok(folder)
}

/// The arguments of `operation.cpp`, for shapes that call no cuBLAS.
fn operation(seed: u64) -> String {
    let mut random = Random::new(seed);
    if seed % 3 == 2 {
        let (size, queries) = (*random.pick(&[64, 128]), *random.pick(&[2, 3, 8, 16]));
        return format!("attention {size} {queries} 256 {}", random.pick(&[1, 4]));
    }
    let kind = if seed.is_multiple_of(3) { "product" } else { "experts" };
    let ty =
        *random.pick(&["q4_0", "q5_1", "q8_0", "q2_K", "q3_K", "q4_K", "q6_K", "iq4_nl", "f16"]);
    let (rows, columns) =
        (*random.pick(&[64, 128, 160]), 9 + random.below(if ty == "f16" { 8 } else { 32 }));
    format!("{kind} {ty} {rows} {columns} {}", random.pick(&[256, 512]))
}

/// The error beside ggml's CPU backend, and the instructions of all launches.
fn measure(installed: &Path, device: &str, words: &str) -> Result<(f64, u64)> {
    let source = |name: &str| in_repository(&format!("tests/bench/ggml/{name}.cpp"));
    let flags = ["-shared", "-fPIC", "-Wl,-soname,libcublas.so.12,--default-symver"];
    let cublas = gxx(&source("no_cublas"), &flags, "libcublas.so.12");
    let (headers, libraries) = (installed.join("include"), installed.join("lib"));
    let [headers, libraries] = [headers, libraries].map(|it| it.display().to_string());
    let flags = ["-I", &headers, "-L", &libraries, "-lggml-base", "-lggml-cpu", "-lggml-cuda"];
    let linker = format!("-Wl,--allow-shlib-undefined,-rpath,{libraries}");
    let program = gxx(&source("operation"), &[&flags[..], &[&linker]].concat(), "operation");

    let runtime = built("ptxe").with_file_name("lib/libcudart.so.12");
    let mut command = ptxe();
    command.env("PTXE_SIM_STATS", "1").args(["exec", "--device", device, "--", "env"]);
    command.arg(format!("LD_PRELOAD={}:{}", runtime.display(), cublas.display()));
    let output = command.arg(program).args(words.split(' ')).run();
    let counts =
        output.stderr.lines().filter_map(|it| it.strip_prefix("  executed instructions: "));
    let instructions = counts.map(str::parse::<u64>).sum::<Result<u64, _>>()?;
    Ok((output.success().trim().parse()?, instructions))
}
