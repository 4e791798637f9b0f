//! Lowers the constructs that break some compilers, as the table's pattern rows say.
//!
//! Assumes recovered pointers.

use ptxe_intrinsics::Pattern;

use crate::diagnostic::{Fault, Problem};
use crate::facts::KernelFacts;
use crate::ir::{Function, Op, Rewrite, Space, Spv, Type, Value};
use crate::translate::{Lowering, Router};

pub fn route_fragile_patterns(
    router: &mut Router,
    function: &mut Function,
    facts: &KernelFacts,
) -> Result<(), Problem> {
    let is_fragile = |function: &Function, value: Value| match function[value].op {
        Op::Spirv(Spv::Bitcast) => matches!(function.ty(function[value].args[0]), Type::Pointer(_)),
        ref op => matches!(op, Op::CopyWords(_)),
    };
    let mut failure = None;
    function.rewrite_where(is_fragile, |function, value| {
        let lowered = match function[value].op {
            Op::CopyWords(words) => private_copy(router, function, facts, value, words),
            _ => pointer_bitcast(router, function, facts, value),
        };
        lowered.unwrap_or_else(|fault| {
            failure = Some(fault.at(function.location));
            Rewrite::Keep
        })
    });
    failure.map_or(Ok(()), Err)
}

fn pointer_bitcast(
    router: &mut Router,
    function: &mut Function,
    facts: &KernelFacts,
    value: Value,
) -> Result<Rewrite, Fault> {
    function[value].op = operation(router, function, facts, Pattern::PointerBitcast)?;
    Ok(Rewrite::Keep)
}

/// `CopyMemory` copies the whole. Any other route is applied to each word on its way.
fn private_copy(
    router: &mut Router,
    function: &mut Function,
    facts: &KernelFacts,
    value: Value,
    words: u32,
) -> Result<Rewrite, Fault> {
    let op = operation(router, function, facts, Pattern::PrivateCopy)?;
    if op == Op::Spirv(Spv::CopyMemory) {
        return Ok(Rewrite::Keep);
    }
    for word in 0..words {
        let index = function.constant(Type::I32, word.into());
        let [to, from] =
            [0, 1].map(|side| function.indexed(function[value].args[side], index, Type::I32));
        let loaded = function.load(Space::Local, Type::I32, from);
        let moved = function.push(op.clone(), Type::I32, &[loaded]);
        function.store(Space::Local, to, moved);
    }
    Ok(Rewrite::Remove)
}

fn operation(
    router: &mut Router,
    function: &Function,
    facts: &KernelFacts,
    pattern: Pattern,
) -> Result<Op, Fault> {
    match router.route_pattern(function, facts, pattern)? {
        Lowering::Op(op) => Ok(op),
        _ => Err(format!("a route for {pattern:?} must be one instruction or a snippet").into()),
    }
}
