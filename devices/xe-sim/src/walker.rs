//! A launch as the hardware gets it: the state of a `COMPUTE_WALKER`, with no zebin. A real driver
//! has laid out the arguments, and has placed private memory among the global allocations.

use crate::fault::Error;
use crate::kernel::Kernel;
use crate::launch::{Launch, Options, Statistics};
use crate::memory::Memory;
use crate::payload::{HEAP_START, Payload, Shape};
use crate::surface::SurfaceHeaps;

pub struct Walker<'a> {
    pub group_count: [u32; 3],
    pub simd_size: u32,
    /// The work-items of a group. They fill each hardware thread but the last.
    pub group_items: u32,
    /// Without them, the kernel loads its local ids from the indirect data.
    pub hardware_ids: Option<HardwareIds>,
    /// What a thread finds in its registers, behind any local ids.
    pub inline_data: &'a [u8],
    /// What r0.0 points at.
    pub indirect_data: &'a [u8],
    pub shared_bytes: u32,
    /// For each hardware thread.
    pub scratch_bytes: u32,
    pub surface_heaps: SurfaceHeaps,
}

/// Local ids that the dispatcher writes to r1 and on.
pub struct HardwareIds {
    pub group_size: [u32; 3],
    /// The dimensions, from the one that varies fastest.
    pub walk_order: [usize; 3],
    /// How many dimensions get ids.
    pub dimensions: usize,
}

impl Kernel {
    /// As [`run`](Self::run). Of the kernel's description, only the name, the register count and
    /// the choice of fusion count.
    pub fn walk(
        &self,
        walker: &Walker,
        memory: &dyn Memory,
        options: &mut Options,
    ) -> Result<Statistics, Error> {
        let shape = self.shape_of(walker)?;
        let limit = self.platform.max_shared_memory();
        if walker.shared_bytes > limit {
            let bytes = walker.shared_bytes;
            return Err(self.refusal(format!("it has {bytes} bytes of shared memory, of {limit}")));
        }
        let row_bytes = (2 * shape.simd).max(self.platform.register_bytes());
        let dimensions = walker.hardware_ids.as_ref().map_or(0, |ids| ids.dimensions);
        let payload = Payload {
            inline: walker.inline_data.to_vec(),
            hardware_ids: shape.id_rows(dimensions, row_bytes),
            heap: [&[0; HEAP_START], walker.indirect_data].concat(),
            local_id_table: Vec::new(),
            shape,
            shared_bytes: walker.shared_bytes as usize,
            scratch_bytes: walker.scratch_bytes as usize,
            private_bytes: 0,
            surface_heaps: Some(walker.surface_heaps),
        };
        let (group_count, group_size) = (walker.group_count, shape.size);
        let launch = Launch { group_count, group_size, arguments: &[], cooperative: false };
        self.run_payload(payload, &launch, memory, options)
    }

    fn shape_of(&self, walker: &Walker) -> Result<Shape, Error> {
        let (simd, items) = (walker.simd_size, walker.group_items);
        let threads = self.platform.threads_per_core(self.info.execution_env.grf_count);
        if ![8, 16, 32].contains(&simd) || !(1..=threads * simd).contains(&items) {
            return Err(self.refusal(format!("no core holds {items} work-items in SIMD{simd}")));
        }
        let (size, walk_order) = match &walker.hardware_ids {
            Some(ids) => (ids.group_size, ids.walk_order),
            None => ([items, 1, 1], [0, 1, 2]),
        };
        if size.iter().fold(1u32, |product, size| product.saturating_mul(*size)) != items {
            return Err(self.refusal(format!("its {items} work-items get the ids of {size:?}")));
        }
        Ok(Shape { size, walk_order, simd: simd as usize })
    }
}
