//! What an instruction does.

use std::rc::Rc;

use ptxe_intrinsics::Groups;
use ptxe_visa_snippets::Snippet;
pub use rspirv::spirv::{FPRoundingMode, Op as Spv, OpenclStd100Op as Cl};

use super::{Effects, FunctionId, Slot, Type, Value, Var};
use crate::Argument;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Op {
    Constant(u64),
    /// A register that was never written. It reads as zero.
    Undefined,
    Input(Input),
    /// The address of a slot in the local space.
    SlotAddress(Slot),
    /// A parameter of a block.
    Param,
    /// A value that a pass has replaced. It lies in no block.
    Replaced(Value),
    Get(Var),
    Set(Var),

    Spirv(Spv),
    OpenCl(Cl),
    Rounded(Spv, FPRoundingMode),
    /// A float add, subtract or multiply that PTX allows to be fused.
    Contractible(Spv),
    /// Turns a subnormal f32 into a zero of its sign. With a witness and a limit behind it, does
    /// so wherever the witness is the smaller of these in magnitude.
    Flush,
    /// An f32 that may be flushed, if that lets the whole kernel be built to flush.
    MayFlush,
    /// Joins integers into a wider one, lowest first.
    Pack,
    /// The nth piece of an integer, as wide as the result.
    Part(u8),
    /// The nth result of a tuple.
    Result(u8),
    Builtin(Rc<String>, Effects),
    Visa(Rc<Snippet>),
    /// Takes the mask of the lanes or the id of the barrier that it waits for, then its inputs.
    Deferred(Rc<Deferred>),
    Call(FunctionId),

    /// Takes the address. A vector gives a tuple.
    Load(Access),
    /// Takes the address and each element.
    Store(Access),
    /// Takes the address and the operands of a relaxed atomic.
    Atomic(Spv, Access),
    /// Copies this many bytes from the second local address to the first.
    Copy(u32),
    Fence(Ordering, Scope),
    /// Whether a generic address lies in a space.
    InSpace(Space),

    /// Takes the member mask, the value and the lane.
    Shuffle,
    /// Takes the member mask and the predicate.
    Ballot,
    /// Takes the member mask.
    SyncWarp,
    /// All lanes of the warp come to this very place. Takes the full member mask.
    Converge,
    ActiveMask,
    /// A reduction over the active lanes.
    Reduce(Spv),
    /// A barrier of the whole block. Takes its id.
    Barrier {
        orders_global: bool,
    },
    /// Notes that the barrier with this id is used with a thread count.
    CountedBarrier,
    /// Arrives at a barrier with a count. Takes the count, a vote, the id, and whether to wait;
    /// gives the number of votes.
    Arrive,
    /// The sum over the block's live threads, which all wait for it.
    BlockSum,
    /// Lets other threads of the block run.
    Yield,
    /// The two halves of the barrier of a cluster.
    ClusterArrive,
    ClusterWait,
    /// Asks the warp to run the errand with this number at its next meeting. Takes its operands.
    Recruit(u32),

    /// The pointer to the start of a slot's memory, which is an array of this type.
    SlotPointer(Slot, Type),
    /// Takes a pointer and a signed index of elements of this type.
    Index(Type),
    /// Copies this many words between two private pointers.
    CopyWords(u32),
}

/// A form of the table whose route depends on the kernel's facts.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Deferred {
    /// As it was written.
    pub name: String,
    pub row: usize,
    pub groups: Groups,
    /// Which inputs were constants. Its effects hold only if routing sees no others.
    pub constants: Vec<bool>,
    /// It is one of the user's instructions, not a part of a routine.
    pub is_explained: bool,
    pub effects: Effects,
}

/// What the launch or the device tells a thread.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Input {
    ThreadId(u8),
    BlockSize(u8),
    BlockId(u8),
    GridSize(u8),
    Lane,
    /// The block's place in its cluster, if that has several.
    ClusterRank,
    Hidden(Argument),
    /// Part of the kernel's parameter with this index: all of it, or one word of a struct.
    Parameter {
        index: u16,
        word: u16,
        bytes: u8,
    },
    /// The generic address at which a space starts.
    SharedWindow,
    LocalWindow,
    /// The pointer to the start of shared memory.
    SharedPointer,
    /// Where dynamic shared memory starts, which is known once all functions are translated.
    DynamicShared,
    /// Where the shared variables of routines start, which is behind the dynamic part.
    RoutineShared,
    /// The address of the tensor memory of the cluster's first block.
    TensorMemory,
    /// What turns a device's address into one in the constant space: minus that of the module's data.
    ConstantOrigin,
    /// The local addresses of the stack for recursion and `alloca`, and of its 32-bit depth.
    Stack,
    StackDepth,
}

impl Input {
    pub fn ty(self) -> Type {
        match self {
            Self::ThreadId(_)
            | Self::BlockSize(_)
            | Self::BlockId(_)
            | Self::GridSize(_)
            | Self::Lane
            | Self::ClusterRank => Type::I32,
            Self::Hidden(
                Argument::DynamicSharedBytes
                | Argument::Multiprocessors
                | Argument::WarpSlots
                | Argument::ClockMhz
                | Argument::BlockExtent { .. },
            ) => Type::I32,
            Self::Parameter { bytes, .. } => Type::integer(bytes.into()),
            Self::SharedPointer => Type::Pointer(super::Storage::Shared),
            _ => Type::I64,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Space {
    Generic,
    /// Constant memory too.
    Global,
    Shared,
    Local,
    /// Local memory that is known to lie in one slot; the address counts from its start.
    Slot(Slot),
    Param,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    pub space: Space,
    pub element: Type,
    pub lanes: u8,
    /// For a volatile, relaxed or atomic access: the threads that must see it.
    pub scope: Option<Scope>,
}

impl Access {
    pub fn plain(space: Space, element: Type) -> Self {
        Self { space, element, lanes: 1, scope: None }
    }

    pub fn bytes(self) -> u32 {
        self.element.bytes() * u32::from(self.lanes)
    }

    /// Whether it must reach past the cache of its own block's core.
    pub fn is_seen_by_other_blocks(self) -> bool {
        self.scope > Some(Scope::Block) && matches!(self.space, Space::Global | Space::Generic)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Scope {
    Block,
    Device,
    System,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ordering {
    Acquire,
    Release,
    AcquireRelease,
    Sequential,
}

/// Only of what is common, since most maps of the compiler have an operation in their keys.
impl std::hash::Hash for Op {
    #[inline(always)]
    fn hash<Hasher: std::hash::Hasher>(&self, state: &mut Hasher) {
        std::mem::discriminant(self).hash(state);
        match self {
            Self::Constant(bits) => bits.hash(state),
            Self::Spirv(op) | Self::Contractible(op) | Self::Rounded(op, _) => op.hash(state),
            Self::OpenCl(op) => op.hash(state),
            Self::Part(index) | Self::Result(index) => index.hash(state),
            Self::Index(ty) => ty.hash(state),
            Self::Input(input) => input.hash(state),
            Self::SlotAddress(slot) | Self::SlotPointer(slot, _) => slot.hash(state),
            Self::Deferred(deferred) => deferred.hash(state),
            _ => {}
        }
    }
}

/// No builtin's name starts so.
const ROUTINE_PREFIX: &str = "ptxe.";

impl Op {
    /// To all passes, a routine that is not inlined is a builtin with the effects of its code.
    pub fn call_of_routine(name: &str, effects: Effects) -> Self {
        Self::Builtin(Rc::new(format!("{ROUTINE_PREFIX}{name}")), effects)
    }

    pub fn called_routine(&self) -> Option<&str> {
        match self {
            Self::Builtin(name, _) => name.strip_prefix(ROUTINE_PREFIX),
            _ => None,
        }
    }

    pub fn is_leaf(&self) -> bool {
        matches!(
            self,
            Self::Constant(_)
                | Self::Undefined
                | Self::Input(_)
                | Self::SlotAddress(_)
                | Self::SlotPointer(..)
        )
    }

    /// Whether the result depends on the arguments alone.
    #[inline]
    pub fn is_pure(&self) -> bool {
        if let Self::Deferred(deferred) = self {
            return !deferred.effects.contains(Effects::OPAQUE);
        }
        !matches!(self, Self::Spirv(Spv::ReadClockKHR))
            && !self.crosses_lanes()
            && matches!(
                self,
                Self::Spirv(_)
                    | Self::OpenCl(_)
                    | Self::Rounded(..)
                    | Self::Contractible(_)
                    | Self::Flush
                    | Self::MayFlush
                    | Self::Pack
                    | Self::Part(_)
                    | Self::Result(_)
                    | Self::InSpace(_)
                    | Self::Index(_)
            )
    }

    /// Whether it is one of SPIR-V's group or subgroup instructions, which a user's row may name.
    pub fn crosses_lanes(&self) -> bool {
        use Spv::*;
        let &Self::Spirv(op) = self else { return false };
        op >= GroupAll
            && [
                GroupAll..=GroupSMax,
                GroupNonUniformElect..=GroupNonUniformQuadSwap,
                SubgroupBallotKHR..=SubgroupReadInvocationKHR,
                SubgroupShuffleINTEL..=SubgroupShuffleXorINTEL,
            ]
            .iter()
            .any(|range| range.contains(&op))
    }

    /// Whether it may run even where the program would not have run it.
    pub fn is_speculatable(&self) -> bool {
        match self {
            Self::Spirv(Spv::UDiv | Spv::SDiv | Spv::UMod | Spv::SRem | Spv::SMod) => false,
            Self::Get(_) => true,
            other => other.is_pure(),
        }
    }

    /// Whether it must stay although nothing uses its result.
    pub fn has_effect(&self, ty: Type) -> bool {
        ty == Type::Void || self.does(Effects::MEMORY | Effects::WAITS | Effects::NEEDS_ROUNDS)
    }

    pub fn is_deferred(&self) -> bool {
        matches!(self, Self::Deferred(_))
    }

    pub fn access(&self) -> Option<Access> {
        match self {
            Self::Load(access) | Self::Store(access) | Self::Atomic(_, access) => Some(*access),
            _ => None,
        }
    }

    pub fn access_mut(&mut self) -> Option<&mut Access> {
        match self {
            Self::Load(access) | Self::Store(access) | Self::Atomic(_, access) => Some(access),
            _ => None,
        }
    }

    pub fn set_space(&mut self, space: Space) {
        if let Some(access) = self.access_mut() {
            access.space = space;
        }
    }

    /// Whether it waits for the lanes of a member mask.
    pub fn syncs_warp(&self) -> bool {
        match self {
            Self::Deferred(deferred) => deferred.effects.contains(Effects::WAITS_FOR_LANES),
            other => {
                matches!(other, Self::Shuffle | Self::Ballot | Self::SyncWarp | Self::Converge)
            }
        }
    }

    /// Whether it waits for all live threads of the block.
    pub fn syncs_block(&self) -> bool {
        match self {
            Self::Deferred(deferred) => deferred.effects.contains(Effects::WAITS_FOR_BLOCK),
            other => matches!(other, Self::Barrier { .. } | Self::BlockSum),
        }
    }

    /// Whether the lanes of a subgroup take part together.
    pub fn is_collective(&self) -> bool {
        self.does(Effects::USES_WARP)
    }
}
