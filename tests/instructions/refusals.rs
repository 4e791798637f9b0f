//! What ptxe lacks is refused at its line, by the feature's name.

use ptxe_compiler::{Config, Module, Tables, Variant, compile};

const REFUSED: &[(&str, &str)] = &[
    (
        "cp.async.bulk.tensor.3d.shared::cta.global.im2col::w.mbarrier::complete_tx::bytes [%x], [%a, {%x, %x, %x}], [%x], {0, 0}",
        "halo",
    ),
    ("tcgen05.shift.cta_group::1.down [%x]", "which way rows move"),
    ("mapa.u32 %x, %x, 0", "64 bits"),
    ("cp.async.cg.shared.global [%x], [%a], 8", "copies 16"),
    ("call (%x), cudaGraphLaunch, (%a, %a)", "the host runs graphs"),
];

#[test]
fn later_hardware_is_refused_by_name() {
    let config = Config::new(Tables::builtin(), "bmg").unwrap();
    for (instruction, feature) in REFUSED {
        let before = format!(
            "{}.extern .func (.param .b32 status) cudaGraphLaunch(.param .b64 graph, .param .b64 stream);
            .visible .entry harmless() {{ ret; }}
            .visible .entry k() {{ .reg .b32 %x; .reg .b64 %a;\n",
            crate::HEADER
        );
        let module =
            Module::parse("refused.ptx", format!("{before}{instruction}; ret; }}").as_bytes())
                .unwrap();
        compile(&module, &["harmless"], &config, Variant::default()).unwrap();
        let Err(errors) = compile(&module, &["k"], &config, Variant::default()) else {
            panic!("`{instruction}` compiles")
        };
        let error = &errors.0[0];
        let is_at_its_line = error.line as usize == before.lines().count() + 1;
        assert!(
            error.is_unsupported && error.message.contains(feature) && is_at_its_line,
            "{error}"
        );
    }
}

#[test]
fn a_kernel_that_needs_too_many_blocks_in_a_cluster_is_refused_alone() {
    let config = Config::new(Tables::builtin(), "bmg").unwrap();
    let kernels = ".entry one() .reqnctapercluster 4, 4 { ret; } .entry two() .reqnctapercluster 1, 17 { ret; }";
    let module = Module::parse("k.ptx", [crate::HEADER, kernels].concat().as_bytes()).unwrap();
    compile(&module, &["one"], &config, Variant::default()).unwrap();
    let errors = compile(&module, &["two"], &config, Variant::default()).err().unwrap();
    assert!(errors.0[0].is_unsupported && errors.0[0].message.contains("cluster"));
}
