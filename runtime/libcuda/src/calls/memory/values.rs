//! Writing a word, and waiting for one, in stream order.
//!
//! Level Zero's core has no wait on memory, so a host thread polls while the stream stands still.

use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Acquire};
use std::time::Duration;

use ptxe_runtime::{Command, MemoryKind, Pitched};

use super::READ;
use crate::objects::allocation;
use crate::objects::context::{CONTEXTS, Context};
use crate::objects::graph::work::{Operations, Transfers, Work};
use crate::objects::target::Target;
use crate::prelude::*;

const MOST_OPERATIONS: usize = 256;
const FIRST_PAUSE: Duration = Duration::from_micros(10);
const LONGEST_PAUSE: Duration = Duration::from_millis(1);

/// An aligned word of 4 or 8 bytes in an allocation.
struct Word {
    address: u64,
    size: usize,
    allocation: Handle,
    context: Handle,
}

impl Word {
    fn new(context: &Context, address: u64, size: usize) -> Result<Self> {
        let allocation = allocation::holding(address, size, READ)?;
        ensure(address.is_multiple_of(size as u64) && allocation.is_mapped())?;
        if !allocation.is_open_to(context.device.ordinal) {
            return refuse("a stream's operation on the memory of another device");
        }
        Ok(Self { address, size, allocation: allocation.id, context: context.handle })
    }

    /// `None` if the value can never change again.
    fn read(&self) -> Option<u64> {
        CONTEXTS.get(self.context).ok()?.core.status().ok()?;
        let allocation = allocation::find(self.address).filter(|one| one.id == self.allocation)?;
        let (mut value, address) = (0u64, self.address);
        // SAFETY: the word is aligned, and its allocation is held.
        unsafe {
            match (allocation.kind, self.size) {
                (MemoryKind::Host, 4) => {
                    Some(AtomicU32::from_ptr(address as _).load(Acquire).into())
                }
                (MemoryKind::Host, _) => Some(AtomicU64::from_ptr(address as _).load(Acquire)),
                _ => {
                    allocation.core.copy_now((&raw mut value) as u64, address, self.size).ok()?;
                    Some(value)
                }
            }
        }
    }

    fn write(self, value: u64, flags: u32) -> Result<Command> {
        ensure(flags <= CU_STREAM_WRITE_VALUE_NO_MEMORY_BARRIER)?;
        let (to, pattern) = (Pitched::linear(self.address), &value.to_le_bytes()[..self.size]);
        // SAFETY: the word lies in an allocation, which the program keeps for as long as it writes it.
        Ok(unsafe { Command::fill_rows(to, pattern, self.size, 1) }?)
    }

    fn wait(self, wanted: u64, flags: u32) -> Result<Command> {
        // With the word in the top bits, one test serves both sizes.
        let shift = 64 - 8 * self.size;
        let is_met: fn(u64, u64, usize) -> bool = match flags {
            CU_STREAM_WAIT_VALUE_GEQ => |found, wanted, _| found.wrapping_sub(wanted) as i64 >= 0,
            CU_STREAM_WAIT_VALUE_EQ => |found, wanted, _| found == wanted,
            CU_STREAM_WAIT_VALUE_AND => |found, wanted, _| found & wanted != 0,
            CU_STREAM_WAIT_VALUE_NOR => |found, wanted, shift| !(found | wanted) >> shift != 0,
            _ if flags & CU_STREAM_WAIT_VALUE_FLUSH != 0 => return refuse(REMOTE_WRITES),
            _ => return Err(INVALID_VALUE),
        };
        Ok(Command::host(move |_| {
            let mut pause = FIRST_PAUSE;
            while self.read().is_some_and(|found| !is_met(found << shift, wanted << shift, shift)) {
                std::thread::sleep(pause);
                pause = LONGEST_PAUSE.min(2 * pause);
            }
        }))
    }
}

const REMOTE_WRITES: &str = "flushing remote writes";

/// `None` for a barrier: a stream's commands already end before the next begins.
fn command(context: &Context, record: &CUstreamBatchMemOpParams) -> Result<Option<Command>> {
    // SAFETY: the members hold only numbers, and waits and writes are laid out alike.
    let (given, narrow, wide) = unsafe {
        (record.waitValue, record.waitValue.variant.value.into(), record.waitValue.variant.value64)
    };
    let word = |size| Word::new(context, given.address, size);
    match given.operation {
        CU_STREAM_MEM_OP_WAIT_VALUE_32 => word(4)?.wait(narrow, given.flags).map(Some),
        CU_STREAM_MEM_OP_WAIT_VALUE_64 => word(8)?.wait(wide, given.flags).map(Some),
        CU_STREAM_MEM_OP_WRITE_VALUE_32 => word(4)?.write(narrow, given.flags).map(Some),
        CU_STREAM_MEM_OP_WRITE_VALUE_64 => word(8)?.write(wide, given.flags).map(Some),
        CU_STREAM_MEM_OP_BARRIER => Ok(None),
        CU_STREAM_MEM_OP_FLUSH_REMOTE_WRITES => refuse(REMOTE_WRITES),
        CU_STREAM_MEM_OP_ATOMIC_REDUCTION => refuse("an atomic reduction in a stream"),
        _ => Err(INVALID_VALUE),
    }
}

/// Checks a list of operations, and makes it work for a stream or a graph of `context`.
pub fn plan(context: &Context, records: &[CUstreamBatchMemOpParams], flags: u32) -> Result<Work> {
    ensure(flags == 0 && records.len() <= MOST_OPERATIONS)?;
    let commands = records.iter().filter_map(|record| command(context, record).transpose());
    // SAFETY: a plain number in every member.
    let addresses = records.iter().map(|record| unsafe { record.waitValue.address });
    Ok(Work::Values(Arc::new(Operations {
        context: context.handle,
        transfers: Transfers::new(commands.collect::<Result<_>>()?, addresses),
        records: records.iter().copied().map(Plain).collect(),
    })))
}

pub fn cuStreamBatchMemOp_v2(
    stream: Handle,
    count: u32,
    records: In<CUstreamBatchMemOpParams>,
    flags: u32,
) -> Result {
    let target = Target::of(stream)?;
    target.enqueue(plan(&target.context, records.items(count as usize)?, flags)?)
}

fn single(
    stream: Handle,
    operation: CUstreamBatchMemOpType,
    address: u64,
    value64: u64,
    flags: u32,
) -> Result {
    let variant = CUstreamMemOpWaitValueParams_st_variant { value64 };
    let mut record = CUstreamBatchMemOpParams::default();
    record.waitValue =
        CUstreamMemOpWaitValueParams_st { operation, address, variant, flags, alias: 0 };
    cuStreamBatchMemOp_v2(stream, 1, In::from(&raw const record), 0)
}

pub fn cuStreamWaitValue32_v2(
    stream: Handle,
    address: CUdeviceptr,
    value: u32,
    flags: u32,
) -> Result {
    single(stream, CU_STREAM_MEM_OP_WAIT_VALUE_32, address, value.into(), flags)
}

pub fn cuStreamWaitValue64_v2(
    stream: Handle,
    address: CUdeviceptr,
    value: u64,
    flags: u32,
) -> Result {
    single(stream, CU_STREAM_MEM_OP_WAIT_VALUE_64, address, value, flags)
}

pub fn cuStreamWriteValue32_v2(
    stream: Handle,
    address: CUdeviceptr,
    value: u32,
    flags: u32,
) -> Result {
    single(stream, CU_STREAM_MEM_OP_WRITE_VALUE_32, address, value.into(), flags)
}

pub fn cuStreamWriteValue64_v2(
    stream: Handle,
    address: CUdeviceptr,
    value: u64,
    flags: u32,
) -> Result {
    single(stream, CU_STREAM_MEM_OP_WRITE_VALUE_64, address, value, flags)
}
