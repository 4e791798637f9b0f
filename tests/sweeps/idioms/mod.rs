//! Runs the idioms of `tests/idioms`: short programs in the shapes that a compiler's peephole rules
//! look for, in many contexts and with near misses, on edge values, against a host interpreter.

mod bench;
mod contexts;
mod file;
mod inputs;
mod interpreter;
mod kernel;
mod literals;
mod meaning;
mod memory;
mod near_misses;
mod open;
mod program;
mod report;
mod run;
mod self_tests;
mod statement;
mod trial;

use std::{env, fs};

use ptxe_tests::Random;

use bench::Bench;
use file::Idiom;
use trial::{Recipe, Variation};

/// The name and text of each file.
fn files() -> Vec<(String, String)> {
    let folder =
        fs::read_dir(ptxe_tests::in_repository("tests/idioms")).expect("the folder exists");
    let paths = folder.flatten().map(|entry| entry.path());
    let mut files: Vec<(String, String)> = (paths)
        .filter(|path| path.extension().is_some_and(|end| end == "idioms"))
        .map(|path| {
            let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
            (name, fs::read_to_string(&path).expect("an idiom file is text"))
        })
        .collect();
    files.sort();
    files
}

/// The idioms whose file or name contains one of the words of `filter`.
fn matching(filter: &str) -> Vec<Idiom> {
    let matches = |text: &str| filter.split(',').any(|word| text.contains(word));
    let mut idioms = Vec::new();
    for (name, text) in files() {
        let names = || text.lines().filter(|line| line.starts_with("idiom "));
        if matches(&name) || names().any(matches) {
            let all =
                file::parse(&name, &text).unwrap_or_else(|it| panic!("{}", it.in_file(&name)));
            idioms.extend(all.into_iter().filter(|idiom| matches(&name) || matches(&idiom.name)));
        }
    }
    assert!(!idioms.is_empty(), "PTXE_IDIOMS matches no idiom");
    idioms
}

/// Numbers that depend on the idiom's name alone, so that other idioms do not change its trials.
fn numbers_of(idiom: &Idiom) -> Random {
    Random::new(idiom.name.bytes().fold(0, |seed: u64, byte| seed.rotate_left(7) ^ u64::from(byte)))
}

fn random_recipe<'a>(idiom: &'a Idiom, random: &mut Random) -> Recipe<'a> {
    let variation = *random.pick(&[Variation::Context, Variation::NearMiss]);
    Recipe { idiom, instance: random.index(idiom.instances()), variation, seed: random.bits() }
}

/// Each instance as it is written, and once more in a context.
fn every_instance(idiom: &Idiom) -> Vec<Recipe<'_>> {
    let mut random = numbers_of(idiom);
    let both = |instance| {
        let varied = Recipe { instance, ..random_recipe(idiom, &mut random) };
        [Recipe { variation: Variation::None, seed: random.bits(), ..varied }, varied]
    };
    (0..idiom.instances()).flat_map(both).collect()
}

#[test]
fn idioms_give_the_values_of_the_model() {
    let filter = env::var("PTXE_IDIOMS").unwrap_or_default();
    let idioms = matching(&filter);
    let recipes: Vec<Recipe<'_>> = if env::var_os("PTXE_FUZZ_SEEDS").is_some() {
        let of_seed = |mut random: Random| random_recipe(random.pick(&idioms), &mut random);
        ptxe_tests::fuzz_seeds(0, 0).map(Random::new).map(of_seed).collect()
    } else if ptxe_tests::is_full_run() || !filter.is_empty() {
        idioms.iter().flat_map(every_instance).collect()
    } else {
        let sampled = |idiom| {
            let recipe = random_recipe(idiom, &mut numbers_of(idiom));
            let is_plain = recipe.variation == Variation::NearMiss;
            Recipe {
                variation: if is_plain { Variation::None } else { recipe.variation },
                ..recipe
            }
        };
        idioms.iter().map(sampled).collect()
    };
    let report = run::run(&recipes, &Bench::all());
    println!("{report}");
    assert!(report.is_clean(), "idioms failed");
}
