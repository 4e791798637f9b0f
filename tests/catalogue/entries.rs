use std::fs;
use std::path::Path;

use ptxe_runtime::compiler::Tables;
use ptxe_tests::{Run, in_repository, ptxe};
use ptxe_workarounds::{Action, Entry, PATTERNS_FILE, TRIGGER_FILE, embedded_folder};

use crate::on_test_targets;

const ID: &str = "logical-not-crash";

/// A table that holds the entry [`ID`], edited.
fn table_with(edits: &[(&str, &str)]) -> tempfile::TempDir {
    let table = tempfile::tempdir().unwrap();
    fs::create_dir(table.path().join(ID)).unwrap();
    for file in
        fs::read_dir(in_repository(&format!("workarounds/{ID}"))).unwrap().map(Result::unwrap)
    {
        let mut text = fs::read_to_string(file.path()).unwrap();
        for (from, to) in edits.iter().filter(|_| file.file_name() == "entry.ron") {
            assert!(text.contains(from), "the entry has no `{from}`");
            text = text.replace(from, to);
        }
        fs::write(table.path().join(ID).join(file.file_name()), text).unwrap();
    }
    table
}

fn verify(table: &Path) -> std::process::Command {
    let mut command = ptxe();
    command.args(["workarounds", "verify", ID, "--target", "dg2", "--table"]).arg(table);
    command
}

const BROKEN: &str = r#"broken: {"1.0.12504": ["tgllp", "dg2", "pvc"]},"#;
const FIXED: &str = r#"fixed_in: "2.40.14","#;

#[test]
fn every_entry_holds() {
    let printed = on_test_targets(&["workarounds", "verify"]).run().success();
    let summary = printed.lines().find(|line| line.contains(" entries hold")).unwrap();
    let words: Vec<_> = summary.split(' ').collect();
    assert!(words[0].parse::<u32>().unwrap() >= 87 && words[0] == words[2], "{printed}");
    assert!(!summary.contains("not tried"), "{printed}");
}

#[test]
fn a_falsified_entry_fails() {
    let newest = ptxe_igc::Igc::select(None).unwrap().version();
    let broken_in_newest = format!(r#"broken: {{"{newest}": ["dg2"]}},"#);
    let falsehoods: [(&[(&str, &str)], &str); 5] = [
        (&[(BROKEN, ""), (FIXED, r#"fixed_in: "1.0.12504","#)], "it should pass, and shows crash"),
        (&[(BROKEN, &broken_in_newest), (FIXED, "")], "the reproducer passes"),
        (&[(FIXED, r#"fixed_in: "1.0.0","#)], "turns the remedy off"),
        (&[("[Crash]", "[Refusal]")], "the symptom is crash"),
        (&[("remedy.spvasm", "reproducer.spvasm")], "reproducer.spvasm shows crash"),
    ];
    for (edits, cause) in falsehoods {
        let output = verify(table_with(edits).path()).run();
        assert!(output.stdout.contains(cause), "{cause}: {output}");
        output.failure(1, &["false claims", ID]);
    }
}

#[test]
fn an_untried_version_is_news_which_update_records() {
    let table = table_with(&[(BROKEN, "// A comment survives."), (FIXED, "")]);
    assert!(
        verify(table.path())
            .run()
            .success()
            .contains("news: logical-not-crash: IGC 1.0.12504 on dg2: it shows crash")
    );
    verify(table.path()).arg("--update").run().success();
    let entry = fs::read_to_string(table.path().join(ID).join("entry.ron")).unwrap();
    for part in ["// A comment survives.", r#"broken: {"1.0.12504": ["dg2"]}"#, r#"fixed_in: "2."#]
    {
        assert!(entry.contains(part), "{entry}");
    }
    assert!(!verify(table.path()).run().success().contains("news"));
}

#[test]
fn a_newer_igc_s_mended_entries_are_listed_last() {
    let newest = ptxe_igc::Igc::select(None).unwrap().version();
    let table = table_with(&[(FIXED, "")]);
    // This bug lives on, though one of ptxe's own entries hides it from the trigger.
    let lives_on = table.path().join("lives-on");
    fs::create_dir(&lives_on).unwrap();
    fs::copy(in_repository("examples/own-routes/by_shifts.ptx"), lives_on.join(TRIGGER_FILE))
        .unwrap();
    let pattern = fs::read_to_string(in_repository("examples/own-routes/swap.ron")).unwrap();
    fs::write(lives_on.join(PATTERNS_FILE), pattern.replace("my-swap", "lives-on")).unwrap();
    let entry = r#"(version: 1, id: "lives-on", compiler: Igc, symptoms: [WrongValue],
        broken: {"1.0.12504": ["dg2"]}, explanation: "", action: Pattern)"#;
    fs::write(lives_on.join("entry.ron"), entry).unwrap();

    let printed = verify(table.path()).args(["lives-on", "--igc", "2"]).run().success();
    assert!(printed.ends_with(&format!("\nIGC {newest} has mended: {ID}\n")), "{printed}");
    assert!(!verify(table_with(&[]).path()).run().success().contains("mended"));
}

#[test]
fn a_copy_from_before_actions_keeps_ours() {
    let table = table_with(&[(r#"action: Rewrite("negate_by_comparing"),"#, "")]);
    let printed = verify(table.path()).run().success();
    assert!(printed.contains("crash+") && !printed.contains("no action"), "{printed}");
}

#[test]
fn a_mistake_in_an_entry_has_its_place_and_cause() {
    for (edit, causes) in [
        (("Igc", "Icg"), ["entry.ron:4:", "Icg"]),
        (("version: 1,", "version: 2, novelty: true,"), ["entry.ron:2:", "reads version 1"]),
        ((FIXED, r#"fixed_in: "soon","#), ["entry.ron:7:", "`soon` is no version"]),
    ] {
        verify(table_with(&[edit]).path()).run().failure(1, &causes);
    }
}

#[test]
fn the_page_is_current_and_every_entry_is_complete() {
    let page = ptxe().args(["workarounds", "list", "--markdown"]).run().success();
    let is_current = page == fs::read_to_string(in_repository("docs/workarounds.md")).unwrap();
    assert!(is_current, "run `./x ptxe workarounds list --markdown > docs/workarounds.md`");
    for entry in page.split("\n### ").skip(1) {
        let parts = ["**Broken:**", "**Action:**", "**In ptxe:**"];
        assert!(parts.iter().all(|part| entry.contains(part)), "{entry}");
        assert_eq!(entry.matches("**Remedy:**").count(), entry.matches("Cost:").count(), "{entry}");
    }
}

#[test]
fn list_and_show_give_the_action() {
    let listed = ptxe().args(["workarounds", "list"]).run().success();
    let line = listed.lines().find(|line| line.starts_with("add-carry-crash ")).unwrap();
    assert!(line.ends_with(" never emitted"), "{line}");
    let shown = ptxe().args(["workarounds", "show", "remat-leaves-float-mode"]).run().success();
    let action = "variable `IGC_VISAOptions=-noremat`, where a kernel changes the float mode";
    assert!(shown.contains(action), "{shown}");
    let shown = ptxe().args(["workarounds", "show", ID]).run().success();
    assert!(shown.contains("Fixed in:   2.40.14") && shown.contains("= OpLogicalNot"), "{shown}");
    ptxe().args(["workarounds", "show", "nothing"]).run().failure(1, &["no entry `nothing`"]);
}

#[test]
fn each_entry_has_an_action_and_what_that_needs() {
    let tables = Tables::builtin();
    for Entry { id, action, .. } in tables.catalogue() {
        let action = action.as_ref().unwrap_or_else(|| panic!("`{id}` has no action")).inner();
        let rows: Vec<_> = tables.table().rows().iter().filter(|row| row.asks_for(id)).collect();
        let is_true = match action {
            Action::Pattern => rows.iter().any(|row| row.file.ends_with(PATTERNS_FILE)),
            Action::Row => !rows.is_empty(),
            Action::NeverEmitted => rows.is_empty(),
            _ => true,
        };
        assert!(is_true, "`{id}` has the action {action:?}, and {} rows ask for it", rows.len());
        let has_trigger = embedded_folder(id).any(|(name, _)| name == TRIGGER_FILE);
        assert!(has_trigger || *action == Action::NeverEmitted, "`{id}` has no trigger");
    }
}

#[test]
fn new_starts_an_entry_from_a_wrong_value_and_overwrites_nothing() {
    let table = tempfile::tempdir().unwrap();
    let new = |id: &str, file: &str| {
        let mut command = ptxe();
        command.args(["workarounds", "new", id, "--target", "dg2", "--table"]).arg(table.path());
        command.arg(in_repository(&format!("workarounds/round-negative-zero/{file}"))).run()
    };
    new("mine", "reproducer.spvasm").success();
    let entry = fs::read_to_string(table.path().join("mine/entry.ron")).unwrap();
    assert!(
        entry.contains("[WrongValue]") && entry.contains(r#"{"1.0.12504": ["dg2"]}"#),
        "{entry}"
    );
    new("mine", "reproducer.spvasm").failure(1, &["already has"]);
    new("other", "remedy.spvasm").failure(1, &["does not fail on IGC 1.0.12504 on dg2"]);
    new("../other", "reproducer.spvasm").failure(2, &["is no id"]);
}

#[test]
fn the_public_reports_do_not_show() {
    let table = tempfile::tempdir().unwrap();
    for file in fs::read_dir(in_repository("tests/catalogue/reports")).unwrap() {
        let mut command = ptxe();
        command.args(["workarounds", "new", "report", "--target", "dg2", "--target", "bmg"]);
        command.arg(file.unwrap().path()).arg("--table").arg(table.path());
        command.run().failure(1, &["does not fail on"]);
    }
}

#[test]
fn random_kernels_agree() {
    let folder = tempfile::tempdir().unwrap();
    let mut command = ptxe();
    command.args(["workarounds", "discover", "-o"]).arg(folder.path());
    command.args(["--seed", "1", "--count", "8", "--prefer", "visa"]);
    assert!(command.run().success().ends_with(": 0 failures\n"));
}

#[test]
fn discover_finds_a_wrong_route() {
    let table = tempfile::tempdir().unwrap();
    let row = r#"(version: 1, rows: [(form: "xor.b64", operands: "d=b64, a:b64, b:b64",
        routes: [When([Feature("igc")], Spirv("BitwiseOr")), Spirv("BitwiseXor")])])"#;
    fs::write(table.path().join("wrong.ron"), row).unwrap();
    let mut command = ptxe();
    command.args([
        "workarounds",
        "discover",
        "--count",
        "1",
        "--target",
        "bmg",
        "--prefer",
        "visa",
        "--table",
    ]);
    let output = command.arg(table.path()).arg("-o").arg(table.path().join("found")).run();
    assert!(output.stdout.contains("differs from that of --target cpu"), "{output}");
    output.failure(1, &["ptxe reduce"]);
    assert!(table.path().join("found/k0.ptx").exists());
}
