//! Pools and graphs reuse memory in the order of streams, and never too early.

use std::sync::atomic::Ordering::SeqCst;

use super::apart::*;
use super::*;

const MIB: usize = 1 << 20;

fn pool_account(attribute: CUmemPool_attribute) -> usize {
    let mut bytes = 0usize;
    let pool = make!(cuDeviceGetDefaultMemPool(_, 0));
    ok!(cuMemPoolGetAttribute(pool, attribute, (&raw mut bytes).cast()));
    bytes
}

fn graph_account(attribute: CUgraphMem_attribute) -> usize {
    let mut bytes = 0usize;
    ok!(cuDeviceGetGraphMemAttribute(0, attribute, (&raw mut bytes).cast()));
    bytes
}

fn allocate(size: usize, stream: CUstream) -> CUdeviceptr {
    make!(cuMemAllocAsync(_, size, stream))
}

/// Passes `value` through the end of a temporary on its way to `result`.
fn use_temporary(size: usize, value: u32, result: CUdeviceptr, stream: CUstream) -> CUdeviceptr {
    let address = allocate(size, stream);
    let last = address + size as u64 - 4;
    ok!(cuMemsetD32Async(last, value, 1, stream));
    ok!(cuMemcpyDtoDAsync_v2(result, last, 4, stream));
    ok!(cuMemFreeAsync(address, stream));
    address
}

fn follow(stream: CUstream, other: CUstream) {
    let event = make!(cuEventCreate(_, CU_EVENT_DISABLE_TIMING));
    ok!(cuEventRecord(event, other));
    ok!(cuStreamWaitEvent(stream, event, 0));
}

#[test]
fn a_pool_reuses_what_is_freed_before_the_next_allocation() {
    everywhere(|_| {
        let (results, [first, second]) = (upload(&[0; 40]), [(); 2].map(|()| new_stream()));
        let (free_before, words) = (free_bytes(), pinned(3));
        keep_busy(first, words);
        let address = use_temporary(32 * MIB, 1, results, first);
        // Two halves fit, and join again.
        let halves = [(); 2].map(|()| allocate(16 * MIB, first));
        assert_eq!(halves, [address, address + 16 * MIB as u64]);
        halves.into_iter().for_each(|half| ok!(cuMemFreeAsync(half, first)));
        assert_eq!(use_temporary(32 * MIB, 2, results + 4, first), address);

        let unordered = allocate(32 * MIB, second);
        assert_ne!(unordered, address);
        follow(second, first);
        assert_eq!(use_temporary(32 * MIB, 3, results + 8, second), address);
        ok!(cuMemFreeAsync(unordered, second));
        assert_eq!(pool_account(CU_MEMPOOL_ATTR_RESERVED_MEM_HIGH), 64 * MIB);

        for step in 4..=40 {
            use_temporary(step * 4 * MIB, step as u32, results + 4 * (step as u64 - 1), second);
        }
        assert!(pool_account(CU_MEMPOOL_ATTR_RESERVED_MEM_HIGH) <= 4 * 160 * MIB);
        words[1].store(1, SeqCst);
        ok!(cuStreamSynchronize(second));
        assert_eq!(download(results, 40), (1..=40).collect::<Vec<_>>());
        assert_eq!(pool_account(CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT), 0);
        assert_eq!(free_bytes(), free_before);

        let pool = make!(cuDeviceGetDefaultMemPool(_, 0));
        ok!(cuMemPoolSetAttribute(pool, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, pointer(&u64::MAX)));
        let address = use_temporary(MIB, 0, results, first);
        ok!(cuStreamSynchronize(first));
        assert_eq!(use_temporary(MIB, 0, results, second), address);
        ok!(cuStreamSynchronize(second));
        ok!(cuMemPoolTrimTo(pool, 0));
        assert_eq!(free_bytes(), free_before);
    });
}

#[test]
fn a_full_device_takes_back_what_pools_and_graphs_can_spare() {
    on_devices(
        |device| device == "emu:bmg" || device == "sim:bmg",
        || {
            let (_cuda, [first, second]) = (Session::new(), [(); 2].map(|()| new_stream()));
            let (result, size) = (upload(&[0]), free_bytes() / 5 * 3 / MIB * MIB);
            let gate = hold(first);
            let address = use_temporary(size, 1, result, first);
            // The pool makes the second stream wait, where the host may not.
            assert_eq!(use_temporary(size, 2, result, second), address);
            fails!(CUDA_ERROR_NOT_READY, cuStreamQuery(second));
            drop(gate);
            ok!(cuMemFree_v2(make!(cuMemAlloc_v2(_, size))));
            assert_eq!(download(result, 1), [2]);
            let graph = capture(first, || _ = use_temporary(size, 3, result, first));
            ok!(cuGraphLaunch(instantiate(graph), first));
            ok!(cuStreamSynchronize(first));
            ok!(cuMemFree_v2(make!(cuMemAlloc_v2(_, size))));
            assert_eq!(download(result, 1), [3]);
        },
    );
}

#[test]
fn a_graph_reuses_what_its_earlier_nodes_have_freed() {
    everywhere(|_| {
        let (results, [stream, branch]) = (upload(&[0; 12]), [(); 2].map(|()| new_stream()));
        let graph = capture(stream, || {
            follow(branch, stream);
            let sizes = (0..10).map(|layer| (layer, (8 + layer as usize) * MIB));
            let addresses: Vec<_> = sizes
                .map(|(layer, size)| {
                    use_temporary(size, layer, results + 4 * u64::from(layer), stream)
                })
                .collect();
            assert_eq!(addresses, [addresses[0]; 10]);
            assert_ne!(use_temporary(8 * MIB, 10, results + 40, branch), addresses[0]);
            follow(stream, branch);
            use_temporary(16, 11, results + 44, stream);
        });
        assert!(graph_account(CU_GRAPH_MEM_ATTR_RESERVED_MEM_CURRENT) < MIB);
        let mut root = null_mut();
        ok!(cuGraphGetRootNodes(graph, &mut root, &mut 1));
        fails!(CUDA_ERROR_INVALID_VALUE, cuGraphDestroyNode(root));
        let executable = instantiate(graph);
        for _ in 0..3 {
            ok!(cuMemsetD32Async(results, 99, 12, stream));
            ok!(cuGraphLaunch(executable, stream));
            ok!(cuStreamSynchronize(stream));
            assert_eq!(download(results, 12), (0..12).collect::<Vec<_>>());
            assert_eq!(graph_account(CU_GRAPH_MEM_ATTR_RESERVED_MEM_CURRENT) / MIB, 18 + 8);
            ok!(cuDeviceGraphMemTrim(0));
            assert!(graph_account(CU_GRAPH_MEM_ATTR_RESERVED_MEM_CURRENT) < MIB);
        }
    });
}

#[test]
fn graphs_in_one_stream_share_their_pages_but_not_those_that_the_program_has() {
    const SIZE: usize = 200 * MIB;
    everywhere(|cuda| {
        let (results, stream, affine) = (upload(&[0; 6]), new_stream(), cuda.function(c"affine"));
        let (free_before, mut kept) = (free_bytes(), 0);
        let keeping = capture(stream, || {
            kept = allocate(SIZE, stream);
            ok!(cuMemsetD32Async(kept, 77, 1, stream));
        });
        fails!(CUDA_ERROR_INVALID_VALUE, cuMemsetD32Async(kept, 0, 1, stream));
        let graphs = [0, 1, 2, 3, 4, 5].map(|index| {
            capture(stream, || {
                let (temporary, result) = (allocate(SIZE, stream), results + 4 * index);
                ok!(cuMemcpyDtoDAsync_v2(temporary, result, 4, stream));
                (0..8).for_each(|_| launch_affine(affine, stream, temporary, 1, index as u32));
                ok!(cuMemcpyDtoDAsync_v2(result, temporary, 4, stream));
                ok!(cuMemFreeAsync(temporary, stream));
            })
        });
        let (keeper, executables, gate) =
            (instantiate(keeping), graphs.map(instantiate), hold(stream));
        ok!(cuGraphLaunch(keeper, stream));
        executables.repeat(3).into_iter().for_each(|graph| ok!(cuGraphLaunch(graph, stream)));
        executables.into_iter().chain([keeper]).for_each(|graph| ok!(cuGraphExecDestroy(graph)));
        graphs.into_iter().chain([keeping]).for_each(|graph| ok!(cuGraphDestroy(graph)));
        drop(gate);
        ok!(cuStreamSynchronize(stream));
        assert_eq!(download(results, 6), [0, 24, 48, 72, 96, 120]);
        assert_eq!(download(kept, 1), [77]);
        assert_eq!(graph_account(CU_GRAPH_MEM_ATTR_RESERVED_MEM_HIGH), 2 * SIZE);
        ok!(cuMemFreeAsync(kept, stream));
        ok!(cuCtxSynchronize());
        assert_eq!(free_bytes(), free_before);
    });
}
