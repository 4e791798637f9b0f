//! The list in which kernels ask for launches and transfers. `child_launches.ptx` in
//! `intrinsics/routines` has its layout. A kernel may overwrite it, so nothing in it is trusted.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use bytemuck::{Pod, pod_read_unaligned};

use crate::command::Transfer;
use crate::context::ALIGNMENT;
use crate::error::{Result, ensure, error};
use crate::{Context, Launch, MemoryKind, Pitched, module, ze};

const COUNTERS_BYTES: usize = 12;
const TEXTS: usize = 64;
const TEXT_BYTES: usize = 48;
const ERRORS: u64 = 1024;
const RECORDS: u64 = ERRORS + 8 * 16384;
const HEAD_BYTES: usize = 64;
/// NVIDIA's cards run children while their parent asks for more, so programs pass their limit.
const LEAST_ROOM: u64 = 32 << 20;
const MOST_ROOM: u64 = 1 << 30;
const TAIL_STREAM: u64 = 3;
const ERROR_TEXTS: [[&str; 2]; 8] = [
    ["cudaSuccess", "no error"],
    ["cudaErrorInvalidValue", "invalid argument"],
    ["cudaErrorMemoryAllocation", "out of memory"],
    ["cudaErrorInvalidConfiguration", "invalid configuration argument"],
    ["cudaErrorInvalidDeviceFunction", "invalid device function"],
    ["cudaErrorInvalidDevice", "invalid device ordinal"],
    ["cudaErrorUnsupportedLimit", "limit is not supported on this architecture"],
    ["unrecognized error code"; 2],
];

pub(super) enum Request {
    Launch { kernel: u64, launch: Launch, parameters: Vec<u8> },
    Transfer(Transfer),
}

pub(super) struct Requests(Arc<ze::Memory>);

impl Requests {
    pub fn new(module: &module::Shared, answers: &[u32]) -> Result<Self> {
        let context = &module.context.0;
        let most = module.ptx.kernels().iter().map(|it| it.parameter_bytes).max().unwrap_or(0);
        let room = context.child_launches.load(Relaxed) * (u64::from(most) + 2 * HEAD_BYTES as u64);
        let room = room.clamp(LEAST_ROOM, MOST_ROOM).next_multiple_of(HEAD_BYTES as u64);
        let size = (RECORDS + room) as usize + size_of_val(answers);
        let memory = context.allocate(MemoryKind::Device, size, ALIGNMENT)?;
        let mut start = bytemuck::cast_slice(&[0, 0, 0, room as u32, most]).to_vec();
        for (index, text) in ERROR_TEXTS.as_flattened().iter().enumerate() {
            start.resize(TEXTS + index * TEXT_BYTES, 0);
            start.extend(text.bytes());
        }
        // SAFETY: the ranges lie in the allocation, and `run` waits.
        context.own_queue.run(context, |encoder| unsafe {
            encoder.list.fill(memory.address, &[0; 4], RECORDS as usize)?;
            encoder.write(
                context,
                memory.address + RECORDS + room,
                bytemuck::cast_slice(answers),
            )?;
            encoder.write(context, memory.address, &start)
        })?;
        Ok(Self(memory))
    }

    pub fn address(&self) -> u64 {
        self.0.address
    }

    /// Empties the list of a kernel that has ended. The last request to run comes first.
    pub fn take(&self, context: &Context, kernel: &str) -> Result<Vec<Request>> {
        let read = |offset: u64, length: u64| {
            let mut bytes = vec![0; length.min(self.0.size as u64 - offset) as usize];
            let (to, length) = (bytes.as_mut_ptr() as u64, bytes.len());
            // SAFETY: both ranges have this length.
            unsafe { context.copy_now(to, self.address() + offset, length) }.map(|()| bytes)
        };
        let [taken, _, errors]: [u32; 3] = field(&read(0, COUNTERS_BYTES as u64)?, 0);
        let records = read(RECORDS, taken.into())?;
        if taken > 0 || errors > 0 {
            let error_bytes = (8 * u64::from(errors)).clamp(8, RECORDS - ERRORS) as usize;
            // SAFETY: the ranges lie in the allocation, and `run` waits.
            context.0.own_queue.run(&context.0, |encoder| unsafe {
                encoder.list.fill(self.address(), &[0; 4], COUNTERS_BYTES)?;
                encoder.list.fill(self.address() + ERRORS, &[0; 4], error_bytes)
            })?;
        }
        let requests = parse(&records)
            .ok_or_else(|| error!(Trap, "`{kernel}` overwrote its list of child launches"))?;
        let transfers = requests.iter().filter_map(|request| match request {
            Request::Transfer(transfer) => Some(transfer),
            Request::Launch { .. } => None,
        });
        for (start, extent) in transfers.flat_map(boxes) {
            let (address, span) = (start.address, start.span(extent) as u64);
            let allocation = context.0.space.raw.allocation_at(address);
            ensure!(
                span == 0 || allocation.is_ok_and(|it| span <= it.end - address),
                Trap,
                "`{kernel}` asked to copy or fill {span} bytes at {address:#x}, in no allocation"
            );
        }
        Ok(requests)
    }
}

fn boxes(transfer: &Transfer) -> Vec<(Pitched, [usize; 3])> {
    match *transfer {
        Transfer::Copy { to, from, extent } => vec![(to, extent), (from, extent)],
        Transfer::Fill { to, width, height, .. } => vec![(to, [width, height, 1])],
    }
}

fn field<T: Pod>(bytes: &[u8], offset: usize) -> T {
    pod_read_unaligned(&bytes[offset..][..size_of::<T>()])
}

fn parse(mut records: &[u8]) -> Option<Vec<Request>> {
    let mut requests = Vec::new();
    while !records.is_empty() {
        let [size, turn, kind, shared_bytes]: [u32; 4] = field(records.get(..HEAD_BYTES)?, 0);
        let (head, rest) = records.split_off(..size as usize)?.split_at_checked(HEAD_BYTES)?;
        let ([stream, kernel], [grid, block]): ([u64; 2], _) = (field(head, 16), field(head, 32));
        let request = match kind {
            _ if turn == 0 => continue,
            1 => {
                let launch = Launch { shared_bytes, ..Launch::new(grid, block) };
                Request::Launch { kernel, launch, parameters: rest.to_vec() }
            }
            2 | 3 => Request::Transfer(transfer(kind == 2, field(rest.get(..48)?, 0))),
            _ => return None,
        };
        requests.push(((stream == TAIL_STREAM, turn), request));
    }
    requests.sort_by_key(|(order, _)| *order);
    Some(requests.into_iter().rev().map(|(_, request)| request).collect())
}

fn transfer(
    is_copy: bool,
    [to, to_pitch, from, from_pitch, width, height]: [usize; 6],
) -> Transfer {
    let rows = |address: usize, row_pitch| Pitched { row_pitch, ..Pitched::linear(address as u64) };
    let to = rows(to, to_pitch);
    match is_copy {
        true => Transfer::Copy { to, from: rows(from, from_pitch), extent: [width, height, 1] },
        false => Transfer::Fill { to, pattern: vec![from as u8], width, height },
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_bytes_can_be_read() {
        let (mut seed, mut found) = (1u32, 0);
        for _ in 0..20_000 {
            let mut next = |choices: &[u32]| {
                seed = seed.wrapping_mul(1664525).wrapping_add(1013904223);
                choices[(seed >> 16) as usize % choices.len()]
            };
            let count = next(&[1, 16, 17, 32, 48]);
            let words = (0..count).map(|_| next(&[0, 1, 2, 3, 64, 68, 128, u32::MAX]));
            let bytes: Vec<u8> = words.flat_map(u32::to_le_bytes).collect();
            found += parse(&bytes).map_or(0, |requests| requests.len());
        }
        assert!(found > 0);
    }
}
