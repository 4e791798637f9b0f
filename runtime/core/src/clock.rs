//! What kernels need to turn their cycle counter into `%globaltimer`.

use std::sync::LazyLock;
use std::time::{Instant, SystemTime};

use crate::Device;

/// For a driver that cannot tell. No GPU is faster, so no wait is too short.
const UNKNOWN_MHZ: u32 = 3000;

pub(crate) fn mhz(device: &Device) -> u32 {
    Some(device.properties().clock_mhz).filter(|&mhz| mhz > 0).unwrap_or(UNKNOWN_MHZ)
}

/// Nanoseconds since 1970. As on NVIDIA's cards, setting the system's clock later has no effect.
pub(crate) fn now() -> u64 {
    static START: LazyLock<(SystemTime, Instant)> =
        LazyLock::new(|| (SystemTime::now(), Instant::now()));
    let since_1970 = START.0.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
    (since_1970 + START.1.elapsed()).as_nanos() as u64
}
