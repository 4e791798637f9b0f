//! The instructions that only some platforms have. IGC assembles them for any, in silence.

use ptxe_intrinsics::Feature;

/// What a line of vISA needs of its target. The error names an instruction that no target has.
pub fn feature_of(code: &str) -> Result<Option<Feature>, String> {
    let unguarded = code.strip_prefix('(').and_then(|rest| rest.split_once(')'));
    let code = unguarded.map_or(code, |(_, rest)| rest).trim_start();
    let mut words = code.split(['(', ')', ',', ' ', '\t']).filter(|word| !word.is_empty());
    let mut parts = words.next().unwrap_or_default().split('.');
    Ok(Some(match parts.next().unwrap_or_default() {
        "dpas" | "dpasw" => {
            let types: Vec<&str> = parts.take(2).collect();
            if let Some(small) = types.iter().find(|it| matches!(**it, "bf8" | "hf8" | "e2m1")) {
                return Err(format!("no target has `dpas` for {small}"));
            }
            let is_narrow = words.nth(1) == Some("8") && !types.contains(&"tf32");
            if is_narrow { Feature::Dpas8 } else { Feature::Dpas16 }
        }
        "fcvt" | "srnd" => Feature::WideRegisters,
        name if name.starts_with("lsc_") && name.contains("block2d") => Feature::WideRegisters,
        name if name.starts_with("lsc_") => Feature::Lsc,
        "bfn" => Feature::Bfn,
        "nbarrier" => Feature::NamedBarriers,
        _ => return Ok(None),
    }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_instruction_asks_for_the_hardware_that_has_it() {
        for (code, feature) in [
            ("dpas.hf.hf.8.8 (M1_NM, 8) D.0 %null.0 B.0 A(0,0)", Some(Feature::Dpas8)),
            ("dpas.s8.u8.8.8 (M1, 16) D.0 %null.0 B.0 A(0,0)", Some(Feature::Dpas16)),
            ("dpas.tf32.tf32.8.8 (M1, 8) D.0 %null.0 B.0 A(0,0)", Some(Feature::Dpas16)),
            ("(P1) lsc_load.ugm (M1, 16) D:d32 flat[A]:a64", Some(Feature::Lsc)),
            ("lsc_load_block2d.ugm (M1, 1) D:d16.1x16x8nn flat[A]", Some(Feature::WideRegisters)),
            ("(EVEN) sel (M1_NM, 16) D(0,0)<1> A(0,0)<1;1,0> B(0,0)<1;1,0>", None),
        ] {
            assert_eq!(feature_of(code), Ok(feature), "{code}");
        }
        assert!(feature_of("dpas.bf8.bf8.8.8 (M1, 16) D.0 %null.0 B.0 A(0,0)").is_err());
    }
}
