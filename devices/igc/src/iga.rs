//! Intel's disassembler for Xe machine code.

use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use ptxe_intrinsics::builtin_platform;
use ptxe_tools::cache::{Cache, Key};
use ptxe_tools::{Package, ScratchFolder, run_compiler};

use crate::{Error, Failure, Igc, Version};

const TIME_LIMIT: Duration = Duration::from_secs(600);

/// The `iga64` of the newest IGC that has one. It reads the code of older IGCs too.
#[derive(Clone, Debug)]
pub struct Iga {
    program: PathBuf,
    version: Version,
}

impl Iga {
    pub fn find() -> Result<Self, Error> {
        Igc::installed()
            .into_iter()
            .find_map(|igc| Some(Self { version: igc.version(), program: igc.iga? }))
            .ok_or(Package::NewIgc.missing("Intel's disassembler (iga64)").into())
    }

    /// The version of the IGC that it came with.
    pub fn version(&self) -> Version {
        self.version.clone()
    }

    /// Disassembles `code`, a kernel's text section, for a platform such as `bmg`.
    pub fn disassemble(
        &self,
        platform: &str,
        code: &[u8],
        flags: &[&str],
    ) -> Result<String, Error> {
        let encoding = builtin_platform(platform).and_then(|target| target.iga_platform.as_ref());
        let encoding = encoding.ok_or_else(|| Error::UnknownPlatform(platform.to_owned()))?;
        let encoding = &*format!("-p={encoding}");
        let tool = format!("iga64 of IGC {}", self.version);
        let words = [tool.as_str(), encoding].into_iter().chain(flags.iter().copied());
        let key = Key::of(words.map(str::as_bytes).chain([code]));
        let text = Cache::named("iga").get_or_make(key, || {
            let cannot_start = |cause| Error::Start { program: self.program.clone(), cause };
            let folder = ScratchFolder::new().map_err(cannot_start)?;
            folder.write("code", code).map_err(cannot_start)?;
            let mut command = Command::new(&self.program);
            command.args(["-d", encoding]).args(flags).arg("code").current_dir(folder.path());
            let finished = run_compiler(&mut command, &[], TIME_LIMIT).map_err(cannot_start)?;
            if finished.success() {
                return Ok(finished.stdout);
            }
            let log = finished.reason();
            let failure = Failure::of(&finished, &log, TIME_LIMIT);
            Err(Error::Failed { tool: tool.clone(), failure, log })
        })?;
        Ok(String::from_utf8_lossy(&text).into_owned())
    }
}
