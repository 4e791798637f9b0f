//! A row's routes and their conditions.

use crate::schema::{ConditionText, Reader, RouteText};
use crate::{Effect, Groups, Name, Requirement, Template, Terms};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Route {
    Spirv(Template),
    OpenCl(Template),
    Rounded(Template, Template),
    Builtin(Template),
    Visa(Template),
    Ptx(Template),
    Routine(Template),
    Builder(Template),
    Refuse(String),
    Hide(Vec<Name>),
    Next,
    When(Vec<Condition>, Box<Route>),
    Does(Vec<Effect>, Box<Route>),
    Optional(Box<Route>),
    Whole(Box<Route>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Condition {
    Feature(Requirement),
    Bug(Name),
    Is(Terms),
    Constant(Name),
    Equals(Name, u64),
    Not(Box<Condition>),
}

impl Route {
    pub(crate) fn read(text: &RouteText, reader: &mut Reader) -> Self {
        match text {
            RouteText::Spirv(name) => Self::Spirv(reader.template(name)),
            RouteText::OpenCl(name) => Self::OpenCl(reader.template(name)),
            RouteText::Rounded(name, mode) => {
                Self::Rounded(reader.template(name), reader.template(mode))
            }
            RouteText::Builtin(name) => Self::Builtin(reader.template(name)),
            RouteText::Visa(name) => Self::Visa(reader.template(name)),
            RouteText::Ptx(code) => Self::Ptx(reader.template(code)),
            RouteText::Routine(name) => Self::Routine(reader.template(name)),
            RouteText::Builder(name) => Self::Builder(reader.template(name)),
            RouteText::Refuse(reason) => Self::Refuse(reason.clone()),
            RouteText::Hide(names) => {
                Self::Hide(reader.source(names).split(',').map(|it| it.name()).collect())
            }
            RouteText::Next => Self::Next,
            RouteText::When(conditions, inner) => Self::When(
                conditions.iter().filter_map(|it| Condition::read(it, reader)).collect(),
                Self::read(inner, reader).into(),
            ),
            RouteText::Does(effects, inner) => {
                Self::Does(effects.clone(), Self::read(inner, reader).into())
            }
            RouteText::Optional(inner) => Self::Optional(Self::read(inner, reader).into()),
            RouteText::Whole(inner) => Self::Whole(Self::read(inner, reader).into()),
        }
    }

    /// This route and those nested in it, outermost first.
    pub fn layers(&self) -> impl Iterator<Item = &Route> {
        std::iter::successors(Some(self), |route| match route {
            Route::When(_, inner)
            | Route::Does(_, inner)
            | Route::Optional(inner)
            | Route::Whole(inner) => Some(inner),
            _ => None,
        })
    }

    /// The route inside all conditions and markers.
    pub fn action(&self) -> &Route {
        self.layers().last().unwrap_or(self)
    }

    pub fn conditions(&self) -> impl Iterator<Item = &Condition> {
        self.layers().flat_map(|layer| match layer {
            Route::When(conditions, _) => conditions.as_slice(),
            _ => &[],
        })
    }

    /// What the route declares that it does.
    pub fn effects(&self) -> Option<&[Effect]> {
        self.layers().find_map(|layer| match layer {
            Route::Does(effects, _) => Some(effects.as_slice()),
            _ => None,
        })
    }

    pub fn is_optional(&self) -> bool {
        self.layers().any(|layer| matches!(layer, Route::Optional(_)))
    }

    pub fn is_whole(&self) -> bool {
        self.layers().any(|layer| matches!(layer, Route::Whole(_)))
    }

    /// The kind of the action, as users see it.
    pub fn kind(&self) -> &'static str {
        match self {
            Route::Spirv(_) | Route::Rounded(..) => "spirv",
            Route::OpenCl(_) => "opencl",
            Route::Builtin(_) => "builtin",
            Route::Visa(_) => "visa",
            Route::Ptx(_) => "ptx",
            Route::Routine(_) => "routine",
            Route::Builder(_) => "builder",
            Route::Refuse(_) => "refused",
            Route::Hide(_) => "hide",
            Route::Next => "next",
            Route::When(_, inner)
            | Route::Does(_, inner)
            | Route::Optional(inner)
            | Route::Whole(inner) => inner.kind(),
        }
    }

    /// The name or code in the action.
    pub fn template(&self) -> Option<&Template> {
        match self.action() {
            Route::Spirv(template)
            | Route::OpenCl(template)
            | Route::Rounded(template, _)
            | Route::Builtin(template)
            | Route::Visa(template)
            | Route::Ptx(template)
            | Route::Routine(template)
            | Route::Builder(template) => Some(template),
            _ => None,
        }
    }

    /// The text of the action, for an instruction with these groups.
    pub fn text(&self, groups: &Groups) -> Result<String, String> {
        match self.action() {
            Route::Refuse(reason) => Ok(reason.clone()),
            Route::Hide(names) => Ok(names.iter().map(|it| &**it).collect::<Vec<_>>().join(", ")),
            action => action.template().map_or_else(|| Ok("row".to_owned()), |it| it.fill(groups)),
        }
    }
}

impl Condition {
    fn read(text: &ConditionText, reader: &mut Reader) -> Option<Self> {
        Some(match text {
            ConditionText::Feature(name) => {
                let name = reader.source(name);
                let found =
                    name.text.parse().map_err(|it: String| reader.mistakes.push(name.mistake(it)));
                Self::Feature(found.ok()?)
            }
            ConditionText::Bug(id) => Self::Bug(reader.source(id).name()),
            ConditionText::Is(terms) => Self::Is(reader.terms(terms)),
            ConditionText::Constant(name) => Self::Constant(reader.source(name).name()),
            ConditionText::Equals(name, value) => Self::Equals(reader.source(name).name(), *value),
            ConditionText::Not(inner) => Self::Not(Self::read(inner, reader)?.into()),
        })
    }

    /// The condition inside any negations.
    pub fn positive(&self) -> &Condition {
        match self {
            Condition::Not(inner) => inner.positive(),
            other => other,
        }
    }

    /// None where more than the groups decides.
    pub(crate) fn holds_for(&self, groups: &Groups) -> Option<bool> {
        match self {
            Condition::Is(terms) => Some(terms.hold(groups)),
            Condition::Not(inner) => inner.holds_for(groups).map(|holds| !holds),
            _ => None,
        }
    }
}
