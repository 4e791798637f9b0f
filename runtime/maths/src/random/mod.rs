//! Pseudorandom numbers, in the order of cuRAND's manual: its subsequences take turns, each with a *unit* of values.

mod distribution;
mod engine;

pub use distribution::Distribution;
pub use engine::Engine;

use crate::launch::{Fixed, Grid};
use crate::ptx::{self, Reg, Type, each, position_below, when};
use crate::queue::Buffer;
use crate::{Error, Matrix, Queue, Result, pieces};

/// A subsequence's state. The device keeps each word of all of them together.
type State = [u32; 6];

pub struct Generator {
    engine: Engine,
    seed: u64,
    /// It counts on as numbers are drawn, and a new seed takes up from there.
    offset: u64,
    states: Option<Buffer>,
    are_states_current: bool,
}

impl Generator {
    pub fn new(engine: Engine) -> Self {
        Self { engine, seed: 0, offset: 0, states: None, are_states_current: false }
    }

    pub fn engine(&self) -> Engine {
        self.engine
    }

    pub fn set_seed(&mut self, seed: u64) {
        (self.seed, self.are_states_current) = (seed, false);
    }

    pub fn set_offset(&mut self, offset: u64) {
        (self.offset, self.are_states_current) = (offset, false);
    }

    pub fn set_engine(&mut self, engine: Engine) {
        if engine != self.engine {
            *self = Self { seed: self.seed, offset: self.offset, ..Self::new(engine) };
        }
    }

    /// Gives the address of the states.
    pub fn prepare(&mut self, queue: &Queue) -> Result<u64> {
        if let Some(states) = self.states.as_ref().filter(|_| self.are_states_current) {
            return Ok(states.address);
        }
        if queue.is_capturing()? {
            return Err(Error::Unsupported("call curandGenerateSeeds before a capture begins"));
        }
        let states = self.engine.states(self.seed, self.offset);
        let words: Vec<u32> =
            (0..6).flat_map(|word| states.iter().map(move |state| state[word])).collect();
        let buffer = self.states.take().map_or_else(|| Buffer::new(size_of_val(&words[..])), Ok)?;
        let address = self.states.insert(buffer).address;
        queue.upload(address, &words)?;
        // The next draw may be on another stream.
        queue.wait()?;
        self.are_states_current = true;
        Ok(address)
    }

    /// Fills a vector of f32, f64 or words. Normal values come in pairs, so their count must be even.
    pub fn generate(
        &mut self,
        queue: &Queue,
        distribution: Distribution,
        to: Matrix,
        count: i64,
    ) -> Result {
        let (engine, states) = (self.engine, self.prepare(queue)?);
        let (_table, shaping) = distribution.prepare(queue, to.element)?;
        let (streams, offsets_per_unit) = (engine.streams(), engine.words_per_step() as u64);
        let unit = shaping.values_per_draw().max(offsets_per_unit as i64);
        let [first_unit, skipped] =
            [self.offset / offsets_per_unit % streams as u64, self.offset % offsets_per_unit]
                .map(|it| it as i64);
        let units = pieces(skipped + count, unit);

        let grid = Grid::covering([units.min(streams), 1, 1], [64, 1]);
        let arguments =
            (Fixed((engine, unit)), states, [first_unit, skipped, units, count], shaping, to);
        queue.launch(
            "generate",
            grid,
            arguments,
            |((engine, unit), states, [first_unit, skipped, units, count], shaping, to)| {
                let ([own], streams) = (position_below([units]), engine.streams());
                let stream = (own + first_unit)
                    .lt(streams)
                    .select(own + first_unit, own + first_unit - streams);
                let places: [Reg; 6] =
                    std::array::from_fn(|word| states + (stream + word as i64 * streams) * 4);
                let (kept, to) = (places.map(|place| ptx::load(Type::U32, place)), to.own());
                each(own, units, streams, |at| {
                    let mut source = engine.source(kept);
                    let values: Vec<Reg> = std::iter::repeat_with(|| shaping.draw(&mut source))
                        .flatten()
                        .take(unit as usize)
                        .collect();
                    let first = at * unit - skipped;
                    for (index, value) in (0_i64..).map(|it| first + it).zip(values) {
                        when(index.ge(0) & index.lt(count), || to.at(index, 0).put(value.into()));
                    }
                    // The next call makes an unfinished unit again.
                    let is_finished = (first + unit).le(count);
                    let next = [0, 1, 2, 3, 4, 5]
                        .map(|word| is_finished.select(source.state[word], kept[word]));
                    kept.iter().zip(next).for_each(|(word, next)| word.set(next));
                });
                places.into_iter().zip(kept).for_each(|(place, word)| ptx::store(place, word));
            },
        )?;
        self.offset = self.offset.wrapping_add((count / (unit / offsets_per_unit as i64)) as u64);
        Ok(())
    }
}
