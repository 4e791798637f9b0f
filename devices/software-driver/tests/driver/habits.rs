//! Where the simulated devices do as little as Intel's driver for their card.

use std::ptr::null_mut;
use std::time::Duration;

use crate::harness::*;

#[test]
fn a_wait_holds_up_every_list_of_a_gpu() {
    for rig in rigs() {
        let (data, gate) = (rig.allocate(4), rig.gate());
        let other = rig.immediate_list(ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS);
        succeeded(fill(other, data, 1u32, 4, null_mut()));
        match &rig.name[..] {
            "cpu" => ok!(zeCommandListHostSynchronize(other, FOREVER)),
            _ => assert_eq!(
                call!(zeCommandListHostSynchronize(other, 20_000_000)),
                ZE_RESULT_NOT_READY
            ),
        }
        ok!(zeEventHostSignal(gate));
        ok!(zeCommandListHostSynchronize(other, FOREVER));
    }
}

#[test]
fn on_bmg_an_event_that_a_list_has_signalled_is_no_gate() {
    for rig in rigs() {
        let mut event = rig.event();
        ok!(zeCommandListAppendSignalEvent(rig.list, event));
        succeeded(rig.wait());
        ok!(zeEventHostReset(event));
        let waited = call!(zeCommandListAppendWaitOnEvents(rig.list, 1, &mut event));
        for result in [waited, call!(zeEventHostSignal(event))] {
            match &rig.name[..] {
                "sim:bmg" => refused(result, ZE_RESULT_ERROR_INVALID_ARGUMENT, "counter-based"),
                _ => succeeded(result),
            }
        }
        succeeded(rig.wait());
    }
}

#[test]
fn on_dg2_a_small_copy_waits_for_its_list() {
    let rig = rigs().into_iter().find(|rig| rig.name == "sim:dg2").unwrap();
    let (data, pinned, pageable) = (rig.allocate(4), rig.pinned(1), 2u32);
    let returns_at_once = |list: ze_command_list_handle_t, from: *const u32| {
        // The gate is in another list, and holds up the ring.
        let (gate, addresses) = (rig.gate(), [list as usize, data as usize, from as usize]);
        let copier = std::thread::spawn(move || {
            let [list, to, from] = addresses;
            ok!(zeCommandListAppendMemoryCopy(
                list as _,
                to as _,
                from as _,
                4,
                null_mut(),
                0,
                null_mut()
            ));
        });
        std::thread::sleep(Duration::from_millis(20));
        let has_returned = copier.is_finished();
        ok!(zeEventHostSignal(gate));
        copier.join().unwrap();
        has_returned
    };
    assert!(!returns_at_once(rig.immediate_list(ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS), pinned));
    assert!(!returns_at_once(rig.list, &pageable));

    let gate = rig.gate();
    succeeded(rig.copy(data, pinned.cast(), 4));
    ok!(zeEventHostSignal(gate));
    assert_eq!(rig.download(data), [1]);
}

#[test]
fn on_dg2_a_region_stays_in_an_allocations_first_4_gib() {
    let rig = rigs().into_iter().find(|rig| rig.name == "sim:dg2").unwrap();
    let relaxed = desc!(ze_relaxed_allocation_limits_exp_desc_t, ZE_STRUCTURE_TYPE_RELAXED_ALLOCATION_LIMITS_EXP_DESC, flags: ZE_RELAXED_ALLOCATION_LIMITS_EXP_FLAG_MAX_SIZE);
    let (large, small) =
        (rig.try_allocate(5 << 30, (&raw const relaxed).cast()).1, rig.allocate(16));
    let region = ze_copy_region_t { width: 4, height: 2, ..Default::default() };
    let copy_to = |offset| {
        let (to, list) = (large.wrapping_byte_add(offset), rig.list);
        call!(zeCommandListAppendMemoryCopyRegion(
            list,
            to,
            &region,
            8,
            0,
            small,
            &region,
            8,
            0,
            null_mut(),
            0,
            null_mut()
        ))
    };
    succeeded(copy_to((4 << 30) - 12));
    refused(copy_to((4 << 30) - 8), ZE_RESULT_ERROR_INVALID_SIZE, "4 GiB");
}

#[test]
fn dg2_has_no_atomics_on_host_memory() {
    for rig in rigs() {
        let (kernel, words) = (kernel(rig.module(), c"count", 1), rig.pinned(0));
        succeeded(set(kernel, 0, words));
        succeeded(rig.launch(kernel, 1));
        match &rig.name[..] {
            "sim:dg2" => refused(rig.wait(), ZE_RESULT_ERROR_DEVICE_LOST, "no atomics"),
            _ => assert_eq!(rig.download(words.cast()), [1]),
        }
    }
}

#[test]
fn private_memory_must_fit_for_every_thread_of_a_gpu() {
    let source = "kernel void k(global int *data) { volatile int own[1 << 18]; \
                  own[data[0]] = 1; data[1] = own[data[2]]; }";
    let rig = rigs().into_iter().find(|rig| rig.name == "sim:dg2").unwrap();
    let description =
        desc!(ze_kernel_desc_t, ZE_STRUCTURE_TYPE_KERNEL_DESC, pKernelName: c"k".as_ptr());
    let result = call!(zeKernelCreate(rig.compile(source, ""), &description, &mut null_mut()));
    refused(result, ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY, "private memory");
}
