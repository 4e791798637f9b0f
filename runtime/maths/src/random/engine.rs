//! The three recurrences: how the host seeds them and jumps ahead, and how a kernel steps them.
//! Their constants are those that `curand_kernel.h` declares.

use std::iter::successors;
use std::sync::LazyLock;

use super::State;
use crate::ptx::{Operand, Reg, Type};

const WEYL_STEP: u32 = 362_437;
const MODULI: [u64; 2] = [4_294_967_087, 4_294_944_443];
/// For each component, the factors of its three words, the oldest first.
const FACTORS: [[u64; 3]; 2] =
    [[MODULI[0] - 810_728, 1_403_580, 0], [MODULI[1] - 1_370_589, 0, 527_612]];
const PHILOX_FACTORS: [i64; 2] = [0xd251_1f53, 0xcd9e_8d57];
const PHILOX_KEY_STEPS: [i64; 2] = [0x9e37_79b9, 0xbb67_ae85];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Engine {
    Xorwow,
    Mrg32k3a { is_legacy_order: bool },
    Philox,
}

impl Engine {
    pub(super) fn streams(self) -> i64 {
        match self {
            Self::Xorwow | Self::Mrg32k3a { is_legacy_order: true } => 4096,
            Self::Mrg32k3a { .. } => 81_920,
            Self::Philox => 65_536,
        }
    }

    pub(super) fn words_per_step(self) -> i64 {
        if self == Self::Philox { 4 } else { 1 }
    }

    pub(super) fn states(self, seed: u64, offset: u64) -> Vec<State> {
        let (streams, steps) = (self.streams() as u64, offset / self.words_per_step() as u64);
        let steps_of = |stream: u64| steps / streams + u64::from(stream < steps % streams);
        let [low, high] = [seed as u32, (seed >> 32) as u32];
        match self {
            Self::Philox => (0..streams)
                .map(|it| {
                    [steps_of(it) as u32, (steps_of(it) >> 32) as u32, it as u32, 0, low, high]
                })
                .collect(),
            Self::Xorwow => {
                static APART: LazyLock<Bits> = LazyLock::new(|| Bits::step().squared(67));
                let t = [
                    (low ^ 0xaad2_6b49).wrapping_mul(1_099_087_573),
                    (high ^ 0xf7dc_efdd).wrapping_mul(2_591_861_531),
                ];
                let add = u32::wrapping_add;
                let first = [
                    add(t[0], 123_456_789),
                    t[0] ^ 362_436_069,
                    add(t[1], 521_288_629),
                    t[1] ^ 88_675_123,
                    add(t[0], 5_783_321),
                ];
                let counter = |stream| {
                    add(
                        add(t[0], t[1]),
                        add(6_615_241, WEYL_STEP.wrapping_mul(steps_of(stream) as u32)),
                    )
                };
                let words = spread(first, &Bits::step(), &APART, steps, streams);
                (0..)
                    .zip(words)
                    .map(|(stream, [a, b, c, d, e])| [a, b, c, d, e, counter(stream)])
                    .collect()
            }
            Self::Mrg32k3a { .. } => {
                let mixed = if seed == 0 {
                    [1; 2]
                } else {
                    [low ^ 0x5555_5555, high ^ 0xaaaa_aaaa].map(u64::from)
                };
                let [first, second] = [0, 1].map(|part| {
                    let step = Modular {
                        rows: [[0, 1, 0], [0, 0, 1], FACTORS[part]],
                        modulus: MODULI[part],
                    };
                    let start = [0, 1, 0].map(|it| mixed[it ^ part] * 12_345 % step.modulus);
                    spread(start, &step, &step.clone().squared(76), steps, streams)
                });
                first
                    .into_iter()
                    .zip(second)
                    .map(|([a, b, c], [d, e, f])| [a, b, c, d, e, f].map(|it| it as u32))
                    .collect()
            }
        }
    }

    pub(super) fn source(self, state: [Reg; 6]) -> Source {
        Source { engine: self, state, ready: Vec::new() }
    }
}

/// A linear map of states.
trait Jump: Clone {
    type Words: Copy;
    fn apply(&self, words: Self::Words) -> Self::Words;
    fn twice(&self) -> Self;

    fn squared(self, times: u32) -> Self {
        (0..times).fold(self, |jump, _| jump.twice())
    }
}

/// The states of all subsequences, once they have taken so many steps in turn.
fn spread<J: Jump>(
    start: J::Words,
    step: &J,
    apart: &J,
    steps: u64,
    streams: u64,
) -> Vec<J::Words> {
    let (rounds, powers) = (steps / streams, successors(Some(step.clone()), |it| Some(it.twice())));
    let powers = (0..u64::BITS - rounds.leading_zeros())
        .zip(powers)
        .filter(|(bit, _)| rounds >> bit & 1 == 1);
    let first = powers.fold(start, |words, (_, power)| power.apply(words));
    let all = (0..streams).zip(successors(Some(first), |&words| Some(apart.apply(words))));
    all.map(|(stream, words)| if stream < steps % streams { step.apply(words) } else { words })
        .collect()
}

/// What becomes of each of XORWOW's 160 bits.
#[derive(Clone)]
struct Bits(Vec<[u32; 5]>);

impl Bits {
    fn step() -> Self {
        let image = |bit: usize| {
            let [a, b, c, d, e] =
                std::array::from_fn(|word| u32::from(word == bit / 32) << (bit % 32));
            let t = a ^ a >> 2;
            [b, c, d, e, e ^ e << 4 ^ t ^ t << 1]
        };
        Self((0..160).map(image).collect())
    }
}

impl Jump for Bits {
    type Words = [u32; 5];

    fn apply(&self, words: [u32; 5]) -> [u32; 5] {
        let set =
            self.0.iter().enumerate().filter(|(bit, _)| words[bit / 32] >> (bit % 32) & 1 == 1);
        set.fold([0; 5], |sum, (_, image)| std::array::from_fn(|word| sum[word] ^ image[word]))
    }

    fn twice(&self) -> Self {
        Self(self.0.iter().map(|&image| self.apply(image)).collect())
    }
}

#[derive(Clone)]
struct Modular {
    rows: [[u64; 3]; 3],
    modulus: u64,
}

impl Jump for Modular {
    type Words = [u64; 3];

    fn apply(&self, words: [u64; 3]) -> [u64; 3] {
        self.rows.map(|row| {
            (0..3).map(|at| row[at] * words[at] % self.modulus).sum::<u64>() % self.modulus
        })
    }

    fn twice(&self) -> Self {
        let columns = [0, 1, 2].map(|column| self.apply(self.rows.map(|row| row[column])));
        Self { rows: [0, 1, 2].map(|row| columns.map(|column| column[row])), ..*self }
    }
}

/// A subsequence in a kernel.
pub struct Source {
    engine: Engine,
    pub state: [Reg; 6],
    /// Philox's words that are still to come, the next one last.
    ready: Vec<Reg>,
}

impl Source {
    pub fn word(&mut self) -> Reg {
        let [a, b, c, d, e, f] = self.state;
        match self.engine {
            Engine::Xorwow => {
                let t = a ^ (a >> 2);
                self.state = [b, c, d, e, e ^ (e << 4) ^ t ^ (t << 1), f + i64::from(WEYL_STEP)];
                self.state[4] + self.state[5]
            }
            Engine::Mrg32k3a { .. } => {
                Reg::computed(Type::U32, "cvt.rzi.u32.f64", self.residue() * 1.000000048662)
            }
            Engine::Philox => self.ready.pop().unwrap_or_else(|| {
                let [first, rest @ ..] = (0..10).fold([a, b, c, d], |x, round| {
                    let key = [
                        e + PHILOX_KEY_STEPS[0] * round % (1 << 32),
                        f + PHILOX_KEY_STEPS[1] * round % (1 << 32),
                    ];
                    let [left, right] = PHILOX_FACTORS;
                    [
                        x[2].mul_high(right) ^ x[1] ^ key[0],
                        x[2] * right,
                        x[0].mul_high(left) ^ x[3] ^ key[1],
                        x[0] * left,
                    ]
                });
                self.state = [a + 1, (a + 1).eq(0).select(b + 1, b), c, d, e, f];
                self.ready = rest.into_iter().rev().collect();
                first
            }),
        }
    }

    /// Above 0, and up to 1.
    pub fn uniform(&mut self, ty: Type) -> Reg {
        if let Engine::Mrg32k3a { .. } = self.engine {
            return (self.residue() * (1.0 / MODULI[0] as f64)).to(ty);
        }
        let (bits, unit) = match ty {
            Type::F32 => (self.word(), 2_f64.powi(-32)),
            _ => (self.word().to(Type::S64) ^ (self.word().to(Type::S64) << 21), 2_f64.powi(-53)),
        };
        bits.to(ty).mul_add(unit, unit / 2.0)
    }

    /// MRG32k3a's next number, from 1 to its first modulus.
    fn residue(&mut self) -> Reg {
        let [first, second] = [0, 1].map(|part| {
            let modulus = MODULI[part] as i64;
            // Both moduli are just below 2^32, so the high word counts as a small multiple.
            let fold = |sum: Reg| (sum >> 32) * ((1 << 32) - modulus) + (sum & 0xffff_ffff_i64);
            let terms = self.state[3 * part..].iter().zip(FACTORS[part]);
            let sum = terms.fold(0.as_a(Type::S64), |sum, (word, factor)| {
                match (word.to(Type::S64), factor as i64) {
                    (word, factor) if factor > modulus / 2 => {
                        (-word + modulus).mul_add(modulus - factor, sum)
                    }
                    (word, factor) => word.mul_add(factor, sum),
                }
            });
            let sum = fold(fold(sum));
            sum.ge(modulus).select(sum - modulus, sum)
        });
        let [_, b, c, _, e, f] = self.state;
        self.state = [b, c, first.to(Type::U32), e, f, second.to(Type::U32)];
        first
            .le(second)
            .select(first - second + MODULI[0] as i64, first - second)
            .to(Type::U32)
            .to(Type::F64)
    }
}
