//! Operand values: combinations of edge values first, then seeded random ones.

use ptxe_tests::Random;

use crate::exact::{Format, Rounding};

/// The values that an operand takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Domain {
    Predicate,
    /// Of this many bits.
    Integer(u32),
    /// A 32-bit shift count, position or length.
    Count,
    /// A 32-bit value under this bound.
    Below(u64),
    Float(Format),
    FloatPair(Format),
}

pub fn mask(bits: u32) -> u64 {
    u64::MAX >> (64 - bits)
}

/// `count` tuples, of which up to half combine edge values: all combinations where they fit.
/// A single operand of 16 bits takes every value, if `count` allows it.
pub fn tuples(domains: &[Domain], count: usize, seed: u64) -> Vec<Vec<u64>> {
    if is_exhaustible(domains) && count == 1 << 16 {
        return (0..count as u64).map(|value| vec![value]).collect();
    }
    let mut random = Random::new(seed);
    let edges: Vec<Vec<u64>> = domains.iter().map(|domain| domain.edges()).collect();
    let combinations: usize = edges.iter().map(Vec::len).product();
    let mut tuples: Vec<Vec<u64>> = Vec::with_capacity(count);
    for index in 0..combinations.min(count / 2) {
        // A prime stride visits no combination twice.
        let mut digits = (seed as usize % combinations + index * 1_000_003) % combinations;
        let next = |edges: &Vec<u64>| {
            let value = edges[digits % edges.len()];
            digits /= edges.len();
            value
        };
        tuples.push(edges.iter().map(next).collect());
    }
    while tuples.len() < count {
        let mut tuple = Vec::with_capacity(domains.len());
        for (index, domain) in domains.iter().enumerate() {
            let are_alike = index > 0 && domains[..index].iter().all(|other| other == domain);
            tuple.push(match random.below(8) {
                0 => *random.pick(&edges[index]),
                1 | 2 if are_alike => domain.related(&tuple, &mut random),
                _ => domain.random(&mut random),
            });
        }
        tuples.push(tuple);
    }
    tuples
}

pub fn is_exhaustible(domains: &[Domain]) -> bool {
    matches!(domains, [only] if only.bits() == 16)
}

impl Domain {
    pub fn bits(self) -> u32 {
        match self {
            Self::Predicate => 1,
            Self::Integer(bits) => bits,
            Self::Count | Self::Below(_) => 32,
            Self::Float(format) => format.bits(),
            Self::FloatPair(format) => 2 * format.bits(),
        }
    }

    pub fn edges(self) -> Vec<u64> {
        let mut edges = match self {
            Self::Predicate => vec![0, 1],
            Self::Below(bound) => (0..bound).collect(),
            Self::Count => [0, 1, 7, 8, 15, 16, 17, 31, 32, 33, 63, 64, 65, 255, 256, 257, 1 << 16]
                .into_iter()
                .chain([1 << 31, mask(32) - 31, mask(32) - 1, mask(32)])
                .collect(),
            Self::Integer(bits) => [0, 1, 7, 8, 15, 16, 23, 24, 31, 32, 63]
                .into_iter()
                .flat_map(|power| [1_u64 << power, (1 << power) - 1])
                .chain([u64::MAX, u64::MAX - 1, u64::MAX << 7, u64::MAX << 15, u64::MAX << 31])
                .chain([(1 << (bits - 1)) + 1])
                .map(|value| value & mask(bits))
                .collect(),
            Self::Float(format) => float_edges(format),
            Self::FloatPair(format) => {
                let lanes = float_edges(format);
                let pair =
                    |(index, low)| lanes[(index * 7 + 3) % lanes.len()] << format.bits() | low;
                lanes.iter().enumerate().map(pair).collect()
            }
        };
        edges.sort_unstable();
        edges.dedup();
        edges
    }

    pub fn random(self, random: &mut Random) -> u64 {
        match self {
            Self::Predicate => random.below(2),
            Self::Below(bound) => random.below(bound),
            Self::Count => match random.below(8) {
                0 => random.bits() & mask(32),
                1 => random.below(36).wrapping_neg() & mask(32),
                2 | 3 => random.below(70),
                _ => random.below(33),
            },
            Self::Integer(bits) => {
                let value = match random.below(6) {
                    0 => {
                        u64::from_le_bytes([0; 8].map(|_| *random.pick(&[0, 1, 0x7f, 0x80, 0xff])))
                    }
                    1 => near_tie(bits, random),
                    2 => (random.bits() & mask(bits)) >> random.below(bits.into()),
                    3 => !((random.bits() & mask(bits)) >> random.below(bits.into())),
                    _ => random.bits(),
                };
                value & mask(bits)
            }
            Self::Float(format) => random_float(format, random),
            Self::FloatPair(format) => {
                random_float(format, random) << format.bits() | random_float(format, random)
            }
        }
    }

    /// A value that nearly equals or cancels the first operand, or the product of the first two.
    fn related(self, earlier: &[u64], random: &mut Random) -> u64 {
        let (base, sign) = match (self, earlier) {
            (Self::Float(format), [a, b]) => {
                let product = format.decode(*a).times(format.decode(*b));
                (format.encode(product, Rounding::Nearest), format.sign())
            }
            (Self::Float(_) | Self::FloatPair(_) | Self::Integer(_), _) => {
                (earlier[0], 1 << (self.bits() - 1))
            }
            _ => return self.random(random),
        };
        (base ^ (sign * random.below(2))).wrapping_add(random.below(3)).wrapping_sub(1)
            & mask(self.bits())
    }
}

fn float_edges(format: Format) -> Vec<u64> {
    let (normal, one, infinity) = (format.smallest_normal(), format.one(), format.infinity());
    let shapes = [0, 1, normal - 1, normal, one - 1, one, one + 1, infinity - 1, infinity];
    let numbers =
        [0.5, 1.5, 2.5, 3.0, 2_f64.powi(31), 2_f64.powi(32), 2_f64.powi(63), 2_f64.powi(64)];
    (shapes.into_iter().chain(numbers.map(|number| format.nearest(number))))
        .flat_map(|bits| [bits, bits | format.sign()])
        .chain([infinity + 1, (infinity + normal / 2) | format.sign(), format.canonical_nan()])
        .collect()
}

/// Random or all-ones bits that end, at some place, in a half or in a neighbour of it.
fn near_tie(bits: u32, random: &mut Random) -> u64 {
    let half = 1_u64 << random.below(bits.into());
    let high = if random.below(4) == 0 { u64::MAX } else { random.bits() };
    ((high & !(half - 1)) | half).wrapping_add(*random.pick(&[0, 0, 1, u64::MAX])) & mask(bits)
}

fn random_float(format: Format, random: &mut Random) -> u64 {
    /// Where integer types and narrower formats end, as powers of two.
    const LIMITS: [i32; 20] =
        [-149, -133, -126, -24, -16, -14, -9, -6, 6, 7, 8, 14, 15, 23, 30, 31, 52, 62, 63, 127];
    let top = (1 << format.exponent_bits) - 2;
    let mut around =
        |centre: i32, spread: i32| centre + random.below(2 * spread as u64 + 1) as i32 - spread;
    let field = match around(4, 4) {
        0 => around(0, 3),
        1 => around(top, 2),
        2 => around(format.bias(), format.bias()),
        3 => around(format.bias() / 2, 3),
        4 | 5 => {
            let limit = LIMITS[around(10, 10) as usize % LIMITS.len()];
            around(format.bias() + limit, 1)
        }
        6 => around(format.bias(), format.fraction_bits as i32 + 2),
        _ => around(format.bias(), 3),
    };
    let fraction = match random.below(2) {
        0 => near_tie(format.fraction_bits, random),
        _ => random.bits() & mask(format.fraction_bits),
    };
    (format.sign() * random.below(2))
        | (field.clamp(0, top) as u64) << format.fraction_bits
        | fraction
}
