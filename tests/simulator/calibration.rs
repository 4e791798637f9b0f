//! Each kernel of `kernels/` must give the CPU runtime's results on every simulated device.

use ptxe_tests::level_zero::{Argument, Gpu, Module, Result};
use ptxe_tests::{in_repository, is_full_run};

use crate::{BMG, DG2, OLD_DG2, TARGETS, Target, build_reference, generated};

const ITEMS: usize = 256;

/// A grid and a block, of 256 work-items in all.
type Shape = ([u32; 3], [u32; 3]);
const LINEAR: Shape = ([4, 1, 1], [64, 1, 1]);

struct Kernel<'a> {
    name: &'a str,
    element: &'a str,
}

fn source_of(file: &str) -> String {
    let read = |name: &str| {
        std::fs::read_to_string(in_repository("tests/simulator/kernels").join(name)).unwrap()
    };
    read("common.h") + &read(&format!("{file}.cl"))
}

fn kernels(source: &str) -> Vec<Kernel<'_>> {
    let declarations = source.lines().filter(|line| !line.starts_with('#'));
    let arguments = declarations
        .filter_map(|line| line.split_once("KERNEL(")?.1.split_once(')')?.0.split_once(", "));
    arguments.map(|(element, name)| Kernel { name, element }).collect()
}

impl Kernel<'_> {
    fn element_bytes(&self) -> usize {
        match self.element {
            "uchar" => 1,
            "ushort" | "half" => 2,
            "long" | "ulong" | "double" => 8,
            _ => 4,
        }
    }

    /// The bits of infinity, for floats.
    fn infinity(&self) -> Option<u64> {
        match self.element {
            "half" => Some(0x7c00),
            "float" => Some(0x7f80_0000),
            "double" => Some(0x7ff << 52),
            _ => None,
        }
    }

    fn sign(&self) -> u64 {
        1 << (8 * self.element_bytes() - 1)
    }

    /// First every pair of eight edge values, then random bits, then numbers of moderate size.
    fn input(&self, is_second: bool) -> Vec<u8> {
        let sign = self.sign();
        let edges = match self.infinity() {
            Some(infinity) => {
                let least_normal = infinity & infinity.wrapping_neg();
                let one = (infinity >> 1) & infinity;
                [0, sign, infinity, sign - 1, infinity - 1, least_normal, 1, sign | (one + 1)]
            }
            None => [0, 1, 2, 7, sign, sign - 1, u64::MAX, u64::MAX - 1],
        };
        let mut state = 1 + u64::from(is_second);
        let element = |index: usize| {
            state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
            let random = (state ^ state >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9).rotate_left(32);
            let bits = match (index, self.infinity()) {
                _ if self.element == "approximate" => (random as i32 as f32 / 1e8).to_bits().into(),
                (..64, _) => edges[if is_second { index % 8 } else { index / 8 }],
                (160.., Some(infinity)) => {
                    let unit = infinity & infinity.wrapping_neg();
                    (random & !infinity)
                        | (((infinity >> 1) & infinity) + (random >> 20) % 7 * unit)
                }
                _ => random,
            };
            bits.to_le_bytes().into_iter().take(self.element_bytes())
        };
        (0..ITEMS).flat_map(element).collect()
    }

    fn run(&self, (gpu, module): &(Gpu, Module), (grid, block): Shape) -> Result<Vec<u64>> {
        let output = gpu.upload(&vec![0; ITEMS * self.element_bytes()])?;
        let buffers = [output, gpu.upload(&self.input(false))?, gpu.upload(&self.input(true))?];
        gpu.run(&gpu.prepare(*module, self.name, grid, block, &buffers.map(Argument::Buffer))?)?;
        let value =
            |bytes: &[u8]| bytes.iter().rfold(0, |value, byte| value << 8 | u64::from(*byte));
        Ok(gpu.download(output)?.chunks(self.element_bytes()).map(value).collect())
    }

    fn agree(&self, got: u64, expected: u64) -> bool {
        if self.element == "approximate" {
            let [got, expected] = [got, expected].map(|bits| f32::from_bits(bits as u32));
            return (got - expected).abs() <= 1e-3 * expected.abs().max(1.0);
        }
        let is_nan =
            |bits: u64| self.infinity().is_some_and(|infinity| bits & !self.sign() > infinity);
        got == expected || is_nan(got) && is_nan(expected)
    }
}

fn calibrate(file: &str, targets: &[Target], shapes: &[Shape], flags: &str) {
    calibrate_source(&source_of(file), targets, shapes, flags);
}

fn calibrate_source(source: &str, targets: &[Target], shapes: &[Shape], flags: &str) {
    assert!(!kernels(source).is_empty());
    let reference = build_reference(source, flags);
    let mut failures = Vec::new();
    for target in targets {
        let mut simulated = target.build(source, flags);
        for (kernel, shape) in kernels(source)
            .iter()
            .flat_map(|kernel| shapes.iter().map(move |shape| (kernel, *shape)))
        {
            let expected = kernel.run(&reference, shape).unwrap();
            assert!(
                expected.iter().any(|value| *value != expected[0]),
                "{} proves nothing",
                kernel.name
            );
            let place = format!("{} on {target:?}, {shape:?}", kernel.name);
            match kernel.run(&simulated, shape) {
                Ok(got) => {
                    let wrong: Vec<_> = (0..ITEMS)
                        .filter(|item| !kernel.agree(got[*item], expected[*item]))
                        .collect();
                    if let Some(&item) = wrong.first() {
                        let (count, got, expected) = (wrong.len(), got[item], expected[item]);
                        failures.push(format!(
                            "{place}: {count} wrong; item {item} is {got:#x}, not {expected:#x}"
                        ));
                    }
                }
                Err(error) => {
                    failures.push(format!("{place}: {error}"));
                    // A fault loses the context.
                    simulated = target.build(source, flags);
                }
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn integers() {
    calibrate("integers", &TARGETS, &[LINEAR], "");
}

#[test]
fn floats() {
    calibrate("floats", &TARGETS, &[LINEAR], "");
}

#[test]
fn doubles() {
    calibrate("doubles", &TARGETS, &[LINEAR], "");
}

#[test]
fn control_flow() {
    calibrate("control", &TARGETS, &[LINEAR], "");
}

#[test]
fn recursion() {
    calibrate("recursion", &[BMG, DG2], &[LINEAR], "");
    calibrate("recursion", &[OLD_DG2], &[LINEAR], "-DNO_SIZES_IN_CALLS");
}

#[test]
fn memory() {
    calibrate("memory", &TARGETS, &[LINEAR], "");
}

#[test]
fn subgroups() {
    calibrate("subgroups", &TARGETS, &[LINEAR], "");
}

#[test]
fn grids_of_every_dimension_and_partial_threads() {
    let shapes = [
        LINEAR,
        ([2, 4, 1], [8, 4, 1]),
        ([2, 1, 2], [4, 8, 2]),
        ([5, 1, 1], [50, 1, 1]),
        ([1, 3, 2], [7, 3, 2]),
    ];
    calibrate("ids", &TARGETS, &shapes, "");
}

#[test]
fn large_register_mode() {
    calibrate("control", &[BMG, DG2], &[LINEAR], "-cl-intel-256-GRF-per-thread");
}

#[test]
fn generated_kernels() {
    for first in (0..if is_full_run() { 60 } else { 4 }).step_by(4) {
        let kernels: String = (first..first + 4).map(generated::kernel).collect();
        calibrate_source(
            &(include_str!("kernels/common.h").to_owned() + &kernels),
            &TARGETS,
            &[LINEAR],
            "",
        );
    }
}

#[test]
fn there_are_at_least_forty_kernels() {
    let files = ["integers", "floats", "doubles", "control", "memory", "subgroups"];
    assert!(files.iter().map(|file| kernels(&source_of(file)).len()).sum::<usize>() >= 40);
}
