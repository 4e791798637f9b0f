//! Mutates the files of `tests/cases`. `PTXE_FUZZ_CORPUS` names another folder.

use std::collections::BTreeSet;
use std::fs;
use std::panic::catch_unwind;
use std::path::PathBuf;

use ptxe_compiler::Variant;
use ptxe_tests::Random;

const TARGETS: [&str; 5] = ["cpu", "bmg", "dg2", "generic", "tgllp"];
const NUMBERS: [&str; 12] = [
    "0",
    "1",
    "3",
    "-1",
    "31",
    "32",
    "64",
    "255",
    "65536",
    "2147483648",
    "0xffffffffffffffff",
    "0f7FC00000",
];

fn corpus() -> Vec<String> {
    let folder = std::env::var_os("PTXE_FUZZ_CORPUS")
        .map_or_else(|| ptxe_tests::in_repository("tests/cases"), PathBuf::from);
    let folder = fs::read_dir(folder).expect("the corpus exists");
    let paths: BTreeSet<PathBuf> = folder.flatten().map(|entry| entry.path()).collect();
    let texts = paths.iter().filter(|path| path.extension().is_some_and(|end| end == "ptx"));
    texts.filter_map(|path| fs::read_to_string(path).ok()).collect()
}

fn words(line: &str) -> Vec<&str> {
    let is_separator = |next: char| !(next.is_ascii_alphanumeric() || "_$%:".contains(next));
    line.split(is_separator)
        .map(|word| word.trim_end_matches(':'))
        .filter(|word| !word.is_empty())
        .collect()
}

/// Most changes keep the text valid, so that they reach the passes behind the parser.
fn mutate(lines: &mut Vec<String>, donor: &str, random: &mut Random) {
    let [here, there] = [0; 2].map(|_| 3 + random.below(lines.len() as u64 - 3) as usize);
    let whole = lines.join("\n");
    let all_words = words(&whole);
    let predicates: Vec<&str> = whole
        .split("setp.")
        .skip(1)
        .filter_map(|rest| words(rest.split_once(' ')?.1).first().copied())
        .collect();
    let guard = if predicates.is_empty() {
        String::new()
    } else {
        format!("@{} ", random.pick(&predicates))
    };
    match random.below(12) {
        0 if lines.len() > 4 => _ = lines.remove(here),
        1 => lines.swap(here, there),
        2 => lines.insert(here, lines[there].clone()),
        3 => lines[here].insert_str(0, &guard),
        4 => {
            let statement =
                random.pick(&["ret;", "exit;", "trap;", "bar.sync 0;", "bar.warp.sync -1;"]);
            lines.insert(here, format!("{guard}{statement}"));
        }
        5..=7 => {
            let (label, near) = (
                format!("L{}", random.bits()),
                (here + random.below(17) as usize).saturating_sub(8),
            );
            lines.insert(
                here,
                format!("{}bra {label};", if random.below(8) == 0 { "" } else { &guard }),
            );
            lines.insert(near.min(lines.len()), format!("{label}:"));
        }
        _ => {
            let own = words(&lines[here]);
            let Some(&old) = own.get(random.below(own.len() as u64 + 1) as usize) else { return };
            let pool = if random.below(4) == 0 { words(donor) } else { all_words };
            let alike: Vec<&str> =
                pool.iter().copied().filter(|word| word[..1] == old[..1]).collect();
            let new = match random.below(8) {
                0 => *random.pick(&pool),
                _ if alike.is_empty() || old.starts_with(|first: char| first.is_ascii_digit()) => {
                    *random.pick(&NUMBERS)
                }
                _ => *random.pick(&alike),
            };
            let start = old.as_ptr() as usize - lines[here].as_ptr() as usize;
            let range = start..start + old.len();
            lines[here].replace_range(range, new);
        }
    }
}

#[test]
fn mutated_ptx_is_refused_or_gives_valid_spirv() {
    let corpus = corpus();
    let path =
        |name: &str| PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(format!("mutant-{name}.ptx"));
    let (mut accepted, mut faults) = (0, 0);
    let seeds = ptxe_tests::fuzz_seeds(100, 10_000);
    for seed in seeds.clone() {
        let mut random = Random::new(seed);
        let code = random
            .pick(&corpus)
            .lines()
            .filter(|line| !line.trim().is_empty() && !line.trim().starts_with("//"));
        let mut lines: Vec<String> = code.map(str::to_owned).collect();
        for _ in 0..=random.below(4) {
            mutate(&mut lines, random.pick::<String>(&corpus), &mut random);
        }
        let (text, target) = (lines.join("\n"), *random.pick(&TARGETS));
        let variant = Variant { flattened: random.below(4) == 0, ..Variant::default() };
        // What a hang or a stack overflow leaves behind.
        fs::write(path("latest"), format!("// seed {seed}, {target}\n{text}"))
            .expect("the build folder is writable");
        let fault = match catch_unwind(|| crate::compile(&text, target, variant)) {
            Err(_) => Some("a panic".to_owned()),
            Ok(Err(message)) => message.contains("internal error").then_some(message),
            Ok(Ok(spirv)) => {
                accepted += 1;
                ptxe_igc::spirv::validate(&spirv).err().map(|error| error.to_string())
            }
        };
        if let Some(fault) = fault {
            faults += 1;
            let kept = path(&seed.to_string());
            fs::write(&kept, &text).expect("the build folder is writable");
            println!("{} for {target}, flattened: {}: {fault}", kept.display(), variant.flattened);
        }
    }
    println!("{accepted} of {} mutants were accepted", seeds.clone().count());
    assert_eq!(faults, 0);
    assert!(accepted * 10 > seeds.clone().count(), "too few mutants get past the front end");
}
