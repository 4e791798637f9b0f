//! Asks ptxas and ptxe about many instructions at a time.

use std::fs;
use std::process::Command;

use ptxe_compiler::{Config, Module, Tables, Variant};
use ptxe_tests::{Run, expand_braces};
use ptxe_tools::cache::Key;

use crate::candidates::REGISTER_TYPES;

/// Why an instruction was rejected, if it was.
pub type Verdict = Option<String>;

/// A module that declares all the names that candidates use, and the line of its first instruction.
/// Each is guarded, so that none is made unreachable by a `ret` before it.
fn module(target: &str, prologue: &str, instructions: &[&str]) -> (String, usize) {
    let registers: String =
        expand_braces(REGISTER_TYPES).iter().map(|ty| format!(".reg .{ty} %{ty}; ")).collect();
    let head = format!(
        ".version 9.1
.target {target}
.address_size 64
.global .align 16 .u32 in_global[8];
.const .align 16 .u32 in_const[8];
.func (.reg .b32 result) callee(.reg .b32 value) {{ mov.b32 result, value; ret; }}
.visible .entry judged(.param .align 16 .b8 argument[32]) {{
.shared .align 16 .u32 in_shared[8];
.local .align 16 .u32 in_local[8];
{registers}.reg .pred guard;
shape: .callprototype (.reg .b32 _) _ (.reg .b32 _);
callees: .calltargets callee;
labels: .branchtargets label;
ld.param.u32 %u32, [argument]; ld.param.u64 %u64, [argument+8]; setp.ne.u32 guard, %u32, 0; {prologue}
"
    );
    let body: String = instructions.iter().map(|text| format!("@guard {text};\n")).collect();
    (format!("{head}{body}label: ret;\n}}\n"), head.lines().count() + 1)
}

/// What a compiler says of a module: each error with its line, if it names one.
type Errors = Vec<(Option<usize>, String)>;

/// Gives the errors in a module of these instructions, and the line of the first instruction.
type Compile<'a> = dyn Fn(&[&str]) -> (Errors, usize) + 'a;

fn judge_in_chunks(instructions: &[String], size: usize, compile: &Compile<'_>) -> Vec<Verdict> {
    let instructions: Vec<&str> = instructions.iter().map(String::as_str).collect();
    instructions.chunks(size).flat_map(|chunk| judge(chunk, compile)).collect()
}

/// Takes out the instructions that `compile` blames until it accepts the rest, since a compiler
/// may stop at any stage. Where it blames none, tries each half.
fn judge(instructions: &[&str], compile: &Compile<'_>) -> Vec<Verdict> {
    let (errors, first_line) = compile(instructions);
    let mut verdicts: Vec<Verdict> = vec![None; instructions.len()];
    for (line, message) in &errors {
        if let Some(verdict) = line.and_then(|line| verdicts.get_mut(line.checked_sub(first_line)?))
        {
            verdict.get_or_insert_with(|| message.clone());
        }
    }
    let rest: Vec<&str> = instructions
        .iter()
        .zip(&verdicts)
        .filter(|(_, verdict)| verdict.is_none())
        .map(|(text, _)| *text)
        .collect();
    let mut later = match rest.len() {
        0 => return verdicts,
        _ if errors.is_empty() => return verdicts,
        count if count < instructions.len() => judge(&rest, compile),
        1 => return vec![Some(errors[0].1.clone())],
        count => [judge(&rest[..count / 2], compile), judge(&rest[count / 2..], compile)].concat(),
    }
    .into_iter();
    verdicts.into_iter().map(|verdict| verdict.or_else(|| later.next().flatten())).collect()
}

pub fn ptxas(target: &str, instructions: &[String]) -> Vec<Verdict> {
    let toolkit = ptxe_tools::cuda_toolkit().unwrap_or_else(|missing| panic!("{missing}"));
    let program = toolkit.program("ptxas");
    let version = Command::new(&program).arg("--version").run().success();
    let store = ptxe_tests::in_repository("target/test-inputs/referee");
    fs::create_dir_all(&store).expect("the build folder is writable");
    let compile = |instructions: &[&str]| {
        // Behind a `ret`, instructions are checked but cost no code generation.
        let (text, first_line) = module(target, "ret;", instructions);
        let kept = store.join(Key::of([version.as_bytes(), text.as_bytes()]).to_hex());
        let log = fs::read_to_string(&kept).unwrap_or_else(|_| {
            let folder = tempfile::tempdir().expect("there is a temporary folder");
            fs::write(folder.path().join("a.ptx"), &text).expect("it is writable");
            let output =
                Command::new(&program).args(["-arch", target, "a.ptx"]).current_dir(&folder).run();
            let log = if output.code == Some(0) { String::new() } else { output.stderr + "failed" };
            ptxe_tools::write_atomically(&kept, log.as_bytes())
                .expect("the build folder is writable");
            log
        });
        let is_remark = |line: &str| line.contains("warning") || line.contains("Advisory");
        let errors = log.lines().filter(|line| !is_remark(line)).map(|line| {
            let place = line.split_once(", line ").and_then(|(_, rest)| rest.split_once(';'));
            let message = line.split_once(": ").map_or(line, |(_, message)| message);
            (place.and_then(|(number, _)| number.parse().ok()), message.to_owned())
        });
        (errors.collect(), first_line)
    };
    judge_in_chunks(instructions, 2000, &compile)
}

pub fn ptxe(instructions: &[String]) -> Vec<Verdict> {
    let config = Config::new(Tables::builtin(), "bmg").expect("the target exists");
    let compile = |instructions: &[&str]| {
        let (text, first_line) = module("sm_80", "", instructions);
        let result = Module::parse("judged.ptx", text.as_bytes()).and_then(|module| {
            let compiled =
                ptxe_compiler::compile(&module, &["judged"], &config, Variant::default());
            // What fails a whole module when it is loaded must be wrong for the compiler too.
            let at_loading = ptxe_compiler::validate(&module, &config).err();
            for error in at_loading.into_iter().flat_map(|diagnostics| diagnostics.0) {
                assert!(compiled.as_ref().is_err_and(|all| all.0.contains(&error)), "{error}");
            }
            compiled
        });
        let errors = result.err().into_iter().flat_map(|diagnostics| diagnostics.0);
        (errors.map(|error| (Some(error.line as usize), error.message)).collect(), first_line)
    };
    judge_in_chunks(instructions, 32, &compile)
}
