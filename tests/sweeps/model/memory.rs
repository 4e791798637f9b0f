//! What loads, stores and atomics do to values. Each thread has a cell of its own, so nothing races.

use super::{Spelling, Type, spellings};
use crate::exact::{F32, Rounding};
use crate::form::{Expected, Forms, INPUTS, OUTPUTS};
use crate::values::Domain;

/// A state space's modifier, and the kernel's register with the address of a cell in it.
const PLACES: [(&str, &str); 6] = [
    (".global", "global"),
    (".shared", "shared"),
    ("", "generic_global"),
    ("", "generic_shared"),
    (".local", "local"),
    ("", "generic_local"),
];

pub fn add_forms(forms: &mut Forms) {
    for place in PLACES {
        transfers(forms, place);
    }
    for place in &PLACES[..4] {
        atomics(forms, *place);
    }
}

fn transfers(forms: &mut Forms, (space, cell): (&str, &str)) {
    for name in spellings(&format!("ld{space}{{,.v2,.v4}}.{{{{b,u,s}}{{8,16,32,64}},f32,f64}}")) {
        let ty = name.ty();
        let lanes = 1 + usize::from(name.has("v2")) + 3 * usize::from(name.has("v4"));
        if lanes == 4 && ty.width == 64 && space != ".global" {
            continue;
        }
        let list = |registers: &[&str]| match lanes {
            1 => registers[0].to_owned(),
            _ => format!("{{{}}}", registers[..lanes].join(", ")),
        };
        let store = name.0.replacen("ld", "st", 1);
        let text = format!(
            "{store} [%{cell}], {}; {} {}, [%{cell}];",
            list(&INPUTS),
            name.0,
            list(&OUTPUTS)
        );
        // Narrow integers go through wider registers, to be cut and extended.
        let domain =
            if ty.format.is_some() { ty.domain() } else { Domain::Integer(ty.width.max(32)) };
        let (outputs, inputs) = (vec![domain.bits(); lanes], vec![domain; lanes]);
        forms.add_text(format!("{} {cell}", name.0), text, &outputs, &inputs, move |x| {
            x.iter().map(|bits| Expected::integer(ty.value(*bits))).collect()
        });
    }
}

fn atomics(forms: &mut Forms, (space, cell): (&str, &str)) {
    let reductions = "{{and,or,xor}.b{32,64},add.{u32,s32,u64,f32,f64},add.noftz.{f16,bf16}{,x2},\
                      {inc,dec}.u32,{min,max}.{u,s}{32,64}}";
    let exchanges = "{exch.b{32,64},cas.b{16,32,64}}";
    for name in spellings(&format!("{{{{atom,red}}{space}.{reductions},atom{space}.{exchanges}}}"))
    {
        let (ty, bits, gives_old) = (name.ty(), name.ty().bits(), name.opcode() == "atom");
        let (count, sources) = if name.has("cas") { (3, "$b, $c") } else { (2, "$b") };
        // A 16-bit cell has a neighbour, which must stay as it is.
        let address = if bits == 16 { format!("[%{cell}+2]") } else { format!("[%{cell}]") };
        let neighbour = if bits == 16 { format!("[%{cell}]") } else { format!("[%{cell}+8]") };
        let text = format!(
            "st{space}.b16 {neighbour}, 0x1234; st{space}.b{bits} {address}, $a; {} {}{address}, {sources}; \
             ld{space}.b{bits} $d, {address}; ld{space}.b16 $p, {neighbour};",
            name.0,
            if gives_old { "$q, " } else { "" },
        );
        let outputs = &[bits, 16, bits][..2 + usize::from(gives_old)];
        let update = atomic_update(&name, cell.ends_with("global"));
        forms.add_text(
            format!("{} {cell}", name.0),
            text,
            outputs,
            &vec![ty.domain(); count],
            move |x| {
                let new = Expected::by_lane(ty.lanes, ty.width, x, &update);
                [new, Expected::Bits(0x1234)]
                    .into_iter()
                    .chain(gives_old.then_some(Expected::Bits(x[0])))
                    .collect()
            },
        );
    }
}

/// From the cell and the operands to the cell's new value.
fn atomic_update(name: &Spelling, is_global: bool) -> impl Fn(&[u64]) -> Expected + use<> {
    let ty: Type = name.ty();
    let operation = name.one_of(&["and", "or", "xor", "add", "inc", "dec", "min", "max", "cas"]);
    move |x| {
        if let Some(format) = ty.format {
            let sum = |ftz| {
                let [a, b] = [x[0], x[1]].map(|bits| format.decode(format.flush_if(ftz, bits)));
                let bits = format.encode(a.plus(b, Rounding::Nearest), Rounding::Nearest);
                Expected::float(format, format.flush_if(ftz, bits))
            };
            // The ISA says that the "current implementation" flushes f32 in global memory.
            return Expected::Either(vec![sum(false), sum(format == F32 && is_global)]);
        }
        let (old, operand) = (ty.value(x[0]), ty.value(x[1]));
        Expected::integer(match operation {
            Some("and") => old & operand,
            Some("or") => old | operand,
            Some("xor") => old ^ operand,
            Some("add") => old + operand,
            Some("min") => old.min(operand),
            Some("max") => old.max(operand),
            Some("inc") if old >= operand => 0,
            Some("inc") => old + 1,
            Some("dec") if old == 0 || old > operand => operand,
            Some("dec") => old - 1,
            Some("cas") if old == operand => x[2].into(),
            Some("cas") => old,
            _ => operand,
        })
    }
}
