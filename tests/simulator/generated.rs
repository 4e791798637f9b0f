//! Random OpenCL C kernels of mixed integer widths, floats and divergence, free of undefined behaviour.

use ptxe_tests::Random;

const TYPES: [&str; 8] = ["char", "uchar", "short", "ushort", "int", "uint", "long", "ulong"];
const VARIABLES: u64 = 5;

/// `X` and `Y` are operands of type `T`, `U` is an unsigned type at least as wide as `int` and `T`.
const FORMS: &[&str] = &[
    "(U)X + (U)Y",
    "(U)X - (U)Y",
    "(U)X * (U)Y",
    // IGC is at odds with itself on whether the byte -128 is its own negative.
    "-(U)(X | 1)",
    "X & Y",
    "X | ~Y",
    "X ^ Y",
    "(U)X << (Y & 15)",
    "X >> (Y & 7)",
    "X < Y",
    "(X == Y) - (X >= Y)",
    "X > 5 && Y < 100 ? X : Y",
    "min(X, Y)",
    "max(X, Y)",
    "abs((T)(X | 1))",
    "mul_hi(X, Y)",
    // IGC loses a negation that feeds a rotation.
    "rotate((T)(X ^ 5), (T)(Y ^ 1))",
    "clz(X) + popcount(Y)",
    // IGC 1.0 saturates some 64-bit results to the wrong end.
    "sub_sat((int)X, (int)Y) ^ add_sat((char)X, (char)Y)",
    "rhadd(X, Y)",
    "X / (T)((Y & 63) + 1)",
    "X % 13",
    "convert_T_sat((float)X * 0.37f - (float)Y)",
    "as_int(fabs((float)X) + floor((float)Y * 0x1p-3f))",
    "as_short((half)(float)(char)X * (half)(float)(char)Y)",
];

fn expression(random: &mut Random, depth: u32) -> String {
    if depth == 0 {
        return match random.below(6) {
            0 => format!("{}UL", random.bits() >> random.below(64)),
            1 => format!("a[get_group_id(0) + {}]", 64 + random.below(100)),
            _ => format!("v{}", random.below(VARIABLES)),
        };
    }
    let ty = *random.pick(&TYPES);
    let form = random
        .pick(FORMS)
        .replace('T', ty)
        .replace('U', if ty.contains("long") { "ulong" } else { "uint" });
    let mut operand = || {
        let depth = random.below(depth.into()) as u32;
        format!("(({ty})({}))", expression(random, depth))
    };
    format!("({ty})({})", form.replace('X', &operand()).replace('Y', &operand()))
}

fn statement(random: &mut Random, depth: u32) -> String {
    let block =
        |random: &mut Random| (0..2).map(|_| statement(random, depth - 1)).collect::<String>();
    match if depth == 0 { 0 } else { random.below(4) } {
        1 => format!(
            "if ({} & 4) {{\n{}}} else {{\n{}}}\n",
            expression(random, 1),
            block(random),
            block(random)
        ),
        2 => {
            let (count, body, stop) = (expression(random, 1), block(random), expression(random, 1));
            format!(
                "for (int j = {count} & 3; j > 0; j--) {{\n{body}if (({stop} & 7) == 3) break;\n}}\n"
            )
        }
        _ => format!("v{} ^= {};\n", random.below(VARIABLES), expression(random, 3)),
    }
}

pub fn kernel(seed: u64) -> String {
    let random = &mut Random::new(seed);
    // The CPU runtime lacks saturating conversions at width 32.
    let mut text = format!("#ifndef REFERENCE\nWIDTH({})\n#endif\n", random.pick(&[16, 32]));
    text += &format!("KERNEL(ulong, generated_{seed}) {{\n");
    for index in 0..VARIABLES {
        text += &format!(
            "{} v{index} = {}[i ^ {}];\n",
            random.pick(&TYPES),
            ["a", "b"][index as usize % 2],
            index / 2
        );
    }
    text.extend((0..6).map(|_| statement(random, 2)));
    text + "o[i] = (((v0 * 31UL + v1) * 31 + v2) * 31 + v3) * 31 + v4;\n}\n"
}
