//! The launch and the data of each kernel of kernels.cu and idioms.cu, and of its twin.

use ptxe_tests::Random;

pub enum Input {
    Buffer(Vec<u8>),
    Value([u8; 4]),
}

/// The first argument is the output, which starts as zeros.
pub struct Workload {
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub output_words: usize,
    /// Floats may differ in how they are fused and approximated. Integers must be equal.
    pub output_is_float: bool,
    pub inputs: Vec<Input>,
}

/// The work is proportional to the number that it is given.
pub type Maker = fn(usize) -> Workload;

pub const KERNELS: [(&str, Maker); 24] = [
    ("saxpy", |scale| {
        let n = 8192 * scale;
        linear(n / 256, n, vec![floats(n), floats(n), float(1.5), int(n - 3)])
    }),
    ("triad_vectors", |scale| {
        let n = 4096 * scale;
        linear(n / 1024, 4 * n, vec![floats(4 * n), floats(4 * n), float(1.5), int(n)])
    }),
    ("stencil", |scale| {
        let (width, height) = (512, 16 * scale);
        let inputs = vec![floats(width * height), int(width), int(height)];
        planar([width / 32, height / 8], [32, 8], width * height, inputs)
    }),
    ("transpose", |scale| {
        let (width, height) = (256, 32 * scale);
        let inputs = vec![floats(width * height), int(width), int(height)];
        planar([width / 32, height / 32], [32, 8], width * height, inputs)
    }),
    ("tiled_gemm", |scale| {
        let (rows, n, depth) = (16 * scale, 32, 128);
        let inputs = vec![floats(rows * depth), floats(depth * n), int(n), int(depth)];
        planar([n / 16, rows / 16], [16, 16], rows * n, inputs)
    }),
    ("reduce_shared", reduction),
    ("reduce_shuffle", reduction),
    ("scan", |scale| {
        let n = 8192 * scale;
        exact(linear(n / 256, n, vec![words(n)]))
    }),
    ("histogram", |scale| {
        let n = 8192 * scale;
        exact(linear(2 * scale, 256, vec![words(n / 4), int(n)]))
    }),
    ("n_body", |scale| {
        let n = 256 * scale;
        planar([n / 128, 1], [128, 1], 4 * n, vec![floats(4 * n), int(256)])
    }),
    ("hash", |scale| {
        let n = 1024 * scale;
        exact(linear(n / 256, n, vec![words(n), int(64)]))
    }),
    ("big_multiply", |scale| {
        let n = 768 * scale;
        exact(linear(n / 256, 16 * n, vec![words(8 * n), words(8 * n), int(n)]))
    }),
    ("sparse_product", sparse_product),
    ("softmax", |scale| {
        let (rows, width) = (8 * scale, 1024);
        linear(rows / 8, rows * width, vec![floats(rows * width), int(width)])
    }),
    ("layer_norm", |scale| {
        let (rows, width) = (8 * scale, 768);
        linear(
            rows / 8,
            rows * width,
            vec![floats(rows * width), floats(width), floats(width), int(width)],
        )
    }),
    ("quantised_dot", |scale| {
        let (rows, blocks) = (32 * scale, 128);
        linear(
            rows / 8,
            rows,
            vec![words(4 * rows * blocks), floats(rows * blocks), words(8 * blocks), int(blocks)],
        )
    }),
    ("private_table", |scale| {
        let n = 512 * scale;
        exact(linear(n / 256, n, vec![words(n), int(64)]))
    }),
    ("mandelbrot", |scale| {
        let (width, height) = (64, 32 * scale);
        exact(planar(
            [width / 32, height / 8],
            [32, 8],
            width * height,
            vec![int(width), float(2.5 / 64.0), int(64)],
        ))
    }),
    ("convolution", |scale| {
        let (width, height) = (256, 8 * scale);
        let inputs = vec![floats(width * height), int(width), int(height), int(2)];
        planar([width / 32, height / 8], [32, 8], width * height, inputs)
    }),
    ("bitonic_sort", |scale| exact(linear(4 * scale, 1024 * scale, vec![words(1024 * scale)]))),
    ("compaction", |scale| exact(linear(32 * scale, 8192 * scale, vec![words(8192 * scale)]))),
    ("grey_levels", |scale| {
        let n = 8192 * scale;
        exact(linear(n / 256, n / 4, vec![words(n), int(n)]))
    }),
    ("half_dot", |scale| {
        let (n, length) = (1024 * scale, 32);
        linear(n / 256, n, vec![half_pairs(n * length), half_pairs(length), int(length)])
    }),
    ("option_prices", |scale| {
        let n = 2048 * scale;
        linear(n / 256, n, vec![floats(n), floats(n)])
    }),
];

pub const IDIOMS: [(&str, Maker); 30] = [
    ("early_exit", |scale| idiom(floats, scale)),
    ("block_reverse", |scale| idiom(floats, scale)),
    ("grid_stride", |scale| idiom(floats, scale)),
    ("gather", |scale| exact(idiom(words, scale))),
    ("min_max", |scale| idiom(floats, scale)),
    ("relu", |scale| idiom(floats, scale)),
    ("clamp_float", |scale| idiom(floats, scale)),
    ("saturate_float", |scale| idiom(floats, scale)),
    ("arg_max", |scale| exact(idiom(floats, scale))),
    ("atomic_add_float", |scale| idiom(floats, scale)),
    ("atomic_maximum", |scale| exact(idiom(words, scale))),
    ("warp_sum", |scale| idiom(floats, scale)),
    ("warp_max", |scale| idiom(floats, scale)),
    ("warp_scan", |scale| exact(idiom(words, scale))),
    ("warp_broadcast", |scale| idiom(floats, scale)),
    ("warp_vote", |scale| exact(idiom(floats, scale))),
    ("half2_arithmetic", |scale| exact(idiom(half_pairs, scale))),
    ("half_storage", |scale| exact(idiom(half_pairs, scale))),
    ("to_bf16", |scale| exact(idiom(floats, scale))),
    ("from_bf16", |scale| exact(idiom(half_pairs, scale))),
    ("quantise", |scale| exact(idiom(floats, scale))),
    ("fast_exp_log", |scale| idiom(floats, scale)),
    ("sigmoid", |scale| idiom(floats, scale)),
    ("normalise", |scale| idiom(floats, scale)),
    ("interpolate", |scale| idiom(floats, scale)),
    ("row_and_column", |scale| exact(idiom(words, scale))),
    ("decimal_digits", |scale| exact(idiom(words, scale))),
    ("bit_counts", |scale| exact(idiom(words, scale))),
    ("swap_bytes", |scale| exact(idiom(words, scale))),
    ("hash_64", |scale| exact(idiom(words, scale))),
];

pub fn names() -> Vec<&'static str> {
    KERNELS.iter().chain(&IDIOMS).map(|(name, _)| *name).collect()
}

/// Eight elements for each thread, and a bound that leaves out the last few threads.
fn idiom(data: fn(usize) -> Input, scale: usize) -> Workload {
    let (threads, n) = (512 * scale, 4096 * scale);
    linear(threads / 256, n, vec![data(n), data(n), int(threads - 3)])
}

fn reduction(scale: usize) -> Workload {
    let (blocks, n) = (8 * scale, 16384 * scale);
    linear(blocks, blocks, vec![floats(n), int(n)])
}

/// Rows of 1 to 31 entries, near the diagonal.
fn sparse_product(scale: usize) -> Workload {
    let rows = 1024 * scale;
    let mut random = Random::new(1);
    let (mut starts, mut columns) = (vec![0], Vec::new());
    for row in 0..rows as u64 {
        for _ in 0..=random.below(31) {
            columns.push(((row + random.below(512)) % rows as u64) as u32);
        }
        starts.push(columns.len() as u32);
    }
    let values = floats(columns.len());
    linear(rows / 256, rows, vec![buffer(starts), buffer(columns), values, floats(rows), int(rows)])
}

fn linear(blocks: usize, output_words: usize, inputs: Vec<Input>) -> Workload {
    planar([blocks, 1], [256, 1], output_words, inputs)
}

fn planar(grid: [usize; 2], [x, y]: [u32; 2], output_words: usize, inputs: Vec<Input>) -> Workload {
    let grid = [grid[0] as u32, grid[1] as u32, 1];
    Workload { grid, block: [x, y, 1], output_words, output_is_float: true, inputs }
}

fn exact(workload: Workload) -> Workload {
    Workload { output_is_float: false, ..workload }
}

fn buffer(words: Vec<u32>) -> Input {
    Input::Buffer(bytemuck::cast_slice(&words).to_vec())
}

/// The seed changes with each call, so that no two inputs are the same.
fn random_words(count: usize, convert: fn(u64) -> u32) -> Input {
    thread_local!(static SEED: std::cell::Cell<u64> = const { std::cell::Cell::new(0) });
    SEED.set(SEED.get() + 1);
    let mut random = Random::new(SEED.get());
    buffer((0..count).map(|_| convert(random.bits())).collect())
}

fn words(count: usize) -> Input {
    random_words(count, |bits| bits as u32)
}

/// Between -1 and 1.
fn floats(count: usize) -> Input {
    random_words(count, |bits| (bits as i32 as f32 / i32::MAX as f32).to_bits())
}

/// Of either sign, and with so few bits that sums of their products are exact.
fn half_pairs(count: usize) -> Input {
    random_words(count, |bits| bits as u32 & 0x8200_8200 | 0x3800_3400)
}

fn int(value: usize) -> Input {
    Input::Value((value as i32).to_le_bytes())
}

fn float(value: f32) -> Input {
    Input::Value(value.to_le_bytes())
}
