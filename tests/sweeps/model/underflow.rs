//! `.ftz` results around the least normal f32, which random operands hardly ever give.

use super::float::Finish;
use super::spellings;
use crate::exact::{F32, F64, Value};
use crate::form::{Expected, Forms};
use crate::values::Domain;

/// Each operand is one of the 16 floats around its centre, and the third input gives the sign.
const INPUTS: [Domain; 3] = [Domain::Below(16), Domain::Below(16), Domain::Below(2)];

pub fn add_forms(forms: &mut Forms) {
    for name in spellings("{mul,fma,mad,div,rcp}.r{n,z,m,p}.ftz.f32") {
        // The centres of the operands, and the magnitude of an addend of the other sign.
        let families: &[[u64; 3]] = match name.opcode() {
            "mul" => &[[0x0100_0000, 0x3f00_0000, 0], [0x00c0_0000, 0x3f2a_aaab, 0]],
            "div" => &[[0x0100_0000, 0x4000_0000, 0], [0x00c0_0000, 0x3fc0_0000, 0]],
            "rcp" => &[[0x7e80_0000, 0, 0]],
            _ => &[[0x00c0_0000, 0x3f2a_aaab, 0], [0x00c0_0000, 0x3faa_aaab, 0x0080_0000]],
        };
        for &[first, second, addend] in families {
            let operands = match name.opcode() {
                "rcp" => "x",
                "mul" | "div" => "x, y",
                _ => "x, y, z",
            };
            let text = format!(
                "{{ .reg .b32 x, y, z; shl.b32 z, $c, 31; add.u32 x, $a, {first} - 8; or.b32 x, x, z; \
                 add.u32 y, $b, {second} - 8; xor.b32 z, z, {addend} + 0x80000000; {} $d, {operands}; }}",
                name.0
            );
            let (finish, opcode) = (Finish::of(&name), name.opcode().to_owned());
            forms.add_text(format!("{} tiny", name.0), text, &[32], &INPUTS, move |inputs| {
                let sign = inputs[2] << 31;
                let x = F32.decode((first + inputs[0] - 8) | sign);
                let y = || F32.decode(second + inputs[1] - 8);
                let z = F32.decode((addend + F32.sign()) ^ sign);
                let exact = match opcode.as_str() {
                    "rcp" => Value::integer(1).over(x),
                    "mul" => x.times(y()),
                    "div" => x.over(y()),
                    _ => x.times(y()).plus(z, finish.rounding),
                };
                vec![Expected::Bits(finish.apply(F32, exact))]
            });
            // A constant factor may let the translator skip the test for this edge.
            if name.opcode() != "rcp" && name.has("rn") {
                forms.repeat_with_constants(&[[8, 0], [9, 1]]);
            }
        }
    }
    for name in spellings("cvt.r{n,z,m,p}.ftz{,.sat}.f32.f64") {
        // Quarters of the last digit below 2^-126, and the doubles next to each.
        const FIRST: u64 = 0x3810_0000_0000_0000 - (14 << 27) - 8;
        let text = format!(
            "{{ .reg .b64 x, y; cvt.u64.u32 x, $b; mad.wide.u32 x, $a, 1 << 27, x; add.u64 x, x, {FIRST}; \
             cvt.u64.u32 y, $c; shl.b64 y, y, 63; or.b64 x, x, y; {} $d, x; }}",
            name.0
        );
        let finish = Finish::of(&name);
        forms.add_text(format!("{} tiny", name.0), text, &[32], &INPUTS, move |inputs| {
            let bits = (FIRST + (inputs[0] << 27) + inputs[1]) | inputs[2] << 63;
            vec![Expected::Bits(finish.apply(F32, F64.decode(bits)))]
        });
    }
}
