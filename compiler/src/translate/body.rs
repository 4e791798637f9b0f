//! Walks the statements of one function or routine.

use ptxe_syntax::{self as ast, Span, Statement};
use rustc_hash::FxHashMap;

use super::Router;
use super::scope::{Binding, Range, Register, Scopes};
use crate::diagnostic::{Fault, Lack, Problem};
use crate::ir::{Block, Flow, Function, FunctionId, Location, Op, SlotData, Type, Value, Var};
use crate::limits::{MAX_KERNEL_WEIGHT, MAX_LOCAL_BYTES, check_loop_depth, check_weight};
use crate::module::{Shape, Signature};
use crate::ssa;

/// What each variable of a declaration with a count adds to the kernel's weight.
const COUNTED_WEIGHT: usize = 16;

/// Room for as many spares a block most of its regrowing.
const USUAL_BLOCK_LENGTH: usize = 16;

pub type Outcome<T = ()> = Result<T, Problem>;

/// Where the statements come from.
#[derive(Clone, Copy)]
pub enum Origin<'t> {
    /// The module's source with this index.
    User(usize),
    /// The table. Routines that it calls see these groups, and these arguments are constant.
    Routine { groups: &'t ptxe_intrinsics::Groups, constants: &'t [Option<u64>] },
}

pub struct Translator<'c, 'a, 't> {
    pub router: &'c mut Router<'a>,
    pub function: Function,
    pub origin: Origin<'t>,
    pub scopes: Scopes<'t>,
    /// Where `ret` goes.
    pub epilogue: Block,
    /// The first variable of each register that was used.
    registers: FxHashMap<(u32, u64), Var>,
    declarations: u32,
    /// For each variable, its value as last seen, and the run in which that holds.
    current: Vec<Option<(u32, Value)>>,
    /// They become instructions only for the few variables that are read from another run.
    writes: Vec<(Block, Var, Value)>,
    /// Counts the runs of statements between labels. Each statement dominates the rest of its run.
    run: u32,
    carry: Option<Var>,
}

impl Router<'_> {
    /// Translates one of the user's functions.
    pub fn translate(&mut self, id: FunctionId) -> Result<Function, Vec<Problem>> {
        let module = self.unit.module;
        let header = module.function(id);
        let (statements, mut problems) = module.body(header);
        let mut translator = Translator::new(self, Origin::User(header.source));
        translator.function.location = header.location;
        let translated = translator.translate(&header.signature, header.is_kernel, &statements);
        if problems.is_empty() {
            let function = translated?;
            let weight = function.weight() + function.weight_of_copies();
            self.add_weight(weight).map_err(|fault| fault.at(header.location))?;
            return Ok(function);
        }
        // After a syntax error, a name that seems undeclared may be the statement that was dropped.
        problems.extend(
            translated
                .err()
                .into_iter()
                .flatten()
                .filter(|problem| problem.fault.lacks != Some(Lack::Declaration)),
        );
        Err(problems)
    }
}

impl<'c, 'a, 't> Translator<'c, 'a, 't> {
    pub fn new(router: &'c mut Router<'a>, origin: Origin<'t>) -> Self {
        let mut function = Function::default();
        let epilogue = function.new_block();
        Self {
            router,
            function,
            origin,
            scopes: Scopes::default(),
            epilogue,
            registers: FxHashMap::default(),
            declarations: 0,
            current: Vec::new(),
            writes: Vec::new(),
            run: 0,
            carry: None,
        }
    }

    pub fn translate(
        mut self,
        signature: &'t Signature,
        is_kernel: bool,
        statements: &'t [Statement<'t>],
    ) -> Result<Function, Vec<Problem>> {
        let frame = if is_kernel {
            self.enter_kernel(signature)?
        } else {
            self.enter_function(signature, statements)?
        };
        // A statement makes a result, and some make more.
        self.function.insts.reserve(2 * statements.len());
        self.writes.reserve(statements.len());
        self.registers.reserve(statements.len());
        self.function.blocks.reserve(statements.len() / 4);
        self.function.vars.reserve(statements.len());
        self.current.reserve(statements.len());
        let mut labels = labels_by_scope(statements).into_iter();
        let mut problems = Vec::new();
        self.open_scope(labels.next().unwrap_or_default(), &mut problems);
        for statement in statements {
            match statement {
                Statement::OpenScope => {
                    self.open_scope(labels.next().unwrap_or_default(), &mut problems)
                }
                other => {
                    let problem = self.statement(other).err();
                    // Each use of a declaration that is not supported would seem to be a mistake.
                    let is_last = matches!(other, Statement::Variable(_))
                        && problem.as_ref().is_some_and(|it| it.fault.is_unsupported);
                    problems.extend(problem);
                    if is_last {
                        return Err(problems);
                    }
                }
            }
            if let Err(fault) = check_weight(self.router.weight + self.function.weight()) {
                self.router.weight += self.function.weight();
                problems.push(fault.at(self.function.location));
                return Err(problems);
            }
        }
        self.scopes.close();
        self.fall_into(self.epilogue);
        if is_kernel {
            self.function.end_with(Flow::Exit, &[]);
        } else {
            problems.extend(self.leave_function(signature, frame).err());
        }
        if !problems.is_empty() {
            return Err(problems);
        }
        if self.router.only_validates {
            return Ok(self.function);
        }
        check_loop_depth(&self.function)?;
        self.place_writes();
        let at = self.function.location;
        ssa::build_ssa(&mut self.function).map_err(|fault| fault.at(at))?;
        Ok(self.function)
    }

    /// Labels are seen in their whole scope, also before they stand.
    fn open_scope(&mut self, labels: Vec<&'t Statement<'t>>, problems: &mut Vec<Problem>) {
        self.scopes.open();
        problems.extend(labels.into_iter().filter_map(|label| self.declare_label(label).err()));
    }

    fn declare_label(&mut self, statement: &'t Statement<'t>) -> Outcome {
        let (name, binding) = match statement {
            Statement::Label(name) => (name, Binding::Label(self.function.new_block())),
            Statement::Prototype(name, signature) => (
                name,
                Binding::Prototype(Signature::of(signature, |span| self.locate(span))?.into()),
            ),
            Statement::CallTargets(name, targets) => (name, Binding::CallTargets(targets)),
            Statement::BranchTargets(name, targets) => (name, Binding::BranchTargets(targets)),
            _ => return Ok(()),
        };
        self.scopes.declare(name.text, binding).map_err(|message| self.error(name.span, message))
    }

    fn statement(&mut self, statement: &'t Statement<'t>) -> Outcome {
        match statement {
            Statement::CloseScope => self.scopes.close(),
            Statement::Label(name) => {
                let block = self.label(name.text, name.span)?;
                self.fall_into(block);
            }
            Statement::Variable(variable) => {
                self.declare(variable).map_err(|fault| self.error(variable.name.span, fault))?
            }
            Statement::Instruction(instruction) => {
                self.function.location = self.locate(instruction.span);
                self.instruction(instruction)?;
            }
            _ => {}
        }
        Ok(())
    }

    fn declare(&mut self, variable: &'t ast::Variable<'t>) -> Result<(), Fault> {
        let (name, shape) = (variable.name.text, Shape::of(variable)?);
        let Some(count) = variable.count else {
            let binding = self.new_variable(variable, shape, 0)?;
            return Ok(self.scopes.declare(name, binding)?);
        };
        let range = if variable.space == ast::Space::Reg {
            Range::Registers(self.new_register(&shape), count)
        } else {
            self.router
                .add_weight(count.min(MAX_KERNEL_WEIGHT as u64) as usize * COUNTED_WEIGHT)?;
            let each = (0..count).map(|number| self.new_variable(variable, shape.clone(), number));
            Range::Variables(each.collect::<Result<_, _>>()?)
        };
        Ok(self.scopes.declare_range(name, range)?)
    }

    /// The variable with this number among those that the declaration makes.
    fn new_variable(
        &mut self,
        variable: &ast::Variable,
        shape: Shape,
        number: u64,
    ) -> Result<Binding<'t>, Fault> {
        let location = self.locate(variable.name.span);
        Ok(match variable.space {
            ast::Space::Global | ast::Space::Const | ast::Space::Tex => {
                let first = self.router.unit.module.nested_data(location);
                let first = first.filter(|_| !self.is_routine()).ok_or_else(|| {
                    let cure =
                        if self.is_routine() { "; declare it outside the routine" } else { "" };
                    Fault::unsupported(format!(
                        "`{}` cannot be declared here{cure}",
                        variable.name.text
                    ))
                })?;
                Binding::Data(first + number as usize, shape)
            }
            _ if variable.initializer.is_some() => {
                return Err("only `.global` and `.const` variables can have an initialiser".into());
            }
            ast::Space::Reg => Binding::Register(self.new_register(&shape)),
            ast::Space::Shared => Binding::Shared((location.0, number), shape),
            ast::Space::Local | ast::Space::Param => {
                self.new_slot(shape, variable.space == ast::Space::Param)?
            }
        })
    }

    pub fn new_register(&mut self, shape: &Shape) -> Register {
        self.declarations += 1;
        Register {
            ty: shape.ty,
            lanes: shape.extents.last().map_or(1, |&lanes| lanes as u32),
            id: (self.declarations, 0),
        }
    }

    pub fn new_slot(&mut self, shape: Shape, is_param: bool) -> Result<Binding<'t>, Fault> {
        if shape.size.max(shape.align) > MAX_LOCAL_BYTES {
            return Err(Fault::unsupported(format!(
                "a thread has at most {MAX_LOCAL_BYTES} bytes of local memory"
            )));
        }
        let origin = self.router.new_slot_origin();
        let slot = self.function.new_slot(SlotData {
            size: shape.size as u32,
            align: shape.align as u32,
            origin,
        });
        Ok(Binding::Slot { slot, is_param, shape })
    }

    /// The variables of a register: one for each lane, or two for `b128`.
    pub fn vars_of(&mut self, register: Register) -> impl Iterator<Item = Var> + use<> {
        self.var_numbers(register).map(Var)
    }

    #[inline]
    pub fn var_numbers(&mut self, register: Register) -> std::ops::Range<u32> {
        let count = register.lanes * register.ty.bits.div_ceil(64);
        let first = *self.registers.entry(register.id).or_insert_with(|| {
            let first = Var(self.function.vars.len() as u32);
            self.function.vars.extend((0..count).map(|_| Type::holding(register.ty)));
            first
        });
        first.0..first.0 + count
    }

    pub fn carry_flag(&mut self) -> Var {
        *self.carry.get_or_insert_with(|| self.function.new_var(Type::Bool))
    }

    pub fn read(&mut self, var: Var) -> Value {
        match self.current.get(var.index()) {
            Some(&Some((run, value))) if run == self.run => value,
            _ => {
                let value = self.function.get(var);
                self.remember(var, value);
                value
            }
        }
    }

    pub fn write(&mut self, var: Var, value: Value) {
        let value = self.function.bitcast(value, self.function.vars[var.index()]);
        self.writes.push((self.function.cursor, var, value));
        self.remember(var, value);
    }

    /// A block's end will do for each: it reads a variable only before it writes it.
    fn place_writes(&mut self) {
        let function = &mut self.function;
        let mut is_read = vec![false; function.vars.len()];
        for inst in &function.insts {
            if let Op::Get(var) = inst.op {
                is_read[var.index()] = true;
            }
        }
        for &(block, var, value) in self.writes.iter().filter(|it| is_read[it.1.index()]) {
            function.cursor = block;
            function.set(var, value);
        }
    }

    /// After a write that only some threads made.
    pub fn forget(&mut self, var: Var) {
        self.current[var.index()] = None;
    }

    fn fall_into(&mut self, block: Block) {
        self.function.jump(block);
        self.function.cursor = block;
        self.function[block].insts.reserve(USUAL_BLOCK_LENGTH);
        self.run += 1;
    }

    fn remember(&mut self, var: Var, value: Value) {
        if var.index() >= self.current.len() {
            self.current.resize(self.function.vars.len(), None);
        }
        self.current[var.index()] = Some((self.run, value));
    }

    pub fn label(&self, name: &str, span: Span) -> Outcome<Block> {
        match self.scopes.find(name) {
            Some(Binding::Label(block)) => Ok(block),
            Some(_) => Err(self.error(span, format!("`{name}` is not a label"))),
            None => Err(self.error(span, Fault::undeclared(format!("the label `{name}`")))),
        }
    }

    pub fn is_routine(&self) -> bool {
        matches!(self.origin, Origin::Routine { .. })
    }

    /// In a routine, this is the offset in its text.
    pub fn locate(&self, span: Span) -> Location {
        match self.origin {
            Origin::User(source) => self.router.unit.module.source(source).location(span),
            Origin::Routine { .. } => Location(span.start),
        }
    }

    pub fn error(&self, span: Span, fault: impl Into<Fault>) -> Problem {
        fault.into().at(self.locate(span))
    }
}

/// The labelled statements of each scope, in the order in which the scopes open.
fn labels_by_scope<'t>(statements: &'t [Statement<'t>]) -> Vec<Vec<&'t Statement<'t>>> {
    let mut scopes = vec![Vec::new()];
    let mut open = vec![0];
    for statement in statements {
        match statement {
            Statement::OpenScope => {
                open.push(scopes.len());
                scopes.push(Vec::new());
            }
            Statement::CloseScope => drop(open.pop()),
            Statement::Variable(_) | Statement::Instruction(_) | Statement::Pragma(_) => {}
            label => scopes[open.last().copied().unwrap_or(0)].push(label),
        }
    }
    scopes
}
