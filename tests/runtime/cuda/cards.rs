//! What CUDA promises, and Intel's driver does not give by itself.

use std::io::{Read, Write};
use std::process::Command;
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};

use ptxe_tests::{Run, in_repository};

use super::apart::*;
use super::*;
use crate::harness::in_own_process;

/// Multiplies a word by ten.
unsafe extern "C" fn shift_digits(word: *mut c_void) {
    unsafe { *word.cast::<u32>() *= 10 };
}

#[test]
fn host_functions_run_after_the_host_has_waited() {
    on_each_device(|_| {
        let (word, mut number) = (upload(&[0]), 1u32);
        for _ in 0..4 {
            ok!(cuMemsetD32_v2(word, 0, 1));
            ok!(cuLaunchHostFunc(null_mut(), Some(shift_digits), (&raw mut number).cast()));
            ok!(cuCtxSynchronize());
        }
        assert_eq!(number, 10_000);
    });
}

#[test]
fn a_wait_for_a_value_stalls_only_its_own_stream() {
    on_each_device(|_| {
        for word in [upload(&[0]), address_of(pinned(1))] {
            let waiting = new_stream();
            for _ in 0..2 {
                ok!(cuStreamWaitValue32_v2(waiting, word, 1, 0));
            }
            fails!(CUDA_ERROR_NOT_READY, cuStreamQuery(waiting));
            ok!(cuStreamWriteValue32_v2(new_stream(), word, 1, 0));
            ok!(cuStreamSynchronize(waiting));
        }
    });
}

#[test]
fn a_host_function_stalls_only_the_work_that_follows_it() {
    on_each_device(|cuda| {
        let (affine, [held, follower, free]) =
            (cuda.function(c"affine"), [(); 3].map(|()| new_stream()));
        let (value, event) = (upload(&[0]), make!(cuEventCreate(_, 0)));
        ok!(cuStreamBeginCapture_v2(held, CU_STREAM_CAPTURE_MODE_GLOBAL));
        launch_affine(affine, held, value, 1, 1);
        let graph = make!(cuGraphInstantiateWithFlags(_, make!(cuStreamEndCapture(held, _)), 0));

        let gate = hold(held);
        ok!(cuMemcpyHtoDAsync_v2(value, pointer(&100u32), 4, held));
        (0..20).for_each(|_| ok!(cuGraphLaunch(graph, held)));
        ok!(cuEventRecord(event, held));
        ok!(cuStreamWaitEvent(follower, event, 0));
        launch_affine(affine, follower, value, 2, 0);

        // A new context loads a module with variables, and shares the driver's ring.
        drop(Session::new());
        let apart = upload(&[3]);
        launch_affine(affine, free, apart, 5, 0);
        ok!(cuStreamSynchronize(free));
        assert_eq!([download(apart, 1), download(value, 1)], [[15], [0]]);
        drop(gate);
        ok!(cuStreamSynchronize(follower));
        assert_eq!(download(value, 1), [240]);
    });
}

#[test]
fn launches_and_small_copies_return_while_a_kernel_runs() {
    on_each_device(|cuda| {
        let (stream, flags, value) = (new_stream(), pinned(4), upload(&[0]));
        let [trap, pick] = [c"trap_in", c"pick"].map(|name| cuda.function(name));
        [trap, pick].into_iter().for_each(|function| ok!(cuFuncLoad(function)));
        keep_busy(stream, flags);
        assert_eq!(launch(trap, stream, [1, 1], &[1]), CUDA_SUCCESS);
        let words = [7u32; 1000];
        let mut arguments = [pointer(&value), pointer(&999u32), pointer(&words)];
        ok!(cuLaunchKernel(pick, 1, 1, 1, 1, 1, 1, 0, stream, arguments.as_mut_ptr(), null_mut()));
        ok!(cuMemcpyHtoDAsync_v2(value + 1, pointer(&1u8), 1, stream));
        ok!(cuMemcpyDtoHAsync_v2(pointer(&flags[3]), value, 4, stream));
        flags[1].store(1, SeqCst);
        ok!(cuStreamSynchronize(stream));
        assert_eq!(flags[3].load(SeqCst), 0x107);
    });
}

#[test]
fn a_host_function_between_two_kernels_shares_managed_memory_with_them() {
    on_each_device(|cuda| {
        let (affine, word) = (cuda.function(c"affine"), managed(1, CU_MEM_ATTACH_GLOBAL));
        launch_affine(affine, null_mut(), address_of(word), 1, 1);
        let gate = hold(null_mut());
        ok!(cuLaunchHostFunc(null_mut(), Some(shift_digits), pointer(&word[0])));
        launch_affine(affine, null_mut(), address_of(word), 1, 2);
        drop(gate);
        ok!(cuCtxSynchronize());
        assert_eq!(word[0].load(SeqCst), 12);
    });
}

#[test]
fn the_host_loses_no_write_to_managed_memory_while_kernels_start() {
    on_each_device(|cuda| {
        let (affine, unrelated, stream) = (cuda.function(c"affine"), upload(&[0]), new_stream());
        let counters =
            [CU_MEM_ATTACH_HOST, CU_MEM_ATTACH_GLOBAL].map(|it| &managed(1 << 18, it)[0]);
        let (is_done, mut additions) = (AtomicU32::new(0), 0);
        std::thread::scope(|scope| {
            scope.spawn(|| {
                while is_done.load(SeqCst) == 0 {
                    counters.iter().for_each(|counter| _ = counter.fetch_add(1, SeqCst));
                    additions += 1;
                }
            });
            for _ in 0..20 {
                launch_affine(affine, stream, unrelated, 1, 1);
                ok!(cuStreamSynchronize(stream));
            }
            is_done.store(1, SeqCst);
        });
        assert_eq!(counters.map(|counter| counter.load(SeqCst)), [additions; 2]);
    });
}

#[test]
fn the_host_and_a_running_kernel_write_to_one_managed_allocation() {
    on_each_device(|_| {
        let words = managed(4, CU_MEM_ATTACH_GLOBAL);
        keep_busy(null_mut(), words);
        words[3].store(8, SeqCst);
        words[1].store(1, SeqCst);
        ok!(cuCtxSynchronize());
        assert_eq!([words[2].load(SeqCst), words[3].load(SeqCst)], [1, 8]);
    });
}

#[test]
fn managed_memory_works_in_system_calls() {
    on_each_device(|cuda| {
        let mut size = 0;
        let variable = make!(cuModuleGetGlobal_v2(_, &mut size, cuda.module, c"tally".as_ptr()));
        let (mut reader, mut writer) = std::io::pipe().unwrap();
        for address in [address_of(managed(1, CU_MEM_ATTACH_GLOBAL)), variable] {
            let bytes = || unsafe { std::slice::from_raw_parts_mut(address as *mut u8, 4) };
            writer.write_all(&[6, 0, 0, 0]).unwrap();
            reader.read_exact(bytes()).unwrap();
            launch_affine(cuda.function(c"affine"), null_mut(), address, 1, 1);
            ok!(cuCtxSynchronize());
            writer.write_all(bytes()).unwrap();
            let mut seen = [0; 4];
            reader.read_exact(&mut seen).unwrap();
            assert_eq!(seen, [7, 0, 0, 0]);
        }
    });
}

#[test]
fn atomics_work_on_every_kind_of_memory() {
    const THREADS: u32 = 2 * 144;
    const WORDS: usize = 11 + THREADS as usize;
    // `Session` has a managed variable, and this test starts without host memory.
    on_devices(
        |_| true,
        || {
            ok!(cuInit(0));
            let _: CUcontext = make!(cuCtxCreate_v4(_, null_mut(), 0, 0));
            let update = kernel(c"update_all");
            let check = |address| {
                assert_eq!(launch(update, null_mut(), [2, THREADS / 2], &[address]), CUDA_SUCCESS);
                let (last, sum) = (THREADS - 1, (THREADS as f32 / 2.0).to_bits());
                let mixed = (1..=THREADS).fold(0, |all, one| all ^ one);
                let results = [0, THREADS / 2, THREADS, sum, last.wrapping_neg(), last, !0, mixed];
                let expected = [&results[..], &[7, 9, 5 << 16], &[1; THREADS as usize]].concat();
                assert_eq!(download(address, WORDS), expected);
                let count = kernel(c"count_once");
                assert_eq!(launch(count, null_mut(), [2, THREADS / 2], &[address]), CUDA_SUCCESS);
                assert_eq!(download(address, 1), [THREADS]);
            };
            check(upload(&[0; WORDS]));
            check(address_of(managed(WORDS, CU_MEM_ATTACH_GLOBAL)));
            check(address_of(pinned(WORDS)));
            let own = vec![0u64; WORDS].leak().as_mut_ptr();
            ok!(cuMemHostRegister_v2(own.cast(), 4 * WORDS, CU_MEMHOSTREGISTER_DEVICEMAP));
            // That driver cannot import pages.
            if std::env::var("PTXE_DEVICE").unwrap() != "emu:dg2-old" {
                check(own as u64);
            }
            check(upload(&[0; WORDS]));
        },
    );
}

#[test]
fn a_cooperative_grid_is_as_large_as_the_occupancy_says() {
    on_devices(
        |device| device != "cpu",
        || {
            let (_cuda, meet) = (Session::new(), kernel(c"meet"));
            let cores: i32 =
                make!(cuDeviceGetAttribute(_, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 0));
            let shared: i32 =
                make!(cuDeviceGetAttribute(_, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK, 0));
            // A sixth of the shared memory is rounded up to a quarter.
            for (shared, least, most) in [(4, 4, 32), (shared as u32 / 6, 4, 4)] {
                let each: i32 = make!(cuOccupancyMaxActiveBlocksPerMultiprocessor(
                    _,
                    meet,
                    256,
                    shared as usize
                ));
                assert!((least..=most).contains(&each), "{each} blocks with {shared} bytes");
                let (blocks, count) = ((each * cores) as u32, upload(&[0]));
                let launch = |blocks| {
                    let arguments = &mut pointer(&count);
                    cu!(cuLaunchCooperativeKernel(
                        meet,
                        blocks,
                        1,
                        1,
                        256,
                        1,
                        1,
                        shared,
                        null_mut(),
                        arguments
                    ))
                };
                assert_eq!(launch(blocks + 1), CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE);
                assert_eq!(launch(blocks), CUDA_SUCCESS);
                assert_eq!(download(count, 1), [blocks]);
            }
        },
    );
}

#[test]
fn copies_fills_and_kernels_reach_past_4_gib() {
    on_devices(
        |device| device != "cpu",
        || {
            let (_cuda, add_at) = (Session::new(), kernel(c"add_at"));
            let large: CUdeviceptr = make!(cuMemAlloc_v2(_, 5 << 30));
            let put = |to, words: &[u32]| {
                ok!(cuMemcpyHtoD_v2(to, words.as_ptr().cast(), 4 * words.len()))
            };
            let copy_rows = |to, from| {
                ok!(cuMemcpy2D_v2(&CUDA_MEMCPY2D {
                    srcMemoryType: CU_MEMORYTYPE_DEVICE,
                    srcDevice: from,
                    srcPitch: 8,
                    dstMemoryType: CU_MEMORYTYPE_DEVICE,
                    dstDevice: to,
                    dstPitch: 8,
                    WidthInBytes: 4,
                    Height: 2,
                    ..Default::default()
                }))
            };
            // The second place lies across the boundary.
            for offset in [9 << 29, (1 << 32) - 8] {
                let (high, low) = (large + offset, large + (offset + 8) % (1 << 32));
                put(low, &[1; 6]);
                put(high, &[2; 6]);
                copy_rows(high, upload(&[3, 0, 4]));
                ok!(cuMemsetD32_v2(high + 12, 5, 1));
                ok!(cuMemcpyDtoD_v2(high + 16, high + 8, 4));
                assert_eq!(
                    launch(add_at, null_mut(), [1, 1], &[large, offset / 4 + 5]),
                    CUDA_SUCCESS
                );
                assert_eq!([download(high, 6), download(low, 6)], [[3, 2, 4, 5, 4, 3], [1; 6]]);
                let back = upload(&[0; 3]);
                copy_rows(back, high);
                assert_eq!(download(back, 3), [3, 0, 4]);
            }
        },
    );
}

/// Intel's driver gives dg2 a scratch page, on which a bad address does not fault.
#[test]
fn polling_finds_a_fault_and_a_new_context_works_after_it() {
    on_devices(
        |device| device.starts_with("sim:") || device == "emu:bmg",
        || {
            let mut sessions = Vec::new();
            for round in 0..3 {
                // The first context stays, and a fresh driver gives out its addresses again.
                sessions.truncate(1);
                sessions.push(Session::new());
                let (affine, count) =
                    (sessions.last().unwrap().function(c"affine"), 1 + 1024 * round);
                for last in [(); 4].map(|()| upload(&vec![6; count]) + 4 * (count as u64 - 1)) {
                    launch_affine(affine, null_mut(), last, 7, 0);
                    assert_eq!(download(last, 1), [42]);
                }
                launch_affine(affine, null_mut(), 1 << 40, 1, 1);
                while cu!(cuStreamQuery(null_mut())) == CUDA_ERROR_NOT_READY {
                    std::thread::sleep(std::time::Duration::from_millis(1));
                }
                fails!(CUDA_ERROR_ILLEGAL_ADDRESS, cuStreamQuery(null_mut()));
                fails!(CUDA_ERROR_ILLEGAL_ADDRESS, cuMemAlloc_v2(&mut 0, 4));
            }
        },
    );
}

#[test]
fn local_memory_that_cannot_fit_is_refused_with_its_size() {
    let messages = on_devices(
        |device| device.contains(':'),
        || {
            let (cuda, value) = (Session::new(), upload(&[0, 0]));
            let code = launch(kernel(c"hoard"), null_mut(), [1, 1], &[value]);
            assert_eq!(code, CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES);
            launch_affine(cuda.function(c"affine"), null_mut(), value, 1, 1);
            assert_eq!(download(value, 1), [1]);
        },
    );
    for message in messages {
        assert!(
            message.contains("`hoard` needs 524") && message.contains("local memory"),
            "{message}"
        );
    }
}

/// The driver for bmg has IGC read its switches before any module's flags arrive.
#[test]
fn a_remedy_that_is_a_switch_of_igc_reaches_it() {
    for device in devices() {
        let mut command = ptxe_tests::ptxe();
        command.arg("run").arg(in_repository("workarounds/vectorizer-ignores-order/trigger.ptx"));
        command.args(["--device", &device]);
        command.args("--grid 1 --block 2 u32:1,2,4,3 zeros:u32:8 --print 1".split(' '));
        assert_eq!(command.run().success().trim(), "1 2 0 0 3 4 1 0", "on {device}");
    }
}

#[test]
fn managed_memory_moves_to_a_card_only_on_request() {
    use ptxe_runtime::{Launch, MemoryKind};

    use crate::harness::{kernel, open, settings};
    // Migration puts the driver's signal handler into the process.
    if in_own_process(|this| Command::new(this)).is_some() {
        return;
    }
    for (device, migrates) in EMULATED.into_iter().flat_map(|it| [(it, false), (it, true)]) {
        let mut settings = settings(device);
        settings.migrates_managed = migrates;
        let context = open(&settings);
        let value = context.allocate(MemoryKind::Shared, 4).unwrap();
        assert_eq!(context.allocated_bytes(), if migrates { 4 } else { 0 });
        let (word, stream) = (value.address() as *mut u32, context.stream().unwrap());
        unsafe { word.write_volatile(6) };
        let arguments = [(&value).into(), 7u32.into(), 0u32.into()];
        stream.launch(&kernel(&context, "affine"), &Launch::linear(1, 1), &arguments).unwrap();
        stream.synchronize().unwrap();
        assert_eq!(unsafe { word.read_volatile() }, 42, "on {device}");
    }
}
