//! Folders as users have them: with clutter, links, other letter case, or missing.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;
use std::process::Command;

use ptxe_tests::{Run, in_repository};

use crate::{Folder, SAXPY_LAUNCH, SAXPY_RESULT};

const APPLE_DOUBLE: &[u8] = b"\0\x05\x16\x07\0\x02\0\0Mac OS X";

/// A table, in a folder whose `k.ptx` stores what the instruction `mine` gives.
fn with_table<T: AsRef<[u8]>>(files: &[(&str, T)]) -> Folder {
    let folder = Folder::new();
    folder.write_kernel("k.ptx", "mine %r0; st.u32 [%out], %r0;");
    for (name, contents) in files {
        let name = format!("table/{name}");
        fs::create_dir_all(folder.path(&name).with_file_name("")).unwrap();
        folder.write(&name, contents);
    }
    folder
}

fn row(route: &str) -> String {
    format!(r#"(version: 1, rows: [(form: "mine", operands: "d=u32", routes: [{route}])])"#)
}

fn entry(explanation: &str) -> String {
    format!(r#"(version: 1, id: "my-bug", compiler: Igc, explanation: {explanation:?})"#)
}

fn run(folder: &Folder, device: &str) -> Command {
    folder.ptxe(&format!(
        "run k.ptx --table table --device {device} --grid 1 --block 1 u32:0 --print 0"
    ))
}

#[test]
fn hidden_lock_and_backup_files_in_a_table_are_ignored() {
    let [new, old] = [2, 1].map(|value| row(&format!(r#"Ptx("mov.u32 d, {value};")"#)));
    let (current, stale) = (entry("Current"), entry("Stale"));
    let folder = with_table(&[
        ("rows.ron", new.as_bytes()),
        ("._rows.ron", APPLE_DOUBLE),
        ("~$rows.ron", APPLE_DOUBLE),
        ("__MACOSX/rows.ron", APPLE_DOUBLE),
        (".ipynb_checkpoints/rows-checkpoint.ron", old.as_bytes()),
        ("#rows.ron", old.as_bytes()),
        ("a.bak/rows.ron", old.as_bytes()),
        ("bug/entry.ron", current.as_bytes()),
        ("bug/.DS_Store", APPLE_DOUBLE),
        ("bug/entry.ron~", stale.as_bytes()),
        ("bug/failing.spv", b"\x03\x02\x23\x07\0\0\0\0"),
        ("bug.orig/entry.ron", stale.as_bytes()),
        ("copy/entry.ron", stale.as_bytes()),
    ]);
    for (target, link) in [("user@host.1", ".#rows.ron"), ("..", "up"), (".", "here")] {
        symlink(target, folder.path("table").join(link)).unwrap();
    }
    let output = run(&folder, "cpu").run();
    assert_eq!((&*output.stdout, &*output.stderr), ("2\n", ""));
    let shown = folder.ptxe("workarounds show my-bug --table table --json").run().success();
    assert!(shown.contains("Current") && !shown.contains("Stale"), "{shown}");
}

#[test]
fn what_cannot_be_read_in_a_table_is_named() {
    let folder = with_table(&[("rows.ron", row(r#"Ptx("mov.u32 d, 2;")"#))]);
    symlink("gone", folder.path("table/more")).unwrap();
    let output = run(&folder, "cpu").run();
    assert!(output.stdout == "2\n" && output.stderr.contains("more leads nowhere"), "{output}");
    let file = folder.path("table/odd.ron");
    for target in ["gone", "odd.ron", "../pipe"] {
        Command::new("mkfifo").arg(folder.path("pipe")).run();
        symlink(target, &file).unwrap();
        let output = run(&folder, "cpu").run();
        assert!(output.code != Some(0) && output.stderr.contains("read table/odd.ron"), "{output}");
        fs::remove_file(&file).unwrap();
    }
}

#[test]
fn letter_case_does_not_matter_in_the_kinds_of_a_tables_files() {
    let folder = with_table(&[
        ("ROWS.RON", row(r#"Visa("five"), Routine("six")"#)),
        (
            "five.VISA",
            "//! (version: 1, outputs: [u32], inputs: [])\nmov (M1, WIDTH) $0(0,0)<1> 5:ud\n"
                .into(),
        ),
        ("Routines.Ptx", ".func (.reg .b32 d) six()\n{\n    mov.u32 d, 6;\n    ret;\n}\n".into()),
        ("bug/Entry.ron", entry("Mine")),
        ("bug/TRIGGER.PTX", fs::read_to_string(in_repository("examples/saxpy.ptx")).unwrap()),
    ]);
    assert_eq!(run(&folder, "cpu").run().success(), "6\n");
    assert_eq!(run(&folder, "sim:bmg").arg("--workaround=my-bug=on").run().success(), "5\n");
    let shown = folder.ptxe("workarounds show my-bug --table table").run().success();
    assert!(shown.contains(".entry saxpy"), "{shown}");
}

#[test]
fn an_entrys_text_stays_text_in_markdown() {
    let folder = with_table(&[("bug/entry.ron", entry("# vector<T> *p* `a<b>`"))]);
    let page = folder.ptxe("workarounds list --markdown --table table").run().success();
    assert!(page.contains("### my-bug\n\n\\# vector\\<T> \\*p\\* `a<b>`\n"), "{page}");
}

#[test]
fn a_path_that_is_not_unicode_gets_into_json() {
    let (folder, name) = (Folder::new(), OsStr::from_bytes(b"caf\xe9 \"1\""));
    let mut new = folder.ptxe("workarounds new my-bug --json --target dg2 --igc 1.0");
    new.arg(in_repository("workarounds/pointer-bitcast-crash/reproducer.spvasm"));
    let json = new.arg("--table").arg(name).run().success();
    let json: serde_json::Value = serde_json::from_str(&json).unwrap();
    assert_eq!(json["folder"], "caf\u{fffd} \"1\"/my-bug");
}

#[test]
fn commands_work_without_the_temporary_folder() {
    let launch = format!("run saxpy.ptx --device sim:bmg {SAXPY_LAUNCH}");
    for (place, line, result) in [
        ("gone", &*launch, SAXPY_RESULT),
        ("saxpy.ptx", "compile saxpy.ptx --target dg2 --emit xe-asm -o out", ""),
        ("/proc", "compile saxpy.ptx --emit spvasm -o out", ""),
    ] {
        let folder = Folder::new();
        let mut command = folder.ptxe(line);
        command.env("TMPDIR", folder.path(place)).env("PTXE_CACHE", folder.path("cache"));
        assert_eq!(command.run().success(), result);
    }
}

#[test]
fn only_ptxes_own_scratch_folders_are_removed() {
    let folder = Folder::new();
    fs::create_dir(folder.path("ptxe-scratch-notes")).unwrap();
    folder.write("ptxe-scratch-notes/mine", "precious");
    let mut compile = folder.ptxe("compile saxpy.ptx --target bmg --emit zebin -o out");
    compile.env("TMPDIR", folder.path("")).env("PTXE_CACHE", folder.path("cache")).run().success();
    assert_eq!(folder.read("ptxe-scratch-notes/mine"), b"precious");
}

#[test]
fn a_home_that_the_loader_would_split_is_refused() {
    let folder = Folder::new();
    let mut setup = folder.ptxe("setup igc --force");
    setup.env("PTXE_HOME", folder.path("a:b")).run().failure(1, &["PTXE_HOME", "holds `:`"]);
    fs::create_dir_all(folder.path("a:b/igc-new/bin")).unwrap();
    folder.write("a:b/igc-new/installed", ptxe_tools::Package::NewIgc.revision());
    symlink("/bin/false", folder.path("a:b/igc-new/bin/spirv-val")).unwrap();
    let mut compile = folder.ptxe("compile saxpy.ptx -o out");
    compile.env("PTXE_HOME", folder.path("a:b")).run().failure(1, &["holds `:`"]);
}
