//! Each form of the instructions, with the places of its elements as the PTX ISA gives them.

use ptxe_tests::{Random, expand_braces};

use crate::numbers::{Expected, Product, Type};

/// Each warp has this many bytes for each form: at `%warp`, and of those 128 at `%own` for each lane.
pub const REGION_BYTES: usize = 8192;
const MATRIX_BYTES: usize = REGION_BYTES / 4;

type Prepare = dyn Fn(&mut [u8], &mut Random, bool) -> Vec<Expected>;

pub struct Form {
    pub code: String,
    /// Whether the region is in shared memory meanwhile, at `%tile` and the generic `%generic`.
    pub is_in_shared: bool,
    pub prepare: Box<Prepare>,
}

/// Every `step`th product of each pattern; all in a full run.
fn products(patterns: &[(&str, usize)]) -> Vec<Product> {
    let sample = |&(pattern, step): &(&str, usize)| {
        expand_braces(pattern).into_iter().step_by(if ptxe_tests::is_full_run() { 1 } else { step })
    };
    patterns.iter().flat_map(sample).map(|text| Product::parse(text.leak())).collect()
}

fn word_type(ty: Type) -> Type {
    Type(if ty.0 == "f64" { "b64" } else { "b32" })
}

/// Declares the registers of the matrices A to D, and gives their vectors.
fn fragments(product: &Product, counts: [usize; 4]) -> (String, [String; 4]) {
    let declaration =
        format!(".reg .{} %a<8>, %b<8>, %c<8>, %d<8>;\n", word_type(product.types[0]).0);
    (declaration, [0, 1, 2, 3].map(|matrix| vector(&"abcd"[matrix..=matrix], counts[matrix])))
}

fn vector(name: &str, count: usize) -> String {
    let registers: Vec<_> = (0..count).map(|index| format!("%{name}{index}")).collect();
    format!("{{{}}}", registers.join(", "))
}

/// Loads or stores a lane's registers of matrix 0 to 3, which lie 32 bytes apart.
fn transfer(matrix: usize, count: usize, word: Type) -> String {
    let line = |index| {
        let register = format!("%{}{index}", &"abcd"[matrix..=matrix]);
        let place = format!("[%own + {}]", matrix * 32 + index * word.bits() / 8);
        match matrix {
            3 => format!("st.global.{} {place}, {register};\n", word.0),
            _ => format!("ld.global.{} {register}, {place};\n", word.0),
        }
    };
    (0..count).map(line).collect()
}

fn element_bit(lane: usize, matrix: usize, index: usize, ty: Type) -> usize {
    (lane * 128 + matrix * 32) * 8 + index * ty.bits()
}

fn register_counts(product: &Product, lanes: usize) -> [usize; 4] {
    [0, 1, 2, 3].map(|matrix| {
        let (ty, [rows, columns]) = (product.types[matrix], product.extent(matrix));
        rows * columns * ty.bits() / lanes / word_type(ty).bits()
    })
}

fn mma_code(product: &Product, layouts: &str, lanes: usize) -> String {
    let counts = register_counts(product, lanes);
    let (declaration, [a, b, c, d]) = fragments(product, counts);
    let [load_a, load_b, load_c, store] =
        [0, 1, 2, 3].map(|matrix| transfer(matrix, counts[matrix], word_type(product.types[0])));
    let [ta, tb, tc, td] = product.types.map(|ty| ty.0);
    let (shape, option, popc) =
        (product.shape_name(), product.option, if ta == "b1" { ".popc" } else { "" });
    format!(
        "{declaration}{load_a}{load_b}{load_c}\
        mma.sync.aligned.{shape}.{layouts}.{td}.{ta}.{tb}.{tc}{option}{popc} {d}, {a}, {b}, {c};\n{store}"
    )
}

pub fn directed() -> Vec<Form> {
    let all = products(&[("m8n8k4 f64 f64 f64 f64 {.rm,.rp,.rz}", 1)]);
    let through_wmma = wmma_form(all[1], &mut Random::new(7));
    mma_forms(all).into_iter().chain([through_wmma]).collect()
}

pub fn mma() -> Vec<Form> {
    mma_forms(products(&[
        ("{m16n8k8,m16n8k16} {f16 f16 f16 f16,f32 f16 f16 f32,f32 bf16 bf16 f32}", 1),
        ("{m16n8k4,m16n8k8} f32 tf32 tf32 f32", 1),
        (
            "{m16n8k16,m16n8k32} {f32 {e4m3,e5m2} {e4m3,e5m2} f32,f16 {e4m3,e5m2} {e4m3,e5m2} f16}",
            5,
        ),
        ("m16n8k32 f32 {e4m3,e3m2,e2m3,e2m1} {e5m2,e3m2,e2m3,e2m1} f32 .kind::f8f6f4", 5),
        ("{m8n8k16,m16n8k16,m16n8k32} s32 {u8,s8} {u8,s8} s32 {,.satfinite}", 7),
        ("{m8n8k32,m16n8k32,m16n8k64} s32 {u4,s4} {u4,s4} s32 {,.satfinite}", 7),
        ("{m8n8k128,m16n8k128,m16n8k256} s32 b1 b1 s32 {.xor,.and}", 1),
        ("m8n8k4 f64 f64 f64 f64 {,.rn}", 2),
        ("{m16n8k4,m16n8k8} f64 f64 f64 f64", 1),
    ]))
}

fn mma_forms(all: Vec<Product>) -> Vec<Form> {
    let form = |product: Product| {
        let place = move |matrix: usize, row: usize, column: usize| {
            let ty = product.types[matrix];
            let per_word = word_type(ty).bits() / ty.bits();
            let (line, k, halves) = match matrix {
                0 => (row, column, product.shape[0] / 8),
                1 => (column, row, 1),
                _ => {
                    return element_bit(
                        row % 8 * 4 + column / 2,
                        matrix,
                        row / 8 * 2 + column % 2,
                        ty,
                    );
                }
            };
            let register = k / per_word / 4 * halves + line / 8;
            element_bit(
                line % 8 * 4 + k / per_word % 4,
                matrix,
                register * per_word + k % per_word,
                ty,
            )
        };
        Form {
            code: mma_code(&product, "row.col", 32),
            is_in_shared: false,
            prepare: Box::new(move |memory, random, is_hard| {
                product.prepare(memory, random, is_hard, place)
            }),
        }
    };
    all.into_iter().map(form).collect()
}

/// m8n8k4 with f16, which is four products.
pub fn mma_in_quads() -> Vec<Form> {
    let all = products(&[(
        "m8n8k4 {f16 f16 f16 f16,f32 f16 f16 f32,f32 f16 f16 f16,f32 f16 f16 f32}",
        1,
    )]);
    let form = |(product, layouts): (Product, &'static str)| {
        let place = move |quad: usize, matrix: usize, row: usize, column: usize| {
            let ty = product.types[matrix];
            let (holder, index) = match matrix {
                0 if layouts.starts_with("row") => (row, column),
                0 => (row & 4 | column, row % 4),
                1 if layouts.ends_with("col") => (column, row),
                1 => (column & 4 | row, column % 4),
                _ if ty.0 == "f16" => (row, column),
                _ => (row & 5 | column & 2, row & 2 | column & 5),
            };
            element_bit(quad * 4 + holder % 4 + holder / 4 * 16, matrix, index, ty)
        };
        let prepare = move |memory: &mut [u8], random: &mut Random, is_hard| {
            let of_quad = |quad| {
                product.prepare(memory, random, is_hard, |matrix, row, column| {
                    place(quad, matrix, row, column)
                })
            };
            (0..4).flat_map(of_quad).collect()
        };
        Form {
            code: mma_code(&product, layouts, 8),
            is_in_shared: false,
            prepare: Box::new(prepare),
        }
    };
    all.into_iter().zip(["row.col", "col.row", "row.row", "col.col"]).map(form).collect()
}

/// Loads, a product and a store. The layouts, spaces and strides change from one to the next.
pub fn wmma() -> Vec<Form> {
    let all = products(&[
        ("{m16n16k16,m8n32k16,m32n8k16} {f16,f32} f16 f16 {f16,f32}", 3),
        ("{m16n16k16,m8n32k16,m32n8k16} f32 bf16 bf16 f32", 1),
        ("{m16n16k16,m8n32k16,m32n8k16} s32 {u8 u8,s8 s8} s32 {,.satfinite}", 5),
        ("m16n16k8 f32 tf32 tf32 f32 {,}", 1),
        ("m8n8k32 s32 {u4 u4,s4 s4} s32 {,.satfinite}", 3),
        ("m8n8k128 s32 b1 b1 s32 {.xor,.and}", 1),
        ("m8n8k4 f64 f64 f64 f64 {,.rn}", 1),
    ]);
    let mut random = Random::new(7);
    let rounds = if ptxe_tests::is_full_run() { 4 } else { 1 };
    all.repeat(rounds).into_iter().map(|product| wmma_form(product, &mut random)).collect()
}

fn wmma_form(product: Product, random: &mut Random) -> Form {
    let [ta, tb, tc, td] = product.types.map(|ty| ty.0);
    let mut is_row = [(); 4].map(|()| random.below(2) == 0);
    if product.types[0].bits() < 8 {
        (is_row[0], is_row[1]) = (true, false);
    }
    let padding = product.types.map(|ty| random.below(2) as usize * 256 / ty.bits());
    let strides = [0, 1, 2, 3]
        .map(|matrix| product.extent(matrix)[usize::from(is_row[matrix])] + padding[matrix]);
    let layouts = is_row.map(|is_row| if is_row { "row" } else { "col" });
    let (space, base) = *random.pick(&[
        (".global", "%warp"),
        (".shared", "%tile"),
        ("", "%warp"),
        ("", "%generic"),
    ]);
    let mut counts = register_counts(&product, 32);
    if ta == "f16" {
        counts[..2].fill(8);
    }
    let (mut code, vectors) = fragments(&product, counts);
    let (shape, option) = (product.shape_name(), product.option);
    for (matrix, opcode) in ["load.a", "load.b", "load.c", "store.d"].into_iter().enumerate() {
        let mut operands =
            [vectors[matrix].clone(), format!("[{base} + {}]", matrix * MATRIX_BYTES)];
        if matrix == 3 {
            let types =
                if ta == "f16" { format!("{td}.{tc}") } else { format!("{td}.{ta}.{tb}.{tc}") };
            let (popc, [a, b, c, d]) = (if ta == "b1" { ".popc" } else { "" }, &vectors);
            let layouts = layouts[..2].join(".");
            code += &format!(
                "wmma.mma{option}{popc}.sync.aligned.{layouts}.{shape}.{types} {d}, {a}, {b}, {c};\n"
            );
            operands.reverse();
        }
        let stride =
            if padding[matrix] == 0 { String::new() } else { format!(", {}", strides[matrix]) };
        let (layout, ty, operands) =
            (layouts[matrix], product.types[matrix].0, operands.join(", "));
        code += &format!(
            "wmma.{opcode}.sync.aligned.{layout}.{shape}{space}.{ty} {operands}{stride};\n"
        );
    }
    let place = move |matrix: usize, row, column| {
        let (line, index) = if is_row[matrix] { (row, column) } else { (column, row) };
        matrix * MATRIX_BYTES * 8 + (line * strides[matrix] + index) * product.types[matrix].bits()
    };
    Form {
        code,
        is_in_shared: base != "%warp",
        prepare: Box::new(move |memory, random, is_hard| {
            product.prepare(memory, random, is_hard, place)
        }),
    }
}

/// A form that moves 16-bit elements. `places` gives the source and the destination of an element of a matrix.
fn movement(
    code: String,
    matrices: usize,
    places: impl Fn(usize, usize, usize) -> [usize; 2] + 'static,
) -> Form {
    let ty = Type("u16");
    let prepare = move |memory: &mut [u8], random: &mut Random, _| {
        let expect = |index: usize| {
            let ([from, bit], value) =
                (places(index / 64, index / 8 % 8, index % 8), ty.random(random, false));
            ty.write(memory, from, value);
            Expected { ty, bit, value, tolerance: 0.0 }
        };
        (0..matrices * 64).map(expect).collect()
    };
    Form {
        code: format!(".reg .b32 %a<4>, %d<4>, %row; .reg .b64 %p;\n{code}"),
        is_in_shared: true,
        prepare: Box::new(prepare),
    }
}

pub fn movements() -> Vec<Form> {
    let in_lanes = |operand, matrix: usize, row: usize, column: usize| {
        element_bit(row * 4 + column / 2, operand, matrix * 2 + column % 2, Type("b16"))
    };
    let word = Type("b32");
    // The registers travel through the shared copy too, which is written back afterwards.
    let in_tile = move |operand, count| {
        transfer(operand, count, word).replace("global", "shared").replace("%own", "%own_tile")
    };
    let code = format!(
        "{}movmatrix.sync.aligned.m8n8.trans.b16 %d0, %a0;\n{}",
        in_tile(0, 1),
        in_tile(3, 1)
    );
    let mut forms = vec![movement(code, 1, move |_, row, column| {
        [in_lanes(0, 0, row, column), in_lanes(3, 0, column, row)]
    })];
    for (index, count) in [1, 1, 2, 2, 4, 4].into_iter().enumerate() {
        let trans = ["", ".trans"][index % 2];
        let (space, base) =
            [(".shared", "%tile"), (".shared::cta", "%tile"), ("", "%generic")][index % 3];
        // Lane l names the row at 4096 + 48 * (l ^ 5).
        let in_rows = move |matrix: usize, row: usize, column: usize| {
            let (row, column) = if trans.is_empty() { (row, column) } else { (column, row) };
            (4096 + 48 * ((matrix * 8 + row) ^ 5) + column * 2) * 8
        };
        let address = format!("xor.b32 %row, %lane, 5; mad.wide.u32 %p, %row, 48, {base};\n");
        let form = format!("sync.aligned.m8n8.x{count}{trans}{space}.b16");
        let load = format!(
            "{address}ldmatrix.{form} {}, [%p + 4096];\n{}",
            vector("d", count),
            in_tile(3, count)
        );
        let store = format!(
            "{address}{}stmatrix.{form} [%p + 4096], {};\n",
            in_tile(0, count),
            vector("a", count)
        );
        forms.push(movement(load, count, move |m, row, column| {
            [in_rows(m, row, column), in_lanes(3, m, row, column)]
        }));
        forms.push(movement(store, count, move |m, row, column| {
            [in_lanes(0, m, row, column), in_rows(m, row, column)]
        }));
    }
    forms
}
