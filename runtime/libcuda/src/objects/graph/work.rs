//! One piece of work, which a stream runs or a graph's node holds.

use ptxe_runtime::{Command, Launch};

use super::Embedded;
use super::conditional::Conditional;
use crate::hints::Hints;
use crate::objects::allocation::{self, Origin};
use crate::objects::function::Function;
use crate::objects::node_memory::Block;
use crate::objects::sequence::Latest;
use crate::prelude::*;

#[derive(Clone)]
pub enum Work {
    Empty,
    Kernel(Arc<KernelWork>),
    Copy(Box<Plain<CUDA_MEMCPY3D>>, Transfers),
    Fill(CUDA_MEMSET_NODE_PARAMS, Transfers),
    Host(Plain<CUDA_HOST_NODE_PARAMS>, Command),
    Values(Arc<Operations>),
    Child(Arc<Embedded>),
    Conditional(Arc<Conditional>),
    /// What that has become in an executable graph.
    Chosen(Command),
    Record(Arc<Latest>),
    Wait(Arc<Latest>),
    /// With its size.
    Allocate(Arc<Block>, usize),
    Free(CUdeviceptr),
}

/// Commands that name addresses.
#[derive(Clone, Default)]
pub struct Transfers {
    pub commands: Vec<Command>,
    /// The graph memory among those addresses that has pages only while it is allocated.
    pub blocks: Vec<Arc<Block>>,
}

impl Transfers {
    pub fn new(mut commands: Vec<Command>, addresses: impl IntoIterator<Item = u64>) -> Self {
        let blocks = addresses.into_iter().filter_map(Block::at);
        let blocks: Vec<_> = blocks.filter(|block| block.is_movable()).collect();
        if !blocks.is_empty() {
            commands = commands.into_iter().map(Command::never_listed).collect();
        }
        Self { commands, blocks }
    }

    pub fn check_memory(&self) -> Result {
        ensure(self.blocks.iter().all(|block| block.is_allocated()))
    }
}

/// A checked list of operations.
pub struct Operations {
    pub context: Handle,
    pub records: Vec<Plain<CUstreamBatchMemOpParams>>,
    pub transfers: Transfers,
}

impl Operations {
    pub fn waits(&self) -> bool {
        // SAFETY: every member begins with the operation.
        let mut kinds = self.records.iter().map(|record| unsafe { record.0.operation });
        kinds
            .any(|it| matches!(it, CU_STREAM_MEM_OP_WAIT_VALUE_32 | CU_STREAM_MEM_OP_WAIT_VALUE_64))
    }

    /// The list is the node's own, as the reference says.
    pub fn describe(&self) -> CUDA_BATCH_MEM_OP_NODE_PARAMS {
        CUDA_BATCH_MEM_OP_NODE_PARAMS {
            ctx: self.context.raw(),
            count: self.records.len() as u32,
            paramArray: self.records.as_ptr().cast_mut().cast(),
            flags: 0,
        }
    }
}

pub struct KernelWork {
    pub function: Arc<Function>,
    pub launch: Launch,
    pub hints: Hints,
    /// A program may hold their addresses while it changes the node's attributes.
    pub parameters: Arc<Parameters>,
    command: Command,
}

pub struct Parameters {
    bytes: Vec<u8>,
    /// The address of each parameter in `bytes`, as `kernelParams` gives them.
    pub addresses: Vec<usize>,
}

impl KernelWork {
    /// The same launch, with the attributes of another.
    pub fn with_attributes(&self, like: &Launch, hints: Hints) -> Result<Work> {
        let (function, parameters) = (self.function.clone(), self.parameters.clone());
        let mut launch =
            Launch { cooperative: like.cooperative, cluster: like.cluster, ..self.launch };
        function.complete(&mut launch)?;
        let command = Command::launch_packed(&function.core, &launch, &parameters.bytes)?;
        Ok(Work::Kernel(Arc::new(Self { function, launch, hints, parameters, command })))
    }
}

impl Work {
    pub fn kernel(
        function: Arc<Function>,
        mut launch: Launch,
        hints: Hints,
        parameters: &[u8],
    ) -> Result<Self> {
        function.complete(&mut launch)?;
        let command = Command::launch_packed(&function.core, &launch, parameters)?;
        let bytes = parameters.to_vec();
        let layout = &function.core.signature().parameters;
        let addresses =
            layout.iter().map(|one| bytes.as_ptr() as usize + one.offset as usize).collect();
        let parameters = Arc::new(Parameters { bytes, addresses });
        Ok(Self::Kernel(Arc::new(KernelWork { function, launch, hints, parameters, command })))
    }

    /// # Safety
    /// The function may be called with the data, on any thread.
    pub unsafe fn host(parameters: CUDA_HOST_NODE_PARAMS) -> Result<Self> {
        let (function, data) = (parameters.fn_.ok_or(INVALID_VALUE)?, parameters.userData as usize);
        let command = Command::host(move |status| {
            // A host function is not called once its context has faulted.
            if status.is_ok() {
                // SAFETY: the caller's promise.
                unsafe { function(data as *mut c_void) }
            }
        });
        Ok(Self::Host(Plain(parameters), command))
    }

    /// What the runtime does for it: nothing, for the kinds that only shape a graph.
    pub fn commands(&self) -> &[Command] {
        match self {
            Self::Kernel(kernel) => std::slice::from_ref(&kernel.command),
            Self::Host(_, command) | Self::Chosen(command) => std::slice::from_ref(command),
            _ => self.transfers().map_or(&[], |transfers| &transfers.commands),
        }
    }

    pub fn transfers(&self) -> Option<&Transfers> {
        match self {
            Self::Copy(_, transfers) | Self::Fill(_, transfers) => Some(transfers),
            Self::Values(operations) => Some(&operations.transfers),
            _ => None,
        }
    }

    pub fn check_memory(&self) -> Result {
        self.transfers().map_or(Ok(()), Transfers::check_memory)
    }

    /// A node that frees `address` when its graph runs.
    pub fn free(address: CUdeviceptr) -> Result<Self> {
        let found = allocation::starting_at(address)?;
        ensure(matches!(found.origin, Origin::Node | Origin::Pool(_))).map(|()| Self::Free(address))
    }

    /// This as new parameters for a node that has `old`. The node's attributes stay.
    pub fn in_place_of(self, old: &Work) -> Result<Work> {
        ensure(self.node_type() == old.node_type())?;
        match (&self, old) {
            (Self::Allocate(..) | Self::Free(_), _) => {
                refuse("changing a node that allocates or frees")
            }
            (Self::Kernel(new), Self::Kernel(old)) => {
                new.with_attributes(&old.launch, old.hints.clone())
            }
            _ => Ok(self),
        }
    }

    pub fn label(&self) -> &str {
        match self {
            Self::Empty => "empty",
            Self::Kernel(kernel) => &kernel.function.core.signature().name,
            Self::Copy(..) => "copy",
            Self::Fill(..) => "fill",
            Self::Host(..) => "host",
            Self::Values(_) => "write or wait for values",
            Self::Child(_) => "child graph",
            Self::Conditional(_) | Self::Chosen(_) => "conditional",
            Self::Record(_) => "record event",
            Self::Wait(_) => "wait for event",
            Self::Allocate(..) => "allocate",
            Self::Free(_) => "free",
        }
    }

    pub fn node_type(&self) -> CUgraphNodeType {
        match self {
            Self::Empty => CU_GRAPH_NODE_TYPE_EMPTY,
            Self::Kernel(_) => CU_GRAPH_NODE_TYPE_KERNEL,
            Self::Copy(..) => CU_GRAPH_NODE_TYPE_MEMCPY,
            Self::Fill(..) => CU_GRAPH_NODE_TYPE_MEMSET,
            Self::Host(..) => CU_GRAPH_NODE_TYPE_HOST,
            Self::Values(_) => CU_GRAPH_NODE_TYPE_BATCH_MEM_OP,
            Self::Child(_) => CU_GRAPH_NODE_TYPE_GRAPH,
            Self::Conditional(_) | Self::Chosen(_) => CU_GRAPH_NODE_TYPE_CONDITIONAL,
            Self::Record(_) => CU_GRAPH_NODE_TYPE_EVENT_RECORD,
            Self::Wait(_) => CU_GRAPH_NODE_TYPE_WAIT_EVENT,
            Self::Allocate(..) => CU_GRAPH_NODE_TYPE_MEM_ALLOC,
            Self::Free(_) => CU_GRAPH_NODE_TYPE_MEM_FREE,
        }
    }
}
