//! Many threads and many launches, through libcuda.

use std::process::Command;
use std::sync::Barrier;

use crate::cuda::*;
use crate::harness::{Launch, in_own_process, kernel, open, settings};

const THREADS: usize = 16;
const LAUNCHES_EACH: u32 = 6250;
const LAUNCHES_PER_WAIT: u32 = LAUNCHES_EACH / 5;

/// What the process has allocated and not freed.
fn heap_bytes() -> usize {
    // SAFETY: a query with no arguments.
    let heap = unsafe { libc::mallinfo2() };
    heap.uordblks + heap.hblkhd
}

#[test]
fn sixteen_threads_make_100_000_launches_in_flat_memory() {
    if let Some(output) = in_own_process(|this| Command::new(this)) {
        return println!("{}", output.stdout);
    }
    let cuda = Session::new();
    let (context, affine) = (cuda.context as usize, cuda.function(c"affine") as usize);
    let (pause, start) = (Barrier::new(THREADS + 1), std::time::Instant::now());
    let work = |thread: u32| {
        ok!(cuCtxSetCurrent(context as _));
        let (stream, event) =
            (make!(cuStreamCreate(_, CU_STREAM_NON_BLOCKING)), make!(cuEventCreate(_, 0)));
        let (value, mut expected) = (upload(&[thread]), thread);
        // The first round is held back, so that every queue grows to its full size in it.
        let mut gate = Some(hold(stream));
        for turn in 1..=LAUNCHES_EACH {
            launch_affine(affine as _, stream, value, 3, turn);
            expected = expected.wrapping_mul(3).wrapping_add(turn);
            if turn % 100 == 0 {
                ok!(cuEventRecord(event, stream));
                ok!(cuMemFreeAsync(make!(cuMemAllocAsync(_, 4096, stream)), stream));
            }
            if turn % LAUNCHES_PER_WAIT == 0 {
                drop(gate.take());
                ok!(cuStreamSynchronize(stream));
            }
            if turn == LAUNCHES_PER_WAIT || turn == LAUNCHES_EACH {
                pause.wait();
                pause.wait();
            }
        }
        assert_eq!(download(value, 1), [expected]);
    };
    let [early, late] = std::thread::scope(|scope| {
        for thread in 0..THREADS as u32 {
            scope.spawn(move || work(thread));
        }
        [(); 2].map(|()| {
            pause.wait();
            (heap_bytes(), pause.wait()).0
        })
    });
    println!("{:.1?}; heap {early} bytes after a fifth, {late} at the end", start.elapsed());
    // A leak of 16 bytes a launch would exceed this.
    assert!(late < early + (1 << 20), "the heap grew from {early} to {late} bytes");
}

#[test]
fn streams_come_and_go_in_flat_memory() {
    const STREAMS: usize = 1000;
    if let Some(output) = in_own_process(|this| Command::new(this)) {
        return println!("{}", output.stdout);
    }
    for device in ["sim:bmg", "cpu"] {
        let context = open(&settings(device));
        let (kernel, value) = (kernel(&context, "affine"), context.upload(&[0u32]).unwrap());
        let [early, late] = [(); 2].map(|()| {
            for _ in 0..STREAMS {
                let stream = context.stream().unwrap();
                let arguments = [(&value).into(), 1u32.into(), 1u32.into()];
                stream.launch(&kernel, &Launch::linear(1, 1), &arguments).unwrap();
                stream.synchronize().unwrap();
            }
            heap_bytes()
        });
        assert_eq!(value.to_vec::<u32>().unwrap(), [2 * STREAMS as u32]);
        println!(
            "{device}: heap {early} bytes after {STREAMS} streams, {late} after twice as many"
        );
        // No allocation is smaller than 32 bytes.
        assert!(late < early + 24 * STREAMS, "{device}: the heap grew from {early} to {late}");
    }
}
