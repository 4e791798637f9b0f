//! llama.cpp's released kernels: whether they reach XMX, what they execute, and that they are right.

use std::path::Path;

use anyhow::{Result, ensure};
use ptxe_runtime::compiler::explain;
use ptxe_tests::{Random, Run, gxx, in_repository, ptxe};

use crate::released::{Kernel, config, ggml_modules, kernels_of, parse};
use crate::report::{Targets, executed_instructions, print_table};

const TARGETS: [&str; 2] = ["bmg", "dg2"];
/// What ggml's own tests allow.
const MOST_ERROR: f64 = 5e-4;

pub fn run_operations(targets: &mut Targets) -> Result<()> {
    let installed = ptxe_tests::llama::installed_alone();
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
    let (mut count, mut lacking, mut in_rounds) = (0, [0; 2], [0; 2]);
    for ptx in &ggml_modules()? {
        let module = parse(ptx)?;
        for kernel in kernels_of(ptx).filter(Kernel::has_product) {
            count += 1;
            for (index, target) in TARGETS.into_iter().enumerate() {
                let facts = explain(&module, kernel.name, &config(target)?)?.facts;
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
    let source = in_repository("tests/bench/ggml/operation.cpp");
    let (headers, libraries) = (installed.join("include"), installed.join("lib"));
    let [headers, libraries] = [headers, libraries].map(|it| it.display().to_string());
    let flags = ["-I", &headers, "-L", &libraries, "-lggml-base", "-lggml-cpu", "-lggml-cuda"];
    let linker = format!("-Wl,--allow-shlib-undefined,-rpath,{libraries}");
    let program = gxx(&source, &[&flags[..], &[&linker]].concat(), "operation");

    let mut command = ptxe();
    command.env("PTXE_SIM_STATS", "1").args(["exec", "--device", device, "--"]);
    let output = command.arg(program).args(words.split(' ')).run();
    let instructions = executed_instructions(&output.stderr)?;
    Ok((output.success().trim().parse()?, instructions))
}
