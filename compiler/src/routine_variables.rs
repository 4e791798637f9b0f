//! The variables that files of routines declare outside their functions.

use ptxe_intrinsics::Mistake;
use ptxe_syntax::{Space, Variable};
use rustc_hash::FxHashMap;

use crate::module::Shape;

const PRELUDE: &str = ".version 9.0 .target sm_80 ";
const MAX_BYTES: u64 = 1 << 30;
/// What an allocation is aligned to.
const MAX_ALIGN: u64 = 256;

#[derive(Default)]
pub struct RoutineVariables {
    by_name: FxHashMap<String, RoutineVariable>,
    /// The size of all global ones.
    pub bytes: u64,
}

pub struct RoutineVariable {
    pub shape: Shape,
    /// Its place in the routines' data. None if it is in shared memory.
    pub offset: Option<u64>,
}

impl RoutineVariables {
    /// Takes each line that starts with a space's name. An earlier variable hides one of its name.
    pub fn add_file(&mut self, text: &str) -> Vec<Mistake> {
        let (mut mistakes, mut at) = (Vec::new(), 0);
        for line in text.split_inclusive('\n') {
            if [".global", ".shared", ".const", ".local"].iter().any(|it| line.starts_with(it)) {
                mistakes.extend(self.add_line(line).err().map(|message| Mistake { at, message }));
            }
            at += line.len();
        }
        mistakes
    }

    fn add_line(&mut self, line: &str) -> Result<(), String> {
        let text = format!("{PRELUDE}{line}");
        let (module, errors) = ptxe_syntax::parse_module(&text);
        errors.into_iter().try_for_each(|error| Err(error.message))?;
        module.variables.iter().try_for_each(|variable| self.add(variable))
    }

    fn add(&mut self, variable: &Variable) -> Result<(), String> {
        let shape = Shape::of(variable)?;
        if !matches!(variable.space, Space::Global | Space::Shared) || variable.count.is_some() {
            return Err(
                "outside its routines, a file declares single `.global` and `.shared` variables"
                    .into(),
            );
        }
        if variable.initializer.is_some() || shape.size == 0 {
            return Err("a routine's variable has a size, and no initialiser".into());
        }
        if self.by_name.contains_key(variable.name.text) {
            return Ok(());
        }
        let offset = (variable.space == Space::Global)
            .then(|| self.bytes.next_multiple_of(shape.align.max(1)));
        self.bytes = offset.map_or(self.bytes, |offset| offset + shape.size);
        if self.bytes > MAX_BYTES || offset.is_some() && shape.align > MAX_ALIGN {
            return Err(format!(
                "routines' variables take at most {MAX_BYTES} bytes, aligned to {MAX_ALIGN}"
            ));
        }
        self.by_name.insert(variable.name.text.to_owned(), RoutineVariable { shape, offset });
        Ok(())
    }

    pub fn get(&self, name: &str) -> Option<&RoutineVariable> {
        self.by_name.get(name)
    }
}
