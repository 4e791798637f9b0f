//! Fills the cache ahead of a program's first run. It needs no context, and loads nothing.

use std::sync::OnceLock;

use ptxe_compiler::{Module, Variant};
use ptxe_tools::cache::Key;

use super::{Build, Job, hash_of, on_large_stack};
use crate::Device;
use crate::error::{Result, error};

/// Compiles a module's kernels into the disk cache. Threads can share it.
pub struct Precompiler<'a> {
    device: &'a Device,
    ptx: &'a Module,
    ptx_hash: OnceLock<Key>,
}

/// A kernel's code depends a little on its launch, and on the memory that its context has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Variants {
    /// What most launches need, with or without pinned and managed memory.
    Usual,
    /// Also those for rows that are not whole warps, for dynamic shared memory that the kernel does
    /// not declare, for registered host memory, and for buffers of 2 GiB on `cpu`.
    All,
}

/// What the cache now has of one kernel.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Precompiled {
    /// No native compiler had to run.
    pub was_cached: bool,
    /// About how much of the cache it takes.
    pub bytes: u64,
}

impl Device {
    pub fn precompiler<'a>(&'a self, ptx: &'a Module) -> Precompiler<'a> {
        Precompiler { device: self, ptx, ptx_hash: OnceLock::new() }
    }
}

impl Precompiler<'_> {
    pub fn compile(&self, kernel: &str, variants: Variants) -> Result<Precompiled> {
        let signature = self.ptx.kernel(kernel);
        let signature =
            signature.ok_or_else(|| error!(NotFound, "there is no kernel `{kernel}`"))?;
        let (device, raw, wants_all) = (self.device, self.device.raw(), variants == Variants::All);
        let may_lock = !raw.has_atomics_on_host || (wants_all && raw.is_discrete);
        let may_be_huge = wants_all && device.target() == "cpu";
        let mut total = Precompiled { was_cached: true, bytes: 0 };
        for (locks_host_atomics, has_huge_buffers) in choices(may_lock, may_be_huge) {
            let mut job = Job {
                device,
                ptx: self.ptx,
                ptx_hash: *self.ptx_hash.get_or_init(|| hash_of(self.ptx)),
                kernel,
                variant: Variant::default(),
                build: Build::Usual,
                locks_host_atomics,
                has_huge_buffers,
            };
            on_large_stack(|| {
                let plain = job.translate()?;
                let (info, block) = (&plain.info, signature.required_block);
                let must_flatten = block.is_some_and(|block| info.needs_flattening(block));
                let may_flatten = wants_all && block.is_none() && info.flatten_partial_rows;
                let may_get_shared = wants_all && info.has_fixed_shared_memory;
                for (flattened, dynamic_shared) in choices(may_flatten, may_get_shared) {
                    job.variant.flattened = flattened || must_flatten;
                    job.variant.dynamic_shared = dynamic_shared;
                    let own = (job.variant != Variant::default()).then(|| job.translate());
                    let own = own.transpose()?;
                    let translation = own.as_ref().unwrap_or(&plain);
                    let binary = job.compile(translation)?;
                    total.was_cached &= binary.was_cached;
                    // Locks leave most kernels as they are, so those share a binary.
                    let code_bytes = if locks_host_atomics { 0 } else { binary.code.len() };
                    total.bytes += (translation.spirv.len() + code_bytes) as u64;
                }
                Ok(())
            })?;
        }
        Ok(total)
    }
}

/// Every setting of two switches, of which each may or may not be on.
fn choices(first_may: bool, second_may: bool) -> impl Iterator<Item = (bool, bool)> {
    let all = [(false, false), (true, false), (false, true), (true, true)];
    all.into_iter().filter(move |(first, second)| (first_may || !first) && (second_may || !second))
}
