//! Downloads and unpacks Debian packages with the machine's apt, touching none of its state.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};

use crate::staging::{Stage, files_with_extension, run_quietly, run_showing_progress};

const SYSTEM_KEYRING: &str = "/usr/share/keyrings/debian-archive-keyring.gpg";

/// An apt with private package lists and a private download folder.
pub struct Apt {
    archives: PathBuf,
    settings: Vec<OsString>,
}

impl Apt {
    /// Uses the machine's own sources, and leaves out the packages that are installed.
    pub fn for_this_system(stage: &Stage) -> Result<Self> {
        Self::new(&stage.scratch.join("system-apt"))
    }

    /// Uses one Debian release, and takes every dependency, down to the C library.
    pub fn for_debian(release: &str, stage: &Stage) -> Result<Self> {
        let mut apt = Self::new(&stage.downloads)?;
        let source = format!("deb [signed-by={}] {} {release} main\n", keyring()?, mirror()?);
        for (setting, name, contents) in [
            ("Dir::Etc::sourcelist", "sources.list", &*source),
            ("Dir::State::status", "status", ""),
        ] {
            fs::write(stage.scratch.join(name), contents)?;
            apt.set(setting, stage.scratch.join(name));
        }
        // The machine's pins and default release concern other sources.
        for setting in ["sourceparts", "preferences", "preferencesparts"] {
            apt.set(&format!("Dir::Etc::{setting}"), "/dev/null");
        }
        apt.set("APT::Default-Release", "");
        Ok(apt)
    }

    fn new(folder: &Path) -> Result<Self> {
        ensure!(
            ["apt-get", "dpkg-deb"].iter().all(|name| ptxe_tools::on_path(name).is_some()),
            "this needs apt-get and dpkg-deb, which are not installed. Install them, or your \
             distribution's own ocloc and IGC, which ptxe finds on PATH"
        );
        let mut apt = Self { archives: folder.join("archives"), settings: Vec::new() };
        fs::create_dir_all(apt.archives.join("partial"))?;
        fs::create_dir_all(folder.join("lists/partial"))?;
        apt.set("Dir::State::lists", folder.join("lists"));
        apt.set("Dir::State::extended_states", folder.join("extended_states"));
        apt.set("Dir::Cache", folder);
        apt.set("Dir::Cache::archives", folder.join("archives"));
        apt.set("Debug::NoLocking", "1");
        apt.set("Acquire::Languages", "none");
        // Whatever the machine allows for its own packages.
        apt.set("Acquire::AllowInsecureRepositories", "false");
        apt.set("APT::Get::AllowUnauthenticated", "false");
        Ok(apt)
    }

    fn set(&mut self, name: &str, value: impl Into<OsString>) {
        let mut setting = OsString::from(format!("{name}="));
        setting.push(value.into());
        self.settings.extend(["-o".into(), setting]);
    }

    /// Unpacks `packages` and their dependencies below `root`, and returns the package files.
    pub fn unpack(&self, packages: &[&str], root: &Path) -> Result<Vec<PathBuf>> {
        let apt_get = || {
            let mut command = Command::new("apt-get");
            command.args(&self.settings);
            command
        };
        run_showing_progress(apt_get().arg("update"), "apt-get update")?;
        // An interrupted attempt may have left versions that the archive has since replaced.
        run_quietly(apt_get().arg("autoclean"))?;
        let download = ["install", "--yes", "--download-only", "--no-install-recommends"];
        run_showing_progress(apt_get().args(download).args(packages), "apt-get")?;
        let files = files_with_extension(&self.archives, "deb")?;
        eprintln!("Unpacking {} packages", files.len());
        for file in &files {
            run_quietly(Command::new("dpkg-deb").arg("--extract").arg(file).arg(root))?;
        }
        Ok(files)
    }
}

fn keyring() -> Result<String> {
    let keyring = env::var("PTXE_DEBIAN_KEYRING").unwrap_or_else(|_| SYSTEM_KEYRING.to_owned());
    ensure!(
        Path::new(&keyring).is_file(),
        "Debian's signing keys are not at {keyring}. Install the package \
         debian-archive-keyring, or name a copy of its keyring in PTXE_DEBIAN_KEYRING"
    );
    Ok(keyring)
}

fn mirror() -> Result<String> {
    if let Ok(mirror) = env::var("PTXE_DEBIAN_MIRROR") {
        return Ok(mirror);
    }
    // Without release information, so that it works before the first `apt-get update`.
    let query = ["indextargets", "--no-release-info", "--format", "$(REPO_URI) $(RELEASE)"];
    let sources = run_quietly(Command::new("apt-get").args(query))?;
    debian_mirror_among(&sources).map(str::to_owned).context(
        "apt's sources name no Debian mirror. Set PTXE_DEBIAN_MIRROR to the address of one, \
         or install your distribution's own ocloc and IGC, which ptxe finds on PATH",
    )
}

/// Picks Debian's main archive from lines of address and release.
fn debian_mirror_among(sources: &str) -> Option<&str> {
    const RELEASES: [&str; 9] =
        ["bullseye", "bookworm", "trixie", "forky", "duke", "sid", "stable", "testing", "unstable"];
    let sources: Vec<_> = sources.lines().filter_map(|line| line.split_once(' ')).collect();
    let candidates = || sources.iter().filter(|(_, release)| RELEASES.contains(release));
    // Vendors' repositories borrow Debian's release names, but have no `-updates` suite.
    let with_updates = candidates()
        .find(|(address, release)| sources.contains(&(address, &format!("{release}-updates"))));
    let by_path = || {
        let is_archive =
            |address: &str| address.trim_end_matches('/').splitn(4, '/').last() == Some("debian");
        candidates().find(|(address, _)| is_archive(address))
    };
    with_updates.or_else(by_path).map(|(address, _)| *address)
}

#[cfg(test)]
mod tests {
    use super::debian_mirror_among;

    #[test]
    fn the_main_archive_is_told_from_other_sources() {
        let others = "https://vendor.example/linux/debian/ bookworm\n\
                      http://mirror.example/debian-security/ bookworm-security\n";
        assert_eq!(debian_mirror_among(others), None);
        let plain = format!("{others}http://mirror.example/debian/ sid\n");
        assert_eq!(debian_mirror_among(&plain), Some("http://mirror.example/debian/"));
        let proxied = format!(
            "{others}http://cache.example/a/ trixie\nhttp://cache.example/a/ trixie-updates\n"
        );
        assert_eq!(debian_mirror_among(&proxied), Some("http://cache.example/a/"));
        let ubuntu =
            "http://mirror.example/ubuntu/ noble\nhttp://mirror.example/ubuntu/ noble-updates";
        assert_eq!(debian_mirror_among(ubuntu), None);
    }
}
