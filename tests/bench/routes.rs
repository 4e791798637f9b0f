//! Each vISA route that no bug requires, beside its portable twin.

use anyhow::{Context, Result};
use ptxe_runtime::Launch;
use ptxe_runtime::compiler::Prefer;
use ptxe_software_driver::sim;

use crate::report::{Targets, print_table};

const REPEATS: usize = 8;
const THREADS: u32 = 64;

/// Each use feeds the next. `%p` points to the thread's own 32 bytes.
const USES: &[&str] = &[
    // A kernel in which all operations flush needs no snippet.
    "add.ftz.f32 %r0, %r0, %r1; add.f32 %r2, %r2, %r0;",
    "mul.rm.f32 %r0, %r0, %r1;",
    "add.rp.f64 %d0, %d0, %d1;",
    "fma.rm.f32 %r0, %r0, %r1, %r2;",
    "fma.rz.f64 %d0, %d0, %d1, %d1;",
    "add.cc.u32 %r0, %r0, %r3; addc.cc.u32 %r1, %r1, %r0; addc.cc.u32 %r2, %r2, %r1; addc.u32 %r3, %r3, %r2;",
    "atom.global.add.noftz.f16 %h0, [%p], %h0;",
    "atom.global.cas.b16 %h0, [%p], %h0, 7;",
    "mov.u64 %d1, %clock64; xor.b64 %d0, %d0, %d1;",
    "prefetch.global.L2 [%p];",
    "bar.sync 1, 64;",
];

fn kernel(instructions: &str) -> String {
    let body = [instructions; REPEATS].join("\n");
    format!(
        ".version 8.0\n.target sm_80\n.address_size 64
        .visible .entry route(.param .u64 data) {{
            .reg .b16 %h0; .reg .b32 %t, %r<4>; .reg .b64 %p, %d<2>;
            ld.param.u64 %p, [data];
            mov.u32 %t, %tid.x;
            mad.wide.u32 %p, %t, 32, %p;
            ld.global.v4.b32 {{%r0, %r1, %r2, %r3}}, [%p];
            ld.global.v2.b64 {{%d0, %d1}}, [%p + 16];
            cvt.u16.u32 %h0, %r1;
            {body}
            st.global.v4.b32 [%p], {{%r0, %r1, %r2, %r3}};
            st.global.b64 [%p + 16], %d0;
            st.global.b16 [%p + 24], %h0;
        }}"
    )
}

/// The executed instructions, and the snippets in the kernel.
fn count(device: &str, prefer: Option<Prefer>, instructions: &str) -> Result<(u64, Vec<String>)> {
    let context = crate::open(device, prefer)?;
    let kernel = context.load("route.ptx", kernel(instructions).as_bytes())?.kernel("route")?;
    let words: Vec<u32> = (0..8 * THREADS).map(|index| 0x3f80_3c00 + index * 0x1001).collect();
    let (data, stream) = (context.upload(&words)?, context.stream()?);
    stream.launch(&kernel, &Launch::linear(1, THREADS), &[(&data).into()])?;
    stream.synchronize()?;
    let report = sim::take_reports().pop().context("the launch left no report")?;
    Ok((report.instructions, kernel.info()?.snippets.clone()))
}

pub fn run(targets: &mut Targets) -> Result<()> {
    sim::configure(sim::Settings { keep_reports: true, ..Default::default() });
    let (mut rows, mut losers) = (Vec::new(), 0);
    for instructions in USES {
        for device in ["sim:bmg", "sim:dg2"] {
            let place = || format!("`{instructions}` on {device}");
            let (by_default, snippets) = count(device, None, instructions).with_context(place)?;
            if snippets.is_empty() {
                continue;
            }
            let (portable, _) =
                count(device, Some(Prefer::Spirv), instructions).with_context(place)?;
            losers += u32::from(by_default >= portable);
            rows.push(vec![
                format!("`{}`", instructions.split(' ').next().unwrap_or_default()),
                snippets.join(", "),
                device.to_owned(),
                format!("{by_default} / {portable}"),
                format!("{:.2}", by_default as f64 / portable as f64),
            ]);
        }
    }
    print_table(
        "Default vISA routes / portable twins",
        &["PTX", "Snippet", "Device", "Instructions", "Ratio"],
        &rows,
    );
    targets.at_most("Default vISA routes that do not beat their twins", losers.into(), 0.0);
    Ok(())
}
