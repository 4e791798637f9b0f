//! Devices by name, and the target and native compiler that each one has.

use std::fmt;
use std::sync::{Arc, OnceLock};

use ptxe_compiler::{Config, Target};
use ptxe_emulator::Machine;
use ptxe_igc::Igc;

use crate::error::{Error, ErrorKind, Result, error};
use crate::{Properties, Settings, build, cards, ze};

const SOFTWARE_DEVICES: [&str; 3] = ["cpu", "sim:bmg", "sim:dg2"];
/// The target with portable SPIR-V and every remedy for IGC.
const UNKNOWN_GPU: &str = "unknown";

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

    /// As [`open`](Self::open), but `gpu`, `emu:…` and the default give every card. Never empty.
    pub fn open_all(settings: &Settings) -> Result<Vec<Device>> {
        let software = |name| Ok(vec![Self::software(name, settings)?]);
        match settings.device.as_deref() {
            None => Self::gpus(settings).or_else(|_| software("cpu")),
            Some("gpu") => Self::gpus(settings),
            Some(name) if SOFTWARE_DEVICES.contains(&name) => software(name),
            Some(name) => {
                if let Some(machine) = Machine::named(name) {
                    return Self::emulated(machine, settings);
                }
                if let Some((first, index)) = name.rsplit_once(':')
                    && let (Some(machine), Ok(index)) = (Machine::named(first), index.parse())
                {
                    let card = Self::emulated(machine, settings)?.into_iter().nth(index);
                    let absent =
                        || error!(NoDevice, "there is no {name}; PTXE_EMU_CARDS adds cards");
                    return Ok(vec![card.ok_or_else(absent)?]);
                }
                let index = name.strip_prefix("gpu:").and_then(|index| index.parse().ok());
                let index: usize = index.ok_or_else(|| {
                    let others =
                        [SOFTWARE_DEVICES, Machine::ALL.map(Machine::name)].concat().join(", ");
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

    /// Every device by name, but the emulated ones, which are costly to open. The error of one that
    /// cannot run says how to fix it.
    pub fn list(settings: &Settings) -> Vec<(String, Result<Device>)> {
        let mut all = match Self::gpus(settings) {
            Ok(gpus) => {
                let ids: Vec<_> = gpus.iter().map(|gpu| gpu.properties().pci_device_id).collect();
                let others = cards::explain_others(&ids).into_iter();
                let others =
                    others.map(|cause| ("gpu".to_owned(), Err(error!(NoDevice, "{cause}"))));
                gpus.into_iter().map(|gpu| (gpu.name().to_owned(), Ok(gpu))).chain(others).collect()
            }
            Err(error) => vec![("gpu".to_owned(), Err(error))],
        };
        all.extend(SOFTWARE_DEVICES.map(|name| (name.to_owned(), Self::software(name, settings))));
        all
    }

    /// What CUDA programs are told.
    pub fn capability(&self) -> crate::Capability {
        self.0.settings.capability
    }

    fn gpus(settings: &Settings) -> Result<Vec<Device>> {
        let advise = |cause: &str, has_loader| {
            error!(NoDevice, "no GPU: {}", cards::explain_absence(cause, has_loader))
        };
        let drivers = ze::Driver::system()
            .map_err(|cause| advise(&cause.to_string(), cause.kind() != ErrorKind::MissingTool))?;
        let mut gpus = Vec::new();
        for driver in drivers {
            gpus.extend(driver.devices(false)?);
        }
        if gpus.is_empty() {
            return Err(advise("Level Zero lists none", true));
        }
        Ok(Self::numbered(gpus, settings))
    }

    /// Discrete cards come first, so that one of them is the default.
    fn numbered(mut gpus: Vec<Arc<ze::Device>>, settings: &Settings) -> Vec<Device> {
        gpus.sort_by_key(|raw| raw.properties.is_integrated);
        let name = |(index, raw)| Self::new(format!("gpu:{index}"), raw, settings, None);
        gpus.into_iter().enumerate().map(name).collect()
    }

    /// The first card has the machine's name, and the others add their numbers.
    fn emulated(machine: Machine, settings: &Settings) -> Result<Vec<Device>> {
        let machine = settings.igc.as_deref().map_or(Ok(machine), |igc| machine.with_igc(igc))?;
        let name = machine.name();
        let mut cards = Vec::new();
        for driver in ze::Driver::emulated(machine)? {
            for raw in driver.devices(false)? {
                let name = match cards.len() {
                    0 => name.to_owned(),
                    index => format!("{name}:{index}"),
                };
                let compiler =
                    NativeCompiler { is_igc: true, version: machine.igc_version()?.known() };
                cards.push(Self::new(name, raw, settings, Some(compiler)));
            }
        }
        if cards.is_empty() {
            Err(error!(NoDevice, "Intel's driver refuses {name}"))
        } else {
            Ok(cards)
        }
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
        let (mut settings, config) = (settings.clone(), OnceLock::new());
        // The search needs the dynamic loader, which the threads that compile must not.
        settings.compiler = build::program(&settings).ok();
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

    #[test]
    fn a_discrete_card_comes_before_an_integrated_gpu() -> Result<()> {
        let mut gpus = ze::Driver::software()?[0].devices(false)?;
        Arc::get_mut(&mut gpus[0]).unwrap().properties.is_integrated = true;
        let gpus = Device::numbered(gpus, &Settings::default());
        let order: Vec<_> = gpus.iter().map(|gpu| (gpu.name(), gpu.target())).collect();
        assert_eq!(order, [("gpu:0", "dg2"), ("gpu:1", "bmg")]);
        Ok(())
    }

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
