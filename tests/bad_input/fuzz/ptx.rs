//! PTX, through to SPIR-V that spirv-val must accept.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use ptxe_compiler::{Config, Tables, Variant};
use ptxe_tests::Random;

use super::{Reader, text};

pub const TARGETS: [&str; 5] = ["cpu", "bmg", "dg2", "generic", "tgllp"];
/// `.version`, `.target` and `.address_size`.
const HEADER_LINES: usize = 3;

/// The files of `tests/cases`, or of the folder `PTXE_FUZZ_CORPUS`.
pub struct Ptx(Vec<String>);

pub struct Mutant {
    text: String,
    target: &'static str,
    variant: Variant,
}

impl AsRef<[u8]> for Mutant {
    fn as_ref(&self) -> &[u8] {
        self.text.as_bytes()
    }
}

pub fn corpus(folder: &Path) -> Vec<String> {
    let folder = fs::read_dir(folder).expect("the corpus exists");
    let paths: BTreeSet<PathBuf> = folder.flatten().map(|entry| entry.path()).collect();
    let texts = paths.iter().filter(|path| path.extension().is_some_and(|end| end == "ptx"));
    texts.filter_map(|path| fs::read_to_string(path).ok()).collect()
}

impl Reader for Ptx {
    const NAME: &str = "ptx";
    const QUICK_RUN: u64 = 100;
    type Mutant = Mutant;

    fn new() -> Self {
        let folder = std::env::var_os("PTXE_FUZZ_CORPUS");
        Self(corpus(&folder.map_or_else(|| ptxe_tests::in_repository("tests/cases"), Into::into)))
    }

    fn mutate(&self, random: &mut Random) -> Mutant {
        let is_code = |line: &&str| !line.trim().is_empty() && !line.trim().starts_with("//");
        let mut lines: Vec<_> =
            random.pick(&self.0).lines().filter(is_code).map(str::to_owned).collect();
        for _ in 0..=random.below(4) {
            let here = HEADER_LINES + random.index(lines.len() - HEADER_LINES);
            if random.below(12) < 5 {
                change_control_flow(&mut lines, here, random);
            } else {
                text::change_line(&mut lines, here, random.pick::<String>(&self.0), random);
            }
        }
        let variant = Variant { flattened: random.below(4) == 0, ..Variant::default() };
        Mutant { text: lines.join("\n"), target: random.pick::<&str>(&TARGETS), variant }
    }

    fn accepts(&self, mutant: &Mutant) -> bool {
        // It also reads the functions that no kernel reaches, and must not panic on them.
        let config = Config::new(Tables::builtin(), mutant.target).expect("the target exists");
        let _ = ptxe_compiler::validate_part("input.ptx", mutant.text.as_bytes(), &config);
        let outcome = crate::compile(&mutant.text, mutant.target, mutant.variant);
        match &outcome {
            Ok(spirv) => ptxe_igc::spirv::validate(spirv).unwrap_or_else(|error| panic!("{error}")),
            Err(message) => assert!(!message.contains("internal error"), "{message}"),
        }
        outcome.is_ok()
    }

    fn circumstances(mutant: &Mutant) -> String {
        format!("for {}, flattened: {}", mutant.target, mutant.variant.flattened)
    }
}

fn change_control_flow(lines: &mut Vec<String>, here: usize, random: &mut Random) {
    let whole = lines.join("\n");
    let predicates: Vec<&str> = (whole.split("setp.").skip(1))
        .filter_map(|rest| text::words(rest.split_once(' ')?.1).first().copied())
        .collect();
    let guard = match predicates.is_empty() {
        true => String::new(),
        false => format!("@{} ", random.pick(&predicates)),
    };
    match random.below(5) {
        0 => lines[here].insert_str(0, &guard),
        1 => {
            let statements = ["ret;", "exit;", "trap;", "bar.sync 0;", "bar.warp.sync -1;"];
            lines.insert(here, format!("{guard}{}", random.pick(&statements)));
        }
        _ => {
            let label = format!("L{}", random.bits());
            let near = (here + random.index(17)).saturating_sub(8);
            let guard = if random.below(8) == 0 { "" } else { &guard };
            lines.insert(here, format!("{guard}bra {label};"));
            lines.insert(near.min(lines.len()), format!("{label}:"));
        }
    }
}
