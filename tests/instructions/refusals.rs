//! What Intel's hardware cannot do is refused at its line, by the feature's name.

use ptxe_compiler::{Config, Module, Tables, Variant, compile};

const REFUSED: &[(&str, &str)] = &[
    ("barrier.cluster.arrive.aligned", "clusters"),
    ("mapa.shared::cluster.u32 %x, %x, 1", "clusters"),
    ("getctarank.u64 %x, %a", "clusters"),
    ("st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.u32 [%x], 1, [%x]", "clusters"),
    (
        "red.async.relaxed.cluster.shared::cluster.mbarrier::complete_tx::bytes.add.u32 [%x], 1, [%x]",
        "clusters",
    ),
    ("fence.release.sync_restrict::shared::cta.cluster", "clusters"),
    ("mov.u32 %x, %clusterid.x", "clusters"),
    ("mov.u32 %x, %cluster_ctarank", "clusters"),
    ("cp.async.bulk.commit_group", "TMA"),
    ("cp.async.bulk.tensor.1d.global.shared::cta.bulk_group [%a, {%x}], [%x]", "TMA"),
    ("cp.reduce.async.bulk.global.shared::cta.bulk_group.add.u32 [%a], [%x], 16", "TMA"),
    ("prefetch.tensormap [%a]", "TMA"),
    ("fma.rn.oob.f16x2 %x, %x, %x, %x", "TMA"),
    ("wgmma.fence.sync.aligned", "sm_90a"),
    ("tcgen05.fence::before_thread_sync", "sm_100a"),
    ("multimem.st.relaxed.sys.global.u32 [%a], %x", "NVLink"),
    ("cvt.rs.f16x2.f32 %x, %x, %x, %x", "stochastic rounding"),
    ("atom.global.exch.b128 %quad, [%a], %quad", "128-bit atomic"),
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
            .visible .entry k() {{ .reg .b32 %x; .reg .b64 %a; .reg .b128 %quad;\n",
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
