//! The driver as a library, under the real loader and its validation layer.

use crate::harness::*;

#[test]
fn right_use_passes_validation_and_wrong_use_does_not() {
    let level_zero = ptxe_tools::LevelZero::find().unwrap();
    let this = std::env::current_exe().unwrap();
    let child = (level_zero.command(&this).args(["commands::", "loader::the_layer"]))
        .env(LOADER_VARIABLE, level_zero.library_dir().join(SYSTEM_LOADER))
        .env("ZE_ENABLE_ALT_DRIVERS", this.with_file_name("libze_ptxe.so"))
        .env("ZE_ENABLE_VALIDATION_LAYER", "1")
        .env("ZE_ENABLE_PARAMETER_VALIDATION", "1")
        .output();
    assert_passed(&child.unwrap());
}

/// The driver ignores unknown context flags, so a refusal shows that the layer is in the path.
#[test]
fn the_layer_alone_checks_context_flags() {
    let description = desc!(ze_context_desc_t, ZE_STRUCTURE_TYPE_CONTEXT_DESC, flags: 0x100);
    let result = call!(zeContextCreate(driver(), &description, &mut std::ptr::null_mut()));
    let is_layered = std::env::var_os(LOADER_VARIABLE).is_some();
    assert_eq!(result == ZE_RESULT_ERROR_INVALID_ENUMERATION, is_layered);
}
