//! Virtual memory management.

use super::apart::*;
use super::*;

fn on_device() -> CUmemAllocationProp {
    let mut properties =
        CUmemAllocationProp { type_: CU_MEM_ALLOCATION_TYPE_PINNED, ..Default::default() };
    properties.location.type_ = CU_MEM_LOCATION_TYPE_DEVICE;
    properties
}

fn page_size() -> usize {
    make!(cuMemGetAllocationGranularity(_, &on_device(), CU_MEM_ALLOC_GRANULARITY_MINIMUM))
}

fn allow(address: CUdeviceptr, size: usize) {
    let access = CUmemAccessDesc {
        location: on_device().location,
        flags: CU_MEM_ACCESS_FLAGS_PROT_READWRITE,
    };
    ok!(cuMemSetAccess(address, size, &access, 1));
}

#[test]
fn a_pool_grows_in_place_and_its_pages_keep_their_contents_when_they_move() {
    everywhere(grow_and_move);
}

fn grow_and_move(cuda: &Session) {
    let (page, free_before) = (page_size(), free_bytes());
    let base = make!(cuMemAddressReserve(_, 32 << 30, 1 << 30, 0, 0));
    let seam = base + page as u64;
    assert_eq!(base % (1 << 30), 0);
    let handles = [base, seam].map(|address| {
        let handle = make!(cuMemCreate(_, page, &on_device(), 0));
        ok!(cuMemMap(address, page, 0, handle, 0));
        ok!(cuMemRelease(handle));
        allow(address, page);
        handle
    });
    assert_eq!(free_before - free_bytes(), 2 * page);
    let ranges = [
        CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
        CU_POINTER_ATTRIBUTE_RANGE_SIZE,
        CU_POINTER_ATTRIBUTE_MAPPING_BASE_ADDR,
        CU_POINTER_ATTRIBUTE_MAPPING_SIZE,
    ];
    assert_eq!(
        ranges.map(|one| pointer_attribute::<u64>(one, seam + 1)),
        [base, 32 << 30, seam, page as u64]
    );

    ok!(cuMemsetD32_v2(base, 7, page / 2));
    ok!(cuMemcpyHtoD_v2(seam - 4, [1u32, 2].as_ptr().cast(), 8));
    launch_affine(cuda.function(c"affine"), null_mut(), seam, 10, 1);
    assert_eq!(download(seam - 8, 4), [7, 1, 21, 7]);

    let second = make!(cuMemRetainAllocationHandle(_, (seam + 100) as *mut c_void));
    assert_eq!(second, handles[1]);
    ok!(cuMemUnmap(base, 2 * page));
    ok!(cuMemMap(base, page, 0, second, 0));
    allow(base, page);
    assert_eq!(download(base, 2), [21, 7]);
    ok!(cuMemUnmap(base, page));
    ok!(cuMemRelease(second));
    ok!(cuMemAddressFree(base, 32 << 30));
    assert_eq!(free_bytes(), free_before);
}

#[test]
fn wrong_mappings_are_refused() {
    let _cuda = Session::new();
    let (page, mut word) = (page_size(), 0u32);
    let base = make!(cuMemAddressReserve(_, 4 * page, 0, 0, 0));
    let [small, large] = [page, 2 * page].map(|size| make!(cuMemCreate(_, size, &on_device(), 0)));
    let (at, host) = (|pages: usize| base + (pages * page) as u64, (&raw mut word) as u64);
    fails!(CUDA_ERROR_INVALID_VALUE, cuMemCreate(&mut 0, page + 4096, &on_device(), 0));
    fails!(CUDA_ERROR_OUT_OF_MEMORY, cuMemCreate(&mut 0, 1 << 50, &on_device(), 0));
    fails!(CUDA_ERROR_INVALID_VALUE, cuMemMap(base + 4096, page, 0, small, 0));
    fails!(CUDA_ERROR_INVALID_VALUE, cuMemMap(at(3), 2 * page, 0, large, 0));
    fails!(CUDA_ERROR_INVALID_VALUE, cuMemcpy(host, base, 4));

    ok!(cuMemMap(base, 2 * page, 0, large, 0));
    fails!(CUDA_ERROR_INVALID_VALUE, cuMemcpy(host, base, 4));
    allow(base, 2 * page);
    ok!(cuMemcpy(host, base, 4));
    assert_eq!(make!(cuMemGetAccess(_, &on_device().location, at(1))), 3);
    fails!(CUDA_ERROR_INVALID_VALUE, cuMemsetD8_v2(at(2) - 1, 0, 2));
    fails!(CUDA_ERROR_INVALID_VALUE, cuMemMap(at(1), page, 0, small, 0));
    fails!(CUDA_ERROR_NOT_SUPPORTED, cuMemMap(at(2), 2 * page, 0, large, 0));
    fails!(CUDA_ERROR_INVALID_VALUE, cuMemUnmap(base, page));
    fails!(CUDA_ERROR_INVALID_VALUE, cuMemFree_v2(base));
    fails!(CUDA_ERROR_INVALID_VALUE, cuMemAddressFree(base, 4 * page));
    ok!(cuMemRelease(small));
    fails!(CUDA_ERROR_INVALID_VALUE, cuMemRelease(small));
}

#[test]
fn virtual_memory_outlives_the_context_that_was_current() {
    everywhere(|cuda| {
        let (other, page) = (Session::new(), page_size());
        let address = make!(cuMemAddressReserve(_, page, 0, 0, 0));
        let handle = make!(cuMemCreate(_, page, &on_device(), 0));
        ok!(cuMemMap(address, page, 0, handle, 0));
        allow(address, page);
        ok!(cuMemsetD32_v2(address, 20, 1));
        drop(other);
        launch_affine(cuda.function(c"affine"), null_mut(), address, 2, 2);
        assert_eq!(download(address, 1), [42]);

        let location = on_device().location;
        let reading = CUmemAccessDesc { location, flags: CU_MEM_ACCESS_FLAGS_PROT_READ };
        ok!(cuMemSetAccess(address, page, &reading, 1));
        fails!(CUDA_ERROR_INVALID_VALUE, cuMemsetD32_v2(address, 0, 1));
        fails!(CUDA_ERROR_INVALID_VALUE, cuMemcpyHtoD_v2(address, pointer(&0u32), 4));
        assert_eq!(download(address, 1), [42]);
        ok!(cuMemUnmap(address, page));
        ok!(cuMemRelease(handle));
        ok!(cuMemAddressFree(address, page));
    });
}
