//! What keeps a route from being taken: the target, the kernel's facts, the operands, or the user.

use ptxe_intrinsics::{Condition, Feature, Groups, Requirement, Route, Template};
use ptxe_visa_snippets::Snippet;
use ptxe_workarounds::{Bug, Compiler};

use super::Router;
use super::instance::Instance;
use super::reasons::describe;
use crate::Prefer;
use crate::facts::KernelFacts;
use crate::ir::{Effects, Function, Type, Value};

/// The catalogue entry that turns per-lane vISA off in kernels with subgroup size 32.
const UPPER_LANES_BUG: Bug = Bug::VisaSubgroup32UpperLanes;

/// Finds the value that a condition names.
pub type Operand<'o> = &'o dyn Fn(&str) -> Option<Value>;

/// Those of one route that do not depend on the operands.
#[derive(Default)]
pub struct Obstacles {
    /// Why no kernel can take it.
    always: Option<String>,
    /// A condition names one of the kernel's facts.
    asks_for_facts: bool,
    /// The kernel's facts that its snippet's header asks for.
    of_snippet: Vec<Condition>,
    /// It waits in a way that the scheduler cannot take over.
    needs_convergence: bool,
    /// It is a snippet that is wrong at subgroup size 32.
    needs_narrow_subgroups: bool,
}

impl Obstacles {
    pub fn depends_on_kernel(&self) -> bool {
        self.asks_for_facts
            || !self.of_snippet.is_empty()
            || self.needs_convergence
            || self.needs_narrow_subgroups
    }
}

impl Router<'_> {
    pub(super) fn obstacles<'i>(&self, instance: &'i Instance, index: usize) -> &'i Obstacles {
        instance.obstacles[index].get_or_init(|| self.find_obstacles(instance, index))
    }

    /// Whether the route is open to a kernel with these facts. With none, to some kernel.
    pub(super) fn is_open(
        &self,
        instance: &Instance,
        index: usize,
        facts: Option<&KernelFacts>,
    ) -> bool {
        let obstacles = self.obstacles(instance, index);
        obstacles.always.is_none()
            && (!obstacles.depends_on_kernel() || self.obstacle(instance, index, facts).is_none())
    }

    pub(super) fn obstacle(
        &self,
        instance: &Instance,
        index: usize,
        facts: Option<&KernelFacts>,
    ) -> Option<String> {
        let obstacles = self.obstacles(instance, index);
        obstacles.always.clone().or_else(|| {
            let mut conditions =
                instance.row.routes[index].conditions().chain(&obstacles.of_snippet);
            let failed =
                conditions.find(|it| self.holds(it, &instance.groups, facts) == Some(false));
            let facts = facts?;
            if obstacles.needs_convergence && facts.in_rounds.is_some() {
                return Some("the kernel runs in rounds".to_owned());
            }
            let is_too_wide = obstacles.needs_narrow_subgroups && facts.observes_warp.is_some();
            failed
                .map(|condition| describe(condition, false))
                .or_else(|| is_too_wide.then(too_wide))
        })
    }

    fn find_obstacles(&self, instance: &Instance, index: usize) -> Obstacles {
        let (route, groups) = (&instance.row.routes[index], &instance.groups);
        let never = |cause: String| Obstacles { always: Some(cause), ..Obstacles::default() };
        if let Some(failed) =
            route.conditions().find(|it| self.holds(it, groups, None) == Some(false))
        {
            return never(describe(failed, false));
        }
        let mut obstacles = Obstacles {
            asks_for_facts: route.conditions().any(|condition| {
                matches!(condition.positive(), Condition::Feature(Requirement::Kernel(_)))
            }),
            ..Obstacles::default()
        };
        let mut effects = route.effects().map_or(Effects::empty(), Effects::declared);
        match route.action() {
            Route::Builtin(name)
                if name.fill(groups).is_ok_and(|name| name.starts_with("__builtin_IB_"))
                    && !self.unit.config.is_for(Compiler::Igc) =>
            {
                return never("the target has no IGC builtins".to_owned());
            }
            Route::Visa(_) if !self.unit.config.has(Feature::Visa) => {
                return never("the target has no vISA".to_owned());
            }
            // A snippet that does not load is reported when its route is taken.
            Route::Visa(name) => {
                let Some(snippet) = self.snippet_of(name, groups) else { return obstacles };
                for &feature in &snippet.header.features {
                    match self.unit.config.target().meets(feature) {
                        Some(true) => {}
                        Some(false) => return never(format!("the target lacks `{feature}`")),
                        None => obstacles.of_snippet.push(Condition::Feature(feature)),
                    }
                }
                let sees_half = snippet.header.halves;
                if sees_half && self.unit.config.has(Feature::WideRegisters) {
                    return never("the snippet is for 32-byte registers".to_owned());
                }
                effects |= Effects::of_snippet(&snippet);
                obstacles.needs_narrow_subgroups = snippet.is_per_lane()
                    && !sees_half
                    && self.unit.config.has_bug(UPPER_LANES_BUG);
                if obstacles.needs_narrow_subgroups && effects.contains(Effects::USES_WARP) {
                    return never(too_wide());
                }
            }
            _ => {}
        }
        obstacles.needs_convergence |= effects.intersects(Effects::WAITS);
        obstacles
    }

    pub(super) fn snippet_of(&self, name: &Template, groups: &Groups) -> Option<Snippet> {
        self.snippet(&name.fill(groups).ok()?, groups).ok()
    }

    /// None for a condition on the operands, or on facts that are not known yet.
    fn holds(
        &self,
        condition: &Condition,
        groups: &Groups,
        facts: Option<&KernelFacts>,
    ) -> Option<bool> {
        match condition {
            Condition::Feature(Requirement::Kernel(feature)) => Some(facts?.has(*feature)),
            Condition::Feature(feature) => self.unit.config.target().meets(*feature),
            Condition::Bug(id) => Some(self.unit.config.applies(id)),
            Condition::Is(terms) => Some(terms.hold(groups)),
            Condition::Not(inner) => self.holds(inner, groups, facts).map(|holds| !holds),
            Condition::Constant(_) | Condition::Equals(..) => None,
        }
    }

    pub(super) fn dislike(&self, route: &Route) -> Option<&'static str> {
        let config = self.unit.config;
        let is_mere_guess = |condition: &Condition| matches!(condition, Condition::Bug(id) if config.forced(id).is_none());
        match route.action() {
            Route::Visa(_) | Route::Builtin(_) if config.portable_only => {
                Some("only portable routes are wanted")
            }
            Route::Visa(_) | Route::Builtin(_) if config.prefer == Some(Prefer::Spirv) => {
                Some("SPIR-V is preferred")
            }
            _ if config.prefer == Some(Prefer::Visa) => None,
            _ if route.is_optional() => Some("it is taken only where vISA is preferred"),
            Route::Visa(_)
                if (config.compiler_version.is_none() || config.every_remedy)
                    && route.conditions().any(is_mere_guess) =>
            {
                Some("an unknown compiler version gets the SPIR-V remedy")
            }
            _ => None,
        }
    }
}

fn too_wide() -> String {
    format!("the kernel needs subgroup size 32, where the bug `{}` applies", UPPER_LANES_BUG.id())
}

/// The first condition on the operands that fails.
pub fn operand_obstacle<'r>(
    function: &Function,
    route: &'r Route,
    operand: Operand,
) -> Option<&'r Condition> {
    fn holds(
        condition: &Condition,
        constant_of: &dyn Fn(&str) -> Option<(u64, Type)>,
    ) -> Option<bool> {
        match condition {
            Condition::Constant(name) => Some(constant_of(name).is_some()),
            Condition::Equals(name, wanted) => {
                Some(constant_of(name).is_some_and(|(bits, ty)| bits == wanted & ty.mask()))
            }
            Condition::Not(inner) => holds(inner, constant_of).map(|holds| !holds),
            _ => None,
        }
    }
    let constant_of = |name: &str| {
        let value = operand(name)?;
        Some((function.constant_of(value)?, function.ty(value)))
    };
    route.conditions().find(|condition| holds(condition, &constant_of) == Some(false))
}
