//! `./x layouts`

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::workspace::{command, execute, root};

#[derive(clap::Args)]
pub struct Options {
    /// The runtime's version, such as 13.5.76
    release: String,
    /// Its libcudart_static.a. By default that of NVIDIA's wheel, which has one from 12.9 on
    archive: Option<PathBuf>,
}

pub fn run(Options { release, archive }: &Options) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let archive = archive.clone().map_or_else(|| download(release, scratch.path()), Ok)?;
    let bytes = fs::read(&archive).with_context(|| format!("cannot read {}", archive.display()))?;
    let layout = ptxe_redirect::layout_of(&bytes)
        .with_context(|| format!("{} holds no CUDA runtime in one section", archive.display()))?;
    let file = root().join(format!("runtime/redirect/layouts/{release}.txt"));
    fs::write(&file, layout)?;
    eprintln!("Wrote {}", file.display());
    Ok(())
}

fn download(release: &str, folder: &Path) -> Result<PathBuf> {
    let (suffix, inside) = match release.split('.').next().unwrap_or_default() {
        "12" => ("-cu12", "cuda_runtime".to_owned()),
        major => ("", format!("cu{major}")),
    };
    let mut pip = command("python3");
    pip.args(["-m", "pip", "install", "--quiet", "--no-deps", "--only-binary=:all:", "--target"]);
    execute(pip.arg(folder).arg(format!("nvidia-cuda-runtime{suffix}=={release}")))?;
    Ok(folder.join(format!("nvidia/{inside}/lib/libcudart_static.a")))
}
