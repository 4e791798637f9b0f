//! Writes PTX from Rust. An operation on a [`Reg`] adds an instruction to the kernel that this thread is writing.

mod elementary;
mod number;
mod register;

use std::cell::RefCell;

pub use number::Number;
pub use register::{Operand, Reg, Type};

#[derive(Default)]
struct Draft {
    declarations: String,
    body: String,
    names: usize,
    threads: [i64; 2],
    first_block: Option<[Reg; 2]>,
}

thread_local! {
    static DRAFT: RefCell<Draft> = RefCell::default();
}

/// Adds a statement.
macro_rules! emit {
    ($($text:tt)*) => { $crate::ptx::add_line(format!($($text)*) + ";") };
}
pub(crate) use emit;

/// A module with one kernel. Its grid may be part of a larger one, which starts at `first_block` in y and z.
pub fn kernel(
    name: &str,
    threads: [i64; 2],
    parameters: &[Type],
    first_block: [Reg; 2],
    write: impl FnOnce(),
) -> String {
    DRAFT.set(Draft { threads, first_block: Some(first_block), ..Draft::default() });
    let mut formals = Vec::new();
    for (index, &ty) in parameters.iter().enumerate() {
        formals.push(format!(".param .{ty} parameter{index}"));
        emit!("ld.param.{ty} {}, [parameter{index}]", Reg::new(ty));
    }
    write();
    let (Draft { declarations, body, .. }, [x, y]) = (DRAFT.take(), threads);
    format!(
        ".version 8.0\n.target sm_80\n.address_size 64\n{declarations}\
         .visible .entry ptxe_{name}({})\n.reqntid {x}, {y}, 1\n{{\n{body}ret;\n}}\n",
        formals.join(", ")
    )
}

pub fn add_line(line: String) {
    DRAFT.with_borrow_mut(|draft| draft.body.extend([&line, "\n"]));
}

fn declare(text: String) {
    DRAFT.with_borrow_mut(|draft| draft.declarations.extend([&text, ";\n"]));
}

fn fresh_name() -> usize {
    DRAFT.with_borrow_mut(|draft| {
        draft.names += 1;
        draft.names - 1
    })
}

fn special(name: &str, axis: usize) -> Reg {
    // The CPU runtime sees that neighbours have neighbouring addresses only through a signed index.
    Reg::computed(Type::S32, "mov.u32", format_args!("%{name}.{}", ["x", "y", "z"][axis]))
        .to(Type::S64)
}

/// The thread's place in its block.
pub fn thread(axis: usize) -> Reg {
    special("tid", axis)
}

pub fn block(axis: usize) -> Reg {
    let first = DRAFT.with_borrow(|draft| Some(draft.first_block?[axis.checked_sub(1)?]));
    let own = special("ctaid", axis);
    first.map_or(own, |first| own + first)
}

/// The thread's place in the grid.
pub fn position(axis: usize) -> Reg {
    match DRAFT.with_borrow(|draft| draft.threads[axis]) {
        1 => block(axis),
        threads => block(axis) * threads + thread(axis),
    }
}

/// The thread's place in the grid. Those beyond these sizes end here.
pub fn position_below<const N: usize>(sizes: [Reg; N]) -> [Reg; N] {
    std::array::from_fn(|axis| {
        let place = position(axis);
        exit_if(place.ge(sizes[axis]));
        place
    })
}

pub fn exit_if(condition: Reg) {
    emit!("@{condition} ret");
}

pub fn barrier() {
    emit!("bar.sync 0");
}

pub fn when(condition: Reg, body: impl FnOnce()) {
    let end = fresh_name();
    emit!("@!{condition} bra L{end}");
    body();
    add_line(format!("L{end}:"));
}

/// Writes the body twice, and tells it whether the condition holds.
pub fn either_way(condition: Reg, body: impl Fn(bool)) {
    let end = fresh_name();
    when(condition, || {
        body(true);
        emit!("bra L{end}");
    });
    body(false);
    add_line(format!("L{end}:"));
}

/// Runs the body once, and again while it gives true.
pub fn repeat(body: impl FnOnce() -> Reg) {
    let start = fresh_name();
    add_line(format!("L{start}:"));
    let again = body();
    emit!("@{again} bra L{start}");
}

pub fn each(start: impl Operand, end: Reg, step: impl Operand, body: impl FnOnce(Reg)) {
    let counter = start.as_a(end.ty).variable();
    when(counter.lt(end), || {
        repeat(|| {
            body(counter);
            counter.set(counter + step);
            counter.lt(end)
        })
    });
}

/// One register, or a vector of two or four, from global memory.
pub fn load_vector(ty: Type, address: Reg, count: usize) -> Vec<Reg> {
    let values: Vec<Reg> = (0..count).map(|_| Reg::new(ty)).collect();
    emit!("ld.global{}.{ty} {}, [{address}]", vector_modifier(count), list(&values));
    values
}

pub fn store_vector(address: Reg, values: &[Reg]) {
    emit!(
        "st.global{}.{} [{address}], {}",
        vector_modifier(values.len()),
        values[0].ty,
        list(values)
    );
}

pub fn load(ty: Type, address: Reg) -> Reg {
    load_vector(ty, address, 1)[0]
}

pub fn store(address: Reg, value: Reg) {
    store_vector(address, &[value]);
}

fn vector_modifier(count: usize) -> String {
    if count == 1 { String::new() } else { format!(".v{count}") }
}

fn list(values: &[Reg]) -> String {
    let names = values.iter().map(Reg::to_string).collect::<Vec<_>>().join(", ");
    if values.len() == 1 { names } else { format!("{{{names}}}") }
}

/// Calls a function of ptxe's routing table, which gives so many words.
pub fn call(function: &str, arguments: &[Reg], ty: Type, count: usize) -> Vec<Reg> {
    let formals =
        (0..).zip(arguments).map(|(at, it)| format!(".param .b{} in{at}", it.ty.bytes() * 8));
    let (formals, result) =
        (formals.collect::<Vec<_>>(), format!(".param .align 4 .b8 out[{}]", count * 4));
    declare(format!(".extern .func ({result}) {function}({})", formals.join(", ")));
    emit!("{result}");
    for (at, (formal, argument)) in formals.iter().zip(arguments).enumerate() {
        emit!("{formal}; st.param.{} [in{at}], {argument}", argument.ty);
    }
    let names: Vec<String> = (0..arguments.len()).map(|at| format!("in{at}")).collect();
    emit!("call.uni (out), {function}, ({})", names.join(", "));
    let word =
        |at: usize| Reg::computed(ty, &format!("ld.param.{ty}"), format_args!("[out+{}]", at * 4));
    (0..count).map(word).collect()
}

/// Folds the values of threads along one axis of the block, which has a power of two. The first of them gets the result.
pub fn fold_in_block(
    axis: usize,
    values: &[Reg],
    fold: impl Fn(&[Reg], &[Reg]) -> Vec<Reg>,
) -> Vec<Reg> {
    let threads = DRAFT.with_borrow(|draft| draft.threads);
    let (own, step) = (thread(1) * threads[0] + thread(0), if axis == 0 { 1 } else { threads[0] });
    let slot = |value: &Reg| {
        let (name, bytes) = (fresh_name(), value.ty.bytes());
        declare(format!(".shared .align 8 .b8 shared{name}[{}]", threads[0] * threads[1] * bytes));
        Reg::computed(Type::S64, "mov.u64", format_args!("shared{name}")) + own * bytes
    };
    let slots: Vec<Reg> = values.iter().map(slot).collect();
    let values: Vec<Reg> = values.iter().map(|value| value.variable()).collect();
    let publish = || {
        slots
            .iter()
            .zip(&values)
            .for_each(|(slot, value)| emit!("st.shared.{} [{slot}], {value}", value.ty));
    };
    publish();
    for distance in (0..threads[axis].ilog2()).rev().map(|power| 1_i64 << power) {
        barrier();
        when(thread(axis).lt(distance), || {
            let other = |(slot, Reg { ty, .. }): (&Reg, &Reg)| {
                let offset = distance * step * ty.bytes();
                Reg::computed(*ty, &format!("ld.shared.{ty}"), format_args!("[{slot}+{offset}]"))
            };
            let others: Vec<Reg> = slots.iter().zip(&values).map(other).collect();
            values.iter().zip(fold(&values, &others)).for_each(|(value, folded)| value.set(folded));
            publish();
        });
    }
    values
}

/// A fold for sums.
pub fn add_each(left: &[Reg], right: &[Reg]) -> Vec<Reg> {
    left.iter().zip(right).map(|(&left, &right)| left + right).collect()
}
