//! Sites, each a native compiler on one platform, and trying a program on one.

use std::fmt;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use ptxe_igc::{Failure, Iga, Igc, Job, Source};
use ptxe_tools::cache::{Cache, Key};
use ptxe_workarounds::{Compiler, Symptom};
use ptxe_zebin::Zebin;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::child::{self, Request};
use crate::program::{Header, Program};

const SIMULATED: [&str; 2] = ["dg2", "bmg"];

/// The build flag that turns off the software driver's defences on `cpu`.
pub(crate) const UNGUARDED: &str = "-ptxe-unguarded";

/// Far beyond what a reproducer needs, even on a busy machine.
const TIME_LIMIT: Duration = Duration::from_secs(300);

/// IGC's platforms, as `ocloc` and ptxe's targets name them.
pub fn platforms() -> impl Iterator<Item = &'static str> {
    ptxe_igc::builtin_targets().iter().filter_map(|target| target.igc_device.as_deref())
}

#[derive(Clone, Debug, PartialEq)]
pub struct Site {
    pub version: String,
    pub platform: String,
    /// `None` for the CPU runtime.
    igc: Option<Igc>,
    /// The CPU runtime makes AVX2 code, although the processor has wider vectors.
    is_narrowed: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fault {
    pub symptom: Symptom,
    pub detail: String,
}

/// A launch's output.
pub type Run = Result<Vec<u8>, Fault>;

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Right,
    /// It compiled and should also run, but the platform has no simulator.
    NotRun,
    /// It is not meant for this platform.
    #[default]
    Skipped,
    Failed(Fault),
}

impl Outcome {
    pub fn symptom(&self) -> Option<Symptom> {
        match self {
            Self::Failed(fault) => Some(fault.symptom),
            _ => None,
        }
    }
}

impl Fault {
    pub fn new(symptom: Symptom, detail: impl ToString) -> Self {
        Self { symptom, detail: detail.to_string().trim().to_owned() }
    }
}

impl Site {
    pub fn igc(igc: Igc, platform: &str) -> Self {
        let version = igc.version().to_string();
        Self { version, platform: platform.into(), igc: Some(igc), is_narrowed: false }
    }

    pub fn cpu() -> Result<Self> {
        let version = ptxe_tools::library_version(&ptxe_tools::cpu_runtime()?);
        let version = version.map_or_else(|| "0".into(), |version| version.to_string());
        Ok(Self { version, platform: "cpu".into(), igc: None, is_narrowed: false })
    }

    /// The CPU runtime as a processor without AVX-512 has it, if this one differs from that.
    pub fn narrowed(&self) -> Option<Self> {
        (self.igc.is_none() && is_x86_feature_detected!("avx512f"))
            .then(|| Self { is_narrowed: true, ..self.clone() })
    }

    /// Each installed compiler, oldest first, on each of `platforms` that it knows.
    pub fn installed(platforms: &[&str], igc_prefix: Option<&str>) -> Result<Vec<Self>> {
        let mut sites = Vec::new();
        let mut igcs = match igc_prefix {
            Some(_) => vec![Igc::select(igc_prefix)?],
            None => Igc::installed(),
        };
        // The system may have a version that ptxe has fetched too.
        igcs.dedup_by_key(|igc| igc.version());
        for igc in igcs.iter().rev() {
            for platform in platforms.iter().filter(|platform| **platform != "cpu") {
                let site = Self::igc(igc.clone(), platform);
                if site.knows_its_platform()? {
                    sites.push(site);
                }
            }
        }
        sites.extend(platforms.contains(&"cpu").then(Self::cpu).and_then(Result::ok));
        if sites.is_empty() {
            bail!(
                "no compiler for {} is installed; `ptxe setup all` fetches them",
                platforms.join(" or ")
            );
        }
        Ok(sites)
    }

    /// The installed sites that can run code. The CPU runtime, which compiles slowly, comes last.
    pub fn running() -> Result<Vec<Self>> {
        Self::installed(&[&SIMULATED[..], &["cpu"]].concat(), None)
    }

    pub fn knows_its_platform(&self) -> Result<bool> {
        const EMPTY_KERNEL: &str = "OpCapability Addresses\nOpCapability Kernel\n\
            OpMemoryModel Physical64 OpenCL\nOpEntryPoint Kernel %k \"k\"\n%void = OpTypeVoid\n\
            %type = OpTypeFunction %void\n%k = OpFunction %void None %type\n%entry = OpLabel\n\
            OpReturn\nOpFunctionEnd\n";
        let Some(igc) = &self.igc else { return Ok(true) };
        Ok(self.compile(igc, &Program::assemble(EMPTY_KERNEL)?.0)?.is_ok())
    }

    pub fn compiler(&self) -> Compiler {
        if self.igc.is_some() { Compiler::Igc } else { Compiler::CpuRuntime }
    }

    pub fn can_run(&self) -> bool {
        self.igc.is_none() || SIMULATED.contains(&self.platform.as_str())
    }

    /// Compiles the program, and runs its launches if this site can.
    pub fn run(&self, program: &Program) -> Result<Result<Vec<Run>, Fault>> {
        let launches = program.launches.clone();
        let Some(igc) = &self.igc else {
            let flags = Some(program.flags.clone());
            let mut environment = program.environment.clone();
            if self.is_narrowed {
                environment.push(("CL_CONFIG_CPU_TARGET_ARCH".into(), "core-avx2".into()));
            }
            let request = Request {
                device: "cpu".into(),
                flags,
                environment,
                launches,
                launch_seconds: 1,
                seed: 0,
            };
            let key = self.key(&program.spirv, &serde_json::to_string(&request)?);
            return remembered(key, || child::run(request, &program.spirv, TIME_LIMIT));
        };
        match self.compile(igc, program)? {
            Ok(_) if launches.is_empty() || !self.can_run() => Ok(Ok(Vec::new())),
            Ok(zebin) => {
                let device = format!("sim:{}", self.platform);
                child::run(
                    Request {
                        device,
                        flags: None,
                        environment: Vec::new(),
                        launches,
                        launch_seconds: 5,
                        seed: self.to_string().bytes().map(u32::from).sum(),
                    },
                    &zebin,
                    TIME_LIMIT,
                )
            }
            Err(fault) => Ok(Err(fault)),
        }
    }

    /// Tries a program against the values in its header.
    pub fn judge(&self, program: &Program, header: &Header) -> Result<Outcome> {
        if !header.allows(&self.platform, &self.version) {
            return Ok(Outcome::Skipped);
        }
        Ok(match self.run(program)?.map(|runs| runs.into_iter().next()) {
            Err(fault) | Ok(Some(Err(fault))) => Outcome::Failed(fault),
            Ok(Some(Ok(output))) => match header.mismatch(&output) {
                Some(mismatch) => Outcome::Failed(Fault::new(Symptom::WrongValue, mismatch)),
                None => Outcome::Right,
            },
            Ok(None) if header.expected.is_some() => Outcome::NotRun,
            Ok(None) => Outcome::Right,
        })
    }

    /// A reproducer as this site must build it: with none of ptxe's own defences.
    pub fn unguarded(&self, program: &Program, header: &Header) -> Program {
        let flags = match self.igc {
            Some(_) => program.flags.clone(),
            None => format!("{UNGUARDED} {}", without_igc_flags(&header.flags)),
        };
        Program { flags, verbatim: header.flags.contains("-cl-fp64-gen-emu"), ..program.clone() }
    }

    /// The size of a program that compiles: machine instructions for IGC, and else SPIR-V's.
    pub fn instructions(&self, program: &Program) -> Result<Option<usize>> {
        let Some(igc) = &self.igc else {
            let text = ptxe_igc::spirv::disassemble(&program.spirv)?;
            let code = text.lines().skip_while(|line| !line.contains("OpFunction "));
            return Ok(Some(code.count()));
        };
        let Ok(zebin) = self.compile(igc, program)? else { return Ok(None) };
        let zebin = Zebin::parse(&zebin)?;
        let kernel = zebin.kernels().next().context("the binary has no kernel")?;
        let text = Iga::find()?.disassemble(&self.platform, zebin.code(&kernel.name)?, &[])?;
        let is_instruction =
            |line: &&str| !(line.is_empty() || line.ends_with(':') || line.starts_with("illegal"));
        Ok(Some(text.lines().map(str::trim).filter(is_instruction).count()))
    }

    fn key(&self, spirv: &[u8], how: &str) -> Key {
        let inherited = ptxe_igc::inherited_switches().join(&0);
        let how = format!("{how} {:?}", ptxe_tools::resource_limits());
        Key::of([b"trial 2", self.to_string().as_bytes(), how.as_bytes(), &inherited, spirv])
    }

    /// IGC's own cache keeps what it made. Here its failures are kept too.
    fn compile(&self, igc: &Igc, program: &Program) -> Result<Result<Vec<u8>, Fault>> {
        let mut job = Job::new(Source::Spirv(&program.spirv), &self.platform, &program.flags);
        job.time_limit = TIME_LIMIT;
        job.verbatim = program.verbatim;
        job.environment = &program.environment;
        let mut zebin = None;
        let failure: Option<Fault> = remembered(
            self.key(
                &program.spirv,
                &format!("{:?}", (job.options, job.verbatim, job.environment)),
            ),
            || {
                match igc.compile(&job) {
                    Ok(made) => zebin = Some(made),
                    Err(ptxe_igc::Error::Failed { failure, log, .. }) => {
                        let symptom = match failure {
                            Failure::Crash { .. } | Failure::SilentExit { .. } => Symptom::Crash,
                            Failure::Refusal => Symptom::Refusal,
                            Failure::Hang { .. } => Symptom::Hang,
                        };
                        return Ok(Some(Fault::new(symptom, format!("{failure}\n{log}"))));
                    }
                    Err(error) => return Err(error.into()),
                }
                Ok(None)
            },
        )?;
        Ok(match (failure, zebin) {
            (Some(fault), _) => Err(fault),
            (None, Some(zebin)) => Ok(zebin),
            (None, None) => Ok(igc.compile(&job)?),
        })
    }
}

/// The CPU runtime refuses IGC's flags, and could then be no witness of a reproducer's values.
fn without_igc_flags(flags: &str) -> String {
    let unquoted = flags.split('\'').step_by(2).flat_map(str::split_whitespace);
    let is_igc_s = |flag: &str| {
        ["-igc_opts", "-cl-intel-", "-cl-fp64-", "-ze-"].iter().any(|it| flag.starts_with(it))
    };
    unquoted.filter(|flag| !is_igc_s(flag)).collect::<Vec<_>>().join(" ")
}

fn remembered<T: Serialize + DeserializeOwned>(
    key: Key,
    find: impl FnOnce() -> Result<T>,
) -> Result<T> {
    let bytes =
        Cache::named("trials").get_or_make(key, || anyhow::Ok(serde_json::to_vec(&find()?)?))?;
    Ok(serde_json::from_slice(&bytes)?)
}

impl fmt::Display for Site {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.compiler(), self.version)?;
        self.igc.iter().try_for_each(|_| write!(f, " on {}", self.platform))
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_news = |line: &&str| !line.is_empty() && !line.starts_with("warning:");
        let lines: Vec<_> = self.detail.lines().map(str::trim).filter(is_news).take(3).collect();
        write!(f, "{} ({})", self.symptom, lines.join("; "))
    }
}
