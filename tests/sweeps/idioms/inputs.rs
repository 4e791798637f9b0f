//! The values of a program's inputs: the edges of their types, and whatever its constants suggest.

use ptxe_tests::Random;

use super::literals::sign_extended;
use super::program::Program;
use crate::exact::Format;
use crate::values::{Domain, mask};

pub struct Inputs(Vec<Choices>);

struct Choices {
    domain: Domain,
    /// The few values that most rules get wrong.
    extremes: Vec<u64>,
    edges: Vec<u64>,
    near_constants: Vec<u64>,
}

impl Inputs {
    pub fn of(program: &Program) -> Self {
        let choices = |domain: Domain| {
            let near = program.constants().flat_map(|(bits, own)| near(bits, own, domain));
            let (extremes, near_constants) = (extremes(domain), near.collect());
            let is_bounded = matches!(domain, Domain::Below(_));
            let edges = if is_bounded { extremes.clone() } else { domain.edges() };
            Choices { domain, extremes, edges, near_constants }
        };
        Self(program.listing.inputs.iter().map(|input| choices(input.domain)).collect())
    }

    /// The first two inputs go through all pairs of extremes, as `index` counts to 64.
    pub fn extreme(&self, index: usize, random: &mut Random) -> Vec<u64> {
        let value = |(position, choices): (usize, &Choices)| match position {
            0 | 1 => choices.extremes[(index >> (3 * position) & 7) % choices.extremes.len()],
            _ => *random.pick(&choices.extremes),
        };
        self.0.iter().enumerate().map(value).collect()
    }

    pub fn mixed(&self, random: &mut Random) -> Vec<u64> {
        let mut tuple: Vec<u64> = Vec::with_capacity(self.0.len());
        let is_all_random = random.below(6) == 0;
        for Choices { domain, extremes, edges, near_constants } in &self.0 {
            let earlier = random.index(tuple.len().max(1));
            let alike = tuple.get(earlier).filter(|_| self.0[earlier].domain == *domain).copied();
            tuple.push(match (random.below(12), alike) {
                _ if is_all_random => domain.random(random),
                (0, _) => *random.pick(extremes),
                (1..=3, _) => *random.pick(edges),
                (4..=6, _) if !near_constants.is_empty() => *random.pick(near_constants),
                (7, Some(other)) => other,
                (8, Some(other)) => *random.pick(&near(other, *domain, *domain)),
                _ => domain.random(random),
            });
        }
        tuple
    }
}

fn extremes(domain: Domain) -> Vec<u64> {
    let of_floats = |format: Format| {
        let (one, infinity, sign) = (format.one(), format.infinity(), format.sign());
        [0, sign, one, sign | one, infinity, sign | infinity, format.canonical_nan(), 1]
    };
    let all = mask(domain.bits());
    match domain {
        Domain::Predicate => vec![0, 1],
        Domain::Below(bound) => vec![0, 1 % bound, bound / 2, bound - 1],
        Domain::Count => vec![0, 1, 15, 16, 31, 32, 63, 64],
        Domain::Integer(_) => vec![0, 1, 2, all, all - 1, all / 2, all / 2 + 1, all / 2 + 2],
        Domain::Float(format) => of_floats(format).into(),
        Domain::FloatPair(format) => of_floats(format).map(|it| it << format.bits() | it).into(),
    }
}

/// Values of `domain` about a constant of `own`: neighbours, negations, and what it would absorb.
pub fn near(bits: u64, own: Domain, domain: Domain) -> Vec<u64> {
    let (integer, number) = match own {
        Domain::Float(format) | Domain::FloatPair(format) => {
            let number = format.to_f64(bits & mask(format.bits()));
            (number as i64 as u64, number)
        }
        _ => (sign_extended(bits, own.bits()), sign_extended(bits, own.bits()) as i64 as f64),
    };
    let all = mask(domain.bits());
    let centres = match domain {
        Domain::Float(format) | Domain::FloatPair(format) => {
            let tiny = number * f64::from(-2 - format.fraction_bits as i32).exp2();
            let numbers = [number, number, 2.0 * number, number / 2.0, tiny, tiny * 2.0];
            let signed = numbers.into_iter().flat_map(|it| [it, -it]).map(|it| format.nearest(it));
            let copies = if domain.bits() > format.bits() { 1 << format.bits() | 1 } else { 1 };
            signed.map(|lane| lane * copies).chain([bits]).collect()
        }
        _ => {
            let (negated, least) = (integer.wrapping_neg(), all / 2 + 1);
            let power = if integer < 64 { 1 << integer } else { integer << 1 };
            vec![integer, bits, negated, power, least ^ integer, least ^ negated]
        }
    };
    let values = centres.into_iter().flat_map(|it| [it, it.wrapping_add(1), it.wrapping_sub(1)]);
    values.map(|it| if let Domain::Below(bound) = domain { it % bound } else { it & all }).collect()
}
