//! The IR as text. Values and blocks are numbered in their order, so equal code reads the same.

use rustc_hash::FxHashMap;

use super::*;
use crate::analysis::reverse_postorder;

/// The numbers of a function's values and blocks.
struct Printer<'f> {
    function: &'f Function,
    values: FxHashMap<Value, Value>,
    blocks: FxHashMap<Block, Block>,
}

impl Function {
    /// Prints the reachable blocks. An instruction has the line that `line_of` gives, unless that is 0.
    pub fn print(&self, line_of: impl Fn(Location) -> u32) -> String {
        let order = reverse_postorder(self);
        let printer = Printer::new(self, &order);
        let mut lines = self.print_declarations();
        for block in order {
            let data = &self[block];
            let typed = |&param: &Value| format!("{}: {:?}", printer.name(param), self.ty(param));
            let origin = if data.is_from_routine { " of a routine" } else { "" };
            let params = data.params.iter().map(typed).collect::<Vec<_>>().join(", ");
            lines.push(format!("{:?}({params}){origin}:", printer.blocks[&block]));
            lines.extend(data.insts.iter().map(|&value| match line_of(self[value].location) {
                0 => format!("    {}", printer.inst(value)),
                line => format!("    {:<72} ; line {line}", printer.inst(value)),
            }));
            lines.push(format!("    {}", printer.terminator(&data.end)));
        }
        lines.join("\n") + "\n"
    }

    pub(super) fn print_inst(&self, value: Value) -> String {
        Printer::new(self, &reverse_postorder(self)).inst(value)
    }

    fn print_declarations(&self) -> Vec<String> {
        let mut firsts = FxHashMap::default();
        let slots = self.slots.iter().enumerate().map(|(index, slot)| {
            let first = *firsts.entry(slot.origin).or_insert(index);
            let sharing = if first == index { String::new() } else { format!(", as slot{first}") };
            format!("slot{index}: {} bytes, aligned to {}{sharing}", slot.size, slot.align)
        });
        let vars = self.vars.iter().enumerate().map(|(index, ty)| format!("var{index}: {ty:?}"));
        let results = self.results.iter().map(|ty| format!("result: {ty:?}"));
        slots.chain(vars).chain(results).collect()
    }
}

impl<'f> Printer<'f> {
    fn new(function: &'f Function, order: &[Block]) -> Self {
        let values =
            order.iter().flat_map(|&it| function[it].params.iter().chain(&function[it].insts));
        let values = values.copied().filter(|&value| function.ty(value) != Type::Void);
        Self {
            function,
            values: values.zip((0..).map(Value)).collect(),
            blocks: order.iter().copied().zip((0..).map(Block)).collect(),
        }
    }

    /// A value that lies in no reachable block is a mistake, which the verifier shows so.
    fn name(&self, value: Value) -> String {
        self.values.get(&value).map_or_else(|| format!("lost {value:?}"), |it| format!("{it:?}"))
    }

    fn inst(&self, value: Value) -> String {
        let Inst { op, ty, args, .. } = &self.function[value];
        let text = format!("{} {}", print_op(op), self.list(args, *ty));
        match ty {
            Type::Void => text.trim_end().to_owned(),
            _ => format!("{}: {ty:?} = {}", self.name(value), text.trim_end()),
        }
    }

    fn terminator(&self, end: &Terminator) -> String {
        let values = end.values.iter().map(|&value| self.list(&[value], Type::Void));
        let edges = end.edges.iter().map(|edge| {
            format!("{:?}({})", self.blocks[&edge.target], self.list(&edge.args, Type::Void))
        });
        let operands = values.chain(edges).collect::<Vec<_>>().join(", ");
        format!("{:?} {operands}", end.flow).trim_end().to_owned()
    }

    /// A constant names its type unless that is the `usual` one.
    fn list(&self, values: &[Value], usual: Type) -> String {
        let texts = values.iter().map(|&value| {
            let Inst { op, ty, .. } = &self.function[value];
            let suffix = if *ty == usual { String::new() } else { format!(":{ty:?}") };
            match op {
                Op::Constant(bits) if ty.is_integer() => {
                    format!("{}{suffix}", ty.sign_extend(*bits))
                }
                Op::Constant(bits) => format!("{bits:#x}{suffix}"),
                Op::Undefined => format!("Undefined{suffix}"),
                op if op.is_leaf() => print_op(op),
                _ => self.name(value),
            }
        });
        texts.collect::<Vec<_>>().join(", ")
    }
}

pub(super) fn print_op(op: &Op) -> String {
    let with = |kind: &str, name: &str, effects: &Effects| {
        let names: Vec<&str> = effects.iter_names().map(|(name, _)| name).collect();
        format!("{kind}({name}, {})", names.join("|"))
    };
    match op {
        Op::Spirv(op) => format!("{op:?}"),
        Op::OpenCl(op) => format!("{op:?}"),
        Op::Visa(snippet) => format!("Visa({})", snippet.name),
        Op::Builtin(name, effects) => with("Builtin", name, effects),
        Op::Deferred(deferred) => with("Deferred", &deferred.name, &deferred.effects),
        Op::Load(access) => format!("Load{}", print_access(*access)),
        Op::Store(access) => format!("Store{}", print_access(*access)),
        Op::Atomic(op, access) => format!("{op:?}{}", print_access(*access)),
        Op::Barrier { orders_global: true } => "Barrier".to_owned(),
        Op::Barrier { orders_global: false } => "Barrier(Shared)".to_owned(),
        Op::Input(Input::Parameter { index, word, bytes }) => {
            format!("Parameter({index}, {word}, {bytes})")
        }
        Op::Input(input) => format!("{input:?}"),
        other => format!("{other:?}"),
    }
}

fn print_access(access: Access) -> String {
    let scope = access.scope.map_or(String::new(), |scope| format!(".{scope:?}"));
    format!(".{:?}{scope}.{}x{:?}", access.space, access.lanes, access.element)
}
