//! Links the libraries of [`STAND_INS`]. A function of their headers that ptxe's archive lacks becomes a stub.

use std::collections::HashSet;
use std::fmt::Write;
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use cuda_abi::{Answer, STAND_INS, StandIn};
use object::read::archive::ArchiveFile;
use object::{Object, ObjectSection, ObjectSymbol};

use crate::linker::{ensure_symlink, link_shared};

const STUB_SECTION: &str = "ptxe_stubs";

pub fn link(archive: &Path, folders @ [scratch, lib]: [&Path; 2]) -> Result<()> {
    let bytes = fs::read(archive)?;
    let index = ArchiveFile::parse(&*bytes)?.symbols()?.context("the archive has no index")?;
    let defined: HashSet<&[u8]> = index.flatten().map(|symbol| symbol.name()).collect();
    for library in STAND_INS {
        let exports: Vec<&str> = library.functions().map(|(name, _)| name).collect();
        for &(soname, major) in library.sonames {
            let source = scratch.join("stubs.s");
            fs::write(&source, stubs(library, major, &defined)?)?;
            let mut cc = Command::new("cc");
            cc.args([&source, archive]).arg("-Wl,--as-needed").arg(lib.join("libcuda.so.1"));
            link_shared(
                cc,
                folders,
                soname,
                if library.is_versioned { soname } else { "" },
                &exports,
            )?;
        }
        let (newest, _) = library.sonames[library.sonames.len() - 1];
        ensure_symlink(newest, &lib.join(library.plain_name()))?;
    }
    Ok(())
}

/// The functions that only refuse, in one of these libraries.
pub fn stubs_of(file: &Path) -> Result<HashSet<String>> {
    let bytes = fs::read(file).with_context(|| format!("cannot read {}", file.display()))?;
    let file = object::File::parse(&*bytes)?;
    let section = file.section_by_name(STUB_SECTION).map(|section| section.index());
    let stubs =
        file.dynamic_symbols().filter(|it| section.is_some() && it.section_index() == section);
    Ok(stubs.filter_map(|it| Some(it.name().ok()?.to_owned())).collect())
}

/// Assembly, as a compiler takes seconds for these thousands of functions.
fn stubs(library: &StandIn, major: u32, defined: &HashSet<&[u8]>) -> Result<String> {
    let StandIn { title, not_supported, .. } = library;
    let refusal = if library.works { "ptxe_refuse_function" } else { "ptxe_refuse_library" };
    let mut text = format!(
        r#".section .note.GNU-stack, "", @progbits
        .section .rodata
        .globl ptxe_cuda_major; .hidden ptxe_cuda_major; .balign 4
        ptxe_cuda_major: .long {major}
        title: .string "{title}"
        reason: .string "ptxe does not support {title}"
        .text
        refuse: .cfi_startproc; push %rax; .cfi_adjust_cfa_offset 8; lea title(%rip), %rsi; call {refusal}@PLT
        pop %rax; .cfi_adjust_cfa_offset -8; ret; .cfi_endproc
        "#
    );
    for (name, answer) in library.functions().filter(|(name, _)| !defined.contains(name.as_bytes()))
    {
        let result = if answer == Answer::Status { *not_supported } else { 0 };
        let body = match answer {
            Answer::Text => "lea reason(%rip), %rax; ret".to_owned(),
            _ if library.is_probed => "jmp ptxe_refuse_quietly@PLT".to_owned(),
            _ => format!("mov ${result}, %rax; lea .L{name}(%rip), %rdi; jmp refuse"),
        };
        writeln!(text, ".section .rodata; .L{name}: .string \"{name}\"")?;
        writeln!(text, ".section {STUB_SECTION}, \"ax\"; .globl {name}; .type {name}, @function")?;
        writeln!(text, "{name}: {body}; .size {name}, . - {name}")?;
    }
    Ok(text)
}
