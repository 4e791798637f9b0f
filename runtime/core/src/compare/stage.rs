//! A case, laid out in a context of its own, where it can run any number of times.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use super::case::{AddressMap, Case, Home, Region, function_addresses, words};
use crate::build::Build;
use crate::error::{Error, Result};
use crate::{Buffer, Context, Device, Kernel, MemoryKind, Stream};

/// Code may round an address to a page, but hardly to more.
const MOST_ALIGN: usize = 4096;

pub(super) struct Stage<'a> {
    case: &'a Case,
    stream: Stream,
    kernel: Kernel,
    reference: Kernel,
    parameters: Vec<u8>,
    places: Vec<Place<'a>>,
    _buffers: Vec<Buffer>,
    pub slowest_run: Duration,
}

struct Place<'a> {
    region: &'a Region,
    address: u64,
    /// What it holds before each run.
    bytes: Vec<u8>,
}

pub(super) enum Outcome {
    /// The bytes of each region, and last the printed lines, sorted.
    Ended(Vec<Vec<u8>>),
    /// The stage is of no more use after these two.
    Faulted(Error),
    Running,
}

impl<'a> Stage<'a> {
    pub fn new(device: &Device, case: &'a Case, ptx: &str, reference: Build) -> Result<Self> {
        let context = Context::new(device)?;
        context.capture_output();
        case.limits.iter().try_for_each(|&(limit, bytes)| context.set_limit(limit, bytes))?;
        let module = context.instantiate(Arc::new(case.link(ptx)?))?;
        let kernel = module.kernel(&case.kernel)?;
        let variables: HashMap<_, _> = Home::of_variables(module.ptx()).collect();
        let (mut places, mut buffers, mut memory) = (Vec::new(), Vec::new(), &case.memory[..]);
        for region in &case.regions {
            let bytes = memory.split_off(..region.size).unwrap_or_default();
            let room = match &region.home {
                Home::Allocation => {
                    let align = 1 << (region.address | MOST_ALIGN as u64).trailing_zeros();
                    let buffer =
                        context.allocate_aligned(MemoryKind::Device, bytes.len(), align)?;
                    buffers.push(buffer.clone());
                    Some(buffer.downgrade().range)
                }
                Home::Heap => {
                    context.0.services.heap.address(&context.0)?;
                    context.0.services.heap.range()
                }
                // A reduction may have removed it.
                home => (variables.get(home).map(|it| kernel.module().memory_of(it)))
                    .transpose()?
                    .map(|memory| memory.address()..memory.address() + memory.len() as u64),
            };
            places.extend(room.map(|room| {
                let (address, size) = (room.start, room.count().min(bytes.len()));
                Place { region, address, bytes: bytes[..size].to_vec() }
            }));
        }
        let mut parameters = case.parameters.clone();
        let first_function = function_addresses(module.ptx(), module.data()).start;
        let functions = case.functions.clone().map(|old| (old, first_function));
        relocate(&mut places, &mut parameters, functions);
        Ok(Self {
            case,
            stream: context.stream()?,
            reference: kernel.built_as(reference),
            kernel,
            parameters,
            places,
            _buffers: buffers,
            slowest_run: Duration::ZERO,
        })
    }

    /// The region of each part of an outcome, or none for the printed lines.
    pub fn region(&self, index: usize) -> Option<&'a Region> {
        Some(self.places.get(index)?.region)
    }

    fn kernel(&self, is_reference: bool) -> &Kernel {
        if is_reference { &self.reference } else { &self.kernel }
    }

    /// Compiles one build, and checks the launch against it.
    pub fn prepare(&self, is_reference: bool) -> Result<()> {
        self.kernel(is_reference).with_variant(&self.case.launch, &self.parameters, |_| Ok(()))
    }

    /// On a simulated device, `seed` chooses the order of threads and what unwritten memory holds.
    pub fn run(&mut self, is_reference: bool, seed: u64, limit: Duration) -> Result<Outcome> {
        use ptxe_software_driver::sim;
        let context = self.stream.context().clone();
        for Place { address, bytes, .. } in &self.places {
            // SAFETY: the stage keeps each place, which has room for its bytes.
            unsafe { context.copy_now(*address, bytes.as_ptr() as u64, bytes.len()) }?;
        }
        sim::configure(sim::Settings { seed, ..Default::default() });
        // Every run sees the same `%gridid`.
        context.0.launches.store(0, Relaxed);
        let start = Instant::now();
        let (kernel, launch) = (self.kernel(is_reference), &self.case.launch);
        let has_ended =
            self.stream.launch_packed(kernel, launch, &self.parameters).and_then(|()| {
                let point = self.stream.timeline().point(&context.0, false)?;
                Ok(point.is_signalled_within(limit)? && self.stream.synchronize().map(|()| true)?)
            });
        match has_ended {
            Ok(true) => self.slowest_run = self.slowest_run.max(start.elapsed()),
            Ok(false) => return Ok(Outcome::Running),
            Err(error) if error.kind().is_sticky() => return Ok(Outcome::Faulted(error)),
            Err(error) => return Err(error),
        }
        let mut parts = Vec::new();
        for place in &self.places {
            let mut bytes = vec![0; place.bytes.len()];
            // SAFETY: as above.
            unsafe { context.copy_now(bytes.as_mut_ptr() as u64, place.address, bytes.len()) }?;
            parts.push(bytes);
        }
        // Threads print in any order.
        let printed = context.take_output().stdout;
        let mut lines: Vec<_> = printed.split(|&byte| byte == b'\n').collect();
        lines.sort_unstable();
        parts.push(lines.join(&b'\n'));
        Ok(Outcome::Ended(parts))
    }
}

/// Makes each word that pointed into a region, or to a function, point to its new place.
fn relocate(places: &mut [Place], parameters: &mut [u8], functions: Option<(Range<u64>, u64)>) {
    let old = |it: &Region| it.address..it.address.saturating_add(it.size as u64);
    let moves: Vec<_> =
        places.iter().map(|it| (old(it.region), it.address)).chain(functions).collect();
    let map = AddressMap::new(moves.iter().map(|(old, _)| old.clone()));
    let shifts: Vec<_> = moves.iter().map(|(old, new)| new.wrapping_sub(old.start)).collect();
    let memory = places.iter_mut().map(|place| (&mut place.bytes[..], 8));
    for (bytes, step) in memory.chain([(parameters, 1)]) {
        let moved = words(bytes, step).filter_map(|(offset, word)| {
            Some((offset, word.wrapping_add(shifts[map.find(word)?])))
        });
        for (offset, word) in moved.collect::<Vec<_>>() {
            bytes[offset..][..8].copy_from_slice(&word.to_le_bytes());
        }
    }
}
