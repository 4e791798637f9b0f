//! `ptxe exec` itself: the program's streams, status and environment.

use std::fs;
use std::os::unix::process::ExitStatusExt;

use ptxe_tests::{Run, ptxe};

use crate::{exec, library};

#[test]
fn streams_arguments_and_status_pass_through() {
    let script = r#"cat; printf '%s|' "$@" >&2; exit 7"#;
    let output =
        exec("cpu", "sh").args(["-c", script, "sh", "--device", "a b"]).run_with_input(b"in");
    assert_eq!((output.code, &*output.stdout, &*output.stderr), (Some(7), "in", "--device|a b|"));
}

#[test]
fn signals_reach_the_program_and_its_death_is_seen() {
    for (name, number) in [("TERM", 15), ("PIPE", 13)] {
        let status = exec("cpu", "sh").args(["-c", &format!("kill -{name} $$")]).status().unwrap();
        assert_eq!(status.signal(), Some(number));
    }
}

#[test]
fn options_become_settings_and_the_users_paths_are_kept() {
    let mut command = ptxe();
    command.args(["exec", "--prefer", "spirv", "--workaround", "pointer-bitcast-crash=on", "--"]);
    command.args(["printenv", "PTXE_PREFER", "PTXE_WORKAROUNDS", "LD_LIBRARY_PATH"]);
    let lib = library("").components().collect::<std::path::PathBuf>();
    let expected = format!("spirv\npointer-bitcast-crash=on\n{}:/mine\n", lib.display());
    assert_eq!(command.env("LD_LIBRARY_PATH", "/mine").run().success(), expected);
}

#[test]
fn the_users_own_sitecustomize_still_runs() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("sitecustomize.py"), "print('mine')").unwrap();
    let mut python = exec("cpu", "python3");
    assert_eq!(
        python.args(["-c", "pass"]).env("PYTHONPATH", folder.path()).run().success(),
        "mine\n"
    );
}

#[test]
fn mistakes_are_reported_before_anything_runs() {
    exec("cpu", "./no-such-program").run().failure(127, &["no-such-program"]);
    exec("abacus", "true").run().failure(2, &["abacus"]);
    ptxe().arg("exec").run().failure(2, &["PROGRAM"]);
}
