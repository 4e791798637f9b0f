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
