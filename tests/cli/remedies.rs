//! Which remedies a target gets, and how they reach its compiler.

use ptxe_tests::{Run, in_repository};
use serde_json::Value;

use crate::Folder;

/// IGC 2.40 loses this kernel's swap on bmg, unless its vectoriser is off.
const TRIGGER: &str = "workarounds/vectorizer-ignores-order/trigger.ptx";
const LAUNCH: &str = "--device sim:bmg --grid 1 --block 2 u32:1,2,4,3 zeros:u32:8 --print 1";

fn folder() -> Folder {
    let folder = Folder::new();
    folder.write("swap.ptx", std::fs::read(in_repository(TRIGGER)).unwrap());
    folder
}

#[test]
fn a_target_that_names_no_compiler_still_gets_its_remedies() {
    let folder = folder();
    std::fs::create_dir(folder.path("table")).unwrap();
    let bare = r#"(version: 1, targets: [(name: "bmg", igc_device: "bmg",
        max_parameter_bytes: 1024, max_shared_bytes: 262144, features: ["fp64"])])"#;
    folder.write("table/targets.ron", bare);
    let run = |more: &str| folder.ptxe(&format!("run swap.ptx --table table {LAUNCH}{more}")).run();
    assert_eq!(run("").success(), "1 2 0 0 3 4 1 0\n");
    assert_eq!(run(" --workaround vectorizer-ignores-order=off").success(), "1 2 0 0 4 3 1 0\n");
}

#[test]
fn an_unknown_gpu_gets_the_remedies_of_every_platform_and_version() {
    let folder = folder();
    let environment = |target: &str| {
        let line = format!("compile swap.ptx --target {target} --igc 2 --emit info -o -");
        let info: Value = serde_json::from_str(&folder.ptxe(&line).run().success()).unwrap();
        let text = info["kernels"][0]["environment"].to_string();
        // One entry is for other platforms than dg2, and the other for older versions.
        ["IGC_EnableVectorizer", "-nospillcleanup"].map(|switch| text.contains(switch))
    };
    assert_eq!((environment("dg2"), environment("unknown")), ([false; 2], [true; 2]));
}
