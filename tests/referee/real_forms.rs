//! Every form of `real_forms.txt` compiles for each target.

use std::fmt::Write;

use ptxe_compiler::{Config, Module, Tables, Variant, compile};
use ptxe_igc::{Igc, Job, spirv};

const FORMS_PER_KERNEL: usize = 80;

/// Gives each `%type` a register of its own, which is loaded before the instruction and, in the
/// first operand, stored after it. So no compiler can fold the instruction or drop it.
fn with_live_registers(form: &str, offsets: &mut impl Iterator<Item = usize>) -> String {
    let mut parts = form.split('%');
    let mut instruction = parts.next().unwrap_or_default().to_owned();
    let (mut before, mut after) = (String::new(), String::new());
    for ((index, part), offset) in parts.enumerate().zip(offsets) {
        let (ty, rest) = part
            .split_at(part.find(|next: char| !next.is_ascii_alphanumeric()).unwrap_or(part.len()));
        let (name, place) = (format!("r{index}"), format!("[data+{offset}]"));
        let (load, store) = match ty {
            "pred" => (
                format!("ld.global.u32 word, {place}; setp.ne.u32 {name}, word, 0;"),
                format!("selp.u32 word, 1, 0, {name}; st.global.u32 {place}, word;"),
            ),
            _ => {
                let bits = if ty == "f16x2" { "32" } else { &ty[1..] };
                (
                    format!("ld.global.b{bits} {name}, {place};"),
                    format!("st.global.b{bits} {place}, {name};"),
                )
            }
        };
        let _ = write!(before, ".reg .{ty} {name}; {load} ");
        let is_in_first_operand = match instruction.find(',') {
            Some(comma) => instruction[..comma].contains('{') && !instruction.contains('}'),
            None => true,
        };
        if is_in_first_operand && !instruction.contains('[') {
            after += &store;
        }
        let _ = write!(instruction, "{name}{rest}");
    }
    if form.contains("[outgoing]") {
        before += ".param .align 16 .b8 outgoing[16]; ";
        after += "call consume, (outgoing);";
    }
    let ends_path = ["ret", "exit", "trap", "bra"]
        .iter()
        .any(|opcode| form.split(['.', ' ']).next() == Some(opcode));
    let guard = if ends_path {
        "ld.global.u32 word, [data]; setp.eq.u32 leaves, word, 7; @leaves "
    } else {
        ""
    };
    format!("{{ {before}\n{guard}{instruction};\n{after} }}\n")
}

fn module_text(forms: &[&str]) -> String {
    let mut offsets = (0..).step_by(8);
    let body: String = forms.iter().map(|form| with_live_registers(form, &mut offsets)).collect();
    format!(
        ".version 9.0
.target sm_80
.address_size 64
.global .u32 consumed;
.func (.reg .b32 result) callee(.reg .b32 value) {{ mov.b32 result, value; ret; }}
.func consume(.param .align 16 .b8 value[16]) {{
.reg .b32 word; ld.param.b32 word, [value]; st.global.b32 [consumed], word; ret;
}}
.visible .entry forms(.param .u64 buffer, .param .align 16 .b8 argument[32]) {{
.shared .align 16 .b8 tile[1024];
.reg .b64 data; .reg .b32 word; .reg .pred leaves;
ld.param.u64 data, [buffer];
mov.u32 word, tile;
st.global.u32 [data], word;
mov.u32 word, %tid.x;
mad.wide.u32 data, word, 65536, data;
{body}label: ret;
}}
"
    )
}

/// Compiles to SPIR-V that is valid, and with IGC to machine code if `igc` is given.
fn build(forms: &[&str], config: &Config, igc: Option<&Igc>) -> Result<(), String> {
    let module = Module::parse("forms.ptx", module_text(forms).as_bytes())
        .map_err(|error| error.to_string())?;
    let compiled = compile(&module, &["forms"], config, Variant::default())
        .map_err(|error| error.to_string())?;
    let bytes = spirv::to_bytes(&compiled.spirv);
    spirv::validate(&bytes).map_err(|error| error.to_string())?;
    if let Some((igc, device)) = igc.zip(config.target().igc_device.as_ref()) {
        let flags = compiled.build_flags.join(" ");
        igc.compile(&Job::exactly(&bytes, device, &flags, &compiled.environment))
            .map_err(|error| error.to_string())?;
    }
    Ok(())
}

#[test]
fn every_real_form_compiles_for_each_target() {
    let forms: Vec<&str> =
        include_str!("real_forms.txt").lines().filter(|line| !line.starts_with('#')).collect();
    assert_eq!(forms.len(), 615);
    let igc = Igc::select(None).expect("IGC is installed");
    let tables = Tables::builtin();
    let mut failures = Vec::new();
    for target in tables.targets() {
        let mut config = Config::new(tables.clone(), &target.name).expect("the target exists");
        config.compiler_version = target.igc_device.as_ref().map(|_| igc.version().to_string());
        let igc = (target.name == "bmg" || ptxe_tests::is_full_run()).then_some(&igc);
        for chunk in forms.chunks(FORMS_PER_KERNEL) {
            if let Err(error) = build(chunk, &config, igc) {
                failures.push(format!("{}, from `{}` on: {error}", target.name, chunk[0]));
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
