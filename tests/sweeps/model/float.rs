//! Exactly rounded floating-point arithmetic in all precisions: sections 9.7.3 to 9.7.5.

use super::{Spelling, spellings};
use crate::exact::{F32, F64, Format, Rounding, Value};
use crate::form::{Expected, Forms};
use crate::values::Domain;

pub fn add_forms(forms: &mut Forms) {
    arithmetic(forms);
    contraction(forms);
    signs(forms);
    extremes(forms);
    classes(forms);
}

/// The modifiers that turn an exact value into a result.
#[derive(Clone, Copy)]
pub struct Finish {
    pub rounding: Rounding,
    pub ftz: bool,
    pub saturates: bool,
    pub stays_finite: bool,
    pub relu: bool,
}

impl Finish {
    pub fn of(name: &Spelling) -> Self {
        Self {
            rounding: name.rounding(),
            ftz: name.has("ftz"),
            saturates: name.has("sat"),
            stays_finite: name.has("satfinite"),
            relu: name.has("relu"),
        }
    }

    /// A NaN comes out canonical.
    pub fn apply(self, format: Format, value: Value) -> u64 {
        let mut bits = format.flush_if(self.ftz, format.encode(value, self.rounding));
        // Others report that cards judge an f32 after rounding it with an unlimited exponent.
        let unlimited = Format { exponent_bits: F64.exponent_bits, ..F32 };
        let is_tiny = || {
            let least_normal = unlimited.nearest(f32::MIN_POSITIVE.into());
            unlimited.absolute(unlimited.encode(value, self.rounding)) < least_normal
        };
        if self.ftz && format == F32 && is_tiny() {
            bits &= format.sign();
        }
        let (sign, magnitude) = (bits & format.sign(), format.absolute(bits));
        match value {
            Value::Nan if self.saturates => 0,
            Value::Nan => bits,
            _ if sign != 0 && (self.saturates || self.relu) => 0,
            _ if self.saturates => bits.min(format.one()),
            _ if self.stays_finite => sign | magnitude.min(format.largest()),
            _ => bits,
        }
    }
}

type Operation = fn(&[Value], Rounding) -> Value;

fn arithmetic(forms: &mut Forms) {
    let pattern = "{{add,sub,mul}{{,.rn,.rz,.rm,.rp}{{,.ftz}{.f32,.sat.f32,.f32x2},.f64},\
                   {,.rn}{{,.ftz}{,.sat}.f16,.bf16}{,x2}},\
                   {fma,mad}.r{n,z,m,p}{{,.ftz}{,.sat}.f32,.f64},fma.r{n,z,m,p}{,.ftz}.f32x2,\
                   fma{.rn{,.ftz}{,.sat,.relu}.f16,.r{n,z,m,p}{,.relu}.bf16}{,x2},rcp.r{n,z,m,p}.ftz.f64,\
                   {div,rcp,sqrt}.r{n,z,m,p}{{,.ftz}.f32,.f64},\
                   {{add,sub}{,.rn,.rz,.rm,.rp},fma.r{n,z,m,p}}{,.sat}.f32.{f16,bf16}}";
    for name in spellings(pattern) {
        let (ty, finish) = (name.ty(), Finish::of(&name));
        let (count, operation): (usize, Operation) = match name.opcode() {
            "add" => (2, |x, rounding| x[0].plus(x[1], rounding)),
            "sub" => (2, |x, rounding| x[0].plus(x[1].negated(), rounding)),
            "mul" => (2, |x, _| x[0].times(x[1])),
            "div" => (2, |x, _| x[0].over(x[1])),
            "rcp" => (1, |x, _| Value::integer(1).over(x[0])),
            "sqrt" => (1, |x, _| x[0].root()),
            _ => (3, |x, rounding| x[0].times(x[1]).plus(x[2], rounding)),
        };
        // In mixed precision, all sources but the last have the second type.
        let mut sources = vec![*name.types().last().expect("there is a type"); count - 1];
        sources.push(ty);
        let domains: Vec<Domain> = sources.iter().map(|source| source.domain()).collect();
        forms.add(&name, ty.bits(), &domains, move |inputs| {
            Expected::by_lane(ty.lanes, ty.width, inputs, |lane| {
                let values: Vec<Value> = (sources.iter().zip(lane))
                    .map(|(ty, bits)| ty.float().decode(ty.float().flush_if(finish.ftz, *bits)))
                    .collect();
                let bits = finish.apply(ty.float(), operation(&values, finish.rounding));
                if finish.relu { Expected::Bits(bits) } else { Expected::float(ty.float(), bits) }
            })
        });
        // Operands that tempt an optimiser into identities that fail for zeros, NaN or `.ftz`.
        if count > 1
            && ty.width >= 32
            && ty.lanes == 1
            && name.types().len() == 1
            && !finish.saturates
        {
            forms.repeat_with_constants(
                &[0.0, -0.0, 1.0, 3.0].map(|value| [ty.float().nearest(value)]),
            );
        }
    }
}

/// A product and a sum may fuse only when neither names a rounding.
fn contraction(forms: &mut Forms) {
    for name in spellings("mul{,.rn}.{f16,bf16,f32,f64}") {
        for sum in ["add", "add.rn"] {
            let (ty, format) = (name.ty(), name.ty().float());
            let suffix = name.modifiers().last().expect("there is a type");
            let text = format!("{} $d, $a, $b; {sum}.{suffix} $d, $d, $c;", name.0);
            let may_fuse = !name.has("rn") && sum == "add";
            let label = format!("{} then-{}", name.0, sum.replace('.', "-"));
            forms.add_text(label, text, &[ty.width], &[ty.domain(); 3], move |x| {
                let round = |value| format.encode(value, Rounding::Nearest);
                let exact = format.decode(x[0]).times(format.decode(x[1]));
                let products = [format.decode(round(exact)), exact];
                let results = products[..1 + usize::from(may_fuse)].iter().map(|product| {
                    Expected::float(
                        format,
                        round(product.plus(format.decode(x[2]), Rounding::Nearest)),
                    )
                });
                vec![Expected::Either(results.collect())]
            });
        }
    }
}

fn signs(forms: &mut Forms) {
    for name in spellings("{abs,neg}{{,.ftz}.{f32,f16,f16x2},.f64,.bf16,.bf16x2}") {
        let (ty, format, ftz, negates) =
            (name.ty(), name.ty().float(), name.has("ftz"), name.opcode() == "neg");
        forms.add(&name, ty.bits(), &[ty.domain()], move |inputs| {
            Expected::by_lane(ty.lanes, ty.width, inputs, |x| match format.flush_if(ftz, x[0]) {
                bits if negates => Expected::float(format, bits ^ format.sign()),
                // The ISA passes it through, and lets future implementations clear its sign.
                bits if format == F64 && format.is_nan(bits) => {
                    Expected::Either([bits, format.absolute(bits)].map(Expected::Bits).into())
                }
                bits => Expected::float(format, format.absolute(bits)),
            })
        });
    }
    for format in [F32, F64] {
        forms.add(
            format!("copysign.f{}", format.bits()),
            format.bits(),
            &[Domain::Float(format); 2],
            move |x| Expected::Bits((x[0] & format.sign()) | format.absolute(x[1])),
        );
    }
}

fn extremes(forms: &mut Forms) {
    let pairs = "{min,max}{.f64,{,.ftz}{,.NaN}{,.xorsign.abs}.{f32,f16,f16x2},{,.NaN}{,.xorsign.abs}.bf16{,x2}}";
    for (pattern, count) in [(pairs, 2), ("{min,max}{,.ftz}{,.NaN}{,.abs}.f32", 3)] {
        for name in spellings(pattern) {
            let (ty, format, is_max) = (name.ty(), name.ty().float(), name.opcode() == "max");
            let [ftz, keeps_nan, is_absolute, xors] =
                ["ftz", "NaN", "abs", "xorsign"].map(|word| name.has(word));
            forms.add(&name, ty.bits(), &vec![ty.domain(); count], move |inputs| {
                Expected::by_lane(ty.lanes, ty.width, inputs, |x| {
                    let mut numbers: Vec<u64> = (x.iter().filter(|bits| !format.is_nan(**bits)))
                        .map(|bits| {
                            format.flush_if(
                                ftz,
                                if is_absolute { format.absolute(*bits) } else { *bits },
                            )
                        })
                        .collect();
                    numbers.sort_by(|a, b| format.to_f64(*a).total_cmp(&format.to_f64(*b)));
                    let sign = if xors { (x[0] ^ x[1]) & format.sign() } else { 0 };
                    match if is_max { numbers.last() } else { numbers.first() } {
                        _ if keeps_nan && numbers.len() < count => {
                            Expected::Bits(format.canonical_nan())
                        }
                        Some(bits) => Expected::Bits(bits | sign),
                        None => Expected::AnyNan(format),
                    }
                })
            });
            if count == 3 {
                forms.0.last_mut().expect("it was just added").name += " three";
            }
        }
    }
}

fn classes(forms: &mut Forms) {
    for name in spellings("testp.{finite,infinite,number,notanumber,normal,subnormal}.f{32,64}") {
        let (format, class) =
            (name.ty().float(), name.modifiers().next().expect("a class").to_owned());
        forms.add(&name, 1, &[Domain::Float(format)], move |x| {
            let (value, is_subnormal) = (format.to_f64(x[0]), format.is_subnormal(x[0]));
            Expected::truth(match class.as_str() {
                "finite" => value.is_finite(),
                "infinite" => value.is_infinite(),
                "number" => !value.is_nan(),
                "notanumber" => value.is_nan(),
                // The ISA counts zeros as normal.
                "normal" => value.is_finite() && !is_subnormal,
                _ => is_subnormal,
            })
        });
    }
}
