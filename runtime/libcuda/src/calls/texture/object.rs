//! Texture and surface objects. The handle of each is the device address of its descriptor.

use ptxe_runtime::Buffer;
use ptxe_runtime::compiler::ParameterKind;
use ptxe_runtime::texture::{Descriptor, Image, Sampler};

use super::{address_mode, as_read, blends, format};
use crate::objects::array::{ARRAYS, Array, MIPMAPS};
use crate::objects::context;
use crate::prelude::*;

static OBJECTS: Index<Object> = Index::new(CUDA_ERROR_INVALID_VALUE);

struct Object {
    resource: Plain<CUDA_RESOURCE_DESC>,
    /// A surface has none.
    texture: Option<CUDA_TEXTURE_DESC>,
    view: Option<CUDA_RESOURCE_VIEW_DESC>,
    _descriptor: Buffer,
    /// Keeps the texels.
    _arrays: Vec<Arc<Array>>,
}

fn image_of(resource: &CUDA_RESOURCE_DESC) -> Result<(Image, Vec<Arc<Array>>)> {
    ensure(resource.flags == 0)?;
    // SAFETY: every variant is plain numbers.
    let (array, mipmap, linear, rows) = unsafe {
        (resource.res.array, resource.res.mipmap, resource.res.linear, resource.res.pitch2D)
    };
    Ok(match resource.resType {
        CU_RESOURCE_TYPE_ARRAY => {
            let array = ARRAYS.get(array.hArray.into())?;
            (array.image(), vec![array])
        }
        CU_RESOURCE_TYPE_MIPMAPPED_ARRAY => {
            let mipmap = MIPMAPS.get(mipmap.hMipmappedArray.into())?;
            (mipmap.image(), mipmap.levels.clone())
        }
        CU_RESOURCE_TYPE_LINEAR => {
            let format = format(linear.format, linear.numChannels)?;
            (super::linear_image(linear.devPtr, format, linear.sizeInBytes)?, Vec::new())
        }
        CU_RESOURCE_TYPE_PITCH2D => {
            let (format, size) =
                (format(rows.format, rows.numChannels)?, [rows.width, rows.height]);
            (super::pitched_image(rows.devPtr, format, size, rows.pitchInBytes)?, Vec::new())
        }
        _ => return Err(INVALID_VALUE),
    })
}

/// Keeps some levels and layers of an array's image, perhaps in another format of the same size.
fn apply_view(image: &mut Image, array: &Array, view: &CUDA_RESOURCE_VIEW_DESC) -> Result {
    /// Each has three view formats in a row: with one, two and four channels.
    const FORMATS: [CUarray_format; 8] = [
        CU_AD_FORMAT_UNSIGNED_INT8,
        CU_AD_FORMAT_SIGNED_INT8,
        CU_AD_FORMAT_UNSIGNED_INT16,
        CU_AD_FORMAT_SIGNED_INT16,
        CU_AD_FORMAT_UNSIGNED_INT32,
        CU_AD_FORMAT_SIGNED_INT32,
        CU_AD_FORMAT_HALF,
        CU_AD_FORMAT_FLOAT,
    ];
    if let Some(index) = view.format.checked_sub(1) {
        let Some(&code) = FORMATS.get(index as usize / 3) else {
            return refuse("a view in a compressed format");
        };
        image.format = format(code, 1 << (index % 3))?;
        ensure(image.format.texel_bytes() == array.format.texel_bytes())?;
    }
    let own = array.description;
    ensure((view.width, view.height, view.depth) == (own.Width, own.Height, own.Depth))?;
    let levels = image.levels.get(view.firstMipmapLevel as usize..=view.lastMipmapLevel as usize);
    image.levels = levels.filter(|levels| !levels.is_empty()).ok_or(INVALID_VALUE)?.to_vec();
    ensure(view.firstLayer <= view.lastLayer && view.lastLayer < image.layers.max(1))?;
    if image.layers > 0 {
        image.layers = view.lastLayer - view.firstLayer + 1;
        for level in &mut image.levels {
            level.place.address +=
                u64::from(view.firstLayer * array.faces()) * level.place.slice_pitch as u64;
            level.extent[2] = image.layers * array.faces();
        }
    }
    Ok(())
}

fn sampler_of(texture: &CUDA_TEXTURE_DESC) -> Result<Sampler> {
    super::check_flags(texture.flags)?;
    let [x, y, z] = texture.addressMode.map(address_mode);
    Ok(Sampler {
        is_normalized: texture.flags & CU_TRSF_NORMALIZED_COORDINATES != 0,
        forces_unnormalized: false,
        blends_texels: blends(texture.filterMode)?,
        blends_levels: blends(texture.mipmapFilterMode)?,
        address_modes: [x?, y?, z?],
        border: texture.borderColor,
        level_bias: texture.mipmapLevelBias,
        level_range: [texture.minMipmapLevelClamp, texture.maxMipmapLevelClamp],
    })
}

fn create(
    resource: CUDA_RESOURCE_DESC,
    texture: Option<CUDA_TEXTURE_DESC>,
    view: Option<CUDA_RESOURCE_VIEW_DESC>,
) -> Result<u64> {
    let context = context::current()?;
    let (mut image, arrays) = image_of(&resource)?;
    if let Some(view) = &view {
        apply_view(&mut image, arrays.first().ok_or(INVALID_VALUE)?, view)?;
    }
    let mut descriptor =
        Descriptor { kind: ParameterKind::Surface, sampler: Sampler::default(), image };
    if let Some(texture) = &texture {
        descriptor.kind = ParameterKind::Texture;
        descriptor.image.format = as_read(descriptor.image.format, texture.flags);
        descriptor.sampler = sampler_of(texture)?;
        if resource.resType == CU_RESOURCE_TYPE_LINEAR {
            descriptor.sampler = super::for_linear_memory(descriptor.sampler);
        }
    }
    let descriptor = context.core.upload(&descriptor.words())?;
    let handle = descriptor.address();
    let object = Object {
        resource: Plain(resource),
        texture,
        view,
        _descriptor: descriptor,
        _arrays: arrays,
    };
    OBJECTS.insert(&context.owner, as_handle(handle), Arc::new(object));
    Ok(handle)
}

fn look_up<T>(handle: u64, is_texture: bool, field: impl Fn(&Object) -> Option<T>) -> Result<T> {
    let object = OBJECTS.get(as_handle(handle))?;
    ensure(object.texture.is_some() == is_texture)?;
    field(&object).ok_or(INVALID_VALUE)
}

fn as_handle(address: u64) -> Handle {
    Handle::from(address as *mut c_void)
}

/// The descriptor's memory lasts until the device is done with it.
fn destroy(handle: u64, is_texture: bool) -> Result {
    if handle != 0 {
        look_up(handle, is_texture, |_| Some(()))?;
        OBJECTS.remove(as_handle(handle))?;
    }
    Ok(())
}

pub fn cuTexObjectCreate(
    object: Out<CUtexObject>,
    resource: In<CUDA_RESOURCE_DESC>,
    texture: In<CUDA_TEXTURE_DESC>,
    view: In<CUDA_RESOURCE_VIEW_DESC>,
) -> Result {
    object.set_with(|| create(resource.get()?, Some(texture.get()?), view.get().ok()))
}

pub fn cuTexObjectDestroy(object: CUtexObject) -> Result {
    destroy(object, true)
}

pub fn cuTexObjectGetResourceDesc(
    resource: Out<CUDA_RESOURCE_DESC>,
    object: CUtexObject,
) -> Result {
    resource.set(look_up(object, true, |object| Some(object.resource.0))?)
}

pub fn cuTexObjectGetTextureDesc(texture: Out<CUDA_TEXTURE_DESC>, object: CUtexObject) -> Result {
    texture.set(look_up(object, true, |object| object.texture)?)
}

pub fn cuTexObjectGetResourceViewDesc(
    view: Out<CUDA_RESOURCE_VIEW_DESC>,
    object: CUtexObject,
) -> Result {
    view.set(look_up(object, true, |object| object.view)?)
}

pub fn cuSurfObjectCreate(object: Out<CUsurfObject>, resource: In<CUDA_RESOURCE_DESC>) -> Result {
    let resource = resource.get()?;
    ensure(resource.resType == CU_RESOURCE_TYPE_ARRAY)?;
    object.set_with(|| create(resource, None, None))
}

pub fn cuSurfObjectDestroy(object: CUsurfObject) -> Result {
    destroy(object, false)
}

pub fn cuSurfObjectGetResourceDesc(
    resource: Out<CUDA_RESOURCE_DESC>,
    object: CUsurfObject,
) -> Result {
    resource.set(look_up(object, false, |object| Some(object.resource.0))?)
}
