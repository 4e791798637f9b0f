//! The ISA's rules for linking (11.6). nvlink 13.5 gives the same sizes, and refuses the same files.

use std::sync::Arc;

use ptxe_compiler::{Diagnostics, Module};

use crate::harness::*;

fn link(parts: &[&str]) -> std::result::Result<Module, Diagnostics> {
    let header = ".version 7.0\n.target sm_80\n.address_size 64\n";
    let texts: Vec<String> = parts.iter().map(|part| format!("{header}{part}")).collect();
    Module::link(&texts.iter().map(|text| ("part", text.as_bytes())).collect::<Vec<_>>())
}

#[test]
fn the_largest_common_variable_and_the_strong_function_win() {
    let first = ".common .global .align 4 .b8 block[4];
        .weak .func (.reg .b32 %r) pick() { mov.b32 %r, 1; ret; }
        .visible .entry k(.param .u64 .ptr .const .align 4 table, .param .u64 .ptr .global .align 4 out) {
            .reg .b32 %x;
            .reg .b64 %table, %out;
            ld.param.u64 %table, [table];
            ld.param.u64 %out, [out];
            call (%x), pick, ();         st.global.b32 [%out], %x;
            ld.global.b32 %x, [block];   st.global.b32 [%out+4], %x;
            ld.const.b32 %x, [%table+4]; st.global.b32 [%out+8], %x;
        }";
    let second = ".common .global .align 8 .u32 block[4] = {5, 6, 7, 8};
        .visible .func (.reg .b32 %r) pick() { ld.global.b32 %r, [block+12]; ret; }";
    on_each_device(|context| {
        let module = context.instantiate(Arc::new(link(&[first, second]).unwrap())).unwrap();
        let [table, out] = [&[3_u32, 4][..], &[0; 3]].map(|words| context.upload(words).unwrap());
        let (kernel, arguments) = (module.kernel("k").unwrap(), [(&table).into(), (&out).into()]);
        context.stream().unwrap().launch(&kernel, &Launch::linear(1, 1), &arguments).unwrap();
        assert_eq!(out.to_vec::<u32>().unwrap(), [8, 5, 4]);
        assert_eq!(module.variable("block").unwrap().to_vec::<u32>().unwrap(), [5, 6, 7, 8]);
    });
}

#[test]
fn one_variable_serves_every_common_declaration() {
    let small = ".visible .global .u8 before; .common .global .align 64 .u32 x;";
    for (other, size, first_byte) in [
        (".common .global .u64 x[3];", 24, None),
        (".common .global .u32 x = 7;", 4, Some(7)),
        (".visible .global .u32 x[2] = {9};", 8, Some(9)),
    ] {
        for parts in [[small, other], [other, small]] {
            let module = link(&parts).unwrap();
            let variables = module.data().variables.iter().filter(|variable| variable.name == "x");
            let found: Vec<_> = variables
                .map(|x| (x.size, x.offset % 64, x.initial_bytes.first().copied()))
                .collect();
            assert_eq!(found, [(size, 0, first_byte)], "{parts:?}");
        }
    }
}

#[test]
fn common_variables_that_disagree_are_refused() {
    let large = ".common .global .u32 x[4];";
    for (parts, cause) in [
        ([large, ".common .global .u32 x = 1;"], "defined with 4 bytes"),
        ([large, ".visible .global .u32 x[2];"], "defined with 8 bytes"),
        ([".common .global .u32 x = 1;"; 2], "initialised twice"),
        ([large, ".common .shared .u32 y;"], "only a `.global` variable"),
        ([large, ".common .global .texref y;"], "not opaque"),
        ([large, ".common .func f() { ret; }"], "a function cannot be `.common`"),
    ] {
        let message = link(&parts).err().expect(cause).to_string();
        assert!(message.contains(cause), "{message}");
    }
}

/// `take` stores the address of the module's one function, and `apply` calls what it is given.
fn with_function(variables: &str, body: &str) -> Arc<Module> {
    let text = format!(
        "{variables}
        .func (.reg .b32 %r) step() {{ {body} }}
        .entry take(.param .u64 slot) {{
            .reg .b64 %slot, %f;
            ld.param.u64 %slot, [slot]; mov.u64 %f, step; st.global.u64 [%slot], %f;
        }}
        .entry apply(.param .u64 slot) {{
            .reg .b64 %slot, %f; .reg .b32 %r;
            ld.param.u64 %slot, [slot]; ld.global.u64 %f, [%slot];
            type: .callprototype (.reg .b32 _) _ ();
            call (%r), %f, (), type;
            cvt.u64.u32 %f, %r; st.global.u64 [%slot], %f;
        }}"
    );
    Arc::new(link(&[&text]).unwrap())
}

#[test]
fn a_foreign_null_or_wild_function_pointer_is_an_error() {
    let [one, two] = [1, 2].map(|it| with_function("", &format!("mov.b32 %r, {it};")));
    let reader = with_function(".global .u32 own = 3;", "ld.global.u32 %r, [own];");
    // Who takes the pointer, what becomes of it, who calls it, and the result. 2 and 3 are alike.
    type Change = fn(u64) -> u64;
    let same: Change = |pointer| pointer;
    let rows: [(usize, Change, usize, Option<u64>); 8] = [
        (0, same, 0, Some(1)),
        (2, same, 2, Some(3)),
        (2, |pointer| pointer & 0xffff_ffff, 2, Some(3)),
        (0, same, 1, None),
        (2, same, 3, None),
        (0, |_| 0, 0, None),
        (0, |_| 16, 0, None),
        (0, |pointer| pointer ^ 1 << 40, 0, None),
    ];
    for device in ptxe_tests::devices() {
        for (row, &(taker, change, caller, result)) in rows.iter().enumerate() {
            let context = open(&settings(&device));
            let modules =
                [&one, &two, &reader, &reader].map(|it| context.instantiate(it.clone()).unwrap());
            let (slot, stream) = (context.zeroed(8).unwrap(), context.stream().unwrap());
            let run = |module: usize, name| -> Result<u64> {
                let kernel = modules[module].kernel(name)?;
                stream.launch(&kernel, &Launch::linear(1, 1), &[(&slot).into()])?;
                Ok(slot.to_vec()?[0])
            };
            slot.write(0, &[change(run(taker, "take").unwrap())]).unwrap();
            let outcome = run(caller, "apply").map_err(|error| error.kind());
            assert_eq!(outcome, result.ok_or(ErrorKind::BadJump), "row {row} on {device}");
        }
    }
}
