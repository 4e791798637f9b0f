//! Tools that are missing, the system's own, or misbehaving.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Command;

use ptxe_tests::Run;

use crate::{Folder, SAXPY_LAUNCH, SAXPY_RESULT, eventually, has_ended};

/// `ptxe` on a machine whose only tools are those in the folder.
fn on_bare_machine(folder: &Folder, line: &str) -> Command {
    let mut command = folder.ptxe(line);
    command.env_remove("OCL_ICD_FILENAMES").env("PTXE_HOME", folder.path("home"));
    command.env("PTXE_CACHE", folder.path("cache"));
    for search_path in ["PATH", "OCL_ICD_VENDORS", "LD_LIBRARY_PATH"] {
        command.env(search_path, folder.path(""));
    }
    command
}

fn install_script(folder: &Folder, name: &str, body: &str) {
    // Written by a child: a file that any of our threads holds open for writing cannot be run.
    let script = format!("#!/bin/sh\n{body}\n");
    let mut writer = Command::new("tee");
    writer.arg(folder.path(name)).run_with_input(script.as_bytes()).success();
    fs::set_permissions(folder.path(name), fs::Permissions::from_mode(0o755)).unwrap();
}

/// For a script: the id of a process above it. Each child of ptxe's has a keeper in between.
fn ancestor(generations: usize) -> String {
    let parent = |id, _| format!("$(/usr/bin/cut -d' ' -f4 /proc/{id}/stat)");
    (1..2 * generations).fold("$PPID".to_owned(), parent)
}

fn install_system_igc(folder: &Folder, ocloc: &str) {
    // What the dynamic loader says when ptxe asks which IGC this is.
    let answer = format!("echo 'calling init: {}' >&2", folder.path("libigc.so.2").display());
    install_script(
        folder,
        "ocloc",
        &format!("if [ -n \"$LD_DEBUG\" ]; then {answer}; exit; fi\n{ocloc}"),
    );
    folder.write("libigc.so.2.99.1", "");
    symlink("libigc.so.2.99.1", folder.path("libigc.so.2")).unwrap();
}

#[test]
fn a_missing_tool_is_named_with_the_command_that_fetches_it() {
    let folder = Folder::new();
    let run = |line: &str| on_bare_machine(&folder, line).run();
    run(&format!("run saxpy.ptx {SAXPY_LAUNCH}")).failure(1, &["CPU runtime", "ptxe setup cpu"]);
    run(&format!("run saxpy.ptx --device sim:bmg {SAXPY_LAUNCH}")).failure(1, &["ptxe setup igc"]);
    run("compile saxpy.ptx --target bmg --emit zebin -o out")
        .failure(1, &["ocloc", "ptxe setup igc"]);
    let listing = run("devices").success();
    assert!(listing.contains("ptxe setup cpu") && listing.contains("ptxe setup igc"), "{listing}");

    // Translation itself needs no tool.
    run("compile saxpy.ptx --target bmg -o out").success();
    run("explain saxpy.ptx --target bmg").success();
    run("check saxpy.ptx").success();
    let line = "compile saxpy.ptx --target bmg --igc 0.1 --emit zebin -o out";
    folder.ptxe(line).run().failure(1, &["version 0.1", "1.0."]);
}

#[test]
fn the_system_s_igc_is_the_one_that_its_ocloc_loads() {
    let folder = Folder::new();
    let old = ptxe_igc::Igc::select(Some("1")).unwrap();
    // A newer library lies on the search path, and this `ocloc` does not ask for it.
    install_system_igc(&folder, "");
    install_script(&folder, "ocloc", &format!("exec '{}' \"$@\"", old.ocloc().display()));
    let trigger = ptxe_tests::in_repository("workarounds/pointer-bitcast-crash/trigger.ptx");
    let explain = || on_bare_machine(&folder, "explain saxpy.ptx --target dg2").run().success();
    for _cold_and_warm in 0..2 {
        assert!(explain().starts_with("saxpy for dg2, IGC 1.0."), "{}", explain());
    }
    let compile = || {
        let mut command = on_bare_machine(&folder, "compile --target dg2 --emit zebin -o out");
        command.arg(&trigger).run().success();
    };
    compile();

    // This one does not tell, so it gets every remedy.
    let silent = format!("unset LD_DEBUG; exec '{}' \"$@\"", old.ocloc().display());
    install_script(&folder, "ocloc", &silent);
    assert!(explain().contains("unknown"), "{}", explain());
    compile();
}

#[test]
fn devices_lists_what_can_run() {
    let listing = Folder::new().ptxe("devices --json").run().success();
    let listing: serde_json::Value = serde_json::from_str(&listing).unwrap();
    for name in ["cpu", "sim:bmg", "sim:dg2"] {
        let device =
            listing["devices"].as_array().unwrap().iter().find(|device| device["name"] == name);
        assert_eq!(device.unwrap()["available"], true, "{listing}");
    }
}

#[test]
fn the_system_s_cpu_runtime_is_used_and_nothing_is_fetched() {
    let folder = Folder::new();
    folder.write("intel.icd", format!("{}\n", ptxe_tools::cpu_runtime().unwrap().display()));
    assert!(on_bare_machine(&folder, "setup cpu").run().success().contains("the system's"));
    let result = on_bare_machine(&folder, &format!("run saxpy.ptx {SAXPY_LAUNCH}")).run();
    assert_eq!(result.success(), SAXPY_RESULT);
    assert!(!folder.path("home").exists());
}

#[test]
fn set_up_without_pip_or_apt_says_what_to_install() {
    let folder = Folder::new();
    on_bare_machine(&folder, "setup all")
        .run()
        .failure(1, &["Intel's proprietary licence", "pip", "apt-get"]);
    assert!(!folder.path("home/cpu-runtime").exists());
}

#[test]
fn a_wheel_with_another_hash_is_refused() {
    let folder = Folder::new();
    fs::create_dir_all(folder.path("wheels")).unwrap();
    let pins = fs::read_to_string(ptxe_tests::in_repository("devices/setup/pins/cpu-runtime.txt"))
        .unwrap();
    for pin in pins.lines().filter_map(|line| line.split_once(" --hash")) {
        let stem = pin.0.replace('-', "_").replace("==", "-");
        folder.write(&format!("wheels/{stem}-py3-none-any.whl"), "forged");
    }
    let mut setup = folder.ptxe("setup cpu --force");
    setup
        .env("PTXE_HOME", folder.path("home"))
        .env("PIP_NO_INDEX", "1")
        .env("PIP_FIND_LINKS", folder.path("wheels"));
    setup.run().failure(1, &["DO NOT MATCH THE HASHES"]);
    assert!(!folder.path("home/cpu-runtime").exists());
}

#[test]
fn a_mirror_without_a_signature_is_refused_even_where_apt_would_take_it() {
    let folder = Folder::new();
    fs::create_dir_all(folder.path("mirror/dists/forky")).unwrap();
    folder.write("mirror/dists/forky/Release", "Codename: forky\nComponents: main\n");
    folder.write("keys.gpg", "");
    folder.write("apt.conf", "Acquire::AllowInsecureRepositories true;\n");
    let mut setup = folder.ptxe("setup igc --force");
    setup.env("PTXE_HOME", folder.path("home")).env("APT_CONFIG", folder.path("apt.conf"));
    setup.env("PTXE_DEBIAN_MIRROR", format!("file:{}", folder.path("mirror").display()));
    setup.env("PTXE_DEBIAN_KEYRING", folder.path("keys.gpg")).env("LC_ALL", "C");
    setup.run().failure(1, &["is not signed", "apt-get update failed"]);
    assert!(!folder.path("home/igc-new").exists());
}

#[test]
fn a_hung_compiler_is_stopped_and_reported() {
    let folder = Folder::new();
    install_system_igc(&folder, "exec /bin/sleep 999");
    let mut compile =
        on_bare_machine(&folder, "compile saxpy.ptx --target bmg --emit zebin -o out");
    compile.env("PTXE_COMPILE_TIMEOUT", "0.2").run().failure(1, &["IGC 2.99.1", "did not finish"]);
}

#[test]
fn a_compiler_that_is_short_of_memory_or_is_interrupted_is_not_blamed() {
    for (ocloc, cause) in [
        ("echo '  what():  std::bad_alloc' >&2; kill -ABRT $$", "ran out of memory"),
        (
            "echo 'IGC: Internal Compiler Error: Termination request sent to the program'; exit 1",
            "SIGTERM",
        ),
        ("exit 137", "SIGKILL"),
    ] {
        let folder = Folder::new();
        install_system_igc(&folder, ocloc);
        let line = format!("run saxpy.ptx --device sim:bmg {SAXPY_LAUNCH}");
        let message = on_bare_machine(&folder, &line).run().failure(1, &["cannot run", cause]);
        assert!(!folder.path("cache/reports").exists(), "{message}");
    }
}

#[test]
fn time_for_which_ptxe_is_suspended_does_not_count_against_the_compiler() {
    let folder = Folder::new();
    let ptxe = ancestor(1);
    let pause = format!("kill -STOP {ptxe}; /bin/sleep 4; kill -CONT {ptxe}; /bin/sleep 0.2");
    install_system_igc(&folder, &format!("{pause}; echo 'my own verdict'; exit 1"));
    let mut compile =
        on_bare_machine(&folder, "compile saxpy.ptx --target bmg --emit zebin -o out");
    compile.env("PTXE_COMPILE_TIMEOUT", "3").run().failure(1, &["refused", "my own verdict"]);
}

#[test]
fn an_interrupted_compile_leaves_no_child_and_no_damaged_output() {
    // Under `run` the compiler is a grandchild, and it is ptxe itself that gets the signal.
    let run = format!("run saxpy.ptx --device sim:bmg {SAXPY_LAUNCH} --save 3=out");
    let compile = "compile saxpy.ptx --target bmg --emit zebin -o out";
    let (parent, grandparent) = (&ancestor(1), &ancestor(2));
    for (line, signal, victim) in
        [(compile, "INT", parent), (compile, "KILL", parent), (&run, "INT", grandparent)]
    {
        let folder = Folder::new();
        folder.write("out", "precious");
        let note = folder.path("pid");
        let ocloc =
            format!("echo $$ > '{}'; kill -{signal} {victim}; exec /bin/sleep 999", note.display());
        install_system_igc(&folder, &ocloc);
        fs::create_dir(folder.path("tmp")).unwrap();
        let compile = || on_bare_machine(&folder, line).env("TMPDIR", folder.path("tmp")).run();
        assert_eq!(compile().code, None);
        assert_eq!(folder.read("out"), b"precious");

        let compiler = fs::read_to_string(note).unwrap();
        assert!(eventually(|| has_ended(&compiler)), "the compiler is still running");

        // Its folder is private, and the next compilation removes it.
        let [left] = &folder.list("tmp")[..] else { panic!("{:?}", folder.list("tmp")) };
        let mode = fs::metadata(folder.path("tmp").join(left)).unwrap().permissions().mode();
        assert_eq!(mode & 0o077, 0);
        install_script(&folder, "ocloc", "exit 1");
        assert_eq!(compile().code, Some(1));
        assert_eq!(folder.list("tmp"), [""; 0]);
    }
}

#[test]
fn a_killed_reduction_leaves_no_part_of_its_test_command_running() {
    let folder = Folder::new();
    let test = "sleep 200 & echo $! > draft; mv draft pid; wait";
    let mut reduce = folder.ptxe("reduce saxpy.ptx -o out --test").arg(test).spawn().unwrap();
    assert!(eventually(|| folder.path("pid").exists()));
    reduce.kill().unwrap();
    reduce.wait().unwrap();
    let sleeper = String::from_utf8(folder.read("pid")).unwrap();
    assert!(eventually(|| has_ended(&sleeper)), "the command is still running");
}

#[test]
fn a_cache_that_cannot_be_written_only_costs_time() {
    let folder = Folder::new();
    let mut run = folder.ptxe(&format!("run saxpy.ptx {SAXPY_LAUNCH}"));
    assert_eq!(run.env("PTXE_CACHE", folder.path("saxpy.ptx/cache")).run().success(), SAXPY_RESULT);
}

#[test]
fn a_cache_entry_that_is_cut_short_leaves_nothing() {
    // Past the size limit a write fails, as on a full disk, or else its signal kills the writer.
    for (signal_handling, code) in [("trap '' XFSZ", Some(1)), (":", None)] {
        let folder = Folder::new();
        let run = |limit: &str| {
            let script = format!("{limit}; exec \"$0\" run saxpy.ptx --device cpu {SAXPY_LAUNCH}");
            let mut shell = Command::new("sh");
            shell.arg("-c").arg(script).arg(ptxe_tests::built("ptxe"));
            shell.current_dir(folder.path("")).env("PTXE_CACHE", folder.path("cache")).run()
        };
        assert_eq!(run(&format!("{signal_handling}; ulimit -f 1")).code, code);
        assert_eq!(folder.list("cache/kernels"), [""; 0]);
        assert_eq!(run(":").success(), SAXPY_RESULT);
    }
}
