//! Asking and setting what a function has.

use std::ffi::c_char;
use std::sync::atomic::Ordering::Relaxed;

use ptxe_runtime::compiler::KernelSignature;

use crate::calls::context::cuCtxSetSharedMemConfig;
use crate::objects::function::Function;
use crate::prelude::*;

pub fn describe_parameter(
    kernel: &KernelSignature,
    index: usize,
    offset: Out<usize>,
    size: Out<usize>,
) -> Result {
    let parameter = kernel.parameters.get(index).ok_or(INVALID_VALUE)?;
    size.offer(parameter.size as usize);
    offset.set(parameter.offset as usize)
}

pub fn cuFuncGetAttribute(
    value: Out<i32>,
    attribute: CUfunction_attribute,
    function: Handle,
) -> Result {
    value.set(Function::of(function)?.attribute(attribute)?)
}

pub fn cuFuncSetAttribute(function: Handle, attribute: CUfunction_attribute, value: i32) -> Result {
    Function::of(function)?.set_attribute(attribute, value)
}

/// A preference, which the reference lets a device ignore.
pub fn cuFuncSetCacheConfig(function: Handle, config: CUfunc_cache) -> Result {
    Function::of(function)?;
    ensure(config <= CU_FUNC_CACHE_PREFER_EQUAL)
}

pub fn cuFuncSetSharedMemConfig(function: Handle, config: CUsharedconfig) -> Result {
    Function::of(function)?;
    cuCtxSetSharedMemConfig(config)
}

pub fn cuFuncGetModule(module: Out<CUmodule>, function: Handle) -> Result {
    module.set(Function::of(function)?.module.raw())
}

pub fn cuFuncGetName(name: Out<*const c_char>, function: Handle) -> Result {
    ensure(function != Handle::NULL)?;
    name.set(Function::of(function)?.name.as_ptr())
}

pub fn cuFuncGetParamCount(function: Handle, count: Out<usize>) -> Result {
    count.set(Function::of(function)?.core.signature().parameters.len())
}

pub fn cuFuncGetParamInfo(
    function: Handle,
    index: usize,
    offset: Out<usize>,
    size: Out<usize>,
) -> Result {
    describe_parameter(Function::of(function)?.core.signature(), index, offset, size)
}

pub fn cuFuncLoad(function: Handle) -> Result {
    Function::of(function)?.limits().map(drop)
}

pub fn cuFuncIsLoaded(state: Out<CUfunctionLoadingState>, function: Handle) -> Result {
    state.set(match Function::of(function)?.is_loaded.load(Relaxed) {
        true => CU_FUNCTION_LOADING_STATE_LOADED,
        false => CU_FUNCTION_LOADING_STATE_UNLOADED,
    })
}
