//! The numbers and layouts of `xe_drm.h`.

use crate::linux::request::Pointer;

pub const DEVICE_QUERY: u8 = 0x00;
pub const GEM_CREATE: u8 = 0x01;
pub const GEM_MMAP_OFFSET: u8 = 0x02;
pub const VM_CREATE: u8 = 0x03;
pub const VM_DESTROY: u8 = 0x04;
pub const VM_BIND: u8 = 0x05;
pub const QUEUE_CREATE: u8 = 0x06;
pub const QUEUE_DESTROY: u8 = 0x07;
pub const QUEUE_GET_PROPERTY: u8 = 0x08;
pub const EXEC: u8 = 0x09;
pub const WAIT_USER_FENCE: u8 = 0x0a;

pub const QUERY_ENGINES: u32 = 0;
pub const QUERY_MEMORY_REGIONS: u32 = 1;
pub const QUERY_CONFIG: u32 = 2;
pub const QUERY_GT_LIST: u32 = 3;
pub const QUERY_HARDWARE_TABLE: u32 = 4;
pub const QUERY_TOPOLOGY: u32 = 5;
pub const QUERY_ENGINE_CYCLES: u32 = 6;

pub const VM_SCRATCH_PAGE: u32 = 1;
pub const VM_LONG_RUNNING: u32 = 2;

pub const BIND_MAP: u32 = 0;
pub const BIND_UNMAP: u32 = 1;
pub const BIND_MAP_USERPTR: u32 = 2;
pub const BIND_PREFETCH: u32 = 4;
pub const BIND_READ_ONLY: u32 = 1;
pub const BIND_IMMEDIATE: u32 = 2;
pub const BIND_DUMPABLE: u32 = 8;
pub const BIND_DECOMPRESS: u32 = 0x80;

pub const SYNC_USER_FENCE: u32 = 2;
pub const SYNC_SIGNAL: u32 = 1;

#[repr(C)]
pub struct Query {
    pub extensions: u64,
    pub query: u32,
    pub size: u32,
    pub data: Pointer<u8>,
    reserved: [u64; 2],
}

#[repr(C)]
pub struct EngineCycles {
    engine: [u16; 4],
    pub clock: i32,
    pub width: u32,
    pub cycles: u64,
    pub host_time: u64,
    pub host_delta: u64,
}

#[repr(C)]
pub struct GemCreate {
    pub extensions: u64,
    pub size: u64,
    pub placement: u32,
    pub flags: u32,
    vm: u32,
    pub handle: u32,
    caching_and_reserved: [u64; 3],
}

#[repr(C)]
pub struct MmapOffset {
    pub extensions: u64,
    pub handle: u32,
    pub flags: u32,
    pub offset: u64,
    reserved: [u64; 2],
}

#[repr(C)]
pub struct VmCreate {
    pub extensions: u64,
    pub flags: u32,
    pub vm: u32,
    reserved: [u64; 2],
}

/// For an address space or a queue.
#[repr(C)]
pub struct Destroy {
    pub id: u32,
    reserved: [u64; 2],
}

#[repr(C)]
pub struct BindOperation {
    pub extensions: u64,
    pub object: u32,
    caching: u32,
    /// Or the process's address, for a user pointer.
    pub offset: u64,
    pub size: u64,
    pub address: u64,
    pub operation: u32,
    pub flags: u32,
    region_and_reserved: [u64; 4],
}

#[repr(C)]
pub struct Bind {
    pub extensions: u64,
    pub vm: u32,
    queue_and_padding: [u32; 2],
    pub count: u32,
    pub operation: BindOperation,
    padding: u32,
    pub sync_count: u32,
    pub syncs: Pointer<Sync>,
    reserved: [u64; 2],
}

#[repr(C)]
pub struct Sync {
    extensions: u64,
    pub kind: u32,
    pub flags: u32,
    /// The process's for a bind, and the card's for a batch.
    pub address: Pointer<u64>,
    pub value: u64,
    reserved: [u64; 2],
}

#[repr(C)]
pub struct QueueCreate {
    pub extensions: Pointer<QueueProperty>,
    pub width: u16,
    pub placement_count: u16,
    pub vm: u32,
    pub flags: u32,
    pub queue: u32,
    /// The class, the instance, the GT and padding.
    pub placements: Pointer<[u16; 4]>,
    reserved: [u64; 2],
}

#[repr(C)]
pub struct QueueProperty {
    pub next: Pointer<QueueProperty>,
    pub name: u32,
    padding: u32,
    pub property: u32,
}

#[repr(C)]
pub struct GetProperty {
    extensions: u64,
    pub queue: u32,
    pub property: u32,
    pub value: u64,
    reserved: [u64; 2],
}

#[repr(C)]
pub struct Exec {
    pub extensions: u64,
    pub queue: u32,
    pub sync_count: u32,
    pub syncs: Pointer<Sync>,
    pub address: u64,
    pub batch_count: u16,
    reserved: [u64; 2],
}

#[repr(C)]
pub struct WaitUserFence {
    pub extensions: u64,
    pub address: Pointer<std::sync::atomic::AtomicU64>,
    pub comparison: u16,
    pub flags: u16,
    pub value: u64,
    pub mask: u64,
    /// In nanoseconds; negative for none.
    pub timeout: i64,
    pub queue: u32,
    reserved: [u64; 2],
}
