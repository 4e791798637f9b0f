//! What a user would time: cuBLAS's products, and llama.cpp's tokens.

use anyhow::{Context, Result};
use ptxe_tests::{Run, exec, in_repository, llama, python_in, python_packages};

use crate::report::{Targets, print_table};

pub fn time_products(device: &str, targets: &mut Targets) -> Result<()> {
    let (folder, size) = (tempfile::tempdir()?, if device == "cpu" { 1024_u32 } else { 4096 });
    let mut python = exec(device, python_in(folder.path(), &python_packages()));
    let printed = python
        .arg("-B")
        .arg(in_repository("tests/maths/python/time_products.py"))
        .arg(size.to_string())
        .run()
        .success();
    let times = printed.lines().map(|line| {
        line.rsplit_once(' ').and_then(|(name, time)| Some((name, time.parse().ok()?)))
    });
    let times: Vec<(&str, f64)> =
        times.collect::<Option<_>>().context("the script printed something else")?;
    let row = |&(name, time): &(&str, f64)| {
        vec![name.to_owned(), format!("{:.3}", 2e-12 * f64::from(size).powi(3) / time)]
    };
    print_table(
        &format!("GEMM of size {size} on `{device}`"),
        &["Factors", "TFLOPS"],
        &Vec::from_iter(times.iter().map(row)),
    );
    if let ([.., (_, own), (_, peer)], "cpu") = (&times[..], device) {
        targets.at_most("f32 GEMM on `cpu`, time / OpenBLAS's", own / peer, 4.0);
    }
    Ok(())
}

pub fn count_tokens(device: &str) -> Result<()> {
    let (prompt, mut rows) =
        ("The river rises in the northern hills, and runs south. ".repeat(10), Vec::new());
    for format in ["F16", "Q8_0", "Q4_K_M"] {
        let run = || {
            llama::complete(device, format, &prompt, 32).args(["-ngl", "99", "--ignore-eos"]).run()
        };
        // The first run compiles.
        run().success();
        let messages = run().stderr;
        let rate = |line: &str| {
            Some(line.strip_suffix(" tokens per second)")?.rsplit(' ').next()?.to_owned())
        };
        let rates: [String; 2] =
            Vec::from_iter(messages.lines().filter(|it| it.contains("eval time")).filter_map(rate))
                .try_into()
                .ok()
                .with_context(|| format!("llama.cpp gave no rates: {messages}"))?;
        rows.push([&[format.to_owned()][..], &rates].concat());
    }
    print_table(
        &format!("SmolLM2-135M on `{device}`, in tokens a second"),
        &["Weights", "Prompt", "Generation"],
        &rows,
    );
    Ok(())
}
