//! What code is compiled for.

use ptxe_workarounds::Compiler;

use crate::schema::{Reader, TargetText};
use crate::{Feature, Requirement};

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Target {
    pub name: String,
    /// None if any compiler may get the SPIR-V.
    pub compiler: Option<Compiler>,
    /// The name that `ocloc -device` takes.
    pub igc_device: Option<String>,
    pub max_parameter_bytes: u32,
    pub max_shared_bytes: u32,
    pub features: Vec<Feature>,
}

impl Target {
    pub(crate) fn read(text: TargetText, reader: &mut Reader) -> Self {
        let (mut compiler, mut features) = (None, Vec::new());
        for name in &text.features {
            let name = reader.source(name);
            let cause = match name.text.parse() {
                Ok(Requirement::Target(feature)) => {
                    features.push(feature);
                    continue;
                }
                Ok(Requirement::Compiler(own)) if *compiler.get_or_insert(own) == own => continue,
                Ok(Requirement::Compiler(_)) => "a target has `igc` or `cpu`, not both".to_owned(),
                Ok(fact) => format!("`{fact}` is a feature of kernels, not of targets"),
                Err(cause) => cause,
            };
            reader.mistakes.push(name.mistake(cause));
        }
        Self {
            name: text.name,
            compiler,
            igc_device: text.igc_device,
            max_parameter_bytes: text.max_parameter_bytes,
            max_shared_bytes: text.max_shared_bytes,
            features,
        }
    }

    pub fn has(&self, feature: Feature) -> bool {
        self.features.contains(&feature)
    }

    /// None where the kernel decides.
    pub fn meets(&self, requirement: Requirement) -> Option<bool> {
        match requirement {
            Requirement::Compiler(compiler) => Some(self.compiler == Some(compiler)),
            Requirement::Target(feature) => Some(self.has(feature)),
            Requirement::Kernel(_) => None,
        }
    }
}
