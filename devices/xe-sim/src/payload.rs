//! What the driver and the dispatcher hand a thread: arguments, local ids and memory sizes.
//!
//! A thread starts at its kernel's first instruction, so the prologue that loads all this runs too.

use ptxe_zebin::PayloadArgument;

use crate::fault::Error;
use crate::kernel::Kernel;
use crate::launch::{Argument, Launch};
use crate::platform::Platform;
use crate::surface::SurfaceHeaps;

/// The room for the structure from which called functions read their launch's sizes.
pub const IMPLICIT_ARGUMENT_BYTES: usize = 128;
/// Where r0.0 points in the heap.
pub const HEAP_START: usize = 64;
/// Twice what 1024 threads take with the most local memory that CUDA allows.
const MAX_GROUP_PRIVATE_BYTES: usize = 1 << 30;

// Global addresses of the simulator's own memory. Neither hosts nor drivers use these.
pub const LOCAL_ID_TABLE: u64 = 0xffff_8000_0000_0000;
pub const PRIVATE_MEMORY: u64 = 0xffff_8100_0000_0000;
pub const PRIVATE_MEMORY_END: u64 = 0xffff_9000_0000_0000;

pub struct Payload {
    /// The first arguments, which arrive in r1.
    pub inline: Vec<u8>,
    /// Each thread's local ids, if the dispatcher makes them. They then come before `inline`.
    pub hardware_ids: Vec<u8>,
    /// The implicit arguments, the other arguments, and each thread's local ids.
    pub heap: Vec<u8>,
    /// The local ids again, for called functions.
    pub local_id_table: Vec<u8>,
    pub shape: Shape,
    pub shared_bytes: usize,
    /// For each hardware thread.
    pub scratch_bytes: usize,
    pub private_bytes: usize,
    /// Only a real driver makes surface states.
    pub surface_heaps: Option<SurfaceHeaps>,
}

/// How a group's work-items are dealt to the lanes of hardware threads.
#[derive(Clone, Copy)]
pub struct Shape {
    pub size: [u32; 3],
    /// The dimensions, from the one that varies fastest.
    pub walk_order: [usize; 3],
    pub simd: usize,
}

impl Shape {
    pub fn items(&self) -> usize {
        self.size.iter().map(|size| *size as usize).product()
    }

    pub fn threads(&self) -> usize {
        self.items().div_ceil(self.simd)
    }

    pub fn local_id(&self, thread: usize, lane: usize) -> [u32; 3] {
        let mut rest = (thread * self.simd + lane) as u32;
        let mut id = [0; 3];
        for dimension in self.walk_order {
            id[dimension] = rest % self.size[dimension];
            rest /= self.size[dimension];
        }
        id
    }

    /// For each thread and each of its first `dimensions`, a row of 16-bit ids.
    pub fn id_rows(&self, dimensions: usize, row_bytes: usize) -> Vec<u8> {
        let rows =
            (0..self.threads()).flat_map(|thread| (0..dimensions).map(move |axis| (thread, axis)));
        rows.flat_map(|(thread, axis)| {
            (0..row_bytes / 2)
                .flat_map(move |lane| (self.local_id(thread, lane)[axis] as u16).to_le_bytes())
        })
        .collect()
    }
}

impl Payload {
    pub fn new(kernel: &Kernel, launch: &Launch) -> Result<Payload, Error> {
        let environment = &kernel.info.execution_env;
        let shape = shape(kernel, launch)?;
        let (shared_offsets, shared_bytes) = place_shared_memory(kernel, launch)?;

        let arguments = &kernel.info.payload_arguments;
        let end = arguments
            .iter()
            .map(|argument| argument.offset as usize + argument.size as usize)
            .max();
        let inline_bytes = environment.inline_data_payload_size as usize;
        let mut common = vec![0; end.unwrap_or(0).next_multiple_of(32).max(inline_bytes)];
        for argument in arguments.iter().filter(|argument| argument.size > 0) {
            let value = argument_value(kernel, launch, argument, &shared_offsets)?;
            let field = &mut common[argument.offset as usize..][..argument.size as usize];
            field.iter_mut().zip(value).for_each(|(to, from)| *to = from);
        }

        let mut heap = vec![0; HEAP_START];
        if kernel.has_implicit_arguments {
            heap.extend(implicit_arguments(launch, shape.simd));
        }
        heap.extend(common.split_off(inline_bytes));
        let row_bytes = (2 * shape.simd).max(kernel.platform.register_bytes());
        match &kernel.info.per_thread_payload_arguments[..] {
            [] => {}
            [ids] if ids.arg_type == "local_id" => {
                heap.extend(
                    shape.id_rows((ids.size as usize).div_ceil(row_bytes).min(3), row_bytes),
                );
            }
            _ => return Err(kernel.refusal("its per-thread arguments are unknown")),
        }
        // The prologue loads whole registers.
        heap.resize(heap.len() + 256, 0);

        let (mut scratch_bytes, mut private_bytes) = (0, 0);
        for buffer in &kernel.info.per_thread_memory_buffers {
            let bytes = buffer.size as usize * if buffer.is_simt_thread { shape.simd } else { 1 };
            match buffer.kind.as_str() {
                "scratch" if buffer.slot == 0 && scratch_bytes == 0 => scratch_bytes = bytes,
                "global" => private_bytes += bytes,
                kind => return Err(kernel.refusal(format!("its `{kind}` buffer is unknown"))),
            }
        }
        let group_bytes = shape.threads().saturating_mul(scratch_bytes + private_bytes);
        if group_bytes > MAX_GROUP_PRIVATE_BYTES {
            return Err(kernel.refusal(format!(
                "a group needs {group_bytes} bytes of private memory, of {MAX_GROUP_PRIVATE_BYTES}"
            )));
        }
        Ok(Payload {
            inline: common,
            hardware_ids: Vec::new(),
            heap,
            local_id_table: match environment.has_stack_calls {
                true => shape.id_rows(3, 2 * shape.simd.max(16)),
                false => Vec::new(),
            },
            shape,
            shared_bytes,
            scratch_bytes,
            private_bytes,
            surface_heaps: None,
        })
    }

    /// What a thread of a group finds from r1 on.
    pub fn first_registers(&self, thread: usize) -> impl Iterator<Item = &u8> {
        let id_bytes = self.hardware_ids.len() / self.shape.threads();
        self.hardware_ids[thread * id_bytes..][..id_bytes].iter().chain(&self.inline)
    }
}

fn shape(kernel: &Kernel, launch: &Launch) -> Result<Shape, Error> {
    let environment = &kernel.info.execution_env;
    if ![8, 16, 32].contains(&environment.simd_size) || !(32..=256).contains(&environment.grf_count)
    {
        return Err(kernel.refusal("its SIMD size or register count is unknown"));
    }
    let is_permutation = |order: &[usize; 3]| (0..3).all(|dimension| order.contains(&dimension));
    let walk_order = environment.work_group_walk_order_dimensions.filter(is_permutation);
    let most = kernel.platform.threads_per_core(environment.grf_count) * environment.simd_size;
    let most = most.min(Platform::MAX_GROUP_SIZE);
    let items = launch.group_size.iter().fold(1u32, |items, size| items.saturating_mul(*size));
    if !(1..=most).contains(&items) {
        return Err(kernel.refusal(format!("a group must have 1 to {most} threads, not {items}")));
    }
    let simd = environment.simd_size as usize;
    Ok(Shape { size: launch.group_size, walk_order: walk_order.unwrap_or([0, 1, 2]), simd })
}

/// The value of each argument that points to shared memory, and the size of all of it.
fn place_shared_memory(kernel: &Kernel, launch: &Launch) -> Result<(Vec<u32>, usize), Error> {
    let environment = &kernel.info.execution_env;
    let static_bytes = environment.slm_size as usize;
    // In mode 0 the code itself steps over the static part.
    let added_by_code = if environment.slm_alloc_mode == 0 { static_bytes } else { 0 };
    let mut end = static_bytes - added_by_code;
    let mut offsets = vec![0; launch.arguments.len()];
    for (index, argument) in launch.arguments.iter().enumerate() {
        if let Argument::SharedMemory(size) = argument {
            let described = kernel
                .info
                .payload_arguments
                .iter()
                .find(|found| found.arg_index == Some(index as u32));
            end = end
                .next_multiple_of(described.map_or(1, |found| found.slm_alignment.max(1) as usize));
            offsets[index] = end as u32;
            end += size.min(&(1 << 32));
        }
    }
    let (total, limit) = (end + added_by_code, kernel.platform.max_shared_memory());
    if total > limit as usize {
        return Err(kernel.refusal(format!("it needs {total} bytes of shared memory, of {limit}")));
    }
    Ok((offsets, total))
}

fn argument_value(
    kernel: &Kernel,
    launch: &Launch,
    argument: &PayloadArgument,
    shared_offsets: &[u32],
) -> Result<Vec<u8>, Error> {
    let triple = |values: [u32; 3]| values.iter().flat_map(|value| value.to_le_bytes()).collect();
    let address = |value: u64| value.to_le_bytes().to_vec();
    let is_flat = matches!(argument.addrmode.as_deref(), None | Some("stateless" | "slm"));
    Ok(match argument.arg_type.as_str() {
        "arg_byvalue" | "arg_bypointer" | "buffer_address" if is_flat => {
            let index = argument.arg_index.map_or(usize::MAX, |index| index as usize);
            match launch.arguments.get(index) {
                Some(Argument::Bytes(bytes)) => bytes
                    .get(argument.source_offset.unwrap_or(0) as usize..)
                    .unwrap_or_default()
                    .to_vec(),
                Some(Argument::SharedMemory(_)) => address(shared_offsets[index].into()),
                None => return Err(kernel.refusal(format!("argument {index} is missing"))),
            }
        }
        "local_size" | "enqueued_local_size" => triple(launch.group_size),
        "group_count" => triple(launch.group_count),
        "global_size" => triple(global_size(launch).map(|size| size as u32)),
        "work_dimensions" => triple([dimensions(launch).into(), 0, 0]),
        "global_id_offset" | "buffer_offset" => Vec::new(),
        "private_base_stateless" => address(PRIVATE_MEMORY),
        "const_base" if is_flat => address(kernel.constants),
        "global_base" if is_flat => address(kernel.globals),
        kind => {
            let mode = argument.addrmode.as_deref().unwrap_or("plain");
            return Err(kernel.refusal(format!("it takes a {mode} `{kind}`, which is unknown")));
        }
    })
}

fn global_size(launch: &Launch) -> [u64; 3] {
    std::array::from_fn(|axis| {
        u64::from(launch.group_count[axis]) * u64::from(launch.group_size[axis])
    })
}

fn dimensions(launch: &Launch) -> u8 {
    global_size(launch).iter().rposition(|size| *size > 1).map_or(1, |axis| axis as u8 + 1)
}

/// Version 0 of the structure, as IGC's `WIFuncResolution.cpp` reads it.
fn implicit_arguments(launch: &Launch, simd: usize) -> Vec<u8> {
    let mut bytes = vec![IMPLICIT_ARGUMENT_BYTES as u8, 0, dimensions(launch), simd as u8];
    bytes.extend(launch.group_size.iter().flat_map(|size| size.to_le_bytes()));
    bytes.extend(global_size(launch).iter().flat_map(|size| size.to_le_bytes()));
    // The printf buffer and the global offset.
    bytes.extend([0; 32]);
    bytes.extend(LOCAL_ID_TABLE.to_le_bytes());
    bytes.extend(launch.group_count.iter().flat_map(|count| count.to_le_bytes()));
    bytes.resize(IMPLICIT_ARGUMENT_BYTES, 0);
    bytes
}
