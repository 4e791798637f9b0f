//! The IR as text.

use std::fmt::Write as _;

use super::*;
use crate::analysis::reverse_postorder;

impl Function {
    /// Prints the reachable blocks, each instruction with the line that `line_of` gives.
    pub fn print(&self, line_of: impl Fn(Location) -> u32) -> String {
        let mut text = String::new();
        for (index, slot) in self.slots.iter().enumerate() {
            let _ = writeln!(text, "slot{index}: {} bytes, aligned to {}", slot.size, slot.align);
        }
        for block in reverse_postorder(self) {
            let params =
                self[block].params.iter().map(|&param| format!("{param:?}: {:?}", self.ty(param)));
            let _ = writeln!(text, "{block:?}({}):", params.collect::<Vec<_>>().join(", "));
            for &value in &self[block].insts {
                let _ = writeln!(
                    text,
                    "    {:<72} ; line {}",
                    self.print_inst(value),
                    line_of(self[value].location)
                );
            }
            let end = &self[block].end;
            let edges = end
                .edges
                .iter()
                .map(|edge| format!(" {:?}({})", edge.target, self.print_list(&edge.args)));
            let _ = writeln!(
                text,
                "    {:?} {}{}",
                end.flow,
                self.print_list(&end.values),
                edges.collect::<String>()
            );
        }
        text
    }

    pub(super) fn print_inst(&self, value: Value) -> String {
        let inst = &self[value];
        let name = match &inst.op {
            Op::Spirv(op) => format!("{op:?}"),
            Op::OpenCl(op) => format!("{op:?}"),
            Op::Visa(snippet) => format!("Visa({})", snippet.name),
            Op::Builtin(name, _) => format!("Builtin({name})"),
            Op::Deferred(deferred) => format!("Deferred({})", deferred.name),
            Op::Load(access) => format!("Load{}", print_access(*access)),
            Op::Store(access) => format!("Store{}", print_access(*access)),
            Op::Atomic(op, access) => format!("{op:?}{}", print_access(*access)),
            other => format!("{other:?}"),
        };
        match inst.ty {
            Type::Void => format!("{name} {}", self.print_list(&inst.args)),
            ty => format!("{value:?}: {ty:?} = {name} {}", self.print_list(&inst.args)),
        }
    }

    fn print_list(&self, values: &[Value]) -> String {
        let texts = values.iter().map(|&value| match &self[value].op {
            Op::Constant(bits) if self.ty(value).is_integer() => {
                self.ty(value).sign_extend(*bits).to_string()
            }
            Op::Constant(bits) => format!("{bits:#x}"),
            Op::Input(input) => format!("{input:?}"),
            op if op.is_leaf() => format!("{op:?}"),
            _ => format!("{value:?}"),
        });
        texts.collect::<Vec<_>>().join(", ")
    }
}

fn print_access(access: Access) -> String {
    let scope = access.scope.map_or(String::new(), |scope| format!(".{scope:?}"));
    format!(".{:?}{scope}.{}x{:?}", access.space, access.lanes, access.element)
}
