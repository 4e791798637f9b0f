//! The records of `printf` and `assert`, in host memory that kernels fill while the host empties it.
//!
//! Kernels finish their records in any order, and the host cannot read the counter that places
//! them. So it finds records by their marks, which lie apart from them.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU8, AtomicU64, Ordering::*, fence};

use super::{Output, records};
use crate::context::{ALIGNMENT, Shared};
use crate::error::Result;
use crate::{MemoryKind, ze};

const CELL_BYTES: u64 = 32;
const HEADER_BYTES: u64 = 256;
/// `printf` leaves so many cells to failed assertions.
const SPARED_CELLS: u64 = 256;
const FINISHED: u8 = 1;

#[repr(C)]
struct Header {
    counters: u64,
    cells: u64,
    printf_cells: AtomicU64,
    released: AtomicU64,
}

pub(super) struct Ring {
    memory: Arc<ze::Memory>,
    cells: u64,
    /// Every record before this position has been read. Positions count cells, and never wrap.
    released: u64,
    /// The start and end of each record that has been read, behind one that is unfinished.
    read_early: HashMap<u64, u64>,
}

impl Ring {
    /// The cells that a ring needs for this limit.
    pub fn cells_for(bytes: u64) -> u64 {
        (bytes / CELL_BYTES).max(2 * SPARED_CELLS).next_power_of_two()
    }

    /// `counters` is the address of two zeroed words of 64 bits on the device.
    pub fn new(context: &Shared, cells: u64, counters: u64) -> Result<Self> {
        let size = HEADER_BYTES + cells + cells * CELL_BYTES;
        let memory = context.allocate(MemoryKind::Host, size as usize, ALIGNMENT)?;
        let header = Header { counters, cells, printf_cells: 0.into(), released: 0.into() };
        // SAFETY: host memory that is large enough, and that nothing else knows yet.
        unsafe {
            (memory.address as *mut u8).write_bytes(0, (HEADER_BYTES + cells) as usize);
            (memory.address as *mut Header).write(header);
        }
        Ok(Self { memory, cells, released: 0, read_early: HashMap::new() })
    }

    pub fn address(&self) -> u64 {
        self.memory.address
    }

    pub fn cells(&self) -> u64 {
        self.cells
    }

    pub fn limit_printf(&self, bytes: u64) {
        let cells = (bytes / CELL_BYTES).min(self.cells - SPARED_CELLS);
        self.header().printf_cells.store(cells, Release);
    }

    /// The position just past the start of the last finished record.
    ///
    /// A stream's records are placed one after the other. So once this one is seen, no record
    /// before it can be unfinished and yet have to be printed ahead of a finished one.
    pub fn horizon(&self) -> u64 {
        let mut spans = self.spans(self.released..self.released + self.cells).into_iter().rev();
        spans.find_map(|span| self.find(span, libc::memrchr)).map_or(self.released, |last| last + 1)
    }

    /// Prints the finished records before `horizon`, and gives their room back to the kernels.
    pub fn drain(&mut self, horizon: u64, output: &mut Output) {
        let (mut next, mut record) = (self.released, Vec::new());
        while let Some(start) =
            self.spans(next..horizon).into_iter().find_map(|span| self.find(span, libc::memchr))
        {
            record.clear();
            self.copy(start..start + 1, &mut record);
            next = start + (records::size(&record) / CELL_BYTES).clamp(1, self.cells);
            self.copy(start + 1..next, &mut record);
            records::print(&record, output);
            // SAFETY: the mark lies in the memory.
            unsafe { AtomicU8::from_ptr(self.mark(start)) }.store(0, Relaxed);
            self.read_early.insert(start, next);
            while let Some(end) = self.read_early.remove(&self.released) {
                self.released = end;
            }
        }
        self.header().released.store(self.released, Release);
    }

    fn header(&self) -> &Header {
        // SAFETY: `new` wrote it, and kernels only read it.
        unsafe { &*(self.memory.address as *const Header) }
    }

    fn mark(&self, position: u64) -> *mut u8 {
        (self.memory.address + HEADER_BYTES + position % self.cells) as *mut u8
    }

    /// Cuts at most one turn of positions where the ring wraps.
    fn spans(&self, Range { start, end }: Range<u64>) -> [Range<u64>; 2] {
        let end = end.max(start);
        let cut = (start + 1).next_multiple_of(self.cells).min(end);
        [start..cut, cut..end]
    }

    /// A finished record in a span. `search` is C's, since Rust's slices must not change under it.
    fn find(&self, span: Range<u64>, search: Search) -> Option<u64> {
        let (first, length) = (self.mark(span.start), span.end - span.start);
        // SAFETY: a span's marks lie in the memory.
        let found = unsafe { search(first.cast(), FINISHED.into(), length as usize) };
        fence(Acquire);
        (!found.is_null()).then(|| span.start + (found as u64 - first as u64))
    }

    fn copy(&self, positions: Range<u64>, bytes: &mut Vec<u8>) {
        let first_cell = self.memory.address + HEADER_BYTES + self.cells;
        for span in self.spans(positions) {
            let start = (first_cell + span.start % self.cells * CELL_BYTES) as *const u8;
            let length = (span.end - span.start) * CELL_BYTES;
            // SAFETY: a span's cells lie in the memory, and those of a finished record stay.
            bytes.extend_from_slice(unsafe { std::slice::from_raw_parts(start, length as usize) });
        }
    }
}

type Search = unsafe extern "C" fn(*const libc::c_void, libc::c_int, usize) -> *mut libc::c_void;
