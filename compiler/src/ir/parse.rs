//! Reads the IR as it is printed, for tests of passes.

use std::rc::Rc;

use ptxe_visa_snippets::Snippet;
use rspirv::grammar::{ExtInstOp, INSTRUCTION_TABLE, OPENCL_STD_100_INSTRUCTION_TABLE};

use super::print::print_op;
use super::*;
use crate::Argument;

type Parsed<T> = Result<T, String>;

const STORAGES: [Storage; 4] =
    [Storage::Global, Storage::Shared, Storage::Private, Storage::Generic];
const SCOPES: [Scope; 3] = [Scope::Block, Scope::Device, Scope::System];

/// What the text only names.
pub trait Names {
    fn snippet(&self, name: &str) -> Option<Rc<Snippet>>;
    /// The row and groups of an instruction with so many inputs.
    fn form(&self, name: &str, inputs: usize) -> Option<(usize, ptxe_intrinsics::Groups)>;
}

impl Function {
    /// An instruction's location is the number after `; line`, or else 0.
    pub fn parse(text: &str, names: &dyn Names) -> Parsed<Self> {
        let mut parser = Parser { function: Self::default(), values: FxHashMap::default(), names };
        for (number, line) in (1..).zip(text.lines()) {
            let (code, comment) = line.split_once(';').unwrap_or((line, ""));
            let place = comment.trim().strip_prefix("line ").and_then(|it| it.parse().ok());
            parser.function.location = Location(place.unwrap_or(0));
            parser.line(code.trim()).map_err(|cause| format!("line {number}: {cause}"))?;
        }
        let function = parser.function;
        match parser.values.iter().find(|(_, value)| function.ty(**value) == Type::Void) {
            Some((name, _)) => Err(format!("`{name}` is not defined")),
            None => Ok(function),
        }
    }
}

struct Parser<'p> {
    function: Function,
    /// One that is used before its definition is void until then.
    values: FxHashMap<String, Value>,
    names: &'p dyn Names,
}

impl Parser<'_> {
    fn line(&mut self, code: &str) -> Parsed<()> {
        let declared = || type_named(code.rsplit(' ').next().unwrap_or(""));
        if code.starts_with("slot") {
            let slots = &mut self.function.slots;
            let (size, align, origin) = match numbers_in(code)[..] {
                [index, size, align] => (size, align, index),
                [_, size, align, first] => (size, align, first),
                _ => return Err("a slot has a size and an alignment".to_owned()),
            };
            slots.push(SlotData { size, align, origin });
        } else if code.starts_with("var") {
            self.function.vars.push(declared()?);
        } else if code.starts_with("result") {
            self.function.results.push(declared()?);
        } else if code.starts_with("block") {
            self.block_header(code)?;
        } else if !code.is_empty() {
            self.statement(code)?;
        }
        Ok(())
    }

    fn block_header(&mut self, code: &str) -> Parsed<()> {
        let (block, params) = self.block_with_list(code)?;
        self.function.cursor = block;
        self.function[block].is_from_routine = code.ends_with("of a routine:");
        for param in params {
            let (name, ty) = param.split_once(": ").ok_or("a parameter needs a type")?;
            let value = self.define(name, Op::Param, type_named(ty)?, Values::new())?;
            self.function[block].params.push(value);
        }
        Ok(())
    }

    fn block_with_list<'t>(&mut self, text: &'t str) -> Parsed<(Block, Vec<&'t str>)> {
        const MAX_BLOCKS: u32 = 1 << 20;
        let parts =
            text.split_once('(').and_then(|(name, rest)| Some((name, rest.rsplit_once(')')?.0)));
        let (name, list) = parts.ok_or("a block needs a list")?;
        let number = name.strip_prefix("block").and_then(|number| number.parse().ok());
        let block = Block(number.filter(|&it| it < MAX_BLOCKS).ok_or("that is no block")?);
        while self.function.blocks.len() <= block.index() {
            self.function.new_block();
        }
        Ok((block, split_outside_brackets(list, ',')))
    }

    fn statement(&mut self, code: &str) -> Parsed<()> {
        let (result, code) = code.split_once(" = ").map_or((None, code), |it| (Some(it.0), it.1));
        let word = *split_outside_brackets(code, ' ').first().ok_or("the operation is missing")?;
        let operands = split_outside_brackets(&code[word.len()..], ',');
        if let Some(flow) = printed_as(word, [Flow::Jump, Flow::Branch, Flow::Return, Flow::Exit]) {
            let mut end = Terminator { flow, ..Terminator::default() };
            for operand in operands {
                if operand.starts_with("block") {
                    let (target, args) = self.block_with_list(operand)?;
                    end.edges.push(Edge { target, args: self.list(&args, Type::Void)? });
                } else {
                    end.values.push(self.operand(operand, Type::Void)?);
                }
            }
            self.function.terminate(end);
            return Ok(());
        }
        let named =
            result.map(|text| text.split_once(": ").ok_or("a result needs a type")).transpose()?;
        let ty = named.map_or(Ok(Type::Void), |(_, ty)| type_named(ty))?;
        let args = self.list(&operands, ty)?;
        let op = self.op(word, &args).ok_or_else(|| format!("`{word}` is no operation"))?;
        let value = match named {
            Some((name, _)) => self.define(name, op, ty, args)?,
            None => self.function.new_value(op, ty, &args),
        };
        self.function.place(value);
        Ok(())
    }

    fn named(&mut self, name: &str) -> Value {
        let unknown = || self.function.new_value(Op::Param, Type::Void, &[]);
        *self.values.entry(name.to_owned()).or_insert_with(unknown)
    }

    fn define(&mut self, name: &str, op: Op, ty: Type, args: Values) -> Parsed<Value> {
        let value = self.named(name);
        if self.function.ty(value) != Type::Void {
            return Err(format!("`{name}` is defined twice"));
        }
        self.function[value] = Inst { op, ty, args, location: self.function.location };
        Ok(value)
    }

    fn list(&mut self, operands: &[&str], usual: Type) -> Parsed<Values> {
        operands.iter().map(|operand| self.operand(operand, usual)).collect()
    }

    fn operand(&mut self, text: &str, usual: Type) -> Parsed<Value> {
        if text.starts_with(char::is_lowercase) {
            return Ok(self.named(text));
        }
        if let Some((op, ty)) = leaves(text).find(|(op, _)| print_op(op) == text) {
            return Ok(self.function.leaf(op, ty));
        }
        let (word, ty) = match text.split_once(':') {
            Some((word, ty)) => (word, type_named(ty)?),
            None => (text, usual),
        };
        let bits = match word.strip_prefix("0x") {
            _ if word == "Undefined" => return Ok(self.function.leaf(Op::Undefined, ty)),
            Some(digits) => u64::from_str_radix(digits, 16).ok(),
            None => word.parse::<i64>().ok().map(i64::cast_unsigned),
        };
        Ok(self.function.constant(ty, bits.ok_or_else(|| format!("`{text}` is no operand"))?))
    }

    fn op(&self, word: &str, args: &[Value]) -> Option<Op> {
        let (head, rest) = word.split_at(word.find(['(', '.']).unwrap_or(word.len()));
        let inner = rest.strip_prefix('(').and_then(|it| it.strip_suffix(')')).unwrap_or("");
        let (first, second) = inner.split_once(", ").unwrap_or((inner, ""));
        let effects = || bitflags::parser::from_str::<Effects>(second).ok();
        let modes =
            [FPRoundingMode::RTE, FPRoundingMode::RTZ, FPRoundingMode::RTP, FPRoundingMode::RTN];
        Some(match head {
            "Load" => Op::Load(access(rest)?),
            "Store" => Op::Store(access(rest)?),
            _ if rest.starts_with('.') => Op::Atomic(spirv(head)?, access(rest)?),
            "Rounded" => Op::Rounded(spirv(first)?, printed_as(second, modes)?),
            "Contractible" => Op::Contractible(spirv(first)?),
            "Reduce" => Op::Reduce(spirv(first)?),
            "Visa" => Op::Visa(self.names.snippet(first)?),
            "Builtin" => Op::Builtin(Rc::new(first.to_owned()), effects()?),
            "Deferred" => {
                let inputs = args.get(1..)?;
                let (row, groups) = self.names.form(first, inputs.len())?;
                let constants = inputs.iter().map(|&it| self.function.constant_of(it).is_some());
                let (name, constants, effects) =
                    (first.to_owned(), constants.collect(), effects()?);
                Op::Deferred(Rc::new(Deferred {
                    name,
                    row,
                    groups,
                    constants,
                    is_explained: true,
                    effects,
                }))
            }
            _ => (own_operations(word).find(|op| print_op(op) == word))
                .or_else(|| spirv(word).map(Op::Spirv))
                .or_else(|| opencl(word).map(Op::OpenCl))?,
        })
    }
}

/// The operations of ptxe's own that have the number in `text`, if any.
fn own_operations(text: &str) -> impl Iterator<Item = Op> {
    let number = numbers_in(text).first().copied().unwrap_or(0);
    let orderings =
        [Ordering::Acquire, Ordering::Release, Ordering::AcquireRelease, Ordering::Sequential];
    let fences = orderings.into_iter().flat_map(|it| SCOPES.map(|scope| Op::Fence(it, scope)));
    let barriers = [true, false].map(|orders_global| Op::Barrier { orders_global });
    [Op::Flush, Op::MayFlush, Op::Pack, Op::Part(number as u8), Op::Result(number as u8)]
        .into_iter()
        .chain([Op::Get(Var(number)), Op::Set(Var(number)), Op::Call(FunctionId(number))])
        .chain([Op::Copy(number), Op::CopyWords(number)])
        .chain([Op::Shuffle, Op::Ballot, Op::SyncWarp, Op::Converge, Op::ActiveMask])
        .chain([Op::CountedBarrier, Op::Arrive, Op::BlockSum, Op::Yield])
        .chain([Op::ClusterArrive, Op::ClusterWait, Op::Recruit(number)])
        .chain(barriers)
        .chain(fences)
        .chain(spaces(number).map(Op::InSpace))
        .chain(types().map(Op::Index))
}

/// The leaves other than constants that have the numbers in `text`.
fn leaves(text: &str) -> impl Iterator<Item = (Op, Type)> {
    use {Argument::*, Input::*};
    let numbers = numbers_in(text);
    let [first, word, bytes] = [0, 1, 2].map(|at| numbers.get(at).copied().unwrap_or(0));
    let (axis, slot) = (first as u8, Slot(first));
    let hidden = [ParameterBuffer, ModuleData, Services, Heap, RoutineData, GridWorkspace, GridId]
        .into_iter()
        .chain([ManagedData, WarpSlots, ClockMhz, LaunchTime, BlockPool, Requests])
        .chain([KernelId, Multiprocessors, DynamicSharedBytes, BlockExtent { axis }]);
    let parameter = Input::Parameter { index: first as u16, word: word as u16, bytes: bytes as u8 };
    let inputs = [ThreadId(axis), BlockSize(axis), BlockId(axis), GridSize(axis), Lane, parameter]
        .into_iter()
        .chain([SharedWindow, LocalWindow, SharedPointer, DynamicShared, RoutineShared])
        .chain([ConstantOrigin, Stack, StackDepth, ClusterRank, TensorMemory])
        .chain(hidden.map(Hidden));
    let pointers =
        types().map(move |ty| (Op::SlotPointer(slot, ty), Type::Pointer(Storage::Private)));
    inputs
        .map(|it| (Op::Input(it), it.ty()))
        .chain([(Op::SlotAddress(slot), Type::I64)])
        .chain(pointers)
}

/// As in `.Global.Device.1xI32`.
fn access(text: &str) -> Option<Access> {
    let words: Vec<&str> = text.split('.').skip(1).collect();
    let (space, scope, shape) = match words[..] {
        [space, shape] => (space, None, shape),
        [space, scope, shape] => (space, Some(printed_as(scope, SCOPES)?), shape),
        _ => return None,
    };
    let (lanes, element) = shape.split_once('x')?;
    let space = printed_as(space, spaces(numbers_in(space).first().copied().unwrap_or(0)))?;
    Some(Access { space, element: type_named(element).ok()?, lanes: lanes.parse().ok()?, scope })
}

fn spaces(slot: u32) -> [Space; 6] {
    [
        Space::Generic,
        Space::Global,
        Space::Shared,
        Space::Local,
        Space::Slot(Slot(slot)),
        Space::Param,
    ]
}

fn types() -> impl Iterator<Item = Type> {
    use Type::*;
    [Bool, I8, I16, I32, I64, F16, F32, F64, Tuple].into_iter().chain(STORAGES.map(Pointer))
}

fn type_named(text: &str) -> Parsed<Type> {
    printed_as(text, types()).ok_or_else(|| format!("`{text}` is no type"))
}

fn spirv(text: &str) -> Option<Spv> {
    INSTRUCTION_TABLE.iter().find(|it| it.opname == text).map(|it| it.opcode)
}

fn opencl(text: &str) -> Option<Cl> {
    match OPENCL_STD_100_INSTRUCTION_TABLE.iter().find(|it| it.opname == text)?.opcode {
        ExtInstOp::OpenclStd100(op) => Some(op),
        _ => None,
    }
}

fn printed_as<T: std::fmt::Debug>(text: &str, all: impl IntoIterator<Item = T>) -> Option<T> {
    all.into_iter().find(|candidate| format!("{candidate:?}") == text)
}

fn numbers_in(text: &str) -> Vec<u32> {
    text.split(|c: char| !c.is_ascii_digit()).filter_map(|digits| digits.parse().ok()).collect()
}

fn split_outside_brackets(text: &str, separator: char) -> Vec<&str> {
    let mut depth = 0;
    let is_separator = |c: char| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        c == separator && depth == 0
    };
    text.split(is_separator).map(str::trim).filter(|part| !part.is_empty()).collect()
}
