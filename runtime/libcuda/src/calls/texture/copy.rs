//! Copies of one run of bytes to and from arrays.

use crate::calls::memory::copy::*;
use crate::objects::array::ARRAYS;
use crate::prelude::*;

fn address_in(array: Handle, offset: usize, size: usize) -> Result<CUdeviceptr> {
    let level = ARRAYS.get(array)?.level;
    ensure(offset.saturating_add(size) <= level.place.slice_pitch * level.extent[2] as usize)?;
    Ok(level.place.address + offset as u64)
}

pub unsafe fn cuMemcpyHtoA_v2(
    to: Handle,
    offset: usize,
    from: *const c_void,
    size: usize,
) -> Result {
    unsafe { cuMemcpyHtoD_v2(address_in(to, offset, size)?, from, size) }
}

pub unsafe fn cuMemcpyHtoAAsync_v2(
    to: Handle,
    offset: usize,
    from: *const c_void,
    size: usize,
    stream: Handle,
) -> Result {
    unsafe { cuMemcpyHtoDAsync_v2(address_in(to, offset, size)?, from, size, stream) }
}

pub unsafe fn cuMemcpyAtoH_v2(to: *mut c_void, from: Handle, offset: usize, size: usize) -> Result {
    unsafe { cuMemcpyDtoH_v2(to, address_in(from, offset, size)?, size) }
}

pub unsafe fn cuMemcpyAtoHAsync_v2(
    to: *mut c_void,
    from: Handle,
    offset: usize,
    size: usize,
    stream: Handle,
) -> Result {
    unsafe { cuMemcpyDtoHAsync_v2(to, address_in(from, offset, size)?, size, stream) }
}

pub unsafe fn cuMemcpyDtoA_v2(to: Handle, offset: usize, from: CUdeviceptr, size: usize) -> Result {
    unsafe { cuMemcpyDtoD_v2(address_in(to, offset, size)?, from, size) }
}

pub unsafe fn cuMemcpyAtoD_v2(to: CUdeviceptr, from: Handle, offset: usize, size: usize) -> Result {
    unsafe { cuMemcpyDtoD_v2(to, address_in(from, offset, size)?, size) }
}

pub unsafe fn cuMemcpyAtoA_v2(
    to: Handle,
    to_offset: usize,
    from: Handle,
    from_offset: usize,
    size: usize,
) -> Result {
    unsafe { cuMemcpyDtoA_v2(to, to_offset, address_in(from, from_offset, size)?, size) }
}
