//! The end of a thread's scratch space, which only IGC's widened loads of spills may cross.

use ptxe_zebin::{ExecutionEnv, KernelInfo, MemoryBuffer};
use xe_sim::{Cause, Error, Kernel, Launch, Options, Platform, Window};

const END: &str = "(W) send.gtwy (1|M0) null r127 null:0 0x0 0x02000010 {EOT}";
const LOAD_FOUR: &str = "(W) send.ugm (1|M0) r18 r30 null:0 a0.2 0x4240F500";
const STORE_TWO: &str = "(W) send.ugm (1|M0) null r30 r18:2 a0.2 0x4200E504";

/// Whether the message is allowed at this address, in 512 bytes of scratch space.
fn is_allowed(message: &str, address: u32) -> bool {
    let set_address = format!("(W) mov (1|M0) r30.0<1>:ud {address:#x}:ud");
    let listing =
        format!("/* [0000] */ {set_address}\n/* [0010] */ {message}\n/* [0020] */ {END}\n");
    let scratch = MemoryBuffer { kind: "scratch".to_owned(), size: 512, ..Default::default() };
    let info = KernelInfo {
        execution_env: ExecutionEnv { simd_size: 16, grf_count: 128, ..Default::default() },
        per_thread_memory_buffers: vec![scratch],
        ..Default::default()
    };
    let launch =
        Launch { group_count: [1; 3], group_size: [16, 1, 1], arguments: &[], cooperative: false };
    let memory: [Window; 0] = [];
    let kernel = Kernel::from_listing(Platform::Bmg, info, &listing);
    match kernel.run(&launch, &memory, &mut Options::default()) {
        Ok(_) => true,
        Err(Error::Fault(fault)) if matches!(fault.cause, Cause::BadAddress { .. }) => false,
        Err(error) => panic!("{error}"),
    }
}

#[test]
fn a_load_of_spills_may_end_past_the_scratch_space() {
    assert!(is_allowed(LOAD_FOUR, 320));
    assert!(is_allowed(LOAD_FOUR, 448));
    assert!(!is_allowed(LOAD_FOUR, 512));
}

#[test]
fn a_store_may_not() {
    assert!(is_allowed(STORE_TWO, 384));
    assert!(!is_allowed(STORE_TWO, 448));
}
