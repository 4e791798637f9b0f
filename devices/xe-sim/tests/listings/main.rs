//! The simulator on hand-written listings, for what IGC cannot be made to emit at will.

mod caches;
mod scratch;
mod spinning;
mod unknown;
mod walker;

use ptxe_zebin::{ExecutionEnv, KernelInfo, MemoryBuffer};
use xe_sim::{Error, Kernel, Launch, Memory, Options, Platform, Statistics, Window};

const END: &str = "(W) send.gtwy (1|M0) null r127 null:0 0x0 0x02000010 {EOT}";

/// Runs one hardware thread, with 512 bytes each of scratch space and shared memory. An
/// instruction's label is 16 times its index.
fn run_with(
    platform: Platform,
    instructions: &[&str],
    memory: &dyn Memory,
    options: &mut Options,
) -> Result<Statistics, Error> {
    let lines = instructions.iter().chain([&END]).enumerate();
    let listing: String =
        lines.map(|(index, text)| format!("/* [{:04X}] */ {text}\n", 16 * index)).collect();
    let scratch = MemoryBuffer { kind: "scratch".to_owned(), size: 512, ..Default::default() };
    let info = KernelInfo {
        execution_env: ExecutionEnv {
            simd_size: 16,
            grf_count: 128,
            slm_size: 512,
            ..Default::default()
        },
        per_thread_memory_buffers: vec![scratch],
        ..Default::default()
    };
    let launch =
        Launch { group_count: [1; 3], group_size: [16, 1, 1], arguments: &[], cooperative: false };
    Kernel::from_listing(platform, info, &listing).run(&launch, memory, options)
}

fn run(platform: Platform, instructions: &[&str]) -> Result<Statistics, Error> {
    let memory: [Window; 0] = [];
    run_with(platform, instructions, &memory, &mut Options::default())
}
