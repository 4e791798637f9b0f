//! `ptxe reduce`

use std::os::fd::AsRawFd;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use ptxe_lab::program::{Program, with_expected};
use ptxe_lab::reduce::{PTX, SPIRV, reads_only_written_registers, reduce};
use ptxe_lab::site::Fault;
use ptxe_workarounds::Symptom;

use crate::options::Options;
use crate::progress::Status;
use crate::replay::Referee;
use crate::subject::{Subject, Translator};
use crate::witnesses::{self, agreed_output, outputs};
use crate::workarounds::Sites;
use crate::{files, terminal};

#[derive(clap::Args)]
#[command(after_help = "\
Without --test, the failure is the first one that the installed compilers show: a crash, a refusal \
or a hang. A file whose opening comments give `threads:`, `in:` and `out:` is also run, and may \
fail by a fault, or by giving other values than another device. The result's `out:` has the values \
on which other devices agree. A case that `ptxe exec --compare` saved fails while its kernel \
differs from its unoptimised build.")]
pub struct Arguments {
    /// PTX, or SPIR-V as text or binary
    file: PathBuf,
    /// Where to write the result: text, or a binary if the name ends in .spv
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    #[command(flatten)]
    sites: Sites,
    /// A shell command that exits with 0 if the file named by $1 still fails
    #[arg(long, value_name = "COMMAND")]
    test: Option<String>,
}

const TEST_TIME_LIMIT: Duration = Duration::from_secs(600);

pub fn run(arguments: &Arguments, options: &Options) -> Result<()> {
    files::check_output(&arguments.output, &arguments.file)?;
    let subject = Subject::read(&arguments.file)?;
    let failure = match &arguments.test {
        Some(command) => Failure::Test { command, folder: ptxe_tools::ScratchFolder::new()? },
        None => match Referee::of(&arguments.file, &subject, options)? {
            Some(referee) => Failure::Differs(Box::new(referee)),
            None => Failure::find(&subject, &arguments.sites, options)?,
        },
    };
    ensure!(
        failure.persists(&subject, &subject.text)?,
        "the test command does not exit with 0 for {}",
        subject.name
    );
    terminal::remark(&format!("reducing {}, for which {failure}", subject.name));

    let save = |text: &str| match arguments
        .output
        .extension()
        .is_some_and(|it| it.eq_ignore_ascii_case("spv"))
        && !subject.is_ptx
    {
        true => files::write(&arguments.output, &ptxe_igc::spirv::assemble(text)?),
        false => files::write(&arguments.output, text.as_bytes()),
    };
    let mut before = subject.text.lines().count();
    let (mut status, mut lines, mut tries) = (Status::new(), before, 0);
    let mut still_fails = |text: &str| {
        let persists = failure.persists(&subject, text)?;
        tries += 1;
        if persists {
            lines = text.lines().count();
            // The first try has each statement on a line of its own.
            before = before.max(lines);
            // An interrupted run leaves its best result so far.
            if arguments.output != Path::new("-")
                && (!arguments.output.exists() || arguments.output.is_file())
            {
                let output = agreed_output(&subject, text, failure.witnesses().iter().take(1));
                save(&with_expected(text, output.as_deref())?)?;
            }
        }
        status.show(&format!("{lines} lines after {tries} tries"));
        Ok(persists)
    };
    let reduced =
        reduce(&subject.text, if subject.is_ptx { &PTX } else { &SPIRV }, &mut still_fails)?;
    drop(status);
    let reduced =
        witnesses::with_true_values(&subject, &reduced, failure.witnesses(), &options.settings()?)?;
    save(&reduced)?;
    let after = reduced.lines().count();
    terminal::remark(&format!("{before} lines reduced to {after} in {tries} tries"));
    if options.json && arguments.output != Path::new("-") {
        let failure = failure.to_string();
        terminal::say_json(
            &serde_json::json!({ "failure": failure, "lines_before": before, "lines_after": after, "tries": tries }),
        )?;
    }
    Ok(())
}

enum Failure<'a> {
    Test {
        command: &'a str,
        folder: ptxe_tools::ScratchFolder,
    },
    /// A case of `ptxe exec --compare`.
    Differs(Box<Referee>),
    /// The compiler fails, or its code faults where that of the witnesses does not.
    Fault {
        on: Translator,
        /// It shows only when the kernel runs.
        needs_launch: bool,
        fault: Fault,
        witnesses: Vec<Translator>,
    },
    /// The witnesses agree on other values. A second witness keeps the reduction from drifting
    /// into a kernel that reads unwritten memory.
    Mismatch {
        on: Translator,
        witnesses: Vec<Translator>,
    },
}

impl Failure<'_> {
    fn find(subject: &Subject, sites: &Sites, options: &Options) -> Result<Self> {
        let settings = options.settings()?;
        let mut tried = Vec::new();
        for site in sites.find(options)? {
            // Only IGC reads inline vISA and its builtins.
            if site.platform == "cpu"
                && ["OpAsmINTEL", "__builtin_IB_"].iter().any(|it| subject.text.contains(it))
            {
                continue;
            }
            tried.push(site.to_string());
            let on = Translator::new(&settings, site)?.with_options(&subject.header()?)?;
            let (program, header) = subject.program(&subject.text, &on)?;
            let is_expected =
                |outputs: &[Vec<u8>]| outputs.iter().all(|it| header.mismatch(it).is_none());
            let fault = match outputs(subject, &subject.text, &on)? {
                Ok(outputs) if is_expected(&outputs) => continue,
                Ok(_) => None,
                Err(fault) => Some(fault),
            };
            let needs_launch = !program.launches.is_empty() && on.site.run(&program)?.is_ok();
            let is_witness = |other: &Translator| {
                let outputs = || outputs(subject, &subject.text, other);
                other.site != on.site && matches!(outputs(), Ok(Ok(it)) if is_expected(&it))
            };
            let witnesses =
                if needs_launch { witnesses::choose(&settings, is_witness)? } else { Vec::new() };
            return Ok(match fault {
                Some(fault) => Self::Fault { on, needs_launch, fault, witnesses },
                None if witnesses.is_empty() => bail!(
                    "no device gives the values of `out:`, so none can say what a part of {} should give; use --test",
                    subject.name
                ),
                None => Self::Mismatch { on, witnesses },
            });
        }
        bail!(
            "{} does not fail on {}, so there is nothing to reduce",
            subject.name,
            tried.join(", ")
        )
    }

    fn witnesses(&self) -> &[Translator] {
        match self {
            Self::Fault { witnesses, .. } | Self::Mismatch { witnesses, .. } => witnesses,
            _ => &[],
        }
    }

    fn persists(&self, subject: &Subject, text: &str) -> Result<bool> {
        // An edit that makes the file invalid has lost the failure.
        let try_on = |translator| outputs(subject, text, translator).ok();
        let is_defined = || {
            !subject.is_ptx
                || reads_only_written_registers(text)
                || !reads_only_written_registers(&subject.text)
        };
        Ok(match self {
            Self::Test { command, folder } => {
                let path = folder.path().join(if subject.is_ptx {
                    "candidate.ptx"
                } else {
                    "candidate.spvasm"
                });
                std::fs::write(&path, text)?;
                test_succeeds(command, &path).context("cannot run the test command")?
            }
            Self::Differs(referee) => referee.differs(text),
            Self::Fault { on, needs_launch: false, fault, .. } => {
                let build = |program| on.site.run(&Program { launches: Vec::new(), ..program });
                let built = subject.program(text, on).and_then(|(program, _)| build(program));
                matches!(built, Ok(Err(now)) if is_same_fault(&now, fault))
            }
            Self::Fault { on, fault, witnesses, .. } => {
                (witnesses.is_empty() || is_defined())
                    && matches!(try_on(on), Some(Err(now)) if is_same_fault(&now, fault))
                    && (witnesses.is_empty() || agreed_output(subject, text, witnesses).is_some())
            }
            Self::Mismatch { on, witnesses } => {
                // The witnesses are asked last and one by one, since most edits lose the failure.
                let header = subject.header()?;
                let is_contradicted = |found: Vec<Vec<u8>>, witnesses: &[Translator]| {
                    let wanted = agreed_output(subject, text, witnesses);
                    wanted.is_some_and(|it| {
                        found.iter().any(|found| header.difference(found, &it).is_some())
                    })
                };
                is_defined()
                    && try_on(on).and_then(Result::ok).is_some_and(|found| {
                        is_contradicted(found.clone(), &witnesses[..1])
                            && (witnesses.len() == 1 || is_contradicted(found, witnesses))
                    })
            }
        })
    }
}

/// The command runs in a process group of its own, which Ctrl-C does not reach. So a watcher in
/// that group waits on a pipe of ours, and ends the group if this process dies first.
fn test_succeeds(command: &str, candidate: &Path) -> std::io::Result<bool> {
    const WATCHED: &str = r#"{ read -r _ < "$3"; kill -s KILL 0; } &
        sh -c "$1" sh "$2"; status=$?; kill $!; wait; exit $status"#;
    let (watched_end, _our_end) = std::io::pipe()?;
    let pipe = format!("/proc/{}/fd/{}", std::process::id(), watched_end.as_raw_fd());
    let mut shell = Command::new("sh");
    shell.args(["-c", WATCHED, "sh", command]).arg(candidate).arg(pipe);
    Ok(ptxe_tools::child::run(&mut shell, &[], TEST_TIME_LIMIT)?.success())
}

/// Messages hold addresses, line numbers and registers, which change as the file shrinks.
fn is_same_fault(a: &Fault, b: &Fault) -> bool {
    let wording = |fault: &Fault| {
        let words = fault.detail.split("; at 0x").next().unwrap_or_default().split_whitespace();
        words
            .filter(|word| !word.contains(|it: char| it.is_ascii_digit()))
            .take(24)
            .collect::<String>()
    };
    a.symptom == b.symptom && (a.symptom == Symptom::Hang || wording(a) == wording(b))
}

impl std::fmt::Display for Failure<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Test { command, .. } => write!(f, "`{command}` succeeds"),
            Self::Differs(referee) => write!(f, "{referee}"),
            Self::Fault { on, fault, .. } => write!(f, "{} shows a {fault}", on.site),
            Self::Mismatch { on, witnesses } => {
                write!(f, "{} and {} give different values", on.site, witnesses[0].site)
            }
        }
    }
}
