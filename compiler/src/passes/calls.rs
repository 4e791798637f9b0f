//! Translates the functions that a kernel reaches, and inlines them all, callees first.
//!
//! Leaves one function with no call. Calls are where devices differ most: the CPU runtime cannot
//! recurse, old IGC halves the subgroup around a call, and a barrier must know of every exit.

use rustc_hash::FxHashMap;

use super::{recursion, simplify, slots};
use crate::analysis::strong_components;
use crate::diagnostic::{Fault, Problem};
use crate::ir::{Function, FunctionId, Input, Op, SlotData, Space, Type, Value, Values};
use crate::limits::{MAX_INLINED_INSTRUCTIONS, MAX_LOCAL_BYTES};
use crate::translate::Context;

const STACK_ALIGN: u32 = 128;

pub fn inline_calls(context: &mut Context, kernel: FunctionId) -> Result<Function, Vec<Problem>> {
    let CallGraph { ids, mut functions, callees } = CallGraph::of(context, kernel)?;
    let mut finished: FxHashMap<FunctionId, Function> = FxHashMap::default();
    let mut budget = MAX_INLINED_INSTRUCTIONS;
    for component in strong_components(&callees) {
        let mut members = Vec::new();
        for &index in &component {
            let mut function = std::mem::take(&mut functions[index]);
            inline_finished(&mut function, &finished, &mut budget)?;
            if !callees[index].is_empty() {
                simplify(&mut function);
            }
            if index != 0 {
                slots::promote_slots(&mut function);
            }
            members.push((ids[index], function));
        }
        if component.len() == 1 && !callees[component[0]].contains(&component[0]) {
            finished.extend(members);
            continue;
        }
        let is_entry = |&position: &usize| {
            callees.iter().enumerate().any(|(caller, called)| {
                called.contains(&component[position]) && !component.contains(&caller)
            })
        };
        let at = context.module.function(members[0].0).location;
        let cycle = recursion::Cycle::new(members);
        for position in (0..component.len()).filter(is_entry) {
            let merged = cycle.as_loop(context, position).map_err(|fault| fault.at(at))?;
            spend(&mut budget, merged.insts.len()).map_err(|fault| fault.at(at))?;
            finished.insert(ids[component[position]], merged);
        }
    }
    let mut function = finished.remove(&kernel).unwrap_or_default();
    add_stack(context, &mut function);
    Ok(function)
}

/// The kernel is first.
struct CallGraph {
    ids: Vec<FunctionId>,
    functions: Vec<Function>,
    callees: Vec<Vec<usize>>,
}

impl CallGraph {
    fn of(context: &mut Context, kernel: FunctionId) -> Result<Self, Vec<Problem>> {
        let mut graph = Self { ids: vec![kernel], functions: Vec::new(), callees: Vec::new() };
        let mut positions = FxHashMap::from_iter([(kernel, 0)]);
        let mut problems = Vec::new();
        while let Some(&id) = graph.ids.get(graph.functions.len()) {
            let mut function = context.translate(id).unwrap_or_else(|found| {
                problems.extend(found);
                Function::default()
            });
            simplify(&mut function);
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

fn inline_finished(
    function: &mut Function,
    finished: &FxHashMap<FunctionId, Function>,
    budget: &mut usize,
) -> Result<(), Problem> {
    let mut sizes: FxHashMap<FunctionId, usize> = FxHashMap::default();
    for value in function.placed() {
        if let Op::Call(id) = function[value].op
            && let Some(callee) = finished.get(&id)
        {
            let size =
                *sizes.entry(id).or_insert_with(|| callee.placed().count() + callee.blocks.len());
            spend(budget, size).map_err(|fault| fault.at(function[value].location))?;
        }
    }
    if !sizes.is_empty() {
        replace_calls(function, |function, id, args| {
            finished.get(&id).map(|callee| function.inline(callee, args, false))
        });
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

fn spend(budget: &mut usize, instructions: usize) -> Result<(), Fault> {
    *budget = budget.checked_sub(instructions).ok_or_else(|| {
        Fault::unsupported(format!("inlining makes the kernel larger than the limit of {MAX_INLINED_INSTRUCTIONS} instructions"))
    })?;
    Ok(())
}

/// Gives the kernel its stack, if it recurses or uses `alloca`.
fn add_stack(context: &mut Context, function: &mut Function) {
    let stack_bytes = context.variant.stack_bytes.min(MAX_LOCAL_BYTES as u32);
    for (input, size, align) in
        [(Input::Stack, stack_bytes, STACK_ALIGN), (Input::StackDepth, 4, 4)]
    {
        let Some(leaf) = function.find_input(input) else { continue };
        let slot = function.new_slot(SlotData { size, align, origin: context.new_slot_origin() });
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
