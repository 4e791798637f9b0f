//! Chooses and takes the route of a tree that was found in the IR.

use std::cell::RefCell;
use std::rc::Rc;

use ptxe_intrinsics::{Condition, Route, Row, Subject, Tree};
use rustc_hash::FxHashMap;

use super::Router;
use super::instance::{Instance, in_row};
use super::route::refusal;
use crate::Config;
use crate::diagnostic::Fault;
use crate::facts::KernelFacts;
use crate::ir::{Effects, Function, Location, Op, Value, Values};
use crate::patterns::{Finder, Glance, Match, Pattern, Place, glance_allows};

/// The patterns that may act under one configuration, by their roots and in the table's order.
#[derive(Default)]
pub struct ActivePatterns<'a> {
    pub replacing: PatternsByRoot<'a>,
    pub hiding: PatternsByRoot<'a>,
}

type Candidate<'a> = (&'a Row, &'a Tree, &'a Pattern);

#[derive(Default)]
pub struct PatternsByRoot<'a> {
    all: FxHashMap<u16, Vec<Candidate<'a>>>,
    sifted: RefCell<FxHashMap<Glance, Rc<[Candidate<'a>]>>>,
}

impl<'a> PatternsByRoot<'a> {
    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    /// Those that may fit at `root`.
    pub fn at(&self, finder: &Finder, root: Value) -> Option<Rc<[Candidate<'a>]>> {
        let all = self.all.get(&finder.shape(root).code())?;
        let glance = Glance::at(finder, root);
        let is_allowed = |it: &Candidate| glance_allows(finder, root, it.1, it.2);
        let sift = || -> Rc<[_]> { all.iter().copied().filter(is_allowed).collect() };
        let mut sifted = self.sifted.borrow_mut();
        Some(sifted.entry(glance).or_insert_with(sift)).filter(|it| !it.is_empty()).cloned()
    }
}

/// New code for a root.
pub struct Replacement<'a> {
    instance: Rc<Instance<'a>>,
    route: usize,
    root: Value,
    inputs: Values,
}

impl<'a> ActivePatterns<'a> {
    pub(super) fn new(config: &'a Config) -> Self {
        let may_hold = |condition: &Condition| match condition {
            Condition::Bug(id) => config.applies(id),
            _ => true,
        };
        let mut active = Self::default();
        for pattern in config.tables().patterns() {
            let row = &config.tables().table().rows()[pattern.row];
            let Subject::Tree(tree) = &row.subject else { continue };
            let open = row.routes.iter().filter(|route| route.conditions().all(may_hold));
            let (hiding, others): (Vec<_>, Vec<_>) =
                open.map(Route::action).partition(|action| matches!(action, Route::Hide(_)));
            let replaces = others.iter().any(|action| **action != Route::Next);
            let lists =
                [(&mut active.hiding, !hiding.is_empty()), (&mut active.replacing, replaces)];
            for (list, _) in lists.into_iter().filter(|(_, belongs)| *belongs) {
                for &root in &pattern.roots {
                    list.all.entry(root).or_default().push((row, tree, pattern));
                }
            }
        }
        active
    }
}

impl<'a> Router<'a> {
    /// The first row's route that computes `root` anew.
    pub fn replacement_of(
        &mut self,
        finder: &Finder,
        facts: &KernelFacts,
        candidates: &[Candidate<'a>],
        root: Value,
    ) -> Result<Option<Replacement<'a>>, Fault> {
        let function = finder.function;
        for &(row, tree, pattern) in candidates {
            for found in finder.matches(tree, pattern, root).map_err(|it| in_row(row, it))? {
                let Some((instance, route)) = self.route_of(function, facts, row, tree, &found)?
                else {
                    continue;
                };
                match row.routes[route].action() {
                    Route::Hide(_) | Route::Next => continue,
                    Route::Refuse(reason) => return Err(refusal(&row.title, reason)),
                    _ => {}
                }
                let value_of = |name: &str| found.value(tree.position_of(name)?);
                let inputs: Option<Values> =
                    instance.values(false).map(|field| value_of(&field.spec.name)).collect();
                let has_its_widths = |inputs: &Values| {
                    let wanted = instance.types(false).into_iter().chain(instance.types(true));
                    let given = inputs.iter().chain([&root]).map(|&value| function.ty(value));
                    wanted.map(|ty| ty.bits()).eq(given.map(|ty| ty.bits()))
                };
                if let Some(inputs) = inputs.filter(has_its_widths) {
                    return Ok(Some(Replacement { instance, route, root, inputs }));
                }
            }
        }
        Ok(None)
    }

    /// Appends the new code, and gives its result.
    pub fn replace_tree(
        &mut self,
        function: &mut Function,
        Replacement { instance, route, root, inputs }: &Replacement<'a>,
    ) -> Result<Value, Fault> {
        // The root itself will stand for the result, so code that uses it needs a copy.
        let inst = function[*root].clone();
        let copy = inputs.contains(root).then(|| function.push(inst.op, inst.ty, &inst.args));
        let (block, start) = (function.cursor, function[function.cursor].insts.len());
        let mut typed = Values::new();
        for (&input, ty) in inputs.iter().zip(instance.types(false)) {
            let input = copy.filter(|_| input == *root).unwrap_or_else(|| function.resolve(input));
            typed.push(function.bitcast(input, ty));
        }
        let lowering = self.lowering(instance, *route)?;
        let results = self.apply(function, lowering, instance, &typed)?;
        // The passes that lower anything else have run.
        let is_arithmetic = |&value: &Value| match &function[value].op {
            op @ (Op::Visa(_) | Op::Builtin(..) | Op::Deferred(_)) => !op.does(
                Effects::WAITS | Effects::USES_WARP | Effects::NEEDS_ROUNDS | Effects::FLUSHES,
            ),
            op => op.is_pure() && !matches!(op, Op::Flush | Op::InSpace(_)),
        };
        if function.cursor != block || !function[block].insts[start..].iter().all(is_arithmetic) {
            let cause = "a tree's new code must be arithmetic, without branches or `.ftz`";
            return Err(in_row(instance.row, cause));
        }
        self.note_route(instance, *route, function.location);
        Ok(results[0])
    }

    /// Adds the places that the rows' `Hide` routes name, each with its row.
    pub fn add_hidden_places(
        &mut self,
        finder: &Finder,
        facts: &KernelFacts,
        candidates: &[Candidate<'a>],
        root: Value,
        places: &mut Vec<(Place, usize)>,
    ) -> Result<(), Fault> {
        let function = finder.function;
        for &(row, tree, pattern) in candidates {
            for found in finder.matches(tree, pattern, root).map_err(|it| in_row(row, it))? {
                if let Some((instance, route)) =
                    self.route_of(function, facts, row, tree, &found)?
                    && let Route::Hide(names) = row.routes[route].action()
                {
                    let names = names.iter().filter_map(|name| tree.position_of(name));
                    places.extend(names.filter_map(|name| Some((found.place(name)?, row.index))));
                    self.note_route(&instance, route, function[root].location);
                }
            }
        }
        Ok(())
    }

    fn route_of(
        &mut self,
        function: &Function,
        facts: &KernelFacts,
        row: &'a Row,
        tree: &Tree,
        found: &Match,
    ) -> Result<Option<(Rc<Instance<'a>>, usize)>, Fault> {
        let groups = found.groups();
        if row.excludes(&groups) {
            return Ok(None);
        }
        let instance = self.instance(row, groups)?;
        let operand = |name: &str| found.value(tree.position_of(name)?);
        Ok(self
            .choose(function, &instance, &operand, false, Some(facts))
            .map(|route| (instance, route)))
    }

    fn note_route(&mut self, instance: &Instance, route: usize, location: Location) {
        self.log.rows_used.insert(instance.row.index);
        // A tree may be many lines long, so its place stands for it.
        let place = || format!("{}:{}", instance.row.file, instance.row.line);
        self.explain(instance, route, None, location, place);
    }
}
