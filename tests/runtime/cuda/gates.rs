//! Work behind a kernel: the host never waits to add it, and it does not follow a failure.

use std::sync::atomic::Ordering::SeqCst;

use super::apart::*;
use super::*;

const DEPTH: u32 = 1000;

unsafe extern "C" fn add_one(word: *mut c_void) {
    unsafe { *word.cast::<u32>() += 1 };
}

fn trap_in(cuda: &Session, thread: u64, stream: CUstream) {
    assert_eq!(launch(cuda.function(c"trap_in"), stream, [1, 1], &[thread]), CUDA_SUCCESS);
}

#[test]
fn a_thousand_calls_of_each_kind_return_behind_a_kernel_that_waits_for_the_host() {
    everywhere(|cuda| {
        let (stream, event) = (make!(cuStreamCreate(_, 0)), make!(cuEventCreate(_, 0)));
        let (value, affine, host) = (upload(&[0, 0]), cuda.function(c"affine"), pinned(2));
        let add = || launch_affine(affine, stream, value, 1, 1);
        let call = || ok!(cuLaunchHostFunc(stream, Some(add_one), host[1].as_ptr().cast()));
        let copy = || ok!(cuMemcpyDtoHAsync_v2(host[0].as_ptr().cast(), value, 4, stream));
        let temporary = || ok!(cuMemFreeAsync(make!(cuMemAllocAsync(_, 4 << 20, stream)), stream));
        let fill = || ok!(cuMemsetD32Async(value + 4, 0, 1, stream));
        let short = instantiate(capture(stream, fill));
        let long = instantiate(capture(stream, || (0..20).for_each(|_| fill())));
        let mixed = instantiate(capture(stream, || {
            trap_in(cuda, 9, stream);
            temporary();
            call();
            ok!(cuEventRecordWithFlags(event, stream, CU_EVENT_RECORD_EXTERNAL));
        }));
        let kinds: [&dyn Fn(); 6] = [
            &|| (add(), ok!(cuEventRecord(event, stream))).1,
            &|| (temporary(), copy(), ok!(cuMemcpyDtoD_v2(value + 4, value, 4))).2,
            &|| (trap_in(cuda, 9, stream), call()).1,
            &|| ok!(cuGraphLaunch(short, stream)),
            &|| ok!(cuGraphLaunch(long, stream)),
            &|| ok!(cuGraphLaunch(mixed, stream)),
        ];
        for kind in kinds {
            // The first loads the kernels.
            kind();
            let words = pinned(3);
            keep_busy(stream, words);
            (1..DEPTH).for_each(|_| kind());
            assert_eq!(words[2].swap(0, SeqCst), 0);
            words[1].store(1, SeqCst);
            ok!(cuCtxSynchronize());
        }
        assert_eq!([0, 1].map(|index| host[index].load(SeqCst)), [DEPTH, 2 * DEPTH]);
    });
}

#[test]
fn work_behind_a_failed_kernel_does_not_run() {
    everywhere(|_| {
        let (host, gate) = (pinned(4), pinned(3));
        for way in ["stream", "event", "legacy", "graph"] {
            let (cuda, stream) = (Session::new(), make!(cuStreamCreate(_, 0)));
            let (affine, value, at) = (cuda.function(c"affine"), upload(&[9]), address_of(host));
            let write_all = |stream| {
                launch_affine(affine, stream, at, 0, 9);
                ok!(cuMemcpyDtoHAsync_v2(host[1].as_ptr().cast(), value, 4, stream));
                ok!(cuMemsetD32Async(at + 8, 9, 1, stream));
                ok!(cuLaunchHostFunc(stream, Some(add_one), host[3].as_ptr().cast()));
            };
            let graph_for = |thread| {
                capture(stream, || {
                    (0..8).for_each(|_| launch_affine(affine, stream, value, 1, 0));
                    trap_in(&cuda, thread, stream);
                    write_all(stream);
                })
            };
            let failing = instantiate(graph_for(0));
            // Everything is loaded first, and runs if nothing fails.
            ok!(cuGraphLaunch(instantiate(graph_for(9)), stream));
            ok!(cuCtxSynchronize());
            assert_eq!(host.iter().map(|it| it.swap(0, SeqCst)).collect::<Vec<_>>(), [9, 9, 9, 1]);
            gate.iter().for_each(|word| word.store(0, SeqCst));
            keep_busy(stream, gate);
            match way {
                "graph" => ok!(cuGraphLaunch(failing, stream)),
                _ => trap_in(&cuda, 0, stream),
            }
            let (other, event) = (new_stream(), make!(cuEventCreate(_, 0)));
            ok!(cuEventRecord(event, stream));
            ok!(cuStreamWaitEvent(other, event, 0));
            write_all(match way {
                "event" => other,
                "legacy" => null_mut(),
                _ => stream,
            });
            gate[1].store(1, SeqCst);
            fails!(CUDA_ERROR_LAUNCH_FAILED, cuCtxSynchronize());
            drop(cuda);
            assert!(host.iter().all(|word| word.load(SeqCst) == 0), "{way}: {host:?}");
        }
    });
}
