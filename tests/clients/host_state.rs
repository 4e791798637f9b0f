//! ptxe neither depends on its host program's state nor changes it.

use std::path::PathBuf;
use std::process::Command;

use ptxe_tests::{Run, gxx, in_repository, nvcc};

use crate::{devices_and_sizes_with, exec, library, source};

const EXITS: &str = "thread\nkey\nmain thread\nlate handler\nobject before the first launch\n\
                     early handler\nearly object\n";

fn devices() -> Vec<String> {
    devices_and_sizes_with(&["emu:bmg", "emu:dg2"]).into_iter().map(|(name, _)| name).collect()
}

fn build(name: &str, flags: &[&str]) -> PathBuf {
    let flags = [&["-arch=compute_80", "-cudart", "shared"], flags].concat();
    nvcc(&source(&format!("host_state/{name}.cu")), &flags, name)
}

fn plugin() -> PathBuf {
    build("plugin", &["-shared", "-Xcompiler", "-fPIC,-fno-gnu-unique"])
}

/// So that the program has to translate and compile its kernels.
fn with_empty_cache(command: &mut Command) -> String {
    let cache = tempfile::tempdir().unwrap();
    command.env("PTXE_CACHE", cache.path()).run().success()
}

#[test]
fn the_hosts_floating_point_mode_changes_no_result_and_is_kept() {
    let program = build("floats", &[]);
    for device in devices() {
        assert_eq!(with_empty_cache(&mut exec(&device, &program)), "0.1\n0.1\n", "on {device}");
    }
}

#[test]
fn signals_children_descriptors_and_variables_stay_the_hosts() {
    let program = build("unchanged", &[]);
    // A user's table has each translation validated by one more program.
    let table = in_repository("tests/cli/tables/accumulate/table");
    for device in devices() {
        with_empty_cache(exec(&device, &program).env("PTXE_TABLE", &table));
    }
}

#[test]
fn cuda_works_in_destructors_and_exit_handlers() {
    let program = build("exits", &[]);
    for device in devices() {
        assert_eq!(exec(&device, &program).run().success(), EXITS, "on {device}");
        let first_used_at_exit = exec(&device, &program).arg("unused").run().success();
        assert_eq!(first_used_at_exit, "main thread\nearly handler\nearly object\n");
    }
}

#[test]
fn a_forked_child_can_exit() {
    let program = build("exits", &[]);
    for device in devices() {
        exec(&device, &program).arg("child").run().success();
    }
}

#[test]
fn exit_handlers_run_and_the_process_ends_under_an_endless_kernel() {
    let program = &build("endless", &[]);
    // Each waits ten seconds for its kernel. The simulator would end one that only spins.
    std::thread::scope(|scope| {
        for (device, arguments) in [("cpu", &[][..]), ("cpu", &["trap"]), ("emu:bmg", &[])] {
            scope.spawn(move || {
                let mut command = exec(device, program);
                let output = command.args(arguments).env("PTXE_SIM_PATIENCE", "9999").run();
                assert_eq!((output.code, &*output.stdout), (Some(7), "handler\n"), "{output}");
            });
        }
    });
}

#[test]
fn cuda_works_while_a_library_is_opened_and_closed() {
    let plugin = plugin();
    let host = gxx(&source("host_state/plugin_host.cpp"), &["-ldl"], "plugin_host");
    let both = "opened\nclosed\nhost\nopened\nclosed\nhost\nopened\nhost\nclosed\n";
    for device in devices() {
        assert_eq!(exec(&device, &host).arg(&plugin).run().success(), both, "on {device}");
        let output = exec(&device, &host).arg(&plugin).env("ONLY_WHEN_CLOSED", "1").run();
        assert_eq!(output.success(), both.replace("opened\n", ""), "on {device}");
    }
}

#[test]
fn kernels_compile_together_while_a_library_is_opened() {
    let plugin = build("graph_plugin", &["-shared", "-Xcompiler", "-fPIC,-fno-gnu-unique"]);
    let host = gxx(&source("host_state/plugin_host.cpp"), &["-ldl"], "plugin_host");
    for (device, loading) in [("cpu", "LAZY"), ("cpu", "EAGER"), ("emu:bmg", "LAZY")] {
        let mut command = exec(device, &host);
        command.arg(&plugin).env("CUDA_MODULE_LOADING", loading).env("PTXE_COMPILE_JOBS", "2");
        assert_eq!(with_empty_cache(&mut command), "3\nhost\n".repeat(3), "on {device}");
    }
}

#[test]
fn a_constructor_does_not_deadlock_with_another_threads_first_calls() {
    let folder = format!("-L{}", library("").display());
    let flags = [&folder, "-lcuda", "-Xlinker", "--export-dynamic-symbol=while_loading"];
    let program = build("two_loaders", &flags);
    for (device, step) in [("emu:bmg", "0"), ("emu:bmg", "1"), ("cpu", "2"), ("cpu", "1")] {
        let output = exec(device, &program).arg(plugin()).arg(step).run();
        assert_eq!(output.success(), "opened\nclosed\n");
    }
}

#[test]
fn the_host_and_the_cpu_runtime_each_keep_their_own_tbb() {
    let flags = ["-std=c++17", "-DLIBRARY", "-shared", "-fPIC", "-Wl,-soname,libtbb.so.12"];
    let tbb = gxx(&source("host_state/own_tbb.cu"), &flags, "libtbb.so.12");
    let program = build("own_tbb", &[]);
    for order in ["before", "after"] {
        let mut command = exec("cpu", &program);
        command.arg(order).env("LD_LIBRARY_PATH", tbb.parent().unwrap());
        assert_eq!(with_empty_cache(&mut command), "the host's\n");
    }
}

#[test]
fn sanitizers_find_nothing_in_ptxe() {
    for sanitizer in ["address", "thread"] {
        let program = build("exits", &["-Xcompiler", &format!("-fsanitize={sanitizer}")]);
        for device in devices() {
            let output = exec(&device, &program).run();
            assert_eq!((&*output.stdout, &*output.stderr), (EXITS, ""), "{output}");
            output.success();
        }
    }
}

#[test]
fn a_kernel_that_lacks_memory_for_its_locals_runs_or_fails() {
    exec("cpu", build("little_memory", &[])).run().success();
}
