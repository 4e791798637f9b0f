//! The simulated devices, on plain OpenCL C that no part of ptxe's compiler has touched.

mod calibration;
mod debugger;
mod features;
mod generated;
mod scheduling;

use std::time::Duration;

use ptxe_igc::{Igc, Job, Source};
use ptxe_software_driver::sim;
use ptxe_tests::level_zero::{Gpu, Module};
use ptxe_tools::cache::{Cache, Key};

const FLAGS: &str = "-cl-std=CL2.0 -cl-intel-greater-than-4GB-buffer-required \
                     -cl-fp32-correctly-rounded-divide-sqrt";

/// A simulated platform, and the IGC that compiles for it.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Target {
    platform: &'static str,
    igc: Option<&'static str>,
}

const BMG: Target = Target { platform: "bmg", igc: None };
const DG2: Target = Target { platform: "dg2", igc: None };
const OLD_DG2: Target = Target { platform: "dg2", igc: Some("1.0") };
const TARGETS: [Target; 3] = [BMG, DG2, OLD_DG2];

impl Target {
    fn zebin(self, source: &str, more_flags: &str) -> Vec<u8> {
        let flags = format!("{FLAGS} {more_flags}");
        let job = Job::new(Source::OpenClC(source), self.platform, &flags);
        let zebin = Igc::select(self.igc).unwrap().compile(&job);
        zebin.unwrap_or_else(|error| panic!("{self:?}: {error}"))
    }

    /// Every kernel runs under the race check, which so shows that it raises no false alarm.
    fn build(self, source: &str, more_flags: &str) -> (Gpu, Module) {
        let patience = Some(Duration::ZERO);
        sim::configure(sim::Settings { check_races: true, patience, ..Default::default() });
        let gpu = Gpu::open(&format!("sim:{}", self.platform)).unwrap();
        let module = gpu.load(&self.zebin(source, more_flags)).unwrap();
        (gpu, module)
    }
}

/// Builds for the CPU runtime, with `REFERENCE` defined.
fn build_reference(source: &str, more_flags: &str) -> (Gpu, Module) {
    let flags = format!("-cl-std=CL2.0 -DREFERENCE {more_flags}");
    let job = Job::new(Source::OpenClC(source), "bmg", &flags);
    let spirv = Igc::select(None).unwrap().to_spirv(&job).unwrap();
    let cpu = Gpu::open("cpu").unwrap();
    let compile = || cpu.native_binary(cpu.compile(&spirv, FLAGS)?);
    let cached =
        Cache::named("calibration").get_or_make(Key::of([&spirv[..], FLAGS.as_bytes()]), compile);
    // A binary of another runtime or processor is refused.
    let module = cpu.load(&cached.unwrap()).or_else(|_| cpu.compile(&spirv, FLAGS)).unwrap();
    (cpu, module)
}
