//! Compiles routines: once for each way in which their templates are filled, and again for each
//! set of constant arguments if a route inside them asks for constants.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use ptxe_intrinsics::Groups;
use ptxe_syntax::{Span, Statement, SyntaxError};
use rustc_hash::FxHashMap;

use super::body::{Origin, Translator};
use super::{Router, outlined};
use crate::diagnostic::{Fault, Problem};
use crate::ir::{Callee, Function, Location, Value, Values};
use crate::limits::MAX_ROUTE_DEPTH;
use crate::module::Signature;
use crate::ssa;

const ROUTINE_PRELUDE: &str = ".version 9.0\n.target sm_80\n";

type Body = Result<Rc<Function>, Fault>;
type Constants = Vec<Option<u64>>;

pub struct Routine {
    pub signature: Signature,
    text: String,
    body: Span,
    groups: Groups,
    /// The file and line, unless the text stands in a row.
    place: Option<(String, u32)>,
    /// ptxe's own routines say where they wait. A user's are analysed like any other code.
    is_ours: bool,
    /// Unless the text stands in a row.
    name: OnceCell<String>,
    /// Known once it has been compiled.
    is_outlined: Cell<bool>,
    /// By the constant arguments.
    bodies: RefCell<FxHashMap<Constants, Compiled>>,
}

/// What code depends on, besides its text.
#[derive(Clone, Copy, Default)]
pub struct Asked {
    /// Which of its operands are constants.
    pub constants: bool,
    pub shape: bool,
    pub kernel: bool,
}

struct Compiled {
    body: Body,
    asked: Asked,
    /// Of a block, and of a cluster.
    shape: [Option<[u32; 3]>; 2],
    kernel: u32,
}

impl Router<'_> {
    /// Appends a routine that the compiler itself needs.
    pub fn call_routine(
        &mut self,
        function: &mut Function,
        name: &str,
        groups: &Groups,
        args: &[Value],
    ) -> Result<Values, Fault> {
        let routine = self.routine_named(name, groups)?;
        self.inline_routine(function, &routine, args)
    }

    pub(super) fn inline_routine(
        &mut self,
        function: &mut Function,
        routine: &Routine,
        args: &[Value],
    ) -> Result<Values, Fault> {
        let body = self.routine_body(function, routine, args)?;
        let name = routine.name.get().filter(|_| routine.is_outlined.get() && routine.is_ours);
        Ok(name.and_then(|name| outlined::call(function, name, &body, args)).unwrap_or_else(|| {
            function.inline(&body, args, Callee::Routine { is_ours: routine.is_ours })
        }))
    }

    /// The routine's code for these arguments of `caller`.
    pub(super) fn routine_body(
        &mut self,
        caller: &Function,
        routine: &Routine,
        args: &[Value],
    ) -> Body {
        let (mut body, mut asked) = self.compile_routine(routine, Vec::new());
        self.asked.constants |= asked.constants;
        if asked.constants && args.iter().any(|&arg| caller.constant_of(arg).is_some()) {
            let constants = args.iter().map(|&arg| caller.constant_of(arg)).collect();
            (body, asked) = self.compile_routine(routine, constants);
        }
        self.asked.shape |= asked.shape;
        self.asked.kernel |= asked.kernel;
        body
    }

    pub(super) fn routine_named(
        &mut self,
        name: &str,
        groups: &Groups,
    ) -> Result<Rc<Routine>, Fault> {
        let found = self
            .unit
            .config
            .tables()
            .table()
            .routine(name)
            .ok_or_else(|| format!("there is no routine `{name}`"))?;
        let text = found
            .template
            .fill(groups)
            .map_err(|message| format!("{}:{}: {message}", found.file, found.line))?;
        let routine = self.routine_from(text, groups, &found.file, Some(found.line))?;
        routine.name.get_or_init(|| name.to_owned());
        Ok(routine)
    }

    pub(super) fn routine_from(
        &mut self,
        text: String,
        groups: &Groups,
        file: &str,
        line: Option<u32>,
    ) -> Result<Rc<Routine>, Fault> {
        let place = line.map(|line| (file.to_owned(), line));
        // The groups reach the routines that this one calls.
        let key = (if text.contains("call") { groups.clone() } else { Groups::default() }, text);
        if let Some(found) = self.cache.routines.get(&key) {
            return Ok(found.clone());
        }
        let text = format!("{ROUTINE_PRELUDE}{}", key.1);
        let (signature, body) =
            parse_header(&text).map_err(|problem| in_routine(problem, &text, place.as_ref()))?;
        let routine = Rc::new(Routine {
            signature,
            text,
            body,
            groups: key.0.clone(),
            place,
            is_ours: !self.unit.config.tables().is_users(file),
            name: OnceCell::new(),
            is_outlined: Cell::new(false),
            bodies: RefCell::default(),
        });
        self.cache.routines.insert(key, routine.clone());
        Ok(routine)
    }

    fn compile_routine(&mut self, routine: &Routine, constants: Constants) -> (Body, Asked) {
        let shape = [self.unit.kernel.required_block, self.unit.cluster()];
        let kernel = self.cache.kernels;
        if let Some(found) = routine.bodies.borrow().get(&constants)
            && (!found.asked.shape || found.shape == shape)
            && (!found.asked.kernel || found.kernel == kernel)
        {
            return (found.body.clone(), found.asked);
        }
        if self.route_depth == MAX_ROUTE_DEPTH {
            return (Err("routes use each other without end".into()), Asked::default());
        }
        let asked_before = std::mem::take(&mut self.asked);
        self.route_depth += 1;
        let body = self.translate_routine(routine, &constants);
        self.route_depth -= 1;
        let body = body
            .map(Rc::new)
            .map_err(|problem| in_routine(problem, &routine.text, routine.place.as_ref()));
        let asked = std::mem::replace(&mut self.asked, asked_before);
        let compiled = Compiled { body: body.clone(), asked, shape, kernel };
        routine.bodies.borrow_mut().insert(constants, compiled);
        (body, asked)
    }

    fn translate_routine(
        &mut self,
        routine: &Routine,
        constants: &[Option<u64>],
    ) -> Result<Function, Problem> {
        let (statements, errors) = ptxe_syntax::parse_body(&routine.text, routine.body);
        first_error(errors)?;
        let is_pragma =
            |statement: &Statement| matches!(statement, Statement::Pragma(outlined::PRAGMA));
        routine.is_outlined.set(statements.iter().any(is_pragma));
        let translator =
            Translator::new(self, Origin::Routine { groups: &routine.groups, constants });
        let mut function = translator
            .translate(&routine.signature, false, &statements)
            .map_err(|mut problems| problems.swap_remove(0))?;
        ssa::simplify(&mut function);
        Ok(function)
    }
}

fn parse_header(text: &str) -> Result<(Signature, Span), Problem> {
    let (tree, errors) = ptxe_syntax::parse_module(text);
    first_error(errors)?;
    let header = tree.functions.first().and_then(|header| Some((&header.signature, header.body?)));
    let (signature, body) =
        header.ok_or_else(|| Fault::from("the routine has no body").at(Location(0)))?;
    let signature = Signature::of(signature, |span| Location(span.start))?;
    if let Some(formal) =
        signature.results.iter().chain(&signature.parameters).find(|formal| !formal.is_register)
    {
        return Err(
            Fault::from("a routine takes and returns only `.reg` values").at(formal.location)
        );
    }
    Ok((signature, body))
}

fn first_error(errors: Vec<SyntaxError>) -> Result<(), Problem> {
    errors
        .into_iter()
        .next()
        .map_or(Ok(()), |error| Err(Fault::from(error.message).at(Location(error.span.start))))
}

/// Describes a mistake in a routine, for the user's instruction that led to it.
fn in_routine(problem: Problem, text: &str, place: Option<&(String, u32)>) -> Fault {
    if problem.fault.is_unsupported {
        return problem.fault;
    }
    let (before, after) = text.split_at_checked(problem.location.0 as usize).unwrap_or(("", text));
    let statement = after.split(['\n', ';']).next().unwrap_or("");
    let line = before.matches('\n').count().saturating_sub(ROUTINE_PRELUDE.lines().count()) as u32;
    let place = place.map_or(String::new(), |(file, first)| format!("{file}:{}: ", first + line));
    format!("{place}at `{statement}`: {}", problem.fault.message).into()
}
