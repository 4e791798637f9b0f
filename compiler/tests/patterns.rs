//! A user's patterns, and rows that pass an instruction on, as the IR shows them.

use ptxe_compiler::{Config, Diagnostics, Module, Tables, Variant, explain, print_ir};

fn config(rows: &str) -> Result<Config, Diagnostics> {
    let text = format!("(version: 1, sets: {{\"sums\": \"IAdd,ISub\"}}, rows: [\n{rows}\n])");
    let mut config = Config::new(Tables::with_overlay(&[("t.ron".into(), text)])?, "bmg").unwrap();
    config.verify = true;
    // ptxe's own patterns would show in the IR too.
    let entries = config.tables().catalogue().iter();
    config.workarounds = entries.map(|entry| (entry.id.clone(), false)).collect();
    Ok(config)
}

/// `a` and `b` are loaded, as integers and as the floats `f` and `g`, and `d` is stored.
fn module(body: &str) -> Module {
    let text = format!(
        ".version 8.0\n.target sm_80\n.address_size 64\n.entry k(.param .u64 data, .param .u32 n) {{
         .reg .b32 a, b, c, d; .reg .f32 f, g; .reg .b64 at, w; .reg .pred p;
         ld.param.u64 at, [data]; mov.u32 c, %tid.x; cvt.u64.u32 w, c; or.b64 at, at, w;
         ld.global.v2.b32 {{a, b}}, [at]; ld.global.v2.f32 {{f, g}}, [at+8];
         {body}\nld.param.u64 at, [data]; st.global.b32 [at], d; }}"
    );
    Module::parse("k.ptx", text.as_bytes()).unwrap()
}

fn ir(rows: &str, body: &str) -> Result<String, Diagnostics> {
    print_ir(&module(body), "k", &config(rows)?, Variant::default())
}

/// How many values the tree has hidden, under the name `x`.
fn hidden(tree: &str, body: &str) -> usize {
    let masks = |rows: &str| ir(rows, body).unwrap().matches("BitwiseXor").count();
    masks(&format!("(tree: {tree:?}, routes: [Hide(\"x\")])")) - masks("")
}

#[test]
fn each_kind_of_node_tells_what_fits_from_what_does_not() {
    let loop_from = |start: &str| {
        format!("mov.b32 d, {start}; L: mul.lo.u32 d, d, b; setp.lt.u32 p, d, a; @p bra L;")
    };
    let cases = [
        ("IMul(x, 24)", "mul.lo.u32 d, a, 24;", "mul.lo.u32 d, a, 25;"),
        ("IMul(-3, x)", "mul.lo.u32 d, a, -3;", "mul.lo.u32 d, a, 3;"),
        ("ISub(0xff, x)", "sub.u32 d, 255, a;", "sub.u32 d, a, 255;"),
        ("FSub(0.0, x)", "sub.rn.f32 d, 0.0, f;", "sub.rn.f32 d, -0.0, f;"),
        ("FSub(x, x)", "sub.rn.f32 d, f, f;", "sub.rn.f32 d, f, g;"),
        ("fma(x, 2.0, ..)", "fma.rn.f32 d, 2.0, f, g;", "fma.rn.f32 d, f, g, 2.0;"),
        ("IMul(x = {@sums}(..), 3)", "sub.u32 c, a, b; mul.lo.u32 d, c, 3;", "mul.lo.u32 d, a, 3;"),
        (
            "UDiv(x: b64, _)",
            "cvt.u64.u32 w, a; div.u64 w, at, w; cvt.u32.u64 d, w;",
            "div.u32 d, a, b;",
        ),
        ("IMul(x, negative())", "mul.lo.u32 d, a, -7;", "mul.lo.u32 d, a, 7;"),
        ("IMul(x, constant())", "mul.lo.u32 d, a, 7;", "mul.lo.u32 d, a, b;"),
        ("IMul(x = foldable(), _)", &loop_from("1"), &loop_from("a")),
        ("IMul(x = Phi(1, ..), _)", &loop_from("1"), &loop_from("2")),
        ("IMul(x = through(1), _)", &loop_from("1"), &loop_from("2")),
        (
            "IMul(x = recurrent(), 3)",
            "mov.b32 d, a; L: mul.lo.u32 d, d, 3; setp.lt.u32 p, d, a; @p bra L;",
            "mov.b32 c, a; L: mul.lo.u32 d, c, 3; ld.volatile.global.b32 c, [at]; setp.lt.u32 p, d, a; @p bra L;",
        ),
        ("IMul(x = reused(), 3)", "mul.lo.u32 c, a, 3; or.b32 d, c, a;", "mul.lo.u32 d, a, 3;"),
        (
            "IMul(x = uniform(), _)",
            "ld.param.u32 c, [n]; mul.lo.u32 d, a, c;",
            "mul.lo.u32 d, a, b;",
        ),
        (
            "IMul(x = within(clz(_)), 3)",
            "clz.b32 c, a; or.b32 c, c, b; mul.lo.u32 d, c, 3;",
            "popc.b32 c, a; or.b32 c, c, b; mul.lo.u32 d, c, 3;",
        ),
        (
            "all(IMul(x, 3), feeds(clz(_)))",
            "mul.lo.u32 c, a, 3; clz.b32 d, c;",
            "mul.lo.u32 c, a, 3; popc.b32 d, c;",
        ),
        ("ISub(not(constant()), x)", "sub.u32 d, a, b;", "sub.u32 d, 1, b;"),
        ("any(clz(x), IMul(x, 5))", "mul.lo.u32 d, a, 5;", "mul.lo.u32 d, a, 6;"),
        ("clz(x = Load(_))", "clz.b32 d, a;", "not.b32 c, a; clz.b32 d, c;"),
        ("x = clz(_)", "clz.b32 c, a; mul.lo.u32 d, c, c;", "popc.b32 d, a;"),
        (
            "clz(feeds(x = Phi(..)))",
            &(loop_from("a") + "clz.b32 c, a; add.u32 d, d, c;"),
            "clz.b32 d, a;",
        ),
    ];
    for (tree, fitting, missing) in cases {
        assert_eq!((hidden(tree, fitting), hidden(tree, missing)), (1, 0), "{tree}");
    }
}

#[test]
fn rows_that_hide_one_value_neither_cancel_nor_make_its_uses_equal_again() {
    let masks = |rows: &str| {
        let text = ir(rows, "clz.b32 c, a; mul.lo.u32 d, c, 3; or.b32 d, d, c;").unwrap();
        let masks =
            text.lines().filter_map(|line| line.split_once("BitwiseXor ")?.1.split(',').next());
        let masks: Vec<&str> = masks.collect();
        (masks.len(), masks.iter().collect::<std::collections::BTreeSet<_>>().len())
    };
    let row = |tree: &str| format!(r#"(tree: "{tree}", routes: [Hide("x")]),"#);
    assert_eq!(masks(&row("any(x = clz(_), IMul(x, 3))")), (1, 1));
    assert_eq!(masks(&(row("IMul(x, 3)") + &row("IMul(x = clz(_), _)"))), (1, 1));
    assert_eq!(masks(&(row("IMul(x, 3)") + &row("BitwiseOr(x = clz(_), _)"))), (2, 2));
}

#[test]
fn the_first_row_with_a_route_replaces_a_tree_and_new_code_is_only_hidden() {
    let rows = r#"
        (tree: "IMul(x, k)", routes: [When([Equals("k", 3)], Next), When([Constant("k")], Refuse("no"))]),
        (tree: "IMul(x: {T:b16,b32}, 3)", operands: "d=T, x:T",
            routes: [Ptx("mul.lo.${T.u} d, x, 2; add.${T.u} d, d, x;")]),
        (tree: "IMul(x, _)", operands: "d=b32, x:b32", routes: [When([Feature("cpu")], OpenCl("clz"))]),
        (tree: "IMul(x, 2)", routes: [Hide("x")])"#;
    let body = "mul.lo.u32 d, a, 3;";
    let text = ir(rows, body).unwrap();
    let counts = ["IMul", ", 2 ", "BitwiseXor", "clz"].map(|word| text.matches(word).count());
    assert_eq!(counts, [1, 1, 1, 0], "{text}");
    let choices = explain(&module(body), "k", &config(rows).unwrap()).unwrap().routes;
    let trees = choices.iter().filter(|choice| choice.form.contains(".ron:"));
    assert_eq!(trees.map(|choice| choice.kind).collect::<Vec<_>>(), ["ptx", "hide"]);
    assert!(ir(rows, "mul.lo.u32 d, a, 5;").unwrap_err().to_string().contains("not supported: no"));
}

#[test]
fn new_code_may_use_the_root() {
    let rows =
        r#"(tree: "x = clz(_)", operands: "d=b32, x:b32", routes: [Ptx("min.s32 d, x, 32;")])"#;
    let text = ir(rows, "clz.b32 d, a;").unwrap();
    assert!(text.contains("= clz") && text.contains("= s_min"), "{text}");
}

#[test]
fn a_row_without_a_route_to_take_passes_on_to_ours() {
    let subjects = [
        (r#"form: "clz.b32", operands: "d=u32, a:b32""#, "setp.lt.u32 p, a, b; @p clz.b32 d, a;"),
        (
            r#"form: "add.rn.ftz?.f32", operands: "d=f32, a:f32, b:f32", wrappers: [Ftz]"#,
            "add.rn.f32 d, f, g;",
        ),
        (r#"register: "%laneid", operands: "d=u32""#, "mov.u32 d, %laneid;"),
    ];
    let without_numbers = |text: String| text.replace(|c: char| c.is_ascii_digit(), "");
    for (subject, body) in subjects {
        let ours = without_numbers(ir("", body).unwrap());
        for route in ["Next", r#"When([Feature("cpu")], Ptx("mov.b32 d, 77;"))"#] {
            let passed_on = ir(&format!("({subject}, routes: [{route}])"), body).unwrap();
            assert_eq!(without_numbers(passed_on), ours, "{subject}: {route}");
        }
        let taken = ir(&format!(r#"({subject}, routes: [Ptx("mov.b32 d, 77;"), Next])"#), body);
        assert_ne!(without_numbers(taken.unwrap()), ours, "{subject}");
    }
    let last = ir(r#"(form: "mine.b32", operands: "d=b32", routes: [Next])"#, "mine.b32 d;");
    assert!(last.unwrap_err().to_string().contains("no row follows the one at t.ron:2"));
}

#[test]
fn each_mistake_in_a_pattern_has_its_line_and_cause() {
    let deep = format!("{}x{}", "Not(".repeat(100_000), ")".repeat(100_000));
    let hide = r#"routes: [Hide("x")]"#;
    let mistakes = [
        ("IAd(x, _)", hide, "no instruction `IAd`; the nearest is `IAdd`"),
        ("fbas(x)", hide, "no instruction `fbas`"),
        ("IAdd(x, _", hide, "but the tree ends"),
        ("IAdd(x _)", hide, "expected `,` or `)` at `_)`"),
        ("IAdd(x: u32, _)", hide, "`u32` is no type of a value"),
        ("IAdd(x, 1z)", hide, "`1z` is no number"),
        ("IAdd(x, Not)", hide, "an operation needs its operands"),
        ("x", hide, "the root of a tree must be an operation"),
        ("Phi(x, ..)", hide, "cannot be `Phi`"),
        ("IAdd(y, _)", hide, "the tree has no name `x`"),
        ("IAdd(x, not(_, _))", hide, "`not` takes one node"),
        (&deep, hide, "may have 200 nodes"),
        ("IAdd(x, _)", r#"routes: [Ptx("")]"#, "needs one output"),
        (
            "Not(through(x))",
            r#"operands: "d=b32, x:b32", routes: [Spirv("Not")]"#,
            "cannot be an input",
        ),
    ];
    for (tree, rest, cause) in mistakes {
        let error = config(&format!("\n(tree: {tree:?}, {rest})")).unwrap_err().0.remove(0);
        assert!(error.line == 3 && error.message.contains(cause), "{cause}: {}", error.message);
    }
    let branching =
        r#"(tree: "clz(x)", operands: "d=b32, x:b32", routes: [Ptx("ld.local.b32 d, [x];")])"#;
    let error = ir(branching, "clz.b32 d, a;").unwrap_err().to_string();
    assert!(error.contains("t.ron:2") && error.contains("must be arithmetic"), "{error}");
}
