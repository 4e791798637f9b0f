//! Tests of the generator itself: that it finds a fault, leaves open what is open, and refuses bad files.

use std::collections::BTreeSet;
use std::fs;

use ptxe_tests::{Random, Run};

use super::bench::Bench;
use super::kernel::Kernel;
use super::program::Program;
use super::trial::{Recipe, Trial, Variation};
use super::{every_instance, file, files, interpreter, run};

/// The first mistake in a file.
fn mistake_in(text: &str) -> Option<String> {
    let check = || {
        for idiom in &file::parse("a.idioms", text)? {
            Trial::new(Recipe { idiom, instance: 0, variation: Variation::None, seed: 0 })?;
        }
        Ok(())
    };
    check().err().map(|mistake: file::Mistake| mistake.in_file("a.idioms"))
}

/// What the last of `threads` threads gets, each with the same inputs.
fn results(lines: &str, inputs: &[u64], threads: usize) -> Vec<String> {
    let idioms = file::parse("a.idioms", &format!("idiom a\n{lines}")).unwrap();
    let program = Program::new(idioms[0].listing(0).unwrap()).unwrap();
    let mut outcomes = interpreter::run(&program, &vec![inputs.to_vec(); threads], &[]);
    let last = outcomes.pop().unwrap().unwrap_or_else(|astray| panic!("{}", astray.cause));
    last.iter().map(|expected| expected.describe(32)).collect()
}

/// Runs a saved case on `sim:bmg`, and says whether it gives the values of its `out:` line.
fn case_holds(path: &std::path::Path, options: &[&str]) -> bool {
    let text = fs::read_to_string(path).unwrap();
    let header = |key: &str| text.lines().find_map(|line| line.strip_prefix(key)).unwrap();
    let number = |word: &str| u64::from_str_radix(&word[2..], 16).unwrap().to_string();
    let expected: Vec<String> = header("// out: u64 ").split(' ').map(number).collect();
    let mut command = ptxe_tests::ptxe();
    command.arg("run").arg(path).args(options).args(["--device", "sim:bmg", "--print", "1"]);
    command.args(["--grid", "1", "--block", header("// threads: ")]);
    command.arg(format!("u64:{}", header("// in: u64 ").replace(' ', ",")));
    command.arg(format!("zeros:u64:{}", expected.len()));
    command.run().success().split_whitespace().eq(&expected)
}

#[test]
fn a_fault_is_found_and_saved_when_its_remedy_is_off() {
    let text = "idiom negation-rotated
        in: a=s32 x=f32
        out: d nan_ open
        neg.s32 n, a; shl.b32 high, n, 7; shr.u32 low, n, 25; or.b32 d, high, low;
        add.rn.f32 nan_, x, nan; div.u32 open, a, 0;";
    let idioms = file::parse("a.idioms", text).unwrap();
    let recipes = &every_instance(&idioms[0])[..1];
    let mut settings = ptxe_tests::strict_settings("sim:bmg");
    (settings.igc, settings.workarounds) = (None, Vec::new());
    let report = run::run(recipes, &[Bench::open("sim:bmg", &settings)]);
    assert!(report.is_clean(), "{report}");
    assert_eq!((report.trials, report.compared), (1, 2 * 256));

    settings.workarounds.push(("rotate-loses-negation".into(), false));
    let report = run::run(recipes, &[Bench::open("sim:bmg", &settings)]);
    assert!(report.to_string().starts_with("WRONG negation-rotated (a.idioms): 1 on sim:bmg"));
    let case = &report.failures.values().next().unwrap().cases[0];
    assert!(case_holds(case, &[]));
    assert!(!case_holds(case, &["--workaround", "rotate-loses-negation=off"]));
}

#[test]
fn only_what_depends_on_an_open_value_is_open() {
    let lines = "in: a=u32 x=f32
        out: quotient sum chosen product is_less bits greater
        div.u32 quotient, 7, a; add.u32 sum, quotient, 1;
        setp.eq.u32 p, a, 0; selp.u32 chosen, 5, quotient, p;
        mul.rn.f32 product, x, inf; setp.ltu.f32 is_less, product, -1.5;
        and.b32 bits, product, 1; max.f32 greater, product, 2;";
    let open = ["anything", "anything", "0x5", "a NaN", "0x1", "anything", "0x40000000"];
    assert_eq!(results(lines, &[0, 0], 1), open);
    let exact = ["0x3", "0x4", "0x3", "0x7f800000", "0x0", "0x0", "0x7f800000"];
    assert_eq!(results(lines, &[2, 0x3f80_0000], 1), exact);
}

#[test]
fn threads_meet_at_warp_operations_and_barriers() {
    let lines = "out: before sum odd total
        shfl.sync.up.b32 before, %tid.x, 3, 0, -1; redux.sync.add.u32 sum, %laneid, -1;
        and.b32 low, %tid.x, 1; setp.ne.u32 p, low, 0; vote.sync.ballot.b32 odd, p, -1;
        red.shared.add.u32 [%tile+8], 2; bar.sync 0; ld.shared.u32 total, [%tile+8];";
    assert_eq!(results(lines, &[], 64), ["0x3c", "0x1f0", "0xaaaaaaaa", "0x80"]);
}

#[test]
fn mistakes_name_their_file_and_line() {
    for (lines, cause) in [
        ("for A B: 1 2, 3", "each alternative needs one value"),
        ("in: b=float", "`b=float` is not NAME=TYPE"),
        ("add.u32 d, a, $K;", "no `for` names `$K"),
        ("add.u32 d, a, 1", "lacks `;`"),
        ("add.u24 d, a, 1;", "the model has no instruction `add.u24 x, x, x`"),
        ("add.u64 d, a, 1;", "`a` has 64 bits here, and 32 elsewhere"),
        ("add.u32 d, a, b;", "nothing writes `b`"),
        ("add.u32 d, a, 1x;", "`1x` is no literal"),
        ("mov.u32 d, a; bra nowhere;", "the label `nowhere` must be defined once"),
        ("mov.u32 d, a; again: bra again;", "does not end"),
        ("ld.local.u32 d, [%local+64];", "reaches outside its memory"),
        ("ld.global.u32 d, [%shared];", "reaches outside its memory"),
        ("ld.local.u32 d, [%local+2];", "misaligned"),
        ("st.shared.u32 [%tile], %tid.x; mov.u32 d, a;", "races with another"),
        ("setp.eq.u32 p, %tid.x, 0; @p bar.sync 0; mov.u32 d, a;", "waits for others in vain"),
    ] {
        let found = mistake_in(&format!("idiom a\nin: a=u32\nout: d\n{lines}")).unwrap_or_default();
        assert!(found.starts_with("a.idioms:4: ") && found.contains(cause), "{lines}: {found}");
    }
}

#[test]
fn every_context_and_near_miss_occurs() {
    let text = "idiom a\nin: a=s32 b=s32\nout: d\nadd.s32 s, a, 3; setp.lt.s32 p, s, b; selp.s32 d, a, s, p;";
    let idiom = &file::parse("a.idioms", text).unwrap()[0];
    let trial =
        |seed| Trial::new(Recipe { idiom, instance: 0, variation: Variation::NearMiss, seed });
    let changes: BTreeSet<String> = (0..60).flat_map(|seed| trial(seed).unwrap().changes).collect();
    // Four near misses, and six contexts, of which two have further kinds.
    assert_eq!(changes.len(), 4 + 9, "{changes:?}");
}

/// Each mutant is refused, or becomes a kernel.
#[test]
fn mutated_files_cause_no_panic() {
    const WORDS: [&str; 20] = [
        "$",
        "${",
        ";",
        ",",
        ":",
        "\n",
        "[",
        "]",
        "{",
        "}",
        "@",
        "!",
        "-",
        "_",
        "%tile",
        "é",
        ".v4",
        "99999999999999999999",
        "for ",
        "#",
    ];
    let files = files();
    let sources: Vec<&str> =
        files.iter().flat_map(|(_, text)| text.split("\nidiom ").skip(1)).collect();
    let (mut accepted, mut refused) = (0, 0);
    for seed in 0..if ptxe_tests::is_full_run() { 10_000 } else { 400 } {
        let mut random = Random::new(seed);
        let source = format!("idiom {}", random.pick(&sources));
        let mut pieces: Vec<&str> = source.split_inclusive([' ', '.', ',', '\n']).collect();
        for _ in 0..=random.below(2) {
            let at = random.index(pieces.len());
            match random.below(3) {
                0 => pieces[at] = "",
                1 => pieces[at] = pieces[random.index(pieces.len())],
                _ => pieces.insert(at, WORDS[random.index(WORDS.len())]),
            }
        }
        let idioms = file::parse("a.idioms", &pieces.concat()).unwrap_or_default();
        let recipe = |idiom| Recipe { idiom, instance: 0, variation: Variation::NearMiss, seed };
        match idioms.first().and_then(|idiom| Trial::new(recipe(idiom)).ok()) {
            Some(trial) => accepted += usize::from(Kernel::new(&[&trial]).results > 0),
            None => refused += 1,
        }
    }
    assert!(accepted > 20 && refused > 20, "{accepted} were accepted, and {refused} refused");
}
