use std::time::Duration;

use ptxe_igc::{Error, Failure, Iga, Igc, Job, Source, Version, spirv};
use ptxe_zebin::Zebin;

const SCALE: &str = "__attribute__((intel_reqd_sub_group_size(16)))
    kernel void scale(global double *p) { p[get_global_id(0)] *= 3.1; }";

fn old_igc() -> Igc {
    Igc::select(Some("1.0")).unwrap()
}

fn new_igc() -> Igc {
    Igc::select(None).unwrap()
}

/// A kernel with two pointers to words, `%to` and `%from`.
fn module(body: &str) -> Vec<u8> {
    let text = format!(
        r#"OpCapability Addresses
        OpCapability Kernel
        OpMemoryModel Physical64 OpenCL
        OpEntryPoint Kernel %k "k"
        %void = OpTypeVoid
        %bool = OpTypeBool
        %word = OpTypeInt 32 0
        %zero = OpConstant %word 0
        %pointer = OpTypePointer CrossWorkgroup %word
        %type = OpTypeFunction %void %pointer %pointer
        %k = OpFunction %void None %type
        %to = OpFunctionParameter %pointer
        %from = OpFunctionParameter %pointer
        %entry = OpLabel
        {body}
        OpReturn
        OpFunctionEnd"#
    );
    spirv::assemble(&text).unwrap()
}

fn failure(igc: &Igc, job: &Job<'_>) -> (Failure, String) {
    match igc.compile(job) {
        Err(Error::Failed { failure, log, .. }) => (failure, log),
        other => panic!("expected a failure, got {other:?}"),
    }
}

#[test]
fn versions_are_chosen_by_whole_parts() {
    let version = Version::parse("2.40.14").unwrap();
    assert!(["2", "2.40", "2.40.14"].iter().all(|prefix| version.has_prefix(prefix)));
    assert!(!version.has_prefix("2.4"));
    assert!(old_igc().version() < new_igc().version());
    let message = Igc::select(Some("0.9")).unwrap_err().to_string();
    assert!(message.contains(&new_igc().version().to_string()), "{message}");
}

#[test]
fn fp64_compiles_and_disassembles_with_and_without_hardware_for_it() {
    for (igc, platform) in [(new_igc(), "bmg"), (new_igc(), "dg2"), (old_igc(), "dg2")] {
        let bytes = igc.compile(&Job::new(Source::OpenClC(SCALE), platform, "")).unwrap();
        let zebin = Zebin::parse(&bytes).unwrap();
        assert_eq!(zebin.kernel("scale").unwrap().execution_env.simd_size, 16);
        let code = zebin.code("scale").unwrap();
        let text = Iga::find().unwrap().disassemble(platform, code, &[]).unwrap();
        assert!(text.contains("EOT"), "{text}");
        let multiplies_doubles =
            text.lines().any(|line| line.contains("mul") && line.contains(":df"));
        assert_eq!(multiplies_doubles, platform == "bmg", "{text}");
    }
}

#[test]
fn opencl_c_becomes_valid_spirv() {
    for igc in [new_igc(), old_igc()] {
        let source = Source::OpenClC("kernel void one(global int *p) { *p = 1; }");
        let module = igc.to_spirv(&Job::new(source, "dg2", "")).unwrap();
        spirv::validate(&module).unwrap();
        assert!(spirv::disassemble(&module).unwrap().contains("\"one\""));
    }
}

#[test]
fn the_four_kinds_of_failure_are_told_apart() {
    let copy = module("OpCopyMemory %to %from");
    let job = Job::new(Source::Spirv(&copy), "dg2", "");
    assert_eq!(failure(&old_igc(), &job).0, Failure::SilentExit { status: 1 });

    let limit = Duration::from_micros(1);
    assert_eq!(failure(&old_igc(), &Job { time_limit: limit, ..job }).0, Failure::Hang { limit });

    let trap = Source::OpenClC("#pragma clang __debug crash\nkernel void k() {}");
    let (kind, log) = failure(&old_igc(), &Job::new(trap, "dg2", ""));
    assert!(matches!(kind, Failure::Crash { .. }), "{kind:?}: {log}");

    let typo = Source::OpenClC("kernel void k(global int *p) { *p = nowhere; }");
    let (kind, log) = failure(&new_igc(), &Job::new(typo, "bmg", ""));
    assert_eq!(kind, Failure::Refusal);
    assert!(log.contains("nowhere") && !log.contains("Command was"), "{log}");
}

#[test]
fn the_validator_names_the_fault() {
    let message = spirv::validate(&module("OpStore %to %from")).unwrap_err().to_string();
    assert!(message.contains("OpStore"), "{message}");
    spirv::validate(&module("OpStore %to %zero")).unwrap();
    assert!(spirv::validate(b"odd").is_err());
}

#[test]
fn disassembly_assembles_to_the_same_module() {
    let original = module("OpStore %to %zero");
    let again = spirv::assemble(&spirv::disassemble(&original).unwrap()).unwrap();
    assert_eq!(spirv::disassemble(&again).unwrap(), spirv::disassemble(&original).unwrap());
}
