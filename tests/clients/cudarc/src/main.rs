//! Compiles a kernel with NVRTC and runs it on two streams, through cudarc alone.

use cudarc::driver::{CudaContext, LaunchConfig, PushKernelArg};

const SOURCE: &str = r#"
extern "C" __global__ void add_squares(const int* values, long long* sums, int count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count) sums[i] += (long long)values[i] * values[i];
}"#;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let count: i32 = std::env::args().nth(1).ok_or("give the number of elements")?.parse()?;
    let context = CudaContext::new(0)?;
    let module = context.load_module(cudarc::nvrtc::compile_ptx(SOURCE)?)?;
    let kernel = module.load_function("add_squares")?;
    let config = LaunchConfig::for_num_elems(count as u32);

    let streams = [context.default_stream(), context.new_stream()?];
    let values = streams[0].clone_htod(&(0..count).collect::<Vec<_>>())?;
    let mut sums = streams[0].alloc_zeros::<i64>(values.len())?;
    for stream in &streams {
        // SAFETY: the arguments are the kernel's, and both buffers hold `count` elements.
        unsafe {
            stream.launch_builder(&kernel).arg(&values).arg(&mut sums).arg(&count).launch(config)?
        };
    }
    let expected: Vec<_> = (0..i64::from(count)).map(|value| 2 * value * value).collect();
    assert!(streams[0].clone_dtoh(&sums)? == expected);
    println!("passed");
    Ok(())
}
