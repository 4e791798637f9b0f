//! A user's patterns, through to the translation of the code that they were written for.

use ptxe_compiler::{Config, Module, Tables, Variant};
use ptxe_intrinsics::Table;
use ptxe_tests::Random;
use ptxe_workarounds::{PATTERNS_FILE, TRIGGER_FILE, embedded_folder, embedded_patterns};

use super::{Reader, text};

const PATH: &str = "mine/patterns.ron";

/// Each of ptxe's files of patterns, with its entry's trigger.
pub struct PatternFiles(Vec<(&'static str, Module)>);

pub struct Mutant {
    text: String,
    file: usize,
}

impl AsRef<[u8]> for Mutant {
    fn as_ref(&self) -> &[u8] {
        self.text.as_bytes()
    }
}

impl Reader for PatternFiles {
    const NAME: &str = "pattern";
    const QUICK_RUN: u64 = 60;
    type Mutant = Mutant;

    fn new() -> Self {
        let with_trigger = |(path, text): (&str, &'static str)| {
            let id = path.strip_suffix(PATTERNS_FILE).unwrap().trim_end_matches('/');
            let (_, trigger) = embedded_folder(id).find(|(name, _)| *name == TRIGGER_FILE).unwrap();
            (text, Module::parse(TRIGGER_FILE, trigger.as_bytes()).unwrap())
        };
        Self(embedded_patterns().map(with_trigger).collect())
    }

    fn mutate(&self, random: &mut Random) -> Mutant {
        let file = random.index(self.0.len());
        let (sound, donor) = (self.0[file].0, random.pick(&self.0).0);
        let trees = (0..).zip(sound.lines()).filter(|(_, line)| line.contains("tree:"));
        let line = random.pick(&trees.collect::<Vec<_>>()).0;
        Mutant { text: text::mutate(sound, Some(line), donor, random), file }
    }

    fn accepts(&self, mutant: &Mutant) -> bool {
        if !Table::default().add_file(0, PATH, &mutant.text).is_empty() {
            return false;
        }
        let overlay = Tables::with_overlay(&[(PATH.to_owned(), mutant.text.clone())]);
        let Ok(tables) = overlay.map_err(|errors| errors.to_string()) else { return false };
        let mut config = Config::new(tables, "unknown").expect("ptxe's own targets stay");
        config.verify = true;
        let module = &self.0[mutant.file].1;
        let kernel = module.kernels()[0].name.as_str();
        let outcome = ptxe_compiler::compile(module, &[kernel], &config, Variant::default());
        outcome.map_err(|errors| errors.to_string()).is_ok()
    }

    fn circumstances(mutant: &Mutant) -> String {
        format!("on the trigger of {}", embedded_patterns().nth(mutant.file).unwrap().0)
    }
}
