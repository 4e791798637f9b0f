//! Follows integer arithmetic from *roots*, such as the address of a slot, and rewrites each value
//! that is one root plus an offset as that offset. The passes for spaces and slots are built on it.

use crate::analysis::reverse_postorder;
use crate::ir::{Function, Op, Rewrite, Space, Spv, Type, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// Not reached yet, or never written.
    Unset,
    /// Holds no root.
    Plain,
    Root(Value),
    /// May hold any root.
    Unknown,
}

impl Origin {
    fn join(self, other: Self) -> Self {
        match (self, other) {
            (Self::Unset, known) | (known, Self::Unset) => known,
            _ if self == other => self,
            _ => Self::Unknown,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Rules<'r> {
    pub is_root: &'r dyn Fn(&Op) -> bool,
    /// Roots fit in 32 bits, so they survive conversions between 32 and 64.
    pub are_short: bool,
    /// Roots may come back through memory and through arithmetic that is not followed.
    pub may_return: bool,
}

pub struct Rebased {
    origins: Vec<Origin>,
    offsets: Vec<Option<Value>>,
}

impl Rebased {
    pub fn origin(&self, value: Value) -> Origin {
        self.origins.get(value.index()).copied().unwrap_or(Origin::Unknown)
    }

    /// The value without its root.
    pub fn offset(&self, value: Value) -> Value {
        self.offsets.get(value.index()).copied().flatten().unwrap_or(value)
    }
}

/// Computes offsets beside all values that have a root, and uses them in differences and
/// comparisons. `visit` sees every other instruction. What nothing uses is left to the simplifier.
pub fn rebase(
    function: &mut Function,
    rules: Rules,
    mut visit: impl FnMut(&mut Function, Value, &Rebased) -> Rewrite,
) {
    let order = reverse_postorder(function);
    let mut rebased = Rebased {
        origins: find_origins(function, &order, rules),
        offsets: vec![None; function.insts.len()],
    };
    for index in 0..rebased.origins.len() {
        if (rules.is_root)(&function.insts[index].op) {
            rebased.offsets[index] = Some(function.constant(Type::I64, 0));
        }
    }
    // Replacements wait until the end, so that operands keep their origins.
    let mut replacements = Vec::new();
    let mut rooted_params = vec![Vec::new(); function.blocks.len()];
    for &block in &order {
        for (position, param) in function[block].params.clone().into_iter().enumerate() {
            if let Origin::Root(_) = rebased.origin(param) {
                rebased.offsets[param.index()] =
                    Some(function.new_param(block, function.ty(param)));
                rooted_params[block.index()].push(position);
            }
        }
        function.rewrite_block(block, |function, value| {
            let inst = &function[value];
            let on_offsets = |function: &mut Function, op: Op| {
                let args: crate::ir::Values =
                    function[value].args.iter().map(|&arg| rebased.offset(arg)).collect();
                function.push(op, function.ty(value), &args)
            };
            if let Origin::Root(_) = rebased.origin(value) {
                let op = if inst.op == Op::Spirv(Spv::UConvert) {
                    Op::Spirv(Spv::SConvert)
                } else {
                    inst.op.clone()
                };
                rebased.offsets[value.index()] = Some(on_offsets(function, op));
                return Rewrite::Keep;
            }
            let relation = match (&inst.op, &inst.args[..]) {
                (&Op::Spirv(op), &[left, right])
                    if matches!(rebased.origin(left), Origin::Root(_))
                        && rebased.origin(left) == rebased.origin(right) =>
                {
                    relation_of_offsets(op)
                }
                _ => None,
            };
            let outcome = match relation {
                Some(op) => Rewrite::With(on_offsets(function, Op::Spirv(op))),
                None => visit(function, value, &rebased),
            };
            match outcome {
                Rewrite::With(new) => {
                    replacements.push((value, new));
                    Rewrite::Remove
                }
                other => other,
            }
        });
    }
    for &block in &order {
        for edge in &mut function[block].end.edges {
            for &position in &rooted_params[edge.target.index()] {
                edge.args.push(rebased.offset(edge.args[position]));
            }
        }
    }
    replacements.into_iter().for_each(|(old, new)| function.replace(old, new));
    function.apply_replacements();
}

/// What an operation on two values with one root becomes. Offsets may be negative.
fn relation_of_offsets(op: Spv) -> Option<Spv> {
    use Spv::*;
    Some(match op {
        ISub | IEqual | INotEqual => op,
        ULessThan | SLessThan => SLessThan,
        ULessThanEqual | SLessThanEqual => SLessThanEqual,
        UGreaterThan | SGreaterThan => SGreaterThan,
        UGreaterThanEqual | SGreaterThanEqual => SGreaterThanEqual,
        _ => return None,
    })
}

fn find_origins(function: &Function, order: &[crate::ir::Block], rules: Rules) -> Vec<Origin> {
    let initial = |(index, inst): (u32, &crate::ir::Inst)| match &inst.op {
        op if (rules.is_root)(op) => Origin::Root(Value(index)),
        op if op.is_leaf() && *op != Op::Undefined => Origin::Plain,
        _ => Origin::Unset,
    };
    let mut origins: Vec<Origin> = (0..).zip(&function.insts).map(initial).collect();
    function[Function::ENTRY]
        .params
        .iter()
        .for_each(|param| origins[param.index()] = Origin::Plain);
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        let mut raise = |origins: &mut [Origin], value: Value, origin: Origin| {
            let joined = origins[value.index()].join(origin);
            has_changed |= std::mem::replace(&mut origins[value.index()], joined) != joined;
        };
        for &block in order {
            for &value in &function[block].insts {
                let origin = origin_of(function, value, &origins, rules);
                raise(&mut origins, value, origin);
            }
            for edge in &function[block].end.edges {
                for (&param, arg) in function[edge.target].params.iter().zip(&edge.args) {
                    let origin = origins[arg.index()];
                    raise(&mut origins, param, origin);
                }
            }
        }
    }
    origins
}

fn origin_of(function: &Function, value: Value, origins: &[Origin], rules: Rules) -> Origin {
    use Origin::*;
    let inst = &function[value];
    let can_hold_root = |ty: Type| ty == Type::I64 || (rules.are_short && ty == Type::I32);
    if !can_hold_root(inst.ty) {
        return Plain;
    }
    let of = |index: usize| origins[inst.args[index].index()];
    match inst.op {
        Op::Spirv(op @ (Spv::IAdd | Spv::ISub)) => match (of(0), of(1)) {
            (Unset, _) | (_, Unset) => Unset,
            (left, Plain) => left,
            (Plain, right) if op == Spv::IAdd => right,
            (Root(left), Root(right)) if op == Spv::ISub && left == right => Plain,
            _ => Unknown,
        },
        Op::Spirv(Spv::Select) => of(1).join(of(2)),
        Op::Spirv(Spv::UConvert | Spv::SConvert) if can_hold_root(function.ty(inst.args[0])) => {
            of(0)
        }
        Op::Spirv(Spv::UConvert | Spv::SConvert) => Plain,
        _ if !rules.may_return || is_kernel_parameter(function, value) => Plain,
        // A shift by 32 may put the halves of a pointer together again.
        Op::Spirv(Spv::ShiftLeftLogical)
            if function.constant_of(inst.args[1]).is_none_or(|count| count >= 32) =>
        {
            Unknown
        }
        Op::Spirv(op)
            if op != Spv::Bitcast
                && (0..inst.args.len()).all(|index| matches!(of(index), Plain | Unset)) =>
        {
            Plain
        }
        _ => Unknown,
    }
}

/// The host cannot know an address in shared or local memory.
fn is_kernel_parameter(function: &Function, value: Value) -> bool {
    let inst = &function[value];
    matches!(inst.op, Op::Load(access) if access.space == Space::Param)
        && function.constant_of(inst.args[0]).is_some()
}
