//! Runs `saxpy.ptx` through the Rust API: `cargo run -p ptxe-runtime --example saxpy`.
//!
//! The `ptxe` program must be built or installed, as kernels are compiled in it.

use ptxe_runtime::{Context, Device, Launch, Result, Settings};

pub fn saxpy(settings: &Settings, a: f32, x: &[f32], y: &[f32]) -> Result<Vec<f32>> {
    let context = Context::new(&Device::open(settings)?)?;
    let kernel = context.load("saxpy.ptx", include_bytes!("saxpy.ptx"))?.kernel("saxpy")?;
    let n = x.len().min(y.len()) as u32;
    let (x, y) = (context.upload(x)?, context.upload(y)?);

    let stream = context.stream()?;
    let arguments = [n.into(), a.into(), (&x).into(), (&y).into()];
    stream.launch(&kernel, &Launch::linear(n.div_ceil(256), 256), &arguments)?;
    stream.synchronize()?;
    y.to_vec()
}

#[cfg_attr(test, allow(dead_code))]
fn main() -> Result<()> {
    ptxe_runtime::log_to_stderr();
    let y = saxpy(&Settings::from_env()?, 2.0, &[1.0, 2.0, 3.0, 4.0], &[10.0, 20.0, 30.0, 40.0])?;
    println!("{y:?}");
    Ok(())
}
