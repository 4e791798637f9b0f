//! Installs a folder so that it is complete or absent, whatever interrupts or competes.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{fs, io};

use anyhow::{Context, Result, bail, ensure};
use ptxe_tools::{Holder, Lock, Package, child};

use crate::Existing;

/// The working folders of one installation.
pub struct Stage {
    /// Starts empty, and becomes the installed folder.
    pub contents: PathBuf,
    /// Outlives an interrupted attempt, so that finished downloads are not repeated.
    pub downloads: PathBuf,
    /// Starts empty, and is thrown away.
    pub scratch: PathBuf,
}

/// Has `fill` build the contents of `folder` beside it, then renames them into place.
pub fn install(
    folder: &Path,
    revision: &str,
    existing: Existing,
    fill: impl FnOnce(&Stage) -> Result<()>,
) -> Result<()> {
    let is_done = || {
        let found = fs::read_to_string(folder.join(Package::REVISION_FILE));
        existing == Existing::Keep && found.is_ok_and(|found| found.trim() == revision)
    };
    if is_done() {
        return Ok(());
    }
    ensure!(
        is_free_or_ours(folder),
        "{} is in the way, and ptxe did not make it; move it, or choose another PTXE_HOME",
        folder.display()
    );
    let name = folder.file_name().context("the folder has no name")?;
    let work = folder.with_file_name(".partial").join(name);
    let create = |folder: &Path| {
        ptxe_tools::create_own_dir(folder).with_context(|| {
            format!("cannot create {}; PTXE_HOME chooses another place", folder.display())
        })
    };
    create(&folder.with_file_name(".partial"))?;
    let _lock = lock(&work.with_extension("lock"))?;
    create(&work)?;
    if !is_done() {
        let stage = Stage {
            contents: work.join("contents"),
            downloads: work.join("downloads"),
            scratch: work.join("scratch"),
        };
        create(&stage.downloads)?;
        for fresh in [&stage.contents, &stage.scratch] {
            remove_if_present(fresh)?;
            fs::create_dir(fresh)?;
        }
        fill(&stage)?;
        fs::write(stage.contents.join(Package::REVISION_FILE), format!("{revision}\n"))?;
        if folder.exists() {
            fs::rename(folder, stage.scratch.join("replaced"))?;
        }
        fs::rename(&stage.contents, folder)?;
    }
    Ok(remove_if_present(&work)?)
}

/// `PTXE_HOME` may be a folder such as /usr/local, whose `cuda` is not ours to replace.
fn is_free_or_ours(folder: &Path) -> bool {
    let is_revision = |text: String| {
        !text.trim().is_empty() && text.trim().bytes().all(|digit| digit.is_ascii_hexdigit())
    };
    fs::symlink_metadata(folder).is_err()
        || fs::read_dir(folder).is_ok_and(|mut files| files.next().is_none())
        || fs::read_to_string(folder.join(Package::REVISION_FILE)).is_ok_and(is_revision)
}

fn lock(path: &Path) -> Result<Lock> {
    const LONGEST_WAIT: Duration = Duration::from_secs(3600);
    let mut is_announced = false;
    let mut at_work = Duration::ZERO;
    Lock::take(path, 0, |holder, waited| {
        if !std::mem::replace(&mut is_announced, true) {
            eprintln!("Waiting for another process that is fetching the same tools");
        }
        match holder {
            // A tracer stops a process for moments only.
            Holder::Suspended { process } if waited > at_work + Duration::from_secs(1) => {
                bail!(
                    "process {process} is fetching the same tools, and is suspended; resume or end it"
                )
            }
            Holder::Suspended { .. } => {}
            Holder::Working | Holder::Unseen => at_work = waited,
        }
        ensure!(
            waited < LONGEST_WAIT,
            "another process has been fetching the same tools for an hour"
        );
        Ok(())
    })
}

fn remove_if_present(folder: &Path) -> io::Result<()> {
    match fs::remove_dir_all(folder) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        outcome => outcome,
    }
}

/// Runs a downloader with its progress on our standard error. It has its own time-outs.
pub fn run_showing_progress(command: &mut Command, name: &str) -> Result<()> {
    command.stdin(Stdio::null()).stdout(io::stderr());
    let status = child::tie_to_this_thread(command).status();
    let status = status.with_context(|| format!("cannot start {name}"))?;
    ensure!(status.success(), "{name} failed ({status}); its messages are above");
    Ok(())
}

/// Runs a helper, and returns its standard output.
pub fn run_quietly(command: &mut Command) -> Result<String> {
    let name = command.get_program().to_string_lossy().into_owned();
    let finished = child::run(command, &[], Duration::from_secs(600));
    let finished = finished.with_context(|| format!("cannot start {name}"))?;
    ensure!(finished.success(), "{name} failed: {}", finished.log());
    Ok(String::from_utf8_lossy(&finished.stdout).into_owned())
}

/// The files in `folder` with this extension.
pub fn files_with_extension(folder: &Path, extension: &str) -> io::Result<Vec<PathBuf>> {
    let mut files =
        fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    files.retain(|file| file.extension().is_some_and(|found| found == extension));
    files.retain(|file| !ptxe_tools::is_clutter(file));
    Ok(files)
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering};

    use super::*;

    fn write_tool(text: &'static str) -> impl FnOnce(&Stage) -> Result<()> {
        move |stage| Ok(fs::write(stage.contents.join("tool"), text)?)
    }

    #[test]
    fn an_interrupted_attempt_installs_nothing_and_keeps_its_downloads() {
        let home = tempfile::tempdir().unwrap();
        let folder = home.path().join("package");
        let interrupted = install(&folder, "1", Existing::Keep, |stage| {
            fs::write(stage.downloads.join("archive"), "whole")?;
            fs::write(stage.contents.join("half"), "")?;
            anyhow::bail!("the line went down")
        });
        assert!(interrupted.is_err() && !folder.exists());

        install(&folder, "1", Existing::Keep, |stage| {
            Ok(fs::rename(stage.downloads.join("archive"), stage.contents.join("tool"))?)
        })
        .unwrap();
        assert_eq!(fs::read_to_string(folder.join("tool")).unwrap(), "whole");
        assert!(!folder.join("half").exists());
    }

    #[test]
    fn only_a_finished_replacement_displaces_a_copy() {
        let home = tempfile::tempdir().unwrap();
        let folder = home.path().join("package");
        let tool = || fs::read_to_string(folder.join("tool")).unwrap();
        install(&folder, "1", Existing::Keep, write_tool("first")).unwrap();
        install(&folder, "1", Existing::Keep, write_tool("unwanted")).unwrap();
        install(&folder, "1", Existing::Replace, |_| anyhow::bail!("failed")).unwrap_err();
        assert_eq!(tool(), "first");
        install(&folder, "1", Existing::Replace, write_tool("forced")).unwrap();
        assert_eq!(tool(), "forced");
        install(&folder, "2", Existing::Keep, write_tool("revised")).unwrap();
        assert_eq!(tool(), "revised");
    }

    #[test]
    fn a_folder_or_link_that_ptxe_did_not_make_is_left_alone() {
        let home = tempfile::tempdir().unwrap();
        let at = |name: &str| home.path().join(name);
        for folder in ["cuda/contents", ".partial"] {
            fs::create_dir_all(at(folder)).unwrap();
        }
        fs::write(at("cuda/contents/mine"), "").unwrap();
        std::os::unix::fs::symlink("../cuda", at(".partial/linked")).unwrap();
        for (package, cause) in [("cuda", "is in the way"), ("linked", "is a link")] {
            let error = install(&at(package), "1", Existing::Replace, write_tool("")).unwrap_err();
            assert!(format!("{error:#}").contains(cause), "{error:#}");
            assert!(at("cuda/contents/mine").exists());
        }
    }

    #[test]
    fn concurrent_runs_fetch_once() {
        let home = tempfile::tempdir().unwrap();
        let folder = home.path().join("package");
        let fetches = AtomicUsize::new(0);
        std::thread::scope(|scope| {
            for _ in 0..8 {
                scope.spawn(|| {
                    install(&folder, "1", Existing::Keep, |stage| {
                        fetches.fetch_add(1, Ordering::Relaxed);
                        std::thread::sleep(std::time::Duration::from_millis(50));
                        write_tool("whole")(stage)
                    })
                    .unwrap();
                    assert_eq!(fs::read_to_string(folder.join("tool")).unwrap(), "whole");
                });
            }
        });
        assert_eq!(fetches.into_inner(), 1);
    }
}
