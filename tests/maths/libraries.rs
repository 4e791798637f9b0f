//! Small cases of each library. In a quick run the devices divide a script's types and forms among them.

use ptxe_tests::{
    Run, devices, emulated_sample, frameworks, is_full_run, is_thorough, python_in, python_packages,
};

use crate::script;

fn passes(name: &str, arguments: &[&str]) {
    let folder = tempfile::tempdir().unwrap();
    let python = python_in(folder.path(), &python_packages());
    for (index, device) in devices().into_iter().chain(emulated_sample(name, 4)).enumerate() {
        let share = if is_thorough() { "all".to_owned() } else { index.to_string() };
        let output = script(&device, &python, name).arg(share).args(arguments).run();
        assert!(!output.stderr.contains("warning"), "{output}");
        assert_eq!(output.success(), "passed\n");
    }
}

#[test]
fn products() {
    passes("products.py", &[]);
}

#[test]
fn vectors() {
    passes("vectors.py", &[]);
}

#[test]
fn matrices() {
    passes("matrices.py", &[]);
}

#[test]
fn epilogues() {
    passes("epilogues.py", &[]);
}

#[test]
fn transforms() {
    passes("transforms.py", &[]);
}

#[test]
fn random_numbers() {
    let referee = is_full_run()
        .then(|| frameworks().join("nvidia/cu13/lib/libcurand.so.10").display().to_string());
    passes("random_numbers.py", referee.as_deref().as_slice());
}

#[test]
fn bad_arguments_get_their_status_and_nothing_is_written() {
    passes("refusals.py", &[]);
}
