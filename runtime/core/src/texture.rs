//! The descriptors that texture, sampler and surface handles point to. `intrinsics/routines/texture.ptx`
//! reads them, and lists their words.

use ptxe_compiler::{DataVariable, ParameterKind};

use crate::Pitched;
use crate::error::{Result, error};

/// No extent has more bits.
const MOST_LEVELS: usize = 32;
const HEADER_WORDS: usize = 24;
const LEVEL_WORDS: usize = 8;

/// The bytes of a descriptor that can come to describe any image.
pub(crate) const LARGEST_BYTES: usize = 4 * (HEADER_WORDS + MOST_LEVELS * LEVEL_WORDS);

#[derive(Clone, Debug)]
pub struct Descriptor {
    pub kind: ParameterKind,
    pub sampler: Sampler,
    pub image: Image,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Sampler {
    pub is_normalized: bool,
    pub forces_unnormalized: bool,
    pub blends_texels: bool,
    pub blends_levels: bool,
    pub address_modes: [AddressMode; 3],
    /// An integer texture takes the bits as they are.
    pub border: [f32; 4],
    pub level_bias: f32,
    pub level_range: [f32; 2],
}

/// Numbered as `txq` gives them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum AddressMode {
    Wrap,
    Mirror,
    ClampOpenGl,
    #[default]
    Clamp,
    Border,
}

#[derive(Clone, Debug)]
pub struct Image {
    pub format: Format,
    /// At least one.
    pub levels: Vec<Level>,
    pub is_mipmapped: bool,
    /// Zero if the image is not layered.
    pub layers: u32,
    pub is_linear_memory: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Level {
    pub place: Pitched,
    /// Each at least 1. Layers and cube faces are slices.
    pub extent: [u32; 3],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    pub class: Class,
    pub channel_bits: u32,
    pub channels: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Unsigned,
    Signed,
    NormalizedUnsigned,
    NormalizedSigned,
    Half,
    Float,
}

impl Format {
    pub fn texel_bytes(self) -> usize {
        (self.channel_bits / 8 * self.channels) as usize
    }

    /// OpenCL's channel data type and order, which are the only ones that PTX defines.
    fn opencl_codes(self) -> [u32; 2] {
        let size = self.channel_bits / 16;
        let data_type = match self.class {
            Class::NormalizedSigned => 0x10d0 + size,
            Class::NormalizedUnsigned => 0x10d2 + size,
            Class::Signed => 0x10d7 + size,
            Class::Unsigned => 0x10da + size,
            Class::Half => 0x10dd,
            Class::Float => 0x10de,
        };
        match self.channels {
            0 => [0, 0],
            1 => [data_type, 0x10b0],
            2 => [data_type, 0x10b2],
            _ => [data_type, 0x10b5],
        }
    }
}

impl Default for Image {
    /// What an unbound reference has: texels of no bytes, which read as zero.
    fn default() -> Self {
        Self {
            format: Format { class: Class::Float, channel_bits: 32, channels: 0 },
            levels: vec![Level { place: Pitched::default(), extent: [1; 3] }],
            is_mipmapped: false,
            layers: 0,
            is_linear_memory: false,
        }
    }
}

impl Descriptor {
    /// What an opaque variable holds when its module is loaded.
    pub fn of_variable(variable: &DataVariable) -> Result<Self> {
        let mut descriptor =
            Self { kind: variable.kind, sampler: Sampler::default(), image: Image::default() };
        if variable.kind == ParameterKind::Sampler {
            descriptor.sampler.level_range[1] = MOST_LEVELS as f32;
        }
        for (field, value) in &variable.initial_fields {
            descriptor.initialize(field, value).ok_or_else(|| {
                error!(InvalidPtx, "`{}` cannot start with `{field} = {value}`", variable.name)
            })?;
        }
        Ok(descriptor)
    }

    fn initialize(&mut self, field: &str, value: &str) -> Option<()> {
        use AddressMode::*;
        let choice = |words: &str| words.split(' ').position(|word| word == value);
        let flag = |words| choice(words).map(|position| position == 1);
        let mode = || {
            let position = choice("wrap mirror clamp_ogl clamp_to_edge clamp_to_border")?;
            Some([Wrap, Mirror, ClampOpenGl, Clamp, Border][position])
        };
        let size = || value.parse().ok().map(|size: u32| size.max(1));
        let (sampler, extent) = (&mut self.sampler, &mut self.image.levels[0].extent);
        match field {
            "normalized_coords" => sampler.is_normalized = flag("0 1")?,
            "force_unnormalized_coords" => sampler.forces_unnormalized = flag("0 1")?,
            "filter_mode" => sampler.blends_texels = flag("nearest linear")?,
            "addr_mode_0" => sampler.address_modes[0] = mode()?,
            "addr_mode_1" => sampler.address_modes[1] = mode()?,
            "addr_mode_2" => sampler.address_modes[2] = mode()?,
            "width" => extent[0] = size()?,
            "height" => extent[1] = size()?,
            "depth" => extent[2] = size()?,
            // These come from the memory that is bound later.
            "channel_data_type" | "channel_order" | "array_size" | "num_mipmap_levels"
            | "num_samples" | "memory_layout" => _ = size()?,
            _ => return None,
        }
        Some(())
    }

    pub fn words(&self) -> Vec<u32> {
        let Self { kind, sampler, image } = self;
        let tag = match kind {
            ParameterKind::Sampler => 0x7865_7402,
            ParameterKind::Surface => 0x7865_7403,
            _ => 0x7865_7401,
        };
        let format = image.format;
        let mut words = vec![tag];
        words.extend(
            [sampler.blends_texels, sampler.blends_levels, sampler.forces_unnormalized]
                .map(u32::from),
        );
        words.extend(sampler.address_modes.map(|mode| mode as u32));
        words.push(sampler.is_normalized.into());
        words.extend(sampler.border.map(f32::to_bits));
        words.extend(
            [sampler.level_bias, sampler.level_range[0], sampler.level_range[1]].map(f32::to_bits),
        );
        words.push(if image.is_mipmapped { image.levels.len() as u32 } else { 0 });
        words.extend([
            format.texel_bytes() as u32,
            format.channel_bits,
            format.class as u32,
            format.channels,
        ]);
        words.extend(format.opencl_codes());
        words.extend([image.layers, image.is_linear_memory.into()]);
        for Level { place, extent } in &image.levels {
            for wide in [place.address, place.slice_pitch as u64] {
                words.extend([wide as u32, (wide >> 32) as u32]);
            }
            words.extend(extent);
            words.push(place.row_pitch as u32);
        }
        words
    }
}
