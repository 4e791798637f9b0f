//! What ptxe lacks is refused at its line, by the feature's name.

use ptxe_compiler::{Config, Module, Tables, Variant, compile};

const REFUSED: &[(&str, &str)] = &[
    ("barrier.cluster.arrive.aligned", "clusters"),
    ("st.async.release.gpu.global.u32 [%a], 1", "global memory"),
    (
        "cp.async.bulk.tensor.3d.global.shared::cta.im2col_no_offs.bulk_group [%a, {%x, %x, %x}], [%x]",
        "im2col",
    ),
    ("fma.rn.oob.f16x2 %x, %x, %x, %x", "TMA"),
    (
        "wgmma.mma_async.sp.sync.aligned.m64n8k32.f16.f16.f16 {%x, %x}, %a, %a, %x, 0, 1, 1, 1, 0, 0",
        "sparse",
    ),
    ("tcgen05.fence::before_thread_sync", "sm_100a"),
    ("multimem.st.relaxed.sys.global.e4m3x4 [%a], %x", "8-bit floats"),
    ("cp.async.cg.shared.global [%x], [%a], 8", "copies 16"),
    ("call (%x), cudaLaunchDeviceV2, (%a, %a)", "dynamic parallelism"),
];

#[test]
fn later_hardware_is_refused_by_name() {
    let config = Config::new(Tables::builtin(), "bmg").unwrap();
    for (instruction, feature) in REFUSED {
        let before = format!(
            "{}.extern .func (.param .b32 status) cudaLaunchDeviceV2(.param .b64 buffer, .param .b64 stream);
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
fn a_kernel_that_needs_several_blocks_in_a_cluster_is_refused_alone() {
    let config = Config::new(Tables::builtin(), "bmg").unwrap();
    let kernels = ".entry one() .reqnctapercluster 1, 1 { ret; } .entry two() .reqnctapercluster 1, 2 { ret; }";
    let module = Module::parse("k.ptx", [crate::HEADER, kernels].concat().as_bytes()).unwrap();
    compile(&module, &["one"], &config, Variant::default()).unwrap();
    let errors = compile(&module, &["two"], &config, Variant::default()).err().unwrap();
    assert!(errors.0[0].is_unsupported && errors.0[0].message.contains("clusters"));
}
