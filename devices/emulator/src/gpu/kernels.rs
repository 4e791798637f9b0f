//! Kernels, decoded from what lies in a card's memory.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex};

use ptxe_igc::Iga;
use ptxe_zebin::KernelInfo;
use xe_sim::{DISASSEMBLER_FLAGS, Kernel, Platform};

use super::{AddressSpace, Step, Stop};
use crate::lock;

/// Past so many, those that are known are forgotten.
const MOST_KEPT: usize = 256;

/// What decides a kernel beside its code.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Mode {
    pub has_large_registers: bool,
    pub is_unfused: bool,
}

/// Kernels are known by their contents, as the driver uses addresses again.
pub fn at(platform: Platform, space: &AddressSpace, address: u64, mode: Mode) -> Step<Arc<Kernel>> {
    type Key = (&'static str, Mode, Vec<u8>);
    static KNOWN: LazyLock<Mutex<HashMap<Key, Arc<Kernel>>>> = LazyLock::new(Mutex::default);
    let code = space.inspect(address, |bytes| bytes[..code_length(bytes)].to_vec())?;
    let key = (platform.name(), mode, code);
    if let Some(kernel) = lock(&KNOWN).get(&key) {
        return Ok(kernel.clone());
    }
    let listing = Iga::find().and_then(|iga| iga.disassemble(key.0, &key.2, &DISASSEMBLER_FLAGS));
    let listing = listing.map_err(|cause| Stop::Fault(cause.to_string()))?;
    // The card never learns a kernel's name.
    let mut info = KernelInfo { name: format!("{address:#x}"), ..Default::default() };
    info.execution_env.grf_count = if mode.has_large_registers { 256 } else { 128 };
    info.execution_env.require_disable_eufusion = mode.is_unfused;
    let kernel = Arc::new(Kernel::from_listing(platform, info, &listing));
    let mut known = lock(&KNOWN);
    if known.len() >= MOST_KEPT {
        known.clear();
    }
    known.insert(key, kernel.clone());
    Ok(kernel)
}

/// Nothing tells the hardware where code ends, but IGC pads it with zeros, which are no opcode.
fn code_length(bytes: &[u8]) -> usize {
    const COMPACTED: u8 = 1 << 5;
    let mut end = 0;
    while let Some(&[1..=u8::MAX, _, _, flags]) = bytes.get(end..end + 4) {
        end += if flags & COMPACTED == 0 { 16 } else { 8 };
    }
    end.min(bytes.len())
}
