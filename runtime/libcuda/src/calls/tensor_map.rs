//! Tensor maps, laid out as `intrinsics/routines/tensor_maps.ptx` reads them.

use crate::prelude::*;

/// For each of the driver's types, its number in PTX and its bits in shared memory.
const TYPES: [(u32, u32); 16] = [
    (0, 8),
    (1, 16),
    (2, 32),
    (3, 32),
    (4, 64),
    (5, 64),
    (6, 16),
    (7, 32),
    (9, 64),
    (10, 16),
    (8, 32),
    (11, 32),
    (12, 32),
    (13, 4),
    (14, 8),
    (15, 8),
];
/// In place of the first step.
const IM2COL: u32 = 0x100;

/// What both kinds of map take.
struct Tensor {
    data_type: CUtensorMapDataType,
    rank: u32,
    address: *mut c_void,
    sizes: In<u64>,
    strides: In<u64>,
    steps: In<u32>,
    interleave: CUtensorMapInterleave,
    swizzle: CUtensorMapSwizzle,
    promotion: CUtensorMapL2promotion,
    fill: CUtensorMapFloatOOBfill,
}

impl Tensor {
    /// A map without its box, whose lines have so many elements.
    fn encode(&self, line: u32) -> Result<[u32; 32]> {
        let &Self { data_type, swizzle, fill, .. } = self;
        let &(number, bits) = TYPES.get(data_type as usize).ok_or(INVALID_VALUE)?;
        ensure(self.interleave < 3 && swizzle < 7 && self.promotion < 4 && fill < 2)?;
        if self.interleave != CU_TENSOR_MAP_INTERLEAVE_NONE {
            return refuse("an interleaved tensor map, whose layout NVIDIA does not publish,");
        }
        let (rank, address) = (self.rank as usize, self.address.addr() as u64);
        let (sizes, strides) = (self.sizes.items(rank)?, self.strides.items(rank - 1)?);
        let steps = self.steps.items(rank)?;
        let (mode, atomicity) = (swizzle.min(3), swizzle.saturating_sub(3));
        let is_padded = data_type >= CU_TENSOR_MAP_DATA_TYPE_16U4_ALIGN16B;
        let align = if is_padded { 32 } else { 16 };
        let floats = CU_TENSOR_MAP_DATA_TYPE_FLOAT16..=CU_TENSOR_MAP_DATA_TYPE_TFLOAT32_FTZ;
        ensure(
            address.is_multiple_of(align)
                && sizes.iter().all(|size| (1..=1 << 32).contains(size))
                && strides.iter().all(|&stride| stride < 1 << 40 && stride.is_multiple_of(align))
                && steps.iter().all(|step| (1..=8).contains(step))
                && (1..=256).contains(&line)
                && (line * bits).is_multiple_of(128)
                && (mode == 0 || line * bits <= 128 << mode)
                && (fill == 0 || floats.contains(&data_type))
                && (bits != 4 || sizes[0].is_multiple_of(2))
                && (!is_padded
                    || line == 128
                        && sizes[0].is_multiple_of(128)
                        && matches!(mode, 0 | 3)
                        && swizzle != CU_TENSOR_MAP_SWIZZLE_128B_ATOM_32B_FLIP_8B),
        )?;

        let mut words = [0_u32; 32];
        words[..2].copy_from_slice(&halves(address));
        words[2..4].copy_from_slice(&[self.rank - 1, number]);
        // Coordinates are signed, and reach no further.
        words[4..].iter_mut().zip(sizes).for_each(|(word, &size)| *word = size.min(1 << 31) as u32);
        let strides = strides.iter().flat_map(|&stride| halves(stride));
        words[10..].iter_mut().zip(strides).for_each(|(word, half)| *word = half);
        words[23..23 + rank].copy_from_slice(steps);
        words[29..].copy_from_slice(&[mode, fill, atomicity]);
        Ok(words)
    }
}

fn halves(number: u64) -> [u32; 2] {
    [number as u32, (number >> 32) as u32]
}

fn as_map(words: [u32; 32]) -> CUtensorMap {
    let joined = |at: usize| u64::from(words[2 * at + 1]) << 32 | u64::from(words[2 * at]);
    CUtensorMap { opaque: std::array::from_fn(joined) }
}

#[allow(clippy::too_many_arguments)]
pub fn cuTensorMapEncodeTiled(
    map: Out<CUtensorMap>,
    data_type: CUtensorMapDataType,
    rank: u32,
    address: *mut c_void,
    sizes: In<u64>,
    strides: In<u64>,
    box_sizes: In<u32>,
    steps: In<u32>,
    interleave: CUtensorMapInterleave,
    swizzle: CUtensorMapSwizzle,
    promotion: CUtensorMapL2promotion,
    fill: CUtensorMapFloatOOBfill,
) -> Result {
    ensure((1..=5).contains(&rank))?;
    let box_sizes = box_sizes.items(rank as usize)?;
    ensure(box_sizes.iter().all(|size| (1..=256).contains(size)))?;
    let tensor = Tensor {
        data_type,
        rank,
        address,
        sizes,
        strides,
        steps,
        interleave,
        swizzle,
        promotion,
        fill,
    };
    let mut words = tensor.encode(box_sizes[0])?;
    words[18..][..box_sizes.len()].copy_from_slice(box_sizes);
    words[9] = plan(&words, data_type).unwrap_or(0);
    map.set(as_map(words))
}

/// What spares the copy of a usual box most of its work.
fn plan(words: &[u32; 32], data_type: CUtensorMapDataType) -> Option<u32> {
    let element = TYPES[data_type as usize].1 / 8;
    let (rank, line, span) = (words[2] + 1, words[18] * element, 16 << words[29]);
    let is_usual = data_type < CU_TENSOR_MAP_DATA_TYPE_16U4_ALIGN8B
        && line.is_power_of_two()
        && (span..=512).contains(&line)
        && words[20..23].iter().all(|&size| size <= 1)
        && (words[24], words[31]) == (1, 0);
    is_usual.then(|| rank << 24 | (span - 16) << 16 | element.ilog2() << 8 | (line / 16).ilog2())
}

#[allow(clippy::too_many_arguments)]
pub fn cuTensorMapEncodeIm2col(
    map: Out<CUtensorMap>,
    data_type: CUtensorMapDataType,
    rank: u32,
    address: *mut c_void,
    sizes: In<u64>,
    strides: In<u64>,
    lower_corner: In<i32>,
    upper_corner: In<i32>,
    channels: u32,
    pixels: u32,
    steps: In<u32>,
    interleave: CUtensorMapInterleave,
    swizzle: CUtensorMapSwizzle,
    promotion: CUtensorMapL2promotion,
    fill: CUtensorMapFloatOOBfill,
) -> Result {
    ensure((3..=5).contains(&rank) && (1..=1024).contains(&pixels))?;
    let tensor = Tensor {
        data_type,
        rank,
        address,
        sizes,
        strides,
        steps,
        interleave,
        swizzle,
        promotion,
        fill,
    };
    let (mut words, axes) = (tensor.encode(channels)?, rank as usize - 2);
    let reach = 1 << (16 / axes - 1);
    // CUDA's header lists the corners from D to W, but CuTe, which runs on the cards, gives W first.
    for (axis, (&lower, &upper)) in
        lower_corner.items(axes)?.iter().zip(upper_corner.items(axes)?).enumerate()
    {
        ensure([lower, upper].iter().all(|corner| (-reach..reach).contains(corner)))?;
        ensure(i64::from(lower) < i64::from(words[5 + axis]) + i64::from(upper))?;
        words[20 + axis] = (upper << 16 | lower & 0xffff) as u32;
    }
    (words[18], words[19], words[23]) = (channels, pixels, IM2COL);
    map.set(as_map(words))
}

pub fn cuTensorMapReplaceAddress(map: Out<CUtensorMap>, address: *mut c_void) -> Result {
    ensure(address.addr().is_multiple_of(16))?;
    let mut changed = map.get()?;
    changed.opaque[0] = address.addr() as u64;
    map.set(changed)
}
