//! Buffers that a message reaches through a surface state, as the driver's own kernels do.

use crate::fault::{Cause, Space, Step};
use crate::isa::{Access, Mask, lanes};
use crate::memory::Unmapped;
use crate::registers::Registers;
use crate::schedule::Device;

/// The global addresses that the offsets of surface states count from.
#[derive(Clone, Copy, Debug, Default)]
pub struct SurfaceHeaps {
    pub bindless: u64,
    /// For the states that the binding table names.
    pub bound: u64,
    /// The kernel's table itself.
    pub binding_table: u64,
}

#[derive(Clone, Copy)]
pub enum Surface {
    /// The state's offset is in the address register at this place.
    Bindless {
        at: u16,
    },
    Bound {
        index: u8,
    },
}

const BUFFER_TYPE: u32 = 4;

impl Surface {
    /// Turns the lanes' offsets, each of which reaches `span` bytes, into global addresses.
    #[cold]
    pub fn locate(
        self,
        offsets: &mut [u64; 32],
        (access, mask, span): (&Access, Mask, usize),
        registers: &Registers,
        device: &Device,
    ) -> Step {
        let heaps = device.payload.surface_heaps.ok_or_else(|| {
            Cause::Unknown(
                "buffers that are reached through surfaces: build with \
                 -cl-intel-greater-than-4GB-buffer-required"
                    .to_owned(),
            )
        })?;
        let word = |address: u64| {
            let part = device.memory.window(address).ok().and_then(|it| it.part(address, 4));
            let unbound =
                || Cause::Illegal(format!("a surface's state at {address:#x} is unbound"));
            part.map(|part| u32::from_le_bytes(part.read(0))).ok_or_else(unbound)
        };
        let (heap, offset) = match self {
            Surface::Bindless { at } => (heaps.bindless, registers.word(at.into())),
            Surface::Bound { index } => {
                (heaps.bound, word(heaps.binding_table + 4 * u64::from(index))?)
            }
        };
        let state = |index: u64| word(heap + u64::from(offset & !63) + 4 * index).map(u64::from);
        if state(0)? >> 29 != BUFFER_TYPE.into() {
            return Err(Cause::Unknown("surfaces other than buffers".to_owned()).into());
        }
        // A buffer's last offset is spread over the fields for width, height and depth.
        let (sides, depth) = (state(2)?, state(3)? >> 21);
        let bytes = (sides & 0x7f | (sides >> 16 & 0x3fff) << 7 | depth << 21) + 1;
        let base = state(9)? << 32 | state(8)?;
        for lane in lanes(mask) {
            // The hardware would drop a write in silence, and read zero.
            if offsets[lane] + span as u64 > bytes {
                let (access, space) = (access.effect.kind(), Space::Global);
                let address = base.wrapping_add(offsets[lane]);
                let why = Unmapped::Near(base..base.saturating_add(bytes));
                let cause = Cause::BadAddress { access, space, address, size: span, why };
                return Err(cause.in_lane(lane));
            }
            offsets[lane] = base.wrapping_add(offsets[lane]);
        }
        Ok(())
    }
}
