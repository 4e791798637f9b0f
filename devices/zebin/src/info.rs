//! The `.ze_info` section. Field names and defaults are those of IGC's `zeinfo.md`.

use serde::Deserialize;

#[derive(Deserialize)]
struct Container {
    #[serde(default)]
    kernels: Vec<KernelInfo>,
}

pub(crate) fn read(text: &[u8]) -> Result<Vec<KernelInfo>, serde_yaml_ng::Error> {
    // IGC writes none, and with them a small text could stand for any amount of data.
    if may_start_a_node(text, b'&') && may_start_a_node(text, b'*') {
        return Err(serde::de::Error::custom("it has YAML aliases"));
    }
    Ok(serde_yaml_ng::from_slice::<Container>(text)?.kernels)
}

/// In a type's name, such as `'int*;8'`, the sign follows a letter.
fn may_start_a_node(text: &[u8], sign: u8) -> bool {
    let is_name = |byte: u8| byte.is_ascii_alphanumeric() || b"_-".contains(&byte);
    text.windows(3).any(|it| !it[0].is_ascii_alphanumeric() && it[1] == sign && is_name(it[2]))
}

/// What a driver must know to launch a kernel.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct KernelInfo {
    pub name: String,
    pub execution_env: ExecutionEnv,
    /// The values that all threads of a launch receive.
    pub payload_arguments: Vec<PayloadArgument>,
    /// The values that differ between hardware threads: local ids.
    pub per_thread_payload_arguments: Vec<PayloadArgument>,
    pub per_thread_memory_buffers: Vec<MemoryBuffer>,
    pub experimental_properties: ExperimentalProperties,
}

impl KernelInfo {
    pub(crate) fn payload_bytes(&self) -> u64 {
        let arguments = self.payload_arguments.iter().chain(&self.per_thread_payload_arguments);
        let ends = arguments.map(|argument| u64::from(argument.offset) + u64::from(argument.size));
        ends.fold(self.execution_env.inline_data_payload_size.into(), u64::max)
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct ExecutionEnv {
    pub simd_size: u32,
    pub grf_count: u32,
    pub barrier_count: u32,
    pub slm_size: u32,
    pub slm_alloc_mode: u32,
    pub private_size: u32,
    pub spill_size: u32,
    pub inline_data_payload_size: u32,
    pub indirect_stateless_count: u32,
    pub has_stack_calls: bool,
    pub require_disable_eufusion: bool,
    pub required_sub_group_size: u32,
    pub required_work_group_size: [u32; 3],
    pub work_group_walk_order_dimensions: Option<[usize; 3]>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct PayloadArgument {
    pub arg_type: String,
    pub offset: u32,
    pub size: u32,
    pub arg_index: Option<u32>,
    /// Where this piece starts within an aggregate that is passed by value.
    pub source_offset: Option<u32>,
    pub addrmode: Option<String>,
    pub addrspace: Option<String>,
    pub slm_alignment: u32,
    /// An integer argument that the kernel uses as an address.
    pub is_ptr: bool,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct MemoryBuffer {
    #[serde(rename = "type")]
    pub kind: String,
    pub usage: String,
    pub size: u32,
    pub slot: u32,
    /// The size is per lane, not per hardware thread.
    pub is_simt_thread: bool,
}

/// Whether accesses were found that cannot be traced to a pointer argument: 0 no, 1 yes.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct ExperimentalProperties {
    pub has_non_kernel_arg_load: Option<i32>,
    pub has_non_kernel_arg_store: Option<i32>,
    pub has_non_kernel_arg_atomic: Option<i32>,
}
