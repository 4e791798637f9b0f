//! What a user's rows can say: operands that are read and written, routines with variables and
//! waits, functions with C and C++ signatures, uniform addresses, and new GPUs.

use ptxe_tests::{Run, devices, in_repository, nvcc};

use crate::Folder;

/// A folder with a copy of `tests/cli/tables/NAME`, whose `table` is laid over ptxe's.
fn folder(name: &str) -> Folder {
    let folder = Folder::new();
    let source = in_repository("tests/cli/tables").join(name).join(".");
    std::process::Command::new("cp").arg("-r").arg(source).arg(folder.path("")).run().success();
    folder
}

fn with_ptx_of(name: &str, source: &str) -> Folder {
    let (folder, source) =
        (folder(name), in_repository(&format!("tests/cli/tables/{name}/{source}")));
    folder.write("k.ptx", std::fs::read(nvcc(&source, &["-ptx", "-rdc=true"], "k.ptx")).unwrap());
    folder
}

fn assert_prints(folder: &Folder, launch: &str, expected: &str) {
    for device in devices() {
        let line = format!("run {launch} --table table --device {device}");
        let output = folder.ptxe(&line).run();
        assert_eq!(output.stderr, "", "{line}");
        assert_eq!(output.success().trim_end(), expected, "{line}");
    }
}

#[test]
fn an_operand_is_read_and_written() {
    let folder = folder("accumulate");
    let launch = "accumulate.ptx --grid 1 --block 128 f32:5,6,7,8 --print 0";
    assert_prints(&folder, launch, "5.0 6.0 7.0 8.0");
    assert_prints(&folder, "update.ptx --grid 1 --block 1 u32:5,6,7 --print 0", "53 64 7");
}

#[test]
fn a_users_row_that_does_not_fit_is_named_in_place_of_our_refusal() {
    let folder = folder("accumulate");
    let rows = String::from_utf8(folder.read("table/rows.ron")).unwrap();
    folder.write("table/rows.ron", rows.replace("a:b64,", "c:f32*4, a:b64,"));
    let causes = ["the row at table/rows.ron:3 does not fit", "takes 9 operands, not 8"];
    folder.ptxe("compile accumulate.ptx --table table -o out.spv").run().failure(1, &causes);
}

#[test]
fn a_snippet_reaches_the_hardwares_stochastic_rounding() {
    let launch = "round.ptx --grid 1 --block 4 f32:1.0004,-1.0004,1.0004,-1.0004 --print 0";
    assert_prints(&folder("srnd"), launch, "1.0 -1.0 1.0009766 -1.0009766");
}

#[test]
fn a_routine_may_own_a_lock_and_its_wait_is_seen() {
    for table in ["own-variable", "lock-beside-value"] {
        let folder = folder("atomic-128");
        std::fs::rename(folder.path(table), folder.path("table")).unwrap();
        assert_prints(
            &folder,
            "exchange.ptx --grid 2 --block 40 zeros:u64:4 --print 0",
            "80 160 0 0",
        );
    }
}

#[test]
fn a_routines_variable_with_an_initialiser_is_refused_at_its_line() {
    let folder = folder("atomic-128");
    folder.write("own-variable/more.ptx", "\n.global .u32 count = 1;\n");
    let mut check = folder.ptxe("check exchange.ptx --table own-variable --target bmg");
    check.run().failure(1, &["more.ptx:2:1", "no initialiser"]);
}

#[test]
fn functions_bind_by_their_c_and_cpp_signatures() {
    let folder = with_ptx_of("extern-functions", "calls.cu");
    let launches = [
        ("k_four", "zeros:u32:8", "0 1 2 3 1 1 2 3"),
        ("k_mangled", "zeros:u32:2", "0 1"),
        ("k_short", "zeros:u16:2", "1 2"),
        // -(3 + t), t - 10, and 2t + 1 + 7, through an overloaded name.
        ("k_others", "zeros:s32:6", "-3 -10 8 -4 -9 10"),
    ];
    for (kernel, buffer, expected) in launches {
        let launch = format!("k.ptx --kernel {kernel} --grid 1 --block 2 {buffer} --print 0");
        assert_prints(&folder, &launch, expected);
    }
}

#[test]
fn a_uniform_operand_is_safe_as_an_address() {
    let folder = with_ptx_of("uniform-address", "rows.cu");
    for (kernel, word) in [("first", "1"), ("second", "2"), ("per_warp", "1")] {
        let launch = format!(
            "k.ptx --kernel {kernel} --grid 1 --block 32 u32:1*32 u32:2*32 zeros:u32:32 --print 2"
        );
        assert_prints(&folder, &launch, &[word; 32].join(" "));
    }
    let explained = folder.ptxe("explain k.ptx --table table --target bmg").run().success();
    assert_eq!(explained.matches("visa row_load").count(), 3, "{explained}");
}

#[test]
fn a_users_target_takes_the_gpus_that_it_lists() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("table")).unwrap();
    let record = r#"(version: 1, targets: [(name: "mine", igc_device: "bmg", ip_versions: [(20, 0, 3)],
        max_parameter_bytes: 1024, max_shared_bytes: 65536, features: ["igc", "fp64"])])"#;
    folder.write("table/targets.ron", record);
    for (device, target) in [("sim:bmg", "mine"), ("sim:dg2", "dg2")] {
        let checked =
            folder.ptxe(&format!("check saxpy.ptx --table table --device {device}")).run();
        assert!(checked.success().ends_with(&format!("for {target}\n")), "{device}");
    }
}

#[test]
fn the_manual_names_every_primitive() {
    let page = std::fs::read_to_string(in_repository("docs/routines.md")).unwrap();
    let tables = ptxe_compiler::Tables::builtin();
    let is_primitive =
        |row: &&ptxe_intrinsics::Row| row.file == "primitives.ron" || row.title.starts_with("%_");
    for row in tables.table().rows().iter().filter(is_primitive) {
        let name = row.title.split('.').next().unwrap();
        assert!(page.contains(&format!("`{name}")), "docs/routines.md lacks `{name}`");
    }
}
