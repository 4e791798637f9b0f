//! Advice on managed memory. It changes no result, so it is only checked and kept.

use std::ops::Range;

use ptxe_runtime::MemoryKind;

use super::{READ, page_size};
use crate::objects::advice::Advice;
use crate::objects::allocation::{self, Allocation};
use crate::objects::device;
use crate::objects::graph::work::Work;
use crate::objects::target::Target;
use crate::prelude::*;

const CPU: i32 = -1;
const NOWHERE: i32 = -2;

fn pages(address: u64, length: usize) -> Range<u64> {
    address - address % page_size()..(address + length as u64).next_multiple_of(page_size())
}

fn managed(address: u64, length: usize) -> Result<Arc<Allocation>> {
    let allocation = allocation::holding(address, length, READ)?;
    ensure(allocation.kind == MemoryKind::Shared && length > 0)?;
    Ok(allocation)
}

fn checked(place: i32) -> Result<i32> {
    if place == CPU { Ok(CPU) } else { Ok(device::get(place)?.ordinal) }
}

fn place_of(location: CUmemLocation) -> i32 {
    match location.type_ {
        // SAFETY: a plain number.
        CU_MEM_LOCATION_TYPE_DEVICE => unsafe { location.variant.id },
        CU_MEM_LOCATION_TYPE_HOST..=CU_MEM_LOCATION_TYPE_HOST_NUMA_CURRENT => CPU,
        _ => NOWHERE,
    }
}

pub fn cuMemAdvise(
    address: CUdeviceptr,
    length: usize,
    advice: CUmem_advise,
    place: CUdevice,
) -> Result {
    let allocation = managed(address, length)?;
    let names_place = matches!(
        advice,
        CU_MEM_ADVISE_SET_PREFERRED_LOCATION
            | CU_MEM_ADVISE_SET_ACCESSED_BY
            | CU_MEM_ADVISE_UNSET_ACCESSED_BY
    );
    let place = if names_place { checked(place)? } else { NOWHERE };
    let change: fn(&mut Advice, i32) = match advice {
        CU_MEM_ADVISE_SET_READ_MOSTLY => |kept, _| kept.is_read_mostly = true,
        CU_MEM_ADVISE_UNSET_READ_MOSTLY => |kept, _| kept.is_read_mostly = false,
        CU_MEM_ADVISE_SET_PREFERRED_LOCATION => |kept, place| kept.preferred = Some(place),
        CU_MEM_ADVISE_UNSET_PREFERRED_LOCATION => |kept, _| kept.preferred = None,
        CU_MEM_ADVISE_SET_ACCESSED_BY => |kept, place| _ = kept.accessed_by.insert(place),
        CU_MEM_ADVISE_UNSET_ACCESSED_BY => |kept, place| _ = kept.accessed_by.remove(&place),
        _ => return Err(INVALID_VALUE),
    };
    allocation.advice.lock().change(pages(address, length), |kept| change(kept, place));
    Ok(())
}

pub fn cuMemAdvise_v2(
    address: CUdeviceptr,
    length: usize,
    advice: CUmem_advise,
    location: CUmemLocation,
) -> Result {
    cuMemAdvise(address, length, advice, place_of(location))
}

pub fn cuMemPrefetchAsync(
    address: CUdeviceptr,
    length: usize,
    place: CUdevice,
    stream: CUstream,
) -> Result {
    let (allocation, place) = (managed(address, length)?, checked(place)?);
    Target::of(stream.into())?.enqueue(Work::Empty)?;
    let note = |kept: &mut Advice| kept.last_prefetch = Some(place);
    allocation.advice.lock().change(pages(address, length), note);
    Ok(())
}

pub fn cuMemPrefetchAsync_v2(
    address: CUdeviceptr,
    length: usize,
    location: CUmemLocation,
    flags: u32,
    stream: CUstream,
) -> Result {
    ensure(flags == 0)?;
    cuMemPrefetchAsync(address, length, place_of(location), stream)
}

/// Managed memory is always open to every stream, which is all that any attachment promises.
pub fn cuStreamAttachMemAsync(
    stream: Handle,
    address: CUdeviceptr,
    length: usize,
    flags: u32,
) -> Result {
    Target::of(stream)?;
    ensure(matches!(flags, CU_MEM_ATTACH_GLOBAL | CU_MEM_ATTACH_HOST | CU_MEM_ATTACH_SINGLE))?;
    managed(address, length.max(1)).map(drop)
}

pub fn cuMemRangeGetAttribute(
    value: *mut c_void,
    size: usize,
    attribute: CUmem_range_attribute,
    address: CUdeviceptr,
    length: usize,
) -> Result {
    let (allocation, value) = (managed(address, length)?, Out::from(value.cast::<i32>()));
    let advice = allocation.advice.lock().common_to(pages(address, length));
    if attribute == CU_MEM_RANGE_ATTRIBUTE_ACCESSED_BY {
        ensure(size > 0 && size.is_multiple_of(4))?;
        return value.set_all(
            advice.accessed_by.iter().copied().chain(std::iter::repeat(NOWHERE)).take(size / 4),
        );
    }
    ensure(size == 4)?;
    let type_of = |place| match place {
        None => CU_MEM_LOCATION_TYPE_INVALID as i32,
        Some(CPU) => CU_MEM_LOCATION_TYPE_HOST as i32,
        Some(_) => CU_MEM_LOCATION_TYPE_DEVICE as i32,
    };
    value.set(match attribute {
        CU_MEM_RANGE_ATTRIBUTE_READ_MOSTLY => advice.is_read_mostly.into(),
        CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION
        | CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION_ID => advice.preferred.unwrap_or(NOWHERE),
        CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION
        | CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION_ID => {
            advice.last_prefetch.unwrap_or(NOWHERE)
        }
        CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION_TYPE => type_of(advice.preferred),
        CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION_TYPE => type_of(advice.last_prefetch),
        _ => return Err(INVALID_VALUE),
    })
}

pub fn cuMemRangeGetAttributes(
    values: In<*mut c_void>,
    sizes: In<usize>,
    attributes: In<CUmem_range_attribute>,
    count: usize,
    address: CUdeviceptr,
    length: usize,
) -> Result {
    let (values, sizes, attributes) =
        (values.items(count)?, sizes.items(count)?, attributes.items(count)?);
    (0..count).try_for_each(|index| {
        cuMemRangeGetAttribute(values[index], sizes[index], attributes[index], address, length)
    })
}

pub fn cuMemPrefetchBatchAsync(
    addresses: In<CUdeviceptr>,
    lengths: In<usize>,
    count: usize,
    locations: In<CUmemLocation>,
    starts: In<usize>,
    location_count: usize,
    flags: u64,
    stream: CUstream,
) -> Result {
    let (locations, starts) = (locations.items(location_count)?, starts.items(location_count)?);
    let is_in_order = starts.first() == Some(&0) && starts.is_sorted_by(|one, next| one < next);
    ensure(flags == 0 && is_in_order && starts.last() < Some(&count))?;
    let ranges = addresses.items(count)?.iter().zip(lengths.items(count)?);
    ranges.enumerate().try_for_each(|(index, (&address, &length))| {
        let location = locations[starts.partition_point(|&start| start <= index) - 1];
        cuMemPrefetchAsync(address, length, place_of(location), stream)
    })
}

/// Discarded memory may hold anything, and so also what it held.
pub fn cuMemDiscardBatchAsync(
    addresses: In<CUdeviceptr>,
    lengths: In<usize>,
    count: usize,
    flags: u64,
    stream: Handle,
) -> Result {
    Target::of(stream)?;
    ensure(flags == 0 && count > 0)?;
    let mut ranges = addresses.items(count)?.iter().zip(lengths.items(count)?);
    ranges.try_for_each(|(&address, &length)| managed(address, length).map(drop))
}

pub fn cuMemDiscardAndPrefetchBatchAsync(
    addresses: In<CUdeviceptr>,
    lengths: In<usize>,
    count: usize,
    locations: In<CUmemLocation>,
    starts: In<usize>,
    location_count: usize,
    flags: u64,
    stream: CUstream,
) -> Result {
    cuMemPrefetchBatchAsync(
        addresses,
        lengths,
        count,
        locations,
        starts,
        location_count,
        flags,
        stream,
    )
}
