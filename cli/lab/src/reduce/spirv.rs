//! Edits of SPIR-V text. They need not keep it valid: spirv-val rejects what is not.

use std::collections::{HashMap, HashSet};

use super::{Language, Pass, delete, rename, words};

pub const SPIRV: Language = Language {
    split,
    passes: &[
        Pass {
            applies: |statements, index| opcode(&statements[index]) == "OpEntryPoint",
            edit: delete,
        },
        Pass { applies: forks, edit: |statements, index| take_branch(statements, index, 0) },
        Pass { applies: forks, edit: |statements, index| take_branch(statements, index, 1) },
        Pass { applies: is_operation, edit: make_constant },
        Pass {
            applies: |statements, index| forwarding(statements, index).is_some(),
            edit: forward,
        },
        Pass { applies: leads_to_next_block, edit: join_blocks },
        Pass {
            applies: |statements, index| ANNOTATIONS.contains(&opcode(&statements[index])),
            edit: delete,
        },
    ],
    tidy,
};

/// Instructions that describe an id or the module, and keep nothing alive.
const ANNOTATIONS: [&str; 8] = [
    "OpCapability",
    "OpDecorate",
    "OpExecutionMode",
    "OpExtension",
    "OpMemberDecorate",
    "OpMemberName",
    "OpName",
    "OpSource",
];
const STRUCTURE: [&str; 11] = [
    "",
    "OpBranch",
    "OpBranchConditional",
    "OpFunction",
    "OpFunctionEnd",
    "OpFunctionParameter",
    "OpLabel",
    "OpReturn",
    "OpReturnValue",
    "OpSwitch",
    "OpUnreachable",
];

/// One instruction for each statement. A string may span lines.
fn split(text: &str) -> Vec<String> {
    let mut statements: Vec<String> = Vec::new();
    let mut is_quoted = false;
    for line in text.lines() {
        match statements.last_mut() {
            Some(last) if is_quoted => *last += &format!("\n{line}"),
            _ if line.trim().is_empty() || line.trim_start().starts_with(';') => continue,
            _ => statements.push(line.trim_start().into()),
        }
        is_quoted ^= (line.matches('"').count() - line.matches("\\\"").count()) % 2 == 1;
    }
    statements
}

fn result(statement: &str) -> Option<&str> {
    statement.split_once(" = ").map(|(id, _)| id).filter(|_| statement.starts_with('%'))
}

fn opcode(statement: &str) -> &str {
    statement
        .split_whitespace()
        .nth(if result(statement).is_some() { 2 } else { 0 })
        .unwrap_or_default()
}

/// The ids that an instruction uses. The first is the type, if it has a result.
fn operands(statement: &str) -> Vec<&str> {
    let unquoted = statement.split('"').step_by(2).flat_map(words);
    unquoted.filter(|word| word.starts_with('%')).skip(result(statement).iter().len()).collect()
}

fn first_function(statements: &[String]) -> usize {
    statements.iter().position(|it| opcode(it) == "OpFunction").unwrap_or(statements.len())
}

fn is_operation(statements: &[String], index: usize) -> bool {
    !STRUCTURE.contains(&opcode(&statements[index])) && index > first_function(statements)
}

/// Deletes an instruction. A null constant takes over its result.
fn make_constant(statements: &mut [String], index: usize) {
    let statement = std::mem::take(&mut statements[index]);
    let is_used =
        |id: &&str| statements.iter().any(|it| it.contains(id) && operands(it).contains(id));
    if let (Some(id), Some(result_type)) =
        (result(&statement).filter(is_used), operands(&statement).first())
    {
        let last_global = first_function(statements).saturating_sub(1);
        statements[last_global] += &format!("\n{id} = OpConstantNull {result_type}");
    }
}

/// An instruction's result, and an operand of the same type that can stand for it.
fn forwarding(statements: &[String], index: usize) -> Option<(String, String)> {
    let id = result(&statements[index]).filter(|_| is_operation(statements, index))?;
    let used = operands(&statements[index]);
    let (result_type, inputs) = used.split_first()?;
    // The "type" of a function or a vISA block is that of its result.
    let is_value = |it: &&String| !matches!(opcode(it), "OpFunction" | "OpAsmINTEL");
    let is_input = |it: &&String| result(it).is_some_and(|defined| inputs.contains(&defined));
    let input = statements[..index]
        .iter()
        .rev()
        .filter(is_input)
        .filter(is_value)
        .find(|it| operands(it).first() == Some(result_type))?;
    Some((id.into(), result(input)?.into()))
}

fn forward(statements: &mut [String], index: usize) {
    if let Some((id, input)) = forwarding(statements, index) {
        delete(statements, index);
        rename(statements, &id, &input);
    }
}

fn forks(statements: &[String], index: usize) -> bool {
    matches!(opcode(&statements[index]), "OpBranchConditional" | "OpSwitch")
}

fn take_branch(statements: &mut [String], index: usize, choice: usize) {
    if let Some(target) = operands(&statements[index]).get(1 + choice) {
        statements[index] = format!("OpBranch {target}");
    }
}

fn next_statement(statements: &[String], index: usize) -> Option<usize> {
    (index + 1..statements.len()).find(|next| !statements[*next].is_empty())
}

fn leads_to_next_block(statements: &[String], index: usize) -> bool {
    let next = || result(&statements[next_statement(statements, index)?]);
    opcode(&statements[index]) == "OpBranch"
        && operands(&statements[index]).first().copied() == next()
}

fn join_blocks(statements: &mut [String], branch: usize) {
    let own =
        statements[..branch].iter().rfind(|it| opcode(it) == "OpLabel").and_then(|it| result(it));
    let (Some(own), Some(label)) = (own.map(str::to_owned), next_statement(statements, branch))
    else {
        return;
    };
    let next = result(&statements[label]).unwrap_or_default().to_owned();
    statements[branch..=label].fill(String::new());
    rename(statements, &next, &own);
}

fn tidy(statements: &mut [String]) {
    remove_unreachable_blocks(statements);
    while remove_unused(statements) {}
}

/// Also takes the edges that are gone out of the phis.
fn remove_unreachable_blocks(statements: &mut [String]) {
    let (mut block, mut is_entry) = (String::new(), false);
    let (mut blocks, mut edges, mut pending) = (Vec::new(), HashSet::new(), Vec::new());
    for statement in statements.iter() {
        match opcode(statement) {
            "OpFunction" => is_entry = true,
            "OpFunctionEnd" => block.clear(),
            "OpLabel" => {
                block = result(statement).unwrap_or_default().to_owned();
                pending.extend(std::mem::take(&mut is_entry).then(|| block.clone()));
            }
            "OpBranch" | "OpBranchConditional" | "OpSwitch" => {
                edges.extend(
                    operands(statement).into_iter().map(|to| (block.clone(), to.to_owned())),
                );
            }
            _ => {}
        }
        blocks.push(block.clone());
    }
    let mut reached = HashSet::from([String::new()]);
    while let Some(block) = pending.pop() {
        if reached.insert(block.clone()) {
            pending
                .extend(edges.iter().filter(|(from, _)| *from == block).map(|(_, to)| to.clone()));
        }
    }
    for (statement, block) in statements.iter_mut().zip(blocks) {
        if !reached.contains(&block) {
            statement.clear();
        } else if let ("OpPhi", Some(id), [result_type, pairs @ ..]) =
            (opcode(statement), result(statement), &operands(statement)[..])
        {
            let is_live = |from: &str| {
                reached.contains(from) && edges.contains(&(from.to_owned(), block.clone()))
            };
            let live: Vec<_> =
                pairs.chunks_exact(2).filter(|pair| is_live(pair[1])).flatten().copied().collect();
            *statement = format!("{id} = OpPhi {result_type} {}", live.join(" "));
        }
    }
}

fn has_effect(opcode: &str) -> bool {
    let effects =
        ["OpAsmCall", "OpAtomic", "OpExtInst", "OpFunctionCall", "OpFunctionParameter", "OpLabel"];
    effects.iter().any(|start| opcode.starts_with(start)) && opcode != "OpExtInstImport"
}

/// Gives whether anything went.
fn remove_unused(statements: &mut [String]) -> bool {
    let mut uses = HashMap::<String, usize>::new();
    let mut defined = HashSet::new();
    for instruction in statements.iter().flat_map(|statement| split(statement)) {
        defined.extend(result(&instruction).map(str::to_owned));
        let kept_alive = match opcode(&instruction) {
            "OpEntryPoint" => 1,
            opcode if ANNOTATIONS.contains(&opcode) => 0,
            _ => usize::MAX,
        };
        for id in operands(&instruction).into_iter().take(kept_alive) {
            *uses.entry(id.into()).or_default() += 1;
        }
    }
    let (mut changed, mut in_unused_function) = (false, false);
    for statement in statements.iter_mut().filter(|statement| !statement.is_empty()) {
        let is_missing = |id: &&str| !defined.contains(*id);
        let mut kept = Vec::new();
        for instruction in split(statement) {
            let opcode = opcode(&instruction);
            let is_unused = result(&instruction).is_some_and(|id| !uses.contains_key(id))
                && !has_effect(opcode);
            let is_orphan =
                ANNOTATIONS.contains(&opcode) && operands(&instruction).iter().any(is_missing);
            in_unused_function |= is_unused && opcode == "OpFunction";
            if opcode == "OpEntryPoint" {
                let parts = instruction
                    .split(' ')
                    .filter(|part| !(part.starts_with('%') && is_missing(part)));
                kept.push(parts.collect::<Vec<_>>().join(" "));
            } else if !(is_unused || is_orphan || in_unused_function) {
                kept.push(instruction.clone());
            }
            in_unused_function &= opcode != "OpFunctionEnd";
        }
        let kept = kept.join("\n");
        changed |= kept.trim() != statement.trim();
        *statement = kept;
    }
    changed
}
