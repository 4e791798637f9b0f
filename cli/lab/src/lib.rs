//! Experiments on native compilers: verifying the catalogue, reducing a failure, and making
//! random kernels. It knows nothing of ptxe's compiler, and takes SPIR-V from its caller.

pub mod catalogue;
pub mod child;
pub mod page;
pub mod program;
pub mod random;
pub mod reduce;
pub mod site;
pub mod verify;

use std::sync::atomic::{AtomicUsize, Ordering};

/// Maps `items` on all cores, and keeps their order.
pub fn parallel_map<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let next = AtomicUsize::new(0);
    let take_turns = || {
        let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        indices.map_while(|index| Some((index, work(items.get(index)?)))).collect::<Vec<_>>()
    };
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let mut results: Vec<_> = std::thread::scope(|scope| {
        let threads: Vec<_> =
            (0..cores.min(items.len())).map(|_| scope.spawn(take_turns)).collect();
        let ended = threads.into_iter().map(|thread| thread.join());
        ended.flat_map(|it| it.unwrap_or_else(|panic| std::panic::resume_unwind(panic))).collect()
    });
    results.sort_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}
