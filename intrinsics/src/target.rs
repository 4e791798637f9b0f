//! What code is compiled for.

use std::sync::LazyLock;

use ptxe_workarounds::Compiler;

use crate::schema::{Reader, TargetText};
use crate::{Feature, Requirement, Table};

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Target {
    pub name: String,
    /// None if any compiler may get the SPIR-V.
    pub compiler: Option<Compiler>,
    /// The name that `ocloc -device` takes.
    pub igc_device: Option<String>,
    /// The GPUs that it is for, each as an architecture with its first and last release.
    pub ip_versions: Vec<(u32, u32, u32)>,
    /// The encoding of its machine code, as `iga64 -p` names it.
    pub iga_platform: Option<String>,
    pub max_parameter_bytes: u32,
    pub max_shared_bytes: u32,
    pub features: Vec<Feature>,
}

/// The targets that ptxe ships, without the rest of its table.
pub fn builtin_targets() -> &'static [Target] {
    static TABLE: LazyLock<Table> = LazyLock::new(|| {
        let mut table = Table::default();
        let mistakes = table.add_file(0, "targets.ron", include_str!("../targets.ron"));
        assert!(mistakes.is_empty(), "ptxe's own targets are broken: {mistakes:?}");
        table
    });
    TABLE.targets()
}

/// The one of those that `ocloc -device` knows by this name.
pub fn builtin_platform(igc_device: &str) -> Option<&'static Target> {
    builtin_targets().iter().find(|target| target.igc_device.as_deref() == Some(igc_device))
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
            ip_versions: text.ip_versions,
            iga_platform: text.iga_platform,
            max_parameter_bytes: text.max_parameter_bytes,
            max_shared_bytes: text.max_shared_bytes,
            features,
        }
    }

    /// Whether it is for a GPU of this IP version.
    pub fn is_for(&self, [architecture, release, _]: [u32; 3]) -> bool {
        let mut ranges = self.ip_versions.iter();
        ranges.any(|&(own, first, last)| own == architecture && (first..=last).contains(&release))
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
