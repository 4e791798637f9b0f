//! Kernels with too many barriers for a case, which `cpu` runs as a loop around one.

use std::fmt::Write;

use ptxe_compiler::{Config, Module, Tables, Variant};

use crate::harness::*;

const THREADS: usize = 48;
const STEPS: usize = 72;
const TURNS: u32 = 2;

/// Each step passes one of the `live` values to another thread. Some steps are in a loop, some are
/// skipped by all threads, and some count the odd values too.
fn source(live: usize) -> String {
    let mut text = format!(
        ".version 8.0 .target sm_80 .address_size 64
        .entry k(.param .u64 out, .param .u32 turns) {{
        .shared .u32 words[{THREADS}];
        .reg .u32 t, n, a, x, turn, v<{live}>; .reg .u64 address; .reg .pred p;
        mov.u32 t, %tid.x; ld.param.u32 n, [turns];\n"
    );
    (0..live).for_each(|it| writeln!(text, "mad.lo.u32 v{it}, t, t, {it};").unwrap());
    for step in 0..STEPS {
        let (from, to) = (step % live, (step + 1) % live);
        let (before, after) = match step % 8 {
            1 => (String::new(), format!("setp.lt.u32 p, turn, n; @p bra start{step};")),
            3 => (format!("setp.gt.u32 p, n, {}; @p bra end{step};", step / 24), String::new()),
            _ => Default::default(),
        };
        let meeting = match step % 8 {
            5 => "and.b32 a, x, 1; setp.ne.u32 p, a, 0; bar.red.popc.u32 a, 0, p; add.u32 x, x, a;",
            _ => "bar.sync 0;",
        };
        writeln!(
            text,
            "mov.u32 turn, 0; {before}
            start{step}: st.shared.u32 words[t], v{from}; bar.sync 0;
            add.u32 a, t, {step}; rem.u32 a, a, {THREADS}; ld.shared.u32 x, words[a]; {meeting}
            mad.lo.u32 v{to}, v{to}, 6, x; add.u32 turn, turn, 1; {after}
            end{step}:"
        )
        .unwrap();
    }
    (1..live).for_each(|it| writeln!(text, "add.u32 v0, v0, v{it};").unwrap());
    text + "ld.param.u64 address, [out]; mad.wide.u32 address, t, 4, address;
        st.global.u32 [address], v0; }"
}

fn model(live: usize) -> [u32; THREADS] {
    let mut values: Vec<[u32; THREADS]> =
        (0..live).map(|it| std::array::from_fn(|t| (t * t + it) as u32)).collect();
    for step in 0..STEPS {
        let turns = match step % 8 {
            1 => TURNS,
            3 if TURNS as usize > step / 24 => 0,
            _ => 1,
        };
        for _ in 0..turns {
            let words = values[step % live];
            let odd = if step % 8 == 5 { words.iter().map(|word| word & 1).sum() } else { 0 };
            for (t, value) in values[(step + 1) % live].iter_mut().enumerate() {
                let passed = words[(t + step) % THREADS].wrapping_add(odd);
                *value = value.wrapping_mul(6).wrapping_add(passed);
            }
        }
    }
    std::array::from_fn(|t| values.iter().fold(0, |sum: u32, value| sum.wrapping_add(value[t])))
}

/// Three values stay in registers, and twenty are kept in memory.
#[test]
fn many_barriers_become_few_and_give_the_same_values() {
    /// The first word of an `OpControlBarrier`.
    const BARRIER: u32 = 4 << 16 | 224;
    let (context, config) = (cpu(), Config::new(Tables::builtin(), "cpu").unwrap());
    for live in [3, 20] {
        let module = Module::parse("k.ptx", source(live).as_bytes()).unwrap();
        let compiled = ptxe_compiler::compile(&module, &["k"], &config, Variant::default());
        let barriers = compiled.unwrap().spirv.iter().filter(|&&word| word == BARRIER).count();
        assert!((1..=3).contains(&barriers), "{barriers}");

        let kernel = context.instantiate(module.into()).unwrap().kernel("k").unwrap();
        let (out, launch) =
            (context.zeroed(4 * THREADS).unwrap(), Launch::linear(1, THREADS as u32));
        context.stream().unwrap().launch(&kernel, &launch, &[(&out).into(), TURNS.into()]).unwrap();
        assert_eq!(out.to_vec::<u32>().unwrap(), model(live), "with {live} values");
    }
}
