//! Starts a program whose `gpu` device is a chosen driver behind the real Level Zero loader.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

use ptxe_tools::LevelZero;

use crate::built;

/// `program` runs in `folder`, which must outlive it.
pub fn with_driver(program: &Path, driver: &Path, folder: &Path) -> Command {
    let level_zero = LevelZero::find().unwrap_or_else(|missing| panic!("{missing}"));
    // The runtime's compiler child loads the driver too, so it needs the same launcher.
    let compiler = folder.join("launched-ptxe");
    fs::write(&compiler, "#!/bin/sh\nexec \"$PTXE_TEST_LAUNCHER\" \"$PTXE_TEST_PROGRAM\" \"$@\"\n")
        .and_then(|()| fs::set_permissions(&compiler, fs::Permissions::from_mode(0o700)))
        .expect("the folder is writable");
    let mut command = level_zero.command(program);
    command.current_dir(folder).env("ZE_ENABLE_ALT_DRIVERS", driver).env("PTXE_DEVICE", "gpu");
    command
        .env("PTXE_TEST_LAUNCHER", level_zero.launcher())
        .env("PTXE_TEST_PROGRAM", built("ptxe"));
    command.env("PTXE_COMPILER", compiler);
    command
}

/// As [`with_driver`], with Intel's own driver, which here records commands and runs none. It serves
/// where `emu` cannot: as the system's driver, as any platform, and with no simulator to be timed.
pub fn with_recording_driver(program: &Path, platform: &str, folder: &Path) -> Command {
    let level_zero = LevelZero::find().unwrap_or_else(|missing| panic!("{missing}"));
    let driver = level_zero.library_dir().join("libze_intel_gpu.so.1");
    let mut command = with_driver(program, &driver, folder);
    command.envs([
        ("NEOReadDebugKeys", "1"),
        ("SetCommandStreamReceiver", "1"),
        ("UseAubStream", "0"),
        ("UseBindlessMode", "0"),
        ("UseExternalAllocatorForSshAndDsh", "0"),
        ("ProductFamilyOverride", platform),
        ("HardwareInfoOverride", if platform == "dg2" { "2x4x16" } else { "5x4x8" }),
    ]);
    command
}
