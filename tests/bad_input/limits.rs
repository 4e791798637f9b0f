//! Sizes far beyond what real modules have cost little, or are refused by name.

use std::fs::File;
use std::io::{self, Write};
use std::os::unix::fs::FileExt;
use std::process::Command;

use ptxe_compiler::Variant;
use ptxe_tests::{Output, Run};

/// A module whose kernel computes `%x` in `body`, and stores it.
fn module(items: &str, body: &str) -> String {
    format!(
        ".version 8.0\n.target sm_80\n.address_size 64\n{items}
.visible .entry k(.param .u64 out) {{
.reg .b64 %out; .reg .b32 %x; .reg .pred %p;
ld.param.u64 %out, [out];
ld.global.u32 %x, [%out];
{body}
st.global.u32 [%out], %x;
ret;
}}\n"
    )
}

fn repeated(count: usize, item: impl Fn(usize) -> String) -> String {
    (0..count).map(|index| item(index) + "\n").collect()
}

/// Functions of which each calls the one before it `calls` times, and a call of the last.
fn call_chain(length: usize, calls: usize) -> String {
    let function = |index: usize| {
        let body = match index {
            0 => "mul.lo.u32 r, r, r; add.u32 r, r, 1;".to_owned(),
            _ => format!("call (r), f{}, (r);", index - 1).repeat(calls),
        };
        format!(".func (.reg .b32 r) f{index}(.reg .b32 a) {{ mov.b32 r, a; {body} ret; }}")
    };
    module(&repeated(length, function), &format!("call (%x), f{}, (%x);", length - 1))
}

/// Functions of which each may call the next, and the last the first.
fn ring_of_calls(length: usize) -> String {
    let function = |index: usize| {
        format!(
            ".func (.reg .b32 r) f{index}(.reg .b32 a) {{ .reg .pred p; mov.b32 r, a; setp.eq.u32 p, a, {index};
            @p ret; call (r), f{}, (r); add.u32 r, r, a; ret; }}",
            (index + 1) % length
        )
    };
    module(&repeated(length, function), "call (%x), f0, (%x);")
}

fn compile_in_2_gib(contents: impl AsRef<[u8]>) -> Output {
    compile_file_in_2_gib(|file| file.write_all(contents.as_ref()))
}

fn compile_file_in_2_gib(write: impl FnOnce(&mut File) -> io::Result<()>) -> Output {
    let folder = tempfile::tempdir().expect("there is a temporary folder");
    let file = File::create(folder.path().join("a.ptx"));
    file.and_then(|mut file| write(&mut file)).expect("it is writable");
    let script =
        "ulimit -v 2097152 && exec \"$0\" compile a.ptx --target bmg --no-validate -o a.spv";
    Command::new("sh")
        .args(["-c", script])
        .arg(ptxe_tests::built("ptxe"))
        .current_dir(&folder)
        .run()
}

fn compile_on_a_small_stack(text: String) {
    let compile = move || crate::compile(&text, "bmg", Variant::default());
    let thread = std::thread::Builder::new().stack_size(256 << 10).spawn(compile);
    thread.expect("a thread starts").join().expect("no panic").expect("it compiles");
}

#[test]
fn what_is_only_declared_costs_nothing() {
    for text in [
        module(
            "",
            ".reg .b32 %r<2000000000>; mov.b32 %r1999999999, %x; add.u32 %x, %r1999999999, 1;",
        ),
        module(".global .b8 big[68719476736];", "ld.global.u32 %x, [big+64];"),
        module(
            "",
            &("{ .reg .b32 t; ".repeat(10_000) + "add.u32 %x, %x, 1;" + &"}".repeat(10_000)),
        ),
    ] {
        compile_in_2_gib(text).success();
    }
}

/// Each register is written in two blocks and dead at the loop's header, which has an edge for each.
#[test]
fn dead_registers_are_no_block_arguments() {
    let count = 9000;
    let step = |index: usize| {
        format!(
            "mov.b32 %r{index}, %x; setp.eq.u32 %p, %x, {index}; @%p bra join{index}; add.u32 %r{index}, %x, 1;
            join{index}: mov.b32 %x, %r{index}; @%p bra header;"
        )
    };
    let body = format!(".reg .b32 %r<{count}>; header: {}", repeated(count, step));
    let text = module("", &body);
    crate::compile(&text, "generic", Variant::default()).expect("it compiles");
}

#[test]
fn sizes_past_a_limit_are_refused() {
    for (items, body, cause) in [
        (".global .b8 a<4000000000>;", "", "with a count"),
        ("", ".local .b8 a<4000000000>;", "limit"),
        (".global .b64 a[4611686018427387904][8];", "", "large"),
        (".global .b8 a[2000000000000];", "", "large"),
        (".global .align 4611686018427387904 .b8 a;", "", "align"),
        ("", ".local .b8 a[4000000000]; cvt.u64.u32 %out, %x; ld.local.u32 %x, [a];", "local"),
        ("", ".shared .b8 a[4294967300]; ld.shared.u32 %x, [a];", "shared"),
        (".entry other(.param .b8 a[4294967300]) { ret; }", "", "parameter"),
        (".func f(.reg .b32 a<2000000000>) { ret; }", "call f, (%x);", "registers"),
        ("", &format!("mov.u32 %x, {}1{};", "(".repeat(10_000), ")".repeat(10_000)), "nest"),
        ("", &nested_loops(10_000), "loops nest more than 2048 deep"),
        (&format!(".global .b8 a{};", "[1]".repeat(10_000)), "", "at most 64 dimensions"),
        (".global .texref t[1000000000];", "", "limit of 65536 textures"),
    ] {
        compile_in_2_gib(module(items, body)).failure(1, &["a.ptx:", cause]);
    }
}

#[test]
fn a_file_past_the_size_limit_is_refused() {
    for (size, cause) in [(1100 << 20, "larger than the limit"), (3 << 30, "out of memory")] {
        // All but its last byte is a hole.
        let output = compile_file_in_2_gib(|file| file.write_all_at(b"\n", size));
        output.failure(1, &["a.ptx", cause]);
    }
}

/// A fatbin whose zstd entry is 4 GiB of one letter, and claims `claim` bytes.
fn zstd_bomb(claim: u64) -> Vec<u8> {
    const FRAME_HEADER: [u8; 6] = [0x28, 0xb5, 0x2f, 0xfd, 0, 0x38];
    const RUN_OF_128_KIB: [u8; 4] = [2, 0, 0x10, b'a'];
    let frame = [&FRAME_HEADER[..], &RUN_OF_128_KIB.repeat(1 << 15)].concat();
    let size = frame.len() as u64;
    let fatbin = [0x10_0001_ba55_ed50, 64 + size];
    let entry = [64 << 32 | 1, size, size, 80 << 32, 0, 0x8000, 0, claim];
    let words = fatbin.into_iter().chain(entry);
    words.flat_map(u64::to_le_bytes).chain(frame).collect()
}

#[test]
fn an_entry_decompresses_to_no_more_than_it_claims_or_the_limit() {
    compile_in_2_gib(zstd_bomb(4 << 30)).failure(1, &["a.ptx", "the limit is 1073741824"]);
    compile_in_2_gib(zstd_bomb(1 << 20)).failure(1, &["a.ptx", "does not decompress to"]);
}

#[test]
fn a_module_of_tens_of_megabytes_is_within_the_limits() {
    let body = "mad.lo.u32 r, r, r, 12345;\n".repeat(2000);
    let function = |index| format!(".func (.reg .b32 r) f{index}() {{ {body} ret; }}");
    let text = module(&repeated(1000, function), "call (%x), f999, ();");
    assert!(text.len() > 50_000_000);
    compile_in_2_gib(text).success();
    if ptxe_tests::is_full_run() {
        compile_in_2_gib(module("", &"mad.lo.u32 %x, %x, %x, 12345;\n".repeat(1_000_000)))
            .success();
    }
}

#[test]
fn calls_that_double_at_each_level_do_not_explode() {
    let output = compile_in_2_gib(call_chain(60, 2));
    if output.code != Some(0) {
        output.failure(1, &["inlin"]);
    }
}

/// Small texts whose code would grow with the square of their size.
#[test]
fn growth_of_any_kind_is_refused() {
    const COUNT: usize = 8000;
    let names: Vec<String> = (0..COUNT).map(|index| format!("f{index}")).collect();
    let indirect_calls = module(
        &(repeated(COUNT, |index| format!(".func f{index}() {{ ret; }}"))
            + &format!(".global .u64 t[] = {{{}}};", names.join(","))),
        &"call %out, t;\n".repeat(COUNT),
    );
    let jumps = repeated(COUNT, |index| format!("L{index}: brx.idx %x, t;"));
    let indexed_branches = module("", &format!("t: .branchtargets L<{COUNT}>; {jumps}"));
    let copies = module(
        ".func f(.reg .b64 i, .param .b8 a[200000]) { ld.param.u8 i, a[i]; st.global.u8 [i], 1; ret; }",
        &(".param .b8 q[200000];".to_owned() + &"call f, (%out, q);\n".repeat(500)),
    );
    let mut texts = vec![indexed_branches, copies];
    if ptxe_tests::is_full_run() {
        texts.push(indirect_calls);
        let sums = repeated(20_000, |index| format!("add.u32 r{index}, r{index}, %x;"));
        let headers = repeated(2000, |index| format!("L{index}: add.u32 %x, %x, 3;"));
        let latches = repeated(2000, |index| format!("@%p bra L{};", 1999 - index));
        texts.push(module("", &format!(".reg .b32 r<20000>; {headers} {sums} {latches}")));
        texts
            .push(module("", &format!(".reg .f64 f; {}", "div.rz.f64 f, f, f;\n".repeat(500_000))));
    }
    for text in texts {
        compile_in_2_gib(text).failure(1, &["a.ptx:", "limit of 4000000 instructions"]);
    }
    if ptxe_tests::is_full_run() {
        compile_in_2_gib(ring_of_calls(10_000)).failure(1, &["a.ptx:", "too tangled"]);
    }
}

#[test]
fn a_function_past_the_limits_of_the_parser_is_refused() {
    let refuses = |items: &str, body: &str, cause: &str| {
        compile_in_2_gib(module(items, body)).failure(1, &["a.ptx:", cause]);
    };
    let instruction = |operands| format!("mov.b32 {}%x;", "%x,".repeat(operands));
    refuses("", &instruction(2_200_000), "limit of 4194304 tokens");
    if ptxe_tests::is_full_run() {
        refuses("", &"{}".repeat(20_000_000), "limit of 2097152 statements");
        refuses("", &instruction(1000).repeat(9000), "limit of 16777216 tokens");
        let variables = repeated(5_000_000, |index| format!(".global .b8 v{index};"));
        refuses(&variables, "", "limit of 1048576 declarations");
    }
}

#[test]
fn a_table_of_millions_of_numbers_is_within_the_limits() {
    let count = if ptxe_tests::is_full_run() { 30_000_000 } else { 2_200_000 };
    compile_in_2_gib(module(&format!(".global .u8 a[] = {{{}1}};", "1,".repeat(count)), ""))
        .success();
}

/// Fewer in a quick run: any recursion over them would still overflow the small stack.
fn many() -> usize {
    if ptxe_tests::is_full_run() { 50_000 } else { 5000 }
}

#[test]
fn many_blocks_overflow_no_stack() {
    let step = |index| {
        format!("setp.eq.u32 %p, %x, {index}; @%p bra L{index}; add.u32 %x, %x, 3; L{index}:")
    };
    compile_on_a_small_stack(module("", &repeated(many() / 2, step)));
}

fn nested_loops(depth: usize) -> String {
    let opening = repeated(depth, |index| {
        format!("setp.eq.u32 %p, %x, {index}; @%p bra E{index}; L{index}: add.u32 %x, %x, 3;")
    });
    let closing = repeated(depth, |index| {
        format!("setp.lt.u32 %p, %x, {index}; @%p bra L{0}; E{0}:", depth - 1 - index)
    });
    opening + &closing
}

#[test]
fn deeply_nested_branches_and_loops_overflow_no_stack() {
    compile_on_a_small_stack(module("", &nested_loops(1000)));
}

#[test]
fn loops_with_two_entries_or_in_callees_have_the_same_limit_of_depth() {
    let depth = 10_000;
    let opening = repeated(depth, |index| {
        format!(
            "setp.eq.u32 %p, %x, {index}; @%p bra B{index}; L{index}: add.u32 %x, %x, 3; B{index}:"
        )
    });
    let closing = repeated(depth, |index| {
        format!("setp.lt.u32 %p, %x, {index}; @%p bra L{};", depth - 1 - index)
    });
    let around_call = nested_loops(1500).replace("L1499:", "L1499: call (%x), f, (%x);");
    let callee = format!(
        ".func (.reg .b32 %x) f(.reg .b32 a) {{ .reg .pred %p; mov.b32 %x, a; {} ret; }}",
        nested_loops(1500)
    );
    for text in [module("", &(opening + &closing)), module(&callee, &around_call)] {
        compile_in_2_gib(text).failure(1, &["loops nest more than 2048"]);
    }
}

/// Each of these lists is used as many times as it is long, and must not be read or copied each time.
#[test]
fn long_lists_cost_their_length_once() {
    let count = 4 * many();
    let names: Vec<String> = (0..count).map(|index| format!("v{index}")).collect();
    let variables = format!(".global {} .b8 {};", ".align 4 ".repeat(count), names.join(","));
    compile_in_2_gib(module(&variables, "")).success();
    let prototype = format!("p: .callprototype _ ({});", vec![".param .b32 _"; count].join(","));
    let calls = compile_in_2_gib(module("", &(prototype + &"call %out, p;\n".repeat(count))));
    calls.failure(1, &["arguments, not 0", "more errors, from here on, are not shown"]);
}

#[test]
fn long_chains_of_values_and_calls_overflow_no_stack() {
    let step =
        |_| "mad.wide.u32 %out, %x, 4, %out; xor.b32 %x, %x, 5; add.u32 %x, %x, 1;".to_owned();
    compile_on_a_small_stack(module("", &repeated(many() / 2, step)));
    compile_on_a_small_stack(call_chain(many() / 5, 1));
}
