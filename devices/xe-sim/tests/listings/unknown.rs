//! The simulator never guesses: what it does not know stops the launch, with the instruction's text.

use xe_sim::{Cause, Error, Platform};

use crate::run;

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
        (Platform::Bmg, "(f0.0.x) mov (16|M0) r2.0<1>:ud 0x0:ud"),
        (Platform::Bmg, "send.smpl (16|M0) r2 r4 null:0 0x0 0x04440001"),
        (Platform::Bmg, "send.ugm (1|M0) r2 r4 null:0 0x0 0x0210043C"),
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
