//! cuRAND's host API. A generator for the host draws on the device too, and copies its numbers back.

use cuda_abi::driver::*;
use ptxe_maths::random::{Distribution, Engine, Generator};
use ptxe_maths::{Element, Matrix, Queue};

use crate::entry::{self, Error, Pointer, Result, bytes_at, ensure, export, not_null, write};
use crate::handles::Handles;
use crate::types::{D, INT, S};

const VERSION: [i32; 3] = [10, 4, 5];
const ODD_LENGTH: Error =
    Error::Invalid("normal values come in pairs, so their number must be even");

static GENERATORS: Handles<Settings> = Handles::new();

struct Settings {
    generator: Generator,
    stream: Pointer,
    is_for_host: bool,
}

fn status(outcome: Result) -> i32 {
    match outcome {
        Ok(()) => 0,
        Err(Error::Driver(CUDA_ERROR_NOT_INITIALIZED)) => 101,
        Err(Error::Driver(CUDA_ERROR_OUT_OF_MEMORY)) => 102,
        Err(Error::Unsupported(_)) => 103,
        Err(ODD_LENGTH) => 105,
        Err(Error::Invalid(_)) => 104,
        Err(Error::Driver(CUDA_ERROR_NO_DEVICE)) => 203,
        Err(Error::Driver(CUDA_ERROR_UNKNOWN)) => 999,
        Err(Error::Driver(_)) => 201,
    }
}

fn create(handle: Pointer, kind: u32, is_for_host: bool) -> Result {
    let engine = match kind {
        100 | 101 => Engine::Xorwow,
        121 => Engine::Mrg32k3a { is_legacy_order: false },
        161 => Engine::Philox,
        _ => return Err(Error::Unsupported("only XORWOW, MRG32k3a and Philox are supported")),
    };
    not_null(handle)?;
    write(
        handle,
        GENERATORS.add(Settings { generator: Generator::new(engine), stream: 0, is_for_host }),
    )
}

fn change(handle: u64, change: impl FnOnce(&mut Settings)) -> Result {
    GENERATORS.with(handle, |settings| {
        change(settings);
        Ok(())
    })
}

fn generate(
    handle: u64,
    distribution: Distribution,
    element: Element,
    to: Pointer,
    count: i64,
) -> Result {
    GENERATORS.with(handle, |Settings { generator, stream, is_for_host }| {
        match distribution {
            Distribution::Normal { .. } if count % 2 != 0 => return Err(ODD_LENGTH),
            Distribution::Poisson(mean) => {
                ensure(mean > 0.0 && mean <= 400_000.0, "lambda is not above 0 and up to 400,000")?
            }
            _ => {}
        }
        ensure((0..1 << 48).contains(&count), "the count is too large")?;
        if count == 0 {
            return Ok(());
        }
        let queue = Queue::new(*stream)?;
        let mut fill = |address| {
            generator.generate(&queue, distribution, Matrix::new(element, address, [1, 0]), count)
        };
        if *is_for_host {
            queue.lend(bytes_at(to, (count * element.bytes()) as usize)?, fill)
        } else {
            fill(not_null(to)?)
        }
    })
}

fn normal(mean: impl Into<f64>, deviation: impl Into<f64>, is_log: bool) -> Distribution {
    Distribution::Normal { mean: mean.into(), deviation: deviation.into(), is_log }
}

export! { status;
    fn curandCreateGenerator(handle: Pointer, kind: u32) {
        create(handle, kind, false)
    }
    fn curandCreateGeneratorHost(handle: Pointer, kind: u32) {
        create(handle, kind, true)
    }
    fn curandDestroyGenerator(handle: u64) {
        GENERATORS.remove(handle)
    }
    fn curandGetVersion(version: Pointer) {
        write(version, VERSION[0] * 1000 + VERSION[1] * 100 + VERSION[2])
    }
    fn curandGetProperty(part: u32, value: Pointer) {
        entry::write_version_part(VERSION, part, value)
    }
    fn curandSetStream(handle: u64, stream: Pointer) {
        change(handle, |it| it.stream = stream)
    }
    fn curandSetPseudoRandomGeneratorSeed(handle: u64, seed: u64) {
        change(handle, |it| it.generator.set_seed(seed))
    }
    fn curandSetGeneratorOffset(handle: u64, offset: u64) {
        change(handle, |it| it.generator.set_offset(offset))
    }
    fn curandSetGeneratorOrdering(handle: u64, order: u32) {
        const SEEDED: u32 = 102;
        const LEGACY: u32 = 103;
        GENERATORS.with(handle, |Settings { generator, .. }| {
            let is_allowed = (100..=104).contains(&order) && (order != SEEDED || generator.engine() == Engine::Xorwow);
            ensure(is_allowed, "the generator does not have this order")?;
            if let Engine::Mrg32k3a { .. } = generator.engine() {
                generator.set_engine(Engine::Mrg32k3a { is_legacy_order: order == LEGACY });
            }
            Ok(())
        })
    }
    fn curandGenerateSeeds(handle: u64) {
        GENERATORS.with(handle, |it| it.generator.prepare(&Queue::new(it.stream)?).map(drop))
    }
    fn curandGenerate(handle: u64, to: Pointer, count: i64) {
        generate(handle, Distribution::Words, INT, to, count)
    }
    fn curandGenerateUniform(handle: u64, to: Pointer, count: i64) {
        generate(handle, Distribution::Uniform, S, to, count)
    }
    fn curandGenerateUniformDouble(handle: u64, to: Pointer, count: i64) {
        generate(handle, Distribution::Uniform, D, to, count)
    }
    fn curandGenerateNormal(handle: u64, to: Pointer, count: i64, mean: f32, deviation: f32) {
        generate(handle, normal(mean, deviation, false), S, to, count)
    }
    fn curandGenerateNormalDouble(handle: u64, to: Pointer, count: i64, mean: f64, deviation: f64) {
        generate(handle, normal(mean, deviation, false), D, to, count)
    }
    fn curandGenerateLogNormal(handle: u64, to: Pointer, count: i64, mean: f32, deviation: f32) {
        generate(handle, normal(mean, deviation, true), S, to, count)
    }
    fn curandGenerateLogNormalDouble(handle: u64, to: Pointer, count: i64, mean: f64, deviation: f64) {
        generate(handle, normal(mean, deviation, true), D, to, count)
    }
    fn curandGeneratePoisson(handle: u64, to: Pointer, count: i64, mean: f64) {
        generate(handle, Distribution::Poisson(mean), INT, to, count)
    }
}
