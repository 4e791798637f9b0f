//! CUDA arrays. Each is one dense allocation: rows, then slices. A mipmapped array has one for each level.

use ptxe_runtime::texture::{Format, Image, Level};
use ptxe_runtime::{Buffer, MemoryKind, Pitched};

use crate::objects::allocation::{Allocation, Origin};
use crate::objects::context::Context;
use crate::objects::ordered;
use crate::prelude::*;

pub static ARRAYS: Index<Array> = Index::new(CUDA_ERROR_INVALID_HANDLE);
pub static MIPMAPS: Index<Mipmap> = Index::new(CUDA_ERROR_INVALID_HANDLE);

pub struct Array {
    pub handle: Handle,
    pub description: CUDA_ARRAY3D_DESCRIPTOR,
    pub format: Format,
    pub level: Level,
    buffer: Buffer,
    /// Of its entry among the allocations.
    owner: Owner,
    /// Only its mipmapped array destroys it.
    pub is_a_level: bool,
}

pub struct Mipmap {
    pub handle: Handle,
    pub levels: Vec<Arc<Array>>,
}

impl Array {
    pub fn new(
        context: &Context,
        description: CUDA_ARRAY3D_DESCRIPTOR,
        format: Format,
        is_a_level: bool,
    ) -> Result<Self> {
        let extent =
            [description.Width, description.Height, description.Depth].map(|size| size.max(1));
        let row_pitch = extent[0] * format.texel_bytes();
        let slice_pitch = row_pitch * extent[1];
        let buffer = ordered::with_room(|| {
            context.core.allocate(MemoryKind::Device, slice_pitch * extent[2])
        })?;
        let place = Pitched { address: buffer.address(), row_pitch, slice_pitch };
        Ok(Self {
            handle: Handle::fresh(),
            description,
            format,
            level: Level { place, extent: extent.map(|size| size as u32) },
            buffer,
            owner: Owner::default(),
            is_a_level,
        })
    }

    pub fn register(self, context: &Context) -> Arc<Self> {
        Allocation::new(context.site(), self.buffer.clone(), Origin::Array).register(&self.owner);
        ARRAYS.insert(&context.owner, self.handle, Arc::new(self))
    }

    pub fn destroy(&self) -> Result {
        ARRAYS.remove(self.handle)?;
        self.owner.release_all();
        Ok(self.buffer.context().synchronize()?)
    }

    /// The slices that one layer takes.
    pub fn faces(&self) -> u32 {
        if self.description.Flags & CUDA_ARRAY3D_CUBEMAP == 0 { 1 } else { 6 }
    }

    pub fn image(&self) -> Image {
        let is_layered = self.description.Flags & CUDA_ARRAY3D_LAYERED != 0;
        let layers = if is_layered { self.level.extent[2] / self.faces() } else { 0 };
        Image { format: self.format, levels: vec![self.level], layers, ..Image::default() }
    }

    /// Checks that a box, whose x and width are in bytes, lies inside.
    pub fn holds(&self, origin: [usize; 3], extent: [usize; 3]) -> Result {
        let Level { place, extent: [_, height, depth] } = self.level;
        let bounds = [place.row_pitch, height as usize, depth as usize];
        ensure((0..3).all(|axis| origin[axis].saturating_add(extent[axis]) <= bounds[axis]))
    }
}

impl Mipmap {
    pub fn image(&self) -> Image {
        let levels = self.levels.iter().map(|array| array.level).collect();
        Image { levels, is_mipmapped: true, ..self.levels[0].image() }
    }
}
