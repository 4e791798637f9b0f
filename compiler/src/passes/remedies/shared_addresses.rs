//! Keeps IGC from taking an address in shared memory for the same in all lanes.

use crate::ir::{Function, Input, Rewrite, Space, Spv, Type, Value};

/// Splitting wide accesses would not do, since IGC joins narrow ones.
pub fn vary_shared_addresses(function: &mut Function, varying: Input) {
    let may_be_shared = |function: &Function, value: Value| {
        function[value]
            .op
            .access()
            .is_some_and(|it| matches!(it.space, Space::Shared | Space::Generic))
    };
    function.rewrite_where(may_be_shared, |function, value| {
        let (zero, lane) = (function.opaque_zero(Type::I32), function.input(varying));
        let (address, zero) =
            (function[value].args[0], function.binary(Spv::BitwiseAnd, zero, lane));
        let zero = function.resize(zero, function.ty(address), false);
        function[value].args[0] = function.binary(Spv::IAdd, address, zero);
        Rewrite::Keep
    });
}
