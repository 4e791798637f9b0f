//! Rust, and Intel's libraries, assume that floats round to nearest, keep subnormals and never
//! trap. A host program may have set its thread otherwise.

use std::arch::asm;

/// The sticky exception flags, in MXCSR and in the x87 status word alike.
const FLAGS: u16 = 0x3f;
const DEFAULT_MXCSR: u32 = 0x1f80;
const DEFAULT_X87_CONTROL: u16 = 0x37f;

/// Runs `work` in the default mode. Afterwards the thread has its own mode and exception flags
/// again, even after a panic.
#[inline]
pub fn with_default<T>(work: impl FnOnce() -> T) -> T {
    struct Restore(State);
    impl Drop for Restore {
        #[inline]
        fn drop(&mut self) {
            State::read().change_to(self.0);
        }
    }
    /// The optimiser moves arithmetic past a change of mode, but not out of a call.
    #[inline(never)]
    fn apart<T>(work: impl FnOnce() -> T) -> T {
        work()
    }
    let callers = Restore(State::read());
    callers.0.change_to(callers.0.in_default_mode());
    std::hint::black_box(apart(std::hint::black_box(work)))
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct State {
    mxcsr: u32,
    x87_control: u16,
    x87_flags: u16,
}

impl State {
    #[inline]
    fn read() -> State {
        let (mut mxcsr, mut x87_control, status): (u32, u16, u16);
        (mxcsr, x87_control) = (0, 0);
        // SAFETY: these write only the three variables.
        unsafe {
            asm!(
                "stmxcsr [{}]", "fnstcw [{}]", "fnstsw ax",
                in(reg) &raw mut mxcsr, in(reg) &raw mut x87_control, out("ax") status,
                options(nostack),
            );
        }
        State { mxcsr, x87_control, x87_flags: status & FLAGS }
    }

    /// It keeps the flags, so that a thread in the default mode needs no change.
    #[inline]
    fn in_default_mode(self) -> State {
        let mxcsr = DEFAULT_MXCSR | self.mxcsr & u32::from(FLAGS);
        State { mxcsr, x87_control: DEFAULT_X87_CONTROL, ..self }
    }

    /// `self` is the thread's state. Writing is slow, so only what differs is written.
    #[inline]
    fn change_to(self, wanted: State) {
        if self.mxcsr != wanted.mxcsr {
            // SAFETY: the value has no reserved bit.
            unsafe { asm!("ldmxcsr [{}]", in(reg) &raw const wanted.mxcsr, options(nostack)) };
        }
        if (self.x87_control, self.x87_flags) != (wanted.x87_control, wanted.x87_flags) {
            let mut environment = [0u16; 14];
            // SAFETY: the environment has 28 bytes, and starts with the control and status words.
            unsafe {
                asm!("fnstenv [{}]", in(reg) &raw mut environment, options(nostack));
                environment[0] = wanted.x87_control;
                environment[2] = environment[2] & !FLAGS | wanted.x87_flags;
                asm!("fldenv [{}]", in(reg) &raw const environment, options(nostack));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::hint::black_box;

    use super::*;

    #[test]
    fn work_has_the_default_mode_and_leaves_no_trace() {
        // Rounding up, subnormals flushed, a trap on division by zero, and one flag raised.
        let odd = State { mxcsr: 0xddc1, x87_control: 0x87b, x87_flags: 1 };
        let usual = State::read();
        usual.change_to(odd);
        let (inside, bits) = with_default(|| {
            let results =
                [black_box(1f32) + 1e-10, black_box(1e-38f32) / 2.0, 1.0 / black_box(0.0)];
            (State::read(), results.map(f32::to_bits))
        });
        let after = State::read();
        after.change_to(usual);
        assert_eq!(bits, [1.0, 1e-38 / 2.0, f32::INFINITY].map(f32::to_bits));
        assert_eq!((inside.x87_control, after), (DEFAULT_X87_CONTROL, odd));
    }
}
