//! The child process in which a case runs: the `ptxe` program.
//!
//! It reads two lines of JSON, the request and the case, and then the case's memory. Its last line
//! of output is the comparison.

use std::io::{self, BufRead, Read};
use std::process::Command;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::case::Case;
use super::verdict::{Comparison, Verdict, judge};
use crate::build::{self, Build};
use crate::error::{Result, error};
use crate::{Device, Settings};

/// The first argument that makes the `ptxe` program call [`serve`].
pub const SUBCOMMAND: &str = "__compare";
/// Opaque operands can make a build very slow, so it gets less time than the program's own.
const LEAST_COMPILE_LIMIT: Duration = Duration::from_secs(60);
/// More than the runs of one comparison, and than its compilations with all recovery.
const MOST_STEPS: u32 = 16;

#[derive(Serialize, Deserialize)]
struct Request {
    ptx: String,
    reference: Build,
    run_limit: Duration,
    compile_limit: Duration,
    may_recover: bool,
}

impl Case {
    /// Runs the case with `ptx` as its source, on the device and by the routes of `settings`.
    pub fn compare(&self, ptx: &str, settings: &Settings) -> Comparison {
        let settings = self.settings(settings);
        let with = |build| self.ask_child(ptx, build, &settings).unwrap_or_else(not_compared);
        if settings.device.as_deref() == Some("cpu") {
            return with(Build::Opaque);
        }
        let mut comparison = with(Build::Strict);
        for (build, how) in
            [(Build::Opaque, "with optimisation"), (Build::Plain, "with plain operands")]
        {
            match comparison.verdict {
                Verdict::NoReference { is_slow: true, .. } if build == Build::Opaque => continue,
                Verdict::NoReference { .. } => {}
                _ => break,
            }
            log::info!("`{}` {}; trying {how}", self.kernel, comparison.verdict);
            comparison = with(build);
        }
        comparison
    }

    fn ask_child(&self, ptx: &str, reference: Build, settings: &Settings) -> Result<Comparison> {
        let request = Request {
            ptx: ptx.to_owned(),
            reference,
            run_limit: settings.compare_timeout,
            compile_limit: settings
                .compile_timeout
                .min(settings.compare_timeout.max(LEAST_COMPILE_LIMIT)),
            may_recover: settings.recover,
        };
        let lines = serde_json::to_vec(&request).and_then(|it| Ok([it, serde_json::to_vec(self)?]));
        let [request, case] = lines.map_err(|cause| error!(InvalidSetting, "{cause}"))?;
        let input = [&request[..], &case, &self.memory].join(&b'\n');

        let program = build::program(settings)?;
        let mut command = Command::new(&program);
        command.arg(SUBCOMMAND).envs(settings.to_env()).env("PTXE_COMPILER", &program);
        command.envs(settings.cache.iter().map(|cache| ("PTXE_CACHE", cache)));
        command.env_remove("PTXE_COMPARE").env("PTXE_LOG", "off");
        let limit = settings.compare_timeout.saturating_add(settings.compile_timeout);
        let finished =
            ptxe_tools::child::run(&mut command, &input, limit.saturating_mul(MOST_STEPS))
                .map_err(|cause| {
                    error!(MissingTool, "cannot run {}: {cause}", program.display())
                })?;
        let answer = finished.stdout.trim_ascii_end().rsplit(|&byte| byte == b'\n').next();
        serde_json::from_slice(answer.unwrap_or_default()).map_err(|_| {
            let end = finished.status.map_or("no answer".to_owned(), |status| status.to_string());
            error!(Driver, "the process that ran a copy of it ended with {end}: {}", finished.log())
        })
    }
}

fn not_compared(cause: impl ToString) -> Comparison {
    Comparison { verdict: Verdict::NotCompared(cause.to_string()), slowest_run: Duration::ZERO }
}

/// The child's whole work.
pub fn serve() -> ! {
    ptxe_software_driver::exit_on_cpu_fault();
    let comparison = match read_request() {
        Ok((request, case)) => answer(&request, &case).unwrap_or_else(not_compared),
        Err(cause) => not_compared(format!("this `ptxe` program does not understand it: {cause}")),
    };
    println!("\n{}", serde_json::to_string(&comparison).unwrap_or_default());
    // SAFETY: the answer is written, and a kernel may still hang.
    unsafe { libc::_exit(0) }
}

fn read_request() -> io::Result<(Request, Case)> {
    let mut input = io::stdin().lock();
    let [mut request, mut case] = [String::new(), String::new()];
    input.read_line(&mut request)?;
    input.read_line(&mut case)?;
    let mut case: Case = serde_json::from_str(&case)?;
    input.read_to_end(&mut case.memory)?;
    Ok((serde_json::from_str(&request)?, case))
}

fn answer(request: &Request, case: &Case) -> Result<Comparison> {
    let (compile_timeout, recover) = (request.compile_limit, request.may_recover);
    let device = Device::open(&Settings { compile_timeout, recover, ..Settings::from_env()? })?;
    judge(&device, case, &request.ptx, request.reference, request.run_limit)
}
