//! A loop is a deadlock only if nothing can end it.

use std::io::Write;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, Instant};

use xe_sim::{Cause, Error, Options, Platform, Statistics, Window};

use crate::{run, run_with};

const READ_SHARED: &str = "(W) send.slm (1|M0) r6 r3 null:0 0x0 0x02100500";
const READ_UNCACHED: &str = "(W) send.ugm (1|M0) r4 r2 null:0 0x0 0x02120580";
const WAIT_FOR_THE_HOST: [&str; 6] = [
    "(W) mov (1|M0) r2.0<1>:uq 0x1000:uq",
    "(W) mov (1|M0) r3.0<1>:ud 0x0:ud",
    READ_UNCACHED,
    READ_SHARED,
    "(W) cmp (1|M0) (eq)f0.0 null<1>:ud r4.0<0;1,0>:ud 0x0:ud",
    "(W&f0.0) jmpi L32",
];

/// Follows the trace, and sets the flag long after the thread has been seen to spin.
struct Host<'a> {
    flag: &'a AtomicU32,
    instructions: usize,
}

impl Write for Host<'_> {
    fn write(&mut self, text: &[u8]) -> std::io::Result<usize> {
        self.instructions += usize::from(text.ends_with(b"\n"));
        self.flag.store((self.instructions > 30_000).into(), Ordering::SeqCst);
        Ok(text.len())
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

fn run_after_the_host(instructions: &[&str]) -> Result<Statistics, Error> {
    let flag = AtomicU32::new(0);
    // SAFETY: the flag outlives the launch, and allows writes through a shared reference.
    let memory = [unsafe { Window::from_raw(0x1000, flag.as_ptr().cast(), 4) }];
    let mut host = Host { flag: &flag, instructions: 0 };
    let mut options = Options { trace: Some(&mut host), ..Options::default() };
    run_with(Platform::Bmg, &[&WAIT_FOR_THE_HOST, instructions].concat(), &memory, &mut options)
}

#[track_caller]
fn assert_endless(outcome: Result<Statistics, Error>) {
    let Err(Error::Fault(fault)) = outcome else { panic!("{outcome:?}") };
    assert_eq!(fault.cause, Cause::SpinDeadlock { polled: None });
}

#[test]
fn a_loop_that_never_ends_is_an_error() {
    assert_endless(run(Platform::Bmg, &["nop", "(W) jmpi L0"]));
}

#[test]
fn a_loop_waits_for_the_host_whatever_else_it_reads() {
    run_after_the_host(&[]).unwrap();
}

#[test]
fn a_thread_that_the_host_has_released_is_judged_anew() {
    let count = [
        READ_SHARED,
        "(W) add (1|M0) r4.0<1>:ud r4.0<0;1,0>:ud 0x1:ud",
        "(W) cmp (1|M0) (lt)f0.0 null<1>:ud r4.0<0;1,0>:ud 0x2000:ud",
        "(W&f0.0) jmpi L96",
    ];
    run_after_the_host(&count).unwrap();
    assert_endless(run_after_the_host(&["(W) jmpi L96"]));
}

#[test]
fn a_loop_may_wait_for_the_upper_bits_of_the_clock() {
    let wait = [
        "(W) shr (1|M0) r2.0<1>:ud tm0.0<0;1,0>:ud 0x1A:ud",
        "(W) add (1|M0) r2.0<1>:ud r2.0<0;1,0>:ud 0x2:ud",
        "(W) shr (1|M0) r3.0<1>:ud tm0.0<0;1,0>:ud 0x1A:ud",
        "(W) cmp (1|M0) (lt)f0.0 null<1>:ud r3.0<0;1,0>:ud r2.0<0;1,0>:ud",
        "(W&f0.0) jmpi L32",
    ];
    let start = Instant::now();
    run(Platform::Bmg, &wait).unwrap();
    // More than 2^26 cycles, at the B580's 2850 MHz.
    assert!(start.elapsed() > Duration::from_millis(23));
}
