//! `cvt` and `cvt.pack`: sections 9.7.9.21 and 9.7.9.22.

use super::float::Finish;
use super::spellings;
use crate::exact::{BF16, F16, F32, F64, Format, Specials, TF32, Value};
use crate::form::{Expected, Forms};
use crate::values::{Domain, mask};

const INTEGERS: &str = "{u,s}{8,16,32,64}";

pub fn add_forms(forms: &mut Forms) {
    between_integers(forms);
    with_integers(forms);
    between_floats(forms);
    packed_floats(forms);
    scale_factors(forms);
    packed_integers(forms);
}

/// Registers wider than the types: a source's upper bits are ignored, and a result is extended.
fn between_integers(forms: &mut Forms) {
    for name in spellings(&format!("cvt{{,.sat}}.{INTEGERS}.{INTEGERS}")) {
        let (to, from, saturates) = (name.types()[0], name.types()[1], name.has("sat"));
        let always_fits =
            [i128::MIN, i128::MAX].iter().all(|end| to.clamp(from.clamp(*end)) == from.clamp(*end));
        if saturates && always_fits {
            continue;
        }
        for (least, label) in [(8, ""), (32, " wider"), (64, " widest")] {
            if label.is_empty() || to.width.min(from.width) < least {
                let text = format!("{} $d, $a;", name.0);
                let source = Domain::Integer(from.width.max(least));
                forms.add_text(
                    name.0.clone() + label,
                    text,
                    &[to.width.max(least)],
                    &[source],
                    move |x| {
                        vec![Expected::integer(
                            to.value(to.clamp_if(saturates, from.value(x[0])) as u64),
                        )]
                    },
                );
            }
        }
    }
}

/// Values of 8 bits live in registers of 16, as compilers keep them. With bf16, ptxas forbids that.
fn register_width(integer: u32, other: Format) -> u32 {
    if other == BF16 { integer } else { integer.max(16) }
}

fn with_integers(forms: &mut Forms) {
    let pattern = format!(
        "cvt.r{{n,z,m,p}}{{{{,.sat}}.{{f16,f64}},{{,.ftz}}{{,.sat}}.f32,.bf16}}.{INTEGERS}"
    );
    for name in spellings(&pattern) {
        let (to, from, finish) = (name.types()[0], name.types()[1], Finish::of(&name));
        forms.add(
            &name,
            to.width,
            &[Domain::Integer(register_width(from.width, to.float()))],
            move |x| Expected::Bits(finish.apply(to.float(), Value::integer(from.value(x[0])))),
        );
    }
    let sources = format!(
        "{{,.sat}}.{INTEGERS}.{{f16,f64}},{{,.ftz}}{{,.sat}}.{INTEGERS}.f32,.{INTEGERS}.bf16"
    );
    for name in spellings(&format!("cvt.r{{n,z,m,p}}i{{{sources}}}")) {
        let (to, from, finish) = (name.types()[0], name.types()[1].float(), Finish::of(&name));
        forms.add(&name, register_width(to.width, from), &[Domain::Float(from)], move |x| {
            Expected::integer(
                match from.decode(from.flush_if(finish.ftz, x[0])).to_integer(finish.rounding) {
                    Some(value) => to.clamp(value),
                    None if from == F64 || to.width == 64 => to.value(1 << (to.width - 1)),
                    None => 0,
                },
            )
        });
    }
}

fn between_floats(forms: &mut Forms) {
    let pattern = "cvt{{,.rni,.rzi,.rmi,.rpi}{{,.sat}.{f16.f16,f64.f64},{,.ftz}{,.sat}.f32.f32,.bf16.bf16},\
                   {,.ftz}{,.sat}.{f32.f16,f64.f32},{,.sat}.f64.f16,{,.ftz}.f32.bf16,.f64.bf16,\
                   .r{n,z,m,p}{{,.ftz}{,.sat}.{f16.f32,f32.f64},{,.sat}.f16.f64,{,.ftz}.bf16.f32,.bf16.f64},\
                   .r{n,z,m,p}.{f32,f64}.bf16,\
                   {,.rn,.rz,.rm,.rp}.{f16.bf16,bf16.f16},\
                   .r{n,z}{.relu,.satfinite,.relu.satfinite}.{f16,bf16}.f32}";
    for name in spellings(pattern) {
        let (to, from, finish) =
            (name.types()[0].float(), name.types()[1].float(), Finish::of(&name));
        let is_integral = name.one_of(&["rni", "rzi", "rmi", "rpi"]).is_some();
        forms.add(&name, to.bits(), &[Domain::Float(from)], move |x| {
            // Others report that cards do not flush what they narrow to f16.
            let value = from.decode(from.flush_if(finish.ftz && from == F32 && to != F16, x[0]));
            let value = if is_integral { value.integral(finish.rounding) } else { value };
            let bits = Finish { ftz: finish.ftz && to == F32, ..finish }.apply(to, value);
            if finish.relu { Expected::Bits(bits) } else { Expected::float(to, bits) }
        });
    }
    for name in spellings("cvt.{rna{,.satfinite},r{n,z}{,.satfinite}{,.relu}}.tf32.f32") {
        let finish = Finish::of(&name);
        forms.add(&name, 32, &[Domain::Float(F32)], move |x| {
            Expected::float(F32, finish.apply(TF32, F32.decode(x[0])) << 13)
        });
    }
}

/// A packed type's format, and the width of one lane.
fn lane_of(name: &str) -> (Format, u32) {
    match name.trim_end_matches("x2") {
        "f32" => (F32, 32),
        "f16" => (F16, 16),
        "bf16" => (BF16, 16),
        "e5m2" => (Format::new(5, 2, Specials::Ieee), 8),
        "e4m3" => (Format::new(4, 3, Specials::OneNan), 8),
        "e3m2" => (Format::new(3, 2, Specials::None), 8),
        "e2m3" => (Format::new(2, 3, Specials::None), 8),
        "e2m1" => (Format::new(2, 1, Specials::None), 4),
        other => unreachable!("{other} is no packed format"),
    }
}

fn packed_floats(forms: &mut Forms) {
    let pattern = "cvt{.r{n,z}{,.relu}{,.satfinite}.{f16,bf16}x2.f32,\
                   .rn.satfinite{,.relu}.{e4m3,e5m2,e3m2,e2m3,e2m1}x2.{f32,f16x2,bf16x2},\
                   .rn{,.relu}.f16x2.{e4m3,e5m2,e3m2,e2m3,e2m1}x2}";
    for name in spellings(pattern) {
        let mut types = name.0.rsplit('.').map(lane_of);
        let ((from, from_width), (to, to_width)) =
            types.next().zip(types.next()).expect("two types");
        let inputs = match from_width {
            32 => vec![Domain::Float(F32); 2],
            16 => vec![Domain::FloatPair(from)],
            _ => vec![Domain::Integer(2 * from_width)],
        };
        let finish = Finish::of(&name);
        forms.add(&name, 2 * to_width, &inputs, move |x| {
            let lanes = if from == F32 {
                [x[1], x[0]]
            } else {
                [x[0] & mask(from_width), x[0] >> from_width]
            };
            let convert = |bits| match finish.apply(to, from.decode(bits)) {
                // The two bits above a 6-bit value must be zero.
                _ if bits > mask(from.bits()) => Expected::Anything,
                result if to_width == 16 && !finish.relu => Expected::float(to, result),
                result => Expected::Bits(result),
            };
            Expected::Lanes(lanes.map(convert).into())
        });
    }
}

/// `ue8m0` holds the powers of two from -127 to 127, and NaN.
fn scale_factors(forms: &mut Forms) {
    for name in spellings("cvt.r{z,p}{,.satfinite}.ue8m0x2.{f32,bf16x2}") {
        let (from, rounds_up, stays_finite) = (name.ty(), name.has("rp"), name.has("satfinite"));
        let convert = move |bits| {
            let size = from.float().to_f64(bits).abs();
            let is_above = |code: &u64| (*code as f64 - 127.0).exp2() >= size;
            let is_below = |code: &u64| (*code as f64 - 127.0).exp2() <= size;
            let codes: Vec<u64> = (0..=255).collect();
            let code = match rounds_up {
                true => codes.partition_point(|code| !is_above(code)),
                false => codes.partition_point(is_below).saturating_sub(1),
            };
            Expected::Bits(if size.is_nan() {
                255
            } else {
                code.min(255 - usize::from(stays_finite)) as u64
            })
        };
        forms.add(&name, 16, &vec![from.domain(); 2 / from.lanes as usize], move |x| {
            let lanes = if from.lanes == 1 { [x[1], x[0]] } else { [x[0] & 0xffff, x[0] >> 16] };
            Expected::Lanes(lanes.map(convert).into())
        });
    }
    forms.add("cvt.rn.bf16x2.ue8m0x2", 32, &[Domain::Integer(16)], |inputs| {
        Expected::by_lane(2, 8, inputs, |x| match x[0] {
            255 => Expected::AnyNan(BF16),
            code => Expected::Bits(BF16.nearest((code as f64 - 127.0).exp2())),
        })
    });
}

fn packed_integers(forms: &mut Forms) {
    for name in spellings("cvt.pack.sat.{{u,s}16.s32,{u,s}{2,4,8}.s32.b32}") {
        let (to, from) = (name.types()[0], name.types()[1]);
        let inputs =
            vec![if to.width < 8 { Domain::Count } else { from.domain() }; name.types().len()];
        forms.add(&name, 32, &inputs, move |x| {
            let narrow = |bits| to.clamp(from.value(bits)) as u64 & mask(to.width);
            let rest = x.get(2).copied().unwrap_or(0);
            Expected::Bits((rest << to.width | narrow(x[0])) << to.width | narrow(x[1]))
        });
    }
}
