//! Textures and surfaces under `ptxe exec`, against a host model of the programming guide's formulas.

use std::fs;
use std::path::PathBuf;

use ptxe_compiler::{Module, ParameterKind};
use ptxe_runtime::image;
use ptxe_tests::{Run, exec, in_repository, nvcc};

const REFERENCES: &str = "tests/textures/references.ptx";

fn program(name: &str) -> PathBuf {
    let flags = ["-arch=compute_80", "-cudart", "shared", "-Wno-deprecated-declarations"];
    nvcc(&in_repository(&format!("tests/textures/{name}.cu")), &flags, name)
}

fn passes_on_each_device(name: &str) {
    let program = program(name);
    for device in ptxe_tests::devices() {
        let output = exec(&device, &program).arg(in_repository(REFERENCES)).run();
        assert_eq!(output.success(), "passed\n", "{device}");
    }
}

#[test]
fn texture_objects_match_the_model() {
    passes_on_each_device("objects");
}

#[test]
fn surface_objects_load_store_reduce_and_trap() {
    passes_on_each_device("surfaces");
}

#[test]
fn references_and_independent_samplers_match_the_model() {
    passes_on_each_device("references");
}

#[test]
fn these_tests_reach_every_texture_row() {
    let mut sources = vec![fs::read_to_string(in_repository(REFERENCES)).unwrap()];
    for name in ["objects", "surfaces"] {
        let units = image::read(name, &fs::read(program(name)).unwrap()).unwrap();
        sources.extend(units.into_iter().map(|unit| String::from_utf8(unit.text).unwrap()));
    }
    ptxe_tests::assert_all_rows_reached("texture.ron", &sources);
}

#[test]
fn an_unused_opaque_parameter_keeps_its_place_and_kind() {
    use ParameterKind::{Bytes, Sampler, Texture};
    let text = fs::read_to_string(in_repository(REFERENCES)).unwrap();
    for text in [text.replace("texmode_independent", "texmode_independent, debug"), text] {
        let module = Module::parse("references.ptx", text.as_bytes()).unwrap();
        let parameters = &module.kernels()[0].parameters;
        let found: Vec<_> =
            parameters.iter().map(|parameter| (parameter.kind, parameter.offset)).collect();
        assert_eq!(found, [(Sampler, 0), (Texture, 8), (Sampler, 16), (Bytes, 24), (Bytes, 32)]);
    }
}
