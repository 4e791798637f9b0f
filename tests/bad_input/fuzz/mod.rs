//! A seeded mutation fuzzer for each of ptxe's readers. `docs/testing.md` says how to run it longer.

mod bytes;
mod cache;
mod campaign;
mod images;
mod patterns;
mod ptx;
mod tables;
mod text;
mod zebin;

use ptxe_tests::Random;

use campaign::fuzz;

trait Reader {
    /// For the report, and for the names of kept mutants.
    const NAME: &str;
    /// The number of mutants in a quick run. A full run has a hundred times as many.
    const QUICK_RUN: u64;
    /// The processor time on one mutant that counts as a hang.
    const HANG_SECONDS: i64 = 30;
    type Mutant: AsRef<[u8]>;

    /// Builds the sound inputs.
    fn new() -> Self;

    fn mutate(&self, random: &mut Random) -> Self::Mutant;

    /// Whether the mutant is accepted. Any other outcome is a panic.
    fn accepts(&self, mutant: &Self::Mutant) -> bool;

    /// What else it takes to repeat a fault by hand.
    fn circumstances(_: &Self::Mutant) -> String {
        String::new()
    }
}

#[test]
fn mutated_ptx_is_refused_or_gives_valid_spirv() {
    fuzz::<ptx::Ptx>();
}

#[test]
fn mutated_fatbins_are_refused_or_read() {
    fuzz::<images::Fatbins>();
}

#[test]
fn mutated_elf_files_are_refused_or_read() {
    fuzz::<images::ElfFiles>();
}

#[test]
fn mutated_zebins_are_refused_or_loaded() {
    fuzz::<zebin::Zebins>();
}

#[test]
fn mutated_tables_are_refused_or_translate() {
    fuzz::<tables::TableFiles>();
}

#[test]
fn mutated_patterns_are_refused_or_translate() {
    fuzz::<patterns::PatternFiles>();
}

#[test]
fn mutated_cache_entries_are_missed_or_loaded() {
    fuzz::<cache::CacheEntries>();
}
