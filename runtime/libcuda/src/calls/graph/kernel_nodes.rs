//! Nodes that launch a kernel.

use ptxe_runtime::Launch;

use super::executable::replace_in_executable;
use super::nodes::{add, replace, work_of};
use crate::calls::launch::{apply_attribute, gather};
use crate::hints::Hints;
use crate::objects::context;
use crate::objects::function::Function;
use crate::objects::graph::with_node;
use crate::objects::graph::work::{KernelWork, Work};
use crate::prelude::*;

/// The later versions of a kernel node's record add fields to the first.
macro_rules! kernel_record {
    ($type:ident from $record:ident $(, $more:ident: $value:expr)*) => {
        $type {
            func: $record.func,
            gridDimX: $record.gridDimX,
            gridDimY: $record.gridDimY,
            gridDimZ: $record.gridDimZ,
            blockDimX: $record.blockDimX,
            blockDimY: $record.blockDimY,
            blockDimZ: $record.blockDimZ,
            sharedMemBytes: $record.sharedMemBytes,
            kernelParams: $record.kernelParams,
            extra: $record.extra,
            $($more: $value,)*
        }
    };
}
pub(super) use kernel_record;

pub(super) unsafe fn kernel(record: CUDA_KERNEL_NODE_PARAMS) -> Result<Work> {
    let function = match record.func.is_null() {
        true => Function::in_context(
            record.kern.into(),
            &*context::given_or_current(record.ctx.into())?,
        )?,
        false => Function::of(record.func.into())?,
    };
    let grid = [record.gridDimX, record.gridDimY, record.gridDimZ];
    let block = [record.blockDimX, record.blockDimY, record.blockDimZ];
    let parameters = unsafe { gather(&function, record.kernelParams, record.extra) }?;
    Work::kernel(
        function,
        Launch { shared_bytes: record.sharedMemBytes, ..Launch::new(grid, block) },
        Hints::default(),
        &parameters,
    )
}

unsafe fn kernel_v1(record: CUDA_KERNEL_NODE_PARAMS_v1) -> Result<Work> {
    let null = Handle::NULL.raw();
    unsafe { kernel(kernel_record!(CUDA_KERNEL_NODE_PARAMS from record, kern: null, ctx: null)) }
}

fn kernel_of(node: Handle) -> Result<Arc<KernelWork>> {
    if let Work::Kernel(kernel) = work_of(node)? { Ok(kernel) } else { Err(INVALID_VALUE) }
}

fn set_attributes(node: Handle, like: &Launch, hints: Hints) -> Result {
    let work = kernel_of(node)?.with_attributes(like, hints)?;
    with_node(node, |node| Ok(std::mem::replace(&mut node.work, work))).map(drop)
}

/// The parameters' addresses are the node's own, as the reference says.
pub(super) fn describe_kernel(node: Handle) -> Result<CUDA_KERNEL_NODE_PARAMS> {
    let kernel = kernel_of(node)?;
    let Launch { grid, block, shared_bytes, .. } = kernel.launch;
    let ([gridDimX, gridDimY, gridDimZ], [blockDimX, blockDimY, blockDimZ]) = (grid, block);
    Ok(CUDA_KERNEL_NODE_PARAMS {
        func: kernel.function.handle.raw(),
        gridDimX,
        gridDimY,
        gridDimZ,
        blockDimX,
        blockDimY,
        blockDimZ,
        sharedMemBytes: shared_bytes,
        kernelParams: kernel.parameters.addresses.as_ptr().cast_mut().cast(),
        kern: kernel.function.kernel.get().unwrap_or(&Handle::NULL).raw(),
        ..Default::default()
    })
}

pub fn cuGraphKernelNodeGetParams(node: Handle, out: Out<CUDA_KERNEL_NODE_PARAMS_v1>) -> Result {
    let record = describe_kernel(node)?;
    out.set(kernel_record!(CUDA_KERNEL_NODE_PARAMS_v1 from record))
}

pub fn cuGraphKernelNodeGetParams_v2(node: Handle, out: Out<CUDA_KERNEL_NODE_PARAMS>) -> Result {
    out.set(describe_kernel(node)?)
}

pub fn cuGraphKernelNodeSetAttribute(
    node: Handle,
    id: CUkernelNodeAttrID,
    value: In<CUkernelNodeAttrValue>,
) -> Result {
    let kernel = kernel_of(node)?;
    let (mut launch, mut hints, value) = (kernel.launch, kernel.hints.clone(), value.get()?);
    apply_attribute(&mut launch, id, &value)?;
    hints.set(id, value);
    set_attributes(node, &launch, hints)
}

pub fn cuGraphKernelNodeGetAttribute(
    node: Handle,
    id: CUkernelNodeAttrID,
    out: Out<CUkernelNodeAttrValue>,
) -> Result {
    let kernel = kernel_of(node)?;
    ensure(
        (CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW..=CU_LAUNCH_ATTRIBUTE_SHARED_MEMORY_MODE)
            .contains(&id),
    )?;
    let mut value = kernel.hints.get(id);
    if id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE {
        value.cooperative = kernel.launch.cooperative.into();
    }
    out.set(value)
}

pub unsafe fn cuGraphAddKernelNode(
    node: Out<CUgraphNode>,
    graph: Handle,
    after: In<CUgraphNode>,
    count: usize,
    record: In<CUDA_KERNEL_NODE_PARAMS_v1>,
) -> Result {
    add(node, graph, after, count, || unsafe { kernel_v1(record.get()?) })
}

pub unsafe fn cuGraphKernelNodeSetParams(
    node: Handle,
    record: In<CUDA_KERNEL_NODE_PARAMS_v1>,
) -> Result {
    replace(node, unsafe { kernel_v1(record.get()?) }?)
}

pub unsafe fn cuGraphExecKernelNodeSetParams(
    executable: Handle,
    node: Handle,
    record: In<CUDA_KERNEL_NODE_PARAMS_v1>,
) -> Result {
    replace_in_executable(executable, node, unsafe { kernel_v1(record.get()?) }?)
}

pub unsafe fn cuGraphAddKernelNode_v2(
    node: Out<CUgraphNode>,
    graph: Handle,
    after: In<CUgraphNode>,
    count: usize,
    record: In<CUDA_KERNEL_NODE_PARAMS>,
) -> Result {
    add(node, graph, after, count, || unsafe { kernel(record.get()?) })
}

pub unsafe fn cuGraphKernelNodeSetParams_v2(
    node: Handle,
    record: In<CUDA_KERNEL_NODE_PARAMS>,
) -> Result {
    replace(node, unsafe { kernel(record.get()?) }?)
}

pub unsafe fn cuGraphExecKernelNodeSetParams_v2(
    executable: Handle,
    node: Handle,
    record: In<CUDA_KERNEL_NODE_PARAMS>,
) -> Result {
    replace_in_executable(executable, node, unsafe { kernel(record.get()?) }?)
}

pub fn cuGraphKernelNodeCopyAttributes(to: Handle, from: Handle) -> Result {
    let from = kernel_of(from)?;
    set_attributes(to, &from.launch, from.hints.clone())
}
