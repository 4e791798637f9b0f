//! Intel's own Level Zero loader, driver and IGC, in this process, over an emulated card.
//!
//! `loading` brings in the fetched libraries, and answers their questions about the machine's
//! files. `linux` plays the kernel's `xe` and `i915` drivers behind a render node. `gpu` reads the
//! batch buffers, and runs their kernels on the simulator.
//!
//! Whatever is not modelled is an error in the log, and fails its ioctl or its queue.

mod card;
mod gpu;
mod linux;
mod loading;

use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

use level_zero_sys::Api;
use ptxe_tools::{Package, Version};
use xe_sim::Platform;

const CARDS_VARIABLE: &str = "PTXE_EMU_CARDS";
const MOST_CARDS: u8 = 4;

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error("Intel's GPU driver is not fetched; `ptxe setup emu` fetches it")]
    Missing,
    #[error("{0}")]
    Setting(String),
    #[error("cannot load Intel's {library}: {reason}")]
    Loading { library: String, reason: String },
}

/// A kind of card with one release of the driver. A process may hold all of them at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Machine {
    Bmg,
    Dg2,
    /// With Debian 12's driver, 22.43.
    OldDg2,
}

impl Machine {
    pub const ALL: [Machine; 3] = [Machine::Bmg, Machine::Dg2, Machine::OldDg2];

    pub fn named(name: &str) -> Option<Machine> {
        Self::ALL.into_iter().find(|machine| machine.name() == name)
    }

    pub fn name(self) -> &'static str {
        match self {
            Machine::Bmg => "emu:bmg",
            Machine::Dg2 => "emu:dg2",
            Machine::OldDg2 => "emu:dg2-old",
        }
    }

    /// The compiler's target.
    pub fn target(self) -> &'static str {
        self.platform().name()
    }

    /// The same card, with the driver whose IGC's version starts with `prefix`.
    pub fn with_igc(self, prefix: &str) -> Result<Machine, Error> {
        for machine in Self::ALL.into_iter().filter(|other| other.platform() == self.platform()) {
            if machine.igc_version()?.has_prefix(prefix) {
                return Ok(machine);
            }
        }
        Err(Error::Setting(format!("no driver for {} comes with IGC {prefix}", self.name())))
    }

    /// The version in the name of the driver's file. Its last part is the number of the build.
    pub fn driver_version(self) -> Result<Version, Error> {
        loading::driver_version(self).ok_or(Error::Missing)
    }

    /// The version of the IGC that the driver loads, as its package has it.
    pub fn igc_version(self) -> Result<Version, Error> {
        self.package().igc_version().ok_or(Error::Missing)
    }

    /// The entry points of a loader that finds this machine's driver and no other. Its cards are
    /// as many as `PTXE_EMU_CARDS` says when it is first called.
    pub fn api(self) -> Result<Api, Error> {
        loading::api(self)
    }

    /// Loads a further copy of the driver's file, so that it finds this machine's cards too.
    pub fn adopt_driver(self, copy: &Path) -> Result<(), Error> {
        loading::adopt_driver(self, copy)
    }

    fn platform(self) -> Platform {
        if self == Machine::Bmg { Platform::Bmg } else { Platform::Dg2 }
    }

    fn package(self) -> Package {
        if self == Machine::OldDg2 { Package::OldIgc } else { Package::NewIgc }
    }
}

fn card_count() -> Result<u8, Error> {
    let text = std::env::var_os(CARDS_VARIABLE).filter(|text| !text.is_empty());
    let Some(text) = text else { return Ok(1) };
    let count = text.to_str().and_then(|text| text.parse().ok());
    count.filter(|count| (1..=MOST_CARDS).contains(count)).ok_or_else(|| {
        let text = text.display();
        Error::Setting(format!("{CARDS_VARIABLE} is `{text}`; it must be 1 to {MOST_CARDS}"))
    })
}

static UNLOGGED_ERROR: Mutex<Option<String>> = Mutex::new(None);

/// The last error, in a process that logs none. Intel's driver learns only that something failed.
pub fn take_unlogged_error() -> Option<String> {
    lock(&UNLOGGED_ERROR).take()
}

fn report(error: String) {
    match log::log_enabled!(log::Level::Error) {
        true => log::error!("{error}"),
        false => *lock(&UNLOGGED_ERROR) = Some(error),
    }
}

/// A panic is reported as an error where it is caught, so poisoning adds nothing.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
