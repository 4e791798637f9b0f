//! What a kernel's machine code takes of an Intel GPU.

use ptxe_zebin::Zebin;

use crate::Device;
use crate::error::{Result, ensure};
use crate::launch::threads;

/// A thread with more registers takes the room of two.
const USUAL_REGISTERS: u32 = 128;
const BARRIERS_PER_CORE: u32 = 32;
/// The most scratch space that Intel's driver gives a hardware thread, from dg2 on.
const MOST_SCRATCH_BYTES: u64 = 256 << 10;
const TGLLP_MOST_SCRATCH_BYTES: u64 = 2 << 20;

#[derive(Clone, Copy)]
pub(crate) struct Footprint {
    lanes: u32,
    registers: u32,
    barriers: u32,
    /// For each hardware thread: in the largest scratch space, and in all its memory.
    scratch_bytes: u64,
    private_bytes: u64,
}

impl Footprint {
    /// `None` unless the binary is IGC's.
    pub fn of(binary: &[u8], entry_point: &str) -> Option<Self> {
        let zebin = Zebin::parse(binary).ok()?;
        let kernel = zebin.kernel(entry_point)?;
        let environment = &kernel.execution_env;
        let lanes = environment.simd_size.max(1);
        let buffers = kernel.per_thread_memory_buffers.iter().map(|buffer| {
            let copies = if buffer.is_simt_thread { lanes } else { 1 };
            (buffer.kind == "scratch", u64::from(buffer.size) * u64::from(copies))
        });
        let scratch = buffers.clone().filter(|(is_scratch, _)| *is_scratch);
        Some(Self {
            lanes,
            registers: environment.grf_count,
            barriers: environment.barrier_count,
            scratch_bytes: scratch.map(|(_, bytes)| bytes).max().unwrap_or(0),
            private_bytes: buffers.fold(0, |sum, (_, bytes)| sum.saturating_add(bytes)),
        })
    }

    /// The driver sets local memory aside for every thread that the GPU can hold, whatever the
    /// launch. If it cannot, it gives no cause, or ends the process.
    pub fn check_local_memory(&self, kernel: &str, device: &Device, free_bytes: u64) -> Result<()> {
        let (name, properties) = (device.name(), device.properties());
        let (lanes, each) = (u64::from(self.lanes), self.private_bytes / u64::from(self.lanes));
        let is_tgllp = matches!(properties.ip_version, [12, ..50, _]);
        let most = if is_tgllp { TGLLP_MOST_SCRATCH_BYTES } else { MOST_SCRATCH_BYTES };
        ensure!(
            self.scratch_bytes <= most,
            OutOfResources,
            "`{kernel}` needs {} bytes of local memory for each thread's registers and arrays, and \
             {name} allows {}",
            self.scratch_bytes / lanes,
            most / lanes
        );
        let held = u64::from(properties.cores * device.raw().hardware_threads_per_core);
        let bytes = self.private_bytes.saturating_mul(held);
        ensure!(
            bytes <= free_bytes,
            OutOfResources,
            "`{kernel}` needs {each} bytes of local memory for each thread; {name} sets that aside \
             for all the {} threads that it can hold, which takes {} MiB, and {} MiB are free",
            held * lanes,
            bytes.div_ceil(1 << 20),
            free_bytes >> 20
        );
        Ok(())
    }

    /// How many blocks a core of a GPU up to dg2 holds at once.
    pub fn blocks_per_core(&self, device: &Device, block: [u32; 3], shared_bytes: u32) -> u32 {
        let room = device.raw().hardware_threads_per_core
            / if self.registers > USUAL_REGISTERS { 2 } else { 1 };
        let by_threads = room / (threads(block) as u32).div_ceil(self.lanes).max(1);
        let by_barriers = BARRIERS_PER_CORE / self.barriers.max(1);
        // These GPUs give shared memory in powers of two.
        let by_shared = match shared_bytes {
            0 => u32::MAX,
            bytes => device.properties().max_shared_bytes / bytes.max(1024).next_power_of_two(),
        };
        by_threads.min(by_barriers).min(by_shared).max(1)
    }
}
