//! The checks on IGC's output, against the catalogue's reproducers of its silent faults.

use ptxe_igc::{Igc, Job, Maker, SilentFault, Source, check_output, spirv};

fn check(file: &str, version: &str) -> Result<(), SilentFault> {
    let path = format!("{}/../../workarounds/{file}.spvasm", env!("CARGO_MANIFEST_DIR"));
    let module = spirv::assemble(&std::fs::read_to_string(path).unwrap()).unwrap();
    let igc = Igc::select(Some(version)).unwrap();
    let compile = |module: &[u8]| {
        spirv::validate(module).unwrap();
        let options = "-cl-intel-greater-than-4GB-buffer-required";
        Some(igc.compile(&Job::new(Source::Spirv(module), "dg2", options)).unwrap())
    };
    let zebin = compile(&module).unwrap();
    check_output(&module, &zebin, &Maker { identity: version, cache: None, compile: &compile })
}

#[test]
fn a_lowered_simd_size_is_seen() {
    let fault = SilentFault::WrongSimdSize { kernel: "k".into(), made: 16, required: 32 };
    assert_eq!(check("call-lowers-simd-size/reproducer", "1.0"), Err(fault));
    assert_eq!(check("call-lowers-simd-size/remedy", "1.0"), Ok(()));
}

#[test]
fn a_dropped_block_is_seen() {
    let is_dropped =
        |file, version| matches!(check(file, version), Err(SilentFault::DroppedBlock { .. }));
    assert!(is_dropped("visa-bad-constraint-dropped/reproducer", "1.0"));
    for version in ["1.0", "2"] {
        assert!(is_dropped("visa-operand-out-of-range-dropped/reproducer", version));
        assert_eq!(check("visa-operand-out-of-range-dropped/remedy", version), Ok(()));
        assert_eq!(check("visa-unused-output/remedy", version), Ok(()));
        assert_eq!(check("visa-access-not-resident/remedy", version), Ok(()));
    }
}

#[test]
fn a_vanished_builtin_is_seen() {
    for version in ["1.0", "2"] {
        let fault = SilentFault::VanishedBuiltin("__builtin_IB_bit_reverse".into());
        assert_eq!(check("unknown-builtin-vanishes/reproducer", version), Err(fault));
        assert_eq!(check("unknown-builtin-vanishes/remedy", version), Ok(()));
    }
}
