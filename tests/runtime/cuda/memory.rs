//! Each kind of memory, and copies between them.

use super::*;

#[test]
fn kernels_reach_pinned_registered_managed_and_pooled_memory() {
    let cuda = Session::new();
    let mut pages = vec![0u32; 4096];
    let registered = pages[1500..].as_mut_ptr().cast();
    ok!(cuMemHostRegister_v2(registered, 400, CU_MEMHOSTREGISTER_DEVICEMAP));
    fails!(CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED, cuMemHostRegister_v2(registered, 4, 0));
    let pinned = make!(cuMemHostAlloc(_, 4, CU_MEMHOSTALLOC_DEVICEMAP));
    let places: [(CUdeviceptr, _, _); 4] = [
        (make!(cuMemHostGetDevicePointer_v2(_, registered, 0)), CU_MEMORYTYPE_HOST, 0),
        (make!(cuMemHostGetDevicePointer_v2(_, pinned, 0)), CU_MEMORYTYPE_HOST, 0),
        (make!(cuMemAllocManaged(_, 4, CU_MEM_ATTACH_GLOBAL)), CU_MEMORYTYPE_DEVICE, 1),
        (make!(cuMemAllocAsync(_, 4, null_mut())), CU_MEMORYTYPE_DEVICE, 0),
    ];
    for (address, kind, is_managed) in places {
        ok!(cuMemsetD32_v2(address, 20, 1));
        launch_affine(cuda.function(c"affine"), null_mut(), address, 2, 2);
        assert_eq!(download(address, 1), [42]);
        assert_eq!(pointer_attribute::<u32>(CU_POINTER_ATTRIBUTE_MEMORY_TYPE, address + 3), kind);
        assert_eq!(pointer_attribute::<u32>(CU_POINTER_ATTRIBUTE_IS_MANAGED, address), is_managed);
        assert_eq!(
            pointer_attribute::<u64>(CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, address + 3),
            address
        );
        assert_eq!(
            pointer_attribute::<CUcontext>(CU_POINTER_ATTRIBUTE_CONTEXT, address),
            cuda.context
        );
    }
    ok!(cuMemHostUnregister(registered));
    assert_eq!((pages[1500], unsafe { *(places[2].0 as *const u32) }), (42, 42));
    fails!(CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED, cuMemHostUnregister(registered));
    fails!(
        CUDA_ERROR_INVALID_VALUE,
        cuPointerGetAttribute(pointer(&0), CU_POINTER_ATTRIBUTE_MEMORY_TYPE, registered as u64)
    );
}

#[test]
fn boxes_are_copied_and_filled_by_their_pitches() {
    let _cuda = Session::new();
    // A 5 x 4 x 3 array goes to one of 4 x 3 x 3: the 2 x 2 x 2 box at (3, 1, 1) to (1, 1, 0).
    let (source, target): (Vec<u32>, _) = ((0..60).collect(), upload(&[0; 36]));
    let mut copy = CUDA_MEMCPY3D {
        srcMemoryType: CU_MEMORYTYPE_HOST,
        srcHost: source.as_ptr().cast(),
        dstMemoryType: CU_MEMORYTYPE_DEVICE,
        dstDevice: target,
        ..Default::default()
    };
    (copy.srcXInBytes, copy.srcY, copy.srcZ, copy.srcPitch, copy.srcHeight) = (12, 1, 1, 20, 4);
    (copy.dstXInBytes, copy.dstY, copy.dstZ, copy.dstPitch, copy.dstHeight) = (4, 1, 0, 16, 3);
    (copy.WidthInBytes, copy.Height, copy.Depth) = (8, 2, 2);
    ok!(cuMemcpy3D_v2(&copy));
    ok!(cuMemsetD2D16_v2(target + 4 * 24, 16, 0x0101, 2, 3));
    let mut expected = [0; 36];
    for (x, y, z) in (0..8).map(|corner| (corner & 1, corner >> 1 & 1, corner >> 2)) {
        expected[1 + x + 4 * (1 + y) + 12 * z] = source[3 + x + 5 * (1 + y) + 20 * (1 + z)];
    }
    [24, 28, 32].into_iter().for_each(|index| expected[index] = 0x0101_0101);
    assert_eq!(download(target, 36), expected);

    let mut column = [0u32; 2];
    let copy_2d = CUDA_MEMCPY2D {
        srcMemoryType: CU_MEMORYTYPE_DEVICE,
        srcDevice: target,
        srcXInBytes: 4,
        srcY: 1,
        srcPitch: 16,
        dstMemoryType: CU_MEMORYTYPE_HOST,
        dstHost: column.as_mut_ptr().cast(),
        dstPitch: 4,
        WidthInBytes: 4,
        Height: 2,
        ..Default::default()
    };
    ok!(cuMemcpy2D_v2(&copy_2d));
    assert_eq!(column, [expected[5], expected[9]]);
    fails!(CUDA_ERROR_INVALID_VALUE, cuMemcpy3D_v2(&CUDA_MEMCPY3D { dstZ: 2, ..copy }));
    fails!(CUDA_ERROR_INVALID_VALUE, cuMemcpy3D_v2(&CUDA_MEMCPY3D { dstPitch: 8, ..copy }));
}

#[test]
fn memory_is_copied_between_contexts() {
    let (first, from) = (Session::new(), upload(&[1, 2, 3]));
    let (second, to) = (Session::new(), upload(&[0; 3]));
    ok!(cuMemcpyPeer(to, second.context, from, first.context, 12));
    assert_eq!([download(to, 3), download(from, 3)], [[1, 2, 3]; 2]);
}

#[test]
fn a_pool_keeps_accounts_and_its_limit_and_never_waits() {
    let _cuda = Session::new();
    let mut properties = CUmemPoolProps {
        allocType: CU_MEM_ALLOCATION_TYPE_PINNED,
        maxSize: 3000,
        ..Default::default()
    };
    properties.location.type_ = CU_MEM_LOCATION_TYPE_DEVICE;
    let (pool, stream) = (make!(cuMemPoolCreate(_, &properties)), make!(cuStreamCreate(_, 0)));
    let account = |attribute| {
        let mut bytes = 0u64;
        ok!(cuMemPoolGetAttribute(pool, attribute, (&raw mut bytes).cast()));
        bytes
    };
    let _gate = hold(stream);
    let address = make!(cuMemAllocFromPoolAsync(_, 2000, pool, stream));
    fails!(CUDA_ERROR_OUT_OF_MEMORY, cuMemAllocFromPoolAsync(&mut 0, 2000, pool, stream));
    ok!(cuMemsetD8Async(address, 1, 2000, stream));
    assert_eq!(account(CU_MEMPOOL_ATTR_USED_MEM_CURRENT), 2000);
    ok!(cuMemFreeAsync(address, stream));
    assert_eq!(
        [CU_MEMPOOL_ATTR_USED_MEM_CURRENT, CU_MEMPOOL_ATTR_USED_MEM_HIGH].map(account),
        [0, 2000]
    );
    ok!(cuMemPoolDestroy(pool));
    fails!(CUDA_ERROR_INVALID_VALUE, cuMemPoolDestroy(make!(cuDeviceGetDefaultMemPool(_, 0))));
}

#[test]
fn pools_give_pinned_and_managed_memory() {
    let cuda = Session::new();
    for (type_, kind, is_managed) in [
        (CU_MEM_LOCATION_TYPE_HOST, CU_MEM_ALLOCATION_TYPE_PINNED, 0),
        (CU_MEM_LOCATION_TYPE_NONE, CU_MEM_ALLOCATION_TYPE_MANAGED, 1),
    ] {
        let pool = make!(cuMemGetDefaultMemPool(
            _,
            &mut CUmemLocation { type_, ..Default::default() },
            kind
        ));
        let address = make!(cuMemAllocFromPoolAsync(_, 4, pool, null_mut()));
        unsafe { *(address as *mut u32) = 20 };
        launch_affine(cuda.function(c"affine"), null_mut(), address, 2, 2);
        ok!(cuCtxSynchronize());
        assert_eq!(unsafe { *(address as *const u32) }, 42);
        assert_eq!(pointer_attribute::<u32>(CU_POINTER_ATTRIBUTE_IS_MANAGED, address), is_managed);
        fails!(CUDA_ERROR_INVALID_VALUE, cuDeviceSetMemPool(0, pool));
        ok!(cuMemFreeAsync(address, null_mut()));
    }
}

#[test]
fn a_batch_prefetches_each_range_to_its_place() {
    let _cuda = Session::new();
    let mut addresses = [(); 3].map(|()| make!(cuMemAllocManaged(_, 8, CU_MEM_ATTACH_GLOBAL)));
    let mut places = [CU_MEM_LOCATION_TYPE_DEVICE, CU_MEM_LOCATION_TYPE_HOST]
        .map(|type_| CUmemLocation { type_, ..Default::default() });
    let (stream, mut sizes) = (make!(cuStreamCreate(_, 0)), [8; 3]);
    let mut prefetch = |mut starts: [usize; 2]| {
        let (ranges, sizes, places) =
            (addresses.as_mut_ptr(), sizes.as_mut_ptr(), places.as_mut_ptr());
        cu!(cuMemPrefetchBatchAsync(ranges, sizes, 3, places, starts.as_mut_ptr(), 2, 0, stream))
    };
    assert_eq!([prefetch([1, 2]), prefetch([0, 3])], [CUDA_ERROR_INVALID_VALUE; 2]);
    assert_eq!(prefetch([0, 2]), CUDA_SUCCESS);
    let last_place = |address| {
        let (mut place, last) = (9i32, CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION);
        ok!(cuMemRangeGetAttribute((&raw mut place).cast(), 4, last, address, 8));
        place
    };
    assert_eq!(addresses.map(last_place), [0, 0, -1]);
}

#[test]
fn registered_neighbours_share_their_pages() {
    let cuda = Session::new();
    let mut words = vec![0u32; 9000];
    let parts = [3000..6000, 100..3000, 6000..6010, 6010..9000].map(|range| {
        let pointer = words[range.clone()].as_mut_ptr().cast();
        ok!(cuMemHostRegister_v2(pointer, 4 * range.len(), CU_MEMHOSTREGISTER_DEVICEMAP));
        (make!(cuMemHostGetDevicePointer_v2(_, pointer, 0)), range.len())
    });
    for (address, count) in parts {
        ok!(cuMemsetD32_v2(address, 20, count));
        for word in [address, address + 4 * (count as u64 - 1)] {
            launch_affine(cuda.function(c"affine"), null_mut(), word, 2, 2);
        }
        ok!(cuMemHostUnregister(address as *mut c_void));
    }
    let ends: Vec<_> = (0..9000).filter(|&index| words[index] == 42).collect();
    assert_eq!(ends, [100, 2999, 3000, 5999, 6000, 6009, 6010, 8999]);
    assert_eq!(words.iter().filter(|&&word| word == 20).count(), 8900 - 8);
}

#[test]
fn a_pitch_or_a_height_that_is_not_given_leaves_no_gaps() {
    let _cuda = Session::new();
    let (source, mut corners) = (upload(&(0..27).collect::<Vec<_>>()), [0u32; 8]);
    let copy = CUDA_MEMCPY3D {
        srcMemoryType: CU_MEMORYTYPE_DEVICE,
        srcDevice: source,
        srcPitch: 12,
        srcHeight: 3,
        dstMemoryType: CU_MEMORYTYPE_HOST,
        dstHost: corners.as_mut_ptr().cast(),
        WidthInBytes: 8,
        Height: 2,
        Depth: 2,
        ..Default::default()
    };
    ok!(cuMemcpy3D_v2(&copy));
    assert_eq!(corners, [0, 1, 3, 4, 9, 10, 12, 13]);
}

#[test]
fn what_a_pool_has_given_outlives_its_context() {
    let first = Session::new();
    let address = make!(cuMemAllocAsync(_, 4, null_mut()));
    ok!(cuMemsetD32_v2(address, 7, 1));
    drop(first);
    let _second = Session::new();
    assert_eq!(download(address, 1), [7]);
    ok!(cuMemFree_v2(address));
}

#[test]
fn the_one_locality_domain_is_the_whole_device() {
    let _cuda = Session::new();
    let mut domain =
        CUmemLocation { type_: CU_MEM_LOCATION_TYPE_DEVICE_LOCALITY_DOMAIN, ..Default::default() };
    let pool: CUmemoryPool =
        make!(cuMemGetDefaultMemPool(_, &mut domain, CU_MEM_ALLOCATION_TYPE_PINNED));
    assert_eq!(pool, make!(cuDeviceGetDefaultMemPool(_, 0)));
    let mut id = 0i32;
    ok!(cuMemPoolGetAttribute(pool, CU_MEMPOOL_ATTR_LOCALITY_DOMAIN_ID, (&raw mut id).cast()));
    let ordinal = pointer_attribute(CU_POINTER_ATTRIBUTE_LOCALITY_DOMAIN_ORDINAL, upload(&[0]));
    assert_eq!([id, ordinal], [-1; 2]);
}

#[test]
fn advice_holds_for_the_pages_that_it_names() {
    let _cuda = Session::new();
    let address = make!(cuMemAllocManaged(_, 1 << 20, CU_MEM_ATTACH_GLOBAL));
    let (middle, nowhere) = (address + (1 << 19), CUmemLocation::default());
    ok!(cuMemAdvise_v2(middle, 1 << 18, CU_MEM_ADVISE_SET_READ_MOSTLY, nowhere));
    let is_read_mostly = |(start, length)| {
        let (mut flag, attribute) = (9i32, CU_MEM_RANGE_ATTRIBUTE_READ_MOSTLY);
        ok!(cuMemRangeGetAttribute((&raw mut flag).cast(), 4, attribute, start, length));
        flag
    };
    let ranges = [(address, 8), (middle, 1 << 18), (middle, 1 << 19), (address, 1 << 20)];
    assert_eq!(ranges.map(is_read_mostly), [0, 1, 0, 0]);
}
