//! CUDA arrays. Each is one dense allocation: rows, then slices. A mipmapped array has one for each level.

use ptxe_runtime::texture::{Format, Image, Level};
use ptxe_runtime::{MemoryKind, Pitched};

use super::{MOST_HEIGHT, MOST_LAYERS, MOST_SIDE, MOST_SIDE_3D, MOST_WIDTH};
use crate::context::{self, Context};
use crate::memory::{self, Allocation, Origin};
use crate::prelude::*;

pub static ARRAYS: Registry<Array> = Registry::new(CUDA_ERROR_INVALID_HANDLE);
pub static MIPMAPS: Registry<Mipmap> = Registry::new(CUDA_ERROR_INVALID_HANDLE);

const LAYERED_OR_CUBE: u32 = CUDA_ARRAY3D_LAYERED | CUDA_ARRAY3D_CUBEMAP;

pub struct Array {
    pub handle: Handle,
    pub description: CUDA_ARRAY3D_DESCRIPTOR,
    pub format: Format,
    pub level: Level,
    context: ptxe_runtime::Context,
    allocation: Arc<Allocation>,
    /// Only its mipmapped array destroys it.
    is_a_level: bool,
}

pub struct Mipmap {
    pub handle: Handle,
    pub levels: Vec<Arc<Array>>,
}

impl Array {
    fn new(
        context: &Context,
        description: CUDA_ARRAY3D_DESCRIPTOR,
        is_a_level: bool,
    ) -> Result<Self> {
        let format = check(&description)?;
        let extent =
            [description.Width, description.Height, description.Depth].map(|size| size.max(1));
        let row_pitch = extent[0] * format.texel_bytes();
        let slice_pitch = row_pitch * extent[1];
        let buffer = context.core.allocate(MemoryKind::Device, slice_pitch * extent[2])?;
        let place = Pitched { address: buffer.address(), row_pitch, slice_pitch };
        Ok(Self {
            handle: Handle::fresh(),
            description,
            format,
            level: Level { place, extent: extent.map(|size| size as u32) },
            context: context.core.clone(),
            allocation: Arc::new(Allocation::new(context, buffer, Origin::Array)),
            is_a_level,
        })
    }

    fn register(self) -> Arc<Self> {
        memory::register(self.allocation.clone());
        ARRAYS.insert(self.handle, Arc::new(self))
    }

    fn destroy(&self) -> Result {
        ARRAYS.remove(self.handle)?;
        memory::unregister(self.allocation.address, |_| true)?;
        Ok(self.context.synchronize()?)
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

fn check(description: &CUDA_ARRAY3D_DESCRIPTOR) -> Result<Format> {
    const PLAIN: u32 = LAYERED_OR_CUBE | CUDA_ARRAY3D_SURFACE_LDST | CUDA_ARRAY3D_TEXTURE_GATHER;
    let &CUDA_ARRAY3D_DESCRIPTOR {
        Width: width, Height: height, Depth: depth, Flags: flags, ..
    } = description;
    ensure(width > 0 && flags < 2 * CUDA_ARRAY3D_VIDEO_ENCODE_DECODE)?;
    if flags & !PLAIN != 0 {
        return refuse("a sparse, deferred, depth, attachment or video array");
    }
    let side = width.max(height);
    ensure(match flags & LAYERED_OR_CUBE {
        0 if depth == 0 => width <= MOST_WIDTH && height <= MOST_HEIGHT,
        0 => height > 0 && side.max(depth) <= MOST_SIDE_3D,
        CUDA_ARRAY3D_CUBEMAP => side <= MOST_SIDE && depth == 6,
        _ => side <= MOST_SIDE && (1..=MOST_LAYERS).contains(&depth),
    })?;
    ensure(flags & CUDA_ARRAY3D_CUBEMAP == 0 || (width == height && depth.is_multiple_of(6)))?;
    super::format(description.Format, description.NumChannels)
}

pub fn forget_context(context: &Context) {
    MIPMAPS.remove_where(|mipmap| mipmap.levels[0].allocation.context_id == context.id);
    ARRAYS.remove_where(|array| array.allocation.context_id == context.id);
}

fn create(array: Out<CUarray>, description: CUDA_ARRAY3D_DESCRIPTOR) -> Result {
    let context = context::current()?;
    array.set_with(|| Ok(Array::new(&context, description, false)?.register().handle.raw()))
}

pub fn cuArrayCreate_v2(array: Out<CUarray>, description: In<CUDA_ARRAY_DESCRIPTOR>) -> Result {
    let CUDA_ARRAY_DESCRIPTOR { Width, Height, Format, NumChannels } = description.get()?;
    create(
        array,
        CUDA_ARRAY3D_DESCRIPTOR { Width, Height, Depth: 0, Format, NumChannels, Flags: 0 },
    )
}

pub fn cuArray3DCreate_v2(array: Out<CUarray>, description: In<CUDA_ARRAY3D_DESCRIPTOR>) -> Result {
    create(array, description.get()?)
}

pub fn cuArrayGetDescriptor_v2(description: Out<CUDA_ARRAY_DESCRIPTOR>, array: Handle) -> Result {
    let CUDA_ARRAY3D_DESCRIPTOR { Width, Height, Depth, Format, NumChannels, .. } =
        ARRAYS.get(array)?.description;
    ensure(Depth == 0)?;
    description.set(CUDA_ARRAY_DESCRIPTOR { Width, Height, Format, NumChannels })
}

pub fn cuArray3DGetDescriptor_v2(
    description: Out<CUDA_ARRAY3D_DESCRIPTOR>,
    array: Handle,
) -> Result {
    description.set(ARRAYS.get(array)?.description)
}

pub fn cuArrayDestroy(array: Handle) -> Result {
    let array = ARRAYS.get(array)?;
    ensure(!array.is_a_level)?;
    array.destroy()
}

pub fn cuMipmappedArrayCreate(
    mipmap: Out<CUmipmappedArray>,
    description: In<CUDA_ARRAY3D_DESCRIPTOR>,
    count: u32,
) -> Result {
    let (context, base) = (context::current()?, description.get()?);
    check(&base)?;
    let is_solid = base.Flags & LAYERED_OR_CUBE == 0;
    let longest = base.Width.max(base.Height).max(if is_solid { base.Depth } else { 0 });
    let level = |index: u32| {
        let halved = |size: usize| (size >> index).max(size.min(1));
        let Depth = if is_solid { halved(base.Depth) } else { base.Depth };
        let (Width, Height) = (halved(base.Width), halved(base.Height));
        Array::new(&context, CUDA_ARRAY3D_DESCRIPTOR { Width, Height, Depth, ..base }, true)
    };
    mipmap.set_with(|| {
        let arrays =
            (0..count.clamp(1, longest.ilog2() + 1)).map(level).collect::<Result<Vec<_>>>()?;
        let levels = arrays.into_iter().map(Array::register).collect();
        Ok(MIPMAPS.add(|handle| Mipmap { handle, levels }).handle.raw())
    })
}

pub fn cuMipmappedArrayGetLevel(array: Out<CUarray>, mipmap: Handle, level: u32) -> Result {
    array.set(MIPMAPS.get(mipmap)?.levels.get(level as usize).ok_or(INVALID_VALUE)?.handle.raw())
}

pub fn cuMipmappedArrayDestroy(mipmap: Handle) -> Result {
    // A sticky error must not keep the later levels alive.
    let outcomes: Vec<_> =
        MIPMAPS.remove(mipmap)?.levels.iter().map(|array| array.destroy()).collect();
    outcomes.into_iter().collect()
}
