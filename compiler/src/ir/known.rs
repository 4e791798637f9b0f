//! What a short look at a value's definition proves about its bits.

use super::*;

const MAX_DEPTH: u32 = 6;
const MAX_BLOCK_THREADS: u64 = 1024;

impl Function {
    /// A number that the unsigned value never exceeds.
    pub fn upper_bound(&self, value: Value) -> u64 {
        self.bound_within(value, MAX_DEPTH)
    }

    fn bound_within(&self, value: Value, depth: u32) -> u64 {
        let inst = &self[value];
        let all = inst.ty.mask();
        let of = |index: usize| self.bound_within(inst.args[index], depth - 1);
        let count =
            || self.constant_of(inst.args[1]).filter(|&count| count < inst.ty.bits().into());
        // Where one operand may be anything, the other need not be looked at.
        let bounded = |index: usize| Some(of(index)).filter(|&bound| bound < all);
        let bound = match inst.op {
            Op::Constant(bits) => Some(bits),
            Op::Input(Input::ThreadId(_)) => Some(MAX_BLOCK_THREADS - 1),
            Op::Input(Input::BlockSize(_)) => Some(MAX_BLOCK_THREADS),
            Op::Input(Input::Lane) => Some(31),
            _ if depth == 0 => None,
            Op::Spirv(Spv::UConvert | Spv::UDiv | Spv::UMod) => Some(of(0)),
            Op::Spirv(Spv::BitwiseAnd) | Op::OpenCl(Cl::u_min) => Some(of(0).min(of(1))),
            Op::Spirv(Spv::BitwiseOr | Spv::BitwiseXor) => {
                bounded(0).and_then(|first| u64::MAX.checked_shr((first | of(1)).leading_zeros()))
            }
            Op::Spirv(Spv::IAdd) => bounded(0).and_then(|first| first.checked_add(of(1))),
            Op::Spirv(Spv::IMul) => of(0).checked_mul(of(1)),
            Op::Spirv(Spv::ShiftLeftLogical) => {
                count().and_then(|count| of(0).checked_mul(1 << count))
            }
            Op::Spirv(Spv::ShiftRightLogical) => count().map(|count| of(0) >> count),
            Op::Spirv(Spv::Select) => bounded(1).map(|first| first.max(of(2))),
            _ => None,
        };
        bound.map_or(all, |bound| bound.min(all))
    }

    /// The bits from `shift` on, if a constant alone decides them, as in a matrix descriptor.
    pub fn bits_above(&self, value: Value, shift: u64) -> Option<u64> {
        let (least, most) = self.range_within(value, MAX_DEPTH)?;
        let high = least.checked_shr(shift.try_into().ok()?)?;
        (high == most >> shift).then_some(high)
    }

    /// None unless a constant has been joined to the value.
    fn range_within(&self, value: Value, depth: u32) -> Option<(u64, u64)> {
        let (inst, depth) = (&self[value], depth.checked_sub(1)?);
        match (&inst.op, &inst.args[..]) {
            (Op::Spirv(Spv::BitwiseOr), &[rest, constant]) => {
                let least = self.constant_of(constant)?;
                Some((least, least | u64::MAX.checked_shr(self.upper_bound(rest).leading_zeros())?))
            }
            (Op::Spirv(Spv::IAdd), &[left, right]) => {
                let (least, most) = self.range_within(left, depth)?;
                let most = most.checked_add(self.upper_bound(right))?;
                (most <= inst.ty.mask()).then_some((least, most))
            }
            (Op::Spirv(Spv::UConvert) | Op::Part(0), &[whole]) => {
                let ((least, most), kept) = (self.range_within(whole, depth)?, inst.ty.mask());
                ((least ^ most) & !kept == 0).then_some((least & kept, most & kept))
            }
            _ => None,
        }
    }

    /// What a condition is about: the same for its negation, and for other comparisons of its operands.
    pub fn subject_of(&self, mut condition: Value) -> Values {
        while let Some(&[inner]) = self.operands_of(condition, Spv::LogicalNot) {
            condition = inner;
        }
        let operands = self[condition].args.iter().copied();
        let mut subject: Values =
            operands.filter(|&operand| self.constant_of(operand).is_none()).collect();
        if subject.is_empty() {
            subject.push(condition);
        }
        subject.sort_unstable();
        subject
    }

    /// How many low bits are always zero.
    pub fn trailing_zeros(&self, value: Value) -> u32 {
        self.zeros_within(value, MAX_DEPTH)
    }

    fn zeros_within(&self, value: Value, depth: u32) -> u32 {
        let inst = &self[value];
        let of = |index: usize| self.zeros_within(inst.args[index], depth - 1);
        let zeros = match inst.op {
            Op::Constant(bits) => bits.trailing_zeros(),
            Op::SlotAddress(slot) => self.slots[slot.index()].align.trailing_zeros(),
            // The local window is aligned for each slot in it, and is only ever added to one.
            Op::Input(Input::LocalWindow) => u32::MAX,
            Op::Input(Input::SharedWindow) => 4,
            _ if depth == 0 => 0,
            Op::Spirv(Spv::UConvert | Spv::SConvert) => of(0),
            Op::Spirv(Spv::IAdd | Spv::ISub | Spv::BitwiseOr) => of(0).min(of(1)),
            Op::Spirv(Spv::BitwiseAnd) => of(0).max(of(1)),
            Op::Spirv(Spv::IMul) => of(0) + of(1),
            Op::Spirv(Spv::ShiftLeftLogical) => {
                self.constant_of(inst.args[1]).map_or(0, |count| of(0) + count.min(64) as u32)
            }
            _ => 0,
        };
        zeros.min(inst.ty.bits())
    }
}
