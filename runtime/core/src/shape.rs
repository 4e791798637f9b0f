//! What of a launch chooses the kernel's variant.

use ptxe_compiler::{KernelInfo, Variant};

use crate::launch::threads;
use crate::{Device, Launch};

#[derive(Clone, Copy)]
pub(crate) struct Shape {
    block: [u32; 3],
    cluster: Option<[u32; 3]>,
    gives_shared: bool,
    /// The device's shared memory that the launch leaves for the kernel's own.
    room: i64,
}

impl Shape {
    pub fn of(launch: &Launch, device: &Device) -> Self {
        let Launch { block, cluster, shared_bytes, .. } = *launch;
        let room = i64::from(device.properties().max_shared_bytes) - i64::from(shared_bytes);
        Self { block, cluster, gives_shared: shared_bytes > 0, room }
    }

    pub fn has_room_for(self, static_bytes: u32) -> bool {
        i64::from(static_bytes) <= self.room
    }

    /// The same launch, where no kernel's shared memory fits the device.
    pub fn without_room(self) -> Self {
        Self { room: -1, ..self }
    }

    pub fn fits(self, info: &KernelInfo) -> bool {
        let block @ [x, y, z] = self.block;
        let block_fits = match info.is_flattened {
            true => !x.is_multiple_of(32) && (y > 1 || z > 1),
            false => !info.needs_flattening(block),
        };
        let cluster = self.cluster.or(info.signature.cluster_rules.required);
        let needs_global = cluster.is_some_and(|it| threads(it) > 1)
            || !self.has_room_for(info.static_shared_bytes);
        block_fits
            && !(self.gives_shared && info.has_fixed_shared_memory)
            && (info.cluster, info.shared_in_global) == (cluster, needs_global)
    }

    /// Adds to a variant what this launch asks of it, as far as its translation shows that.
    pub fn adapt(self, variant: Variant, info: Option<&KernelInfo>) -> Variant {
        let Some(info) = info else { return Variant { cluster: self.cluster, ..variant } };
        Variant {
            flattened: variant.flattened || info.needs_flattening(self.block),
            dynamic_shared: variant.dynamic_shared
                || self.gives_shared && info.has_fixed_shared_memory,
            shared_in_global: variant.shared_in_global
                || !info.shared_in_global && !self.has_room_for(info.static_shared_bytes),
            ..variant
        }
    }
}
