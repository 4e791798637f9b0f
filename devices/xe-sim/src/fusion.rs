//! Two hardware threads that share one instruction pointer, as dg2's do.
//!
//! They part and rejoin like the lanes of one thread: the one that is further on in the code waits
//! until the other has caught up. So a thread that spins starves a partner that has left the loop.

use std::cmp::Reverse;

use crate::alu::dpas;
use crate::fault::LaneFault;
use crate::isa::Operation;
use crate::schedule::{Device, Group};
use crate::thread::{Status, Thread};

/// Runs the pair for about `budget` instructions each. A fault comes with the index of its thread.
pub fn run_pair(
    pair: &mut [Thread],
    device: &mut Device,
    group: &mut Group,
    budget: usize,
) -> Result<(), (usize, Box<LaneFault>)> {
    let end = device.statistics.instructions + 2 * budget as u64;
    let first = device.noise.below(2);
    while device.statistics.instructions < end {
        let places = [place(&pair[0]), place(&pair[1])];
        let Some(hindmost) = places.into_iter().flatten().min() else { break };
        if let Some(Operation::Dpas(product)) =
            device.kernel.code.get(hindmost.1 as usize).map(|it| &it.operation)
            && product.shares_rows
            && places[0] == places[1]
        {
            let registers = [&pair[0].state.registers, &pair[1].state.registers];
            group.joined_rows = [Some(dpas::rows_of(registers, product)); 2];
        }
        let before = device.statistics.instructions;
        for side in [first, 1 - first] {
            if places[side] != Some(hindmost) {
                continue;
            }
            // Nobody else sees arithmetic, so each may run through its share of that alone.
            let index = pair[side].index;
            pair[side].run::<true>(device, group, usize::MAX).map_err(|fault| (index, fault))?;
            if let Some(watch) = &mut pair[1 - side].watch {
                watch.note_partner_ran();
            }
        }
        // They are ahead of their group.
        if device.statistics.instructions == before {
            break;
        }
    }
    Ok(())
}

/// Orders the threads that can run. A subroutine comes before the rest of its caller.
fn place(thread: &Thread) -> Option<(Reverse<u32>, u32)> {
    let flow = &thread.state.flow;
    (thread.status == Status::Running).then_some((Reverse(flow.call_depth), flow.next))
}
