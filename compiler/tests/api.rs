//! The compiler through its public functions: errors, linking, and what it tells a launcher.

use ptxe_compiler::{
    Argument, Config, Diagnostics, KernelInfo, Module, Tables, Variant, compile, print_ir,
};

const HEADER: &str = ".version 8.0\n.target sm_80\n.address_size 64\n";

fn module(text: &str) -> Result<Module, Diagnostics> {
    Module::parse("t.ptx", format!("{HEADER}{text}").as_bytes())
}

fn config(target: &str) -> Config {
    let mut config = Config::new(Tables::builtin(), target).unwrap();
    config.verify = true;
    config
}

fn info(module: &Module, target: &str) -> Result<KernelInfo, Diagnostics> {
    Ok(compile(module, &["k"], &config(target), Variant::default())?.kernels.remove(0))
}

fn kernel(parameters: &str, body: &str) -> Result<Module, Diagnostics> {
    module(&format!(
        ".entry k({parameters}) {{ .reg .b32 %r<4>; .reg .b64 %a; .reg .f32 %f; .reg .pred %p;\n{body}\n}}"
    ))
}

fn ir(parameters: &str, body: &str) -> String {
    print_ir(&kernel(parameters, body).unwrap(), "k", &config("bmg"), Variant::default()).unwrap()
}

#[test]
fn each_mistake_of_a_body_has_its_place_and_cause() {
    let mistakes = [
        ("add.u32 %r0, %r1;", 1, "takes 3 operands, not 2"),
        ("add.u32 %r0, %r1, %f;", 19, "`%f` is a .f32"),
        ("add.u32 %r4, %r1, 1;", 9, "`%r4` is not declared"),
        ("add.u8 %r0, %r1, 1;", 1, "has no form with these modifiers"),
        ("frobnicate %r0;", 1, "no such instruction"),
        ("_yield;", 1, "no such instruction"),
        ("bra nowhere;", 5, "label `nowhere`"),
        ("ld.shared.u32 %r0, [x];", 21, "not in the space `.shared`"),
        ("@%r0 ret;", 2, "expected a .pred"),
    ];
    let body = mistakes.map(|(line, ..)| line).join("\n");
    let errors = info(&kernel(".param .u32 x", &body).unwrap(), "generic").unwrap_err().0;
    assert_eq!(errors.len(), mistakes.len(), "{errors:#?}");
    for ((line, error), (text, column, cause)) in (5..).zip(errors).zip(mistakes) {
        assert_eq!((error.line, error.column, error.source_line.as_str()), (line, column, text));
        assert!(error.message.contains(cause) && !error.is_unsupported, "{error}");
    }
}

#[test]
fn mistakes_in_one_long_line_have_their_columns() {
    let line = format!("/* {} */ first; /* é */ second;", "é".repeat(300));
    let errors = info(&kernel("", &format!("\n{line}\n")).unwrap(), "bmg").unwrap_err();
    assert_eq!(errors.0.iter().map(|error| error.column).collect::<Vec<_>>(), [308, 323]);
    let shown = errors.0[1].to_string();
    let [.., text, caret] = shown.lines().collect::<Vec<_>>()[..] else { panic!("{shown}") };
    assert_eq!(text.chars().skip(caret.len() - 1).collect::<String>(), "second;");
}

#[test]
fn an_unsupported_instruction_costs_only_the_kernels_that_reach_it() {
    let text = ".func blackwell() { tcgen05.shift.cta_group::1.down [0]; }\n.entry k() { ret; }\n.entry other() { call blackwell; }";
    let module = module(text).unwrap();
    assert!(info(&module, "bmg").is_ok());
    let errors = compile(&module, &["other"], &config("bmg"), Variant::default()).unwrap_err().0;
    assert!(errors[0].is_unsupported && errors[0].line == 4, "{errors:?}");
    assert!(errors[0].message.contains("tcgen05.shift"), "{errors:?}");
}

#[test]
fn linked_files_share_visible_names_and_keep_private_ones() {
    let first = format!(
        "{HEADER}.extern .func f(); .global .u32 own = 1; .weak .global .u32 both = 2; .entry k() {{ call f; }}"
    );
    let second = format!(
        "{HEADER}.global .u32 own = 3; .visible .global .u32 both = 4; .visible .func f() {{ ret; }}"
    );
    let linked = Module::link(&[("a", first.as_bytes()), ("b", second.as_bytes())]).unwrap();
    assert!(info(&linked, "generic").is_ok());
    let values: Vec<_> = linked
        .data()
        .variables
        .iter()
        .map(|variable| (variable.name.as_str(), variable.initial_bytes[0]))
        .collect();
    assert_eq!(values, [("own", 1), ("own", 3), ("both", 4)]);

    let alone = Module::parse("a", first.as_bytes()).unwrap();
    assert!(info(&alone, "generic").unwrap_err().to_string().contains("nothing defines it"));
    let twice = Module::link(&[("a", second.as_bytes()), ("b", second.as_bytes())]);
    assert!(twice.err().unwrap().to_string().contains("`both` is defined twice"));
}

#[test]
fn initialisers_hold_addresses_and_their_bytes() {
    let module = module(".global .u32 a[4] = {7}; .global .u64 p = generic(a)+8; .global .u8 b[2] = {0xff00(a), 9};").unwrap();
    let mut image = vec![0; module.data().size as usize];
    for (offset, bytes) in module.data().initial_runs(0x1200) {
        image[offset as usize..][..bytes.len()].copy_from_slice(&bytes);
    }
    assert_eq!(
        image,
        [7, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 8, 0x12, 0, 0, 0, 0, 0, 0, 0x12, 9, 0, 0]
    );
}

#[test]
fn long_lists_of_numbers_give_their_bytes() {
    let numbers: Vec<i16> = (-100..100).collect();
    let list = numbers.iter().map(i16::to_string).collect::<Vec<_>>().join(", ");
    let bytes: Vec<u8> = numbers.iter().flat_map(|number| number.to_le_bytes()).collect();
    let lists = module(&format!(
        ".global .s16 a[] = {{{list}}}; .global .s16 b[2][201] = {{{{{list}}}, {{{list}, 1 + 2}}}};"
    ))
    .unwrap();
    let variables = &lists.data().variables;
    assert_eq!((variables[0].size, &variables[0].initial_bytes), (400, &bytes));
    assert_eq!(variables[1].initial_bytes, [&bytes[..], &[0, 0], &bytes, &[3, 0]].concat());
    let too_long = module(&format!(".global .s16 a[199] = {{{list}}};")).err().unwrap();
    assert!(too_long.to_string().contains("200 values do not fit in 199"), "{too_long}");
}

#[test]
fn parameters_keep_their_places_until_they_outgrow_the_target() {
    let small =
        info(&kernel(".param .u8 x, .param .align 8 .b8 s[14]", "").unwrap(), "bmg").unwrap();
    let parameter = |offset, size, padded_size| Argument::Parameter { offset, size, padded_size };
    assert_eq!(small.arguments, [parameter(0, 1, 1), parameter(8, 14, 16)]);
    let large =
        kernel(".param .align 8 .b8 s[4096]", "ld.param.u64 %a, [s+4088]; st.global.u32 [%a], 1;");
    assert_eq!(info(&large.unwrap(), "bmg").unwrap().arguments, [Argument::ParameterBuffer]);
}

#[test]
fn only_a_kernel_that_observes_its_warp_is_bound_to_it() {
    let describe = |register: &str| {
        let body = format!("ld.param.u64 %a, [x]; st.global.u32 [%a], {register};");
        let info = info(&kernel(".param .u64 x", &body).unwrap(), "dg2").unwrap();
        (info.subgroup_size, info.needs_flattening([16, 16, 1]), info.needs_flattening([64, 2, 1]))
    };
    assert_eq!(describe("%tid.x"), (None, false, false));
    assert_eq!(describe("%laneid"), (Some(32), true, false));
}

#[test]
fn only_a_barrier_that_live_threads_skip_needs_rounds() {
    let has_rounds = |register: &str, rest: &str| {
        ir("", &format!("mov.u32 %r0, {register}; setp.gt.u32 %p, %r0, 5; {rest}"))
            .contains("BlockSum")
    };
    let apart = "@%p bar.sync 0; @!%p bar.sync 0;";
    assert!(!has_rounds("%ctaid.x", apart));
    assert!(has_rounds("%tid.x", apart));
    assert!(!has_rounds("%tid.x", "@%p ret; bar.sync 0;"));
}

#[test]
fn a_lock_free_retry_loop_does_not_yield() {
    let has_rounds = |update: &str| {
        let body = format!(
            "ld.param.u64 %a, [x]; mov.u32 %r0, 0; again: {update} @%p bra again; bar.sync 0;"
        );
        ir(".param .u64 x", &body).contains("BlockSum")
    };
    assert!(!has_rounds(
        "add.u32 %r1, %r0, 3; atom.global.cas.b32 %r2, [%a], %r0, %r1; setp.ne.u32 %p, %r2, %r0; mov.u32 %r0, %r2;"
    ));
    assert!(has_rounds("atom.global.cas.b32 %r2, [%a], 0, 1; setp.ne.u32 %p, %r2, 0;"));
}

#[test]
fn generic_addresses_are_followed_to_their_space() {
    let body = ".shared .u32 s[8]; .local .u64 cell;
        cvta.shared.u64 %a, s; st.u64 [cell], %a; ld.u64 %a, [cell];
        mov.u32 %r0, %tid.x; mad.wide.u32 %a, %r0, 4, %a; st.u32 [%a], 1;";
    let text = ir("", body);
    assert!(text.contains("Store.Shared") && text.contains("; line 7"), "{text}");
    assert!(!text.contains("Generic") && !text.contains("Store.Slot"), "{text}");
}

/// Kernels share their routes, but for those that hold something of one kernel.
#[test]
fn a_kernel_is_the_same_beside_others() {
    let kernel = |name: &str, words: u32, directive: &str| {
        format!(
            ".entry {name}(.param .u64 out) {directive} {{
            .shared .align 4 .b32 cells[{words}]; .reg .b64 %out; .reg .b32 %x;
            ld.param.u64 %out, [out];
            st.shared.u32 [cells], 1;
            bar.arrive 1, 64;
            mov.u32 %x, %ntid.x;
            st.global.u32 [%out], %x;
            }}\n"
        )
    };
    let text = [kernel("a", 4, ""), kernel("b", 100, ""), kernel("c", 4, ".reqntid 64")].concat();
    let (module, config) = (module(&text).unwrap(), config("bmg"));
    let build = |names: &[&str]| compile(&module, names, &config, Variant::default()).unwrap();
    let together = build(&["a", "b", "c"]);
    for (name, info) in ["a", "b", "c"].into_iter().zip(&together.kernels) {
        assert_eq!(*info, build(&[name]).kernels[0]);
    }
    // The barriers take 192 bytes.
    assert_eq!(together.kernels[1].static_shared_bytes, 400 + 192);
}
