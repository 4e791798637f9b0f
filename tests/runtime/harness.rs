//! What these tests share.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

pub use ptxe_runtime::{
    Command as Step, Context, Device, ErrorKind, Kernel, Launch, Result, Settings,
};
pub use ptxe_tests::Run;
use ptxe_tests::{built, in_repository};

pub const KERNELS: &[u8] = include_bytes!("kernels.ptx");

pub fn settings(device: &str) -> Settings {
    let mut settings = Settings::default();
    settings.device = Some(device.to_owned());
    settings.compiler = Some(built("ptxe"));
    settings
}

pub fn open(settings: &Settings) -> Context {
    Context::new(&Device::open(settings).unwrap()).unwrap()
}

pub fn cpu() -> Context {
    open(&settings("cpu"))
}

/// Runs a test on each device, and says on which it failed.
pub fn on_each_device(test: impl Fn(&Context)) {
    for device in ptxe_tests::devices() {
        println!("on {device}");
        test(&open(&settings(&device)));
    }
}

pub fn kernel(context: &Context, name: &str) -> Kernel {
    context.load("kernels.ptx", KERNELS).unwrap().kernel(name).unwrap()
}

/// Runs one kernel of `kernels.ptx`, and checks its result.
pub fn run_affine(context: &Context) -> Result<()> {
    let values = context.upload(&[1u32, 2, 3, 4])?;
    let arguments = [(&values).into(), 3u32.into(), 1u32.into()];
    context.stream()?.launch(&kernel(context, "affine"), &Launch::linear(2, 2), &arguments)?;
    assert_eq!(values.to_vec::<u32>()?, [4, 7, 10, 13]);
    Ok(())
}

#[track_caller]
pub fn assert_fails<T>(outcome: Result<T>, kind: ErrorKind, causes: &[&str]) {
    let error = outcome.err().expect("it should have failed");
    assert_eq!(error.kind(), kind, "{error}");
    for cause in causes {
        assert!(error.to_string().contains(cause), "`{cause}` is not in: {error}");
    }
}

/// A folder with an empty cache and a compiler that counts its runs. See `stand-in-compiler.sh`.
pub struct StandIn {
    folder: tempfile::TempDir,
    pub program: PathBuf,
}

impl StandIn {
    pub fn new(behaviour: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let program = folder.path().join(behaviour);
        symlink(in_repository("tests/runtime/stand-in-compiler.sh"), &program).unwrap();
        symlink(built("ptxe"), folder.path().join("ptxe")).unwrap();
        Self { folder, program }
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub fn cache(&self) -> PathBuf {
        self.folder().join("cache")
    }

    pub fn settings(&self, device: &str) -> Settings {
        let mut settings = settings(device);
        settings.compiler = Some(self.program.clone());
        settings.cache = Some(self.cache());
        settings
    }

    /// `ptxe run kernels.ptx` with this compiler and cache.
    pub fn run_command(&self, arguments: &str) -> Command {
        let mut command = ptxe_tests::ptxe();
        command.env("PTXE_COMPILER", &self.program).env("PTXE_CACHE", self.cache());
        command
            .arg("run")
            .arg(in_repository("tests/runtime/kernels.ptx"))
            .args(arguments.split(' '));
        command
    }

    /// For `meet`: so many compilers have run, and the first two at once.
    #[track_caller]
    pub fn assert_met(&self, runs: usize) {
        assert!(!self.folder().join("alone").exists(), "one compiler waited for the other");
        assert_eq!(self.runs().len(), runs);
    }

    /// The ids of the processes that have run.
    pub fn runs(&self) -> Vec<String> {
        let ids = fs::read_to_string(self.folder().join("runs")).unwrap_or_default();
        ids.lines().map(str::to_owned).collect()
    }
}

/// For a test that needs a process of its own. In the parent, this runs the calling test again in
/// the command that `start` makes of this program, and gives its output. In that child, `None`.
pub fn in_own_process(start: impl FnOnce(&Path) -> Command) -> Option<ptxe_tests::Output> {
    const CHILD: &str = "PTXE_TEST_IS_CHILD";
    if std::env::var_os(CHILD).is_some() {
        return None;
    }
    let test = std::thread::current().name().unwrap().to_owned();
    let mut command = start(&std::env::current_exe().unwrap());
    let output = command.args([&test, "--exact", "--nocapture"]).env(CHILD, "1").run();
    assert!(output.code == Some(0) && output.stdout.contains("1 passed"), "{output}");
    Some(output)
}
