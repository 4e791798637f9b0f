//! A native compiler that crashes, exits or hangs.

use std::fs;
use std::os::unix::fs::symlink;
use std::time::{Duration, Instant};

use crate::harness::*;

fn round_down(settings: &Settings) -> Result<()> {
    let context = open(settings);
    let out = context.zeroed(4)?;
    let arguments = [(&out).into(), 1f32.into(), (-1e-20f32).into()];
    context.stream()?.launch(&kernel(&context, "round_down"), &Launch::linear(1, 1), &arguments)?;
    assert_eq!(out.to_vec::<f32>()?, [1f32.next_down()]);
    Ok(())
}

fn assert_no_child_is_left(compiler: &StandIn) {
    let start = Instant::now();
    for id in compiler.runs() {
        // A signal takes a moment, and an orphan stays a zombie until init reaps it.
        while fs::read_to_string(format!("/proc/{id}/stat"))
            .is_ok_and(|stat| !stat.contains(") Z "))
        {
            assert!(start.elapsed() < Duration::from_secs(60), "process {id} is still running");
            std::thread::sleep(Duration::from_millis(10));
        }
    }
}

#[test]
fn a_launch_recovers_by_portable_routes_and_remembers_that() {
    for behaviour in ["segfault", "exit"] {
        let compiler = StandIn::new(behaviour);
        round_down(&compiler.settings("sim:bmg")).unwrap();
        let runs = compiler.runs().len();
        assert!(runs >= 2);
        round_down(&compiler.settings("sim:bmg")).unwrap();
        assert_eq!(compiler.runs().len(), runs);
        assert_no_child_is_left(&compiler);
    }
}

#[test]
fn invalid_spirv_from_a_users_row_reaches_no_compiler() {
    let (compiler, table) = (StandIn::new("segfault"), tempfile::tempdir().unwrap());
    let row = r#"(form: "add.rm.f32", operands: "d=f32, a:f32, b:f32", routes: [Spirv("Dot")])"#;
    fs::write(table.path().join("mine.ron"), format!("(version: 1, rows: [{row}])")).unwrap();
    let mut settings = compiler.settings("sim:bmg");
    settings.table = Some(table.path().to_owned());
    let message = round_down(&settings).unwrap_err().to_string();
    assert!(message.contains("`round_down` becomes invalid SPIR-V"), "{message}");
    assert!(compiler.runs().is_empty());

    // The validator was started, and PATH is still the one with which this process began.
    let path = format!("PATH={}", std::env::var("PATH").unwrap());
    let first_environment = fs::read("/proc/self/environ").unwrap();
    assert!(first_environment.split(|byte| *byte == 0).any(|it| it == path.as_bytes()), "{path}");
}

#[test]
fn recovery_warns_once_and_saves_a_report() {
    let compiler = StandIn::new("segfault");
    let arguments =
        "--device sim:bmg --kernel round_down --grid 1 --block 1 zeros:f32:1 f32=1 f32=2 --print 0";
    let output = compiler.run_command(arguments).run();
    assert_eq!(output.stderr.matches("warning").count(), 1, "{output}");
    assert!(
        output.stderr.contains("portable routes only") && output.stderr.contains("SIGSEGV"),
        "{output}"
    );

    let folder =
        fs::read_dir(compiler.cache().join("reports")).unwrap().next().unwrap().unwrap().path();
    assert!(output.stderr.contains(folder.to_str().unwrap()), "{output}");
    assert!(output.success().contains('3'));
    ptxe_igc::spirv::validate(&fs::read(folder.join("kernel.spv")).unwrap()).unwrap();
    let report = fs::read_to_string(folder.join("report.txt")).unwrap();
    for part in ["compiler: IGC ", "flags: -", "<kernel.spv", "ocloc compile -spirv_input"] {
        assert!(report.contains(part), "{report}");
    }
}

#[test]
fn a_compiler_that_always_fails_gives_a_clear_error() {
    let failures = [
        ("segfault-always", "crashed (SIGSEGV)"),
        ("exit-always", "exited with status 1"),
        ("sleep-always", "did not finish"),
    ];
    for (behaviour, cause) in failures {
        let compiler = StandIn::new(behaviour);
        let mut settings = compiler.settings("sim:bmg");
        if behaviour == "sleep-always" {
            settings.compile_timeout = Duration::from_millis(500);
        }
        assert_fails(
            round_down(&settings),
            ErrorKind::CompilerFailed,
            &["`round_down`", "IGC", cause, "bug report"],
        );
        assert_no_child_is_left(&compiler);
    }
}

#[test]
fn a_process_that_is_killed_while_it_compiles_leaves_no_child_and_no_lock() {
    let compiler = StandIn::new("stall-always");
    let arguments = "--device cpu --kernel count --grid 1 --block 1";
    let mut process = compiler.run_command(arguments).spawn().unwrap();
    while compiler.runs().is_empty() {
        assert!(process.try_wait().unwrap().is_none());
        std::thread::sleep(Duration::from_millis(10));
    }
    process.kill().unwrap();
    process.wait().unwrap();
    assert_no_child_is_left(&compiler);
    compiler.run_command(arguments).env_remove("PTXE_COMPILER").run().success();
}

#[test]
fn recovery_does_not_override_a_workaround_that_is_forced_off() {
    let compiler = StandIn::new("segfault");
    let mut settings = compiler.settings("sim:bmg");
    settings.workarounds = vec![("pointer-bitcast-crash".to_owned(), false)];
    assert_fails(round_down(&settings), ErrorKind::CompilerFailed, &["SIGSEGV"]);
    assert_eq!(compiler.runs().len(), 1);
}

#[test]
fn a_compiler_that_is_killed_or_stopped_runs_again_and_is_not_blamed() {
    for (signal, times, outcome) in [
        ("KILL", 1, None),
        ("SEGV", 1, None),
        ("KILL", 2, Some("killed by SIGKILL")),
        ("TERM", 2, Some("killed by SIGTERM")),
        ("INT", 2, Some("killed by SIGINT")),
        ("HUP", 2, Some("killed by SIGHUP")),
        ("STOP", 2, Some("suspended")),
    ] {
        let compiler = StandIn::new(&format!("signal-{signal}-always"));
        fs::write(compiler.folder().join("times"), times.to_string()).unwrap();
        let mut settings = compiler.settings("sim:bmg");
        if signal == "STOP" {
            settings.compile_timeout = Duration::from_secs(2);
        }
        match outcome {
            None => round_down(&settings).unwrap(),
            Some(cause) => assert_fails(round_down(&settings), ErrorKind::MissingTool, &[cause]),
        }
        assert!(!compiler.cache().join("reports").exists());
        assert_no_child_is_left(&compiler);
    }
}

#[test]
fn a_recovery_under_other_limits_is_not_taken_over() {
    let compiler = StandIn::new("segfault");
    let mut settings = compiler.settings("sim:bmg");
    round_down(&settings).unwrap();
    let runs = compiler.runs().len();
    settings.compile_timeout *= 2;
    round_down(&settings).unwrap();
    assert!(compiler.runs().len() > runs);
}

#[test]
fn a_report_is_not_written_through_a_link() {
    let compiler = StandIn::new("segfault-always");
    let (settings, mine) = (compiler.settings("sim:bmg"), compiler.folder().join("mine"));
    round_down(&settings).unwrap_err();
    let folder =
        fs::read_dir(compiler.cache().join("reports")).unwrap().next().unwrap().unwrap().path();
    fs::rename(&folder, &mine).unwrap();
    fs::write(mine.join("report.txt"), "precious").unwrap();
    symlink(&mine, &folder).unwrap();
    assert_fails(round_down(&settings), ErrorKind::CompilerFailed, &["is a link"]);
    fs::remove_file(&folder).unwrap();
    fs::create_dir(&folder).unwrap();
    symlink(mine.join("report.txt"), folder.join("report.txt")).unwrap();
    assert_fails(round_down(&settings), ErrorKind::CompilerFailed, &["bug report are in"]);
    assert_eq!(fs::read_to_string(mine.join("report.txt")).unwrap(), "precious");
}
