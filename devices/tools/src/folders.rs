//! Where fetched tools and cached results live.

use std::path::{self, PathBuf};
use std::{env, io};

/// The folder of fetched tools: `PTXE_HOME`, or `ptxe` in the XDG data folder.
pub fn home() -> PathBuf {
    user_folder("PTXE_HOME", "XDG_DATA_HOME", ".local/share")
}

/// The folder of cached results: `PTXE_CACHE`, or `ptxe` in the XDG cache folder.
pub fn cache_dir() -> PathBuf {
    user_folder("PTXE_CACHE", "XDG_CACHE_HOME", ".cache")
}

fn user_folder(own_variable: &str, xdg_variable: &str, below_home: &str) -> PathBuf {
    // Absolute, because children run in other working directories.
    if let Some(folder) = env::var_os(own_variable).and_then(|value| path::absolute(value).ok()) {
        return folder;
    }
    // The XDG specification has relative paths ignored.
    env::var_os(xdg_variable)
        .map(PathBuf::from)
        .filter(|folder| folder.is_absolute())
        .or_else(|| Some(env::home_dir()?.join(below_home)))
        // Not the temporary folder: another user could plant programs there.
        .unwrap_or_else(|| PathBuf::from("/nonexistent"))
        .join("ptxe")
}

/// Fails for a folder that the dynamic loader would not find on a search path.
pub fn check_library_folder(folder: &path::Path) -> io::Result<()> {
    let name = folder.to_string_lossy();
    match [":", ";", "${", "$ORIGIN", "$LIB", "$PLATFORM"].iter().find(|it| name.contains(**it)) {
        Some(sign) => Err(io::Error::other(format!(
            "{name} cannot be on a search path, as its name holds `{sign}`"
        ))),
        None => Ok(()),
    }
}
