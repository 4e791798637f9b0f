//! `ptxe compile`, `explain` and `check`.

use ptxe_igc::spirv;
use ptxe_tests::{Run, in_repository};
use ptxe_zebin::Zebin;
use serde_json::Value;

use crate::{Folder, PREAMBLE, kernel};

const FMA_RM: &str = "ld.global.v2.f32 {%r0, %r1}, [%out]; fma.rm.f32 %r2, %r0, %r0, %r1;
                      st.global.f32 [%out], %r2;";

fn json(text: String) -> Value {
    serde_json::from_str(&text).unwrap()
}

#[test]
fn every_format_is_what_it_says() {
    let folder = Folder::new();
    let emit = |format| {
        folder
            .ptxe(&format!("compile saxpy.ptx --target bmg --emit {format} -o out"))
            .run()
            .success();
        folder.read("out")
    };
    let text = |format| String::from_utf8(emit(format)).unwrap();
    spirv::validate(&emit("spirv")).unwrap();
    spirv::validate(&spirv::assemble(&text("spvasm")).unwrap()).unwrap();
    assert!(text("ir").contains("saxpy"));
    assert_eq!(json(text("info"))["kernels"][0]["parameters"][3]["offset"], 16);
    assert!(Zebin::parse(&emit("zebin")).unwrap().kernel("saxpy").is_some());
    assert!(text("xe-asm").contains("EOT"));
}

#[test]
fn all_kernels_go_into_one_file_unless_one_is_named() {
    let folder = Folder::new();
    folder.write("k.ptx", [PREAMBLE, &kernel("one", ""), &kernel("two", "")].concat());
    let entry_points = |rest| {
        let text = folder.ptxe(&format!("compile k.ptx --emit spvasm -o - {rest}")).run().success();
        text.matches("OpEntryPoint").count()
    };
    assert_eq!((entry_points(""), entry_points("--kernel two")), (2, 1));
}

#[test]
fn fma_rm_is_a_snippet_on_bmg_with_a_twin_on_cpu() {
    let folder = Folder::new();
    folder.write_kernel("k.ptx", FMA_RM);
    let explained = folder.ptxe("explain k.ptx --target bmg").run().success();
    let line = explained.lines().find(|line| line.contains("fma.rm.f32")).unwrap();
    assert!(line.contains("visa fma_f32"), "{explained}");

    // The snippet sets the rounding mode in cr0 to 0x20, multiplies and adds, and clears it.
    let code = folder.ptxe("compile k.ptx --target bmg --emit xe-asm -o -").run().success();
    let mut lines = code.lines();
    for words in [["cr0.0", "0x20"], ["mad", ":f"], ["cr0.0", "0xffffffcf"]] {
        assert!(
            lines.any(|line| words.iter().all(|word| line.to_lowercase().contains(word))),
            "{words:?} in {code}"
        );
    }

    // (1 + 2^-23)^2 - 8 lies just below -7 + 2^-21, and would round to nearest there.
    let line = "run k.ptx --grid 1 --block 1 b32:0x3f800001,0xc1000000 --print 0";
    assert_eq!(folder.ptxe(line).run().success(), "0xc0e00000 0xc1000000\n");
}

#[test]
fn a_preference_comes_from_the_option_or_else_the_environment() {
    let folder = Folder::new();
    folder.write_kernel("k.ptx", FMA_RM);
    let uses_visa = |rest| {
        let mut command = folder.ptxe(&format!("explain k.ptx --target bmg --json {rest}"));
        let report = json(command.env("PTXE_PREFER", "spirv").run().success());
        let routes = report["kernels"][0]["routes"].as_array().unwrap().clone();
        routes.iter().any(|route| route["kind"] == "visa")
    };
    assert!(!uses_visa(""));
    assert!(uses_visa("--prefer visa"));
}

#[test]
fn a_workaround_is_forced_by_the_option_or_else_the_environment() {
    let folder = Folder::new();
    let uses_visa = |rest| {
        let mut command = folder.ptxe(&format!("compile --target bmg --emit spvasm -o - {rest}"));
        command.arg(in_repository("workarounds/pointer-bitcast-crash/trigger.ptx"));
        command.env("PTXE_WORKAROUNDS", "pointer-bitcast-crash=on");
        command.run().success().contains("OpAsmCallINTEL")
    };
    assert!(uses_visa(""));
    assert!(!uses_visa("--workaround pointer-bitcast-crash=off"));
}

#[test]
fn each_trigger_breaks_old_igc_unless_its_entry_routes_round_it() {
    for (id, symptom) in [
        ("pointer-bitcast-crash", "crashed"),
        ("private-copy-memory-crash", "exited with status 1"),
    ] {
        let folder = Folder::new();
        folder.write(
            "k.ptx",
            std::fs::read(in_repository(&format!("workarounds/{id}/trigger.ptx"))).unwrap(),
        );
        let compile =
            |rest: &str| folder.ptxe(&format!("compile k.ptx --target dg2 --igc 1.0 {rest}")).run();

        folder.write("out", "precious");
        compile(&format!("--emit zebin -o out --workaround {id}=off"))
            .failure(1, &["IGC 1.0", symptom]);
        assert_eq!(folder.read("out"), b"precious");

        for (preference, has_visa) in [("", true), ("--prefer spirv", false)] {
            let text = compile(&format!("--emit spvasm -o - {preference}")).success();
            assert_eq!(text.contains("OpAsmCallINTEL"), has_visa, "{text}");
            compile(&format!("--emit zebin -o out {preference}")).success();
            assert!(Zebin::parse(&folder.read("out")).unwrap().kernel("k").is_some());
        }
        assert!(folder.ptxe("explain k.ptx --target dg2 --igc 1.0").run().success().contains(id));
        let on_new_igc =
            folder.ptxe("compile k.ptx --target dg2 --emit spvasm -o -").run().success();
        assert!(!on_new_igc.contains("OpAsmCallINTEL"));
    }
}

#[test]
fn check_judges_each_kernel_of_each_file() {
    let folder = Folder::new();
    let unsupported = kernel("modern", "tcgen05.shift.cta_group::1.down [0];");
    folder.write("k.ptx", [PREAMBLE, &kernel("plain", ""), &unsupported].concat());
    assert!(folder.ptxe("check saxpy.ptx").run().success().contains("saxpy.ptx: ok"));

    let output = folder.ptxe("check saxpy.ptx k.ptx").run();
    assert!(output.stdout.contains("1 of 2 kernels"), "{output}");
    assert!(output.stdout.contains("modern") && output.stdout.contains("tcgen05"), "{output}");
    output.failure(1, &[]);

    let report = json(folder.ptxe("check k.ptx --json").run().stdout);
    let kernels = &report["files"][0]["kernels"];
    assert_eq!(
        (&kernels[0]["runs"], &kernels[1]["runs"]),
        (&Value::Bool(true), &Value::Bool(false))
    );
    folder.ptxe("run k.ptx --kernel plain --grid 1 --block 1 u64=0").run().success();
}

#[test]
fn wrong_usage_exits_with_2() {
    let folder = Folder::new();
    for (line, cause) in [
        ("compile saxpy.ptx -o out --target z80", "bmg"),
        ("compile saxpy.ptx -o out --emit zebin", "--target"),
        ("compile saxpy.ptx -o out --workaround pointer-bitcast-crash", "ID=on"),
        ("compile saxpy.ptx -o out --igc new", "version"),
        ("compile saxpy.ptx -o saxpy.ptx", "overwrite"),
        ("explain saxpy.ptx --prefer speed", "visa"),
        ("frobnicate", "frobnicate"),
    ] {
        folder.ptxe(line).run().failure(2, &[cause]);
    }
}

#[test]
fn a_full_disk_is_reported() {
    Folder::new()
        .ptxe("compile saxpy.ptx -o /dev/full")
        .run()
        .failure(1, &["/dev/full", "No space"]);
}

#[test]
fn a_write_that_is_cut_short_leaves_the_old_output_and_no_draft() {
    let folder = Folder::new();
    folder.write("out", "precious");
    // Past the size limit a write fails, as on a full disk, or else its signal kills the writer.
    for (signal_handling, code) in [("trap '' XFSZ", Some(1)), (":", None)] {
        let script = format!(
            "{signal_handling}; ulimit -f 1; exec \"$0\" compile saxpy.ptx --emit info -o out"
        );
        let mut shell = std::process::Command::new("sh");
        shell.arg("-c").arg(script).arg(ptxe_tests::built("ptxe")).current_dir(folder.path(""));
        assert_eq!(shell.run().code, code);
        assert_eq!(folder.read("out"), b"precious");
        assert_eq!(folder.list(""), ["out", "saxpy.ptx"]);
    }
}

#[test]
fn a_capability_is_passed_on_if_a_card_has_it() {
    let folder = Folder::new();
    let passed = folder.ptxe("exec --capability 12.0 -- printenv PTXE_CAPABILITY").run().success();
    assert_eq!(passed, "12.0\n");
    folder.ptxe("exec --capability 9 -- true").run().failure(2, &["must be one of", "9.0"]);
    let output = folder.ptxe("exec -- true").env("PTXE_CAPABILITY", "9.9").run();
    output.failure(2, &["PTXE_CAPABILITY is `9.9`"]);
}
