//! The routes that are written in Rust, because their modifiers or the kernel shape the code.

mod memory;
mod threads;

use ptxe_intrinsics::{Builder, Groups};

use super::Router;
use crate::ir::{Function, Op, Spv, Type, Value, Values};

/// One use of a builder.
pub struct Site<'s, 'a> {
    pub router: &'s mut Router<'a>,
    pub function: &'s mut Function,
    pub groups: &'s Groups,
    pub inputs: &'s [Value],
    pub outputs: &'s [Type],
}

type Built = Result<Values, String>;
pub type Build = fn(&mut Site) -> Built;

/// The group with the mask of the lanes for which a load or store has `_`.
pub const SKIPPED: &str = "SKIPPED";

/// None for control flow, which the translator handles before operands are bound.
pub fn code_of(builder: Builder) -> Option<Build> {
    Some(match builder {
        Builder::Copy => |site| Ok(Values::from_slice(site.inputs)),
        Builder::Hide => {
            |site| Ok(site.inputs.iter().map(|&input| site.function.hidden(input)).collect())
        }
        Builder::Repack => repack,
        Builder::Contractible => contractible,
        Builder::Flush => |site| site.plain(Op::Flush, &[Type::F32]),
        Builder::MayFlush => |site| site.plain(Op::MayFlush, &[Type::F32]),
        Builder::FlushBelow => |site| site.plain(Op::Flush, &[Type::F32; 3]),
        Builder::Load => memory::load,
        Builder::Store => memory::store,
        Builder::Atomic => memory::atomic,
        Builder::Fence => memory::fence,
        Builder::ToGeneric => |site| memory::convert_address(site, Spv::IAdd),
        Builder::FromGeneric => |site| memory::convert_address(site, Spv::ISub),
        Builder::IsSpace => memory::is_space,
        Builder::LaunchValue => threads::launch_value,
        Builder::Reduce => threads::reduce,
        Builder::Shuffle => |site| site.plain(Op::Shuffle, &[Type::I32; 3]),
        Builder::Ballot => |site| site.plain(Op::Ballot, &[Type::I32, Type::Bool]),
        Builder::Converge => |site| {
            let all = site.function.constant(Type::I32, u32::MAX.into());
            Ok(site.function.push_with_results(Op::Converge, site.outputs, &[all]))
        },
        Builder::SyncWarp => |site| site.plain(Op::SyncWarp, &[Type::I32]),
        Builder::ActiveMask => |site| site.plain(Op::ActiveMask, &[]),
        Builder::Barrier => |site| site.plain(Op::Barrier { orders_global: true }, &[Type::I32]),
        Builder::CountedBarrier => |site| site.plain(Op::CountedBarrier, &[Type::I32]),
        Builder::Arrive => |site| site.plain(Op::Arrive, &[Type::I32; 4]),
        Builder::BlockSum => |site| site.plain(Op::BlockSum, &[Type::I32]),
        Builder::ClusterArrive => |site| site.plain(Op::ClusterArrive, &[]),
        Builder::ClusterWait => |site| site.plain(Op::ClusterWait, &[]),
        Builder::Yield => |site| site.plain(Op::Yield, &[]),
        Builder::Branch
        | Builder::IndexedBranch
        | Builder::Call
        | Builder::Return
        | Builder::Exit => return None,
    })
}

impl Site<'_, '_> {
    fn group(&self, name: &str) -> Result<&str, String> {
        self.groups.get(name).ok_or_else(|| format!("the builder needs the group `{name}`"))
    }

    /// One operation on the inputs, which must have these types. A member mask goes first in the
    /// IR, and last in PTX.
    fn plain(&mut self, op: Op, types: &[Type]) -> Built {
        let mut args = Values::from_slice(self.inputs);
        if op.syncs_warp() && !args.is_empty() {
            args.rotate_right(1);
        }
        if !args.iter().map(|&arg| self.function.ty(arg)).eq(types.iter().copied()) {
            return Err(format!("the builder takes {types:?}"));
        }
        Ok(self.function.push_with_results(op, self.outputs, &args))
    }

    fn address(&self) -> Result<Value, String> {
        let first =
            self.inputs.first().copied().filter(|&address| self.function.ty(address) == Type::I64);
        first.ok_or_else(|| "the builder's first input is an address".to_owned())
    }
}

fn one(value: Value) -> Built {
    Ok(Values::from_slice(&[value]))
}

/// Cuts the inputs' bits into the outputs, lowest first.
fn repack(site: &mut Site) -> Built {
    let (inputs, outputs) = (site.inputs, site.outputs);
    if inputs.iter().map(|&input| site.function.ty(input).bytes()).sum::<u32>()
        != outputs.iter().map(|ty| ty.bytes()).sum()
        || outputs.is_empty()
    {
        return Err("the inputs and outputs differ in size".to_owned());
    }
    if inputs.len() >= outputs.len() {
        let chunks = inputs.chunks(inputs.len() / outputs.len());
        return Ok(chunks
            .zip(outputs)
            .map(|(pieces, &ty)| site.function.join(pieces, ty))
            .collect());
    }
    let pieces = outputs.len() / inputs.len();
    let piece = |(index, ty): (usize, &Type)| {
        site.function.extract_bytes(
            inputs[index / pieces],
            (index % pieces) as u32 * ty.bytes(),
            ty.bytes(),
        )
    };
    Ok(outputs.iter().enumerate().map(piece).collect())
}

fn contractible(site: &mut Site) -> Built {
    let op = crate::grammar::spirv_named(site.group("OP")?)?;
    site.plain(Op::Contractible(op), &site.outputs.repeat(2))
}
