//! The `ptxe` program, driven as users drive it.

mod ahead;
mod checkout;
mod compile;
mod folders;
mod help;
mod inputs;
mod install;
mod manual;
mod names;
mod own_rows;
mod remedies;
mod report;
mod run;
mod tables;
mod tools;

use std::fs::File;
use std::io::Read;
use std::os::fd::{FromRawFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command};
use std::ptr::{null, null_mut};
use std::time::Duration;

use ptxe_tests::in_repository;
use tempfile::TempDir;

const PREAMBLE: &str = ".version 7.8\n.target sm_80\n.address_size 64\n";
/// A launch of examples/saxpy.ptx, which prints [`SAXPY_RESULT`].
const SAXPY_LAUNCH: &str = "--grid 1 --block 4 u32=4 f32=2 f32:1,2,3,4 f32:10,20,30,40 --print 3";
const SAXPY_RESULT: &str = "12.0 24.0 36.0 48.0\n";

/// A user's working folder, with `saxpy.ptx` in it.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        folder.write("saxpy.ptx", std::fs::read(in_repository("examples/saxpy.ptx")).unwrap());
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), contents).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    /// The names in a folder within this one, sorted.
    fn list(&self, name: &str) -> Vec<String> {
        let entries = std::fs::read_dir(self.path(name)).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// Writes a module whose kernel `k` has the address of its one buffer in `%out`.
    fn write_kernel(&self, name: &str, body: &str) {
        self.write(name, format!("{PREAMBLE}{}", kernel("k", body)));
    }

    /// `ptxe` with the words of `line`, on `cpu` unless they say otherwise.
    fn ptxe(&self, line: &str) -> Command {
        let mut command = ptxe_tests::ptxe();
        command.current_dir(self.0.path()).env("PTXE_DEVICE", "cpu").args(line.split_whitespace());
        // Started in the background, the tests and all their children would ignore Ctrl-C.
        let hear_ctrl_c = || {
            // SAFETY: a plain system call.
            unsafe { libc::signal(libc::SIGINT, libc::SIG_DFL) };
            Ok(())
        };
        // SAFETY: the closure neither allocates nor locks.
        unsafe { command.pre_exec(hear_ctrl_c) };
        command
    }
}

/// Its body starts on the fourth line.
fn kernel(name: &str, body: &str) -> String {
    format!(
        ".visible .entry {name}(.param .u64 out) {{\n.reg .b32 %r<4>; .reg .b64 %out;\n\
         ld.param.u64 %out, [out];\n{body}\nret;\n}}\n"
    )
}

/// examples/saxpy.cu as a program, which prints `12 24 36 48`.
fn saxpy_program() -> PathBuf {
    let libraries = ptxe_tools::cuda_toolkit().unwrap().library_dir();
    let flags = ["-arch=compute_80", "-cudart", "shared", "-L", libraries.to_str().unwrap()];
    ptxe_tests::nvcc(&in_repository("examples/saxpy.cu"), &flags, "saxpy")
}

/// Gives the child, and the screen that shows its output.
fn start_on_a_terminal(mut command: Command) -> (Child, File) {
    let (mut screen, mut terminal) = (0, 0);
    // SAFETY: the other arguments may be null, and the two descriptors are new and ours alone.
    let (screen, terminal) = unsafe {
        assert_eq!(libc::openpty(&mut screen, &mut terminal, null_mut(), null(), null()), 0);
        for descriptor in [screen, terminal] {
            libc::fcntl(descriptor, libc::F_SETFD, libc::FD_CLOEXEC);
        }
        (File::from_raw_fd(screen), OwnedFd::from_raw_fd(terminal))
    };
    (command.stdout(terminal.try_clone().unwrap()).stderr(terminal).spawn().unwrap(), screen)
}

fn on_a_terminal(command: Command) -> Vec<u8> {
    let (mut child, mut screen) = start_on_a_terminal(command);
    let mut shown = Vec::new();
    // A terminal that nobody holds any more gives an error, and no end of file.
    let _ = screen.read_to_end(&mut shown);
    child.wait().unwrap();
    shown
}

/// Whether `condition` comes to hold within two minutes.
fn eventually(mut condition: impl FnMut() -> bool) -> bool {
    (0..12_000).any(|_| {
        std::thread::sleep(Duration::from_millis(10));
        condition()
    })
}

fn has_ended(process: &str) -> bool {
    let status = std::fs::read_to_string(format!("/proc/{}/stat", process.trim()));
    status.map_or(true, |status| status.contains(") Z "))
}
