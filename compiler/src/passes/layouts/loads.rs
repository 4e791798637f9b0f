//! Lets `ldmatrix` load A's fragment in the layout of `dpas`, where a lane has four adjacent words.

use ptxe_intrinsics::Groups;
use rustc_hash::FxHashMap;

use crate::diagnostic::Fault;
use crate::ir::{Access, Effects, Function, Inst, Op, Rewrite, Space, Spv, Type, Value, Values};
use crate::translate::Router;

/// Gives whether there was such a load.
pub fn load_in_layout(router: &mut Router, function: &mut Function) -> Result<bool, Fault> {
    let mut adjacent: FxHashMap<Values, Value> = FxHashMap::default();
    for block in function.block_ids() {
        // A write or a wait between the loads ends a run.
        let is_load_or_write = |it: &Value| {
            function[*it].op.does(Effects::WRITES | Effects::WAITS)
                || function[*it].op.access().is_some()
        };
        let accesses: Vec<Value> =
            function[block].insts.iter().copied().filter(is_load_or_write).collect();
        for run in accesses.windows(4) {
            let row = row_of(function, run[0], 0);
            if let Some(row) =
                row.filter(|_| (1..4).all(|index| row_of(function, run[index], index) == row))
            {
                adjacent.insert(run.into(), row);
            }
        }
    }
    let is_wanted =
        |inst: &Inst| is_snippet(inst, "matrix_columns") && adjacent.contains_key(&inst.args);
    let rows: FxHashMap<Value, Value> = function
        .placed()
        .map(|value| &function[value])
        .filter(|inst| is_wanted(inst))
        .map(|layout| (layout.args[0], adjacent[&layout.args]))
        .collect();
    if rows.is_empty() {
        return Ok(false);
    }

    let mut columns: FxHashMap<Value, Result<Values, Fault>> = FxHashMap::default();
    function.rewrite(|function, value| {
        if let Some(&row) = rows.get(&value) {
            columns.insert(value, load_columns(router, function, row));
        }
        Rewrite::Keep
    });
    let columns: FxHashMap<Value, Values> = columns
        .into_iter()
        .map(|(first, words)| Ok((first, words?)))
        .collect::<Result<_, Fault>>()?;
    function.replace_with_results(|function, value| {
        is_wanted(&function[value]).then(|| columns[&function[value].args[0]].clone())
    });
    Ok(true)
}

fn is_snippet(inst: &Inst, name: &str) -> bool {
    matches!(&inst.op, Op::Visa(snippet) if snippet.name == name)
}

/// The address that each lane has named, if this loads the matrix with that index.
fn row_of(function: &Function, load: Value, index: usize) -> Option<Value> {
    let Inst { op: Op::Load(_), args, .. } = &function[load] else { return None };
    let Inst { op: Op::Spirv(Spv::UConvert), args, .. } = &function[args[0]] else { return None };
    let Inst { op: Op::Visa(snippet), args, .. } = &function[args[0]] else {
        return None;
    };
    (snippet.name == "matrix_address" && snippet.code.contains(&format!("MATRIX_{index}")))
        .then(|| args[0])
}

/// Appends a load of all four matrices.
fn load_columns(router: &mut Router, function: &mut Function, row: Value) -> Result<Values, Fault> {
    let address = router.call_routine(function, "column_address", &Groups::default(), &[row])?[0];
    let address = function.resize(address, Type::I64, false);
    let access = Access { lanes: 4, ..Access::plain(Space::Shared, Type::I32) };
    Ok(function.push_with_results(Op::Load(access), &[Type::I32; 4], &[address]))
}
