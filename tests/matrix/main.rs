//! The matrix instructions against a product on the host.

mod forms;
mod numbers;

use std::fmt::Write;

use forms::{Form, REGION_BYTES};
use ptxe_runtime::Launch;
use ptxe_tests::{Machine, Random, Run, exec, in_repository};

const FORMS_PER_KERNEL: usize = 14;
const HEADER: &str = ".version 8.8\n.target sm_90\n.address_size 64\n";

const PROLOGUE: &str = "
.func copy(.reg .b64 to, .reg .b64 from) {
    .reg .b32 index, word;
    .reg .b64 address;
    .reg .pred goes_on;
    bar.sync 0;
    mov.u32 index, %laneid;
next:
    mad.wide.u32 address, index, 4, from;
    ld.b32 word, [address];
    mad.wide.u32 address, index, 4, to;
    st.b32 [address], word;
    add.u32 index, index, 32;
    setp.lt.u32 goes_on, index, 2048;
    @goes_on bra next;
    bar.sync 0;
}
.visible .entry forms(.param .u64 data) {
    .shared .align 32 .b8 tiles[16384];
    .reg .b32 %lane, %index;
    .reg .b64 %warp, %own, %tile, %own_tile, %generic;
    mov.u32 %lane, %laneid;
    mov.u32 %index, %tid.y;
    ld.param.u64 %warp, [data];
    mad.wide.u32 %warp, %index, 8192, %warp;
    mov.u64 %tile, tiles;
    mad.wide.u32 %tile, %index, 8192, %tile;
    mad.wide.u32 %own_tile, %lane, 128, %tile;
    cvta.shared.u64 %generic, %tile;
";

/// A kernel for two warps.
fn kernel_text(forms: &[Form]) -> String {
    let mut text = format!("{HEADER}{PROLOGUE}");
    for Form { code, is_in_shared, .. } in forms {
        let copy =
            |order| if *is_in_shared { format!("call copy, ({order});") } else { String::new() };
        let (fetch, write_back) = (copy("%generic, %warp"), copy("%warp, %generic"));
        let _ = writeln!(
            text,
            "mad.wide.u32 %own, %lane, 128, %warp;\n{fetch}\n{{\n{code}}}\n{write_back}"
        );
        let _ = writeln!(text, "add.u64 %warp, %warp, {};", 2 * REGION_BYTES);
    }
    text + "}\n"
}

/// The first warp gets small whole numbers, whose results are exact, and the second hard ones.
fn check(all: &[Form]) {
    let (mut random, machines) = (Random::new(1), Machine::all());
    for forms in all.chunks(FORMS_PER_KERNEL) {
        let mut memory = vec![0u8; forms.len() * 2 * REGION_BYTES];
        let expected: Vec<_> = (memory.chunks_mut(REGION_BYTES).enumerate())
            .map(|(index, region)| (forms[index / 2].prepare)(region, &mut random, index % 2 == 1))
            .collect();
        for machine in &machines {
            let (device, mut results) = (&machine.name, memory.clone());
            let launch = Launch::new([1, 1, 1], [32, 2, 1]);
            (machine.run(&kernel_text(forms), "forms", &launch, &mut [&mut results]))
                .unwrap_or_else(|error| panic!("{device}: {error}"));
            for (index, region) in results.chunks(REGION_BYTES).enumerate() {
                for element in &expected[index] {
                    let (found, wanted) = (element.ty.read(region, element.bit), element.value);
                    assert!(
                        found == wanted || (found - wanted).abs() <= element.tolerance,
                        "{device}, warp {}: byte {} holds {found}, not {wanted}, after\n{}",
                        index % 2,
                        element.bit / 8,
                        forms[index / 2].code
                    );
                }
            }
        }
    }
}

#[test]
fn mma_multiplies_in_nvidias_layouts() {
    check(&forms::mma());
}

#[test]
fn f64_products_round_as_told() {
    check(&forms::directed());
}

#[test]
fn mma_multiplies_four_matrices_in_quads() {
    check(&forms::mma_in_quads());
}

#[test]
fn wmma_loads_multiplies_and_stores() {
    check(&forms::wmma());
}

#[test]
fn ldmatrix_stmatrix_and_movmatrix_keep_nvidias_layouts() {
    check(&forms::movements());
}

/// On dg2, vISA may spill what was loaded in place of its transpose.
#[test]
fn transposed_loads_are_right_among_spills() {
    const LIVE_WORDS: usize = 80;
    let each = |count: usize, line: fn(usize) -> String| (0..count).map(line).collect::<String>();
    let text = [
        format!(
            "{HEADER}.entry k(.param .u64 data) {{ .shared .align 16 .b8 tiles[3072];
            .reg .b32 lane, row, ones, x<4>, d<4>, r<24>, live<{LIVE_WORDS}>; .reg .b64 p, own;
            ld.param.u64 p, [data]; mov.u32 lane, %tid.x; mad.wide.u32 own, lane, 16, p;
            mad.wide.u32 p, lane, 4, p; mov.u32 row, tiles; mad.lo.u32 row, lane, 16, row;
            mov.b32 ones, 0x01010101;"
        ),
        each(6, |i| {
            let (words, at) = ("{x0, x1, x2, x3}", i * 512);
            format!(
                "ld.global.v4.b32 {words}, [own + {at}]; st.shared.v4.b32 [row + {at}], {words};"
            )
        }),
        "bar.sync 0; mov.b32 d0, 0; mov.b32 d1, 0; mov.b32 d2, 0; mov.b32 d3, 0;".to_owned(),
        each(LIVE_WORDS, |i| format!("ld.volatile.global.b32 live{i}, [p + {i} * 128];")),
        each(6, |i| {
            let words = [0, 2, 1, 3].map(|word| format!("r{}", 4 * i + word)).join(", ");
            format!(
                "ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {{{words}}}, [row + {i} * 512];"
            )
        }),
        each(12, |i| {
            let (sums, rows, columns) =
                ("{d0, d1, d2, d3}", "{ones, ones, ones, ones}", [2 * i, 2 * i + 1]);
            let columns = format!("{{r{}, r{}}}", columns[0], columns[1]);
            format!(
                "mma.sync.aligned.m16n8k32.row.col.s32.u8.u8.s32 {sums}, {rows}, {columns}, {sums};"
            )
        }),
        each(LIVE_WORDS, |i| format!("st.volatile.global.b32 [p + {i} * 128], live{i};")),
        "st.global.b32 [p], d0; }".to_owned(),
    ];
    let mut random = Random::new(1);
    let bytes: Vec<u8> = (0..128 * LIVE_WORDS).map(|_| random.below(256) as u8).collect();
    // A lane's first sum is that of one pair of bytes in each row.
    let sum = |lane: usize| -> u32 {
        bytes[..3072]
            .chunks(16)
            .flat_map(|row| &row[lane % 4 * 4..][..2])
            .map(|&it| u32::from(it))
            .sum()
    };
    let expected: Vec<u8> = (0..32).map(sum).flat_map(u32::to_le_bytes).collect();
    for machine in Machine::all() {
        let mut data = bytes.clone();
        machine.run(&text.join("\n"), "k", &Launch::linear(1, 32), &mut [&mut data]).unwrap();
        assert_eq!(data[..128], expected, "{}", machine.name);
    }
}

#[test]
fn these_tests_reach_every_matrix_row() {
    let forms = [forms::mma(), forms::mma_in_quads(), forms::wmma(), forms::movements()];
    ptxe_tests::assert_all_rows_reached("matrix.ron", &forms.map(|forms| kernel_text(&forms)));
}

#[test]
fn cudas_wmma_api_multiplies_under_exec() {
    let flags = ["-arch=compute_80", "-cudart", "shared"];
    let program = ptxe_tests::nvcc(&in_repository("tests/matrix/wmma.cu"), &flags, "wmma");
    for device in ptxe_tests::devices() {
        let output = exec(&device, &program).run();
        assert_eq!(output.success(), "passed\n", "{device}");
    }
}

#[test]
fn forms_that_no_card_has_are_refused_by_name() {
    for (form, cause) in [
        ("mma.sp.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32", "no form"),
        ("ldmatrix.sync.aligned.m16n16.x1.b8", "no form"),
        ("mma.sync.aligned.m16n8k16.col.row.f32.f16.f16.f32", "no form"),
    ] {
        let file = tempfile::NamedTempFile::with_suffix(".ptx").unwrap();
        std::fs::write(&file, format!("{HEADER}.entry k() {{ .reg .b32 r; {form} r, r; }}"))
            .unwrap();
        let output = ptxe_tests::ptxe().arg("check").arg(file.path()).run();
        let text = output.to_string();
        assert!(output.code == Some(1) && text.contains(form) && text.contains(cause), "{text}");
    }
}
