//! What one block executes for a tile of a product, in llama.cpp and in Triton.

use anyhow::Result;
use ptxe_tests::{Run, in_repository, ptxe, python_in, python_packages};

use crate::released::{find, ggml_modules};
use crate::report::{Targets, executed_instructions, print_table};

/// 128 rows of 1024 weights, times 16 columns. Each byte is 0x3c, which gives usual scales too.
const QUANTISED_LAUNCH: &str = "--grid 1 --block 32,8 --shared 43008 --stats \
    u8:60*139264 u8:60*40000 u64=0 u64=0 zeros:f32:2048 zeros:f32:4096 \
    s32=1024 s32=128 s32=16 s32=32 s32=16 s32=128 s32=1 s32=1 s32=0 s32=0 s32=0 \
    s32=1 s32=1 s32=0 s32=0 s32=0 s32=16";

pub fn run(targets: &mut Targets) -> Result<()> {
    let (folder, modules) = (tempfile::tempdir()?, ggml_modules()?);
    let kernel = find(&modules, "9mul_mat_qIL9ggml_type8ELi16ELb0E")?;
    let file = folder.path().join("module.ptx");
    std::fs::write(&file, &kernel.ptx.text)?;
    let quantised = |device: &str| {
        let mut command = ptxe();
        command.args(["run", "--device", device, "--kernel", kernel.name]).arg(&file);
        executed_instructions(&command.args(QUANTISED_LAUNCH.split(' ')).run().stderr)
    };
    let python = python_in(&folder.path().join("python"), &python_packages());
    let triton = |device: &str, capability: &str, variant: &[&str]| {
        let mut command = ptxe();
        command.args(["exec", "--device", device, "--capability", capability, "--"]).arg(&python);
        command.arg("-B").arg(in_repository("tests/clients/python/triton_tile.py")).args(variant);
        let output = command.env("PTXE_SIM_STATS", "1").run();
        let count = executed_instructions(&output.stderr);
        output.success();
        count
    };
    let on_both = |capability: &str, variant: &[&str]| -> Result<_> {
        Ok([triton("sim:bmg", capability, variant)?, triton("sim:dg2", capability, variant)?])
    };
    let counts = [
        ("`mul_mat_q` of q8_0, 128 x 16 x 1024", [quantised("sim:bmg")?, quantised("sim:dg2")?]),
        ("Triton's f16 product, 64 x 64 x 256", on_both("8.0", &[])?),
        ("The same for 9.0, with `wgmma`", on_both("9.0", &[])?),
        ("With tensor descriptors, for 8.0", on_both("8.0", &["descriptors"])?),
        ("The same for 9.0, with TMA", on_both("9.0", &["descriptors"])?),
        ("The same for 10.0, with `tcgen05`", on_both("10.0", &["descriptors"])?),
    ];
    let rows =
        counts.map(|(name, [bmg, dg2])| vec![name.to_owned(), bmg.to_string(), dg2.to_string()]);
    print_table("Instructions for a tile", &["Kernel", "`sim:bmg`", "`sim:dg2`"], &rows);
    targets.at_most("A tile of `mul_mat_q` on `sim:bmg`", counts[0].1[0] as f64, 50_000.0);
    targets.at_most("A tile of Triton's on `sim:dg2`", counts[1].1[1] as f64, 100_000.0);
    let over_sm_80 = |row: usize| counts[row].1[0] as f64 / counts[row - 1].1[0] as f64;
    targets.at_most("`wgmma` over sm_80's code on `sim:bmg`", over_sm_80(2), 1.5);
    targets.at_most("TMA over sm_80's code on `sim:bmg`", over_sm_80(4), 1.5);
    Ok(())
}
