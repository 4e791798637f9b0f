//! Allocations.

use std::ffi::c_void;
use std::ops::Range;
use std::ptr::{null, null_mut};
use std::sync::Arc;

use level_zero_sys::*;

use super::low_memory::Slot;
use super::{Context, Mapping, log_failure};
use crate::MemoryKind;
use crate::error::Result;

pub(crate) struct Memory {
    context: Arc<Context>,
    pub address: u64,
    pub size: usize,
    pub kind: MemoryKind,
    source: Source,
}

enum Source {
    /// The driver has allocated it.
    Driver,
    /// Another process has.
    Opened,
    Low {
        _slot: Slot,
    },
    /// The program has mapped it.
    Mapped {
        _mapping: Mapping,
    },
}

impl Memory {
    pub fn new(
        context: &Arc<Context>,
        kind: MemoryKind,
        size: usize,
        align: usize,
    ) -> Result<Self> {
        let is_high = kind == MemoryKind::Device && context.driver.is_library;
        if is_high && context.offers_low_memory() {
            let slot = Slot::new(context, size, align)?;
            let (address, source) = (slot.address, Source::Low { _slot: slot });
            return Ok(Self { context: context.clone(), address, size, kind, source });
        }
        let relaxed = tagged!(
            ze_relaxed_allocation_limits_exp_desc_t,
            ZE_STRUCTURE_TYPE_RELAXED_ALLOCATION_LIMITS_EXP_DESC,
            flags: ZE_RELAXED_ALLOCATION_LIMITS_EXP_FLAG_MAX_SIZE,
        );
        let is_large = size as u64 > context.device.usual_max_allocation;
        let next = if is_large { (&raw const relaxed).cast() } else { null() };
        let on_device = tagged!(ze_device_mem_alloc_desc_t, ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC, pNext: next);
        let on_host =
            tagged!(ze_host_mem_alloc_desc_t, ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC, pNext: next);
        let (driver, handle, device) = (context.driver, context.handle.0, context.device.handle.0);
        let mut pointer = null_mut();
        let out = &raw mut pointer;
        match kind {
            MemoryKind::Device if !is_high => {
                call!(driver, zeMemAllocDevice(handle, &on_device, size, align, device, out))
            }
            MemoryKind::Host => call!(driver, zeMemAllocHost(handle, &on_host, size, align, out)),
            // On an older driver only shared memory is low. The host never uses it, so it stays on the card.
            MemoryKind::Device | MemoryKind::Shared => {
                call!(
                    driver,
                    zeMemAllocShared(handle, &on_device, &on_host, size, align, device, out)
                )
            }
        }?;
        Ok(Self {
            context: context.clone(),
            address: pointer as u64,
            size,
            kind,
            source: Source::Driver,
        })
    }

    /// Maps whole pages of the process's memory for the device.
    ///
    /// # Safety
    /// The pages stay mapped in the process for as long as the device uses them.
    pub unsafe fn import(context: &Arc<Context>, address: u64, size: usize) -> Result<Self> {
        let pages = tagged!(
            ze_external_memmap_sysmem_ext_desc_t,
            ZE_STRUCTURE_TYPE_EXTERNAL_MEMMAP_SYSMEM_EXT_DESC,
            pSystemMemory: address as *mut c_void,
            size: size as u64,
        );
        let description = tagged!(
            ze_host_mem_alloc_desc_t,
            ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC,
            pNext: (&raw const pages).cast(),
        );
        let mut pointer = null_mut();
        call!(
            context.driver,
            zeMemAllocHost(context.handle.0, &description, size, 0, &mut pointer)
        )?;
        context.mapped.insert(pointer as u64..pointer as u64 + size as u64);
        Ok(Self {
            context: context.clone(),
            address: pointer as u64,
            size,
            kind: MemoryKind::Host,
            source: Source::Driver,
        })
    }

    /// The whole allocation that another process has [exported](Export).
    pub fn open(context: &Arc<Context>, handle: [u8; 64]) -> Result<Self> {
        let (handle, mut pointer) =
            (ze_ipc_mem_handle_t { data: bytemuck::cast(handle) }, null_mut());
        let device = context.device.handle.0;
        call!(
            context.driver,
            zeMemOpenIpcHandle(context.handle.0, device, handle, 0, &mut pointer)
        )?;
        let (address, kind) = (pointer as u64, MemoryKind::Device);
        let mut memory =
            Self { context: context.clone(), address, size: 0, kind, source: Source::Opened };
        memory.size = (context.allocation_at(address)?.end - address) as usize;
        Ok(memory)
    }

    pub fn mapped(context: &Arc<Context>, mapping: Mapping) -> Self {
        let (range, kind) = (mapping.range(), MemoryKind::Device);
        let (address, size) = (range.start, (range.end - range.start) as usize);
        Self {
            context: context.clone(),
            address,
            size,
            kind,
            source: Source::Mapped { _mapping: mapping },
        }
    }

    pub fn range(&self) -> Range<u64> {
        self.address..self.address + self.size as u64
    }

    /// As physical memory, or by another process.
    pub fn is_counted_elsewhere(&self) -> bool {
        matches!(self.source, Source::Mapped { .. } | Source::Opened)
    }

    /// Intel's driver numbers an allocation before it lists it. Another thread's launch in between
    /// takes it for mapped, and indirect access would then never map it.
    pub fn may_escape_indirect_access(&self) -> bool {
        self.context.driver.is_library && self.kind != MemoryKind::Shared
    }

    pub fn make_resident(&self) -> Result<()> {
        // Mapping has done it, and one eviction undoes it only once.
        if !matches!(self.source, Source::Driver | Source::Opened) && self.context.driver.is_library
        {
            return Ok(());
        }
        self.ask_for_residency().map(drop)
    }

    /// Gives false if the driver only records commands, and so has no residency.
    pub(super) fn ask_for_residency(&self) -> Result<bool> {
        let Context { driver, device, handle, .. } = &*self.context;
        let pointer = self.address as *mut c_void;
        // SAFETY: the handles are live.
        let result = driver.enter(|api| unsafe {
            (api.zeContextMakeMemoryResident)(handle.0, device.handle.0, pointer, self.size)
        })?;
        match result {
            ZE_RESULT_SUCCESS => Ok(true),
            ZE_RESULT_ERROR_UNINITIALIZED => Ok(false),
            _ => Err(driver.error("zeContextMakeMemoryResident", result)),
        }
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        let Context { driver, handle, mapped, .. } = &*self.context;
        if self.kind == MemoryKind::Host {
            mapped.remove(self.address);
        }
        if matches!(self.source, Source::Driver | Source::Opened) {
            self.context.evict(self.address, self.size);
            let pointer = self.address as *mut c_void;
            log_failure(match self.source {
                Source::Opened => call!(driver, zeMemCloseIpcHandle(handle.0, pointer)),
                _ => call!(driver, zeMemFree(handle.0, pointer)),
            });
        }
    }
}

impl Context {
    /// The driver's allocation around an address.
    pub fn allocation_at(&self, address: u64) -> Result<Range<u64>> {
        let (pointer, mut base, mut size) = (address as *const c_void, null_mut(), 0);
        call!(self.driver, zeMemGetAddressRange(self.handle.0, pointer, &mut base, &mut size))?;
        Ok(base as u64..base as u64 + size as u64)
    }

    /// Without low memory, device memory is shared memory, for which Level Zero has no handles.
    pub fn can_export(self: &Arc<Self>) -> bool {
        !self.driver.is_library || self.offers_low_memory()
    }
}

/// The handle by which another process opens an allocation.
pub(crate) struct Export {
    context: Arc<Context>,
    handle: ze_ipc_mem_handle_t,
}

impl Export {
    pub fn new(context: &Arc<Context>, address: u64) -> Result<Self> {
        let (pointer, mut handle) = (address as *const c_void, ze_ipc_mem_handle_t::default());
        call!(context.driver, zeMemGetIpcHandle(context.handle.0, pointer, &mut handle))?;
        Ok(Self { context: context.clone(), handle })
    }

    pub fn handle(&self) -> [u8; 64] {
        bytemuck::cast(self.handle.data)
    }
}

impl Drop for Export {
    fn drop(&mut self) {
        let Context { driver, handle, .. } = &*self.context;
        log_failure(call!(driver, zeMemPutIpcHandle(handle.0, self.handle)));
    }
}
