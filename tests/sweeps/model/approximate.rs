//! The `.approx` and `.full` forms, held to the ISA's error bounds and tables of special cases.

use std::f64::consts::PI;

use super::spellings;
use crate::exact::{BF16, F16, F32, F64, Format};
use crate::form::{Expected, Forms};
use crate::values::Domain;

#[derive(Clone, Copy)]
enum Bound {
    /// From the correctly rounded result.
    Ulps(u64),
    /// As powers of two.
    Relative(f64),
    Absolute(f64),
    None,
}

pub fn add_forms(forms: &mut Forms) {
    let pattern = "{{rcp,sqrt,rsqrt,sin,cos,lg2,ex2}.approx{,.ftz}.f32,rsqrt.approx.f64,\
                   tanh.approx.{f32,{f16,bf16}{,x2}},ex2.approx.{f16,ftz.bf16}{,x2}}";
    for name in spellings(pattern) {
        let (ty, format, ftz, opcode) =
            (name.ty(), name.ty().float(), name.has("ftz"), name.opcode().to_owned());
        forms.add(&name, ty.bits(), &[ty.domain()], move |inputs| {
            Expected::by_lane(ty.lanes, ty.width, inputs, |lane| {
                let x = format.to_f64(format.flush_if(ftz, lane[0]));
                let (exact, bound) = function(&opcode, format, x);
                let is_tabulated = x == 0.0 || !x.is_finite();
                within(format, ftz, exact, if is_tabulated { Bound::Ulps(0) } else { bound })
            })
        });
    }
    for name in spellings("div.{approx,full}{,.ftz}.f32") {
        let (ftz, is_fast) = (name.has("ftz"), name.has("approx"));
        forms.add(&name, 32, &[Domain::Float(F32); 2], move |x| {
            let [a, b] = [x[0], x[1]].map(|bits| F32.to_f64(F32.flush_if(ftz, bits)));
            if is_fast && b.abs() > 126_f64.exp2() {
                return within(F32, ftz, a * 0_f64.copysign(b), Bound::Ulps(0));
            }
            if is_fast && b != 0.0 && b.abs() < (-126_f64).exp2() {
                return Expected::Anything;
            }
            within(F32, ftz, a / b, Bound::Ulps(if (a / b).is_normal() { 2 } else { 0 }))
        });
    }
    for name in spellings("{rcp,rsqrt}.approx.ftz.f64") {
        let opcode = name.opcode().to_owned();
        forms.add(&name, 64, &[Domain::Float(F64)], move |x| upper_word(&opcode, x[0]));
    }
}

fn function(opcode: &str, format: Format, x: f64) -> (f64, Bound) {
    let angular = match x.abs() / PI {
        ..=2.0 => Bound::Absolute(-20.5),
        ..=100.0 => Bound::Absolute(-14.7),
        _ => Bound::None,
    };
    match (opcode, format) {
        ("rcp", _) => (x.recip(), Bound::Ulps(1)),
        ("sqrt", _) => (x.sqrt(), Bound::Relative(-23.0)),
        // The ISA gives no bound. CUDA's `rsqrt` has one ulp, and so has the host's value here.
        ("rsqrt", F64) => (x.sqrt().recip(), Bound::Ulps(2)),
        ("rsqrt", _) => (x.sqrt().recip(), Bound::Relative(-22.9)),
        ("sin", _) => (x.sin(), angular),
        ("cos", _) => (x.cos(), angular),
        ("lg2", _) if 0.5 < x && x < 2.0 => (x.log2(), Bound::Absolute(-22.0)),
        ("lg2", _) => (x.log2(), Bound::Relative(-22.0)),
        ("ex2", F16) => (x.exp2(), Bound::Relative(-9.9)),
        ("ex2", BF16) => (x.exp2(), Bound::Relative(-7.0)),
        ("ex2", _) => (x.exp2(), Bound::Ulps(2)),
        (_, F16) => (x.tanh(), Bound::Absolute(-10.987)),
        (_, BF16) => (x.tanh(), Bound::Absolute(-8.0)),
        _ if x.abs() < f32::MIN_POSITIVE.into() => (x, Bound::Ulps(0)),
        _ => (x.tanh(), Bound::Relative(-11.0)),
    }
}

fn within(format: Format, ftz: bool, exact: f64, bound: Bound) -> Expected {
    let rounded = format.nearest(exact);
    let magnitude = format.absolute(rounded);
    let (near, size) = (format.to_f64(magnitude), exact.abs());
    let (low, high) = match bound {
        Bound::None => return Expected::Anything,
        _ if !exact.is_finite() => return Expected::float(format, rounded),
        Bound::Ulps(0) => return Expected::Bits(format.flush_if(ftz, rounded)),
        Bound::Ulps(ulps) => (
            format.to_f64(magnitude.saturating_sub(ulps)),
            format.to_f64((magnitude + ulps).min(format.infinity())),
        ),
        Bound::Absolute(power) => (size - power.exp2(), size + power.exp2()),
        Bound::Relative(power) => {
            // No relative bound can hold among the subnormal numbers.
            let error = (size * power.exp2()).max(format.to_f64(1));
            (size - error, size + error)
        }
    };
    let may_flush = ftz && low < format.to_f64(format.smallest_normal());
    let (low, high) = (low.min(if may_flush { 0.0 } else { near }), high.max(near));
    let (low, high) = if exact < 0.0 { (-high, -low) } else { (low, high) };
    Expected::Between { format, low, high, ftz }
}

/// These read and write only the upper word. The ISA gives no bound; this allows two of its ulps.
fn upper_word(opcode: &str, bits: u64) -> Expected {
    const UPPER: Format = Format::new(11, 20, crate::exact::Specials::Ieee);
    const NAN: Expected = Expected::Bits(0x7fff_ffff_0000_0000);
    let x = UPPER.to_f64(UPPER.flush_if(true, bits >> 32));
    let exact = function(opcode, F64, x).0;
    if exact.is_nan() {
        return NAN;
    }
    let upper = within(UPPER, true, exact, Bound::Ulps(if x.is_normal() { 2 } else { 0 }));
    let result = Expected::Lanes(vec![Expected::Bits(0), upper]);
    // A NaN whose payload lies in the lower word alone looks like infinity.
    if F64.is_nan(bits) { Expected::Either(vec![result, NAN]) } else { result }
}
