//! Device, pinned, managed and pooled memory. The driver refuses to allocate no device memory; the
//! runtime gives null.

use crate::prelude::*;
use crate::version::{self, Word, is_cuda_12};

unsafe fn allocate_pitched(
    address: *mut CUdeviceptr,
    pitch: *mut usize,
    width: usize,
    height: usize,
) -> Result {
    const LARGEST_ELEMENT: u32 = 16;
    // SAFETY: the caller's pointers are null or valid.
    unsafe {
        if width == 0 || height == 0 {
            return write(address, 0).and_then(|()| write(pitch, 0));
        }
        cuMemAllocPitch_v2(address, pitch, width, height, LARGEST_ELEMENT)
    }
}

/// CUDA 12 names a place by a device's number, or -1 for the host. CUDA 13 passes the struct.
fn location(word: Word) -> Result<CUmemLocation> {
    let (type_, id) = match (is_cuda_12()?, word.0 as i32) {
        (true, -1) => (CU_MEM_LOCATION_TYPE_HOST, 0),
        (true, device) => (CU_MEM_LOCATION_TYPE_DEVICE, device),
        (false, _) => (word.0 as u32, (word.0 >> 32) as i32),
    };
    Ok(CUmemLocation { type_, variant: CUmemLocation_v1_variant { id } })
}

fn pointer_attributes(address: CUdeviceptr) -> Result<cudaPointerAttributes> {
    const NO_DEVICE: i32 = -2;
    let mut found = cudaPointerAttributes::default();
    let mut is_managed = 0_u32;
    let mut names = [
        CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
        CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
        CU_POINTER_ATTRIBUTE_DEVICE_POINTER,
        CU_POINTER_ATTRIBUTE_HOST_POINTER,
        CU_POINTER_ATTRIBUTE_IS_MANAGED,
        CU_POINTER_ATTRIBUTE_LOCALITY_DOMAIN_ORDINAL,
    ];
    let mut values = [
        (&raw mut found.type_).cast(),
        (&raw mut found.device).cast(),
        (&raw mut found.devicePointer).cast(),
        (&raw mut found.hostPointer).cast(),
        (&raw mut is_managed).cast(),
        (&raw mut found.variant).cast(),
    ];
    // SAFETY: each value has its attribute's type.
    unsafe {
        cuPointerGetAttributes(
            names.len() as u32,
            names.as_mut_ptr(),
            values.as_mut_ptr(),
            address,
        )?
    };
    if is_managed != 0 {
        found.type_ = cudaMemoryTypeManaged;
    } else if found.type_ == cudaMemoryTypeUnregistered {
        found.device = NO_DEVICE;
        found.hostPointer = address as *mut c_void;
    }
    Ok(found)
}

api! {
    context fn cudaMalloc(address: *mut CUdeviceptr, size: usize) {
        if size == 0 { write(address, 0) } else { cuMemAlloc_v2(address, size) }
    }

    context fn cudaMallocManaged(address: *mut CUdeviceptr, size: usize, flags: u32) {
        if size == 0 { write(address, 0) } else { cuMemAllocManaged(address, size, flags) }
    }

    context fn cudaMallocPitch(address: *mut CUdeviceptr, pitch: *mut usize, width: usize, height: usize) {
        allocate_pitched(address, pitch, width, height)
    }

    context fn cudaMalloc3D(result: *mut cudaPitchedPtr, extent: cudaExtent) {
        require(!result.is_null())?;
        let rows = extent.height.checked_mul(extent.depth).ok_or(cudaErrorMemoryAllocation)?;
        let (mut address, mut pitch) = (0, 0);
        allocate_pitched(&mut address, &mut pitch, extent.width, rows)?;
        write(result, cudaPitchedPtr { ptr: address as _, pitch, xsize: extent.width, ysize: extent.height })
    }

    context fn cudaMallocHost(pointer: *mut *mut c_void, size: usize) {
        cuMemHostAlloc(pointer, size, cudaHostAllocDefault)
    }

    context fn cudaPointerGetAttributes(result: *mut cudaPointerAttributes, address: CUdeviceptr) {
        require(!result.is_null())?;
        let found = pointer_attributes(address)?;
        if version::known() >= Some(13) {
            return write(result, found);
        }
        // CUDA 12's struct ends after these four.
        (*result).type_ = found.type_;
        (*result).device = found.device;
        (*result).devicePointer = found.devicePointer;
        (*result).hostPointer = found.hostPointer;
        Ok(())
    }

    context fn cudaMemAdvise(address: CUdeviceptr, size: usize, advice: CUmem_advise, place: Word) {
        cuMemAdvise_v2(address, size, advice, location(place)?)
    }

    context fn cudaMemPrefetchAsync | cudaMemPrefetchAsync_ptsz(
        address: CUdeviceptr, size: usize, place: Word, fourth: Word, fifth: Word,
    ) {
        let (flags, stream) = if is_cuda_12()? { (0, fourth) } else { (fourth.0 as u32, fifth) };
        cuMemPrefetchAsync_v2(address, size, location(place)?, flags, stream.pointer())
    }
}

forward! {
    context fn cudaFree = cuMemFree_v2(address: CUdeviceptr);
    context fn cudaHostAlloc = cuMemHostAlloc(pointer: *mut *mut c_void, size: usize, flags: u32);
    context fn cudaFreeHost = cuMemFreeHost(pointer: *mut c_void);
    context fn cudaMemGetInfo = cuMemGetInfo_v2(free: *mut usize, total: *mut usize);
    context fn cudaMallocAsync | cudaMallocAsync_ptsz = cuMemAllocAsync(
        address: *mut CUdeviceptr, size: usize, stream: CUstream,
    );
    context fn cudaMallocFromPoolAsync | cudaMallocFromPoolAsync_ptsz = cuMemAllocFromPoolAsync(
        address: *mut CUdeviceptr, size: usize, pool: CUmemoryPool, stream: CUstream,
    );
    context fn cudaFreeAsync | cudaFreeAsync_ptsz = cuMemFreeAsync(address: CUdeviceptr, stream: CUstream);
    context fn cudaHostRegister = cuMemHostRegister_v2(pointer: *mut c_void, size: usize, flags: u32);
    context fn cudaHostUnregister = cuMemHostUnregister(pointer: *mut c_void);
    context fn cudaHostGetFlags = cuMemHostGetFlags(flags: *mut u32, pointer: *mut c_void);
    context fn cudaHostGetDevicePointer = cuMemHostGetDevicePointer_v2(
        address: *mut CUdeviceptr, pointer: *mut c_void, flags: u32,
    );
    context fn cudaMemAdvise_v2 = cuMemAdvise_v2(
        address: CUdeviceptr, size: usize, advice: CUmem_advise, place: CUmemLocation,
    );
    context fn cudaMemPrefetchAsync_v2 | cudaMemPrefetchAsync_v2_ptsz = cuMemPrefetchAsync_v2(
        address: CUdeviceptr, size: usize, place: CUmemLocation, flags: u32, stream: CUstream,
    );
    context fn cudaMemRangeGetAttribute = cuMemRangeGetAttribute(
        value: *mut c_void, value_size: usize, attribute: CUmem_range_attribute,
        address: CUdeviceptr, size: usize,
    );
    context fn cudaMemRangeGetAttributes = cuMemRangeGetAttributes(
        values: *mut *mut c_void, value_sizes: *mut usize, attributes: *mut CUmem_range_attribute,
        count: usize, address: CUdeviceptr, size: usize,
    );

    context fn cudaDeviceGetDefaultMemPool = cuDeviceGetDefaultMemPool(pool: *mut CUmemoryPool, device: CUdevice);
    context fn cudaDeviceGetMemPool = cuDeviceGetMemPool(pool: *mut CUmemoryPool, device: CUdevice);
    context fn cudaDeviceSetMemPool = cuDeviceSetMemPool(device: CUdevice, pool: CUmemoryPool);
    context fn cudaMemGetDefaultMemPool = cuMemGetDefaultMemPool(
        pool: *mut CUmemoryPool, place: *mut CUmemLocation, kind: CUmemAllocationType,
    );
    context fn cudaMemGetMemPool = cuMemGetMemPool(
        pool: *mut CUmemoryPool, place: *mut CUmemLocation, kind: CUmemAllocationType,
    );
    context fn cudaMemSetMemPool = cuMemSetMemPool(
        place: *mut CUmemLocation, kind: CUmemAllocationType, pool: CUmemoryPool,
    );
    context fn cudaMemPoolCreate = cuMemPoolCreate(pool: *mut CUmemoryPool, properties: *const CUmemPoolProps);
    context fn cudaMemPoolDestroy = cuMemPoolDestroy(pool: CUmemoryPool);
    context fn cudaMemPoolTrimTo = cuMemPoolTrimTo(pool: CUmemoryPool, size: usize);
    context fn cudaMemPoolSetAttribute = cuMemPoolSetAttribute(
        pool: CUmemoryPool, attribute: CUmemPool_attribute, value: *mut c_void,
    );
    context fn cudaMemPoolGetAttribute = cuMemPoolGetAttribute(
        pool: CUmemoryPool, attribute: CUmemPool_attribute, value: *mut c_void,
    );
    context fn cudaMemPoolSetAccess = cuMemPoolSetAccess(
        pool: CUmemoryPool, access: *const CUmemAccessDesc, count: usize,
    );
    context fn cudaMemPoolGetAccess = cuMemPoolGetAccess(
        flags: *mut CUmemAccess_flags, pool: CUmemoryPool, place: *mut CUmemLocation,
    );
}

#[unsafe(no_mangle)]
extern "C" fn cudaCreateChannelDesc(
    x: i32,
    y: i32,
    z: i32,
    w: i32,
    f: cudaChannelFormatKind,
) -> cudaChannelFormatDesc {
    cudaChannelFormatDesc { x, y, z, w, f }
}

forward! {
    context fn cudaIpcGetMemHandle = cuIpcGetMemHandle(handle: *mut CUipcMemHandle, address: CUdeviceptr);
    context fn cudaIpcOpenMemHandle = cuIpcOpenMemHandle_v2(address: *mut CUdeviceptr, handle: CUipcMemHandle, flags: u32);
    context fn cudaIpcCloseMemHandle = cuIpcCloseMemHandle(address: CUdeviceptr);
    context fn cudaIpcGetEventHandle = cuIpcGetEventHandle(handle: *mut CUipcEventHandle, event: CUevent);
    context fn cudaIpcOpenEventHandle = cuIpcOpenEventHandle(event: *mut CUevent, handle: CUipcEventHandle);
}
