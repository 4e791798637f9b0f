//! Splits a shared address that a loop steps into its start and a count.
//!
//! The start shows how far apart the threads' elements lie, and the count is the same for all.
//! Given their sum in bytes, the CPU runtime gathers.
//!
//! Assumes resolved spaces.

use rustc_hash::FxHashSet;

use super::terms::{MAX_DEPTH, collect_terms};
use crate::analysis::{predecessors, reverse_postorder};
use crate::ir::{Block, Function, Space, Spv, Value};

pub fn split_strides(function: &mut Function) {
    let mut terms = Vec::new();
    for inst in function.placed().map(|value| &function[value]) {
        if inst.op.access().is_some_and(|access| access.space == Space::Shared) {
            collect_terms(function, inst.args[0], 1, MAX_DEPTH, &mut terms);
        }
    }
    if terms.is_empty() {
        return;
    }
    let terms: FxHashSet<Value> = terms.into_iter().map(|(term, _)| term).collect();
    let order = reverse_postorder(function);
    let sources = predecessors(function, &order);
    for &header in &order {
        let &[one, other] = &sources[header.index()][..] else { continue };
        for position in 0..function[header].params.len() {
            if one != other && terms.contains(&function[header].params[position]) {
                let _ = split(function, header, position, [one, other])
                    .or_else(|| split(function, header, position, [other, one]));
            }
        }
    }
    function.apply_replacements();
}

/// A latch that passes the parameter on lies within the loop, so the start is known throughout.
fn split(
    function: &mut Function,
    header: Block,
    position: usize,
    [entry, latch]: [Block; 2],
) -> Option<()> {
    let edge_of =
        |source: Block| function[source].end.edges.iter().position(|it| it.target == header);
    let (entry_edge, latch_edge) = (edge_of(entry)?, edge_of(latch)?);
    let address = function[header].params[position];
    let start = function[entry].end.edges[entry_edge].args[position];
    let next = function[latch].end.edges[latch_edge].args[position];
    let (_, step) = function.with_constant(next, Spv::IAdd).filter(|it| it.0 == address)?;
    if function.constant_of(start).is_some() {
        return None;
    }
    let ty = function.ty(address);
    let count = function.new_param(header, ty);
    function[header].params.swap_remove(position);
    function[entry].end.edges[entry_edge].args[position] = function.constant(ty, 0);
    function.cursor = latch;
    function[latch].end.edges[latch_edge].args[position] =
        function.binary_constant(Spv::IAdd, count, step);

    let body = std::mem::take(&mut function[header].insts);
    function.cursor = header;
    let sum = function.binary(Spv::IAdd, start, count);
    function[header].insts.extend(body);
    function.replace(address, sum);
    Some(())
}
