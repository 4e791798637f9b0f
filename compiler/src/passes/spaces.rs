//! Gives generic accesses their space wherever the address can be followed, and keeps local
//! variables in registers.
//!
//! Assumes a kernel with no calls. Leaves a generic access only if a pointer to shared or local
//! memory escapes, and this address may be such a pointer.

use super::rebase::{Origin, Rules, rebase};
use super::{simplify, slots};
use crate::analysis::reverse_postorder;
use crate::diagnostic::Fault;
use crate::ir::{Function, Input, Inst, Op, Rewrite, Space, Spv, Type, Value};

/// A round frees the pointers that were stored in the variables which the last one promoted.
const MAX_ROUNDS: u32 = 12;

pub fn resolve_spaces(function: &mut Function) -> Result<(), Fault> {
    for _ in 0..MAX_ROUNDS {
        resolve_generic(function);
        if !slots::promote_slots(function)? {
            break;
        }
    }
    Ok(())
}

fn resolve_generic(function: &mut Function) {
    if !uses_window(function) {
        return assign_spaces(function, false);
    }
    // First presume that no window escapes. If none is then seen to, that was true.
    let mut attempt = function.clone();
    assign_spaces(&mut attempt, false);
    simplify(&mut attempt);
    if window_escapes(&attempt) {
        assign_spaces(function, true);
        simplify(function);
    } else {
        *function = attempt;
    }
}

fn space_of(op: &Op) -> Option<Space> {
    match op {
        Op::Input(Input::SharedWindow) => Some(Space::Shared),
        Op::Input(Input::LocalWindow) => Some(Space::Local),
        _ => None,
    }
}

fn uses_window(function: &Function) -> bool {
    let windows = [Input::SharedWindow, Input::LocalWindow];
    windows.into_iter().any(|window| function.find_input(window).is_some())
        && function.uses().any(|value| space_of(&function[value].op).is_some())
}

/// A called routine only reads through the addresses that it gets.
fn window_escapes(function: &Function) -> bool {
    let mut in_window: Vec<bool> =
        function.insts.iter().map(|it| space_of(&it.op).is_some()).collect();
    reverse_postorder(function).into_iter().any(|block| {
        let escapes = function[block].insts.iter().any(|&value| {
            let Inst { op, args, .. } = &function[value];
            let takes_address = args.iter().any(|arg| in_window[arg.index()]);
            in_window[value.index()] = takes_address && *op == Op::Spirv(Spv::IAdd);
            takes_address && !in_window[value.index()] && op.called_routine().is_none()
        });
        escapes || function[block].end.uses().any(|value| in_window[value.index()])
    })
}

fn assign_spaces(function: &mut Function, windows_escape: bool) {
    let is_generic = |op: &Op| {
        matches!(op, Op::InSpace(_))
            || op.access().is_some_and(|access| access.space == Space::Generic)
    };
    if !function.contains(is_generic) && !uses_window(function) {
        return;
    }
    let rules = Rules {
        is_root: &|op| space_of(op).is_some(),
        are_short: false,
        may_return: windows_escape,
    };
    rebase(function, rules, |function, value, rebased| {
        let Some(&address) = function[value].args.first() else { return Rewrite::Keep };
        let space = match rebased.origin(address) {
            Origin::Root(window) => space_of(&function[window].op).unwrap_or(Space::Generic),
            Origin::Plain | Origin::Unset => Space::Global,
            Origin::Unknown => return Rewrite::Keep,
        };
        match function[value].op {
            Op::InSpace(wanted) => {
                return Rewrite::With(function.constant(Type::Bool, (space == wanted).into()));
            }
            Op::Spirv(op @ (Spv::IEqual | Spv::INotEqual))
                if space != Space::Global && is_null(function, function[value].args[1]) =>
            {
                return Rewrite::With(function.constant(Type::Bool, (op == Spv::INotEqual).into()));
            }
            ref op if is_generic(op) => {
                function[value].op.set_space(space);
                function[value].args[0] = rebased.offset(address);
            }
            _ => {}
        }
        Rewrite::Keep
    });
}

fn is_null(function: &Function, value: Value) -> bool {
    function.constant_of(value) == Some(0)
}
