//! Integer arithmetic and carry chains: sections 9.7.1 and 9.7.2.

use super::{Type, spellings};
use crate::form::{Expected, Forms};
use crate::values::{Domain, mask};

const TYPES: &str = "{u,s}{16,32,64}";

pub fn add_forms(forms: &mut Forms) {
    lanewise(forms);
    products(forms);
    dot_products(forms);
    carries(forms);
}

/// `None` where the ISA leaves the result open.
type Operation = fn(&[i128]) -> Option<i128>;

fn lanewise(forms: &mut Forms) {
    let pattern = format!(
        "{{{{add,sub,div,rem,min,max,sad}}.{TYPES},{{abs,neg}}.s{{16,32,64}},{{add,sub}}.sat.s32,\
         {{add,min,max}}.{{u,s}}16x2,{{min,max}}.relu.{{s32,s16x2}}}}"
    );
    for name in spellings(&pattern) {
        let (ty, saturates, relu) = (name.ty(), name.has("sat"), name.has("relu"));
        let (count, operation): (usize, Operation) = match name.opcode() {
            "add" => (2, |x| Some(x[0] + x[1])),
            "sub" => (2, |x| Some(x[0] - x[1])),
            "div" => (2, |x| x[0].checked_div(x[1])),
            "rem" => (2, |x| x[0].checked_rem(x[1])),
            "min" => (2, |x| Some(x[0].min(x[1]))),
            "max" => (2, |x| Some(x[0].max(x[1]))),
            "sad" => (3, |x| Some(x[2] + (x[0] - x[1]).abs())),
            "abs" => (1, |x| Some(x[0].abs())),
            _ => (1, |x| Some(-x[0])),
        };
        forms.add(&name, ty.bits(), &vec![ty.domain(); count], move |inputs| {
            Expected::by_lane(ty.lanes, ty.width, inputs, |lane| {
                match operation(&lane.iter().map(|bits| ty.value(*bits)).collect::<Vec<_>>()) {
                    None => Expected::Anything,
                    Some(result) if relu => Expected::integer(result.max(0)),
                    Some(result) => Expected::integer(ty.clamp_if(saturates, result)),
                }
            })
        });
        if matches!(name.opcode(), "div" | "rem") {
            forms.repeat_with_constants(&[[7], [0], [1], [16], [u64::MAX], [1 << (ty.width - 1)]]);
        }
    }
}

/// The upper or the lower half of a product, or all of it. Bits beyond the result may be wrong.
fn product(ty: Type, is_high: bool, a: u64, b: u64) -> i128 {
    let whole = ty.value(a).wrapping_mul(ty.value(b));
    if is_high { whole >> ty.width } else { whole }
}

fn products(forms: &mut Forms) {
    let pattern = format!(
        "{{{{mul,mad}}.{{{{lo,hi}}.{TYPES},wide.{{u,s}}{{16,32}}}},\
         {{mul,mad}}24.{{lo,hi}}.{{u,s}}32,mad{{,24}}.hi.sat.s32}}"
    );
    for name in spellings(&pattern) {
        let (ty, is_high, saturates) = (name.ty(), name.has("hi"), name.has("sat"));
        let result = if name.has("wide") { ty.with_width(2 * ty.width) } else { ty };
        let is_short = name.opcode().ends_with("24");
        let count = if name.opcode().starts_with("mad") { 3 } else { 2 };
        let inputs = [ty.domain(), ty.domain(), result.domain()];
        forms.add(&name, result.width, &inputs[..count], move |x| {
            let part = if is_short {
                product(ty.with_width(24), false, x[0], x[1]) >> if is_high { 16 } else { 0 }
            } else {
                product(ty, is_high, x[0], x[1])
            };
            let sum = part.wrapping_add(x.get(2).map_or(0, |addend| result.value(*addend)));
            Expected::integer(result.clamp_if(saturates, sum))
        });
        if count == 2 {
            forms.repeat_with_constants(&[[0xaaaa_aaaa_aaaa_aaab], [4], [u64::MAX]]);
        }
    }
}

fn dot_products(forms: &mut Forms) {
    for name in spellings("{dp4a,dp2a.lo,dp2a.hi}.{u,s}32.{u,s}32") {
        let terms = if name.opcode() == "dp4a" { 4 } else { 2 };
        let (left, right) = (name.types()[0].with_width(32 / terms), name.types()[1].with_width(8));
        let first = if name.has("hi") { 2 } else { 0 };
        forms.add(&name, 32, &[Domain::Integer(32); 3], move |x| {
            let term =
                |i| left.value(x[0] >> (i * left.width)) * right.value(x[1] >> ((first + i) * 8));
            Expected::integer((0..terms).map(term).sum::<i128>() + i128::from(x[2]))
        });
    }
}

/// The last input sets the carry flag, and a second result reads it back. A form without `.cc`
/// must leave it as it was. A subtraction is `a + !b + 1`: the ISA calls the flag a borrow, but
/// nvcc's 128-bit division relies on its being set when there is none.
fn carries(forms: &mut Forms) {
    let text = "add.cc.u32 $d, -1, $e; madc.hi.sat.s32 $d, $a, $b, $c;";
    let inputs = [Domain::Integer(32), Domain::Integer(32), Domain::Integer(32), Domain::Below(2)];
    let ty = Type::named("s32").expect("it is a type");
    forms.add_text("madc.hi.sat.s32", text, &[32], &inputs, move |x| {
        let sum = product(ty, true, x[0], x[1]) + ty.value(x[2]) + i128::from(x[3]);
        vec![Expected::integer(ty.clamp(sum))]
    });
    let pattern = "{{{add,sub}{.cc,c,c.cc},mad.{lo,hi}.cc,madc.{lo,hi}{,.cc}}.{u,s}{32,64},\
                   {addc,subc,madc.{lo,hi}}.{u,s}16}";
    for name in spellings(pattern) {
        let (ty, is_high, writes_flag) = (name.ty(), name.has("hi"), name.has("cc"));
        let (reads_flag, subtracts) = (name.opcode().ends_with('c'), name.0.starts_with("sub"));
        let multiplies = name.0.starts_with("mad");
        let (sources, flag) = if multiplies { ("$a, $b, $c", "$e") } else { ("$a, $b", "$c") };
        let text =
            format!("add.cc.u32 $p, -1, {flag}; {} $d, {sources}; addc.u32 $p, 0, 0;", name.0);
        let mut inputs = vec![ty.domain(); if multiplies { 3 } else { 2 }];
        inputs.push(Domain::Below(2));
        forms.add_text(&name, text, &[ty.width, 32], &inputs, move |x| {
            let (a, b, flag) = match *x {
                [a, b, c, flag] => (product(ty, is_high, a, b) as u64 & mask(ty.width), c, flag),
                _ => (x[0], x[1], x[2]),
            };
            let term = if subtracts { !b & mask(ty.width) } else { b };
            let carry = if reads_flag { flag } else { subtracts.into() };
            let total = i128::from(a) + i128::from(term) + i128::from(carry);
            let flag = if writes_flag { total >> ty.width } else { flag.into() };
            vec![Expected::integer(total), Expected::integer(flag)]
        });
    }
}
