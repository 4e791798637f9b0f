//! Finds miscompiled kernels, by comparing a launch with that of an unoptimised build.
//!
//! The memory that a launch can reach is copied into a [`Case`] just before it. A child process
//! runs the case with both builds. The program itself runs each launch once, as always, so nothing
//! that the other runs print, allocate or break can reach it.

mod capture;
mod case;
mod replay;
mod stage;
mod summary;
mod verdict;

use std::time::Duration;

use parking_lot::Mutex;

pub use case::Case;
pub use replay::{SUBCOMMAND, serve};
pub use verdict::{Comparison, Difference, Verdict};

use crate::command::Operation;
use crate::timeline::Point;
use crate::{Command, Context, Kernel, Launch, Settings, Stream};

/// What a context keeps while its launches are compared.
#[derive(Default)]
pub(crate) struct Watcher {
    /// Work that outlasted the last wait. It may be waiting for the host.
    stalled: Mutex<Option<Point>>,
}

impl Context {
    pub(crate) fn compares_any(&self, commands: &[Command]) -> bool {
        let is_wanted = |command: &Command| matches!(&command.operation, Operation::Launch { kernel, .. } if summary::wants(kernel));
        self.0.watcher.is_some() && commands.iter().any(is_wanted)
    }
}

impl Watcher {
    pub fn new(settings: &Settings) -> Option<Self> {
        (settings.compared_launches > 0).then(|| {
            summary::print_at_exit();
            Self::default()
        })
    }

    /// Compares the launch that `stream` is about to get, if it is among the kernel's first.
    #[cold]
    pub fn compare(&self, stream: &Stream, kernel: &Kernel, launch: &Launch, parameters: &[u8]) {
        if !summary::wants(kernel) {
            return;
        }
        // The launch itself reports what is wrong with it.
        let checked = kernel.with_variant(launch, parameters, |it| Ok(it.arguments().to_vec()));
        let (Ok(arguments), Ok(())) = (checked, stream.context().status()) else { return };
        let Some(number) = summary::claim(kernel) else { return };
        let settings = stream.context().device().settings();
        let case = self.wait_for(stream, settings.compare_timeout).and_then(|()| {
            let buffers = stream.context().0.space.watched.lock().clone();
            capture::capture(kernel, launch, parameters, &arguments, &buffers)
        });
        let verdict = match &case {
            Ok(case) => case.compare(case.ptx(), settings).verdict,
            Err(cause) => Verdict::NotCompared(cause.clone()),
        };
        summary::record(kernel, number, &verdict);
        if let (Ok(case), Verdict::Differs(..)) = (&case, &verdict) {
            let folder = &settings.cases;
            summary::say(&match case.save(folder) {
                Ok(file) => {
                    format!("to shrink its case: ptxe reduce {} -o small.ptx", file.display())
                }
                Err(cause) => format!("cannot save its case in {}: {cause}", folder.display()),
            });
        }
    }

    /// Only looks at the device's signal, so output and faults reach the program when they would.
    fn wait_for(&self, stream: &Stream, limit: Duration) -> Result<(), String> {
        let is_stalled = (self.stalled.lock().as_ref())
            .is_some_and(|point| matches!(point.is_signalled_within(Duration::ZERO), Ok(false)));
        let patience = if is_stalled { limit.min(Duration::from_secs(1)) } else { limit };
        let point = stream.timeline().point(&stream.context().0, false);
        let point = point.map_err(|error| error.to_string())?;
        if point.is_signalled_within(patience).map_err(|error| error.to_string())? {
            return Ok(());
        }
        if !is_stalled {
            *self.stalled.lock() = Some(point);
        }
        Err("earlier work in its stream did not end: it waits for the host, or needs a longer \
             PTXE_COMPARE_TIMEOUT"
            .to_owned())
    }
}
