//! Recognises kernels that mostly move data in ways that do not suit vectors across threads.
//!
//! The CPU runtime vectorises across threads, which turns each vector access, and each access at
//! an irregular address, into gathers and scatters. That pays only if there is enough arithmetic
//! between them.

use super::{Divergence, Dominators, Group, natural_loops};
use crate::ir::{Function, Op, Space, Spv, Value};

/// A guess at how often a loop runs.
const TRIPS: f64 = 8.0;
/// Gathering or scattering an element costs about as much as so many operations that are not
/// vectorised.
const OPERATIONS_PER_ELEMENT: f64 = 3.0;

/// A gather from irregular addresses costs as much as so many elements of vectors.
const IRREGULAR_COST: u8 = 3;
/// How far an address is followed.
const MAX_DEPTH: u32 = 8;

pub fn mostly_gathers(function: &Function) -> bool {
    let dominators = Dominators::new(function);
    let divergence = Divergence::new(function, &dominators, Group::Warp);
    let gathered = |value: Value| match function[value].op {
        Op::Load(access) | Op::Store(access) if access.space == Space::Global => match access.lanes
        {
            1 if is_regular(function, &divergence, function[value].args[0], MAX_DEPTH) => 0,
            1 => IRREGULAR_COST,
            lanes => lanes,
        },
        _ => 0,
    };
    let mut weights = vec![1.0; function.blocks.len()];
    for found in natural_loops(&dominators) {
        found.blocks.iter().for_each(|block| weights[block.index()] *= TRIPS);
    }
    let (mut elements, mut operations) = (0.0, 0.0);
    for (block, weight) in function.blocks.iter().zip(weights) {
        for &value in &block.insts {
            let op = &function[value].op;
            elements += weight * f64::from(gathered(value));
            operations += match op {
                Op::Result(_) | Op::Index(_) => 0.0,
                // Most are library functions.
                Op::OpenCl(_) if function[value].args.len() == 1 => 8.0 * weight,
                _ => weight,
            };
        }
    }
    operations < OPERATIONS_PER_ELEMENT * elements
}

/// Whether the value may step evenly from thread to thread.
fn is_regular(function: &Function, divergence: &Divergence, value: Value, depth: u32) -> bool {
    use Spv::*;
    let inst = &function[value];
    match inst.op {
        _ if depth == 0 || !divergence.varies(value) => true,
        Op::Input(_) | Op::Param => true,
        Op::Index(_)
        | Op::Spirv(IAdd | ISub | IMul | ShiftLeftLogical | UConvert | SConvert | ConvertUToPtr) => {
            inst.args.iter().all(|&arg| is_regular(function, divergence, arg, depth - 1))
        }
        _ => false,
    }
}
