//! Other people's programs, which are fetched when a test or a benchmark first needs them.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::{Run, in_repository};

/// A folder with these packages of conda-forge, as on a machine with CUDA 12.9.
pub fn conda_packages(name: &str, arguments: &[&str]) -> PathBuf {
    let folder = in_repository("target/test-inputs").join(name);
    let stamp = folder.join("installed");
    if fs::read_to_string(&stamp).ok() != Some(arguments.join(" ")) {
        let program = ptxe_tools::on_path("micromamba").expect("this needs `micromamba`");
        let mut create = Command::new(program);
        create.args(["create", "--yes", "--channel", "conda-forge", "--prefix"]).arg(&folder);
        create.args(arguments).env("CONDA_OVERRIDE_CUDA", "12.9").run().success();
        fs::write(stamp, arguments.join(" ")).expect("the folder can be written");
    }
    folder
}

/// Numba, Triton and NVIDIA's bindings.
pub fn python_packages() -> PathBuf {
    let requirements = include_str!("../clients/python/requirements.txt");
    ptxe_setup::pinned_python_packages("clients", requirements).expect("they can be fetched")
}

/// CuPy, JAX and Warp, with the libraries of NVIDIA's that pip brings along.
pub fn frameworks() -> PathBuf {
    let requirements = include_str!("../clients/python/frameworks.txt");
    ptxe_setup::pinned_python_packages("frameworks", requirements).expect("they can be fetched")
}

/// Makes `folder` a virtual environment with the packages, as a plain `pip install` would leave it.
pub fn python_in(folder: &Path, packages: &Path) -> PathBuf {
    Command::new("python3").args(["-m", "venv", "--without-pip"]).arg(folder).run().success();
    let python = folder.join("bin/python");
    let query = "import site; print(site.getsitepackages()[0], end='')";
    let site_packages = Command::new(&python).args(["-c", query]).run().success();
    let linked = fs::remove_dir(&site_packages).and_then(|()| symlink(packages, site_packages));
    linked.expect("the folder can be written");
    python
}

/// One commit of a repository on GitHub.
pub fn git_checkout(repository: &str, commit: &str) -> PathBuf {
    let folder = in_repository("target/test-inputs").join(commit);
    if !folder.exists() {
        let draft =
            tempfile::tempdir_in(in_repository("target")).expect("the folder can be written");
        let address = format!("https://github.com/{repository}");
        for words in
            [&["init"][..], &["fetch", "--depth=1", &address, commit], &["checkout", "FETCH_HEAD"]]
        {
            Command::new("git").args(words).current_dir(&draft).run().success();
        }
        fs::create_dir_all(&folder)
            .and_then(|()| fs::rename(draft.path(), &folder))
            .expect("it can be moved");
    }
    folder
}
