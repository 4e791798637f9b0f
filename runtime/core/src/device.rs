//! Devices by name, and the target and native compiler that each one has.

use std::fmt;
use std::sync::{Arc, OnceLock};

use ptxe_compiler::{Config, Target};
use ptxe_igc::Igc;

use crate::error::{Error, Result, error};
use crate::{Properties, Settings, build, ze};

const SOFTWARE_DEVICES: [&str; 3] = ["cpu", "sim:bmg", "sim:dg2"];
/// The target with portable SPIR-V and every remedy for IGC.
const UNKNOWN_GPU: &str = "unknown";
const GPU_ADVICE: &str = "with an Intel GPU, install its Level Zero driver (libze1 and \
     libze-intel-gpu1 on Debian and Ubuntu) and join the `render` group";

/// A GPU or a software device, with the settings that its kernels are compiled under.
#[derive(Clone)]
pub struct Device(Arc<Shared>);

struct Shared {
    name: String,
    raw: Arc<ze::Device>,
    settings: Settings,
    is_igc: bool,
    /// A GPU's is asked for when it is first needed.
    compiler: OnceLock<NativeCompiler>,
    /// With the fingerprint of its tables.
    config: OnceLock<Result<(Config, u64)>>,
}

/// What turns SPIR-V into the device's code.
pub(crate) struct NativeCompiler {
    pub is_igc: bool,
    pub version: Option<String>,
}

impl fmt::Display for NativeCompiler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.is_igc { "IGC" } else { "the CPU runtime's compiler" })?;
        self.version.iter().try_for_each(|version| write!(f, " {version}"))
    }
}

impl Device {
    /// The device that `settings` names. With none named: the first GPU, or else `cpu`.
    pub fn open(settings: &Settings) -> Result<Device> {
        Ok(Self::open_all(settings)?.swap_remove(0))
    }

    /// As [`open`](Self::open), but `gpu` and the default give every GPU. Never empty.
    pub fn open_all(settings: &Settings) -> Result<Vec<Device>> {
        let software = |name| Ok(vec![Self::software(name, settings)?]);
        match settings.device.as_deref() {
            None => Self::gpus(settings).or_else(|_| software("cpu")),
            Some("gpu") => Self::gpus(settings),
            Some(name) if SOFTWARE_DEVICES.contains(&name) => software(name),
            Some(name) => {
                let index = name.strip_prefix("gpu:").and_then(|index| index.parse().ok());
                let index: usize = index.ok_or_else(|| {
                    let others = SOFTWARE_DEVICES.join(", ");
                    error!(
                        InvalidSetting,
                        "`{name}` is not a device; choose from gpu, gpu:N, {others}"
                    )
                })?;
                let gpus = Self::gpus(settings)?;
                let last = gpus.len() - 1;
                let gpu = gpus.into_iter().nth(index);
                Ok(vec![gpu.ok_or_else(|| {
                    error!(NoDevice, "there is no {name}: the last GPU is gpu:{last}")
                })?])
            }
        }
    }

    /// Every device by name. The error of one that cannot run says how to fix it.
    pub fn list(settings: &Settings) -> Vec<(String, Result<Device>)> {
        let mut all = match Self::gpus(settings) {
            Ok(gpus) => gpus.into_iter().map(|gpu| (gpu.name().to_owned(), Ok(gpu))).collect(),
            Err(error) => vec![("gpu".to_owned(), Err(error))],
        };
        all.extend(SOFTWARE_DEVICES.map(|name| (name.to_owned(), Self::software(name, settings))));
        all
    }

    fn gpus(settings: &Settings) -> Result<Vec<Device>> {
        let advise = |cause: &dyn fmt::Display| error!(NoDevice, "no GPU: {cause}; {GPU_ADVICE}");
        let mut gpus = Vec::new();
        for driver in ze::Driver::system().map_err(|cause| advise(&cause))? {
            for raw in driver.devices(false)? {
                gpus.push(Self::new(format!("gpu:{}", gpus.len()), raw, settings, None));
            }
        }
        if gpus.is_empty() { Err(advise(&"Level Zero lists none")) } else { Ok(gpus) }
    }

    fn software(name: &str, settings: &Settings) -> Result<Device> {
        let compiler = if name == "cpu" {
            let library =
                ptxe_tools::cpu_runtime().map_err(|cause| error!(MissingTool, "{cause}"))?;
            let version = ptxe_tools::library_version(&library).map(|it| it.to_string());
            NativeCompiler { is_igc: false, version }
        } else {
            let igc = Igc::select(settings.igc.as_deref());
            let igc = igc.map_err(|cause| error!(MissingTool, "{cause}"))?;
            NativeCompiler { is_igc: true, version: igc.version().known() }
        };
        for driver in ze::Driver::software()? {
            if let Some(raw) = driver.devices(true)?.iter().find(|raw| raw.properties.model == name)
            {
                return Ok(Self::new(name.to_owned(), raw.clone(), settings, Some(compiler)));
            }
        }
        Err(error!(NoDevice, "the software driver has no device `{name}`"))
    }

    fn new(
        name: String,
        raw: Arc<ze::Device>,
        settings: &Settings,
        compiler: Option<NativeCompiler>,
    ) -> Self {
        let is_igc = compiler.as_ref().is_none_or(|compiler| compiler.is_igc);
        let compiler = compiler.map_or_else(OnceLock::new, OnceLock::from);
        let (settings, config) = (settings.clone(), OnceLock::new());
        Self(Arc::new(Shared { name, raw, settings, is_igc, compiler, config }))
    }

    /// The name that opens this device, such as `gpu:0`.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The compiler's target for this device, such as `bmg`.
    pub fn target(&self) -> &str {
        // Only a user's table can add a target, so there is no need to read ptxe's own for this.
        let config = self.0.settings.table.as_ref().and_then(|_| self.config().ok());
        config
            .map_or_else(|| self.target_among(ptxe_igc::builtin_targets()), |it| &it.target().name)
    }

    fn target_among<'t>(&self, targets: &'t [Target]) -> &'t str {
        if self.0.is_igc { target_of(targets, self.properties().ip_version) } else { "cpu" }
    }

    pub fn properties(&self) -> &Properties {
        &self.0.raw.properties
    }

    /// How PTX is compiled for this device. The first call reads the tables.
    pub fn config(&self) -> Result<&Config> {
        Ok(&self.config_and_fingerprint()?.0)
    }

    pub(crate) fn table_fingerprint(&self) -> Result<u64> {
        Ok(self.config_and_fingerprint()?.1)
    }

    fn config_and_fingerprint(&self) -> Result<&(Config, u64)> {
        let make = || {
            let tables = self.0.settings.tables()?;
            let (fingerprint, version) =
                (tables.fingerprint(), self.native_compiler().version.clone());
            let target = self.target_among(tables.targets());
            let mut config = self.0.settings.config_from(tables.clone(), target, version)?;
            if target == UNKNOWN_GPU {
                config
                    .fit_to_device(self.properties().has_fp64, self.properties().max_shared_bytes);
            }
            Ok((config, fingerprint))
        };
        self.0.config.get_or_init(make).as_ref().map_err(Error::clone)
    }

    pub(crate) fn raw(&self) -> &Arc<ze::Device> {
        &self.0.raw
    }

    pub(crate) fn settings(&self) -> &Settings {
        &self.0.settings
    }

    pub(crate) fn native_compiler(&self) -> &NativeCompiler {
        let ask = || NativeCompiler { is_igc: true, version: build::igc_version(self) };
        self.0.compiler.get_or_init(ask)
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Device({})", self.name())
    }
}

/// The first of the targets that is for a GPU of this IP version.
fn target_of(targets: &[Target], ip_version: [u32; 3]) -> &str {
    targets.iter().find(|target| target.is_for(ip_version)).map_or(UNKNOWN_GPU, |it| &it.name)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Context, Launch};

    /// No driver at hand plays a GPU that is both unknown and without f64, so `sim:dg2` is renumbered.
    #[test]
    fn an_unknown_gpu_without_f64_gets_emulation() -> Result<()> {
        const SQUARE: &[u8] = b".version 8.0 .target sm_80 .address_size 64
            .entry square(.param .u64 value) {
                .reg .b64 address; .reg .f64 x;
                ld.param.u64 address, [value]; ld.global.f64 x, [address];
                mul.f64 x, x, x; st.global.f64 [address], x;
            }";
        let mut all = ze::Driver::software()?[0].devices(true)?.into_iter();
        let mut raw = all.find(|raw| raw.properties.model == "sim:dg2").unwrap();
        Arc::get_mut(&mut raw).unwrap().properties.ip_version = [12, 58, 0];
        let compiler = Some(NativeCompiler { is_igc: true, version: None });
        let device = Device::new("sim:dg2".to_owned(), raw, &Settings::default(), compiler);
        assert_eq!(device.target(), UNKNOWN_GPU);

        let context = Context::new(&device)?;
        let kernel = context.load("square.ptx", SQUARE)?.kernel("square")?;
        assert!(kernel.info()?.emulates_fp64);
        let value = context.upload(&[1.1f64])?;
        context.stream()?.launch(&kernel, &Launch::linear(1, 1), &[(&value).into()])?;
        assert_eq!(value.to_vec::<f64>()?, [1.1 * 1.1]);
        Ok(())
    }
}
