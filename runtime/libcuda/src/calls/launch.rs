//! Every way to launch a kernel.

use std::ptr::null_mut;
use std::sync::atomic::Ordering::Relaxed;

use ptxe_runtime::Launch;
use smallvec::SmallVec;

use crate::objects::function::{Function, StagedLaunch};
use crate::objects::graph::work::Work;
use crate::objects::target::Target;
use crate::prelude::*;

type Parameters = SmallVec<[u8; 256]>;
/// CUDA's limit.
const MOST_PARAMETER_BYTES: usize = 32764;

/// Makes the parameter block from `kernelParams` or from `extra`.
///
/// # Safety
/// Each is null, or is what `cuLaunchKernel` describes.
#[inline]
pub unsafe fn gather(
    function: &Function,
    values: *mut *mut c_void,
    extra: *mut *mut c_void,
) -> Result<Parameters> {
    let signature = function.core.signature();
    let mut block = Parameters::from_elem(0, signature.parameter_bytes as usize);
    if signature.parameters.is_empty() {
        return Ok(block);
    }
    if !extra.is_null() {
        ensure(values.is_null())?;
        let (buffer, size) = unsafe { read_extra(extra) }?;
        let end = signature.parameters.last().map_or(0, |last| last.offset + last.size) as usize;
        ensure(size >= end)?;
        block[..end].copy_from_slice(buffer.items(end)?);
        return Ok(block);
    }
    let values = In::from(values);
    for (parameter, value) in
        signature.parameters.iter().zip(values.items(signature.parameters.len())?)
    {
        let size = parameter.size as usize;
        block[parameter.offset as usize..][..size]
            .copy_from_slice(In::from(value.cast::<u8>()).items(size)?);
    }
    Ok(block)
}

/// # Safety
/// `extra` is a list of keys and values that ends in `CU_LAUNCH_PARAM_END`.
unsafe fn read_extra(mut extra: *mut *mut c_void) -> Result<(In<u8>, usize)> {
    let (mut buffer, mut size) = (In::null(), 0);
    loop {
        let value = In::from(extra.wrapping_add(1));
        match In::from(extra).get()?.addr() {
            key if key == CU_LAUNCH_PARAM_END_AS_INT as usize => return Ok((buffer, size)),
            key if key == CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT as usize => {
                buffer = value.get()?.cast::<u8>().into()
            }
            key if key == CU_LAUNCH_PARAM_BUFFER_SIZE_AS_INT as usize => {
                size = In::from(value.get()?).get_as()?
            }
            _ => return Err(INVALID_VALUE),
        }
        extra = extra.wrapping_add(2);
    }
}

#[inline]
fn start(
    target: &Target,
    function: Arc<Function>,
    mut launch: Launch,
    attributes: &[CUlaunchAttribute],
    parameters: &[u8],
) -> Result {
    attributes.iter().try_for_each(|one| apply_attribute(&mut launch, one.id, &one.value))?;
    function.complete(&mut launch)?;
    if target.stream.capture.is_active() {
        let mut hints = target.stream.hints.lock().clone();
        attributes.iter().for_each(|one| hints.set(one.id, one.value));
        return target.stream.capture.add(Work::kernel(function, launch, hints, parameters)?);
    }
    target.ordered()?.core.launch_packed(&function.core, &launch, parameters)?;
    if !function.is_loaded.load(Relaxed) {
        function.is_loaded.store(true, Relaxed);
    }
    target.after_launch()
}

/// # Safety
/// As for [`gather`].
#[inline]
unsafe fn launch_with(
    function: Handle,
    launch: Launch,
    attributes: &[CUlaunchAttribute],
    stream: Handle,
    values: *mut *mut c_void,
    extra: *mut *mut c_void,
) -> Result {
    let target = Target::of(stream)?;
    let function = Function::in_context(function, &target.context)?;
    let parameters = unsafe { gather(&function, values, extra) }?;
    start(&target, function, launch, attributes, &parameters)
}

pub unsafe fn cuLaunchKernel(
    function: Handle,
    grid_x: u32,
    grid_y: u32,
    grid_z: u32,
    x: u32,
    y: u32,
    z: u32,
    shared_bytes: u32,
    stream: Handle,
    values: *mut *mut c_void,
    extra: *mut *mut c_void,
) -> Result {
    let launch = Launch { shared_bytes, ..Launch::new([grid_x, grid_y, grid_z], [x, y, z]) };
    unsafe { launch_with(function, launch, &[], stream, values, extra) }
}

pub unsafe fn cuLaunchCooperativeKernel(
    function: Handle,
    grid_x: u32,
    grid_y: u32,
    grid_z: u32,
    x: u32,
    y: u32,
    z: u32,
    shared_bytes: u32,
    stream: Handle,
    values: *mut *mut c_void,
) -> Result {
    let plain = Launch::new([grid_x, grid_y, grid_z], [x, y, z]);
    let launch = Launch { shared_bytes, cooperative: true, ..plain };
    unsafe { launch_with(function, launch, &[], stream, values, null_mut()) }
}

/// Applies an attribute to a launch. One that shapes speed alone changes nothing.
pub fn apply_attribute(
    launch: &mut Launch,
    id: CUlaunchAttributeID,
    value: &CUlaunchAttributeValue,
) -> Result {
    // SAFETY: the members that are read are plain numbers, and `id` says which one is set.
    let (number, cluster) = unsafe { (value.cooperative, value.clusterDim) };
    match id {
        CU_LAUNCH_ATTRIBUTE_COOPERATIVE => launch.cooperative = number != 0,
        CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION => {
            launch.cluster = Some([cluster.x, cluster.y, cluster.z]).filter(|&it| it != [0; 3]);
        }
        CU_LAUNCH_ATTRIBUTE_DEVICE_UPDATABLE_KERNEL_NODE if number == 0 => {}
        CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_EVENT
        | CU_LAUNCH_ATTRIBUTE_LAUNCH_COMPLETION_EVENT
        | CU_LAUNCH_ATTRIBUTE_DEVICE_UPDATABLE_KERNEL_NODE => {
            return refuse(format_args!("launch attribute {id}"));
        }
        _ => ensure(id <= CU_LAUNCH_ATTRIBUTE_SHARED_MEMORY_MODE)?,
    }
    Ok(())
}

/// Without its attributes.
pub fn plain_launch(config: &CUlaunchConfig) -> Launch {
    let grid = [config.gridDimX, config.gridDimY, config.gridDimZ];
    let block = [config.blockDimX, config.blockDimY, config.blockDimZ];
    Launch { shared_bytes: config.sharedMemBytes, ..Launch::new(grid, block) }
}

pub unsafe fn cuLaunchKernelEx(
    config: In<CUlaunchConfig>,
    function: Handle,
    values: *mut *mut c_void,
    extra: *mut *mut c_void,
) -> Result {
    let config = config.get()?;
    let (launch, attributes) = (plain_launch(&config), In::from(config.attrs));
    let attributes = attributes.items(config.numAttrs as usize)?;
    unsafe { launch_with(function, launch, attributes, config.hStream.into(), values, extra) }
}

pub fn cuFuncSetBlockShape(function: Handle, x: i32, y: i32, z: i32) -> Result {
    ensure(x > 0 && y > 0 && z > 0)?;
    Function::of(function)?.staged.lock().block = [x as u32, y as u32, z as u32];
    Ok(())
}

pub fn cuFuncSetSharedSize(function: Handle, bytes: u32) -> Result {
    Function::of(function)?.staged.lock().shared_bytes = bytes;
    Ok(())
}

/// The kernel's signature already says how many bytes it takes.
pub fn cuParamSetSize(function: Handle, bytes: u32) -> Result {
    Function::of(function)?;
    ensure(bytes as usize <= MOST_PARAMETER_BYTES)
}

fn stage(function: Handle, offset: i32, value: &[u8]) -> Result {
    let function = Function::of(function)?;
    ensure(offset >= 0)?;
    let range = offset as usize..offset as usize + value.len();
    ensure(range.end <= MOST_PARAMETER_BYTES)?;
    let parameters = &mut function.staged.lock().parameters;
    parameters.resize(parameters.len().max(range.end), 0);
    parameters[range].copy_from_slice(value);
    Ok(())
}

pub fn cuParamSeti(function: Handle, offset: i32, value: u32) -> Result {
    stage(function, offset, &value.to_le_bytes())
}

pub fn cuParamSetf(function: Handle, offset: i32, value: f32) -> Result {
    stage(function, offset, &value.to_le_bytes())
}

pub unsafe fn cuParamSetv(function: Handle, offset: i32, value: *mut c_void, size: u32) -> Result {
    stage(function, offset, In::from(value.cast::<u8>()).items(size as usize)?)
}

pub fn cuLaunch(function: Handle) -> Result {
    cuLaunchGrid(function, 1, 1)
}

pub fn cuLaunchGrid(function: Handle, width: i32, height: i32) -> Result {
    cuLaunchGridAsync(function, width, height, Handle::NULL)
}

pub fn cuLaunchGridAsync(function: Handle, width: i32, height: i32, stream: Handle) -> Result {
    let target = Target::of(stream)?;
    let function = Function::in_context(function, &target.context)?;
    ensure(width > 0 && height > 0)?;
    let StagedLaunch { block, shared_bytes, mut parameters } = function.staged.lock().clone();
    parameters.resize(function.core.signature().parameter_bytes as usize, 0);
    let launch = Launch { shared_bytes, ..Launch::new([width as u32, height as u32, 1], block) };
    start(&target, function, launch, &[], &parameters)
}
