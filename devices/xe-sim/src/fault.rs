//! Why a kernel cannot be loaded, launched or finished.

use std::fmt;

use crate::memory::Unmapped;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Zebin(#[from] ptxe_zebin::Error),
    #[error("kernel `{kernel}` cannot be simulated: {reason}")]
    Refused { kernel: String, reason: String },
    #[error(transparent)]
    Fault(Box<Fault>),
}

/// What stopped a launch, and where.
#[derive(Debug, thiserror::Error)]
#[error(
    "kernel `{kernel}`, block {}, thread {}: {cause}\n  at {offset:#06x}: {instruction}",
    Triple(*block),
    Triple(*thread)
)]
pub struct Fault {
    pub kernel: String,
    pub block: [u32; 3],
    /// The work-item, by its local id.
    pub thread: [u32; 3],
    pub cause: Cause,
    /// The instruction's place in the kernel's code, and its text.
    pub offset: u32,
    pub instruction: String,
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Cause {
    #[error("{access} of {size} bytes at {space} address {address:#x} {why}")]
    BadAddress { access: AccessKind, space: Space, address: u64, size: usize, why: Unmapped },
    #[error("{access} of {size} bytes at {space} address {address:#x} is misaligned")]
    Misaligned { access: AccessKind, space: Space, address: u64, size: usize },
    #[error(
        "race on shared address {address:#x}: no barrier orders this {access} and \
         the {other_access} by thread {}",
        Triple(*other_thread)
    )]
    Race { access: AccessKind, address: u64, other_access: AccessKind, other_thread: [u32; 3] },
    #[error("deadlock: it waits at barrier {barrier}, {}", match ended {
        Some(thread) => format!("which thread {} never reaches, as it has ended", Triple(*thread)),
        None => "and every other thread of the block waits too".to_owned(),
    })]
    BarrierDeadlock { barrier: u8, ended: Option<[u32; 3]> },
    #[error("deadlock: every thread is waiting, and this one {}", describe_spin(*polled))]
    SpinDeadlock { polled: Option<(Space, u64)> },
    #[error(
        "deadlock: it polls global address {address:#x}, about which an L1 and memory disagree: \
         a fence or a cache control is missing"
    )]
    IncoherentSpin { address: u64 },
    #[error(
        "deadlock: it {}, and so starves thread {}, with which it is fused",
        describe_spin(*polled),
        Triple(*partner)
    )]
    StarvingSpin { polled: Option<(Space, u64)>, partner: [u32; 3] },
    #[error("the kernel raised a software exception (a trap)")]
    Trap,
    #[error("the code breaks a rule of the hardware: {0}")]
    Illegal(String),
    #[error("the simulator does not know {0}")]
    Unknown(String),
}

fn describe_spin(polled: Option<(Space, u64)>) -> String {
    match polled {
        Some((space, address)) => {
            format!("polls {space} address {address:#x}, which nothing changes")
        }
        None => "is in a loop that never ends".to_owned(),
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AccessKind {
    Read,
    Write,
    Atomic,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    Global,
    Shared,
    /// A hardware thread's spills and private variables.
    Scratch,
    /// The arguments and local ids that a thread loads as it starts.
    Payload,
}

/// A fault before its place is known.
pub(crate) struct LaneFault {
    /// Counted from the instruction's first lane; none if all are to blame.
    pub lane: Option<usize>,
    pub cause: Cause,
}

pub(crate) type Step<T = ()> = Result<T, Box<LaneFault>>;

impl Cause {
    /// A card would hang.
    pub fn is_deadlock(&self) -> bool {
        use Cause::*;
        matches!(
            self,
            BarrierDeadlock { .. }
                | SpinDeadlock { .. }
                | IncoherentSpin { .. }
                | StarvingSpin { .. }
        )
    }

    #[cold]
    pub(crate) fn in_lane(self, lane: usize) -> Box<LaneFault> {
        Box::new(LaneFault { lane: Some(lane), cause: self })
    }
}

impl From<Cause> for Box<LaneFault> {
    #[cold]
    fn from(cause: Cause) -> Self {
        Box::new(LaneFault { lane: None, cause })
    }
}

pub(crate) struct Triple(pub [u32; 3]);

impl fmt::Display for Triple {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let [x, y, z] = self.0;
        write!(formatter, "({x}, {y}, {z})")
    }
}

impl fmt::Display for AccessKind {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            AccessKind::Read => "read",
            AccessKind::Write => "write",
            AccessKind::Atomic => "atomic access",
        })
    }
}

impl fmt::Display for Space {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Space::Global => "global",
            Space::Shared => "shared",
            Space::Scratch => "private",
            Space::Payload => "payload",
        })
    }
}
