//! Logic, shifts, bit fields, byte permutations and moves.

use super::spellings;
use crate::form::{Expected, Forms, INPUTS, OUTPUTS};
use crate::values::Domain::{Below, Count, Integer, Predicate};
use crate::values::{Domain, mask};

const WORD: Domain = Integer(32);
const NOT_FOUND: u64 = 0xffff_ffff;
const COUNTS: [[u64; 1]; 7] = [[5], [0], [16], [31], [32], [64], [0xffff_ffff]];
const FIELDS: [[u64; 2]; 10] = [
    [4, 9],
    [0, 0],
    [0, 32],
    [0, 64],
    [28, 8],
    [60, 8],
    [32, 1],
    [70, 255],
    [0x103, 8],
    [3, 0x100],
];

pub fn add_forms(forms: &mut Forms) {
    logic(forms);
    shifts(forms);
    searches(forms);
    fields(forms);
    permutations(forms);
    moves(forms);
}

fn bit(value: u64, position: u64) -> bool {
    (value >> position) & 1 == 1
}

fn from_bits(width: u32, bit: impl Fn(u64) -> bool) -> u64 {
    (0..u64::from(width)).map(|position| u64::from(bit(position)) << position).sum()
}

fn logic(forms: &mut Forms) {
    for name in spellings("{{and,or,xor,not}.{pred,b16,b32,b64},cnot.b{16,32,64}}") {
        let (count, operation): (usize, fn(&[u64]) -> u64) = match name.opcode() {
            "and" => (2, |x| x[0] & x[1]),
            "or" => (2, |x| x[0] | x[1]),
            "xor" => (2, |x| x[0] ^ x[1]),
            "not" => (1, |x| !x[0]),
            _ => (1, |x| (x[0] == 0).into()),
        };
        let ty = name.ty();
        forms
            .add(&name, ty.width, &vec![ty.domain(); count], move |x| Expected::Bits(operation(x)));
    }
    let look_up = |table: u64, x: &[u64]| {
        from_bits(32, |i| {
            bit(table, (0..3).fold(0, |index, n| 2 * index + u64::from(bit(x[n], i))))
        })
    };
    // Starts with a table that tells the three inputs apart.
    for table in (0..256).map(|index| index ^ 0xd2) {
        let text = format!("lop3.b32 $d, $a, $b, $c, {table};");
        forms.add_text("lop3.b32", text, &[32], &[WORD; 3], move |x| {
            vec![Expected::Bits(look_up(table, x))]
        });
    }
    for name in spellings("lop3.{and,or}.b32") {
        let (text, is_and) = (format!("{} $d|$p, $a, $b, $c, 0x40, $e;", name.0), name.has("and"));
        forms.add_text(&name, text, &[32, 1], &[WORD, WORD, WORD, Predicate], move |x| {
            let (result, other) = (look_up(0x40, x), x[3] == 1);
            let holds = if is_and { result != 0 && other } else { result != 0 || other };
            vec![Expected::Bits(result), Expected::truth(holds)]
        });
    }
}

fn shifts(forms: &mut Forms) {
    for name in spellings("{shl.b,shr.{b,u,s}}{16,32,64}") {
        let (ty, is_left) = (name.ty(), name.opcode() == "shl");
        forms.add(&name, ty.width, &[ty.domain(), Count], move |x| {
            let (value, count) = (ty.value(x[0]), x[1].min(ty.width.into()));
            Expected::integer(if is_left { value << count } else { value >> count })
        });
        forms.repeat_with_constants(&[&[[ty.width.into()]], &COUNTS[..]].concat());
    }
    for name in spellings("shf.{l,r}.{clamp,wrap}.b32") {
        let (is_left, clamps) = (name.has("l"), name.has("clamp"));
        forms.add(&name, 32, &[WORD, WORD, Count], move |x| {
            let (both, count) = (x[1] << 32 | x[0], if clamps { x[2].min(32) } else { x[2] & 31 });
            Expected::Bits(if is_left { (both << count) >> 32 } else { both >> count })
        });
        forms.repeat_with_constants(&COUNTS);
    }
}

fn searches(forms: &mut Forms) {
    for width in [32, 64] {
        let input = [Integer(width)];
        let top = u64::from(width) - 1;
        forms.add(format!("popc.b{width}"), 32, &input, |x| {
            Expected::Bits(x[0].count_ones().into())
        });
        forms.add(format!("clz.b{width}"), 32, &input, move |x| {
            Expected::Bits((x[0].leading_zeros() + width - 64).into())
        });
        forms.add(format!("brev.b{width}"), width, &input, move |x| {
            Expected::Bits(from_bits(width, |i| bit(x[0], top - i)))
        });
    }
    for name in spellings("bfind{,.shiftamt}.{u,s}{32,64}") {
        let (ty, gives_shift) = (name.ty(), name.has("shiftamt"));
        forms.add(&name, 32, &[ty.domain()], move |x| {
            let value = ty.value(x[0]);
            Expected::Bits(match value.max(!value).checked_ilog2() {
                None => NOT_FOUND,
                Some(position) if gives_shift => (ty.width - 1 - position).into(),
                Some(position) => position.into(),
            })
        });
    }
    forms.add("fns.b32", 32, &[WORD, Below(32), Count], |x| {
        let (base, offset) = (x[1], x[2] as i32);
        let skipped = (offset.unsigned_abs() as usize).saturating_sub(1);
        let is_set = |position: &u64| bit(x[0], *position);
        let found = match offset {
            0 => Some(base).filter(is_set),
            1.. => (base..32).filter(is_set).nth(skipped),
            _ => (0..=base).rev().filter(is_set).nth(skipped),
        };
        Expected::Bits(found.unwrap_or(NOT_FOUND))
    });
}

/// The ISA takes 8 bits of a position or length. Others report that for 64 bits, cards take all.
fn field_count(width: u32, count: u64) -> u64 {
    if width == 64 { count } else { count & 0xff }
}

fn fields(forms: &mut Forms) {
    for name in spellings("bfe.{u,s}{32,64}") {
        let ty = name.ty();
        forms.add(&name, ty.width, &[ty.domain(), Count, Count], move |x| {
            let [start, length] = [x[1], x[2]].map(|count| field_count(ty.width, count));
            let top = u64::from(ty.width) - 1;
            let sign = ty.is_signed && length > 0 && bit(x[0], top.min(start + length - 1));
            let pick = |i| if i < length && start + i <= top { bit(x[0], start + i) } else { sign };
            Expected::Bits(from_bits(ty.width, pick))
        });
        forms.repeat_with_constants(&FIELDS);
    }
    for width in [32, 64] {
        let inputs = [Integer(width), Integer(width), Count, Count];
        forms.add(format!("bfi.b{width}"), width, &inputs, move |x| {
            let [start, length] = [x[2], x[3]].map(|count| field_count(width, count));
            let field = start..start + length;
            let pick =
                |i| if field.contains(&i) { bit(x[0], i - field.start) } else { bit(x[1], i) };
            Expected::Bits(from_bits(width, pick))
        });
        forms.repeat_with_constants(&FIELDS);
    }
    for name in spellings("{szext.{clamp,wrap}.{u,s}32,bmsk.{clamp,wrap}.b32}") {
        let (ty, clamps) = (name.ty(), name.has("clamp"));
        let limited = move |count: u64| if clamps { count.min(32) } else { count & 31 };
        if name.opcode() == "szext" {
            forms.add(&name, 32, &[WORD, Count], move |x| match limited(x[1]) {
                0 => Expected::Bits(0),
                width => Expected::integer(ty.with_width(width as u32).value(x[0])),
            });
        } else {
            forms.add(&name, 32, &[Count, Count], move |x| {
                Expected::Bits(((1 << limited(x[1])) - 1) << limited(x[0]))
            });
        }
        forms.repeat_with_constants(&COUNTS);
    }
}

fn permutations(forms: &mut Forms) {
    let permute = |x: &[u64], selectors: u64| {
        let byte = |index: u64| {
            let selector = selectors >> (4 * index);
            let byte = ((x[1] << 32 | x[0]) >> (8 * (selector & 7))) & 0xff;
            if bit(selector, 3) { 0xff * (byte >> 7) } else { byte }
        };
        Expected::Bits((0..4).map(|index| byte(index) << (8 * index)).sum())
    };
    forms.add("prmt.b32", 32, &[WORD; 3], move |x| permute(x, x[2]));
    forms.repeat_with_constants(&[
        [0x9c71],
        [0x3210],
        [0x0123],
        [0x5410],
        [0x7632],
        [0x8880],
        [0xf_7777],
    ]);
    for (mode, rows) in [
        ("f4e", [0x3210, 0x4321, 0x5432, 0x6543]),
        ("b4e", [0x5670, 0x6701, 0x7012, 0x0123]),
        ("rc8", [0x0000, 0x1111, 0x2222, 0x3333]),
        ("ecl", [0x3210, 0x3211, 0x3222, 0x3333]),
        ("ecr", [0x0000, 0x1110, 0x2210, 0x3210]),
        ("rc16", [0x1010, 0x3232, 0x1010, 0x3232]),
    ] {
        forms.add(format!("prmt.b32.{mode}"), 32, &[WORD; 3], move |x| {
            permute(x, rows[x[2] as usize % 4])
        });
    }
}

fn moves(forms: &mut Forms) {
    for name in spellings("mov.{pred,{b,u,s}{16,32,64},f32,f64}") {
        forms.add(&name, name.ty().width, &[name.ty().domain()], |x| Expected::Bits(x[0]));
    }
    for (width, count) in [(16, 2), (32, 2), (32, 4), (64, 2), (64, 4)] {
        let part = width / count as u32;
        let (sources, results) = (INPUTS[..count].join(", "), OUTPUTS[..count].join(", "));
        let text = format!("mov.b{width} $d, {{{sources}}};");
        forms.add_text(
            format!("mov.b{width} pack{count}"),
            text,
            &[width],
            &vec![Integer(part); count],
            move |x| {
                vec![Expected::Bits(x.iter().rev().fold(0, |whole, next| whole << part | next))]
            },
        );
        let text = format!("mov.b{width} {{{results}}}, $a;");
        forms.add_text(
            format!("mov.b{width} unpack{count}"),
            text,
            &vec![part; count],
            &[Integer(width)],
            move |x| {
                (0..count as u32)
                    .map(|index| Expected::Bits((x[0] >> (index * part)) & mask(part)))
                    .collect()
            },
        );
    }
    let text =
        ".reg .b128 x, y; mov.b128 x, {$a, $b}; mov.b128 y, x; mov.b128 {$d, $p, $q, $r}, y;";
    forms.add_text("mov.b128 pack2 unpack4", text, &[32; 4], &[Integer(64); 2], |x| {
        [x[0], x[0] >> 32, x[1], x[1] >> 32].map(Expected::Bits).into()
    });
    let text = ".reg .b128 x; mov.b128 x, {$a, $b, $c, $e}; mov.b128 {$d, $p}, x;";
    forms.add_text("mov.b128 pack4 unpack2", text, &[64; 2], &[WORD; 4], |x| {
        [x[1] << 32 | x[0], x[3] << 32 | x[2]].map(Expected::Bits).into()
    });
}
