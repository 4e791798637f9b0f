//! Entries of the kernel cache, through to a launch on `sim:bmg`.
//!
//! Most mutants get a new checksum, as if another build of ptxe had written them. These may compute
//! anything. The rest are plain damage, which must never change a result.

use std::fs;
use std::path::PathBuf;

use ptxe_runtime::{Context, Device, Launch, Settings};
use ptxe_tests::Random;
use ptxe_tools::cache::Key;
use ptxe_zebin::Zebin;

use super::bytes::Seed;
use super::{Reader, text, zebin};

const PTX: &[u8] = include_bytes!("../../../examples/saxpy.ptx");
const HEADER: &[u8] = b"ptxe-cache-1\n";
const CHECKSUM_SIZE: usize = 32;
const RESULT: [f32; 2] = [12.0, 24.0];

pub struct CacheEntries {
    _folder: tempfile::TempDir,
    /// It has no compiler, so a miss of the binary is a quick error.
    device: Device,
    /// The translation, then the binary.
    entries: Vec<Entry>,
}

struct Entry {
    path: PathBuf,
    file: Seed,
    contents: Seed,
}

pub struct Mutant {
    entry: usize,
    file: Vec<u8>,
    is_sealed: bool,
}

impl AsRef<[u8]> for Mutant {
    fn as_ref(&self) -> &[u8] {
        &self.file
    }
}

fn saxpy(device: &Device) -> ptxe_runtime::Result<Vec<f32>> {
    let context = Context::new(device)?;
    let kernel = context.load("saxpy.ptx", PTX)?.kernel("saxpy")?;
    let (x, y) = (context.upload(&[1f32, 2.0])?, context.upload(&[10f32, 20.0])?);
    let (stream, arguments) =
        (context.stream()?, [2u32.into(), 2f32.into(), (&x).into(), (&y).into()]);
    stream.launch(&kernel, &Launch::linear(1, 32), &arguments)?;
    stream.synchronize()?;
    y.to_vec()
}

impl Entry {
    fn read(path: PathBuf) -> Self {
        let file = fs::read(&path).unwrap();
        let contents = Seed::new(file[HEADER.len() + CHECKSUM_SIZE..].to_vec());
        let entry = Self { path, file: Seed::new(file), contents };
        assert_eq!(entry.seal(&entry.contents.bytes), entry.file.bytes);
        entry
    }

    fn seal(&self, contents: &[u8]) -> Vec<u8> {
        let from_hex = |text: &str| -> Vec<u8> {
            let byte = |at| u8::from_str_radix(&text[at..at + 2], 16).unwrap();
            (0..text.len()).step_by(2).map(byte).collect()
        };
        let key = from_hex(self.path.file_name().unwrap().to_str().unwrap());
        [HEADER, &from_hex(&Key::of([&key, contents]).to_hex()), contents].concat()
    }

    /// A line of JSON, then the SPIR-V.
    fn translation(&self) -> (&str, &[u8]) {
        let sound = &self.contents.bytes;
        let (json, spirv) = sound.split_at(sound.iter().position(|&byte| byte == b'\n').unwrap());
        (str::from_utf8(json).unwrap(), spirv)
    }

    fn mutate_translation(&self, random: &mut Random) -> Vec<u8> {
        let (json, spirv) = self.translation();
        let lines = json.replace(',', ",\n");
        let words = "true false module_data shared_memory block_extent services heap grid_id";
        [text::mutate(&lines, None, words, random).replace('\n', "").as_bytes(), spirv].concat()
    }

    /// Keeps the machine code, since other code may rightly never end.
    fn mutate_binary(&self, random: &mut Random) -> Vec<u8> {
        let code = |bytes: &[u8]| Some(Zebin::parse(bytes).ok()?.code("saxpy").ok()?.to_vec());
        let sound = code(&self.contents.bytes);
        let mut mutants = std::iter::repeat_with(|| zebin::mutate(&self.contents, random));
        mutants.find(|mutant| [&None, &sound].contains(&&code(mutant))).unwrap()
    }
}

impl Reader for CacheEntries {
    const NAME: &str = "cache";
    const QUICK_RUN: u64 = 100;
    type Mutant = Mutant;

    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let open = |compiler| {
            let mut settings = Settings::default();
            settings.device = Some("sim:bmg".to_owned());
            settings.cache = Some(folder.path().to_owned());
            (settings.compiler, settings.recover) = (Some(compiler), false);
            Device::open(&settings).unwrap()
        };
        assert_eq!(saxpy(&open(ptxe_tests::built("ptxe"))).unwrap(), RESULT);
        let device = open(folder.path().join("no compiler"));
        let files = fs::read_dir(folder.path().join("kernels")).unwrap();
        let mut entries: Vec<_> = files.map(|file| Entry::read(file.unwrap().path())).collect();
        entries.sort_by_key(|entry| entry.contents.bytes[0]);
        assert_eq!(
            entries.iter().map(|entry| entry.contents.bytes[0]).collect::<Vec<_>>(),
            b"{\x7f"
        );
        Self { _folder: folder, device, entries }
    }

    fn mutate(&self, random: &mut Random) -> Mutant {
        let index = random.index(self.entries.len());
        let (entry, is_sealed) = (&self.entries[index], random.below(5) != 0);
        let file = match (is_sealed, index) {
            (false, _) => entry.file.mutate(random),
            (true, 0) if random.below(4) == 0 => entry.seal(&entry.contents.mutate(random)),
            (true, 0) => entry.seal(&entry.mutate_translation(random)),
            (true, _) => entry.seal(&entry.mutate_binary(random)),
        };
        Mutant { entry: index, file, is_sealed }
    }

    fn accepts(&self, mutant: &Mutant) -> bool {
        let entry = &self.entries[mutant.entry];
        fs::write(&entry.path, &mutant.file).unwrap();
        let outcome = saxpy(&self.device);
        fs::write(&entry.path, &entry.file.bytes).unwrap();
        match &outcome {
            _ if mutant.is_sealed => {}
            Ok(values) => assert_eq!(*values, RESULT),
            Err(error) => assert!(error.to_string().contains("no compiler"), "{error}"),
        }
        outcome.is_ok()
    }
}

#[test]
fn a_cached_translation_that_does_not_fit_its_kernel_is_made_anew() {
    let cache = CacheEntries::new();
    let entry = &cache.entries[0];
    let (json, spirv) = entry.translation();
    for (sound, unsound) in [
        (r#""offset":8,"size":8,"padded"#, r#""offset":20,"size":8,"padded"#),
        (r#""padded_size":8"#, r#""padded_size":4"#),
        (r#""padded_size":8"#, r#""padded_size":4000000000"#),
        (r#""parameter_bytes":24"#, r#""parameter_bytes":8"#),
        (r#""arguments":["#, r#""arguments":[{"kind":"block_extent","axis":3},"#),
    ] {
        assert!(json.contains(sound), "{json}");
        let contents = [json.replace(sound, unsound).as_bytes(), spirv].concat();
        fs::write(&entry.path, entry.seal(&contents)).unwrap();
        assert_eq!(saxpy(&cache.device).unwrap(), RESULT);
        assert_eq!(fs::read(&entry.path).unwrap(), entry.file.bytes);
    }
}
