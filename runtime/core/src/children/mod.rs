//! Dynamic parallelism. A kernel on an Intel GPU cannot launch another, so it leaves requests, and
//! its stream's thread runs them when it has ended.
//!
//! CUDA never promises that a child starts before its parent ends. Each request runs with all that
//! descends from it before the next does, and tail launches come last.

mod answers;
mod requests;

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;

pub use self::answers::Answers;
use self::requests::{Request, Requests};
use crate::error::{Result, error};
use crate::queue::Queue;
use crate::{Kernel, Launch};

/// The descendants of a kernel that the host has launched, by their addresses. They are objects of
/// their own, so that a recursive kernel does not hold itself.
#[derive(Default)]
pub(crate) struct Children(Mutex<HashMap<u64, Kernel>>);

impl Kernel {
    /// For a step of a backlog. Returns when the kernel and all its descendants have ended.
    pub(crate) fn run_with_children(
        &self,
        queue: &Arc<Queue>,
        launch: &Launch,
        parameters: &[u8],
    ) -> Result<()> {
        let requests = Requests::new(self.module(), &self.answers()?)?;
        let outcome = self.run_family(queue, &requests, launch, parameters);
        outcome.and(queue.finish(&self.context().0))
    }

    fn run_family(
        &self,
        queue: &Arc<Queue>,
        requests: &Requests,
        launch: &Launch,
        parameters: &[u8],
    ) -> Result<()> {
        let context = &self.context().0;
        let mut pending = self.run_one(queue, requests, launch, parameters)?;
        while let Some(request) = pending.pop() {
            queue.wait_until_ready(context)?;
            match request {
                Request::Transfer(transfer) => queue.submit(context, |it| transfer.encode(it))?,
                Request::Launch { kernel, launch, mut parameters } => {
                    let child = self.child_at(kernel)?;
                    parameters.resize(child.signature().parameter_bytes as usize, 0);
                    pending.extend(child.run_one(queue, requests, &launch, &parameters)?);
                }
            }
        }
        Ok(())
    }

    /// Gives what the kernel asks for, with the last to run first.
    fn run_one(
        &self,
        queue: &Arc<Queue>,
        requests: &Requests,
        launch: &Launch,
        parameters: &[u8],
    ) -> Result<Vec<Request>> {
        let context = &self.context().0;
        let may_ask = self.with_variant(launch, parameters, |variant| {
            variant.requests = requests.address();
            variant.append(context, queue, launch, parameters)?;
            Ok(variant.has_children())
        })?;
        if !may_ask {
            return Ok(Vec::new());
        }
        queue.finish(context)?;
        context.status()?;
        requests.take(self.context(), &self.signature().name)
    }

    fn child_at(&self, address: u64) -> Result<Kernel> {
        let (module, mut known) = (self.module(), self.children().0.lock());
        let signature = module.ptx.kernel_at(self.data_address(), address).ok_or_else(|| {
            let name = &self.signature().name;
            error!(BadJump, "`{name}` or its child launched {address:#x}, no kernel of its module")
        })?;
        Ok(known.entry(address).or_insert_with(|| self.sibling(signature)).clone())
    }
}
