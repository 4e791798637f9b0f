//! A user's table: its mistakes, and what it must go on meaning.

use std::fs;
use std::path::Path;

use ptxe_tests::{Run, in_repository};

use crate::{Folder, PREAMBLE, kernel};

/// A working folder whose `table` holds these rows.
fn with_rows(rows: &str, body: &str) -> Folder {
    let folder = Folder::new();
    fs::create_dir(folder.path("table")).unwrap();
    folder.write("table/rows.ron", format!("(version: 1, rows: [\n{rows}\n])"));
    folder.write_kernel("k.ptx", body);
    folder
}

fn numbers(printed: &str) -> Vec<u32> {
    printed.split_whitespace().map(|word| word.parse().unwrap()).collect()
}

/// The place and the words after each `//~` in a folder.
fn marked_errors(folder: &Path) -> Vec<(String, String)> {
    let mut marked = Vec::new();
    for path in fs::read_dir(folder).unwrap().map(|file| file.unwrap().path()) {
        for (number, line) in (1..).zip(fs::read_to_string(&path).unwrap().lines()) {
            let cause = line.split_once(" //~ ").map(|(_, cause)| cause.to_owned());
            marked.extend(cause.map(|cause| (format!("{}:{number}:", path.display()), cause)));
        }
    }
    marked
}

#[test]
fn every_mistake_of_a_folder_is_shown_at_its_line() {
    for name in ["misspelt", "malformed"] {
        let (folder, table) = (Folder::new(), in_repository("tests/cli/tables").join(name));
        let shown = folder.ptxe("check saxpy.ptx --table").arg(&table).run().failure(1, &[]);
        let mut errors: Vec<&str> = shown.lines().filter(|it| it.starts_with("error")).collect();
        for (place, cause) in marked_errors(&table) {
            let found = errors.iter().position(|it| it.contains(&place) && it.contains(&cause));
            errors.remove(found.unwrap_or_else(|| panic!("no `{cause}` at {place}\n{shown}")));
        }
        assert!(errors.is_empty(), "these are not marked: {errors:#?}");
    }
}

#[test]
fn a_name_that_no_instruction_makes_need_not_exist() {
    let rows = r#"
        (form: "plus.{T:f16,f32,f64,u32}", unless: ["T=u32"], operands: "d=T, a:T, b:T", define: {"OP": "add", "R": "rz"},
            routes: [When([Is("T=f16")], Spirv("FAdd")), Visa("binary_${T}")]),
        (form: "plus.{T:f32,f32x2,b32}", operands: "d=T, a:T, b:T", wrappers: [Packed], define: {"OP": "add", "R": "rz"},
            routes: [When([Not(Is("T=b32"))], Visa("binary_${T}"))]),
        (form: "plus.{V:v2}?", operands: "d=u32*V, a:u32", routes: [When([Is("!V")], Spirv("Not"))]),"#;
    with_rows(rows, "").ptxe("check k.ptx --table table").run().success();
}

#[test]
fn a_row_may_use_an_instruction_of_an_extension() {
    let rows = r#"
        (form: "swap", operands: "d=u32, a:u32, b:u32", routes: [Spirv("SubgroupShuffleXorINTEL")]),
        (form: "fetch", operands: "d=u32, scope:u32, a:u32, b:u32", routes: [Spirv("GroupNonUniformShuffle")]),"#;
    // Each takes a lane of the warp's other half. Scope 3 is the subgroup.
    let body = "mov.u32 %r0, %tid.x; swap %r1, %r0, 21; fetch %r2, 3, %r0, 30;
        mad.lo.u32 %r1, %r2, 100, %r1; mad.wide.u32 %out, %r0, 4, %out; st.u32 [%out], %r1;";
    let folder = with_rows(rows, body);
    let expected: Vec<u32> =
        (0..64).map(|thread| (thread / 32 * 32 + 30) * 100 + (thread ^ 21)).collect();
    for device in ptxe_tests::devices() {
        folder.ptxe(&format!("check k.ptx --table table --device {device}")).run().success();
        let line = format!(
            "run k.ptx --table table --device {device} --grid 1 --block 64 zeros:u32:64 --print 0"
        );
        assert_eq!(numbers(&folder.ptxe(&line).run().success()), expected, "{device}");
    }
}

#[test]
fn check_refuses_a_row_that_gives_invalid_spirv() {
    let rows = r#"(form: "odd", operands: "d=u32, a:u32", routes: [OpenCl("sqrt")]),"#;
    let folder = with_rows(rows, "ld.u32 %r0, [%out]; odd %r1, %r0; st.u32 [%out], %r1;");
    let output = folder.ptxe("check k.ptx --table table").run();
    assert!(output.code == Some(1) && output.stdout.contains("invalid SPIR-V"), "{output}");
}

#[test]
fn the_name_of_a_register_or_function_may_have_groups() {
    let rows = r#"
        (register: "%clusterid.{X:x,y,z}", unless: ["X=z"], operands: "d=u32", routes: [Ptx("mov.u32 d, %nctaid.${X};")]),
        (register: "%clusterid.z", operands: "d=u32", routes: [Ptx("mov.u32 d, 9;")]),
        (function: "{OP:min,max}_of", operands: "d=u32, a:u32, b:u32", routes: [OpenCl("u_${OP}")]),"#;
    let body = "mov.u32 %r0, %clusterid.x; mov.u32 %r1, %clusterid.y; mov.u32 %r2, %clusterid.z;
        call (%r3), max_of, (%r0, %r1); st.v4.u32 [%out], {%r0, %r1, %r2, %r3};";
    let folder = with_rows(rows, "");
    let declaration = ".extern .func (.reg .b32 d) max_of(.reg .b32 a, .reg .b32 b);\n";
    folder.write("k.ptx", format!("{PREAMBLE}{declaration}{}", kernel("k", body)));
    let line = "run k.ptx --table table --grid 2,3 --block 1 zeros:u32:4 --print 0";
    assert_eq!(folder.ptxe(line).run().success(), "2 3 9 3\n");
}

/// Instructions that leave a value in `%r0`, where `%r1` is 6, and that value by the manual of version 1.
const VERSION_1_VALUES: &[(&str, u32)] = &[
    ("pick.lo.u32.s32 %r0;", 1),
    ("pick.rn.lo.u32.s32 %r0;", 1),
    ("pick.lo.u32.u32 %r0;", 2),
    ("pick.sat.lo.rn.u32.s32 %r0;", 2),
    ("pick.lo.rz.u32.s32 %r0;", 3),
    ("add.u32 %r2, %r1, 0x1fff0; square.s16 %r0, %r2;", 100),
    ("scale %r0, %r1, 7;", 42),
    ("scale %r0|%p, -%r1, 7, 100; @!%p mov.u32 %r0, 0;", 143),
    ("total %r0, %r1;", 6),
    ("total.v4 %r0, {%r1, %r1, 0, %r1};", 6 + 60 + 168),
    ("peek.global %r0, [%out]; peek %r2, [%out]; add.u32 %r0, %r0, %r2;", 2),
    ("brace %r0, [%r1, {%r1, 2}];", 18),
    ("brace %r0, [%r1, %r1, {%r1, 2}];", 24),
    ("part %r0, %r1.h1, %r1.b73;", 273),
    ("part %r0, %r1, %r1.b10;", 10),
    ("carry_in; carry_out %r0;", 7),
    ("minus %r0, %r1, -1;", 77),
    ("minus %r0, 10, %r1;", 4),
    ("minus %r0, %r1, 10;", 10),
    ("add.u32 %r2, %r1, 0x1000001; narrow.rz %r0, %r2;", 0x4b80_0003),
    ("add.u32 %r2, %r1, 0x1000003; narrow.rp %r0, %r2;", 0x4b80_0005),
    ("reverse %r0, %r1;", 0x6000_0000),
    ("same.u32 %r0, %r1;", 6),
    ("lift.add %r0, %r1, %r1;", 13),
    ("lift.mul %r0, %r1, %r1;", 37),
    ("mov.u32 %r0, %mine7;", 5),
    ("call (%r0), outside, (%r1, 3);", 19),
    ("twice.f32 %r0, %r1;", 12),
    ("twice.ftz.f32 %r0, %r1;", 0),
    ("cvt.rn.f32.u32 %r2, %r1; twice.sat.f32 %r0, %r2;", 0x3f80_0000),
    ("twice.f16x2 %r0, %r1;", 99),
    ("or.b32 %r2, %r1, 0xbc003c00; twice.relu.f16x2 %r0, %r2;", 0x4006),
    ("about.s16 %r0;", 16_091_112),
    ("about.f16x2 %r0;", 32_170_022),
    ("about.u32 %r0;", 32_170_021),
];

#[test]
fn a_table_of_version_1_keeps_its_meaning() {
    let (folder, table) = (Folder::new(), in_repository("tests/cli/tables/version-1"));
    let codes = VERSION_1_VALUES.iter().map(|(code, _)| *code);
    let codes: Vec<&str> = codes.chain(["cnot.b32 %r0, %r1;", "tell %r0, %r1;"]).collect();
    let mut body = ".reg .pred %p; ld.u32 %r1, [%out];\n".to_owned();
    for (index, code) in codes.iter().enumerate() {
        body += &format!("{code} st.u32 [%out + {}], %r0;\n", 4 * index);
    }
    let declaration = ".extern .func (.reg .b32 d) outside(.reg .b32 a, .reg .b32 b);\n";
    folder.write("k.ptx", format!("{PREAMBLE}{declaration}{}", kernel("k", &body)));
    let ptxe = |line: &str| folder.ptxe(line).arg("--table").arg(&table).run();
    for (options, last) in [
        ("--device cpu", [0, 46]),
        ("--device sim:bmg", [13, 46]),
        ("--device sim:bmg --prefer visa --workaround old-cnot=off", [0, 7]),
    ] {
        let line =
            format!("run k.ptx {options} --grid 1 --block 1 u32:6*{} --print 0", codes.len());
        let expected = VERSION_1_VALUES.iter().map(|(_, value)| *value).chain(last);
        assert_eq!(numbers(&ptxe(&line).success()), expected.collect::<Vec<_>>(), "{options}");
    }
    let explained = ptxe("explain k.ptx --target bmg").success();
    assert!(explained.contains("visa lift"), "{explained}");
    ptxe("check saxpy.ptx --target mine").success();

    folder.write_kernel("k.ptx", "pick.hi.u32 %r0;\npick.mid %r0;\n_private %r0, 1;");
    let refused = ptxe("check k.ptx").stdout;
    for cause in ["it is too high", "it is neither", "`_private` is unknown"] {
        assert!(refused.contains(cause), "{refused}");
    }
}

/// `tables/cache-1` is what version 1 cached for this kernel, which it built wrongly.
#[test]
fn a_cache_of_version_1_serves_no_stale_kernel() {
    let (folder, old) = (Folder::new(), in_repository("tests/cli/tables/cache-1"));
    fs::create_dir_all(folder.path("cache/kernels")).unwrap();
    for entry in fs::read_dir(old.join("kernels")).unwrap().map(Result::unwrap) {
        fs::copy(entry.path(), folder.path("cache/kernels").join(entry.file_name())).unwrap();
    }
    let before = folder.list("cache/kernels");
    folder.write("k.ptx", fs::read(old.join("k.ptx")).unwrap());
    for _ in ["cold", "warm"] {
        let mut run =
            folder.ptxe("run k.ptx --device sim:bmg --grid 1 --block 32 zeros:u32:32 --print 0");
        let output = run.env("PTXE_CACHE", folder.path("cache")).run();
        assert_eq!(output.stderr, "");
        assert_eq!(numbers(&output.success()), [(0..32).sum::<u32>(); 32]);
    }
    assert!(folder.list("cache/kernels").len() > before.len());
}
