//! PTX as people really save it, and files that are not PTX at all.

use ptxe_tests::Run;

use crate::{Folder, SAXPY_LAUNCH, SAXPY_RESULT};

const CUOBJDUMP_BANNER: &str = "\nFatbin elf code:\n================\narch = sm_80\n\
    code version = [1,7]\nhost = linux\ncompile_size = 64bit\n\n\
    Fatbin ptx code:\n================\narch = sm_80\ncode version = [8,8]\nhost = linux\n\
    compile_size = 64bit\ncompressed\nptxasOptions = \n\n";

#[test]
fn saved_forms_compile_to_the_clean_file_s_module() {
    let folder = Folder::new();
    let text = String::from_utf8(folder.read("saxpy.ptx")).unwrap();
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    folder.ptxe("compile saxpy.ptx --no-validate -o clean.spv").run().success();
    for (name, contents) in [
        ("crlf.ptx", text.replace('\n', "\r\n").into_bytes()),
        ("bom.ptx", windows.clone().into_bytes()),
        ("utf16le.ptx", windows.encode_utf16().flat_map(u16::to_le_bytes).collect()),
        ("utf16be.ptx", windows.encode_utf16().flat_map(u16::to_be_bytes).collect()),
        ("nul.ptx", format!("{text}\0").into_bytes()),
        ("unended.ptx", text.trim_end().into()),
        ("latin1.ptx", [b"// caf\xe9\n", text.as_bytes()].concat()),
        ("cuobjdump.ptx", format!("{CUOBJDUMP_BANNER}{text}").into_bytes()),
        ("mon fichier d'été.ptx", text.clone().into_bytes()),
    ] {
        folder.write(name, contents);
        folder.ptxe("compile --no-validate -o out.spv").arg(name).run().success();
        assert!(folder.read("out.spv") == folder.read("clean.spv"), "{name}");
    }
}

#[test]
fn a_dash_is_standard_input() {
    let folder = Folder::new();
    let ptx = folder.read("saxpy.ptx");
    let run = folder.ptxe(&format!("run - {SAXPY_LAUNCH}")).run_with_input(&ptx);
    assert_eq!(run.success(), SAXPY_RESULT);
    folder.ptxe("explain -").run_with_input(&ptx[..ptx.len() - 20]).failure(1, &["<stdin>:"]);
}

#[test]
fn empty_binary_truncated_and_absent_files_are_refused_by_cause() {
    let folder = Folder::new();
    let ptx = folder.read("saxpy.ptx");
    folder.write("empty", "");
    folder.write("binary", (0..4096u32).map(|n| ((n * n) >> 3) as u8).collect::<Vec<_>>());
    folder.write("half", &ptx[..ptx.len() * 3 / 4]);
    std::fs::create_dir(folder.path("folder")).unwrap();
    folder.write("out", "precious");
    for (name, cause) in [
        ("empty", "is empty"),
        ("binary", "not PTX"),
        ("half", "truncated"),
        ("absent", "No such file"),
        ("folder", "Is a directory"),
    ] {
        for command in [
            "compile FILE -o out",
            "explain FILE",
            "check FILE",
            "run FILE --grid 1 --block 1 u8:0 --save 0=out",
        ] {
            let output = folder.ptxe(&command.replace("FILE", name)).run();
            let said = format!("{}{}", output.stdout, output.stderr);
            assert!(said.contains(name) && said.contains(cause), "{output}");
            output.failure(1, &[]);
        }
    }
    assert_eq!(folder.read("out"), b"precious");
}

#[test]
fn errors_give_the_place_the_line_and_the_cause_several_at_once() {
    let folder = Folder::new();
    folder.write_kernel("k.ptx", "  add.u32 %r0, %nope, 1;\n  frobnicate.u32 %r0;");
    let causes = ["k.ptx:7:", "add.u32 %r0, %nope, 1;", "`%nope`", "k.ptx:8:3", "`frobnicate"];
    folder.ptxe("compile k.ptx -o out").run().failure(1, &causes);
}

#[test]
fn colour_is_for_terminals_and_yields_to_no_color() {
    let folder = Folder::new();
    let is_coloured = |settings: &[(&str, &str)]| {
        let mut command = folder.ptxe("explain absent.ptx");
        command.env_remove("NO_COLOR").env_remove("CLICOLOR_FORCE").envs(settings.iter().copied());
        command.run().failure(1, &[]).contains('\x1b')
    };
    assert!(!is_coloured(&[]));
    assert!(is_coloured(&[("CLICOLOR_FORCE", "1")]));
    assert!(!is_coloured(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]));
}
