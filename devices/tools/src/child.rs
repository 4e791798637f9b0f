//! Child processes that end when their time is up, or when we do.

use std::fmt;
use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitCode, ExitStatus};
use std::thread;
use std::time::{Duration, Instant};

use rustix::fs::{MemfdFlags, memfd_create};

use crate::spawn::Child;

/// How a child ended, and what it wrote.
#[derive(Debug)]
pub struct Finished {
    /// `None` if the child ran past its time limit and was killed.
    pub status: Option<ExitStatus>,
    /// It was killed for having been suspended for that long, and not for running.
    pub was_suspended: bool,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

/// How a child of ptxe's own says that it gave up: by its exit status, with the reason on standard
/// error. Any other failure is that of the compiler or the kernel inside it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Excuse {
    /// It could not do its work at all, so that other input cannot help.
    NotStarted = 78,
    /// The compiler ran in a child of the child. The reason names it, and says how it failed.
    CompilerFailed = 65,
}

impl Excuse {
    /// The child's side.
    pub fn give(self, reason: impl fmt::Display) -> ExitCode {
        eprintln!("{reason:#}");
        ExitCode::from(self as u8)
    }
}

impl Finished {
    /// The parent's side of an [`Excuse`].
    pub fn excuse(&self) -> Option<Excuse> {
        let code = self.status?.code()?;
        [Excuse::NotStarted, Excuse::CompilerFailed].into_iter().find(|it| *it as i32 == code)
    }

    /// Standard error as text.
    pub fn reason(&self) -> String {
        String::from_utf8_lossy(&self.stderr).trim().to_owned()
    }

    pub fn success(&self) -> bool {
        self.status.is_some_and(|status| status.success())
    }

    /// Both streams as text, standard output first.
    pub fn log(&self) -> String {
        String::from_utf8_lossy(&[&self.stdout[..], &self.stderr[..]].concat()).trim().to_owned()
    }
}

/// Runs `command` with `input` on its standard input, and collects its output.
///
/// Past `limit`, the child is killed with everything that it started. Time for which this process
/// is suspended does not count. The child is also killed if this process dies first, and it leaves
/// no core dump. Of `command`, only the program, arguments, changed variables and folder count.
/// This process gets no `SIGCHLD`, and runs no fork handler.
pub fn run(command: &mut Command, input: &[u8], limit: Duration) -> io::Result<Finished> {
    // Unnamed files rather than pipes: nobody can block on them, and nothing is left behind.
    let mut stdin = memory_file()?;
    stdin.write_all(input)?;
    stdin.rewind()?;
    let (stdout, stderr) = (memory_file()?, memory_file()?);
    let child = Child::start(command, [&stdin, &stdout, &stderr])?;
    let (status, was_suspended) = wait_at_most(child, limit)?;
    Ok(Finished { status, was_suspended, stdout: read_back(stdout)?, stderr: read_back(stderr)? })
}

/// Has the kernel kill the child when the thread that starts it ends, and turns core dumps off.
/// It forks, so it is for programs and not for libraries.
pub fn tie_to_this_thread(command: &mut Command) -> &mut Command {
    let parent = std::process::id();
    let tie = move || {
        let no_core = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
        // SAFETY: plain system calls with valid arguments.
        let parent_now = unsafe {
            libc::setrlimit(libc::RLIMIT_CORE, &no_core);
            libc::signal(libc::SIGCHLD, libc::SIG_DFL);
            libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL as libc::c_ulong);
            libc::getppid()
        };
        // The parent may have died before the request was made.
        if parent_now as u32 == parent { Ok(()) } else { Err(io::ErrorKind::Interrupted.into()) }
    };
    // SAFETY: `tie` neither allocates nor locks, so it may run between fork and exec.
    unsafe { command.pre_exec(tie) }
}

/// Gives the status, if there is one in time, and whether it was suspension that used the time up.
fn wait_at_most(mut child: Child, limit: Duration) -> io::Result<(Option<ExitStatus>, bool)> {
    const LONGEST_PAUSE: Duration = Duration::from_millis(50);
    let (mut running, mut suspended) = (Duration::ZERO, Duration::ZERO);
    loop {
        let status = child.try_wait()?;
        if status.is_some() || running.max(suspended) >= limit {
            return Ok((status, status.is_none() && suspended >= limit));
        }
        // Waiting adds at most a twentieth to the child's own time.
        let pause = ((running + suspended) / 20).clamp(Duration::from_micros(200), LONGEST_PAUSE);
        let start = Instant::now();
        thread::sleep(pause);
        // Most children are done before it is worth asking.
        let is_suspended = running > LONGEST_PAUSE && child.is_suspended();
        // After a much longer sleep, this process has itself been suspended.
        let step = start.elapsed().min(2 * LONGEST_PAUSE);
        *(if is_suspended { &mut suspended } else { &mut running }) += step;
    }
}

/// A file that needs no writable folder.
fn memory_file() -> io::Result<File> {
    let file = memfd_create(c"ptxe", MemfdFlags::CLOEXEC).map(File::from);
    // A clone never takes the number of a standard stream that the host has closed.
    file.or_else(|_| tempfile::tempfile())?.try_clone()
}

fn read_back(mut file: File) -> io::Result<Vec<u8>> {
    let mut contents = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut contents)?;
    Ok(contents)
}
