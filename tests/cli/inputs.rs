//! PTX as people really save it, and files that are not PTX at all.

use std::path::Path;

use ptxe_tests::{Run, in_repository};

use crate::{Folder, PREAMBLE, SAXPY_LAUNCH, SAXPY_RESULT, kernel};

const CUOBJDUMP_BANNER: &str = "\nFatbin elf code:\n================\narch = sm_80\n\
    code version = [1,7]\nhost = linux\ncompile_size = 64bit\n\n\
    Fatbin ptx code:\n================\narch = sm_80\ncode version = [8,8]\nhost = linux\n\
    compile_size = 64bit\ncompressed\nptxasOptions = \n\n";

fn saved_forms(text: &str) -> Vec<(&'static str, Vec<u8>)> {
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    vec![
        ("crlf", text.replace('\n', "\r\n").into_bytes()),
        ("bom", windows.clone().into_bytes()),
        ("utf16le", windows.encode_utf16().flat_map(u16::to_le_bytes).collect()),
        ("utf16be", windows.encode_utf16().flat_map(u16::to_be_bytes).collect()),
        ("nul", format!("{text}\0").into_bytes()),
        ("unended", text.trim_end().into()),
        ("latin1", [text.as_bytes(), b"// caf\xe9\n"].concat()),
        ("mon fichier d'été", text.into()),
    ]
}

#[test]
fn saved_forms_compile_to_the_clean_file_s_module() {
    let folder = Folder::new();
    let text = String::from_utf8(folder.read("saxpy.ptx")).unwrap();
    folder.ptxe("compile saxpy.ptx --no-validate -o clean.spv").run().success();
    let dumped = ("cuobjdump", format!("{CUOBJDUMP_BANNER}{text}").into_bytes());
    for (name, contents) in saved_forms(&text).into_iter().chain([dumped]) {
        folder.write(name, contents);
        folder.ptxe("compile --no-validate -o out.spv").arg(name).run().success();
        assert!(folder.read("out.spv") == folder.read("clean.spv"), "{name}");
    }
}

#[test]
fn a_dump_of_several_files_and_architectures_gives_each_kernel_once() {
    let folder = Folder::new();
    let module = |(name, architecture): (&str, u32)| {
        let preamble = PREAMBLE.replace("80", &architecture.to_string());
        let store = format!("st.global.u32 [%out], {architecture};");
        format!("{CUOBJDUMP_BANNER}{preamble}{}", kernel(name, &store))
    };
    let dump = [("one", 70), ("one", 75), ("one", 86), ("two", 90), ("two", 86)].map(module);
    for (name, contents) in saved_forms(&dump.concat()) {
        folder.write("dump", contents);
        assert!(folder.ptxe("check dump").run().success().contains("ok: 2 kernels"), "{name}");
    }
    for (name, stored) in [("one", "75\n"), ("two", "86\n")] {
        let line = format!("run dump --kernel {name} --grid 1 --block 1 u32:0 --print 0");
        assert_eq!(folder.ptxe(&line).run().success(), stored);
    }
    folder.write("dump", dump.concat().replace("[%out], 75", "[%nope], 75"));
    folder.ptxe("explain dump").run().failure(1, &["dump (module 2):7:", "`%nope`"]);
}

#[test]
fn saved_forms_can_be_reduced() {
    let folder = Folder::new();
    let text = [PREAMBLE, &kernel("k", "brev.b32 %r0, %r0;")].concat();
    for (name, contents) in saved_forms(&text) {
        folder.write("k.ptx", contents);
        folder.ptxe("reduce k.ptx -o out.ptx --test").arg("grep -q brev \"$1\"").run().success();
        let reduced = String::from_utf8(folder.read("out.ptx")).unwrap();
        assert!(reduced.contains("brev") && !reduced.contains("ld.param"), "{name}: {reduced}");
    }
}

#[test]
fn saved_forms_of_rows_and_snippets_give_the_clean_files_module() {
    let folder = Folder::new();
    let function = ".extern .func (.reg .u32 d) rotate_left(.reg .u32 a, .reg .u32 n);\n";
    let body = "ld.u32 %r0, [%out]; call (%r1), rotate_left, (%r0, %r0); st.u32 [%out], %r1;";
    folder.write("k.ptx", [PREAMBLE, function, &kernel("k", body)].concat());
    let compile = |table: &Path| {
        let line = "compile k.ptx --target bmg --no-validate -o out.spv --table";
        folder.ptxe(line).arg(table).run().success();
        folder.read("out.spv")
    };
    let table = in_repository("examples/own-routes/table");
    let clean = compile(&table);
    let [rows, snippets] = ["functions.ron", "rotate_left.visa"]
        .map(|file| saved_forms(&std::fs::read_to_string(table.join(file)).unwrap()));
    for ((name, rows), (_, snippet)) in rows.into_iter().zip(snippets) {
        std::fs::create_dir(folder.path(name)).unwrap();
        folder.write(&format!("{name}/functions.ron"), rows);
        folder.write(&format!("{name}/rotate_left.visa"), snippet);
        assert!(compile(Path::new(name)) == clean, "{name}");
    }
}

#[test]
fn saved_forms_of_an_entry_are_found_at_any_depth_and_read_alike() {
    const ID: &str = "pointer-bitcast-crash";
    let folder = Folder::new();
    let files = ["entry.ron", "reproducer.spvasm"];
    let [entries, reproducers] = files.map(|file| {
        let text = std::fs::read_to_string(in_repository(&format!("workarounds/{ID}/{file}")));
        saved_forms(&text.unwrap().replace(ID, "mine"))
    });
    let clean = folder.ptxe(&format!("workarounds show {ID}")).run().success().replace(ID, "mine");
    let without_files = |text: &str| {
        let is_kept = |line: &&str| !line.starts_with("Files:") && !line.starts_with("// caf");
        text.lines().filter(is_kept).collect::<Vec<_>>().join("\n")
    };
    for ((name, entry), (_, reproducer)) in entries.into_iter().zip(reproducers) {
        let place = format!("{name}/1/2/3/4/mine");
        std::fs::create_dir_all(folder.path(&place)).unwrap();
        std::os::unix::fs::symlink("..", folder.path(&format!("{name}/1/cycle"))).unwrap();
        for (file, contents) in files.into_iter().zip([entry, reproducer]) {
            folder.write(&format!("{place}/{file}"), contents);
        }
        let shown = folder.ptxe("workarounds show mine --table").arg(name).run().success();
        assert_eq!(without_files(&shown), without_files(&clean), "{name}");
    }
}

#[test]
fn utf16_without_a_mark_is_refused_by_name() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("table")).unwrap();
    for (file, text, command) in [
        ("k.ptx", PREAMBLE, "explain k.ptx"),
        ("k.ptx", PREAMBLE, "reduce k.ptx -o out --test true"),
        ("table/rows.ron", "[]", "explain saxpy.ptx --table table"),
    ] {
        folder.write(file, text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
        folder.ptxe(command).run().failure(1, &[file, "UTF-16 without a byte order mark"]);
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
