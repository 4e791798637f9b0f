//! The simulator never guesses: what it does not know stops the launch, with the instruction's text.

use ptxe_zebin::{ExecutionEnv, KernelInfo};
use xe_sim::{Cause, Error, Kernel, Launch, Options, Platform, Statistics, Window};

const END: &str = "(W) send.gtwy (1|M0) null r127 null:0 0x0 0x02000010 {EOT}";

fn run(platform: Platform, instructions: &[&str]) -> Result<Statistics, Error> {
    let lines = instructions.iter().chain([&END]).enumerate();
    let listing: String =
        lines.map(|(index, text)| format!("/* [{:04X}] */ {text}\n", 16 * index)).collect();
    let execution_env = ExecutionEnv { simd_size: 16, grf_count: 128, ..Default::default() };
    let info = KernelInfo { name: "k".to_owned(), execution_env, ..Default::default() };
    let launch =
        Launch { group_count: [1; 3], group_size: [16, 1, 1], arguments: &[], cooperative: false };
    let memory: [Window; 0] = [];
    Kernel::from_listing(platform, info, &listing).run(&launch, &memory, &mut Options::default())
}

#[test]
fn unknown_opcodes_messages_and_fields_stop_the_launch() {
    for (platform, text) in [
        (Platform::Bmg, "lrp (16|M0) r2.0<1>:f r3.0<1;0>:f r4.0<1;0>:f r5.0<1>:f"),
        (Platform::Bmg, "math.tanh (16|M0) r2.0<1>:f r3.0<1;1,0>:f"),
        (Platform::Bmg, "add (16|M0) r2.0<1>:f r3.0<1;1,0>:f r4.0<1;1,0>:d"),
        (Platform::Bmg, "mov (16|M0) r2.0<1>:hf8 r3.0<1;1,0>:hf"),
        (Platform::Bmg, "mov (1|M0) r2.0<1>:ud dbg0.0<0;1,0>:ud"),
        (Platform::Bmg, "mov (32|M0) r127.0<1>:ud 0x0:ud"),
        (Platform::Bmg, "mov (16|M0) r2.0<1>:ud 0x0:ud {Breakpoint}"),
        (Platform::Bmg, "(f0.0.anyv) mov (16|M0) r2.0<1>:ud 0x0:ud"),
        (Platform::Bmg, "send.smpl (16|M0) r2 r4 null:0 0x0 0x04440001"),
        (Platform::Bmg, "send.ugm (1|M0) r2 r4 null:0 0x0 0x02100403"),
        (Platform::Bmg, "send.dc1 (16|M0) r2 r4 null:0 0x0 0x082411FF"),
        (Platform::Dg2, "add (8|M0) r2.0<1>:q r4.0<1;1,0>:q 1:w"),
        (Platform::Dg2, "illegal"),
    ] {
        let Err(Error::Fault(fault)) = run(platform, &["nop", text]) else {
            panic!("`{text}` ran")
        };
        assert!(matches!(fault.cause, Cause::Unknown(_)), "{fault}");
        assert_eq!((fault.offset, fault.instruction.as_str()), (16, text));
    }
}

#[test]
fn an_unknown_instruction_that_is_not_reached_does_no_harm() {
    assert_eq!(run(Platform::Bmg, &["(W) jmpi L32", "illegal"]).unwrap().instructions, 2);
}

#[test]
fn a_loop_that_never_ends_is_an_error() {
    let Err(Error::Fault(fault)) = run(Platform::Bmg, &["nop", "(W) jmpi L0"]) else {
        panic!("it ended")
    };
    assert_eq!(fault.cause, Cause::SpinDeadlock { polled: None });
}
