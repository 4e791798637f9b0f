//! Nodes whose bodies run as a value in device memory says.

use ptxe_runtime::{Buffer, Choice, Command};

use super::work::Work;
use super::{Embedded, Graph};
use crate::prelude::*;

/// What a conditional handle stands for. The handle is the address of its value.
#[derive(Clone)]
pub struct Condition {
    pub value: Buffer,
    /// Sets the value at the start of each launch.
    pub reset: Option<Command>,
    pub is_taken: bool,
}

pub struct Conditional {
    pub value: Buffer,
    pub choice: Choice,
    pub bodies: Vec<Embedded>,
    /// The bodies' handles, which the program reads in place.
    handles: Vec<Handle>,
}

const CHOICES: [(CUgraphConditionalNodeType, Choice, u32); 3] = [
    (CU_GRAPH_COND_TYPE_IF, Choice::If, 2),
    (CU_GRAPH_COND_TYPE_WHILE, Choice::While, 1),
    (CU_GRAPH_COND_TYPE_SWITCH, Choice::Switch, 1 << 16),
];

impl Conditional {
    /// The condition is one of `graph`, or of a graph around it, that no node has so far.
    pub fn new(graph: &Graph, record: &CUDA_CONDITIONAL_NODE_PARAMS) -> Result<Self> {
        let found = CHOICES.into_iter().find(|(kind, ..)| *kind == record.type_);
        let (_, choice, most) = found.ok_or(INVALID_VALUE)?;
        ensure((1..=most).contains(&record.size))?;
        let value = graph.take_condition(record.handle)?;
        let bodies: Vec<_> = (0..record.size).map(|_| graph.new_body()).collect();
        let handles = bodies.iter().map(|body| body.0.handle).collect();
        Ok(Self { value, choice, bodies, handles })
    }

    pub fn describe(&self) -> CUDA_CONDITIONAL_NODE_PARAMS {
        let kind = CHOICES.into_iter().find(|(_, choice, _)| *choice == self.choice);
        CUDA_CONDITIONAL_NODE_PARAMS {
            handle: self.value.address(),
            type_: kind.map_or(CU_GRAPH_COND_TYPE_IF, |(kind, ..)| kind),
            size: self.handles.len() as u32,
            phGraph_out: self.handles.as_ptr().cast_mut().cast(),
            ..Default::default()
        }
    }

    /// The command that runs it, with this work for its bodies.
    pub fn command(&self, bodies: Vec<Vec<Work>>) -> Result<Command> {
        let record = |body: Vec<Work>| {
            let is_allowed = |work: &Work| {
                matches!(work, Work::Kernel(_) | Work::Copy(..) | Work::Fill(..) | Work::Chosen(_))
            };
            ensure(body.iter().all(is_allowed))?;
            let commands: Vec<_> = body.iter().flat_map(Work::commands).cloned().collect();
            Ok(self.value.context().record(&commands)?)
        };
        let bodies = bodies.into_iter().map(record).collect::<Result<_>>()?;
        Ok(Command::conditional(&self.value, self.choice, bodies)?)
    }
}
