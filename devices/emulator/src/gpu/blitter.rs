//! The copy engine's commands, on linear memory.

use super::command::Command;
use super::{AddressSpace, Step, unknown};

/// Where a side's first row is, and the distance between its rows.
struct Rows {
    start: u64,
    pitch: u32,
}

/// dg2's `XY_BLOCK_COPY_BLT`.
pub fn copy_block(space: &AddressSpace, command: &Command) -> Step {
    for side in [1, 8] {
        command.lacks("tiling", side, 30..=31)?;
    }
    for corner in [2, 7] {
        command.lacks("a corner other than the origin", corner, 0..=31)?;
    }
    let Some(pixel_bytes) = [1, 2, 4, 8, 12, 16].get(command.bits(0, 19..=21) as usize) else {
        return unknown(format!("the pixels of {command}"));
    };
    let to = Rows { start: command.wide(4), pitch: command.bits(1, 0..=17) + 1 };
    let from = Rows { start: command.wide(9), pitch: command.bits(8, 0..=17) + 1 };
    copy(space, to, from, command.bits(3, 0..=15) * pixel_bytes, command.bits(3, 16..=31))
}

/// bmg's `MEM_COPY`.
pub fn copy_memory(space: &AddressSpace, command: &Command) -> Step {
    command.lacks("widths in pages", 0, 19..=19)?;
    let to = Rows { start: command.wide(7), pitch: command.bits(4, 0..=17) + 1 };
    let from = Rows { start: command.wide(5), pitch: command.bits(3, 0..=17) + 1 };
    let is_matrix = command.bits(0, 17..=18) != 0;
    let height = if is_matrix { command.bits(2, 0..=17) + 1 } else { 1 };
    copy(space, to, from, command.bits(1, 0..=23) + 1, height)
}

fn copy(space: &AddressSpace, to: Rows, from: Rows, width: u32, height: u32) -> Step {
    let row = |side: &Rows, index: u32| side.start + u64::from(index) * u64::from(side.pitch);
    (0..height).try_for_each(|index| space.copy(row(&to, index), row(&from, index), width.into()))
}
