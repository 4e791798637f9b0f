//! Each test breaks one rule of docs/devices.md on every device, and most then keep it.

use std::io::Write;
use std::os::unix::process::ExitStatusExt;
use std::ptr::{null, null_mut};
use std::time::{Duration, Instant};

use crate::harness::*;

#[test]
fn memory_reached_through_integers_must_be_resident() {
    for rig in rigs() {
        let data = rig.upload(&[1]);
        let kernel = rig.adder(c"add", data, 1);
        ok!(zeKernelSetIndirectAccess(kernel, ZE_KERNEL_INDIRECT_ACCESS_FLAG_DEVICE));
        succeeded(rig.launch(kernel, 1));
        ok!(zeKernelSetIndirectAccess(kernel, ZE_KERNEL_INDIRECT_ACCESS_FLAG_HOST));
        ok!(zeContextMakeMemoryResident(rig.context, rig.device, data, 4));
        succeeded(rig.launch(kernel, 1));
        assert_eq!(rig.download(data), [3]);

        ok!(zeContextEvictMemory(rig.context, rig.device, data, 4));
        match rig.launch(kernel, 1) {
            ZE_RESULT_SUCCESS => refused(rig.wait(), ZE_RESULT_ERROR_DEVICE_LOST, "resident"),
            result => refused(result, ZE_RESULT_ERROR_INVALID_ARGUMENT, "resident"),
        }
    }
}

#[test]
fn a_pointer_argument_must_be_in_an_allocation() {
    for rig in rigs() {
        let mut plain = 0u32;
        let kernel = rig.adder(c"add_by_pointer", (&raw mut plain).cast(), 1);
        refused(rig.launch(kernel, 1), ZE_RESULT_ERROR_INVALID_ARGUMENT, "no allocation");
    }
}

#[test]
fn new_memory_is_not_zero() {
    for rig in rigs() {
        assert!(!rig.download::<16>(rig.allocate(64)).contains(&0));
    }
}

#[test]
fn the_host_cannot_read_device_memory() {
    for index in 0..rigs().len() {
        let child = in_child(|child| {
            child.env("PTXE_HIDE_DEVICE_MEMORY", "1").env("PTXE_TEST_DEVICE", index.to_string());
        });
        let Some(child) = child else {
            let rig = &rigs()[std::env::var("PTXE_TEST_DEVICE").unwrap().parse::<usize>().unwrap()];
            let data = rig.upload(&[7]);
            println!("copied {:?}", rig.download::<1>(data));
            return println!("read {}", unsafe { data.cast::<u32>().read_volatile() });
        };
        assert!(String::from_utf8_lossy(&child.stdout).contains("copied [7]"));
        assert_eq!(child.status.signal(), Some(libc::SIGSEGV));
    }
}

#[test]
fn allocation_sizes_are_limited() {
    for rig in rigs() {
        let large = rig.properties.maxMemAllocSize as usize + 1;
        refused(rig.try_allocate(0, null()).0, ZE_RESULT_ERROR_UNSUPPORTED_SIZE, "0 bytes");
        refused(
            rig.try_allocate(large, null()).0,
            ZE_RESULT_ERROR_UNSUPPORTED_SIZE,
            "maxMemAllocSize",
        );

        let relaxed = desc!(ze_relaxed_allocation_limits_exp_desc_t, ZE_STRUCTURE_TYPE_RELAXED_ALLOCATION_LIMITS_EXP_DESC, flags: ZE_RELAXED_ALLOCATION_LIMITS_EXP_FLAG_MAX_SIZE);
        let relaxed = (&raw const relaxed).cast();
        refused(
            rig.try_allocate(1 << 42, relaxed).0,
            ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY,
            "bytes",
        );
        let mut memory =
            desc!(ze_device_memory_properties_t, ZE_STRUCTURE_TYPE_DEVICE_MEMORY_PROPERTIES);
        ok!(zeDeviceGetMemoryProperties(rig.device, &mut 1, &mut memory));
        let (result, data) = rig.try_allocate(large, relaxed);
        // On bmg one allocation may take all memory without any flag.
        if large as u64 > memory.totalSize {
            refused(result, ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY, "free");
            continue;
        }
        succeeded(result);
        let plain =
            kernel(rig.compile("kernel void k(ulong p) { *(global int *)p = 1; }", ""), c"k", 1);
        succeeded(set(plain, 0, data));
        refused(rig.launch(plain, 1), ZE_RESULT_ERROR_UNSUPPORTED_SIZE, LARGE_BUFFERS);
        succeeded(rig.launch(rig.adder(c"add_by_pointer", data, 1), 1));
        succeeded(rig.wait());
    }
}

#[test]
fn a_variables_address_needs_its_flag_and_an_export() {
    let source = "global uint visible = 5; static global uint hidden; \
                  kernel void k() { visible += ++hidden; }";
    for rig in rigs() {
        let mut address = null_mut();
        let mut find = |module, name: &std::ffi::CStr| {
            call!(zeModuleGetGlobalPointer(module, name.as_ptr(), null_mut(), &mut address))
        };
        refused(
            find(rig.module(), c"visible"),
            ZE_RESULT_ERROR_INVALID_GLOBAL_NAME,
            "-ze-take-global-address",
        );
        let module = rig.compile(source, &format!("-ze-take-global-address {LARGE_BUFFERS}"));
        refused(find(module, c"hidden"), ZE_RESULT_ERROR_INVALID_GLOBAL_NAME, "exports no");
        succeeded(find(module, c"visible"));
        succeeded(rig.launch(kernel(module, c"k", 1), 1));
        assert_eq!(rig.download(address), [6]);
    }
}

#[test]
fn unknown_build_flags_are_refused() {
    for rig in rigs() {
        let module = spirv(include_str!("kernels.cl"));
        let (result, _) =
            rig.try_module(ZE_MODULE_FORMAT_IL_SPIRV, &module, "-ze-take-global-adress");
        refused(result, ZE_RESULT_ERROR_INVALID_ARGUMENT, "-ze-take-global-adress");
    }
}

#[test]
fn commands_are_unordered_unless_something_orders_them() {
    for rig in rigs() {
        let data = rig.allocate(4);
        let last_written = |flags, barrier: bool| {
            let list = rig.regular_list(flags);
            succeeded(fill(list, data, 1u32, 4, null_mut()));
            if barrier {
                ok!(zeCommandListAppendBarrier(list, null_mut(), 0, null_mut()));
            }
            succeeded(fill(list, data, 2u32, 4, null_mut()));
            ok!(zeCommandListClose(list));
            succeeded(rig.execute(list));
            rig.download(data)
        };
        assert_eq!(last_written(0, false), [1]);
        assert_eq!(last_written(0, true), [2]);
        assert_eq!(last_written(ZE_COMMAND_LIST_FLAG_IN_ORDER, false), [2]);
    }
}

#[test]
fn copies_read_late_and_launches_capture_their_arguments() {
    for rig in rigs() {
        let data = rig.allocate(4);
        let kernel = rig.adder(c"add_by_pointer", data, 10);
        let source = rig.pinned(1);
        let gate = rig.gate();
        succeeded(rig.copy(data, source.cast(), 4));
        succeeded(rig.launch(kernel, 1));
        unsafe { source.write_volatile(2) };
        succeeded(set(kernel, 1, 100u32));
        assert_eq!(call!(zeCommandListHostSynchronize(rig.list, 1_000_000)), ZE_RESULT_NOT_READY);
        ok!(zeEventHostSignal(gate));
        assert_eq!(rig.download(data), [12]);
    }
}

#[test]
fn the_host_needs_visible_events_and_host_scope() {
    for rig in rigs() {
        let wait = |event| call!(zeEventHostSynchronize(event, FOREVER));
        let hidden = rig.event_with(0, ZE_EVENT_SCOPE_FLAG_HOST);
        refused(wait(hidden), ZE_RESULT_ERROR_INVALID_SYNCHRONIZATION_OBJECT, "HOST_VISIBLE");

        let unscoped = || rig.event_with(ZE_EVENT_POOL_FLAG_HOST_VISIBLE, 0);
        let (after_device_write, after_host_write, scoped) = (unscoped(), unscoped(), rig.event());
        let mut word = 0u32;
        succeeded(fill(rig.list, rig.allocate(4), 1u32, 4, after_device_write));
        succeeded(fill(rig.list, (&raw mut word).cast(), 1u32, 4, after_host_write));
        ok!(zeCommandListAppendSignalEvent(rig.list, scoped));
        succeeded(wait(after_device_write));
        refused(
            wait(after_host_write),
            ZE_RESULT_ERROR_INVALID_SYNCHRONIZATION_OBJECT,
            "SCOPE_FLAG_HOST",
        );
        succeeded(wait(scoped));
        assert_eq!(word, 1);
    }
}

#[test]
fn timestamps_need_their_flag_and_wrap_at_their_valid_bits() {
    for rig in rigs() {
        let result = call!(zeEventQueryKernelTimestamp(rig.event(), &mut Default::default()));
        refused(result, ZE_RESULT_ERROR_INVALID_SYNCHRONIZATION_OBJECT, "KERNEL_TIMESTAMP");

        let mapped = rig.event_with(ZE_EVENT_POOL_FLAG_KERNEL_MAPPED_TIMESTAMP, 0);
        assert_eq!(
            call!(zeEventQueryKernelTimestamp(mapped, &mut Default::default())),
            ZE_RESULT_NOT_READY
        );

        let mut newer = desc!(ze_device_properties_t, ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2);
        ok!(zeDeviceGetProperties(rig.device, &mut newer));
        assert_eq!(newer.timerResolution * rig.properties.timerResolution, 1_000_000_000);

        let now = || {
            let flags = ZE_EVENT_POOL_FLAG_HOST_VISIBLE | ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP;
            let event = rig.event_with(flags, ZE_EVENT_SCOPE_FLAG_HOST);
            ok!(zeCommandListAppendSignalEvent(rig.list, event));
            succeeded(rig.wait());
            let stamp: ze_kernel_timestamp_result_t = make!(zeEventQueryKernelTimestamp(event));
            stamp.global.kernelEnd
        };
        let (outside, first, pause) = (Instant::now(), now(), Duration::from_millis(110));
        std::thread::sleep(pause);
        let (second, mask) = (now(), (1 << rig.properties.kernelTimestampValidBits) - 1);
        let elapsed = Duration::from_nanos(
            (second.wrapping_sub(first) & mask) * rig.properties.timerResolution,
        );
        assert!(first <= mask && second <= mask);
        assert!((pause..outside.elapsed()).contains(&elapsed), "{elapsed:?}");
    }
}

#[test]
fn nothing_in_use_can_be_freed_or_destroyed() {
    for rig in rigs() {
        let (data, module) = (rig.upload(&[0]), rig.module());
        let kernel = kernel(module, c"add_by_pointer", 1);
        succeeded(set(kernel, 0, data));
        succeeded(set(kernel, 1, 1u32));
        let gate = rig.gate();
        succeeded(rig.launch(kernel, 1));
        let releases: [(&str, &dyn Fn() -> ze_result_t); 5] = [
            ("allocation", &|| call!(zeMemFree(rig.context, data))),
            ("kernel", &|| call!(zeKernelDestroy(kernel))),
            ("module", &|| call!(zeModuleDestroy(module))),
            ("event", &|| call!(zeEventDestroy(gate))),
            ("list", &|| call!(zeCommandListDestroy(rig.list))),
        ];
        for (what, release) in releases {
            refused(release(), ZE_RESULT_ERROR_HANDLE_OBJECT_IN_USE, what);
        }
        refused(
            call!(zeContextDestroy(rig.context)),
            ZE_RESULT_ERROR_HANDLE_OBJECT_IN_USE,
            "context",
        );
        ok!(zeEventHostSignal(gate));
        succeeded(rig.wait());
        for (what, release) in releases {
            succeeded(release());
            assert_ne!(release(), ZE_RESULT_SUCCESS, "{what} was released twice");
        }
    }
}

#[test]
fn a_recorded_list_cannot_outlive_what_it_uses() {
    for rig in rigs() {
        let (list, data) = (rig.regular_list(0), rig.allocate(4));
        succeeded(fill(list, data, 1u32, 4, null_mut()));
        refused(rig.execute(list), ZE_RESULT_ERROR_INVALID_ARGUMENT, "not closed");
        ok!(zeCommandListClose(list));
        ok!(zeMemFree(rig.context, data));
        refused(rig.execute(list), ZE_RESULT_ERROR_INVALID_ARGUMENT, "after it was freed");
    }
}

#[test]
fn one_thread_at_a_time_uses_a_list_or_changes_a_kernel() {
    for rig in rigs() {
        let list = rig.immediate_list(ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS);
        let (kernel, gate) = (rig.adder(c"add_by_pointer", rig.upload(&[0]), 1), rig.event());
        let handles = [list as usize, kernel as usize, gate as usize];
        // A synchronous list keeps the thread inside its call until the gate opens.
        let inside = std::thread::spawn(move || {
            let [list, kernel, gate] = handles;
            call!(zeCommandListAppendLaunchKernel(
                list as _,
                kernel as _,
                &groups(1),
                null_mut(),
                1,
                &mut (gate as _)
            ))
        });
        while call!(zeCommandListHostSynchronize(list, 0)) == ZE_RESULT_SUCCESS {
            assert!(!inside.is_finished());
            std::thread::yield_now();
        }
        let barrier = call!(zeCommandListAppendBarrier(list, null_mut(), 0, null_mut()));
        refused(barrier, ZE_RESULT_ERROR_HANDLE_OBJECT_IN_USE, "two threads");
        refused(set(kernel, 1, 2u32), ZE_RESULT_ERROR_HANDLE_OBJECT_IN_USE, "one thread changes");
        ok!(zeEventHostSignal(gate));
        succeeded(inside.join().unwrap());
    }
}

#[test]
fn objects_of_one_call_share_a_context() {
    for rig in rigs() {
        let other = Rig::new(rig.device);
        let signal = call!(zeCommandListAppendSignalEvent(rig.list, other.event()));
        refused(signal, ZE_RESULT_ERROR_INVALID_ARGUMENT, "another context");
        let foreign = other.adder(c"add_by_pointer", other.allocate(4), 1);
        refused(rig.launch(foreign, 1), ZE_RESULT_ERROR_INVALID_ARGUMENT, "another context");
        let kernel = rig.adder(c"add_by_pointer", other.allocate(4), 1);
        refused(rig.launch(kernel, 1), ZE_RESULT_ERROR_INVALID_ARGUMENT, "this context");
    }
}

#[test]
fn a_kernel_reaches_no_other_devices_memory() {
    let rigs = rigs();
    for (rig, other) in rigs.iter().zip(rigs.iter().cycle().skip(1)) {
        let neighbour = Rig { device: other.device, name: String::new(), ..*rig };
        let kernel = rig.adder(c"add_by_pointer", neighbour.allocate(4), 1);
        refused(rig.launch(kernel, 1), ZE_RESULT_ERROR_INVALID_ARGUMENT, "another device");
    }
}

#[test]
fn a_module_stays_while_a_copy_uses_its_variable() {
    let source = "global uint variable = 5; kernel void k() { variable++; }";
    // The CPU runtime has its own memory for variables.
    for rig in rigs().into_iter().filter(|rig| rig.name != "cpu") {
        let module = rig.compile(source, &format!("-ze-take-global-address {LARGE_BUFFERS}"));
        let address = make!(zeModuleGetGlobalPointer(module, c"variable".as_ptr(), null_mut()));
        let (gate, copy) = (rig.gate(), rig.allocate(4));
        succeeded(rig.copy(copy, address, 4));
        refused(call!(zeModuleDestroy(module)), ZE_RESULT_ERROR_HANDLE_OBJECT_IN_USE, "variables");
        ok!(zeEventHostSignal(gate));
        assert_eq!(rig.download(copy), [5]);
        ok!(zeModuleDestroy(module));
    }
}

#[test]
fn bad_arguments_get_the_codes_of_the_specification() {
    const NULL_POINTER: ze_result_t = ZE_RESULT_ERROR_INVALID_NULL_POINTER;
    let (Rig { context, device, list, .. }, plain) = (cpu(), c"plain".as_ptr().cast());
    let pool = desc!(ze_event_pool_desc_t, ZE_STRUCTURE_TYPE_EVENT_POOL_DESC, count: 1);
    let range = call!(zeMemGetAddressRange(context, plain, null_mut(), null_mut()));
    refused(range, ZE_RESULT_ERROR_ADDRESS_NOT_FOUND, "no allocation");
    refused(
        call!(zeMemGetAddressRange(context, null(), null_mut(), null_mut())),
        NULL_POINTER,
        "null",
    );
    refused(call!(zeMemFree(context, null_mut())), NULL_POINTER, "null");
    refused(
        call!(zeContextMakeMemoryResident(context, device, null_mut(), 4)),
        NULL_POINTER,
        "null",
    );
    refused(call!(zeCommandListAppendWaitOnEvents(list, 1, null_mut())), NULL_POINTER, "null");
    let barrier = call!(zeCommandListAppendBarrier(list, null_mut(), 1, null_mut()));
    refused(barrier, ZE_RESULT_ERROR_INVALID_SIZE, "null array");
    let created = call!(zeEventPoolCreate(context, &pool, 1, null_mut(), &mut null_mut()));
    refused(created, ZE_RESULT_ERROR_INVALID_SIZE, "null array");
}

#[test]
fn groups_and_shared_memory_are_limited() {
    for rig in rigs() {
        let mut limits =
            desc!(ze_device_compute_properties_t, ZE_STRUCTURE_TYPE_DEVICE_COMPUTE_PROPERTIES);
        ok!(zeDeviceGetComputeProperties(rig.device, &mut limits));
        let data = rig.upload(&[0, 1, 2, 3, 4, 5, 6, 7]);
        let too_large =
            call!(zeKernelSetGroupSize(rig.adder(c"add", data, 1), limits.maxTotalGroupSize, 2, 1));
        refused(too_large, ZE_RESULT_ERROR_INVALID_GROUP_SIZE_DIMENSION, "takes groups of 1 to");

        let reverse = kernel(rig.module(), c"reverse", 8);
        refused(
            call!(zeKernelSetGroupSize(reverse, 4, 1, 1)),
            ZE_RESULT_ERROR_INVALID_GROUP_SIZE_DIMENSION,
            "requires",
        );
        succeeded(set(reverse, 0, data));
        ok!(zeKernelSetArgumentValue(reverse, 1, limits.maxSharedLocalMemory as usize + 1, null()));
        refused(rig.launch(reverse, 1), ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY, "shared memory");
        ok!(zeKernelSetArgumentValue(reverse, 1, limits.maxSharedLocalMemory as usize, null()));
        succeeded(rig.launch(reverse, 1));
        assert_eq!(rig.download(data), [7, 6, 5, 4, 3, 2, 1, 0]);
    }
}

#[test]
fn arguments_are_all_set_of_the_right_size_and_within_the_limit() {
    for rig in rigs() {
        let add = kernel(rig.module(), c"add", 1);
        refused(set(add, 0, 0u32), ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE, "takes 8 bytes");
        refused(
            set(add, 2, 0u32),
            ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_INDEX,
            "has 2 arguments",
        );
        refused(rig.launch(add, 1), ZE_RESULT_ERROR_INVALID_ARGUMENT, "not set");

        // IGC refuses the kernel already; the CPU runtime would run it.
        let source = "typedef struct { uint words[513]; } Large;
                      kernel void k(global uint *data, Large large) { *data = large.words[512]; }";
        match rig.try_module(ZE_MODULE_FORMAT_IL_SPIRV, &spirv(source), LARGE_BUFFERS) {
            (ZE_RESULT_SUCCESS, module) => {
                let large = kernel(module, c"k", 1);
                succeeded(set(large, 0, rig.allocate(4)));
                succeeded(set(large, 1, [0u32; 513]));
                refused(rig.launch(large, 1), ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE, "2048");
            }
            (result, _) => refused(result, ZE_RESULT_ERROR_MODULE_BUILD_FAILURE, "2048"),
        }
    }
}

#[test]
fn fills_take_aligned_patterns_of_a_power_of_two() {
    for rig in rigs() {
        let data = rig.allocate(96);
        refused(
            fill(rig.list, data, [1u8; 3], 96, null_mut()),
            ZE_RESULT_ERROR_INVALID_SIZE,
            "not 3",
        );
        refused(
            fill(rig.list, data, [1u8; 32], 96, null_mut()),
            ZE_RESULT_ERROR_INVALID_SIZE,
            "not 32",
        );
        refused(
            fill(rig.list, data, 1u32, 6, null_mut()),
            ZE_RESULT_ERROR_INVALID_SIZE,
            "multiples",
        );
        let odd = data.wrapping_byte_add(2);
        refused(
            fill(rig.list, odd, 1u32, 8, null_mut()),
            ZE_RESULT_ERROR_UNSUPPORTED_ALIGNMENT,
            "multiples",
        );
        refused(
            fill(rig.list, data, 1u32, 100, null_mut()),
            ZE_RESULT_ERROR_INVALID_SIZE,
            "overrun",
        );
    }
}

#[test]
fn a_cooperative_grid_has_a_limit_within_which_all_groups_meet() {
    for rig in rigs() {
        let (kernel, data) = (kernel(rig.module(), c"grid_barrier", 1024), rig.upload(&[0, 0]));
        succeeded(set(kernel, 0, data));
        let mut limit: u32 = make!(zeKernelSuggestMaxCooperativeGroupCount(kernel));
        // A group takes 32 hardware threads. Intel's driver for dg2 suggests 1, and takes more.
        match &rig.name[..] {
            "sim:bmg" => assert_eq!(limit, 20 * 2),
            "sim:dg2" => assert_eq!(std::mem::replace(&mut limit, 32 * 4), 1),
            _ => {}
        }
        let launch = |count| {
            call!(zeCommandListAppendLaunchCooperativeKernel(
                rig.list,
                kernel,
                &groups(count),
                null_mut(),
                0,
                null_mut()
            ))
        };
        refused(launch(limit + 1), ZE_RESULT_ERROR_INVALID_ARGUMENT, "at most");
        succeeded(launch(limit));
        assert_eq!(rig.download(data), [limit, limit]);
    }
}

#[test]
fn images_are_handles_and_no_device_has_them() {
    let source = "kernel void k(write_only image1d_t image) { write_imageui(image, 0, 1); }";
    for rig in rigs() {
        let description =
            desc!(ze_kernel_desc_t, ZE_STRUCTURE_TYPE_KERNEL_DESC, pKernelName: c"k".as_ptr());
        let result = call!(zeKernelCreate(
            rig.compile(source, LARGE_BUFFERS),
            &description,
            &mut null_mut()
        ));
        refused(result, ZE_RESULT_ERROR_UNSUPPORTED_FEATURE, "image");
    }
}

#[test]
fn a_native_binary_loads_only_whole_and_on_its_own_device() {
    let rigs = rigs();
    for rig in &rigs {
        let own = rig.binary();
        let others = rigs.iter().filter(|other| other.name != rig.name).map(Rig::binary);
        for binary in others.chain([own[..own.len() / 2].to_vec(), b"text".to_vec()]) {
            let (result, _) = rig.try_module(ZE_MODULE_FORMAT_NATIVE, &binary, "");
            refused(result, ZE_RESULT_ERROR_INVALID_NATIVE_BINARY, "");
        }
    }
}

#[test]
fn physical_memory_is_mapped_whole_once_and_left_by_no_copy() {
    const PAGE: usize = 2 << 20;
    const INVALID: ze_result_t = ZE_RESULT_ERROR_INVALID_ARGUMENT;
    const IN_USE: ze_result_t = ZE_RESULT_ERROR_HANDLE_OBJECT_IN_USE;
    for rig in rigs() {
        let (context, mut base, mut physical) = (rig.context, null_mut(), null_mut());
        let stype = ZE_STRUCTURE_TYPE_PHYSICAL_MEM_DESC;
        let mut description =
            ze_physical_mem_desc_t { stype, size: 2 * PAGE, ..Default::default() };
        ok!(zeVirtualMemReserve(context, null(), 4 * PAGE, &mut base));
        ok!(zePhysicalMemCreate(context, rig.device, &mut description, &mut physical));
        let (second, access) =
            (base.wrapping_byte_add(2 * PAGE), ZE_MEMORY_ACCESS_ATTRIBUTE_READWRITE);
        refused(
            call!(zeVirtualMemMap(context, base, PAGE, physical, PAGE, access)),
            INVALID,
            "whole",
        );
        ok!(zeVirtualMemMap(context, base, 2 * PAGE, physical, 0, access));
        refused(
            call!(zeVirtualMemMap(context, second, 2 * PAGE, physical, 0, access)),
            INVALID,
            "already",
        );
        refused(
            rig.copy(second.wrapping_byte_sub(4), base, 8),
            ZE_RESULT_ERROR_INVALID_SIZE,
            "overrun",
        );
        refused(rig.copy(second, base, 4), INVALID, "nothing is mapped");
        refused(call!(zePhysicalMemDestroy(context, physical)), IN_USE, "still used");
        refused(call!(zeVirtualMemFree(context, base, 4 * PAGE)), IN_USE, "still mapped");
        ok!(zeVirtualMemUnmap(context, base, 2 * PAGE));
        ok!(zePhysicalMemDestroy(context, physical));
        ok!(zeVirtualMemFree(context, base, 4 * PAGE));
    }
}

const PRINTING_KERNEL: &str = r#"kernel void k(uint number) { printf("[kernel %u]", number); }"#;

#[test]
fn a_kernel_prints_when_it_runs_and_before_the_wait_returns() {
    let Some(child) = in_child(|_| {}) else {
        let mark = |text: &str| {
            print!("{text}");
            std::io::stdout().flush().unwrap();
        };
        let rig = cpu();
        let (kernel, gate) = (kernel(rig.compile(PRINTING_KERNEL, ""), c"k", 1), rig.gate());
        succeeded(set(kernel, 0, 7u32));
        succeeded(rig.launch(kernel, 1));
        assert_eq!(call!(zeCommandListHostSynchronize(rig.list, 10_000_000)), ZE_RESULT_NOT_READY);
        mark("[appended]");
        ok!(zeEventHostSignal(gate));
        succeeded(rig.wait());
        return mark("[waited]");
    };
    assert_passed(&child);
    let output = String::from_utf8_lossy(&child.stdout);
    assert!(output.contains("[appended][kernel 7][waited]"), "{output}");
}

#[test]
fn a_simulated_device_refuses_opencls_printf() {
    for rig in rigs().into_iter().filter(|rig| rig.name != "cpu") {
        let kernel = kernel(rig.compile(PRINTING_KERNEL, LARGE_BUFFERS), c"k", 1);
        succeeded(set(kernel, 0, 7u32));
        succeeded(rig.launch(kernel, 1));
        refused(rig.wait(), ZE_RESULT_ERROR_DEVICE_LOST, "printf");
    }
}
