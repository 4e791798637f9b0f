//! Texture, sampler and surface references: a module's opaque variables. Each change waits for the
//! context's work and rewrites the variable's descriptor, so a launch sees the state it was made under.

use ptxe_runtime::Buffer;
use ptxe_runtime::compiler::ParameterKind;
use ptxe_runtime::texture::{Descriptor, Image, Sampler};

use super::{ADDRESS_MODES, ALIGNMENT, address_mode, blends, format};
use crate::objects::array::{ARRAYS, Array, MIPMAPS, Mipmap};
use crate::objects::function::FUNCTIONS;
use crate::objects::module::MODULES;
use crate::prelude::*;

static REFERENCES: Index<Reference> = Index::new(CUDA_ERROR_INVALID_HANDLE);

struct Reference {
    handle: Handle,
    kind: ParameterKind,
    /// The descriptor, unless `cuTexRefCreate` made this.
    variable: Option<Buffer>,
    state: Mutex<State>,
}

#[derive(Clone)]
struct State {
    sampler: Sampler,
    flags: u32,
    format: (CUarray_format, u32),
    anisotropy: u32,
    binding: Binding,
}

#[derive(Clone)]
enum Binding {
    Nothing(Image),
    Array(Arc<Array>),
    Mipmap(Arc<Mipmap>),
    /// An address and a size. The format may be set afterwards.
    Linear(u64, usize),
    Pitched(Image),
}

impl State {
    fn new(sampler: Sampler, image: Image) -> Mutex<Self> {
        let flags = if sampler.is_normalized { CU_TRSF_NORMALIZED_COORDINATES } else { 0 };
        let (format, binding) = ((CU_AD_FORMAT_FLOAT, 1), Binding::Nothing(image));
        Mutex::new(Self { sampler, flags, format, anisotropy: 1, binding })
    }

    fn descriptor(&self, kind: ParameterKind) -> Result<Descriptor> {
        let is_normalized = self.flags & CU_TRSF_NORMALIZED_COORDINATES != 0;
        let mut sampler = Sampler { is_normalized, ..self.sampler };
        let mut image = match &self.binding {
            Binding::Nothing(image) | Binding::Pitched(image) => image.clone(),
            Binding::Array(array) => array.image(),
            Binding::Mipmap(mipmap) => mipmap.image(),
            &Binding::Linear(address, size) => {
                sampler = super::for_linear_memory(sampler);
                super::linear_image(address, format(self.format.0, self.format.1)?, size)?
            }
        };
        if kind != ParameterKind::Surface {
            image.format = super::as_read(image.format, self.flags);
        }
        Ok(Descriptor { kind, sampler, image })
    }

    fn bind(&mut self, array: &Array, binding: Binding) {
        self.format = (array.description.Format, array.description.NumChannels);
        self.binding = binding;
    }
}

fn find(handle: Handle, is_surface: bool) -> Result<Arc<Reference>> {
    let reference = REFERENCES.get(handle)?;
    ensure((reference.kind == ParameterKind::Surface) == is_surface)?;
    Ok(reference)
}

impl Reference {
    fn change(&self, edit: impl FnOnce(&mut State) -> Result) -> Result {
        let mut state = self.state.lock();
        let mut draft = state.clone();
        edit(&mut draft)?;
        let descriptor = draft.descriptor(self.kind)?;
        if let Some(buffer) = &self.variable {
            buffer.write(0, &descriptor.words())?;
        }
        *state = draft;
        Ok(())
    }

    fn array(&self) -> Result<CUarray> {
        match &self.state.lock().binding {
            Binding::Array(array) => Ok(array.handle.raw()),
            _ => Err(INVALID_VALUE),
        }
    }
}

/// For a change that cannot fail.
fn set(texture: Handle, edit: impl FnOnce(&mut State)) -> Result {
    find(texture, false)?.change(|state| {
        edit(state);
        Ok(())
    })
}

fn state(texture: Handle) -> Result<State> {
    Ok(find(texture, false)?.state.lock().clone())
}

fn of_module(module: Handle, name: &str, is_surface: bool) -> Result<*mut c_void> {
    let module = MODULES.get(module)?;
    let (Descriptor { kind, sampler, image }, buffer) = module.core.descriptor(name)?;
    if (kind == ParameterKind::Surface) != is_surface {
        return fail(CUDA_ERROR_NOT_FOUND);
    }
    let (variable, state) = (Some(buffer), State::new(sampler, image));
    let make = |handle| Reference { handle, kind, variable, state };
    let mut known = module.references.lock();
    let add = || REFERENCES.add(&module.owner, make).handle;
    Ok(known.entry(name.to_owned()).or_insert_with(add).raw())
}

/// This finds a `.samplerref` too, which has no call of its own.
pub fn cuModuleGetTexRef(texture: Out<CUtexref>, module: Handle, name: Text) -> Result {
    texture.set_with(|| of_module(module, name.get()?, false))
}

pub fn cuModuleGetSurfRef(surface: Out<CUsurfref>, module: Handle, name: Text) -> Result {
    surface.set_with(|| of_module(module, name.get()?, true))
}

pub fn cuTexRefCreate(texture: Out<CUtexref>) -> Result {
    let (kind, state) = (ParameterKind::Texture, State::new(Sampler::default(), Image::default()));
    texture.set_with(|| {
        Ok(REFERENCES
            .add(&PROCESS, |handle| Reference { handle, kind, variable: None, state })
            .handle
            .raw())
    })
}

pub fn cuTexRefDestroy(texture: Handle) -> Result {
    ensure(find(texture, false)?.variable.is_none())?;
    REFERENCES.remove(texture).map(drop)
}

/// Every launch sees all of its module's references anyway.
pub fn cuParamSetTexRef(function: Handle, _unit: i32, texture: Handle) -> Result {
    FUNCTIONS.get(function).and(find(texture, false)).map(drop)
}

pub fn cuSurfRefSetArray(surface: Handle, array: Handle, flags: u32) -> Result {
    find(surface, true)?.change(|state| {
        ensure(flags == 0)?;
        state.binding = Binding::Array(ARRAYS.get(array)?);
        Ok(())
    })
}

pub fn cuSurfRefGetArray(array: Out<CUarray>, surface: Handle) -> Result {
    array.set(find(surface, true)?.array()?)
}

pub fn cuTexRefSetArray(texture: Handle, array: Handle, flags: u32) -> Result {
    ensure(flags == CU_TRSA_OVERRIDE_FORMAT)?;
    let array = ARRAYS.get(array)?;
    set(texture, |state| state.bind(&array, Binding::Array(array.clone())))
}

pub fn cuTexRefSetMipmappedArray(texture: Handle, mipmap: Handle, flags: u32) -> Result {
    ensure(flags == CU_TRSA_OVERRIDE_FORMAT)?;
    let mipmap = MIPMAPS.get(mipmap)?;
    set(texture, |state| state.bind(&mipmap.levels[0], Binding::Mipmap(mipmap.clone())))
}

/// The texture starts at the aligned address below, and the caller adds `offset` to its fetches.
pub fn cuTexRefSetAddress_v2(
    offset: Out<usize>,
    texture: Handle,
    address: CUdeviceptr,
    size: usize,
) -> Result {
    let excess = (address % ALIGNMENT) as usize;
    ensure(excess == 0 || !offset.is_null())?;
    let binding = match address {
        0 => Binding::Nothing(Image::default()),
        _ => Binding::Linear(address - excess as u64, size.saturating_add(excess)),
    };
    set(texture, |state| state.binding = binding)?;
    offset.offer(excess);
    Ok(())
}

pub fn cuTexRefSetAddress2D_v3(
    texture: Handle,
    description: In<CUDA_ARRAY_DESCRIPTOR>,
    address: CUdeviceptr,
    pitch: usize,
) -> Result {
    let CUDA_ARRAY_DESCRIPTOR { Width, Height, Format, NumChannels } = description.get()?;
    let image =
        super::pitched_image(address, format(Format, NumChannels)?, [Width, Height], pitch)?;
    set(texture, |state| {
        (state.format, state.binding) = ((Format, NumChannels), Binding::Pitched(image))
    })
}

pub fn cuTexRefSetFormat(texture: Handle, code: CUarray_format, channels: i32) -> Result {
    format(code, channels as u32)?;
    set(texture, |state| state.format = (code, channels as u32))
}

pub fn cuTexRefSetAddressMode(texture: Handle, axis: i32, mode: CUaddress_mode) -> Result {
    ensure((0..3).contains(&axis))?;
    let mode = address_mode(mode)?;
    set(texture, |state| state.sampler.address_modes[axis as usize] = mode)
}

pub fn cuTexRefSetFilterMode(texture: Handle, mode: CUfilter_mode) -> Result {
    let blends = blends(mode)?;
    set(texture, |state| state.sampler.blends_texels = blends)
}

pub fn cuTexRefSetMipmapFilterMode(texture: Handle, mode: CUfilter_mode) -> Result {
    let blends = blends(mode)?;
    set(texture, |state| state.sampler.blends_levels = blends)
}

pub fn cuTexRefSetMipmapLevelBias(texture: Handle, bias: f32) -> Result {
    set(texture, |state| state.sampler.level_bias = bias)
}

pub fn cuTexRefSetMipmapLevelClamp(texture: Handle, lowest: f32, highest: f32) -> Result {
    set(texture, |state| state.sampler.level_range = [lowest, highest])
}

pub fn cuTexRefSetMaxAnisotropy(texture: Handle, anisotropy: u32) -> Result {
    set(texture, |state| state.anisotropy = anisotropy.clamp(1, 16))
}

pub fn cuTexRefSetBorderColor(texture: Handle, color: In<f32>) -> Result {
    let color = color.items(4)?;
    set(texture, |state| state.sampler.border.copy_from_slice(color))
}

pub fn cuTexRefSetFlags(texture: Handle, flags: u32) -> Result {
    super::check_flags(flags)?;
    set(texture, |state| state.flags = flags)
}

pub fn cuTexRefGetAddress_v2(address: Out<CUdeviceptr>, texture: Handle) -> Result {
    match state(texture)?.binding {
        Binding::Linear(start, _) => address.set(start),
        Binding::Pitched(image) => address.set(image.levels[0].place.address),
        _ => Err(INVALID_VALUE),
    }
}

pub fn cuTexRefGetArray(array: Out<CUarray>, texture: Handle) -> Result {
    array.set(find(texture, false)?.array()?)
}

pub fn cuTexRefGetMipmappedArray(mipmap: Out<CUmipmappedArray>, texture: Handle) -> Result {
    match state(texture)?.binding {
        Binding::Mipmap(bound) => mipmap.set(bound.handle.raw()),
        _ => Err(INVALID_VALUE),
    }
}

pub fn cuTexRefGetAddressMode(code: Out<CUaddress_mode>, texture: Handle, axis: i32) -> Result {
    let mode = state(texture)?.sampler.address_modes.get(axis as usize).copied();
    code.set(ADDRESS_MODES.iter().find(|row| Some(row.1) == mode).ok_or(INVALID_VALUE)?.0)
}

pub fn cuTexRefGetFilterMode(mode: Out<CUfilter_mode>, texture: Handle) -> Result {
    mode.set(state(texture)?.sampler.blends_texels.into())
}

pub fn cuTexRefGetMipmapFilterMode(mode: Out<CUfilter_mode>, texture: Handle) -> Result {
    mode.set(state(texture)?.sampler.blends_levels.into())
}

pub fn cuTexRefGetFormat(code: Out<CUarray_format>, channels: Out<i32>, texture: Handle) -> Result {
    let format = state(texture)?.format;
    code.offer(format.0);
    channels.offer(format.1 as i32);
    Ok(())
}

pub fn cuTexRefGetMipmapLevelBias(bias: Out<f32>, texture: Handle) -> Result {
    bias.set(state(texture)?.sampler.level_bias)
}

pub fn cuTexRefGetMipmapLevelClamp(lowest: Out<f32>, highest: Out<f32>, texture: Handle) -> Result {
    let range = state(texture)?.sampler.level_range;
    lowest.set(range[0]).and(highest.set(range[1]))
}

pub fn cuTexRefGetMaxAnisotropy(anisotropy: Out<i32>, texture: Handle) -> Result {
    anisotropy.set(state(texture)?.anisotropy as i32)
}

pub fn cuTexRefGetBorderColor(color: Out<f32>, texture: Handle) -> Result {
    color.set_all(state(texture)?.sampler.border)
}

pub fn cuTexRefGetFlags(flags: Out<u32>, texture: Handle) -> Result {
    flags.set(state(texture)?.flags)
}
