//! Arrays, and the objects and references through which kernels read and write them.

pub mod array;
pub mod copy;
pub mod object;
pub mod reference;

use ptxe_runtime::Pitched;
use ptxe_runtime::texture::{AddressMode, Class, Format, Image, Level, Sampler};

use crate::objects::{allocation, device};
use crate::prelude::*;

pub const ALIGNMENT: u64 = 256;
pub const PITCH_ALIGNMENT: usize = 32;

// The limits of compute capability 8.0.
const MOST_LINEAR_TEXELS: usize = 1 << 28;
const MOST_WIDTH: usize = 131_072;
const MOST_HEIGHT: usize = 65536;
const MOST_PITCH: usize = 2_097_120;
const MOST_SIDE: usize = 32768;
const MOST_SIDE_3D: usize = 16384;
const MOST_LAYERS: usize = 2048;

/// The value of a device attribute that limits textures or surfaces.
#[rustfmt::skip]
pub fn limit(attribute: CUdevice_attribute) -> Option<usize> {
    Some(match attribute {
        CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_LINEAR_WIDTH => MOST_LINEAR_TEXELS,
        CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LINEAR_PITCH => MOST_PITCH,
        CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_WIDTH | CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_WIDTH
        | CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LINEAR_WIDTH | CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_WIDTH => MOST_WIDTH,
        CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_HEIGHT | CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LINEAR_HEIGHT
        | CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_HEIGHT => MOST_HEIGHT,
        CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_WIDTH..=CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_DEPTH
        | CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_WIDTH_ALTERNATE..=CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_DEPTH_ALTERNATE
        | CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE3D_WIDTH..=CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE3D_DEPTH => MOST_SIDE_3D,
        CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_LAYERED_LAYERS | CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LAYERED_LAYERS
        | CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE1D_LAYERED_LAYERS | CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_LAYERED_LAYERS => MOST_LAYERS,
        CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURECUBEMAP_LAYERED_LAYERS
        | CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACECUBEMAP_LAYERED_LAYERS => MOST_LAYERS / 6 * 6,
        CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_LAYERED_WIDTH | CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_MIPMAPPED_WIDTH
        | CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LAYERED_WIDTH | CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LAYERED_HEIGHT
        | CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_MIPMAPPED_WIDTH | CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_MIPMAPPED_HEIGHT
        | CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_GATHER_WIDTH | CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_GATHER_HEIGHT
        | CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURECUBEMAP_WIDTH | CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURECUBEMAP_LAYERED_WIDTH
        | CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE1D_WIDTH | CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE1D_LAYERED_WIDTH
        | CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_LAYERED_WIDTH | CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_LAYERED_HEIGHT
        | CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACECUBEMAP_WIDTH | CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACECUBEMAP_LAYERED_WIDTH => MOST_SIDE,
        _ => return None,
    })
}

pub fn cuDeviceGetTexture1DLinearMaxWidth(
    width: Out<usize>,
    code: CUarray_format,
    channels: u32,
    device: CUdevice,
) -> Result {
    device::get(device).and(format(code, channels))?;
    width.set(MOST_LINEAR_TEXELS)
}

fn format(code: CUarray_format, channels: u32) -> Result<Format> {
    ensure(matches!(channels, 1 | 2 | 4))?;
    let (class, channel_bits) = match code {
        CU_AD_FORMAT_UNSIGNED_INT8 => (Class::Unsigned, 8),
        CU_AD_FORMAT_UNSIGNED_INT16 => (Class::Unsigned, 16),
        CU_AD_FORMAT_UNSIGNED_INT32 => (Class::Unsigned, 32),
        CU_AD_FORMAT_SIGNED_INT8 => (Class::Signed, 8),
        CU_AD_FORMAT_SIGNED_INT16 => (Class::Signed, 16),
        CU_AD_FORMAT_SIGNED_INT32 => (Class::Signed, 32),
        CU_AD_FORMAT_HALF => (Class::Half, 16),
        CU_AD_FORMAT_FLOAT => (Class::Float, 32),
        // These come in threes: with one, two and four channels.
        CU_AD_FORMAT_UNORM_INT8X1..=CU_AD_FORMAT_SNORM_INT16X4 => {
            let index = code - CU_AD_FORMAT_UNORM_INT8X1;
            ensure(channels == 1 << (index % 3))?;
            let class = if index < 6 { Class::NormalizedUnsigned } else { Class::NormalizedSigned };
            (class, 8 << (index / 3 % 2))
        }
        CU_AD_FORMAT_UNORM_INT_101010_2..=CU_AD_FORMAT_YUV444_16bit_SemiPlanar => {
            return refuse("a packed, compressed or video format");
        }
        _ => return Err(INVALID_VALUE),
    };
    Ok(Format { class, channel_bits, channels })
}

/// The format as a texture with these `CU_TRSF` flags reads it.
fn as_read(format: Format, flags: u32) -> Format {
    let is_promoted = flags & CU_TRSF_READ_AS_INTEGER == 0 && format.channel_bits < 32;
    let class = match format.class {
        Class::Unsigned if is_promoted => Class::NormalizedUnsigned,
        Class::Signed if is_promoted => Class::NormalizedSigned,
        other => other,
    };
    Format { class, ..format }
}

fn check_flags(flags: u32) -> Result {
    const PLAIN: u32 = CU_TRSF_READ_AS_INTEGER
        | CU_TRSF_NORMALIZED_COORDINATES
        | CU_TRSF_DISABLE_TRILINEAR_OPTIMIZATION;
    ensure(flags & !(PLAIN | CU_TRSF_SRGB | CU_TRSF_SEAMLESS_CUBEMAP) == 0)?;
    if flags & !PLAIN == 0 { Ok(()) } else { refuse("an sRGB texture or a seamless cube map") }
}

const ADDRESS_MODES: [(CUaddress_mode, AddressMode); 5] = [
    (CU_TR_ADDRESS_MODE_WRAP, AddressMode::Wrap),
    (CU_TR_ADDRESS_MODE_CLAMP, AddressMode::Clamp),
    (CU_TR_ADDRESS_MODE_MIRROR, AddressMode::Mirror),
    (CU_TR_ADDRESS_MODE_BORDER, AddressMode::Border),
    (CU_TR_ADDRESS_MODE_CLAMP, AddressMode::ClampOpenGl),
];

fn address_mode(code: CUaddress_mode) -> Result<AddressMode> {
    ADDRESS_MODES.iter().find(|row| row.0 == code).map(|row| row.1).ok_or(INVALID_VALUE)
}

fn blends(mode: CUfilter_mode) -> Result<bool> {
    ensure(mode <= CU_TR_FILTER_MODE_LINEAR)?;
    Ok(mode == CU_TR_FILTER_MODE_LINEAR)
}

/// Rows of texels in ordinary memory.
fn image_in_memory(
    address: u64,
    format: Format,
    [width, height]: [usize; 2],
    row_pitch: usize,
) -> Result<Image> {
    ensure(width > 0 && height > 0 && address.is_multiple_of(ALIGNMENT))?;
    let span = (height - 1) * row_pitch + width * format.texel_bytes();
    allocation::holding(address, span, CU_MEM_ACCESS_FLAGS_PROT_READ)?;
    let level = Level {
        place: Pitched { address, row_pitch, slice_pitch: 0 },
        extent: [width as u32, height as u32, 1],
    };
    Ok(Image { format, levels: vec![level], is_linear_memory: true, ..Image::default() })
}

fn linear_image(address: u64, format: Format, bytes: usize) -> Result<Image> {
    let width = bytes / format.texel_bytes();
    ensure(width <= MOST_LINEAR_TEXELS)?;
    image_in_memory(address, format, [width, 1], 0)
}

fn pitched_image(
    address: u64,
    format: Format,
    size @ [width, height]: [usize; 2],
    pitch: usize,
) -> Result<Image> {
    ensure(width <= MOST_WIDTH && height <= MOST_HEIGHT && pitch.is_multiple_of(PITCH_ALIGNMENT))?;
    ensure((width * format.texel_bytes()..=MOST_PITCH).contains(&pitch))?;
    image_in_memory(address, format, size, pitch)
}

/// Linear memory has no filter and no address mode: outside it lie zeros.
fn for_linear_memory(sampler: Sampler) -> Sampler {
    let address_modes = [AddressMode::Border; 3];
    Sampler { address_modes, blends_texels: false, border: [0.0; 4], ..sampler }
}
