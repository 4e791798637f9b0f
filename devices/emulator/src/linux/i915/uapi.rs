//! The numbers and layouts of `i915_drm.h`.

use crate::linux::request::Pointer;

pub const GET_PARAMETER: u8 = 0x06;
pub const GEM_CREATE: u8 = 0x1b;
pub const GEM_SET_DOMAIN: u8 = 0x1f;
pub const GEM_GET_TILING: u8 = 0x22;
pub const GEM_MMAP_OFFSET: u8 = 0x24;
pub const EXECUTE: u8 = 0x29;
pub const GEM_WAIT: u8 = 0x2c;
pub const CONTEXT_CREATE: u8 = 0x2d;
pub const CONTEXT_DESTROY: u8 = 0x2e;
pub const REGISTER_READ: u8 = 0x31;
pub const GET_RESET_STATS: u8 = 0x32;
pub const GEM_USERPTR: u8 = 0x33;
pub const CONTEXT_GET_PARAMETER: u8 = 0x34;
pub const CONTEXT_SET_PARAMETER: u8 = 0x35;
pub const QUERY: u8 = 0x39;
pub const VM_CREATE: u8 = 0x3a;
pub const VM_DESTROY: u8 = 0x3b;
pub const GEM_CREATE_EXTENDED: u8 = 0x3c;

pub const CHIPSET_ID: i32 = 4;
pub const REVISION: i32 = 32;
pub const SUBSLICE_TOTAL: i32 = 33;
pub const EU_TOTAL: i32 = 34;
pub const HAS_SOFTPIN: i32 = 37;
pub const HAS_POOLED_EU: i32 = 38;
pub const HAS_SCHEDULER: i32 = 41;
pub const TIMESTAMP_FREQUENCY: i32 = 51;
pub const OA_TIMESTAMP_FREQUENCY: i32 = 57;
pub const HAS_FREQUENCY_HINT: i32 = 59;

pub const QUERY_TOPOLOGY: u64 = 1;
pub const QUERY_ENGINES: u64 = 2;
pub const QUERY_MEMORY_REGIONS: u64 = 4;
pub const QUERY_HARDWARE_TABLE: u64 = 5;
pub const QUERY_GEOMETRY: u64 = 6;

pub const CONTEXT_ADDRESS_SPACE_SIZE: u64 = 0x3;
pub const CONTEXT_PRIORITY: u64 = 0x6;
pub const CONTEXT_SLICES: u64 = 0x7;
pub const CONTEXT_RECOVERABLE: u64 = 0x8;
pub const CONTEXT_VM: u64 = 0x9;
pub const CONTEXT_ENGINES: u64 = 0xa;
pub const CONTEXT_PERSISTENCE: u64 = 0xb;
/// No parameter of Linux's, but Intel's driver asks for it: a boost of the clock.
pub const CONTEXT_BOOST: u64 = 0x8000_0000;

pub const CREATE_IN_REGIONS: u32 = 0;
pub const CREATE_WITH_PAT: u32 = 2;

pub const EXECUTE_ENGINE: u64 = 0x3f;
pub const EXECUTE_NO_RELOCATION: u64 = 1 << 11;
pub const OBJECT_48_BIT: u64 = 1 << 3;
pub const OBJECT_PINNED: u64 = 1 << 4;
pub const OBJECT_ASYNC: u64 = 1 << 6;
pub const OBJECT_CAPTURE: u64 = 1 << 7;

pub const MMAP_FIXED: u64 = 4;
pub const USERPTR_READ_ONLY: u32 = 1;

#[repr(C)]
pub struct GetParameter {
    pub parameter: i32,
    pub value: Pointer<i32>,
}

#[repr(C)]
pub struct Query {
    pub count: u32,
    pub flags: u32,
    pub items: Pointer<QueryItem>,
}

#[repr(C)]
pub struct QueryItem {
    pub id: u64,
    pub length: i32,
    flags: u32,
    pub data: Pointer<u8>,
}

#[repr(C)]
pub struct GemCreate {
    pub size: u64,
    pub handle: u32,
    pub flags: u32,
}

#[repr(C)]
pub struct GemCreateExtended {
    pub plain: GemCreate,
    pub extensions: Pointer<Extension>,
}

#[repr(C)]
pub struct Extension {
    pub next: Pointer<Extension>,
    pub name: u32,
    flags_and_reserved: [u32; 5],
}

#[repr(C)]
pub struct Regions {
    extension: Extension,
    padding: u32,
    pub count: u32,
    /// The class and the instance.
    pub regions: Pointer<[u16; 2]>,
}

#[repr(C)]
pub struct Userptr {
    pub address: u64,
    pub size: u64,
    pub flags: u32,
    pub handle: u32,
}

#[repr(C)]
pub struct MmapOffset {
    pub handle: u32,
    pub offset: u64,
    pub flags: u64,
    pub extensions: u64,
}

#[repr(C)]
pub struct Wait {
    pub handle: u32,
    pub flags: u32,
    /// In nanoseconds; negative for none.
    pub timeout: i64,
}

#[repr(C)]
pub struct ContextCreate {
    pub context: u32,
    pub flags: u32,
    pub extensions: Pointer<ContextExtension>,
}

#[repr(C)]
pub struct ContextExtension {
    pub extension: Extension,
    pub parameter: ContextParameter,
}

#[repr(C)]
pub struct ContextParameter {
    pub context: u32,
    pub size: u32,
    pub parameter: u64,
    pub value: u64,
}

#[repr(C)]
pub struct VmControl {
    pub extensions: u64,
    pub flags: u32,
    pub vm: u32,
}

#[repr(C)]
pub struct ResetStats {
    pub context: u32,
    flags: u32,
    pub resets: u32,
    pub active_batches: u32,
    pub pending_batches: u32,
    padding: u32,
}

#[repr(C)]
pub struct Execute {
    pub objects: Pointer<ListedObject>,
    pub object_count: u32,
    pub start: u32,
    length_and_obsolete: [u64; 3],
    pub flags: u64,
    pub context: u64,
    reserved: u64,
}

#[repr(C)]
pub struct ListedObject {
    pub handle: u32,
    pub relocation_count: u32,
    relocations_and_alignment: [u64; 2],
    pub address: u64,
    pub flags: u64,
    reserved: [u64; 2],
}
