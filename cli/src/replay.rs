//! The referee with which `ptxe reduce` shrinks a case that `ptxe exec --compare` saved.

use std::path::Path;
use std::time::Duration;

use anyhow::{Result, bail};
use ptxe_lab::reduce::reads_only_written_registers;
use ptxe_runtime::compare::{Case, Difference, Verdict};
use ptxe_runtime::{Device, Settings};

use crate::options::Options;
use crate::subject::Subject;

/// An edit may make a loop endless. A run gets this much more time than the whole case took.
const PATIENCE: (u32, Duration) = (4, Duration::from_secs(2));

pub struct Referee {
    case: Case,
    settings: Settings,
    device: Device,
    difference: Difference,
    /// The case itself reads no register before it is written.
    is_defined: bool,
}

impl Referee {
    /// Gives none for a file that is no such case.
    pub fn of(file: &Path, subject: &Subject, options: &Options) -> Result<Option<Self>> {
        let Some(case) = Case::named_in(file, &subject.text)? else { return Ok(None) };
        let mut settings = options.settings()?;
        let device = Device::open(&case.settings(&settings))?;
        device.config()?;
        let comparison = case.compare(&subject.text, &settings);
        let Verdict::Differs(difference, _) = comparison.verdict else {
            bail!(
                "there is nothing to reduce: on {}, `{}` {}",
                device.name(),
                case.kernel(),
                comparison.verdict
            );
        };
        let enough = comparison.slowest_run * PATIENCE.0 + PATIENCE.1;
        settings.compare_timeout = settings.compare_timeout.min(enough);
        let is_defined = reads_only_written_registers(&subject.text);
        Ok(Some(Self { case, settings, device, difference, is_defined }))
    }

    /// Whether the builds of `text` differ in the same way, while each agrees with itself.
    pub fn differs(&self, text: &str) -> bool {
        // Most edits fail these checks, which need no process.
        let is_valid = |module: ptxe_runtime::compiler::Module| {
            module.kernel(self.case.kernel()).is_some() && self.device.validate(&module).is_ok()
        };
        (!self.is_defined || reads_only_written_registers(text))
            && self.case.link(text).is_ok_and(is_valid)
            && matches!(
                self.case.compare(text, &self.settings).verdict,
                Verdict::Differs(difference, _) if difference == self.difference
            )
    }
}

impl std::fmt::Display for Referee {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (kernel, device) = (self.case.kernel(), self.device.name());
        write!(f, "`{kernel}` differs from its unoptimised build on {device}")
    }
}
