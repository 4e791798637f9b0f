//! SPIR-V or OpenCL C to a zebin, through `ocloc`.

use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use ::spirv::{Capability, Op};
use ptxe_intrinsics::{Feature, builtin_platform};
use ptxe_tools::cache::{Cache, Key};
use ptxe_tools::{ScratchFolder, run_compiler};

use crate::environment::fp64_emulation_variables;
use crate::{Error, Failure, Igc, Maker, check_output, inherited_switches, words};

const FP64_EMULATION_FLAG: &str = "-cl-fp64-gen-emu";

#[derive(Clone, Copy, Debug)]
pub enum Source<'a> {
    /// A binary module, as in a `.spv` file.
    Spirv(&'a [u8]),
    OpenClC(&'a str),
}

impl Source<'_> {
    fn uses_fp64(self) -> bool {
        match self {
            Self::OpenClC(text) => text.contains("double"),
            Self::Spirv(module) => words::instructions(&words::from_bytes(module))
                .take_while(|instruction| instruction.op == Some(Op::Capability))
                .any(|instruction| instruction.operands == [Capability::Float64 as u32]),
        }
    }
}

/// One run of the compiler.
#[derive(Clone, Copy, Debug)]
pub struct Job<'a> {
    pub source: Source<'a>,
    /// As `ocloc -device` names it: `bmg`, `dg2`, …
    pub platform: &'a str,
    /// Build flags. fp64 emulation is added where the platform needs it.
    pub options: &'a str,
    /// Variables for the compiler's process.
    pub environment: &'a [(String, String)],
    pub time_limit: Duration,
    /// Passes `options` as they are, and leaves fp64 emulation to them.
    pub verbatim: bool,
}

impl<'a> Job<'a> {
    pub fn new(source: Source<'a>, platform: &'a str, options: &'a str) -> Self {
        let time_limit = Duration::from_secs(600);
        Self { source, platform, options, environment: &[], time_limit, verbatim: false }
    }

    /// For ptxe's own SPIR-V, whose flags and variables say all that it needs.
    pub fn exactly(
        module: &'a [u8],
        platform: &'a str,
        options: &'a str,
        environment: &'a [(String, String)],
    ) -> Self {
        Self { environment, verbatim: true, ..Self::new(Source::Spirv(module), platform, options) }
    }
}

impl Igc {
    /// Compiles to a zebin.
    pub fn compile(&self, job: &Job<'_>) -> Result<Vec<u8>, Error> {
        // Old ocloc adds no extension.
        self.run(job, &[], &["out.bin", "out"])
    }

    /// As [`compile`](Self::compile), then looks for the faults that IGC does not report.
    pub fn compile_checked(&self, job: &Job<'_>) -> Result<Vec<u8>, Error> {
        let zebin = self.compile(job)?;
        if let Source::Spirv(module) = job.source {
            let identity = format!("{self} on {}", job.platform);
            let compile =
                |probe: &[u8]| self.compile(&Job { source: Source::Spirv(probe), ..*job }).ok();
            let maker =
                Maker { identity: &identity, cache: Some(Cache::named("igc")), compile: &compile };
            check_output(module, &zebin, &maker)
                .map_err(|fault| Error::Silent { tool: self.to_string(), fault })?;
        }
        Ok(zebin)
    }

    /// Translates OpenCL C to SPIR-V, and stops there.
    pub fn to_spirv(&self, job: &Job<'_>) -> Result<Vec<u8>, Error> {
        self.run(job, &["-spv_only"], &["out.spv"])
    }

    fn run(&self, job: &Job<'_>, flags: &[&str], outputs: &[&str]) -> Result<Vec<u8>, Error> {
        let (file_name, input) = match job.source {
            Source::Spirv(module) => ("input.spv", module),
            Source::OpenClC(text) => ("input.cl", text.as_bytes()),
        };
        let mut command = self.ocloc_command(job, file_name);
        command.args(flags);
        let key = self.cache_key(&command, input);
        Cache::named("igc").get_or_make(key, || {
            let cannot_start = |cause| Error::Start { program: self.ocloc().to_owned(), cause };
            let folder = ScratchFolder::new().map_err(cannot_start)?;
            folder.write(file_name, input).map_err(cannot_start)?;
            command.current_dir(folder.path());
            let finished = run_compiler(&mut command, &[], job.time_limit).map_err(cannot_start)?;
            folder.check_room().map_err(cannot_start)?;
            let output = outputs.iter().find_map(|name| fs::read(folder.path().join(name)).ok());
            match output {
                Some(output) if finished.success() && !output.is_empty() => Ok(output),
                _ => {
                    let log = reason(&finished.log(), folder.path());
                    let failure = Failure::of(&finished, &log, job.time_limit);
                    Err(Error::Failed { tool: self.to_string(), failure, log })
                }
            }
        })
    }

    fn ocloc_command(&self, job: &Job<'_>, file_name: &str) -> Command {
        let mut command = Command::new(self.ocloc());
        command.args(["compile", "-file", file_name, "-device", job.platform]);
        command.args(["-output", "out", "-output_no_suffix", "--format", "zebin"]);
        if matches!(job.source, Source::Spirv(_)) {
            command.arg("-spirv_input");
        }
        let mut options: Vec<_> = job
            .options
            .split_whitespace()
            .filter(|&flag| job.verbatim || flag != FP64_EMULATION_FLAG)
            .collect();
        let lacks_fp64 = builtin_platform(job.platform).is_some_and(|it| !it.has(Feature::Fp64));
        if !job.verbatim && lacks_fp64 && job.source.uses_fp64() {
            command.envs(fp64_emulation_variables(self.version(), job.platform));
            if !self.version().has_prefix("1") {
                options.push(FP64_EMULATION_FLAG);
            }
            if matches!(job.source, Source::OpenClC(_)) {
                command.args(["-internal_options", "-cl-ext=+cl_khr_fp64,+__opencl_c_fp64"]);
            }
        }
        command.envs(job.environment.iter().cloned());
        command.arg("-options").arg(options.join(" "));
        command
    }

    fn cache_key(&self, command: &Command, input: &[u8]) -> Key {
        let mut switches = inherited_switches();
        switches.extend(command.get_envs().map(|(name, value)| {
            [name.as_bytes(), value.unwrap_or_default().as_bytes()].join(&b'=')
        }));
        let version = self.to_string();
        let words = command.get_args().map(OsStrExt::as_bytes);
        let switches = switches.iter().map(Vec::as_slice);
        Key::of([version.as_bytes(), input].into_iter().chain(words).chain(switches))
    }
}

/// What `ocloc` said about a failure, with the vISA errors that it only points to.
fn reason(log: &str, folder: &Path) -> String {
    const CHATTER: [&str; 4] = [
        "Command was:",
        "Compilation from IR",
        "Auto-detected target",
        "Build failed with error code",
    ];
    let visa_errors = fs::read_dir(folder).into_iter().flatten().flatten().filter_map(|entry| {
        let is_report = entry.file_name().as_bytes().ends_with(b".errors.txt");
        is_report.then(|| fs::read_to_string(entry.path()).ok())?
    });
    let everything = visa_errors.fold(log.to_owned(), |all, report| all + "\n" + &report);
    let lines = everything.lines().map(str::trim_end).filter(|line| {
        !line.is_empty() && !CHATTER.iter().any(|chatter| line.starts_with(chatter))
    });
    lines.collect::<Vec<_>>().join("\n")
}
