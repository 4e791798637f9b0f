//! Keeps LLVM from taking a short vector out of a longer one with other elements.

use rustc_hash::FxHashSet;

use crate::ir::{Access, Function, Op, Rewrite, Space, Spv, Type, Value};

/// LLVM passes such a vector on as one integer, which IGC must split again.
const WIDE_BYTES: u32 = 16;

/// Hides the address of each vector load that may read the start of a longer access.
pub fn hide_short_vector_addresses(function: &mut Function) {
    let accesses = function.placed().filter_map(|value| function[value].op.access());
    let wide: FxHashSet<Access> = accesses.filter(|it| it.bytes() >= WIDE_BYTES).collect();
    let may_be_cut_out = |function: &Function, value: Value| match function[value].op {
        Op::Load(short) if short.lanes > 1 => wide.iter().any(|long| {
            long.bytes() > short.bytes()
                && long.element.bytes() != short.element.bytes()
                && (long.space == short.space
                    || [long.space, short.space].contains(&Space::Generic))
        }),
        _ => false,
    };
    function.rewrite_where(may_be_cut_out, |function, value| {
        let (address, zero) = (function[value].args[0], function.opaque_zero(Type::I32));
        // Loads of two lengths get two addresses, and each keeps its alignment.
        let bytes = function[value].op.access().map_or(1, Access::bytes);
        let zero = function.binary_constant(Spv::IMul, zero, bytes.into());
        let zero = function.resize(zero, function.ty(address), false);
        function[value].args[0] = function.binary(Spv::IAdd, address, zero);
        Rewrite::Keep
    });
}
