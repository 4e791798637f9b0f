//! Right use of the driver. The loader's test runs all of these again under its validation layer.

use std::ptr::null_mut;
use std::sync::atomic::{AtomicU32, Ordering};

use crate::harness::*;

#[test]
fn a_recorded_list_runs_again_on_a_queue() {
    for rig in rigs() {
        let data = rig.upload(&[1, 2, 3]);
        let mut list = rig.regular_list(ZE_COMMAND_LIST_FLAG_IN_ORDER);
        let kernel = rig.adder(c"add_by_pointer", data, 10);
        ok!(zeCommandListAppendLaunchKernel(list, kernel, &groups(3), null_mut(), 0, null_mut()));
        ok!(zeCommandListClose(list));
        let description = desc!(ze_command_queue_desc_t, ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC);
        let queue = make!(zeCommandQueueCreate(rig.context, rig.device, &description));
        let fence =
            make!(zeFenceCreate(queue, &desc!(ze_fence_desc_t, ZE_STRUCTURE_TYPE_FENCE_DESC)));
        assert_eq!(call!(zeFenceQueryStatus(fence)), ZE_RESULT_NOT_READY);
        ok!(zeCommandQueueExecuteCommandLists(queue, 1, &mut list, fence));
        ok!(zeFenceHostSynchronize(fence, FOREVER));
        ok!(zeCommandQueueExecuteCommandLists(queue, 1, &mut list, null_mut()));
        ok!(zeCommandQueueSynchronize(queue, FOREVER));
        assert_eq!(rig.download(data), [21, 22, 23]);
        ok!(zeFenceDestroy(fence));
        ok!(zeCommandListDestroy(list));
        ok!(zeCommandQueueDestroy(queue));
    }
}

#[test]
fn work_ends_without_any_call_from_the_host() {
    for rig in rigs() {
        let description = desc!(ze_host_mem_alloc_desc_t, ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC);
        let data: *mut std::ffi::c_void = make!(zeMemAllocHost(rig.context, &description, 4, 0));
        let word = unsafe { AtomicU32::from_ptr(data.cast()) };
        word.store(1, Ordering::SeqCst);
        succeeded(rig.launch(rig.adder(c"add_by_pointer", data, 1), 1));
        let start = std::time::Instant::now();
        while word.load(Ordering::SeqCst) != 2 {
            assert!(start.elapsed().as_secs() < 120, "the kernel never ran");
            std::thread::yield_now();
        }
    }
}

#[test]
fn an_event_orders_two_lists() {
    for rig in rigs() {
        let (data, mut filled) = (rig.allocate(4), rig.event());
        let (other, mut gate) =
            (rig.immediate_list(ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS), rig.event());
        ok!(zeCommandListAppendWaitOnEvents(other, 1, &mut gate));
        succeeded(fill(other, data, 41u32, 4, filled));
        ok!(zeCommandListAppendWaitOnEvents(rig.list, 1, &mut filled));
        succeeded(rig.launch(rig.adder(c"add_by_pointer", data, 1), 1));
        assert_eq!(call!(zeCommandListHostSynchronize(rig.list, 5_000_000)), ZE_RESULT_NOT_READY);
        ok!(zeEventHostSignal(gate));
        assert_eq!(rig.download(data), [42]);
    }
}

#[test]
fn fills_and_region_copies_reach_the_right_bytes() {
    for rig in rigs() {
        let from = rig.upload(&std::array::from_fn::<u32, 18, _>(|index| index as u32));
        let to = rig.allocate(40_000);
        succeeded(fill(rig.list, to, [77u32, 88], 40_000, null_mut()));
        // The far corner, 2 by 1 by 2 words, of a block of 3 by 3 by 2.
        let corner =
            ze_copy_region_t { originX: 4, originY: 2, originZ: 0, width: 8, height: 1, depth: 2 };
        let start = ze_copy_region_t { originX: 0, originY: 0, ..corner };
        ok!(zeCommandListAppendMemoryCopyRegion(
            rig.list,
            to,
            &start,
            12,
            12,
            from,
            &corner,
            12,
            36,
            null_mut(),
            0,
            null_mut()
        ));
        assert_eq!(rig.download(to), [7, 8, 77, 16, 17, 88]);
        assert_eq!(rig.download(to.wrapping_byte_add(39_992)), [77, 88]);
    }
}

#[test]
fn threads_launch_at_the_same_time() {
    for rig in &rigs() {
        let module = rig.module() as usize;
        let work = move || {
            let own = Rig {
                list: rig.immediate_list(ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS),
                name: String::new(),
                ..*rig
            };
            let (kernel, data) = (kernel(module as _, c"add_by_pointer", 2), own.upload(&[0; 4]));
            succeeded(set(kernel, 0, data));
            for amount in 1..=20u32 {
                succeeded(set(kernel, 1, amount));
                succeeded(own.launch(kernel, 2));
                if amount % 3 == 0 {
                    succeeded(own.wait());
                }
            }
            assert_eq!(own.download(data), [210; 4]);
        };
        std::thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(work);
            }
        });
    }
}

#[test]
fn a_kernel_reports_the_subgroup_size_that_it_runs_at() {
    let source = "kernel void k(global uint *data) {
        data[get_global_id(0)] = get_max_sub_group_size();
    }";
    for rig in rigs() {
        let (kernel, data) =
            (kernel(rig.compile(source, LARGE_BUFFERS), c"k", 64), rig.allocate(256));
        let mut properties = desc!(ze_kernel_properties_t, ZE_STRUCTURE_TYPE_KERNEL_PROPERTIES);
        ok!(zeKernelGetProperties(kernel, &mut properties));
        succeeded(set(kernel, 0, data));
        succeeded(rig.launch(kernel, 1));
        assert_eq!(rig.download(data), [properties.maxSubgroupSize], "{}", rig.name);
    }
}
