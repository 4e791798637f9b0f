//! Translates the functions that a kernel reaches, and makes them one, callees first.
//!
//! A function is inlined, unless its copies would be too large; then it becomes a subroutine.
//! Leaves no call. Calls are where devices differ most: the CPU runtime cannot recurse, old IGC
//! halves the subgroup around a call, and a barrier must know of every exit.

use rustc_hash::FxHashMap;

use super::subroutines::{Member, merge};
use super::{simplify, slots};
use crate::analysis::strong_components;
use crate::diagnostic::Problem;
use crate::ir::{Callee, Function, FunctionId, Input, Op, SlotData, Space, Type, Value, Values};
use crate::limits::{MAX_LOCAL_BYTES, check_loop_depth};
use crate::translate::Router;

const STACK_ALIGN: u32 = 128;

/// How many instructions the further copies of one function may have. A recursive function is a
/// loop around a choice in any case, so it gains less from a copy.
const MAX_COPIED: usize = 8000;
const MAX_COPIED_IF_RECURSIVE: usize = 1000;
/// Beyond that, all copies together may be so many times the kernel's own code. A subroutine would
/// carry the values of all its callers, and a large kernel has thousands.
const COPIES_PER_KERNEL: usize = 4;
/// A kernel with more recursive code than this is a library's scheduler, or the like. It has to be
/// small rather than fast, or the device's compiler will not finish it.
const LARGE_RECURSION: usize = 1000;
const MAX_COPIED_BESIDE_LARGE_RECURSION: usize = 200;

/// Also tells whether calls became jumps, so that lanes may reach one instruction in different
/// turns of a loop.
pub fn inline_calls(router: &mut Router) -> Result<(Function, bool), Vec<Problem>> {
    let (kernel, mut has_subroutines) = (router.unit.function, false);
    let CallGraph { ids, mut functions, callees } = CallGraph::of(router, kernel)?;
    let at = router.unit.module.function(kernel).location;
    let mut call_counts = vec![0; ids.len()];
    callees.iter().flatten().for_each(|&callee| call_counts[callee] += 1);
    let mut inlinable: FxHashMap<FunctionId, Function> = FxHashMap::default();
    let mut subroutines: Vec<Member> = Vec::new();
    let components = strong_components(&callees);
    let has_large_recursion = components.iter().any(|component| {
        let size: usize = component.iter().map(|&index| code_size(&functions[index])).sum();
        component.len() > 1 && size > LARGE_RECURSION
    });
    let max_copied =
        if has_large_recursion { MAX_COPIED_BESIDE_LARGE_RECURSION } else { MAX_COPIED };
    let mut spare =
        COPIES_PER_KERNEL * code_size(&functions[0]) * usize::from(!has_large_recursion);
    for component in components {
        let inner_calls = component
            .iter()
            .flat_map(|&caller| &callees[caller])
            .filter(|callee| component.contains(callee));
        let is_recursive = inner_calls.map(|&callee| call_counts[callee] -= 1).count() > 0;
        let mut members = Vec::new();
        for &index in &component {
            let mut function = std::mem::take(&mut functions[index]);
            inline_finished(router, &mut function, &inlinable)?;
            if index != 0 {
                slots::promote_slots(&mut function).map_err(|fault| fault.at(at))?;
            }
            members.push(Member::new(ids[index], function, is_recursive));
        }
        let size: usize = members.iter().map(|member| code_size(&member.function)).sum();
        let copied = size
            * component.iter().map(|&index| call_counts[index]).sum::<usize>().saturating_sub(1);
        let is_foreign =
            |op: &Op| matches!(op, Op::Call(id) if members.iter().all(|member| member.id != *id));
        if !is_recursive && copied <= max_copied.max(spare) {
            spare = spare.saturating_sub(copied);
            inlinable.extend(members.into_iter().map(|member| (member.id, member.function)));
        } else if copied > MAX_COPIED_IF_RECURSIVE.min(max_copied)
            || members.iter().any(|member| member.function.contains(is_foreign))
        {
            subroutines.extend(members);
        } else {
            for position in
                (0..members.len()).filter(|&position| call_counts[component[position]] > 0)
            {
                has_subroutines = true;
                let merged = merge(router, &members, position).map_err(|fault| fault.at(at))?;
                inlinable.insert(members[position].id, merged);
            }
        }
    }
    let mut function = inlinable.remove(&kernel).unwrap_or_default();
    if !subroutines.is_empty() {
        subroutines.insert(0, Member::new(kernel, function, false));
        has_subroutines = true;
        function = merge(router, &subroutines, 0).map_err(|fault| fault.at(at))?;
    }
    add_stack(router, &mut function);
    Ok((function, has_subroutines))
}

fn code_size(function: &Function) -> usize {
    function.blocks.iter().map(|block| block.insts.len() + block.end.edges.len()).sum()
}

/// The kernel is first.
struct CallGraph {
    ids: Vec<FunctionId>,
    functions: Vec<Function>,
    callees: Vec<Vec<usize>>,
}

impl CallGraph {
    fn of(router: &mut Router, kernel: FunctionId) -> Result<Self, Vec<Problem>> {
        let mut graph = Self { ids: vec![kernel], functions: Vec::new(), callees: Vec::new() };
        let mut positions = FxHashMap::from_iter([(kernel, 0)]);
        let mut problems = Vec::new();
        while let Some(&id) = graph.ids.get(graph.functions.len())
            && !router.is_too_large()
        {
            let mut function = router.translate(id).unwrap_or_else(|found| {
                problems.extend(found);
                Function::default()
            });
            if id != kernel || !is_self_contained(&function) {
                simplify(&mut function);
            }
            let mut callees = Vec::new();
            for value in function.placed() {
                if let Op::Call(callee) = function[value].op {
                    callees.push(*positions.entry(callee).or_insert_with(|| {
                        graph.ids.push(callee);
                        graph.ids.len() - 1
                    }));
                }
            }
            graph.functions.push(function);
            graph.callees.push(callees);
        }
        if problems.is_empty() { Ok(graph) } else { Err(problems) }
    }
}

/// Whether nothing asks about a kernel's values before the pipeline simplifies it anyway.
fn is_self_contained(function: &Function) -> bool {
    let is_open = |value: Value| match function[value].op.access().map(|access| access.space) {
        Some(Space::Param) => function.constant_of(function[value].args[0]).is_none(),
        space => space == Some(Space::Generic) || matches!(function[value].op, Op::Call(_)),
    };
    let inputs = [Input::SharedWindow, Input::LocalWindow, Input::Stack, Input::StackDepth];
    function.slots.is_empty()
        && inputs.into_iter().all(|input| function.find_input(input).is_none())
        && !function.placed().any(is_open)
}

fn inline_finished(
    router: &mut Router,
    function: &mut Function,
    finished: &FxHashMap<FunctionId, Function>,
) -> Result<(), Problem> {
    let mut sizes: FxHashMap<FunctionId, usize> = FxHashMap::default();
    for value in function.placed() {
        if let Op::Call(id) = function[value].op
            && let Some(callee) = finished.get(&id)
        {
            let size =
                *sizes.entry(id).or_insert_with(|| code_size(callee) + callee.weight_of_copies());
            router.add_weight(size).map_err(|fault| fault.at(function[value].location))?;
        }
    }
    if !sizes.is_empty() {
        replace_calls(function, |function, id, args| {
            finished.get(&id).map(|callee| function.inline(callee, args, Callee::Function))
        });
        check_loop_depth(function)?;
        simplify(function);
    }
    Ok(())
}

/// Replaces each call for which `expand` appends code and gives results.
pub(super) fn replace_calls(
    function: &mut Function,
    mut expand: impl FnMut(&mut Function, FunctionId, &[Value]) -> Option<Values>,
) {
    function.replace_with_results(|function, value| match function[value].op {
        Op::Call(id) => expand(function, id, &function[value].args.clone()),
        _ => None,
    });
}

/// Gives the kernel its stack, if it recurses or uses `alloca`.
fn add_stack(router: &mut Router, function: &mut Function) {
    let stack_bytes = router.unit.variant.stack_bytes.min(MAX_LOCAL_BYTES as u32);
    for (input, size, align) in
        [(Input::Stack, stack_bytes, STACK_ALIGN), (Input::StackDepth, 4, 4)]
    {
        let Some(leaf) = function.find_input(input) else { continue };
        let slot = function.new_slot(SlotData { size, align, origin: router.new_slot_origin() });
        let address = function.slot_address(slot);
        function.replace(leaf, address);
        if input == Input::StackDepth {
            let body = function.open_prologue();
            let zero = function.constant(Type::I32, 0);
            function.store(Space::Local, address, zero);
            function.jump(body);
        }
        function.apply_replacements();
    }
}
