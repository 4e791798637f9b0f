//! `ptxe devices`

use anyhow::Result;
use ptxe_emulator::Machine;
use ptxe_igc::Igc;
use ptxe_runtime::{Device, Settings};
use serde_json::json;

use crate::options::Options;
use crate::terminal::{GOOD, WARNING, say_json};

pub fn run(options: &Options) -> Result<()> {
    let settings = options.settings()?;
    let devices = Device::list(&settings);
    let default = Device::open(&settings).ok();
    let default = default.as_ref().map(Device::name);
    let igcs: Vec<_> = Igc::installed().iter().map(|igc| igc.version().to_string()).collect();

    if options.json {
        let describe = |(name, device): &(String, ptxe_runtime::Result<Device>)| match device {
            Ok(device) => {
                json!({ "name": name, "available": true, "target": device.target(), "properties": device.properties() })
            }
            Err(error) => json!({ "name": name, "available": false, "reason": error.to_string() }),
        };
        let emulated = Machine::ALL.map(|machine| match emulated_summary(machine) {
            Ok(_) => {
                json!({ "name": machine.name(), "available": true, "target": machine.target() })
            }
            Err(error) => {
                json!({ "name": machine.name(), "available": false, "reason": error.to_string() })
            }
        });
        let devices: Vec<_> = devices.iter().map(describe).chain(emulated).collect();
        return say_json(&json!({ "default": default, "devices": devices, "igc": igcs }));
    }
    let rows = devices.iter().map(|(name, device)| {
        (&**name, device.as_ref().map(|it| summary(it, &settings)).map_err(|it| it.to_string()))
    });
    let emulated =
        Machine::ALL.map(|it| (it.name(), emulated_summary(it).map_err(|it| it.to_string())));
    for (name, summary) in rows.chain(emulated) {
        let mark = if default == Some(name) { " (default)" } else { "" };
        match summary {
            Ok(summary) => say!("{name:11} {GOOD}ready{GOOD:#}        {summary}{mark}")?,
            Err(error) => say!("{name:11} {WARNING}unavailable{WARNING:#}  {error}")?,
        }
    }
    if igcs.is_empty() { Ok(()) } else { say!("\nInstalled IGC versions: {}", igcs.join(", ")) }
}

fn emulated_summary(machine: Machine) -> Result<String> {
    let (driver, igc) = (machine.driver_version()?, machine.igc_version()?);
    Ok(format!("emulated {} under Intel's driver {driver}, IGC {igc}", machine.target()))
}

fn summary(device: &Device, settings: &Settings) -> String {
    let properties = device.properties();
    let what = match device.name() {
        "cpu" => format!("Intel's OpenCL CPU runtime, {} cores", properties.cores),
        name if name.starts_with("sim:") => {
            let igc = Igc::select(settings.igc.as_deref()).map(|igc| igc.to_string());
            format!("simulated {}, {}", device.target(), igc.unwrap_or_default())
        }
        _ => {
            let [architecture, release, revision] = properties.ip_version;
            format!(
                "{} (PCI id {:#06x}, IP {architecture}.{release}.{revision}, driver {:#x}), target {}",
                properties.model,
                properties.pci_device_id,
                properties.driver_version,
                device.target()
            )
        }
    };
    let (memory, shared) = (properties.memory_bytes >> 20, properties.max_shared_bytes >> 10);
    format!("{what}, {memory} MiB of memory, {shared} KiB shared")
}
