//! For tests that need a process of their own on each device.

use std::process::Command;
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};

use ptxe_tests::is_thorough;

use super::*;
use crate::harness::in_own_process;

pub const EMULATED: [&str; 2] = ["emu:bmg", "emu:dg2"];

pub fn devices() -> Vec<String> {
    let mut devices = if is_thorough() { ptxe_tests::devices() } else { Vec::new() };
    if std::env::var_os("PTXE_TEST_DEVICES").is_none() {
        devices.retain(|device| !EMULATED.contains(&device.as_str()));
        devices.extend(EMULATED.map(str::to_owned));
    }
    devices
}

/// Runs the test in a process of its own for each device that suits it. Gives their messages.
pub fn on_devices(suits: impl Fn(&str) -> bool, test: impl Fn()) -> Vec<String> {
    on_named(devices().into_iter().filter(|device| suits(device)), test)
}

/// As [`on_each_device`], and in a quick run on `cpu` and `sim:bmg` too.
pub fn everywhere(test: impl Fn(&Session)) {
    let software = ["cpu", "sim:bmg"].map(str::to_owned).into_iter().filter(|_| !is_thorough());
    on_named(software.chain(devices()), || test(&Session::new()));
}

fn on_named(devices: impl Iterator<Item = String>, test: impl Fn()) -> Vec<String> {
    let mut messages = Vec::new();
    for device in devices {
        println!("on {device}");
        let Some(output) = in_own_process(|this| {
            let mut command = Command::new(this);
            command.env("PTXE_DEVICE", &device);
            command
        }) else {
            // Most of these faults are hangs.
            unsafe { libc::alarm(900) };
            test();
            return Vec::new();
        };
        messages.push(output.stderr);
    }
    messages
}

pub fn on_each_device(test: impl Fn(&Session)) {
    on_devices(|_| true, || test(&Session::new()));
}

pub fn kernel(name: &CStr) -> CUfunction {
    let text = concat!(include_str!("cards.ptx"), "\0");
    make!(cuModuleGetFunction(_, make!(cuModuleLoadData(_, text.as_ptr().cast())), name.as_ptr()))
}

pub fn launch(
    function: CUfunction,
    stream: CUstream,
    [grid, block]: [u32; 2],
    values: &[u64],
) -> CUresult {
    let mut arguments: Vec<_> = values.iter().map(pointer).collect();
    let arguments = arguments.as_mut_ptr();
    cu!(cuLaunchKernel(function, grid, 1, 1, block, 1, 1, 0, stream, arguments, null_mut()))
}

pub fn new_stream() -> CUstream {
    make!(cuStreamCreate(_, CU_STREAM_NON_BLOCKING))
}

pub fn zeroed_words(address: CUdeviceptr, count: usize) -> &'static [AtomicU32] {
    unsafe {
        (address as *mut u32).write_bytes(0, count);
        std::slice::from_raw_parts(address as *const AtomicU32, count)
    }
}

pub fn pinned(count: usize) -> &'static [AtomicU32] {
    let address: *mut c_void = make!(cuMemAllocHost_v2(_, 4 * count));
    zeroed_words(address as u64, count)
}

pub fn managed(count: usize, attachment: u32) -> &'static [AtomicU32] {
    zeroed_words(make!(cuMemAllocManaged(_, 4 * count, attachment)), count)
}

pub fn address_of(words: &[AtomicU32]) -> CUdeviceptr {
    words.as_ptr() as CUdeviceptr
}

/// Starts a kernel that runs until the host sets the second word, and then adds one to the third.
pub fn keep_busy(stream: CUstream, words: &[AtomicU32]) {
    assert_eq!(
        launch(kernel(c"wait_for_host"), stream, [1, 1], &[address_of(words)]),
        CUDA_SUCCESS
    );
    while words[0].load(SeqCst) == 0 {
        std::thread::yield_now();
    }
}

pub fn free_bytes() -> usize {
    make!(cuMemGetInfo_v2(_, null_mut()))
}

pub fn capture(stream: CUstream, work: impl FnOnce()) -> CUgraph {
    ok!(cuStreamBeginCapture_v2(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
    work();
    make!(cuStreamEndCapture(stream, _))
}

pub fn instantiate(graph: CUgraph) -> CUgraphExec {
    make!(cuGraphInstantiateWithFlags(_, graph, 0))
}
