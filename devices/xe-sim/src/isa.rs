//! Decoded instructions. Registers are byte offsets into [`Registers`], and labels are indices.

use crate::fault::{AccessKind, Space, Step};
use crate::registers::Registers;
use crate::softfloat::Format;

/// A bit for each lane.
pub type Mask = u32;

pub fn first_lanes(count: usize) -> Mask {
    ((1u64 << count) - 1) as Mask
}

pub fn lanes(mut mask: Mask) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        lane
    })
}

pub struct Instruction {
    /// The instruction's own lanes, counted from its first.
    pub lanes: Mask,
    /// Which of the thread's lanes is its first.
    pub first_lane: u8,
    /// It runs in disabled lanes too.
    pub no_mask: bool,
    pub predicate: Option<Predicate>,
    pub operation: Operation,
}

#[derive(Clone, Copy)]
pub struct Predicate {
    /// The first lane's bit, among all flag registers.
    pub flag: u8,
    pub inverted: bool,
    pub combine: Combine,
}

/// How flags are combined, in groups of a width.
#[derive(Clone, Copy)]
pub enum Combine {
    No,
    Any(u8),
    All(u8),
    /// The same lane of both flag registers.
    EitherRegister,
    BothRegisters,
}

pub enum Operation {
    Nothing,
    Alu(Alu),
    /// One that reads or writes a register with a life of its own: cr0, tm0 or ce.
    StateAlu(Alu),
    Dpas(Dpas),
    Access(Access),
    Branch(Branch),
    SignalBarrier {
        payload: u16,
    },
    WaitForBarrier {
        id: Operand,
    },
    Block2d(Block2d),
    Fence(Fence),
    EndThread,
    /// Stops the launch if it is ever reached.
    Unknown(Box<str>),
}

/// A load, store or prefetch of rectangles of a matrix.
pub struct Block2d {
    pub header: u16,
    /// Added to the header's x and y.
    pub offset: [i16; 2],
    /// The registers and their size. A prefetch has none.
    pub data: Option<(u16, u16)>,
    pub element_bytes: u8,
    pub caching: Caching,
    pub stores: bool,
    pub transposes: bool,
    /// Each word gets neighbours of one column, as `dpas` takes them.
    pub packs_rows: bool,
}

#[derive(Clone, Copy)]
pub enum Branch {
    /// The whole thread jumps.
    Jump(Target),
    /// Lanes leave, to wait at `target`. If none stays, the thread goes on at `join`.
    Forward {
        join: u32,
        target: u32,
    },
    /// The active lanes leave for `end`, and those that wait at the next instruction go on.
    Else {
        end: u32,
    },
    /// Lanes go round again, while the others wait at the next instruction.
    Backward {
        target: u32,
    },
    /// If no lane is active here, the thread goes on at the next join.
    Join {
        next: u32,
    },
    /// The return address and the call mask go to `link`.
    Call {
        link: u16,
        target: Target,
    },
    Return {
        link: u16,
    },
}

#[derive(Clone, Copy)]
pub enum Target {
    Index(u32),
    /// An address in a register, plus `base`.
    Register {
        at: u16,
        base: u32,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    B,
    Ub,
    W,
    Uw,
    D,
    Ud,
    Q,
    Uq,
    Bf8,
    Hf,
    Bf,
    Tf32,
    F,
    Df,
}

impl Type {
    pub fn size(self) -> usize {
        match self {
            Type::B | Type::Ub | Type::Bf8 => 1,
            Type::W | Type::Uw | Type::Hf | Type::Bf => 2,
            Type::D | Type::Ud | Type::F | Type::Tf32 => 4,
            Type::Q | Type::Uq | Type::Df => 8,
        }
    }

    pub fn bits(self) -> u32 {
        8 * self.size() as u32
    }

    pub fn is_signed(self) -> bool {
        matches!(self, Type::B | Type::W | Type::D | Type::Q)
    }

    /// How a float is stored; none for integers.
    pub fn format(self) -> Option<Format> {
        match self {
            Type::Bf8 => Some(Format::BF8),
            Type::Hf => Some(Format::HALF),
            Type::Bf => Some(Format::BFLOAT),
            Type::F | Type::Tf32 => Some(Format::SINGLE),
            Type::Df => Some(Format::DOUBLE),
            _ => None,
        }
    }

    /// The least and greatest values of an integer type.
    pub fn limits(self) -> (i128, i128) {
        let least = if self.is_signed() { -1 << (self.bits() - 1) } else { 0 };
        (least, least + (1 << self.bits()) - 1)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Place {
    Null,
    Immediate(u64),
    /// Eight 4-bit integers.
    Nibbles(u32),
    /// Four 8-bit floats: a sign, an exponent of 3 bits with a bias of 3, and 4 bits of fraction.
    SmallFloats(u32),
    /// Lanes are `pitch` bytes apart.
    Linear {
        at: u16,
        pitch: u8,
    },
    Region {
        at: u16,
        region: Region,
    },
    /// a0 gives the start: of the whole region, or with `per_row` of each row.
    Indirect {
        address: u16,
        offset: i16,
        per_row: bool,
        region: Region,
    },
}

/// Rows of lanes, with strides in bytes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Region {
    pub row_pitch: u16,
    pub width_log2: u8,
    pub pitch: u8,
}

impl Region {
    pub fn offset(self, lane: usize) -> usize {
        let column = lane & ((1 << self.width_log2) - 1);
        (lane >> self.width_log2) * self.row_pitch as usize + column * self.pitch as usize
    }
}

/// An operand. A destination has no modifiers.
#[derive(Clone, Copy, Debug)]
pub struct Operand {
    pub place: Place,
    pub ty: Type,
    /// On logic operations, this inverts the bits.
    pub negate: bool,
    pub absolute: bool,
    /// The register that holds the extra exponent bits, in IEEE division and root sequences.
    pub extension: Option<u8>,
}

impl Operand {
    pub const NULL: Operand = Operand::new(Place::Null, Type::Ub);

    pub const fn new(place: Place, ty: Type) -> Operand {
        Operand { place, ty, negate: false, absolute: false, extension: None }
    }

    pub fn is_modified(&self) -> bool {
        self.negate || self.absolute
    }
}

/// The lanes that an instruction writes, and those whose predicate holds.
#[derive(Clone, Copy)]
pub struct Enables {
    pub written: Mask,
    pub chosen: Mask,
}

pub type Executor = fn(&mut Registers, &Alu, Enables) -> Step;

pub struct Alu {
    pub execute: Executor,
    pub opcode: Opcode,
    pub lane_count: u8,
    pub saturate: bool,
    pub destination: Operand,
    /// Unused ones are null.
    pub sources: [Operand; 3],
    pub condition: Option<Condition>,
    /// Where the first lane's outcome of `condition` goes, among all flag registers.
    pub flag: Option<u8>,
    /// The accumulator lanes that are written besides the destination.
    pub accumulator: Option<Place>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Opcode {
    Mov,
    /// By the predicate.
    Select,
    /// A minimum or maximum, by the condition.
    Extreme,
    /// By the condition, applied to the third source.
    SelectByThird,
    Compare,
    Add,
    Add3,
    Multiply,
    /// The first source plus the product of the others.
    MultiplyAdd,
    /// Completes the 32-bit product that `mul` began in the accumulator, which is the third source.
    MultiplyHigh,
    MultiplyLow,
    AddCarry,
    SubtractBorrow,
    Average,
    DotProduct4,
    And,
    Or,
    Xor,
    Not,
    TruthTable(u8),
    ShiftLeft,
    ShiftRight,
    ShiftRightSigned,
    RotateLeft,
    RotateRight,
    ExtractField,
    FieldMask,
    InsertField,
    ReverseBits,
    CountBits,
    LeadingZeros,
    FirstBitHigh,
    FirstBitLow,
    Floor,
    Ceiling,
    RoundEven,
    Truncate,
    Fraction,
    /// From f32 to f16: adds 13 random bits to the mantissa, and truncates.
    RoundRandomly,
    Math(Function),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Function {
    Reciprocal,
    Log2,
    Exp2,
    Root,
    ReciprocalRoot,
    Sine,
    Cosine,
    /// The first steps of the IEEE sequences.
    DivisionSeed,
    RootSeed,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Condition {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Unordered,
    Overflow,
    /// The seed of an IEEE sequence is already the result.
    EarlyOut,
}

/// `D = C + A × B` on the systolic array, at depth 8.
pub struct Dpas {
    pub rows: u8,
    pub columns: u8,
    pub d: (u16, Type),
    pub c: Option<(u16, Type)>,
    pub b: (u16, Precision),
    pub a: (u16, Precision),
    /// It is `dpasw`, for which each of two fused threads has half of A's rows.
    pub shares_rows: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Precision {
    Integer { bits: u8, signed: bool },
    Float(Type),
}

/// A load, store or atomic, from either generation of messages.
pub struct Access {
    pub effect: Effect,
    pub space: Space,
    pub addresses: Addresses,
    /// With one, the addresses are offsets in it.
    pub surface: Option<crate::surface::Surface>,
    pub caching: Caching,
    /// An element's size in memory, and in a register.
    pub element_bytes: u8,
    pub register_bytes: u8,
    pub layout: Layout,
    pub result: Option<u16>,
    pub data: u16,
}

/// How an access to global memory uses its core's L1.
#[derive(Clone, Copy, PartialEq)]
pub enum Caching {
    Bypass,
    /// A load may find an old line. A store reaches memory soon, in no particular order.
    Through,
    /// A store stays until its line is evicted.
    WriteBack,
}

/// What a fence does to its core's L1.
#[derive(Clone, Copy, Default)]
pub struct Fence {
    /// It waits for the stores that are on their way.
    pub completes: bool,
    pub writes_back: bool,
    pub invalidates: bool,
}

impl Fence {
    pub const COMPLETE: Fence = Fence { completes: true, writes_back: false, invalidates: false };
    pub const CLEAN: Fence = Fence { writes_back: true, ..Fence::COMPLETE };
}

#[derive(Clone, Copy)]
pub enum Effect {
    Load,
    Store,
    Atomic(Atomic),
}

impl Effect {
    pub fn kind(self) -> AccessKind {
        match self {
            Effect::Load => AccessKind::Read,
            Effect::Store => AccessKind::Write,
            Effect::Atomic(_) => AccessKind::Atomic,
        }
    }
}

/// A lane's address is `registers[at + lane * bytes] * scale + offset`, cut to `bytes`.
#[derive(Clone, Copy)]
pub struct Addresses {
    pub at: u16,
    pub bytes: u8,
    pub scale: u8,
    pub offset: i32,
}

#[derive(Clone, Copy)]
pub enum Layout {
    /// Each lane moves the elements at its address that `components` marks. In the registers they
    /// form rows, `pitch` bytes apart.
    Lanes { components: u64, pitch: u16 },
    /// One address, and consecutive elements. With `masked_by`, they belong to so many lanes in
    /// turn, and only those of enabled lanes move.
    Block { count: u16, masked_by: Option<u8> },
}

#[derive(Clone, Copy, PartialEq)]
pub enum Atomic {
    Increment,
    Decrement,
    Load,
    Exchange,
    Add,
    Subtract,
    SignedMin,
    SignedMax,
    UnsignedMin,
    UnsignedMax,
    CompareExchange,
    FloatAdd,
    FloatSubtract,
    FloatMin,
    FloatMax,
    FloatCompareExchange,
    And,
    Or,
    Xor,
}

impl Atomic {
    pub fn operand_count(self) -> usize {
        match self {
            Atomic::Increment | Atomic::Decrement | Atomic::Load => 0,
            Atomic::CompareExchange | Atomic::FloatCompareExchange => 2,
            _ => 1,
        }
    }
}
