//! Making and asking arrays.

use ptxe_runtime::texture::Format;

use super::{MOST_HEIGHT, MOST_LAYERS, MOST_SIDE, MOST_SIDE_3D, MOST_WIDTH};
use crate::objects::array::{ARRAYS, Array, MIPMAPS, Mipmap};
use crate::objects::context;
use crate::prelude::*;

const LAYERED_OR_CUBE: u32 = CUDA_ARRAY3D_LAYERED | CUDA_ARRAY3D_CUBEMAP;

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

fn create(array: Out<CUarray>, description: CUDA_ARRAY3D_DESCRIPTOR) -> Result {
    let context = context::current()?;
    let make = || Array::new(&context, description, check(&description)?, false);
    array.set_with(|| Ok(make()?.register(&context).handle.raw()))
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
    let format = check(&base)?;
    let is_solid = base.Flags & LAYERED_OR_CUBE == 0;
    let longest = base.Width.max(base.Height).max(if is_solid { base.Depth } else { 0 });
    let level = |index: u32| {
        let halved = |size: usize| (size >> index).max(size.min(1));
        let Depth = if is_solid { halved(base.Depth) } else { base.Depth };
        let (Width, Height) = (halved(base.Width), halved(base.Height));
        Array::new(&context, CUDA_ARRAY3D_DESCRIPTOR { Width, Height, Depth, ..base }, format, true)
    };
    mipmap.set_with(|| {
        let arrays =
            (0..count.clamp(1, longest.ilog2() + 1)).map(level).collect::<Result<Vec<_>>>()?;
        let levels = arrays.into_iter().map(|array| array.register(&context)).collect();
        Ok(MIPMAPS.add(&context.owner, |handle| Mipmap { handle, levels }).handle.raw())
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
