//! A file that is put to a native compiler: PTX, or SPIR-V as text or as a binary.

use std::path::Path;

use anyhow::{Context, Error, Result, anyhow, bail, ensure};
use ptxe_lab::program::{Argument, Header, Launch, Program, Relocation};
use ptxe_lab::site::Site;
use ptxe_lab::verify::Ptxe;
use ptxe_runtime::Settings;
use ptxe_runtime::compiler::{self, Config, KernelInfo, Module, ModuleData, Variant};
use ptxe_workarounds::Entry;

use crate::{files, options};

/// A trial sends its buffers to a child as text, so they must be small.
const MAX_DATA_BYTES: u64 = 16 << 20;

pub struct Subject {
    pub name: String,
    pub text: String,
    pub is_ptx: bool,
}

impl Subject {
    pub fn read(path: &Path) -> Result<Self> {
        const SPIRV_MAGIC: [u8; 4] = 0x0723_0203_u32.to_le_bytes();
        let (name, bytes) = (files::name(path), files::read(path)?);
        ensure!(!bytes.is_empty(), "{name} is empty");
        let text = match bytes.starts_with(&SPIRV_MAGIC) {
            true => disassemble(&bytes).with_context(|| name.clone())?,
            false => ptxe_syntax::decode(&bytes)
                .map_err(anyhow::Error::msg)
                .with_context(|| format!("{name} is neither PTX nor SPIR-V"))?,
        };
        Ok(Self { name, is_ptx: !text.contains("OpMemoryModel"), text })
    }

    /// What `site` gets for `text`, which is the subject's own or a part of it.
    pub fn program(&self, text: &str, translator: &Translator) -> Result<(Program, Header)> {
        if !self.is_ptx {
            let (program, header) = Program::assemble(text).with_context(|| self.name.clone())?;
            return Ok((translator.site.unguarded(&program, &header), header));
        }
        let header = Header::parse(text).with_context(|| self.name.clone())?;
        Ok((translator.translate_case(&self.name, text, &header)?, header))
    }

    pub fn header(&self) -> Result<Header> {
        Header::parse(&self.text).with_context(|| self.name.clone())
    }
}

/// Text that keeps the module's version, and little else of the disassembler's comments.
pub fn disassemble(spirv: &[u8]) -> Result<String> {
    let text = ptxe_igc::spirv::disassemble(spirv)?;
    let code = text.lines().skip_while(|line| line.starts_with(';'));
    let version = format!("; Version: 1.{}\n", spirv.get(5).unwrap_or(&0));
    Ok(code.fold(version, |text, line| text + line.trim_start() + "\n"))
}

/// ptxe's compiler, set up for one site.
pub struct Translator {
    pub site: Site,
    pub config: Config,
}

impl Translator {
    pub fn new(settings: &Settings, site: Site) -> Result<Self> {
        Ok(Self { config: settings.config(&site.platform, Some(site.version.clone()))?, site })
    }

    /// Adds a case's own `options:`, which yield to those that are already set.
    pub fn with_options(mut self, header: &Header) -> Result<Self> {
        let mut switches = Vec::new();
        for text in header.values_of("--workaround") {
            switches.push(options::switch(text).map_err(|cause| anyhow!("`{text}`: {cause}"))?);
        }
        self.config.workarounds.splice(..0, switches);
        self.config.check().map_err(Error::msg)?;
        let prefer = header.values_of("--prefer").last().map(str::parse).transpose();
        self.config.prefer = self.config.prefer.or(prefer.map_err(Error::msg)?);
        Ok(self)
    }

    fn translate_case(&self, name: &str, ptx: &str, header: &Header) -> Result<Program> {
        let is_chosen = |kernel: &str| header.kernel.as_ref().is_none_or(|it| it == kernel);
        let launch = |kernel: &str| header.launch(kernel).filter(|_| is_chosen(kernel));
        let program = self.translate(name, ptx, launch)?;
        ensure!(
            header.expected.is_none() || !program.launches.is_empty(),
            "{name} has no kernel `{}`",
            header.kernel.as_deref().unwrap_or_default()
        );
        Ok(program)
    }

    /// Translates all kernels into one module. `launch` describes a kernel's launch, if it has
    /// one, with the PTX parameters as its arguments.
    pub fn translate(
        &self,
        name: &str,
        ptx: &str,
        launch: impl Fn(&str) -> Option<Launch>,
    ) -> Result<Program> {
        let module = Module::link(&[(name, ptx.as_bytes())])?;
        let names: Vec<_> = module.kernels().iter().map(|kernel| kernel.name.as_str()).collect();
        ensure!(!names.is_empty(), "{name} has no kernel (`.entry`)");
        let compile = |variant| compiler::compile(&module, &names, &self.config, variant);
        let mut compiled = compile(Variant::default())?;
        let needs_flattening = |info: &KernelInfo| {
            launch(&info.signature.name).is_some_and(|it| info.needs_flattening(it.threads))
        };
        if compiled.kernels.iter().any(needs_flattening) {
            compiled = compile(Variant { flattened: true, ..Variant::default() })?;
        }
        let launches = compiled
            .kernels
            .iter()
            .filter_map(|info| Some(adapt(launch(&info.signature.name)?, info, module.data())));
        Ok(Program {
            launches: launches.collect::<Result<_>>()?,
            spirv: ptxe_igc::spirv::to_bytes(&compiled.spirv),
            flags: compiled.build_flags.join(" "),
            verbatim: true,
            environment: compiled.environment,
        })
    }
}

/// ptxe's compiler for any site, with the user's table and options.
pub struct Translators(Config);

impl Translators {
    pub fn new(settings: &Settings) -> Result<Self> {
        Ok(Self(settings.config("generic", None)?))
    }

    fn on(&self, site: &Site) -> Result<Translator> {
        let mut config =
            Config::new(self.0.tables().clone(), &site.platform).map_err(Error::msg)?;
        config.compiler_version = Some(site.version.clone());
        config.prefer = self.0.prefer;
        config.workarounds = self.0.workarounds.clone();
        Ok(Translator { site: site.clone(), config })
    }
}

impl Ptxe for Translators {
    fn translate(
        &self,
        name: &str,
        ptx: &str,
        site: &Site,
        switches: &[(&str, bool)],
    ) -> Result<Program> {
        let header = Header::parse(ptx)?;
        let mut translator = self.on(site)?.with_options(&header)?;
        let switches = switches.iter().map(|(id, is_on)| (id.to_string(), *is_on));
        translator.config.workarounds.extend(switches);
        translator.translate_case(name, ptx, &header)
    }

    fn entries(&self) -> &[Entry] {
        self.0.tables().catalogue()
    }

    fn has_rows_for(&self, id: &str) -> bool {
        self.0.tables().table().rows().iter().any(|row| row.asks_for(id))
    }
}

/// Turns the PTX parameters into the SPIR-V kernel's arguments.
fn adapt(launch: Launch, info: &KernelInfo, data: &ModuleData) -> Result<Launch> {
    let name = &info.signature.name;
    ensure!(
        info.signature.parameters.iter().map(|it| it.size).eq([8, 8]),
        "to be run here, `{name}` must take two pointers, `in` and `out`"
    );
    let arguments = info.arguments.iter().map(|argument| {
        Ok(match argument {
            compiler::Argument::Parameter { offset, .. } => {
                launch.arguments[*offset as usize / 8].clone()
            }
            compiler::Argument::SharedMemory => {
                Argument::SharedMemory(info.static_shared_bytes.max(1) as usize)
            }
            // Any rate will do: only the length of a sleep depends on it.
            compiler::Argument::ClockMhz => Argument::Value(1000_u32.to_le_bytes().into()),
            compiler::Argument::DynamicSharedBytes => Argument::Value(vec![0; 4]),
            compiler::Argument::GridId
            | compiler::Argument::GridWorkspace
            | compiler::Argument::KernelId => Argument::Value(vec![0; 8]),
            compiler::Argument::Services => Argument::Input(Vec::new()),
            compiler::Argument::ModuleData => variables(data)?,
            compiler::Argument::BlockExtent { axis } => {
                Argument::Value(launch.threads[usize::from(*axis)].to_le_bytes().into())
            }
            other => {
                bail!("`{name}` needs {other:?} from the runtime, which does not take part here")
            }
        })
    });
    let arguments = arguments.collect::<Result<_>>()?;
    let flat = [launch.threads.into_iter().fold(1, u32::saturating_mul), 1, 1];
    Ok(Launch {
        kernel: info.entry_point.clone(),
        threads: if info.is_flattened { flat } else { launch.threads },
        arguments,
        resident: info.needs_residency,
        ..launch
    })
}

fn variables(data: &ModuleData) -> Result<Argument> {
    ensure!(data.size <= MAX_DATA_BYTES, "to be run here, a module's variables must fit in 16 MiB");
    let mut bytes = vec![0; data.size as usize];
    for (offset, run) in data.initial_runs(0) {
        bytes[offset as usize..][..run.len()].copy_from_slice(&run);
    }
    let relocations = data.relocations.iter().map(|it| Relocation {
        offset: it.offset as usize,
        target: it.target,
        shift: it.shift,
        size: it.size.into(),
    });
    Ok(Argument::Data(bytes, relocations.collect()))
}
