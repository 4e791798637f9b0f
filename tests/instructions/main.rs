//! Instructions whose results depend on other threads, show only in the machine code, or are refused.

mod atomics;
mod machine_code;
mod refusals;
mod warps;

use ptxe_runtime::{Context, Device, Settings};

const HEADER: &str = ".version 8.8\n.target sm_100\n.address_size 64\n";

/// A context on each device under test, with its name.
fn contexts() -> impl Iterator<Item = (String, Context)> {
    ptxe_tests::devices().into_iter().map(|name| {
        let mut settings = Settings::from_env().expect("the environment's settings are valid");
        settings.device = Some(name.clone());
        settings.compiler = Some(ptxe_tests::built("ptxe"));
        settings.recover = false;
        let context = Device::open(&settings).and_then(|device| Context::new(&device));
        (name.clone(), context.unwrap_or_else(|error| panic!("{name}: {error}")))
    })
}
