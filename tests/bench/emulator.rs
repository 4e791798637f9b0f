//! A whole `ptxe run` with warm caches, on an emulated card beside the simulated one.

use anyhow::Result;
use ptxe_tests::{Run, in_repository, ptxe};

use crate::report::{Targets, print_table};
use crate::timing::Time;

const LAUNCH: &str = "--grid 4 --block 64 u32=256 f32=2 iota:f32:256 zeros:f32:256 --print 3";
/// The first also fills the caches.
const TURNS: usize = 10;

fn run_saxpy(device: &str) -> Result<()> {
    let mut command = ptxe();
    command.arg("run").arg(in_repository("examples/saxpy.ptx")).args(["--device", device]);
    let printed = command.args(LAUNCH.split(' ')).run().success();
    anyhow::ensure!(printed.ends_with(" 508.0 510.0\n"), "saxpy is wrong on {device}: {printed}");
    Ok(())
}

pub fn run(targets: &mut Targets) -> Result<()> {
    let mut rows = Vec::new();
    for platform in ["bmg", "dg2"] {
        let [mut emulated, mut simulated] = [Time::NEVER; 2];
        for _ in 0..TURNS {
            emulated.improve(|| run_saxpy(&format!("emu:{platform}")))?;
            simulated.improve(|| run_saxpy(&format!("sim:{platform}")))?;
        }
        let (ratio, cells) = emulated.beside(simulated);
        let measure =
            format!("Warm `ptxe run` on `emu:{platform}` beside `sim:{platform}`, wall time");
        targets.at_most(measure, ratio, 5.0);
        rows.push([vec![platform.to_owned()], cells].concat());
    }
    print_table("Warm `ptxe run` of saxpy, `emu` / `sim`", &["Card", "Wall ms", "Ratio"], &rows);
    Ok(())
}
