//! How long released kernels take to translate and to compile, and that the largest can be.

use std::process::Command;

use anyhow::{Context, Result};
use ptxe_runtime::compiler::{Variant, compile};
use ptxe_runtime::image::Ptx;
use ptxe_tests::{conda_packages, ptxe};

use crate::released::{Kernel, config, find, ggml_modules, kernels_of, modules_of, parse};
use crate::report::{Targets, print_table};
use crate::translation::{cost, translate};

/// So many of the kernels with the most SPIR-V stand for the slowest.
const LARGEST: usize = 3;
const XGBOOST: &str = "xgboost==3.2.0 \
    --hash=sha256:99b4a6bbcb47212fec5cf5fbe12347215f073c08967431b0122cfbd1ee70312c";

pub fn time_ggml(targets: &mut Targets) -> Result<()> {
    let modules = ggml_modules()?;
    let (reference, attention) = (
        find(&modules, "flash_attn_ext_vecILi128ELi1EL9ggml_type1ELS0_1ELb0E")?,
        find(&modules, "flash_attn_ext_f16ILi64ELi64ELi8ELi4ELb0ELb0E")?,
    );
    let largest = largest_with_products(&modules)?;
    let jobs = largest.iter().map(|&kernel| (kernel, "sim:bmg"));
    let jobs = [(reference, "sim:bmg"), (attention, "cpu")].into_iter().chain(jobs);
    let (mut rows, mut seconds) = (Vec::new(), Vec::new());
    for (kernel, device) in jobs {
        let time = seconds_to_compile(kernel, device)?;
        rows.push(vec![kernel.label(), device.to_owned(), format!("{time:.1}")]);
        seconds.push(time);
    }
    print_table("Compiling ggml's kernels", &["Kernel", "Device", "Processor seconds"], &rows);
    let slowest = seconds[2..].iter().copied().fold(0.0, f64::max);
    targets.at_most(
        "ggml's slowest product in IGC, over its plain attention",
        slowest / seconds[0],
        80.0,
    );

    let has_quantised_products =
        |ptx: &&Ptx| kernels_of(ptx).any(|it| it.name.contains("9mul_mat_qI"));
    let largest = modules.iter().filter(has_quantised_products).max_by_key(|ptx| ptx.text.len());
    let folder = tempfile::tempdir()?;
    let file = folder.path().join("module.ptx");
    std::fs::write(&file, &largest.context("there is no `mul_mat_q`")?.text)?;
    let mut ptxas = Command::new(ptxe_tools::cuda_toolkit()?.program("ptxas"));
    ptxas.arg("-arch=sm_80").arg(&file).arg("-o").arg(file.with_extension("cubin"));
    let times = [cost(&mut ptxas, 1)?, translate(&file, &[])?].map(|it| it.processor_seconds);
    let row = vec![times.map(|time| format!("{time:.2}")).to_vec()];
    print_table("Seconds for the largest module of `mul_mat_q`", &["ptxas", "ptxe"], &row);
    targets.at_least("Speed beside ptxas, `mul_mat_q`", times[0] / times[1], 20.0);
    Ok(())
}

/// Translates all of PyTorch, and compiles xgboost's largest kernel.
pub fn try_large_kernels(targets: &mut Targets) -> Result<()> {
    let folder = ptxe_setup::pinned_python_packages("xgboost", XGBOOST)?;
    let modules = modules_of(&folder.join("xgboost/lib/libxgboost.so"))?;
    let kernel = find(&modules, "EvaluateSplitsKernel")?;
    let row = vec![kernel.label(), format!("{:.1}", seconds_to_compile(kernel, "sim:bmg")?)];
    print_table("Compiling xgboost for bmg", &["Kernel", "Processor seconds"], &[row]);

    let folder = conda_packages("libtorch", &["--no-deps", "libtorch=2.10.0=cuda129_mkl*"]);
    let (config, mut counts) = (config("bmg")?, [0u32; 3]);
    for ptx in modules_of(&folder.join("lib/libtorch_cuda.so"))? {
        let module = parse(&ptx)?;
        for kernel in module.kernels() {
            let refusal = compile(&module, &[&kernel.name], &config, Variant::default()).err();
            refusal.iter().for_each(|errors| eprintln!("{errors}"));
            let is_for_size = |text: String| usize::from(text.contains("exceeds the limit"));
            counts[refusal.map_or(0, |it| 1 + is_for_size(it.to_string()))] += 1;
        }
    }
    let header = ["Translated", "Refused for an instruction", "Refused for size"];
    print_table("PyTorch's kernels, for bmg", &header, &[counts.map(|it| it.to_string()).to_vec()]);
    targets.at_most("PyTorch's kernels that are refused", (counts[1] + counts[2]).into(), 0.0);
    Ok(())
}

fn largest_with_products(modules: &[Ptx]) -> Result<Vec<Kernel<'_>>> {
    let (config, mut sizes) = (config("bmg")?, Vec::new());
    for ptx in modules {
        let module = parse(ptx)?;
        for kernel in kernels_of(ptx).filter(Kernel::has_product) {
            let words = compile(&module, &[kernel.name], &config, Variant::default())?.spirv.len();
            sizes.push((words, kernel));
        }
    }
    sizes.sort_by_key(|&(words, _)| std::cmp::Reverse(words));
    Ok(sizes.into_iter().take(LARGEST).map(|(_, kernel)| kernel).collect())
}

/// With an empty cache.
fn seconds_to_compile(kernel: Kernel, device: &str) -> Result<f64> {
    let folder = tempfile::tempdir()?;
    let file = folder.path().join("module.ptx");
    std::fs::write(&file, &kernel.ptx.text)?;
    let mut command = ptxe();
    command.args(["compile", "--cache", "--device", device, "--filter", kernel.name]).arg(file);
    Ok(cost(command.env("PTXE_CACHE", folder.path().join("cache")), 1)?.processor_seconds)
}
