//! CUDA C++ programs, built by nvcc for release and with `-G`, against the host compiler.
//! `program.h` says how a program is written.

use std::fs;
use std::process::Command;

use ptxe_tests::{
    Run, devices, emulated_sample, gxx, in_repository, is_thorough, nvcc, ptxe, ptxe_run,
};

/// As in `program.h`.
const OUTPUTS: &str = "zeros:u32:16384";

/// The programs that compare floats bit for bit, which a fused multiply and add would upset.
const UNFUSED: &[&str] = &["float_arithmetic", "float_library", "math_float", "math_double"];

/// The programs that are about what nvcc's newer back end makes, from compute_100 on.
const FOR_COMPUTE_120: &[&str] = &["cub_row_sort"];

const SLOW_ON_CPU_WITH_G: &[&str] =
    &["cooperative_groups", "cub_block_scan", "cub_block_sort", "cub_row_sort"];

#[derive(Clone, Copy, PartialEq)]
enum Build {
    Release,
    Debug,
}

fn matches_host(program: &str, build: Build) {
    let source = in_repository(&format!("tests/programs/{program}.cu"));
    let host_flags = ["-std=c++17", "-w", "-ffp-contract=off", "-frounding-math"];
    let checker = gxx(&source, &host_flags, "checker");
    let is_newer = FOR_COMPUTE_120.contains(&program);
    let architecture = if is_newer { "-arch=compute_120" } else { "-arch=compute_80" };
    let mut flags = vec!["-ptx", architecture, "-std=c++17", "-w"];
    flags.extend((build == Build::Debug).then_some("-G"));
    flags.extend(UNFUSED.contains(&program).then_some("-fmad=false"));
    let ptx = nvcc(&source, &flags, &format!("{program}.ptx"));

    let folder = tempfile::tempdir().unwrap();
    let (inputs, outputs) = (folder.path().join("in.npy"), folder.path().join("out.npy"));
    let launch = Command::new(&checker).arg("prepare").arg(&inputs).run().success();
    let devices = [devices(), emulated_sample(program, 10)].concat();
    for device in devices.iter().filter(|device| is_selected(device, program, build)) {
        let mut run = ptxe_run(device, &ptx, &[]);
        run.args(launch.split_whitespace()).args(["--kernel", "kernel"]);
        run.arg("--save").arg(format!("1={}", outputs.display())).arg(&inputs).arg(OUTPUTS);
        let output = run.run();
        // A warning means that a compiler broke and the runtime went round it.
        assert!(!output.stderr.contains("warning"), "{output}");
        let printed = output.success();
        let verdict = Command::new(&checker).arg("check").arg(&outputs).run();
        assert_eq!(verdict.code, Some(0), "{} on {device}: {verdict}", ptx.display());
        assert_eq!(sorted_lines(&printed), sorted_lines(&verdict.stdout), "printed on {device}");
        fs::remove_file(&outputs).unwrap();
    }
}

/// Native compilers are slow, so a quick run does not take every build to every device.
fn is_selected(device: &str, program: &str, build: Build) -> bool {
    let is_slow_on_cpu = build == Build::Debug && SLOW_ON_CPU_WITH_G.contains(&program);
    match device {
        _ if is_thorough() => true,
        "cpu" => !is_slow_on_cpu,
        "sim:bmg" => build == Build::Release || is_slow_on_cpu,
        "sim:dg2" => false,
        _ => build == Build::Release,
    }
}

fn sorted_lines(text: &str) -> Vec<&str> {
    let mut lines: Vec<_> = text.lines().collect();
    lines.sort_unstable();
    lines
}

macro_rules! programs {
    ($($program:ident)*) => {
        $(mod $program {
            #[test]
            fn release() {
                super::matches_host(stringify!($program), super::Build::Release);
            }

            #[test]
            fn debug() {
                super::matches_host(stringify!($program), super::Build::Debug);
            }
        })*

        const PROGRAMS: &[&str] = &[$(stringify!($program)),*];
    };
}

programs! {
    async_copy
    atomics
    bfloat16
    big_integers
    bit_manipulation
    bitonic_sort
    block_shapes
    chained_blocks
    control_flow
    conversions
    cooperative_groups
    cub_block_scan
    cub_block_sort
    cub_row_sort
    device_heap
    device_printf
    directed_rounding
    divergent_warps
    dynamic_shared
    early_exit
    float_arithmetic
    float_library
    function_pointers
    generic_pointers
    half_precision
    hashes
    histogram
    int128
    integer_arithmetic
    local_arrays
    many_exchanges
    math_double
    math_float
    matrix_multiply
    module_variables
    named_barriers
    packed_bytes
    recursion
    spin_lock
    structs_by_value
    vector_memory
    virtual_calls
    volatile_reduction
    warp_shuffles
}

#[test]
fn every_program_is_listed() {
    for entry in fs::read_dir(in_repository("tests/programs")).unwrap() {
        if let Some(program) = entry.unwrap().file_name().to_str().unwrap().strip_suffix(".cu") {
            assert!(PROGRAMS.contains(&program), "{program} is missing from `programs!`");
        }
    }
}

#[test]
fn a_large_kernel_shares_its_shuffles_on_the_cpu() {
    let source = in_repository("tests/programs/many_exchanges.cu");
    let ptx = nvcc(&source, &["-ptx", "-arch=compute_80", "-std=c++17"], "many_exchanges.ptx");
    let mut compile = ptxe();
    compile.arg("compile").arg(ptx).args(["--target", "cpu", "--emit", "spvasm", "-o", "-"]);
    let shuffles = compile.run().success().matches("OpGroupNonUniformShuffle").count();
    assert!((1..10).contains(&shuffles), "{shuffles} shuffles are left");
}
