use ptxe_syntax::{Initializer, Linkage, Number, Operand, OperandKind, Space, Statement, Variable};

use crate::{kernel, parse_valid};

pub const EVERYTHING: &str = include_str!("everything.ptx");

fn show_all(operands: &[Operand<'_>]) -> String {
    operands.iter().map(show).collect::<Vec<_>>().join(" ")
}

fn show(operand: &Operand<'_>) -> String {
    match &operand.kind {
        OperandKind::Name { name, selector: None } => name.to_string(),
        OperandKind::Name { name, selector: Some(selector) } => format!("{name}/{selector}"),
        OperandKind::Offset { name, offset } => format!("{name}{offset:+}"),
        OperandKind::Element { name, index } => format!("element({name} {})", show(index)),
        OperandKind::Number(number) => format!("{number:?}"),
        OperandKind::Sink => "sink".into(),
        OperandKind::Not(inner) => format!("not({})", show(inner)),
        OperandKind::Negated(inner) => format!("negated({})", show(inner)),
        OperandKind::Pair(first, second) => format!("pair({} {})", show(first), show(second)),
        OperandKind::Vector(items) => format!("vector({})", show_all(items)),
        OperandKind::Address(items) => format!("address({})", show_all(items)),
        OperandKind::List(items) => format!("list({})", show_all(items)),
    }
}

fn show_initializer(initializer: &Initializer<'_>) -> String {
    match initializer {
        Initializer::Number(Number::Double(bits), _) => f64::from_bits(*bits).to_string(),
        Initializer::Number(number, _) => format!("{number:x?}"),
        Initializer::Address { symbol, is_generic, offset, mask } => {
            format!("{}{offset:+} {is_generic} {mask:x?}", symbol.text)
        }
        Initializer::List(items, _) => {
            format!("[{}]", items.iter().map(show_initializer).collect::<Vec<_>>().join(", "))
        }
        Initializer::Numbers(list, _) => {
            let numbers = list.numbers().map(|(number, span)| Initializer::Number(number, span));
            show_initializer(&Initializer::List(numbers.collect(), Default::default()))
        }
        Initializer::Fields(fields) => (fields.iter())
            .map(|(name, value)| format!("{}={};", name.text, show_initializer(value)))
            .collect(),
    }
}

fn instruction(source: &str) -> String {
    let text = kernel(source);
    let [Statement::Instruction(instruction)] = &parse_valid(&text).1[..] else {
        panic!("{source} is not one instruction");
    };
    let spanned = &text[instruction.span.start as usize..instruction.span.end as usize];
    assert_eq!(format!("{spanned};"), source);
    let modifiers: Vec<&str> = instruction.spelling.split('.').skip(1).collect();
    let (opcode, modifiers) = (instruction.opcode.text, modifiers.join(" "));
    format!("{opcode} <{modifiers}> {}", show_all(&instruction.operands)).trim_end().to_owned()
}

#[test]
fn instructions() {
    for (source, expected) in [
        ("ret;", "ret <>"),
        ("_own.f32 add, ld;", "_own <f32> add ld"),
        (
            "ld .shared::cta.L2::128B.u32 a, [ b + -8 ];",
            "ld <shared::cta L2::128B u32> a address(b-8)",
        ),
        ("ld.f32 a, [4+b-1].unified;", "ld <f32> a address(b+3)"),
        ("ld.u8 a, t[i+1];", "ld <u8> a element(t i+1)"),
        (
            "tex.2d.v2 {a,_}|p, [t, {x, y}];",
            "tex <2d v2> pair(vector(a sink) p) address(t vector(x y))",
        ),
        ("tex .1d a;", "tex <1d> a"),
        ("mma.m16n8k16.16x64b.e4m3 { a };", "mma <m16n8k16 16x64b e4m3> vector(a)"),
        (
            "setp.lt.and p|_, %tid.x, (WARP_SZ), !q;",
            "setp <lt and> pair(p sink) %tid/x Signed(32) not(q)",
        ),
        ("vmad a, -b.h1, c.b3210;", "vmad <> a negated(b/h1) c/b3210"),
        ("call f, (3);", "call <> f list(Signed(3))"),
        ("call (r), %rd1, (), shape;", "call <> list(r) %rd1 list() shape"),
    ] {
        assert_eq!(instruction(source), expected);
    }
}

/// By section 4.5 of the ISA, and by ptxas 13.5 where that is silent.
#[test]
fn constant_expressions() {
    use Number::{Signed, Single, Unsigned};
    let double = |value: f64| Number::Double(value.to_bits());
    for (source, expected) in [
        ("010 + 0b101 + 0x1e+1", Signed(44)),
        ("3U", Unsigned(3)),
        ("0xfabc123400000000", Unsigned(0xfabc_1234_0000_0000)),
        ("1 + 2 * 3 << 1 | 1", Signed(15)),
        ("10 - 3 - 2", Signed(5)),
        ("6 & 3 ^ 1", Signed(3)),
        ("-7 / 2", Signed(-3)),
        ("-7 / 2U", Unsigned(0x7fff_ffff_ffff_fffc)),
        ("(.s64)0x8000000000000000 / -1", Signed(i64::MIN)),
        ("-7 % 3", Unsigned(0)),
        ("-8 >> 1", Signed(-4)),
        ("1 << 65", Signed(2)),
        ("~0 >> 63", Unsigned(1)),
        ("(.u64)-1 > 1 == 1", Signed(1)),
        ("-1 < 1U || !5 && 1", Signed(0)),
        ("2 <= 2 != 3 >= 4", Signed(1)),
        ("0 ? 1 : 0 ? 2 : 3", Signed(3)),
        ("1 ? -1 : 0U", Unsigned(u64::MAX)),
        ("1.5 < 2.0 ? .5 * 3. : 1e3", double(1.5)),
        ("1.0 / 4.0 - 2.5E-1 + 0d4000000000000000", double(2.0)),
        ("-0.0", double(-0.0)),
        ("-0f7FC00001", Single(0xffc0_0001)),
    ] {
        assert_eq!(
            instruction(&format!("op {source};")),
            format!("op <> {expected:?}"),
            "{source}"
        );
    }
}

#[test]
fn module_variables() {
    let (module, _) = parse_valid(EVERYTHING);
    let find = |name| module.variables.iter().find(|variable| variable.name.text == name).unwrap();
    let value = |name| show_initializer(find(name).initializer.as_ref().unwrap());
    assert_eq!(module.version, Some((9, 0)));
    assert_eq!(module.target.iter().map(|word| word.text).collect::<Vec<_>>(), ["sm_90", "debug"]);
    assert!(matches!(
        find("other"),
        Variable {
            linkage: Linkage::Visible,
            is_managed: true,
            align: Some(8),
            initializer: None,
            ..
        }
    ));
    assert_eq!((find("late").align, &find("late").dimensions[..]), (Some(16), &[Some(16)][..]));
    assert_eq!((find("dynamic").space, find("pointers").lanes), (Space::Shared, 2));
    assert_eq!(find("blur").dimensions, [None, Some(2)]);
    assert_eq!(value("blur"), "[[0.05, 0.1], [-2, Single(3f800000)]]");
    assert_eq!(value("pointers"), "[managed+8 true None, other-4 false None]");
    assert_eq!(value("bytes"), "[late+0 false Some(ff), late+4 true Some(ff00), Unsigned(6)]");
    assert_eq!(value("sampler"), "filter_mode=nearest+0 false None;normalized_coords=Signed(1);");
}

#[test]
fn functions() {
    let (module, _) = parse_valid(EVERYTHING);
    let summaries: Vec<String> = (module.functions.iter())
        .map(|function| {
            let (results, parameters) =
                (&function.signature.results, &function.signature.parameters);
            let directives: String = (function.directives.iter())
                .map(|(word, values)| format!(" {}{values:?}", word.text))
                .collect();
            let (name, has_body) = (function.name.text, function.body.is_some());
            format!("{name} {} {} {has_body}{directives}", results.len(), parameters.len())
        })
        .collect();
    let expected = [
        "vprintf 1 2 false",
        "stop 0 0 true noreturn[] abi_preserve[8]",
        "split 2 2 true",
        "again 0 0 false noreturn[]",
        "bare 0 0 true",
        "entry 0 2 true maxntid[256, 1, 1] minnctapersm[2] explicitcluster[]",
    ];
    assert_eq!(summaries, expected);
    assert_eq!((module.aliases[0].0.text, module.aliases[0].1.text), ("again", "stop"));
    assert!(matches!(
        module.functions[5].signature.parameters[..],
        [
            Variable { space: Space::Param, is_pointer: true, align: None, .. },
            Variable { is_pointer: false, align: Some(8), .. }
        ]
    ));
}

#[test]
fn statements() {
    let (_, statements) = parse_valid(EVERYTHING);
    let summaries: Vec<String> = (statements.iter())
        .map(|statement| match statement {
            Statement::OpenScope => "{".into(),
            Statement::CloseScope => "}".into(),
            Statement::Label(label) => format!("{}:", label.text),
            Statement::Variable(it) => format!("{}<{}>", it.name.text, it.count.unwrap_or(0)),
            Statement::Instruction(it) => match it.guard {
                Some(guard) => format!("@{}:{}", guard.is_negated, it.opcode.text),
                None => it.opcode.text.into(),
            },
            Statement::Pragma(text) => format!("{text:?}"),
            Statement::Prototype(name, it) => format!("{}/{}", name.text, it.parameters.len()),
            Statement::CallTargets(name, list) | Statement::BranchTargets(name, list) => {
                list.iter().fold(name.text.into(), |all, word| format!("{all},{}", word.text))
            }
        })
        .collect();
    assert_eq!(
        summaries.join(" "),
        "trap ret %r<9> mov<0> generic<0> p<0> \"}\" shape/1 functions,stop,again \
         table,L0,L1,done L0: L1: { t<0> @true:mov } call done:"
    );
}
