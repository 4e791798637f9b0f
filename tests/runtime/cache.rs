//! The disk cache of kernels.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::harness::*;

const AFFINE: &str =
    "--device cpu --kernel affine --grid 1 --block 2 u32:1,2 u32=1000 u32=234 --print 0";

#[test]
fn eight_processes_share_one_cold_cache_and_a_warm_start_compiles_nothing() {
    let compiler = StandIn::new("sound");
    let run = || {
        let output = compiler.run_command(AFFINE).env("PTXE_LOG", "info").run();
        assert!(output.code == Some(0) && output.stdout.contains("2234"), "{output}");
        output.stderr
    };
    let logs = std::thread::scope(|scope| {
        [(); 8].map(|()| scope.spawn(run)).map(|one| one.join().unwrap())
    });
    assert_eq!(logs.concat().matches("compiling `affine`").count(), 1);
    assert!(logs.concat().contains("translating `affine`"));

    let warm = run();
    assert!(!warm.contains("translating") && !warm.contains("compiling"), "{warm}");
    assert_eq!(compiler.runs().len(), 1);
    assert_eq!(fs::metadata(compiler.cache()).unwrap().permissions().mode() & 0o077, 0);
}

#[test]
fn a_suspended_process_does_not_hold_up_another() {
    let compiler = StandIn::new("suspend-always");
    let mut first = compiler.run_command(AFFINE).spawn().unwrap();
    while compiler.runs().is_empty() {
        assert!(first.try_wait().unwrap().is_none());
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    let mut second = compiler.run_command(AFFINE);
    let output = second.env_remove("PTXE_COMPILER").env("PTXE_COMPILE_TIMEOUT", "9999").run();
    first.kill().unwrap();
    first.wait().unwrap();
    assert!(output.success().contains("2234"));
}

#[test]
fn damaged_entries_are_rebuilt_and_other_text_with_the_same_spirv_needs_no_compiler() {
    let compiler = StandIn::new("sound");
    let settings = compiler.settings("cpu");
    run_affine(&open(&settings)).unwrap();
    for entry in fs::read_dir(compiler.cache().join("kernels")).unwrap() {
        let path = entry.unwrap().path();
        let bytes = fs::read(&path).unwrap();
        fs::write(path, &bytes[..bytes.len() / 2]).unwrap();
    }
    run_affine(&open(&settings)).unwrap();
    assert_eq!(compiler.runs().len(), 2);

    let prepare = |text: String| {
        open(&settings)
            .load("other.ptx", text.as_bytes())
            .unwrap()
            .kernel("affine")
            .unwrap()
            .prepare([1; 3])
    };
    let text = str::from_utf8(KERNELS).unwrap();
    prepare(format!("{text}// A comment.\n")).unwrap();
    assert_eq!(compiler.runs().len(), 2);
    prepare(text.replace("mad.lo.u32 x, x, a, b", "mad.lo.u32 x, x, b, a")).unwrap();
    assert_eq!(compiler.runs().len(), 3);
}

#[test]
fn kernels_run_without_a_writable_cache() {
    // Permissions would not stop root, but nobody can make a folder under a file.
    let compiler = StandIn::new("sound");
    fs::write(compiler.cache(), "").unwrap();
    run_affine(&open(&compiler.settings("cpu"))).unwrap();
}

#[test]
fn kernels_compile_on_a_small_thread_with_no_temporary_folder_and_sigchld_ignored() {
    let start = |this: &_| {
        let mut command = std::process::Command::new(this);
        command.env("TMPDIR", "/nowhere");
        command
    };
    if in_own_process(start).is_none() {
        // SAFETY: this process runs no other test.
        unsafe { libc::signal(libc::SIGCHLD, libc::SIG_IGN) };
        let mut settings = settings("cpu");
        settings.cache = None;
        let thread = std::thread::Builder::new().stack_size(64 << 10);
        thread.spawn(move || run_affine(&open(&settings))).unwrap().join().unwrap().unwrap();
    }
}
