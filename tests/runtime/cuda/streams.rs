//! The default-stream rules, events and callbacks.

use super::*;

#[test]
fn the_legacy_stream_takes_turns_with_blocking_streams_only() {
    let cuda = Session::new();
    let (affine, value, apart) = (cuda.function(c"affine"), upload(&[0]), upload(&[0]));
    let (blocking, free) =
        (make!(cuStreamCreate(_, 0)), make!(cuStreamCreate(_, CU_STREAM_NON_BLOCKING)));
    let gate = hold(blocking);
    for (digit, stream) in
        (1..).zip([blocking, null_mut(), CU_STREAM_PER_THREAD, CU_STREAM_LEGACY, blocking])
    {
        launch_affine(affine, stream, value, 10, digit);
    }
    launch_affine(affine, free, apart, 1, 7);
    ok!(cuStreamSynchronize(free));
    fails!(CUDA_ERROR_NOT_READY, cuStreamQuery(null_mut()));
    fails!(CUDA_ERROR_NOT_READY, cuStreamQuery(CU_STREAM_PER_THREAD));
    ok!(cuStreamDestroy_v2(blocking));
    drop(gate);
    assert_eq!([download(value, 1), download(apart, 1)], [[12345], [7]]);
}

#[test]
fn per_thread_calls_take_null_for_the_thread_s_own_stream() {
    let _cuda = Session::new();
    let query = *unsafe {
        LIBRARY.get::<unsafe extern "C" fn(CUstream) -> CUresult>(b"cuStreamQuery_ptsz")
    }
    .unwrap();
    let _other = hold(make!(cuStreamCreate(_, 0)));
    assert_eq!(unsafe { query(null_mut()) }, CUDA_SUCCESS);
    let _own = hold(CU_STREAM_PER_THREAD);
    assert_eq!(unsafe { query(null_mut()) }, CUDA_ERROR_NOT_READY);
}

#[test]
fn a_pageable_source_is_read_before_an_asynchronous_copy_returns() {
    let _cuda = Session::new();
    let (stream, address, mut source) = (make!(cuStreamCreate(_, 0)), upload(&[0]), vec![5u32]);
    let gate = hold(stream);
    ok!(cuMemcpyHtoDAsync_v2(address, source.as_ptr().cast(), 4, stream));
    source[0] = 6;
    drop(gate);
    assert_eq!((download(address, 1), source), (vec![5], vec![6]));
}

#[test]
fn events_order_streams_and_measure_time() {
    unsafe extern "C" fn note(_: CUstream, status: CUresult, seen: *mut c_void) {
        unsafe { seen.cast::<CUresult>().write(status) };
    }
    let _cuda = Session::new();
    let [first, second] = [(); 2].map(|()| make!(cuStreamCreate(_, CU_STREAM_NON_BLOCKING)));
    let [start, end, untimed] =
        [0, 0, CU_EVENT_DISABLE_TIMING].map(|flags| make!(cuEventCreate(_, flags)));
    ok!(cuEventQuery(start));
    fails!(CUDA_ERROR_INVALID_HANDLE, cuEventElapsedTime_v2(&mut 0.0, start, end));
    ok!(cuEventRecord(start, first));
    ok!(cuEventSynchronize(start));
    let (gate, mut seen) = (hold(first), CUDA_ERROR_UNKNOWN);
    ok!(cuStreamAddCallback(first, Some(note), (&raw mut seen).cast(), 0));
    ok!(cuEventRecord(untimed, first));
    ok!(cuStreamWaitEvent(second, untimed, 0));
    ok!(cuEventRecord(end, second));
    std::thread::sleep(std::time::Duration::from_millis(30));
    fails!(CUDA_ERROR_NOT_READY, cuEventQuery(end));
    fails!(CUDA_ERROR_NOT_READY, cuEventElapsedTime_v2(&mut 0.0, start, end));
    drop(gate);
    ok!(cuEventSynchronize(end));
    let milliseconds: f32 = make!(cuEventElapsedTime_v2(_, start, end));
    assert!(milliseconds > 29.0 && seen == CUDA_SUCCESS);
    fails!(CUDA_ERROR_INVALID_HANDLE, cuEventElapsedTime_v2(&mut 0.0, start, untimed));
}

#[test]
fn a_whole_context_can_wait_for_another() {
    let (first, event) = (Session::new(), make!(cuEventCreate(_, 0)));
    let gate = hold(make!(cuStreamCreate(_, CU_STREAM_NON_BLOCKING)));
    ok!(cuCtxRecordEvent(first.context, event));
    let second = Session::new();
    let older = make!(cuStreamCreate(_, CU_STREAM_NON_BLOCKING));
    ok!(cuCtxWaitEvent(second.context, event));
    for stream in [older, make!(cuStreamCreate(_, CU_STREAM_NON_BLOCKING))] {
        fails!(CUDA_ERROR_NOT_READY, cuStreamQuery(stream));
    }
    drop(gate);
    ok!(cuCtxSynchronize());
    ok!(cuEventQuery(event));
}

#[test]
fn a_stream_waits_for_a_value_from_the_host_or_from_another_stream() {
    let cuda = Session::new();
    let [waiting, writing] = [(); 2].map(|()| make!(cuStreamCreate(_, CU_STREAM_NON_BLOCKING)));
    let (on_device, result) = (upload(&[u32::MAX - 1, 0]), upload(&[0]));
    let pinned = make!(cuMemHostAlloc(_, 8, 0)).cast::<u64>();
    let stays_waiting = || {
        std::thread::sleep(std::time::Duration::from_millis(10));
        fails!(CUDA_ERROR_NOT_READY, cuStreamQuery(waiting));
    };
    unsafe { pinned.write_volatile(1) };
    // The comparison wraps around.
    ok!(cuStreamWaitValue32_v2(waiting, on_device, 2, CU_STREAM_WAIT_VALUE_GEQ));
    launch_affine(cuda.function(c"affine"), waiting, result, 1, 5);
    stays_waiting();
    ok!(cuStreamWriteValue32_v2(writing, on_device, 3, 0));
    ok!(cuStreamSynchronize(waiting));
    assert_eq!(download(result, 1), [5]);

    for (flags, wanted, releasing) in [
        (CU_STREAM_WAIT_VALUE_EQ, 1 << 40 | 1, 1 << 40 | 1),
        (CU_STREAM_WAIT_VALUE_AND, 6, 5),
        (CU_STREAM_WAIT_VALUE_NOR, !1, 4),
    ] {
        ok!(cuStreamWaitValue64_v2(waiting, pinned as u64, wanted, flags));
        stays_waiting();
        unsafe { pinned.write_volatile(releasing) };
        ok!(cuStreamSynchronize(waiting));
    }
    fails!(CUDA_ERROR_INVALID_VALUE, cuStreamWaitValue64_v2(waiting, on_device + 4, 0, 0));

    // A wait that nothing ends does not keep its context from ending.
    ok!(cuStreamWaitValue32_v2(waiting, result, 6, CU_STREAM_WAIT_VALUE_EQ));
}
