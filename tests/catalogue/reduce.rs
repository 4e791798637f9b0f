use std::fs;

use ptxe_tests::{Output, Run, in_repository, ptxe};

/// Gives what `ptxe reduce` said, and what it wrote.
fn reduce(name: &str, text: &str, options: &[&str]) -> (Output, Option<String>) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join(name), text).unwrap();
    let output =
        ptxe().current_dir(&folder).args(["reduce", name, "-o", "out"]).args(options).run();
    (output, fs::read_to_string(folder.path().join("out")).ok())
}

fn catalogue_file(path: &str) -> String {
    fs::read_to_string(in_repository(&format!("workarounds/{path}"))).unwrap()
}

/// Arithmetic, stores and branches through which every value of the trigger passes.
fn haystack(first: usize, count: usize) -> String {
    let step = |step: usize| {
        let (new, old) = (format!("%n{}", step + 1), format!("%n{step}"));
        format!(
            "    mad.lo.u32 {new}, {old}, {step}, %t;\n    setp.lt.u32 %skip, {new}, {step};\n    \
             @%skip bra L{step};\n    st.global.u32 [%out+{}], {new};\nL{step}:\n",
            4 * step
        )
    };
    (first..first + count).map(step).collect()
}

#[test]
fn a_thousand_lines_of_ptx_shrink_to_their_trigger() {
    let trigger = catalogue_file("pointer-bitcast-crash/trigger.ptx");
    let trigger = &trigger[trigger.find(".version").unwrap()..];
    let (before, after) = trigger.split_at(trigger.find("    cvta.shared").unwrap());
    let (trigger, end) = after.split_at(after.find("    ret;").unwrap());
    let text = format!(
        "{before}    .reg .b32 %n<201>;\n    .reg .pred %skip;\n    mov.u32 %n0, %v;\n{}    \
         mov.u32 %v, %n100;\n{trigger}    add.u32 %n100, %n100, %v;\n{}{end}",
        haystack(0, 100),
        haystack(100, 100)
    );
    assert!(text.lines().count() > 1000);

    let options = ["--target", "dg2", "--igc", "1.0", "--workaround", "pointer-bitcast-crash=off"];
    let (output, reduced) = reduce("large.ptx", &text, &options);
    assert!(output.stderr.contains("IGC 1.0.12504 on dg2 shows a crash"), "{output}");
    output.success();
    let reduced = reduced.unwrap();
    assert!(reduced.lines().count() < 30, "{reduced}");
    let compile = ["compile", "-", "--emit", "zebin", "-o", "/dev/null"];
    ptxe()
        .args(compile)
        .args(options)
        .run_with_input(reduced.as_bytes())
        .failure(1, &["IGC 1.0.12504"]);
}

#[test]
fn spirv_shrinks_to_its_crash() {
    let text = catalogue_file("logical-not-crash/reproducer.spvasm");
    let text = &text[text.find("OpCapability").unwrap()..];
    let (output, reduced) = reduce("crash.spvasm", text, &["--target", "dg2", "--igc", "1.0"]);
    output.success();
    let reduced = reduced.unwrap();
    assert!(
        reduced.contains("OpLogicalNot") && !reduced.contains("LocalInvocationId"),
        "{reduced}"
    );
    assert!(reduced.lines().count() <= 22, "{reduced}");
}

#[test]
fn a_mismatch_shrinks_to_the_instruction_that_is_wrong() {
    let text = catalogue_file("floor-f64-negative-zero/trigger.ptx")
        .replace("    mad.wide", "    popc.b32 %x, %t;\n    add.u32 %r, %r, %x;\n    mad.wide");
    let (output, reduced) = reduce(
        "wrong.ptx",
        &text,
        &["--target", "bmg", "--workaround", "floor-f64-negative-zero=off"],
    );
    assert!(output.stderr.contains("give different values"), "{output}");
    output.success();
    let reduced = reduced.unwrap();
    assert!(
        reduced.contains("cvt.rmi.f64")
            && reduced.contains("st.global")
            && !reduced.contains("popc"),
        "{reduced}"
    );
}

/// The kernel stores `floor(-0.0)`'s high word plus 5. Both reductions lose the sum.
#[test]
fn the_result_s_expected_values_are_its_own() {
    let text = "// threads: 1\n// in: u32 0 0x80000000\n// out: u32 0x80000005\n// out: u32 9\n\
        .version 7.8\n.target sm_80\n.address_size 64\n\
        .visible .entry k(.param .u64 in, .param .u64 out)\n{\n\
        .reg .b64 %in, %out;\n.reg .f64 %x;\n.reg .b32 %high;\n\
        ld.param.u64 %in, [in];\nld.param.u64 %out, [out];\nld.global.f64 %x, [%in];\n\
        cvt.rmi.f64.f64 %x, %x;\nmov.b64 {_, %high}, %x;\nadd.u32 %high, %high, 5;\n\
        st.global.u32 [%out], %high;\nst.global.u32 [%out+4], 9;\n}\n";
    let by_devices = ["--target", "bmg", "--workaround", "floor-f64-negative-zero=off"];
    let command = r#"[ "$(grep -c -e '[.]reg' -e ld[.] -e mov -e '], %high' "$1")" = 8 ]"#;
    for options in [&by_devices[..], &["--test", command]] {
        let (output, reduced) = reduce("wrong.ptx", text, options);
        output.success();
        let reduced = reduced.unwrap();
        let values: Vec<_> = reduced.lines().filter(|line| line.contains("out:")).collect();
        assert_eq!(values, ["// out: u32 2147483648 0"], "{reduced}");
    }
}

#[test]
fn a_result_that_no_device_can_run_has_no_expected_values() {
    let text = catalogue_file("floor-f64-negative-zero/trigger.ptx");
    let (output, reduced) = reduce("any.ptx", &text, &["--test", "grep -q st.global \"$1\""]);
    assert!(output.stderr.contains("so it has no `out:`"), "{output}");
    assert!(!reduced.unwrap().contains("out:"));
}

#[test]
fn a_command_can_be_the_judge() {
    let text = catalogue_file("private-copy-memory-crash/trigger.ptx");
    let (output, reduced) = reduce("any.ptx", &text, &["--test", "grep -q ld.local \"$1\""]);
    output.success();
    let reduced = reduced.unwrap();
    let code: Vec<_> =
        reduced.lines().filter(|line| line.ends_with(';') && !line.contains(".reg")).collect();
    assert_eq!(code, ["    ld.local.b32 %v, [%address];"], "{reduced}");
}

#[test]
fn a_file_that_does_not_fail_is_not_reduced() {
    let (output, reduced) = reduce(
        "fine.spvasm",
        &catalogue_file("logical-not-crash/remedy.spvasm"),
        &["--target", "dg2"],
    );
    output.failure(1, &["does not fail on", "nothing to reduce"]);
    assert_eq!(reduced, None);
    reduce("empty.ptx", "", &[]).0.failure(1, &["is empty"]);
    reduce("text.ptx", "no PTX at all", &["--target", "cpu"]).0.failure(1, &["text.ptx:1:"]);
}
