//! The video instructions: section 9.7.18. Selectors are drawn at random for each spelling.

use ptxe_tests::Random;

use super::compare::holds;
use super::{Spelling, Type, spellings};
use crate::form::{Expected, Forms};
use crate::values::{Domain, mask};

const WORD: Domain = Domain::Integer(32);
const PARTS: [&str; 7] = ["", ".b0", ".b1", ".b2", ".b3", ".h0", ".h1"];
const COMPARISONS: [&str; 6] = ["eq", "ne", "lt", "le", "gt", "ge"];
const UNSIGNED: Type = Type { width: 32, lanes: 1, is_signed: false, format: None };

pub fn add_forms(forms: &mut Forms) {
    let mut random = Random::new(18);
    let scalar = "{v{add,sub,absdiff,min,max}.{u,s}32.{u,s}32.{u,s}32{,.sat},\
                  vsh{l,r}.{u,s}32.{u,s}32.u32{,.sat}.{clamp,wrap},\
                  vset.{u,s}32.{u,s}32.{eq,ne,lt,le,gt,ge}}";
    for name in spellings(scalar) {
        add_scalar(forms, &name, ["", "", ""]);
        add_scalar(forms, &name, [&PARTS[1..], &PARTS, &PARTS].map(|parts| *random.pick(parts)));
    }
    for name in spellings(&format!("{scalar}.{{add,min,max}}")) {
        add_scalar(forms, &name, [&[""][..], &PARTS, &PARTS].map(|parts| *random.pick(parts)));
    }
    for name in spellings("vmad.{u,s}32.{u,s}32.{u,s}32{,.po}{,.sat}{,.shr7,.shr15}") {
        let signs: &[&str] =
            if name.has("po") { &["+++"] } else { &["+++", "-++", "+-+", "--+", "++-", "---"] };
        add_multiply(forms, &name, ["", ""], "+++");
        add_multiply(
            forms,
            &name,
            [0; 2].map(|_| *random.pick(&PARTS)),
            random.pick::<&str>(signs),
        );
    }
    let parallel = "{v{add,sub,avrg,absdiff,min,max}{2,4}.{u,s}32.{u,s}32.{u,s}32{,.sat,.add},\
                    vset{2,4}.{u,s}32.{u,s}32.{eq,ne,lt,le,gt,ge}{,.add}}";
    for name in spellings(parallel) {
        add_parallel(forms, &name, None);
        add_parallel(forms, &name, Some(&mut random));
    }
}

/// The types of the result and of both sources. A comparison's result is unsigned.
fn types(name: &Spelling) -> [Type; 3] {
    match name.types()[..] {
        [result, a, b] => [result, a, b],
        [a, b] => [UNSIGNED, a, b],
        _ => unreachable!("{} has two or three types", name.0),
    }
}

/// The width and the position of a selector's part.
fn place(selector: &str) -> (u32, u32) {
    match selector.as_bytes() {
        [_, b'b', index] => (8, 8 * u32::from(index - b'0')),
        [_, b'h', index] => (16, 16 * u32::from(index - b'0')),
        _ => (32, 0),
    }
}

fn part(ty: Type, selector: &str, bits: u64) -> i128 {
    let (width, position) = place(selector);
    ty.with_width(width).value(bits >> position)
}

fn primary(name: &Spelling) -> impl Fn(i128, i128) -> i128 + use<> {
    let opcode = name.opcode().trim_end_matches(['2', '4']).to_owned();
    let (comparison, clamps) = (name.one_of(&COMPARISONS), name.has("clamp"));
    move |a, b| {
        let count = if clamps { b.min(32) } else { b & 31 };
        match (opcode.as_str(), comparison) {
            (_, Some(comparison)) => holds(comparison, Some(a.cmp(&b))).into(),
            ("vadd", _) => a + b,
            ("vsub", _) => a - b,
            ("vavrg", _) => (a + b + i128::from(a + b >= 0)) >> 1,
            ("vabsdiff", _) => (a - b).abs(),
            ("vmin", _) => a.min(b),
            ("vmax", _) => a.max(b),
            ("vshl", _) => a << count,
            _ => a >> count,
        }
    }
}

fn fits(value: i128, signed_bits: u32) -> bool {
    matches!(value >> (signed_bits - 1), 0 | -1)
}

fn add_scalar(forms: &mut Forms, name: &Spelling, selectors: [&'static str; 3]) {
    let ([result, left, right], [merged, a, b]) = (types(name), selectors);
    let (operation, saturates) = (primary(name), name.has("sat"));
    let second = name.one_of(&["add", "min", "max"]);
    let has_third = second.is_some() || !merged.is_empty();
    let text =
        format!("{} $d{merged}, $a{a}, $b{b}{};", name.0, if has_third { ", $c" } else { "" });
    let shifts = name.opcode().starts_with("vsh") && b.is_empty();
    let inputs = [WORD, if shifts { Domain::Count } else { WORD }, WORD];
    let label = format!("{}{}", name.0, if merged.is_empty() { "" } else { " merge" });
    forms.add_text(label, text, &[32], &inputs[..2 + usize::from(has_third)], move |x| {
        let (width, position) = place(merged);
        let exact = operation(part(left, a, x[0]), part(right, b, x[1]));
        let value = result.with_width(width).clamp_if(saturates, exact);
        let third = x.get(2).map_or(0, |bits| result.value(*bits));
        let field = i128::from(mask(width) << position);
        vec![match second {
            // The ISA holds these in 34 and 33 bits, and does not say what more bits become.
            _ if saturates && !fits(exact, 34) => Expected::Anything,
            Some("min" | "max") if !fits(value, 33) => Expected::Anything,
            Some("add") => Expected::integer(value + third),
            Some("min") => Expected::integer(value.min(third)),
            Some(_) => Expected::integer(value.max(third)),
            None => Expected::integer(((value << position) & field) | (third & !field)),
        }]
    });
}

fn add_multiply(forms: &mut Forms, name: &Spelling, [a, b]: [&'static str; 2], signs: &str) {
    let ([_, left, right], saturates) = (types(name), name.has("sat"));
    let sign = |index: usize| signs[index..=index].trim_matches('+');
    let text = format!("{} $d, {}$a{a}, {}$b{b}, {}$c;", name.0, sign(0), sign(1), sign(2));
    let (negates_product, negates_third) = (sign(0) != sign(1), sign(2) == "-");
    let is_signed = left.is_signed || right.is_signed || negates_product || negates_third;
    let result = Type { is_signed, ..UNSIGNED };
    let shift = 7 * u32::from(name.has("shr7")) + 15 * u32::from(name.has("shr15"));
    let one = i128::from(name.has("po"));
    forms.add_text(format!("{} {signs}", name.0), text, &[32], &[WORD; 3], move |x| {
        let product = part(left, a, x[0]) * part(right, b, x[1]);
        let finish = |third: i128| {
            let sum = if negates_product { -product } else { product } + one;
            let sum = if negates_third { sum - third } else { sum + third } >> shift;
            if saturates && is_signed && !fits(sum, 64) {
                return Expected::Anything;
            }
            Expected::integer(result.clamp_if(saturates, sum))
        };
        let mut choices = vec![finish(result.value(x[2]))];
        // The ISA's prose subtracts an unsigned value here, and its pseudocode a signed one.
        if negates_third && !left.is_signed && !right.is_signed {
            choices.push(finish(x[2].into()));
        }
        vec![Expected::Either(choices)]
    });
}

fn add_parallel(forms: &mut Forms, name: &Spelling, random: Option<&mut Random>) {
    let (lanes, letter) = if name.opcode().ends_with('2') { (2, 'h') } else { (4, 'b') };
    let width = 32 / lanes;
    let [result, left, right] = types(name).map(|ty| ty.with_width(width));
    let (operation, saturates, accumulates) = (primary(name), name.has("sat"), name.has("add"));
    let [mut written, mut a, mut b]: [Vec<u32>; 3] =
        [0..lanes, 0..lanes, lanes..2 * lanes].map(Iterator::collect);
    let (mut label, mut text) = (name.0.clone(), format!("{} $d, $a, $b, $c;", name.0));
    if let Some(random) = random {
        let chosen = 1 + random.below(mask(lanes));
        written.retain(|lane| (chosen >> lane) & 1 == 1);
        a.iter_mut()
            .chain(&mut b)
            .for_each(|lane| *lane = random.below(2 * u64::from(lanes)) as u32);
        let digits = |lanes: &[u32]| lanes.iter().rev().map(u32::to_string).collect::<String>();
        let [d, a, b] = [&written, &a, &b].map(|lanes| format!(".{letter}{}", digits(lanes)));
        text = format!("{} $d{d}, $a{a}, $b{b}, $c;", name.0);
        label += " selectors";
    }
    forms.add_text(label, text, &[32], &[WORD; 3], move |x| {
        let both = x[1] << 32 | x[0];
        let step = |sum: i128, lane: &u32| {
            let source =
                |ty: Type, selectors: &[u32]| ty.value(both >> (width * selectors[*lane as usize]));
            let value = result.clamp_if(saturates, operation(source(left, &a), source(right, &b)));
            let field = i128::from(mask(width) << (width * lane));
            if accumulates {
                sum + value
            } else {
                (sum & !field) | ((value << (width * lane)) & field)
            }
        };
        vec![Expected::integer(written.iter().fold(x[2].into(), step))]
    });
}
