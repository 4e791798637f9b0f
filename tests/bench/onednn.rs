//! cuBLAS's products beside oneDNN's, in executed instructions on the emulated cards.

use anyhow::Result;
use ptxe_tests::{Run, built, exec, gxx, in_repository};

use crate::report::{Targets, executed_instructions, print_table};

/// With the letter that `main.cpp` takes, and the most that is allowed on bmg and on dg2.
const TYPES: [(&str, &str, [f64; 2]); 4] = [
    ("f16", "H", [1.0, 1.3]),
    ("bf16", "T", [1.0, 1.3]),
    ("int8", "B", [1.0, 1.3]),
    ("f32", "S", [1.1, 1.1]),
];

pub fn run(targets: &mut Targets) -> Result<()> {
    let peer = ptxe_setup::pinned_libraries("onednn", include_str!("onednn/requirements.txt"))?;
    let [headers, libraries] = ["include", "lib"].map(|it| peer.join(it).display().to_string());
    let flags = [
        "-std=c++17",
        "-w",
        "-shared",
        "-fPIC",
        "-I",
        &headers,
        "-L",
        &libraries,
        "-ldnnl",
        "-lsycl",
    ];
    let library = gxx(&in_repository("tests/bench/onednn/peer.cpp"), &flags, "peer.so");
    let ours = built("lib").display().to_string();
    let program = gxx(
        &in_repository("tests/bench/onednn/main.cpp"),
        &["-O1", "-L", &ours, "-lcublas", "-lcuda", "-ldl"],
        "main",
    );

    let (mut rows, mut spills) = (Vec::new(), 0);
    for (index, device) in ["emu:bmg", "emu:dg2"].into_iter().enumerate() {
        for (name, letter, limits) in TYPES {
            // At 1024, oneDNN's f32 on bmg needs Intel's OpenCL driver, which does not run over the emulator.
            let size = if (name, device) == ("f32", "emu:bmg") { "768" } else { "1024" };
            let messages = |peer: Option<_>| -> Result<String> {
                let (folder, mut command) = (tempfile::tempdir()?, exec(device, &program));
                command.args([letter, size]).args(peer).current_dir(&folder);
                command.env("LD_LIBRARY_PATH", format!("{}:{libraries}", folder.path().display()));
                let output = command
                    .env("ONEAPI_DEVICE_SELECTOR", "level_zero:gpu")
                    .env("PTXE_SIM_STATS", "1")
                    .run();
                anyhow::ensure!(
                    output.code == Some(0),
                    "the product failed, or is wrong: {output}"
                );
                Ok(output.stderr.rsplit("started\n").next().unwrap_or_default().to_owned())
            };
            let (own, other) = (messages(None)?, messages(Some(&library))?);
            spills += own
                .lines()
                .filter(|it| it.contains("private messages") && !it.ends_with(": 0"))
                .count();
            let [own, other] = [executed_instructions(&own)?, executed_instructions(&other)?];
            let ratio = own as f64 / other as f64;
            rows.push(vec![
                format!("{name}, {size}³, `{device}`"),
                own.to_string(),
                other.to_string(),
                format!("{ratio:.2}"),
            ]);
            targets.at_most(
                format!("{name} GEMM on `{device}`, instructions / oneDNN's"),
                ratio,
                limits[index],
            );
        }
    }
    print_table("GEMM beside oneDNN's", &["Factors", "ptxe", "oneDNN", "Ratio"], &rows);
    targets.at_most("GEMM's kernels that spill", spills as f64, 0.0);
    Ok(())
}
