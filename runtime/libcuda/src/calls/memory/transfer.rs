//! Checking and running a copy. Every call that copies comes here with a `CUDA_MEMCPY3D`.

use ptxe_runtime::{Command, MemoryKind, Pitched};

use super::{READ, WRITE, check_host_range, is_awaited};
use crate::objects::allocation::{self, Allocation, Origin};
use crate::objects::array::ARRAYS;
use crate::objects::context::{CONTEXTS, Context};
use crate::objects::graph::work::{Transfers, Work};
use crate::objects::target::Target;
use crate::prelude::*;

/// A larger copy from pageable memory waits for its stream, and is not staged.
const MOST_STAGED_BYTES: usize = 16 << 20;

/// One side of a checked copy.
struct Side {
    place: Pitched,
    /// `None` for pageable memory.
    allocation: Option<Arc<Allocation>>,
    /// Pinned memory counts as the device's where the caller says that it is.
    is_on_host: bool,
}

/// One side as the caller gives it.
struct Given {
    kind: CUmemorytype,
    host: u64,
    device: u64,
    array: Handle,
    origin: [usize; 3],
    pitch: usize,
    rows_per_slice: usize,
}

impl Given {
    fn check(
        self,
        extent @ [width, height, depth]: [usize; 3],
        access: CUmemAccess_flags,
    ) -> Result<Side> {
        let Self { kind, origin: [x, y, z], mut pitch, mut rows_per_slice, .. } = self;
        let base = match kind {
            CU_MEMORYTYPE_HOST => self.host,
            CU_MEMORYTYPE_DEVICE | CU_MEMORYTYPE_UNIFIED => self.device,
            CU_MEMORYTYPE_ARRAY => {
                let array = ARRAYS.get(self.array)?;
                array.holds(self.origin, extent)?;
                let (place, rows_per_slice) = (array.level.place, array.level.extent[1] as usize);
                let (kind, device, pitch) = (CU_MEMORYTYPE_DEVICE, place.address, place.row_pitch);
                return Self { kind, device, pitch, rows_per_slice, ..self }.check(extent, access);
            }
            _ => return Err(INVALID_VALUE),
        };
        // A pitch or a height that is not given leaves no gaps.
        if height > 1 || depth > 1 {
            pitch = if pitch == 0 { width } else { pitch };
            ensure(pitch >= width.saturating_add(x))?;
        }
        if depth > 1 {
            rows_per_slice = if rows_per_slice == 0 { height } else { rows_per_slice };
            ensure(rows_per_slice >= height.saturating_add(y))?;
        }
        let mut place = Pitched {
            address: base,
            row_pitch: pitch,
            slice_pitch: pitch.saturating_mul(rows_per_slice),
        };
        let offset =
            place.span([1, y.saturating_add(1), z.saturating_add(1)]).saturating_add(x) - 1;
        place.address = base.checked_add(offset as u64).ok_or(INVALID_VALUE)?;
        let span = place.span(extent);
        let allocation = match allocation::find(place.address) {
            Some(allocation) if allocation.holds(place.address, span, access) => Some(allocation),
            // Only part of the range is registered.
            Some(allocation) if matches!(allocation.origin, Origin::Registered { .. }) => None,
            Some(_) => return Err(INVALID_VALUE),
            None => None,
        };
        if allocation.is_none() {
            ensure(kind != CU_MEMORYTYPE_DEVICE)?;
            check_host_range(place.address, span)?;
        }
        let is_on_host = kind != CU_MEMORYTYPE_DEVICE
            && allocation.as_ref().is_none_or(|one| one.kind == MemoryKind::Host);
        Ok(Side { place, allocation, is_on_host })
    }
}

struct Plan {
    to: Side,
    from: Side,
    extent: [usize; 3],
}

impl Plan {
    /// `None` if there is nothing to copy.
    fn new(copy: &CUDA_MEMCPY3D) -> Result<Option<Self>> {
        let extent = [copy.WidthInBytes, copy.Height, copy.Depth];
        if extent.contains(&0) {
            return Ok(None);
        }
        let to = Given {
            kind: copy.dstMemoryType,
            host: copy.dstHost as u64,
            device: copy.dstDevice,
            array: copy.dstArray.into(),
            origin: [copy.dstXInBytes, copy.dstY, copy.dstZ],
            pitch: copy.dstPitch,
            rows_per_slice: copy.dstHeight,
        };
        let from = Given {
            kind: copy.srcMemoryType,
            host: copy.srcHost as u64,
            device: copy.srcDevice,
            array: copy.srcArray.into(),
            origin: [copy.srcXInBytes, copy.srcY, copy.srcZ],
            pitch: copy.srcPitch,
            rows_per_slice: copy.srcHeight,
        };
        Ok(Some(Self { to: to.check(extent, WRITE)?, from: from.check(extent, READ)?, extent }))
    }

    fn allocations(&self) -> [Option<&Allocation>; 2] {
        [&self.to, &self.from].map(|side| side.allocation.as_deref())
    }

    fn transfers(&self, own: &Context) -> Transfers {
        let (to, from, extent) = (self.to.place, self.from.place, self.extent);
        let foreign = |side: Option<&Allocation>| {
            side.filter(|it| !it.is_open_to(own.device.ordinal)).map(|it| it.core.clone())
        };
        let command = match self.allocations().map(foreign) {
            // SAFETY: both sides are checked, and the caller keeps them.
            [None, None] => unsafe { Command::copy_box(to, from, extent) },
            contexts => {
                let contexts = contexts.map(|it| it.unwrap_or_else(|| own.core.clone()));
                // SAFETY: as above.
                Command::on_host(move || unsafe { copy_through_host(&contexts, to, from, extent) })
            }
        };
        Transfers::new(vec![command], [to.address, from.address])
    }
}

/// Devices share no memory, so this goes row by row, between the two contexts that reach each side.
///
/// # Safety
/// Both boxes are valid.
unsafe fn copy_through_host(
    [writer, reader]: &[ptxe_runtime::Context; 2],
    to: Pitched,
    from: Pitched,
    [width, height, depth]: [usize; 3],
) -> ptxe_runtime::Result<()> {
    let mut bytes = vec![0u8; width.min(MOST_STAGED_BYTES)];
    for (row, slice) in (0..depth).flat_map(|slice| (0..height).map(move |row| (row, slice))) {
        for start in (0..width).step_by(bytes.len()) {
            let (stage, length) = (bytes.as_mut_ptr() as u64, bytes.len().min(width - start));
            // SAFETY: the caller's promise.
            unsafe {
                reader.copy_now(stage, from.row(row, slice) + start as u64, length)?;
                writer.copy_now(to.row(row, slice) + start as u64, stage, length)?;
            }
        }
    }
    Ok(())
}

/// Checks a copy for a graph of `context`.
///
/// # Safety
/// Its memory is valid whenever the graph runs.
pub unsafe fn for_graph(context: &Context, copy: CUDA_MEMCPY3D) -> Result<Work> {
    let transfers = Plan::new(&copy)?.map(|plan| plan.transfers(context));
    Ok(Work::Copy(Box::new(Plain(copy)), transfers.unwrap_or_default()))
}

/// Runs a copy in `stream`. With none, it waits unless it stays within a device.
///
/// # Safety
/// Pageable memory is valid for the call, and other memory until the copy has run.
pub unsafe fn run(copy: CUDA_MEMCPY3D, stream: Option<Handle>) -> Result {
    let target = Target::of(stream.unwrap_or(Handle::NULL))?;
    let context = &*target.context;
    if stream.is_some() && target.stream.capture.is_active() {
        return target.enqueue(unsafe { for_graph(context, copy) }?);
    }
    let Some(plan) = Plan::new(&copy)? else { return Ok(context.core.status()?) };
    let (Plan { to, from, extent }, transfers) = (&plan, plan.transfers(context));
    transfers.check_memory()?;
    let other_contexts = plan.allocations().map(|side| {
        let is_other = |it: &&Allocation| stream.is_none() && it.site.context != context.handle;
        side.filter(is_other).filter(|it| it.kind == MemoryKind::Device)
    });
    // With no stream, it takes its turn in every context that has a part in it.
    for site in other_contexts.iter().flatten().map(|it| it.site) {
        CONTEXTS.get(site.context).map_or(Ok(()), |other| other.core.synchronize())?;
    }
    let is_async = match stream {
        // The reference has every copy within the host wait.
        Some(_) => !(to.is_on_host && from.is_on_host),
        None => {
            other_contexts.iter().all(Option::is_none)
                && !plan.allocations().iter().any(|&side| is_awaited(context, side))
        }
    };
    let stream = &target.ordered()?.core;
    if let (true, None, Some(destination), &[width @ ..=MOST_STAGED_BYTES, 1, 1]) =
        (is_async, &from.allocation, &to.allocation, extent)
        && destination.is_open_to(context.device.ordinal)
    {
        let source = In::from(from.place.address as *const u8);
        return Ok(unsafe { stream.write_to_address(to.place.address, source.items(width)?) }?);
    }
    // The wait after a fault may give up, and must leave no write behind for memory that we return.
    if to.allocation.is_none() {
        stream.synchronize()?;
    }
    transfers.commands.iter().try_for_each(|command| stream.submit(command))?;
    if !is_async || to.allocation.is_none() || from.allocation.is_none() {
        stream.synchronize()?;
    }
    Ok(())
}
