//! The Rust API in a host with state of its own. `clients/host_state.rs` has the CUDA libraries.

use std::process::Command;

use ptxe_runtime::{Context, ErrorKind, Launch, Result};

use crate::harness::{in_own_process, open, settings};

const CONSTANTS: &str = ".version 7.8 .target sm_80 .address_size 64
    .global .f32 initial = 0.7;
    .visible .entry constants(.param .u64 at) {
        .reg .b64 out; .reg .f32 x;
        ld.param.u64 out, [at];
        ld.global.f32 x, [initial]; st.global.f32 [out], x;
        mov.f32 x, 0.7; st.global.f32 [out+4], x;
        add.rn.f32 x, x, 1e-10; st.global.f32 [out+8], x;
    }";

unsafe extern "C" {
    fn fesetround(mode: i32) -> i32;
    fn feenableexcept(exceptions: i32) -> i32;
}

fn constants(context: &Context) -> Result<Vec<u32>> {
    let kernel = context.load("constants.ptx", CONSTANTS.as_bytes())?.kernel("constants")?;
    let out = context.upload(&[0u32; 3])?;
    context.stream()?.launch(&kernel, &Launch::linear(1, 1), &[(&out).into()])?;
    out.to_vec()
}

#[test]
fn the_callers_floating_point_mode_changes_no_constant() {
    const UPWARD: i32 = 0x800;
    const ALL_EXCEPTIONS: i32 = 0x3d;
    if in_own_process(|this| Command::new(this)).is_some() {
        return;
    }
    // SAFETY: this thread does no arithmetic of its own.
    unsafe { (fesetround(UPWARD), feenableexcept(ALL_EXCEPTIONS)) };
    for device in ["cpu", "sim:bmg", "emu:bmg"] {
        let mut settings = settings(device);
        settings.cache = None;
        assert_eq!(constants(&open(&settings)).unwrap(), [0.7f32.to_bits(); 3], "on {device}");
    }
}

#[test]
fn a_forked_child_gets_errors_and_can_drop_its_handles() {
    if in_own_process(|this| Command::new(this)).is_some() {
        return;
    }
    let context = open(&settings("cpu"));
    constants(&context).unwrap();
    let mut status = 0;
    // SAFETY: this process runs no other test.
    unsafe {
        if libc::fork() == 0 {
            let is_refused = constants(&context).is_err_and(|it| it.kind() == ErrorKind::Forked);
            drop(context);
            libc::exit(if is_refused { 7 } else { 1 });
        }
        libc::wait(&mut status);
    }
    assert_eq!(status, 7 << 8);
}
