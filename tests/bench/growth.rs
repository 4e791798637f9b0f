//! How time grows with the job: each job at one size, and at ten times that.

use anyhow::{Context, Result};
use ptxe_tests::{Run, in_repository, nvcc, ptxe};

use crate::report::{Targets, print_table};

const TURNS: usize = 2;
/// Twice what linear growth gives, and a fifth of what quadratic growth does.
const LINEAR: f64 = 20.0;
/// For uses that share most of their code. With a copy for each, growth would be linear.
const SHARED: f64 = 8.0;
/// For work that should not depend on the size at all.
const FLAT: f64 = 3.0;
const COMPILERS: &[&str] = &["cpu", "sim:bmg", "sim:dg2"];

struct Job {
    /// What the size counts.
    title: &'static str,
    /// `growth/PROGRAM.cu`, which takes a case and a size, and prints the processor seconds.
    program: &'static str,
    case: &'static str,
    size: u32,
    devices: &'static [&'static str],
    most_ratio: f64,
}

#[rustfmt::skip]
const JOBS: &[Job] = &[
    Job { title: "Compiling calls of `printf`", program: "sites", case: "printf", size: 20, devices: COMPILERS, most_ratio: SHARED },
    Job { title: "Compiling `printf` beside a shuffle", program: "sites", case: "printf_in_warp", size: 10, devices: COMPILERS, most_ratio: SHARED },
    Job { title: "Compiling assertions", program: "sites", case: "assert", size: 20, devices: COMPILERS, most_ratio: SHARED },
    Job { title: "Compiling traps", program: "sites", case: "trap", size: 20, devices: COMPILERS, most_ratio: SHARED },
    Job { title: "Compiling `malloc` and `free`", program: "sites", case: "malloc", size: 20, devices: COMPILERS, most_ratio: SHARED },
    Job { title: "Compiling pairs of barriers", program: "waits", case: "barriers", size: 50, devices: COMPILERS, most_ratio: LINEAR },
    Job { title: "Compiling pairs of barriers behind an exit", program: "waits", case: "barriers_after_exit", size: 30, devices: COMPILERS, most_ratio: LINEAR },
    Job { title: "Compiling shuffles", program: "waits", case: "shuffles", size: 50, devices: COMPILERS, most_ratio: LINEAR },
    Job { title: "Compiling pairs of `__syncwarp`", program: "waits", case: "warp_barriers", size: 10, devices: COMPILERS, most_ratio: LINEAR },
    Job { title: "`malloc` on a full heap, by its MiB", program: "heap", case: "full", size: 8, devices: &["cpu"], most_ratio: FLAT },
    Job { title: "`malloc` on a fragmented heap, by its MiB", program: "heap", case: "fragmented", size: 8, devices: &["cpu"], most_ratio: FLAT },
    Job { title: "Looking up variables", program: "symbols", case: "variables", size: 1000, devices: &["cpu"], most_ratio: FLAT },
    Job { title: "Looking up managed variables", program: "symbols", case: "managed", size: 1000, devices: &["cpu"], most_ratio: FLAT },
    Job { title: "Looking up kernels", program: "symbols", case: "kernels", size: 1000, devices: &["cpu"], most_ratio: FLAT },
    Job { title: "Walking a chain of graph nodes", program: "objects", case: "chain", size: 5000, devices: &["cpu"], most_ratio: LINEAR },
    Job { title: "Joining graph nodes in one", program: "objects", case: "leaves", size: 5000, devices: &["cpu"], most_ratio: LINEAR },
    Job { title: "Capturing allocations", program: "objects", case: "temporaries", size: 2000, devices: &["cpu"], most_ratio: LINEAR },
    Job { title: "Looking up variables", program: "objects", case: "variables", size: 5000, devices: &["cpu"], most_ratio: LINEAR },
    Job { title: "Making and destroying streams", program: "objects", case: "streams", size: 500, devices: &["cpu"], most_ratio: LINEAR },
];

/// `words` choose the jobs whose program or case has one, or else all.
pub fn run(words: &[String], targets: &mut Targets) -> Result<()> {
    let is_chosen = |job: &&Job| {
        words.is_empty() || words.iter().any(|word| word == job.program || word == job.case)
    };
    let mut rows = Vec::new();
    for job in JOBS.iter().filter(is_chosen) {
        for device in job.devices {
            let sizes = [job.size, 10 * job.size];
            let (small, large) = (job.seconds(device, sizes[0])?, job.seconds(device, sizes[1])?);
            let title = format!("{}, `{device}`", job.title);
            targets.at_most(
                format!("{title}, at ten times the size"),
                large / small,
                job.most_ratio,
            );
            rows.push(vec![
                title,
                format!("{} / {}", sizes[1], sizes[0]),
                format!("{large:.3} / {small:.3}"),
                format!("{:.1}", large / small),
            ]);
        }
    }
    anyhow::ensure!(!rows.is_empty(), "no job has such a program or case");
    print_table("Growth", &["Job", "Size", "Processor seconds", "Ratio"], &rows);
    Ok(())
}

impl Job {
    /// The least of several runs, each with an empty cache.
    fn seconds(&self, device: &str, size: u32) -> Result<f64> {
        let source = in_repository(&format!("tests/bench/growth/{}.cu", self.program));
        let program = nvcc(&source, &["-arch=compute_80", "-cudart", "shared"], self.program);
        (0..TURNS).try_fold(f64::MAX, |least, _| {
            let (cache, mut command) = (tempfile::tempdir()?, ptxe());
            command.env("PTXE_CACHE", cache.path()).args(["exec", "--device", device, "--"]);
            let printed =
                command.arg(&program).arg(self.case).arg(size.to_string()).run().success();
            let seconds = printed.trim().parse().with_context(|| format!("`{printed}` is no time"));
            Ok(least.min(seconds?))
        })
    }
}
