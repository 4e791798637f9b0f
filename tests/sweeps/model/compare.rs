//! Comparison and selection: sections 9.7.6 and 9.7.7.

use std::cmp::Ordering;

use super::{Spelling, Type, spellings};
use crate::exact::F32;
use crate::form::{Expected, Forms};
use crate::values::Domain;

const FLOAT_TESTS: &str = "{{eq,ne,lt,le,gt,ge}{,u},num,nan}";

pub fn add_forms(forms: &mut Forms) {
    let integers = |result: &str| {
        format!(
            "{{eq,ne}}@{result}.b{{16,32,64}},{{eq,ne,lt,le,gt,ge}}@{result}.{{u,s}}{{16,32,64}},\
             {{lo,ls,hi,hs}}@{result}.u{{16,32,64}}"
        )
    };
    let floats = "{{,.ftz}.{f32,f16,f16x2},.f64,.bf16,.bf16x2}";
    for name in spellings(&format!("setp.{{{},{FLOAT_TESTS}@{floats}}}", integers(""))) {
        for logic in LOGIC {
            add_setp(forms, &name, logic);
        }
    }
    let floats = "{{,.ftz}{.{u32,s32,f32,f16}.f32,.{u16,s16,u32,s32,f16}.f16,.{f16x2,u32,s32}.f16x2},\
                  .{u32,s32,f32,f16,bf16}.f64,.bf16.{f16,f32},.{u16,s16,u32,s32}.bf16,.{bf16x2,u32,s32}.bf16x2}";
    let integers = integers(".{u32,s32,f32,f16,bf16}");
    let names = spellings(&format!("set.{{{integers},{FLOAT_TESTS}@{floats}}}"));
    for (index, name) in names.iter().enumerate() {
        add_set(forms, name, LOGIC[0]);
        add_set(forms, name, LOGIC[1 + index % (LOGIC.len() - 1)]);
    }
    selections(forms);
}

/// What may stand in place of the `@` of a spelling, and the operand that it brings.
type Logic = (&'static str, &'static str);

const LOGIC: [Logic; 7] = [
    ("", ""),
    (".and", ", $c"),
    (".or", ", !$c"),
    (".xor", ", $c"),
    (".and", ", !$c"),
    (".or", ", $c"),
    (".xor", ", !$c"),
];

/// `None` stands for unordered operands.
pub fn holds(comparison: &str, order: Option<Ordering>) -> bool {
    let Some(order) = order else { return comparison.ends_with('u') || comparison == "nan" };
    match comparison.trim_end_matches('u') {
        "eq" => order.is_eq(),
        "ne" => order.is_ne(),
        "lt" | "lo" => order.is_lt(),
        "le" | "ls" => order.is_le(),
        "gt" | "hi" => order.is_gt(),
        "ge" | "hs" => order.is_ge(),
        other => other == "num",
    }
}

struct Comparison {
    name: Spelling,
    test: String,
    source: Type,
    ftz: bool,
    logic: Logic,
}

impl Comparison {
    fn new(name: &Spelling, logic: Logic) -> Self {
        let name = Spelling(name.0.replace('@', logic.0));
        let test = name.modifiers().next().expect("a comparison").to_owned();
        let source = *name.types().last().expect("a source type");
        Self { test, source, ftz: name.has("ftz"), logic, name }
    }

    fn inputs(&self) -> Vec<Domain> {
        let third = (!self.logic.0.is_empty()).then_some(Domain::Predicate);
        [self.source.domain(); 2].into_iter().chain(third).collect()
    }

    fn compare(&self, x: &[u64], lane: u32) -> bool {
        let [a, b] = [x[0], x[1]].map(|bits| bits >> (lane * self.source.width));
        let order = match self.source.format {
            Some(format) => {
                let [a, b] = [a, b].map(|bits| format.to_f64(format.flush_if(self.ftz, bits)));
                a.partial_cmp(&b)
            }
            None => Some(self.source.value(a).cmp(&self.source.value(b))),
        };
        holds(&self.test, order)
    }

    fn combine(&self, x: &[u64], first: bool) -> bool {
        let second = x.get(2).is_some_and(|bit| (*bit == 1) != self.logic.1.contains('!'));
        match self.logic.0 {
            ".and" => first && second,
            ".xor" => first != second,
            _ => first || second,
        }
    }
}

fn add_setp(forms: &mut Forms, name: &Spelling, logic: Logic) {
    let it = Comparison::new(name, logic);
    let is_packed = it.source.lanes == 2;
    let is_half = it.source.format.is_some() && it.source.width == 16;
    let count = if is_packed || (!is_half && logic.1 != ", $c") { 2 } else { 1 };
    let text = format!("{} {}, $a, $b{};", it.name.0, ["$d", "$d|$p"][count - 1], logic.1);
    forms.add_text(it.name.0.clone(), text, &[1; 2][..count], &it.inputs(), move |x| {
        let first = it.compare(x, 0);
        let second = if is_packed { it.compare(x, 1) } else { !first };
        [first, second][..count].iter().map(|test| Expected::truth(it.combine(x, *test))).collect()
    });
}

fn add_set(forms: &mut Forms, name: &Spelling, logic: Logic) {
    let it = Comparison::new(name, logic);
    let result = it.name.ty();
    let truth = result.format.map_or(u64::MAX, |format| format.one());
    let text = format!("{} $d, $a, $b{};", it.name.0, logic.1);
    forms.add_text(it.name.0.clone(), text, &[result.bits()], &it.inputs(), move |x| {
        let lane = |lane| Expected::Bits(truth * u64::from(it.combine(x, it.compare(x, lane))));
        vec![Expected::Lanes((0..it.source.lanes).map(lane).collect())]
    });
}

fn selections(forms: &mut Forms) {
    const TYPES: &str = "{{b,u,s}{16,32,64},f32,f64}";
    for name in spellings(&format!("{{selp.{TYPES},slct.{TYPES}.s32,slct{{,.ftz}}.{TYPES}.f32}}")) {
        let (ty, ftz, selector) = (name.ty(), name.has("ftz"), name.types().get(1).copied());
        let inputs = [ty.domain(), ty.domain(), selector.map_or(Domain::Predicate, Type::domain)];
        forms.add(&name, ty.width, &inputs, move |x| {
            let takes_first = match selector {
                None => x[2] == 1,
                Some(Type { format: None, .. }) => x[2] as i32 >= 0,
                Some(_) => F32.to_f64(F32.flush_if(ftz, x[2])) >= 0.0,
            };
            Expected::Bits(if takes_first { x[0] } else { x[1] })
        });
    }
}
