//! Runs every scalar form over edge values and seeded random ones, against a host model.
//!
//! By default a sample of the forms runs, and under `PTXE_TEST_FULL=1` all of them, with more
//! values. `PTXE_SWEEP=cvt.rn.f16,bfe` runs all forms with one of these opcodes and modifiers.

mod exact;
mod form;
mod idioms;
mod kernel;
mod model;
mod programs;
mod rows;
mod run;
mod sample;
mod values;

use form::Form;
use run::{Bench, Trial};

const FORMS_PER_KERNEL: usize = 64;

fn cases(form: &Form) -> usize {
    match (ptxe_tests::is_full_run(), values::is_exhaustible(&form.inputs)) {
        (false, _) => 512,
        (true, false) => 4096,
        (true, true) => 1 << 16,
    }
}

fn chosen(all: &[Form]) -> Vec<&Form> {
    let forms = match std::env::var("PTXE_SWEEP") {
        Ok(filter) => sample::matching(all, &filter),
        Err(_) if ptxe_tests::is_full_run() => all.iter().collect(),
        Err(_) => sample::quick(all),
    };
    assert!(!forms.is_empty(), "PTXE_SWEEP matches no form");
    forms
}

fn sweep(mut forms: Vec<&Form>, forms_per_kernel: usize, cases: impl Fn(&Form) -> usize) {
    forms.sort_by_key(|form| cases(form));
    let benches: Vec<Bench> = ptxe_tests::Machine::all().into_iter().map(Bench).collect();
    let mut faults = 0;
    for batch in
        forms.chunk_by(|a, b| cases(a) == cases(b)).flat_map(|alike| alike.chunks(forms_per_kernel))
    {
        let trials: Vec<Trial<'_>> =
            batch.iter().map(|form| Trial::new(form, cases(form))).collect();
        let found: Vec<String> = benches.iter().flat_map(|bench| bench.faults(&trials)).collect();
        if !found.is_empty() {
            println!("in {}:\n{}", run::keep(batch).display(), found.join("\n"));
        }
        faults += found.len();
    }
    println!("{} forms ran on {} devices", forms.len(), benches.len());
    assert_eq!(
        faults, 0,
        "forms failed; operands and lanes are listed first to last, in hexadecimal"
    );
}

#[test]
fn forms_give_the_values_of_the_model() {
    sweep(chosen(&model::all_forms()), FORMS_PER_KERNEL, cases);
}

/// A kernel in which all f32 arithmetic flushes may set that mode once, and not per instruction.
#[test]
fn kernels_that_always_flush_give_the_values_of_the_model() {
    let all = model::all_forms();
    let mut forms = chosen(&all);
    forms.retain(|form| {
        form.words().any(|word| word == "ftz") && form.words().any(|word| word == "f32")
    });
    sweep(forms, FORMS_PER_KERNEL / 2, cases);
}

#[test]
fn constant_operands_give_the_values_of_the_model() {
    let all = model::all_forms();
    let step = if ptxe_tests::is_full_run() { 1 } else { 3 };
    let forms = chosen(&all).into_iter().step_by(step).zip(0..);
    let folded: Vec<Form> = forms.map(|(form, seed)| programs::folded(form, seed)).collect();
    sweep(folded.iter().collect(), 2 * FORMS_PER_KERNEL, |_| kernel::BLOCK);
}

#[test]
fn random_programs_give_the_values_of_the_model() {
    let programs = programs::programs(&model::all_forms(), ptxe_tests::fuzz_seeds(6, 300));
    sweep(programs.iter().collect(), 3, |_| 2 * kernel::BLOCK);
}
