//! Recognises kernels that mostly move vectors.
//!
//! The CPU runtime vectorises across threads, which turns each vector access into gathers and
//! scatters. That pays only if there is enough arithmetic between them.

use super::{Dominators, natural_loops};
use crate::ir::{Function, Op, Space};

/// A guess at how often a loop runs.
const TRIPS: f64 = 8.0;
/// Gathering or scattering an element costs about as much as so many operations that are not
/// vectorised.
const OPERATIONS_PER_ELEMENT: f64 = 3.0;

pub fn streams_vectors(function: &Function) -> bool {
    let vector_lanes = |op: &Op| {
        let access = op.access().filter(|access| access.space == Space::Global && access.lanes > 1);
        access.map_or(0, |access| access.lanes)
    };
    if !function.contains(|op| vector_lanes(op) > 0) {
        return false;
    }
    let mut weights = vec![1.0; function.blocks.len()];
    for found in natural_loops(&Dominators::new(function)) {
        found.blocks.iter().for_each(|block| weights[block.index()] *= TRIPS);
    }
    let (mut elements, mut operations) = (0.0, 0.0);
    for (block, weight) in function.blocks.iter().zip(weights) {
        for &value in &block.insts {
            let op = &function[value].op;
            elements += weight * f64::from(vector_lanes(op));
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
