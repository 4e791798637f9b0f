//! One instance of an idiom in its context, with inputs and what the host makes of them.

use std::sync::Arc;

use ptxe_tests::Random;

use super::contexts::CONTEXTS;
use super::file::{Idiom, Mistake};
use super::inputs::Inputs;
use super::interpreter::{self, Astray, ENDLESS};
use super::memory::SCRATCH_BYTES;
use super::near_misses::near_miss;
use super::program::{Program, SCRATCH};
use crate::form::Expected;

/// The threads of a launch, in all of its blocks.
const THREADS: usize = 256;
const BLOCK: usize = 64;
/// For a program with uniform inputs, which take one value in each block.
const SMALL_BLOCK: usize = 2;
/// How often threads that go astray get other inputs, and how many variations are tried.
const ATTEMPTS: usize = 8;
pub const SCRATCH_WORDS: usize = SCRATCH.len() * SCRATCH_BYTES / 8;

#[derive(Clone, Copy)]
pub struct Recipe<'a> {
    pub idiom: &'a Idiom,
    pub instance: usize,
    pub variation: Variation,
    pub seed: u64,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Variation {
    None,
    Context,
    /// In a context too.
    NearMiss,
}

#[derive(Clone)]
pub struct Trial<'a> {
    pub recipe: Recipe<'a>,
    /// How the program differs from the instance.
    pub changes: Vec<String>,
    pub program: Arc<Program>,
    pub block: usize,
    pub threads: Vec<Thread>,
}

#[derive(Clone)]
pub struct Thread {
    pub inputs: Vec<u64>,
    /// What its scratch memory holds at first, if it has any.
    pub scratch: Vec<u64>,
    pub expected: Vec<Expected>,
}

impl Recipe<'_> {
    pub fn bindings(&self) -> String {
        let bindings = self.idiom.bindings(self.instance);
        bindings.iter().map(|(name, value)| format!("{name}={value}")).collect::<Vec<_>>().join(" ")
    }
}

impl<'a> Trial<'a> {
    /// A variation that is invalid gives way to another, and at last to the instance itself.
    pub fn new(recipe: Recipe<'a>) -> Result<Self, Mistake> {
        let mut random = Random::new(recipe.seed);
        let plain = Arc::new(Program::new(recipe.idiom.listing(recipe.instance)?)?);
        for _ in 0..if recipe.variation == Variation::None { 0 } else { ATTEMPTS } {
            let (program, changes) = varied(plain.clone(), recipe.variation, &mut random);
            if !changes.is_empty()
                && let Ok(trial) = Self::of(recipe, program, changes, &mut random)
            {
                return Ok(trial);
            }
        }
        Self::of(recipe, plain, Vec::new(), &mut random)
    }

    fn of(
        recipe: Recipe<'a>,
        program: Arc<Program>,
        changes: Vec<String>,
        random: &mut Random,
    ) -> Result<Self, Mistake> {
        let has_uniform_input = program.listing.inputs.iter().any(|input| input.is_uniform);
        let block = if has_uniform_input && program.is_solitary() { SMALL_BLOCK } else { BLOCK };
        let choices = Inputs::of(&program);
        let mut threads: Vec<Thread> = Vec::with_capacity(THREADS);
        let start = random.index(THREADS);
        while threads.len() < THREADS {
            let tuple = |index: usize| match index % 4 {
                0 => choices.extreme(start + index / 4, random),
                _ => choices.mixed(random),
            };
            let inputs = (threads.len()..threads.len() + block).map(tuple).collect();
            let done = defined_block(&program, inputs, &threads, &choices, random);
            threads.extend(done.map_err(|Astray { step, cause }| Mistake {
                line: program.listing.body[step].line,
                cause: format!("a thread {cause}"),
            })?);
        }
        if threads.iter().flat_map(|it| &it.expected).all(|it| matches!(it, Expected::Anything)) {
            let cause = "the ISA leaves every result open".into();
            return Err(Mistake { line: program.listing.line, cause });
        }
        Ok(Self { recipe, changes, program, block, threads })
    }

    /// The trial with only the block that holds `thread`.
    pub fn block_of(&self, thread: usize) -> Self {
        let threads = self.threads[thread - thread % self.block..][..self.block].to_vec();
        Self { threads, ..self.clone() }
    }

    pub fn title(&self) -> String {
        let parts = [self.recipe.bindings()].into_iter().chain(self.changes.iter().cloned());
        let parts: Vec<String> = parts.filter(|part| !part.is_empty()).collect();
        if parts.is_empty() { "as written".into() } else { parts.join(", ") }
    }
}

fn varied(
    mut program: Arc<Program>,
    variation: Variation,
    random: &mut Random,
) -> (Arc<Program>, Vec<String>) {
    let mut changes = Vec::new();
    if variation == Variation::NearMiss {
        let valid = (0..50).find_map(|_| {
            let (listing, change) = near_miss(&program, random)?;
            Some((Program::new(listing).ok()?, change))
        });
        if let Some((changed, change)) = valid {
            program = Arc::new(changed);
            changes.push(change);
        }
    }
    for (context, odds) in CONTEXTS {
        if random.below(odds) != 0 {
            continue;
        }
        let mut listing = program.listing.clone();
        if let Some(change) = context(&program, &mut listing, random)
            && let Ok(changed) = Program::new(listing)
        {
            program = Arc::new(changed);
            changes.push(change.to_owned());
        }
    }
    (program, changes)
}

/// Runs a block. Threads whose behaviour is undefined get other inputs, at last those of a sound one.
fn defined_block(
    program: &Program,
    mut inputs: Vec<Vec<u64>>,
    earlier: &[Thread],
    choices: &Inputs,
    random: &mut Random,
) -> Result<Vec<Thread>, Astray> {
    let words = if SCRATCH.iter().any(|name| program.uses(name)) { SCRATCH_WORDS } else { 0 };
    let scratch: Vec<u64> = (0..words * inputs.len()).map(|_| random.bits()).collect();
    let mut attempt = 0;
    loop {
        for (index, _) in program.listing.inputs.iter().enumerate().filter(|it| it.1.is_uniform) {
            let first = inputs[0][index];
            inputs.iter_mut().for_each(|own| own[index] = first);
        }
        let outcomes = interpreter::run(program, &inputs, &scratch);
        let Some(astray) = outcomes.iter().find_map(|it| it.as_ref().err().copied()) else {
            let thread = |(index, (inputs, expected)): (usize, _)| Thread {
                inputs,
                scratch: scratch[index * words..][..words].to_vec(),
                expected,
            };
            let results = inputs.into_iter().zip(outcomes.into_iter().flatten());
            return Ok(results.enumerate().map(thread).collect());
        };
        // Finding each thread that does not end would take most of a run's time.
        if let Some(endless) =
            outcomes.iter().filter_map(|it| it.as_ref().err()).find(|it| it.cause == ENDLESS)
        {
            return Err(*endless);
        }
        attempt += 1;
        let are_all_astray = inputs.len() == BLOCK && outcomes.iter().all(Result::is_err);
        if attempt == ATTEMPTS || (are_all_astray && attempt > 2) {
            return Err(astray);
        }
        let sound = inputs.iter().zip(&outcomes).filter(|it| it.1.is_ok()).map(|it| it.0);
        let sound: Vec<Vec<u64>> =
            sound.chain(earlier.iter().map(|it| &it.inputs)).cloned().collect();
        for (own, _) in inputs.iter_mut().zip(&outcomes).filter(|it| it.1.is_err()) {
            let is_fresh = attempt == 1 || sound.is_empty();
            *own = if is_fresh { choices.mixed(random) } else { random.pick(&sound).clone() };
        }
    }
}
