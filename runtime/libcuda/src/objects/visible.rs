//! `CUDA_DEVICE_ORDER` and `CUDA_VISIBLE_DEVICES`.

use std::env;

use ptxe_runtime::Device;

use crate::prelude::*;

/// The devices that the program sees, in its order. Never empty.
pub fn choose(mut devices: Vec<Device>) -> Result<Vec<Device>> {
    if env::var_os("CUDA_DEVICE_ORDER").is_some_and(|order| order == "PCI_BUS_ID") {
        devices.sort_by_key(|device| device.properties().pci_address);
    }
    let Some(list) = env::var_os("CUDA_VISIBLE_DEVICES") else { return Ok(devices) };
    let list = list.to_string_lossy();
    // As in CUDA, the first entry that names no device ends the list.
    let chosen: Vec<_> = list.split(',').map_while(|entry| find(&devices, entry.trim())).collect();
    if (1..chosen.len()).any(|count| chosen[..count].contains(&chosen[count])) {
        log::error!("CUDA_VISIBLE_DEVICES={list} names a device twice");
        return fail(CUDA_ERROR_INVALID_DEVICE);
    }
    if chosen.is_empty() {
        return fail(CUDA_ERROR_NO_DEVICE);
    }
    Ok(chosen.into_iter().map(|index| devices[index].clone()).collect())
}

/// An entry is an index, or `GPU-` and as much of a UUID as tells it from the others.
fn find(devices: &[Device], entry: &str) -> Option<usize> {
    let Some(start) = entry.strip_prefix("GPU-") else {
        let mut numbers = entry.trim_start_matches('+').split(|it: char| !it.is_ascii_digit());
        return numbers.next()?.parse().ok().filter(|index| *index < devices.len());
    };
    let start = start.replace('-', "").to_ascii_lowercase();
    let uuid = |index: usize| u128::from_be_bytes(devices[index].properties().uuid);
    let mut named =
        (0..devices.len()).filter(|&it| format!("{:032x}", uuid(it)).starts_with(&start));
    named.next().filter(|_| named.next().is_none() && !start.is_empty())
}
