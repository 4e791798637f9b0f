//! What NVIDIA's tools write: fatbins, cubins, objects, archives, libraries and programs.

use std::fs;

use ptxe_runtime::image::{self, HostBinary};
use ptxe_tests::{Random, in_repository, nvcc};

use super::Reader;
use super::bytes::Seed;

fn seed(flags: &str, name: &str) -> Seed {
    let flags: Vec<&str> = flags.split(' ').collect();
    let path = nvcc(&in_repository("tests/clients/cuda/triple.cu"), &flags, name);
    let bytes = fs::read(path).expect("nvcc wrote its output");
    image::read(name, &bytes).unwrap_or_else(|error| panic!("{error}"));
    Seed::new(bytes)
}

pub struct Fatbins(Vec<Seed>);

impl Reader for Fatbins {
    const NAME: &str = "fatbin";
    const QUICK_RUN: u64 = 3000;
    type Mutant = Vec<u8>;

    fn new() -> Self {
        let kinds = [
            "-fatbin -arch=sm_80 --compress-mode=none",
            "-fatbin -arch=sm_80 --compress-mode=speed",
            "-fatbin -arch=sm_80 --compress-mode=size",
            // These have their PTX only inside a cubin.
            "-fatbin -gencode=arch=compute_80,code=sm_80 -lineinfo --compress-mode=none",
            "-fatbin -gencode=arch=compute_80,code=sm_80 -lineinfo -Xfatbin -compress-all",
        ];
        let mut seeds = Vec::from(kinds.map(|flags| seed(flags, "triple.fatbin")));
        let sources = image::read("triple", &seeds[0].bytes).expect("it is sound");
        seeds.push(Seed::new(image::pack(&[&sources[..], &sources].concat())));
        Self(seeds)
    }

    fn mutate(&self, random: &mut Random) -> Vec<u8> {
        random.pick(&self.0).mutate(random)
    }

    fn accepts(&self, mutant: &Vec<u8>) -> bool {
        image::read("mutant", mutant).is_ok()
    }
}

pub struct ElfFiles(Vec<Seed>);

impl Reader for ElfFiles {
    const NAME: &str = "elf";
    const QUICK_RUN: u64 = 3000;
    type Mutant = Vec<u8>;

    fn new() -> Self {
        Self(vec![
            seed("-cubin -arch=sm_80 -lineinfo", "triple.cubin"),
            seed("-c -arch=compute_80", "triple.o"),
            seed("-lib -arch=compute_80", "libtriple.a"),
            seed("-arch=compute_80 -cudart shared", "triple"),
            seed("-arch=sm_80 -cudart shared -rdc=true", "triple"),
            // NVIDIA's runtime is in these, and is looked for by name and by layout.
            seed("-arch=compute_80", "triple"),
            seed("-arch=compute_80 -Xlinker=-s", "triple"),
        ])
    }

    fn mutate(&self, random: &mut Random) -> Vec<u8> {
        random.pick(&self.0).mutate(random)
    }

    fn accepts(&self, mutant: &Vec<u8>) -> bool {
        // `ptxe exec` asks this of any program, whatever its magic.
        let _ = HostBinary::read_linkage("mutant", mutant);
        image::read("mutant", mutant).is_ok()
    }
}
