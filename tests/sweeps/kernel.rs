//! Puts many forms into one kernel. Each thread reads one record of inputs and writes one of
//! results, with 8 bytes for each value.

use std::fmt::Write;

use crate::form::{Form, INPUTS, OUTPUTS};

pub const BLOCK: usize = 64;

/// The values in a thread's record of inputs, and in its record of results.
pub fn record_lengths(forms: &[&Form]) -> (usize, usize) {
    let total = |count: fn(&Form) -> usize| forms.iter().map(|form| count(form)).sum();
    (total(|form| form.inputs.len()), total(|form| form.outputs.len()))
}

/// The kernel `sweep(inputs, results, cells)`, where `cells` has 32 bytes for each thread.
pub fn text(forms: &[&Form]) -> String {
    let (inputs, outputs) = record_lengths(forms);
    let mut text = format!(
        ".version 9.1
.target sm_100a
.address_size 64
.visible .entry sweep(.param .u64 inputs, .param .u64 results, .param .u64 cells)
{{
.reg .b32 %thread, %index, %word;
.reg .b64 %in, %out;
mov.u32 %thread, %tid.x;
mov.u32 %index, %ctaid.x;
mad.lo.u32 %index, %index, {BLOCK}, %thread;
ld.param.u64 %in, [inputs];
ld.param.u64 %out, [results];
mad.wide.u32 %in, %index, {}, %in;
mad.wide.u32 %out, %index, {}, %out;
",
        8 * inputs,
        8 * outputs
    );
    if forms.iter().any(|form| form.text.contains('[')) {
        text += &cells();
    }
    let (mut input_offsets, mut output_offsets) = ((0..).step_by(8), (0..).step_by(8));
    for form in forms {
        text += "{";
        for ((name, domain), offset) in INPUTS.iter().zip(&form.inputs).zip(&mut input_offsets) {
            let _ = match domain.bits() {
                1 => write!(
                    text,
                    " .reg .pred {name}; ld.global.b32 %word, [%in+{offset}]; setp.ne.u32 {name}, %word, 0;"
                ),
                bits => {
                    write!(text, " .reg .b{bits} {name}; ld.global.b{bits} {name}, [%in+{offset}];")
                }
            };
        }
        let mut stores = String::new();
        for ((name, bits), offset) in OUTPUTS.iter().zip(&form.outputs).zip(&mut output_offsets) {
            let _ = match bits {
                1 => write!(text, " .reg .pred {name};").and(write!(
                    stores,
                    "selp.u32 %word, 1, 0, {name}; st.global.b32 [%out+{offset}], %word; "
                )),
                _ => write!(text, " .reg .b{bits} {name};")
                    .and(write!(stores, "st.global.b{bits} [%out+{offset}], {name}; ")),
            };
        }
        let _ = writeln!(text, "\n{}\n{stores}}}", form.text);
    }
    text + "ret;\n}\n"
}

fn cells() -> String {
    format!(
        ".shared .align 32 .b8 shared_cells[{}];
.local .align 32 .b8 local_cell[32];
.reg .b64 %global, %shared, %local, %generic_global, %generic_shared, %generic_local;
ld.param.u64 %generic_global, [cells];
mad.wide.u32 %generic_global, %index, 32, %generic_global;
cvta.to.global.u64 %global, %generic_global;
mov.u64 %shared, shared_cells;
mad.wide.u32 %shared, %thread, 32, %shared;
cvta.shared.u64 %generic_shared, %shared;
mov.u64 %local, local_cell;
cvta.local.u64 %generic_local, %local;
",
        32 * BLOCK
    )
}
