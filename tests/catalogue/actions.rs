//! A user's entries for one miscompiled byte swap, and what `verify` and `new` make of them.

use std::fs;
use std::path::PathBuf;

use ptxe_tests::{Output, Run, in_repository, ptxe};

const ID: &str = "byte-swap-in-place";
const OURS_OFF: [&str; 2] = ["--workaround", "byte-swap-overwrites-source=off"];

fn read(path: &str) -> String {
    fs::read_to_string(in_repository(path)).unwrap()
}

fn by_shifts() -> String {
    read("examples/own-routes/by_shifts.ptx")
}

fn by_prmt() -> String {
    let swap = |line: &str| match line.contains("shl.b32 a") {
        true => "    prmt.b32 %x, %x, 0, 0x0123;\n".to_owned(),
        false => format!("{line}\n"),
    };
    by_shifts().lines().map(swap).collect()
}

/// The last thread's word is false on every device.
fn with_false_values() -> String {
    by_shifts().replace("0xefbeadde", "7")
}

/// A user's folder with the entry [`ID`].
struct Table(tempfile::TempDir);

impl Table {
    fn empty() -> Self {
        let table = Self(tempfile::tempdir().unwrap());
        fs::create_dir(table.0.path().join(ID)).unwrap();
        table
    }

    /// Rows, an entry with no action and a reproducer, as they were written before actions.
    fn with_rows(rows: &str) -> Self {
        let file = |name: &str| read(&format!("tests/catalogue/byte-swap/{name}"));
        Self::empty()
            .with("rows.ron", &file(&format!("{rows}.ron")))
            .with("entry.ron", &file("entry.ron"))
            .with("reproducer.spvasm", &file("reproducer.spvasm"))
    }

    /// An entry with this action, and a trigger but no reproducer.
    fn with_action(action: &str) -> Self {
        let entry = read("tests/catalogue/byte-swap/entry.ron")
            .replace("explanation:", &format!("action: {action}, explanation:"));
        Self::empty().with("entry.ron", &entry).with("trigger.ptx", &by_shifts())
    }

    fn with_pattern() -> Self {
        let pattern = read("examples/own-routes/swap.ron").replace("my-swap", ID);
        Self::with_action("Pattern").with("patterns.ron", &pattern)
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(ID).join(name)
    }

    fn with(self, name: &str, text: &str) -> Self {
        fs::write(self.path(name), text).unwrap();
        self
    }

    fn edited(self, name: &str, from: &str, to: &str) -> Self {
        let text = fs::read_to_string(self.path(name)).unwrap();
        assert!(text.contains(from), "{name} has no `{from}`");
        self.with(name, &text.replace(from, to))
    }

    fn run(&self, words: &[&str], options: &[&str]) -> Output {
        ptxe().args(words).arg("--table").arg(self.0.path()).args(options).run()
    }

    fn verify(&self, options: &[&str]) -> Output {
        self.run(&["workarounds", "verify", ID, "--target", "bmg"], options)
    }

    #[track_caller]
    fn fails(&self, cause: &str) {
        let output = self.verify(&[]);
        assert!(output.stdout.contains(cause), "{cause}: {output}");
        output.failure(1, &["false claims", ID]);
    }

    /// What thread 1 makes of 0x11223344, with ptxe's own remedy off.
    fn swapped(&self, options: &[&str]) -> String {
        let file = in_repository("examples/own-routes/by_shifts.ptx");
        let launch =
            ["--grid", "1", "--block", "2", "u32:0,0x11223344", "zeros:b32:8", "--print", "1"];
        let words = [&["run", file.to_str().unwrap()], &launch[..], &OURS_OFF].concat();
        self.run(&words, options).success().split(' ').nth(1).unwrap().to_owned()
    }
}

#[test]
fn a_user_s_pattern_cures_the_swap_and_verifies() {
    let table = Table::with_pattern();
    for (device, igc) in [("sim:bmg", "2"), ("sim:dg2", "2"), ("sim:dg2", "1")] {
        let options = ["--device", device, "--igc", igc];
        assert_eq!(Table::empty().swapped(&options), "0x44333344");
        assert_eq!(table.swapped(&options), "0x44332211");
    }
    let printed = table.verify(&[&OURS_OFF[..], &["--target", "dg2"]].concat()).success();
    assert!(printed.matches("wrong+").count() == 3 && !printed.contains("note:"), "{printed}");
}

#[test]
fn verify_finds_the_entry_of_ours_that_hides_the_bug() {
    let printed = Table::with_pattern().verify(&[]).success();
    assert!(printed.contains("`byte-swap-overwrites-source` kept the bug from"), "{printed}");
}

#[test]
fn rows_with_no_trigger_prove_nothing() {
    for rows in ["rotations", "bit-fields"] {
        let table = Table::with_rows(rows);
        table.fails(&format!("add {}", table.path("trigger.ptx").display()));
    }
}

#[test]
fn rows_hold_only_if_they_cure_the_trigger() {
    let table = |rows, trigger: String| Table::with_rows(rows).with("trigger.ptx", &trigger);
    table("rotations", by_prmt()).fails("the action does not cure the trigger");
    table("bit-fields", by_prmt()).verify(&[]).success();
    for rows in ["rotations", "bit-fields"] {
        table(rows, by_shifts()).fails("the action changes nothing in the trigger");
    }
}

#[test]
fn a_user_s_flag_acts_and_is_verified() {
    let table = Table::with_action(r#"Flag("-cl-opt-disable")"#);
    assert_eq!(table.swapped(&["--device", "sim:bmg"]), "0x44332211");
    table.verify(&[]).success();
}

#[test]
fn a_variable_holds_only_if_it_cures_the_trigger() {
    let trigger = read("workarounds/lvn-merges-unlike-values/trigger.ptx");
    let table = |option: &str| {
        Table::with_action(&format!(r#"Environment("IGC_VISAOptions", "{option}")"#))
            .with("trigger.ptx", &trigger)
    };
    table("-nolvn").verify(&[]).success();
    table("-noremat").fails("the action does not cure");
}

#[test]
fn a_reproducer_can_set_igc_s_variables() {
    // An option among the flags would win over the variable.
    let reproducer = read("workarounds/lvn-merges-unlike-values/reproducer.spvasm")
        .replace("; flags:", "; Once built with");
    let remedy = format!("; environment: IGC_VISAOptions=-nolvn\n{reproducer}");
    let entry = read("tests/catalogue/byte-swap/entry.ron")
        .replace("explanation:", r#"remedies: [(file: "remedy.spvasm", how: "")], explanation:"#);
    let table = Table::empty()
        .with("entry.ron", &entry)
        .with("reproducer.spvasm", &reproducer)
        .with("remedy.spvasm", &remedy);
    assert!(table.verify(&[]).success().contains("wrong+"));
    table
        .edited("remedy.spvasm", "IGC_VISAOptions", "LD_PRELOAD")
        .fails("only IGC_ and CL_CONFIG_");
}

#[test]
fn an_action_that_is_not_what_it_says_fails() {
    Table::with_action("Pattern").fails("no route is under `Bug(");
    Table::with_action(r#"Rewrite("wish")"#).fails("the action changes nothing");
    let reproducer = read("tests/catalogue/byte-swap/reproducer.spvasm");
    let exposed = format!("// options: {}\n{}", OURS_OFF.join(" "), by_shifts());
    Table::with_action("NeverEmitted")
        .with("reproducer.spvasm", &reproducer)
        .with("trigger.ptx", &exposed)
        .fails("the action is `NeverEmitted`, and the trigger shows wrong value");
}

#[test]
fn a_trigger_must_show_the_listed_bug() {
    let trigger = |text: &str| Table::with_pattern().with("trigger.ptx", text);
    let edited = |from, to| Table::with_pattern().edited("trigger.ptx", from, to);
    trigger(&with_false_values()).fails("the trigger is wrong everywhere");
    edited("shr.u32 c", "shr.u33 c").fails("ptxe refuses the trigger with the action off");
    edited("// out:", "// Out:").fails("it needs `threads:`, `in:` and `out:`");
    edited("// threads:", "// devices: cpu\n// threads:").fails("excludes all that is listed");
    edited("// threads:", "// kernel: other\n// threads:").fails("has no kernel `other`");
    let harmless = by_shifts().replace("0xa1b2c3d4", "0").replace("0xd4c3b2a1", "0");
    trigger(&harmless.replace("0xdeadbeef", "0").replace("0xefbeadde", "0"))
        .fails("the trigger with the action off passes");
    let crash = Table::with_pattern().edited("entry.ron", "WrongValue", "Crash");
    let output = crash.verify(&OURS_OFF);
    assert!(output.stdout.contains("the symptom is wrong value"), "{output}");
    output.failure(1, &[ID]);
}

#[test]
fn a_wrong_row_is_no_bug_of_the_compiler() {
    let rows = format!(
        r#"(version: 1, rows: [(form: "prmt.b32", operands: "d=b32, a:b32, b:b32, s:b32",
            routes: [When([Bug("{ID}")], Next), Ptx("mov.b32 d, a;")])])"#
    );
    let table = Table::with_action("Row").with("rows.ron", &rows).with("trigger.ptx", &by_prmt());
    table.fails("the trigger is wrong everywhere");
}

#[test]
fn new_keeps_the_trigger_with_its_options_and_refuses_false_values() {
    let table = Table::empty();
    let new = |text: &str| {
        let input = tempfile::NamedTempFile::new().unwrap();
        fs::write(&input, text).unwrap();
        let file = input.path().to_str().unwrap();
        table.run(&["workarounds", "new", "mine", file, "--target", "bmg"], &OURS_OFF)
    };
    new(&with_false_values()).failure(1, &["is wrong everywhere", "check its `out:`"]);
    assert!(!table.0.path().join("mine").exists());

    new(&by_shifts()).success();
    let trigger = fs::read_to_string(table.0.path().join("mine/trigger.ptx")).unwrap();
    assert_eq!(trigger.replace(&format!("// options: {}\n", OURS_OFF.join(" ")), ""), by_shifts());
    let printed = table.run(&["workarounds", "verify", "mine", "--target", "bmg"], &[]).success();
    assert!(printed.contains("it has no action") && !printed.contains("kept the bug"), "{printed}");
}

#[test]
fn a_reproducer_that_is_wrong_everywhere_proves_nothing() {
    let table = Table::with_rows("rotations").with("rows.ron", "(version: 1, rows: [])");
    table.verify(&[]).success();
    table.edited("reproducer.spvasm", "0xefbeadde", "7").fails("is wrong everywhere");
}
