//! The driver's devices, and their clock.

use std::ops::Deref;
use std::sync::LazyLock;
use std::time::Instant;

use level_zero_sys::ze_device_handle_t;

use crate::backend::{Backend, DeviceInfo};
use crate::error::{Result, error};

pub const MAX_ARGUMENT_BYTES: usize = 2048;
pub const MAX_FILL_PATTERN: usize = 16;

pub const NANOSECONDS_PER_TICK: u64 = 50;
pub const KERNEL_TIMESTAMP_BITS: u32 = 32;
pub const GLOBAL_TIMESTAMP_BITS: u32 = 36;

pub struct Device {
    pub index: usize,
    pub backend: Box<dyn Backend>,
}

pub static DEVICES: LazyLock<Vec<Device>> = LazyLock::new(|| {
    let backends = crate::backends().into_iter().enumerate();
    backends.map(|(index, backend)| Device { index, backend }).collect()
});

impl Device {
    pub fn get(handle: ze_device_handle_t) -> Result<&'static Device> {
        let device = DEVICES.iter().find(|device| device.handle() == handle);
        device.ok_or_else(|| error!(ZE_RESULT_ERROR_INVALID_NULL_HANDLE, "{handle:p} is no device"))
    }

    pub fn handle(&self) -> ze_device_handle_t {
        std::ptr::from_ref(self).cast_mut().cast()
    }
}

impl Deref for Device {
    type Target = DeviceInfo;

    fn deref(&self) -> &DeviceInfo {
        self.backend.info()
    }
}

/// The clock, cut to `valid_bits`. It wraps a tenth of a second after it is first read, so a host
/// that ignores wrapping soon finds out.
pub fn timestamp(valid_bits: u32) -> u64 {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    let ticks = START.elapsed().as_nanos() as u64 / NANOSECONDS_PER_TICK;
    ticks.wrapping_sub(100_000_000 / NANOSECONDS_PER_TICK) & ((1 << valid_bits) - 1)
}
