//! Givens rotations, plain and modified, as BLAS defines them.

use crate::launch::Grid;
use crate::ptx::{Number, Operand, Reg, either_way, exit_if, position_below, repeat, when};
use crate::{Matrix, Queue, Result, Scalar};

const ONE_THREAD: Grid = Grid { blocks: [1; 3], threads: [1; 2] };
/// The modified rotation keeps its weights between this one's square and the inverse of that.
const GAMMA: f64 = 4096.0;

pub fn rotate(
    queue: &Queue,
    length: i64,
    vectors: [Matrix; 2],
    [cosine, sine]: [Scalar; 2],
) -> Result {
    let arguments = (length, vectors, cosine, sine);
    queue.launch(
        "rotate",
        Grid::of_elements([length, 1, 1]),
        arguments,
        |(length, vectors, cosine, sine)| {
            let [at] = position_below([length]);
            let places = vectors.map(|it| it.own().at(at, 0));
            let ([x, y], cosine, sine) =
                (places.map(|it| it.get()), Number::from(cosine.get().re), sine.get());
            places[0].put(cosine * x + sine * y);
            places[1].put(cosine * y - sine.conjugate() * x);
        },
    )
}

/// The parameters are a flag, and a 2 x 2 matrix by columns, of which the flag may imply some elements.
pub fn rotate_modified(
    queue: &Queue,
    length: i64,
    vectors: [Matrix; 2],
    parameters: [Scalar; 5],
) -> Result {
    let arguments = (length, vectors, parameters);
    queue.launch(
        "rotate_modified",
        Grid::of_elements([length, 1, 1]),
        arguments,
        |(length, vectors, parameters)| {
            let [at] = position_below([length]);
            let [flag, given @ ..] = parameters.map(|it| it.get().re);
            exit_if(flag.eq(-2));
            let (h, places) = (completed(flag, given), vectors.map(|it| it.own().at(at, 0)));
            let [x, y] = places.map(|it| it.get().re);
            places[0].put((x * h[0] + y * h[2]).into());
            places[1].put((x * h[1] + y * h[3]).into());
        },
    )
}

fn completed(flag: Reg, h: [Reg; 4]) -> [Reg; 4] {
    let (has_diagonal, has_others) = (!flag.eq(0), flag.le(0));
    [
        has_diagonal.select(h[0], 1),
        has_others.select(h[1], -1),
        has_others.select(h[2], 1),
        has_diagonal.select(h[3], 1),
    ]
}

/// The numbers are a, b, the cosine and the sine.
pub fn construct(queue: &Queue, numbers: [Matrix; 4]) -> Result {
    queue.launch("construct_rotation", ONE_THREAD, numbers, |numbers| {
        let [first, second, cosine, sine] = numbers.map(|it| it.own());
        let (a, b) = (first.get(), second.get());
        let (norm, one) =
            (Number::complex(a.magnitude(), b.magnitude()).magnitude(), 1.as_a(a.re.ty));
        if a.im.is_some() {
            return either_way(a.is_zero(), |is_zero| {
                let phase = a / a.magnitude().into();
                cosine.put(Number::from(a.magnitude() / norm).only_if(!a.is_zero()));
                sine.put(if is_zero { one.into() } else { phase * b.conjugate() / norm.into() });
                first.put(if is_zero { b } else { phase * norm.into() });
            });
        }
        let is_a_larger = a.re.abs().gt(b.re.abs());
        let r = is_a_larger.select(a.re, b.re).lt(0).select(-norm, norm);
        let (c, s) = (norm.eq(0).select(one, a.re / r), (!norm.eq(0)).select(b.re / r, 0));
        let z = (is_a_larger | norm.eq(0)).select(s, c.eq(0).select(one, one / c));
        [(first, r), (second, z), (cosine, c), (sine, s)]
            .into_iter()
            .for_each(|(place, it)| place.put(it.into()));
    })
}

/// The numbers are d1, d2, x1, y1 and the vector of parameters.
pub fn construct_modified(queue: &Queue, numbers: [Matrix; 5]) -> Result {
    queue.launch("construct_modified_rotation", ONE_THREAD, numbers, |numbers| {
        let [places @ .., parameters] = numbers.map(|it| it.own());
        let [d1, d2, x, y] = places.map(|it| it.get().re);
        let (p1, p2, one) = (d1 * x, d2 * y, 1.as_a(x.ty));
        let is_identity = d1.ge(0) & p2.eq(0);
        when(is_identity, || parameters.put((one * -2).into()));
        exit_if(is_identity);

        let keeps_order = (p1 * x).abs().gt((p2 * y).abs());
        let flag = (!keeps_order).select(one, 0);
        let h = completed(flag, [p1 / p2, -y / x, p2 / p1, x / y]);
        let u = h[0] * h[3] - h[1] * h[2];
        let fails = d1.lt(0) | (keeps_order & u.le(0)) | (!keeps_order & (p2 * y).lt(0));
        let [d1, d2, x] = [
            keeps_order.select(d1, d2) / u,
            keeps_order.select(d2, d1) / u,
            keeps_order.select(x, y) * u,
        ];
        let ([d1, d2, x], h) =
            ([d1, d2, x].map(|it| (!fails).select(it, 0)), h.map(|it| (!fails).select(it, 0)));
        let flag = (!fails).select(flag, -1);

        for (weight, scaled) in [(d1, &[x, h[0], h[2]][..]), (d2, &[h[1], h[3]])] {
            repeat(|| {
                let (is_small, is_large) =
                    (weight.abs().le(GAMMA.powi(-2)), weight.abs().ge(GAMMA.powi(2)));
                let is_off = (is_small | is_large) & !(weight * 2).eq(weight);
                when(is_off, || {
                    let scale = is_small.select(one / GAMMA, GAMMA);
                    flag.set(-1);
                    weight.set(weight / (scale * scale));
                    scaled.iter().for_each(|&it| it.set(it * scale));
                });
                is_off
            });
        }
        places.into_iter().zip([d1, d2, x]).for_each(|(place, it)| place.put(it.into()));
        parameters.put(flag.into());
        for (at, value) in (1_i64..).zip(h) {
            let is_implied = flag.eq(i64::from(at == 2 || at == 3));
            when(!is_implied, || parameters.at(at, 0).put(value.into()));
        }
    })
}
