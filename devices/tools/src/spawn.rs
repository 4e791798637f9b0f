//! Starts a program without the rest of this process noticing.
//!
//! `fork` would run the host's fork handlers. Any child that calls `exec` sends it `SIGCHLD`, and
//! can be reaped by its `wait`. So the program is the child of a *keeper*: a process that shares our
//! memory, never calls `exec`, and has no exit signal, which hides it from `wait`.

use std::arch::asm;
use std::collections::BTreeMap;
use std::ffi::{CString, OsStr, OsString, c_char, c_int, c_long};
use std::fs::File;
use std::os::fd::AsRawFd;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitStatus};
use std::ptr::{null, null_mut};
use std::sync::atomic::{AtomicI32, Ordering::SeqCst};
use std::{env, io};

const STACK_BYTES: usize = 32 << 10;
const NO_STATUS: i32 = -1;

/// A running program. Dropping it kills the program and all that it has started. So does the end
/// of the thread that started it.
pub(crate) struct Child {
    /// It leads the process group. `None` once it is reaped.
    keeper: Option<libc::pid_t>,
    plan: Box<Plan>,
    _stacks: Vec<u128>,
}

/// All that the keeper needs, as it may not allocate.
struct Plan {
    /// Where the program may be, in the order of `PATH`.
    places: Strings,
    arguments: Strings,
    environment: Strings,
    folder: Option<CString>,
    streams: [c_int; 3],
    parent: u32,
    program_stack: *mut u128,
    report: SharedReport,
}

struct Report {
    /// Why the program did not start, or 0.
    error: AtomicI32,
    status: AtomicI32,
}

impl Child {
    /// Takes the program, arguments, variables and folder from `command`, and nothing else. The
    /// program gets `streams` and no other descriptor, and default signals, and dumps no core.
    pub fn start(command: &Command, streams: [&File; 3]) -> io::Result<Child> {
        let mut stacks = vec![0; 2 * STACK_BYTES / size_of::<u128>()];
        let keeper_stack = stacks.as_mut_ptr_range().end;
        let program_stack = keeper_stack.wrapping_byte_sub(STACK_BYTES);
        let plan = Box::new(Plan::new(command, streams, program_stack)?);
        // Valgrind cannot share memory between processes, so there the keeper gets a copy.
        let preloaded = env::var("LD_PRELOAD").unwrap_or_default();
        let flags = match preloaded.contains("vgpreload") {
            true => 0,
            false => libc::CLONE_VM | libc::CLONE_UNTRACED,
        };
        // SAFETY: the plan and the stacks outlive the keeper, which runs no signal handler.
        let keeper = unsafe {
            let mask = set_signal_mask(u64::MAX);
            let mut keeper = clone(flags, keeper_stack, keep, &plan);
            // Emulators of x86 know only the flags of `fork`.
            if keeper == -c_long::from(libc::EINVAL) {
                keeper = clone(libc::SIGCHLD, keeper_stack, keep, &plan);
            }
            set_signal_mask(mask);
            keeper as libc::pid_t
        };
        if keeper < 0 {
            return Err(io::Error::from_raw_os_error(-keeper));
        }
        // SAFETY: the process is ours. It does the same, but may be killed before that.
        unsafe { libc::setpgid(keeper, keeper) };
        Ok(Child { keeper: Some(keeper), plan, _stacks: stacks })
    }

    /// The program's status if it has ended, or the reason why it never started.
    pub fn try_wait(&mut self) -> io::Result<Option<ExitStatus>> {
        if !self.reap(libc::WNOHANG) {
            return Ok(None);
        }
        let report = self.plan.report.get();
        match (report.error.load(SeqCst), report.status.load(SeqCst)) {
            // The keeper was killed, and the program with it.
            (0, NO_STATUS) => Ok(Some(ExitStatus::from_raw(libc::SIGKILL))),
            (0, status) => Ok(Some(ExitStatus::from_raw(status))),
            (error, _) => Err(io::Error::from_raw_os_error(error)),
        }
    }

    pub fn is_suspended(&self) -> bool {
        self.keeper.is_some_and(|keeper| crate::process::is_suspended(keeper as u32))
    }

    /// Whether the keeper is gone.
    fn reap(&mut self, flags: c_int) -> bool {
        while let Some(keeper) = self.keeper {
            // SAFETY: a null status is not written.
            match unsafe { libc::waitpid(keeper, null_mut(), flags | libc::__WALL) } {
                0 => return false,
                -1 if io::Error::last_os_error().kind() == io::ErrorKind::Interrupted => {}
                _ => self.keeper = None,
            }
        }
        true
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        if let Some(keeper) = self.keeper {
            // SAFETY: the keeper has not been reaped, so the group is still its own.
            unsafe { libc::killpg(keeper, libc::SIGKILL) };
            self.reap(0);
        }
    }
}

impl Plan {
    fn new(command: &Command, streams: [&File; 3], program_stack: *mut u128) -> io::Result<Plan> {
        let mut variables: BTreeMap<_, _> = env::vars_os().collect();
        // A compiler uses no CUDA, and may have another C library than the auditor needs.
        variables.remove(OsStr::new("LD_AUDIT"));
        for (name, value) in command.get_envs() {
            match value {
                Some(value) => variables.insert(name.to_owned(), value.to_owned()),
                None => variables.remove(name),
            };
        }
        let program = command.get_program();
        let path = variables.get(OsStr::new("PATH")).map_or("/bin:/usr/bin".as_ref(), |it| &**it);
        let places = match program.as_bytes().contains(&b'/') {
            true => vec![program.to_owned()],
            false => env::split_paths(path).map(|folder| folder.join(program).into()).collect(),
        };
        let arguments = [program].into_iter().chain(command.get_args()).map(OsStr::to_owned);
        let assignments = variables.into_iter().map(|it| [it.0, it.1].join(OsStr::new("=")));
        let folder = command.get_current_dir().map(|it| CString::new(it.as_os_str().as_bytes()));
        Ok(Plan {
            places: Strings::new(places)?,
            arguments: Strings::new(arguments)?,
            environment: Strings::new(assignments)?,
            folder: folder.transpose()?,
            streams: streams.map(File::as_raw_fd),
            parent: std::process::id(),
            program_stack,
            report: SharedReport::new()?,
        })
    }
}

/// A list as `execve` takes it.
struct Strings {
    pointers: Vec<*const c_char>,
    texts: Vec<CString>,
}

impl Strings {
    fn new(texts: impl IntoIterator<Item = OsString>) -> io::Result<Strings> {
        let texts = texts.into_iter().map(|text| CString::new(text.into_vec()));
        let texts = texts.collect::<Result<Vec<_>, _>>()?;
        Ok(Strings {
            pointers: texts.iter().map(|it| it.as_ptr()).chain([null()]).collect(),
            texts,
        })
    }
}

/// It is in memory that even a copy of this process shares.
struct SharedReport(*mut Report);

impl SharedReport {
    fn new() -> io::Result<SharedReport> {
        let access = libc::PROT_READ | libc::PROT_WRITE;
        let flags = libc::MAP_SHARED | libc::MAP_ANONYMOUS;
        // SAFETY: a new mapping, whose zeros are a valid report.
        let page = unsafe { libc::mmap(null_mut(), size_of::<Report>(), access, flags, -1, 0) };
        if page == libc::MAP_FAILED {
            return Err(io::Error::last_os_error());
        }
        let report = SharedReport(page.cast());
        report.get().status.store(NO_STATUS, SeqCst);
        Ok(report)
    }

    fn get(&self) -> &Report {
        // SAFETY: it is mapped until the drop.
        unsafe { &*self.0 }
    }
}

impl Drop for SharedReport {
    fn drop(&mut self) {
        // SAFETY: the mapping is ours.
        unsafe { libc::munmap(self.0.cast(), size_of::<Report>()) };
    }
}

// The code below shares the thread-local storage of a thread that is still running. So it calls
// nothing of the C library's, whose `errno` is there, and which sanitizers intercept.

/// Gives the result, or the negated error.
macro_rules! syscall {
    ($number:ident $(, $argument:expr)*) => {{
        let arguments = [$($argument as usize,)* 0, 0, 0, 0];
        let result: c_long;
        asm!(
            "syscall",
            inlateout("rax") libc::$number => result,
            in("rdi") arguments[0], in("rsi") arguments[1], in("rdx") arguments[2],
            in("r10") arguments[3], lateout("rcx") _, lateout("r11") _,
        );
        result
    }};
}

type Entry = unsafe extern "C" fn(&Plan);

/// Starts a process that runs `entry` on the stack below `stack`, and then exits.
unsafe fn clone(flags: c_int, stack: *mut u128, entry: Entry, plan: &Plan) -> c_long {
    let result;
    // SAFETY: only the parent leaves the block.
    unsafe {
        asm!(
            "syscall", "test rax, rax", "jnz 2f",
            "mov rdi, r13", "call r12", "mov eax, {exit}", "xor edi, edi", "syscall",
            "2:",
            exit = const libc::SYS_exit_group,
            inlateout("rax") libc::SYS_clone => result,
            in("rdi") c_long::from(flags), in("rsi") stack, in("r12") entry, in("r13") plan,
            lateout("rcx") _, lateout("r11") _,
        );
    }
    result
}

/// Gives the former mask.
unsafe fn set_signal_mask(mask: u64) -> u64 {
    let mut former = 0u64;
    // SAFETY: both sets have the kernel's size.
    unsafe { syscall!(SYS_rt_sigprocmask, libc::SIG_SETMASK, &raw const mask, &raw mut former, 8) };
    former
}

/// The keeper's life.
unsafe extern "C" fn keep(plan: &Plan) {
    const DEFAULT_ACTION: &[u64; 4] = &[0; 4];
    const NO_CORE: &[u64; 2] = &[0; 2];
    let report = plan.report.get();
    // SAFETY: system calls with valid arguments, which change only this process.
    unsafe {
        syscall!(SYS_prctl, libc::PR_SET_PDEATHSIG, libc::SIGKILL);
        // The parent may have died before the request was made.
        if syscall!(SYS_getppid) != plan.parent.into() {
            return;
        }
        syscall!(SYS_prctl, libc::PR_SET_NAME, c"ptxe-keeper".as_ptr());
        syscall!(SYS_setpgid, 0, 0);
        syscall!(SYS_setrlimit, libc::RLIMIT_CORE, NO_CORE.as_ptr());
        for signal in 1..=64 {
            syscall!(SYS_rt_sigaction, signal, DEFAULT_ACTION.as_ptr(), 0, 8);
        }
        for stream in 0..3 {
            syscall!(SYS_dup2, plan.streams[stream], stream);
        }
        // The host's pipes must end when it closes them. Linux has had `close_range` since 5.9.
        if syscall!(SYS_close_range, 3, u32::MAX, 0) < 0 {
            let mut limit = [0u64, 0];
            syscall!(SYS_getrlimit, libc::RLIMIT_NOFILE, limit.as_mut_ptr());
            for descriptor in 3..limit[0].min(1 << 16) {
                syscall!(SYS_close, descriptor);
            }
        }
        let flags = libc::CLONE_VM | libc::CLONE_VFORK | libc::SIGCHLD;
        let (program, mut status) = (clone(flags, plan.program_stack, execute, plan), NO_STATUS);
        if program < 0 {
            return report.error.store(-program as i32, SeqCst);
        }
        syscall!(SYS_wait4, program, &raw mut status);
        report.status.store(status, SeqCst);
    }
}

/// Becomes the program.
unsafe extern "C" fn execute(plan: &Plan) {
    let fail = |result: c_long| plan.report.get().error.store(-result as i32, SeqCst);
    // SAFETY: as for the keeper.
    unsafe {
        syscall!(SYS_prctl, libc::PR_SET_PDEATHSIG, libc::SIGKILL);
        if syscall!(SYS_getppid) != syscall!(SYS_getpgid, 0) {
            return;
        }
        set_signal_mask(0);
        if let Some(folder) = &plan.folder
            && let error @ ..0 = syscall!(SYS_chdir, folder.as_ptr())
        {
            return fail(error);
        }
        let arguments = plan.arguments.pointers.as_ptr();
        let environment = plan.environment.pointers.as_ptr();
        let missing = -c_long::from(libc::ENOENT);
        let mut error = missing;
        for place in &plan.places.texts {
            let result = syscall!(SYS_execve, place.as_ptr(), arguments, environment);
            error = if error == missing { result } else { error };
        }
        fail(error);
    }
}
