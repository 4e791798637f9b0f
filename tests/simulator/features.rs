//! What the CPU runtime cannot run, against values that the host computes.

use ptxe_tests::level_zero::{Argument, Result};

use crate::{BMG, DG2, TARGETS, Target};

fn bytes(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

/// Runs one group on an output of 128 words and on `inputs`.
fn run_with(
    target: Target,
    source: &str,
    name: &str,
    size: u32,
    inputs: &[&[u32]],
    values: Vec<Argument>,
) -> Result<Vec<u32>> {
    let (gpu, module) = target.build(source, &format!("-D{}", target.platform.to_uppercase()));
    let output = gpu.upload(&[0; 512])?;
    let mut arguments = vec![Argument::Buffer(output)];
    for input in inputs {
        arguments.push(Argument::Buffer(gpu.upload(&bytes(input))?));
    }
    arguments.extend(values);
    gpu.run(&gpu.prepare(module, name, [1; 3], [size, 1, 1], &arguments)?)?;
    Ok(gpu.download(output)?.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word)).collect())
}

const FEATURES: &str = include_str!("kernels/features.cl");

fn run(target: Target, name: &str, a: &[u32], b: &[u32]) -> Vec<u32> {
    run_with(target, FEATURES, name, a.len() as u32, &[a, b], Vec::new())
        .unwrap_or_else(|error| panic!("{target:?}: {error}"))
}

fn scrambled(seed: u32) -> [u32; 16] {
    std::array::from_fn(|lane| {
        (seed + lane as u32).wrapping_mul(0x9e37_79b9).rotate_left(13).wrapping_mul(0x85eb_ca6b)
    })
}

/// Checks an output of rows of 16 lanes against what each lane's inputs should give.
#[track_caller]
fn check<const ROWS: usize>(
    targets: &[Target],
    name: &str,
    [a, b]: [[u32; 16]; 2],
    expected: impl Fn(u32, u32, u32) -> [u32; ROWS],
) {
    for target in targets {
        let output = run(*target, name, &a, &b);
        for lane in 0..16 {
            let got: [u32; ROWS] = std::array::from_fn(|row| output[16 * row + lane]);
            assert_eq!(got, expected(lane as u32, a[lane], b[lane]), "{target:?}, lane {lane}");
        }
    }
}

#[test]
fn cr0_sets_rounding_and_denormals() {
    let mut inputs = [scrambled(1), scrambled(50)]
        .map(|words| words.map(|word| word & 0x81ff_ffff | 0x3e00_0000));
    (inputs[0][0], inputs[1][0]) = (3, 0x4f00_0000);
    (inputs[0][1], inputs[1][1]) = (0x8100_0001, 0x3c00_0000);
    check(&TARGETS, "control_register", inputs, |_, a, b| {
        let flushed = |x: f32| if x.is_subnormal() { 0f32.copysign(x) } else { x };
        let [a, b] = [a, b].map(f32::from_bits);
        let (near, exact) = (a * b, f64::from(a) * f64::from(b));
        let up = if f64::from(near) < exact { near.next_up() } else { near };
        let down = if f64::from(near) > exact { near.next_down() } else { near };
        [up, down, if exact < 0.0 { up } else { down }, flushed(flushed(a) * flushed(b))]
            .map(f32::to_bits)
    });
}

#[test]
fn carries_and_borrows() {
    check(&TARGETS, "carries", [scrambled(1), scrambled(50)], |_, a, b| {
        let ((sum, carry), (difference, borrow)) = (a.overflowing_add(b), a.overflowing_sub(b));
        [sum, carry.into(), difference, borrow.into()]
    });
}

#[test]
fn bit_fields() {
    check(&TARGETS, "bit_fields", [scrambled(1), scrambled(50)], |lane, a, b| {
        let (width, offset) = (lane + 1, b & 15);
        let (raised, field) = (a << (32 - width - offset), ((1 << width) - 1) << offset);
        let shifted = a as i32 >> lane;
        let highest = if shifted < 0 { shifted.leading_ones() } else { shifted.leading_zeros() };
        let ends = highest | (a << lane).trailing_zeros() << 8;
        [
            raised >> (32 - width),
            (raised as i32 >> (32 - width)) as u32,
            a << offset & field | b & !field,
            ends,
        ]
    });
}

#[test]
fn bfloat_and_tf32_round_to_nearest_even() {
    let mut inputs = [scrambled(1), scrambled(50)]
        .map(|words| words.map(|word| word & 0xbfff_bfff | 0x0100_0100));
    inputs[0][..4].copy_from_slice(&[0x3f80_8000, 0x3f81_8000, 0x3f80_1000, 0x3f80_3000]);
    let rounded = |bits: u32, dropped: u32| {
        (bits + (1 << (dropped - 1)) - 1 + (bits >> dropped & 1)) >> dropped
    };
    check(&TARGETS, "narrow_floats", inputs, |_, a, b| [rounded(a, 16), b << 16]);
    check(&[BMG], "narrow_floats", inputs, |_, a, b| {
        [rounded(a, 16), b << 16, rounded(a, 13) << 13]
    });
}

#[test]
fn narrow_and_float_atomics() {
    for target in TARGETS {
        let output = run(target, "narrow_and_float_atomics", &[0; 16], &[0; 16]);
        let half_120 = 0x5780;
        let floats = [30.0, -12.0, 12.0].map(f32::to_bits);
        assert_eq!(
            (output[0], output[1], &output[2..5]),
            (0x8040_8038, half_120 << 16, &floats[..]),
            "{target:?}"
        );
    }
}

#[test]
fn the_clock_advances_over_a_pause() {
    for target in TARGETS {
        let cycles = run(target, "clock_and_pause", &[0; 16], &[0; 16])[0];
        assert!(cycles >= 512, "{target:?}: {cycles}");
    }
}

#[test]
fn a_software_exception_stops_the_launch() {
    for target in TARGETS {
        run(target, "trap", &[1], &[1]);
        let error = run_with(target, FEATURES, "trap", 1, &[&[1], &[2]], Vec::new()).unwrap_err();
        assert!(error.to_string().contains("software exception"), "{error}");
    }
}

#[test]
fn named_barriers_order_their_threads() {
    let input: Vec<u32> = (100..164).collect();
    let output = run(BMG, "named_barriers", &input, &input);
    assert!((0..64).all(|item| output[item] == input[item ^ 16]), "{output:?}");
}

#[test]
fn arguments_of_every_kind() {
    for target in TARGETS {
        let mixed = bytes(&[9, 0, 0x1234_5600, 0x78, 0x2_0001, 0x4_0003, 5, 0]);
        let values = vec![
            Argument::Value(vec![200]),
            Argument::Value(mixed),
            Argument::SharedMemory(8 * 6),
            Argument::Value(vec![0; 2]),
            Argument::SharedMemory(16 * 6),
            Argument::Value(bytes(&[1, 1000])),
        ];
        let output = run_with(target, FEATURES, "arguments", 6, &[], values).unwrap();
        let expected = (0..6).map(|item| item % 5 + 1 + 0x7812_3456 + 200 + 9 + 1000 + (item ^ 1));
        assert_eq!(output[..6], expected.collect::<Vec<_>>(), "{target:?}");
    }
}

#[test]
fn systolic_products() {
    let forms = [
        ("f16_f16", 16, -8),
        ("bf16_bf16", 16, -8),
        ("i8_i8", 32, -8),
        ("u8_i8", 32, 200),
        ("i4_i4", 64, -8),
        ("tf32_tf32", 8, -8),
    ];
    for (target, columns) in [(BMG, 16), (DG2, 8)] {
        for (name, depth, least) in
            forms.into_iter().filter(|form| target == BMG || form.0 != "tf32_tf32")
        {
            let element = |index: usize, least: i32| {
                (least + (index * index * 7 + index / 5) as i32 % 16) as f32
            };
            let a: Vec<_> = (0..8 * depth).map(|index| element(index, least).to_bits()).collect();
            let b: Vec<_> =
                (0..depth * columns).map(|index| element(index + 3, -8).to_bits()).collect();
            let source = include_str!("kernels/matrices.cl");
            let output =
                run_with(target, source, name, columns as u32, &[&a, &b], Vec::new()).unwrap();
            for (index, got) in output.iter().enumerate().take(8 * columns) {
                let (row, column) = (index / columns, index % columns);
                let products = (0..depth).map(|k| {
                    f32::from_bits(a[row * depth + k]) * f32::from_bits(b[k * columns + column])
                });
                assert_eq!(
                    f32::from_bits(*got),
                    index as f32 + products.sum::<f32>(),
                    "{name} on {target:?}, element {index}"
                );
            }
        }
    }
}

#[test]
fn products_add_up_in_a_loop() {
    // A column has eight words, and only the lowest byte of each is not zero.
    for (target, columns) in [(BMG, 16), (DG2, 8)] {
        let source = include_str!("kernels/matrices.cl");
        let output = run_with(target, source, "repeated_products", columns, &[&[5]], Vec::new());
        let expected = [(1, 10), (2, 15)]
            .into_iter()
            .flat_map(|(start, sum)| (0..columns).map(move |lane| start * lane + 8 * sum));
        assert_eq!(output.unwrap()[..2 * columns as usize], Vec::from_iter(expected), "{target:?}");
    }
}

/// The layouts are those of `cl_intel_subgroup_2d_block_io`.
#[test]
fn two_dimensional_blocks() {
    let matrix: Vec<u32> = (1..=240_u32).map(|index| index.wrapping_mul(0x9e37_79b9)).collect();
    let all = bytes(&matrix);
    let byte = |x: usize, y: usize| if x < 64 && y < 12 { all[80 * y + x] } else { 0 };
    // A word of elements of this size, from rows that follow each other.
    let word = |size: usize, x: usize, y: usize| {
        u32::from_le_bytes([0, 1, 2, 3].map(|at| byte(x * size + at % size, y + at / size)))
    };
    let output =
        run_with(BMG, include_str!("kernels/matrices.cl"), "blocks", 16, &[&matrix], Vec::new())
            .unwrap();
    for l in 0..16 {
        let plain = [word(4, 2 + l, 6), word(4, 2 + l, 13), word(4, 11, 1 + l), word(4, 16, 1 + l)];
        let packed = [word(2, 20 + l, 3), word(2, 20 + l, 11), word(1, 52 + l, 9), 0];
        assert_eq!(
            Vec::from_iter(output[l..].iter().copied().step_by(16)),
            [plain, packed].concat(),
            "lane {l}"
        );
    }
}

#[test]
fn two_fused_threads_share_the_rows_of_a_product() {
    let output =
        run_with(DG2, include_str!("kernels/matrices.cl"), "split_product", 16, &[], Vec::new());
    assert_eq!(output.unwrap(), Vec::from_iter((0..128).map(|at| 8 * (at / 16 + 1) * (at % 16))));
}
