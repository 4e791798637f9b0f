//! What `explain` states of a whole kernel, and the effects from which that is found.

use std::sync::Arc;

use ptxe_compiler::{Config, Module, Tables, Variant, compile, explain, print_ir};

/// The body starts at line 5. `p` holds in odd lanes.
fn module(body: &str) -> Module {
    let text = format!(
        ".version 8.0\n.target sm_80\n.address_size 64\n\
         .entry k(.param .u64 data) {{ .reg .b32 t, a, m<6>; .reg .b16 h; .reg .b64 at; .reg .pred p; \
         ld.param.u64 at, [data]; ld.global.b32 a, [at]; mov.u32 t, %tid.x; and.b32 t, t, 1; setp.ne.u32 p, t, 0;\n\
         {body}\nst.global.b32 [at], a; }}"
    );
    Module::parse("k.ptx", text.as_bytes()).unwrap()
}

fn config(target: &str, rows: &str) -> Config {
    let files = [("t.ron".to_owned(), format!("(version: 1, rows: [{rows}])"))];
    let tables: Arc<Tables> =
        if rows.is_empty() { Tables::builtin() } else { Tables::with_overlay(&files).unwrap() };
    let mut config = Config::new(tables, target).unwrap();
    (config.verify, config.compiler_version) = (true, Some("2.40.14".to_owned()));
    config
}

fn fact(config: &Config, body: &str, name: &str) -> Option<String> {
    let facts = explain(&module(body), "k", config).unwrap().facts;
    facts.into_iter().find(|fact| fact.name == name).map(|fact| fact.text)
}

fn at_two_places(instruction: &str) -> String {
    format!("@p bra odd;\n{instruction}\nst.global.b32 [at+4], a; ret; odd:\n{instruction}")
}

const PRODUCT: &str = "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 \
                       {a, m1, m2, m3}, {a, a, a, a}, {t, t}, {a, a, a, a};";

#[test]
fn each_cause_of_rounds_is_named_with_its_line() {
    let bmg = config("bmg", "");
    let causes = [
        (
            "\n@p bar.sync 0; @!p bar.sync 0;",
            "the barrier at line 6, which only some threads may reach",
        ),
        (
            "bar.sync 1, 64;\nbar.sync 1;",
            "the barrier at line 6, whose id is also used with a thread count",
        ),
        ("\n\nbar.arrive 1, 64;", "the wait at line 7, which the device cannot do by itself"),
        (
            "L:\natom.global.exch.b32 a, [at], 1; setp.ne.u32 p, a, 0; @p bra L;",
            "the read at line 6, on which a loop spins",
        ),
        // This one is a snippet on bmg.
        (
            "L:\natom.global.cas.b16 h, [at], 0, 1; setp.ne.u16 p, h, 0; @p bra L;",
            "the read at line 6, on which a loop spins",
        ),
    ];
    for (body, cause) in causes {
        assert_eq!(
            fact(&bmg, body, "in_rounds"),
            Some(format!("runs in rounds, because of {cause}"))
        );
    }
    for body in
        ["@p ret; bar.sync 0;", "bar.sync 1, 64; bar.sync 0;", "redux.sync.add.u32 a, t, -1;"]
    {
        assert_eq!(fact(&bmg, body, "in_rounds"), None, "{body}");
    }
}

#[test]
fn a_fast_route_does_not_hide_the_wait_that_forbids_it() {
    let undeclared = |routes: &str| {
        format!(
            r#"(form: "redux.sync.{{OP:add}}.{{T:u32}}", operands: "d=T, a:T, mask:u32", routes: [{routes}])"#
        )
    };
    let fast = r#"Ptx("_reduce.add.u32 d, a;")"#;
    let tables = [
        String::new(),
        undeclared(&format!(
            r#"When([Not(Feature("converged_warps"))], Routine("reduce_lanes")), {fast}"#
        )),
        // With no twin of its own, the row passes on to ptxe's.
        undeclared(&format!(r#"When([Feature("converged_warps")], {fast})"#)),
        undeclared(&format!(r#"Does([WaitsForLanes("mask")], {fast})"#)),
    ];
    let sum = "redux.sync.add.u32 a, t, -1;";
    for rows in tables {
        let config = config("bmg", &rows);
        let reduces = |body: &str| {
            print_ir(&module(body), "k", &config, Variant::default()).unwrap().contains("Reduce")
        };
        assert_eq!((reduces(sum), reduces(&at_two_places(sum))), (true, false), "{rows}");
    }
}

#[test]
fn a_product_says_whether_it_uses_xmx_or_why_not() {
    let in_rounds = format!("bar.arrive 1, 64;\n{PRODUCT}");
    let cases = [
        ("bmg", PRODUCT, "xmx", "uses XMX for the product at line 5"),
        ("bmg", &in_rounds, "xmx", "uses XMX for the product at line 6"),
        ("dg2", PRODUCT, "xmx", "uses XMX for the product at line 5"),
        (
            "cpu",
            PRODUCT,
            "no_xmx",
            "no XMX for the product at line 5, because the target has no vISA",
        ),
    ];
    for (target, body, name, text) in cases {
        assert_eq!(fact(&config(target, ""), body, name).as_deref(), Some(text));
    }
}

#[test]
fn a_snippet_for_narrow_subgroups_waits_to_learn_whether_the_kernel_sees_its_warp() {
    let snippets = |more: &str| {
        let module = module(&format!("fma.rm.f32 a, a, a, t; {more}"));
        let compiled = compile(&module, &["k"], &config("dg2", ""), Variant::default()).unwrap();
        (compiled.kernels[0].snippets.len(), compiled.kernels[0].subgroup_size)
    };
    assert_eq!(snippets(""), (1, Some(16)));
    assert_eq!(snippets("add.u32 a, a, %laneid;"), (0, Some(32)));
}

#[test]
fn a_builtin_has_the_effects_that_its_row_declares_and_else_the_worst() {
    let builtin = r#"Builtin("__builtin_IB_mine")"#;
    let routes = [
        (format!("Does([], {builtin})"), (false, false)),
        (format!("Does([Writes], {builtin})"), (true, false)),
        (builtin.to_owned(), (true, true)),
    ];
    for (route, expected) in routes {
        let rows = format!(r#"(form: "mine.b32", operands: "d=b32, a:b32", routes: [{route}])"#);
        let (config, module) = (config("bmg", &rows), module("mine.b32 m0, t;"));
        let stays = print_ir(&module, "k", &config, Variant::default()).unwrap().contains("mine");
        let flags = compile(&module, &["k"], &config, Variant::default()).unwrap().build_flags;
        assert_eq!((stays, flags.concat().contains("-noremat")), expected, "{route}");
    }
}
