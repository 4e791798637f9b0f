//! How fast PTX becomes SPIR-V: beside ptxas, as the input grows, and with a warm cache.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use ptxe_tests::{in_repository, ptxe};

use crate::report::{Targets, print_table};
use crate::workloads::KERNELS;

const MEGABYTE: usize = 1_000_000;

/// Of a process and its children.
#[derive(Clone, Copy)]
pub struct Cost {
    pub processor_seconds: f64,
    peak_megabytes: f64,
}

/// The least of `turns` runs.
pub fn cost(command: &mut Command, turns: usize) -> Result<Cost> {
    let mut least = Cost { processor_seconds: f64::MAX, peak_megabytes: f64::MAX };
    for _ in 0..turns {
        let child = command
            .stdout(Stdio::null())
            .spawn()
            .with_context(|| format!("cannot start {command:?}"))?;
        let mut status = 1;
        // SAFETY: all zeros is an rusage, and the child is ours and has not been waited for.
        let usage = unsafe {
            let mut usage = std::mem::zeroed();
            libc::wait4(child.id() as libc::pid_t, &mut status, 0, &mut usage);
            usage
        };
        ensure!(status == 0, "{command:?} failed");
        let seconds = |time: libc::timeval| time.tv_sec as f64 + 1e-6 * time.tv_usec as f64;
        least.processor_seconds =
            least.processor_seconds.min(seconds(usage.ru_utime) + seconds(usage.ru_stime));
        least.peak_megabytes = least.peak_megabytes.min(usage.ru_maxrss as f64 / 1024.0);
    }
    Ok(least)
}

/// The benchmark's kernels, under new names again and again.
fn large_module(bytes: usize) -> Result<String> {
    let ptx = std::fs::read_to_string(crate::twins::KERNEL_SUITE.ptx(false))?;
    let (header, kernels) = ptx.split_once(".address_size 64").context("the PTX has no header")?;
    let mut module = format!("{header}.address_size 64{kernels}");
    for copy in 1.. {
        if module.len() >= bytes {
            break;
        }
        let names = KERNELS.iter().map(|(name, _)| *name).chain(["BLUR"]);
        module += &names
            .fold(kernels.to_owned(), |text, name| text.replace(name, &format!("{name}{copy}x")));
    }
    Ok(module)
}

/// One kernel of `steps` loads, branches and small loops.
fn large_kernel(steps: usize) -> Result<String> {
    let mut ptx = format!(
        ".version 8.0\n.target sm_80\n.address_size 64\n.visible .entry large(.param .u64 data) {{
        .reg .pred %p; .reg .b32 %sum, %r<{steps}>; .reg .b64 %data, %at;
        ld.param.u64 %data, [data];\nmov.u32 %sum, %tid.x;\n"
    );
    for step in 0..steps {
        writeln!(
            ptx,
            "mad.wide.u32 %at, %sum, 4, %data;
            ld.global.u32 %r{step}, [%at + {}];
            setp.lt.u32 %p, %r{step}, {step};
            @%p bra skip{step};
            again{step}: mad.lo.u32 %sum, %sum, 33, %r{step};
            shr.u32 %r{step}, %r{step}, 3;
            setp.ne.u32 %p, %r{step}, 0;
            @%p bra again{step};
            st.global.u32 [%at], %sum;
            skip{step}: and.b32 %sum, %sum, 0xffff;",
            4 * step
        )?;
    }
    Ok(ptx + "ret;\n}\n")
}

pub fn translate(input: &Path, more: &[&str]) -> Result<Cost> {
    let mut command = ptxe();
    command.arg("compile").arg(input).args(["--target", "bmg", "--no-validate"]).args(more);
    cost(command.arg("-o").arg(input.with_extension("spv")), 3)
}

/// A child's peak memory starts at its parent's, so this must run while the parent is small.
pub fn run(targets: &mut Targets) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let write = |name: &str, text: String| -> Result<PathBuf> {
        let path = folder.path().join(name);
        std::fs::write(&path, text)?;
        Ok(path)
    };
    let large = write("large.ptx", large_module(10 * MEGABYTE)?)?;
    let mut ptxas = Command::new(ptxe_tools::cuda_toolkit()?.program("ptxas"));
    let ptxas =
        cost(ptxas.arg("-arch=sm_80").arg(&large).arg("-o").arg(large.with_extension("cubin")), 1)?;
    let (all, first) = (translate(&large, &[])?, translate(&large, &["--kernel", KERNELS[0].0])?);
    let tenth = translate(&write("tenth.ptx", large_module(MEGABYTE)?)?, &[])?;
    let long = translate(&write("long.ptx", large_kernel(5000)?)?, &[])?;
    let short = translate(&write("short.ptx", large_kernel(500)?)?, &[])?;
    let (cold, warm) = cold_and_warm_start(folder.path())?;

    let costs = [
        ("ptxas, 10 MB module", ptxas),
        ("ptxe, 10 MB module", all),
        ("ptxe, its first kernel", first),
        ("ptxe, 1 MB module", tenth),
        ("ptxe, kernel of 50,000 instructions", long),
        ("ptxe, kernel of 5,000 instructions", short),
        ("`ptxe run` on `cpu`, empty cache", cold),
        ("The same again, with no compiler to be had", warm),
    ];
    let row = |(name, cost): (&str, Cost)| {
        vec![
            name.to_owned(),
            format!("{:.3}", cost.processor_seconds),
            format!("{:.0}", cost.peak_megabytes),
        ]
    };
    print_table("Translation", &["Work", "Processor seconds", "Peak MB"], &costs.map(row));
    let time = |a: Cost, b: Cost| a.processor_seconds / b.processor_seconds;
    let memory = |a: Cost, b: Cost| a.peak_megabytes / b.peak_megabytes;
    targets.at_least("Speed beside ptxas, whole module", time(ptxas, all), 20.0);
    targets.at_most("Memory beside ptxas, whole module", memory(all, ptxas), 1.0);
    targets.at_least("Speed beside ptxas, first kernel", time(ptxas, first), 100.0);
    for (what, large, small) in [("module", all, tenth), ("kernel", long, short)] {
        targets.at_most(format!("Time for a {what} ten times larger"), time(large, small), 12.0);
        targets.at_most(
            format!("Memory for a {what} ten times larger"),
            memory(large, small),
            12.0,
        );
    }
    Ok(())
}

/// The second start's compiler always fails, so its success shows that none ran.
fn cold_and_warm_start(folder: &Path) -> Result<(Cost, Cost)> {
    let mut start = ptxe();
    start
        .arg("run")
        .arg(in_repository("examples/saxpy.ptx"))
        .env("PTXE_CACHE", folder.join("cache"));
    start.args("--device cpu --grid 1 --block 2 u32=2 f32=2 f32:1,2 f32:3,4".split(' '));
    let cold = cost(&mut start, 1)?;
    let failing = ptxe_tools::on_path("false").context("there is no `false` program")?;
    Ok((cold, cost(start.env("PTXE_COMPILER", failing), 1).context("a warm start ran a compiler")?))
}
